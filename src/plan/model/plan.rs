//! What is to be done about an item, and about a file.

use std::ops::Range;

use super::account::{Account, Complete};
use super::check::{Action, Check, Need, TestRef};
use super::reason::{Refusal, Unread, Why};
use crate::spec::Text;

#[derive(Clone, Debug)]
pub struct Plan {
    pub approach: Approach,
    pub account: Account,
    pub needs: Vec<Need>,
    /// The earliest test of this file that this one refers to.
    pub after: Option<usize>,
    /// Choices that a reader should know of, such as which tier was taken.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Approach {
    Automatic(Complete),
    Partial {
        checks: Vec<Check>,
        unread: Vec<Unread>,
    },
    Manual {
        refusal: Refusal,
        unread: Vec<Unread>,
    },
    Skipped(String),
    Unreadable(String),
}

impl Approach {
    pub fn manual(refusal: Refusal) -> Self {
        Self::Manual {
            refusal,
            unread: Vec::new(),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Automatic(_) | Self::Unreadable(_) => "automatic",
            Self::Partial { .. } => "partial",
            Self::Manual { .. } => "manual",
            Self::Skipped(_) => "skipped",
        }
    }

    pub fn checks(&self) -> &[Check] {
        match self {
            Self::Automatic(complete) => complete.checks(),
            Self::Partial { checks, .. } => checks,
            _ => &[],
        }
    }

    pub fn unread(&self) -> &[Unread] {
        match self {
            Self::Partial { unread, .. } | Self::Manual { unread, .. } => unread,
            _ => &[],
        }
    }

    /// Why it cannot pass, if it cannot.
    pub fn reason(&self) -> Option<String> {
        let all: Vec<String> = self.unread().iter().map(Unread::describe).collect();
        let all = all.join("; ");
        Some(match self {
            Self::Automatic(_) => return None,
            Self::Partial { .. } => format!("left for a person: {all}"),
            Self::Manual {
                refusal: Refusal::NotUnderstood,
                unread,
            } => match unread.as_slice() {
                [only] if only.why != Why::NoRule => only.why.to_string(),
                _ => format!("not understood: {all}"),
            },
            Self::Manual { refusal, .. } => refusal.to_string(),
            Self::Skipped(reason) | Self::Unreadable(reason) => reason.clone(),
        })
    }
}

impl Plan {
    pub fn new(approach: Approach, account: Account) -> Self {
        Self {
            approach,
            account,
            needs: Vec::new(),
            after: None,
            notes: Vec::new(),
        }
    }

    pub fn uses_browser(&self) -> bool {
        self.approach
            .checks()
            .iter()
            .any(|check| matches!(check.action, Action::Visit(_)))
    }

    pub fn starts_background(&self) -> bool {
        let mut actions = self.approach.checks().iter().map(|check| &check.action);
        actions.any(|action| matches!(action, Action::Shell(script) if script.starts_background))
    }

    /// Leaves the whole item to a person.
    pub fn refuse(&mut self, refusal: Refusal) {
        *self = Self::new(Approach::manual(refusal), std::mem::take(&mut self.account));
    }
}

#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub text: Text,
    pub line: usize,
    pub plan: Plan,
    pub ticked: bool,
    /// The lines of the items that it guards.
    pub scope: Range<usize>,
}

impl Prerequisite {
    /// Whether some of it cannot be probed, and nobody has ticked it.
    pub fn needs_vouching(&self) -> bool {
        !self.ticked && !matches!(self.plan.approach, Approach::Automatic(_))
    }
}

/// An earlier test, and what it offers.
#[derive(Clone, Debug)]
pub struct Supplier {
    pub test: TestRef,
    pub id: String,
    pub captures: Vec<String>,
    /// Its title and commands in lower case, which say what kind of thing its `id` is.
    pub words: String,
}

/// Names of values compare without case or separators: `order-id`, `ORDER_ID` and `orderId` are
/// one.
pub fn normal(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The plans for one file.
#[derive(Clone, Debug, Default)]
pub struct FilePlan {
    /// One for each item.
    pub items: Vec<Plan>,
    pub prerequisites: Vec<Prerequisite>,
    pub cleanup: Vec<Plan>,
    /// What this file's tests offer to later ones.
    pub suppliers: Vec<Supplier>,
}
