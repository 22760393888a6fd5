//! The names that mark a value as a secret, and such values in a text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::plan::model::plan::normal;

const TELLING: [&str; 9] = [
    "token",
    "password",
    "passwd",
    "passphrase",
    "secret",
    "cookie",
    "credential",
    "authorization",
    "jwt",
];

/// A quick test of text in lower case, which most text fails.
pub fn may_hold_one(text: &str) -> bool {
    text.contains("key") || TELLING.iter().any(|word| text.contains(word))
}

/// For a variable or a capture, whose author chose the name.
pub fn is_secret(name: &str) -> bool {
    let lower = name.to_lowercase();
    may_hold_one(&lower)
        || lower != "pwd"
            && lower
                .split(['_', '-'])
                .any(|word| matches!(word, "pass" | "pw" | "pwd"))
}

/// For a field, where `key` and `token_type` are everyday data.
pub fn is_secret_field(name: &str) -> bool {
    const KEYS: [&str; 9] = [
        "api",
        "access",
        "private",
        "signing",
        "session",
        "license",
        "encryption",
        "auth",
        "master",
    ];
    const ABOUT: [&str; 9] = [
        "type",
        "url",
        "uri",
        "endpoint",
        "name",
        "id",
        "expiry",
        "expiresat",
        "expiresin",
    ];
    let name = normal(name);
    let is_key = name
        .split_once("key")
        .is_some_and(|(kind, _)| KEYS.iter().any(|word| kind.ends_with(word)));
    (is_key || TELLING.iter().any(|word| name.contains(word)))
        && !ABOUT.iter().any(|word| name.ends_with(word))
}

/// The values of JSON fields, form fields and headers that are named like a secret, or are
/// `listed`.
pub fn fields(text: &[u8], listed: &[String]) -> Vec<Range<usize>> {
    static FIELDS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r#"["`]([^"`\n]{1,80})["`]\s*:\s*(?:"((?:[^"\\]|\\.)+)|[\[{]\s*("[^\]}]*))"#,
            r"([\w-]{1,80})'?\s*:\s*'((?:[^'\\]|\\.)+)",
            r#"([\w-]{1,80})=([^\s&;"'<]+)"#,
            r"(?im)^[<> ]*((?:set-)?cookie|authorization|x-[\w-]+): *([^;\r\n]+)",
        ]
        .map(|pattern| Regex::new(&format!("(?-u){pattern}")).expect("it is valid"))
    });
    if listed.is_empty() && !may_hold_one(&String::from_utf8_lossy(text).to_ascii_lowercase()) {
        return Vec::new();
    }
    let mut values = Vec::new();
    for regex in FIELDS.iter() {
        let mut from = 0;
        while let Some(field) = regex.captures_at(text, from) {
            let name = String::from_utf8_lossy(&field[1]);
            let Some(value) = field.get(2).or(field.get(3)) else {
                break;
            };
            // In a command, a quote may end here to let a variable in.
            let is_variable = text[value.start()..].starts_with(b"'\"$");
            if !is_variable && (is_secret_field(&name) || listed.contains(&normal(&name))) {
                values.push(value.range());
                from = value.end();
            } else {
                // A value may hold fields of its own.
                from = field.get(1).map_or(value.end(), |name| name.end() + 1);
            }
        }
    }
    values
}
