//! A command with its expectation, in any layout and under any heading: `Run:` and `Expected:`, a
//! fence with a label below it, a transcript, or a table's row.
//!
//! It reads last. Where a criterion stands in the same blocks, the pair takes its name and hash.

mod around;
mod join;
mod labels;
mod model;
mod round;
mod row;
mod test_plan;

use std::collections::HashMap;
use std::ops::Range;

pub use join::join;
pub use model::*;
use round::Found;

use super::item::{self, take_id, take_tag};
use super::ledger::Ledger;
use super::model::{Body, Document, Item, Round};
use super::outline::{Block, Kind};
use super::status::{SignOff, Status, take_skip};
use super::text::{clip, one_line, wording_hash};

struct Scan<'a, 'b> {
    ledger: &'b mut Ledger<'a>,
    blocks: &'a [Block],
    /// For each block, whether a check can stand there.
    may_check: &'b [bool],
    /// The criteria so far, by their first line.
    criteria: HashMap<usize, usize>,
    /// Outermost first.
    headings: Vec<&'a Block>,
    /// The first block that is neither in a pair nor among the asides of one.
    unplaced: usize,
    above: Vec<Aside>,
    /// The last pair's item, or those of a table's rows, while more may still follow.
    last: Vec<usize>,
    /// The header of that table.
    table: Option<usize>,
}

pub fn read(ledger: &mut Ledger, may_check: &[bool], document: &mut Document) {
    let blocks = &ledger.outline.blocks[..];
    let items = ledger.items().iter().enumerate();
    let criteria = items.filter(|(_, item)| matches!(item.body, Body::Sentence(_)));
    let mut scan = Scan {
        criteria: criteria.map(|(at, item)| (item.line, at)).collect(),
        ledger,
        blocks,
        may_check,
        headings: Vec::new(),
        unplaced: 0,
        above: Vec::new(),
        last: Vec::new(),
        table: None,
    };
    let mut index = 0;
    while index < blocks.len() {
        index = scan.visit(index);
    }
    scan.place_until(blocks.len());
    test_plan::read(ledger, may_check);
    document
        .stray_checkboxes
        .retain(|line| !ledger.is_owned(blocks.partition_point(|block| block.line < *line)));
}

impl Scan<'_, '_> {
    /// Reads the block at `index`, and returns the next to read.
    fn visit(&mut self, index: usize) -> usize {
        let block = &self.blocks[index];
        if block.level().is_some() {
            self.place_until(index);
            self.last.clear();
            // "### Request" is a label in the section above it.
            if !labels::is_label(block) || labels::heads_session(&self.blocks[index..]) {
                self.headings.retain(|outer| outer.level() < block.level());
                self.headings.push(block);
            }
            return index + 1;
        }
        if !self.may_check[index] {
            return index + 1;
        }
        if matches!(block.kind, Kind::Row(_)) {
            self.take_row(index);
            return index + 1;
        }
        let found = round::find(&self.blocks[index..]);
        let end = index + found.length.max(1);
        if found.is_pair() {
            return self.take_pair(index, found).unwrap_or(end);
        }
        end
    }

    fn section(&self) -> usize {
        self.headings.last().map_or(0, |heading| heading.line)
    }

    fn pair(&mut self, blocks: Range<usize>, form: Form, is_demanded: bool) -> Pair {
        self.place_until(blocks.start);
        self.unplaced = blocks.end;
        Pair {
            form,
            is_demanded,
            is_criterion: false,
            captions: Vec::new(),
            between: Vec::new(),
            section: self.section(),
            headings: self.headings.iter().map(|own| own.text.clone()).collect(),
            last_line: self.blocks[blocks.end - 1].last_line,
            above: std::mem::take(&mut self.above),
            below: Vec::new(),
        }
    }

    fn take_row(&mut self, index: usize) {
        let block = &self.blocks[index];
        let Some(mut row) = row::read(self.ledger.outline, block) else {
            return;
        };
        let known = self.criteria.get(&block.line).copied();
        let known = known.filter(|&at| self.ledger.items()[at].wording == row.item.wording);
        if known.is_none() && self.ledger.is_owned(index) {
            return;
        }
        let body = Body::Pair(Pair {
            is_criterion: known.is_some(),
            ..self.pair(index..index + 1, row.form, row.is_demanded)
        });
        if let Kind::Row(header) = block.kind
            && std::mem::replace(&mut self.table, header) != header
        {
            self.last.clear();
        }
        self.last.push(known.unwrap_or(self.ledger.items().len()));
        if let Some(at) = known {
            let item = &mut self.ledger.items()[at];
            (item.body, item.entries) = (body, row.item.entries);
        } else {
            (row.item.body, row.item.yields_name) = (body, true);
            self.ledger.add(row.item, [index]);
        }
    }

    /// The first of the blocks that introduce the command at `index`: a title, then a lead-in.
    fn first_caption(&self, index: usize) -> usize {
        let mut first = index;
        while first > self.unplaced && index - first < 2 {
            let (block, next) = (&self.blocks[first - 1], &self.blocks[first]);
            let is_parent = block.is_item() && (next.is_inside(block) || !next.is_item());
            let leads = match caption_kind(block) {
                _ if !is_parent && block.kind != Kind::Paragraph => false,
                _ if self.ledger.is_owned(first - 1)
                    && !self.criteria.contains_key(&block.line) =>
                {
                    !block.is_item() && super::role::role(&block.text).is_none()
                }
                CaptionKind::Title => true,
                CaptionKind::Criterion => first == index,
                CaptionKind::LeadIn => {
                    first == index && (block.ends_in_colon() || next.is_inside(block))
                }
            };
            if !leads {
                break;
            }
            first -= 1;
            if caption_kind(block) != CaptionKind::LeadIn || block.is_item() {
                break;
            }
        }
        first
    }

    /// The criterion that starts at a block, unless it says something that only it can read.
    fn criterion_at(&self, first: usize, command: usize, found: &Found) -> Option<usize> {
        let block = &self.blocks[first];
        let at = *self.criteria.get(&block.line)?;
        let may_be_check = if first == command {
            found.is_sentence
        } else {
            !is_step(block) && block.text.contains(['`', '/'])
        };
        Some(at).filter(|_| !may_be_check)
    }

    /// Adds the pair whose command is at `index`, and returns the index past it.
    fn take_pair(&mut self, index: usize, found: Found) -> Option<usize> {
        let mut first = self.first_caption(index);
        let mut known = self.criterion_at(first, index, &found);
        if known.is_none() && self.criteria.contains_key(&self.blocks[first].line)
            || self.criteria.contains_key(&self.blocks[index].line)
        {
            first = index;
            known = self.criterion_at(index, index, &found);
        }
        let mut end = index + found.length;
        let mut rounds = vec![found];
        if let Some(at) = known {
            // A criterion stays one trial, however many pairs are nested in it.
            let last_line = self.ledger.items()[at].last_line;
            while self.ledger.outline.line_at(end) <= last_line {
                let next = Some(round::find(&self.blocks[end..])).filter(Found::is_pair)?;
                end += next.length;
                rounds.push(next);
            }
            if self.ledger.is_owned(index) && self.blocks[index].line > last_line {
                return None;
            }
        } else if self.ledger.is_owned(index) {
            return None;
        }
        let item = match known {
            Some(at) => self.ledger.items()[at].clone(),
            None if self.ledger.is_required(index) => item::stray(&self.blocks[index]),
            None => self.new_item(first, index, &rounds[0].round),
        };
        let is_known = known.is_some() || self.ledger.is_required(index);
        let item = self.fill(item, is_known, first..end, index, rounds);
        // A block that had a trial of its own keeps it.
        let own: Vec<usize> = (first..end)
            .filter(|&at| at == index || !self.ledger.is_required(at))
            .collect();
        for at in own {
            self.ledger.set_aside(at..at + 1);
        }
        match known {
            Some(at) => self.ledger.items()[at] = item,
            None => self.ledger.add(item, []),
        }
        self.last = vec![known.unwrap_or(self.ledger.items().len() - 1)];
        self.table = None;
        Some(end)
    }

    /// It is named by its command, after its title or its heading.
    fn new_item(&self, first: usize, index: usize, round: &Round) -> Item {
        let block = &self.blocks[first];
        let is_titled = first < index && caption_kind(block) != CaptionKind::LeadIn;
        let title = Some(block)
            .filter(|_| is_titled)
            .or(self.headings.last().copied());
        let (tag, title) = take_tag(title.map_or("", |block| take_skip(&block.text).0));
        let lines = round.commands.last().map_or("", |last| last.text()).lines();
        let command = lines
            .map(|line| line.trim().trim_start_matches("$ "))
            .find(|line| !line.is_empty() && !line.starts_with('#'))
            .unwrap_or_default();
        let title = format!("{} — {command}", one_line(title.trim_matches('*')));
        let title = clip(title.trim_start_matches([' ', '—']), 200);
        let is_ticked = block.checkbox() == Some(true);
        Item {
            tag,
            yields_name: true,
            has_checkbox: block.checkbox().is_some(),
            status: if is_ticked {
                Status::Passed
            } else {
                Status::Pending
            },
            ..Item::new(block.line, title, Body::Sentence(Default::default()))
        }
    }

    /// Makes an item the pair in `blocks`, whose first command is at `index`.
    fn fill(
        &mut self,
        mut item: Item,
        is_known: bool,
        blocks: Range<usize>,
        index: usize,
        found: Vec<Found>,
    ) -> Item {
        let mut captions = Vec::new();
        let mut skip = None;
        for block in &self.blocks[blocks.start..index] {
            let (words, reason) = take_skip(&block.text);
            skip = skip.or(reason);
            let words = if is_known {
                take_id(take_tag(words).1).1
            } else {
                words
            };
            captions.push(Caption {
                kind: caption_kind(block),
                text: block.text.part(words),
            });
        }
        let written = captions.iter().map(|caption| &caption.text);
        let written = written.chain(found.iter().flat_map(|found| &found.wording));
        let wording = wording_hash(written.map(|text| text.as_str()));
        let is_demanded = is_known || found.iter().any(|found| found.is_demanded);
        let own = &self.blocks[blocks.clone()];
        let last_line = own[own.len() - 1].last_line;
        if !is_known {
            item.wording = wording;
        } else if item.short_wording.is_none() && last_line > item.last_line {
            item.short_wording = Some(std::mem::replace(&mut item.wording, wording));
        }
        for block in own.iter().filter(|block| block.has_words()) {
            item.own(&block.text);
        }
        // A box that stands above several pairs is ticked by none of them.
        let next = self.blocks.get(blocks.end);
        item.has_checkbox &= blocks.start == index
            || !next.is_some_and(|next| next.checkbox().is_none() && labels::is_label(next));
        if !is_known || own[0].is_fence() {
            self.place_anchor(&mut item, own);
        }
        let (mut rounds, mut between) = (Vec::new(), Vec::new());
        for found in found {
            between.extend(found.between);
            item.entries.extend(found.entries);
            skip = skip.or(found.skip);
            rounds.push(found.round);
        }
        item.status = skip.map_or(item.status, Status::Skipped);
        let pair = self.pair(blocks, Form::Rounds(rounds), is_demanded);
        item.body = Body::Pair(Pair {
            captions,
            between,
            ..pair
        });
        item
    }

    /// A sign-off goes after its first words, or on a line of its own below a fence.
    fn place_anchor(&self, item: &mut Item, blocks: &[Block]) {
        item.last_line = blocks[blocks.len() - 1].last_line;
        let prose = blocks.iter().find(|block| !block.is_fence());
        let comments = &self.ledger.outline.comments;
        let next = comments.partition_point(|comment| comment.line <= item.last_line);
        if comments.get(next).is_some_and(|comment| {
            comment.line == item.last_line + 1 && SignOff::read(&comment.text).is_some()
        }) && prose.is_none()
        {
            item.last_line += 1;
        }
        item.anchor = prose.map_or(item.last_line, |block| block.last_line);
    }
}

/// "Step 2: …".
fn is_step(block: &Block) -> bool {
    let words = block.text.trim_start_matches(['*', '_']);
    words
        .strip_prefix("Step ")
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn caption_kind(block: &Block) -> CaptionKind {
    let words = take_skip(&block.text).0;
    let is_bold = words.starts_with("**") && words.ends_with("**");
    if is_step(block) && !words.contains('\n') {
        CaptionKind::Title
    } else if block.checkbox().is_some() {
        CaptionKind::Criterion
    } else if is_bold && !block.ends_in_colon() && words.matches("**").count() == 2 {
        CaptionKind::Title
    } else {
        CaptionKind::LeadIn
    }
}

#[cfg(test)]
mod tests {
    use crate::spec::sources::SourceFile;
    use crate::spec::{Body, parse};

    const SESSION: &str = "```console\n$ shop total\n11\n```\n";

    fn count(text: &str, is_issue: bool) -> usize {
        let file = SourceFile {
            is_issue,
            ..SourceFile::new("case.md".into())
        };
        let items = parse(&file, text.to_owned()).items;
        let pairs = items
            .iter()
            .filter(|item| matches!(item.body, Body::Pair(_)));
        pairs.count()
    }

    #[test]
    fn a_session_in_an_issue_counts_only_among_its_criteria() {
        let report = format!("## To reproduce\n\n{SESSION}");
        assert_eq!((count(&report, false), count(&report, true)), (1, 0));
        let demand = format!("## Acceptance Criteria\n\n{SESSION}");
        assert_eq!(count(&demand, true), 1);
    }

    #[test]
    fn prerequisites_and_clean_up_hold_no_pair() {
        for heading in ["Prerequisites", "Cleanup", "Notes"] {
            assert_eq!(count(&format!("## {heading}\n\n{SESSION}"), false), 0);
        }
    }
}
