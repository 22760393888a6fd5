//! The cookies that a response sets or clears, and their attributes.

use super::predicate::{has_placeholder, text};
use super::{Clause, Scope, Topic, affirmation, copula, negation};
use crate::plan::model::check::Subject;
use crate::plan::model::cookie::{ABSENT, CookiePart, EMPTIED, EXPIRED, SET};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind};
use crate::spec::Use;

const FLAGS: [&str; 3] = ["HttpOnly", "Secure", "Partitioned"];
const SETTINGS: [&str; 5] = ["SameSite", "Path", "Domain", "Max-Age", "Expires"];

type Fact = (CookiePart, Test);

pub fn cookie(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    // Behind a redirect that was followed, the response which set it is not the one that is judged.
    if !scope.has_response() || scope.traits.follows {
        return None;
    }
    if let Some(clause) = c.attempt(|c| several(c, scope)) {
        return Some(clause);
    }
    let (name, facts) = c
        .attempt(|c| active(c, scope))
        .or_else(|| described(c, scope))?;
    let mut facts = facts.into_iter();
    let (part, test) = facts.next()?;
    let mut clause = Clause::holds(Subject::Cookie(name.clone(), part), test);
    for (part, test) in facts {
        clause = clause.and(Subject::Cookie(name.clone(), part), test);
    }
    Some(clause)
}

/// "sets the `sid` and `theme` cookies", "clears the cookies `a` and `b`".
fn several(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the? response|server|request|it");
    affirmation(c)?;
    let (part, test) = c.choose(&[("sets|set", state(SET)), ("clears|clear", cleared())])?;
    c.eat("the");
    let is_announced = c.eat("cookies");
    let mut names = vec![text(c, scope)?];
    while let Some(name) = c.after(",_and|and|,", |c| text(c, scope)) {
        names.push(name);
    }
    let are_names = !names.concat().contains(['=', '*', ':', ' ', ';']);
    if !(is_announced || c.eat("cookies")) || !are_names || !c.at_boundary() {
        return None;
    }
    let mut clause = Clause::of(Use::Claim);
    clause.topic = Some(Topic::Unclear);
    for name in names {
        clause = clause.and(Subject::Cookie(Some(name), part.clone()), test.clone());
    }
    Some(clause)
}

fn not_held() -> Fact {
    (CookiePart::Held, Test::Equals(ABSENT.into()))
}

fn state(state: &str) -> Fact {
    (CookiePart::State, Test::Equals(state.into()))
}

fn cleared() -> Fact {
    let states = [EXPIRED, EMPTIED].map(|state| Test::Equals(state.into()));
    (CookiePart::State, Test::Any(states.into()))
}

/// "sets an HttpOnly `sid` cookie", "does not set a cookie", "clears the `sid` cookie".
fn active(c: &mut Cursor, scope: &Scope) -> Option<(Option<String>, Vec<Fact>)> {
    let follows_status = scope.is_about(&Subject::Status) && c.sees("a|an");
    // "With a `sid` cookie" may be about the request, which has no attributes.
    let needs_attribute = follows_status && c.follows("with");
    let is_verbless = needs_attribute || follows_status && c.follows("and");
    c.eat("the? response|server|request|it");
    let mut negated = negation(c);
    let removal = c.choose(&[
        ("clears|clear", cleared()),
        (
            "deletes|delete|removes|remove|expires|expire",
            state(EXPIRED),
        ),
    ]);
    if let Some(removal) = removal {
        let (name, value) = c.after("the|a|an?", |c| named(c, scope))?;
        return Some((Some(name), vec![removal])).filter(|_| !negated && value.is_none());
    }
    if !c.eat("sets|set") && !is_verbless {
        return None;
    }
    negated ^= c.eat("no");
    if c.attempt(any_cookie).is_some() {
        return Some((None, vec![state(if negated { ABSENT } else { SET })]))
            .filter(|_| !needs_attribute);
    }
    c.eat("the|a|an");
    let mut facts = attributes(c, scope).unwrap_or_default();
    let (name, mut value) = named(c, scope)?;
    if value.is_none() {
        value = c.after("to|=|with_value|with_the_value", |c| text(c, scope));
    }
    facts.extend(trailing_attributes(c, scope));
    if needs_attribute && facts.is_empty() {
        return None;
    }
    facts.extend(value.map(has_value));
    // "Does not set a Secure cookie" may allow another kind.
    if negated && !facts.is_empty() {
        return None;
    }
    facts.insert(0, state(if negated { ABSENT } else { SET }));
    Some((Some(name), facts))
}

fn any_cookie(c: &mut Cursor) -> Option<()> {
    c.need("a|any? cookie|cookies")?;
    c.need_boundary()
}

fn has_value(value: String) -> Fact {
    (CookiePart::Value, Test::String(value))
}

fn trailing_attributes(c: &mut Cursor, scope: &Scope) -> Vec<Fact> {
    c.after("with|as|that_is|marked the?", |c| attributes(c, scope))
        .or_else(|| c.after("(", |c| attributes(c, scope).filter(|_| c.eat(")"))))
        .unwrap_or_default()
}

/// "`sid` cookie", "cookie named `sid`", "cookie `sid=x`". A bare word may only say what it is for.
fn named(c: &mut Cursor, scope: &Scope) -> Option<(String, Option<String>)> {
    let is_announced = c.eat("cookie named|called?");
    let span = c.code().or_else(|| c.token(Kind::Quote))?;
    if !is_announced {
        c.need("cookie")?;
    }
    let (name, value) = match span.split_once('=') {
        Some((name, value)) => (name, Some(value.to_owned())),
        None => (span, None),
    };
    let is_name =
        !name.is_empty() && !name.contains(['*', ':', ',', '|', '/']) && !span.contains([' ', ';']);
    if !is_name || has_placeholder(span, scope) || span.contains("...") {
        return None;
    }
    Some((name.to_owned(), value))
}

/// "the `sid` cookie is Secure", "it has `Path=/`", "no cookie is set".
fn described(c: &mut Cursor, scope: &Scope) -> Option<(Option<String>, Vec<Fact>)> {
    if c.eat("no cookie|cookies is|are|should_be|must_be set") {
        return Some((None, vec![not_held()]));
    }
    if let Some((name, None)) = c.after("no", |c| named(c, scope)) {
        c.need("is|should_be|must_be set")?;
        return Some((Some(name), vec![not_held()]));
    }
    let name = match (c.after("the|a|an?", |c| named(c, scope)), &scope.topic) {
        (Some((name, None)), _) => name,
        (None, Some(Topic::Value(Subject::Cookie(Some(name), _), _))) => {
            c.need("the_cookie|it")?;
            name.clone()
        }
        _ => return None,
    };
    let facts = match copula(c) {
        Some(negated) => complement(c, scope, negated)?,
        None => {
            affirmation(c)?;
            if c.eat("equals|equal|has_the_value|have_the_value|has_value") {
                vec![has_value(text(c, scope)?)]
            } else {
                c.after("has|have the|a|an?", |c| attributes(c, scope))?
            }
        }
    };
    Some((Some(name), facts))
}

/// What follows "is".
fn complement(c: &mut Cursor, scope: &Scope, negated: bool) -> Option<Vec<Fact>> {
    if let Some(mut facts) = c.after("marked? as?", |c| attributes(c, scope)) {
        if negated {
            let [(CookiePart::Has(_), test)] = &mut facts[..] else {
                return None;
            };
            *test = Test::truth(false);
        }
        return Some(facts);
    }
    if negated {
        c.need("set").and_then(|()| c.need_boundary())?;
        return Some(vec![not_held()]);
    }
    if let Some(value) = c.after("set_to?", |c| text(c, scope)) {
        return Some(vec![has_value(value)]);
    }
    let mut facts = vec![c.choose(&[
        ("set", state(SET)),
        ("cleared", cleared()),
        ("deleted|removed|expired", state(EXPIRED)),
    ])?];
    facts.extend(trailing_attributes(c, scope));
    Some(facts)
}

/// "HttpOnly, Secure and `SameSite=Lax`", "the `HttpOnly` flag".
fn attributes(c: &mut Cursor, scope: &Scope) -> Option<Vec<Fact>> {
    let mut facts = c.attempt(|c| attribute(c, scope))?;
    while let Some(more) = c.after(",? and?", |c| attribute(c, scope)) {
        facts.extend(more);
    }
    c.eat("flag|flags|attribute|attributes set?");
    Some(facts)
}

fn attribute(c: &mut Cursor, scope: &Scope) -> Option<Vec<Fact>> {
    let is_quoted = !c.sees_kind(Kind::Word);
    let written = c.name().filter(|words| !has_placeholder(words, scope))?;
    // `path` and `secure` may be fields of the body.
    let may_be_field = is_quoted && written.chars().all(char::is_lowercase);
    if may_be_field || c.sees("cookie") {
        return None;
    }
    if c.eat("=|set_to|of") {
        let value = c.name().or_else(|| c.target())?;
        return Some(vec![fact(written, Some(value))?]);
    }
    let mut facts = Vec::new();
    for piece in written.split(';').map(str::trim) {
        facts.push(match piece.split_once('=') {
            Some((name, value)) => fact(name, Some(value))?,
            None => fact(piece, None)?,
        });
    }
    Some(facts)
}

fn fact(name: &str, value: Option<&str>) -> Option<Fact> {
    let name = name.to_lowercase().replace("http-only", "httponly");
    let mut known = FLAGS.iter().chain(&SETTINGS);
    let name = *known.find(|known| known.eq_ignore_ascii_case(&name))?;
    Some(match value {
        None => (CookiePart::Has(name), Test::truth(true)),
        Some(_) if FLAGS.contains(&name) => return None,
        Some(value) if name == "Path" => (CookiePart::Attribute(name), Test::Equals(value.into())),
        Some(value) => (
            CookiePart::Attribute(name),
            Test::EqualsIgnoringCase(value.into()),
        ),
    })
}
