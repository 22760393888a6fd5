//! How far one check got. Whatever is in doubt counts as not done.

use crate::judge::{ClaimKind, Failure};
use crate::plan::model::check::{Action, Assertion, Check, Subject};
use crate::spec::Text;

/// Words that ask for one thing to be done or judged.
pub struct Event<'a> {
    pub words: &'a Text,
    pub is_claim: bool,
    pub has_held: bool,
}

#[derive(Default)]
pub struct Headway {
    /// How many of its [`deeds`] were done.
    done: usize,
    /// The claims that held.
    held: Vec<usize>,
    has_captured: bool,
}

/// The words of each thing that a check does, in order.
pub fn deeds(check: &Check) -> Vec<&Text> {
    match &check.action {
        Action::Visit(visit) => visit.quotes.iter().collect(),
        Action::Shell(script) if !script.turns.is_empty() => {
            let claims = check.claims.iter();
            let outputs = claims.filter(|claim| {
                matches!(claim.assertion, Assertion::Holds(Subject::TurnOutput(_), _))
            });
            outputs.map(|claim| &claim.quote).collect()
        }
        _ => vec![&check.quote],
    }
}

impl Headway {
    pub fn whole(check: &Check) -> Self {
        Self {
            done: usize::MAX,
            held: (0..check.claims.len()).collect(),
            has_captured: true,
        }
    }

    pub fn until(check: &Check, failure: &Failure) -> Self {
        // Values are taken once every claim has held.
        let mut captures = check.captures.iter();
        if failure.claim.is_none() && captures.any(|capture| capture.quote == failure.quote) {
            return Self {
                has_captured: false,
                ..Self::whole(check)
            };
        }
        let failed = deeds(check)
            .iter()
            .position(|words| **words == failure.quote);
        // A wrong status or exit code may have cut a script short.
        let is_early = matches!(
            failure.false_claim,
            Some(ClaimKind::Status | ClaimKind::ExitCode)
        );
        let done = match &check.action {
            Action::Shell(script) if !script.turns.is_empty() => failed.unwrap_or(0),
            Action::Shell(script) if is_early && script.commands.len() > 1 => 0,
            _ if failure.claim.is_some() => usize::MAX,
            _ => failed.unwrap_or(0),
        };
        Self {
            done,
            held: failure.held.clone(),
            has_captured: false,
        }
    }

    pub fn events<'a>(&self, check: &'a Check) -> Vec<Event<'a>> {
        let mut events = Vec::new();
        let mut add = |words, is_claim, has_held| {
            events.push(Event {
                words,
                is_claim,
                has_held,
            });
        };
        for (index, words) in deeds(check).into_iter().enumerate() {
            add(words, false, index < self.done);
        }
        for (index, claim) in check.claims.iter().enumerate() {
            if !claim.implied {
                add(&claim.quote, true, self.held.contains(&index));
            }
        }
        for capture in &check.captures {
            add(&capture.quote, true, self.has_captured);
        }
        events
    }
}
