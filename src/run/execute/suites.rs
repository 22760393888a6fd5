//! What the suites of a project say of one item.

use std::sync::Arc;

use super::Execution;
use crate::plan::model::suite::SuiteTests;
use crate::probe::junit::{Case, Outcome};
use crate::probe::{Fault, Observation, suite};
use crate::run::binaries;

/// The tests that name an ID.
#[derive(Default)]
struct Named {
    bound: Vec<Case>,
    unsure: Vec<Case>,
}

/// A suite's report, which is cheap to hand to each trial.
#[derive(Clone, serde::Deserialize, serde::Serialize)]
#[serde(from = "Vec<Case>", into = "Vec<Case>")]
struct Report(Arc<Vec<Case>>);

impl From<Vec<Case>> for Report {
    fn from(cases: Vec<Case>) -> Self {
        Self(Arc::new(cases))
    }
}

impl From<Report> for Vec<Case> {
    fn from(report: Report) -> Self {
        Arc::unwrap_or_clone(report.0)
    }
}

impl Execution<'_> {
    /// Why the suites have nothing to say of an item, if they ran well and have not.
    pub fn silence(&self, tests: &SuiteTests) -> Option<String> {
        let Named { bound, unsure } = self.named(tests).ok()?;
        if !bound.is_empty() || unsure.iter().any(|case| case.outcome != Outcome::Passed) {
            return None;
        }
        Some(match unsure.first() {
            None => format!("no test in a suite names `{}`", tests.id),
            Some(case) => format!(
                "the test `{}` may be for the `{}` of another feature; name this feature in it, \
                 or set the suite's `specs`",
                case.name, tests.id
            ),
        })
    }

    pub(super) fn observe_suites(&self, tests: &SuiteTests) -> Result<Observation, Fault> {
        let Named { bound, unsure } = self.named(tests)?;
        let is_bad = |case: &&Case| case.outcome != Outcome::Passed;
        let is_unsure = !bound.iter().any(|case| is_bad(&case));
        let cases = if is_unsure { &unsure } else { &bound };
        let bad: Vec<&Case> = cases.iter().filter(is_bad).collect();
        let (mut details, mut output) = (Vec::new(), String::new());
        for case in &bad {
            details.push(describe(case));
            output += &format!("{}\n{}\n", describe(case), case.detail.trim());
        }
        if bad.is_empty() {
            output.extend(bound.iter().map(|case| describe(case) + "\n"));
        }
        if bad.is_empty() && bound.is_empty() {
            details.push(format!("no test names `{}`", tests.id));
        }
        Ok(Observation {
            present: Some(details.is_empty()),
            may_be_anothers: is_unsure && !bad.is_empty(),
            detail: details.join("; "),
            output: Some(output),
            ..Observation::default()
        })
    }

    fn named(&self, tests: &SuiteTests) -> Result<Named, Fault> {
        let (machine, store) = (&self.engine.machine, &self.engine.store);
        let mut named = Named::default();
        for (name, command) in &tests.suites {
            binaries::prepare_command(machine, store, command, "")?;
            let report = store.once(&self.key(&("suite", name)), || {
                suite::run(&self.probe, name, command).map(Report::from)
            })?;
            let suite = &machine.config().suites[name];
            let binding = machine
                .suites
                .bind(machine.project(), tests, suite, &report.0)
                .map_err(|error| Fault::blocked(error.to_string()))?;
            named.bound.extend(binding.bound.into_iter().cloned());
            named.unsure.extend(binding.unsure.into_iter().cloned());
        }
        Ok(named)
    }
}

fn describe(case: &Case) -> String {
    let outcome = match case.outcome {
        Outcome::Passed => "passed",
        Outcome::Skipped => "was skipped",
        Outcome::Failed | Outcome::Broken => "failed",
    };
    let mut said = [&case.message, &case.detail]
        .into_iter()
        .map(|text| text.trim());
    match said.find(|text| !text.is_empty()) {
        Some(message) => format!("`{}` {outcome}: {message}", case.name),
        None => format!("`{}` {outcome}", case.name),
    }
}
