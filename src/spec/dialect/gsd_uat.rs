//! GSD UAT files: `### 1. Title` with `expected:` and `result:` lines, or with steps and
//! `**Expected:**`.

use super::{Dialect, PLAIN, fields};
use crate::spec::ledger::Ledger;
use crate::spec::model::{Document, Use};
use crate::spec::outline::{Block, Outline};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| (0..outline.blocks.len()).any(|index| test_end(outline, index).is_some()),
    extract,
    ..PLAIN
};

/// What a tester wrote down last time, which is never evidence.
const RECORDS: [&str; 5] = ["result", "reported", "severity", "reason", "blocked by"];

/// The end of the test whose heading is at `index`.
fn test_end(outline: &Outline, index: usize) -> Option<usize> {
    let block = &outline.blocks[index];
    block.level().filter(|level| *level > 2)?;
    block.text.split_once(". ")?.0.parse::<u32>().ok()?;
    let end = outline.next_heading(index);
    let below = &outline.blocks[index + 1..end];
    let has_result = below.iter().any(|block| block.text.starts_with("result:"));
    if !has_result && !fields::look_like_a_test(below) {
        return None;
    }
    Some(end)
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    for index in 0..outline.blocks.len() {
        let Some(end) = test_end(outline, index) else {
            continue;
        };
        if ledger.is_owned(index) {
            continue;
        }
        let (records, blocks): (Vec<Block>, Vec<Block>) = outline.blocks[index..end]
            .iter()
            .cloned()
            .partition(|block| block.level().is_none() && block.is_labelled(&RECORDS));
        let (number, title) = blocks[0].text.split_once(". ").unwrap_or_default();
        let mut item = fields::test(Some(format!("Test-{number}")), title, &blocks);
        for record in records {
            item.enter(&record.text, Use::Note, "earlier result");
        }
        ledger.add(item, index..end);
    }
}
