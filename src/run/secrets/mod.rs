//! Values that must appear in no output, and the functions that remove them.

mod index;
mod names;
mod view;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError, RwLock};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use index::{Index, Reach, TELLING_START};
use view::View;

use crate::plan::model::defaults::UNIQUE;
use crate::plan::model::plan::normal;
use crate::probe::reaper::lock;
use crate::probe::{Observation, without_escapes};

pub const MARK: &str = "[redacted]";
/// A shorter value in a variable such as `SORT_KEY` is hardly a secret, and hiding it would garble
/// everything else.
const SHORTEST: usize = 4;
/// These are secrets however short.
const ALWAYS: [&str; 2] = ["UAT_AUTH_TOKEN", "UAT_TEST_PASSWORD"];
/// Far more than is ever shown of either end of a text.
const MARGIN: usize = 1 << 19;

pub struct Secrets {
    listed: Vec<String>,
    index: RwLock<Index>,
    /// Those that were not known when the run began.
    learnt: Mutex<BTreeSet<String>>,
}

/// Nearly all text is.
fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n'))
}

impl Secrets {
    pub fn new(listed: &[String], variables: impl Iterator<Item = (String, String)>) -> Self {
        let secrets = Self {
            listed: listed.iter().map(|name| normal(name)).collect(),
            index: RwLock::default(),
            learnt: Mutex::default(),
        };
        for (name, value) in variables {
            secrets.note(&name, &value);
        }
        lock(&secrets.learnt).clear();
        secrets
    }

    /// Makes a secret of a variable, and of any value that is recorded under its name.
    pub fn list(&mut self, name: &str, value: Option<String>) {
        if !["BASE_URL", "PORT", UNIQUE].contains(&name) {
            self.listed.push(normal(name));
            if let Some(value) = value {
                self.add(&value);
            }
        }
    }

    pub fn is_name_of_one(&self, name: &str) -> bool {
        names::is_secret(name) || self.listed.contains(&normal(name))
    }

    /// Adds what this process has learnt to what the other processes of its run have.
    pub fn tell(&self, all: &mut BTreeSet<String>) {
        all.extend(lock(&self.learnt).iter().cloned());
    }

    pub fn hear(&self, all: &BTreeSet<String>) {
        for value in all {
            self.insert(value, Reach::Seen);
        }
    }

    /// Keeps the value out of all later output, if its name is that of a secret. So it does
    /// with the password in a URL.
    pub fn note(&self, name: &str, value: &str) {
        if value.contains('@')
            && let Ok(url) = reqwest::Url::parse(value)
            && let Some(password) = url.password().filter(|own| !is_word(own))
        {
            self.note("password", password);
        }
        let is_plausible = value.len() >= SHORTEST && !matches!(value, "true" | "false");
        // `PASSWORD_FILE` says where a secret is.
        let is_path = || value.starts_with('/') && std::path::Path::new(value).exists();
        if names::is_secret(name) && is_plausible && !is_path()
            || ALWAYS.contains(&name)
            || self.listed.contains(&normal(name))
        {
            self.add(value);
            if name.to_lowercase().contains("cookie")
                && let Some(inner) = cookie_value(value)
            {
                self.add(inner);
            }
        }
    }

    /// Notes the secrets in what a check saw, since they may be shown again without their names.
    pub fn note_seen(&self, seen: &Observation) {
        self.note_fields(seen.json_text().unwrap_or_default());
        for request in seen.page.iter().flat_map(|page| &page.requests) {
            self.note_fields(&request.body);
        }
        let headers = seen.responses.iter().flat_map(|response| &response.headers);
        for (name, value) in headers {
            if name == "set-cookie" {
                self.add_if_telling(cookie_value(value).unwrap_or_default());
            } else if value.len() >= SHORTEST
                && value != "true"
                && names::may_hold_one(name)
                && names::is_secret_field(name)
            {
                self.insert(value, Reach::Seen);
            }
        }
    }

    pub fn note_fields(&self, text: &str) {
        for value in names::fields(text.as_bytes(), &self.listed) {
            self.add_if_telling(text.get(value).unwrap_or_default());
        }
    }

    /// A field named `password` may as well hold "required" or "is too short".
    fn add_if_telling(&self, value: &str) {
        if value.len() >= TELLING_START && !is_word(value) && !value.contains(' ') {
            self.insert(value, Reach::Seen);
        }
    }

    pub fn add(&self, value: &str) {
        let value = value.trim();
        self.insert(
            value,
            if is_word(value) {
                Reach::Seen
            } else {
                Reach::Everywhere
            },
        );
    }

    fn insert(&self, value: &str, reach: Reach) {
        lock(&self.learnt).insert(value.to_owned());
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        index.insert(value.as_bytes(), reach);
        // What looks like an escape in the value itself is resolved with those around it.
        for view in View::all(value) {
            index.insert(&view.bytes, reach);
        }
        for line in value
            .lines()
            .map(str::trim)
            .filter(|line| line.len() >= TELLING_START)
        {
            index.insert(line.as_bytes(), reach);
        }
        // Inside `user:password` it can start at any of three places in a base64 group.
        for bytes in (0..3).filter_map(|skip| value.as_bytes().get(skip..)) {
            for alphabet in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
                let encoded = alphabet.encode(&bytes[..bytes.len() / 3 * 3]);
                if encoded.len() >= TELLING_START {
                    index.insert(encoded.as_bytes(), Reach::Everywhere);
                    index.insert(encoded.replace('+', " ").as_bytes(), Reach::Everywhere);
                }
            }
        }
    }

    /// Where secrets stand in an author's words, in order.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        self.find(text, Reach::Everywhere)
    }

    fn find(&self, text: &str, reach: Reach) -> Vec<Range<usize>> {
        let index = self.index.read().unwrap_or_else(PoisonError::into_inner);
        if text.is_empty() || index.is_empty() && reach == Reach::Everywhere {
            return Vec::new();
        }
        let search = |bytes: &[u8]| {
            let mut found = index.find(bytes, reach);
            if reach == Reach::Seen {
                found.extend(names::fields(bytes, &self.listed));
            }
            found
        };
        let mut hidden = search(text.as_bytes());
        for view in View::all(text) {
            hidden.extend(
                search(&view.bytes)
                    .into_iter()
                    .map(|range| view.origin(range)),
            );
        }
        hidden.retain(|range| text.get(range.clone()).is_some());
        hidden.sort_by_key(|range| range.start);
        hidden
    }

    /// For what a check saw, which is shown without any secret at all.
    pub fn redact_seen(&self, text: &str) -> String {
        self.redact(text, Reach::Seen)
    }

    fn redact(&self, text: &str, reach: Reach) -> String {
        without(text, 0..text.len(), &self.find(text, reach))
    }

    /// Our own or an author's words, fit for any output: without control characters, and of at most
    /// `limit` characters. A secret that is an ordinary word is no secret here.
    pub fn safe(&self, text: &str, limit: usize) -> String {
        self.tidy(text, limit, Reach::Everywhere)
    }

    /// The same for what a check saw.
    pub fn safe_seen(&self, text: &str, limit: usize) -> String {
        self.tidy(text, limit, Reach::Seen)
    }

    fn tidy(&self, text: &str, limit: usize, reach: Reach) -> String {
        if text.len() <= limit && is_plain(text) {
            return self.redact(text, reach);
        }
        let text = without_escapes(shortened(text.to_owned(), limit.saturating_add(2 * MARGIN)));
        printable(&shortened(self.redact(&text, reach), limit))
    }
}

/// Such as `postgres`: a weak password that is also a word of our messages or of a specification.
fn is_word(value: &str) -> bool {
    value.len() <= 12
        && (value.bytes().all(|byte| byte.is_ascii_alphabetic())
            || value.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A cookie comes back without its attributes, and often without its name.
fn cookie_value(cookie: &str) -> Option<&str> {
    let (_, value) = cookie.split(';').next()?.split_once('=')?;
    Some(value).filter(|value| value.len() >= SHORTEST)
}

/// The start of long output says what ran, and its end says how that went.
fn shortened(mut text: String, limit: usize) -> String {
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
    text
}

/// A part of a text without the secrets in it, even those that begin or end in another part.
pub fn without(text: &str, part: Range<usize>, hidden: &[Range<usize>]) -> String {
    let mut shown = String::new();
    let mut at = part.start;
    for secret in hidden {
        if secret.end <= at || secret.start >= part.end {
            continue;
        }
        if secret.start >= at {
            shown.extend([&text[at..secret.start], MARK]);
        }
        at = secret.end.min(part.end);
    }
    shown + &text[at..part.end]
}

/// For a path or a name, which is never redacted.
pub fn printable(text: &str) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    text.replace("\r\n", "\n")
        .replace(is_unsafe_to_show, "\u{FFFD}")
}

/// XML refuses some of these, and a terminal obeys the others.
fn is_unsafe_to_show(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{FFFE}' | '\u{FFFF}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(name: &str, value: &str) -> Secrets {
        Secrets::new(&[], [(name.to_owned(), value.to_owned())].into_iter())
    }

    #[test]
    fn every_form_is_hidden() {
        let secret = "Zq9 \"é'+/%41-0123456789";
        let secrets = holding("DB_PASSWORD", secret);
        for printed in [
            secret,
            r#"Zq9 \"\u00e9'+\/%41-0123456789"#,
            r#"Zq9 \\\"é'\''+/%41-0123456789"#,
            r#"Zq9 "é'"'"'+/%41-0123456789"#,
            r#"Zq9\ \"é\'+/%41-0123456789"#,
            "Zq9%20%22%C3%A9%27%2B%2F%2541-0123456789",
            "Zq9+%22%c3%a9'%2b/%2541-0123456789",
            "Zq9 &quot;&eacute;&#x27;+/%41-0123456789",
        ] {
            assert_eq!(
                secrets.safe(&format!("<{printed}>"), 100),
                "<[redacted]>",
                "{printed}"
            );
        }
        assert_eq!(secrets.safe("Zq9 \"é'+/...", 100), "[redacted]...");
        let basic = BASE64_STANDARD_NO_PAD.encode(format!("u:{secret}"));
        assert!(secrets.safe(&basic, 100).contains(MARK));
        let long = "ab1".repeat(30);
        let mut wrapped = BASE64_STANDARD_NO_PAD.encode(&long);
        wrapped.insert(76, '\n');
        assert_eq!(holding("TOKEN", &long).safe(&wrapped, 200), MARK);
        assert_eq!(
            secrets.safe("Zq9 and 0123456789", 100),
            "Zq9 and 0123456789"
        );
    }

    #[test]
    fn text_is_redacted_before_it_is_cut() {
        let secret = "p@ss-0123456789-0123456789";
        let text = format!("{}{secret}{}", "x".repeat(10), "y".repeat(100));
        let long = holding("TOKEN", secret).safe(&text, 40);
        assert!(
            !long.contains("p@ss") && long.chars().count() <= 40,
            "{long}"
        );
    }

    #[test]
    fn fields_are_hidden_by_their_names() {
        let secrets = Secrets::new(&["pin".into()], std::iter::empty());
        for (seen, shown) in [
            (
                r#"{"a":"b","apiKey": "x\"y","c":1}"#,
                r#"{"a":"b","apiKey": "[redacted]","c":1}"#,
            ),
            (
                r#"{"tokens":["a","b"],"pin":"12"}"#,
                r#"{"tokens":[[redacted]],"pin":"[redacted]"}"#,
            ),
            (
                r#""{\"secret\":\"abc\"}""#,
                r#""{\"secret\":\"[redacted]\"}""#,
            ),
            (
                "/a?user=b&password=c+d&e=f",
                "/a?user=b&password=[redacted]&e=f",
            ),
            (r#"{"secret": {"a": "b"}}"#, r#"{"secret": {[redacted]}}"#),
            ("{ password: 'a b' }", "{ password: '[redacted]' }"),
            (
                "Set-Cookie: sid=1; HttpOnly",
                "Set-Cookie: [redacted]; HttpOnly",
            ),
        ] {
            assert_eq!(secrets.redact_seen(seen), shown);
        }
        for plain in [
            r#"{"key":"a","token_type":"Bearer","total_tokens":3}"#,
            "Bad token: expired",
            r#"curl -d '{"password": "'"$PASSWORD"'"}'"#,
        ] {
            assert_eq!(secrets.redact_seen(plain), plain);
        }
    }
}
