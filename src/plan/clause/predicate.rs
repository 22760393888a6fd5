//! What can be said of a value: "is a string or null", "contains `a` and `b`", "has 3 elements".

use super::bound::{amount, bound, comparison};
use super::{Medium, Scope, copula, field, json, negate_if, negation};
use crate::plan::cursor::{Cursor, Literal, read_whole};
use crate::plan::model::value::{Order, Test, Type};
use crate::plan::placeholder;
use crate::plan::token::Kind;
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

const ELEMENTS: &str = "elements|element|items|item|entries|entry|objects|object|records|record|rows|row|results|result";

/// A verb and what follows it.
pub fn predicate(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    if let Some(negated) = copula(c).or_else(|| c.choose(&[("=|:|→", false), ("≠", true)])) {
        c.eat(":");
        return Some(negate_if(negated, description(c, scope, nature)?));
    }
    if let Some(test) = c.attempt(|c| comparison(c).filter(|_| nature != Nature::Text)) {
        return Some(test);
    }
    let negated = negation(c);
    let test = if c.eat("equals|equal to?") {
        description(c, scope, nature)?
    } else if c.eat("contains|contain|includes|include|mentions|mention|containing|including")
        || scope.medium == Medium::Shell && c.eat("shows|show|showing|lists")
    {
        return containment(c, scope, nature, negated);
    } else if c.eat("lacks|omits") {
        return containment(c, scope, nature, !negated);
    } else if scope.medium == Medium::File && c.eat("has") {
        return containment(c, scope, nature, negated);
    } else if c.eat("has|have") {
        possession(c, scope, nature, negated)?
    } else if c.eat("starts|start|begins|begin|starting|beginning with") {
        Test::StartsWith(text(c, scope)?)
    } else if c.eat("ends|end|ending with|in") {
        Test::EndsWith(text(c, scope)?)
    } else if c.eat("matches|match|matching") {
        matching(c, scope, nature)?
    } else {
        return None;
    };
    Some(negate_if(negated, test))
}

/// Whether a literal stands for a value that nobody has supplied.
pub fn has_placeholder(text: &str, scope: &Scope) -> bool {
    !scope.is_source()
        && (text.contains('…')
            || placeholder::in_expectation(text)
                .iter()
                .any(|found| !scope.known.iter().any(|known| known == found)))
}

/// A literal that is safe to look for.
pub fn text(c: &mut Cursor, scope: &Scope) -> Option<String> {
    c.attempt(|c| {
        c.literal()
            .map(|literal| literal.text)
            .filter(|text| !text.trim().is_empty() && !has_placeholder(text, scope))
    })
}

/// The test that a value equals a literal.
pub fn equality(literal: &Literal, scope: &Scope, nature: Nature) -> Option<Test> {
    let text = &literal.text;
    if nature != Nature::Text && literal.kind != Kind::Quote {
        let bounded = || {
            read_whole(&Text::new(text, 0), comparison)
                .filter(|_| !text.starts_with(|c: char| c.is_alphanumeric()))
        };
        if let Some(test) = json::pattern(text, scope, false)
            .or_else(|| json::wildcard(text.trim_matches('"')))
            .or_else(bounded)
        {
            return Some(test);
        }
    }
    // JSON that could not be read has something in it that we would misjudge.
    let unread_json = text.trim_start().starts_with(['{', '['])
        && (literal.kind == Kind::Json || text.contains("\":"));
    match literal.kind {
        _ if has_placeholder(text, scope) && literal.kind != Kind::Fence
            || unread_json && nature != Nature::Text =>
        {
            None
        }
        Kind::Fence => Some(Test::Lines(
            text.trim_matches('\n')
                .lines()
                .map(|line| line.trim_end().to_owned())
                .collect(),
        )),
        Kind::Quote => Some(Test::String(text.clone())),
        _ if nature == Nature::Field
            && text.len() > 1
            && text.starts_with('\'')
            && text.ends_with('\'') =>
        {
            Some(Test::String(text[1..text.len() - 1].into()))
        }
        _ => Some(Test::Equals(
            text.strip_prefix('“')
                .and_then(|rest| rest.strip_suffix('”'))
                .map_or(text.clone(), |inner| format!("\"{inner}\"")),
        )),
    }
}

/// What follows "is": one or more alternatives.
pub fn description(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    c.eat("either");
    if c.eat("one_of :?") {
        return c
            .list(|c| alternative(c, scope, nature))
            .map(|(tests, _)| Test::join(tests, true));
    }
    let mut tests = vec![c.attempt(|c| alternative(c, scope, nature))?];
    while let Some(next) = c.attempt(|c| {
        c.need("or|nor")
            .and_then(|()| alternative(c, scope, nature))
            .filter(|_| c.at_list_boundary())
    }) {
        tests.push(next);
    }
    Some(Test::join(tests, true))
}

fn alternative(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    c.eat("exactly|equal_to|set_to|just");
    c.eat(":");
    if let Some(test) = comparison(c) {
        return Some(test);
    }
    c.attempt(|c| {
        c.need("the string|text|value|number|literal|json")
            .filter(|()| c.peek().is_some_and(|token| token.kind != Kind::Word))
    });
    if let Some(literal) = c.literal() {
        return equality(&literal, scope, nature);
    }
    if let Some(word) = c.choose(&[("true", "true"), ("false", "false")]) {
        return Some(Test::Equals(word.into()));
    }
    c.attempt(|c| typed(c, scope, nature))
        .or_else(|| c.number().map(Test::is))
}

/// "a non-empty JSON array of 2 elements", "an integer ≥ 1", "empty".
pub fn typed(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    c.eat("a|an|of_type");
    let mut tests = Vec::new();
    c.eat("valid");
    tests.extend(c.choose(&[
        ("non-empty|nonempty|not_empty", Test::Empty.negated()),
        ("empty|blank", Test::Empty),
        ("non-null|not_null", Test::Type(Type::Null).negated()),
        ("positive", Test::Compare(Order::More, 0.0)),
        ("non-negative", Test::Compare(Order::AtLeast, 0.0)),
    ]));
    let json = c.eat("json");
    let Some(kind) = type_name(c).or(json.then_some(Type::Json)) else {
        return tests.pop();
    };
    if nature == Nature::Text && matches!(kind, Type::Array | Type::Object) && !json {
        return None;
    }
    tests.insert(0, Test::Type(kind));
    let nested = |c: &mut Cursor| match kind {
        Type::Array if c.eat("of|with|containing") => c.attempt(length).or_else(|| {
            let element = c.take(|token| {
                json::type_named(token.text.strip_suffix('s')?).filter(|_| token.kind == Kind::Word)
            })?;
            let fields = c.attempt(|c| {
                c.need(",_each|each? with")
                    .and_then(|()| field::fields(c, scope))
            });
            let test = Test::join(
                [Test::Type(element)].into_iter().chain(fields).collect(),
                false,
            );
            Some(Test::Each {
                test: Box::new(test),
                if_any: false,
            })
        }),
        Type::Object | Type::Json if c.eat("with|containing|having") => field::fields(c, scope),
        Type::Number | Type::Integer => comparison(c),
        _ => c
            .literal()
            .and_then(|literal| equality(&literal, scope, Nature::Field)),
    };
    tests.extend(c.attempt(nested));
    Some(Test::join(tests, false))
}

pub fn type_name(c: &mut Cursor) -> Option<Type> {
    let kind = if c.eat("iso_8601|rfc_3339") {
        Type::Timestamp
    } else {
        c.take(|token| {
            json::type_named(&token.text)
                .filter(|kind| token.kind == Kind::Word && *kind != Type::Json)
        })?
    };
    match kind {
        Type::Timestamp => c.eat("timestamp|datetime? string?"),
        Type::Uuid | Type::Date | Type::Url | Type::Email => c.eat("string|address"),
        _ => false,
    };
    Some(kind)
}

/// "3 elements", "a length of at least 1".
pub fn length(c: &mut Cursor) -> Option<Test> {
    let (test, of_list) = match c.eat("a? length of?") {
        true => (bound(c)?, false),
        false => (
            amount(c)?,
            c.eat(ELEMENTS) || c.need("characters|chars").map(|()| false)?,
        ),
    };
    let test = Test::Length(Box::new(test));
    Some(if of_list {
        Test::All(
            vec![Type::Array]
                .into_iter()
                .map(Test::Type)
                .chain([test])
                .collect(),
        )
    } else {
        test
    })
}

/// What follows "has".
fn possession(c: &mut Cursor, scope: &Scope, nature: Nature, negated: bool) -> Option<Test> {
    if let Some(test) = c.attempt(length).filter(|_| nature != Nature::Text) {
        return Some(test);
    }
    if nature == Nature::Text {
        return None;
    }
    if c.eat("the? shape|form") {
        return json::pattern(&c.literal()?.text, scope, false);
    }
    // `negated` is applied by the caller, to the opposite of what is returned here.
    match negated != c.eat("no") {
        true => field::absent(c).map(|test| negate_if(negated, test)),
        false => field::fields(c, scope).filter(|_| !negated),
    }
}

/// What follows "contains".
fn containment(c: &mut Cursor, scope: &Scope, nature: Nature, negated: bool) -> Option<Test> {
    let negated = negated != c.eat("no|neither|none_of");
    let any = c.eat("either|one_of|any_of");
    c.eat("both|all_of");
    // "all three lines:" only announces the list that follows.
    c.attempt(|c| {
        c.need("all|these")
            .and_then(|()| c.number())
            .and_then(|_| c.need("lines"))?;
        c.attempt(|c| c.need("of the").and_then(|()| c.word()));
        c.need(":|—")
    });
    c.eat(":");
    if nature != Nature::Text {
        if let Some(test) = c.attempt(length) {
            return Some(negate_if(negated, test));
        }
        let start = *c;
        let read = |c: &mut Cursor| {
            if negated {
                field::absent(c)
            } else {
                field::fields(c, scope)
            }
        };
        if let Some(test) = c.attempt(read) {
            // A name alone is text to look for, unless something says that it is a field.
            let explicit = start.finds(
                c.at,
                "(|=|field|fields|key|keys|property|properties|at_minimum|at_least|object_with",
            );
            if !any && (explicit || nature == Nature::Document && !negated) {
                return Some(test);
            }
            *c = start;
        }
    }
    if let Some(test) = c
        .attempt(|c| in_order(c, scope))
        .filter(|_| !negated && !any)
    {
        return Some(test);
    }
    let (tests, alternatives) = c.list(|c| {
        c.eat(
            "the|a|an? exact|literal? string|text|line|lines|word|words|phrase|substring|message?",
        );
        let literal = c.literal()?;
        contains(&literal, scope, nature)
    })?;
    Some(negate_if(
        negated,
        Test::join(tests, alternatives || any || negated),
    ))
}

/// "`a`, then `b`", "`a` followed by `b`".
fn in_order(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let part = |c: &mut Cursor| {
        c.eat("the");
        let words = text(c, scope)?;
        c.eat("line");
        Some(
            words
                .strip_suffix("...")
                .map_or(words.clone(), str::to_owned),
        )
    };
    let mut parts = vec![part(c)?];
    while let Some(next) = c.attempt(|c| c.need(",? then|followed_by").and_then(|()| part(c))) {
        parts.push(next);
    }
    let escaped: Vec<String> = parts.iter().map(|part| regex::escape(part)).collect();
    (parts.len() > 1
        && parts
            .iter()
            .all(|part| !part.contains('<') && !part.contains("...")))
    .then(|| Test::Regex(escaped.join("(?s:.*)")))
}

fn contains(literal: &Literal, scope: &Scope, nature: Nature) -> Option<Test> {
    let text = &literal.text;
    if literal.kind == Kind::Fence && json::pattern(text, scope, true).is_none() {
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .flat_map(|line| ["...", line]);
        return Some(Test::Lines(
            lines.chain(["..."]).map(str::to_owned).collect(),
        ))
        .filter(|_| !text.trim_matches(['.', '\n', ' ']).is_empty());
    }
    if nature != Nature::Text && !scope.is_source() && literal.kind != Kind::Quote {
        let fragment = || {
            json::fragment(text, scope).filter(|_| text.starts_with('"') || scope.has_response())
        };
        if let Some(pattern) = json::pattern(text, scope, true).or_else(fragment) {
            return Some(Test::Any(vec![
                Test::Somewhere(Box::new(pattern)),
                Test::Words(text.clone()),
            ]));
        }
    }
    let field = crate::plan::model::value::path(text)
        .filter(|path| path.len() > 1 && nature == Nature::Either && scope.has_response());
    let present = field.map(|path| Test::Somewhere(Box::new(Test::Type(Type::Json).at(path))));
    let tests = [Test::Contains(text.clone())]
        .into_iter()
        .chain(present)
        .collect();
    (!text.trim().is_empty() && !has_placeholder(text, scope)).then(|| Test::join(tests, true))
}

/// What follows "matches": a regex if it says so or looks like one, and otherwise a literal.
fn matching(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    let announced = c.eat("the? regex|regexp|regular_expression|pattern");
    let literal = c.literal().or_else(|| {
        c.target().map(|text| Literal {
            text: text.into(),
            kind: Kind::Code,
        })
    })?;
    let text = literal.text.as_str();
    let slashed = text.strip_prefix('/').and_then(|rest| {
        rest.strip_suffix('/')
            .map(str::to_owned)
            .or(rest.strip_suffix("/i").map(|rest| format!("(?i){rest}")))
    });
    if announced || slashed.is_some() || text.starts_with('^') || text.ends_with('$') {
        let pattern = slashed.unwrap_or_else(|| text.to_owned());
        return regex::Regex::new(&pattern)
            .is_ok()
            .then_some(Test::Regex(pattern));
    }
    // Whether `a.*b` is meant as it stands is anyone's guess.
    if ["\\", ".*", ".+", "]+", "]*", "]{"]
        .iter()
        .any(|sign| text.contains(sign))
    {
        return None;
    }
    if scope.is_source() && nature != Nature::Field {
        contains(&literal, scope, nature)
    } else {
        equality(&literal, scope, nature)
    }
}
