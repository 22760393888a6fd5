//! The list under "Test plan", whose plain bullets are criteria.

use crate::spec::ledger::Ledger;
use crate::spec::outline::{Block, Kind};
use crate::spec::text::key;
use crate::spec::{item, list};

fn is_title(words: &str) -> bool {
    let head = key(words.split([':', '—', '–']).next().unwrap_or(words));
    head.ends_with("test plan") || head.ends_with("testing plan")
}

/// The index past the blocks that a block announces as a test plan.
fn end_of_plan(ledger: &Ledger, index: usize) -> Option<usize> {
    let outline = ledger.outline;
    let block = &outline.blocks[index];
    if !block.text.contains("lan") && !block.text.contains("LAN") || !is_title(&block.text) {
        return None;
    }
    match block.kind {
        // A whole document of that name has sections of other kinds too.
        Kind::Heading(1) => Some(outline.next_heading(index)),
        Kind::Heading(_) => Some(outline.section_end(index)),
        Kind::Paragraph if block.label().is_some_and(|label| label.value.is_empty()) => {
            Some(outline.end_where(index, |block| !is_in_list(block)))
        }
        _ => None,
    }
}

fn is_in_list(block: &Block) -> bool {
    block.is_item() || block.indent > 0
}

pub fn read(ledger: &mut Ledger, may_check: &[bool]) {
    let first = ledger.items().len();
    let (mut index, mut end) = (0, 0);
    while let Some(block) = ledger.outline.blocks.get(index) {
        if index < end && block.is_item() && may_check[index] && !ledger.is_owned(index) {
            let own_end = item::end(ledger.outline, index);
            if !(index..own_end).any(|at| ledger.is_owned(at)) {
                index = list::read(ledger, index);
                continue;
            }
            // A pair or a box in it has a trial already.
            let is_label = block.label().is_some_and(|label| label.value.is_empty());
            if !is_label {
                ledger.require(index);
            }
        } else if index >= end {
            end = end_of_plan(ledger, index).unwrap_or(0);
        }
        index += 1;
    }
    for item in &mut ledger.items()[first..] {
        item.yields_name = true;
    }
}
