//! Given, When and Then are a criterion under any heading that does not set them aside.

use super::{Dialect, PLAIN};
use crate::spec::item::take_id;
use crate::spec::ledger::Ledger;
use crate::spec::model::{Body, Document, Passage, Sentence};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::{Role, role};
use crate::spec::scenario::background;
use crate::spec::scenario::keyword::{self, Keyword};
use crate::spec::text::key;
use crate::spec::{signs, table};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline
            .blocks
            .iter()
            .any(|block| opens(block) || is_header(block))
    },
    extract,
    ..PLAIN
};

fn steps(block: &Block) -> &str {
    if block.is_item() || block.kind == Kind::Paragraph {
        keyword::steps(take_id(&block.text).1)
    } else {
        ""
    }
}

fn opens(block: &Block) -> bool {
    keyword::opens(steps(block))
}

/// Whether it heads a table with a column for each keyword.
fn is_header(block: &Block) -> bool {
    if block.kind != Kind::TableHeader {
        return false;
    }
    let columns = columns(block);
    columns.contains(&Some(Keyword::When)) && columns.contains(&Some(Keyword::Then))
}

fn columns(header: &Block) -> Vec<Option<Keyword>> {
    let cells = table::cells(&header.text);
    cells
        .iter()
        .map(|cell| Keyword::named(&key(cell)))
        .collect()
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    // The level of the heading under which nothing is a criterion, if one is open.
    let mut aside: Option<usize> = None;
    let mut next = 0;
    for (index, block) in outline.blocks.iter().enumerate() {
        if let Some(level) = block.level() {
            aside = aside.filter(|open| *open < level);
            if role(&block.text).is_some_and(|role| role != Role::Criteria) {
                aside.get_or_insert(level);
            }
        }
        if index < next || aside.is_some() || ledger.is_owned(index) {
            continue;
        }
        if let Some(found) = background::at(outline, index) {
            next = found.end;
            ledger.set_aside(found);
        } else if is_header(block) {
            take_rows(ledger, index);
        } else if opens(block) && (!signs::demands_nothing(block) || keyword::is_title(&block.text))
        {
            next = require_steps(ledger, index);
        }
    }
}

/// Requires the list or the paragraphs that a scenario stands in, and returns the index past them.
fn require_steps(ledger: &mut Ledger, index: usize) -> usize {
    let outline = ledger.outline;
    let (blocks, first) = (&outline.blocks, &outline.blocks[index]);
    let end = outline.end_where(index, |block| {
        let is_step = keyword::opening(steps(block)).is_some();
        let goes_on = is_step || block.is_item() || block.is_fence() || block.is_inside(first);
        block.level().is_some() || !goes_on && !signs::demands_nothing(block)
    });
    let is_scenario = |block: &Block| {
        let words = steps(block);
        keyword::has_then(words) || words.starts_with("**Given") && words.contains("**When")
    };
    if !blocks[index..end].iter().any(is_scenario) {
        return end;
    }
    let is_sibling =
        |block: &&Block| first.is_item() && block.is_item() && block.indent >= first.indent;
    let start = index - blocks[..index].iter().rev().take_while(is_sibling).count();
    for (at, block) in blocks.iter().enumerate().take(end).skip(start) {
        if !block.is_fence() {
            ledger.require(at);
        }
    }
    end
}

/// Each row is a scenario, whose cells are its steps.
fn take_rows(ledger: &mut Ledger, header: usize) {
    let outline = ledger.outline;
    let columns = columns(&outline.blocks[header]);
    let end = outline.end_where(header, |block| block.kind != Kind::Row(Some(header)));
    for at in header + 1..end {
        let mut item = table::row(outline, &outline.blocks[at]);
        let mut sentence = Sentence::default();
        for (keyword, cell) in columns.iter().zip(table::cells(&outline.blocks[at].text)) {
            if let Some(keyword) = keyword.filter(|_| cell.contains(char::is_alphanumeric)) {
                let step = cell.replace_range(0..0, &format!("{keyword:?} "));
                sentence.gherkin.push(Passage::Prose(step));
            }
        }
        if matches!(&item.body, Body::Sentence(own) if own.verify.is_empty()) {
            item.body = Body::Sentence(sentence);
        }
        ledger.add(item, [at]);
    }
}
