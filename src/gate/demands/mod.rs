//! What a plan demands, in a form in which two plans compare.

mod list;

pub use list::{of, of_before_each};

use super::caller::Caller;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Assertion, Check, Claim};
use crate::plan::model::value::{Order, Test};
use crate::plan::shell::Syntax;
use crate::spec::text::{clip, one_line, wording_hash};

/// One thing that has to hold of one action.
pub struct Demand {
    /// The index of the check that makes it.
    check: usize,
    /// A hash of the earlier actions that may have changed what this one finds, and of where the
    /// recorded values that it names come from.
    history: u64,
    action: String,
    /// How often the criterion has sent the same request, or run the same command, before.
    round: usize,
    caller: Caller,
    /// Empty for the demand that the action can be carried out at all.
    claim: String,
    /// The values of a status that holds by default, which a stated one may narrow.
    default_statuses: Option<Test>,
    stated_status: Option<f64>,
    /// Whether its being false would decide nothing.
    is_guess: bool,
    /// Whether the author's words make it, and not a default.
    pub is_stated: bool,
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Gone,
    /// Other actions lead up to it.
    Displaced,
    /// It is sent as someone else.
    OtherCaller,
    /// It can no longer fail the trial.
    Softened,
}

/// The old demands that the new ones do not make, the plainest loss first.
pub fn lost<'a>(old: &'a [Demand], new: &[Demand]) -> Vec<(&'a Demand, Loss)> {
    let mut lost = Vec::new();
    // A default that could not fail has proved nothing.
    for demand in old.iter().filter(|old| old.is_stated || !old.is_guess) {
        let heirs = new.iter().filter(|heir| heir.implies(demand));
        let losses = heirs.map(|heir| heir.shortfall(demand));
        let losses: Option<Vec<Loss>> = losses.collect();
        if let Some(losses) = losses {
            lost.push((demand, losses.into_iter().max().unwrap_or(Loss::Gone)));
        }
    }
    lost.sort_by_key(|(demand, loss)| (*loss, !demand.is_a_claim()));
    lost
}

/// The checks that demand something new, and come before one that makes an old demand.
pub fn inserted_checks(old: &[Demand], new: &[Demand]) -> Vec<usize> {
    let (mut inserted, mut last_kept) = (Vec::new(), 0);
    for demand in new {
        if old.iter().any(|own| demand.implies(own)) {
            last_kept = demand.check;
        } else {
            inserted.push(demand.check);
        }
    }
    inserted.retain(|check| *check < last_kept);
    inserted
}

impl Demand {
    pub fn action(&self) -> &str {
        &self.action
    }

    pub fn is_a_claim(&self) -> bool {
        !self.claim.is_empty()
    }

    fn implies(&self, old: &Self) -> bool {
        let is_narrower = (old.default_statuses.as_ref().zip(self.stated_status))
            .is_some_and(|(allowed, status)| allows(allowed, status));
        self.action == old.action
            && self.round == old.round
            && (self.claim == old.claim || is_narrower)
    }

    pub fn is_kept_by(&self, new: &[Self]) -> bool {
        lost(std::slice::from_ref(self), new).is_empty()
    }

    fn shortfall(&self, old: &Self) -> Option<Loss> {
        if self.history != old.history {
            Some(Loss::Displaced)
        } else if self.caller.differs_from(&old.caller) {
            Some(Loss::OtherCaller)
        } else if self.is_guess && !old.is_guess {
            Some(Loss::Softened)
        } else {
            None
        }
    }
}

fn allows(test: &Test, status: f64) -> bool {
    match test {
        Test::Between(low, high) => (*low..=*high).contains(&status),
        Test::Compare(Order::Less, limit) => status < *limit,
        Test::Any(tests) => tests.iter().any(|test| allows(test, status)),
        _ => false,
    }
}

/// A claim, or a part of one, with the action that it is about.
pub fn describe(plan: &Plan, check: &Check, claim: &Claim, assertion: &Assertion) -> String {
    let command = clip(&one_line(&plan.as_written(&check.command_for(claim))), 100);
    format!(
        "{command}: {}",
        plan.as_written(&check.action.describe(assertion))
    )
}

pub fn chained(earlier: u64, next: &str) -> u64 {
    wording_hash([earlier.to_string().as_str(), next])
}

pub fn may_change_state(action: &Action) -> bool {
    match action {
        Action::Http(request) => !request.is_safe(),
        Action::Shell(script) => !Syntax::parse(&script.source).is_ok_and(|syntax| {
            syntax
                .all_stages()
                .iter()
                .all(|stage| stage.surely_only_looks() && stage.program() != "sleep")
        }),
        Action::Write { .. } => true,
        _ => false,
    }
}
