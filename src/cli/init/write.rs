//! Writes all the files, or none.

use std::fs;
use std::path::{Path, PathBuf};

use crate::probe::process::Environment;
use crate::record::Error;
use crate::record::tree::Tree;
use crate::spec::source::Source;

/// What was at a path before.
enum Before<'a> {
    File(&'a Path, Vec<u8>),
    Nothing(&'a Path),
}

pub fn all(environment: &Environment, files: &[(PathBuf, String)]) -> Result<(), Error> {
    let mut tree = Tree::new(environment, false);
    let mut history = Vec::new();
    for (path, text) in files {
        remember(path, &mut history);
        let written = tree.edit(&path.to_string_lossy(), "", |source| {
            *source = Source::from_text(text);
            Ok(())
        });
        if written.is_err() {
            history.iter().rev().for_each(restore);
            return written;
        }
    }
    Ok(())
}

fn remember<'a>(path: &'a Path, history: &mut Vec<Before<'a>>) {
    if let Ok(bytes) = fs::read(path) {
        history.push(Before::File(path, bytes));
    } else if path.symlink_metadata().is_err() {
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            remember(folder, history);
        }
        history.push(Before::Nothing(path));
    }
}

/// The error that led here is the one to report.
fn restore(before: &Before) {
    let _ = match before {
        Before::File(path, bytes) if fs::read(path).is_ok_and(|now| now == *bytes) => Ok(()),
        Before::File(path, bytes) => fs::write(path, bytes),
        Before::Nothing(path) => fs::remove_file(path).or_else(|_| fs::remove_dir(path)),
    };
}
