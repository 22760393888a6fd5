//! The blocks under Prerequisites, and which of them wait for a person's word.

use super::Walk;
use crate::spec::item;
use crate::spec::model::{Item, Prerequisite};
use crate::spec::outline::{Block, Kind};
use crate::spec::status::Status;
use crate::spec::text::key;

impl Walk<'_, '_> {
    /// Prose is probed where it can be. It waits for a person's word only before UAT tests, and
    /// only if it is a demand: elsewhere it introduces a list, or names the documents to read
    /// first.
    pub(super) fn note_prerequisite(&mut self, item: Item, index: usize) {
        let blocks = &self.outline.blocks;
        let is_alone = !blocks.get(index + 1).is_some_and(Block::is_item)
            && !blocks[..index].last().is_some_and(Block::is_item);
        let says_must = key(&item.title).split(' ').any(|word| word == "must");
        let is_demand = match blocks[index].kind {
            Kind::Row(_) | Kind::Fence(_) => true,
            _ if blocks[index].ends_in_colon() => {
                item.title.contains('`') && !item.title.contains(".md`")
                    || blocks.get(index + 1).is_some_and(Block::is_fence)
            }
            Kind::Paragraph => is_alone || says_must,
            _ => false,
        };
        let has_tests = self
            .ledger
            .items()
            .iter()
            .any(|item| item.as_test().is_some());
        self.add_prerequisite(item, !(is_demand && has_tests));
    }

    pub(super) fn take_prerequisite(&mut self, index: usize) -> usize {
        let end = item::end(self.outline, index);
        let mut found = item::criterion(self.outline, index, end);
        for &at in &found.blocks {
            found.item.own(&self.outline.blocks[at].text);
        }
        let ticked = found.item.status == Status::Passed;
        self.add_prerequisite(found.item, ticked);
        // A tick vouches only for what cannot be probed.
        for &at in found.blocks.iter().filter(|at| ticked && **at > index) {
            let block = &self.outline.blocks[at];
            if block.is_item() && block.label().is_none() {
                self.add_prerequisite(Item::sentence(block.line, block.text.clone()), true);
            }
        }
        (index + 1..end)
            .find(|&at| self.outline.blocks[at].checkbox().is_some())
            .unwrap_or(end)
    }

    fn add_prerequisite(&mut self, item: Item, ticked: bool) {
        let scope = self
            .sections
            .last()
            .map_or(0..usize::MAX, |section| section.scope.clone());
        self.document.prerequisites.push(Prerequisite {
            item,
            ticked,
            scope,
        });
    }
}
