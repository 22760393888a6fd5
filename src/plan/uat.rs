//! A UAT test: steps, commands and Expected Results. Also the file's Cleanup section.

use super::clause::capture;
use super::cursor::{Cursor, read_whole};
use super::directions::Command;
use super::model::check::RustTest;
use super::reader::{Mode, Reader, is_shell};
use super::steps::{self, Step};
use super::{Plan, criterion, shell, token, ui, verify};
use crate::spec::text::code_spans;
use crate::spec::{Document, Item, Passage, Test, Text};

pub fn read(reader: &mut Reader, item: &Item, test: &Test, bound: Vec<RustTest>) {
    let has_command = test.rounds.iter().any(|round| !round.commands.is_empty());
    let has_fence = test
        .steps
        .iter()
        .any(|step| matches!(step, Passage::Fence { .. }));
    if !bound.is_empty() {
        reader.open(criterion::rust_tests(
            bound,
            Text::new(&item.title, item.line),
        ));
        if !has_command {
            return;
        }
        reader.current = None;
    }
    for passage in test
        .steps
        .iter()
        .chain(test.rounds.iter().flat_map(|round| &round.commands))
    {
        let text = &passage.text().text;
        reader.values.note_mentions(text);
        if matches!(passage, Passage::Prose(_))
            && ["eplace", "ubstitute"]
                .iter()
                .any(|verb| text.contains(verb))
        {
            reader
                .values
                .announced
                .extend(code_spans(text).into_iter().map(str::to_owned));
        }
    }
    if !has_command && !has_fence && ui::applies(item, test) {
        ui::read(reader, test);
    } else {
        read_commands(
            reader,
            &Text::new(&item.title, item.line),
            test,
            has_command,
        );
    }
    for field in &test.captures {
        match (read_whole(field, capture::field), reader.draft()) {
            (Some(captures), Some(draft)) => draft.captures.extend(captures),
            _ => reader.leave(field.clone(), None),
        }
    }
    test.other
        .iter()
        .for_each(|text| reader.leave(text.clone(), None));
}

fn read_commands(reader: &mut Reader, title: &Text, test: &Test, has_command: bool) {
    let (first, unread) = (reader.drafts.len(), reader.unread.len());
    let expectations = read_steps(reader, test, has_command);
    if !has_command && reader.drafts.len() == first {
        if reader.unread.len() > unread {
            return reader.refuse("it has no command, and its steps need a person".into());
        }
        let endpoint = test
            .endpoint
            .as_ref()
            .filter(|endpoint| endpoint.text.trim_start_matches('`').starts_with("GET "));
        endpoint
            .into_iter()
            .for_each(|endpoint| action(reader, &Passage::Prose(endpoint.clone())));
    }
    for (index, round) in test.rounds.iter().enumerate() {
        let earlier = reader.drafts.len();
        round
            .commands
            .iter()
            .for_each(|command| action(reader, command));
        let opened = reader
            .drafts
            .get_mut(if index == 0 { first } else { earlier }..)
            .unwrap_or_default();
        if let Some((last, before)) = opened.split_last_mut() {
            before.iter_mut().for_each(|draft| draft.preparatory = true);
            // An expectation of which nothing is read says nothing about how the command should end.
            last.standalone = round.expected.is_empty();
        }
        let (main, unread) = (reader.current, reader.unread.len());
        reader.mode = if main.is_some() {
            Mode::Expected
        } else {
            Mode::Criterion
        };
        reader.read_all(&round.expected);
        let all_read = reader.unread.len() == unread;
        if let Some(draft) = main.and_then(|main| reader.drafts.get_mut(main)) {
            // A search or a request still has to find something, unless the words that we cannot read say otherwise.
            let telling = draft.scope.traits.search && !draft.scope.traits.counts
                || draft.scope.has_response() && !draft.status_in_doubt;
            let words = || {
                round
                    .expected
                    .iter()
                    .flat_map(|passage| passage.text().text.split(|c: char| !c.is_alphanumeric()))
            };
            let denies = words().any(|word| {
                [
                    "no", "not", "none", "zero", "0", "nothing", "error", "rejected", "refused",
                    "fails", "empty",
                ]
                .iter()
                .any(|denial| word.eq_ignore_ascii_case(denial))
            });
            draft.standalone |= all_read || telling && !denies && !draft.exit_in_doubt;
        }
    }
    reader.mode = Mode::Expected;
    let last = reader.current;
    if expectations.is_empty()
        && test.rounds.iter().all(|round| round.expected.is_empty())
        && reader.drafts.len() == 1
    {
        // With nothing else to go by, the title says what is expected.
        verify::apply_sentence(reader, title);
    }
    for (text, at, about) in expectations {
        reader.current = about.or(last);
        let tokens = token::tokenize(&text.text);
        let rest = Cursor::new(text, &tokens).moved_to(at);
        // "Confirm `x` is present" may be about the files as much as about the output.
        reader
            .draft()
            .into_iter()
            .for_each(|draft| draft.scope.opening = false);
        reader.read_from(rest);
    }
    reader.current = last;
}

/// Opens the commands under Steps. Returns the steps that state expectations, each with the token at which it starts
/// and the command of an earlier step that it is about.
fn read_steps<'t>(
    reader: &mut Reader,
    test: &'t Test,
    has_command: bool,
) -> Vec<(&'t Text, usize, Option<usize>)> {
    let mut expectations = Vec::new();
    // Once the steps have reached the test's own command, a further one would run out of order.
    let mut past_command = false;
    let fence = test
        .steps
        .iter()
        .rfind(|step| matches!(step, Passage::Fence { .. }));
    let own = test
        .rounds
        .first()
        .and_then(|round| round.commands.last())
        .or(fence);
    let own = own
        .filter(|_| !test.steps.is_empty())
        .map(|command| shell::tidy(command.text().text.trim_matches('`')));
    let command = own.map(|source| Command::new(&source)).unwrap_or_default();
    for (index, passage) in test.steps.iter().enumerate() {
        let Passage::Prose(text) = passage else {
            if past_command {
                reader.leave(passage.text().clone(), None)
            } else {
                action(reader, passage)
            }
            continue;
        };
        let introduces = matches!(test.steps.get(index + 1), Some(Passage::Fence { .. }));
        let tokens = token::tokenize(&text.text);
        let mut c = Cursor::new(text, &tokens);
        match steps::read(&mut c, &command, reader) {
            Some(Step::Command(_)) if past_command => c.at = 0,
            Some(Step::Command(command)) => action(
                reader,
                &Passage::Prose(Text::new(format!("`` {} ``", command.text), command.line)),
            ),
            Some(Step::RunIt) => past_command |= has_command && !introduces,
            Some(Step::Expectation) if introduces => {
                past_command |= has_command;
                c.at = 0;
            }
            Some(Step::Expectation) => {
                expectations.push((text, c.at, reader.current.filter(|_| !past_command)));
                continue;
            }
            Some(Step::Direction) => {}
            None if !past_command
                && !has_command
                && read_whole(text, |c| super::family::request::request(c, reader)).is_some() =>
            {
                action(reader, passage);
                continue;
            }
            None => {}
        }
        c.eat(".|:");
        if !c.is_done() {
            let start = std::mem::replace(&mut c.at, tokens.len());
            reader.leave(c.quote_from(start), None);
        }
    }
    expectations
}

/// Opens the action in a Command field or a fence.
fn action(reader: &mut Reader, passage: &Passage) {
    reader.mode = Mode::Verify;
    let text = passage.text();
    let is_request = ["GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "HEAD "]
        .iter()
        .any(|method| text.text.starts_with(method));
    match passage {
        Passage::Fence { .. } if is_request && !text.text.contains('\n') => reader.read(text),
        Passage::Fence { language, content } if is_shell(language) || language.is_empty() => {
            reader.run(content)
        }
        Passage::Fence { language, .. } => {
            reader.refuse(format!("its `{language}` block is not a shell command"))
        }
        Passage::Prose(words)
            if !words.text.contains('`')
                && shell::is_known(words.text.split(' ').next().unwrap_or_default()) =>
        {
            reader.run(words)
        }
        Passage::Prose(words) => {
            let outer = reader.current.take();
            reader.read(words);
            reader.current = reader.current.or(outer);
        }
    }
}

/// The commands of the Cleanup section: fences, and code spans that stand alone or follow a colon or "run".
pub fn cleanup<'a>(document: &Document, reader: impl Fn() -> Reader<'a>) -> Vec<Plan> {
    let command = |passage: &Passage| match passage {
        Passage::Fence { language, content } => {
            (is_shell(language) || language.is_empty()).then(|| content.clone())
        }
        Passage::Prose(text) => {
            let lead = text.text.split('`').next()?.trim_end().to_lowercase();
            let span = *code_spans(&text.text).first()?;
            let program = span.split(' ').next()?;
            let is_command = span.contains(' ')
                && (shell::is_known(program)
                    || matches!(
                        program,
                        "rm" | "rmdir" | "kill" | "pkill" | "touch" | "mv" | "tmux"
                    ))
                || span.starts_with("./") && lead.ends_with("run");
            let plain = ![
                "if ", "optional", "not ", "never", "don't", "only ", "to keep",
            ]
            .iter()
            .any(|word| lead.contains(word));
            (is_command
                && plain
                && (lead.is_empty() || lead.ends_with(':') || lead.ends_with("run")))
            .then(|| Text::new(span, text.line))
        }
    };
    let plan = |command: Text| {
        let mut reader = reader();
        reader.run(&command);
        reader.finish()
    };
    document
        .cleanup
        .iter()
        .filter_map(command)
        .map(plan)
        .collect()
}
