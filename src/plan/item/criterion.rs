//! A criterion: its sentence, and what its tag and its table's columns ask for besides.

use super::scenario;
use crate::plan::action::Mode;
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::Action;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::scenario::find_scenario;
use crate::plan::sentence::{Reader, verify};
use crate::spec::{Item, Sentence};

pub fn read(reader: &mut Reader, item: &Item, sentence: &Sentence, bound: Vec<Action>) {
    let is_bound = !bound.is_empty();
    if !read_scenario(reader, sentence, &bound) {
        verify::read(reader, sentence, bound, Mode::Criterion);
    }
    if is_bound {
        return;
    }
    super::past::refuse(reader, &sentence.details);
    for header in &sentence.circumstances {
        reader.leave(header.clone(), Why::Lead);
        reader.sheet().guess(Guess::Unarranged);
    }
    let kind = item
        .tag
        .as_deref()
        .and_then(|tag| tag.strip_prefix("BROWSER:"));
    if let Some(review) = kind.and_then(|kind| beyond_the_dom(kind, reader.drafts()))
        && !reader.drafts().iter().any(is_authors_check)
    {
        reader.doubt(&sentence.text, Why::BeyondTheDom(review));
    }
}

/// Reads a scenario step by step, unless a `Verify:` line or a test is to vouch for it.
fn read_scenario(reader: &mut Reader, sentence: &Sentence, bound: &[Action]) -> bool {
    let Some(scenario) = find_scenario(sentence).filter(|_| !verify::has_line(sentence)) else {
        return false;
    };
    let checkpoint = reader.sheet().checkpoint();
    scenario::read(reader, &scenario);
    if bound.is_empty() {
        return true;
    }
    if !reader.sheet().is_whole_since(&checkpoint) {
        reader.sheet().rollback(&checkpoint);
        return false;
    }
    reader.vouch_by_tests(bound.to_vec(), &sentence.text);
    true
}

/// What a `(BROWSER:…)` tag calls for that the drafts do not do.
fn beyond_the_dom(kind: &str, drafts: &[Draft]) -> Option<&'static str> {
    match kind {
        "CONSOLE" if !drafts.is_empty() && !drafts.iter().any(Draft::listens) => {
            Some("a look at the console")
        }
        "NETWORK" if !drafts.is_empty() && drafts.iter().all(only_loads) => {
            Some("a look at the page's requests")
        }
        "VISUAL" => Some("comparing screenshots"),
        "ACCESSIBILITY" | "A11Y" => Some("an accessibility audit"),
        "PERFORMANCE" | "PERF" => Some("a performance trace"),
        _ => None,
    }
}

fn only_loads(draft: &Draft) -> bool {
    matches!(draft.target, Target::Page(_))
        && draft
            .claims
            .iter()
            .all(|claim| claim.quote == draft.quote && !needs_browser(&claim.assertion))
}

fn is_authors_check(draft: &Draft) -> bool {
    matches!(
        draft.target,
        Target::Script { .. }
            | Target::Ready(Action::RustTests(_) | Action::Phrase(..) | Action::Step(..))
    )
}
