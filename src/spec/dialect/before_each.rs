//! `## Before each` holds steps that run before each trial of its file, and is no trial.

use std::ops::Range;

use super::step::{define, ends_body, is_subsection};
use super::{Dialect, PLAIN};
use crate::spec::ledger::Ledger;
use crate::spec::model::{BeforeEach, Document};
use crate::spec::outline::{Block, Outline};
use crate::spec::text::key;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.headings().any(is_heading),
    extract,
    ..PLAIN
};

fn is_heading(block: &Block) -> bool {
    const NOUNS: [&str; 6] = ["", "test", "trial", "criterion", "scenario", "testcase"];
    if block.level().is_none() || !block.text.contains("efore") && !block.text.contains("EFORE") {
        return false;
    }
    let words = key(&block.text).replace([' ', '_'], "");
    let noun = words.strip_prefix("beforeeach");
    let noun = noun.or(words.strip_prefix("beforeevery"));
    noun.is_some_and(|noun| NOUNS.contains(&noun))
}

fn extract(ledger: &mut Ledger, document: &mut Document) {
    let outline = ledger.outline;
    for (index, heading) in outline.blocks.iter().enumerate() {
        // An issue is not to make us do anything, so its items stay criteria.
        if !is_heading(heading) || ledger.is_owned(index) || document.is_issue {
            continue;
        }
        // Boxes may be criteria, which must not be lost. After other steps they are only that.
        let first = outline.end_where(index, |block| block.is_item() || block.is_fence());
        let is_checklist = outline.blocks.get(first).is_some_and(has_box);
        let has_steps = first < outline.end_where(index, ends_body);
        let is_checklist = is_checklist && has_steps;
        let end = outline.end_where(index, |block| {
            ends_body(block) || has_box(block) && !is_checklist
        });
        let mut body = define(outline, index..end, &heading.text);
        body.is_checklist = is_checklist;
        if let Some(below) = outline.blocks.get(end)
            && is_subsection(below, heading)
            && !ledger.is_owned(end)
            && end == index + 1
        {
            body.item.own(&below.text);
        }
        if !is_checklist {
            ledger.set_aside(index..end);
        }
        let lines = heading.line + 1..=body.item.last_line + 1;
        document
            .leads
            .retain(|lead| !lines.contains(&lead.lines.start));
        let scope = scope(outline, index, end);
        document.before_each.push(BeforeEach { body, scope });
    }
}

fn has_box(block: &Block) -> bool {
    block.checkbox().is_some()
}

/// The lines of the section that it stands in. With nothing after it there, the whole file's.
fn scope(outline: &Outline, index: usize, end: usize) -> Range<usize> {
    let level = outline.blocks[index].level();
    let parent = outline.blocks[..index]
        .iter()
        .rposition(|block| block.level().is_some() && block.level() < level)
        .filter(|parent| outline.blocks[*parent].level() > Some(1));
    match parent {
        Some(parent) if outline.section_end(parent) > end => {
            outline.blocks[parent].line..outline.line_at(outline.section_end(parent))
        }
        _ => 0..usize::MAX,
    }
}
