//! A clause as it applies to one action, and whether the words around it leave its meaning whole.

use crate::plan::clause::{self, Clause, Medium, Scope, Topic};
use crate::plan::draft::{Draft, needs_browser};
use crate::plan::model::check::{Assertion, Claim, Past, Subject};
use crate::plan::model::locator::Kind;
use crate::plan::model::page::{ElementFact, Event};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::{Order, Segment, Test, Type};
use crate::plan::words::{Cursor, lexicon};
use crate::spec::{Document, Span, Text};

const QUANTIFIER: &str = "each|every|all|no|at_least_one|the_first|the_second|the_last";

pub(super) struct Reading {
    pub clause: Clause,
    pub end: usize,
    pub guess: Option<Guess>,
    pub past: Option<Past>,
}

impl Reading {
    pub fn of(start: Cursor, draft: &Draft, document: &Document) -> Option<Self> {
        if draft.scope.topic == Some(Topic::Elsewhere) && start.sees(lexicon::NO_SUBJECT) {
            return None;
        }
        if start.sees("it|its|they") && is_unclear_on_a_page(&start, draft) {
            return None;
        }
        let mut c = start;
        let clause = if start.sees(QUANTIFIER) && draft.claims.last().is_some_and(is_of_a_number) {
            // A number has no elements, so they are those of the whole.
            clause::read(
                &mut c,
                &Scope {
                    topic: None,
                    ..draft.scope.clone()
                },
            )?
        } else {
            clause::read(&mut c, &draft.scope)?
        };
        if draft.scope.has_other_json && may_be_about_a_file(&clause, &start, c.position()) {
            return None;
        }
        let last = draft.claims.last().map(|claim| &claim.assertion);
        // "Does not appear within 5 s" asks for a watch, not for a retry.
        let is_watch = last.is_none_or(|last| matches!(last, Assertion::Holds(_, Test::Not(_))));
        if clause.within.is_some() && is_watch || narrows(last, &start, &clause) {
            return None;
        }
        if clause
            .assertions
            .iter()
            .any(|assertion| denies_unfetched(assertion, draft))
        {
            return None;
        }
        // After a page's request, "the status" may be that one's as well as the page's.
        if draft.claims.iter().any(is_about_a_request)
            && clause.assertions.iter().any(is_of_a_response)
        {
            return None;
        }
        let part = draft
            .claims
            .last()
            .filter(|claim| names_a_part(claim) && is_about_the_root(&clause, claim));
        if part.is_some_and(|part| is_under(part, &start, draft, document)) {
            return None;
        }
        let next = c
            .look(|c| {
                if c.at_boundary() {
                    None
                } else {
                    clause::read(c, &draft.scope)
                }
            })
            .filter(|next| !narrows(clause.assertions.last(), &c, next));
        let is_whole = c.at_boundary() && !c.moved_to(c.position() + 1).sees(lexicon::PARTICIPLE)
            || c.at_boundary() && !clause.assertions.iter().any(counts)
            || c.sees("with|within|without")
            || next.as_ref().is_some_and(|next| next.assertions.is_empty());
        // "No match in the tests" is not "no match"; "a match in the handler" is at least a match.
        if !is_whole && clause.assertions.iter().any(is_denial) {
            return None;
        }
        let is_narrowed = c.sees(lexicon::PREPOSITION) || c.sees(lexicon::RELATIVE);
        let holds_anyway = next.is_some()
            || clause.is_outcome() && !c.sees("items|rows|results|records|entries")
            || is_narrowed && clause.assertions.iter().all(is_open_ended);
        let is_quantified = clause
            .assertions
            .iter()
            .any(|assertion| matches!(assertion, Assertion::Holds(_, test) if quantifies(test)));
        let guess = if part.is_some() && is_quantified {
            Some(Guess::Part)
        } else if is_whole || holds_anyway {
            None
        } else {
            Some(Guess::Narrowed)
        };
        // What happens once has no state before it.
        let has_past = draft.scope.medium == Medium::Page
            && !matches!(clause.assertions[..], [Assertion::Happening(_)]);
        let past = if draft.scope.waits || clause.waits {
            Some(Past::Awaited)
        } else {
            past(&start, c.position())
        };
        Some(Self {
            clause,
            end: c.position(),
            guess,
            past: past.filter(|_| has_past),
        })
    }

    pub fn add_to(self, draft: &mut Draft, quote: &Text) {
        let clause = self.clause;
        draft.scope.opening &= clause.assertions.is_empty();
        draft.scope.topic = clause.topic.or(draft.scope.topic.take());
        for assertion in clause.assertions {
            draft.claims.push(Claim {
                guess: self.guess,
                past: self.past,
                ..Claim::stated(assertion, quote.clone())
            });
        }
        if let Some((assertion, guess)) = clause.guessed {
            draft.claims.push(Claim {
                guess: Some(guess),
                ..Claim::stated(assertion, quote.clone())
            });
        }
        draft.captures.extend(clause.captures);
        draft.patience = clause.within.or(draft.patience);
        draft.scope.waits |= clause.waits;
        draft.compiles |= clause.compiles;
        draft.is_stranger |= clause.is_anonymous;
    }
}

/// Whether a pronoun may mean what the last claim named, and would be read as something else.
fn is_unclear_on_a_page(c: &Cursor, draft: &Draft) -> bool {
    let topic = match &draft.scope.topic {
        Some(Topic::Element(topic) | Topic::Elements(topic)) => Some(topic),
        _ => None,
    };
    match draft.claims.last().map(|claim| &claim.assertion) {
        _ if c.sees("its") && topic.is_some() => true,
        Some(Assertion::Element(_, ElementFact::Count { .. })) => false,
        Some(Assertion::Element(named, _)) => {
            topic != Some(named) && named.kind != Some(Kind::Page)
        }
        Some(Assertion::Happening(own)) => !matches!(own.event, Event::NewTab { .. }),
        _ => false,
    }
}

fn is_about_a_request(claim: &Claim) -> bool {
    matches!(&claim.assertion, Assertion::Happening(happening)
        if matches!(happening.event, Event::Request { .. }))
}

fn is_of_a_response(assertion: &Assertion) -> bool {
    !needs_browser(assertion) && !matches!(assertion, Assertion::Holds(Subject::Cookie(..), _))
}

/// Whether a clause, up to token `end`, is about some JSON and does not say whose.
fn may_be_about_a_file(clause: &Clause, c: &Cursor, end: usize) -> bool {
    matches!(clause.assertions[..], [Assertion::Holds(Subject::Json, _)])
        && !c.finds(end, "response|response's|body|output|stdout|returns")
}

/// Whether a claim turns to an object or a list within the JSON, or to each of its elements.
fn names_a_part(claim: &Claim) -> bool {
    let Assertion::Holds(Subject::Json | Subject::Body | Subject::Output, test) = &claim.assertion
    else {
        return false;
    };
    match test.unlisted() {
        Test::Each { .. } | Test::Exists(_) => true,
        _ if picks_an_element(test) => true,
        Test::At(_, inner) => inner.involves(|part| {
            matches!(
                part,
                Test::Type(Type::Object | Type::Array | Type::Json)
                    | Test::Each { .. }
                    | Test::Exists(_)
                    | Test::Length(_)
            )
        }),
        _ => false,
    }
}

/// Whether a clause looks into the JSON from its root, by another way than `part` does.
fn is_about_the_root(clause: &Clause, part: &Claim) -> bool {
    let way = first_step(&part.assertion);
    clause.assertions.iter().any(|assertion| {
        matches!(assertion, Assertion::Holds(Subject::Json, _))
            && (way.is_none() || first_step(assertion) != way)
    })
}

fn looks_into_a_field(assertion: &Assertion) -> bool {
    let Assertion::Holds(_, test) = assertion else {
        return false;
    };
    test.involves(|part| matches!(part, Test::At(..)))
}

fn is_of_a_number(claim: &Claim) -> bool {
    matches!(&claim.assertion, Assertion::Holds(Subject::Json, Test::At(_, test))
        if matches!(**test, Test::Compare(..) | Test::Between(..)))
}

/// "The first item…".
fn picks_an_element(test: &Test) -> bool {
    matches!(test, Test::Listed(_, inner)
        if matches!(&**inner, Test::At(path, _) if matches!(path[..], [Segment::Index(_), ..])))
}

fn quantifies(test: &Test) -> bool {
    matches!(test.unlisted(), Test::Each { .. } | Test::Exists(_))
}

fn first_step(assertion: &Assertion) -> Option<&Segment> {
    let Assertion::Holds(_, test) = assertion else {
        return None;
    };
    match test.unlisted() {
        Test::At(path, _) | Test::Lacks(path) => path.first(),
        _ => None,
    }
}

/// Whether the words at the cursor are nested under a claim, stand in brackets after it, or go on
/// with its "each element".
fn is_under(part: &Claim, c: &Cursor, draft: &Draft, document: &Document) -> bool {
    let passage = c.moved_to(1).span_from(0);
    let is_each = matches!(&part.assertion, Assertion::Holds(_, test)
        if test.involves(quantifies) || picks_an_element(test));
    let goes_on = is_each && c.follows(",|and") && !c.sees(QUANTIFIER);
    let is_in_field = first_step(&part.assertion).is_some();
    goes_on
        || is_in_field
            && (draft.scope.in_parenthesis
                || indent(document, passage) > indent(document, part.quote.span()))
}

fn indent(document: &Document, span: Span) -> usize {
    let line = &document.text[document.line(document.line_of(span.start)).range()];
    line.len() - line.trim_start().len()
}

/// The answer to a HEAD request has no body, and so lacks everything.
fn denies_unfetched(assertion: &Assertion, draft: &Draft) -> bool {
    let is_head = draft.scope.traits.fetches_no_body
        || draft
            .request()
            .is_some_and(|request| request.method == "HEAD");
    is_head && matches!(assertion, Assertion::Holds(Subject::Body, Test::Not(_)))
}

/// What the words up to token `end` say of the time before.
fn past(c: &Cursor, end: usize) -> Option<Past> {
    if c.finds(end, lexicon::PERSISTENCE) {
        Some(Past::Same)
    } else if c.finds(end, lexicon::CHANGE) && !c.finds(end, "never") {
        Some(Past::Different)
    } else {
        None
    }
}

/// Whether `next`, which starts at the cursor, may say more of what the assertion before it named.
/// The two are then no separate claims.
fn narrows(before: Option<&Assertion>, c: &Cursor, next: &Clause) -> bool {
    let Some(before @ Assertion::Holds(subject, test)) = before else {
        return false;
    };
    let is_of_the_whole = next.assertions.iter().any(|assertion| {
        matches!(
            assertion,
            Assertion::Holds(
                Subject::Json | Subject::Body | Subject::Output | Subject::Printed,
                _
            )
        ) && (first_step(assertion).is_none() || first_step(assertion) != first_step(before))
    });
    let names_a_part = looks_into_a_field(before) || matches!(subject, Subject::Header(_));
    let names_text =
        test.involves(|part| matches!(part, Test::Contains(_) | Test::Words(_) | Test::Line(_)));
    // "With a `note` field and it is not empty", "`db` exists with `up` = `true`", "has `a`
    // containing `b`".
    let refers_back = names_a_part
        && (c.sees("it|its") || c.follows("with") && looks_into_a_field(before))
        || (names_a_part || names_text) && c.sees(lexicon::PARTICIPLE);
    is_of_the_whole && refers_back || narrows_count(before, c, next)
}

/// Whether `next` says which things were counted, as in "2 lines containing `x`".
fn narrows_count(before: &Assertion, c: &Cursor, next: &Clause) -> bool {
    let is_attached =
        c.sees(lexicon::PARTICIPLE) || c.position() > 0 && !c.follows(lexicon::BOUNDARY);
    let is_about_content = next.assertions.iter().any(|assertion| {
        !matches!(
            assertion,
            Assertion::Holds(
                Subject::Exit | Subject::Status | Subject::Millis | Subject::Header(_),
                _
            )
        )
    });
    // That some line holds a word is true of the whole output too, but not how it starts.
    let is_of_lines = matches!(before, Assertion::Holds(Subject::Lines, _))
        && c.sees("starting|beginning|ending");

    is_attached && is_about_content && (is_of_lines || counts(before))
}

/// Whether an assertion is about how many there are, where more would not do as well as one.
fn counts(assertion: &Assertion) -> bool {
    let Assertion::Holds(subject, test) = assertion else {
        return false;
    };
    let one_will_do = Test::Length(Box::new(Test::Compare(Order::AtLeast, 1.0)));
    *subject == Subject::Count
        || *test != one_will_do
            && test.involves(|part| matches!(part, Test::Length(_) | Test::Each { .. }))
}

fn is_denial(assertion: &Assertion) -> bool {
    match assertion {
        Assertion::Holds(subject, test) => *subject != Subject::Exit && test.is_negative(),
        _ => true,
    }
}

/// Whether a claim that holds of a part holds of the whole.
fn is_open_ended(assertion: &Assertion) -> bool {
    let Assertion::Holds(_, test) = assertion else {
        return false;
    };
    let test = if let Test::Length(count) = test {
        count
    } else {
        test
    };
    !test.involves(|part| {
        matches!(
            part,
            Test::Equals(_)
                | Test::String(_)
                | Test::Lines(_)
                | Test::Between(..)
                | Test::Length(_)
                | Test::Compare(Order::Equal, _)
        )
    })
}
