//! Prerequisites: what can be probed, and what only a person can vouch for. Their code spans are never run.

use std::ops::Range;

use super::cursor::{Cursor, read_whole};
use super::placeholder::Values;
use super::reader::{Mode, Reader};
use super::{Approach, Facts, Plan, criterion, token};
use crate::spec::{Document, Sentence, Text};

#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub text: Text,
    pub plan: Plan,
    pub ticked: bool,
    /// The lines of the items that it guards.
    pub scope: Range<usize>,
}

impl Prerequisite {
    /// Whether some of it cannot be probed, and nobody has ticked it.
    pub fn needs_vouching(&self) -> bool {
        !self.ticked && !matches!(self.plan.approach, Approach::Automatic(_))
    }
}

/// The prerequisites of a file, and the folder in which they say that its commands run.
pub fn read(document: &Document, facts: &dyn Facts) -> (Vec<Prerequisite>, String) {
    let (mut prerequisites, mut folder) = (Vec::new(), String::new());
    for written in &document.prerequisites {
        let text = without_hint(&written.sentence.text);
        if let Some(named) = read_whole(&text, working_directory) {
            folder = named;
        } else if !is_note(&text) {
            let mut reader = Reader::new(document, facts, Values::new(&[]), "");
            reader.mode = Mode::Prerequisite;
            criterion::read_sentence(
                &mut reader,
                &Sentence {
                    text,
                    ..written.sentence.clone()
                },
                false,
            );
            written
                .sentence
                .details
                .iter()
                .filter(|detail| matches!(detail, crate::spec::Passage::Prose(_)))
                .for_each(|detail| reader.leave(detail.text().clone(), None));
            prerequisites.push(Prerequisite {
                text: written.sentence.text.clone(),
                plan: reader.finish(),
                ticked: written.ticked,
                scope: written.scope.clone(),
            });
        }
    }
    (prerequisites, folder)
}

/// Cuts off a closing hint on how to meet it: "(`make dev`)" or ": `npm start`".
fn without_hint(text: &Text) -> Text {
    let tokens = token::tokenize(&text.text);
    let mut c = Cursor::new(text, &tokens);
    while let Some(token) = c.peek() {
        let mut hint = c;
        let is_command = |c: &mut Cursor| {
            c.code().is_some_and(|span| {
                span.contains(' ') || span.starts_with('/') && !span.contains(':')
            })
        };
        let closes = |c: &Cursor| {
            tokens[(c.sentence_end() + 1).min(tokens.len())..]
                .iter()
                .all(|token| token.text == ".")
        };
        let bracketed = hint.eat("(") && closes(&hint) && {
            // "(v20 or later)" and "(seeded with 50 orders)" are part of the demand.
            hint.sees(
                "run|start|started|via|use|see|e.g|default|the_default|install|check|verify|from",
            ) || is_command(&mut hint)
        };
        let after_colon = !bracketed && {
            hint = c;
            hint.eat(":|— start_with|start_it_with|run|e.g_.?")
                && is_command(&mut hint)
                && !text.text.to_lowercase().contains("verify:")
        };
        if c.at > 1 && (bracketed || after_colon) {
            return text.slice(0..token.range.start);
        }
        c.at += 1;
    }
    text.clone()
}

/// "Run all commands from the repo root", "Working directory: `backend/`".
fn working_directory(c: &mut Cursor) -> Option<String> {
    let said = c.eat("the? working directory is|:")
        || c.eat("run? all? shell? commands|tests are? run? from|in");
    said.then_some(())?;
    c.eat("the");
    if c.eat("repo|repository|project|workspace root") {
        return Some(String::new());
    }
    let folder = c
        .code()
        .filter(|folder| !folder.starts_with(['/', '~', '$']))?;
    c.eat("directory|folder");
    Some(folder.trim_end_matches('/').to_owned())
}

fn is_note(text: &Text) -> bool {
    let words = text.text.trim_matches(['*', '_', '.', ' ']).to_lowercase();
    // Whatever follows "None" may be an exception.
    matches!(
        words.as_str(),
        "none" | "n/a" | "none required" | "none needed" | "no prerequisites"
    ) || words.is_empty()
        || words.starts_with("note:")
        || words.starts_with("note**")
}
