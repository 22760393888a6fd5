//! A criterion: its sentence, and what its tag and its table's columns ask for besides.

use crate::plan::action::Mode;
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::{Action, RustTest};
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::{Reader, verify};
use crate::spec::{Item, Sentence};

pub fn read(reader: &mut Reader, item: &Item, sentence: &Sentence, bound: Vec<RustTest>) {
    let is_bound = !bound.is_empty();
    verify::read(reader, sentence, bound, Mode::Criterion);
    if is_bound {
        return;
    }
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
        Target::Script { .. } | Target::Ready(Action::RustTests(_) | Action::Phrase(..))
    )
}
