//! What words with `<blanks>` mean on one occasion: in a row of examples, or in a use of a step.
//!
//! The words themselves stay as they were written. Whoever reads them puts each value in, in the
//! way that its place calls for.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::model::Document;
use super::span::Text;

#[derive(Clone, Debug)]
pub struct Blank {
    /// Without its angle brackets.
    pub name: String,
    pub value: String,
    /// Whether it is a table's cell, in which `$NAME` is text.
    pub is_cell: bool,
}

#[derive(Default)]
pub struct Call {
    pub blanks: Vec<Blank>,
    pub step: Option<StepUse>,
}

/// Where the words of a step's body come from.
pub struct StepUse {
    pub defined_in: Arc<Document>,
    /// The sentence that uses the step.
    pub sentence: Text,
}

impl Call {
    /// The blank that `text` starts with, and its length there.
    pub fn blank_at(&self, text: &str) -> Option<(&Blank, usize)> {
        let name = name_at(text)?;
        let blank = self
            .blanks
            .iter()
            .find(|blank| is_same(&blank.name, name))?;
        Some((blank, name.len() + 2))
    }

    /// Each of its blanks that a text holds, in order.
    pub fn blanks_in(&self, text: &str) -> Vec<(Range<usize>, &Blank)> {
        let mut found = Vec::new();
        for (at, _) in text.match_indices('<') {
            if let Some((blank, length)) = self.blank_at(&text[at..]) {
                found.push((at..at + length, blank));
            }
        }
        found
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.blanks.fmt(out)
    }
}

/// The name in the `<name>` that a text starts with.
pub fn name_at(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?;
    let end = inside.find(|c: char| !c.is_alphanumeric() && !"_- .".contains(c))?;
    let name = &inside[..end];
    let is_closed = inside[end..].starts_with('>') && !name.ends_with(' ');
    if is_closed && name.starts_with(char::is_alphanumeric) {
        Some(name)
    } else {
        None
    }
}

/// The name of every `<name>` in a text.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('<')
        .filter_map(|(at, _)| name_at(&text[at..]))
}

/// Names of blanks compare without case.
pub fn is_same(one: &str, other: &str) -> bool {
    one == other || one.to_lowercase() == other.to_lowercase()
}
