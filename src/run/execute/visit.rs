//! A check of a page, which may take time to become true.

use std::time::{Duration, Instant};

use super::{Execution, Judged};
use crate::judge::{self, Fills};
use crate::plan::model::check::{Action, Assertion, Check, Subject};
use crate::plan::model::visit::{Step, Visit};
use crate::probe::browser::{Moment, Page};
use crate::probe::{Fault, Observation, Probe};

/// The pause between two looks at a page.
const BLINK: Duration = Duration::from_millis(25);

pub(super) fn is_about_cookies(check: &Check) -> bool {
    let mut assertions = check.claims.iter().map(|claim| &claim.assertion);
    matches!(check.action, Action::Visit(_))
        && assertions.any(|assertion| matches!(assertion, Assertion::Holds(Subject::Cookie(..), _)))
}

impl Execution<'_> {
    pub(super) fn visit(&mut self, check: &Check, visit: &Visit) -> Result<Judged, Fault> {
        let page = match &mut self.page {
            Some(page) => page,
            none => none.insert(self.engine.browser.page(
                self.probe.environment,
                self.context,
                self.resumes,
            )?),
        };
        if let Some(session) = &mut self.session {
            if std::mem::take(&mut session.is_browser_unknown) {
                session.in_browser = page.cookies()?;
            }
            page.change_cookies(&session.in_browser, &session.jar.0)?;
        }
        let (check, steps) = with_values(check, visit, &self.fills);
        let mut visitor = Visitor {
            page: &mut **page,
            probe: &self.probe,
            check: &check,
            fills: &self.fills,
            earlier: Vec::new(),
        };
        for (step, quote) in steps.iter().zip(&visit.quotes) {
            self.step_at_hand = Some(quote.clone());
            if self.watches_cookies {
                visitor.page.note_cookies()?;
            }
            visitor.take(step)?;
        }
        self.step_at_hand = None;
        let (seen, judged) = visitor.judge()?;
        page.note_judged(&check.claims);
        if let Some(session) = &mut self.session {
            session.in_browser = page.cookies()?;
            session.jar.0.clone_from(&session.in_browser);
        }
        Ok((seen, judged))
    }
}

/// A check and its steps, with what earlier tests supplied in the names of their elements.
fn with_values(check: &Check, visit: &Visit, fills: &Fills) -> (Check, Vec<Step>) {
    let filled = |words: &str| {
        let mut words = words.to_owned();
        for (spelling, value) in fills {
            words = words.replace(spelling, value);
        }
        words
    };
    let (mut check, mut steps) = (check.clone(), visit.steps.clone());
    for claim in &mut check.claims {
        if let Assertion::Element(target, _) = &mut claim.assertion {
            target.fill(&filled);
        }
    }
    for step in &mut steps {
        if let Step::Select(_, option) = step {
            *option = filled(option);
        }
        for target in step.targets() {
            target.fill(&filled);
        }
    }
    (check, steps)
}

struct Visitor<'a> {
    page: &'a mut dyn Page,
    probe: &'a Probe<'a>,
    check: &'a Check,
    fills: &'a Fills,
    /// The page before each step that acted on it.
    earlier: Vec<Observation>,
}

impl Visitor<'_> {
    fn look(&mut self, moment: Moment) -> Result<Observation, Fault> {
        self.page.look(self.probe, &self.check.claims, moment)
    }

    /// If a claim speaks of the past, looks at the page before a step acts on it.
    fn take(&mut self, step: &Step) -> Result<(), Fault> {
        if step.acts() && self.check.claims.iter().any(|claim| claim.past.is_some()) {
            // A page may still be drawing itself, but later steps keep their pace.
            let moment = if self.earlier.is_empty() {
                Moment::Settled
            } else {
                Moment::Loaded
            };
            let seen = self.look(moment)?;
            self.earlier.push(seen);
        }
        self.page.act(self.probe, step)
    }

    /// Waits until every claim holds at once, then lets the page settle and looks again at those
    /// that it could undo.
    fn judge(&mut self) -> Result<Judged, Fault> {
        let (check, fills) = (self.check, self.fills);
        let patience = Duration::from_millis(self.probe.limits.assertion_timeout);
        let mut seen = self.look(Moment::Loaded)?;
        let deadline = Instant::now() + check.patience.unwrap_or(patience);
        let mut judged = judge::check(check, &seen, fills);
        while judged.is_err() && Instant::now() < deadline && !judge::is_final(&seen) {
            std::thread::sleep(BLINK);
            seen = self.look(Moment::Loaded)?;
            judged = judge::check(check, &seen, fills);
        }
        if judged.is_ok() && check.claims.iter().any(judge::waits_for_calm) {
            seen = self.look(Moment::Settled)?;
            judged = judge::after_settling(check, &seen, fills).and(judged);
        }
        if judged.is_ok() {
            judged = judge::past(check, &self.earlier, fills).and(judged);
        }
        Ok((seen, judged))
    }
}
