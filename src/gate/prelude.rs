//! What comes before a trial, and may decide what it finds.

use super::caller::keeps_cookies;
use super::demands::{chained, may_change_state};
use super::identity;
use crate::plan::model::check::Action;
use crate::plan::model::visit::Step;
use crate::plan::{Facts, Plan};
use crate::run::{Entry, Machine, Suite};

/// Goes through a suite's trials in their order.
pub struct Preludes<'a> {
    suite: &'a Suite,
    machine: &'a Machine,
    of_setup: u64,
    /// The rest is about the file at hand.
    start: u64,
    above: u64,
    is_sequence: bool,
    has_jar: bool,
}

impl<'a> Preludes<'a> {
    pub fn new(suite: &'a Suite, machine: &'a Machine) -> Self {
        let mut preludes = Self {
            suite,
            machine,
            of_setup: 0,
            start: 0,
            above: 0,
            is_sequence: false,
            has_jar: false,
        };
        let setup = suite.setup.iter();
        for plan in setup.flat_map(|file| &suite.files[*file].plan.items) {
            preludes.of_setup = preludes.traces(plan, preludes.of_setup);
        }
        preludes
    }

    /// A hash of the set-up file, the prerequisites, the trials above, and whether there is a jar.
    pub fn of_next(&mut self, entry: Entry) -> u64 {
        if entry.id.item == 0 {
            self.enter(entry.id.file);
        }
        let mut prelude = self.start;
        if self.is_sequence || entry.item.is_ordered() {
            prelude = self.above;
            self.above = self.traces(entry.plan, self.above);
        }
        if self.has_jar && entry.plan.all_checks().any(keeps_cookies) {
            prelude = chained(prelude, "jar");
        }
        prelude
    }

    fn enter(&mut self, index: usize) {
        let file = &self.suite.files[index];
        self.is_sequence = self.suite.is_sequence(index, self.machine);
        self.has_jar = self.machine.defaults().gives_jar_to(&file.document);
        let is_setup = self.suite.setup == Some(index);
        self.start = if is_setup { 0 } else { self.of_setup };
        for own in &file.plan.prerequisites {
            let state = format!("{} {}", own.needs_vouching(), own.text);
            self.start = self.traces(&own.plan, chained(self.start, &state));
        }
        self.above = self.start;
    }

    /// A hash of all that a plan may leave behind for later trials, on top of `earlier`.
    fn traces(&self, plan: &Plan, earlier: u64) -> u64 {
        let mut hash = earlier;
        for check in plan.all_checks() {
            let acts_on_a_page =
                matches!(&check.action, Action::Visit(visit) if visit.steps.iter().any(Step::acts));
            if may_change_state(&check.action)
                || acts_on_a_page
                || !check.captures.is_empty()
                || self.has_jar && keeps_cookies(check)
            {
                hash = chained(hash, &plan.as_written(&identity::of_action(&check.action)));
            }
        }
        hash
    }
}
