//! What is returned or held: output, bodies and the contents of files.

use super::exit::actor;
use super::json::{self, Fit};
use super::predicate::{Nature, description, equality, predicate, text, typed};
use super::{Clause, Medium, Scope, Topic, affirmation, copula, field_list, list, negate_if};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::{Path, Test, Type};
use crate::plan::words::Cursor;

fn nature(subject: &Subject, scope: &Scope) -> Nature {
    match subject {
        Subject::Json => Nature::Document,
        _ if matches!(scope.medium, Medium::File | Medium::Variable) => Nature::Text,
        Subject::Body | Subject::Output | Subject::FirstLine | Subject::LastLine => Nature::Either,
        _ => Nature::Text,
    }
}

fn subject(c: &mut Cursor, scope: &Scope) -> Option<Subject> {
    if !c.eat("the|a") && scope.is_about(&Subject::Status) && c.sees("whose|its body") {
        c.eat("whose|its");
    }
    if scope.medium == Medium::File {
        // "The file `b`" is another one.
        if c.look(|c| c.after("file", Cursor::literal)).is_some() {
            return None;
        }
        return c.choose(&[
            (
                "file|it|its_content|its_contents|content|contents",
                Subject::Output,
            ),
            ("its? first line", Subject::FirstLine),
            ("its? last line", Subject::LastLine),
        ]);
    }
    let streams = [
        (
            "stderr_output|stderr|standard_error|error_output",
            Subject::Stderr,
        ),
        (
            "command's|command? stdout|standard_output|output",
            Subject::Output,
        ),
        (
            "final|last output? line of_the_output|of_output|of_stdout?",
            Subject::LastLine,
        ),
        (
            "first output? line of_the_output|of_output|of_stdout?",
            Subject::FirstLine,
        ),
    ];
    if scope.medium == Medium::Shell
        && let Some(stream) = c.choose(&streams)
    {
        return Some(stream);
    }
    if c.eat("json_response|json_body|json_output|response_json|json")
        || scope.has_response() && c.eat("array")
    {
        return if scope.traits.search {
            None
        } else {
            Some(Subject::Json)
        };
    }
    if !scope.has_response() {
        return None;
    }
    c.choose(&[
        ("response's|response? body|payload", Subject::Body),
        ("response|result", scope.main_subject()),
    ])
}

/// "Output is `2`", "the body contains `ok`", "stderr is empty", "Body: `{…}`", "last line `PASS`".
pub fn subject_and_predicate(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let is_response = c.sees("the? response");
    let subject = subject(c, scope)?;
    let is_array = c.follows("array");
    let mut test = if subject == Subject::Json && c.eat("length") {
        let length = Test::Length(Box::new(predicate(c, scope, Nature::Field)?));
        Test::All(vec![Test::Type(Type::Array), length])
    } else {
        said_of(c, scope, &subject)?
    };
    if is_array {
        test = Test::All(vec![Test::Type(Type::Array), test]);
    }
    // What a later stage left out is still in the response.
    let is_piped = is_response && scope.traits.piped && subject == Subject::Output;
    if is_piped && test.is_negative() {
        return Some(Clause::holds(Subject::Body, test));
    }
    let is_about_json =
        test.involves(|part| matches!(part, Test::At(..) | Test::Type(_) | Test::Object { .. }));
    // The same claim of the response itself, which a later stage may have changed.
    let of_response = Assertion::Holds(Subject::Body, test.clone());
    Some(Clause {
        guessed: Some((of_response, Guess::WhichResponse)).filter(|_| is_piped && is_about_json),
        ..Clause::holds(subject, test)
    })
}

fn said_of(c: &mut Cursor, scope: &Scope, subject: &Subject) -> Option<Test> {
    let nature = nature(subject, scope);
    if *subject == Subject::Output
        && let Some(lines) = c.after("is|:", |c| several_lines(c, scope))
    {
        return Some(Test::Lines(lines));
    }
    if c.eat("shape is|:?") {
        return json::pattern(&c.literal()?.text, scope, Fit::Shape);
    }
    if let Some(test) = c.attempt(|c| predicate(c, scope, nature)) {
        return Some(test);
    }
    if let Some(literal) = c.after("of?", Cursor::literal) {
        return equality(&literal, scope, nature, Fit::Whole);
    }
    if *subject == Subject::Json && (c.at_boundary() || c.sees("where|with")) {
        return Some(Test::Type(Type::Json));
    }
    None
}

fn several_lines(c: &mut Cursor, scope: &Scope) -> Option<Vec<String>> {
    c.list(|c| text(c, scope))?
        .all()
        .filter(|lines| lines.len() > 1)
}

/// "contains `x`" or "is a string", said of whatever was last spoken of.
pub fn predicate_alone(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    use Subject::{Cookie, Count, Entry, Exit, Lines, Location, Millis, Status};
    // In "prints `a`: `b`", the colon is part of what is printed.
    if c.sees(":") && scope.is_about(&Subject::Output) {
        return None;
    }
    c.eat("it");
    let (subject, path) = match &scope.topic {
        // A page "contains" what it shows; that is for the browser's rules to read.
        None if scope.is_called_page => return None,
        None | Some(Topic::Value(Status | Exit | Entry | Millis | Lines, _)) => {
            (scope.main_subject(), Path::new())
        }
        Some(
            Topic::Value(Count | Location | Cookie(..), _)
            | Topic::Element(_)
            | Topic::Elements(_)
            | Topic::Unclear
            | Topic::Elsewhere,
        ) => {
            return None;
        }
        Some(Topic::Value(subject, path)) => (subject.clone(), path.clone()),
    };
    let nature = if path.is_empty() {
        nature(&subject, scope)
    } else {
        Nature::Field
    };
    // Whether `x` after "not" is a value or a substring follows the verb before it, so it is read
    // as the stricter.
    if scope.topic.is_some() && c.eat("not") {
        let test = if path.is_empty() {
            Test::Contains(text(c, scope)?)
        } else {
            equality(&c.literal()?, scope, nature, Fit::Whole)?
        };
        return Some(Clause::about(subject, path, test.negated()));
    }
    if let Some(test) = c.attempt(|c| predicate(c, scope, nature)) {
        return Some(Clause::about(subject, path, test));
    }
    // "HTTP 200, a JSON array".
    if !scope.has_response() || !path.is_empty() || !c.sees("a|an|json|valid|empty") {
        return None;
    }
    let test = typed(c, scope, nature)?;
    c.need_boundary()?;
    Some(Clause::holds(subject, test))
}

/// "returns a JSON array", "returns `{"ok":true}`", "→ `busy`".
pub fn returns(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    affirmation(c)?;
    c.need(
        "returns|return|responds_with|respond_with|answers_with|replies_with|\
        yields|gives|outputs|prints|→",
    )?;
    if scope.traits.search {
        let words = text(c, scope).filter(|words| words.parse::<f64>().is_err())?;
        return Some(Clause::holds(Subject::Output, Test::Words(words)));
    }
    if let Some(test) = list::counted(c, scope, Nature::Either) {
        return Some(Clause::holds(scope.main_subject(), test));
    }
    if let Some(test) = c.attempt(|c| one_thing(c, scope)) {
        return Some(Clause::holds(Subject::Json, test));
    }
    if scope.traits.silent || c.sees("zero|one|0|1") {
        return None;
    }
    let is_printed = c.follows("prints");
    let test = description(c, scope, Nature::Either)?;
    // In "returns 2 widgets" and "returns `total` above 10", the value is not the whole answer.
    let is_value = matches!(test, Test::Equals(_) | Test::String(_) | Test::Compare(..));
    let is_whole = c.at_boundary()
        || c.sees("within|in")
        || c.sees("with a|an? http? status|exit|code|content-type|header|no");
    if is_value && (!is_whole || is_printed && !matches!(test, Test::Compare(..))) {
        return None;
    }
    Some(Clause::holds(scope.main_subject(), test))
}

/// "a book whose `year` is 1815", of a route to one book.
fn one_thing(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let noun = c.after("a|an|the", Cursor::word)?;
    if scope.medium != Medium::Http || !scope.action.contains(&format!("/{noun}s/")) {
        return None;
    }
    let test = c
        .after("whose|where", |c| list::conditions(c, scope))
        .or_else(|| c.after("with", |c| field_list::fields(c, scope)))?;
    Some(Test::All(vec![Test::Type(Type::Object), test]))
}

/// "is a directory", "is not empty": what kind of thing a path is.
pub fn entry(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    let negated = copula(c)?;
    if let Some(is_empty) = c.choose(&[("empty", !negated), ("non-empty|nonempty", negated)]) {
        return Some(Clause::holds(
            Subject::Bytes,
            negate_if(!is_empty, Test::is(0)),
        ));
    }
    let kind = c.choose(&[
        ("a regular? file", "file"),
        ("a directory|folder", "directory"),
    ])?;
    if negated {
        None
    } else {
        Some(Clause::holds(Subject::Entry, Test::Equals(kind.into())))
    }
}
