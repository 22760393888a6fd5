//! Where a command with its expectation is a check.

use super::Walk;
use crate::spec::role::Role;

impl Walk<'_, '_> {
    /// Whether a block stands outside prerequisites, clean-up, bookkeeping and notes.
    pub(super) fn may_hold_checks(&self, index: usize, is_issue: bool) -> bool {
        match self.role(index) {
            Role::Criteria => true,
            // In an issue, a session may show the very fault that is to be mended.
            Role::Other => !is_issue && !self.sections.iter().any(|section| section.is_aside),
            Role::Prerequisites | Role::Cleanup | Role::Bookkeeping => false,
        }
    }
}
