//! Files and directories.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::process::MAX_BYTES;
use super::{Fault, Observation, Probe, decode};
use crate::os;
use crate::plan::model::check::{Assertion, Check, Subject};
use crate::plan::model::template::Template;

pub fn look(probe: &Probe, path: &Template, check: &Check) -> Result<Observation, Fault> {
    let reads = check.claims.iter().any(|claim| {
        !matches!(
            claim.assertion,
            Assertion::Holds(Subject::Entry | Subject::Bytes | Subject::Change, _)
                | Assertion::Effect(_)
        )
    });
    read(probe, path, reads)
}

/// What is at a path and, if `reads`, what it holds.
pub fn read(probe: &Probe, path: &Template, reads: bool) -> Result<Observation, Fault> {
    let (path, start) = (resolve(probe, path)?, probe.start);
    let limit = Duration::from_millis(probe.limits.file_timeout);
    within(limit, "fileTimeout", move || {
        Ok(Observation {
            has_changed: has_changed(&path, start),
            ..inspect(&path, reads)?
        })
    })
}

pub fn resolve(probe: &Probe, path: &Template) -> Result<PathBuf, Fault> {
    let written = probe.fill(path)?;
    Ok(match (written.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => probe.environment.root.join(&written),
    })
}

/// A hung mount blocks for ever, and only another thread can be given up on.
pub fn within<T: Send + 'static>(
    limit: Duration,
    setting: &str,
    look: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(look()).is_ok());
    receiver
        .recv_timeout(limit)
        .map_err(|_| Fault::timeout(limit, setting))?
}

/// GSD looks for a key link's pattern in its source, and then in its target.
pub fn link(
    probe: &Probe,
    from: &Template,
    to: &Template,
    check: &Check,
) -> Result<Observation, Fault> {
    let mut seen = look(probe, from, check)?;
    if let Some(text) = &mut seen.output
        && let Some(target) = look(probe, to, check)?.output
    {
        *text = format!("{text}\n{target}");
    }
    Ok(seen)
}

/// Removing an entry changes its folder. The status time also sees a move, or a copy that keeps
/// dates.
fn has_changed(path: &Path, since: SystemTime) -> bool {
    // File systems read a coarser clock than ours.
    const SLACK: Duration = Duration::from_millis(20);
    let Some(metadata) = path.ancestors().find_map(|path| path.metadata().ok()) else {
        return false;
    };
    UNIX_EPOCH + os::changed(&metadata) + SLACK >= since
}

fn inspect(path: &Path, reads: bool) -> Result<Observation, Fault> {
    // `Path::components` drops a trailing slash, with which a plain file would seem absent.
    let path: PathBuf = path.components().collect();
    let metadata = match path.metadata() {
        Ok(metadata) => metadata,
        Err(_) if path.is_symlink() => {
            return Err(Fault::new("the path is a symbolic link that leads nowhere"));
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(entry("nothing"));
        }
        Err(error) => return Err(unreadable(error)),
    };
    if metadata.is_dir() {
        let entries = path.read_dir().map_err(unreadable)?.take(1).count();
        return Ok(Observation {
            size: Some(entries as u64),
            ..entry("directory")
        });
    }
    if !metadata.is_file() {
        return Ok(entry("special file"));
    }
    if reads && metadata.len() > MAX_BYTES as u64 {
        return Err(Fault::too_large("the file").fix("search it with `grep`"));
    }
    let bytes = if reads {
        Some(std::fs::read(&path).map_err(unreadable)?)
    } else {
        None
    };
    Ok(Observation {
        size: Some(metadata.len()),
        output: bytes.as_deref().map(|bytes| decode(bytes, None)),
        bytes,
        ..entry("file")
    })
}

fn entry(kind: &str) -> Observation {
    Observation {
        entry: Some(kind.into()),
        ..Observation::default()
    }
}

pub fn unreadable(error: std::io::Error) -> Fault {
    Fault::new(format!("the path cannot be read: {error}"))
}

/// The text of each XML or JSON file that one of `texts` names, and that this trial has written.
pub fn fresh_reports(probe: &Probe, folder: &Path, texts: &[&str]) -> Vec<String> {
    let words = texts
        .iter()
        .flat_map(|text| text.split(|c: char| c.is_whitespace() || "=\"';".contains(c)));
    let paths: BTreeSet<PathBuf> = words
        .filter(|word| word.ends_with(".xml") || word.ends_with(".json"))
        .filter_map(|word| folder.join(word).canonicalize().ok())
        .filter(|path| has_changed(path, probe.start))
        .collect();
    paths
        .iter()
        .filter_map(|path| inspect(path, true).ok()?.output)
        .collect()
}
