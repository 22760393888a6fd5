//! `## Step: I am signed in as <user>` defines a sentence for the whole project, and is no trial.

use std::ops::Range;

use super::{Dialect, PLAIN, after};
use crate::spec::item::{self, enter_label};
use crate::spec::ledger::Ledger;
use crate::spec::model::{Body, Definition, Document, Item, Passage, Sentence, Use};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::role::{self, EXPECTED, VERIFY};
use crate::spec::scenario::keyword;
use crate::spec::{call, signs};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.headings().any(|block| sentence(block).is_some()),
    extract,
    ..PLAIN
};

/// A quick test of a whole file, which one that defines a step passes.
pub fn may_define(text: &str) -> bool {
    ["tep:", "tep*", "tep :", "TEP:", "TEP*", "TEP :"]
        .iter()
        .any(|sign| text.contains(sign))
}

fn sentence(heading: &Block) -> Option<&str> {
    heading.level()?;
    let rest = after(&heading.text, "Step")?.trim_start_matches(['*', ' ']);
    let words = rest.strip_prefix(':')?.trim_matches(['*', ' ']);
    Some(words).filter(|words| !words.is_empty())
}

fn extract(ledger: &mut Ledger, document: &mut Document) {
    let outline = ledger.outline;
    for (index, heading) in outline.blocks.iter().enumerate() {
        let Some(words) = sentence(heading).filter(|_| !ledger.is_owned(index)) else {
            continue;
        };
        let end = outline.end_where(index, ends_body);
        let mut definition = define(outline, index..end, words);
        // A subsection may be meant as more of the step.
        if let Some(below) = outline
            .blocks
            .get(end)
            .filter(|next| is_subsection(next, heading))
        {
            definition.item.own(&below.text);
        }
        // Boxes under a heading with no blank may be a task's criteria, which must not be lost.
        definition.is_checklist = call::names_in(words).next().is_none()
            && outline.blocks[index..end]
                .iter()
                .any(|block| block.checkbox().is_some());
        if !definition.is_checklist {
            ledger.set_aside(index..end);
        }
        document.definitions.push(definition);
    }
}

pub(super) fn is_subsection(block: &Block, heading: &Block) -> bool {
    block.level() > heading.level()
        && heading.level() > Some(1)
        && sentence(block).is_none()
        && role::role(&block.text).is_none()
        && !keyword::is_title(&block.text)
        && !block.text.starts_with("UAT-")
}

pub(super) fn ends_body(block: &Block) -> bool {
    let announces = block
        .label()
        .is_some_and(|label| role::is_plain_announcement(&label.key));
    let has_scenarios = block.passage().is_gherkin() && block.text.contains("Scenario");
    block.level().is_some() || has_scenarios || announces || signs::is_bare_announcement(block)
}

pub(super) fn define(outline: &Outline, section: Range<usize>, words: &str) -> Definition {
    let heading = &outline.blocks[section.start];
    let mut item = Item::new(heading.line, words, Body::Sentence(Sentence::default()));
    item.last_line = outline.blocks[section.end - 1].last_line;
    let mut lines = Vec::new();
    let mut at = section.start + 1;
    while at < section.end {
        let mut end = item::end(outline, at).min(section.end);
        // Each script is a command of its own, unless words lead up to it.
        if outline.blocks[at].kind != Kind::Paragraph && !outline.blocks[at].is_item() {
            end = at + 1;
        }
        let line = read_line(&outline.blocks[at..end], &mut item);
        if !line.is_empty() {
            lines.push(line);
        }
        at = end;
    }
    Definition {
        sentence: heading.text.part(words),
        lines,
        item,
        is_checklist: false,
    }
}

/// One block of a step's body, with what is nested in it.
fn read_line(blocks: &[Block], item: &mut Item) -> Vec<Passage> {
    let mut passages = Vec::new();
    for block in blocks.iter().filter(|block| block.has_words()) {
        item.own(&block.text);
        match block.label() {
            Some(label) if role::is_note(&label) => item.enter(&block.text, Use::Note, "note"),
            Some(label) if block.is_labelled(EXPECTED) || block.is_labelled(VERIFY) => {
                enter_label(item, block, &label);
                passages.extend(item::expectation(block, &label));
            }
            _ => passages.push(block.passage()),
        }
    }
    passages
}
