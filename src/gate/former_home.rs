//! Where a project that has moved lay at the base.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::Error;
use super::repository::Repository;
use crate::probe::process::Mirror;
use crate::project::survey::is_a_project;
use crate::run::Settings;
use crate::spec::config::Project;
use crate::spec::source::Source;
use crate::spec::sources::{self, SourceFile};

/// What today's sources have in common with the files of the same names in another folder.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    /// Other than headings and blank ones.
    lines: usize,
    files: usize,
}

/// The folder, in the copy, of the project that has left its place and is most like today's. For a
/// folder that is new, the only one that has left need not be like it.
pub fn find(
    repository: &Repository,
    commit: &str,
    mirror: &Mirror,
    present: &Settings,
    todays: &[SourceFile],
) -> Result<Option<PathBuf>, Error> {
    let mut folders = BTreeSet::new();
    for path in repository.touched_since(commit)? {
        let above = Path::new(&path).ancestors();
        folders.extend(above.map(|own| mirror.original.iter().chain(own).collect::<PathBuf>()));
    }
    let mut ranking = Vec::new();
    for folder in folders {
        let home = mirror.of(&folder);
        if !is_a_project(&home) {
            continue;
        }
        let likeness = likeness(&home, present, todays);
        if !is_a_project(&folder) || likeness.files > 0 && is_only_a_husk(&folder, present)? {
            ranking.push((likeness, home));
        }
    }
    if ranking.len() > 1 || mirror.of(&present.package).exists() {
        ranking.retain(|(likeness, _)| likeness.files > 0);
    }
    Ok(ranking.into_iter().max().map(|(_, home)| home))
}

/// Whether what stays of a project is a link to today's, or has no sources.
fn is_only_a_husk(folder: &Path, present: &Settings) -> Result<bool, Error> {
    let inside = present.project.root.strip_prefix(&present.package);
    let project = Project {
        root: folder.join(inside.unwrap_or(Path::new(""))),
        config: present.project.config.clone(),
    };
    Ok(folder.canonicalize()? == present.package || sources::find(&project)?.is_empty())
}

fn likeness(home: &Path, present: &Settings, todays: &[SourceFile]) -> Likeness {
    let mut likeness = Likeness::default();
    for file in todays {
        let path = present.project.root.join(&file.path);
        let Ok(inside) = path.strip_prefix(&present.package) else {
            continue;
        };
        if let (Ok(old), Ok(new)) = (Source::read(&home.join(inside)), Source::read(&path)) {
            let (old, new) = (old.text(), new.text());
            let mut known: HashSet<&str> = old.lines().collect();
            known.retain(|line| !line.trim().is_empty() && !line.starts_with('#'));
            likeness.lines += new.lines().filter(|line| known.contains(line)).count();
            likeness.files += 1;
        }
    }
    likeness
}
