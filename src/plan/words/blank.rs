//! Values in the place of `<blanks>`. A value is one token or a part of one, so it never adds words
//! to a sentence, and it is escaped for the notation that it stands in.

use super::lexicon::METHODS;
use super::placeholder::{in_expectation, is_run_variable};
use super::token::{Kind, Token, is_target};
use crate::plan::model::boundary::is_in_name;
use crate::plan::model::encoding;
use crate::plan::model::json::Json;
use crate::plan::model::number::Number;
use crate::plan::model::template::{Piece, Template};
use crate::spec::Text;
use crate::spec::call::{Blank, Call};

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Text,
    Json,
    Url,
    Regex,
    Xml,
    Cookies,
}

impl Notation {
    /// The notation that some text shows by itself.
    pub fn of(text: &str, call: &Call) -> Self {
        let text = text.trim_start();
        let has_method = text
            .split_once(' ')
            .is_some_and(|(first, _)| METHODS.contains(&first));
        let is_query = !text.contains(' ') && (text.contains('?') || text.contains('&'));
        if text.to_lowercase().starts_with("cookie:") {
            Self::Cookies
        } else if has_method && !text.contains('\n') || is_query && text.contains('=') {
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
            Self::Xml => encoding::in_xml(before, value.to_owned()),
            Self::Cookies => encoding::in_cookie(before, value.to_owned()),
            // The value is the address itself.
            Self::Url if before.is_empty() || before.ends_with(' ') => value.replace(' ', "%20"),
            Self::Url if is_variable(value) => value.to_owned(),
            // `..` would lead out of the path.
            Self::Url if value.contains("..") => encoding::percent(value),
            Self::Url => encoding::percent(value).replace("%2F", "/"),
            Self::Json => encoding::in_json(&before.replace(['“', '”'], "\""), value.to_owned()),
        }
    }
}

/// `[<a>, 2]`, and not `[<level>] ready`.
fn is_json_list(text: &str, call: &Call) -> bool {
    text.starts_with('[') && Json::parse(&replace(text, call, |_, _| "0".into())).is_some()
}

/// Whether a value is `$NAME` or `${name}`, and no more.
pub fn is_variable(value: &str) -> bool {
    let Some(name) = value.strip_prefix('$') else {
        return false;
    };
    let name = name
        .strip_prefix('{')
        .and_then(|name| name.strip_suffix('}'))
        .unwrap_or(name);
    name.starts_with(char::is_alphabetic) && name.chars().all(is_in_name)
}

pub fn names_run_variable(value: &str) -> bool {
    in_expectation(value).into_iter().any(is_run_variable)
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

/// A variable is left as it is, and escaped when its value is known.
fn write(blank: &Blank, before: &str, notation: Notation) -> String {
    let value = &blank.value;
    if !blank.is_cell && is_variable(value) {
        return value.clone();
    }
    let has_variables = match notation {
        Notation::Url => !blank.is_cell || names_run_variable(value),
        Notation::Regex => names_run_variable(value),
        _ => false,
    };
    if !has_variables {
        return notation.escape(value, before);
    }
    let mut written = String::new();
    for piece in Template::parse(value).0 {
        written += &match piece {
            Piece::Literal(text) => notation.escape(&text, before),
            Piece::Variable(name) if value.contains(&format!("${{{name}}}")) => {
                format!("${{{name}}}")
            }
            Piece::Variable(name) => format!("${name}"),
        };
    }
    written
}

/// Text with its blanks filled. A blank that is all of it is written as it is.
pub fn fill(text: &str, call: &Call, notation: Notation) -> String {
    match call.blank_at(text) {
        Some((blank, length)) if length == text.len() => blank.value.clone(),
        _ => replace(text, call, |blank, before| write(blank, before, notation)),
    }
}

/// The same for words that are taken as they stand, with no tokens made of them.
pub fn filled(text: &Text) -> Text {
    let Some(call) = text.call() else {
        return text.clone();
    };
    let notation = Notation::of(text, call);
    let mut filled = text.clone();
    for (range, blank) in call.blanks_in(text).into_iter().rev() {
        filled = filled.replace_range(range.clone(), &write(blank, &text[..range.start], notation));
    }
    filled
}

/// The content of a literal, which may have blanks in it. `before` are the tokens that lead up to it.
pub(super) fn in_literal(kind: Kind, text: &str, call: &Call, before: &[Token]) -> String {
    let last = before.iter().rfind(|token| token.kind != Kind::Mark);
    let notation = match last.map_or("", |token| token.text.as_str()) {
        _ if kind == Kind::Target => Notation::Url,
        "jq" => Notation::Json,
        "cookie" | "cookies" => Notation::Cookies,
        "regex" | "regexp" | "pattern" | "expression" => Notation::Regex,
        "matches" | "match" | "matching" if text.starts_with('^') || text.ends_with('$') => {
            Notation::Regex
        }
        "form" | "query" | "data" | "fields" | "parameters" | "params" if text.contains('=') => {
            Notation::Url
        }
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
