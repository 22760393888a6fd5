//! A sentence as its values, with the words around each.

use std::ops::Range;

use crate::fix::backticks::is_a_program;
use crate::fix::spot::Place;
use crate::plan::words::lexicon::{DENIAL, METHODS, is_plainly_a_path};
use crate::plan::words::{Kind, Token, is_target};
use crate::spec::text::quote_code;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Route,
    Command,
    Path,
    Number,
    Literal,
}

pub struct Value {
    pub sort: Sort,
    /// Without its quotes.
    pub text: String,
    /// As it goes into a rewording.
    pub written: String,
    /// Its place among the tokens.
    pub at: usize,
}

pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub values: Vec<Value>,
}

impl<'a> Sentence<'a> {
    pub fn read(text: &'a str, tokens: &'a [Token], place: &Place) -> Self {
        let mut values = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let raw = &text[token.range.clone()];
            let before = tokens[..at].last().map_or("", |token| &token.text);
            let Some(sort) = sort_of(token, before, place) else {
                continue;
            };
            let is_bare = matches!(token.kind, Kind::Word | Kind::Json) && sort != Sort::Number;
            values.push(Value {
                sort,
                text: if token.kind == Kind::Word {
                    raw
                } else {
                    &token.text
                }
                .to_owned(),
                written: if is_bare {
                    quote_code(raw)
                } else {
                    raw.to_owned()
                },
                at,
            });
        }
        Self {
            text,
            tokens,
            values,
        }
    }

    /// The plain words in a range of tokens, in lower case.
    pub fn words(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        let tokens = self.tokens[range.start..range.end.min(self.tokens.len())].iter();
        let words = tokens.filter(|token| token.kind == Kind::Word);
        words.map(|token| token.text.as_str())
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Whether a word in a range starts with one of some stems, which have spaces between them.
    pub fn has(&self, range: Range<usize>, stems: &str) -> bool {
        let mut words = self.words(range);
        words.any(|word| {
            stems
                .split_ascii_whitespace()
                .any(|stem| word.starts_with(stem))
        })
    }

    pub fn has_one_of(&self, range: Range<usize>, list: &str) -> bool {
        let mut words = self.words(range);
        words.any(|word| list.split_ascii_whitespace().any(|own| own == word))
    }

    pub fn has_comparison(&self) -> bool {
        let mut marks = self.tokens.iter().filter(|token| token.kind == Kind::Mark);
        marks.any(|mark| matches!(&*mark.text, "≥" | "≤" | "≠" | "<" | ">"))
    }

    /// Whether it has brackets around anything but one number.
    pub fn has_remark(&self) -> bool {
        let opens = |token: &Token| token.kind == Kind::Mark && token.text == "(";
        let mut openings = self.all().filter(|at| opens(&self.tokens[*at]));
        openings.any(|at| match &self.tokens[at + 1..] {
            [inside, close, ..] => inside.text.parse::<u16>().is_err() || close.text != ")",
            _ => true,
        })
    }

    /// The value before this one, if the two are in one list.
    pub fn listed_after(&self, value: &Value) -> Option<&Value> {
        let mut between = self.words(self.before(value));
        let is_listed = between.all(|word| matches!(word, "or" | "and" | "nor"));
        let earlier = self.values.iter().rfind(|other| other.at < value.at);
        earlier.filter(|earlier| is_listed && earlier.sort == value.sort)
    }

    pub fn denies(&self, range: Range<usize>) -> bool {
        let mut words = self.words(range);
        words.any(|word| word.ends_with("n't") || DENIAL.split('|').any(|own| own == word))
    }

    /// The tokens of the clause that one is in.
    pub fn clause(&self, at: usize) -> Range<usize> {
        let ends = |token: &Token| {
            matches!(token.kind, Kind::Word | Kind::Mark)
                && matches!(
                    &*token.text,
                    "and" | "but" | "," | ";" | "(" | ")" | "—" | "while"
                )
        };
        let start = self.tokens[..at]
            .iter()
            .rposition(ends)
            .map_or(0, |end| end + 1);
        let length = self.tokens[at..].iter().position(ends);
        start..length.map_or(self.tokens.len(), |length| at + length)
    }

    /// The tokens from the value before this one, or from the start.
    pub fn before(&self, value: &Value) -> Range<usize> {
        let earlier = self.values.iter().rfind(|other| other.at < value.at);
        earlier.map_or(0, |other| other.at + 1)..value.at
    }

    pub fn after(&self, value: &Value) -> Range<usize> {
        let next = self.values.iter().find(|other| other.at > value.at);
        value.at + 1..next.map_or(self.tokens.len(), |other| other.at)
    }
}

/// `before` is the text of the token before it.
fn sort_of(token: &Token, before: &str, place: &Place) -> Option<Sort> {
    let text = token.text.as_str();
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let is_request = METHODS.contains(&first) && is_target(rest);
    let is_file = is_plainly_a_path(text) && rest.is_empty();
    Some(match token.kind {
        // As in "a / b".
        Kind::Target if text == "/" && !matches!(before, "at" | "to" | "from" | "on" | "get") => {
            return None;
        }
        Kind::Target => Sort::Route,
        Kind::Code if is_request || is_target(text) && rest.is_empty() && !is_file => Sort::Route,
        Kind::Code if is_a_program(first, place) && (!is_file || text.ends_with(".sh")) => {
            Sort::Command
        }
        Kind::Code if rest.starts_with('-') && first.starts_with(char::is_lowercase) => {
            Sort::Command
        }
        // A sentence may open with a program that we do not know.
        Kind::Code
            if before.is_empty()
                && first.starts_with(char::is_lowercase)
                && !rest.is_empty()
                && !text.contains(['(', '=', ':']) =>
        {
            Sort::Command
        }
        Kind::Code | Kind::Word if is_file => Sort::Path,
        Kind::Code | Kind::Word if text.parse::<u32>().is_ok() => Sort::Number,
        Kind::Word if text.contains(|c: char| c.is_ascii_digit()) => Sort::Number,
        Kind::Code | Kind::Quote | Kind::Json => Sort::Literal,
        Kind::Word | Kind::Mark | Kind::Fence => return None,
    })
}
