//! One item from its prerequisites to its trial, with any retries.

use std::time::Instant;

use super::execute::{Execution, Supplied};

use super::queue::Progress;
use super::trial::Evidence;
use super::{Detail, Engine, Entry, Trial, screenshot};
use crate::judge;
use crate::plan::model::check::Check;
use crate::spec::text::one_line;

/// A browser context that one attempt at a scenario has to itself.
struct OwnContext<'a> {
    engine: &'a Engine,
    name: String,
}

impl<'a> OwnContext<'a> {
    /// The tests of a UAT file go on from each other, and keep their file's.
    fn of(engine: &'a Engine, entry: Entry, retry: u32) -> Option<Self> {
        let is_apart = entry.plan.shares_state && entry.item.as_test().is_none();
        is_apart.then(|| Self {
            engine,
            name: format!("{} {retry}", entry.item.name),
        })
    }
}

impl Drop for OwnContext<'_> {
    fn drop(&mut self) {
        self.engine.browser.release(&self.name);
    }
}

impl Engine {
    /// Where no test of a suite names an item, it is judged as if there were no suites.
    pub(super) fn perform(&self, entry: Entry, progress: &mut Progress) -> Trial {
        if let Some(plan) = &entry.plan.without_suites
            && let Some(tests) = entry.plan.suite_tests()
            && let Some(why) =
                Execution::of_file(self, entry.id.file, &Supplied::default()).silence(tests)
        {
            let entry = Entry { plan, ..entry };
            let mut trial = if entry.runs() {
                self.follow_plan(entry, progress)
            } else {
                entry.without_running(&self.machine)
            };
            if trial.is_open() {
                trial.reason += &format!("; {}", self.machine.secrets.safe_seen(&why, 500));
            }
            return trial;
        }
        self.follow_plan(entry, progress)
    }

    fn follow_plan(&self, entry: Entry, progress: &mut Progress) -> Trial {
        let start = Instant::now();
        let approach = &entry.plan.approach;

        let stopped = |failure, output| {
            let evidence = Evidence {
                output,
                ..Evidence::default()
            };
            Trial::new(
                entry,
                judge::conclude(approach, Err(failure)),
                evidence,
                &self.machine,
            )
        };
        if let Err(failure) = self.prerequisites(entry) {
            return stopped(failure, String::new());
        }
        let supplied = match self.supplies(entry, progress) {
            Ok(supplied) => supplied,
            Err(failure) => {
                return stopped(
                    failure,
                    self.earlier_failure(entry, progress).unwrap_or_default(),
                );
            }
        };
        // A second try would start from what the first did to the disk, or to an earlier page.
        let mut effects = approach.checks().iter().flat_map(Check::effects);
        let retries = match (effects.next(), entry.plan.resumes) {
            (None, None) => self.machine.config().retries,
            _ => 0,
        };
        let mut retry = 0;
        let mut first_failure = None;
        loop {
            let own = OwnContext::of(self, entry, retry);
            let context = own.as_ref().map_or(&entry.document.path, |own| &own.name);
            let mut execution = Execution::of_item(self, entry.id, context, &supplied, retry);
            let has_jar = self.files[entry.id.file].has_jar;
            if has_jar {
                execution.use_jar(&progress.jar, own.is_none());
            }
            if self.is_drawn_on(entry) {
                execution.make_offer();
            }
            let prepared = execution.run_before(entry.plan);
            let is_prepared = prepared.is_ok();
            let mut proofs = prepared.and_then(|()| execution.run(entry.plan));
            if let Err(failure) = &mut proofs {
                if retry < retries && !failure.kind.is_blocked() {
                    first_failure = first_failure.or(Some(execution.why(failure)));
                    retry += 1;
                    continue;
                }
                self.note_stub(entry, &mut execution);
                if !is_prepared {
                    execution.blame_before_each(failure);
                }
            }
            if proofs.is_err() || self.machine.settings.detail() == Detail::Record {
                self.take_screenshot(entry, &mut execution);
            }
            if entry.plan.uses_browser() && self.is_resumed(entry) {
                execution.keep_page();
            }
            if has_jar {
                execution.leave_cookies(&mut progress.jar);
            }
            if let Some(offer) = execution.offer {
                progress.offers.insert(entry.id.item, offer);
            }
            let mut evidence = execution.evidence;
            evidence.follows_others = self.has_own_servers() && !progress.done.is_empty();
            evidence.flaky = retry > 0 && proofs.is_ok();
            if evidence.flaky
                && let Some(why) = first_failure
            {
                evidence.notes.push(format!(
                    "flaky: it held on attempt {}, after: {}",
                    retry + 1,
                    one_line(&why)
                ));
            }
            evidence.millis = start.elapsed().as_millis() as u64;
            let verdict = judge::conclude(approach, proofs);
            return Trial::new(entry, verdict, evidence, &self.machine);
        }
    }

    fn take_screenshot(&self, entry: Entry, execution: &mut Execution) {
        let settings = &self.machine.settings;
        if settings.acts
            && let Some(picture) = execution.screenshot()
        {
            execution.evidence.screenshot =
                screenshot::save(&settings.outputs.folder, &entry.item.name, &picture);
        }
    }

    /// Adds any sign that the code under test is a stub.
    fn note_stub(&self, entry: Entry, execution: &mut Execution) {
        if self.machine.config().auto_verify.detect_stubs
            && let Some(stub) = self.stubs.find(&self.machine.project().root, entry.item)
        {
            let note = format!("the implementation looks like a stub: {stub}");
            execution.evidence.notes.push(note);
        }
    }

    fn is_resumed(&self, entry: Entry) -> bool {
        let later = &self.suite.files[entry.id.file].plan.items[entry.id.item..];
        later.iter().any(|plan| plan.resumes == Some(entry.id.item))
    }

    fn is_drawn_on(&self, entry: Entry) -> bool {
        let checks = entry.plan.approach.checks();
        if checks.iter().any(|check| !check.captures.is_empty())
            || Some(entry.id.file) == self.suite.setup
        {
            return true;
        }
        self.files[entry.id.file].drawn_on.contains(&entry.id.item)
    }
}
