//! Which of the project's steps some words are.

use std::sync::Arc;

use super::JOINT;
use crate::plan::model::definitions::{Branch, Defined, Definitions, Slot, StepBody};
use crate::plan::words::{Cursor, Kind, Token, Words};
use crate::spec::call::{self, Blank, Call};
use crate::spec::{Document, Text};

impl Definitions {
    pub fn add_markdown(&mut self, document: &Arc<Document>) {
        for (index, definition) in document.definitions.iter().enumerate() {
            let defined = Defined {
                sentence: definition.sentence.to_string(),
                blanks: Vec::new(),
                file: document.path.clone(),
                line: definition.item.line,
                body: StepBody::Markdown(Arc::clone(document), index),
            };
            self.add(slots(&definition.sentence), defined);
        }
    }

    /// In Rust, a blank may also be `{}`.
    pub fn add_rust(&mut self, sentence: &str, index: usize, file: &str, line: usize) {
        let mut named = String::new();
        for (number, words) in sentence.split("{}").enumerate() {
            if number > 0 {
                named += &format!("<{}>", number - 1);
            }
            named += words;
        }
        let defined = Defined {
            sentence: sentence.to_owned(),
            blanks: Vec::new(),
            file: file.to_owned(),
            line,
            body: StepBody::Rust(index),
        };
        self.add(slots(&named), defined);
    }

    /// The steps that a definition's own sentence matches, with a value in each blank.
    pub fn rivals(&self, defined: &Defined) -> Vec<usize> {
        let words = with_own_blanks(&defined.sentence);
        let found = self.longest(&words.cursor());
        found.map_or(Vec::new(), |found| found.steps)
    }

    /// The longest sentence that starts at the cursor.
    pub(super) fn longest(&self, c: &Cursor) -> Option<Match> {
        let mut best = None;
        descend(&self.root, *c, &mut Vec::new(), &mut best);
        best
    }
}

/// A sentence in which each blank is one token, whose text is the blank itself.
fn with_own_blanks(sentence: &str) -> Words {
    // Escaped, a blank shows when the heading is rendered.
    let sentence = &sentence.replace("\\<", "<").replace("\\>", ">");
    let blanks = call::names_in(sentence).map(|name| Blank {
        name: name.to_owned(),
        value: format!("<{name}>"),
        is_cell: true,
    });
    let mut text = Text::unplaced(sentence);
    text.bind(&Arc::new(Call {
        blanks: blanks.collect(),
        step: None,
    }));
    Words::new(&text)
}

fn slots(sentence: &str) -> Vec<Slot> {
    let words = with_own_blanks(sentence);
    let mut c = words.cursor();
    // A definition may repeat the keyword that its uses start with.
    c.eat("given|when|then");
    let mut slots = Vec::new();
    while let Some(token) = c.take(Some) {
        let name = call::name_at(&token.text).filter(|name| name.len() + 2 == token.text.len());
        match name {
            Some(name) => slots.push(Slot::Blank(name.to_owned())),
            None if c.is_done() && matches!(token.text.as_str(), "." | ":") => {}
            None => slots.push(Slot::Word(spelling(token))),
        }
    }
    slots
}

/// A literal in a step's sentence matches the same literal, in quotes or in backticks.
fn spelling(token: &Token) -> String {
    match token.kind {
        Kind::Word | Kind::Mark => token.text.clone(),
        _ => format!("`{}", token.text),
    }
}

pub struct Match {
    /// More than one is a mistake.
    pub steps: Vec<usize>,
    /// The positions of the tokens in its blanks.
    pub arguments: Vec<usize>,
    pub end: usize,
}

fn descend(branch: &Branch, c: Cursor, arguments: &mut Vec<usize>, best: &mut Option<Match>) {
    let ends_in_colon = c.sees(":") && c.position() + 1 == c.end();
    if !branch.ends.is_empty() && (c.is_done() || c.sees(JOINT) || ends_in_colon) {
        let end = c.position() + usize::from(ends_in_colon);
        match best {
            Some(old) if old.end > end => {}
            Some(old) if old.end == end => old.steps.extend(&branch.ends),
            _ => {
                *best = Some(Match {
                    steps: branch.ends.clone(),
                    arguments: arguments.clone(),
                    end,
                })
            }
        }
    }
    let mut next = c;
    // A fence below fills the last blank.
    if c.sees(":") && c.moved_to(c.position() + 1).sees_kind(Kind::Fence) {
        next.eat(":");
    }
    let at = next.position();
    let Some(token) = next.take(Some) else {
        return;
    };
    // A value is never one of the sentence's own words.
    let is_value = next.quote_from(at).starts_with('<') && token.kind == Kind::Word;
    if let Some(further) = branch.words.get(&spelling(token)).filter(|_| !is_value) {
        descend(further, next, arguments, best);
    }
    if let Some(further) = &branch.blank
        && token.kind != Kind::Mark
    {
        arguments.push(at);
        descend(further, next, arguments, best);
        arguments.pop();
    }
}
