//! Text with variables, which are filled in only when it is used.

use std::fmt;

use super::boundary::is_in_name;
use super::defaults::{SCRATCH, UNIQUE};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Literal(String),
    Variable(String),
}

impl Template {
    pub fn literal(text: impl Into<String>) -> Self {
        Self(vec![Piece::Literal(text.into())])
    }

    /// Reads prose, in which `${name}` and upper-case `$NAME` are variables and `$ref` or `$5` are
    /// not.
    pub fn parse(text: &str) -> Self {
        let mut template = Self::default();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            template.push_str(before);
            let end = after.find(|c| !is_in_name(c)).unwrap_or(after.len());
            let braced = after
                .strip_prefix('{')
                .and_then(|inside| inside.split_once('}'));
            let upper = after.starts_with(|c: char| c.is_ascii_uppercase())
                && !after[..end].contains(char::is_lowercase);
            // `$UNIQUE_a` is another variable, as in a shell, and must not be sent as text.
            let variable = if upper || after.starts_with(UNIQUE) || after.starts_with(SCRATCH) {
                Some(after.split_at(end))
            } else {
                braced
            };
            match variable {
                Some((name, tail)) => {
                    template.0.push(Piece::Variable(name.into()));
                    rest = tail;
                }
                None => {
                    template.push_str("$");
                    rest = after;
                }
            }
        }
        template.push_str(rest);
        template
    }

    pub fn push_str(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Literal(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Piece::Literal(text.into())),
        }
    }

    pub fn append(&mut self, other: &Self) {
        for piece in &other.0 {
            match piece {
                Piece::Literal(text) => self.push_str(text),
                variable => self.0.push(variable.clone()),
            }
        }
    }

    pub fn join(parts: &[Self], separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                joined.push_str(separator);
            }
            joined.append(part);
        }
        joined
    }

    pub fn map_literals(mut self, change: fn(&str) -> String) -> Self {
        for piece in &mut self.0 {
            if let Piece::Literal(text) = piece {
                *text = change(text);
            }
        }
        self
    }

    pub fn is_one_variable(&self) -> bool {
        matches!(self.0[..], [Piece::Variable(_)])
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| {
            if let Piece::Variable(name) = piece {
                Some(name.as_str())
            } else {
                None
            }
        })
    }

    pub fn fill<E>(&self, value: impl Fn(&str) -> Result<String, E>) -> Result<String, E> {
        self.fill_escaped(value, |_, value| value)
    }

    /// `escape` is given the text so far, and the value that follows it.
    pub fn fill_escaped<E>(
        &self,
        value: impl Fn(&str) -> Result<String, E>,
        escape: fn(&str, String) -> String,
    ) -> Result<String, E> {
        let mut filled = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Literal(text) => filled += text,
                Piece::Variable(name) => filled += &escape(&filled, value(name)?),
            }
        }
        Ok(filled)
    }
}

impl fmt::Display for Template {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for piece in &self.0 {
            match piece {
                Piece::Literal(text) => out.write_str(text),
                Piece::Variable(name) => write!(out, "${{{name}}}"),
            }?;
        }
        Ok(())
    }
}
