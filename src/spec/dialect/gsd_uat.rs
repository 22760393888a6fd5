//! GSD UAT files: `### 1. Title` with `expected:` and `result:` lines, or with steps and `**Expected:**`.

use super::{Dialect, PLAIN, fields};
use crate::spec::model::Document;
use crate::spec::outline::{Block, Outline};
use crate::spec::text::label;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| (0..outline.blocks.len()).any(|index| test_at(outline, index).is_some()),
    extract,
    ..PLAIN
};

/// The number, title and end of the test whose heading is at `index`.
fn test_at(outline: &Outline, index: usize) -> Option<(&str, &str, usize)> {
    let block = &outline.blocks[index];
    block.level().filter(|level| *level > 2)?;
    let (number, title) = block
        .text
        .split_once(". ")
        .filter(|(number, _)| number.parse::<u32>().is_ok())?;
    let end = outline.end_where(index, |block| block.level().is_some());
    fields::look_like_a_test(&outline.blocks[index + 1..end]).then_some((number, title, end))
}

/// What a tester wrote down last time, which is never evidence.
fn is_record(block: &Block) -> bool {
    let keys = ["result", "reported", "severity", "reason", "blocked by"];
    !block.is_fence() && label(&block.text).is_some_and(|label| keys.contains(&label.key.as_str()))
}

fn extract(outline: &Outline, claimed: &mut [bool], document: &mut Document) {
    for index in 0..outline.blocks.len() {
        let Some((number, title, end)) = test_at(outline, index).filter(|_| !claimed[index]) else {
            continue;
        };
        let blocks: Vec<Block> = outline.blocks[index..end]
            .iter()
            .filter(|block| !is_record(block))
            .cloned()
            .collect();
        document
            .items
            .push(fields::test(Some(format!("Test-{number}")), title, &blocks));
        claimed[index..end].fill(true);
    }
}
