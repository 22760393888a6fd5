//! Where in a scenario a trial failed, and through which definitions.

use serde::{Deserialize, Serialize};

use super::quotation::Excerpt;
use super::secrets::{Secrets, printable};
use super::{Entry, Machine};
use crate::plan::Facts;
use crate::plan::model::check::Action;
use crate::plan::model::definitions::StepBody;
use crate::spec::Text;
use crate::spec::text::one_line;

/// The most that is shown of one step.
const STEP: usize = 300;

/// Words in the definition of a step.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Place {
    pub file: String,
    #[serde(flatten)]
    pub excerpt: Excerpt,
}

/// The steps of a scenario that come before the one which holds some words.
pub fn steps_before(entry: Entry, quote: &Text, secrets: &Secrets) -> Vec<String> {
    let at = quote.outermost().span().start;
    let steps = &entry.plan.steps;
    let failed = steps.iter().rposition(|step| step.span().start <= at);
    let before = steps[..failed.unwrap_or(0)].iter();
    before
        .map(|step| secrets.safe(&one_line(step).replace("**", ""), STEP))
        .collect()
}

/// The definitions through which some words were reached, outermost first.
pub fn definitions(entry: Entry, quote: &Text, machine: &Machine) -> Vec<Place> {
    let mut places = Vec::from_iter(in_rust(entry, quote, machine));
    let mut words = quote;
    while let Some(step) = words.step() {
        places.push(Place {
            file: printable(&step.defined_in.path),
            excerpt: Excerpt::of(&step.defined_in, words.span(), 1, &machine.secrets),
        });
        words = &step.sentence;
    }
    places.reverse();
    places
}

fn in_rust(entry: Entry, quote: &Text, machine: &Machine) -> Option<Place> {
    let mut checks = entry.plan.approach.checks().iter();
    let Action::Step(index, _) = checks.find(|check| check.quote == *quote)?.action else {
        return None;
    };
    let mut all = machine.definitions().all.iter();
    let defined =
        all.find(|defined| matches!(defined.body, StepBody::Rust(own) if own == index))?;
    Some(Place {
        file: defined.file.clone(),
        excerpt: Excerpt {
            line: defined.line,
            ..Excerpt::default()
        },
    })
}
