//! Whether each command of a script did its duty.

use super::runner;
use crate::plan::model::check::{Assertion, Check, Claim, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::script::{Command, Duty, Script};
use crate::plan::model::value::Test;
use crate::probe::{Fault, FaultKind, Observation, Ran};

const BROKEN_PIPE: i32 = 141;

const BAD_STATUS: i32 = 22;
const TIMED_OUT: i32 = 28;

/// How a script fell short.
pub struct Shortfall {
    pub fault: Fault,
    /// Set if that may be no failure.
    pub guess: Option<Guess>,
}

impl Shortfall {
    pub fn undecided(fault: Fault, guess: Guess) -> Self {
        Self {
            fault,
            guess: Some(guess),
        }
    }
}

impl From<Fault> for Shortfall {
    fn from(fault: Fault) -> Self {
        Self { fault, guess: None }
    }
}

/// Fails at what is surely wrong, and returns the first thing that only may be.
pub fn duties(
    script: &Script,
    seen: &Observation,
    check: &Check,
) -> Result<Option<Shortfall>, Fault> {
    let mut doubt = None;
    for ran in &seen.trace {
        let command = &script.commands[ran.command];
        if !is_excused(command, ran, seen, check) {
            duty(command, ran, &check.claims)?;
        }
        match runner::ran_tests(command, ran, seen) {
            Err(Shortfall { fault, guess: None }) => return Err(fault),
            judged => doubt = doubt.or(judged.err()),
        }
    }
    require_start(script, seen, &check.claims)?;
    let skipped = script.commands.iter().any(|command| command.substance)
        && !seen
            .trace
            .iter()
            .any(|ran| script.commands[ran.command].substance);
    if skipped && !script.judged_by_output {
        return Err(Fault::new("the script ended without running its check"));
    }
    Ok(doubt.or_else(|| skipped_check(script, seen)))
}

fn skipped_check(script: &Script, seen: &Observation) -> Option<Shortfall> {
    let mut has_run = vec![false; script.commands.len()];
    for ran in &seen.trace {
        has_run[ran.command] = true;
    }
    let skipped = script.required.iter().find(|required| {
        has_run[required.block.clone()].contains(&true)
            && !required.checks.iter().any(|check| has_run[*check])
    })?;
    let text = &script.commands[skipped.checks[0]].text;
    Some(Shortfall::undecided(
        Fault::new(format!("`{text}` never ran")),
        Guess::Skipped,
    ))
}

/// Whether curl's exit code is about what a claim has settled or leaves open: a status that `-f`
/// refuses, or the end of a stream.
fn is_excused(command: &Command, ran: &Ran, seen: &Observation, check: &Check) -> bool {
    if command.curl.is_none() || command.duty != Duty::Succeed {
        return false;
    }
    match ran.status {
        BAD_STATUS => check.claims.iter().any(super::claim::is_status),
        TIMED_OUT => {
            let is_stream = seen.responses.iter().any(|response| {
                response.command == Some(ran.command) && response.header("content-length").is_none()
            });
            is_stream && is_settled_early(command, check)
        }
        _ => false,
    }
}

/// Whether the rest of a stream could change no claim. Its author has to have set the limit, if a
/// claim is about its start.
fn is_settled_early(command: &Command, check: &Check) -> bool {
    let is_limited = command.curl.as_ref().is_some_and(|curl| curl.limits_time);
    let mut rest = check.clone();
    rest.claims.retain(|claim| !only_finds_text(claim));
    let only_finds = rest.claims.len() < check.claims.len()
        && (rest.is_about_the_head() || rest.claims.iter().all(|claim| claim.implied));
    check.is_about_the_head() || is_limited && only_finds
}

fn only_finds_text(claim: &Claim) -> bool {
    let Assertion::Holds(Subject::Output, test) = &claim.assertion else {
        return false;
    };
    !test.is_negative()
        && test.involves(|part| matches!(part, Test::Contains(_) | Test::Words(_) | Test::Line(_)))
}

/// Whether the default of exit code 0 gives way to what the claims say.
pub fn may_exit_red(script: &Script, seen: &Observation, check: &Check) -> bool {
    seen.trace.last().is_some_and(|ran| {
        seen.exit == Some(ran.status) && is_excused(&script.commands[ran.command], ran, seen, check)
    })
}

fn require_start(script: &Script, seen: &Observation, claims: &[Claim]) -> Result<(), Fault> {
    // An interpreter that cannot find its script fails too, and not in the way that was meant.
    let is_meant_to_fail = seen.trace.iter().any(|ran| {
        ran.status != 0 && matches!(script.commands[ran.command].duty, Duty::Fail | Duty::Stated)
    });
    let names_the_cause = claims.iter().any(expects_message);
    let never_started = seen.stderr.lines().find(|line| {
        ["can't open file", "Cannot find module", "No module named"]
            .iter()
            .any(|sign| line.contains(sign))
    });
    if is_meant_to_fail
        && !names_the_cause
        && let Some(line) = never_started
    {
        return Err(Fault::new("it failed only because it could not start").output(line.into()));
    }
    if let Some(complaint) = seen
        .complaints
        .iter()
        .find(|complaint| is_trouble(complaint))
    {
        return Err(Fault::new("the shell could not run it").output(complaint.clone()));
    }
    Ok(())
}

fn expects_message(claim: &Claim) -> bool {
    match &claim.assertion {
        Assertion::Holds(Subject::Stderr | Subject::Printed, test) => !test.is_negative(),
        _ => false,
    }
}

/// A missing tool is judged by its command's duty instead.
fn is_trouble(complaint: &str) -> bool {
    !complaint.contains("command not found")
        && !complaint.contains("Terminated")
        && !complaint.contains("Killed")
}

/// Whether a claim names this very exit code, and does not deny it.
fn states_exit(claim: &Claim, status: i32) -> bool {
    let Assertion::Holds(Subject::Exit, test) = &claim.assertion else {
        return false;
    };
    !matches!(test, Test::Not(_)) && test.involves(|test| *test == Test::is(status))
}

fn duty(command: &Command, ran: &Ran, claims: &[Claim]) -> Result<(), Fault> {
    let status = ran.status;
    let cut_short = command.may_be_cut_short
        && (status == BROKEN_PIPE || command.curl.is_some() && status == 23);

    let answered = if command.predicate {
        status <= 1
    } else {
        status < 126
    };
    let done = match command.duty {
        Duty::Free => true,
        Duty::Succeed => status == 0 || cut_short,
        Duty::Fail if command.curl.as_ref().is_some_and(|curl| curl.judges_status) => {
            status == BAD_STATUS
        }
        Duty::Fail => status != 0 && answered,
        Duty::Answer => answered || cut_short,
        Duty::Stated => answered || claims.iter().any(|claim| states_exit(claim, status)),
    };
    let text = &command.text;
    Err(match status {
        _ if done => return Ok(()),
        127 if matches!(&*command.program, "bash" | "sh") => {
            Fault::new(format!("`{text}` did not find a command that it runs"))
        }
        127 => Fault::no_tool(&command.program),
        7 if command.curl.is_some() => Fault::refused(),
        51 | 60 if command.curl.is_some() => Fault::certificate("curl could not verify it"),
        TIMED_OUT if command.curl.is_some() => Fault::new("timeout: curl gave up waiting")
            .kind(FaultKind::Timeout)
            .fix("if it needs longer, raise `autoVerify.httpTimeout` or give curl `--max-time`"),
        0 if command.search => Fault::new(format!("`{text}` found a match, and should find none")),
        0 => Fault::new(format!("`{text}` succeeded, and should not")),
        1 if command.search => Fault::new(format!("`{text}` found no match")),
        129.. => Fault::new(format!("`{text}` was killed by signal {}", status - 128)),
        _ => Fault::new(format!("`{text}` exited with {status}")),
    })
}

/// The exit code that a claim is about: that of the command which is said to fail, wherever a pipe
/// hides it.
pub fn exit_code(script: Option<&Script>, seen: &Observation) -> Option<i32> {
    let stated = script.and_then(|script| {
        seen.trace
            .iter()
            .rfind(|ran| script.commands[ran.command].duty == Duty::Stated)
    });

    match (stated, seen.exit?) {
        (Some(ran), _) if ran.status != 0 => Some(ran.status),

        (_, code) => Some(code),
    }
}
