//! Where a project that has moved lay at the base.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::Error;
use super::repository::Repository;
use crate::probe::process::Mirror;
use crate::project::survey::is_a_project;
use crate::run::Settings;
use crate::spec::source::Source;
use crate::spec::sources;

/// The folder, in the copy, of a project that has gone from its place. Of several, it is the one
/// whose criteria are most like today's.
pub fn find(
    repository: &Repository,
    commit: &str,
    mirror: &Mirror,
    present: &Settings,
) -> Result<Option<PathBuf>, Error> {
    let mut folders = BTreeSet::new();
    for path in repository.touched_since(commit)? {
        let above = Path::new(&path).ancestors();
        folders.extend(above.map(|own| mirror.original.iter().chain(own).collect::<PathBuf>()));
    }
    let mut homes = Vec::new();
    for folder in folders {
        let is_a_link_to_it = folder.canonicalize().ok().as_ref() == Some(&present.package);
        if (is_a_link_to_it || !is_a_project(&folder)) && is_a_project(&mirror.of(&folder)) {
            homes.push(mirror.of(&folder));
        }
    }
    if homes.len() < 2 {
        return Ok(homes.pop());
    }
    let mut ranking = Vec::new();
    for home in homes {
        ranking.push((shared_lines(&home, present)?, home));
    }
    let best = ranking.into_iter().max().filter(|(shared, _)| *shared > 0);
    Ok(best.map(|(_, home)| home))
}

/// How many lines today's sources have in common with the same files in another folder.
fn shared_lines(home: &Path, present: &Settings) -> Result<usize, Error> {
    let text = |path: &Path| Source::read(path).map(|own| own.text()).unwrap_or_default();
    let mut count = 0;
    for file in sources::find(&present.project)? {
        let path = present.project.root.join(file.path);
        if let Ok(inside) = path.strip_prefix(&present.package) {
            let (old, new) = (text(&home.join(inside)), text(&path));
            let old: HashSet<&str> = old.lines().collect();
            count += new.lines().filter(|line| old.contains(line)).count();
        }
    }
    Ok(count)
}
