//! A value in a command is a word or a part of one, whatever characters it has.

use super::Quoting;
use crate::plan::model::script::quote;
use crate::plan::words::blank::Notation;
use crate::plan::words::is_target;

/// Signs that a script hands its words to something that reads them as a program or a sum, in which
/// a value would be syntax again.
const EVALUATORS: &str = "sh -c|sh -lc|sh -ec|eval |ssh |trap |xargs |let |((|[[|$[|$'|${!|\
    python -c|python3 -c|node -e|node -p|perl -e|ruby -e|awk |sed |<<";
const INTERPRETERS: [&str; 9] = [
    "sh", "bash", "zsh", "python", "python3", "node", "perl", "ruby", "source",
];

/// How to write a value at a place in a script. Absent where no way is known to be safe.
pub fn write(value: &str, script: &str, at: usize) -> Option<String> {
    let before = &script[..at];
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
    let is_nested = evaluates(script)
        || before.matches('`').count() % 2 == 1
        || word.starts_with('"') && word.matches("$(").count() > word.matches(')').count();
    if is_nested {
        return None;
    }
    Some(match Quoting::open_after(before) {
        None => quote(&value),
        Some('\'') => value.replace('\'', r"'\''"),
        Some(_) => value.chars().flat_map(in_double_quotes).collect(),
    })
}

fn evaluates(script: &str) -> bool {
    let script = script.replace("<<<", "");
    let starts_word = |at: usize| !script[..at].ends_with(char::is_alphanumeric);
    let has_sign = EVALUATORS.split('|').any(|sign| {
        let mut places = script.match_indices(sign);
        places.any(|(at, _)| starts_word(at) || !sign.ends_with(' '))
    });
    let mut stages = script.split('|').skip(1).map(str::split_whitespace);
    has_sign
        || stages.any(|mut words| {
            words
                .next()
                .is_some_and(|name| INTERPRETERS.contains(&name))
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
