//! What `lint` looks for in the definitions of steps.

use super::Finding;
use super::Severity::{Error, Warning};
use super::rules::Findings;
use crate::plan::model::definitions::StepError;
use crate::plan::{self, Facts};
use crate::run::{Machine, Suite};

pub fn findings(suite: &Suite, machine: &Machine) -> Vec<Finding> {
    let listed = suite.files.iter().filter(|file| file.listed);
    let listed: Vec<&str> = listed
        .filter(|file| !file.document.definitions.is_empty())
        .map(|file| file.document.path.as_str())
        .collect();
    let mut all = Vec::new();
    for (index, defined) in machine.definitions().all.iter().enumerate() {
        let Some((document, definition)) = defined.markdown() else {
            continue;
        };
        if !listed.contains(&defined.file.as_str()) {
            continue;
        }
        let mut found = Findings::new(document, &machine.secrets);
        let words = &definition.sentence;
        if let Some(mistake) = plan::mistake(defined, machine) {
            found.add(Error, "step", words, &mistake.to_string(), help(&mistake));
        }
        if suite.unused_steps.binary_search(&index).is_ok() {
            let help = "use its sentence word for word, or delete it";
            found.add(
                Warning,
                "unused-step",
                words,
                "nothing uses this step",
                help,
            );
        }
        all.append(&mut found.all);
    }
    all
}

fn help(mistake: &StepError) -> &'static str {
    match mistake {
        StepError::Ambiguous { .. } => "reword one of them, or delete it",
        StepError::Cycle { .. } | StepError::TooMany(_) => "write out what the step does",
        StepError::ChecksNothing { .. } => "say below its heading what to run and what to expect",
    }
}
