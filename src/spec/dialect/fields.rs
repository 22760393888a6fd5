//! The labelled fields of one test: Steps, Command, Expected Result and the rest. Words that fit
//! no field get no use here, and so are left to a person.

use crate::spec::item::{enter_label, expectation, take_tag};
use crate::spec::model::{Body, Item, Passage, Round, Test, Use};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::{EXPECTED, is_note};
use crate::spec::status::{self, Status};
use crate::spec::text::{Label, key, wording_hash};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    /// Before the first label.
    Opening,
    Steps,
    Command,
    Expected,
    Page,
    Endpoint,
    Components,
    Capture,
    Auth,
    Note,
    Other,
}

impl Field {
    fn named(key: &str) -> Option<Self> {
        Some(match key {
            "steps" | "step" | "test steps" | "procedure" | "action" | "actions" => Self::Steps,
            "command" | "commands" | "run" | "request" | "verify" => Self::Command,
            "page" | "url" | "route" => Self::Page,
            "endpoint" | "endpoints" => Self::Endpoint,
            "component" | "components" => Self::Components,
            "capture" | "captures" => Self::Capture,
            "note" | "notes" | "description" | "scenario" => Self::Note,
            "auth required" | "auth role" => Self::Auth,
            // What a tester saw last time.
            "actual" => Self::Note,
            // These file the test under something.
            "file" | "files" | "file under test" | "priority" | "type" | "purpose" | "covers"
            | "objective" | "source" | "tags" => Self::Note,
            _ if EXPECTED.contains(&key) => Self::Expected,
            _ => return None,
        })
    }

    /// Whether it lasts for one block, and what is nested in that.
    fn is_aside(self) -> bool {
        matches!(
            self,
            Self::Note
                | Self::Page
                | Self::Endpoint
                | Self::Components
                | Self::Capture
                | Self::Auth
        )
    }
}

pub fn look_like_a_test(blocks: &[Block]) -> bool {
    blocks
        .iter()
        .any(|block| Status::read(block).is_some() || block.is_labelled(EXPECTED))
}

/// Reads a test from its heading, of whose text `title` is a part, and the blocks below it.
pub fn test(id: Option<String>, title: &str, blocks: &[Block]) -> Item {
    let heading = &blocks[0];
    let (tag, untagged) = take_tag(title);
    let mut reader = Reader {
        item: Item::new(heading.line, untagged, Body::Test(Test::default())),
        test: Test {
            title: heading.text.part(untagged),
            ..Test::default()
        },
        field: Field::Opening,
        outer: None,
    };
    reader.item.enter(&heading.text, Use::Name, "title");
    let (mut statuses, mut wording) = (Vec::new(), vec![title]);
    for block in blocks[1..].iter().filter(|block| block.kind != Kind::Rule) {
        if let Some((status, remark)) = status::read_line(block) {
            statuses.push(status);
            reader.item.status_lines.push(block.line);
            reader
                .item
                .enter(&block.text.before(remark), Use::Joint, "status line");
            reader.field = Field::Other;
            reader.outer = None;
            continue;
        }
        if block.kind != Kind::TableHeader {
            wording.push(&block.text);
        }
        if block.has_words() {
            reader.read(block);
        }
    }
    let Reader { mut item, test, .. } = reader;
    let is_manual =
        id.as_ref().is_some_and(|id| id.contains("-MANUAL")) || blocks.iter().any(says_manual);
    item.tag = if tag.is_none() && is_manual {
        Some("MANUAL".into())
    } else {
        tag
    };
    Item {
        id,
        status: Status::combine(&statuses),
        anchor: item.status_lines.last().copied().unwrap_or(heading.line),
        last_line: blocks
            .iter()
            .rfind(|block| block.kind != Kind::Rule)
            .map_or(0, |block| block.last_line),
        wording: wording_hash(wording),
        body: Body::Test(test),
        ..item
    }
}

fn says_manual(block: &Block) -> bool {
    block
        .label()
        .is_some_and(|label| label.key == "type" && key(label.value) == "manual")
}

struct Reader {
    item: Item,
    test: Test,
    field: Field,
    /// The field that an aside interrupted, and the aside's indentation.
    outer: Option<(Field, usize)>,
}

impl Reader {
    fn read(&mut self, block: &Block) {
        if let Some((field, indent)) = self.outer
            && block.indent <= indent
            && !block.is_fence()
        {
            self.field = field;
            self.outer = None;
        }
        if block.level().is_some() {
            return self.follow_heading(block);
        }
        let Some(label) = block.label() else {
            // A box that is no status line is something to confirm.
            if block.checkbox().is_some() && self.field != Field::Steps {
                self.field = Field::Expected;
            }
            return self.add(block.passage());
        };
        if label.key == "status" && label.bold && status::is_record(label.value) {
            return self.item.enter(&block.text, Use::Note, "record");
        }
        // The rest of such a label is the subject of its clause.
        if matches!(
            label.key.as_str(),
            "expected exit code"
                | "expected exit status"
                | "expected status"
                | "expected status code"
        ) {
            let start = block.text.before(label.name.trim_start()).len() + "expected".len();
            self.item
                .enter(&block.text.slice(0..start), Use::Joint, "label");
            (self.field, self.outer) = (Field::Expected, None);
            return self.add(Passage::Prose(block.text.slice(start..block.text.len())));
        }
        let is_listed = block.indent > 0
            || matches!(
                block.kind,
                Kind::Item {
                    number: Some(_),
                    ..
                }
            );
        let is_inside = is_listed && matches!(self.field, Field::Steps | Field::Expected);
        match self.field_of(&label, is_inside) {
            Some(field) => self.follow_label(block, &label, field),
            None => {
                if label.bold
                    && !is_inside
                    && self.field != Field::Expected
                    && self.field != Field::Note
                {
                    self.field = Field::Other;
                }
                self.add(block.passage());
            }
        }
    }

    /// The field that a label opens, unless it is part of a step or a clause.
    fn field_of(&self, label: &Label, is_inside: bool) -> Option<Field> {
        if label.key.starts_with("actual result") {
            return Some(Field::Note);
        }
        let is_note = is_note(label);
        let field = if is_note {
            Field::Note
        } else {
            Field::named(&label.key)?
        };
        let is_clause = match field {
            Field::Expected | Field::Capture => false,
            _ if is_note => is_inside && !label.key.starts_with("note"),
            // Under Expected Result, `Type: admin` and `URL: /home` are clauses.
            _ if self.field == Field::Expected && field.is_aside() => {
                let is_place = matches!(label.key.as_str(), "file" | "files" | "url");
                let mut prose = label.value.split('`').step_by(2);
                is_inside
                    || !label.bold
                    || is_place && prose.any(|words| words.contains(char::is_alphabetic))
            }
            _ => is_inside,
        };
        if is_clause { None } else { Some(field) }
    }

    fn follow_heading(&mut self, block: &Block) {
        self.outer = None;
        let key = key(&block.text);
        self.field = Field::named(&key).unwrap_or(Field::Other);
        if self.field != Field::Other {
            let name = block
                .text
                .part(block.text.split('(').next().unwrap_or_default());
            self.item.enter(&name, Use::Joint, "label");
            if key == "expected output" {
                self.add(Passage::OutputLabel(name));
            }
        }
    }

    fn follow_label(&mut self, block: &Block, label: &Label, field: Field) {
        if !field.is_aside() {
            self.outer = None;
        } else if self.outer.is_none() {
            self.outer = Some((self.field, block.indent));
        }
        self.field = field;
        if field == Field::Note {
            // Prose runs on to the next line in bold. A field such as Priority ends sooner.
            let is_prose = is_note(label) || matches!(label.key.as_str(), "purpose" | "objective");
            let ends: &[&str] = if is_prose { &["\n**"] } else { &["\n", " **"] };
            let length = ends.iter().filter_map(|end| label.value.find(end)).min();
            let words = block
                .text
                .before(&label.value[length.unwrap_or(label.value.len())..]);
            return self.item.enter(&words, Use::Note, "note");
        }
        enter_label(&mut self.item, block, label);
        for passage in expectation(block, label) {
            self.add(passage);
        }
    }

    fn add(&mut self, passage: Passage) {
        let test = &mut self.test;
        let text = passage.text().clone();
        let is_elsewhere =
            self.field == Field::Opening || self.field.is_aside() && self.field != Field::Capture;
        match self.field {
            _ if is_elsewhere && passage.is_fence() => {
                self.outer = None;
                self.field = if test.rounds.is_empty() {
                    Field::Command
                } else {
                    Field::Other
                };
                self.add(passage);
            }
            Field::Opening | Field::Steps => test.steps.push(passage),
            Field::Note => self.item.enter(&text, Use::Note, "note"),
            Field::Command => match test.rounds.last_mut() {
                Some(round) if round.expected.is_empty() => round.commands.push(passage),
                _ => test.rounds.push(Round {
                    commands: vec![passage],
                    expected: Vec::new(),
                }),
            },
            Field::Expected => match test.rounds.last_mut() {
                Some(round) => round.expected.push(passage),
                None => test.rounds.push(Round {
                    commands: Vec::new(),
                    expected: vec![passage],
                }),
            },
            Field::Page if test.page.is_none() => test.page = Some(text),
            Field::Endpoint if test.endpoint.is_none() => test.endpoint = Some(text),
            Field::Components if test.components.is_none() => test.components = Some(text),
            Field::Capture => test.captures.push(text),
            Field::Auth => test.auth.push(text),
            Field::Page | Field::Endpoint | Field::Components | Field::Other => {}
        }
    }
}
