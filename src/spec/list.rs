//! Blocks that stand among criteria.

use super::item::{self, take_id};
use super::ledger::Ledger;
use super::model::{Body, Item, Passage, Sentence};
use super::outline::{Block, Kind, Outline};
use super::role::is_note;

use super::{lead, table};

/// Reads the block at `index` with all that belongs to it, and returns the next to read.
pub fn read(ledger: &mut Ledger, index: usize) -> usize {
    let outline = ledger.outline;
    let block = &outline.blocks[index];
    ledger.require(index);
    let is_note = block.checkbox().is_none()
        && block.label().is_some_and(|label| {
            is_note(&label) && (!block.is_item() || label.key.starts_with("note"))
        });
    let has_rows = outline
        .blocks
        .get(index + 1)
        .is_some_and(|next| next.kind == Kind::Row(Some(index)));
    match &block.kind {
        Kind::Item { .. } if is_note || heads_boxes(outline, index) => {}
        Kind::Item { .. } => return criterion(ledger, index),
        Kind::Paragraph if is_statement(block) => return statement(ledger, index),
        Kind::Paragraph if ledger.only_defines_links(index) => {}
        Kind::Paragraph | Kind::Tag if lead::introduces(outline, index) => {}
        // "Scenario: …" with steps in it is a criterion, and describes none.
        Kind::Paragraph if is_note && !block.is_labelled(&["scenario"]) => {}
        Kind::Paragraph => return paragraph(ledger, index),
        Kind::TableHeader if has_rows => {}
        Kind::Row(_) => ledger.add(table::row(outline, block), [index]),
        Kind::Fence(_) if block.passage().is_gherkin() => scenario(ledger, index),
        // A sample of a document, or a diagram, demands nothing.
        Kind::Fence(language) if matches!(language.as_str(), "markdown" | "md" | "mermaid") => {}
        Kind::Fence(_) | Kind::TableHeader | Kind::Tag | Kind::Rule | Kind::Heading(_) => {
            return index + 1;
        }
    }
    ledger.set_aside(index..index + 1);
    index + 1
}

/// A plain bullet that only heads a list of boxes.
fn heads_boxes(outline: &Outline, index: usize) -> bool {
    let block = &outline.blocks[index];
    block.checkbox().is_none()
        && block.label().is_some_and(|label| label.value.is_empty())
        && outline
            .blocks
            .get(index + 1)
            .is_some_and(|next| next.is_inside(block) && next.checkbox().is_some())
}

/// Adds the criterion at `index` and the boxes nested in it, and returns the index past them.
pub fn criterion(ledger: &mut Ledger, index: usize) -> usize {
    let end = item::end(ledger.outline, index);
    let found = item::criterion(ledger.outline, index, end);
    if found.item.title.is_empty() && found.blocks.len() == 1 {
        ledger.set_aside(index..index + 1);
    } else {
        ledger.add(found.item, found.blocks);
    }
    for child in found.nested {
        criterion(ledger, child);
    }
    end
}

pub fn scenario(ledger: &mut Ledger, index: usize) {
    let block = &ledger.outline.blocks[index];
    let sentence = Sentence {
        details: vec![block.passage()],
        ..Sentence::default()
    };
    let item = Item::new(block.line, block.text.as_str(), Body::Sentence(sentence));
    ledger.add(
        Item {
            last_line: block.last_line,
            ..item
        },
        [index],
    );
}

/// Whether a paragraph is a criterion whatever stands around it: it has an ID, or is a check.
pub fn is_statement(block: &Block) -> bool {
    const CHECKS: [&str; 6] = ["Run `", "GET /", "POST /", "PUT /", "PATCH /", "DELETE /"];
    take_id(&block.text).0.is_some()
        || block
            .label()
            .is_some_and(|label| label.key == "verify" && !label.value.is_empty())
        || CHECKS.iter().any(|start| block.text.starts_with(start)) && !block.ends_in_colon()
}

fn statement(ledger: &mut Ledger, index: usize) -> usize {
    let block = &ledger.outline.blocks[index];
    let Some(label) = block.label().filter(|label| label.key == "verify") else {
        return criterion(ledger, index);
    };
    let end = end_before_list(ledger.outline, index);
    let mut item = Item::new(
        block.line,
        block.text.as_str(),
        Body::Sentence(Sentence::default()),
    );
    let verify = vec![Passage::Prose(block.text.part(label.value))];
    let mut sentence = Sentence {
        verify,
        ..Sentence::default()
    };
    item::enter_label(&mut item, block, &label);
    let children: Vec<&Block> = ledger.outline.blocks[index + 1..end].iter().collect();
    item::read_children(&children, &mut item, &mut sentence);
    ledger.add(
        Item {
            body: Body::Sentence(sentence),
            ..item
        },
        index..end,
    );
    end
}

/// A paragraph leaves the items of a list their own trials, however they are indented.
fn end_before_list(outline: &Outline, index: usize) -> usize {
    let end = item::end(outline, index);
    (index + 1..end)
        .find(|&at| outline.blocks[at].is_item())
        .unwrap_or(end)
}

fn paragraph(ledger: &mut Ledger, index: usize) -> usize {
    let end = end_before_list(ledger.outline, index);
    let found = item::criterion(ledger.outline, index, end);
    ledger.add(
        Item {
            yields_name: true,
            ..found.item
        },
        found.blocks,
    );
    end
}
