//! The JSON in a file, of which the same can be said as of a response's.

use super::{Clause, Medium, Scope, Topic, field, output, quantifier};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::value::{Test, Type};
use crate::plan::words::Cursor;

type Read = fn(&mut Cursor, &Scope) -> Option<Clause>;

const RULES: [Read; 5] = [
    field::comparison,
    field::listing,
    output::subject_and_predicate,
    quantifier::quantified,
    output::predicate_alone,
];

/// "`port` is `80`", "has `port` = `80`", "has no `debug` field", "each element has `id`".
pub fn json(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.is_json || c.sees("the? response|response's|body|payload|result|returns") {
        return None;
    }
    if c.eat("contains|contain|holds valid json") {
        return Some(Clause::holds(Subject::Json, Test::Type(Type::Json)));
    }
    let mut as_text = *c;
    let text_scope = Scope {
        is_json: false,
        ..scope.clone()
    };
    let is_text = super::read(&mut as_text, &text_scope).is_some();
    let mut as_response = Scope {
        medium: Medium::Http,
        ..scope.clone()
    };
    if c.eat("the file") {
        as_response.topic = None;
    }
    let mut clause = RULES.iter().find_map(|read| {
        c.attempt(|c| read(c, &as_response).filter(|_| c.at_boundary() || c.sees("in|with")))
    })?;
    let is_about_a_field =
        matches!(&as_response.topic, Some(Topic::Value(Subject::Json, path)) if !path.is_empty());
    // "Has `port`" is about the text, as it is of any file.
    let says_more = !is_text || c.position() > as_text.position() || is_about_a_field;
    for assertion in &mut clause.assertions {
        let Assertion::Holds(subject @ (Subject::Json | Subject::Body | Subject::Output), test) =
            assertion
        else {
            return None;
        };
        let is_pattern = test.involves(|part| matches!(part, Test::Object { .. }));
        if !says_more && !is_pattern {
            return None;
        }
        *subject = Subject::Json;
    }
    if let Some(Topic::Value(subject, _)) = &mut clause.topic {
        *subject = Subject::Json;
    }
    Some(clause)
}
