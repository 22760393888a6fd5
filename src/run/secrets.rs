//! Values that must appear in no output, and the one function that removes them.

use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde_json::Value as Json;

use crate::plan::model::plan::normal;
use crate::spec::text::escape_html;

pub const MARK: &str = "[redacted]";
/// A shorter value in a variable such as `SORT_KEY` is hardly a secret, and hiding it would garble
/// everything else.
const SHORTEST: usize = 4;
/// Tools cut long values short, so a start of this length before `...` counts too.
const TELLING_START: usize = 8;

pub struct Secrets {
    listed: Vec<String>,
    /// Each value in every form in which it may be printed, longest first.
    forms: RwLock<Vec<String>>,
}

/// Nearly all text is, and this loop is quick even in an unoptimised build.
fn is_plain(text: &str) -> bool {
    let mut rest = text.as_bytes();
    while let [b' '..=b'~' | b'\n', later @ ..] = rest {
        rest = later;
    }
    rest.is_empty()
}

impl Secrets {
    pub fn new(listed: &[String], variables: impl Iterator<Item = (String, String)>) -> Self {
        let always = ["UAT_AUTH_TOKEN", "UAT_TEST_PASSWORD"].into_iter();
        let secrets = Self {
            listed: always
                .chain(listed.iter().map(String::as_str))
                .map(normal)
                .collect(),
            forms: RwLock::default(),
        };
        for (name, value) in variables {
            secrets.note(&name, &value);
        }
        secrets
    }

    /// Keeps the value out of all later output, if its name is that of a secret.
    pub fn note(&self, name: &str, value: &str) {
        let lower = name.to_lowercase();
        let telling = [
            "token",
            "password",
            "passwd",
            "secret",
            "cookie",
            "credential",
        ]
        .iter()
        .any(|word| lower.contains(word))
            || lower.split(['_', '-']).any(|word| {
                word.ends_with("key") || matches!(word, "pass" | "jwt" | "authorization")
            });
        let plausible = value.len() >= SHORTEST && !matches!(value, "true" | "false");
        if telling && plausible || self.listed.contains(&normal(name)) {
            self.add(value);
            // A cookie comes back without its attributes, and often without its name.
            if lower.contains("cookie")
                && let Some(pair) = value.split(';').next()
                && let Some((_, inner)) = pair.split_once('=')
                && inner.len() >= SHORTEST
            {
                self.add(inner);
            }
        }
    }

    /// Notes every string in a response by the name of its field.
    pub fn note_fields(&self, name: &str, json: &Json) {
        match json {
            Json::String(value) => self.note(name, value),
            Json::Array(items) => {
                for item in items {
                    self.note_fields(name, item);
                }
            }
            Json::Object(fields) => {
                for (key, field) in fields {
                    self.note_fields(key, field);
                }
            }
            _ => {}
        }
    }

    pub fn add(&self, value: &str) {
        let escaped = Json::from(value).to_string();
        let mut new = vec![
            value.trim().to_owned(),
            escaped[1..escaped.len() - 1].to_owned(),
            percent_encoded(value, "%20"),
            percent_encoded(value, "+"),
            value.replace(' ', "%20"),
        ];
        new.push(escape_html(value));
        new.extend(
            value
                .lines()
                .map(str::trim)
                .filter(|line| line.len() >= TELLING_START)
                .map(str::to_owned),
        );
        // Inside `user:password` it can start at any of three places in a base64 group.
        let groups = (0..3)
            .filter_map(|skip| value.as_bytes().get(skip..))
            .map(|bytes| &bytes[..bytes.len() / 3 * 3]);
        new.extend(
            groups
                .map(|bytes| BASE64_STANDARD_NO_PAD.encode(bytes))
                .filter(|encoded| encoded.len() >= TELLING_START),
        );
        let mut forms = self.forms.write().unwrap_or_else(PoisonError::into_inner);
        forms.extend(new.into_iter().filter(|form| !form.trim().is_empty()));
        forms.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        forms.dedup();
    }

    /// Where secrets stand in a text, in order.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        let mut hidden: Vec<Range<usize>> = Vec::new();
        for form in self
            .forms
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
        {
            let start = form.get(..TELLING_START).unwrap_or(form);
            if !text.contains(start) {
                continue;
            }
            for (at, _) in text.match_indices(start) {
                let rest = &text[at..];
                let shared = rest
                    .chars()
                    .zip(form.chars())
                    .take_while(|(a, b)| a == b)
                    .map(|(c, _)| c.len_utf8())
                    .sum();
                if shared == form.len()
                    || rest[shared..].starts_with("...")
                    || rest[shared..].starts_with('…')
                {
                    hidden.push(at..at + shared);
                }
            }
            hidden.extend(
                text.match_indices(form.as_str())
                    .map(|(at, _)| at..at + form.len()),
            );
        }
        hidden.sort_by_key(|range| range.start);
        hidden
    }

    pub fn redact(&self, text: &str) -> String {
        let (mut clean, mut at) = (String::with_capacity(text.len()), 0);
        for range in self.places(text) {
            if range.start >= at {
                clean.extend([&text[at..range.start], MARK]);
            }
            at = at.max(range.end);
        }
        clean + &text[at..]
    }

    /// Text that is safe for any output: without secrets or control characters, and of at most
    /// `limit` characters.
    pub fn safe(&self, text: &str, limit: usize) -> String {
        if text.len() <= limit && is_plain(text) {
            return self.redact(text);
        }
        let mut text = self.redact(&crate::probe::without_escapes(text.to_owned()));
        // The start of long output says what ran, and its end says how that went.
        if text.len() > limit
            && let Some((tail, _)) = text.char_indices().rev().nth(limit / 2)
            && let Some((head, _)) = text
                .char_indices()
                .nth((limit - limit / 2).saturating_sub(4))
                .filter(|(head, _)| *head < tail)
            && text[head..tail].chars().nth(3).is_some()
        {
            text.replace_range(head..tail, " … ");
        }
        if text.contains(is_unsafe_to_show) {
            text.replace("\r\n", "\n")
                .replace(is_unsafe_to_show, "\u{FFFD}")
        } else {
            text
        }
    }
}

fn percent_encoded(value: &str, space: &str) -> String {
    value
        .bytes()
        .map(|byte| match byte {
            b' ' => space.to_owned(),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).into(),
            _ => format!("%{byte:02X}"),
        })
        .collect()
}

/// XML refuses some of these, and a terminal obeys the others.
fn is_unsafe_to_show(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{FFFE}' | '\u{FFFF}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_hidden_before_text_is_cut() {
        let secret = "p@ss \"word\"-0123456789";
        let secrets = Secrets::new(
            &[],
            [
                ("DB_PASSWORD".to_owned(), secret.to_owned()),
                ("KEYBOARD".into(), "qwerty".into()),
            ]
            .into_iter(),
        );
        let basic = BASE64_STANDARD_NO_PAD.encode(format!("u:{secret}"));
        for printed in [
            secret,
            r#"p@ss \"word\"-0123456789"#,
            "p%40ss%20%22word%22-0123456789",
            "p@ss \"word\"-01...",
            &basic,
        ] {
            assert!(secrets.safe(printed, 100).contains(MARK), "{printed}");
        }
        let long = secrets.safe(
            &format!("{}{secret}{}", "x".repeat(10), "y".repeat(100)),
            40,
        );
        assert!(
            !long.contains("p@ss") && long.chars().count() <= 40,
            "{long}"
        );
        assert_eq!(secrets.safe("qwerty", 100), "qwerty");
    }
}
