//! Values in the place of `<blanks>`. A value is one token or a part of one, so it never adds words
//! to a sentence, and it is escaped for the notation that it stands in.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::lexicon::METHODS;
use super::token::{Kind, Token, is_target};
use crate::plan::model::json::Json;
use crate::plan::model::number::Number;
use crate::spec::call::{Blank, Call};

/// What could end a value in a URL or a form. `$` and braces stay, since they may name a variable.
const DELIMITERS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'/')
    .remove(b':')
    .remove(b'@')
    .remove(b'$')
    .remove(b'{')
    .remove(b'}');

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Text,
    Json,
    Url,
    Regex,
}

impl Notation {
    /// The notation that some text shows by itself.
    pub fn of(text: &str, call: &Call) -> Self {
        let text = text.trim_start();
        let has_method = text
            .split_once(' ')
            .is_some_and(|(first, _)| METHODS.contains(&first));
        let is_query = !text.contains(' ') && (text.contains('?') || text.contains('&'));
        if has_method && !text.contains('\n') || is_query && text.contains('=') {
            Self::Url
        } else if text.starts_with(['{', '"']) && text.contains('"') || is_json_list(text, call) {
            Self::Json
        } else {
            Self::Text
        }
    }

    /// A value as it has to be written after `before`.
    pub fn escape(self, value: &str, before: &str) -> String {
        match self {
            Self::Text => value.to_owned(),
            Self::Regex => regex::escape(value),
            // The value is the address itself.
            Self::Url if before.is_empty() || before.ends_with(' ') => value.replace(' ', "%20"),
            Self::Url => utf8_percent_encode(value, DELIMITERS).to_string(),
            Self::Json => {
                let string = serde_json::Value::from(value).to_string();
                if is_in_string(before) {
                    string[1..string.len() - 1].to_owned()
                } else if Json::parse(value).is_some() {
                    value.to_owned()
                } else {
                    string
                }
            }
        }
    }
}

/// `[<a>, 2]`, and not `[<level>] ready`.
fn is_json_list(text: &str, call: &Call) -> bool {
    text.starts_with('[') && Json::parse(&replace(text, call, |_, _| "0".into())).is_some()
}

fn is_in_string(json: &str) -> bool {
    let (mut is_open, mut is_escaped) = (false, false);
    for c in json.chars() {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' | '“' | '”' => is_open = !is_open,
            _ => {}
        }
    }
    is_open
}

/// Whether a value is `$NAME` or `${name}`, and no more.
pub fn is_variable(value: &str) -> bool {
    super::placeholder::in_expectation(value) == [value] && value.starts_with('$')
}

fn replace(text: &str, call: &Call, write: impl Fn(&Blank, &str) -> String) -> String {
    let (mut filled, mut at) = (String::new(), 0);
    for (range, blank) in call.blanks_in(text) {
        filled += &text[at..range.start];
        filled += &write(blank, &text[..range.start]);
        at = range.end;
    }
    filled + &text[at..]
}

/// Text with its blanks filled. A blank that is all of it is written as it is.
pub fn fill(text: &str, call: &Call, notation: Notation) -> String {
    match call.blank_at(text) {
        Some((blank, length)) if length == text.len() => blank.value.clone(),
        _ => replace(text, call, |blank, before| {
            // A variable is escaped when its value is known.
            if !blank.is_cell && is_variable(&blank.value) {
                blank.value.clone()
            } else {
                notation.escape(&blank.value, before)
            }
        }),
    }
}

/// The content of a literal, which may have blanks in it. `before` are the tokens that lead up to it.
pub(super) fn in_literal(kind: Kind, text: &str, call: &Call, before: &[Token]) -> String {
    let last = before.iter().rfind(|token| token.kind != Kind::Mark);
    let notation = match last.map_or("", |token| token.text.as_str()) {
        _ if kind == Kind::Target => Notation::Url,
        "jq" => Notation::Json,
        "regex" | "regexp" | "pattern" | "expression" => Notation::Regex,
        "matches" | "match" | "matching" if text.starts_with('^') || text.ends_with('$') => {
            Notation::Regex
        }
        "form" => Notation::Url,
        word if is_target(text) && leads_to_address(word) => Notation::Url,
        _ if kind == Kind::Quote && !is_target(text) && !text.starts_with('{') => Notation::Text,
        _ => Notation::of(text, call),
    };
    fill(text, call, notation)
}

fn leads_to_address(word: &str) -> bool {
    let is_method = METHODS.iter().any(|known| known.eq_ignore_ascii_case(word));
    is_method || matches!(word, "to" | "open" | "visit" | "request" | "fetch" | "call")
}

/// The token for a blank that stands by itself.
pub(super) fn alone(value: &str) -> (Kind, String) {
    let is_numeral = value.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && Number::parse(value).is_some();
    match Json::parse(value) {
        _ if is_numeral => (Kind::Word, value.to_owned()),
        Some(Json::String(text)) => (Kind::Quote, text),
        _ if value.is_empty() => (Kind::Quote, String::new()),
        _ => (Kind::Code, value.to_owned()),
    }
}
