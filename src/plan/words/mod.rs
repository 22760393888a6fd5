//! Text as tokens, and the means to read them.

pub mod blank;
mod cursor;
pub mod lexicon;
pub mod pattern;
pub mod placeholder;
mod token;

pub use cursor::{Cursor, Literal};
pub use token::{Kind, Token, is_target, tokenize};

use super::model::encoding;
use crate::spec::Text;

/// A passage with its tokens.
pub struct Words {
    text: Text,
    tokens: Vec<Token>,
}

impl Words {
    pub fn new(text: &Text) -> Self {
        Self {
            text: text.clone(),
            tokens: token::with_values(text, text.call()),
        }
    }

    /// A fence, which is one token.
    pub fn fence(content: &Text) -> Self {
        let text = match content.call() {
            Some(call) => blank::in_literal(Kind::Fence, content, call, &[]),
            None => content.to_string(),
        };
        let token = Token::new(Kind::Fence, text, 0..content.len());
        Self {
            text: content.clone(),
            tokens: vec![token],
        }
    }

    /// A fence whose language may say what it holds.
    pub fn fence_in(language: &str, content: &Text) -> Self {
        let mut words = Self::fence(content);
        let token = &mut words.tokens[0];
        token.media = encoding::of_language(language);
        if let Some(call) = content.call()
            && token.media.is_some_and(|media| media.ends_with("xml"))
        {
            token.text = blank::fill(content, call, blank::Notation::Xml);
        }
        words
    }

    /// Adds words that complete these, as the elements of a list do the line that introduces it.
    pub fn append(&mut self, next: Self, joint: Option<&str>) {
        let end = self.text.len();
        self.tokens
            .extend(joint.map(|joint| Token::new(Kind::Mark, joint.into(), end..end)));
        self.text.append("\n", &next.text);
        for mut token in next.tokens {
            token.range = token.range.start + end + 1..token.range.end + end + 1;
            self.tokens.push(token);
        }
    }
    pub fn count(&self) -> usize {
        self.tokens.len()
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.text, &self.tokens)
    }
}

/// Reads `text` with `rule`, which must consume all of it.
pub fn read_whole<T>(text: &Text, rule: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    let tokens = token::with_values(text, text.call());
    let mut cursor = Cursor::new(text, &tokens);
    let value = rule(&mut cursor)?;
    cursor.eat(".|:");
    if cursor.is_done() { Some(value) } else { None }
}

/// Whether a pattern fits anywhere in some text, outside its literals.
pub fn mentions(text: &str, pattern: &'static str) -> bool {
    let tokens = token::tokenize(text);
    (0..tokens.len()).any(|at| pattern::fit(pattern, &tokens, at).is_some())
}
