//! The use of a defined step: its body is read where it is used, with an account of its own.

use std::sync::Arc;

use super::Phase;
use super::matching::Match;
use crate::plan::draft::{Checkpoint, Draft};
use crate::plan::model::account::Ledger;
use crate::plan::model::account::STEP;
use crate::plan::model::check::Action;
use crate::plan::model::definitions::{Defined, StepBody, StepError};
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::model::script::Strength;
use crate::plan::sentence::{Reader, vouch};
use crate::plan::words::Cursor;
use crate::plan::words::blank::{self, Notation};
use crate::spec::call::{self, Blank, Call, StepUse};
use crate::spec::text::one_line;
use crate::spec::{Definition, Document, Text, Use};

/// Steps that each use two others would soon be more than can be run.
const MAX_USES: usize = 500;

impl<'a> Reader<'a> {
    /// Reads the step that the words at the cursor are, and returns it.
    pub(super) fn call(&mut self, c: &mut Cursor, found: &Match, phase: Phase) -> &'a Defined {
        let all = &self.setting().facts.definitions().all;
        let (start, index) = (c.position(), found.steps[0]);
        *c = c.moved_to(found.end);
        let (sentence, defined) = (c.quote_from(start), &all[index]);
        let usage = if phase == Phase::Then {
            Use::Claim
        } else {
            Use::Action
        };
        self.enter(&sentence, usage, STEP);
        let story = self.sheet().story();
        story.is_shared = true;
        story.used.extend(&found.steps);
        if let Some(mistake) = self.mistake_in(found, &sentence) {
            self.sheet().refuse(Refusal::BadStep(mistake));
            return defined;
        }
        let mut blanks = Vec::new();
        for (name, &at) in defined.blanks.iter().zip(&found.arguments) {
            let blank = self.argument(name, &c.moved_to(at));
            let earlier = blanks
                .iter()
                .find(|old: &&Blank| call::is_same(&old.name, name));
            let is_used = defined
                .markdown()
                .is_none_or(|(_, body)| has_blank(body, name));
            if !is_used || earlier.is_some_and(|old| old.value != blank.value) {
                self.leave(c.moved_to(at + 1).quote_from(at), Why::UnusedValue);
            }
            blanks.push(blank);
        }
        match &defined.body {
            StepBody::Rust(number) => self.call_rust(*number, &blanks, sentence),
            StepBody::Markdown(document, number) => {
                let step = Some(StepUse {
                    defined_in: Arc::clone(document),
                    sentence,
                });
                self.sheet().story().open.push(index);
                let definition = &document.definitions[*number];
                self.read_body(document, definition, Call { blanks, step }, phase);
                self.sheet().story().open.pop();
            }
        }
        defined
    }

    fn mistake_in(&mut self, found: &Match, sentence: &Text) -> Option<StepError> {
        let all = &self.setting().facts.definitions().all;
        let (story, index) = (self.sheet().story(), found.steps[0]);
        if found.steps.len() > 1 {
            let mut steps = found.steps.clone();
            steps.sort();
            return Some(StepError::Ambiguous {
                sentence: one_line(sentence),
                places: steps.iter().map(|step| all[*step].place()).collect(),
            });
        }
        if let Some(first) = story.open.iter().position(|open| *open == index) {
            let circle = story.open[first..].iter().chain([&index]);
            return Some(StepError::Cycle {
                sentence: all[index].sentence.clone(),
                places: circle.map(|step| all[*step].place()).collect(),
            });
        }
        if story.used.len() > MAX_USES {
            return Some(StepError::TooMany(MAX_USES));
        }
        let is_empty = all[index]
            .markdown()
            .is_some_and(|(_, definition)| definition.lines.is_empty());
        is_empty.then(|| checks_nothing(&all[index]))
    }

    /// The value of the token at the cursor. One that came from a table stays text.
    fn argument(&mut self, name: &str, c: &Cursor) -> Blank {
        let written = c.moved_to(c.position() + 1).quote_from(c.position());
        let mut c = *c;
        let value = match c.word() {
            Some(word) => word.to_owned(),
            None => c.peek().map(|token| token.text.clone()).unwrap_or_default(),
        };
        let outer = written.call().map(|call| call.blanks_in(&written));
        let is_cell = outer.unwrap_or_default().iter().any(|(_, blank)| {
            self.sheet().values().is_text(blank)
                && (!written.contains('$') || blank.value.contains('$'))
        });
        Blank {
            name: name.to_owned(),
            value,
            is_cell,
        }
    }

    /// Reads words that are all of a phrase which was registered in code, and says whether they are.
    pub fn read_phrase(&mut self, words: &Text) -> bool {
        let Some((index, mut blanks)) = self.setting().facts.phrase(words) else {
            return false;
        };
        if let Some(call) = words.call() {
            for value in &mut blanks {
                *value = blank::fill(value, call, Notation::Text);
            }
        }
        self.enter(words, Use::Claim, "phrase in code");
        let action = Action::Phrase(index, blanks);
        self.sheet()
            .open(Draft::closed(action, true, words.clone()));
        true
    }

    fn call_rust(&mut self, number: usize, blanks: &[Blank], sentence: Text) {
        let mut arguments = Vec::new();
        for blank in blanks {
            let mut written = sentence.clone();
            written.bind(&Arc::new(Call {
                blanks: vec![blank.clone()],
                step: None,
            }));
            let value = self.with_context(Phase::When.mode(), |context| {
                context.template(&format!("<{}>", blank.name), &written)
            });
            arguments.extend(value.map(|value| (blank.name.clone(), value)));
        }
        self.sheet().values().has_rust_step = true;
        let action = Action::Step(number, arguments);
        self.sheet().open(Draft::closed(action, true, sentence));
    }

    fn read_body(
        &mut self,
        document: &'a Document,
        definition: &'a Definition,
        call: Call,
        phase: Phase,
    ) {
        let call = Arc::new(call);
        let outer_document = self.move_to(document);
        let own = Ledger::of_step(document, &definition.item);
        let outer = std::mem::replace(self.sheet().ledger(), own);
        let first = self.drafts().len();
        // The first draft after words that were not read, and that may have prepared for it.
        let mut unsure = usize::MAX;
        for line in &definition.lines {
            let mut line = line.clone();
            for passage in &mut line {
                passage.text_mut().bind(&call);
            }
            let checkpoint = self.sheet().checkpoint();
            self.read_step(&line, Phase::Body);
            if !self.sheet().is_whole_since(&checkpoint) {
                unsure = unsure.min(self.drafts().len());
            }
        }
        for draft in self.sheet().drafts_mut().iter_mut().skip(unsure) {
            draft.guess = Some(Guess::Unarranged);
        }
        self.mark_preparations(first, phase);
        let own = std::mem::replace(self.sheet().ledger(), outer);
        self.sheet().ledger().adopt(own, &call);
        self.move_to(outer_document);
    }

    /// An action of which nothing is claimed only has to succeed, if something else is the check.
    pub fn mark_preparations(&mut self, first: usize, phase: Phase) {
        let drafts = &mut self.sheet().drafts_mut()[first..];
        let count = drafts.len() - usize::from(!phase.prepares() && !drafts.is_empty());
        for draft in &mut drafts[..count] {
            draft.preparatory = draft.claims.is_empty();
        }
    }

    /// Whether anything that was read since could tell right from wrong.
    pub fn decides_since(&mut self, checkpoint: &Checkpoint) -> bool {
        let opened = &self.drafts()[checkpoint.drafts()..];
        let mut strengths = opened.iter().map(vouch::strength);
        strengths.any(|strength| strength > Strength::Shows)
            || self.sheet().claims_since(checkpoint)
    }
}

/// Whether a blank stands in a step's body, outside the comments of its scripts.
fn has_blank(definition: &Definition, name: &str) -> bool {
    definition.lines.iter().flatten().any(|passage| {
        let mut lines = passage.text().lines().map(|line| {
            if !passage.is_script() {
                line
            } else if line.trim_start().starts_with('#') {
                ""
            } else {
                line.split(" # ").next().unwrap_or(line)
            }
        });
        lines.any(|line| call::names_in(line).any(|own| call::is_same(own, name)))
    })
}

pub(super) fn checks_nothing(defined: &Defined) -> StepError {
    StepError::ChecksNothing {
        sentence: defined.sentence.clone(),
        place: defined.place(),
    }
}
