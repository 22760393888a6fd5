//! The blocks between pairs: what follows one, and what may prepare for the next.

use super::{Aside, Scan, is_step};
use crate::spec::model::Body;
use crate::spec::outline::Kind;
use crate::spec::text::key;

const SETUPS: [&str; 6] = [
    "setup",
    "set up",
    "setting up",
    "prepar",
    "fixtures",
    "test data",
];

impl Scan<'_, '_> {
    /// Gives the blocks before `end` to the pairs around them.
    pub(super) fn place_until(&mut self, end: usize) {
        let start = std::mem::replace(&mut self.unplaced, end);
        if start >= end {
            return;
        }
        let title = self.headings.last().map(|heading| key(&heading.text));
        let is_setup = title.is_some_and(|title| SETUPS.iter().any(|word| title.contains(word)));
        for index in start..end {
            self.place_below(index, end);
            let block = &self.blocks[index];
            let is_prose = block.kind == Kind::Paragraph || block.is_item();
            let is_free = !self.ledger.is_owned(index);
            let next = self.blocks.get(index + 1).filter(|next| next.is_fence());
            let introduces_source = next.is_some_and(|next| next.passage().is_source());
            let counts = is_prose && !introduces_source || block.is_fence() && is_free;
            if counts && self.may_check[index] {
                self.above.push(Aside {
                    passage: block.passage(),
                    section: self.section(),
                    is_setup,
                    is_free: is_free && self.last.is_empty(),
                });
            }
        }
    }

    /// Gives a block to the last pair, unless it starts something else. The next pair, if there is
    /// one, starts at `end`.
    fn place_below(&mut self, index: usize, end: usize) {
        let block = &self.blocks[index];
        let next = self.blocks.get(end).map(|next| &next.kind);
        let table_at = |header| next == Some(&Kind::Row(Some(header)));
        let starts_more = match block.kind {
            Kind::Row(header) if header.is_some() && header == self.table => return,
            Kind::Tag if !block.has_words() => return,
            Kind::Tag => block.text.starts_with("</"),
            Kind::Heading(_) | Kind::Rule => true,
            Kind::TableHeader => self.table.is_some() || table_at(index),
            Kind::Paragraph if block.ends_in_colon() && table_at(index + 1) => true,
            _ => is_step(block),
        };
        if starts_more || self.ledger.is_owned(index) || !self.may_check[index] {
            self.last.clear();
        }
        for &last in &self.last {
            if let Body::Pair(pair) = &mut self.ledger.items()[last].body {
                pair.below.push(block.passage());
            }
        }
    }
}
