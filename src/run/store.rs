//! What the trials of one run share. Under nextest each trial is a process, so there it is kept on disk.

use std::any::Any;
use std::collections::HashMap;
use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::settings::variable;
use crate::probe::reaper::{self, lock};
use crate::spec::text::wording_hash;

type Cell = Arc<OnceLock<Box<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub struct Store {
    memory: Mutex<HashMap<String, Cell>>,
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

impl Store {
    pub fn for_nextest(root: &Path) -> Result<Self, String> {
        let owner = std::os::unix::process::parent_id();
        let run = variable("NEXTEST_RUN_ID").unwrap_or(owner.to_string());
        let folder = std::env::temp_dir().join(format!(
            "mdaccept-run-{run}-{:x}",
            wording_hash([&*root.to_string_lossy()])
        ));
        match DirBuilder::new().mode(0o700).create(&folder) {
            Ok(()) => reaper::remove_after(owner, &folder),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(format!("cannot create {}: {error}", folder.display())),
        }
        let attempt = variable("NEXTEST_ATTEMPT")
            .into_iter()
            .chain(variable("NEXTEST_STRESS_CURRENT"))
            .collect::<Vec<_>>()
            .join(" ");
        Ok(Self {
            memory: Mutex::default(),
            shared: Some(Shared {
                folder,
                owner,
                attempt,
            }),
        })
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
        // A list rather than an option, whose JSON could not tell a stored `None` from nothing.
        let first = || {
            self.update(key, &mut Vec::new(), |stored: &mut Vec<T>| {
                stored.first().cloned().unwrap_or_else(|| {
                    stored.push(compute());
                    stored[0].clone()
                })
            })
        };
        cell.get_or_init(|| Box::new(first()))
            .downcast_ref::<T>()
            .expect("one key holds one type")
            .clone()
    }

    /// Changes `state`. In a shared run it is read before and written after, while other processes wait.
    pub fn update<T: Serialize + DeserializeOwned, R>(
        &self,
        key: &str,
        state: &mut T,
        change: impl FnOnce(&mut T) -> R,
    ) -> R {
        let Some(shared) = &self.shared else {
            return change(state);
        };
        let path = shared.folder.join(format!(
            "{:016x}",
            wording_hash([format!("{key:?}").replace(' ', "\\s").as_str()])
        ));
        // Going on without the others would run tests twice and out of order.
        let must = |done: std::io::Result<()>| {
            done.unwrap_or_else(|error| {
                panic!(
                    "the run's state in {} cannot be kept: {error}",
                    path.display()
                )
            })
        };
        let mut guard = None;
        must(File::create(path.with_extension("lock")).and_then(|file| guard.insert(file).lock()));
        if let Some(stored) = std::fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            *state = stored;
        }
        let result = change(state);
        let new = path.with_extension("new");
        must(
            serde_json::to_vec(state)
                .map_err(Into::into)
                .and_then(|bytes| std::fs::write(&new, bytes))
                .and_then(|()| std::fs::rename(&new, &path)),
        );
        result
    }
}
