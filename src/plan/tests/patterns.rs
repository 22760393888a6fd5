//! Every alternative of every pattern can match something.

use regex::Regex;

use crate::plan::words::{pattern, tokenize};

/// It has an `eat` of its own, which takes plain text.
const JSON: &str = "plan/clause/json.rs";

/// The string literals that are given to a cursor, or that list alternatives.
fn patterns(source: &str) -> Vec<String> {
    let literal = Regex::new(
        r#"(?s)'"'|'\\"'|(\.(?:eat|need|sees|follows|after)\(\s*|\.finds\(\s*\w+,\s*)?(r?)"((?:[^"\\]|\\.)*)""#,
    ).unwrap();
    let continuation = Regex::new(r"\\\n\s*").unwrap();
    let alternatives = Regex::new(r"[a-z]\|[a-z]").unwrap();
    let mut patterns = Vec::new();
    for parts in literal.captures_iter(source) {
        let Some(text) = parts.get(3) else { continue };
        if parts.get(1).is_some() || parts[2].is_empty() && alternatives.is_match(text.as_str()) {
            patterns.push(continuation.replace_all(text.as_str(), "").into_owned());
        }
    }
    patterns
}

/// The alternatives that no text is split into, or that an earlier one always takes first.
fn dead(pattern: &str) -> Vec<String> {
    let mut dead = Vec::new();
    for slot in pattern.split(' ') {
        let alternatives = pattern::alternatives(slot);
        for (index, words) in alternatives.iter().enumerate() {
            let keys: Vec<u64> = words.iter().map(|word| pattern::key(word)).collect();
            // Within a sentence, since a mark at either end of one may be read differently.
            let tokens = tokenize(&format!("x {} x", words.join(" ")));
            let is_written = tokens[1..tokens.len() - 1]
                .iter()
                .map(|token| token.key)
                .eq(keys);
            let is_shadowed = alternatives[..index]
                .iter()
                .any(|earlier| words.starts_with(earlier));
            if !is_written || is_shadowed {
                dead.push(words.join("_"));
            }
        }
    }
    dead
}

#[test]
fn no_alternative_is_dead() {
    let mut count = 0;
    let mut found = Vec::new();
    for (path, text) in super::sources() {
        if !path.starts_with("plan/") || path.starts_with("plan/shell/") || path == JSON {
            continue;
        }
        for pattern in patterns(&text) {
            count += 1;
            for alternative in dead(&pattern) {
                found.push(format!("{path}: `{alternative}` in \"{pattern}\""));
            }
        }
    }
    assert!(count > 300, "only {count} patterns were found");
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_kind_of_dead_alternative_is_found() {
    assert_eq!(
        dead("is|is_not a|a Upper|>=|fine?"),
        ["is_not", "a", "Upper", ">="]
    );
}
