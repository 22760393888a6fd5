//! The criteria of today against those of the base, with nothing run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use super::criterion::Criterion;
use super::finding::{Finding, Kind, Notice, NoticeKind, Remark};
use super::past::Past;
use super::repository::Listing;
use super::weakening::Sides;
use super::wording::Wording;
use super::{demands, matching, settings};
use crate::plan::Approach;
use crate::run::{Id, Machine};
use crate::spec::source::Source;
use crate::spec::sources::{self, SourceFile};
use crate::spec::status::Decision;
use crate::spec::{self, Body};

#[derive(Default)]
pub struct Comparison {
    pub findings: Vec<Finding>,
    pub notices: Vec<Notice>,
    /// The criteria that were added or reworded.
    pub fresh: BTreeSet<Id>,
    /// Those whose tests in a suite have changed. Only a run shows whether any is left.
    pub rebound: BTreeMap<Id, Remark>,
    /// Those that the source of a suite's test names as it did before.
    pub named_in_a_suite: BTreeSet<Id>,
    /// Those with new checks before an old one. Only a run shows whether it gets past them.
    pub inserted: BTreeMap<Id, (Vec<usize>, Remark)>,
    /// The files of which it has been said that something else comes before their trials.
    unsettled: BTreeSet<usize>,
    /// Of the files that have lost a criterion.
    lines_today: HashMap<String, BTreeSet<String>>,
}

impl Comparison {
    /// Where there is no past.
    pub fn of_additions(new: &[Criterion]) -> Self {
        let mut comparison = Self::default();
        for criterion in new {
            comparison.add_new(criterion);
        }
        comparison
    }

    pub fn of(past: &Past, present: &Machine, new: &[Criterion], listing: &Listing) -> Self {
        let mut old = Criterion::all(&past.suite, &past.machine);
        old.retain(|criterion| !matches!(criterion.entry.item.body, Body::Unreadable(_)));
        let heirs = matching::pair(&old, new);
        let mut comparison = Self::default();
        let is_adopted = |old: &Criterion| past.adopted.contains(old.path());
        if !old.iter().all(is_adopted) {
            settings::compare(&past.machine, present, &mut comparison);
        }
        let sides = Sides::new(&past.machine, present);
        let mut is_added = vec![true; new.len()];
        for &heir in heirs.iter().flatten() {
            is_added[heir] = false;
        }
        let mut is_new = is_added.clone();
        let mut archive = None;
        for (old, heir) in old.iter().zip(heirs) {
            match heir {
                // It was written, and did not run, so it had nothing to lose.
                Some(heir) if is_adopted(old) => is_new[heir] = !old.is_written_as(&new[heir]),
                None if is_adopted(old) => {}
                Some(heir) => {
                    let neighbours = &new[added_around(heir, new, &is_added)];
                    comparison.add_pair(&sides, old, &new[heir], neighbours);
                }
                None => {
                    let archive = archive.get_or_insert_with(|| archived(past, listing));
                    comparison.add_gone(old, present, archive);
                }
            }
        }
        for (criterion, _) in new.iter().zip(is_new).filter(|(_, is_new)| *is_new) {
            comparison.add_new(criterion);
        }
        comparison
    }

    pub fn remarks(&mut self) -> impl Iterator<Item = &mut Remark> {
        let findings = self.findings.iter_mut().map(|own| &mut own.remark);
        let notices = self.notices.iter_mut().map(|own| &mut own.remark);
        let inserted = self.inserted.values_mut().map(|(_, remark)| remark);
        let open = self.rebound.values_mut().chain(inserted);
        findings.chain(notices).chain(open)
    }

    pub fn weaken(&mut self, remark: Remark) {
        self.findings.push(Finding::new(Kind::Weakened, remark));
    }

    pub fn note(&mut self, kind: NoticeKind, remark: Remark) {
        self.notices.push(Notice { kind, remark });
    }

    fn add_new(&mut self, new: &Criterion) {
        self.fresh.insert(new.entry.id);
        let remark =
            |reason: String| Remark::on(new.entry, reason).showing(None, Some(new.source()));
        if let Approach::Skipped(reason) = new.approach() {
            self.note(
                NoticeKind::Skipped,
                remark(format!("it is new, and skipped: {reason}")),
            );
        } else if let Some(signed) = new.signed(Decision::Overridden) {
            self.weaken(remark(format!("it is new, and {}", signed.describe())));
        } else if new.entry.is_tagged_manual() {
            self.note(
                NoticeKind::Manual,
                remark("it is new, and tagged MANUAL".into()),
            );
        }
        if let Some(signed) = new.signed(Decision::Accepted) {
            self.note(NoticeKind::SignedOff, remark(signed.describe()));
        }
    }

    fn add_pair(
        &mut self,
        sides: &Sides,
        old: &Criterion,
        new: &Criterion,
        neighbours: &[Criterion],
    ) {
        let is_reworded = old.wording != new.wording;
        let weakening = sides.weakening(old, new, neighbours);
        // Words above a criterion belong to it too.
        let has_new_lead = old.is_automatic() && !new.approach().unread().is_empty();
        if is_reworded || has_new_lead && weakening.is_none() {
            self.fresh.insert(new.entry.id);
        }
        let remark = |reason: &str| {
            Remark::on(new.entry, reason).showing(Some(old.source()), Some(new.source()))
        };
        let is_kept = weakening.is_none() && new.entry.runs();
        if let Some(weakening) = weakening {
            self.weaken(weakening);
        } else if new.entry.is_tagged_manual() && !old.entry.is_tagged_manual() {
            self.note(NoticeKind::Manual, remark("it is now tagged MANUAL"));
        } else if is_reworded {
            self.note(
                NoticeKind::Reworded,
                remark("it was reworded, and lost no check"),
            );
        }
        if is_kept {
            self.add_surroundings(sides, old, new);
            let inserted = demands::inserted_checks(&old.demands, &new.demands);
            if !inserted.is_empty() {
                let reason = "it stops at a new check, so the old ones after that do not run";
                self.inserted
                    .insert(new.entry.id, (inserted, remark(reason)));
            }
        }
        let signed = new.signed(Decision::Accepted);
        if let Some(signed) = signed.filter(|_| signed != old.signed(Decision::Accepted)) {
            self.note(
                NoticeKind::SignedOff,
                Remark::on(new.entry, signed.describe()),
            );
        }
        if let Some(rejected) = old.entry.item.rejection()
            && new.entry.item.sign_off.is_none()
        {
            let reason = format!("it is no longer {}", rejected.describe());
            self.note(NoticeKind::Changed, Remark::on(new.entry, reason));
        }
    }

    fn add_surroundings(&mut self, sides: &Sides, old: &Criterion, new: &Criterion) {
        for change in sides.changes_beside(old, new) {
            self.note(NoticeKind::Changed, change);
        }
        if old.prelude != new.prelude
            && old.entry.runs()
            && self.unsettled.insert(new.entry.id.file)
        {
            let reason = "something else comes before it, and before those below it: a \
                          prerequisite, an earlier trial, the jar or the set-up file has changed";
            self.note(NoticeKind::Changed, Remark::on(new.entry, reason));
        }
        if old.suite_tests.is_subset(&new.suite_tests) {
            self.named_in_a_suite
                .extend(old.suite_tests.first().map(|_| new.entry.id));
        } else {
            let [before, after] =
                [old, new].map(|own| Vec::from_iter(own.suite_tests.clone()).join("\n"));
            let remark = Remark::on(new.entry, "the tests of a suite that name it have changed");
            self.rebound
                .insert(new.entry.id, remark.showing(Some(before), Some(after)));
        }
    }

    fn add_gone(&mut self, old: &Criterion, present: &Machine, archive: &mut Archive) {
        if let Some(path) = archive.get_mut(&old.wording).and_then(Vec::pop) {
            let reason = format!("it was moved to {path}, and no longer runs");
            return self.note(NoticeKind::Archived, Remark::on(old.entry, reason));
        }
        let lines = self
            .lines_today
            .entry(old.path().to_owned())
            .or_insert_with(|| {
                let source = Source::read(&present.project().root.join(old.path()));
                let text = source.map(|source| source.text()).unwrap_or_default();
                text.lines().map(str::to_owned).collect()
            });
        let is_still_there = old.source().lines().all(|line| lines.contains(line));
        let reason = if is_still_there {
            "it is still written, and is excluded: it gets no trial, or git ignores its file"
        } else {
            "it was deleted"
        };
        self.weaken(Remark::on(old.entry, reason).showing(Some(old.source()), None));
    }
}

/// An heir, with the unbroken run of added criteria on either side of it in its file.
fn added_around(heir: usize, new: &[Criterion], is_added: &[bool]) -> Range<usize> {
    let is_beside = |index: &usize| is_added[*index] && new[*index].path() == new[heir].path();
    let above = (0..heir).rev().take_while(is_beside).count();
    let below = (heir + 1..new.len()).take_while(is_beside).count();
    heir - above..heir + 1 + below
}

/// For each wording, the files that have it.
type Archive = HashMap<Wording, Vec<String>>;

/// What has come into archives since the base.
fn archived(past: &Past, listing: &Listing) -> Archive {
    let mut archive = Archive::new();
    for path in listing.files.iter().filter_map(|path| path.to_str()) {
        if !sources::is_markdown(path) || !sources::names_archive(path) {
            continue;
        }
        let mut added = wordings(&past.mirror.original, path);
        for earlier in wordings(&past.mirror.copy, path) {
            if let Some(index) = added.iter().position(|own| *own == earlier) {
                added.remove(index);
            }
        }
        for wording in added {
            archive.entry(wording).or_default().push(path.to_owned());
        }
    }
    archive
}

fn wordings(top: &Path, path: &str) -> Vec<Wording> {
    let file = SourceFile {
        every_checkbox: true,
        ..SourceFile::new(path.to_owned())
    };
    let document = spec::read(top, &file);
    let items = document.items.iter();
    items.map(|item| Wording::of(&document, item)).collect()
}
