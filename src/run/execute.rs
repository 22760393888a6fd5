//! Carries out one plan: observes each action, has it judged, and tries again where the wording
//! allows.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant, SystemTime};

use super::offer::Offer;
use super::trial::Evidence;
use super::{Engine, Phrase};
use crate::judge::{self, Failure, Proof};
use crate::plan::model::check::{Action, Check, RustTest};
use crate::plan::model::page::{Step, Visit};
use crate::probe::browser::{Moment, Page};
use crate::probe::{Fault, Observation, Probe, rust_tests};

/// The values that earlier tests supplied.
#[derive(Default)]
pub struct Supplied {
    pub by_variable: Vec<(String, String)>,
    pub by_spelling: Vec<(String, String)>,
}

pub struct Execution<'a> {
    engine: &'a Engine,
    /// The file, whose browser context it uses.
    path: &'a str,
    probe: Probe<'a>,
    supplied: &'a Supplied,
    /// Which retry this is, so that it is not answered from an earlier one.
    retry: u32,
    page: Option<Box<dyn Page + 'a>>,
    /// Whether some claim depends on the page's console.
    listens: bool,
    pub evidence: Evidence,
    /// Present if a later test may ask for its values.
    pub offer: Option<Offer>,
}

impl<'a> Execution<'a> {
    pub fn new(engine: &'a Engine, path: &'a str, supplied: &'a Supplied, retry: u32) -> Self {
        let machine = &engine.machine;
        let probe = Probe {
            environment: &machine.environment,
            limits: &machine.config().auto_verify,
            site: &engine.site,
            values: &supplied.by_variable,
            start: SystemTime::now(),
        };
        Self {
            engine,
            path,
            probe,
            supplied,
            retry,
            page: None,
            listens: false,
            evidence: Evidence::default(),
            offer: None,
        }
    }

    /// Stops at the first check that does not hold.
    pub fn run(&mut self, checks: &[Check]) -> Result<Vec<Proof>, Box<Failure>> {
        self.listens = checks
            .iter()
            .flat_map(|check| &check.claims)
            .any(judge::waits_for_calm);
        let proofs = checks
            .iter()
            .map(|check| self.check(check))
            .collect::<Result<Vec<_>, _>>();
        if proofs.is_err()
            && let Some(log) = self.engine.site.last_words()
        {
            self.evidence
                .notes
                .push("the server has stopped; the output ends with its log".into());
            self.evidence.output = format!("{}\n{log}", self.evidence.output).trim().to_owned();
        }
        proofs
    }

    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        let secrets = &self.engine.machine.secrets;
        self.page
            .as_mut()?
            .screenshot(&|words| secrets.redact(words) != words)
    }

    fn check(&mut self, check: &Check) -> Result<Proof, Box<Failure>> {
        self.evidence.action = Some(check.action.pattern_and_tool());
        if !matches!(&check.action, Action::Visit(visit) if visit.steps.is_empty()) {
            let mut command = check.action.to_string();
            if let Action::Visit(Visit { steps }) = &check.action
                && let Some(Step::Go(address)) = steps.first()
                && let Ok(url) = self.probe.resolve(address)
            {
                command = command.replacen(&address.to_string(), &url, 1);
            }
            self.evidence.command = Some(command);
        }
        let (seen, judged) = match &check.action {
            Action::Visit(visit) => self.visit(check, visit),
            _ => self.poll(check),
        }
        .map_err(|mut fault| {
            self.evidence.output = std::mem::take(&mut fault.output);
            self.evidence.command = fault.command.take().or(self.evidence.command.take());
            Failure::from_fault(fault, &check.quote)
        })?;
        self.evidence.output = seen.evidence();
        self.evidence.command = seen.command.clone().or(self.evidence.command.take());
        if let Some(command) = self
            .evidence
            .command
            .as_mut()
            .filter(|command| command.contains('$'))
        {
            // The command is for pasting into a shell that does not have these.
            let used = self
                .supplied
                .by_variable
                .iter()
                .filter(|(name, _)| command.contains(name));
            *command = used
                .map(|(name, value)| {
                    format!("{name}={}; ", crate::plan::model::script::quote(value))
                })
                .collect::<String>()
                + command;
        }
        // Even a test that fails may have been sent a token, which its output must not show.
        let captured = self.capture(check, &seen);
        let proof = judged?;
        captured?;
        self.evidence.checked.extend(
            check
                .claims
                .iter()
                .map(|claim| check.action.describe(&claim.assertion)),
        );
        Ok(proof)
    }

    fn capture(&mut self, check: &Check, seen: &Observation) -> Result<(), Box<Failure>> {
        let Some(offer) = &mut self.offer else {
            return Ok(());
        };
        let secrets = &self.engine.machine.secrets;
        offer.json = seen
            .json_text()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or(offer.json.take());
        let mut outcome = Ok(());
        for capture in &check.captures {
            match judge::captured(&capture.from, &capture.path, seen) {
                Some(value) => {
                    secrets.note(&capture.from.to_string(), &value);
                    offer.captures.push((capture.name.clone(), value));
                }
                None => outcome = outcome.and(Err(Box::new(Failure::nothing_to_capture(capture)))),
            }
        }
        offer.note_secrets(secrets);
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

    fn judge(&self, check: &Check, seen: Observation) -> Judged {
        let judged = judge::check(check, &seen, &self.supplied.by_spelling);
        (seen, judged)
    }

    fn observe(&self, check: &Check) -> Result<Observation, Fault> {
        let Engine { machine, store, .. } = self.engine;
        match &check.action {
            Action::Shell(script) if script.shared && check.patience.is_none() => {
                store.once(&self.key(script), || self.probe.observe(check))
            }
            Action::RustTests(tests) => self.observe_rust_tests(tests),
            Action::Phrase(index, blanks) => {
                observe_phrase(&machine.settings.phrases[*index], blanks)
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
        let all = if self.retry == 0 {
            self.engine.rust_tests()
        } else {
            tests.to_vec()
        };
        let config = machine.config();
        let limit = Duration::from_millis(config.auto_verify.command_timeout);
        let batch = store.once(&self.key(&all), || {
            rust_tests::run(
                &machine.environment,
                &machine.settings.package,
                &config.cargo_args,
                &all,
                limit,
            )
        })?;
        Ok(batch.observe(tests, &machine.project().root))
    }

    /// Waits until every claim holds at once, then lets the page settle and looks again at those
    /// that it could undo.
    fn visit(&mut self, check: &Check, visit: &Visit) -> Result<Judged, Fault> {
        let probe = &self.probe;
        let fills = &self.supplied.by_spelling;
        let page = match &mut self.page {
            Some(page) => page,
            none => none.insert(self.engine.browser.page(
                probe.environment,
                self.path,
                self.listens,
            )?),
        };
        let earlier = take_steps(&mut **page, probe, check, visit)?;
        let mut seen = page.look(probe, &check.claims, Moment::Loaded)?;
        let deadline = Instant::now()
            + check
                .patience
                .unwrap_or(Duration::from_millis(probe.limits.assertion_timeout));
        let mut judged = judge::check(check, &seen, fills);
        while judged.is_err() && Instant::now() < deadline && !judge::is_final(&seen) {
            seen = page.look(
                probe,
                &check.claims,
                Moment::Changed(deadline.saturating_duration_since(Instant::now())),
            )?;
            judged = judge::check(check, &seen, fills);
        }
        if judged.is_ok() && check.claims.iter().any(judge::waits_for_calm) {
            seen = page.look(probe, &check.claims, Moment::Settled)?;
            judged = judge::after_settling(check, &seen, fills).and(judged);
        }
        if judged.is_ok() {
            judged = judge::past(check, &earlier, fills).and(judged);
        }
        Ok((seen, judged))
    }
}

type Judged = (Observation, Result<Proof, Box<Failure>>);

/// Takes the steps and, if a claim speaks of the past, looks at the page before each that acts on
/// it.
fn take_steps(
    page: &mut dyn Page,
    probe: &Probe,
    check: &Check,
    visit: &Visit,
) -> Result<Vec<Observation>, Fault> {
    let mut earlier = Vec::new();
    if check.claims.iter().all(|claim| claim.past.is_none()) {
        page.act(probe, &visit.steps)?;
        return Ok(earlier);
    }
    for step in &visit.steps {
        if step.acts() {
            // A page may still be drawing itself, but later steps keep their pace.
            let moment = if earlier.is_empty() {
                Moment::Settled
            } else {
                Moment::Loaded
            };
            earlier.push(page.look(probe, &check.claims, moment)?);
        }
        page.act(probe, std::slice::from_ref(step))?;
    }
    Ok(earlier)
}

fn observe_phrase(phrase: &Phrase, blanks: &[String]) -> Result<Observation, Fault> {
    // The error's `Display` is the user's code too, and may panic.
    let call =
        AssertUnwindSafe(|| (phrase.check)(blanks).map_err(|error| Fault::new(error.to_string())));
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
