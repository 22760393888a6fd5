//! A trial's picture of its page, which lies in a file beside the reports.

use std::path::Path;

use super::Trial;
use crate::spec::text::{hash_of_bytes, name_for};

pub const FOLDER: &str = "screenshots";
/// How many characters of a trial's name, from its end, name its file.
const NAME: usize = 80;

#[derive(Clone)]
pub struct Screenshot {
    pub path: String,
    /// A later run writes to the same path, and its picture is no evidence of this one.
    pub hash: String,
}

fn hash(picture: &[u8]) -> String {
    format!("{:016x}", hash_of_bytes(picture))
}

pub fn save(outputs: &Path, trial: &str, picture: &[u8]) -> Option<Screenshot> {
    let mut name = trial.replace("::", "-");
    let excess = name.chars().count().saturating_sub(NAME);
    if excess > 0 {
        let end: String = name.chars().skip(excess).collect();
        name = format!("{}-{end}", name_for(trial));
    }
    let path = outputs.join(FOLDER).join(format!("{name}.png"));
    std::fs::create_dir_all(path.parent()?).ok()?;
    std::fs::write(&path, picture).ok()?;
    Some(Screenshot {
        path: path.display().to_string(),
        hash: hash(picture),
    })
}

/// The PNG that was taken in this very trial, if it is still there.
pub fn read(trial: &Trial) -> Option<Vec<u8>> {
    let picture = std::fs::read(trial.screenshot.as_ref()?).ok()?;
    let recorded = trial.screenshot_hash.as_ref();
    let is_same = recorded.is_none_or(|recorded| *recorded == hash(&picture));
    Some(picture).filter(|picture| is_same && picture.starts_with(b"\x89PNG"))
}
