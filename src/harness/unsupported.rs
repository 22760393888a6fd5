//! The trials on a system that cannot run checks. They are named and never planned, so none can
//! pass, and a tool that this machine lacks cannot fail the project's other tests.

use libtest_mimic::Completion;

use super::arguments::Arguments;
use super::trials::run_trials;
use super::{Cause, Error};
use crate::report::{Format, Report};
use crate::run::{Filter, Settings, Trial};
use crate::spec::{self, sources};
use crate::{console, os};

/// Returns whether all went well.
pub fn run(mut settings: Settings, arguments: &Arguments) -> Result<bool, Cause> {
    let in_nextest = std::env::var_os("NEXTEST").is_some();
    // The project's own setting is meant for systems that can meet it. The variable is a demand
    // on this very run.
    settings.deny_manual = false;
    settings.apply_variables()?;
    let filter = arguments.filter(&settings);
    let (mut trials, left_out) = select(&settings, &filter)?;
    // nextest shows any process that exits 0 as PASS.
    if in_nextest && !arguments.list && trials.is_empty() {
        let name = filter.wanted.join(" ");
        return Err(Error::StaleListing { name }.into());
    }
    let is_forced = in_nextest || arguments.ignored || arguments.include_ignored;
    if settings.deny_manual {
        deny(&mut trials, "MDACCEPT_DENY_MANUAL is set");
    } else if is_forced && !arguments.list {
        deny(&mut trials, "it was asked to run");
    }
    // nextest skips those in this listing, and a denied trial has to run and fail.
    if arguments.list && arguments.ignored && settings.deny_manual {
        trials.clear();
    }

    let report = Report::new(&settings.project.root, trials);
    if arguments.prints_junit() {
        report.print(Format::Junit);
    } else {
        let mut cases: Vec<_> = report.trials.iter().map(case).collect();
        // These only make the count of "filtered out" right.
        cases.resize_with(cases.len() + left_out, || {
            libtest_mimic::Trial::ignorable_test(String::new(), || Ok(Completion::ignored()))
        });
        run_trials(&arguments.for_mimic(1), cases)?;
    }
    if saves(arguments, in_nextest) && !report.trials.is_empty() {
        settings.outputs.discard();
        report.save(&settings.outputs)?;
    }
    console::outcome()?;
    Ok(arguments.list || !report.is_red())
}

/// The trials that the filter selects, and how many it leaves out.
fn select(settings: &Settings, filter: &Filter) -> Result<(Vec<Trial>, usize), Cause> {
    let (mut trials, mut left_out) = (Vec::new(), 0);
    for file in sources::find(&settings.project)? {
        let document = spec::read(&settings.project.root, &file);
        for item in &document.items {
            if filter.selects(item) {
                trials.push(Trial::not_run(&document, item, os::NEEDS_UNIX));
            } else {
                left_out += 1;
            }
        }
    }
    Ok((trials, left_out))
}

fn deny(trials: &mut [Trial], why: &str) {
    for trial in trials {
        trial.deny(why);
        trial.suggested_fix = Some("run it under WSL".into());
    }
}

fn case(trial: &Trial) -> libtest_mimic::Trial {
    let outcome = if trial.verdict().is_red() {
        Err(trial.reason.as_str().into())
    } else {
        Ok(Completion::ignored_with(&trial.reason))
    };
    libtest_mimic::Trial::ignorable_test(&trial.name, move || outcome)
}

/// nextest starts no ignored trial, so there the reports come from the first of its two listings.
fn saves(arguments: &Arguments, in_nextest: bool) -> bool {
    if in_nextest {
        arguments.list && !arguments.ignored
    } else {
        !arguments.list && (!arguments.bench || arguments.test)
    }
}
