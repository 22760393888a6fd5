//! The files of a project that git does not ignore: its code, its evidence, and what is watched.
//!
//! Criteria are not found this way, since an ignored one would silently get no trial.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, Stdio};

use super::process::forget_repository;
use crate::spec::folders::Walk;
use crate::spec::sources::last_part;

/// Paths relative to the root.
pub struct Tree {
    pub files: Vec<String>,
    /// With the links, whatever they lead to.
    pub folders: Vec<String>,
}

/// Leaves out the folders whose name is `skipped`, too.
pub fn unignored(root: &Path, skipped: fn(&str) -> bool) -> Tree {
    let ignored = ignored(root);
    let mut tree = below(root, "", &|path| {
        skipped(last_part(path)) || ignored.contains(path)
    });
    tree.files.retain(|path| !ignored.contains(path));
    tree
}

/// All in `folder`, whatever git says, but for the folders whose path is `skipped`.
pub fn below(root: &Path, folder: &str, skipped: &dyn Fn(&str) -> bool) -> Tree {
    let folders = RefCell::new(Vec::new());
    let is_left_out = |path: &str| {
        let is_left_out = skipped(path);
        if !is_left_out {
            folders.borrow_mut().push(path.to_owned());
        }
        is_left_out
    };
    let files = Walk::new(root, folder, &is_left_out, &mut Vec::new()).files;
    Tree {
        files,
        folders: folders.take(),
    }
}

/// Git itself is asked, since only it knows which files are tracked in spite of a rule.
fn ignored(root: &Path) -> HashSet<String> {
    let mut git = Command::new("git");
    forget_repository(&mut git);
    git.args(["ls-files", "-z", "--others", "--directory"])
        .args(["--ignored", "--exclude-standard"])
        .current_dir(root)
        .stderr(Stdio::null());
    let listed = git.output().map(|done| done.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed)
        .split_terminator('\0')
        .map(|path| path.trim_end_matches('/').to_owned())
        .collect()
}
