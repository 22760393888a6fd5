//! Headings, lead-ins and parent items, each with the lines that it stands over. What they mean
//! for the items there is for the planner to say.

use super::model::{Lead, LeadKind};
use super::outline::{Block, Kind, Outline};
use super::role::{Role, role};
use super::{html, item};

/// The elements of a GSD plan that nothing reaches into or out of.
const BOUNDARIES: [&str; 8] = [
    "must_haves",
    "behavior",
    "task",
    "verify",
    "done",
    "acceptance_criteria",
    "verification",
    "success_criteria",
];

pub fn find(outline: &Outline) -> Vec<Lead> {
    let mut leads = Vec::new();
    for (index, block) in outline.blocks.iter().enumerate() {
        let Some((kind, end)) = read(outline, index) else {
            continue;
        };
        let text = match html::summary(&block.text) {
            Some(words) => block.text.part(words),
            None => block.text.clone(),
        };
        let is_title = block.level().is_some() || block.ends_in_colon() || is_bold_line(block);
        let announces = is_title && role(&text) == Some(Role::Criteria);
        let kind = if announces {
            LeadKind::Announcement
        } else {
            kind
        };
        leads.push(Lead {
            kind,
            text,
            lines: block.line + 1..outline.line_at(end),
        });
    }
    leads
}

/// The kind of lead that a block is, and the index just past what it leads.
fn read(outline: &Outline, index: usize) -> Option<(LeadKind, usize)> {
    let block = &outline.blocks[index];
    let next = outline.blocks.get(index + 1)?;
    if let Some(level) = block.level() {
        // The title of a whole document says what it is about.
        let is_title = level == 1 && outline.next_heading(index) < outline.section_end(index);
        let deepest = if is_title { 6 } else { level };
        let end = outline.end_where(index, |other| {
            is_boundary(other) || other.level().is_some_and(|own| own <= deepest)
        });
        return Some((LeadKind::Heading, end));
    }
    if block.is_item() && next.is_inside(block) {
        let is_label = is_bold_line(block) && block.checkbox().is_none();
        let kind = if is_label {
            LeadKind::Label
        } else {
            LeadKind::Parent(block.line)
        };
        return Some((kind, item::end(outline, index)));
    }
    if let Some(end) = end_of_steps(outline, index) {
        return Some((LeadKind::Step, end));
    }
    if let Some(end) = end_of_subsections(outline, index) {
        let kind = if block.is_fence() {
            LeadKind::LeadIn
        } else {
            LeadKind::Preamble
        };
        return Some((kind, end));
    }
    if introduces(outline, index) {
        let kind = if is_label(block) {
            LeadKind::Label
        } else {
            LeadKind::LeadIn
        };
        return Some((kind, end_of_group(outline, index)));
    }
    if block.kind == Kind::Paragraph && block.label().is_none_or(|label| !label.bold) {
        let first = outline.end_where(index, |other| !other.is_fence());
        if outline.blocks.get(first).is_some_and(starts_list) {
            return Some((LeadKind::Paragraph, end_of_group(outline, index)));
        }
    }
    None
}

/// The end of a numbered list, for an item of it that may be a step.
fn end_of_steps(outline: &Outline, index: usize) -> Option<usize> {
    let step = &outline.blocks[index];
    if !matches!(
        step.kind,
        Kind::Item {
            number: Some(_),
            checkbox: None
        }
    ) {
        return None;
    }
    Some(outline.end_where(index, |block| {
        !block.is_inside(step)
            && !matches!(
                block.kind,
                Kind::Item {
                    number: Some(2..),
                    ..
                }
            )
    }))
}

/// The end of a section, for a block that stands between its heading and its subsections.
fn end_of_subsections(outline: &Outline, index: usize) -> Option<usize> {
    let blocks = &outline.blocks;
    let block = &blocks[index];
    if !is_preamble(block) {
        return None;
    }
    let below = blocks
        .get(outline.end_where(index, |block| !is_preamble(block)))?
        .level()?;
    let heading = blocks[..index]
        .iter()
        .rposition(|block| !is_preamble(block))?;
    // A script under a document's title, or among its prerequisites, is not a step of each test.
    let is_apart = blocks[heading].level() == Some(1) || role(&blocks[heading].text).is_some();
    if block.is_fence() && (is_apart || !block.passage().is_script()) {
        return None;
    }
    blocks[heading].level().filter(|level| *level < below)?;
    Some(outline.section_end(heading))
}

fn is_preamble(block: &Block) -> bool {
    block.kind == Kind::Paragraph || block.is_fence()
}
fn starts_list(block: &Block) -> bool {
    block.is_item() || matches!(block.kind, Kind::TableHeader | Kind::Row(_))
}

/// Whether a block only introduces the items after it, and so is no criterion itself.
pub fn introduces(outline: &Outline, index: usize) -> bool {
    let block = &outline.blocks[index];
    let Some(next) = outline.blocks.get(index + 1) else {
        return false;
    };
    // What leads up to a fence makes one item with it.
    opens_group(block) && (!next.is_fence() || next.passage().is_gherkin()) && !ends_group(next)
}

fn is_bold_line(block: &Block) -> bool {
    block
        .label()
        .is_some_and(|label| label.bold && label.value.is_empty())
}

fn is_label(block: &Block) -> bool {
    is_bold_line(block) || block.kind == Kind::Tag
}

fn opens_group(block: &Block) -> bool {
    match block.kind {
        Kind::Paragraph => block.ends_in_colon() || is_bold_line(block),
        Kind::Tag => html::summary(&block.text).is_some(),
        _ => false,
    }
}

fn is_boundary(block: &Block) -> bool {
    block.kind == Kind::Tag
        && html::tag_name(&block.text).is_some_and(|name| BOUNDARIES.contains(&name))
}

fn ends_group(block: &Block) -> bool {
    block.level().is_some() || block.kind == Kind::Rule || is_boundary(block)
}

/// A group lasts until the next one that is at least as prominent. Leads in a row add up.
fn end_of_group(outline: &Outline, index: usize) -> usize {
    let lead = &outline.blocks[index];
    let mut has_members = false;
    for (at, block) in outline.blocks.iter().enumerate().skip(index + 1) {
        let is_rival = opens_group(block)
            && block.margin() <= lead.margin()
            && (is_label(block) || !is_label(lead));
        let is_closed = lead.kind == Kind::Tag && block.text.starts_with("</details>");
        if ends_group(block)
            || is_closed
            || block.margin() < lead.margin()
            || is_rival && has_members
        {
            return at;
        }
        has_members |= !opens_group(block);
    }
    outline.blocks.len()
}
