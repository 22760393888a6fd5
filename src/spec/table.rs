//! A table row as a criterion. Its header says what each cell is.

use super::item::is_id;
use super::model::{Body, Item, Passage, Sentence, Use};
use super::outline::{Block, Kind, Outline};
use super::role::{self, EXPECTED, VERIFY};
use super::signs;
use super::span::Text;
use super::text::{key, wording_hash};

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Name,
    Statement,
    Description,
    Check,
    Expected,
    Output,
    Note,
    /// Boxes and ticks, which count for nothing.
    Status,
    Unknown,
}

pub fn column(header: &str) -> Column {
    match key(header).as_str() {
        "" if header.trim_matches(['#', '*', ' ']).is_empty() => Column::Name,
        "id" | "no" | "ref" | "ac" | "name" | "title" | "priority" | "owner" => Column::Name,
        "criterion"
        | "criteria"
        | "acceptance criterion"
        | "acceptance criteria"
        | "requirement"
        | "check"
        | "item"
        | "test"
        | "test case" => Column::Statement,
        "description" | "scenario" => Column::Description,
        "command" | "request" | "how to verify" => Column::Check,
        "expected output" => Column::Output,
        "note" | "notes" => Column::Note,
        "status" | "done" | "pass" | "passed" | "met" | "verified" => Column::Status,
        other if VERIFY.contains(&other) => Column::Check,
        other if EXPECTED.contains(&other) => Column::Expected,
        _ => Column::Unknown,
    }
}

pub fn cells(row: &Text) -> Vec<Text> {
    let inner = row.part(row.trim_matches('|'));
    let (mut cells, mut start) = (Vec::new(), 0);
    let bars = inner.match_indices('|').map(|(at, _)| at);
    for end in bars
        .filter(|&at| !inner[..at].ends_with('\\'))
        .chain([inner.len()])
    {
        cells.push(
            inner
                .part(inner[start..end].trim())
                .unescape(&[("\\|", "|")]),
        );
        start = end + 1;
    }
    cells
}

/// The cells above a row, if its table has a header.
fn headers(outline: &Outline, row: &Block) -> Vec<Text> {
    match row.kind {
        Kind::Row(Some(header)) => cells(&outline.blocks[header].text),
        _ => Vec::new(),
    }
}

fn is_box(cell: &str) -> bool {
    matches!(cell, "[ ]" | "[x]")
}

/// Whether a row that nothing announces is a criterion: it has a box, or a command and what to
/// expect.
pub fn is_test(outline: &Outline, row: &Block) -> bool {
    let headers = headers(outline, row);
    let columns: Vec<Column> = headers.iter().map(|header| column(header)).collect();
    let expects = columns.contains(&Column::Expected) || columns.contains(&Column::Output);
    expects && columns.contains(&Column::Check) || cells(&row.text).iter().any(|cell| is_box(cell))
}
/// Whether a row stands under a header, or after a cell, that announces criteria, or states a
/// requirement beside its ID.
pub fn is_announced(outline: &Outline, row: &Block) -> bool {
    let mut names = cells(&row.text);
    names.truncate(usize::from(names.len() > 1));
    let headers = headers(outline, row);
    let has_id = names
        .first()
        .is_some_and(|first| signs::is_requirement_id(first.trim_matches('*')));
    if has_id
        && headers
            .get(1)
            .is_some_and(|header| column(header) == Column::Statement)
    {
        return true;
    }
    names.extend(headers);
    names.iter().any(|name| role::is_plain_announcement(name))
}

pub fn is_record(cell: &str) -> bool {
    const WORDS: [&str; 9] = [
        "x", "done", "pass", "passed", "fail", "failed", "pending", "todo", "met",
    ];
    !cell.contains(char::is_alphanumeric)
        || WORDS.contains(&key(cell).as_str()) && !cell.contains('`')
}

pub fn row(outline: &Outline, block: &Block) -> Item {
    let headers = headers(outline, block);
    let cells = cells(&block.text);
    let first = cells[0].trim_matches('*');
    let has_id = cells.len() > 1 && (is_id(first) || first.parse::<u32>().is_ok());
    let shown = cells[usize::from(has_id)..].iter().map(Text::as_str);
    let title: Vec<&str> = shown
        .filter(|cell| !cell.is_empty() && !is_box(cell))
        .collect();
    let mut item = Item::new(
        block.line,
        title.join(" — "),
        Body::Sentence(Sentence::default()),
    );
    if has_id {
        item.id = Some(first.to_owned());
    }
    if !headers.is_empty() {
        item.short_wording = Some(item.wording);
        let words = headers
            .iter()
            .map(Text::as_str)
            .chain([item.title.as_str()]);
        item.wording = wording_hash(words);
    }

    let mut columns: Vec<Column> = headers.iter().map(|header| column(header)).collect();
    columns.resize(
        cells.len(),
        if headers.is_empty() {
            Column::Statement
        } else {
            Column::Unknown
        },
    );
    if has_id && is_id(first) {
        columns[0] = Column::Name;
    }
    // With no other statement, the description is the criterion.
    if !columns.contains(&Column::Statement)
        && let Some(column) = columns
            .iter_mut()
            .find(|column| **column == Column::Description)
    {
        *column = Column::Statement;
    }
    // The sentence is the first cell of the most telling kind.
    let kinds = [
        Column::Statement,
        Column::Check,
        Column::Description,
        Column::Expected,
        Column::Unknown,
    ];
    let is_filled: Vec<bool> = cells
        .iter()
        .map(|cell| cell.contains(char::is_alphabetic) && !is_box(cell))
        .collect();
    let main = kinds
        .into_iter()
        .find_map(|kind| (0..cells.len()).find(|&at| columns[at] == kind && is_filled[at]));

    let mut sentence = Sentence::default();
    for (at, cell) in cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| !cell.is_empty())
    {
        let header = headers.get(at).cloned().unwrap_or_default();
        let is_unknown =
            columns[at] == Column::Unknown || columns[at] == Column::Status && !is_record(cell);
        if is_box(cell) || columns[at] == Column::Status && !is_unknown {
            item.enter(cell, Use::Joint, "status cell");
            continue;
        }
        if is_unknown {
            sentence.circumstances.push(header.clone());
        }
        match columns[at] {
            _ if Some(at) == main => sentence.text = cell.clone(),
            Column::Name if cell.contains('`') => {}
            Column::Name => item.enter(cell, Use::Name, "name cell"),
            Column::Note | Column::Description => item.enter(cell, Use::Note, "note"),
            Column::Check => sentence.verify.push(Passage::Prose(cell.clone())),
            Column::Statement if has_id && at == 0 => item.enter(cell, Use::Name, "name cell"),
            Column::Statement | Column::Expected => {
                sentence.details.push(Passage::Prose(cell.clone()))
            }
            Column::Output => sentence
                .details
                .extend([Passage::OutputLabel(header), Passage::Prose(cell.clone())]),
            Column::Status | Column::Unknown => {}
        }
    }
    Item {
        body: Body::Sentence(sentence),
        ..item
    }
}
