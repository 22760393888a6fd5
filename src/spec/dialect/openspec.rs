//! OpenSpec: each scenario is one criterion, and so is a requirement that has none.

use std::ops::Range;

use super::{Dialect, PLAIN, after};
use crate::spec::item::enter_label;
use crate::spec::ledger::Ledger;
use crate::spec::list;
use crate::spec::model::{Body, Document, Item, Passage, Sentence, Use};
use crate::spec::name::slug;
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::role::is_note;
use crate::spec::scenario::keyword;
use crate::spec::text::{key, wording_hash};

pub const DIALECT: Dialect = Dialect {
    recognise,
    extract,
    ..PLAIN
};

fn recognise(outline: &Outline) -> bool {
    outline.headings().any(|block| {
        titled(block, "Scenario:").is_some()
            || titled(block, "Requirement:").is_some()
            || is_withdrawn(block)
    })
}

fn titled<'a>(block: &'a Block, word: &str) -> Option<&'a str> {
    block.level().and(after(&block.text, word)).map(str::trim)
}

fn is_withdrawn(block: &Block) -> bool {
    block.level().is_some()
        && matches!(
            key(&block.text).as_str(),
            "removed requirements" | "renamed requirements"
        )
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    // The requirement that is open: its level, and the index at which it ends.
    let mut requirement = (0, 0);
    for (index, block) in outline.blocks.iter().enumerate() {
        let Some(level) = block.level().filter(|_| !ledger.is_owned(index)) else {
            continue;
        };
        if is_withdrawn(block) {
            ledger.set_aside(index..outline.section_end(index));
        } else if let Some(title) = titled(block, "Requirement:") {
            requirement = (level, outline.section_end(index));
            read_requirement(ledger, index..requirement.1, title);
        } else if let Some(title) = titled(block, "Scenario:") {
            read_scenario(ledger, index, title);
        } else if index < requirement.1 && level == requirement.0 + 1 && is_scenario(block) {
            read_scenario(ledger, index, &block.text);
        }
    }
}

fn is_scenario(heading: &Block) -> bool {
    heading.level().is_some() && crate::spec::role::role(&heading.text).is_none()
}

/// A check on a line of its own is a trial of its own.
fn is_check(block: &Block) -> bool {
    block.kind == Kind::Paragraph && list::is_statement(block) && !block.is_labelled(&["verify"])
}

fn read_requirement(ledger: &mut Ledger, section: Range<usize>, title: &str) {
    let outline = ledger.outline;
    let index = section.start;

    let statement = outline.end_where(index, |block| {
        block.is_item() || block.level().is_some() || is_check(block)
    });
    let has_only_checks =
        statement == index + 1 && outline.blocks.get(statement).is_some_and(is_check);
    if has_only_checks
        || outline.blocks[index + 1..section.end]
            .iter()
            .any(is_scenario)
    {
        // Its scenarios are its checks, and its statement describes them.
        ledger.set_aside(index..statement);
    } else {
        add(ledger, index..statement, title, true);
    }
}

fn read_scenario(ledger: &mut Ledger, index: usize, title: &str) {
    let outline = ledger.outline;
    // A scenario that holds boxes only groups them.
    let end = outline.end_where(index, |block| {
        block.level().is_some() || block.checkbox().is_some()
    });
    if end > index + 1
        || outline
            .blocks
            .get(end)
            .is_none_or(|next| next.level().is_some())
    {
        let is_labelled = titled(&outline.blocks[index], "Scenario:").is_some();
        add(ledger, index..end, title, !is_labelled);
    }
}

fn add(ledger: &mut Ledger, range: Range<usize>, title: &str, yields_name: bool) {
    let blocks = &ledger.outline.blocks[range.clone()];
    let mut item = Item {
        id: Some(slug(title).replace('_', "-")),
        yields_name,
        last_line: blocks[blocks.len() - 1].last_line,
        wording: wording_hash(
            blocks
                .iter()
                .filter(|block| block.kind != Kind::TableHeader)
                .map(|block| block.text.as_str()),
        ),
        ..Item::new(blocks[0].line, title, Body::Sentence(Sentence::default()))
    };
    item.enter(&blocks[0].text, Use::Name, "title");
    let mut sentence = Sentence::default();
    // A `Verify:` line vouches for the steps as one sentence.
    let has_steps = blocks.get(1).is_some_and(|first| {
        keyword::opening(&first.text).is_some() || first.passage().is_gherkin()
    }) && !blocks.iter().any(|block| block.is_labelled(&["verify"]));
    for child in blocks[1..].iter().filter(|child| child.has_words()) {
        match child.label() {
            Some(label) if label.key == "verify" => {
                enter_label(&mut item, child, &label);
                sentence
                    .verify
                    .push(Passage::Prose(child.text.part(label.value)));
            }
            Some(label) if has_steps && is_note(&label) => {
                item.enter(&child.text, Use::Note, "note")
            }
            _ if has_steps => sentence.details.push(child.passage()),
            // A sentence's words have to stand together, so any after the check are clauses of it.
            _ if !sentence.verify.is_empty() => sentence.details.push(child.passage()),
            _ if sentence.text.is_empty() => sentence.text = child.text.clone(),
            _ => sentence.text.append("\n", &child.text),
        }
    }
    ledger.add(
        Item {
            body: Body::Sentence(sentence),
            ..item
        },
        range,
    );
}
