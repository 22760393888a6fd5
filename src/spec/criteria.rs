//! List items under a heading or label that announces criteria, prerequisites or clean-up.

use std::ops::Range;

use super::dialect::{Dialect, Place};
use super::item::{criterion, row, take_id};
use super::model::{Body, Document, Item, Passage, Prerequisite, Sentence, Text};
use super::outline::{Block, Kind, Outline};
use super::role::{GROUPS, Role, role};
use super::status::Status;
use super::text::{key, label};

struct Section<'a> {
    level: usize,
    title: &'a str,
    role: Role,
    /// The lines that prerequisites in this section guard.
    scope: Range<usize>,
}

struct Walk<'a> {
    outline: &'a Outline,
    claimed: &'a [bool],
    dialects: &'a [&'a Dialect],
    every_checkbox: bool,
    sections: Vec<Section<'a>>,
    /// A label's role, and the block at which it lapses.
    label: Option<(Role, usize)>,
    /// The block that states a condition, and the one at which it lapses.
    condition: Option<(usize, usize)>,
    document: &'a mut Document,
}

/// Reads every block that no dialect has claimed.
pub fn read(
    outline: &Outline,
    claimed: &[bool],
    dialects: &[&Dialect],
    every_checkbox: bool,
    document: &mut Document,
) {
    let mut walk = Walk {
        outline,
        claimed,
        dialects,
        every_checkbox,
        sections: Vec::new(),
        label: None,
        condition: None,
        document,
    };
    let mut index = 0;
    while index < outline.blocks.len() {
        index = walk.visit(index);
    }
}

impl Walk<'_> {
    fn role(&self, index: usize) -> Role {
        let labelled = self
            .label
            .filter(|(_, end)| index < *end)
            .map(|(role, _)| role);
        labelled
            .or(self.sections.last().map(|section| section.role))
            .unwrap_or(Role::Other)
    }

    /// Reads the block at `index`, and returns the next to read.
    fn visit(&mut self, index: usize) -> usize {
        let block = &self.outline.blocks[index];
        if let Some(level) = block.level() {
            self.enter(index, level);
            self.take_heading(index);
            return index + 1;
        }
        self.note_condition(index);
        if self.claimed[index] || self.open_label(index) {
            return index + 1;
        }
        // A status line that no test owns stands for a test that was not recognised.
        let is_loose = self.every_checkbox && Status::read(block).is_some();
        let is_chore =
            block.checkbox().is_none() || block.text.contains('`') || !self.every_checkbox;
        match (self.role(index), &block.kind) {
            (Role::Other, _) if is_loose => return self.take_criterion(index),
            (Role::Cleanup, Kind::Item { .. }) if !is_chore => return self.take_criterion(index),
            (Role::Prerequisites, Kind::Paragraph | Kind::Row) => {
                self.note_prerequisite(&row(block).title, index)
            }
            (Role::Criteria, Kind::Paragraph | Kind::Fence(_)) => return self.take_unlisted(index),
            (Role::Cleanup, Kind::Item { .. } | Kind::Paragraph | Kind::Fence(_)) => {
                self.document.cleanup.push(block.passage())
            }
            (Role::Prerequisites, Kind::Item { .. }) => return self.take_prerequisite(index),
            (Role::Criteria, Kind::Row) => self.document.items.push(row(block)),
            (Role::Criteria, Kind::Item { .. }) if !self.is_group(index) => {
                return self.take_criterion(index);
            }
            (
                Role::Other,
                Kind::Item {
                    checkbox: Some(_), ..
                },
            ) if self.every_checkbox => {
                return self.take_criterion(index);
            }
            (
                Role::Other,
                Kind::Item {
                    checkbox: Some(_), ..
                },
            ) => self.document.stray_checkboxes.push(block.line),
            (Role::Other, Kind::Item { .. })
                if self.has_verify_line(index) && self.every_checkbox =>
            {
                return self.take_criterion(index);
            }
            _ => {}
        }
        index + 1
    }

    fn enter(&mut self, index: usize, level: usize) {
        let blocks = &self.outline.blocks;
        self.label = None;
        self.sections.retain(|section| section.level < level);
        let title = blocks[index].text.as_str();
        let inherited = self
            .sections
            .last()
            .map_or(Role::Other, |parent| parent.role);
        let role = match role(title, self.dialects) {
            // `# Requirements` names the document, unless its items follow at once.
            Some(_)
                if level == 1
                    && blocks[index + 1..]
                        .iter()
                        .find(|next| next.is_item() || next.level().is_some())
                        .is_some_and(|next| !next.is_item()) =>
            {
                Role::Other
            }
            Some(Role::Cleanup) if inherited == Role::Criteria => inherited,
            own => own.unwrap_or(inherited),
        };
        let scope = match self.sections.last().filter(|parent| parent.level > 1) {
            Some(parent) if role == Role::Prerequisites && inherited != role => {
                let end = self.outline.end_where(index, |block| {
                    block.level().is_some_and(|other| other <= parent.level)
                });
                // With nothing after them in their own section, prerequisites guard the rest of the file.
                let alone = end == self.outline.section_end(index);
                blocks[index].line
                    ..blocks
                        .get(end)
                        .filter(|_| !alone)
                        .map_or(usize::MAX, |next| next.line)
            }
            Some(parent) => parent.scope.clone(),
            None => 0..usize::MAX,
        };
        self.sections.push(Section {
            level,
            title,
            role,
            scope,
        });
    }

    /// Whether the block is a label that gives the following items a role.
    fn open_label(&mut self, index: usize) -> bool {
        let block = &self.outline.blocks[index];
        let nested = block.is_item() && block.checkbox().is_none();
        let Some(label) = label(&block.text).filter(|_| nested || block.kind == Kind::Paragraph)
        else {
            return false;
        };
        let announced =
            role(&label.key, self.dialects).filter(|role| !nested || *role != Role::Other);
        match announced {
            Some(role) if label.value.is_empty() => {
                self.label = Some((
                    role,
                    if nested {
                        self.outline.item_end(index)
                    } else {
                        usize::MAX
                    },
                ));
                true
            }
            Some(Role::Criteria)
                if label.bold
                    && !nested
                    && !self
                        .outline
                        .blocks
                        .get(index + 1)
                        .is_some_and(Block::is_item) =>
            {
                self.document
                    .items
                    .push(Item::sentence(block.tail(label.value)));
                true
            }
            Some(Role::Prerequisites) if !nested => {
                self.note_prerequisite(label.value, index);
                true
            }
            Some(role @ Role::Criteria) if !nested => {
                self.label = Some((role, usize::MAX));
                true
            }
            // Boxes under a further bold label are more of the same list; plain bullets are if the label says so.
            _ if label.bold && !nested => {
                let boxes_follow = self
                    .outline
                    .blocks
                    .get(index + 1)
                    .is_some_and(|next| next.checkbox().is_some());
                let is_more =
                    boxes_follow || label.key.split(' ').any(|word| GROUPS.contains(&word));
                self.label = self
                    .label
                    .filter(|(role, _)| is_more && *role == Role::Criteria);
                false
            }
            _ => nested && matches!(label.key.as_str(), "note" | "notes"),
        }
    }

    /// "When the database is down:" qualifies the items that it leads.
    fn note_condition(&mut self, index: usize) {
        const OPENINGS: [&str; 9] = [
            "when", "if", "given", "while", "after", "during", "as", "with", "without",
        ];
        let block = &self.outline.blocks[index];
        let leads = block.level().is_some() || block.text.trim_end_matches('*').ends_with(':');
        if leads
            && key(&block.text)
                .split(' ')
                .next()
                .is_some_and(|word| OPENINGS.contains(&word))
        {
            let end = match block.kind {
                Kind::Heading(_) => self.outline.section_end(index),
                Kind::Item { .. } => self.outline.item_end(index),
                _ => self
                    .outline
                    .end_where(index, |next| next.indent <= block.indent && !next.is_item()),
            };
            self.condition = Some((index, end));
        }
    }

    /// `### AC1: …` with nothing listed below it.
    fn take_heading(&mut self, index: usize) {
        let (block, end) = (&self.outline.blocks[index], self.outline.section_end(index));
        if self.role(index) != Role::Criteria
            || self.claimed[index]
            || role(&block.text, self.dialects).is_some()
        {
            return;
        }
        self.note_condition(index);
        let below = &self.outline.blocks[index + 1..end];
        if let (id @ Some(_), words) = take_id(&block.text)
            && below
                .iter()
                .all(|block| block.kind == Kind::Paragraph || block.is_fence())
        {
            let details = below.iter().map(Block::passage).collect();
            let sentence = Sentence {
                text: Text::new(words, block.line),
                verify: Vec::new(),
                details,
            };
            self.document.items.push(Item {
                id,
                ..Item::new(block.line, words, Body::Sentence(sentence))
            });
        }
    }

    /// Among criteria, what is no list item counts if it has an ID, is a scenario or a check, or is all there is.
    fn take_unlisted(&mut self, index: usize) -> usize {
        let (blocks, block) = (&self.outline.blocks, &self.outline.blocks[index]);
        let verify =
            label(&block.text).filter(|label| label.key == "verify" && !label.value.is_empty());
        let is_check = ["Run `", "GET /", "POST /", "PUT /", "PATCH /", "DELETE /"]
            .iter()
            .any(|start| block.text.starts_with(start))
            && !block.text.ends_with(':');
        let is_all = || {
            let heading = blocks[..index]
                .iter()
                .rposition(|other| other.kind != Kind::Paragraph);
            let heading = heading.filter(|at| {
                blocks[*at].level().is_some() && key(&blocks[*at].text) == "acceptance criteria"
            });
            heading.is_some_and(|at| {
                blocks[at + 1..self.outline.section_end(at)]
                    .iter()
                    .all(|other| other.kind == Kind::Paragraph)
            })
        };
        match (&block.kind, verify) {
            (Kind::Fence(language), _) if language == "gherkin" => self
                .document
                .items
                .push(Item::sentence(Text::new(&block.text, block.line))),
            (Kind::Fence(_), _) => {}
            (_, Some(verify)) => {
                let sentence = Sentence {
                    text: Text::new("", block.line),
                    verify: vec![Passage::Prose(block.tail(verify.value))],
                    details: Vec::new(),
                };
                self.document.items.push(Item::new(
                    block.line,
                    &block.text,
                    Body::Sentence(sentence),
                ));
            }
            _ if take_id(&block.text).0.is_some() || is_check || is_all() => {
                return self.take_criterion(index);
            }
            _ => {}
        }
        index + 1
    }

    /// Prose is probed where it can be. It waits for a person's word only before UAT tests, and only if it is a
    /// demand: elsewhere it introduces a list, or names the documents to read first.
    fn note_prerequisite(&mut self, words: &str, index: usize) {
        let (blocks, block) = (&self.outline.blocks, &self.outline.blocks[index]);
        let is_alone = !blocks.get(index + 1).is_some_and(Block::is_item)
            && !blocks[..index].last().is_some_and(Block::is_item);
        let is_demand = block.kind == Kind::Paragraph
            && !words.trim_end_matches('*').ends_with(':')
            && (is_alone || key(words).split(' ').any(|word| word == "must"))
            && self
                .document
                .items
                .iter()
                .any(|item| matches!(item.body, Body::Test(_)));
        let scope = self
            .sections
            .last()
            .map_or(0..usize::MAX, |section| section.scope.clone());
        let sentence = Sentence {
            text: Text::new(words, block.line),
            ..Sentence::default()
        };
        self.document.prerequisites.push(Prerequisite {
            sentence,
            ticked: !is_demand,
            scope,
        });
    }

    /// A plain bullet that only heads a list of boxes.
    fn is_group(&self, index: usize) -> bool {
        let block = &self.outline.blocks[index];
        let children = &self.outline.blocks[index + 1..self.outline.item_end(index)];
        let heads = block.checkbox().is_none()
            && label(&block.text).is_some_and(|label| label.value.is_empty());
        heads
            && children
                .first()
                .is_some_and(|child| child.checkbox().is_some())
    }

    fn has_verify_line(&self, index: usize) -> bool {
        let child = self.outline.blocks[index + 1..self.outline.item_end(index)].first();
        child
            .and_then(|child| label(&child.text))
            .is_some_and(|label| label.key == "verify")
    }

    fn take_prerequisite(&mut self, index: usize) -> usize {
        let (item, _) = criterion(self.outline, index);
        if let Body::Sentence(sentence) = item.body {
            let scope = self
                .sections
                .last()
                .map_or(0..usize::MAX, |section| section.scope.clone());
            self.document.prerequisites.push(Prerequisite {
                sentence,
                ticked: item.status == Status::Passed,
                scope,
            });
        }
        let end = self.outline.item_end(index);
        self.outline
            .end_where(index, |block| block.checkbox().is_some())
            .min(end)
    }

    fn take_criterion(&mut self, index: usize) -> usize {
        let (mut item, nested) = criterion(self.outline, index);
        let condition = self
            .condition
            .filter(|(start, end)| (start + 1..*end).contains(&index));
        if let (Some((start, _)), Body::Sentence(sentence)) = (condition, &mut item.body)
            && sentence.verify.is_empty()
        {
            let lead = &self.outline.blocks[start];
            sentence.details.push(Passage::Prose(Text::new(
                lead.text.trim_end_matches([':', '*']),
                lead.line,
            )));
        }
        if item.id.is_none() {
            let number = if let Kind::Item { number, .. } = self.outline.blocks[index].kind {
                number
            } else {
                None
            };
            let headings: Vec<&str> = self.sections.iter().map(|section| section.title).collect();
            let place = Place {
                headings: &headings,
                number,
            };
            item.id = self
                .dialects
                .iter()
                .find_map(|dialect| (dialect.id)(&place, &mut item));
        }
        if !item.title.is_empty() {
            self.document.items.push(item);
        }
        for child in nested {
            self.take_criterion(child);
        }
        self.outline.item_end(index)
    }
}
