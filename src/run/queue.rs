//! Which of a file's items run one after another, and how far they have got.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, Once};

use serde::{Deserialize, Serialize};

use super::offer::Offer;
use super::{Entry, Id, Suite, Trial};
use crate::plan::model::check::TestRef;

pub struct FileRun {
    /// The items that run one after another.
    pub queue: Vec<usize>,
    /// Whether all of the queue runs as soon as any of it is asked for.
    pub at_once: bool,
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
    pub done: BTreeMap<usize, Trial>,
    pub offers: BTreeMap<usize, Offer>,
    pub cleaned: bool,
}

impl FileRun {
    pub fn new(suite: &Suite, file: usize, selected: &BTreeSet<Id>, is_shared: bool) -> Self {
        let own = &suite.files[file];
        let entries: Vec<Entry> = (0..own.document.items.len())
            .map(|item| suite.entry(Id { file, item }))
            .filter(Entry::runs)
            .collect();
        let is_setup = suite.setup == Some(file);
        // The set-up file may prepare for any trial, and not only supply values.
        let all_wanted = is_shared
            || is_setup
                && selected
                    .iter()
                    .any(|id| id.file != file && suite.entry(*id).runs());
        // State does not pass from one process to the next, and one of them must clean up.
        let shares_cleanup = is_shared && !own.plan.cleanup.is_empty();
        let at_once = shares_cleanup || is_shared && entries.iter().any(holds_state);
        let mut queue = Vec::new();
        let mut from = usize::MAX;
        for entry in entries.iter().rev() {
            let is_ordered = entry.item.is_ordered() || is_setup || shares_cleanup;
            let is_wanted = all_wanted || selected.contains(&entry.id) || entry.id.item >= from;
            if is_ordered && is_wanted {
                queue.push(entry.id.item);
                from = from.min(entry.plan.after.unwrap_or(usize::MAX));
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
            left: left.into(),
            progress: Mutex::default(),
            drawn_on: drawn_on.collect(),
            built: Once::new(),
        }
    }
}

/// Whether it leaves a browser's cookies or a background job to later tests.
fn holds_state(entry: &Entry) -> bool {
    entry.item.is_ordered() && (entry.plan.uses_browser() || entry.plan.starts_background())
}
