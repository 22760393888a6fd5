//! A test under any other heading, known by its status line, or by an Expected Result with a
//! Command or Steps.

use super::{Dialect, PLAIN, fields};
use crate::spec::ledger::Ledger;
use crate::spec::model::Document;
use crate::spec::outline::Block;
use crate::spec::role::role;
use crate::spec::status::Status;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.blocks.iter().any(is_sign),
    extract,
    ..PLAIN
};

fn is_sign(block: &Block) -> bool {
    Status::read(block).is_some() || block.is_labelled(&["command", "steps", "test steps"])
}

fn is_test(blocks: &[Block]) -> bool {
    // Any other box makes it a list of criteria, and so does a label that announces one.
    let is_list = blocks
        .iter()
        .any(|block| block.checkbox().is_some() && Status::read(block).is_none());
    let is_announced = blocks
        .iter()
        .any(|block| block.is_labelled(&["acceptance criteria"]))
        && !blocks
            .iter()
            .any(|block| Status::read(block).is_some() || block.is_labelled(&["command"]));
    blocks.iter().any(is_sign) && fields::look_like_a_test(blocks) && !is_list && !is_announced
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    for (index, block) in outline.blocks.iter().enumerate() {
        if block.level().is_none_or(|level| level == 1) {
            continue;
        }
        let end = outline.next_heading(index);
        if (index..end).any(|at| ledger.is_owned(at))
            || !is_test(&outline.blocks[index + 1..end])
            || role(&block.text).is_some()
        {
            continue;
        }
        let (id, title) = match block.text.split_once(':') {
            Some((id, title)) if id.len() < 24 && id.ends_with(|c: char| c.is_ascii_digit()) => {
                (Some(id.replace([' ', '_'], "-")), title.trim())
            }
            _ => (None, block.text.as_str()),
        };
        ledger.add(
            fields::test(id, title, &outline.blocks[index..end]),
            index..end,
        );
    }
}
