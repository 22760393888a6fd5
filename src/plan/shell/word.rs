//! The words of a simple command.

use std::ops::Range;

use crate::plan::model::boundary::is_in_name;
use crate::plan::model::template::{Piece, Template};

#[derive(Clone, Debug)]
pub struct Word {
    pub range: Range<usize>,
    /// Without quotes, and with expansions as written.
    pub text: String,
    /// Absent if only a shell can expand it.
    pub template: Option<Template>,
}

impl Word {
    pub fn new(source: &str, range: Range<usize>) -> Self {
        let (template, plain) = unquote(&source[range.clone()]);
        Self {
            range,
            text: template.to_string(),
            template: if plain { Some(template) } else { None },
        }
    }
}

/// The words of a lone curl command with nothing but quotes and variables. Most UAT tests are one,
/// and this is many times quicker than the parser.
pub fn of_lone_curl(source: &str) -> Option<Vec<Word>> {
    if !source.starts_with("curl ") {
        return None;
    }
    let bytes = source.as_bytes();
    let mut words = Vec::new();
    let mut start = 0;
    let mut quote = b' ';
    for at in 0..=bytes.len() {
        match (quote, if at < bytes.len() { bytes[at] } else { b' ' }) {
            (b' ', b' ') => {
                if at > start {
                    words.push(Word::new(source, start..at));
                }
                start = at + 1;
            }
            (b' ', mark @ (b'\'' | b'"')) => quote = mark,
            (b'\'', b'\'') | (b'"', b'"') => quote = b' ',
            (
                b' ',
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b'/' | b':' | b'$',
            ) => {}
            (b' ', _) | (b'"', b'`' | b'\\') => return None,
            _ => {}
        }
    }
    let is_plain = quote == b' ' && words.iter().all(|word| word.template.is_some());
    if is_plain { Some(words) } else { None }
}

/// A word without its quotes, and whether plain variables are all that a shell would expand in it.
fn unquote(raw: &str) -> (Template, bool) {
    let mut template = Template::default();
    let mut plain = true;
    let mut double = false;
    let mut rest = raw;
    while let Some(c) = rest.chars().next() {
        let mut after = &rest[c.len_utf8()..];
        match c {
            '\'' if !double => {
                let (inside, tail) = after.split_once('\'').unwrap_or((after, ""));
                template.push_str(inside);
                after = tail;
            }
            '"' => double = !double,
            '\\' if after.starts_with('\n') => after = &after[1..],
            '\\' if !after.is_empty() && (!double || after.starts_with(['"', '\\', '$', '`'])) => {
                let (escaped, tail) =
                    after.split_at(after.chars().next().map_or(0, char::len_utf8));
                template.push_str(escaped);
                after = tail;
            }
            '$' => {
                let braced = after.strip_prefix('{');
                let inside = braced.unwrap_or(after);
                let end = inside.find(|c| !is_in_name(c)).unwrap_or(inside.len());
                let tail = if braced.is_some() {
                    inside[end..].strip_prefix('}')
                } else {
                    Some(&inside[end..])
                };
                match tail
                    .filter(|_| inside.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
                {
                    Some(tail) => {
                        template.0.push(Piece::Variable(inside[..end].into()));
                        after = tail;
                    }
                    None => {
                        plain = false;
                        template.push_str("$");
                    }
                }
            }
            _ => {
                plain &=
                    c != '`' && (double || !matches!(c, '*' | '~' | '{' | '[' | '(' | '<' | '>'));
                template.push_str(&rest[..c.len_utf8()]);
            }
        }
        rest = after;
    }
    (template, plain)
}
