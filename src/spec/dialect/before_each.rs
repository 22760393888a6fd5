//! `## Before each` holds steps that run before each trial of its file, and is no trial.

use std::ops::Range;

use super::step::{define, ends_body, is_subsection};
use super::{Dialect, PLAIN};
use crate::spec::ledger::Ledger;
use crate::spec::model::{BeforeEach, Definition, Document, Passage};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::scenario::keyword;
use crate::spec::signs;
use crate::spec::text::key;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        let mut blocks = outline.blocks.iter();
        blocks.any(|block| is_title(block) || inline_step(block).is_some())
    },
    extract,
    ..PLAIN
};

/// A heading, or a label on a line of its own. "Before each release" is another matter.
fn is_title(block: &Block) -> bool {
    let is_heading = block.level().is_some();
    if !is_heading && block.kind != Kind::Paragraph || block.text.len() > 80 {
        return false;
    }
    // Every heading of every file comes here, and `key` is slow.
    if !block.text.to_ascii_lowercase().contains("before") {
        return false;
    }
    let mut parts = block.text.split([':', '(', '—', '–']);
    let is_alone = parts.clone().filter(|part| !key(part).is_empty()).count() == 1;
    (is_heading || is_alone) && parts.any(names_it)
}

fn names_it(words: &str) -> bool {
    const NOUNS: &str = "test trial criterion scenario testcase case check item example";
    let words = key(words).replace(' ', "");
    let noun = words.strip_prefix("beforeeach");
    let noun = noun.or(words.strip_prefix("beforeevery"));
    noun.is_some_and(|noun| noun.is_empty() || NOUNS.split(' ').any(|own| own == noun))
}

/// The step in "**Before each:** POST /reset" or "Before each test, POST /reset".
fn inline_step(block: &Block) -> Option<&str> {
    let is_likely = block
        .text
        .trim_start_matches(['*', '_'])
        .starts_with(['B', 'b']);
    if block.kind != Kind::Paragraph || !is_likely {
        return None;
    }
    let (label, step) = block.text.split_once([':', ','])?;
    let step = step.trim_start_matches(['*', '_']).trim();
    Some(step).filter(|step| !step.is_empty() && names_it(label))
}

fn extract(ledger: &mut Ledger, document: &mut Document) {
    let outline = ledger.outline;
    for (index, title) in outline.blocks.iter().enumerate() {
        // An issue is not to make us do anything, so its items stay criteria.
        if ledger.is_owned(index) || document.is_issue {
            continue;
        }
        let body = match inline_step(title) {
            Some(step) => take_line(ledger, index, step),
            None if is_title(title) => take_section(ledger, index),
            None => continue,
        };
        let lines = title.line + 1..=body.item.last_line + 1;
        document
            .leads
            .retain(|lead| !lines.contains(&lead.lines.start));
        let scope = scope(outline, index);
        document.before_each.push(BeforeEach { body, scope });
    }
}

fn take_line(ledger: &mut Ledger, index: usize, step: &str) -> Definition {
    let outline = ledger.outline;
    let text = &outline.blocks[index].text;
    ledger.set_aside(index..index + 1);
    let mut body = define(outline, index..index + 1, text);
    body.item.own(&text.part(step));
    body.lines.push(vec![Passage::Prose(text.part(step))]);
    body
}

fn take_section(ledger: &mut Ledger, index: usize) -> Definition {
    let outline = ledger.outline;
    let limit = outline.end_where(index, ends_body);
    let limit = (index..limit)
        .find(|at| ledger.is_owned(*at))
        .unwrap_or(limit);
    // Boxes may be criteria, which must not be lost. After other steps they are only that.
    let mut steps = outline.blocks[index..limit].iter();
    let first = steps.find(|block| block.is_item() || block.is_fence());
    let is_checklist = first.is_some_and(has_box);
    let ends_steps = |at: &usize| {
        let (before, block) = (&outline.blocks[at - 1], &outline.blocks[*at]);
        starts_criterion(block)
            || has_box(block) && !is_checklist
            || first.is_some_and(|first| is_of_other_list(block, first)) && !block.touches(before)
    };
    let end = (index + 1..limit).find(ends_steps).unwrap_or(limit);
    if !is_checklist {
        ledger.set_aside(index..end);
    }
    define(outline, index..end, &outline.blocks[index].text)
}

/// Whether one of two items at the same depth has a number, and the other a bullet.
fn is_of_other_list(block: &Block, first: &Block) -> bool {
    let (Kind::Item { number, .. }, Kind::Item { number: other, .. }) = (&block.kind, &first.kind)
    else {
        return false;
    };
    block.indent == first.indent && number.is_some() != other.is_some()
}

fn has_box(block: &Block) -> bool {
    block.checkbox().is_some()
}

fn starts_criterion(block: &Block) -> bool {
    let is_scenario = keyword::is_title(&block.text)
        || keyword::opens(&block.text) && keyword::has_then(&block.text);
    !block.is_fence() && is_scenario
        || signs::is_requirement(block)
        || matches!(block.kind, Kind::Row(_))
}

/// The lines of the section that it stands in.
fn scope(outline: &Outline, index: usize) -> Range<usize> {
    let level = outline.blocks[index].level().unwrap_or(usize::MAX);
    let mut above = outline.blocks[..index].iter().map(Block::level);
    match above.rposition(|own| own.is_some_and(|own| own < level)) {
        Some(parent) if outline.blocks[parent].level() > Some(1) => {
            outline.blocks[parent].line..outline.line_at(outline.section_end(parent))
        }
        _ => 0..usize::MAX,
    }
}

/// Once the items are known: a section with none in its scope is for the whole file, and what
/// follows its steps and is no item may be a further step, which must not go unnoticed.
pub fn settle(outline: &Outline, document: &mut Document) {
    let items = &document.items;
    for BeforeEach { body, scope } in &mut document.before_each {
        if !items.iter().any(|item| scope.contains(&item.line)) {
            *scope = 0..usize::MAX;
        }
        let index = outline
            .blocks
            .partition_point(|block| block.line < body.item.line);
        let title = &outline.blocks[index];
        let end = outline.end_where(index, |block| {
            ends_body(block) && !(title.level().is_some() && is_subsection(block, title))
        });
        for block in &outline.blocks[index..end] {
            let is_step = block.is_item() || block.is_fence();
            if is_step
                && block.line > body.item.last_line
                && !items
                    .iter()
                    .any(|item| (item.line..=item.last_line).contains(&block.line))
            {
                body.item.own(&block.text);
            }
        }
    }
}
