//! Follows the headings and labels that announce criteria, prerequisites or clean-up, and hands
//! each block that no dialect took to the reader for its role.

mod prerequisites;
mod reach;

use std::ops::Range;

use super::dialect::{self, Dialect, Place};
use super::item::{self, take_id};
use super::ledger::Ledger;
use super::model::{Body, Document, Item, Sentence, Use};
use super::outline::{Block, Kind, Outline};
use super::role::{Role, is_task_field};
use super::sources::SourceFile;
use super::status::Status;
use super::text::{Label, one_line, wording_hash};
use super::{layout, list, signs, table};

struct Section<'a> {
    /// The index of its heading.
    index: usize,
    level: usize,
    title: &'a str,
    role: Role,
    /// Whether its heading says that nothing under it is demanded.
    is_aside: bool,
    /// The lines that prerequisites in this section guard.
    scope: Range<usize>,
}

struct Walk<'a, 'b> {
    outline: &'a Outline,
    ledger: &'b mut Ledger<'a>,
    document: &'b mut Document,
    dialects: &'b [&'static Dialect],
    every_checkbox: bool,
    sections: Vec<Section<'a>>,
    /// A label's role, and the block at which it lapses.
    label: Option<(Role, usize)>,
}

pub fn read(
    ledger: &mut Ledger,
    dialects: &[&'static Dialect],
    file: &SourceFile,
    document: &mut Document,
) {
    let outline = ledger.outline;
    let mut may_check: Vec<bool> = (0..outline.blocks.len())
        .map(|index| !ledger.is_owned(index))
        .collect();
    let mut walk = Walk {
        outline,
        ledger,
        document,
        dialects,
        every_checkbox: file.every_checkbox,
        sections: Vec::new(),
        label: None,
    };
    let mut index = 0;
    while index < outline.blocks.len() {
        let first = walk.ledger.items().len();
        let next = walk.visit(index);
        walk.give_ids(first, index..next);
        if !walk.may_hold_checks(index, file.is_issue) {
            may_check[index..next].fill(false);
        }
        index = next;
    }
    layout::read(ledger, &may_check, document);
}

impl Walk<'_, '_> {
    fn section_role(&self) -> Role {
        self.sections
            .last()
            .map_or(Role::Other, |section| section.role)
    }

    fn role(&self, index: usize) -> Role {
        match self.label {
            Some((role, end)) if index < end => role,
            _ if self.ledger.is_required(index) => Role::Criteria,
            _ => self.section_role(),
        }
    }

    /// Reads the block at `index`, and returns the next to read.
    fn visit(&mut self, index: usize) -> usize {
        let block = &self.outline.blocks[index];
        if let Some(level) = block.level() {
            self.enter(index, level);
            self.take_heading(index);
            return index + 1;
        }
        if self.ledger.is_owned(index) {
            return index + 1;
        }
        if let Some(next) = self.follow_label(index) {
            return next;
        }
        match self.role(index) {
            Role::Criteria => return list::read(self.ledger, index),
            Role::Other => return self.take_loose(index),
            Role::Prerequisites if block.is_item() => return self.take_prerequisite(index),
            Role::Prerequisites if block.kind == Kind::Paragraph => {
                self.note_prerequisite(Item::sentence(block.line, block.text.clone()), index)
            }
            // It is never run. After a paragraph, it belongs to that.
            Role::Prerequisites
                if block.is_fence() && self.outline.blocks[index - 1].level().is_some() =>
            {
                let mut item = Item::sentence(block.line, block.text.clone());
                item.owned.push(self.document.line(block.line));
                self.note_prerequisite(item, index);
            }
            Role::Prerequisites if matches!(block.kind, Kind::Row(_)) => {
                let mut row = table::row(self.outline, block);
                row.own(&block.text);
                self.note_prerequisite(row, index);
            }
            Role::Cleanup if block.checkbox().is_some() && !signs::is_chore(block) => {
                return self.take_loose(index);
            }
            Role::Cleanup
                if block.is_item() || block.is_fence() || block.kind == Kind::Paragraph =>
            {
                self.document.cleanup.push(block.passage())
            }
            _ => {}
        }
        index + 1
    }

    /// Takes what is a criterion although nothing announces it.
    fn take_loose(&mut self, index: usize) -> usize {
        let block = &self.outline.blocks[index];
        let next = self.outline.blocks.get(index + 1);
        let has_verify_line = next.is_some_and(|next| {
            next.is_labelled(&["verify"]) && item::end(self.outline, index) > index + 1
        });
        // A status line that no test owns stands for a test that was not recognised.
        let is_criterion =
            block.checkbox().is_some() || Status::read(block).is_some() || has_verify_line;
        match &block.kind {
            Kind::Item { .. } if is_criterion && self.every_checkbox => {
                return list::criterion(self.ledger, index);
            }
            Kind::Row(_) if table::is_announced(self.outline, block) => {
                self.ledger.add(table::row(self.outline, block), [index])
            }
            Kind::Paragraph if block.is_labelled(&["verify"]) && list::is_statement(block) => {
                return list::read(self.ledger, index);
            }
            Kind::Paragraph | Kind::Item { .. }
                if block
                    .label()
                    .is_some_and(|label| label.key == "verify" && label.value.is_empty()) =>
            {
                return self.take_checks(index);
            }
            Kind::Paragraph if signs::is_requirement(block) => {
                return list::read(self.ledger, index);
            }
            Kind::Item { .. } if signs::is_requirement(block) => {
                return list::criterion(self.ledger, index);
            }
            Kind::Row(_) if self.every_checkbox && table::is_test(self.outline, block) => {
                self.ledger.add(table::row(self.outline, block), [index])
            }
            Kind::Fence(_) if block.passage().is_gherkin() => list::scenario(self.ledger, index),
            _ if block.checkbox().is_some() => self.document.stray_checkboxes.push(block.line),
            _ => {}
        }
        index + 1
    }

    /// Takes the script or the list below a `Verify:` that stands alone.
    fn take_checks(&mut self, index: usize) -> usize {
        let label = &self.outline.blocks[index];
        if let Some(script) = self
            .outline
            .blocks
            .get(index + 1)
            .filter(|next| next.passage().may_be_script())
        {
            let sentence = Sentence {
                verify: vec![script.passage()],
                ..Sentence::default()
            };
            let item = Item::new(
                script.line,
                one_line(&script.text),
                Body::Sentence(sentence),
            );
            self.ledger.add(
                Item {
                    last_line: script.last_line,
                    yields_name: true,
                    ..item
                },
                [index + 1],
            );
            return index + 2;
        }
        let end = self.outline.end_where(index, |block| {
            !block.is_inside(label) && (label.is_item() || !block.is_item())
        });
        self.label = Some((Role::Criteria, end));
        index + 1
    }

    fn enter(&mut self, index: usize, level: usize) {
        let blocks = &self.outline.blocks;
        let is_deeper = self
            .sections
            .last()
            .is_none_or(|section| section.level < level);
        let is_labelled = is_deeper && matches!(self.label, Some((Role::Criteria, _)));
        self.label = None;
        self.sections.retain(|section| section.level < level);
        let title = blocks[index].text.as_str();
        let inherited = self.section_role();
        let announced = dialect::role(title, self.dialects);
        let role = match announced {
            Some(_) if level == 1 && self.names_document(index) => Role::Other,
            Some(Role::Cleanup) if inherited == Role::Criteria => inherited,
            Some(Role::Other)
                if inherited == Role::Criteria && signs::heads_criteria(self.outline, index) =>
            {
                inherited
            }
            None if signs::is_numbered_criterion(title)
                || is_labelled && signs::heads_checks(self.outline, index) =>
            {
                Role::Criteria
            }
            own => own.unwrap_or(inherited),
        };
        let scope = match self.sections.last().filter(|parent| parent.level > 1) {
            Some(parent) if role == Role::Prerequisites && inherited != role => {
                let end = self.outline.section_end(parent.index);
                // With nothing after them in their own section, they guard the rest of the file.
                let is_alone = end == self.outline.section_end(index);
                blocks[index].line..if is_alone {
                    usize::MAX
                } else {
                    self.outline.line_at(end)
                }
            }
            Some(parent) => parent.scope.clone(),
            None => 0..usize::MAX,
        };
        self.sections.push(Section {
            index,
            level,
            title,
            role,
            is_aside: announced == Some(Role::Other) && level > 1,
            scope,
        });
    }

    /// `# Requirements` names the document, unless its items follow at once.
    fn names_document(&self, index: usize) -> bool {
        let next = self
            .outline
            .end_where(index, |block| block.is_item() || block.level().is_some());
        self.outline
            .blocks
            .get(next)
            .is_some_and(|block| !block.is_item())
    }

    /// Follows a label that gives the blocks after it a role, and returns the next to read.
    fn follow_label(&mut self, index: usize) -> Option<usize> {
        let block = &self.outline.blocks[index];
        if signs::is_bare_announcement(block) {
            let end = self
                .outline
                .end_where(index, |block| block.text.starts_with("</details>"));
            self.label = Some((Role::Criteria, end));
            self.ledger.set_aside(index..index + 1);
            return Some(index + 1);
        }
        let is_bullet = block.is_item() && block.checkbox().is_none();
        if !is_bullet && block.kind != Kind::Paragraph {
            return None;
        }
        let label = block.label()?;
        let boxes_follow = self
            .outline
            .blocks
            .get(index + 1)
            .is_some_and(|next| next.checkbox().is_some());
        let end = if is_bullet {
            item::end(self.outline, index)
        } else {
            usize::MAX
        };
        match dialect::role(&label.key, self.dialects) {
            Some(Role::Other) if is_bullet || signs::heads_criteria(self.outline, index) => {
                return None;
            }
            Some(Role::Cleanup) if self.role(index) == Role::Criteria && boxes_follow => {
                return None;
            }
            Some(role) if label.value.is_empty() => self.label = Some((role, end)),
            Some(Role::Criteria) if !is_bullet => {
                if !label.bold
                    || self
                        .outline
                        .blocks
                        .get(index + 1)
                        .is_some_and(Block::is_item)
                {
                    self.label = Some((Role::Criteria, end));
                }
                return Some(self.take_value(index, &label));
            }
            // `- Requirements: 1.1, 1.2` refers to criteria elsewhere.
            Some(Role::Criteria)
                if self.role(index) == Role::Other && !label.key.ends_with("requirements") =>
            {
                return Some(self.take_value(index, &label));
            }
            Some(Role::Prerequisites) if !is_bullet => self.note_prerequisite(
                Item::sentence(block.line, block.text.part(label.value)),
                index,
            ),
            _ if label.bold && !is_bullet => {
                self.pass_label(index, &label);
                return None;
            }
            _ => return None,
        }
        self.ledger.set_aside(index..index + 1);
        Some(index + 1)
    }

    /// Any other bold label goes on with a list of criteria, unless it is another field of the
    /// task.
    fn pass_label(&mut self, index: usize, label: &Label) {
        let next = self.outline.blocks.get(index + 1);
        let boxes_follow = next.is_some_and(|next| next.checkbox().is_some());
        let is_more = boxes_follow || !is_task_field(&label.key);
        self.label = self
            .label
            .filter(|(role, _)| is_more && *role == Role::Criteria);
    }

    /// The criterion in `**Acceptance**: GET /health returns 200`.
    fn take_value(&mut self, index: usize, label: &Label) -> usize {
        let block = &self.outline.blocks[index];
        let end = item::end(self.outline, index);

        let end = self
            .outline
            .end_where(index, |child| {
                child.is_item() && child.label().is_none() || child.checkbox().is_some()
            })
            .min(end);
        let mut item = Item::sentence(block.line, block.text.part(label.value));
        let mut sentence = Sentence {
            text: block.text.part(label.value),
            ..Sentence::default()
        };
        item::enter_label(&mut item, block, label);
        let children: Vec<&Block> = self.outline.blocks[index + 1..end].iter().collect();
        item::read_children(&children, &mut item, &mut sentence);
        if block.is_item() {
            self.label = Some((Role::Criteria, item::end(self.outline, index)));
        }
        item.last_line = self.outline.blocks[end - 1].last_line;
        self.ledger.add(
            Item {
                body: Body::Sentence(sentence),
                ..item
            },
            index..end,
        );
        end
    }

    /// Among criteria, a heading is one if it has an ID and no list, or nothing at all under it.
    fn take_heading(&mut self, index: usize) {
        let block = &self.outline.blocks[index];
        if self.section_role() != Role::Criteria
            || self.ledger.is_owned(index)
            || dialect::role(&block.text, self.dialects).is_some()
        {
            return;
        }
        let below = &self.outline.blocks[index + 1..self.outline.section_end(index)];
        let (id, words) = take_id(&block.text);
        let is_prose = below
            .iter()
            .all(|block| block.kind == Kind::Paragraph || block.is_fence());
        if !(id.is_some() && is_prose || below.iter().all(signs::demands_nothing)) {
            return;
        }
        let mut item = Item::sentence(block.line, block.text.part(words));
        let mut sentence = Sentence {
            text: block.text.part(words),
            ..Sentence::default()
        };
        item.enter(&block.text.before(words), Use::Name, "ID or tag");
        item::read_children(&below.iter().collect::<Vec<_>>(), &mut item, &mut sentence);
        item.short_wording = Some(item.wording);
        item.wording = wording_hash(
            [words]
                .into_iter()
                .chain(below.iter().map(|block| block.text.as_str())),
        );
        let mut blocks = vec![index];
        for (at, child) in (index + 1..).zip(below) {
            // A check on a line of its own keeps its own trial too.
            if child.kind == Kind::Paragraph && list::is_statement(child) {
                item.own(&child.text);
            } else {
                blocks.push(at);
            }
        }
        let body = Body::Sentence(sentence);
        self.ledger.add(
            Item {
                yields_name: id.is_none(),
                id,
                body,
                ..item
            },
            blocks,
        );
    }

    /// Gives the dialects' own IDs to the list items and paragraphs from the `first` item on.
    fn give_ids(&mut self, first: usize, blocks: Range<usize>) {
        if self.dialects.is_empty() {
            return;
        }
        let headings: Vec<&str> = self.sections.iter().map(|section| section.title).collect();
        let blocks = &self.outline.blocks[blocks];
        for item in self.ledger.items()[first..]
            .iter_mut()
            .filter(|item| item.id.is_none())
        {
            let block = &blocks[blocks.partition_point(|block| block.line < item.line)];
            let number = match block.kind {
                Kind::Item { number, .. } => number,
                Kind::Paragraph if block.label().is_none() => None,
                _ => continue,
            };
            let place = Place {
                headings: &headings,
                number,
            };
            item.id = self
                .dialects
                .iter()
                .find_map(|dialect| (dialect.id)(&place, item));
        }
    }
}
