//! Finds what prose beside `Verify:` lines says of their own actions: "Unknown orders return 404".

use std::ops::Range;

use super::Reader;
use super::reading::Reading;
use crate::plan::clause::{self, Clause, Medium, Scope, Topic};
use crate::plan::draft::{Draft, needs_browser};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::locator::Locator;
use crate::plan::model::page::{ElementFact, Property};
use crate::plan::model::reason::Why;
use crate::plan::model::script::Strength;
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Words, lexicon};
use crate::spec::Use;

pub const MAX_TOKENS: usize = 500;
/// Where one part of a sentence ends and the next begins.
pub const BREAK: &str = ".|;|,|and|but|(|)|—|:";
const RESPONSE_VERBS: &str = "returns|return|responds|respond|replies|answers|gives|give|yields|\
    gets|get|\
    receives|receive|sets|redirects|redirect|is_redirected|are_redirected|is_rejected|are_rejected|\
    is_refused|are_refused|fails_with|fail_with|→";

/// Adds each claim to every action that it can be about, and returns the tokens that are left.
pub fn read(reader: &mut Reader, words: &Words) -> Vec<Range<usize>> {
    let checkpoint = reader.sheet().checkpoint();
    let mut c = words.cursor();
    let mut gaps: Vec<Range<usize>> = Vec::new();
    let mut outcomes = vec![0; reader.drafts().len()];
    reader.sheet().turn_to(0..outcomes.len());
    for draft in reader.sheet().drafts_mut() {
        draft.scope.opening = false;
        draft.scope.topic = None;
    }
    // Where the last reading ended, and whether a denial governs this part of the sentence.
    let (mut read_until, mut is_denied) = (None, false);
    while !c.is_done() {
        let start = c.position();
        if start == 0 || c.follows(BREAK) {
            is_denied = c.sees("no|none|nobody|nothing|never|neither|nor")
                || is_denied && c.follows(",|and");
        }
        let continues = read_until == Some(start)
            || read_until == start.checked_sub(1) && c.follows("and|with|,");
        let is_read = c.end() <= MAX_TOKENS
            && (reader.note(&mut c)
                || reader.turn_back(&mut c)
                || claim(reader, &mut c, continues, is_denied, &mut outcomes));
        if is_read {
            read_until = Some(c.position());
            continue;
        }
        c = c.moved_to(start + 1);
        match gaps.last_mut() {
            Some(gap) if gap.end == start => gap.end += 1,
            _ => gaps.push(start..start + 1),
        }
    }
    if outcomes.iter().any(|count| *count > 1) {
        reader.sheet().rollback(&checkpoint);
        for draft in reader.sheet().drafts_mut() {
            draft.heed(&words.cursor(), c.end());
        }
        reader.leave(words.text().clone(), Why::SeveralOutcomes);
        return Vec::new();
    }
    gaps
}

/// `outcomes` counts the statuses and exit codes that are stated of each action.
fn claim(
    reader: &mut Reader,
    c: &mut Cursor,
    continues: bool,
    is_denied: bool,
    outcomes: &mut [usize],
) -> bool {
    let mut readings: Vec<(usize, Reading)> = Vec::new();
    for index in reader.sheet().focus() {
        let mut after = *c;
        let Some(clause) = about(&mut after, &reader.drafts()[index], continues) else {
            continue;
        };
        // "No request returns 500" does not say that this one does.
        if is_denied && !c.sees("no") || clause.assertions.is_empty() && clause.within.is_none() {
            continue;
        }
        if readings
            .first()
            .is_none_or(|(_, first)| first.end == after.position())
        {
            readings.push((
                index,
                Reading {
                    clause,
                    end: after.position(),
                    guess: None,
                    past: None,
                },
            ));
        }
    }
    let Some((_, first)) = readings.first() else {
        return false;
    };
    let start = c.position();
    *c = c.moved_to(first.end);
    let quote = c.quote_from(start);
    reader.enter(&quote, Use::Claim, first.clause.rule);
    for (index, reading) in readings {
        let draft = &mut reader.sheet().drafts_mut()[index];
        let is_new = !draft
            .claims
            .iter()
            .any(|old| Some(&old.assertion) == reading.clause.assertions.first());
        let states_outcome = matches!(
            reading.clause.assertions.first(),
            Some(Assertion::Holds(Subject::Status | Subject::Exit, test)) if !matches!(test, Test::Not(_))
        );
        outcomes[index] += usize::from(is_new && states_outcome);
        reading.add_to(draft, &quote);
    }
    true
}

/// A clause that starts here and can only be about this action.
fn about(c: &mut Cursor, draft: &Draft, continues: bool) -> Option<Clause> {
    if draft.scope.medium == Medium::Page
        && let Some(clause) = c.attempt(|c| about_page(c, draft))
    {
        return Some(clause);
    }
    if draft.scope.has_response() {
        about_response(c, &draft.scope, continues)
    } else {
        about_program(c, draft, continues)
    }
}

/// Whether the words that follow leave a claim as it is.
fn ends(c: &Cursor, clause: &Clause) -> bool {
    let is_status = matches!(
        clause.assertions.first(),
        Some(Assertion::Holds(Subject::Status | Subject::Exit, _))
    );
    c.at_boundary()
        || c.sees("within")
        || is_status
            && (c.sees(lexicon::CONDITION)
                || c.sees(lexicon::PREPOSITION)
                || c.sees("page|instead"))
}

fn about_response(c: &mut Cursor, scope: &Scope, continues: bool) -> Option<Clause> {
    let mut ahead = *c;
    ahead.eat(
        "does_not|do_not|doesn't|don't|must_not|should_not|never|no_longer|must|should|shall|will",
    );
    let names_field = c
        .look(|c| {
            c.after("the|a|an?", Cursor::code)
                .and_then(|_| c.need("field|header"))
        })
        .is_some();
    let names_it = ahead.sees(RESPONSE_VERBS)
        || c.sees("http|status|response|body|json|header|headers")
        || names_field;
    if !names_it && !continues {
        return None;
    }
    let clause = clause::read(c, scope)?;
    // "Returns `Order`" may name a type.
    let may_be_a_name = clause.assertions.iter().any(|assertion| {
        matches!(
            assertion,
            Assertion::Holds(Subject::Body | Subject::Output, Test::Equals(_))
        )
    });
    if may_be_a_name || !ends(c, &clause) {
        None
    } else {
        Some(clause)
    }
}

/// The `selector=` says which element is meant, unless the sentence names one.
fn about_page(c: &mut Cursor, draft: &Draft) -> Option<Clause> {
    let (start, whole) = (c.position(), c.moved_to(0));
    if whole.finds(start, lexicon::DENIAL)
        || whole.finds(c.end(), lexicon::CONDITION)
        || whole.finds(c.end(), "clicking")
    {
        return None;
    }
    let given = draft
        .claims
        .first()
        .filter(|claim| claim.quote == draft.quote)
        .and_then(|claim| match &claim.assertion {
            // The sentence speaks of one, where a selector alone may match several.
            Assertion::Element(target, fact) => Some((Locator::by(target.key.clone()), fact)),
            _ => None,
        });
    let is_simple = !whole.finds(c.end(), ",|and|but|with");
    // "The save control is disabled" has one subject, whatever it is called.
    let is_predicate = (1..=4).contains(&start) && is_simple && c.sees("is|are|shows|reads|says");
    let topic = given
        .as_ref()
        .filter(|_| is_predicate)
        .map(|(target, _)| Topic::Element(target.clone()));
    let mut clause = clause::read(
        c,
        &Scope {
            topic,
            ..draft.scope.clone()
        },
    )?;
    if !(c.at_boundary() || c.sees("on|at")) || !clause.assertions.iter().any(needs_browser) {
        return None;
    }
    let Some((given, stated)) = given else {
        return Some(clause);
    };
    for assertion in &mut clause.assertions {
        let Assertion::Element(named, fact) = assertion else {
            continue;
        };
        if start == 0 && is_simple && named.is_bare() {
            *named = given.clone();
        }
        // "Reads "Tea"" only restates expect=`Tea`.
        if let (
            ElementFact::Reads(Property::Text, Test::String(said)),
            ElementFact::Reads(_, Test::Words(expected)),
        ) = (&*fact, stated)
            && said == expected
            && *named == given
        {
            *fact = stated.clone();
        }
    }
    Some(clause)
}

/// A test or a script checks the sentence. Only the program itself has the exit code or the output
/// that the sentence states.
fn about_program(c: &mut Cursor, draft: &Draft, continues: bool) -> Option<Clause> {
    let syntax = draft.syntax()?;
    let is_about_outcome = c.sees("exits|exit_code|exit|fails_with|returns_exit");
    let is_about_output = c.sees("prints|outputs|output|stdout|stderr");
    if !continues && !is_about_outcome && !is_about_output {
        return None;
    }
    let mut stages = syntax.all_stages();
    stages.retain(|stage| !stage.is_setting());
    let is_program = matches!(stages[..], [only] if !only.is_predicate());
    let is_named = c.position() == 0
        || c.follows("command|it|the|cli|script|tool")
        || c.moved_to(c.position() - 1).name().is_some_and(|word| {
            draft
                .scope
                .action
                .split(' ')
                .any(|own| own == word.to_lowercase())
        });
    let is_itself = is_program
        && match syntax.strength() {
            Strength::Shows => true,
            Strength::Tests => false,
            Strength::Finds | Strength::Decides => is_named,
        };
    if !continues && !is_itself {
        return None;
    }
    let clause = clause::read(c, &draft.scope)?;
    if ends(c, &clause) { Some(clause) } else { None }
}
