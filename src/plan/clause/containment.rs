//! What follows "contains".

use super::json::{self, Fit};
use super::predicate::{Nature, has_placeholder, length, text};
use super::{Scope, field_list, list, negate_if};
use crate::plan::model::value::{self, Test, Type};
use crate::plan::words::{Cursor, Kind, Literal};

/// What a noun before some text says that the text is.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Text,
    Word,
    Line,
}

impl Unit {
    pub fn test(self, text: String) -> Test {
        match self {
            Self::Text => Test::Contains(text),
            Self::Word => Test::Words(text),
            Self::Line => Test::Line(text),
        }
    }
}

fn stated_unit(c: &mut Cursor) -> Option<Unit> {
    c.choose(&[
        ("the|a exact|literal? word|words", Unit::Word),
        ("the|a|an? exact|literal? line|lines", Unit::Line),
        (
            "the|a|an? exact|literal? string|text|phrase|substring|message",
            Unit::Text,
        ),
    ])
}
pub fn unit(c: &mut Cursor) -> Unit {
    stated_unit(c).unwrap_or(Unit::Text)
}

pub fn read(c: &mut Cursor, scope: &Scope, nature: Nature, negated: bool) -> Option<Test> {
    let negated = negated != c.eat("no|neither|none_of");
    let is_choice = c.eat("either|one_of|any_of");
    // "Does not contain both" allows either.
    let is_both = c.sees("both");
    if c.eat("both|all_of") && negated {
        return None;
    }
    c.eat(":");
    if nature != Nature::Text && !scope.is_source() {
        if !negated && let Some(test) = list::counted(c, scope, nature) {
            return Some(test);
        }
        if let Some(test) = c.attempt(length) {
            return Some(negate_if(negated, test));
        }
        if !is_choice && let Some(test) = c.attempt(|c| named_fields(c, scope, nature, negated)) {
            return Some(test);
        }
    }
    if !negated
        && !is_choice
        && let Some(test) = c.attempt(|c| in_order(c, scope, Unit::Text))
    {
        return Some(test);
    }
    // A noun holds for the rest of its list.
    let mut stated = None;
    let list = c.list(|c| {
        stated = stated_unit(c).or(stated);
        // "A `count`" is a thing of that name, which `country` is not.
        let is_thing = c.sees("a|an") && !negated && scope.has_response();
        let literal = c.after("the|a|an?", Cursor::literal)?;
        // `--all-files` is another option than `--all`.
        if !negated && stated.is_none() && literal.text.starts_with('-') && c.eat("option|flag") {
            let name = regex::escape(&literal.text);
            let meaning = format!("contains the option `{}`", literal.text);
            return Some(Test::pattern(
                format!(r"(^|[^\w-]){name}($|[^\w-])"),
                meaning,
            ));
        }
        match stated {
            None if is_thing && literal.text.chars().all(char::is_alphanumeric) => {
                Some(Test::Words(literal.text))
            }
            Some(unit) if literal.kind != Kind::Fence => {
                Some(unit.test(safe_text(&literal, scope)?))
            }
            _ => contains(&literal, scope, nature),
        }
    })?;
    let repeats = (1..list.items.len()).any(|at| list.items[..at].contains(&list.items[at]));
    if repeats || is_both && !list.is_pair() {
        return None;
    }
    Some(negate_if(
        negated,
        Test::join(list.items, list.is_choice || is_choice || negated),
    ))
}

/// A name alone is text to look for, unless something says that it is a field.
fn named_fields(c: &mut Cursor, scope: &Scope, nature: Nature, negated: bool) -> Option<Test> {
    let start = *c;
    let test = if negated {
        field_list::absent(c)?
    } else {
        field_list::fields(c, scope)?
    };
    let is_explicit = start.finds(
        c.position(),
        "(|=|field|fields|key|keys|property|properties|at_minimum|at_least|object_with",
    );
    if is_explicit || nature == Nature::Document && !negated {
        Some(test)
    } else {
        None
    }
}

/// "`a`, then `b`", "`a` followed by `b`". `unit` is what each is if no noun says.
pub fn in_order(c: &mut Cursor, scope: &Scope, unit: Unit) -> Option<Test> {
    c.eat(":");
    let mut parts = vec![in_sequence(c, scope, unit)?];
    while let Some(next) = c.after(",? and? then|followed_by prints|contains?", |c| {
        in_sequence(c, scope, unit)
    }) {
        parts.push(next);
    }
    if parts.len() < 2 {
        return None;
    }
    let (regexes, names): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let meaning = format!("contains {}", names.join(", then "));
    Some(Test::pattern(regexes.join("(?s:.*)"), meaning))
}

/// One part of a sequence, as a regex and in words.
fn in_sequence(c: &mut Cursor, scope: &Scope, unit: Unit) -> Option<(String, String)> {
    let unit = stated_unit(c).unwrap_or(unit);
    let words = text(c, scope).filter(|words| !words.contains('<') && !words.contains("..."))?;
    let escaped = regex::escape(&words);
    let regex = match unit {
        Unit::Text => escaped,
        Unit::Line => format!(r"^\s*{escaped}\s*$"),
        Unit::Word => {
            let start = if words.starts_with(char::is_alphanumeric) {
                r"\b"
            } else {
                ""
            };
            let end = if words.ends_with(char::is_alphanumeric) {
                r"\b"
            } else {
                ""
            };
            format!("{start}{escaped}{end}")
        }
    };
    let noun = if matches!(unit, Unit::Line) {
        "the line "
    } else {
        ""
    };
    Some((regex, format!("{noun}`{words}`")))
}

fn safe_text(literal: &Literal, scope: &Scope) -> Option<String> {
    if literal.text.trim().is_empty() || has_placeholder(&literal.text, scope) {
        None
    } else {
        Some(literal.text.clone())
    }
}

pub fn contains(literal: &Literal, scope: &Scope, nature: Nature) -> Option<Test> {
    let text = &literal.text;
    if literal.kind == Kind::Fence && json::pattern(text, scope, Fit::Part).is_none() {
        let mut lines = vec!["...".to_owned()];
        for line in text
            .lines()
            .map(str::trim)
            .filter(|line| !matches!(*line, "" | "..."))
        {
            lines.extend([line.to_owned(), "...".to_owned()]);
        }
        return if lines.len() > 1 {
            Some(Test::Lines(lines))
        } else {
            None
        };
    }
    if nature != Nature::Text && !scope.is_source() && literal.kind != Kind::Quote {
        let may_be_pairs = text.starts_with('"') || scope.has_response();
        let pattern = match json::pattern(text, scope, Fit::Part) {
            None if may_be_pairs => json::fragment(text, scope),
            whole => whole,
        };
        if let Some(pattern) = pattern {
            return Some(Test::Any(vec![
                Test::Somewhere(Box::new(pattern)),
                Test::Words(text.clone()),
            ]));
        }
    }
    let substring = Test::Contains(safe_text(literal, scope)?);
    match value::path(text) {
        Some(path) if path.len() > 1 && nature == Nature::Either && scope.has_response() => {
            Some(Test::Any(vec![
                substring,
                Test::Somewhere(Box::new(Test::Type(Type::Json).at(path))),
            ]))
        }
        _ => Some(substring),
    }
}
