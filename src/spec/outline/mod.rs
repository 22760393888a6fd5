//! A file as a flat list of blocks, found line by line.
//!
//! A CommonMark parser would end a fence at a script line in column 0, and take four-space bullets
//! for code. Both are common in real files, and both would lose criteria.

mod line;
mod scanner;

use super::html;
use super::model::Passage;
use super::span::Text;
use super::text::{Label, label};

/// The deepest list that is read.
pub const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Heading(usize),
    Item {
        number: Option<u32>,
        checkbox: Option<bool>,
    },
    Paragraph,
    TableHeader,
    /// A table row, with the index of its header.
    Row(Option<usize>),
    Fence(String),
    /// A line that starts with an XML-like tag.
    Tag,
    Rule,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub indent: usize,
    /// The column of the innermost `>` before it.
    quote: Option<usize>,
    /// Without markers and comments.
    pub text: Text,
    pub line: usize,
    pub last_line: usize,
}

impl Block {
    pub fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind {
            Some(level)
        } else {
            None
        }
    }

    pub fn checkbox(&self) -> Option<bool> {
        if let Kind::Item { checkbox, .. } = self.kind {
            checkbox
        } else {
            None
        }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub fn is_fence(&self) -> bool {
        matches!(self.kind, Kind::Fence(_))
    }

    pub fn has_words(&self) -> bool {
        match self.kind {
            Kind::Tag => !html::past_structure(&self.text).is_empty(),
            _ => !self.text.trim().is_empty(),
        }
    }

    pub fn label(&self) -> Option<Label<'_>> {
        if self.is_fence() {
            None
        } else {
            label(&self.text)
        }
    }

    pub fn is_labelled(&self, keys: &[&str]) -> bool {
        self.label()
            .is_some_and(|label| keys.contains(&label.key.as_str()))
    }

    pub fn ends_in_colon(&self) -> bool {
        !self.is_fence() && self.text.trim_end_matches(['*', '_']).ends_with(':')
    }

    /// Its indentation, of which a quotation's marks are no part.
    pub fn margin(&self) -> usize {
        self.quote.unwrap_or(self.indent)
    }

    /// Whether it starts on the line after `before`.
    pub fn touches(&self, before: &Self) -> bool {
        self.line == before.last_line + 1
    }

    /// Whether it is indented far enough to lie inside `parent`.
    pub fn is_inside(&self, parent: &Self) -> bool {
        let starts_own_quote =
            self.quote != parent.quote && self.quote.is_none_or(|column| column <= parent.indent);
        // One column is too little to nest a list, unless a label shows that it is meant to.
        let is_sibling =
            self.is_item() && self.indent == parent.indent + 1 && self.label().is_none();
        self.indent > parent.indent && self.level().is_none() && !starts_own_quote && !is_sibling
    }

    pub fn passage(&self) -> Passage {
        let text = self.text.clone();
        match &self.kind {
            Kind::Fence(language) => Passage::Fence {
                language: language.clone(),
                content: text,
            },
            _ => Passage::Prose(text),
        }
    }
}

#[derive(Debug)]
pub struct Comment {
    pub text: Text,
    pub line: usize,
}

/// A fault that would hide criteria.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Problem {
    #[error("lists nest deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error("this code fence is never closed, so it hides what follows it")]
    OpenFence,
    #[error("this HTML comment is never closed, so it hides what follows it")]
    OpenComment,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// From the start of the file.
    pub front_matter: String,
    pub blocks: Vec<Block>,
    pub comments: Vec<Comment>,
    /// Each with its line.
    pub problems: Vec<(usize, Problem)>,
}

impl Outline {
    pub fn scan(text: &str) -> Self {
        scanner::scan(text)
    }

    pub fn headings(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.level().is_some())
    }

    /// The index just past the section whose heading is at `index`.
    pub fn section_end(&self, index: usize) -> usize {
        let level = self.blocks[index].level().unwrap_or(6);
        self.end_where(index, |block| {
            block.level().is_some_and(|other| other <= level)
        })
    }

    /// The index of the first heading after `index`, or the end.
    pub fn next_heading(&self, index: usize) -> usize {
        self.end_where(index, |block| block.level().is_some())
    }

    /// The first index after `index` whose block satisfies `stop`, or the end.
    pub fn end_where(&self, index: usize, stop: impl Fn(&Block) -> bool) -> usize {
        let offset = self.blocks[index + 1..].iter().position(stop);
        offset.map_or(self.blocks.len(), |offset| index + 1 + offset)
    }

    /// The line of the block at `index`, which past the last block is beyond every line.
    pub fn line_at(&self, index: usize) -> usize {
        self.blocks
            .get(index)
            .map_or(usize::MAX, |block| block.line)
    }
}
