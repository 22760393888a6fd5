//! Words about an open action that name a path or an input. Unlike a clause, they need the item's
//! values.

use super::reader::Sentence;
use super::{Phase, Reader, opening};
use crate::plan::action::{Mode, effect, file, input, likeness};
use crate::plan::clause::{Medium, Topic};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::disk::{Change, no_entry};
use crate::plan::model::reason::{Guess, Why};
use crate::plan::model::value::{Order, Test};
use crate::plan::words::{Cursor, Words, read_whole};
use crate::spec::{Passage, Text, Use};

/// A stock gate runs once for all trials, so no trial sees what was there before it.
fn acts(draft: &Draft) -> bool {
    matches!(draft.scope.medium, Medium::Shell | Medium::Http)
        && !matches!(draft.target, Target::Script { shared: true, .. })
}

/// Whether it is a look at a path that may come to show what is claimed. A denial asks for a watch.
pub(super) fn can_await(draft: &Draft) -> bool {
    let may_come = |claim: &Claim| match &claim.assertion {
        Assertion::Holds(Subject::Entry, test) => *test != no_entry(),
        Assertion::Holds(_, test) => !test.is_negative(),
        Assertion::Effect(effect) => !effect.change.is_denial(),
        _ => true,
    };
    draft.path().is_some() && draft.patience.is_none() && draft.claims.last().is_some_and(may_come)
}

impl Reader<'_> {
    /// Notes where a scenario's actions start. Givens only set things up, and so each stands alone.
    pub fn begin_phase(&mut self, phase: Phase, before: Option<Phase>) {
        let goes_on = matches!(
            (before, phase),
            (Some(Phase::When), Phase::When) | (Some(Phase::When | Phase::Then), Phase::Then)
        );
        if !goes_on {
            self.sheet().story().acts_from = self.drafts().len();
        }
    }

    /// Reads a code span that only the stdin below it shows to be a command.
    pub(super) fn read_command_above_input(&mut self, text: &Text, below: &[Passage]) -> bool {
        const INPUT: &str = "with|given? empty? stdin|standard_input";
        if let [Passage::Prose(next), ..] = below
            && Words::new(next).cursor().sees(INPUT)
            && let Some(span) = read_whole(text, |c| c.placed_code())
            && span
                .chars()
                .all(|c| c.is_alphanumeric() || "-_".contains(c))
        {
            self.enter(text, Use::Action, "command");
            self.run(&span);
            return true;
        }
        false
    }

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
            && (self.likeness(c, mode)
                || self.file_or_text(c, mode)
                || self.effect(c, mode)
                || self.content(c)
                || self.wait(c))
    }

    /// Leaves "matches `a.txt`" to a person, if there is such a file.
    fn file_or_text(&mut self, c: &mut Cursor, mode: Mode) -> bool {
        let start = c.position();
        let found = self.with_context(mode, |context| {
            let scope = &context.current()?.scope;
            c.attempt(|c| likeness::bare_match(c, context, scope))
        });
        if found.is_some() {
            self.leave(c.quote_from(start), Why::Guess(Guess::FileOrText));
        }
        found.is_some()
    }

    /// "It contains `a`", where the last thing said was that one file is written.
    fn content(&mut self, c: &mut Cursor) -> bool {
        if !c.sees(effect::ITS_CONTENT) {
            return false;
        }
        let Some(mut file) = self.sheet().current().cloned().and_then(|own| {
            let mut file = self.last_written()?;
            file.scope.known = own.scope.known;
            let is_open = matches!(own.scope.topic, Some(Topic::Unclear | Topic::Elsewhere));
            Some(file).filter(|_| is_open && own.scope.medium != Medium::File)
        }) else {
            return false;
        };
        let checkpoint = self.sheet().checkpoint();
        file.scope.opening = false;
        self.sheet().open(file);
        let is_read = self.clause(c, |clause| !clause.assertions.is_empty());
        if !is_read {
            self.sheet().rollback(&checkpoint);
        }
        is_read
    }

    fn last_written(&self) -> Option<Draft> {
        let index = self.drafts().iter().rposition(Draft::has_effects)?;
        let (draft, later) = self.drafts()[index..].split_first()?;
        let effect = draft.last_effect().filter(|effect| effect.change.fills())?;
        let quote = &draft.claims.last()?.quote;
        let claims = self.drafts().iter().flat_map(|draft| &draft.claims);
        let named = claims.filter(|claim| {
            matches!(claim.assertion, Assertion::Effect(_)) && claim.quote.span() == quote.span()
        });
        let is_alone = named.count() == 1 && effect.kind != Some("directory");
        let is_last = later.iter().all(|look| look.path() == Some(&effect.path));
        Some(file::at(effect.path.clone(), quote.clone())).filter(|_| is_alone && is_last)
    }

    /// "Within 5 seconds", of the last paths that were named.
    fn wait(&mut self, c: &mut Cursor) -> bool {
        let mut after = *c;
        let Some((limit, quote)) = opening::within(&mut after) else {
            return false;
        };
        let Some(last) = self.drafts().last().filter(|last| can_await(last)) else {
            return false;
        };
        let (words, path) = (last.quote.span(), last.path().cloned());
        let said = last.claims.last().map(|claim| claim.quote.span().start);
        let passage = c.span_from(0).range();
        if !said.is_some_and(|at| passage.contains(&at)) {
            return false;
        }
        for draft in self.sheet().drafts_mut().iter_mut().rev() {
            // In "creates `a` containing `b` within 5 seconds", it may be created as late.
            let creates_it = draft
                .last_effect()
                .is_some_and(|effect| effect.change.fills() && Some(&effect.path) == path.as_ref());
            if !(creates_it || can_await(draft) && draft.quote.span() == words) {
                // The time may count from the start of an action in the same words.
                if acts(draft) && passage.contains(&draft.quote.span().start) {
                    let test = Test::Compare(Order::AtMost, limit.as_secs_f64() * 1e3);
                    draft.claims.push(Claim {
                        guess: Some(Guess::TimeLimits),
                        ..Claim::stated(Assertion::Holds(Subject::Millis, test), quote.clone())
                    });
                }
                break;
            }
            draft.patience = draft.patience.or(Some(limit));
            if acts(draft) {
                break;
            }
        }
        *c = after;
        self.enter(&quote, Use::Claim, "time limit");
        true
    }

    /// The first action that an effect in the passive is about, where a scenario or a step says.
    fn first_watched(&mut self, actor: usize) -> Option<usize> {
        let is_test = self.is_test();
        let story = self.sheet().story();
        Some(story.acts_from).filter(|first| story.is_shared && !is_test && *first <= actor)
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
        let end = if self.sheet().story().is_shared && !self.is_test() {
            self.drafts().len()
        } else {
            focus + 1
        };
        let Some(index) = self.drafts()[..end].iter().rposition(acts) else {
            return false;
        };
        // Most sentences have none of these words, and need no copy of the draft.
        if !c.finds(c.sentence_end(), effect::SIGNS) {
            return false;
        }
        let first = self.first_watched(index);
        let actors = self.drafts()[first.unwrap_or(index)..=index].to_vec();
        let (start, mut after) = (c.position(), *c);
        let Some(effects) = self.with_context(mode, |context| {
            effect::read(
                &mut after,
                context,
                &actors,
                index == focus,
                first.is_some(),
            )
        }) else {
            return false;
        };
        // A test's command may only be the look at what something else did.
        let traits = self.drafts()[index].scope.traits;
        let only_looks = self.is_test() && (traits.only_shows || traits.search || traits.silent);
        let mut stated = effects.all.iter().map(|(effect, _)| effect);
        if only_looks && stated.any(|effect| effect.is_passive) {
            return false;
        }
        *c = after;
        self.enter_from(c, start, Use::Claim, "effect");
        let (focus, waits) = (self.sheet().focus(), c.sees(",? within"));
        for (mut effect, guess) in effects.all {
            let first = first.filter(|_| effect.is_passive);
            let is_of_all =
                first.is_none() && effect.is_passive && effect.change == Change::NotModified;
            // The watch has to outlast whatever came after the action, and any wait.
            let count = self.drafts().len();
            let is_apart =
                first.is_some() && (index + 1 < count || waits && !effect.change.is_denial());
            effect.earlier = first.map_or(0, |first| if is_apart { count } else { index } - first);
            let path = effect.path.clone();
            let claim = Claim {
                guess,
                ..Claim::stated(Assertion::Effect(effect), c.quote_from(start))
            };
            if is_of_all {
                self.claim_of_earlier_actions(index, &claim);
            }
            for own in [index, focus.start] {
                let scope = &mut self.sheet().drafts_mut()[own].scope;
                if own == index || is_apart {
                    scope.opening = false;
                    scope.topic = Some(Topic::Unclear);
                    scope.has_other_json |= file::is_json(&path.to_string());
                }
            }
            if is_apart {
                self.sheet().open(Draft::watching(path, claim));
                self.sheet().turn_to(focus.clone());
            } else {
                self.sheet().drafts_mut()[index].claims.push(claim);
            }
        }
        if let Some(file) = effects.file {
            let is_closed = file.scope.medium == Medium::Closed;
            self.sheet().open(file);
            if is_closed {
                self.sheet().turn_to(focus);
            }
        }
        true
    }

    /// "`a` is unchanged" may be said of all that was done, and not only of the last action.
    fn claim_of_earlier_actions(&mut self, last: usize, claim: &Claim) {
        let has_steps = self.is_test() || self.sheet().story().is_shared;
        for draft in &mut self.sheet().drafts_mut()[..last] {
            if acts(draft) && (has_steps || !draft.preparatory) {
                draft.claims.push(Claim {
                    guess: Some(Guess::WhichCommand),
                    ..claim.clone()
                });
            }
        }
    }
}
