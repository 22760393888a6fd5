//! Writes the files that scenarios are given, and never over a person's work.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use super::reaper::lock;
use super::{Fault, Observation, Probe, file};
use crate::plan::model::defaults::SCRATCH;
use crate::plan::model::template::Template;

/// The files that were made for the scenario whose turn it is.
static GIVEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub fn write(probe: &Probe, written: &Template, text: &Template) -> Result<Observation, Fault> {
    let refused = |why: &str| Fault::blocked(format!("`{written}` is not written: {why}"));
    let path = file::resolve(probe, written)?;
    let scratch = probe.required(SCRATCH)?;
    let path = inside(Path::new(&scratch), &path)
        .or_else(|| inside(&probe.environment.root, &path))
        .ok_or_else(|| refused("it is a link, in `.git`, or outside the root"))?;
    let text = probe.fill(text)?;
    let mut given = lock(&GIVEN);
    if path.exists() && !path.is_file() {
        return Err(refused("something else than a file is there"));
    }
    let is_there = path.is_file() && std::fs::read(&path).is_ok_and(|old| old == text.as_bytes());
    if !is_there {
        if path.exists() && !given.contains(&path) {
            return Err(refused("it is there, and differs").fix("delete it, or name another"));
        }
        std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| std::fs::write(&path, text))
            .map_err(|error| refused(&error.to_string()))?;
        given.insert(path);
    }
    Ok(Observation {
        present: Some(true),
        ..Observation::default()
    })
}

/// Takes the files away again, so that the next scenario and the next run find their paths free.
pub fn remove_all() {
    let mut given = lock(&GIVEN);
    for path in std::mem::take(&mut *given) {
        // The scenario may have deleted it. One that stays is reported by the next write.
        let _ = std::fs::remove_file(path);
    }
}

/// The path without links, if it lies inside the root and outside git's own folder.
fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    if path.is_symlink() || path.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let existing = path
        .ancestors()
        .find(|own| own.symlink_metadata().is_ok())?;
    let mut real = existing.canonicalize().ok()?;
    real.extend(path.strip_prefix(existing).ok()?);
    let mut parts = real.strip_prefix(root.canonicalize().ok()?).ok()?.iter();
    let is_gits = parts.any(|part| part.eq_ignore_ascii_case(".git"));
    Some(real).filter(|_| !is_gits)
}
