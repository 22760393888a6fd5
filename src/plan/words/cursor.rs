//! A position in a passage, from which grammar rules read.
//!
//! A rule moves it only by naming words in a closed pattern, or by taking a token whose value it
//! then uses. [`Cursor::moved_to`] is for the reading loop, which leaves what it passes over.

use super::token::{self, Kind, Token};
use super::{lexicon, pattern};
use crate::plan::model::number::Number;
use crate::spec::{Span, Text};

/// Rules nest no deeper than this, which bounds both the stack and backtracking.
const MAX_DEPTH: usize = 24;
const NUMBERS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: &'a Text,
    tokens: &'a [Token],
    at: usize,
    depth: usize,
}

/// Something quoted: in backticks, in quotation marks, in a fence, or as bare JSON.
#[derive(Clone, Debug)]
pub struct Literal {
    pub text: String,
    pub kind: Kind,
}

/// `a, b and c` or `a, b or c`.
pub struct List<T> {
    pub items: Vec<T>,
    pub is_choice: bool,
}

impl<T> List<T> {
    /// Whether "both" fits it.
    pub fn is_pair(&self) -> bool {
        self.items.len() == 2 && !self.is_choice
    }

    /// The items, unless they are alternatives.
    pub fn all(self) -> Option<Vec<T>> {
        if self.is_choice {
            None
        } else {
            Some(self.items)
        }
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a Text, tokens: &'a [Token]) -> Self {
        Self {
            source,
            tokens,
            at: 0,
            depth: 0,
        }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// The position past the last token.
    pub fn end(&self) -> usize {
        self.tokens.len()
    }

    /// A copy that stands at token `at`.
    pub fn moved_to(&self, at: usize) -> Self {
        Self { at, ..*self }
    }

    /// A copy for which the words end before token `end`.
    pub fn until(&self, end: usize) -> Self {
        let tokens = &self.tokens[..end];
        Self { tokens, ..*self }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at)
    }

    pub fn sees_kind(&self, kind: Kind) -> bool {
        self.peek().is_some_and(|token| token.kind == kind)
    }

    /// Consumes a [`pattern`], or nothing.
    pub fn eat(&mut self, pattern: &'static str) -> bool {
        let Some(end) = pattern::fit(pattern, self.tokens, self.at) else {
            return false;
        };
        self.at = end;
        true
    }

    /// [`Self::eat`] for use with `?`.
    pub fn need(&mut self, pattern: &'static str) -> Option<()> {
        if self.eat(pattern) { Some(()) } else { None }
    }

    pub fn sees(&self, pattern: &'static str) -> bool {
        pattern::fit(pattern, self.tokens, self.at).is_some()
    }

    /// Whether the token before the cursor fits a pattern.
    pub fn follows(&self, pattern: &'static str) -> bool {
        self.at > 0 && pattern::fit(pattern, self.tokens, self.at - 1).is_some()
    }

    /// Whether `pattern` fits anywhere from here up to token `end`.
    pub fn finds(&self, end: usize, pattern: &'static str) -> bool {
        (self.at..end).any(|at| pattern::fit(pattern, self.tokens, at).is_some())
    }

    /// Runs a rule, and steps back if it does not apply.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        let mut trial = Self {
            depth: self.depth + 1,
            ..*self
        };
        let value = rule(&mut trial)?;
        self.at = trial.at;
        Some(value)
    }

    /// Runs a rule that must follow the words of a pattern.
    pub fn after<T>(
        &mut self,
        pattern: &'static str,
        rule: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        self.attempt(|c| c.need(pattern).and_then(|()| rule(c)))
    }

    /// What a rule would read here.
    pub fn look<T>(&self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        rule(&mut copy)
    }

    /// The first place in the rest of this sentence where a rule applies, and what it reads there.
    pub fn find_in_sentence<T>(&self, rule: impl Fn(&mut Self) -> Option<T>) -> Option<(Self, T)> {
        let mut places = (self.at..self.sentence_end()).map(|at| self.moved_to(at));
        places.find_map(|place| Some((place, place.look(&rule)?)))
    }

    /// Consumes one token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a Token) -> Option<T>) -> Option<T> {
        let value = read(self.peek()?)?;
        self.at += 1;
        Some(value)
    }

    /// The value paired with the first pattern that fits.
    pub fn choose<T: Clone>(&mut self, table: &[(&'static str, T)]) -> Option<T> {
        table
            .iter()
            .find(|(pattern, _)| self.eat(pattern))
            .map(|(_, value)| value.clone())
    }

    /// The text of a token of one kind.
    pub fn token(&mut self, kind: Kind) -> Option<&'a str> {
        self.take(|token| {
            if token.kind == kind {
                Some(token.text.as_str())
            } else {
                None
            }
        })
    }

    pub fn code(&mut self) -> Option<&'a str> {
        self.token(Kind::Code)
    }

    /// The content of a code span, with its place.
    pub fn placed_code(&mut self) -> Option<Text> {
        let start = self.at;
        self.code()?;
        let span = self.quote_from(start);
        let ticks = span.len() - span.trim_start_matches('`').len();
        Some(
            span.part(span[ticks..span.len() - ticks].trim())
                .unescape(&[("\n", " ")]),
        )
    }

    /// A word as it was written.
    pub fn word(&mut self) -> Option<&'a str> {
        let range = self.peek()?.range.clone();
        let (text, written) = (self.token(Kind::Word)?, &self.source[range]);
        // A number in a blank.
        Some(if written.starts_with('<') {
            text
        } else {
            written
        })
    }

    /// A name, with or without backticks or quotation marks.
    pub fn name(&mut self) -> Option<&'a str> {
        self.word()
            .or_else(|| self.code())
            .or_else(|| self.token(Kind::Quote))
    }

    pub fn literal(&mut self) -> Option<Literal> {
        self.take(|token| match token.kind {
            Kind::Code | Kind::Quote | Kind::Json | Kind::Fence => Some(Literal {
                text: token.text.replace("\\`", "`"),
                kind: token.kind,
            }),
            _ => None,
        })
    }

    /// A route or URL.
    pub fn target(&mut self) -> Option<&'a str> {
        self.take(|token| match token.kind {
            Kind::Target => Some(token.text.as_str()),
            Kind::Code | Kind::Quote
                if token::is_target(&token.text) && !token.text.contains(' ') =>
            {
                Some(token.text.as_str())
            }
            _ => None,
        })
    }

    /// A number in digits or words, with or without backticks.
    pub fn number(&mut self) -> Option<f64> {
        self.attempt(|c| c.numeral()?.as_float())
    }

    /// A number of any length.
    pub fn numeral(&mut self) -> Option<Number> {
        self.take(|token| {
            let is_numeral = token
                .text
                .starts_with(|c: char| c.is_ascii_digit() || c == '-');
            match token.kind {
                Kind::Word if is_numeral => Number::parse(&token.text.replace(',', "")),
                Kind::Code if is_numeral => Number::parse(&token.text),
                Kind::Word => {
                    Some((NUMBERS.iter().position(|word| *word == token.text)? as u64).into())
                }
                _ => None,
            }
        })
    }

    /// Reads the whole of the next code span as if its backticks were not there.
    pub fn inside<T>(&mut self, rule: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
        self.take(|token| {
            if token.kind != Kind::Code || token.text.len() >= 200 {
                return None;
            }
            let (text, tokens) = (Text::unplaced(&token.text), token::tokenize(&token.text));
            let mut inner = Cursor::new(&text, &tokens);
            let value = rule(&mut inner)?;
            if inner.is_done() { Some(value) } else { None }
        })
    }

    /// Runs a rule on the tokens of `earlier` followed by those from here on, as if what lies
    /// between had not been said. It has to get past the earlier ones.
    pub fn resuming<T>(
        &mut self,
        earlier: std::ops::Range<usize>,
        rule: impl FnOnce(&mut Cursor) -> Option<T>,
    ) -> Option<T> {
        let tokens = [&self.tokens[earlier.clone()], &self.tokens[self.at..]].concat();
        let mut joined = Cursor::new(self.source, &tokens);
        let value = rule(&mut joined)?;
        self.at += joined
            .at
            .checked_sub(earlier.len())
            .filter(|further| *further > 0)?;
        Some(value)
    }

    pub fn at_boundary(&self) -> bool {
        self.is_done() || self.sees(lexicon::BOUNDARY)
    }

    /// [`Self::at_boundary`] for use with `?`.
    pub fn need_boundary(&self) -> Option<()> {
        if self.at_boundary() { Some(()) } else { None }
    }

    /// Whether an item of a list may end here.
    pub fn at_list_boundary(&self) -> bool {
        self.at_boundary()
            || self.sees(
                "or|nor|fields|keys|properties|are|both|appear|exist|do_not_exist|within|\
                in|with_no|installed|available",
            )
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<List<T>> {
        let mut items = vec![self.attempt(&mut item)?];
        let (mut has_or, mut has_and) = (false, false);
        loop {
            let mut next = *self;
            let comma = next.eat(",");
            let or = next.eat("or|nor");
            let and = !or && next.eat("and");
            // `a and b or c` could be grouped either way.
            if !(comma || or || and) || or && has_and || and && has_or {
                break;
            }
            let Some(value) = next.attempt(&mut item) else {
                break;
            };
            if !next.at_list_boundary() {
                break;
            }
            items.push(value);
            has_or |= or;
            has_and |= and;
            self.at = next.at;
        }
        Some(List {
            items,
            is_choice: has_or,
        })
    }

    fn range_from(&self, start: usize) -> std::ops::Range<usize> {
        match self.tokens.get(start..self.at) {
            Some([first, .., last]) => first.range.start..last.range.end,
            Some([only]) => only.range.clone(),
            _ => 0..0,
        }
    }

    /// The words from token `start` up to the cursor.
    pub fn quote_from(&self, start: usize) -> Text {
        self.source.slice(self.range_from(start))
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.source.span_of(self.range_from(start))
    }

    /// Whether the next token follows the last with no space between.
    pub fn is_touching(&self) -> bool {
        self.at > 0
            && self
                .peek()
                .is_some_and(|next| next.range.start == self.tokens[self.at - 1].range.end)
    }

    /// The index of the token that ends this sentence or parenthesis.
    pub fn sentence_end(&self) -> usize {
        let mut depth = 0;
        for (at, token) in self.tokens.iter().enumerate().skip(self.at) {
            match token.text.as_str() {
                _ if token.kind != Kind::Mark => {}
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                ")" => return at,
                "." | ";" if depth == 0 && !self.moved_to(at).follows("e.g|i.e|vs|incl|approx") => {
                    return at;
                }
                _ => {}
            }
        }
        self.tokens.len()
    }
}
