//! Signs by which a block shows what it is, where no heading says.

use super::item::take_id;
use super::outline::{Block, Kind, Outline};
use super::text::{code_spans, key};
use super::{html, list, role};

pub fn demands_nothing(block: &Block) -> bool {
    let is_note = block.label().is_some_and(|label| role::is_note(&label));
    !block.has_words() || block.kind == Kind::Paragraph && is_note
}

/// "Acceptance Criteria" as a line of plain text or of HTML.
pub fn is_bare_announcement(block: &Block) -> bool {
    let words = html::without_bold(html::summary(&block.text).unwrap_or(&block.text));
    matches!(block.kind, Kind::Paragraph | Kind::Tag)
        && role::is_plain_announcement(words)
        && block.label().is_none()
}

/// "AC2: Missing orders".
pub fn is_numbered_criterion(title: &str) -> bool {
    let id = take_id(title).0.unwrap_or_default();
    id.strip_prefix("AC")
        .is_some_and(|number| !number.contains(char::is_alphabetic))
}

pub fn heads_checks(outline: &Outline, index: usize) -> bool {
    outline
        .blocks
        .get(index + 1)
        .is_some_and(|block| block.is_item() && list::is_statement(block))
}

/// Whether "Notes" is the name of a feature: boxes or checks follow it.
pub fn heads_criteria(outline: &Outline, index: usize) -> bool {
    let mut below = outline.blocks[index + 1..].iter();
    let first = below.find(|block| block.level().is_none());
    key(&outline.blocks[index].text).starts_with("note")
        && first.is_some_and(|block| {
            block.is_item() && (block.checkbox().is_some() || list::is_statement(block))
        })
}

/// `**FR-009**: …` is a requirement under any heading.
pub fn is_requirement(block: &Block) -> bool {
    let id = take_id(&block.text).0.unwrap_or_default();
    block.text.starts_with("**") && is_requirement_id(&id)
}

pub fn is_requirement_id(id: &str) -> bool {
    let mut numbers = ["FR-", "NFR-", "SC-", "AC-", "AC"]
        .iter()
        .filter_map(|kind| id.strip_prefix(kind));
    numbers.any(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

/// A box that starts or ends with a command is something to do. Any other is something to confirm.
pub fn is_chore(block: &Block) -> bool {
    let words = block.text.trim_end_matches(['.', ')']);
    let spans = code_spans(words);
    let is_command =
        |span: Option<&&str>| span.is_some_and(|span| span.contains(' ') || span.starts_with("./"));
    words.starts_with('`') && is_command(spans.first())
        || words.ends_with('`') && is_command(spans.last())
        || words.starts_with("Run `")
}
