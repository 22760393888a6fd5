//! Response headers.

use super::predicate::{Nature, has_placeholder, predicate, text};
use super::{Clause, Medium, Scope, Topic, copula, negate_if, negation};
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Path, Test, Type};
use crate::plan::words::{Cursor, Kind, lexicon};
use crate::spec::Use;

const WELL_KNOWN: &str = "content-type|location|cache-control|set-cookie|etag|content-length|\
    retry-after|www-authenticate";

/// These are headers too, where a value follows them.
const STANDARD: &str = "content-encoding|content-disposition|content-language|content-range|\
    content-security-policy|strict-transport-security|referrer-policy|permissions-policy|\
    last-modified|transfer-encoding|accept-ranges";

fn is_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Whether a name is a header's by its very spelling: `Location` and `X-Request-Id`, but not
/// `location`.
pub fn is_plainly_one(name: &str) -> bool {
    let is_known = WELL_KNOWN
        .split('|')
        .any(|known| known.eq_ignore_ascii_case(name));
    is_name(name)
        && (is_known && (name.contains('-') || name.starts_with(char::is_uppercase))
            || ["Server", "Date", "Vary", "Allow", "Expires", "Pragma"].contains(&name)
            || name.starts_with("X-")
            || name.starts_with("Access-Control-"))
}

pub(super) fn equals(name: &str, value: &str) -> Test {
    match name {
        "location" if value.contains('?') => Test::Address(value.into()),
        // "Redirects to" leaves the query open, and "is" does not.
        "location" => Test::All(vec![
            Test::Address(value.into()),
            Test::pattern("^[^?]*$", "is without a query"),
        ]),
        // `json` or `image/*` is a part of a media type.
        "content-type" if !value.contains('/') || value.ends_with('*') => Test::pattern(
            format!(
                "(?i)^[^;]*\\b{}",
                regex::escape(value.trim_end_matches('*'))
            ),
            format!("is a `{value}` media type"),
        ),
        // A media type is the same type whatever its parameters.
        "content-type" if !value.contains(';') => {
            let regex = format!("(?i)^{}\\s*(;|$)", regex::escape(value));
            Test::pattern(regex, format!("has the media type `{value}`"))
        }
        "content-type" => Test::EqualsIgnoringCase(value.into()),
        _ => Test::Equals(value.into()),
    }
}

pub(super) fn clause(name: &str, test: Test) -> Clause {
    if name == "location" && test.involves(|test| matches!(test, Test::Address(_))) {
        return Clause::holds(Subject::Location, test);
    }
    Clause::holds(Subject::Header(name.into()), test)
}

pub fn header(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() {
        return None;
    }
    c.attempt(|c| described(c, scope))
        .or_else(|| c.attempt(|c| content_type(c, scope)))
        .or_else(|| c.attempt(|c| html(c, scope)))
        .or_else(|| c.attempt(|c| set_to(c, scope)))
        .or_else(|| listed(c, scope))
}

/// "the `Content-Type` header contains `json`", "header `X-Id` is present".
fn described(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the? response?");
    let is_announced =
        c.eat("header") || c.sees(WELL_KNOWN) || c.look(Cursor::code).is_some_and(is_plainly_one);
    let name = if c.eat("content type") {
        "content-type"
    } else {
        c.name()?
    }
    .to_lowercase();
    if !(c.eat("response? header") || is_announced || name == "content-type") || !is_name(&name) {
        return None;
    }
    if let Some(is_present) = c.attempt(presence) {
        return Some(clause(&name, negate_if(is_present, Test::Empty)));
    }
    let test = match c.after("is|:", unquoted) {
        Some(value) => equals(&name, value),
        None => as_header_test(&name, predicate(c, scope, Nature::Text)?),
    };
    Some(clause(&name, test))
}

/// "responds with content type `text/html`", and the same after a status.
fn content_type(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !(c.follows("with|and") && scope.is_about(&Subject::Status)) {
        c.need("the_response|it? should|must? has|have|returns|return|responds_with|respond_with")?;
    }
    c.need("a|the? content_type|content-type of?")?;
    let value = text(c, scope).or_else(|| Some(unquoted(c)?.to_owned()))?;
    Some(clause("content-type", equals("content-type", &value)))
}

/// "returns an HTML page". What follows is about the body.
fn html(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !(c.follows("with|and") && scope.is_about(&Subject::Status)) {
        c.need(
            "it? should|must? returns|return|serves|serve|responds_with|respond_with|is_served_as",
        )?;
    }
    c.need("an? html page|document?")?;
    let mut page = clause("content-type", equals("content-type", "text/html"));
    if let Some(title) = c.after("titled|with_the_title|with_title|whose_title_is", |c| {
        text(c, scope)
    }) {
        // Other characters may be written as entities.
        if !title.is_ascii() || title.contains(['&', '<', '>', '"', '\'']) {
            return None;
        }
        page = page.and(Subject::ServedTitle, Test::Equals(title));
    }
    if let Some(words) = c.after("containing|that_contains", |c| text(c, scope)) {
        page = page.and(Subject::Body, Test::Contains(words));
    }
    page.topic = Some(Topic::Value(Subject::Body, Path::new()));
    Some(page).filter(|_| scope.medium != Medium::Shell && c.at_boundary())
}

/// "sets the `X-Total` header to 5".
fn set_to(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let name = c.after("it? should|must? sets|set the|a|an?", Cursor::name)?;
    c.need("response? header to")?;
    let value = text(c, scope).or_else(|| {
        let number = c.attempt(|c| c.word().filter(|word| word.parse::<u64>().is_ok()));
        Some(number.or_else(|| unquoted(c))?.to_owned())
    })?;
    let name = Some(name).filter(|name| is_name(name))?.to_lowercase();
    Some(clause(&name, equals(&name, &value)))
}

fn presence(c: &mut Cursor) -> Option<bool> {
    let negated = copula(c)?;
    c.choose(&[("present|set|sent", !negated), ("absent|missing", negated)])
}

/// `/login` or `text/html`.
fn unquoted<'a>(c: &mut Cursor<'a>) -> Option<&'a str> {
    c.target()
        .or_else(|| c.word().filter(|word| word.contains('/')))
}

fn as_header_test(name: &str, test: Test) -> Test {
    match test {
        Test::Equals(value) | Test::String(value) => equals(name, &value),
        Test::Type(Type::Json) if name == "content-type" => {
            Test::pattern("(?i)json", "is a JSON media type")
        }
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
    let mut is_announced = c.eat("headers");
    let mut negated = negation(c);
    c.eat(
        "includes|include|contains|contain|has|have|sets|set|carries|sends|returns|\
        responds_with|respond_with",
    );
    negated ^= c.eat("no");
    // "The headers do not contain `x`" may be about their values.
    is_announced = c.eat("the|a|an? response? headers|header") || is_announced && !negated;
    c.eat(":");
    let list = c.list(|c| line(c, scope, is_announced, negated))?;
    // In "the `a` headers contain…", they are the subject of what follows.
    if list.is_choice && !negated
        || !c.at_boundary() && c.follows("headers|header") && !c.sees("with|within|are|is")
    {
        return None;
    }
    let mut all = Clause::of(Use::Claim);
    for (name, test) in list.items {
        all.assertions
            .extend(clause(&name, negate_if(negated, test)).assertions);
    }
    Some(all)
}

/// `Name` or `Name: value`.
fn line(
    c: &mut Cursor,
    scope: &Scope,
    is_announced: bool,
    negated: bool,
) -> Option<(String, Test)> {
    c.eat("the|a|an");
    let (is_code, is_word) = (c.sees_kind(Kind::Code), c.sees_kind(Kind::Word));
    let span = c.name().filter(|span| !has_placeholder(span, scope))?;
    let (name, value) = span
        .split_once(':')
        .map_or((span, None), |(name, value)| (name, Some(value.trim())));

    // "Security headers" names none, and a quotation may be text or a value.
    let is_plain = is_plainly_one(name);
    let is_named = c.sees("header") && (is_plain || !is_word) || is_announced && is_plain;
    if !is_code && !is_named {
        return None;
    }
    let is_standard = STANDARD
        .split('|')
        .any(|known| known.eq_ignore_ascii_case(name));
    let is_known = is_plain || value.is_some() && (name.starts_with("x-") || is_standard);
    if !(c.eat("response? headers|header") || is_announced || is_known) || !is_name(name) {
        return None;
    }
    let name = name.to_lowercase();
    if value.is_none() && !negated && (c.sees(lexicon::PARTICIPLE) || c.eat("that|which")) {
        let test = as_header_test(&name, predicate(c, scope, Nature::Text)?);
        return Some((name, test));
    }
    let stated = match value {
        None => c.after("with_value|with_the_value|set_to|equal_to|of", |c| {
            text(c, scope)
        }),
        Some(_) => None,
    };
    let test = match value.or(stated.as_deref()) {
        None => Test::Empty.negated(),
        // A denied value is denied as a part of a longer one too.
        Some(value) if negated => Test::Contains(value.into()),
        Some(value) => equals(&name, value),
    };
    Some((name, test))
}
