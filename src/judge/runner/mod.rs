//! Whether a test runner ran tests. One that ran none has proved nothing.

mod go;
pub mod summary;

use summary::Summary;

use super::script::Shortfall;
use crate::plan::model::reason::Guess;
use crate::plan::model::script::{Command, Duty, Runner};
use crate::plan::shell::Syntax;
use crate::probe::{Fault, FaultKind, Observation, Ran};

pub fn ran_tests(command: &Command, ran: &Ran, seen: &Observation) -> Result<(), Shortfall> {
    let Some(runner) = command.runner else {
        return Ok(());
    };
    let text = &command.text;
    let whole;
    let printed = match &ran.printed {
        Some(printed) => printed,
        None => {
            whole = format!(
                "{}\n{}",
                seen.stderr,
                seen.output.as_deref().unwrap_or_default()
            );
            &whole
        }
    };
    let summary = summary::read(printed)
        .or_else(|| summary::sum(ran.reports.iter().map(|report| summary::read(report))));
    let has_failed = summary.is_some_and(|summary| summary.failed > 0);
    if ran.status != 0 {
        // `tests || other` may cover for a runner that is missing, and never for a red test.
        if command.duty == Duty::Free && has_failed {
            return Err(Fault::new(format!("a test of `{text}` failed")).into());
        }
        return Ok(());
    }
    let tasks = announced_tasks(printed);
    let stages: Vec<_> = tasks.iter().flat_map(Syntax::all_stages).collect();
    // A runner's own exit status is surer than our reading of what it prints.
    let is_direct = runner == Runner::Direct
        || matches!(stages[..], [only] if only.runner() == Some(Runner::Direct));
    let is_absent = text.contains("--if-present") && printed.trim().is_empty();
    let only_talks = !stages.is_empty() && stages.iter().all(|stage| stage.is_talk());
    let is_idle = runner == Runner::Script && (is_absent || only_talks);
    let none_ran = no_test(format!("`{text}` ran no test"))
        .fix("check its filter, and that the test exists and is not ignored");
    match summary {
        Some(_) if has_failed && !is_direct => {
            Err(Fault::new(format!("`{text}` exited with 0, although a test failed")).into())
        }
        _ if is_idle => Err(none_ran.into()),
        Some(_) if printed.contains("Cannot find any files matching pattern") => {
            Err(no_test(format!("a path given to `{text}` matches no test file")).into())
        }
        Some(Summary { passed: 1.., .. }) => {
            let announced = stages.iter().flat_map(|stage| stage.test_filters());
            let mut filters = command.filters.iter().cloned().chain(announced);
            filters.try_for_each(|filter| found_a_test(command, &filter, printed))
        }
        Some(_)
            if runner == Runner::Possible && !is_direct
                || summary::files_without_tests(printed) > 0 =>
        {
            Err(Shortfall::undecided(none_ran, Guess::NoTests))
        }
        Some(_) => Err(none_ran.into()),
        None if is_direct => Err(Shortfall::undecided(
            Fault::new(format!("`{text}` does not say how many tests it ran")),
            Guess::Unreported,
        )),
        None => Ok(()),
    }
}

fn no_test(message: String) -> Fault {
    Fault::new(message).kind(FaultKind::NoTest)
}

/// The scripts that npm, pnpm or yarn say that they run.
fn announced_tasks(printed: &str) -> Vec<Syntax> {
    let lines: Vec<&str> = printed.lines().collect();
    let tasks = lines.windows(2).filter_map(|pair| match pair {
        [name, task] if name.starts_with("> ") => task.strip_prefix("> "),
        [name, task] if name.starts_with("yarn run") => task.strip_prefix("$ "),
        _ => None,
    });
    tasks.filter_map(|task| Syntax::parse(task).ok()).collect()
}

fn found_a_test(command: &Command, filter: &str, printed: &str) -> Result<(), Shortfall> {
    let passes: Vec<&str> = printed
        .lines()
        .map(str::trim)
        .filter(|line| names_a_pass(line))
        .collect();
    let lower = filter.to_lowercase();
    let is_exact = command.text.contains("--exact");
    // These name every test, and match by case.
    let is_complete = matches!(&*command.program, "cargo" | "go") && !passes.is_empty();
    let fits = |line: &&str| match (is_complete, is_exact) {
        (true, true) => line.split(' ').any(|name| name == filter),
        (true, false) => test_name(line).contains(filter),
        (false, _) => line.to_lowercase().contains(&lower),
    };
    if passes.iter().any(fits) {
        return Ok(());
    }
    let text = &command.text;
    if is_complete {
        return Err(no_test(format!("`{text}` ran no test that matches `{filter}`")).into());
    }
    let fault = Fault::new(format!("`{text}` names no test that matches `{filter}`"));
    Err(Shortfall::undecided(fault, Guess::Unreported))
}

/// From a line of libtest's, or else of nextest's or go's.
fn test_name(line: &str) -> &str {
    match line.strip_prefix("test ") {
        Some(rest) => rest.split(" ... ").next().unwrap_or(rest),
        None if line.starts_with("PASS [") => line.rsplit(' ').next().unwrap_or(line),
        None => line,
    }
}

fn names_a_pass(line: &str) -> bool {
    let is_libtest =
        line.starts_with("test ") && line.contains(" ... ") && !line.contains("... ignored");
    is_libtest
        || line.starts_with(['✓', '✔'])
        || line.starts_with("ok ") && !line.starts_with("ok  \t") && !line.contains("# SKIP")
        || ["PASS ", "--- PASS: ", " PASSED", "PASSED ", "' passed ("]
            .iter()
            .any(|sign| line.contains(sign))
}
