//! The signs of a placeholder in a function's body.

use std::ops::Range;

use super::function::Body;
use crate::probe::code::Language;
use crate::spec::text::one_line;

const CALLS: [&str; 4] = [
    "todo!",
    "unimplemented!",
    "NotImplementedError",
    "notImplemented(",
];
const EMPTY: [&str; 7] = [
    "",
    "pass",
    "...",
    "return",
    "return null",
    "return undefined",
    "return None",
];

/// Its offset in the file, and what it is.
type Sign = (usize, String);

pub fn first(body: &Body) -> Option<Sign> {
    called(body)
        .or_else(|| thrown(body))
        .or_else(|| commented(body))
        .or_else(|| empty(body))
}

fn called(body: &Body) -> Option<Sign> {
    let bare = &body.code.bare[body.range.clone()];
    CALLS.iter().find_map(|call| {
        let at = bare
            .find(call)
            .filter(|at| !bare[..*at].trim_end().ends_with("except"))?;
        Some((
            body.range.start + at,
            format!("`{}`", call.trim_end_matches('(')),
        ))
    })
}

fn thrown(body: &Body) -> Option<Sign> {
    let code = body.code;
    inside(body, &code.strings).find_map(|string| {
        let text = code.text[string.clone()].to_lowercase();
        let before = code.bare[..string.start].rsplit('\n').next()?;
        let raises = ["throw ", "panic", "raise "]
            .iter()
            .any(|word| before.contains(word));
        let admits = ["not implemented", "not yet implemented", "unimplemented"]
            .iter()
            .any(|words| text.contains(words));
        if !raises || !admits {
            return None;
        }
        Some((string.start, "\"not implemented\"".to_owned()))
    })
}

fn commented(body: &Body) -> Option<Sign> {
    inside(body, &body.code.comments).find_map(|comment| {
        let text = body.code.text[comment.clone()].trim_start_matches(['/', '*', '#', ' ']);
        let marker = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|word| matches!(*word, "TODO" | "FIXME" | "HACK"));
        let lower = text.to_lowercase();
        let placeholder = ["stub", "implement this"].into_iter().find(|words| {
            lower
                .strip_prefix(words)
                .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        });
        Some((
            comment.start,
            format!("{} comment", marker.or(placeholder)?),
        ))
    })
}

fn empty(body: &Body) -> Option<Sign> {
    let mut statements = &body.code.bare[body.range.clone()];
    // A Python docstring is no statement.
    if body.code.language == Language::Python {
        statements = statements.trim().trim_start_matches(['"', '\'', ' ', '\n']);
    }
    if !EMPTY.contains(&one_line(statements).trim_end_matches(';')) {
        return None;
    }
    Some((body.range.start, "empty body".to_owned()))
}

fn inside<'a>(body: &Body, parts: &'a [Range<usize>]) -> impl Iterator<Item = &'a Range<usize>> {
    parts.iter().filter(|part| body.range.contains(&part.start))
}
