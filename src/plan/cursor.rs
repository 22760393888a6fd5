//! A position in a sentence, from which grammar rules read.

use super::pattern;
use super::token::{self, Kind, Token};
use crate::spec::Text;

/// Rules nest no deeper than this, which bounds both the stack and backtracking.
const MAX_DEPTH: usize = 24;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub source: &'a Text,
    pub tokens: &'a [Token],
    pub at: usize,
    depth: usize,
}

/// Something quoted: in backticks, in quotation marks, in a fence, or as bare JSON.
#[derive(Clone, Debug)]
pub struct Literal {
    pub text: String,
    pub kind: Kind,
}

/// Reads `text` with `rule`, which must consume all of it.
pub fn read_whole<T>(text: &Text, rule: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    let tokens = token::tokenize(&text.text);
    let mut cursor = Cursor::new(text, &tokens);
    let value = rule(&mut cursor)?;
    cursor.eat(".|:");
    cursor.is_done().then_some(value)
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Text, tokens: &'a [Token]) -> Self {
        Self {
            source,
            tokens,
            at: 0,
            depth: 0,
        }
    }

    /// A copy that stands at token `at`.
    pub fn moved_to(&self, at: usize) -> Self {
        Self { at, ..*self }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at)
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
        self.at > 0 && self.moved_to(self.at - 1).sees(pattern)
    }

    /// Runs a rule, and steps back if it does not apply.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = Self {
            depth: self.depth + 1,
            ..*self
        };
        let value = if self.depth < MAX_DEPTH {
            rule(&mut trial)?
        } else {
            return None;
        };
        self.at = trial.at;
        Some(value)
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

    pub fn code(&mut self) -> Option<&'a str> {
        self.take(|token| (token.kind == Kind::Code).then_some(token.text.as_str()))
    }

    /// A word as it was written.
    pub fn word(&mut self) -> Option<&'a str> {
        let source = self.source;
        self.take(|token| (token.kind == Kind::Word).then(|| &source.text[token.range.clone()]))
    }

    /// A name, with or without backticks or quotation marks.
    pub fn name(&mut self) -> Option<&'a str> {
        self.word().or_else(|| {
            self.take(|token| {
                matches!(token.kind, Kind::Code | Kind::Quote).then_some(token.text.as_str())
            })
        })
    }

    pub fn literal(&mut self) -> Option<Literal> {
        self.take(|token| {
            let quoted = matches!(
                token.kind,
                Kind::Code | Kind::Quote | Kind::Json | Kind::Fence
            );
            quoted.then(|| Literal {
                text: token.text.replace("\\`", "`"),
                kind: token.kind,
            })
        })
    }

    /// A route or URL.
    pub fn target(&mut self) -> Option<&'a str> {
        self.take(|token| {
            let quoted = matches!(token.kind, Kind::Code | Kind::Quote)
                && token::is_target(&token.text)
                && !token.text.contains(' ');
            (token.kind == Kind::Target || quoted).then_some(token.text.as_str())
        })
    }

    /// A number in digits or words, with or without backticks.
    pub fn number(&mut self) -> Option<f64> {
        const WORDS: [&str; 13] = [
            "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
            "eleven", "twelve",
        ];
        self.take(|token| match token.kind {
            Kind::Word | Kind::Code
                if token
                    .text
                    .starts_with(|c: char| c.is_ascii_digit() || c == '-') =>
            {
                let digits = if token.kind == Kind::Word {
                    token.text.replace(',', "")
                } else {
                    token.text.clone()
                };
                digits
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
            }
            Kind::Word => WORDS
                .iter()
                .position(|word| *word == token.text)
                .map(|number| number as f64),
            _ => None,
        })
    }

    /// Reads the whole of the next code span as if its backticks were not there.
    pub fn inside<T>(&mut self, rule: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
        self.take(|token| {
            let text = Text::new(&token.text, 0);
            let tokens = token::tokenize(if token.kind == Kind::Code && text.text.len() < 200 {
                &text.text
            } else {
                return None;
            });
            let mut inner = Cursor::new(&text, &tokens);
            rule(&mut inner).filter(|_| inner.is_done())
        })
    }

    /// Whether a clause may end here with its meaning whole.
    pub fn at_boundary(&self) -> bool {
        self.is_done() || self.sees(".|;|,|and|but|(|)|—|!|then|=_pass")
    }

    /// Whether an item of a list may end here.
    pub fn at_list_boundary(&self) -> bool {
        self.at_boundary()
            || self.sees("or|nor|/|fields|keys|properties|are|both|appear|exist|do_not_exist|within|in|with_no|installed|available")
    }

    /// Reads `a, b and c` or `a, b or c`. The flag says that the items are alternatives.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<(Vec<T>, bool)> {
        let mut items = vec![self.attempt(&mut item)?];
        let (mut or, mut and) = (false, false);
        while let Some(next) = self.attempt(|c| {
            let comma = c.eat(",");
            let joined = c.choose(&[("or|nor", (true, and)), ("and", (or, true))]);
            // `a and b or c` could be grouped either way.
            let next = (comma || joined.is_some())
                .then(|| item(c))?
                .filter(|_| c.at_list_boundary() && joined != Some((true, true)))?;
            (or, and) = joined.unwrap_or((or, and));
            Some(next)
        }) {
            items.push(next);
        }
        Some((items, or))
    }

    /// The words from token `start` up to the cursor.
    pub fn quote_from(&self, start: usize) -> Text {
        match self.tokens.get(start..self.at) {
            Some(tokens @ [first, ..]) => {
                let mut quote = self
                    .source
                    .slice(first.range.start..tokens[tokens.len() - 1].range.end);
                if tokens.iter().any(|token| token.kind == Kind::Fence) {
                    quote.text = quote.text.replace(token::FENCE, "`");
                }
                quote
            }
            _ => Text::new("", self.source.line),
        }
    }

    /// Whether `pattern` fits anywhere from here up to token `end`.
    pub fn finds(&self, end: usize, pattern: &'static str) -> bool {
        (self.at..end).any(|at| self.moved_to(at).sees(pattern))
    }

    /// The index of the token that ends this sentence or parenthesis.
    pub fn sentence_end(&self) -> usize {
        let mut depth = 0;
        for (at, token) in self
            .tokens
            .iter()
            .enumerate()
            .skip(self.at)
            .filter(|(_, token)| token.kind == Kind::Mark)
        {
            let abbreviation = || {
                at > 0
                    && matches!(
                        self.tokens[at - 1].text.as_str(),
                        "e.g" | "i.e" | "vs" | "incl" | "approx"
                    )
            };
            match token.text.as_str() {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                ")" => return at,
                "." | ";" if depth == 0 && !abbreviation() => return at,
                _ => {}
            }
        }
        self.tokens.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns() {
        let fits =
            |pattern, text: &str| read_whole(&Text::new(text, 1), |c| c.need(pattern)).is_some();
        assert!(fits("the? exit_code|exit|status is?", "Exit code is"));
        assert!(fits("the? exit_code|exit|status is?", "The **exit**"));
        assert!(fits("at_least|at_most|≥ one", "at most one"));
        assert!(fits("at_least|≥ one", ">= one"));
        assert!(!fits("up", "update"));
        assert!(!fits("update", "up"));
        assert!(!fits("exit", "`exit`"));
        assert!(!fits("a b", "a"));
    }
}
