//! An item of one revision, with all that is needed to compare it.

use std::collections::BTreeSet;

use super::demands::{self, Demand};
use super::prelude::Preludes;
use super::wording::Wording;
use crate::plan::model::reason::Refusal;
use crate::plan::{Approach, Facts, Plan};
use crate::run::{Entry, Machine, Suite};
use crate::spec::status::{Decision, SignOff};
use crate::spec::{Document, Item};

pub struct Criterion<'a> {
    /// Its plan is that without suites, unless the source of some test names it.
    pub entry: Entry<'a>,
    pub wording: Wording,
    pub demands: Vec<Demand>,
    /// The lines of a suite's sources that name it, each after its file.
    pub suite_tests: BTreeSet<String>,
    /// A hash of what comes before it.
    pub prelude: u64,
}

impl<'a> Criterion<'a> {
    pub fn all(suite: &'a Suite, machine: &Machine) -> Vec<Self> {
        let mut preludes = Preludes::new(suite, machine);
        let mut all = Vec::new();
        for entry in suite.entries() {
            all.push(Self::new(entry, preludes.of_next(entry), machine));
        }
        all
    }

    fn new(entry: Entry<'a>, prelude: u64, machine: &Machine) -> Self {
        let mut plan: &Plan = entry.plan;
        let mut suite_tests = BTreeSet::new();
        if let Some((tests, own)) = plan.suite_tests().zip(plan.without_suites.as_deref()) {
            for line in machine
                .suites
                .foreseen(machine.project(), tests)
                .unwrap_or_default()
            {
                suite_tests.insert(format!("{}: {}", line.file, line.name));
            }
            if suite_tests.is_empty() {
                plan = own;
            }
        }
        let entry = Entry { plan, ..entry };
        Self {
            entry,
            wording: Wording::of(entry.document, entry.item),
            demands: demands::of(entry, machine.defaults()),
            suite_tests,
            prelude,
        }
    }

    pub fn path(&self) -> &'a str {
        &self.entry.document.path
    }

    pub fn id(&self) -> Option<&'a str> {
        self.entry.item.id.as_deref()
    }

    /// An ID that several items of a file share, as a task's is, names none of them.
    pub fn own_id(&self) -> Option<&'a str> {
        self.id().filter(|id| !self.entry.document.repeats_id(id))
    }

    pub fn approach(&self) -> &'a Approach {
        &self.entry.plan.approach
    }

    pub fn refusal(&self) -> Option<&'a Refusal> {
        match self.approach() {
            Approach::Manual { refusal, .. } => Some(refusal),
            _ => None,
        }
    }

    pub fn is_automatic(&self) -> bool {
        matches!(self.approach(), Approach::Automatic(_))
    }

    pub fn is_skipped(&self) -> bool {
        matches!(self.approach(), Approach::Skipped(_))
    }

    /// Whether a machine with more tools would run it.
    pub fn lacks_a_tool(&self) -> bool {
        matches!(
            self.refusal(),
            Some(Refusal::Unavailable(_) | Refusal::NoTier { .. })
        )
    }

    pub fn signed(&self, decision: Decision) -> Option<&'a SignOff> {
        let signed = self.entry.item.signed();
        signed.filter(|signed| signed.decision == decision)
    }

    /// Whether it has the same words, and the same marks that keep it from a run.
    pub fn is_written_as(&self, other: &Self) -> bool {
        self.wording == other.wording
            && self.is_skipped() == other.is_skipped()
            && self.entry.is_tagged_manual() == other.entry.is_tagged_manual()
            && self.entry.item.sign_off == other.entry.item.sign_off
    }

    pub fn source(&self) -> String {
        source(self.entry.document, self.entry.item)
    }
}

/// The lines that an item is written on.
pub fn source(document: &Document, item: &Item) -> String {
    // A row of examples stands below the words that it fills in.
    let mut numbers: BTreeSet<usize> = (item.line..=item.last_line).collect();
    numbers.extend(item.owned.iter().map(|span| document.line_of(span.start)));
    let lines = numbers
        .into_iter()
        .map(|number| &document.text[document.line(number).range()]);
    lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()
}
