//! Looks at the disk around an action, and into the files of a folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::{self, unreadable};
use super::process::MAX_BYTES;
use super::{Fault, Observation, Probe, decode};
use crate::os;
use crate::plan::model::check::{Action, Assertion, Check};
use crate::plan::model::disk::{Change, Effect, Files, Holding};
use crate::plan::model::template::Template;

/// The most text that is searched in one folder.
const MAX_FOLDER_BYTES: u64 = 4 * MAX_BYTES as u64;

/// A path at one moment.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// `file` or `directory`, unless nothing is there.
    pub kind: Option<&'static str>,
    /// When it was last written or replaced.
    pub stamp: Duration,
    /// A hash of the bytes and permissions of it and of all below it, if a claim needs them.
    pub contents: BTreeMap<PathBuf, u64>,
    pub is_dangling: bool,
    /// For a bare name that must not be created, what has it in other folders, with its stamp.
    pub namesakes: BTreeSet<(PathBuf, Duration)>,
    /// Whether it should have been taken sooner, when the path's variables had no values yet.
    pub is_late: bool,
}

/// The path of each of a check's effects before it, or before the earlier actions that it watches.
pub fn before(probe: &Probe, check: &Check) -> Result<Vec<Snapshot>, Fault> {
    let mut all = Vec::new();
    for (index, effect) in check.effects().enumerate() {
        all.push(match probe.watched.get(&index) {
            Some(earlier) => earlier.clone(),
            None => Snapshot {
                is_late: effect.earlier > 0,
                ..look(probe, effect)?
            },
        });
    }
    Ok(all)
}

pub fn after(probe: &Probe, check: &Check) -> Result<Vec<Snapshot>, Fault> {
    check.effects().map(|effect| look(probe, effect)).collect()
}

pub fn look(probe: &Probe, effect: &Effect) -> Result<Snapshot, Fault> {
    let (path, change) = (file::resolve(probe, &effect.path)?, effect.change);
    let name = probe.fill(&effect.path)?.trim_end_matches('/').to_owned();
    let root = probe.environment.root.clone();
    patiently(probe, move || {
        let mut seen = snapshot(&path, change.needs_content()).map_err(unreadable)?;
        if change == Change::NotCreated && !name.contains('/') {
            seen.namesakes = namesakes(&root, &name);
        }
        Ok(seen)
    })
}

/// Links are not followed, and caches and dependencies are left out for their size.
fn namesakes(root: &Path, name: &str) -> BTreeSet<(PathBuf, Duration)> {
    let (mut found, mut open) = (BTreeSet::new(), vec![PathBuf::new()]);
    while let Some(folder) = open.pop() {
        if let Ok(own) = root.join(&folder).join(name).symlink_metadata() {
            found.insert((folder.join(name), os::changed(&own)));
        }
        for entry in root
            .join(&folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
                && !entry.path().join("CACHEDIR.TAG").exists()
            {
                open.push(folder.join(entry.file_name()));
            }
        }
    }
    found
}

/// A large folder takes as long to read as a command does to run.
fn patiently<T: Send + 'static>(
    probe: &Probe,
    look: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let limit = Duration::from_millis(probe.limits.command_timeout);
    file::within(limit, "commandTimeout", look)
}

fn snapshot(path: &Path, needs_content: bool) -> io::Result<Snapshot> {
    let metadata = match path.symlink_metadata() {
        Ok(own) => path.metadata().unwrap_or(own),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Snapshot::default());
        }
        Err(error) => return Err(error),
    };
    let mut contents = BTreeMap::new();
    if needs_content {
        contents.insert(PathBuf::new(), hash(path)?);
        for entry in entries(path)? {
            let hash = hash(&path.join(&entry))?;
            contents.insert(entry, hash);
        }
    }
    Ok(Snapshot {
        kind: Some(if metadata.is_dir() {
            "directory"
        } else {
            "file"
        }),
        stamp: os::changed(&metadata),
        contents,
        is_dangling: metadata.is_symlink(),
        ..Snapshot::default()
    })
}

fn hash(path: &Path) -> io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    path.read_link().ok().hash(&mut hasher);
    let mode = path.metadata().map(|metadata| os::mode(&metadata));
    mode.ok().hash(&mut hasher);
    hash_bytes(path, hasher)
}

fn hash_bytes(path: &Path, mut hasher: DefaultHasher) -> io::Result<u64> {
    if path.is_file() {
        let mut reader = BufReader::new(File::open(path)?);
        while let chunk @ [_, ..] = reader.fill_buf()? {
            hasher.write(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
    }
    Ok(hasher.finish())
}

/// All that lies below a folder, relative to it. Links are followed, to each folder once.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut all, mut visited) = (Vec::new(), HashSet::new());
    let mut open = vec![PathBuf::new()];
    while let Some(inner) = open.pop() {
        let full = folder.join(&inner);
        if !full.is_dir() || !visited.insert(full.canonicalize()?) {
            continue;
        }
        let mut names = Vec::new();
        for entry in full.read_dir()? {
            names.push(inner.join(entry?.file_name()));
        }
        names.sort();
        open.extend(names.iter().cloned());
        all.append(&mut names);
    }
    Ok(all)
}

/// Adds what each likeness is compared with. Two folders are compared by their listings.
pub fn compare(probe: &Probe, check: &Check, seen: &mut Observation) -> Result<(), Fault> {
    for likeness in check.likenesses() {
        seen.compared.push(match &check.action {
            Action::File(own) if seen.entry.as_deref() == Some("directory") => {
                seen.bytes = Some(listing(probe, own)?);
                listing(probe, &likeness.file)?
            }
            _ => bytes(probe, &likeness.file)?,
        });
    }
    Ok(())
}

/// A line for each entry below a folder, with a hash of its bytes if it is a file.
fn listing(probe: &Probe, written: &Template) -> Result<Vec<u8>, Fault> {
    let folder = file::resolve(probe, written)?;
    if !folder.is_dir() {
        return Err(Fault::new(format!("`{written}` is not a folder")));
    }
    patiently(probe, move || {
        let mut lines = String::new();
        for entry in entries(&folder).map_err(unreadable)? {
            let path = folder.join(&entry);
            lines += &if path.is_file() {
                let hash = hash_bytes(&path, DefaultHasher::new()).map_err(unreadable)?;
                format!("{entry:?} {hash:016x}\n")
            } else {
                format!("{entry:?}\n")
            };
        }
        Ok(lines.into_bytes())
    })
}

/// The bytes of a file that a claim or an input names.
pub fn bytes(probe: &Probe, path: &Template) -> Result<Vec<u8>, Fault> {
    let seen = file::read(probe, path, true)?;
    match (seen.bytes, seen.entry.as_deref()) {
        (Some(bytes), _) => Ok(bytes),
        (None, Some("nothing")) => Err(Fault::new(format!("`{path}` does not exist"))),
        (None, _) => Err(Fault::new(format!("`{path}` is not a file"))),
    }
}

/// Each entry of a folder, with its text if it is a file.
pub fn search(probe: &Probe, folder: &Template, check: &Check) -> Result<Observation, Fault> {
    let mut seen = file::read(probe, folder, false)?;
    if seen.entry.as_deref() != Some("directory") {
        return Ok(seen);
    }
    let folder = file::resolve(probe, folder)?;
    // Where only entries are asked for, and they are there, the folder may be of any size.
    let named = check.claims.iter().map(|claim| match &claim.assertion {
        Assertion::Holding(Holding {
            files: Files::Some,
            name: Some(name),
            ..
        }) if folder.join(&name.text).exists() => Some((PathBuf::from(&name.text), None)),
        _ => None,
    });
    seen.folder = match named.collect() {
        Some(named) => named,
        None => patiently(probe, move || texts(&folder))?,
    };
    Ok(seen)
}

fn texts(folder: &Path) -> Result<Vec<(PathBuf, Option<String>)>, Fault> {
    let (mut all, mut size) = (Vec::new(), 0);
    for entry in entries(folder).map_err(unreadable)? {
        let path = folder.join(&entry);
        let mut text = None;
        if path.is_file() {
            size += path.metadata().map_err(unreadable)?.len();
            if size > MAX_FOLDER_BYTES {
                let limit = MAX_FOLDER_BYTES >> 20;
                let words = format!("the folder holds more than the limit of {limit} MiB");
                return Err(Fault::new(words).fix("search it with `grep -r`"));
            }
            text = Some(decode(&std::fs::read(&path).map_err(unreadable)?, None));
        }
        all.push((entry, text));
    }
    Ok(all)
}
