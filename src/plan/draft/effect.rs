//! Effects that are judged later than the action which they are said of.

use super::{Draft, Target};
use crate::plan::clause::Medium;
use crate::plan::model::check::{Action, Assertion, Check, Claim};
use crate::plan::model::disk::Effect;
use crate::plan::model::template::Template;

impl Draft {
    /// A look at a path, which ends the watch that a claim of an effect keeps on it.
    pub fn watching(path: Template, claim: Claim) -> Self {
        let target = Target::Ready(Action::File(path));
        let mut draft = Self::new(target, Medium::Closed, claim.quote.clone());
        draft.claims.push(claim);
        draft
    }

    /// The path that it looks at, if that is all it does.
    pub fn path(&self) -> Option<&Template> {
        match &self.target {
            Target::Ready(Action::File(path)) => Some(path),
            _ => None,
        }
    }

    pub fn last_effect(&self) -> Option<&Effect> {
        match &self.claims.last()?.assertion {
            Assertion::Effect(effect) => Some(effect),
            _ => None,
        }
    }

    /// Takes out the effects that may come about within a time limit. Each becomes a look that can
    /// be tried again, as the action cannot.
    pub(super) fn take_awaited(&mut self) -> Vec<Self> {
        let mut looks = Vec::new();
        if self.patience.is_none() || self.path().is_some() {
            return looks;
        }
        for claim in std::mem::take(&mut self.claims) {
            match &claim.assertion {
                Assertion::Effect(effect) if !effect.change.is_denial() => {
                    let path = effect.path.clone();
                    looks.push(Self {
                        patience: self.patience,
                        guess: self.guess,
                        ..Self::watching(path, claim)
                    });
                }
                _ => self.claims.push(claim),
            }
        }
        self.is_watched = !looks.is_empty();
        self.preparatory |= self.is_watched && self.claims.is_empty();
        looks
    }
}

/// Has a check's effects count checks, where they counted drafts. `starts` has the first check of
/// each draft up to its own, and `place` is where it will stand.
pub(super) fn count_in_checks(check: &mut Check, starts: &[usize], place: usize) {
    for claim in &mut check.claims {
        if let Assertion::Effect(effect) = &mut claim.assertion {
            effect.earlier = place - starts[(starts.len() - 1).saturating_sub(effect.earlier)];
        }
    }
}
