//! Whether a criterion proves less than it did.

use super::bound::{self, TestCode, leaf};
use super::criterion::{Criterion, source};
use super::demands::{self, Demand, Loss};
use super::finding::Remark;
use super::wording::Wording;
use crate::plan::model::check::RustTest;
use crate::plan::model::reason::Refusal;
use crate::plan::{Approach, Facts};
use crate::run::Machine;
use crate::spec::status::Decision;
use crate::spec::text::one_line;

/// The two revisions.
pub struct Sides<'a> {
    past: &'a Machine,
    present: &'a Machine,
    old_code: TestCode<'a>,
    new_code: TestCode<'a>,
}

/// A defined step that a criterion uses.
struct UsedStep {
    sentence: String,
    place: String,
    body: Wording,
    source: String,
}

impl<'a> Sides<'a> {
    pub fn new(past: &'a Machine, present: &'a Machine) -> Self {
        Self {
            past,
            present,
            old_code: TestCode::new(past),
            new_code: TestCode::new(present),
        }
    }

    /// `neighbours` hold the criteria that were added right beside it, as when it is split.
    pub fn weakening(
        &self,
        old: &Criterion,
        new: &Criterion,
        neighbours: &[Criterion],
    ) -> Option<Remark> {
        if let Some(reason) = self.exemption(old, new) {
            return Some(
                Remark::on(new.entry, reason).showing(Some(old.source()), Some(new.source())),
            );
        }
        // That setting is one finding, and not one for each criterion.
        if matches!(new.refusal(), Some(Refusal::Disabled)) {
            return None;
        }
        self.changed_step(old, new)
            .or_else(|| self.lost_test(old, new))
            .or_else(|| lost_check(old, new, self.losses(old, new, neighbours)))
    }

    fn losses<'c>(
        &self,
        old: &'c Criterion,
        new: &Criterion,
        neighbours: &[Criterion],
    ) -> Vec<(&'c Demand, Loss)> {
        let mut lost = demands::lost(&old.demands, &new.demands);
        // Each half of a split does the action anew, and must find what the whole found.
        let mut checks = old.approach().checks().iter();
        if lost.is_empty() || checks.any(|check| demands::may_change_state(&check.action)) {
            return lost;
        }
        for neighbour in neighbours {
            if neighbour.prelude == new.prelude
                && self.present.settings.tags.select(neighbour.entry.item)
                && has_same_before_each(new, neighbour)
            {
                lost.retain(|(demand, _)| !demand.is_kept_by(&neighbour.demands));
            }
        }
        lost
    }

    /// Why it is no longer run at all.
    fn exemption(&self, old: &Criterion, new: &Criterion) -> Option<String> {
        let tags = &self.present.settings.tags;
        let was_run = old.entry.runs() || old.lacks_a_tool();
        let overridden = new.signed(Decision::Overridden);
        match (new.approach(), overridden) {
            (Approach::Skipped(why), _) if !old.is_skipped() => {
                Some(format!("it is now skipped: {why}"))
            }
            (_, Some(signed)) if overridden != old.signed(Decision::Overridden) => {
                Some(format!("it is now {}", signed.describe()))
            }
            _ if new.entry.is_tagged_manual() && was_run => {
                Some("it is now tagged MANUAL, so its checks do not run".into())
            }
            _ if tags.select(old.entry.item) && !tags.select(new.entry.item) => {
                Some("its tags now exclude it from this run".into())
            }
            _ => None,
        }
    }

    fn changed_step(&self, old: &Criterion, new: &Criterion) -> Option<Remark> {
        let steps = steps_of(new, self.present);
        for before in steps_of(old, self.past) {
            if let Some(after) = steps.iter().find(|step| step.sentence == before.sentence)
                && after.body != before.body
            {
                let reason = format!(
                    "the step \"{}\" at {} has changed",
                    after.sentence, after.place
                );
                let remark = Remark::on(new.entry, reason);
                return Some(remark.showing(Some(before.source), Some(after.source.clone())));
            }
        }
        None
    }

    fn lost_test(&self, old: &Criterion, new: &Criterion) -> Option<Remark> {
        let [before, after] = [old, new].map(|own| bound::tests_of(own.entry.plan));
        let mut added = after.clone();
        added.retain(|test| !before.contains(test));
        for lost in before.iter().filter(|test| !after.contains(test)) {
            if let Some(heir) = added.iter().position(|heir| self.has_become(lost, heir)) {
                added.remove(heir);
                continue;
            }
            let reason = match &lost.file {
                Some(file) => format!(
                    "the marker that bound `{}` in {file} to it was removed",
                    lost.name
                ),
                None => format!("it no longer runs the test `{}`", lost.name),
            };
            return Some(
                Remark::on(new.entry, reason).showing(Some(names(&before)), Some(names(&after))),
            );
        }
        None
    }

    /// A test may move under its name, or take a new name for the same code.
    fn has_become(&self, old: &RustTest, new: &RustTest) -> bool {
        let has_moved = leaf(&old.name) == leaf(&new.name) && self.old_code.of(new).is_empty();
        self.new_code.of(old).is_empty()
            && (has_moved || self.old_code.of(old) == self.new_code.of(new))
    }

    /// What its checks rest on has changed, for better or worse.
    pub fn changes_beside(&self, old: &Criterion, new: &Criterion) -> Vec<Remark> {
        let mut changes = Vec::new();
        let before = bound::tests_of(old.entry.plan);
        for test in bound::tests_of(new.entry.plan) {
            let namesake = before
                .iter()
                .find(|own| leaf(&own.name) == leaf(&test.name));
            let earlier = before.iter().find(|own| **own == test).or(namesake);
            if earlier.is_some_and(|own| self.old_code.of(own) != self.new_code.of(test)) {
                let reason = format!("the code of its test `{}` has changed", test.name);
                changes.push(Remark::on(new.entry, reason));
            }
        }
        if !has_same_before_each(old, new) && old.entry.runs() {
            let [before, after] = [old, new].map(|own| demands::of_before_each(own.entry.plan));
            let remark = Remark::on(new.entry, "its `Before each` has changed");
            changes.push(remark.showing(Some(checks(&before)), Some(checks(&after))));
        }
        changes
    }
}

fn has_same_before_each(old: &Criterion, new: &Criterion) -> bool {
    let [before, after] = [old, new].map(|own| demands::of_before_each(own.entry.plan));
    demands::lost(&before, &after).is_empty() && demands::lost(&after, &before).is_empty()
}

fn names(tests: &[&RustTest]) -> String {
    lines(tests.iter().map(|test| format!("test `{}`", test.name)))
}

fn lines(all: impl Iterator<Item = String>) -> String {
    let text = all.collect::<Vec<_>>().join("\n");
    if text.is_empty() {
        "no check".into()
    } else {
        text
    }
}

fn steps_of(criterion: &Criterion, machine: &Machine) -> Vec<UsedStep> {
    let mut steps = Vec::new();
    for &index in &criterion.entry.plan.definitions {
        let defined = &machine.definitions().all[index];
        if let Some((document, definition)) = defined.markdown() {
            steps.push(UsedStep {
                sentence: one_line(&defined.sentence),
                place: defined.place(),
                body: Wording::of(document, &definition.item),
                source: source(document, &definition.item),
            });
        }
    }
    steps
}

fn lost_check(old: &Criterion, new: &Criterion, mut lost: Vec<(&Demand, Loss)>) -> Option<Remark> {
    // New words that are unread make it `undecided`, which says more.
    if old.wording != new.wording && new.entry.is_open() {
        lost.retain(|(_, loss)| *loss != Loss::Softened);
    }
    let (first, loss) = lost.first()?;
    let what = match loss {
        Loss::Gone => "a check was lost or changed",
        Loss::Displaced => "something else now runs before a check",
        Loss::OtherCaller => "a check now has other credentials, cookies or default headers",
        Loss::Softened => "a check can no longer fail it",
    };
    let remark = Remark::on(new.entry, format!("{what} ({})", first.words));
    if old.wording != new.wording {
        return Some(remark.showing(Some(old.source()), Some(new.source())));
    }
    let mut after = checks(&new.demands);
    if let Some(reason) = new.entry.reason() {
        after += &format!("\n{}: {reason}", new.approach().name());
    }
    Some(remark.showing(Some(checks(&old.demands)), Some(after)))
}

fn checks(demands: &[Demand]) -> String {
    let claims = demands.iter().filter(|demand| demand.is_a_claim());
    lines(claims.map(|demand| demand.words.clone()))
}
