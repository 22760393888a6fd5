//! A value in a command is a word or a part of one, whatever characters it has.

use super::Quoting;
use crate::plan::model::script::quote;
use crate::plan::words::blank::Notation;
use crate::plan::words::is_target;

/// After these, a quoted word is a program of its own, in which a value would be syntax again.
const PROGRAMS: [&str; 12] = [
    "sh -c",
    "sh -lc",
    "sh -ec",
    "eval ",
    "ssh ",
    "python -c",
    "python3 -c",
    "node -e",
    "node -p",
    "perl -e",
    "ruby -e",
    "awk ",
];

/// How to write a value after the start of a script. Absent where no way is known to be safe.
pub fn write(value: &str, before: &str) -> Option<String> {
    let word = last_word(before);
    let content = word.trim_start_matches(['\'', '"']);
    let is_json = word.starts_with(['\'', '"']) && content.starts_with(['{', '['])
        || word.starts_with('\'') && is_jq_filter(before, word);
    let value = if is_json {
        Notation::Json.escape(value, &content.replace("\\\"", "\""))
    } else if is_target(content) && before.contains("curl ") {
        Notation::Url.escape(value, content)
    } else {
        value.to_owned()
    };
    if quote(&value) == value {
        return Some(value);
    }
    let is_nested = before.contains("<<") && !before.contains("<<<")
        || before.matches('`').count() % 2 == 1
        || word.starts_with('"') && word.matches("$(").count() > word.matches(')').count()
        || PROGRAMS.iter().any(|program| before.contains(program));
    if is_nested {
        return None;
    }
    Some(match Quoting::open_after(before) {
        None => quote(&value),
        Some('\'') => value.replace('\'', r"'\''"),
        Some(_) => value.chars().flat_map(in_double_quotes).collect(),
    })
}

fn is_jq_filter(before: &str, word: &str) -> bool {
    let earlier = &before[..before.len() - word.len()];
    let stage = earlier.rsplit('|').next().unwrap_or_default();
    stage.trim_start().starts_with("jq ") && !stage.contains("--arg")
}

fn in_double_quotes(c: char) -> impl Iterator<Item = char> {
    let escape = Some('\\').filter(|_| matches!(c, '\\' | '"' | '$' | '`'));
    escape.into_iter().chain([c])
}

/// The word that is still open at the end of a script, with its quotes.
fn last_word(script: &str) -> &str {
    let (mut quoting, mut start) = (Quoting::default(), 0);
    for (at, c) in script.char_indices() {
        quoting.advance(c);
        if quoting.open.is_none() && c.is_ascii_whitespace() {
            start = at + 1;
        }
    }
    &script[start..]
}
