//! Whether each command of a script did its duty.

use super::summary;
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::script::{Command, Duty, Runner, Script};
use crate::plan::model::value::Test;
use crate::probe::{Fault, FaultKind, Observation, Ran};

const BROKEN_PIPE: i32 = 141;

pub fn duties(script: &Script, seen: &Observation, claims: &[Claim]) -> Result<(), Fault> {
    for ran in &seen.trace {
        let command = &script.commands[ran.command];
        duty(command, ran, claims)?;
        tests_ran(command, ran)?;
    }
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
        return Err(Fault::new(format!(
            "it failed only because it could not start: {line}"
        )));
    }
    if let Some(complaint) = seen
        .complaints
        .iter()
        .find(|complaint| is_trouble(complaint))
    {
        return Err(Fault::new(format!(
            "the shell could not run it: {complaint}"
        )));
    }
    let skipped = script.commands.iter().any(|command| command.substance)
        && !seen
            .trace
            .iter()
            .any(|ran| script.commands[ran.command].substance);
    if skipped && !script.judged_by_output {
        return Err(Fault::new("the script ended without running its check"));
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
    // `curl -f` reports a bad status as 22, and the status has a claim of its own.
    let bad_status =
        command.curl.is_some() && status == 22 && claims.iter().any(super::claim::is_status);
    let answered = if command.predicate {
        status <= 1
    } else {
        status < 126
    };
    let done = match command.duty {
        Duty::Free => true,
        Duty::Succeed => status == 0 || cut_short || bad_status,
        Duty::Fail if command.curl.is_some_and(|curl| curl.judges_status) => status == 22,
        Duty::Fail => status != 0 && answered,
        Duty::Answer => answered || cut_short,
        Duty::Stated => answered || claims.iter().any(|claim| states_exit(claim, status)),
    };
    let text = &command.text;
    Err(match status {
        _ if done => return Ok(()),
        127 => Fault::no_tool(&command.program),
        7 if command.curl.is_some() => Fault::refused(),
        28 if command.curl.is_some() => Fault::new("timeout: curl gave up waiting")
            .kind(FaultKind::Timeout)
            .fix("if it needs longer, raise `autoVerify.httpTimeout` or give curl `--max-time`"),
        0 if command.search => Fault::new(format!("`{text}` found a match, and should find none")),
        0 => Fault::new(format!("`{text}` succeeded, and should not")),
        1 if command.search => Fault::new(format!("`{text}` found no match")),
        129.. => Fault::new(format!("`{text}` was killed by signal {}", status - 128)),
        _ => Fault::new(format!("`{text}` exited with {status}")),
    })
}

/// A runner that ran no test has proved nothing.
fn tests_ran(command: &Command, ran: &Ran) -> Result<(), Fault> {
    let printed = ran.printed.as_deref().unwrap_or_default();
    let Some(runner) = command.runner else {
        return Ok(());
    };
    // `tests || other` may cover for a runner that is missing, and never for a red test.
    if command.duty == Duty::Free
        && summary::tests(printed).is_some_and(|summary| summary.failed > 0)
    {
        return Err(Fault::new(format!("a test of `{}` failed", command.text)));
    }
    if ran.status != 0 {
        return Ok(());
    }
    let named: Vec<&str> = printed
        .lines()
        .filter(|line| line.starts_with("test ") && line.contains(" ... "))
        .collect();
    if let Some(filter) = command
        .filters
        .iter()
        .find(|filter| !named.is_empty() && !has_run(&named, filter))
    {
        return Err(Fault::new(format!(
            "`{}` ran no test that matches `{filter}`",
            command.text
        )));
    }
    match summary::tests(printed) {
        Some(summary) if summary.failed > 0 => Err(Fault::new(format!(
            "`{}` exited with 0, although a test failed",
            command.text
        ))),
        Some(summary) if summary.passed > 0 => Ok(()),
        None if runner == Runner::Script => Ok(()),
        _ => Err(Fault::new(format!("`{}` ran no test", command.text))
            .fix("check its filter, and that the test exists and is not ignored")),
    }
}

fn has_run(results: &[&str], filter: &str) -> bool {
    results
        .iter()
        .any(|line| line.contains(filter) && !line.contains("... ignored"))
}

/// The exit code that a claim is about: that of the command which is said to fail, wherever a pipe
/// hides it.
pub fn exit_code(script: Option<&Script>, seen: &Observation) -> Option<i32> {
    let stated = script.and_then(|script| {
        seen.trace
            .iter()
            .rfind(|ran| script.commands[ran.command].duty == Duty::Stated)
    });
    let tolerated = seen.trace.last().is_some_and(|ran| {
        ran.status == 22 && script.is_some_and(|script| script.commands[ran.command].curl.is_some())
    });
    match (stated, seen.exit?) {
        (Some(ran), _) if ran.status != 0 => Some(ran.status),
        (None, 22) if tolerated => Some(0),
        (_, code) => Some(code),
    }
}
