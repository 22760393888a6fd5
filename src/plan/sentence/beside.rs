//! Words that may or may not be meant as checks. They count only if they are read whole, and do
//! no more than look.

use super::Reader;
use crate::plan::action::Mode;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::Action;
use crate::plan::model::reason::Guess;
use crate::plan::shell::Stage;
use crate::plan::words::{Words, lexicon, mentions};
use crate::spec::{Passage, Text};

impl Reader<'_> {
    /// Says whether it read the passages. If not, nothing has changed.
    pub fn read_if_harmless(&mut self, passages: &[Passage], mode: Mode) -> bool {
        let (checkpoint, before) = (self.sheet().checkpoint(), self.drafts().to_vec());
        self.read_all(passages, mode, None);
        self.sheet().leave_gaps(passages);
        if self.sheet().is_whole_since(&checkpoint)
            && self.drafts()[before.len()..].iter().all(only_looks)
        {
            return true;
        }
        self.sheet().rollback(&checkpoint);
        self.sheet().drafts_mut().clone_from_slice(&before);
        false
    }

    /// Checks what can be checked of prose that tests vouch for: its sentences if `text` is not
    /// read yet, and its bullets. The tests may arrange what we do not, so none of it can fail.
    pub(super) fn read_beside_tests(&mut self, text: &Text, is_read: bool, details: &[Passage]) {
        let mut parts = sentences(text);
        let read = if is_read { parts.len() } else { 0 };
        parts.extend(details.iter().cloned());
        for (index, part) in parts.iter().enumerate().skip(read) {
            let (first, focus) = (self.drafts().len(), self.sheet().focus());
            let mode = if focus.is_empty() {
                Mode::Criterion
            } else {
                Mode::Expected
            };
            if !part.is_fence() && self.read_if_harmless(&parts[index..=index], mode) {
                let start = part.text().span().start;
                for draft in &mut self.sheet().drafts_mut()[first..] {
                    draft.guess = Some(Guess::Unarranged);
                }
                for claim in self
                    .sheet()
                    .drafts_mut()
                    .iter_mut()
                    .flat_map(|own| &mut own.claims)
                {
                    if claim.quote.span().start >= start {
                        claim.guess = Some(Guess::Unarranged);
                    }
                }
            } else if mentions(part.text(), lexicon::CONDITION) {
                // What follows holds in circumstances that only the tests arrange.
                return;
            } else {
                self.sheet().turn_to(0..0);
            }
        }
    }
}

fn sentences(text: &Text) -> Vec<Passage> {
    let words = Words::new(text);
    let mut c = words.cursor();
    let mut found = Vec::new();
    while !c.is_done() {
        let (start, end) = (c.position(), c.sentence_end());
        if start < end {
            found.push(Passage::Prose(c.moved_to(end).quote_from(start)));
        }
        c = c.moved_to(end + 1);
    }
    found
}

fn only_looks(draft: &Draft) -> bool {
    let traits = draft.scope.traits;
    match &draft.target {
        Target::Ready(Action::File(_) | Action::Folder(_)) => true,
        Target::Script { syntax, .. } => {
            !(traits.http || traits.runner || traits.mutates || draft.has_effects())
                && syntax.all_stages().into_iter().all(is_inert)
        }
        _ => false,
    }
}

fn is_inert(stage: &Stage) -> bool {
    stage.only_looks()
        || matches!(stage.program(), "true" | "false")
        || stage.has_flag("", &["help", "version"])
}
