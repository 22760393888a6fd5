//! What a trial needs of the disk across its checks.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use crate::plan::model::check::{Action, Check};
use crate::plan::model::disk::Effect;
use crate::probe::disk::{self, Snapshot};
use crate::probe::reaper::lock;
use crate::probe::{Probe, given};

/// The given files last as long as this does.
pub struct Turn {
    _lock: MutexGuard<'static, ()>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        given::remove_all();
    }
}

/// Scenarios that are given files run one at a time, since two may name the same path.
pub fn take_turn(checks: &[Check]) -> Option<Turn> {
    static TURN: Mutex<()> = Mutex::new(());
    let mut actions = checks.iter().map(|check| &check.action);
    actions.find(|action| matches!(action, Action::Write { .. }))?;
    Some(Turn { _lock: lock(&TURN) })
}

/// An effect that is about earlier actions too.
struct Watch<'a> {
    effect: &'a Effect,
    /// The index of its check, and its own among that one's effects.
    place: (usize, usize),
    first_look: Option<Snapshot>,
}

pub struct Watches<'a>(Vec<Watch<'a>>);

impl<'a> Watches<'a> {
    pub fn of(checks: &'a [Check]) -> Self {
        let mut all = Vec::new();
        for (index, check) in checks.iter().enumerate() {
            for (own, effect) in check.effects().enumerate() {
                if effect.earlier > 0 {
                    all.push(Watch {
                        effect,
                        place: (index, own),
                        first_look: None,
                    });
                }
            }
        }
        Self(all)
    }

    /// Starts those that are due before a check, and returns the first looks of the check's own.
    pub fn before(&mut self, check: usize, probe: &Probe) -> BTreeMap<usize, Snapshot> {
        let mut own = BTreeMap::new();
        for watch in &mut self.0 {
            let (end, index) = watch.place;
            let start = end.saturating_sub(watch.effect.earlier);
            // A path with a value that is still to be recorded is tried again. Any other fault
            // comes back at the check itself.
            if (start..end).contains(&check) && watch.first_look.is_none() {
                watch.first_look = disk::look(probe, watch.effect).ok().map(|seen| Snapshot {
                    is_late: check > start,
                    ..seen
                });
            }
            if check == end {
                own.extend(watch.first_look.take().map(|seen| (index, seen)));
            }
        }
        own
    }
}
