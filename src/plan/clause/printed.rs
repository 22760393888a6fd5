//! What a command prints.

use std::collections::BTreeSet;

use super::containment::{self, Unit};
use super::exit::actor;
use super::json::{self, Fit};
use super::predicate::{Nature, equality, has_placeholder, text};
use super::{Clause, Medium, OutputLabel, Scope, copula, negate_if, negation};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind, Literal};

pub const STREAMS: &[(&str, Subject)] = &[
    ("on|to stderr|standard_error", Subject::Stderr),
    ("on|to stdout|standard_output", Subject::Output),
];

/// "No output", "prints nothing", "empty body".
pub fn nothing(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    if !c.eat("should|must print|output|produce|have|be") {
        c.eat("prints|outputs|returns|produces|shows|has|gives|there_is|there_should_be");
    }
    // "Returns no content" may name a status.
    let follows_status = scope.is_about(&Subject::Status) && c.eat("no content");
    if follows_status || scope.has_response() && c.eat("an? empty|no response_body|body|response") {
        return Some(Clause::holds(Subject::Body, Test::Empty));
    }
    if scope.medium != Medium::Shell {
        return None;
    }
    if scope.is_about(&Subject::Output) && c.eat("not empty") {
        return Some(Clause::holds(Subject::Output, Test::Empty.negated()));
    }
    c.need("nothing|no_output|an_empty_output|empty_output|is_silent")?;
    c.eat("is|should_be|must_be? printed|produced|returned|expected");
    Some(Clause::holds(
        c.choose(STREAMS).unwrap_or(Subject::Printed),
        Test::Empty,
    ))
}

/// "writes nothing to stderr", "nothing is written to stdout", "`a` is printed on stderr". Without
/// a stream, what is written may be a file.
pub fn stream(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let test = c
        .attempt(|c| written_by_it(c, scope))
        .or_else(|| is_written(c, scope))?;
    Some(on_stream(c.choose(STREAMS)?, test))
}

/// What is denied of one stream by name may be on the other.
fn on_stream(stream: Subject, test: Test) -> Clause {
    Clause {
        assertions: vec![Assertion::Holds(stream.clone(), test.clone())],
        ..Clause::holds(stream, test)
    }
}

fn written_by_it(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    actor(c);
    let negated = negation(c);
    c.need("writes|write|prints|print|emits|emit|logs|log")?;
    if c.eat("nothing|no_output") {
        return Some(Test::Empty).filter(|_| !negated);
    }
    if negated && (c.eat("anything") || c.sees("to|on")) {
        return Some(Test::Empty);
    }
    Some(negate_if(negated, values(c, scope, negated)?))
}

fn is_written(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let words = if c.eat("nothing|no_output") {
        None
    } else {
        Some(text(c, scope)?)
    };
    let negated = copula(c)?;
    c.need("written|printed|sent|logged")?;
    match words {
        None if negated => None,
        None => Some(Test::Empty),
        Some(words) if negated => Some(Test::Contains(words).negated()),
        Some(words) => Some(Test::Words(words)),
    }
}

/// The test that a literal is printed: as whole words, unless it is JSON, a bound or a block.
fn printed(literal: &Literal, scope: &Scope) -> Option<Test> {
    let words = Test::Words(literal.text.clone());
    if literal.text.starts_with('"')
        && !scope.traits.search
        && let Some(pair) = json::fragment(&literal.text, scope)
    {
        return Some(Test::Any(vec![words, Test::Somewhere(Box::new(pair))]));
    }
    match equality(literal, scope, Nature::Either, Fit::Whole) {
        Some(Test::Equals(text) | Test::String(text)) if text.trim().is_empty() => None,
        Some(Test::Equals(text) | Test::String(text)) => Some(Test::Words(text)),
        _ if scope.traits.search && literal.kind != Kind::Fence => Some(words),
        other => other,
    }
}

/// A literal, or a number as it is written: 1.10 is not 1.1.
fn value(c: &mut Cursor) -> Option<Literal> {
    if let Some(literal) = c.literal() {
        return Some(literal);
    }
    let number = c.look(Cursor::number)?;
    let word = c.word()?;
    let text = if word.contains(|c: char| c.is_ascii_digit()) {
        word.to_owned()
    } else {
        number.to_string()
    };
    // In "prints 1 entry", the number is not what is printed.
    if c.at_list_boundary() || c.sees("on|to|with") {
        Some(Literal {
            text,
            kind: Kind::Code,
        })
    } else {
        None
    }
}

/// "Prints `ready`", "never prints `panic`", "prints exactly `3`", "prints `usage` to stderr".
pub fn prints(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let start = c.position();
    actor(c);
    let negated = negation(c);
    // "Output" alone is a noun.
    if c.position() == start || c.follows("command") || !c.eat("output") {
        c.need("prints|print|outputs|echoes|reports|says|emits|writes|displays")?;
    }
    let (verb, first) = (*c, c.position());
    let test = if !negated
        && let Some(ordered) = c.attempt(|c| containment::in_order(c, scope, Unit::Word))
    {
        ordered
    } else {
        negate_if(negated, values(c, scope, negated)?)
    };
    Some(match c.choose(STREAMS) {
        Some(stream) => on_stream(stream, test),
        None if verb.follows("writes") && may_write_a_file(c, first) => return None,
        None if verb.follows("reports") && is_message(&test) => {
            Clause::holds(Subject::Printed, test)
        }
        None => Clause::holds(Subject::Output, test),
    })
}

/// Whether the words from token `first` up to the cursor name a path, or go on to a place.
fn may_write_a_file(c: &Cursor, first: usize) -> bool {
    let mut tokens = (first..c.position()).filter_map(|at| c.moved_to(at).peek());
    c.sees("to|into|in|under")
        || tokens.any(|token| {
            let is_name = !token.text.contains(' ') && token.text.contains(char::is_alphabetic);
            is_name && token.text.trim_end_matches('.').contains(['.', '/'])
        })
}

/// Words for a person, which may be on either stream.
fn is_message(test: &Test) -> bool {
    matches!(test, Test::Words(text) if text.contains(char::is_alphabetic))
}

fn values(c: &mut Cursor, scope: &Scope, negated: bool) -> Option<Test> {
    let is_exact = c.eat("exactly|only|just");
    let unit = containment::unit(c);
    let is_both = c.eat("both");
    c.eat("either? :?");
    let list = c
        .list(value)
        .filter(|list| !is_both || list.is_pair() && !negated)?;
    let texts: BTreeSet<&str> = list
        .items
        .iter()
        .map(|literal| literal.text.as_str())
        .collect();
    // A value that comes twice makes it a sequence, and the whole output is never two things.
    if texts.len() < list.items.len() || is_exact && (negated || texts.len() > 1 && !list.is_choice)
    {
        return None;
    }
    let mut tests = Vec::new();
    for literal in &list.items {
        tests.push(match unit {
            _ if is_exact => equality(literal, scope, Nature::Either, Fit::Exactly)?,
            Unit::Text if !negated => printed(literal, scope)?,
            _ if literal.kind == Kind::Fence && !negated => printed(literal, scope)?,
            _ if has_placeholder(&literal.text, scope) => return None,
            _ => unit.test(literal.text.clone()),
        });
    }
    Some(Test::join(tests, list.is_choice || negated))
}

/// "`a` and `b` appear in the output", "`panic` is not printed", "a line containing `x` is
/// printed".
pub fn appears(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if c.eat("prints|outputs? a|at_least_one matching? line containing|showing|with|contains|shows")
    {
        let words = text(c, scope)?;
        c.eat("is printed|shown");
        return Some(Clause::holds(Subject::Output, Test::Contains(words)));
    }
    let start = *c;
    c.eat("both");
    let words = c.list(|c| text(c, scope))?.all()?;
    c.eat("both|all");
    let is_both = start.finds(c.position(), "both");
    let negated = match copula(c) {
        Some(negated)
            if c.eat("printed|shown|listed") || scope.traits.search && c.eat("present") =>
        {
            negated
        }
        Some(_) => return None,
        None => Some(negation(c)).filter(|_| c.eat("appears|appear"))?,
    };
    if !c.eat("in|on the? output|stdout") && c.sees("in") || is_both && words.len() != 2 {
        return None;
    }
    let tests = words
        .into_iter()
        .map(if negated { Test::Contains } else { Test::Words })
        .collect();
    Some(Clause::holds(
        Subject::Output,
        negate_if(negated, Test::join(tests, negated)),
    ))
}

/// "no `FAIL:` lines", "no `error TS` lines appear in the output".
pub fn no_lines(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let words = c
        .after("no", |c| text(c, scope))
        .filter(|words| !words.contains('<'))?;
    c.need("lines|line")?;
    c.eat("are? appear|appears|printed");
    c.eat("anywhere? in the? output");
    Some(Clause::holds(
        Subject::Output,
        Test::Contains(words).negated(),
    ))
}

/// "Exactly these 3 lines, in any order:" before a fence.
pub fn unordered_lines(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    c.need("prints|output_is? exactly these")?;
    let stated = c.number();
    c.need("lines (_order_may_vary_)|(_in_any_order_)|,_in_any_order|in_any_order :")?;
    let fence = c.token(Kind::Fence)?.trim();
    let lines: BTreeSet<&str> = fence
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let count = lines.len() as f64;
    if stated.is_some_and(|stated| stated != count) || lines.len() != fence.lines().count() {
        return None;
    }
    let mut tests: Vec<Test> = lines
        .into_iter()
        .map(|line| Test::Exists(Box::new(Test::Equals(line.into()))))
        .collect();
    tests.push(Test::Length(Box::new(Test::is(count))));
    Some(Clause::holds(Subject::Lines, Test::All(tests)))
}

/// An expectation that is only a value, or JSON after a status.
pub fn bare_value(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if let Some(label) = scope
        .label
        .filter(|_| scope.medium == Medium::Shell && c.position() == 0)
    {
        return labelled(c, scope, label);
    }
    // After "and", a code span may be a further command.
    let is_joined = c.follows("and");
    let literal = c
        .literal()
        .filter(|literal| !is_joined || literal.text.starts_with(['{', '[', '"']))?;
    c.need_boundary()?;
    if !scope.traits.search
        && let Some(pattern) = json::pattern(&literal.text, scope, Fit::Whole)
    {
        let is_answer = scope.opening || scope.is_about(&Subject::Status);
        return if is_answer {
            Some(Clause::holds(scope.main_subject(), pattern))
        } else {
            None
        };
    }
    if scope.in_parenthesis {
        return None;
    }
    if scope.has_response()
        && literal.kind == Kind::Code
        && let Some(pair) = json::fragment(&literal.text, scope)
    {
        return Some(Clause::holds(Subject::Json, pair));
    }
    if !scope.opening || scope.medium != Medium::Shell {
        return None;
    }
    let is_scalar = serde_json::from_str::<serde_json::Value>(&literal.text).is_ok();
    let test = if is_scalar {
        equality(&literal, scope, Nature::Either, Fit::Whole)?
    } else {
        printed(&literal, scope)?
    };
    Some(Clause::holds(Subject::Output, test))
}

/// The values after "Expected Output".
fn labelled(c: &mut Cursor, scope: &Scope, label: OutputLabel) -> Option<Clause> {
    if label == OutputLabel::Extract && c.sees_kind(Kind::Fence) {
        return Some(Clause::holds(
            Subject::Output,
            containment::contains(&c.literal()?, scope, Nature::Either)?,
        ));
    }
    c.look(Cursor::literal)?;
    let test = values(c, scope, false)?;
    let is_words = test
        .parts()
        .iter()
        .all(|part| matches!(part, Test::Words(_) | Test::Any(_) | Test::All(_)));
    let stream = if label == OutputLabel::Extract && is_words {
        Subject::Printed
    } else {
        Subject::Output
    };
    Some(Clause::holds(c.choose(STREAMS).unwrap_or(stream), test))
}
