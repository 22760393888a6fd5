//! Response headers.

use super::predicate::{Nature, has_placeholder, predicate};
use super::{Clause, Scope, copula, negate_if, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::Test;

pub const WELL_KNOWN: &str = "content-type|location|cache-control|set-cookie|etag|content-length|retry-after|www-authenticate";

fn is_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Whether a name is a header's by its very spelling: `Location` and `X-Request-Id`, but not `location`.
pub fn is_plainly_one(name: &str) -> bool {
    let is_known = WELL_KNOWN
        .split('|')
        .any(|known| known.eq_ignore_ascii_case(name));
    is_name(name)
        && (is_known && (name.contains('-') || name.starts_with(char::is_uppercase))
            || name.starts_with("X-")
            || name.starts_with("Access-Control-"))
}

fn equals(name: &str, value: &str) -> Test {
    match name {
        "location" => Test::Address(value.into()),
        // A media type is the same type whatever its parameters.
        "content-type" if !value.contains(';') => {
            Test::Regex(format!("(?i)^{}\\s*(;|$)", regex::escape(value)))
        }
        "content-type" => Test::EqualsIgnoringCase(value.into()),
        _ => Test::Equals(value.into()),
    }
}

fn clause(name: &str, test: Test) -> Clause {
    let located = name == "location" && test.involves(&mut |test| matches!(test, Test::Address(_)));
    Clause::holds(
        if located {
            Subject::Location
        } else {
            Subject::Header(name.into())
        },
        test,
    )
}

pub fn header(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    scope.has_response().then_some(())?;
    c.attempt(|c| described(c, scope))
        .or_else(|| listed(c, scope))
}

/// "the `Content-Type` header contains `json`", "header `X-Id` is present".
fn described(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the? response?");
    let announced =
        c.eat("header") || c.sees(WELL_KNOWN) || { *c }.code().is_some_and(is_plainly_one);
    let name = if c.eat("content type") {
        "content-type".into()
    } else {
        c.name().filter(|name| is_name(name))?.to_lowercase()
    };
    (c.eat("response? header") || announced || name == "content-type").then_some(())?;
    let presence = |c: &mut Cursor| {
        copula(c).and_then(|negated| {
            c.choose(&[("present|set|sent", !negated), ("absent|missing", negated)])
        })
    };
    if let Some(present) = c.attempt(presence) {
        return Some(clause(&name, negate_if(present, Test::Empty)));
    }
    let unquoted = |c: &mut Cursor| {
        c.need("is|:").and_then(|()| {
            c.target()
                .or_else(|| c.word().filter(|word| word.contains('/')))
                .map(|value| equals(&name, value))
        })
    };
    let test = c
        .attempt(unquoted)
        .or_else(|| predicate(c, scope, Nature::Text))?;
    Some(clause(&name, as_header_test(&name, test)))
}

fn as_header_test(name: &str, test: Test) -> Test {
    match test {
        Test::Equals(value) | Test::String(value) => equals(name, &value),
        Test::Not(inner) => as_header_test(name, *inner).negated(),
        Test::Any(tests) => Test::Any(
            tests
                .into_iter()
                .map(|test| as_header_test(name, test))
                .collect(),
        ),
        other => other,
    }
}

/// "headers include `a: b` and `c: d`", "has no `Server` header", "with `Content-Type: text/html`".
fn listed(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the? response?");
    let mut announced = c.eat("headers");
    let mut negated = negation(c);
    c.eat("includes|include|contains|contain|has|have|sets|set|carries|sends|returns");
    negated ^= c.eat("no");
    announced |= c.eat("the|a|an? response? headers|header");
    c.eat(":");
    let (headers, alternatives) = c.list(|c| {
        c.eat("the|a|an");
        let span = c.code().filter(|span| !has_placeholder(span, scope))?;
        let (name, value) = span
            .split_once(':')
            .map_or((span, None), |(name, value)| (name, Some(value.trim())));
        let known = is_plainly_one(name) || value.is_some() && name.starts_with("x-");
        let name = name.to_lowercase();
        ((c.eat("response? headers|header") || announced || known) && is_name(&name))
            .then_some((name, value))
    })?;
    let mut all = Clause::default();
    for (name, value) in headers {
        let test = value.map_or(Test::Empty.negated(), |value| equals(&name, value));
        all.assertions
            .extend(clause(&name, negate_if(negated, test)).assertions);
    }
    (negated || !alternatives).then_some(all)
}
