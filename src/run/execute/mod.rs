//! Carries out one plan: observes each action, has it judged, and tries again where the wording
//! allows.

mod disk;
mod evidence;
mod home;
mod reproduce;
mod session;
mod suites;
mod verbose;
mod visit;

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant, SystemTime};

use serde::de::IgnoredAny;

use super::focus::{Focus, TIGHT};
use super::offer::Offer;
use super::site::Site;
use super::trial::Evidence;
use super::variables::unique;
use super::{Engine, Id, binaries};
use crate::judge::{self, Failure, Proof};
use crate::plan::Plan;
use crate::plan::model::check::{Action, Assertion, Check, Request, RustTest, Subject};
use crate::plan::model::defaults::UNIQUE;
use crate::probe::browser::Page;
use crate::probe::{Fault, FaultKind, Observation, Probe, curl, rust_tests};
use crate::spec::Text;
use crate::spec::text::one_line;
use session::Session;

/// The values that earlier tests supplied.
#[derive(Default)]
pub struct Supplied {
    pub by_variable: Vec<(String, String)>,
    pub by_spelling: Vec<(String, String)>,
}

pub struct Execution<'a> {
    engine: &'a Engine,
    file: usize,
    item: Option<usize>,
    site: &'a Site,
    /// Whose browser context it uses: its file's, or a scenario's own.
    context: &'a str,
    probe: Probe<'a>,
    /// Placeholders as they are spelt, and their values.
    fills: Cow<'a, [(String, String)]>,
    /// Present if the checks share what they record.
    session: Option<Session<'a>>,
    /// Which retry this is, so that it is not answered from an earlier one.
    retry: u32,
    page: Option<Box<dyn Page + 'a>>,
    /// Whether some claim is about the browser's cookies.
    watches_cookies: bool,
    /// The test on whose page it goes on.
    resumes: Option<usize>,
    /// The words of the step that the browser is taking.
    step_at_hand: Option<Text>,
    /// How long the server's log was when the trial began.
    log_start: u64,
    pub evidence: Evidence,
    /// Present if a later test may ask for its values.
    pub offer: Option<Offer>,
}

impl<'a> Execution<'a> {
    /// For a prerequisite or a step of cleaning up.
    pub fn of_file(engine: &'a Engine, file: usize, supplied: &'a Supplied) -> Self {
        let (machine, site) = (&engine.machine, &engine.sites[file]);
        let mut values = supplied.by_variable.clone();
        if !machine.sets(UNIQUE) {
            values.push((UNIQUE.into(), unique()));
        }
        let probe = Probe {
            environment: &machine.environment,
            limits: &machine.config().auto_verify,
            site,
            values,
            start: SystemTime::now(),
            keeps_bodies: false,
            watched: BTreeMap::new(),
        };
        Self {
            engine,
            file,
            item: None,
            site,
            context: &engine.suite.files[file].document.path,
            probe,
            fills: Cow::Borrowed(&supplied.by_spelling),
            session: None,
            retry: 0,
            page: None,
            watches_cookies: false,
            resumes: None,
            step_at_hand: None,
            log_start: site.log_length(),
            evidence: Evidence::default(),
            offer: None,
        }
    }

    pub fn of_item(
        engine: &'a Engine,
        id: Id,
        context: &'a str,
        supplied: &'a Supplied,
        retry: u32,
    ) -> Self {
        Self {
            item: Some(id.item),
            context,
            retry,
            ..Self::of_file(engine, id.file, supplied)
        }
    }

    pub fn make_offer(&mut self) {
        self.offer = Some(Offer::default());
        // A later test may name a field that nothing captures.
        self.probe.keeps_bodies = true;
    }

    /// A failure in a few words, for a note.
    pub fn why(&self, failure: &Failure) -> String {
        let actual = failure.actual.as_deref().unwrap_or_default();
        let said = failure.cause.clone().or_else(|| failure.message.clone());
        said.unwrap_or_else(|| {
            Focus::on_seen(actual, &failure.clues, &self.engine.machine.secrets)
                .whole_or(1_000, TIGHT)
        })
    }

    /// Runs `Before each`, which leaves nothing to show unless it fails.
    pub fn run_before(&mut self, plan: &'a Plan) -> Result<(), Box<Failure>> {
        if !plan.before.is_empty() {
            let offer = self.offer.take();
            self.run_checks(plan, &plan.before)?;
            if let Some(page) = &mut self.page {
                page.forget_events(&self.probe);
            }
            self.offer = offer;
            self.evidence = Evidence::default();
            self.probe.start = SystemTime::now();
        }
        Ok(())
    }

    /// The item itself was not tried, so it is blocked rather than false.
    pub fn blame_before_each(&mut self, failure: &mut Failure) {
        self.evidence.stopped_at = None;
        let why = match (&failure.message, &failure.expected) {
            (None, Some(expected)) => {
                format!("expected: {expected}; actual: {}", self.why(failure))
            }
            _ => self.why(failure),
        };
        let fault = Fault {
            fix: failure.fix.take(),
            ..Fault::blocked(one_line(&format!("`Before each` failed: {why}")))
        };
        *failure = Failure::from_fault(fault, &failure.quote);
    }

    /// Stops at the first check that does not hold.
    pub fn run(&mut self, plan: &'a Plan) -> Result<Vec<Proof>, Box<Failure>> {
        if plan.is_stranger
            && let Some(session) = &mut self.session
        {
            session.become_stranger();
        }
        self.run_checks(plan, plan.approach.checks())
    }

    fn run_checks(&mut self, plan: &'a Plan, checks: &[Check]) -> Result<Vec<Proof>, Box<Failure>> {
        if plan.shares_state || !plan.recalls.is_empty() {
            self.session.get_or_insert_default().recalls = &plan.recalls;
        }
        // A step in Rust may ask for the last body.
        self.probe.keeps_bodies |= plan
            .all_checks()
            .any(|check| matches!(check.action, Action::Step(..)));
        self.watches_cookies = plan.all_checks().any(visit::is_about_cookies);
        self.resumes = plan.resumes;
        let mut proofs = Vec::new();
        let _turn = disk::take_turn(checks);
        let mut watches = disk::Watches::of(checks);
        for (index, check) in checks.iter().enumerate() {
            self.probe.watched = watches.before(index, &self.probe);
            self.trace_start(check);
            let checked = self.check(check);
            self.trace_end(checked.as_ref().err().map(Box::as_ref));
            match checked {
                Ok(proof) => proofs.push(proof),
                Err(mut failure) => {
                    self.evidence.stopped_at = Some(index);
                    self.blame_foreign_path(check, &mut failure);
                    self.reproduce(&checks[..index], check, &failure);
                    self.add_values(plan);
                    self.add_server_log(check, &mut failure);
                    self.redact(&mut failure);
                    return Err(failure);
                }
            }
        }
        self.add_values(plan);
        Ok(proofs)
    }

    /// Leaves the page as it is, for a later test that goes on from it.
    pub fn keep_page(&mut self) {
        if let (Some(page), Some(item)) = (&mut self.page, self.item) {
            page.keep(item);
        }
    }

    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        let secrets = &self.engine.machine.secrets;
        self.page
            .as_mut()?
            .screenshot(&|words| secrets.redact_seen(words) != words)
    }

    fn check(&mut self, check: &Check) -> Result<Proof, Box<Failure>> {
        let secrets = &self.engine.machine.secrets;
        self.evidence.action = Some(check.action.pattern_and_tool());
        if let Some(command) = self.command(check) {
            self.evidence.command = Some(command);
        }
        let (seen, judged) = self.carry_out(check).map_err(|mut fault| {
            self.evidence.output = std::mem::take(&mut fault.output);
            if let Some(command) = fault.command.take() {
                self.evidence.command = Some(secrets.redact_seen(&command));
            }
            // A page's or a phrase's message is not in our words.
            if matches!(fault.kind, FaultKind::Broken | FaultKind::KeysRefused)
                && matches!(
                    check.action,
                    Action::Visit(_) | Action::Phrase(..) | Action::Step(..) | Action::Http(_)
                )
            {
                fault.message = secrets.redact_seen(&fault.message);
            }
            Failure::from_fault(fault, self.step_at_hand.as_ref().unwrap_or(&check.quote))
        })?;
        // Even a test that fails may have been sent a token, which its output must not show.
        secrets.note_seen(&seen);
        let captured = self.capture(check, &seen);
        self.evidence.output = seen.evidence();
        if let Some(command) = &seen.command {
            self.evidence.command = Some(secrets.redact_seen(command));
        }
        let proof = judged?;
        self.require_own_paths(check, &seen)?;
        captured?;
        let claims = check.claims.iter();
        self.evidence
            .checked
            .extend(claims.map(|claim| check.action.describe(&claim.assertion)));
        self.remember(check, seen);
        Ok(proof)
    }

    fn carry_out(&mut self, check: &Check) -> Result<Judged, Fault> {
        let Engine { machine, store, .. } = self.engine;
        let site = self.site;
        binaries::prepare_action(machine, store, &check.action)?;
        self.recall(check)?;

        let judged = match &check.action {
            Action::Visit(visit) => {
                let judged = self.visit(check, visit);
                if !matches!(judged, Ok((_, Ok(_)))) {
                    self.note_stored_secrets();
                }
                judged.map_err(|fault| site.wall(true).unwrap_or(fault))
            }
            Action::Http(request) if request.curl.is_some() => self.curl(check, request),
            Action::Step(index, blanks) => self.rust_step(check, *index, blanks),
            _ => {
                let check = self.with_session(check)?;
                self.poll(&check)
            }
        }?;
        site.require_no_wall(&judged.0)?;
        Ok(judged)
    }

    fn curl(&self, check: &Check, request: &Request) -> Result<Judged, Fault> {
        let reads_stderr = check
            .claims
            .iter()
            .any(|claim| matches!(claim.assertion, Assertion::Holds(Subject::Stderr, _)));
        if !reads_stderr && curl::is_same_in_process(&self.probe, request)? {
            match self.poll(check) {
                // Nothing has been changed yet, and curl may trust what we do not.
                Err(fault) if fault.kind == FaultKind::Certificate => {}
                judged => return judged,
            }
        }
        let real = check
            .by_real_curl()
            .ok_or_else(|| Fault::new("the command cannot be read"))?;
        self.poll(&real)
    }

    fn capture(&mut self, check: &Check, seen: &Observation) -> Result<(), Box<Failure>> {
        let secrets = &self.engine.machine.secrets;
        let mut outcome = Ok(());
        for capture in &check.captures {
            let Some(value) = judge::captured(&capture.from, &capture.path, seen) else {
                outcome = outcome.and(Err(Box::new(Failure::nothing_to_capture(capture))));
                continue;
            };
            secrets.note(&capture.from.to_string(), &value);
            self.record(&capture.name, &value);
            if let Some(offer) = &mut self.offer {
                offer.captures.push((capture.name.clone(), value));
            }
        }
        if let Some(offer) = &mut self.offer {
            if let Some(json) = seen
                .json_text()
                .filter(|text| serde_json::from_str::<IgnoredAny>(text).is_ok())
            {
                offer.json = json.to_owned();
            }
            offer.note_secrets(secrets);
        }
        outcome
    }

    fn poll(&self, check: &Check) -> Result<Judged, Fault> {
        let start = Instant::now();
        let mut pause = Duration::from_millis(50);
        loop {
            let outcome = self.observe(check).map(|seen| self.judge(check, seen));
            let Some(patience) = check.patience else {
                return outcome;
            };
            let left = patience.saturating_sub(start.elapsed());
            match outcome {
                Ok((seen, Ok(_))) if left.is_zero() => {
                    let late = Fault::new(format!(
                        "it held only after {:.1}s, not within {}s",
                        start.elapsed().as_secs_f64(),
                        patience.as_secs_f64()
                    ));
                    return Err(late.output(seen.evidence()));
                }
                Ok((_, Err(_))) | Err(_) if left > pause / 2 => {
                    std::thread::sleep(pause.min(left / 2))
                }
                outcome => return outcome,
            }
            pause = Duration::from_millis(250).min(pause * 2);
        }
    }

    fn judge(&self, check: &Check, mut seen: Observation) -> Judged {
        let held = self.session.iter().flat_map(|own| &own.jar.0);
        seen.held_cookies = held.map(|cookie| cookie.name.clone()).collect();
        let judged = judge::check(check, &seen, &self.fills_for(check, &seen));
        (seen, judged)
    }

    fn observe(&self, check: &Check) -> Result<Observation, Fault> {
        let Engine { machine, store, .. } = self.engine;
        match &check.action {
            Action::Shell(script) if script.shared && check.patience.is_none() => {
                store.once(&self.key(script), || self.probe.observe(check))
            }
            Action::RustTests(tests) => self.observe_rust_tests(tests),
            Action::Suites(tests) => self.observe_suites(tests),
            Action::Phrase(index, blanks) => {
                run_code(|| (machine.settings.phrases[*index].check)(blanks))
            }
            _ => self.probe.observe(check),
        }
    }

    /// The key under which this retry shares what came of an action.
    fn key(&self, action: &impl Debug) -> String {
        self.engine
            .store
            .attempt_key(&format!("{} {action:?}", self.retry))
    }

    fn observe_rust_tests(&self, tests: &[RustTest]) -> Result<Observation, Fault> {
        let Engine { machine, store, .. } = self.engine;
        let (all, key) = match self.retry {
            0 => (self.engine.rust_tests(), self.key(&"Rust tests")),
            _ => (tests, self.key(&tests)),
        };
        let config = machine.config();
        let limit = Duration::from_millis(config.auto_verify.command_timeout);
        let environment = machine.environment.with(self.probe.all_variables()?);
        let batch = store.once(&key, || {
            rust_tests::run(
                &environment,
                &machine.settings.package,
                &config.cargo_args,
                all,
                limit,
            )
        })?;
        Ok(batch.observe(tests, &machine.project().root))
    }
}

type Judged = (Observation, Result<Proof, Box<Failure>>);

/// Calls a phrase or a step of the user's.
fn run_code(code: impl FnOnce() -> Result<(), Box<dyn Error>>) -> Result<Observation, Fault> {
    // The error's `Display` is the user's code too, and may panic.
    let call = AssertUnwindSafe(|| code().map_err(|error| Fault::new(error.to_string())));
    catch_unwind(call).map_err(|panic| panicked(&*panic))??;
    Ok(Observation {
        present: Some(true),
        ..Observation::default()
    })
}

fn panicked(payload: &(dyn Any + Send)) -> Fault {
    let said = match payload.downcast_ref::<String>() {
        Some(text) => text.as_str(),
        None => payload.downcast_ref::<&str>().copied().unwrap_or_default(),
    };
    Fault::new(format!("its check panicked: {said}"))
}
