//! A sentence as tokens. Emphasis is dropped; every other character lands in a token, so none can
//! be overlooked.

use std::ops::Range;

use super::blank;
use crate::spec::backticks::Backticks;
use crate::spec::call::Call;
use crate::spec::text::plain;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// In lower case.
    Word,
    Code,
    Fence,
    Quote,
    /// JSON written without backticks.
    Json,
    /// A route or URL written without backticks.
    Target,
    Mark,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: String,
    pub range: Range<usize>,
    pub bold: bool,
    /// What patterns know a word or a mark by.
    pub key: u64,
    /// The media type that a fence's language stands for.
    pub media: Option<&'static str>,
}

impl Token {
    pub(super) fn new(kind: Kind, text: String, range: Range<usize>) -> Self {
        let key = if matches!(kind, Kind::Word | Kind::Mark) {
            super::pattern::key(&text)
        } else {
            0
        };
        Self {
            kind,
            text,
            range,
            bold: false,
            key,
            media: None,
        }
    }
}

const MARKS: &[(&str, &str)] = &[
    (">=", "≥"),
    ("<=", "≤"),
    ("!==", "≠"),
    ("!=", "≠"),
    ("===", "="),
    ("==", "="),
    ("->", "→"),
    ("=>", "→"),
    ("⇒", "→"),
    ("-- ", "—"),
    ("- ", "—"),
    ("–", "—"),
    ("&", "and"),
];

pub fn tokenize(text: &str) -> Vec<Token> {
    with_values(text, None)
}

/// The tokens of a text, with the values of any blanks in them.
pub fn with_values(text: &str, call: Option<&Call>) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let backticks = Backticks::new(text);
    let mut at = 0;
    let mut bold = false;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first.is_whitespace() || matches!(first, '✅' | '✓' | '✔' | '\u{FE0F}') {
            at += first.len_utf8();
        } else if first == '*' || first == '_' && is_emphasis(rest) {
            let double = rest[1..].starts_with(first);
            bold ^= double;
            at += 1 + usize::from(double);
        } else {
            let (mut kind, mut content, mut length) = read(text, at, first, &backticks);
            if let Some(call) = call {
                if let Some((blank, written)) = call.blank_at(rest) {
                    ((kind, content), length) = (blank::alone(&blank.value), written);
                } else if content.contains('<') {
                    content = blank::in_literal(kind, &content, call, &tokens);
                }
            }
            tokens.push(Token {
                bold,
                ..Token::new(kind, content, at..at + length)
            });
            at += length;
        }
    }
    tokens
}

/// `_` next to something that no identifier holds, or around a plain word.
fn is_emphasis(rest: &str) -> bool {
    let word = rest.trim_start_matches('_');
    let letters = word.trim_start_matches(char::is_alphabetic);
    !word.starts_with(char::is_alphanumeric)
        || !letters
            .trim_start_matches('_')
            .starts_with(char::is_alphanumeric)
}

fn read(text: &str, at: usize, first: char, backticks: &Backticks) -> (Kind, String, usize) {
    let rest = &text[at..];
    let special = match first {
        '`' => backticks
            .span(at)
            .map(|(content, end)| (Kind::Code, span_text(&text[content]), end - at)),
        '"' | '“' | '”' | '„' | '\'' | '‘' | '«' => quote(rest, first),
        '{' | '[' => {
            json_length(rest).map(|length| (Kind::Json, rest[..length].to_owned(), length))
        }
        '/' | 'h' | 'H' | 'l' | '1' | '$' => {
            target_length(rest).map(|length| (Kind::Target, rest[..length].to_owned(), length))
        }
        _ => None,
    };
    if let Some(token) = special {
        return token;
    }
    match word_length(rest) {
        0 => match MARKS.iter().find(|(written, _)| rest.starts_with(written)) {
            Some((written, "and")) => (Kind::Word, "and".into(), written.len()),
            Some((written, meant)) => (Kind::Mark, (*meant).into(), written.len()),
            None => (Kind::Mark, first.into(), first.len_utf8()),
        },
        length if rest[..length].is_ascii() => {
            (Kind::Word, rest[..length].to_ascii_lowercase(), length)
        }
        length => (
            Kind::Word,
            rest[..length].to_lowercase().replace('’', "'"),
            length,
        ),
    }
}

fn span_text(content: &str) -> String {
    let inner = content
        .strip_prefix(' ')
        .and_then(|rest| rest.strip_suffix(' '))
        .filter(|inner| !inner.trim().is_empty());
    inner.unwrap_or(content).replace('\n', " ")
}

fn quote(rest: &str, open: char) -> Option<(Kind, String, usize)> {
    let closers: &[char] = if matches!(open, '\'' | '‘') {
        &['\'', '’']
    } else {
        &['"', '”', '“', '»']
    };
    let inside = &rest[open.len_utf8()..];
    let (at, mark) = inside.match_indices(closers).take(64).find(|(at, mark)| {
        !inside[at + mark.len()..].starts_with(char::is_alphanumeric)
            && !inside[..*at].ends_with('\\')
    })?;
    Some((
        Kind::Quote,
        rendered(&inside[..at]),
        open.len_utf8() + at + mark.len(),
    ))
}

/// A quotation as a reader of the page sees it, with its entities and escapes resolved.
fn rendered(written: &str) -> String {
    let mut shown = String::with_capacity(written.len());
    let mut rest = written;
    while let Some(at) = rest.find(['&', '\\']) {
        shown += &rest[..at];
        rest = &rest[at..];
        let after_name =
            rest[1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
        let length = match rest.as_bytes() {
            [b'\\', next, ..] if next.is_ascii_punctuation() => 2,
            [b'&', ..] if after_name.starts_with(';') => rest.len() - after_name.len() + 1,
            _ => 1,
        };
        shown += &plain(&rest[..length]);
        rest = &rest[length..];
    }
    (shown + rest).replace('\n', " ")
}

fn json_length(rest: &str) -> Option<usize> {
    let mut depth = 0;
    let mut quoted = false;
    let mut escaped = false;
    for (at, c) in rest.char_indices().take(1 << 16) {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '"' | '“' | '”' => quoted = !quoted,
            '{' | '[' if !quoted && depth > 64 => return None,
            '{' | '[' if !quoted => depth += 1,
            '}' | ']' if !quoted && depth == 1 => return Some(at + 1),
            '}' | ']' if !quoted => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether the text starts as a route, a URL or `localhost:PORT` does.
pub fn is_target(text: &str) -> bool {
    text.starts_with('/')
        || is_below_service(text)
        || [
            "http://",
            "https://",
            "localhost:",
            "127.0.0.1:",
            "$BASE_URL",
            "${BASE_URL}",
        ]
        .into_iter()
        .any(|prefix| starts_ignoring_case(text, prefix))
}

/// `$MAIL_URL/messages`.
fn is_below_service(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('$') else {
        return false;
    };
    let route = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_{}".contains(c));
    let name = rest[..rest.len() - route.len()].trim_end_matches('}');
    route.starts_with('/') && name.ends_with("_URL") && !name.contains(char::is_lowercase)
}

fn starts_ignoring_case(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn target_length(rest: &str) -> Option<usize> {
    if !is_target(rest) {
        return None;
    }
    let end = rest
        .find(|c: char| c.is_whitespace() || matches!(c, '`' | '"' | '“' | '”'))
        .unwrap_or(rest.len());
    let target = rest[..end].trim_end_matches(['.', ',', ';', ':', ')', '*', '!', '?']);
    let is_wildcard = target.ends_with('/') && rest[target.len()..end].matches('*').count() == 1;
    Some(target.len() + usize::from(is_wildcard))
}

fn word_length(rest: &str) -> usize {
    let mut chars = rest.char_indices().peekable();
    let mut end = 0;
    let mut previous = ' ';
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map_or(' ', |&(_, next)| next);
        let inside = match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' => true,
            '_' => rest[at..]
                .trim_start_matches('_')
                .starts_with(char::is_alphanumeric),
            '.' => next.is_alphanumeric() || at == 0 && next == '/',
            '-' | '$' | '@' => next.is_alphanumeric(),
            '\'' | '’' => at > 0 && next.is_alphabetic(),
            '/' => at > 0,
            // A thousands separator.
            ',' => {
                previous.is_ascii_digit()
                    && at <= 2
                    && rest[at + 1..]
                        .bytes()
                        .take_while(u8::is_ascii_digit)
                        .count()
                        == 3
            }
            _ => c.is_alphanumeric(),
        };
        if !inside {
            break;
        }
        end = at + c.len_utf8();
        previous = c;
    }
    end
}
