//! Who owns each block. Items leave only through [`Ledger::close`], which lets no block that
//! stands among criteria go without an owner.

use std::collections::HashSet;
use std::ops::Range;

use super::links;
use super::model::Item;
use super::outline::{Kind, Outline};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    /// It stands among criteria.
    Required,
    Owned,
}

pub struct Ledger<'a> {
    pub outline: &'a Outline,
    states: Vec<State>,
    items: Vec<Item>,
    link_definitions: HashSet<usize>,
}

impl<'a> Ledger<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        Self {
            outline,
            states: vec![State::Free; outline.blocks.len()],
            items: Vec::new(),
            link_definitions: links::definitions(outline),
        }
    }

    pub fn is_owned(&self, index: usize) -> bool {
        self.states[index] == State::Owned
    }

    pub fn is_required(&self, index: usize) -> bool {
        self.states[index] == State::Required
    }

    pub fn only_defines_links(&self, index: usize) -> bool {
        self.link_definitions.contains(&index)
    }

    pub fn require(&mut self, index: usize) {
        if !self.is_owned(index) {
            self.states[index] = State::Required;
        }
    }

    /// Adds an item, which has to account for every word of its blocks.
    pub fn add(&mut self, mut item: Item, blocks: impl IntoIterator<Item = usize>) {
        for index in blocks {
            self.states[index] = State::Owned;
            let block = &self.outline.blocks[index];
            if block.has_words() {
                item.own(&block.text);
            }
            if let Kind::Row(Some(header)) = block.kind {
                item.header
                    .get_or_insert(self.outline.blocks[header].text.span());
            }
        }
        self.items.push(item);
    }

    /// For blocks that demand nothing themselves: notes, leads, prerequisites and clean-up.
    pub fn set_aside(&mut self, blocks: Range<usize>) {
        self.states[blocks].fill(State::Owned);
    }

    /// The items so far, in the order in which they were added.
    pub fn items(&mut self) -> &mut [Item] {
        &mut self.items
    }

    /// Every item, and one more for each required block that nothing took.
    pub fn close(mut self) -> Vec<Item> {
        for (index, block) in self.outline.blocks.iter().enumerate() {
            if self.is_required(index) && block.has_words() {
                self.add(super::item::stray(block), [index]);
            }
        }
        self.items.sort_by_key(|item| item.line);
        self.items
    }
}
