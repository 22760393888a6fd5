//! Text as its reader gets it, once JSON's or HTML's escapes are resolved.

use std::sync::LazyLock;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use regex::{Captures, Regex};

use crate::plan::model::json::Json;

/// Absent if nothing is escaped. `sought` is what will be looked for in it.
pub fn resolve(text: &str, sought: &str) -> Option<String> {
    if !text.contains(['\\', '&', '\0', '\u{A0}']) {
        return None;
    }
    // Whoever asks about markup wants to know whether it was escaped.
    let is_markup = is_markup(sought);
    let mut plain = text.to_owned();
    if !is_markup || Json::parse(text).is_some() {
        // JSON may hold JSON in a string.
        plain = json(&json(&plain));
    }
    if !is_markup {
        plain = html(&plain);
    }
    // UTF-16 that has no mark is valid UTF-8, with a zero byte beside each letter.
    Some(plain.replace('\0', "")).filter(|plain| plain != text)
}

/// Text with its accents written as those of `sought` are: joined to their letters, or apart.
pub fn accented_like(text: &str, sought: &str) -> String {
    let composer = ComposingNormalizerBorrowed::new_nfc();
    if composer.is_normalized(sought) {
        composer.normalize(text).into_owned()
    } else {
        DecomposingNormalizerBorrowed::new_nfd()
            .normalize(text)
            .into_owned()
    }
}

pub fn json(text: &str) -> String {
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(\\u[0-9a-fA-F]{4}|\\["\\/nrt])+"#).expect("it is valid"));
    if !text.contains('\\') {
        return text.to_owned();
    }
    let resolved = ESCAPES.replace_all(text, |run: &Captures| {
        serde_json::from_str(&format!("\"{}\"", &run[0])).unwrap_or_else(|_| run[0].to_owned())
    });
    resolved.into_owned()
}

fn html(text: &str) -> String {
    html_escape::decode_html_entities(text).replace('\u{A0}', " ")
}

/// The ways in which people write the escape character.
const ESCAPE: [&str; 7] = [
    r"\x1b", r"\x1B", r"\033", r"\u001b", r"\u001B", r"\e[", "^[[",
];

/// Whether a text or pattern is about a terminal's escape sequences: `\x1b\[`, or `[31m`.
pub fn names_a_sequence(sought: &str) -> bool {
    let is_colour = |rest: &str| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        after.len() < rest.len() && after.starts_with('m') && !after[1..].starts_with(['s', ']'])
    };
    ESCAPE.iter().any(|spelling| sought.contains(spelling))
        || sought.split('[').skip(1).any(is_colour)
}

/// The control characters that a literal such as `\r\n` may stand for.
pub fn controls(written: &str) -> String {
    let mut meant = written.to_owned();
    for spelling in ESCAPE {
        meant = meant.replace(
            spelling,
            if spelling.ends_with('[') {
                "\x1b["
            } else {
                "\x1b"
            },
        );
    }
    meant
        .replace(r"\r", "\r")
        .replace(r"\n", "\n")
        .replace(r"\t", "\t")
        .replace(r"\0", "\0")
}

/// A tag, or an attribute's value.
fn is_markup(text: &str) -> bool {
    let mut after_brackets = text.split('<').skip(1);
    after_brackets.any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/'))
        || text.contains("=\"")
        || text.contains("='")
}
