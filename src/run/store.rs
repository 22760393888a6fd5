//! What the trials of one run share. Under nextest each trial is a process, so there it is kept on
//! disk.

use std::any::Any;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::settings::variable;
use crate::console;
use crate::os;
use crate::probe::reaper::{self, Scratch, lock};
use crate::spec::text::{name_for, wording_hash};

type Cell = Arc<OnceLock<Box<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub struct Store {
    memory: Mutex<HashMap<String, Cell>>,
    scratch: Mutex<Option<Scratch>>,
    pub shared: Option<Shared>,
}

/// A run that is spread over processes.
pub struct Shared {
    pub folder: PathBuf,
    /// The process with whose end the run ends.
    pub owner: u32,
    /// A retry must not be answered from the attempt before it.
    pub attempt: String,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot create {}: {cause}", .folder.display())]
pub struct StoreError {
    folder: PathBuf,
    cause: std::io::Error,
}

impl Store {
    pub fn for_nextest(root: &Path, owner: u32) -> Result<Self, StoreError> {
        let run = variable("NEXTEST_RUN_ID").unwrap_or(owner.to_string());
        let folder = std::env::temp_dir().join(format!(
            "mdaccept-run-{run}-{:x}",
            wording_hash([&*root.to_string_lossy()])
        ));
        let joined = match os::create_private_folder(&folder) {
            Ok(()) => reaper::share(owner, &folder, true),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                reaper::share(owner, &folder, false)
            }
            failed => failed,
        };
        if let Err(cause) = joined {
            return Err(StoreError { folder, cause });
        }
        let attempt = variable("NEXTEST_ATTEMPT")
            .into_iter()
            .chain(variable("NEXTEST_STRESS_CURRENT"))
            .collect::<Vec<_>>()
            .join(" ");
        Ok(Self {
            memory: Mutex::default(),
            scratch: Mutex::default(),
            shared: Some(Shared {
                folder,
                owner,
                attempt,
            }),
        })
    }

    /// A private folder of this name, which ends with the run.
    pub fn folder(&self, name: &str) -> std::io::Result<PathBuf> {
        let mut scratch = lock(&self.scratch);
        let folder = match (&self.shared, &mut *scratch) {
            (Some(shared), _) => shared.folder.join(name),
            (None, Some(scratch)) => scratch.path().join(name),
            (None, none) => none.insert(Scratch::new()?).path().join(name),
        };
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// A key that a retry does not share.
    pub fn attempt_key(&self, key: &str) -> String {
        format!(
            "{} {key}",
            self.shared.as_ref().map_or("", |shared| &shared.attempt)
        )
    }

    /// Computes a value for the first who asks, while any others wait.
    pub fn once<T>(&self, key: &str, compute: impl FnOnce() -> T) -> T
    where
        T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let cell = Arc::clone(lock(&self.memory).entry(key.to_owned()).or_default());
        cell.get_or_init(|| Box::new(self.stored_or(key, compute)))
            .downcast_ref::<T>()
            .expect("one key holds one type")
            .clone()
    }

    fn stored_or<T: Clone + Serialize + DeserializeOwned>(
        &self,
        key: &str,
        compute: impl FnOnce() -> T,
    ) -> T {
        // A list rather than an option, whose JSON could not tell a stored `None` from nothing.
        self.update(key, &mut Vec::new(), |stored: &mut Vec<T>| {
            if stored.is_empty() {
                stored.push(compute());
            }
            stored[0].clone()
        })
    }

    /// Changes `state`. In a shared run it is read before and written after, while other processes
    /// wait.
    pub fn update<T: Serialize + DeserializeOwned, R>(
        &self,
        key: &str,
        state: &mut T,
        change: impl FnOnce(&mut T) -> R,
    ) -> R {
        let Some(shared) = &self.shared else {
            return change(state);
        };
        let path = shared.folder.join(name_for(key));
        let _lock = hold_lock(&path).unwrap_or_else(|error| give_up(&path, &error));
        if let Some(stored) = std::fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            *state = stored;
        }
        let result = change(state);
        if let Err(error) = save(&path, state) {
            give_up(&path, &error);
        }
        result
    }
}

fn hold_lock(path: &Path) -> std::io::Result<File> {
    let file = File::create(path.with_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

fn save(path: &Path, state: &impl Serialize) -> std::io::Result<()> {
    let new = path.with_extension("new");
    std::fs::write(&new, serde_json::to_vec(state)?)?;
    std::fs::rename(&new, path)
}

/// Going on without the other processes would run tests twice and out of order.
fn give_up(path: &Path, error: &std::io::Error) -> ! {
    console::eprintln!(
        "error: the run's state in {} cannot be kept: {error}",
        path.display()
    );
    std::process::exit(101)
}
