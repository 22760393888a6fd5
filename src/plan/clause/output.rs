//! What is printed, returned or held: output, bodies and the contents of files.

use super::exit::actor;
use super::predicate::{
    Nature, description, equality, has_placeholder, length, predicate, text, typed,
};
use super::{Clause, Medium, Scope, Topic, copula, json, negate_if, negation};
use crate::plan::cursor::{Cursor, Literal};
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Path, Test, Type};
use crate::plan::token::Kind;

/// What "the response" and a verb with no subject refer to.
fn main_subject(scope: &Scope) -> Subject {
    match scope.medium {
        Medium::Http | Medium::Page => Subject::Body,
        _ if scope.traits.http && !scope.traits.piped => Subject::Body,
        _ => Subject::Output,
    }
}

fn nature(subject: &Subject, scope: &Scope) -> Nature {
    match subject {
        Subject::Json => Nature::Document,
        Subject::Body | Subject::Output | Subject::FirstLine | Subject::LastLine
            if scope.medium != Medium::File && scope.medium != Medium::Variable =>
        {
            Nature::Either
        }
        _ => Nature::Text,
    }
}

fn subject(c: &mut Cursor, scope: &Scope) -> Option<Subject> {
    c.eat("the|a");
    if scope.medium == Medium::File {
        return c.choose(&[
            ("file|it|its_content|its_contents", Subject::Output),
            ("its? first line", Subject::FirstLine),
            ("its? last line", Subject::LastLine),
        ]);
    }
    if scope.medium == Medium::Shell {
        let streams = [
            (
                "stderr_output|stderr|standard_error|error_output",
                Subject::Stderr,
            ),
            (
                "command's|command? stdout|standard_output|output",
                Subject::Output,
            ),
            ("final|last output? line", Subject::LastLine),
            ("first output? line", Subject::FirstLine),
        ];
        if let Some(stream) = c.choose(&streams) {
            c.eat("of the? output|stdout");
            return Some(stream);
        }
    }
    if c.sees("array") && scope.has_response() && c.eat("array")
        || c.eat("json_response|json_body|json_output|response_json|json")
    {
        return Some(Subject::Json).filter(|_| !scope.traits.search);
    }
    let subject = c.choose(&[
        ("response's|response? body|payload", Subject::Body),
        ("response|result", main_subject(scope)),
    ]);
    subject.filter(|_| scope.has_response())
}

/// "Output is `2`", "the body contains `ok`", "stderr is empty", "Body: `{…}`", "final line `PASS`".
pub fn subject_and_predicate(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let is_response = c.sees("the? response");
    let subject = subject(c, scope)?;
    let nature = nature(&subject, scope);
    if c.eat("length") {
        let test = predicate(c, scope, Nature::Field).filter(|_| subject == Subject::Json)?;
        return Some(Clause::holds(
            subject,
            Test::All(vec![Test::Type(Type::Array), Test::Length(Box::new(test))]),
        ));
    }
    let lines = |c: &mut Cursor| {
        c.need("is|:").filter(|()| subject == Subject::Output)?;
        c.list(|c| text(c, scope))
            .filter(|(lines, alternatives)| lines.len() > 1 && !alternatives)
    };
    if let Some((lines, _)) = c.attempt(lines) {
        return Some(Clause::holds(subject, Test::Lines(lines)));
    }
    c.eat(", if inspected ,");
    let shaped = c.eat("shape");
    let test = c.attempt(|c| predicate(c, scope, nature)).or_else(|| {
        c.eat("of");
        equality(&c.literal()?, scope, nature)
    });
    let test = test.or_else(|| {
        (subject == Subject::Json && !shaped)
            .then_some(Test::Type(Type::Json))
            .filter(|_| c.at_boundary() || c.sees("where|with"))
    })?;
    // What a later stage left out is still in the response.
    Some(Clause::holds(
        if is_response && scope.traits.piped && test.is_negative() {
            Subject::Body
        } else {
            subject
        },
        test,
    ))
}

/// "contains `x`" or "is a string", said of whatever was last spoken of.
pub fn predicate_alone(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("it");
    let (subject, path) = match &scope.topic {
        Some(Topic::Value(
            Subject::Status | Subject::Exit | Subject::Entry | Subject::Millis | Subject::Lines,
            _,
        ))
        | None => (main_subject(scope), Path::new()),
        Some(Topic::Value(Subject::Presence, _)) if scope.medium == Medium::Variable => {
            (Subject::Output, Path::new())
        }
        Some(
            Topic::Value(Subject::Presence | Subject::Count | Subject::Location, _)
            | Topic::Element(_),
        ) => {
            return None;
        }
        Some(Topic::Value(subject, path)) => (subject.clone(), path.clone()),
    };
    // A page "contains" what it shows; that is for the browser's rules to read.
    if scope
        .page
        .as_ref()
        .is_some_and(|(_, called_page)| *called_page)
        && scope.topic.is_none()
    {
        return None;
    }
    let nature = if path.is_empty() {
        nature(&subject, scope)
    } else {
        Nature::Field
    };
    // Whether `x` after "not" is a value or a substring follows the verb before it, so it is read as the stricter.
    if scope.topic.is_some() && c.eat("not") {
        let literal = c.literal()?;
        let test = if path.is_empty() {
            Test::Contains(literal.text)
        } else {
            equality(&literal, scope, nature)?
        };
        return Some(Clause::about(subject, path, test.negated()));
    }
    let test = c.attempt(|c| predicate(c, scope, nature));
    // "HTTP 200, a JSON array".
    let described = |c: &mut Cursor| {
        typed(c, scope, nature)
            .filter(|_| scope.has_response() && path.is_empty() && c.at_boundary())
    };
    let test = test.or_else(|| c.sees("a|an|json|valid|empty").then(|| described(c))?)?;
    Some(Clause::about(subject, path, test))
}

/// "No output", "prints nothing", "empty body".
pub fn nothing(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    c.eat("prints|outputs|returns|produces|shows|has|gives|there_is");
    if scope.has_response() && c.eat("an? empty|no response? body|response") {
        return Some(Clause::holds(Subject::Body, Test::Empty));
    }
    (scope.medium == Medium::Shell).then_some(())?;
    if c.eat("no blank output") || scope.is_about(&Subject::Output) && c.eat("not empty") {
        return Some(Clause::holds(Subject::Output, Test::Empty.negated()));
    }
    (c.eat("nothing") || c.eat("an? no|empty output") || c.eat("is silent")).then_some(())?;
    c.eat("is? printed|produced|returned|expected");
    let stream = c.choose(&[
        ("on|to stderr", Subject::Stderr),
        ("on|to stdout", Subject::Output),
    ]);
    Some(Clause::holds(
        stream.unwrap_or(Subject::Printed),
        Test::Empty,
    ))
}

/// The test that a literal is printed: as whole words, unless it is JSON, a bound or a block.
fn printed(literal: &Literal, scope: &Scope) -> Option<Test> {
    if let Some(pair) = json::fragment(&literal.text, scope)
        .filter(|_| literal.text.starts_with('"') && !scope.traits.search)
    {
        return Some(Test::Any(vec![
            Test::Words(literal.text.clone()),
            Test::Somewhere(Box::new(pair)),
        ]));
    }
    let whole = || equality(literal, scope, Nature::Either);
    match whole() {
        Some(Test::Equals(text) | Test::String(text)) => {
            (!text.trim().is_empty()).then_some(Test::Words(text))
        }
        _ if scope.traits.search && literal.kind != Kind::Fence => {
            Some(Test::Words(literal.text.clone()))
        }
        other => other,
    }
}

/// "Prints `ready`", "never prints `panic`", "prints exactly `3`", "prints `usage` to stderr".
pub fn prints(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (scope.medium == Medium::Shell).then_some(())?;
    // "`plutil -lint` prints `OK`" names a part of the command, and is no command of its own.
    c.attempt(|c| {
        c.code().filter(|span| {
            span.contains(' ') && super::remark::is_quoted_from(span, &scope.command)
        })
    });
    actor(c);
    let negated = negation(c);
    c.need("prints|print|outputs|echoes|reports|says|emits|writes|displays")
        .or_else(|| {
            c.need("output").filter(|()| {
                negated
                    || c.at > 1
                        && c.tokens[c.at - 2].kind == Kind::Word
                        && c.tokens[c.at - 2].text != "the"
            })
        })?;
    let exact = c.eat("exactly|only|just");
    c.eat("the line|lines|text|word|words|string|message");
    c.eat("both|either");
    c.eat(":");
    let (tests, alternatives) = c.list(|c| {
        let literal = c.literal().or_else(|| {
            { *c }.number().map(|number| {
                // As it is written: 1.10 is not 1.1.

                let word = c
                    .word()
                    .filter(|word| word.contains(|c: char| c.is_ascii_digit()));
                Literal {
                    text: word.map_or(number.to_string(), str::to_owned),
                    kind: Kind::Code,
                }
            })
        })?;
        match (negated, exact) {
            (true, _) => {
                (!has_placeholder(&literal.text, scope)).then_some(Test::Contains(literal.text))
            }
            (_, true) => equality(&literal, scope, Nature::Either),
            _ => printed(&literal, scope),
        }
    })?;
    let stream = c
        .choose(&[
            ("on|to stderr", Subject::Stderr),
            ("on|to stdout", Subject::Output),
        ])
        .unwrap_or(Subject::Output);
    Some(Clause::holds(
        stream,
        negate_if(negated, Test::join(tests, alternatives || negated)),
    ))
}

/// "returns a JSON array", "returns `{"ok":true}`", "→ `busy`".
pub fn returns(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    (!negation(c)).then_some(())?;
    c.need("returns|return|responds_with|respond_with|yields|gives|outputs|prints|→")?;
    if scope.traits.search {
        return text(c, scope)
            .filter(|text| text.parse::<f64>().is_err())
            .map(|text| Clause::holds(Subject::Output, Test::Words(text)));
    }
    if let Some(test) = c.attempt(length).filter(|_| scope.has_response()) {
        return Some(Clause::holds(main_subject(scope), test));
    }
    (!scope.traits.silent && !c.sees("zero|one|0|1")).then_some(())?;
    // In "returns 2 widgets" and "returns `total` above 10", the value is not the whole answer.
    let test = description(c, scope, Nature::Either)?;
    let is_value = matches!(test, Test::Equals(_) | Test::String(_) | Test::Compare(..));
    (!is_value || c.at_boundary() || c.sees("with|within|in"))
        .then(|| Clause::holds(main_subject(scope), test))
}

/// "`a` and `b` appear in the output", "`panic` is not printed", "a line containing `x` is printed".
pub fn appears(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if c.eat(
        "prints|outputs? a|the|at_least_one matching? line is? printed? ,? containing|showing|with|contains|shows|matches|matching",
    ) {
        let words = text(c, scope)?;
        c.eat("is printed|shown");
        return Some(Clause::holds(Subject::Output, Test::Contains(words)));
    }
    c.eat("both");
    let (mut words, _) = c
        .list(|c| text(c, scope))
        .filter(|(_, alternatives)| !alternatives)?;
    words.extend(c.attempt(|c| c.need(",? and").and_then(|()| text(c, scope))));
    c.eat("both|all");
    let negated = match copula(c) {
        Some(negated) => c.choose(&[
            ("printed|shown|listed", negated),
            (
                if scope.traits.search {
                    "present"
                } else {
                    "printed"
                },
                negated,
            ),
        ])?,
        None => Some(negation(c)).filter(|_| c.eat("appears|appear"))?,
    };
    // What a search of one file prints is in that file. Its silence says less about what the file lacks.
    let is_searched = |file: &&str| {
        !negated
            && scope.traits.line_per_match
            && scope
                .search()
                .is_some_and(|command| command.ends_with(&file.to_lowercase()))
    };
    if !c.eat("in|on the? output|stdout") {
        c.attempt(|c| c.need("in").and_then(|()| c.code()).filter(is_searched));
    }
    (!c.sees("in")).then_some(())?;
    let tests = words
        .into_iter()
        .map(if negated { Test::Contains } else { Test::Words })
        .collect();
    Some(Clause::holds(
        Subject::Output,
        negate_if(negated, Test::join(tests, negated)),
    ))
}

/// The fixed start of a line that is quoted with a gap: `BROKEN in ` of `BROKEN in <file>`.
pub fn line_start(quoted: &str) -> Option<&str> {
    quoted
        .split(['<', '…'])
        .next()?
        .split("...")
        .next()
        .filter(|start| start.trim().len() > 2)
}

/// "no `FAIL:` lines", "no `error TS` lines appear in the output".
pub fn no_lines(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    c.need("no preceding?")?;
    let start = line_start(c.code()?)?;
    c.need("lines|line")?;
    c.eat("are? appear|appears|printed");
    c.eat("anywhere? in the? output");
    Some(Clause::holds(
        Subject::Output,
        Test::Contains(start.into()).negated(),
    ))
}

/// "Exactly these 3 lines, in any order:" before a fence.
pub fn unordered_lines(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    c.need("prints|output_is? exactly these")?;
    let stated = c.number();
    c.need("lines (_order_may_vary_)|(_in_any_order_)|,_in_any_order|in_any_order :")?;
    let fence = c
        .literal()
        .filter(|literal| literal.kind == Kind::Fence)?
        .text;
    let lines: std::collections::BTreeSet<&str> = fence
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let count = lines.len() as f64;
    (stated.is_none_or(|stated| stated == count) && lines.len() == fence.trim().lines().count())
        .then_some(())?;
    let each = lines
        .into_iter()
        .map(|line| Test::Exists(Box::new(Test::Equals(line.into()))));
    Some(Clause::holds(
        Subject::Lines,
        Test::All(
            each.chain([Test::Length(Box::new(Test::is(count)))])
                .collect(),
        ),
    ))
}

/// An expectation that is only a literal, or JSON after a status.
pub fn bare_literal(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let literal = c.literal().filter(|_| c.at_boundary())?;
    if let Some(pattern) =
        json::pattern(&literal.text, scope, false).filter(|_| !scope.traits.search)
    {
        return (scope.opening || scope.is_about(&Subject::Status))
            .then(|| Clause::holds(main_subject(scope), pattern));
    }
    if let Some(pair) = json::fragment(&literal.text, scope)
        .filter(|_| scope.has_response() && literal.kind == Kind::Code && !scope.in_parenthesis)
    {
        return Some(Clause::holds(Subject::Json, pair));
    }
    (scope.opening && !scope.in_parenthesis && scope.medium == Medium::Shell).then_some(())?;
    let scalar = serde_json::from_str::<serde_json::Value>(&literal.text).is_ok();
    Some(Clause::holds(
        Subject::Output,
        if scalar {
            equality(&literal, scope, Nature::Either)?
        } else {
            printed(&literal, scope)?
        },
    ))
}

/// "is a directory", "is not empty": what kind of thing a path is.
pub fn entry(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    let negated = copula(c)?;
    if let Some(empty) = c.choose(&[("empty", !negated), ("non-empty|nonempty", negated)]) {
        return Some(Clause::holds(
            Subject::Bytes,
            negate_if(!empty, Test::is(0)),
        ));
    }
    let kind = c
        .choose(&[
            ("a regular? file", "file"),
            ("a directory|folder", "directory"),
        ])
        .filter(|_| !negated)?;
    Some(Clause::holds(Subject::Entry, Test::Equals(kind.into())))
}
