//! Words that stand for a value, such as `<order-id>`.

use std::ops::Range;

use crate::plan::model::defaults::{SCRATCH, UNIQUE};

const TELLING: [&str; 16] = [
    "n", "count", "num", "seconds", "id", "from", "your", "token", "name", "uuid", "value", "path",
    "url", "port", "secret", "password",
];

/// Every `<name>` that is not a type parameter or an HTML element.
pub fn angles(text: &str) -> Vec<Range<usize>> {
    text.match_indices('<')
        .take(1000)
        .filter_map(|(at, _)| angle(text, at))
        .collect()
}

fn angle(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, rest) = (&text[..at], &text[at + 1..]);
    let name = &rest[..rest.find(|c: char| !c.is_alphanumeric() && !"_-. '".contains(c))?];
    let is_closed = rest[name.len()..].starts_with('>')
        && name.starts_with(char::is_alphabetic)
        && !name.ends_with(' ');
    let is_attached = before.ends_with("::")
        || before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '<' | '?'))
            && !name.contains('-');
    if !is_closed || is_attached || text.contains(&format!("</{}>", name.split(' ').next()?)) {
        return None;
    }
    Some(at..at + name.len() + 2)
}

/// Whether a name with its angle brackets can hardly be anything but a placeholder.
pub fn is_telling(angled: &str) -> bool {
    let name = &angled[1..angled.len() - 1];
    name.len() > 2 && !name.contains(char::is_lowercase)
        || name.ends_with("Id")
        || name
            .to_lowercase()
            .split(['-', '_', ' '])
            .any(|word| TELLING.contains(&word))
}

/// The placeholders in an expected value.
pub fn in_expectation(text: &str) -> Vec<&str> {
    let mut found: Vec<&str> = angles(text).into_iter().map(|range| &text[range]).collect();
    found.retain(|angled| is_telling(angled) || text.contains(&format!(": \"{angled}\"")));
    if found.is_empty() && (text.contains(" from UAT-") || text.starts_with("N ") || text == ":id")
    {
        found.push(text);
    }
    for (at, _) in text
        .match_indices('{')
        .filter(|(at, _)| !text[..*at].ends_with('$'))
    {
        let Some(length) = text[at..].find('}') else {
            break;
        };
        let name = &text[at + 1..at + length];
        if !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
            && is_telling(&text[at..=at + length])
        {
            found.push(&text[at..=at + length]);
        }
    }
    for (at, _) in text.match_indices('$') {
        let rest = &text[at + 1..];
        let after_name = rest
            .trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let length = match rest.strip_prefix('{') {
            Some(inside) => inside.find('}').map_or(0, |end| end + 2),
            None => rest.len() - after_name.len(),
        };
        if length > 1 && !rest.starts_with(|c: char| c.is_ascii_digit()) {
            found.push(&text[at..=at + length]);
        }
    }
    found
}

/// Whether a spelling is that of `$UNIQUE` or `$SCRATCH`.
pub fn is_run_variable(spelling: &str) -> bool {
    let name = spelling.strip_prefix('$').unwrap_or_default();
    [SCRATCH, UNIQUE].contains(&name.trim_matches(['{', '}']))
}
