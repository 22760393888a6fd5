//! Observations and claims to verdicts. Pure, and the only place that can make a pass.

mod claim;
mod clue;
mod content;
mod cookie;
mod culprit;
mod denial;
mod diagnostics;
mod disk;
mod element;
mod escapes;
mod html;
mod listing;
mod order;
mod page;
mod rival;
mod rounding;
pub mod runner;
mod script;
mod shape;
mod subject;
mod transcript;

mod value;
mod watch;
mod words;

use crate::plan::Approach;
use crate::plan::model::check::{Action, Assertion, Capture, Check, Claim, Subject};
use crate::plan::model::reason::Guess;
use crate::probe::{Fault, FaultKind, Observation};
use crate::spec::Text;
pub use claim::captured;
pub use clue::{Clue, common_start};
pub use diagnostics::is_bad_news;
use script::Shortfall;
pub use value::Fills;
pub use watch::{Calm, Watch};

/// Why a check does not hold. Nothing in it has been redacted or cut short yet.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub kind: FaultKind,
    /// Absent for a check that broke.
    pub false_claim: Option<ClaimKind>,
    /// The index of the claim that is false.
    pub claim: Option<usize>,
    /// Those that were judged before it, and held.
    pub held: Vec<usize>,
    /// For a claim of what the HTTP status is, such as `200` or `not 404`.
    pub expected_status: Option<String>,
    /// The words that are false, or whose check broke.
    pub quote: Text,
    /// What went wrong, for a check that broke.
    pub message: Option<String>,
    /// Words that were seen, which follow the message.
    pub quoted: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// Expected and actual text, where a diff of the two would help.
    pub sides: Option<(String, String)>,
    /// Where to look in long output.
    pub clues: Vec<Clue>,
    /// What lies behind it, where that says more than the failure itself.
    pub cause: Option<String>,
    /// A command that shows it, for a failure that is not of the item's own checks.
    pub command: Option<String>,
    pub fix: Option<String>,
    /// Set if it fails only under one of two readings, and so decides nothing.
    pub guess: Option<Guess>,
}

/// What a claim is about, as far as reports tell claims apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClaimKind {
    Status,
    ExitCode,
    RustTests,
    Content,
}

impl Failure {
    pub fn from_fault(fault: Fault, quote: &Text) -> Self {
        Self {
            kind: fault.kind,
            quote: quote.clone(),
            message: Some(fault.message),
            quoted: Some(fault.output).filter(|seen| !seen.is_empty()),
            command: fault.command,
            fix: fault.fix,
            ..Self::default()
        }
    }

    /// Whether it is about a plain value that a field of JSON has.
    pub fn has_field(&self) -> bool {
        let mut clues = self.clues.iter();
        clues.any(|clue| matches!(clue, Clue::Field { value, .. } if !value.is_empty()))
    }

    pub fn nothing_to_capture(capture: &Capture) -> Self {
        let fault = Fault::new(format!(
            "there is no value to capture as `{}`",
            capture.name
        ));
        Self::from_fault(
            fault.fix("check the field's path against the output"),
            &capture.quote,
        )
    }
}

/// Shows that every claim of one check held.
#[derive(Debug)]
pub struct Proof(());

#[derive(Debug)]
pub enum Verdict {
    Pass(Proof),
    Partial,
    /// A check did not hold, but may not be the one that was meant.
    Undecided(Guess, Box<Failure>),
    Manual,
    Skipped,
    Fail(Box<Failure>),
}

/// Judges one check on what its action showed.
pub fn check(check: &Check, seen: &Observation, fills: &Fills) -> Result<Proof, Box<Failure>> {
    let script = match &check.action {
        Action::Shell(script) => Some(&**script),

        _ => None,
    };
    let judge = claim::Judge::new(check, script, seen, fills);
    let mut claims: Vec<_> = check.claims.iter().enumerate().collect();
    if script.is_some_and(|script| script::may_exit_red(script, seen, check)) {
        claims.retain(|(_, claim)| {
            !(claim.implied && matches!(claim.assertion, Assertion::Holds(Subject::Exit, _)))
        });
    }
    // A wrong status explains whatever went wrong after it, so it is reported first.
    // So is a command of a transcript, which a claim can mark where a duty cannot.
    claims.sort_by_key(|(_, claim)| {
        (
            !transcript::is_about_a_turn(claim),
            !claim::is_status(claim),
        )
    });
    let statuses = claims.partition_point(|(_, claim)| {
        transcript::is_about_a_turn(claim) || claim::is_status(claim) && !seen.responses.is_empty()
    });
    let with_held = |mut failure: Box<Failure>| {
        failure.held = held_before(&judge, &claims, &failure);
        failure
    };
    let early = first_guess(&judge, &claims[..statuses]).map_err(with_held)?;
    let mut doubt = None;
    if let Some(script) = script {
        if let Some(shortfall) = rounding::in_script(script, check) {
            return Err(unmet(check, shortfall));
        }
        doubt = script::duties(script, seen, check).map_err(|fault| unmet(check, fault.into()))?;
    }
    require_page(check, seen)?;
    let late = first_guess(&judge, &claims[statuses..]).map_err(with_held)?;
    early
        .or(late)
        .map(with_held)
        .or(doubt.map(|doubt| unmet(check, doubt)))
        .map_or(Ok(Proof(())), Err)
}

/// Fails at a claim that is surely false. One that rests on a guess waits until the others are
/// judged.
fn first_guess(
    judge: &claim::Judge,
    claims: &[(usize, &Claim)],
) -> Result<Option<Box<Failure>>, Box<Failure>> {
    let mut guessed = None;
    for (index, claim) in claims {
        match judge.claim(*index, claim) {
            Err(failure) if failure.guess.is_none() => return Err(failure),
            judged => guessed = guessed.or(judged.err()),
        }
    }
    Ok(guessed)
}

fn held_before(judge: &claim::Judge, claims: &[(usize, &Claim)], failure: &Failure) -> Vec<usize> {
    let mut held = Vec::new();
    let failed = claims
        .iter()
        .position(|(index, _)| Some(*index) == failure.claim);
    for (index, claim) in &claims[..failed.unwrap_or(0)] {
        if judge.claim(*index, claim).is_ok() {
            held.push(*index);
        }
    }
    held
}

/// A command that fell short of its duty. One that could not run at all is no matter of reading.
fn unmet(check: &Check, Shortfall { fault, guess }: Shortfall) -> Box<Failure> {
    Box::new(Failure {
        guess: guess.or(check.guess.filter(|_| fault.kind == FaultKind::default())),
        ..Failure::from_fault(fault, &check.quote)
    })
}

/// A page has to have loaded, unless the author says which status it has.
fn require_page(check: &Check, seen: &Observation) -> Result<(), Box<Failure>> {
    if check
        .claims
        .iter()
        .any(|claim| claim::is_status(claim) && !claim.implied)
    {
        return Ok(());
    }
    page::loaded(seen).map_err(|fault| Box::new(Failure::from_fault(fault, &check.quote)))
}

/// Whether waiting for a page to change is pointless, because it is an error page.
pub fn is_final(seen: &Observation) -> bool {
    page::loaded(seen).is_err()
}

/// The verdict on a whole item. A pass takes a complete plan, and a proof for each of its checks.
pub fn conclude(approach: &Approach, proofs: Result<Vec<Proof>, Box<Failure>>) -> Verdict {
    match (approach, proofs) {
        (_, Err(failure)) => match failure.guess {
            Some(guess) => Verdict::Undecided(guess, failure),
            None => Verdict::Fail(failure),
        },
        (_, Ok(proofs)) if proofs.len() != approach.checks().len() => {
            blocked("some of its checks did not run")
        }
        (Approach::Automatic(_), _) => Verdict::Pass(Proof(())),
        (Approach::Partial { .. }, _) => Verdict::Partial,
        (Approach::Manual { .. }, _) => Verdict::Manual,
        (Approach::Skipped(_), _) => Verdict::Skipped,
        (Approach::Unreadable(cause), _) => blocked(cause),
    }
}

fn blocked(cause: &str) -> Verdict {
    Verdict::Fail(Box::new(Failure::from_fault(
        Fault::blocked(cause),
        &Text::default(),
    )))
}
