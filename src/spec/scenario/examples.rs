//! A table whose columns match an item's `<blanks>` gives one trial for each row.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::part_of;
use crate::spec::call::{self, Blank, Call};
use crate::spec::layout::{Form, Pair};
use crate::spec::model::{Body, EXAMPLE, Item, Lead, Passage, Round, Use};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::span::{Span, Text};
use crate::spec::table::cells;
use crate::spec::text::{code_spans, key, wording_hash};

/// Columns that fill no blank, and only say which row it is.
const LABELS: [&str; 7] = [
    "",
    "case",
    "description",
    "example",
    "note",
    "notes",
    "scenario",
];

/// The header's row, then the others.
pub struct Table<'a> {
    pub header: &'a Text,
    pub rows: Vec<(usize, &'a Text)>,
}

pub fn split(items: Vec<Item>, outline: &Outline, leads: &mut Vec<Lead>) -> Vec<Item> {
    let mut all = Vec::with_capacity(items.len());
    // The rows of a table that follows its item were read as criteria of their own.
    let mut taken = HashSet::new();
    for mut item in items {
        if taken.contains(&item.line) {
            if let Some(row) = all
                .iter_mut()
                .rfind(|row: &&mut Item| row.line == item.line)
            {
                row.former_names.push(item.name);
            }
            continue;
        }
        let Some(blocks) = find(&item, outline).map(|found| &outline.blocks[found]) else {
            all.push(item);
            continue;
        };
        taken.extend(blocks.iter().map(|block| block.line));
        let table = detach(&mut item, blocks);
        all.extend(rows(&item, &table));
    }
    // "Examples:" leads up to its table, and to nothing after that.
    leads.retain(|lead| !taken.contains(&(lead.lines.start - 1)));
    all
}

/// The blocks of an item's table, with any "Examples:" above it.
fn find(item: &Item, outline: &Outline) -> Option<Range<usize>> {
    let blanks = blanks_of(item);
    if blanks.is_empty() || item.is_part {
        return None;
    }
    let blocks = &outline.blocks;
    let first = blocks.partition_point(|block| block.line <= item.line);
    let mut last = blocks.partition_point(|block| block.line <= item.last_line);
    last += usize::from(blocks.get(last).is_some_and(is_caption));
    let header = (first..=last).find(|&at| {
        blocks.get(at).is_some_and(|block| {
            block.kind == Kind::TableHeader
                && cells(&block.text)
                    .iter()
                    .any(|cell| is_blank(column_name(cell), &blanks))
        })
    })?;
    let end = outline.end_where(header, |block| block.kind != Kind::Row(Some(header)));
    let start = header - usize::from(is_caption(&blocks[header - 1]));
    Some(start..end).filter(|_| end > header + 1)
}

fn is_caption(block: &Block) -> bool {
    block.level().is_none() && matches!(key(&block.text).as_str(), "examples" | "where")
}

/// Takes a table's blocks out of the words of an item, if they are among them.
fn detach<'a>(item: &mut Item, blocks: &'a [Block]) -> Table<'a> {
    let whole = Span {
        start: blocks[0].text.span().start,
        end: blocks[blocks.len() - 1].text.span().end,
    };
    let is_outside = |span: Span| span.end <= whole.start || whole.end <= span.start;
    item.owned.retain(|span| is_outside(*span));
    for passages in passages_mut(&mut item.body) {
        passages.retain(|passage| is_outside(passage.text().span()));
    }
    let header = usize::from(is_caption(&blocks[0]) && blocks[0].kind != Kind::TableHeader);
    if header > 0 {
        item.own(&blocks[0].text);
        item.enter(&blocks[0].text, Use::Joint, "label");
    }
    let rows = blocks[header + 1..].iter();
    Table {
        header: &blocks[header].text,
        rows: rows.map(|block| (block.line, &block.text)).collect(),
    }
}

fn passages_mut(body: &mut Body) -> Vec<&mut Vec<Passage>> {
    match body {
        Body::Sentence(sentence) => vec![
            &mut sentence.verify,
            &mut sentence.details,
            &mut sentence.gherkin,
            &mut sentence.background,
        ],
        Body::Test(test) => {
            let mut all = vec![&mut test.steps];
            all.extend(of_rounds(&mut test.rounds));
            all
        }
        Body::Pair(Pair {
            form: Form::Rounds(rounds),
            ..
        }) => of_rounds(rounds),
        _ => Vec::new(),
    }
}

fn of_rounds(rounds: &mut [Round]) -> Vec<&mut Vec<Passage>> {
    rounds
        .iter_mut()
        .flat_map(|round| [&mut round.commands, &mut round.expected])
        .collect()
}

/// The names of all that could be a blank in the words that say what to check.
fn blanks_of(item: &Item) -> Vec<&str> {
    let (first, passages): (_, Vec<&Passage>) = match &item.body {
        Body::Sentence(sentence) => (
            Some(&sentence.text),
            [&sentence.verify, &sentence.details, &sentence.gherkin]
                .into_iter()
                .flatten()
                .collect(),
        ),
        Body::Test(test) => {
            let later = test.rounds.iter().flat_map(Round::passages);
            (test.page.as_ref(), test.steps.iter().chain(later).collect())
        }
        Body::Pair(Pair {
            form: Form::Rounds(rounds),
            ..
        }) => (None, rounds.iter().flat_map(Round::passages).collect()),
        _ => return Vec::new(),
    };
    let texts = first.into_iter().chain(passages.iter().map(|p| p.text()));
    texts.flat_map(|text| call::names_in(text)).collect()
}

fn column_name(header: &str) -> &str {
    header.trim_matches(['*', '`', '<', '>', ' '])
}

fn is_blank(column: &str, blanks: &[&str]) -> bool {
    blanks.iter().any(|blank| call::is_same(blank, column))
}

/// Further on in a row, an ID or a name may be what is expected.
fn is_label(column: &str, is_first: bool) -> bool {
    let key = key(column);
    column.is_ascii()
        && (LABELS.contains(&key.as_str()) || is_first && matches!(key.as_str(), "id" | "name"))
}

/// A cell in backticks stands for what is between them.
fn value(cell: &str) -> &str {
    match code_spans(cell)[..] {
        [only] if cell.trim_matches(['`', ' ']) == only => only,
        _ => cell,
    }
}

/// One item for each row, named by its cells.
pub fn rows(outline: &Item, table: &Table) -> Vec<Item> {
    let blanks = blanks_of(outline);
    let headers = cells(table.header);
    let mut items = Vec::new();
    for &(line, row) in &table.rows {
        let mut item = part_of(outline, line, line);
        let cells = cells(row);
        let mut call = Call::default();
        item.own(row);
        let missing = Text::default();
        for (header, cell) in headers
            .iter()
            .zip(cells.iter().chain(std::iter::repeat(&missing)))
        {
            let name = column_name(header);
            let is_repeated = call.blanks.iter().any(|old| call::is_same(&old.name, name));
            if is_blank(name, &blanks) && !is_repeated {
                item.enter(cell, Use::Action, EXAMPLE);
                call.blanks.push(Blank {
                    name: name.to_owned(),
                    value: value(cell).to_owned(),
                    is_cell: true,
                });
            } else if is_label(name, header == &headers[0]) {
                item.enter(cell, Use::Name, "name cell");
            } else {
                item.own(header);
            }
        }
        let words: Vec<&str> = cells.iter().map(Text::as_str).collect();
        item.example = Some(words.join(", "));
        item.header = Some(table.header.span());
        let template = [outline.title.as_str(), table.header].into_iter();
        let written: Vec<String> = bind(&mut item.body, &Arc::new(call));
        let all = template.chain(written.iter().map(String::as_str));
        item.wording = wording_hash(all.chain(words));
        items.push(item);
    }
    items
}

/// Gives the blanks their values, and returns the words that they stand in.
pub fn bind(body: &mut Body, call: &Arc<Call>) -> Vec<String> {
    let mut written = Vec::new();
    let first = match body {
        Body::Sentence(sentence) => Some(&mut sentence.text),
        Body::Test(test) => test.page.as_mut(),
        _ => None,
    };
    if let Some(text) = first {
        text.bind(call);
        written.push(text.to_string());
    }
    for passage in passages_mut(body).into_iter().flatten() {
        passage.text_mut().bind(call);
        written.push(passage.text().to_string());
    }
    written
}
