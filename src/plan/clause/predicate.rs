//! What can be said of a value: "is a string or null", "starts with `a`", "has 3 elements".

use super::bound::{amount, bound, comparison};
use super::json::{self, Fit};
use super::{Medium, Scope, containment, copula, field_list, list, negate_if, negation};
use crate::plan::model::value::{Order, Pattern, Test, Type};
use crate::plan::words::{Cursor, Kind, Literal, placeholder, read_whole};
use crate::spec::Text;

/// What kind of value is being described.
#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    Text,
    /// Output or a body, which may be JSON.
    Either,
    /// A whole JSON document, in which "contains `a.b`" names a field.
    Document,
    Field,
}

pub const ELEMENTS: &str = "elements|element|items|item|entries|entry|objects|object|records|\
    record|rows|row|results|result";

/// A verb and what follows it.
pub fn predicate(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    if let Some(negated) = copula(c).or_else(|| c.choose(&[("=|:|→", false), ("≠", true)])) {
        c.eat(":");
        return Some(negate_if(negated, description(c, scope, nature)?));
    }
    if nature != Nature::Text
        && let Some(test) = comparison(c)
    {
        return Some(test);
    }
    let negated = negation(c);
    let contains = c.eat("contains|contain|includes|include|mentions|mention|containing|including")
        || scope.medium == Medium::Shell && c.eat("shows|show|showing|lists")
        || scope.medium == Medium::File && c.eat("has");
    if contains || c.eat("lacks|omits") {
        return containment::read(c, scope, nature, negated == contains);
    }
    let test = if c.eat("equals|equal to?") {
        description(c, scope, nature)?
    } else if c.eat("has|have") {
        possession(c, scope, nature, negated)?
    } else if c.eat("starts|start|begins|begin|starting|beginning with") {
        if c.eat("the line") {
            let line = text(c, scope)?;
            let regex = format!(r"\A{}\r?(\n|\z)", regex::escape(&line));
            Test::pattern(regex, format!("starts with the line `{line}`"))
        } else {
            Test::StartsWith(text(c, scope)?)
        }
    } else if c.eat("ends|end|ending with|in") {
        Test::EndsWith(text(c, scope)?)
    } else {
        c.after("matches|match|matching", |c| matching(c, scope, nature))?
    };
    Some(negate_if(negated, test))
}

/// Whether a literal stands for a value that nobody has supplied.
pub fn has_placeholder(text: &str, scope: &Scope) -> bool {
    if scope.is_source() {
        return false;
    }
    let mut found = placeholder::in_expectation(text);
    if scope.captured.iter().any(|name| name == text) {
        found.push(text);
    }
    text.contains('…')
        || found
            .into_iter()
            .any(|spelling| !scope.known.iter().any(|known| known == spelling))
}

/// A literal that is safe to look for.
pub fn text(c: &mut Cursor, scope: &Scope) -> Option<String> {
    c.attempt(|c| {
        Some(c.literal()?.text)
            .filter(|text| !text.trim().is_empty() && !has_placeholder(text, scope))
    })
}

/// The test that a value equals a literal.
pub fn equality(literal: &Literal, scope: &Scope, nature: Nature, fit: Fit) -> Option<Test> {
    let text = &literal.text;
    if nature != Nature::Text && literal.kind != Kind::Quote {
        if let Some(test) =
            json::pattern(text, scope, fit).or_else(|| json::wildcard(text.trim_matches('"')))
        {
            return Some(test);
        }
        if !text.starts_with(char::is_alphanumeric)
            && let Some(test) = read_whole(&Text::unplaced(text), comparison)
        {
            return Some(test);
        }
        // JSON that could not be read has something in it that we would misjudge.
        let is_json = literal.kind == Kind::Json
            || text.contains("\":")
            || json::pattern(text, scope, Fit::Part).is_some();
        if is_json && text.trim_start().starts_with(['{', '[']) {
            return None;
        }
    }
    if literal.kind == Kind::Fence {
        return Some(Test::Lines(
            text.trim_matches('\n')
                .lines()
                .map(|line| line.trim_end().to_owned())
                .collect(),
        ));
    }
    if has_placeholder(text, scope) {
        return None;
    }
    if literal.kind == Kind::Quote {
        return Some(Test::String(text.clone()));
    }
    if nature == Nature::Field
        && let Some(inner) = between(text, '\'', '\'')
    {
        return Some(Test::String(inner.into()));
    }
    Some(Test::Equals(
        between(text, '“', '”').map_or(text.clone(), |inner| format!("\"{inner}\"")),
    ))
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// What follows "is": one or more alternatives.
pub fn description(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    c.eat("either");
    if c.eat("one_of :?") {
        return Some(Test::join(
            c.list(|c| alternative(c, scope, nature))?.items,
            true,
        ));
    }
    let mut tests = vec![c.attempt(|c| alternative(c, scope, nature))?];
    while let Some(next) = c.after("or|nor", |c| {
        alternative(c, scope, nature).filter(|_| c.at_list_boundary())
    }) {
        tests.push(next);
    }
    Some(Test::join(tests, true))
}

fn alternative(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    let fit = if c.eat("exactly|just") {
        Fit::Exactly
    } else {
        Fit::Whole
    };
    c.eat("equal_to|set_to");
    c.eat(":");
    if let Some(test) = comparison(c) {
        return Some(test);
    }
    // The output of a command may be sorted by its lines.
    if (nature == Nature::Field || nature != Nature::Text && scope.has_response())
        && let Some(test) = c.attempt(list::sorted)
    {
        return Some(test);
    }
    if let Some(words) = c.after("the string|text", |c| text(c, scope)) {
        return Some(Test::String(
            between(&words, '"', '"').unwrap_or(&words).into(),
        ));
    }
    if let Some(number) = c.after("the number", Cursor::number) {
        return Some(Test::is(number));
    }
    if let Some(literal) = c.after("the_value|the_literal|the_json?", Cursor::literal) {
        return equality(&literal, scope, nature, fit);
    }
    if let Some(word) = c.choose(&[("true", "true"), ("false", "false")]) {
        return Some(Test::Equals(word.into()));
    }
    c.attempt(|c| typed(c, scope, nature))
        .or_else(|| Some(Test::compare(Order::Equal, c.numeral()?)))
}

/// "a non-empty JSON array of 2 elements", "an integer ≥ 1", "empty".
pub fn typed(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    c.eat("a|an|of_type");
    // Only these have a form by which they can be valid.
    if c.sees("valid json|uuid|timestamp|date|url|email|iso|rfc") {
        c.eat("valid");
    }
    let quality = c.choose(&[
        ("non-empty|nonempty|not_empty", Test::Empty.negated()),
        ("empty|blank", Test::Empty),
        ("non-null|not_null", Test::Type(Type::Null).negated()),
        ("positive", Test::Compare(Order::More, 0.0)),
        ("non-negative", Test::Compare(Order::AtLeast, 0.0)),
    ]);
    let is_json = c.eat("in_json_format|json");
    let kind = match type_name(c) {
        Some(kind) => kind,
        None if is_json => Type::Json,
        None => return quality,
    };
    // "A list" that a command prints need not be JSON.
    let may_be_text = nature == Nature::Text
        || nature == Nature::Either && !scope.has_response() && c.follows("list");
    if may_be_text && matches!(kind, Type::Array | Type::Object) && !is_json {
        return None;
    }
    let mut tests = vec![Test::Type(kind)];
    tests.extend(quality);
    tests.extend(c.attempt(|c| detail(c, scope, kind)));
    // Within a field, what follows an "and" could be about that or about the whole.
    if matches!(kind, Type::Object | Type::Json) && nature != Nature::Field {
        tests.extend(c.after(",? whose|where|in_which", |c| list::conditions(c, scope)));
    }
    if kind == Type::Array {
        tests.extend(c.after(",?", list::sorted));
    }
    Some(Test::join(tests, false))
}

/// What may follow the name of a type.
fn detail(c: &mut Cursor, scope: &Scope, kind: Type) -> Option<Test> {
    match kind {
        Type::Array if c.eat("of|with|containing") => {
            c.attempt(length).or_else(|| each_of_type(c, scope))
        }
        Type::Object | Type::Json if c.eat("with|containing|having") => {
            field_list::fields(c, scope)
        }
        Type::Number | Type::Integer => comparison(c),
        _ => equality(&c.literal()?, scope, Nature::Field, Fit::Whole),
    }
}

/// "strings", "objects, each with `id`".
fn each_of_type(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let mut tests = vec![Test::Type(json::type_named(
        c.token(Kind::Word)?.strip_suffix('s')?,
    )?)];
    tests.extend(c.after(",_each|each? with", |c| field_list::fields(c, scope)));
    Some(Test::Each {
        test: Box::new(Test::join(tests, false)),
        if_any: false,
    })
}

pub fn type_name(c: &mut Cursor) -> Option<Type> {
    let kind = if c.eat("iso_8601|rfc_3339") {
        Type::Timestamp
    } else {
        c.attempt(|c| json::type_named(c.token(Kind::Word)?).filter(|kind| *kind != Type::Json))?
    };
    match kind {
        Type::Timestamp => c.eat("timestamp|datetime? string?"),
        Type::Uuid | Type::Date | Type::Url => c.eat("string"),
        Type::Email => c.eat("string|address"),
        _ => false,
    };
    Some(kind)
}

/// "3 elements", "at most 10 characters", "a length of at least 1".
pub fn length(c: &mut Cursor) -> Option<Test> {
    if c.eat("a? length of?") {
        return Some(Test::Length(Box::new(bound(c)?)));
    }
    let count = Box::new(amount(c)?);
    if c.eat("characters|chars") {
        return Some(Test::Characters(count));
    }
    let mut tests = vec![Test::Type(Type::Array), Test::Length(count)];
    if c.sees("objects|object") {
        tests.push(Test::Each {
            test: Box::new(Test::Type(Type::Object)),
            if_any: true,
        });
    }
    c.need(ELEMENTS)?;
    Some(Test::All(tests))
}

/// What follows "has".
fn possession(c: &mut Cursor, scope: &Scope, nature: Nature, negated: bool) -> Option<Test> {
    if nature == Nature::Text || scope.is_source() {
        return None;
    }
    if !negated && let Some(test) = list::counted(c, scope, nature) {
        return Some(test);
    }
    if let Some(test) = c.attempt(length) {
        // The "entries" of a command's output may be its lines.
        let may_be_lines = nature == Nature::Either
            && !scope.has_response()
            && !matches!(test, Test::Characters(_));
        return if may_be_lines { None } else { Some(test) };
    }
    if c.eat("the? shape|form") {
        return json::pattern(&c.literal()?.text, scope, Fit::Shape);
    }
    // The caller negates what is returned here.
    match (negated, c.eat("no")) {
        (false, false) => field_list::fields(c, scope),
        (false, true) => field_list::absent(c),
        (true, false) => field_list::absent(c).map(Test::negated),
        (true, true) => None,
    }
}

/// The test for a regex, if it is one that we can run.
pub fn regex(pattern: String) -> Option<Test> {
    regex::Regex::new(&pattern).ok()?;
    Some(Test::Regex(Pattern {
        regex: pattern,
        meaning: None,
    }))
}

/// What follows "matches": a regex if it says so or is anchored, and a literal if no character of
/// it is special. Anything between may be a regex, a glob or plain text.
fn matching(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    let is_regex = c.eat("the? regex|regexp|regular_expression pattern?");
    let is_pattern = c.eat("the? pattern");
    let literal = c.literal().or_else(|| {
        Some(Literal {
            text: c.target()?.into(),
            kind: Kind::Code,
        })
    })?;
    let text = literal.text.as_str();
    if let Some(pattern) = between(text, '/', '/') {
        return regex(pattern.into());
    }
    if let Some(pattern) = text
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix("/i"))
    {
        return regex(format!("(?i){pattern}"));
    }
    let is_no_glob = is_pattern && (text.contains('\\') || text.contains("]+"));
    if is_regex || is_no_glob || text.starts_with('^') || text.ends_with('$') {
        return regex(text.into());
    }
    let is_json = !scope.is_source() && json::pattern(text, scope, Fit::Part).is_some();
    if !is_json && text.contains(['\\', '*', '+', '?', '|', '(', '[', '{']) {
        return None;
    }
    if scope.is_source() && nature != Nature::Field {
        containment::contains(&literal, scope, nature)
    } else {
        equality(&literal, scope, nature, Fit::Shape)
    }
}
