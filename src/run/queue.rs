//! Which of a file's items run one after another, and how far they have got.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, Once};

use serde::{Deserialize, Serialize};

use super::offer::Offer;
use super::{Entry, File, Id, Machine, Suite, Trial};
use crate::plan::Facts;
use crate::plan::model::check::TestRef;
use crate::plan::model::defaults::SCRATCH;
use crate::probe::cookies::Jar;
use crate::spec::text::names_variable;

pub struct FileRun {
    /// The items that run one after another.
    pub queue: Vec<usize>,
    /// Whether all of the queue runs as soon as any of it is asked for.
    pub at_once: bool,
    pub has_jar: bool,
    /// Whether any trial may leave something to the later ones: in a jar, in `$SCRATCH` or in the
    /// file's own server.
    pub builds_up: bool,
    /// How many selected items are still to run.
    pub left: AtomicUsize,
    pub progress: Mutex<Progress>,
    /// The items whose values a later one asks for.
    pub drawn_on: BTreeSet<usize>,
    pub built: Once,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Progress {
    /// The start of the queue.
    pub done: BTreeMap<usize, Box<Trial>>,
    pub offers: BTreeMap<usize, Offer>,
    pub jar: Jar,
    pub cleaned: bool,
}

/// What a whole run demands of each of its files.
#[derive(Clone, Copy)]
pub struct Demands {
    /// Whether each trial is a process of its own.
    pub is_shared: bool,
    pub has_own_servers: bool,
    /// Whether another file may need to run alone, and so not in the middle of this one.
    pub has_serial: bool,
    pub is_one_at_a_time: bool,
}

impl FileRun {
    pub fn new(
        machine: &Machine,
        suite: &Suite,
        file: usize,
        selected: &BTreeSet<Id>,
        demands: Demands,
    ) -> Self {
        let own = &suite.files[file];
        let entries: Vec<Entry> = (0..own.document.items.len())
            .map(|item| suite.entry(Id { file, item }))
            .filter(Entry::runs)
            .collect();
        let is_setup = suite.setup == Some(file);
        let has_jar = machine.defaults().gives_jar_to(&own.document);
        // The set-up file may prepare for any trial, and not only supply values.
        let all_wanted = demands.is_shared
            || is_setup
                && selected
                    .iter()
                    .any(|id| id.file != file && suite.entry(*id).runs());
        let builds_up = demands.has_own_servers || keeps_state(machine, own);
        let is_sequence = builds_up || asks_for_order(suite, file);
        let has_order = is_sequence || entries.iter().any(|entry| entry.item.is_ordered());
        // State does not pass from one process to the next, and one of them must clean up.
        let needs_one_process = demands.has_own_servers
            || !own.plan.cleanup.is_empty()
            || entries.iter().any(holds_state);
        let at_once = demands.is_shared && needs_one_process
            || demands.has_serial && has_order
            || demands.is_one_at_a_time;
        let mut queue = Vec::new();
        let mut from = usize::MAX;
        for entry in entries.iter().rev() {
            let is_ordered = entry.item.is_ordered() || is_sequence || at_once;
            let is_wanted = all_wanted || selected.contains(&entry.id) || entry.id.item >= from;
            if is_ordered && is_wanted {
                queue.push(entry.id.item);
                let first = if builds_up { Some(0) } else { entry.plan.after };
                from = from.min(first.unwrap_or(usize::MAX));
            }
        }
        queue.reverse();
        let needs = own
            .plan
            .items
            .iter()
            .chain(&own.plan.cleanup)
            .flat_map(|plan| &plan.needs);
        let drawn_on = needs.filter_map(|need| match need.from {
            TestRef::Here(item) => Some(item),
            TestRef::Setup(_) => None,
        });
        let left = entries
            .iter()
            .filter(|entry| selected.contains(&entry.id))
            .count();
        Self {
            queue,
            at_once,
            has_jar,
            builds_up,
            left: left.into(),
            progress: Mutex::default(),
            drawn_on: drawn_on.collect(),
            built: Once::new(),
        }
    }
}

impl Suite {
    /// Whether all of a file's trials run in order, and not only its tests.
    pub fn is_sequence(&self, file: usize, machine: &Machine) -> bool {
        asks_for_order(self, file)
            || machine.config().first_per_file().is_some()
            || keeps_state(machine, &self.files[file])
    }
}

fn asks_for_order(suite: &Suite, file: usize) -> bool {
    let document = &suite.files[file].document;
    suite.setup == Some(file) || document.options.serial || !document.before_each.is_empty()
}

fn keeps_state(machine: &Machine, file: &File) -> bool {
    machine.defaults().gives_jar_to(&file.document) || uses_scratch(machine, file)
}

/// Whether it leaves a browser's cookies or a background job to later tests.
fn holds_state(entry: &Entry) -> bool {
    entry.item.is_ordered() && (entry.plan.uses_browser() || entry.plan.starts_background())
}

fn uses_scratch(machine: &Machine, file: &File) -> bool {
    let document = &file.document;
    let steps = file.plan.items.iter().flat_map(|plan| &plan.definitions);
    let steps: BTreeSet<usize> = steps.copied().collect();
    let defining = steps
        .into_iter()
        .filter_map(|step| machine.definitions().all[step].markdown());
    let mut texts = defining
        .map(|(document, _)| &document.text)
        .chain(machine.config().env.values())
        .chain([&document.text]);
    texts.any(|text| names_variable(text, SCRATCH))
}
