//! Verdicts, as the page groups and words them.

use crate::report::text::plural;
use crate::run::{Trial, Verdict};

/// In the order in which they need attention.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Failing,
    Open,
    Proved,
    Settled,
}

impl Group {
    const ALL: [Self; 4] = [Self::Failing, Self::Open, Self::Proved, Self::Settled];

    pub fn class(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Open => "open",
            Self::Proved => "proved",
            Self::Settled => "settled",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Failing => "Failing",
            Self::Open => "Needs a person",
            Self::Proved => "Proved",
            Self::Settled => "Signed off or skipped",
        }
    }

    pub fn counted(self, count: usize) -> String {
        match self {
            Self::Open => plural(count, "needs a person", "need a person"),
            _ => format!("{count} {}", self.label().to_lowercase()),
        }
    }
}

/// A trial's group, and the word on its badge.
pub fn standing(trial: &Trial) -> (Group, &'static str) {
    match trial.verdict() {
        Verdict::Pass if trial.rejected.is_some() => (Group::Open, "Rejected"),
        Verdict::Pass if trial.flaky => (Group::Proved, "Flaky"),
        Verdict::Pass if trial.vouched().is_some() => (Group::Proved, "Vouched for"),
        Verdict::Pass => (Group::Proved, "Proved"),
        Verdict::Fail => (Group::Failing, "Failed"),
        Verdict::Blocked => (Group::Failing, "Blocked"),
        Verdict::Skipped => (Group::Settled, "Skipped"),
        _ if trial.signed_off.is_some() => (Group::Settled, "Signed off"),
        Verdict::Partial if trial.held() => (Group::Open, "Partly proved"),
        Verdict::Partial | Verdict::Manual => (Group::Open, "Needs a person"),
    }
}

pub struct Counts([usize; Group::ALL.len()]);

impl Counts {
    pub fn of(trials: &[Trial]) -> Self {
        let mut counts = [0; Group::ALL.len()];
        for trial in trials {
            counts[standing(trial).0 as usize] += 1;
        }
        Self(counts)
    }

    pub fn get(&self, group: Group) -> usize {
        self.0[group as usize]
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// The groups that hold a trial.
    pub fn present(&self) -> impl Iterator<Item = (Group, usize)> {
        let all = Group::ALL.into_iter().zip(self.0);
        all.filter(|(_, count)| *count > 0)
    }

    pub fn worst(&self) -> Option<Group> {
        self.present().next().map(|(group, _)| group)
    }
}
