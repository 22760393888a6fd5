//! A table's row, whose header says what each cell is.

use super::{pair, past, printout, test, title};
use crate::plan::action::message::{self, Parts};
use crate::plan::action::{Context, Mode};
use crate::plan::clause::{self, OutputLabel};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::model::script::quote;
use crate::plan::model::value::Test;
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, lexicon, read_whole};
use crate::spec::layout::{Cell, Pair, Part, is_request_line};
use crate::spec::text::code_spans;
use crate::spec::{Passage, Round, Text, Use};

pub fn read(reader: &mut Reader, cells: &[Cell], pair: &Pair) {
    let given: Vec<&Cell> = cells
        .iter()
        .filter(|cell| cell.part < Part::Status)
        .collect();
    open(reader, &given);
    if reader.sheet().current().is_none() {
        return reader.sheet().refuse(Refusal::NotUnderstood);
    }
    let main = reader.sheet().focus();
    for cell @ Cell { part, text } in &cells[given.len()..] {
        reader.sheet().turn_to(main.clone());
        let has_response = reader.drafts()[main.start].scope.has_response();
        let prose = [Passage::Prose(text.clone())];
        match part {
            Part::Status if has_response => reader.read(text, Mode::Expected),
            Part::Status | Part::Exit => claim(reader, text, Subject::Exit, exit_code),
            Part::Stderr => claim(reader, text, Subject::Stderr, printed),
            Part::Excerpt | Part::StdoutExcerpt | Part::Error => read_excerpt(reader, *part, text),
            Part::Title | Part::Description | Part::Note => title::read_cell(reader, cell, cells),
            Part::Output | Part::Stdout if pair::is_plain_output(text, pair.is_demanded) => {
                pair::read_output(reader, text)
            }
            Part::Output | Part::Stdout => {
                reader.read_all(&prose, Mode::Expected, Some(OutputLabel::Prints));
                past::refuse(reader, &prose);
                // Among criteria, "Expected output" means what it does in a UAT test.
                if !(pair.is_demanded && pair.is_announced()) {
                    printout::doubt_the_rest(&mut reader.sheet().drafts_mut()[main.start], text);
                }
            }
            Part::Expected => {
                let round = Round {
                    commands: Vec::new(),
                    expected: prose.into(),
                };
                pair::read_expected(reader, &round, main.start);
            }
            _ => reader.leave_condition(text),
        }
    }
    if cells
        .iter()
        .all(|cell| !matches!(cell.part, Part::Stdout | Part::StdoutExcerpt))
    {
        printout::allow_stderr(&mut reader.sheet().drafts_mut()[main.start]);
    }
}

/// Reads the values under "Body contains" or "Error" as the clause that they stand for.
fn read_excerpt(reader: &mut Reader, part: Part, cell: &Text) {
    let Some(draft) = reader.sheet().focused().last_mut() else {
        return;
    };
    let has_response = draft.scope.has_response() && !draft.scope.traits.piped;
    let subject = if has_response { "body" } else { "output" };
    // Bare words are the text if it is there, and may otherwise describe it.
    let is_bare = cell.chars().all(|c| c.is_alphanumeric() || c == ' ');
    let value = if is_bare {
        Text::unplaced(format!("the words \"{cell}\""))
    } else {
        cell.clone()
    };
    let words = Text::unplaced(format!("the {subject} contains {value}"));
    let is_text = is_bare || read_whole(cell, |c| c.list(Cursor::literal)).is_some();
    let clause = read_whole(&words, |c| clause::read(c, &draft.scope)).filter(|_| is_text);
    let Some(clause) = clause else {
        return reader.leave(cell.clone(), Why::NoRule);
    };
    for mut assertion in clause.assertions {
        if let (Part::Error, Assertion::Holds(subject @ Subject::Output, _)) =
            (part, &mut assertion)
        {
            *subject = Subject::Printed;
        }
        draft.claims.push(Claim {
            guess: Some(Guess::Sample).filter(|_| is_bare),
            ..Claim::stated(assertion, cell.clone())
        });
    }
    reader.enter(cell, Use::Claim, "table cell");
}

/// A cell without the backticks around it.
fn value(cell: &Text) -> Text {
    match code_spans(cell)[..] {
        [only] if cell.trim_matches(['`', ' ']) == only => cell.part(only),
        _ => cell.clone(),
    }
}

fn is_absent(cell: &Text) -> bool {
    read_whole(cell, |c| c.need("(? none|n/a )?")).is_some()
}

/// Opens the command or the request. One with a part that is not read is not run.
fn open(reader: &mut Reader, given: &[&Cell]) {
    let (absent, given): (Vec<&Cell>, Vec<&Cell>) =
        given.iter().partition(|cell| is_absent(&cell.text));
    for cell in absent {
        reader.enter(&cell.text, Use::Joint, "empty cell");
    }
    let draft = match given[..] {
        [only] if only.part == Part::Command && !is_request_line(&only.text) => {
            return test::action(reader, &Passage::Prose(only.text.clone()));
        }
        [command, input]
            if (command.part, input.part) == (Part::Command, Part::Input)
                && !is_request_line(&value(&command.text)) =>
        {
            reader.with_context(Mode::Verify, |context| {
                fed(context, &command.text, &input.text)
            })
        }
        _ => reader.with_context(Mode::Verify, |context| request(context, &given)),
    };
    if let Some(draft) = draft {
        for cell in given {
            reader.enter(&cell.text, Use::Action, "table cell");
        }
        reader.sheet().open(draft);
    }
}

/// A command that is given a line on stdin. Options or a path may be meant as its arguments.
fn fed(context: &mut Context, command: &Text, input: &Text) -> Option<Draft> {
    let line = value(input);
    let is_argument = line.starts_with('-') || lexicon::is_plainly_a_path(&line);
    if !command.starts_with('`') || !input.starts_with('`') || is_argument || line.contains("\\n") {
        return None;
    }
    let command = value(command);
    let alone = context.command(&command);
    let alone = context.require(alone)?;
    let syntax = alone.syntax()?;
    let [statement] = &syntax.block[..] else {
        return None;
    };
    let [pipeline] = &statement.pipelines[..] else {
        return None;
    };
    let (first, rest) = syntax.source.split_at(pipeline.stages[0].range.end);
    let whole = Text::unplaced(format!("{first} <<< {}{rest}", quote(&line)));
    let draft = context.command(&whole);
    Some(Draft {
        quote: command,
        standalone: true,
        ..context.require(draft)?
    })
}

fn request(context: &mut Context, given: &[&Cell]) -> Option<Draft> {
    let (mut method, mut target, mut body) = (None, None, None);
    let mut headers = Vec::new();
    for cell in given {
        let text = value(&cell.text);
        let earlier = match cell.part {
            Part::Method => method.replace(text.part(text.trim_matches('*'))),
            Part::Command | Part::Path if is_request_line(&text) => {
                let (verb, rest) = text.split_once(' ')?;
                let rest = value(&text.part(rest.trim()));
                method.replace(text.part(verb)).or(target.replace(rest))
            }
            Part::Command | Part::Path => target.replace(text),
            Part::Header => {
                headers.push(text);
                None
            }
            // Words without backticks describe a body, as "an invalid order" does.
            _ if !cell.text.starts_with(['`', '{', '[']) => return None,
            _ => body.replace(text),
        };
        if earlier.is_some() {
            return None;
        }
    }
    let target = target?;
    let method = method.as_deref().unwrap_or("GET");
    let has_prose = headers.iter().chain(&body).any(|text| text.contains('`'));
    if has_prose || body.is_some() && method.eq_ignore_ascii_case("GET") {
        return None;
    }
    let parts = Parts {
        method,
        target: target.clone(),
        headers: &headers,
        body: body.as_ref(),
    };
    message::draft(context, &parts, target)
}

/// Reads a cell as a value of `subject`.
fn claim(
    reader: &mut Reader,
    cell: &Text,
    subject: Subject,
    rule: fn(&mut Cursor) -> Option<Test>,
) {
    let is_command = reader.sheet().current().and_then(Draft::syntax).is_some();
    let Some(test) = read_whole(cell, rule).filter(|_| is_command) else {
        reader.leave(cell.clone(), Why::NoRule);
        return reader.sheet().guess(Guess::Unarranged);
    };
    reader.enter(cell, Use::Claim, "table cell");
    for draft in reader.sheet().focused() {
        let assertion = Assertion::Holds(subject.clone(), test.clone());
        draft.claims.push(Claim::stated(assertion, cell.clone()));
    }
}

fn exit_code(c: &mut Cursor) -> Option<Test> {
    if c.eat("non-zero|nonzero|non_zero") {
        return Some(Test::is(0).negated());
    }
    let list = c.list(|c| c.number().or_else(|| c.inside(|c| c.number())))?;
    let is_clear = list.is_choice || list.items.len() == 1;
    let codes = list.items.into_iter().map(Test::is).collect();
    Some(Test::join(codes, true)).filter(|_| is_clear)
}

fn printed(c: &mut Cursor) -> Option<Test> {
    if c.eat("(? empty|none|nothing )?") {
        return Some(Test::Empty);
    }
    c.eat("contains");
    let text = c.literal()?.text;
    Some(text)
        .filter(|text| !text.trim().is_empty())
        .map(Test::Contains)
}
