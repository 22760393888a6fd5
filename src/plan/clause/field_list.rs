//! Several fields in a row, each with what is said of it.

use super::field::{NOUN, PRESENT, in_brackets, may_be_adjective, named};
use super::predicate::{Nature, description, type_name, typed};
use super::{Scope, bound, json};
use crate::plan::model::value::{self, Path, Segment, Test, Type};
use crate::plan::words::{Cursor, Kind};

/// Where a field in a list is described.
#[derive(Clone, Copy)]
enum Described {
    Not,
    /// Not, but it has an article of its own.
    Alone,
    Before,
    After,
    /// In brackets or with a sign, so that it is about this field alone.
    Closely,
}

/// "`id` (integer), `name` = `"x"` and `"state": "open"`".
pub fn fields(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    c.eat("at_minimum|at_least");
    c.eat("the? json? fields|keys|properties");
    c.eat(":");
    let list = c.list(|c| {
        let whole = c
            .attempt(|c| fields_in_span(c, scope))
            .or_else(|| c.attempt(|c| nested_object(c, scope)));
        whole
            .map(|test| (test, Described::Closely))
            .or_else(|| described_field(c, scope))
    })?;
    c.eat(NOUN);
    let (tests, manners): (Vec<Test>, Vec<Described>) = list.items.into_iter().unzip();
    // In "numeric `a` and `b`" or "`a` and `b` not null", the words may be about both.
    let is_shared = manners.windows(2).any(|pair| {
        matches!(
            pair,
            [Described::Before, Described::Not]
                | [Described::Not | Described::Alone, Described::After]
        )
    });
    if is_shared {
        None
    } else {
        Some(Test::join(tests, list.is_choice))
    }
}

fn fields_in_span(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let span = c.code()?;
    if let Some(test) =
        json::fragment(span, scope).or_else(|| json::pattern(span, scope, json::Fit::Part))
    {
        return Some(test);
    }
    let paths: Vec<Path> = span.split(", ").map(value::path).collect::<Option<_>>()?;
    if paths.len() < 2 {
        return None;
    }
    Some(Test::All(
        paths.into_iter().map(|path| PRESENT.at(path)).collect(),
    ))
}

/// "a task object with no `agentId`".
fn nested_object(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let path = value::path(c.after("a|an", Cursor::name)?)?;
    c.need("object with")?;
    let inner = if c.eat("no") {
        absent(c)?
    } else {
        fields(c, scope)?
    };
    Some(Test::All(vec![Test::Type(Type::Object), inner]).at(path))
}

/// "a non-empty `name`", "an integer `id`", "`id` (integer)", "`state` set to `open`".
fn described_field(c: &mut Cursor, scope: &Scope) -> Option<(Test, Described)> {
    let has_article = c.sees("a|an|the");
    let is_thing = c.sees("a|an");
    let before = c
        .attempt(|c| typed(c, scope, Nature::Text).filter(|_| c.sees_kind(Kind::Code)))
        .or_else(|| {
            c.after("a|an?", |c| {
                type_name(c)
                    .map(Test::Type)
                    .filter(|_| c.sees_kind(Kind::Code))
            })
        });
    let path = named(c).or_else(|| {
        let is_thing = c.eat("a|an|the");
        let name = c.token(Kind::Quote)?;
        value::path(name).filter(|_| !is_thing || c.sees("of|equal_to|set_to"))
    })?;
    let is_close = c.sees("(|=|:") || has_article;
    let after = in_brackets(c, scope)
        .or_else(|| {
            c.after("=|:|of|equal_to|set_to|with_value|with_the_value", |c| {
                description(c, scope, Nature::Field)
            })
        })
        .or_else(|| c.after("with|as?", |c| typed(c, scope, Nature::Field)))
        .or_else(|| c.attempt(|c| value_beside(c, scope, &path)));
    let described = match (&before, &after) {
        (Some(_), _) => Described::Before,
        (None, None) if has_article => Described::Alone,
        _ if is_close => Described::Closely,
        (None, Some(_)) => Described::After,
        (None, None) => Described::Not,
    };
    let tests: Vec<Test> = before.into_iter().chain(after).collect();
    // "A `token`" is something, where "a `token` field" may be null.
    let test = if tests.is_empty() && is_thing && !c.follows(NOUN) {
        Test::Type(Type::Null).negated()
    } else if tests.is_empty() {
        PRESENT
    } else {
        Test::join(tests, false)
    };
    Some((test.at(path), described))
}

/// A value with no verb before it: "`name` "Ada"", "`open` as false", "a `year` below 1900".
fn value_beside(c: &mut Cursor, scope: &Scope, path: &Path) -> Option<Test> {
    if let Some(test) = bound::comparison(c) {
        return Some(test).filter(|_| c.at_list_boundary());
    }
    // "`status` 404" may be that of the response.
    let is_status = matches!(&path[..], [Segment::Key(key)] if key == "status" || key == "code");
    let is_number = c
        .peek()?
        .text
        .starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let is_value = c.eat("as|still")
        || c.sees_kind(Kind::Quote)
        || c.sees("true|false")
        || c.sees_kind(Kind::Word) && is_number && !is_status;
    // In "`id` as `ORDER`", the second is a name.
    let is_name = c
        .look(Cursor::code)
        .is_some_and(|span| serde_json::from_str::<serde_json::Value>(span).is_err());
    if !is_value || is_name {
        return None;
    }
    let test = description(c, scope, Nature::Field)?;
    // In "`tags` "a" and "b"", they are elements.
    let goes_on = c
        .look(|c| c.after("and|,", |c| c.token(Kind::Quote)))
        .is_some();
    Some(test).filter(|_| c.at_list_boundary() && !goes_on)
}

/// The fields after "has no".
pub fn absent(c: &mut Cursor) -> Option<Test> {
    let paths = c
        .list(|c| if may_be_adjective(*c) { None } else { named(c) })?
        .items;
    c.eat(NOUN);
    Some(Test::join(
        paths.into_iter().map(Test::Lacks).collect(),
        false,
    ))
}
