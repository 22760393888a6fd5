//! The words of a file that stand in the way of a verdict.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Desk, paths};
use crate::plan::Approach;
use crate::plan::model::reason::Refusal;
use crate::run::{Entry, Id, Machine};
use crate::spec::outline::{Block, Outline};
use crate::spec::text::one_line;
use crate::spec::{Document, Span, Text};

#[derive(Clone)]
pub struct Spot {
    /// The first criterion that it keeps from a verdict.
    pub id: Id,
    /// The file that holds the words. For those of a step, it is the one that defines the step.
    pub path: String,
    pub span: Span,
    pub why: String,
    /// Without the marks of a quotation, which may lie between its lines.
    pub(super) words: String,
    pub(super) trouble: Trouble,
}

#[derive(Clone, PartialEq)]
pub(super) enum Trouble {
    Unread,
    /// The criterion is left to a person, and no one span is the cause.
    Refused,
    ForeignPath(paths::Relative),
}

/// A spot with all that is around it.
pub struct Place<'a> {
    pub spot: &'a Spot,
    pub entry: Entry<'a>,
    pub document: &'a Document,
    pub machine: &'a Machine,
    outline: Rc<Outline>,
}

impl Spot {
    pub(super) fn relative_path(&self) -> Option<&paths::Relative> {
        match &self.trouble {
            Trouble::ForeignPath(relative) => Some(relative),
            _ => None,
        }
    }
}

/// The file that some words are in: the criterion's own, or the one that defines their step.
pub fn path_of<'a>(words: &'a Text, own: &'a Document) -> &'a str {
    &words.step().map_or(own, |step| &step.defined_in).path
}

impl Desk<'_> {
    /// Those of one of the suite's files, in the order of its criteria.
    pub fn spots(&self, file: usize) -> Vec<Spot> {
        let own = &self.suite.files[file];
        let home = paths::Home::of(&own.document, self.machine);
        let mut spots = Vec::new();
        for item in 0..own.document.items.len() {
            let entry = self.suite.entry(Id { file, item });
            spots.extend(home.spots(entry));
            spots.extend(unread_spots(entry));
        }
        // A step, a lead-in and the words above a table belong to several criteria.
        let mut seen = HashSet::new();
        spots.retain(|spot| seen.insert((spot.path.clone(), spot.span.start, spot.span.end)));
        spots
    }

    pub(super) fn place<'a>(&'a self, spot: &'a Spot) -> Place<'a> {
        let entry = self.suite.entry(spot.id);
        let is_own = entry.document.path == spot.path;
        let document = if is_own {
            entry.document
        } else {
            self.document(&spot.path)
        };
        Place {
            spot,
            entry,
            document,
            machine: self.machine,
            outline: self.outline(document),
        }
    }
}

pub fn unread_spots(entry: Entry) -> Vec<Spot> {
    let approach = &entry.plan.approach;
    let is_as_meant = matches!(
        approach,
        Approach::Manual {
            refusal: Refusal::Tagged { .. }
                | Refusal::Overridden
                | Refusal::Disabled
                | Refusal::Unavailable(_)
                | Refusal::NoTier { .. },
            ..
        }
    );
    if is_as_meant {
        return Vec::new();
    }
    let mut spots = Vec::new();
    for unread in approach
        .unread()
        .iter()
        .filter(|own| !own.quote.span().is_empty())
    {
        // What is left of a label whose name was read.
        let rest = unread
            .quote
            .strip_prefix("**:")
            .map_or(&*unread.quote, str::trim_start);
        let words = unread.quote.part(rest);
        spots.push(Spot {
            id: entry.id,
            path: path_of(&unread.quote, entry.document).to_owned(),
            span: words.span(),
            words: one_line(&words),
            why: unread.why.to_string(),
            trouble: Trouble::Unread,
        });
    }
    if let Approach::Manual { refusal, .. } = approach
        && spots.is_empty()
    {
        spots.push(Spot {
            id: entry.id,
            path: entry.document.path.clone(),
            span: entry.document.line(entry.item.line),
            why: refusal.to_string(),
            words: String::new(),
            trouble: Trouble::Refused,
        });
    }
    spots
}

impl Place<'_> {
    pub fn text(&self, span: Span) -> &str {
        &self.document.text[span.range()]
    }

    /// Whether the words are in the body of a step.
    pub fn is_in_a_step(&self) -> bool {
        let line = self.document.line_of(self.spot.span.start);
        let mut bodies = self.document.definitions.iter().map(|step| &step.item);
        bodies.any(|body| (body.line..=body.last_line).contains(&line))
    }

    /// Whether a block is the criterion's or the step's own prose, and not one above several.
    pub fn owns(&self, block: &Block) -> bool {
        let item = self.entry.item;
        let is_inside = self.is_in_a_step() || (item.line..=item.last_line).contains(&block.line);
        is_inside && block.level().is_none() && !block.is_fence()
    }

    /// The words of [`Self::prose`], on one line.
    pub fn words(&self, span: Span) -> &str {
        let words = self.spot.words.as_str();
        &words[..words.len() - (self.spot.span.end - span.end)]
    }

    /// The block that starts on or last before a line.
    pub fn block_at(&self, line: usize) -> Option<&Block> {
        let blocks = &self.outline.blocks;
        blocks.get(
            blocks
                .partition_point(|block| block.line <= line)
                .checked_sub(1)?,
        )
    }

    /// The unread prose, and the one block that holds it.
    pub fn prose(&self) -> Option<(Span, &Block)> {
        let Span { start, mut end } = self.spot.span;
        let block = self.block_at(self.document.line_of(start))?;
        let own = block.text.span();
        if self.spot.trouble != Trouble::Unread
            || block.is_fence() && !block.passage().is_gherkin()
            || self.text(self.spot.span).contains("<!--")
            || start < own.start
            || own.end < end
        {
            return None;
        }
        // The reader stops after an opening bracket, and leaves the closing one unread.
        let words = self.text(self.spot.span);
        if words.ends_with(')') && words.matches(')').count() > words.matches('(').count() {
            end -= 1;
        }
        Some((Span { start, end }, block))
    }
}
