//! The labelled fields of one test: Steps, Command, Expected Result and the rest.

use crate::spec::item::take_tag;
use crate::spec::model::{Body, Item, Passage, Round, Test, Text};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::is_commentary;
use crate::spec::status::Status;
use crate::spec::text::{key, label, wording_hash};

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
    Commentary,
    Other,
}

fn field(key: &str) -> Option<Field> {
    Some(match key {
        "steps" | "step" | "test steps" | "procedure" | "action" | "actions" => Field::Steps,
        "command" | "commands" | "run" | "request" | "verify" => Field::Command,
        "expected" | "expect" | "expected result" | "expected results" | "expected output"
        | "expected outcome" | "expected response" | "expected behavior" | "expected behaviour"
        | "pass criteria" => Field::Expected,
        "page" | "url" | "route" => Field::Page,
        "endpoint" | "endpoints" => Field::Endpoint,
        "component" | "components" => Field::Components,
        "capture" | "captures" => Field::Capture,
        "auth required" | "auth role" | "file" | "files" | "file under test" | "priority"
        | "type" | "purpose" | "covers" | "objective" | "source" | "tags" => Field::Commentary,
        key if is_commentary(key) => Field::Commentary,
        _ => return None,
    })
}

pub fn look_like_a_test(blocks: &[Block]) -> bool {
    let expects = |block: &Block| {
        label(&block.text).and_then(|label| field(&label.key)) == Some(Field::Expected)
    };
    blocks
        .iter()
        .any(|block| Status::read(block).is_some() || !block.is_fence() && expects(block))
}

/// Reads a test from its heading and the blocks below it.
pub fn test(id: Option<String>, title: &str, blocks: &[Block]) -> Item {
    let mut reader = Reader {
        test: Test::default(),
        commentary: Vec::new(),
        opening: Vec::new(),
        field: Field::Opening,
        outer: None,
    };
    let (mut statuses, mut status_lines, mut wording) = (Vec::new(), Vec::new(), vec![title]);
    for block in blocks[1..].iter().filter(|block| block.kind != Kind::Rule) {
        if let Some(status) = Status::read(block) {
            statuses.push(status);
            status_lines.push(block.line);
            reader.field = Field::Other;
            if let Some((_, run_on)) = block.text.split_once('\n') {
                reader.add(Passage::Prose(block.tail(run_on)));
            }
        } else {
            wording.push(&block.text);
            reader.read(block);
        }
    }
    let says_manual = |block: &Block| {
        label(&block.text).is_some_and(|label| label.key == "type" && key(label.value) == "manual")
    };
    let is_manual =
        id.as_ref().is_some_and(|id| id.contains("-MANUAL")) || blocks.iter().any(says_manual);
    // With no expectation anywhere, the unlabelled words are all that says what should happen.
    if let Some(round) = reader
        .test
        .rounds
        .last_mut()
        .filter(|round| round.expected.is_empty())
    {
        round.expected = reader.opening;
        let is_empty = |block: &&Block| {
            label(&block.text).is_some_and(|label| field(&label.key) == Some(Field::Expected))
        };
        reader.test.other.extend(
            blocks
                .iter()
                .rfind(is_empty)
                .filter(|_| round.expected.is_empty())
                .map(|block| Text::new(&block.text, block.line)),
        );
    }
    let (tag, title) = take_tag(title);
    Item {
        tag: tag.or_else(|| is_manual.then(|| "MANUAL".into())),
        id,
        status: Status::combine(&statuses),
        anchor: status_lines.last().copied().unwrap_or(blocks[0].line),
        status_lines,
        last_line: blocks
            .iter()
            .rfind(|block| block.kind != Kind::Rule)
            .map_or(0, |block| block.last_line),
        wording: wording_hash(wording),
        commentary: reader.commentary,
        ..Item::new(blocks[0].line, title, Body::Test(reader.test))
    }
}

struct Reader {
    test: Test,
    commentary: Vec<Text>,
    /// Unlabelled words at the top that ask for something.
    opening: Vec<Passage>,
    field: Field,
    /// The field that a one-block aside interrupted, and the aside's indentation.
    outer: Option<(Field, usize)>,
}

impl Reader {
    fn read(&mut self, block: &Block) {
        if let Some((field, _)) = self
            .outer
            .take_if(|(_, indent)| block.indent <= *indent && !block.is_fence())
        {
            self.field = field;
        }
        if block.level().is_some() {
            self.outer = None;
            self.field = field(&key(&block.text)).unwrap_or_else(|| {
                self.test.other.push(Text::new(&block.text, block.line));
                Field::Other
            });
            return;
        }
        let Some(label) = label(&block.text).filter(|_| !block.is_fence()) else {
            // A box that is no status line is something to confirm.
            if block.checkbox().is_some() && self.field != Field::Steps {
                self.field = Field::Expected;
            }
            return self.add(block.passage());
        };
        let listed = block.indent > 0
            || matches!(
                block.kind,
                Kind::Item {
                    number: Some(_),
                    ..
                }
            );
        let inside = listed && matches!(self.field, Field::Steps | Field::Expected);
        let aside = |field: Field| {
            matches!(
                field,
                Field::Commentary
                    | Field::Page
                    | Field::Endpoint
                    | Field::Components
                    | Field::Capture
            )
        };
        match field(&label.key) {
            // Under Expected Result, `Type: admin` and `URL: /home` are clauses.
            Some(field)
                if inside
                    && field != Field::Expected
                    && field != Field::Capture
                    && !label.key.starts_with("note") =>
            {
                self.add(block.passage());
            }
            Some(_)
                if self.field == Field::Expected
                    && matches!(label.key.as_str(), "file" | "files" | "url")
                    && label
                        .value
                        .split('`')
                        .step_by(2)
                        .any(|words| words.contains(char::is_alphabetic)) =>
            {
                self.add(block.passage());
            }
            Some(field) => {
                if aside(field) && self.outer.is_none() {
                    let resumed = if self.field == Field::Opening && block.is_item() {
                        Field::Other
                    } else {
                        self.field
                    };
                    self.outer = Some((resumed, block.indent));
                } else if !aside(field) {
                    self.outer = None;
                }
                self.field = field;
                // "Expected Output:" says more than "Expected:": it names the subject.
                if label.key == "expected output"
                    && (label.value.is_empty() || label.value.starts_with(['`', '"']))
                {
                    self.add(Passage::Prose(
                        block.tail(&format!("Prints {}", label.value)),
                    ));
                } else if !label.value.is_empty() {
                    self.add(Passage::Prose(block.tail(label.value)));
                }
            }
            None if label.bold && !inside && self.field != Field::Expected => {
                self.field = Field::Other;
                self.add(block.passage());
            }
            None => self.add(block.passage()),
        }
    }

    fn add(&mut self, passage: Passage) {
        let text = passage.text().clone();
        let fenced = matches!(passage, Passage::Fence { .. });
        let test = &mut self.test;
        match self.field {
            Field::Opening
            | Field::Commentary
            | Field::Page
            | Field::Endpoint
            | Field::Components
                if fenced =>
            {
                self.outer = None;
                self.field = if test.rounds.is_empty() {
                    Field::Command
                } else {
                    Field::Other
                };
                self.add(passage);
            }
            Field::Opening if is_instruction(&text.text) => test.steps.push(passage),
            Field::Opening
                if ["the body ", "the response ", "the output "]
                    .iter()
                    .any(|start| key(&text.text).starts_with(start))
                    && text.text.contains(" must ") =>
            {
                test.other.push(text)
            }
            Field::Opening
                if key(&text.text).split(' ').any(|word| {
                    matches!(word, "verify" | "confirm" | "should" | "must" | "expect")
                }) =>
            {
                self.opening.push(passage)
            }
            Field::Opening | Field::Commentary => self.commentary.push(text),
            Field::Steps => test.steps.push(passage),
            Field::Command => {
                if test
                    .rounds
                    .last()
                    .is_none_or(|round| !round.expected.is_empty())
                {
                    test.rounds.push(Round::default());
                }
                test.rounds
                    .last_mut()
                    .into_iter()
                    .for_each(|round| round.commands.push(passage.clone()));
            }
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
            Field::Page | Field::Endpoint | Field::Components | Field::Other => {
                test.other.push(text)
            }
        }
    }
}

/// Unlabelled words at the top of a test describe it, unless they tell the tester to do something.
fn is_instruction(text: &str) -> bool {
    const VERBS: &[&str] = &[
        "run", "running", "start", "stop", "restart", "open", "go", "navigate", "visit", "click",
        "type", "enter", "press", "select", "create", "delete", "remove", "add", "set", "log",
        "sign", "repeat", "wait", "first", "then", "after", "before", "with", "while", "ensure",
        "make", "kill", "send", "call", "edit",
    ];
    VERBS.contains(&key(text.split(' ').next().unwrap_or_default()).as_str())
}
