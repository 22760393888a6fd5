//! Words about an open action that name a path or an input. Unlike a clause, they need the item's
//! values.

use super::Reader;
use super::reader::Sentence;
use crate::plan::action::{Mode, effect, input, likeness};
use crate::plan::clause::{Medium, Topic};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Assertion, Claim};
use crate::plan::model::disk::Change;
use crate::plan::model::reason::Guess;
use crate::plan::words::Cursor;
use crate::spec::Use;

/// A stock gate runs once for all trials, so no trial sees what was there before it.
fn acts(draft: &Draft) -> bool {
    matches!(draft.scope.medium, Medium::Shell | Medium::Http)
        && !matches!(draft.target, Target::Script { shared: true, .. })
}

impl Reader<'_> {
    /// "with stdin `a`", before all claims about a command or at the end of its own sentence.
    pub(super) fn input(&mut self, c: &mut Cursor, sentence: &Sentence, mode: Mode) -> bool {
        let focus = self.sheet().focus();
        let [draft] = &self.drafts()[focus.clone()] else {
            return false;
        };
        if !acts(draft) || draft.syntax().is_none() || draft.input.is_some() {
            return false;
        }
        let is_first = draft.claims.is_empty();
        let is_last = focus.start >= sentence.checkpoint.drafts() && !c.follows(",|and|but");
        let (start, mut after) = (c.position(), *c);
        let input = self.with_context(mode, |context| input::read(&mut after, context));
        let ends = after.is_done() || after.sees(".|;");
        if input.is_none() || !(is_first || is_last && ends) {
            return false;
        }
        *c = after;
        self.enter_from(c, start, Use::Action, "input");
        self.sheet().focused()[0].input = input;
        true
    }

    /// Reads a claim that takes a look at the disk.
    pub(super) fn disk(&mut self, c: &mut Cursor, mode: Mode) -> bool {
        mode != Mode::Prerequisite
            && self.sheet().focus().len() == 1
            && (self.likeness(c, mode) || self.effect(c, mode))
    }

    fn likeness(&mut self, c: &mut Cursor, mode: Mode) -> bool {
        let start = c.position();
        let Some(likeness) = self.with_context(mode, |context| {
            let draft = context
                .current()
                .filter(|draft| acts(draft) || draft.scope.medium == Medium::File)?;
            c.attempt(|c| likeness::read(c, context, &draft.scope))
        }) else {
            return false;
        };
        self.enter_from(c, start, Use::Claim, "identical");
        let draft = &mut self.sheet().focused()[0];
        draft.scope.opening = false;
        draft.scope.topic = Some(Topic::Value(likeness.subject.clone(), Vec::new()));
        let claim = Claim::stated(Assertion::Likeness(likeness), c.quote_from(start));
        draft.claims.push(claim);
        true
    }

    fn effect(&mut self, c: &mut Cursor, mode: Mode) -> bool {
        let focus = self.sheet().focus().start;
        let Some(index) = self.drafts()[..=focus].iter().rposition(acts) else {
            return false;
        };
        // Most sentences have none of these words, and need no copy of the draft.
        if !c.finds(c.sentence_end(), effect::SIGNS) {
            return false;
        }
        let actor = self.drafts()[index].clone();
        let (start, mut after) = (c.position(), *c);
        let Some(effects) = self.with_context(mode, |context| {
            effect::read(&mut after, context, &actor, index == focus)
        }) else {
            return false;
        };
        // A test's command may only be the look at what something else did.
        let traits = actor.scope.traits;
        let only_looks = self.is_test() && (traits.only_shows || traits.search || traits.silent);
        let mut stated = effects.all.iter().map(|(effect, _)| effect);
        if only_looks && stated.any(|effect| effect.is_passive) {
            return false;
        }
        *c = after;
        self.enter_from(c, start, Use::Claim, "effect");
        for (effect, guess) in effects.all {
            let is_of_all = effect.is_passive && effect.change == Change::NotModified;
            let names_json = effect.path.to_string().ends_with(".json");
            let claim = Claim {
                guess,
                ..Claim::stated(Assertion::Effect(effect), c.quote_from(start))
            };
            if is_of_all {
                self.claim_of_earlier_actions(index, &claim);
            }
            let draft = &mut self.sheet().drafts_mut()[index];
            draft.claims.push(claim);
            draft.scope.opening = false;
            draft.scope.topic = Some(Topic::Unclear);
            draft.scope.has_other_json |= names_json;
        }
        if let Some(file) = effects.file {
            self.sheet().open(file);
        }
        true
    }

    /// "`a` is unchanged" may be said of all that was done, and not only of the last action.
    fn claim_of_earlier_actions(&mut self, last: usize, claim: &Claim) {
        let is_test = self.is_test();
        for draft in &mut self.sheet().drafts_mut()[..last] {
            if acts(draft) && (is_test || !draft.preparatory) {
                draft.claims.push(Claim {
                    guess: Some(Guess::WhichCommand),
                    ..claim.clone()
                });
            }
        }
    }
}
