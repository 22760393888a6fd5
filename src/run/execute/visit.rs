//! A check of a page, which may take time to become true.

use std::time::{Duration, Instant};

use super::{Execution, Judged};
use crate::judge::{self, Calm, Failure, Fills, Proof, Watch};
use crate::plan::model::check::{Action, Assertion, Check, Claim};
use crate::plan::model::reason::Guess;
use crate::plan::model::visit::{Step, Visit};
use crate::probe::browser::{Moment, Page};
use crate::probe::{Data, Fault, FaultKind, Observation, Probe};

/// The pause between two looks at a page.
const BLINK: Duration = Duration::from_millis(25);

pub(super) fn is_about_cookies(check: &Check) -> bool {
    matches!(check.action, Action::Visit(_)) && check.claims.iter().any(Claim::is_about_cookies)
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
        if visit.starts_anew {
            page.forget_events(&self.probe);
        }
        let (check, steps) = with_values(check, visit, &self.fills);
        let mut visitor = Visitor {
            page: &mut **page,
            probe: &self.probe,
            check: &check,
            watch: Watch::new(&check, &self.fills),
        };
        let last_act = steps.iter().rposition(Step::acts);
        for (index, (step, quote)) in steps.iter().zip(&visit.quotes).enumerate() {
            self.step_at_hand = Some(quote.clone());
            if self.watches_cookies {
                visitor.page.note_cookies()?;
            }
            visitor.take(step, Some(index) == last_act)?;
        }
        self.step_at_hand = None;
        let (seen, judged) = visitor.judge(steps.last().is_some_and(Step::loads))?;
        page.note_judged(&check.claims);
        if let Some(session) = &mut self.session {
            session.in_browser = page.cookies()?;
            session.jar.0.clone_from(&session.in_browser);
        }
        Ok((seen, judged))
    }

    /// What a page keeps under a secret's name may be in anything that a failure quotes.
    pub(super) fn note_stored_secrets(&mut self) {
        let secrets = &self.engine.machine.secrets;
        for (key, value) in self.page.iter_mut().flat_map(|page| page.stored()) {
            secrets.note(&key, &value);
            secrets.note_fields(&value);
        }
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
    watch: Watch<'a>,
}

impl Visitor<'_> {
    fn look(&mut self, moment: Moment) -> Result<Observation, Fault> {
        self.page.look(self.probe, &self.check.claims, moment)
    }

    /// Shows the watch the page as it is before a step, where that bears on the claims.
    fn take(&mut self, step: &Step, is_last_act: bool) -> Result<(), Fault> {
        self.page.await_turn(self.probe, step)?;
        let is_minded =
            self.watch.minds_each_step() || is_last_act && !self.check.claims.is_empty();
        if step.acts() && is_minded {
            let mut seen = self.look(Moment::Loaded)?;
            // A page may still be drawing itself, but later steps keep their pace.
            let is_first_look = self.watch.asks_about_the_past() && !self.watch.has_looked();
            if is_first_look || seen.page.as_ref().is_some_and(|page| page.is_pending) {
                seen = self.until_settled(|_, _| {})?;
            }
            self.watch.see_before_step(&seen);
        }
        match self.page.act(self.probe, step) {
            // That a field refuses some text may be the very thing that is claimed.
            Err(fault)
                if fault.kind == FaultKind::KeysRefused
                    && is_last_act
                    && self.watch.judges_an_effect() =>
            {
                Ok(())
            }
            taken => taken,
        }
    }

    fn until_settled(&mut self, see: fn(&mut Watch, &Observation)) -> Result<Observation, Fault> {
        let start = Instant::now();
        loop {
            let seen = self.look(Moment::Settling(start))?;
            see(&mut self.watch, &seen);
            if seen.page.as_ref().is_none_or(|page| !page.is_settling) {
                return Ok(seen);
            }
            std::thread::sleep(BLINK);
        }
    }

    fn patience(&self) -> Duration {
        Duration::from_millis(self.probe.limits.assertion_timeout)
    }

    fn judge_now(&mut self) -> Result<Look, Fault> {
        let start = Instant::now();
        let seen = self.look(Moment::Loaded)?;
        let judged = self.watch.see(&seen);
        Ok(Look {
            start,
            seen,
            judged,
        })
    }

    /// Waits until every claim holds at once, then lets the page come to rest and looks again at
    /// those that it could undo. On a page that has just loaded, all have to outlast its data.
    fn judge(mut self, has_just_loaded: bool) -> Result<Judged, Fault> {
        let mut look = self.judge_now()?;
        let deadline = Instant::now() + self.check.patience.unwrap_or(self.patience());
        let calm = self.watch.calm();
        let minds_data = has_just_loaded && self.watch.is_about_what_lasts();
        loop {
            let mut undone = None;
            if minds_data && look.judged.is_ok() {
                undone = self.undone_by_data(&mut look)?;
            }
            let Look {
                mut seen,
                mut judged,
                ..
            } = look;
            let is_last_try = judged.is_ok() && calm == Calm::Full;
            if judged.is_ok() && calm != Calm::None {
                seen = match calm {
                    Calm::Full => self.until_settled(|watch, seen| drop(watch.see(seen)))?,
                    _ => self.look(Moment::Ready)?,
                };
                judged = self.watch.see_calm(&seen).and(judged);
            }
            if judged.is_ok() {
                return Ok(undone.unwrap_or((seen, self.watch.conclude().and(judged))));
            }
            if is_last_try || Instant::now() >= deadline || judge::is_final(&seen) {
                return Ok((seen, judged));
            }
            std::thread::sleep(BLINK);
            look = self.judge_now()?;
        }
    }

    /// Goes on looking while data is due, and keeps the last look at which the claims held. If the
    /// data has undone them for good, they are undecided.
    fn undone_by_data(&mut self, held: &mut Look) -> Result<Option<Judged>, Fault> {
        let deadline = Instant::now() + self.patience();
        while held.data().is_unanswered || held.data().is_newer_than(held.start) {
            std::thread::sleep(BLINK);
            let look = self.judge_now()?;
            let is_late = Instant::now() >= deadline;
            // Otherwise a message has gone by itself.
            let has_new_data = look.data().is_newer_than(held.start);
            match look.judged {
                Ok(_) if !is_late => *held = look,
                Err(_) if has_new_data && !is_late => {}
                Err(mut failure) if has_new_data => {
                    failure.guess = Some(Guess::Early);
                    return Ok(Some((look.seen, Err(failure))));
                }
                _ => break,
            }
        }
        Ok(None)
    }
}

/// One look at a page, and what the claims come to.
struct Look {
    start: Instant,
    seen: Observation,
    judged: Result<Proof, Box<Failure>>,
}

impl Look {
    fn data(&self) -> Data {
        let page = self.seen.page.as_ref();
        page.map(|page| page.data).unwrap_or_default()
    }
}
