//! When a file or a trial may run: never beside a serial file, and never more than `jobs` at once.
//!
//! Both are locks on files, so that they hold between threads, the processes of nextest, and shards
//! in one checkout.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::store::Store;
use super::{Machine, Suite};
use crate::spec::options::Options;
use crate::spec::source::Source;
use crate::spec::sources;

const LOCK: &str = "turn.lock";

pub struct Turns {
    /// Whether some file has to run alone.
    pub has_serial: bool,
    /// For `jobs`, where another program decides how many trials start.
    slots: Vec<PathBuf>,
}

/// It ends when it is dropped.
#[derive(Default)]
pub struct Turn {
    _slot: Option<File>,
    _lock: Option<File>,
}

impl Turns {
    pub fn new(machine: &Machine, suite: &Suite, store: &Store) -> Self {
        let Some(shared) = &store.shared else {
            let mut options = suite.files.iter().map(|file| &file.document.options);
            return Self {
                has_serial: machine.settings.is_parallel && options.any(|own| own.serial),
                slots: Vec::new(),
            };
        };
        let slots = 0..machine.config().jobs.min(1_000);
        Self {
            // This process has read only its own file.
            has_serial: store.once("serial", || some_source_is_serial(machine)),
            slots: slots
                .map(|slot| shared.folder.join(format!("slot-{slot}")))
                .collect(),
        }
    }

    /// Whether the files have to run one after another, each whole.
    pub fn is_one_at_a_time(&self) -> bool {
        self.slots.len() == 1
    }

    pub fn wait(&self, machine: &Machine, store: &Store, is_alone: bool) -> io::Result<Turn> {
        let slot = self.free_slot()?;
        let lock = self.has_serial.then(|| lock(machine, store, is_alone));
        Ok(Turn {
            _slot: slot,
            _lock: lock.transpose()?,
        })
    }

    fn free_slot(&self) -> io::Result<Option<File>> {
        while !self.slots.is_empty() {
            for path in &self.slots {
                let slot = File::create(path)?;
                match slot.try_lock() {
                    Ok(()) => return Ok(Some(slot)),
                    Err(TryLockError::WouldBlock) => {}
                    Err(TryLockError::Error(error)) => return Err(error),
                }
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(None)
    }
}

/// A run inside a trial would wait for that trial, and one that cannot write beside its reports has
/// to keep to itself.
pub fn lock(machine: &Machine, store: &Store, is_alone: bool) -> io::Result<File> {
    let is_nested = Machine::is_nested(machine.project());
    let file = match machine.settings.outputs.open_state(LOCK) {
        Ok(file) if !is_nested => file,
        _ => File::create(store.folder("turns")?.join(LOCK))?,
    };
    if is_alone {
        file.lock()?;
    } else {
        file.lock_shared()?;
    }
    Ok(file)
}

fn some_source_is_serial(machine: &Machine) -> bool {
    let project = machine.project();
    let files = sources::find(project).unwrap_or_default();
    files.iter().any(|file| {
        Source::read(&project.root.join(&file.path))
            .is_ok_and(|source| Options::read(&source.text()).serial)
    })
}
