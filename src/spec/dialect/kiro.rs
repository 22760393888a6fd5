//! Kiro. Criterion M of "Requirement N" has the ID `N.M`. In `bugfix.md` the lines are numbered
//! themselves: `2.1 WHEN … SHALL …`.

use super::{Dialect, PLAIN, number_after};
use crate::spec::ledger::Ledger;
use crate::spec::model::{Document, Item, Use};
use crate::spec::outline::{Block, Outline};
use crate::spec::span::Text;
use crate::spec::text::key;

pub const DIALECT: Dialect = Dialect {
    recognise,
    extract,
    id: |place, _| {
        Some(format!(
            "{}.{}",
            place.numbered("Requirement ")?,
            place.number?
        ))
    },
    ..PLAIN
};

fn recognise(outline: &Outline) -> bool {
    outline
        .headings()
        .any(|block| number_after(&block.text, "Requirement ").is_some() || is_demanded(block))
}

/// "Current Behavior" describes the defect, and is not demanded.
fn is_demanded(heading: &Block) -> bool {
    let key = key(&heading.text).replace("behaviour", "behavior");
    key == "expected behavior" || key == "unchanged behavior"
}

/// The `2.1` that a line starts with, and the rest of the line.
fn numbered(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = line.split_once(' ')?;
    let number = number.trim_matches(['*', '.', ':']);
    let (section, position) = number.split_once('.')?;
    section.parse::<u32>().and(position.parse::<u32>()).ok()?;
    Some((number, rest))
}

fn extract(ledger: &mut Ledger, document: &mut Document) {
    let outline = ledger.outline;
    for (index, heading) in outline.blocks.iter().enumerate() {
        if heading.level().is_none() || !is_demanded(heading) {
            continue;
        }
        let section = index + 1..outline.section_end(index);
        if !outline.blocks[section.clone()]
            .iter()
            .any(|block| numbered(&block.text).is_some())
        {
            continue;
        }
        for at in section {
            let block = &outline.blocks[at];
            let is_numbered = numbered(&block.text).is_some() && !block.is_fence();
            if is_numbered && block.checkbox().is_none() && !ledger.is_owned(at) {
                for item in clauses(&block.text, document) {
                    ledger.add(item, []);
                }
                ledger.set_aside(at..at + 1);
            } else if block.level().is_none() {
                ledger.require(at);
            }
        }
    }
}

/// Numbered lines with no blank line between them are one block.
fn clauses(text: &Text, document: &Document) -> Vec<Item> {
    let lines = text.lines().filter(|line| numbered(line).is_some());
    let mut starts: Vec<usize> = lines.map(|line| text.before(line).len()).collect();
    starts.push(text.len() + 1);
    let mut items = Vec::new();
    for pair in starts.windows(2) {
        let clause = text.slice(pair[0]..pair[1] - 1);
        let Some((id, words)) = numbered(&clause) else {
            continue;
        };
        let mut item = Item::sentence(document.line_of(clause.span().start), clause.part(words));
        item.id = Some(id.to_owned());
        item.last_line = document.line_of(clause.span().end);
        item.anchor = item.last_line;
        item.enter(&clause.before(words), Use::Name, "ID or tag");
        items.push(item);
    }
    items
}
