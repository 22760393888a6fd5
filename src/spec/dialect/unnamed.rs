//! A test under any other heading, known by its status line or by a Command with an Expected Result.

use super::{Dialect, PLAIN, fields};
use crate::spec::model::Document;
use crate::spec::outline::{Block, Outline};
use crate::spec::role::role;
use crate::spec::status::Status;
use crate::spec::text::label;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.blocks.iter().any(is_sign),
    extract,
    ..PLAIN
};

fn is_sign(block: &Block) -> bool {
    Status::read(block).is_some()
        || !block.is_fence() && label(&block.text).is_some_and(|label| label.key == "command")
}

fn extract(outline: &Outline, claimed: &mut [bool], document: &mut Document) {
    for (index, block) in outline
        .blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.level().is_some_and(|level| level > 1))
    {
        let end = outline.end_where(index, |block| block.level().is_some());
        if claimed[index] {
            continue;
        }
        let own = &outline.blocks[index + 1..end];
        // Any other box makes it a list of criteria.
        let is_list = own
            .iter()
            .any(|block| block.checkbox().is_some() && Status::read(block).is_none());
        let is_test = own.iter().any(is_sign) && fields::look_like_a_test(own) && !is_list;
        if !is_test || claimed[index..end].contains(&true) || role(&block.text, &[]).is_some() {
            continue;
        }
        let numbered = block
            .text
            .split_once(':')
            .filter(|(id, _)| id.len() < 24 && id.ends_with(|c: char| c.is_ascii_digit()));
        let (id, title) = numbered.map_or((None, &*block.text), |(id, title)| {
            (Some(id.replace([' ', '_'], "-")), title.trim())
        });
        document
            .items
            .push(fields::test(id, title, &outline.blocks[index..end]));
        claimed[index..end].fill(true);
    }
}
