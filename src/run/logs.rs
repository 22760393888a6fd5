//! The logs of servers. They are written where only the run can read them, and saved beside the
//! reports without their secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Machine;
use super::store::Store;
use crate::console;
use crate::probe::decode;
use crate::probe::process::MAX_BYTES;

const FOLDER: &str = "logs";

/// Where a server is to write.
pub fn path(store: &Store, name: &str) -> io::Result<PathBuf> {
    Ok(store.folder(FOLDER)?.join(format!("{name}.log")))
}

/// The end of a log from `start` on, for a failure to show.
pub fn tail(log: &Path, start: u64) -> String {
    let (bytes, _) = read_end(log, start, 1 << 16).unwrap_or_default();
    decode(&bytes, None)
}

/// At most `longest` bytes, and where they end. They start with a whole line: a secret that was cut
/// in two could not be recognised.
fn read_end(log: &Path, start: u64, longest: u64) -> io::Result<(Vec<u8>, u64)> {
    let mut file = File::open(log)?;
    let from = start.max(file.metadata()?.len().saturating_sub(longest));
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(from))?;
    file.take(longest).read_to_end(&mut bytes)?;
    let end = from + bytes.len() as u64;
    if from > start {
        let line = bytes.iter().position(|byte| *byte == b'\n');
        bytes.drain(..line.map_or(bytes.len(), |line| line + 1));
    }
    Ok((bytes, end))
}

#[derive(Default, Deserialize, Serialize)]
struct Saved {
    /// How much of each log.
    lengths: BTreeMap<PathBuf, u64>,
    secrets: BTreeSet<String>,
}

/// One process's part in saving the logs. A log may hold a secret that only another process has
/// seen, so it is saved by one that ends while no other is running.
pub struct Logs {
    running: Option<File>,
}

impl Logs {
    /// Absent if the project starts no server.
    pub fn join(machine: &Machine, store: &Store) -> Option<Self> {
        let mut servers = machine.config().servers();
        servers.find(|(_, server)| !server.command.is_empty())?;
        let Some(shared) = &store.shared else {
            return Some(Self { running: None });
        };
        let running = File::create(shared.folder.join("running")).ok()?;
        running.lock_shared().ok()?;
        let running = Some(running);
        Some(Self { running })
    }

    pub fn save(&self, machine: &Machine, store: &Store) {
        let saved = store.update(FOLDER, &mut Saved::default(), |saved| {
            if let Some(running) = &self.running {
                machine.secrets.tell(&mut saved.secrets);
                running.unlock()?;
                if running.try_lock().is_err() {
                    return Ok(());
                }
                machine.secrets.hear(&saved.secrets);
            }
            self.save_all(machine, store, saved)
        });
        if let Err(cause) = saved {
            let folder = machine.settings.outputs.logs();
            console::eprintln!(
                "warning: cannot save the logs in {}: {cause}",
                folder.display()
            );
        }
    }

    fn save_all(&self, machine: &Machine, store: &Store, saved: &mut Saved) -> io::Result<()> {
        let folder = machine.settings.outputs.logs();
        for entry in store.folder(FOLDER)?.read_dir()? {
            let entry = entry?;
            let log = entry.path();
            if log.extension().is_none_or(|own| own != "log") {
                continue;
            }
            let start = saved.lengths.get(&log).copied();
            let (mut bytes, mut end) = read_end(&log, start.unwrap_or(0), MAX_BYTES as u64)?;
            // A server that still runs may be in the middle of a line.
            while self.running.is_some() && bytes.pop_if(|byte| *byte != b'\n').is_some() {
                end -= 1;
            }
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join(".gitignore"), "*\n")?;
            let mut options = File::options();
            options.create(true).write(true);
            options.append(start.is_some()).truncate(start.is_none());
            let text = machine.secrets.safe_seen(&decode(&bytes, None), usize::MAX);
            options
                .open(folder.join(entry.file_name()))?
                .write_all(text.as_bytes())?;
            saved.lengths.insert(log, end);
        }
        Ok(())
    }
}
