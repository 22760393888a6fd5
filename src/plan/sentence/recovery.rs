//! What happens at words that no rule reads.

use super::Reader;
use super::reader::Sentence;
use crate::plan::action::Mode;
use crate::plan::clause::{Clause, Medium, Topic};
use crate::plan::model::check::{Request, Subject};
use crate::plan::model::reason::{Guess, Why};
use crate::plan::words::{Cursor, lexicon};

impl Reader<'_> {
    /// Forgets what was read of a sentence, and leaves it to a person as far as the cursor.
    pub(super) fn retract(&mut self, c: &Cursor, sentence: &Sentence, why: Why) {
        self.sheet().rollback(&sentence.checkpoint);
        self.heed(&c.moved_to(sentence.start), c.position());
        self.leave(c.quote_from(sentence.start), why);
    }

    fn guess_last_claims(&mut self, guess: Guess) {
        for claim in self
            .sheet()
            .focused()
            .iter_mut()
            .filter_map(|draft| draft.claims.last_mut())
        {
            claim.guess = Some(guess);
        }
    }

    fn heed(&mut self, c: &Cursor, end: usize) {
        for draft in self.sheet().focused() {
            draft.scope.opening = false;
            draft.scope.topic = Some(Topic::Unclear);
            draft.heed(c, end);
        }
    }

    /// Leaves the words from here to a person, as far as the end of the sentence or a clause that
    /// stands on its own.
    pub(super) fn skip(&mut self, c: &mut Cursor, sentence: &Sentence, mode: Mode) {
        let first = *c;
        let mut end = c.sentence_end();
        while c.moved_to(end).sees(")") {
            end = c.moved_to(end + 1).sentence_end();
        }
        self.heed(&first, end);
        if first.position() > sentence.start && self.is_hedged(&first, end, sentence) {
            *c = c.moved_to(end);
            return self.retract(c, sentence, Why::NoRule);
        }
        let is_guarded = first.finds(end, "or|not|no|never|e.g");
        for at in first.position() + 1..end {
            let joint = c.moved_to(at);
            let may_resume = joint.sees(":|and|(|—|,")
                && !is_guarded
                && !first.finds(at, lexicon::CONDITION)
                && !first.finds(at, lexicon::MANNER)
                || joint.sees("( exit");
            let mut next = c.moved_to(at + 1);
            if mode != Mode::Verify && may_resume && self.resumes(&mut next, mode) {
                // A label may say that what follows is not expected at all.
                if joint.sees(":") && first.position() == 0 && mode == Mode::Expected {
                    self.guess_last_claims(Guess::Unarranged);
                }
                *c = next;
                return self.leave(joint.quote_from(first.position()), Why::NoRule);
            }
        }
        *c = c.moved_to(end);
        self.leave(c.quote_from(first.position()), Why::NoRule);
    }

    /// Whether the unread words make what was read before them one case among others.
    fn is_hedged(&mut self, first: &Cursor, end: usize, sentence: &Sentence) -> bool {
        let is_request = self
            .sheet()
            .current()
            .is_some_and(|draft| matches!(draft.scope.medium, Medium::Http | Medium::Page));
        let is_about_input = first.follows("with")
            && first.finds(
                end,
                "token|credentials|auth|invalid|valid|missing|expired|wrong|bad|empty",
            );
        let is_about_input = is_about_input || first.follows("with") && first.sees("cookie|query");
        let is_conditional = first.sees(lexicon::CONDITION)
            || is_request && (first.sees(lexicon::MANNER) || is_about_input);
        let is_opened_here = self.drafts().len() > sentence.checkpoint.drafts();
        first.sees(lexicon::ALTERNATIVE)
            || first.sees(lexicon::JUDGEMENT) && first.follows(")")
            || first.finds(end, ")|, or")
            || is_opened_here && is_conditional
    }

    /// Reads on after unread words, if an exit code, a status or a harmless action with a claim
    /// starts here.
    fn resumes(&mut self, c: &mut Cursor, mode: Mode) -> bool {
        if c.sees("exit|exits|http") && self.clause(c, Clause::is_outcome) {
            for draft in self.sheet().focused() {
                draft.exit_in_doubt &= !draft.states(&Subject::Exit);
            }
            return true;
        }
        let checkpoint = self.sheet().checkpoint();
        let is_claimed = self.action(c, mode)
            && (self
                .sheet()
                .current()
                .is_some_and(|draft| !draft.claims.is_empty())
                || self.clause(c, |clause| !clause.assertions.is_empty()));
        let is_harmless = self
            .sheet()
            .current()
            .is_some_and(|draft| draft.request().is_none_or(Request::is_safe));
        if is_claimed && is_harmless && c.at_boundary() {
            return true;
        }
        self.sheet().rollback(&checkpoint);
        false
    }
}
