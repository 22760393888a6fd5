//! Claims about the elements of an array, or the lines of some output.

use super::predicate::{ELEMENTS, Nature, predicate};
use super::{Clause, Medium, Scope, Topic, field, list};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::{Path, Segment, Test, Type};
use crate::plan::words::Cursor;

#[derive(Clone, Copy, PartialEq)]
enum Quantifier {
    Every,
    Some,
    None,
    Index(i64),
}

const QUANTIFIERS: &[(&str, Quantifier)] = &[
    ("each|every|all of? the?", Quantifier::Every),
    ("at_least_one|some", Quantifier::Some),
    ("no", Quantifier::None),
    ("the? first", Quantifier::Index(0)),
    ("the? second", Quantifier::Index(1)),
    ("the? last", Quantifier::Index(-1)),
];

/// "element", or the name of what the action fetches.
fn element_noun(c: &mut Cursor, scope: &Scope) -> Option<()> {
    if c.eat(ELEMENTS) {
        return Some(());
    }
    c.word().filter(|noun| scope.fetches(noun))?;
    c.eat("object|objects");
    Some(())
}

/// "if any", "if any products exist".
fn supposition(c: &mut Cursor, scope: &Scope) -> Option<()> {
    c.after("if any?", |c| {
        element_noun(c, scope).and_then(|()| c.need("exist"))
    })
    .or_else(|| c.need("if any"))
}

/// "Has a `b`" is false of an element that lacks it, and not beside the point.
fn or_lacking(test: Test) -> Test {
    match &test {
        Test::At(path, inner) if **inner == Test::Type(Type::Null).negated() => {
            Test::All(vec![Test::Lacks(path.clone()).negated(), test])
        }
        _ => test,
    }
}

/// "Each element (if any) has …", "at least one item in `tags` is …", "every line …".
pub fn quantified(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("where");
    let mut if_any = c
        .attempt(|c| supposition(c, scope).and_then(|()| c.need(",")))
        .is_some();
    let quantifier = c.choose(QUANTIFIERS)?;
    let mut list = field::path(c);
    let of_lines = c.eat("output|printed? lines|line")
        || scope.traits.line_per_match && c.eat("matching lines|line");
    // "Every one" is of what the route ends with.
    let route = scope
        .action
        .split(['?', '`', ' '])
        .find(|word| word.starts_with('/'));
    let is_one = quantifier == Quantifier::Every && !of_lines && c.sees("one") && route.is_some();
    let noun = if is_one {
        route?.rsplit('/').next()
    } else {
        c.look(Cursor::word)
    };
    let is_possessive = !of_lines && c.eat("element's|item's|entry's|result's");
    if is_one {
        c.eat("one");
    } else if !of_lines && !is_possessive {
        element_noun(c, scope)?;
    }
    if c.eat("in|of") && !c.eat("the array|list|response|output") {
        if list.replace(field::named(c)?).is_some() {
            return None;
        }
        c.eat("array|list");
    }
    if_any |= c
        .after("(|,", |c| {
            supposition(c, scope).and_then(|()| c.need(")|,"))
        })
        .is_some();
    let inner = if is_possessive {
        field::named(c)?
    } else {
        Path::new()
    };
    let test = predicate(
        c,
        scope,
        if of_lines {
            Nature::Text
        } else {
            Nature::Field
        },
    )?
    .at(inner);
    let is_empty = Test::Array {
        items: Vec::new(),
        open: false,
    };
    let test = match quantifier {
        Quantifier::Every => Test::Each {
            test: Box::new(test),
            if_any,
        },
        Quantifier::Some => Test::Exists(Box::new(test)),
        // "No element has `a`, `b`" may deny each, or only both at once.
        Quantifier::None if matches!(test, Test::All(_)) => return None,
        Quantifier::None => Test::Exists(Box::new(or_lacking(test))).negated(),
        Quantifier::Index(index) if if_any => {
            Test::Any(vec![is_empty, test.at(vec![Segment::Index(index)])])
        }
        Quantifier::Index(index) => test.at(vec![Segment::Index(index)]),
    };
    let clause = match (list, &scope.topic) {
        (None, _) if of_lines && scope.medium == Medium::Shell => {
            Clause::holds(Subject::Lines, test)
        }
        _ if of_lines || scope.traits.search => return None,
        (Some(list), _) => Clause::about(Subject::Json, list, test),
        (None, Some(Topic::Value(Subject::Json, list))) => {
            let own = noun.map(|noun| vec![Segment::Key(list::plural(noun))]);
            // The JSON may have a list of that very name beside the field that was last named.
            let rival = own.filter(|own| !list.is_empty() && own != list && scope.has_response());
            Clause {
                guessed: rival.map(|own| {
                    (
                        Assertion::Holds(Subject::Json, Test::Lacks(own)),
                        Guess::Part,
                    )
                }),
                ..Clause::about(Subject::Json, list.clone(), test)
            }
        }
        (None, _) if scope.has_response() => {
            Clause::holds(Subject::Json, list::listed(noun?, test))
        }
        (None, _) => Clause::holds(Subject::Json, test),
    };
    // What follows may be about the list or about its elements.
    Some(Clause {
        topic: Some(Topic::Unclear),
        ..clause
    })
}
