//! What must not be there is looked for in every sense that its author may have meant. Taken only
//! letter for letter, "does not contain `"a": 1`" could never fail on `{"a":1}`.

use std::sync::LazyLock;

use regex::Regex;

use super::content::Value;
use super::{escapes, shape, words};
use crate::plan::model::enumeration;
use crate::plan::model::json::Json;
use crate::plan::model::value::{Segment, Test, path};

pub fn may_contain(value: Value, part: &str, folds_case: bool) -> bool {
    let text = match value {
        Value::Json(Json::Array(items)) if items.iter().all(|item| !item.is_container()) => {
            return items.iter().any(|item| may_equal(Value::Json(item), part));
        }
        Value::Json(Json::String(text)) => text.clone(),
        other => other.show(),
    };
    let drops_spaces = part.contains("\":");
    let text = tidy(&text, folds_case, drops_spaces);
    has_field(value, part)
        || text.contains(&tidy(part, folds_case, drops_spaces))
        || alternatives(part).any(|pattern| fits(&text, &tidy(pattern, folds_case, drops_spaces)))
}

/// Whether the value holds what a literal may stand for: one member of a list, the JSON of
/// `a: b`, or anything in the place of `*`, `<key>`, `xxx`, `.x` or a lone `N`. `\r` and its like
/// may be the character.
pub fn may_stand_for(value: Value, written: &str) -> bool {
    static WILDCARD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([\w=.-])\*|([=:] ?|\w )<[\w -]+>|([=_-])(?i:xxx+)|(\d\.)x\b|( )N\b")
            .expect("it is valid")
    });
    let controls = escapes::controls(written);
    if controls != written && value.string().is_some_and(|text| text.contains(&controls)) {
        return true;
    }
    let text = value.show();
    if has_member(value, &text, written) {
        return true;
    }
    if let Some((key, field)) = written.split_once([':', '=']) {
        let pair = format!("\"{}\":\"{}\"", key.trim(), field.trim());
        if tidy(&text, false, true).contains(&pair) {
            return true;
        }
    }
    written.contains(['*', '<', 'x', 'X', 'N'])
        && fits(&text, &WILDCARD.replace_all(written, "$1$2$3$4$5..."))
}

/// Whether the value, which shows as `text`, holds one member of what may be a list.
fn has_member(value: Value, text: &str, written: &str) -> bool {
    // Beside a real array, `["a", "b"]` is one too.
    let is_flat_array = matches!(
        value.json(),
        Some(Json::Array(items)) if !items.iter().any(Json::is_container)
    );
    if is_flat_array && written.starts_with('[') {
        return false;
    }
    enumeration::members(written)
        .iter()
        .any(|member| words::mentions(text, member, false) || has_field(value, member))
}

/// Whether some text is a path such as `user.id`, which the value has at any depth.
fn has_field(value: Value, written: &str) -> bool {
    let Some(path) = path(written).filter(|path| path.len() > 1) else {
        return false;
    };
    let json = value.json();
    json.is_some_and(|json| shape::anywhere(json, &mut |inner| shape::reaches(inner, &path)))
}

/// Whether a text starts or ends, as `test` says, with one member of what may be a list.
pub fn is_edged_by_member(text: &str, test: &Test) -> bool {
    let text = text.trim();
    match test {
        Test::StartsWith(start) => enumeration::members(start)
            .iter()
            .any(|own| text.starts_with(own)),
        Test::EndsWith(end) => enumeration::members(end)
            .iter()
            .any(|own| text.ends_with(own)),
        _ => false,
    }
}

/// In `body.role`, the first name may be the response itself.
pub fn past_the_response(mut path: &[Segment]) -> &[Segment] {
    while let [Segment::Key(first), rest @ ..] = path
        && !rest.is_empty()
        && matches!(first.as_str(), "body" | "response")
    {
        path = rest;
    }
    path
}

fn tidy(text: &str, folds_case: bool, drops_spaces: bool) -> String {
    let text = if folds_case {
        text.to_lowercase()
    } else {
        text.to_owned()
    };
    if drops_spaces {
        text.split_whitespace().collect()
    } else {
        text
    }
}

/// `a|b` as a regex has it; `a || b` and `a | b` are only themselves.
fn alternatives(part: &str) -> impl Iterator<Item = &str> {
    let splits = part
        .split('|')
        .all(|piece| !piece.is_empty() && piece.trim() == piece);
    // `TODO/FIXME` is no path.
    let is_shouted = part
        .split('/')
        .all(|piece| piece.len() > 2 && piece.chars().all(char::is_uppercase));
    part.split(move |c| c == '|' && splits || c == '/' && is_shouted)
        .map(|piece| piece.trim_end_matches('\\'))
}

/// Whether some line holds the pattern, in which `...`, `.*` and an empty `()` leave room for
/// anything.
fn fits(text: &str, pattern: &str) -> bool {
    let marked = pattern
        .replace("()", "(\0")
        .replace("...", "\0")
        .replace(".*", "\0")
        .replace('…', "\0");
    marked.contains(char::is_alphanumeric)
        && text
            .lines()
            .any(|line| holds_in_order(line, marked.split('\0')))
}

fn holds_in_order<'a>(line: &str, mut pieces: impl Iterator<Item = &'a str>) -> bool {
    pieces
        .try_fold(line, |rest, piece| Some(rest.split_once(piece)?.1))
        .is_some()
}

/// Equal but for quotation marks or the spelling of a constant, or to one of a list such as `a, b`.
pub fn may_equal(value: Value, written: &str) -> bool {
    let actual = bare(&value.show());
    let mut listed = written.trim_matches(['[', ']']).split([',', '|']);
    actual == bare(written) || !actual.is_empty() && listed.any(|choice| actual == bare(choice))
}
/// In "`updated` is not `created`", the second name may be a field too: of the root, or a sibling.
pub fn equals_other_field(json: &Json, field: &[Segment], test: &Test) -> bool {
    let Test::Not(denied) = test else {
        return false;
    };
    let (Test::Equals(name), Some(own)) = (&**denied, shape::follow(json, field)) else {
        return false;
    };
    let Some(other) = path(name).filter(|_| Json::parse(name).is_none()) else {
        return false;
    };
    let sibling = [&field[..field.len().saturating_sub(1)], &other].concat();
    [other, sibling]
        .iter()
        .any(|path| shape::follow(json, path).is_some_and(|found| found == own))
}

fn bare(text: &str) -> String {
    match text.trim().trim_matches(['"', '\'']) {
        constant @ ("True" | "TRUE" | "False" | "FALSE" | "NULL") => constant.to_lowercase(),
        "None" | "nil" => "null".into(),
        other => other.to_owned(),
    }
}
