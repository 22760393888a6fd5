//! "After running `a`, …" and "… after running `a`": a command, and then the rest of the sentence.

use super::Reader;
use super::reader::Sentence;
use crate::plan::action::Mode;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion};
use crate::plan::words::Cursor;
use crate::spec::Use;

const AFTER_RUNNING: &str = "after running|executing";

/// A stock gate or a test runs once for all trials, and so perhaps before the command.
fn looks_afresh(draft: &Draft) -> bool {
    matches!(
        draft.target,
        Target::Script { shared: false, .. }
            | Target::Page(_)
            | Target::Ready(Action::Http(_) | Action::File(_) | Action::Folder(_))
    )
}

impl Reader<'_> {
    /// Reads the whole sentence, or nothing: the command is not run for words that a person judges.
    pub(super) fn read_after_command(
        &mut self,
        c: &mut Cursor,
        sentence: &Sentence,
        mode: Mode,
        known: &[String],
    ) -> bool {
        if mode != Mode::Criterion || !self.drafts().is_empty() {
            return false;
        }
        let Some((place, ())) = c.find_in_sentence(|c| c.need(AFTER_RUNNING)) else {
            return false;
        };
        let end = c.sentence_end();
        if let Some(mut rest) = self.open_command(*c, place) {
            let names_it = rest.sees(",? the|its? it|command|exit|output|stdout|stderr");
            self.read_sentence(&mut rest, sentence, mode, known);
            let is_checked = self.drafts().iter().any(|draft| !draft.claims.is_empty());
            // In "after running `a`, all tests pass", the tests are not those of `a`.
            let mut own = self.drafts().iter().take(1).flat_map(|draft| &draft.claims);
            let is_clear =
                names_it || own.all(|claim| matches!(claim.assertion, Assertion::Effect(_)));
            if is_checked
                && is_clear
                && self.drafts().iter().all(looks_afresh)
                && (rest.is_done() || rest.position() == end)
                && self.sheet().is_whole_since(&sentence.checkpoint)
            {
                let command = &mut self.sheet().drafts_mut()[0];
                command.preparatory = command.claims.is_empty();
                *c = c.moved_to(end);
                return true;
            }
        }
        self.sheet().rollback(&sentence.checkpoint);
        false
    }

    /// Opens the command at `place`, and returns the other words of the sentence at `start`.
    fn open_command<'c>(&mut self, start: Cursor<'c>, place: Cursor<'c>) -> Option<Cursor<'c>> {
        let mut c = place;
        c.eat("after");
        self.enter_from(&c, place.position(), Use::Action, "after a command");
        if !self.action(&mut c, Mode::Criterion) {
            return None;
        }
        self.sheet().focused().last_mut()?.standalone = true;
        if place.position() == start.position() {
            return Some(c);
        }
        // Of several clauses, only the last may be meant to come after it.
        let is_one_clause = !start.finds(place.position() - 1, ",|and|but|then");
        let is_last = c.position() == start.sentence_end();
        Some(start.until(place.position())).filter(|_| is_one_clause && is_last)
    }
}
