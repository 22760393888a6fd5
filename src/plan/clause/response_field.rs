//! Looser names for the fields of a response, which would be too loose for a command's output.

use super::field::{named, path};
use super::predicate::{Nature, predicate, text};
use super::{Clause, Medium, Scope, header};
use crate::plan::model::check::Subject;
use crate::plan::model::value::{self, Path, Test, Type};
use crate::plan::words::{Cursor, Kind};

/// "the response field `a`", "the JSON at "a.b"", "the value of `a`".
pub fn of_response(c: &mut Cursor, scope: &Scope) -> Option<Path> {
    if !scope.has_response() || scope.traits.piped {
        return None;
    }
    if c.eat("the value of") {
        return named(c);
    }
    c.need("the? json_response|response_body|response_json|response's|response|body|json")?;
    if c.eat("field|key|property|at|path") {
        return path(c).or_else(|| value::path(c.token(Kind::Quote)?));
    }
    // Without a verb after it, the span is the body itself.
    named(c).filter(|_| c.sees("is|are|has|equals|contains|exists|should|must"))
}

/// ""name" is "Ada"". That a quotation is present, or absent, may be said of text.
pub fn quoted(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let name = c
        .token(Kind::Quote)
        .filter(|name| scope.medium == Medium::Http && !header::is_plainly_one(name))?;
    let test = predicate(c, scope, Nature::Field)?;
    Some(Clause::about(Subject::Json, value::path(name)?, test))
}

/// "the error message contains "x"", "an error that mentions "x"".
pub fn error_text(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the|an|a");
    let paths = c.choose(&[
        ("error_message", &["error", "error.message", "message"][..]),
        ("error", &["error", "error.message"]),
        ("message", &["message"]),
    ])?;
    c.eat("that|which");
    if scope.medium != Medium::Http {
        return None;
    }
    let test = match c.after("says|should_say", |c| text(c, scope)) {
        Some(words) => Test::Words(words),
        None => predicate(c, scope, Nature::Text)?,
    };
    // A denial would hold of whichever field is not the message.
    if test.involves(|part| matches!(part, Test::Not(_)))
        || !test.involves(|part| part.text().is_some())
    {
        return None;
    }
    let mut tests = Vec::new();
    for path in paths {
        let is_text = Test::All(vec![Test::Type(Type::String), test.clone()]);
        tests.push(is_text.at(value::path(path)?));
    }
    Some(Clause::holds(Subject::Json, Test::join(tests, true)))
}
