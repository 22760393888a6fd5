//! Markers across a workspace. Its members may have criteria of their own, with the same IDs as
//! ours, and a test of one of those is no evidence for us.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Key, Marker, keys};
use crate::probe::code;
use crate::project::survey::{self, files};
use crate::project::workspace::{Workspace, path_between};
use crate::spec::config::Project;
use crate::spec::{self, sources, sources::SourceFile};

/// The real paths of the files with a criterion that each key fits.
type Claims = HashMap<Key, Vec<PathBuf>>;

#[derive(Default)]
pub struct Members {
    top: PathBuf,
    pub all: Vec<Member>,
    /// Of the workspace's Markdown outside our root.
    elsewhere: OnceLock<Claims>,
}

pub struct Member {
    pub folder: PathBuf,
    /// Whether it has a configuration or criteria of its own, with another root than ours.
    is_apart: bool,
    claims: OnceLock<Claims>,
}

impl Members {
    pub fn of(workspace: &Workspace, project: &Project, package: &Path) -> Self {
        let mut all = Vec::new();
        for member in workspace.members() {
            let folder = real(member.folder());
            let is_apart = folder != real(package)
                && folder != project.root
                && survey::is_a_project(&folder)
                && Project::load(&folder, None).map_or(true, |own| own.root != project.root);
            all.push(Member {
                folder,
                is_apart,
                claims: OnceLock::new(),
            });
        }
        Self {
            top: workspace.top(),
            all,
            elsewhere: OnceLock::new(),
        }
    }

    /// The position of the member whose code a file is.
    pub fn owner(&self, file: &Path) -> Option<usize> {
        let mut folders = file.ancestors();
        let package = folders.find(|folder| folder.join("Cargo.toml").is_file())?;
        self.all.iter().position(|member| member.folder == package)
    }

    pub fn are_all_ours(&self, project: &Project) -> bool {
        self.top.starts_with(&project.root)
    }

    /// What is left of a place that starts with the root's own folder, as `crates/shop/uat` does.
    pub fn within_root<'a>(&self, project: &Project, place: &'a str) -> Option<&'a str> {
        let inside = project.root.strip_prefix(&self.top).ok()?;
        let parts: Vec<_> = inside.iter().collect();
        let place = Path::new(place.trim_start_matches("../").trim_start_matches("./"));
        (0..parts.len()).find_map(|first| {
            let folder: PathBuf = parts[first..].iter().collect();
            place.strip_prefix(folder).ok()?.to_str()
        })
    }

    /// Whether a marker may mean a criterion in one of `files`, by their paths from the root.
    pub fn allow(&self, project: &Project, marker: &Marker, files: &[&str]) -> bool {
        let Some(member) = marker.member.map(|position| &self.all[position]) else {
            return true;
        };
        if marker.names_issue() {
            return true;
        }
        let key = &marker.written_key;
        let mut rivals = None;
        if member.is_apart {
            rivals = member.claims.get_or_init(|| member.read()).get(key);
        }
        if rivals.is_none() && marker.is_distant && !marker.names_root {
            if member.is_apart {
                return false;
            }
            rivals = self.elsewhere.get_or_init(|| self.read(project)).get(key);
        }
        rivals.is_none_or(|rivals| {
            let mut ours = files.iter().map(|file| real(&project.root.join(file)));
            ours.any(|file| rivals.contains(&file))
        })
    }

    fn read(&self, project: &Project) -> Claims {
        let members = self.all.iter().map(|member| &member.folder);
        let outside = members.filter(|folder| !folder.starts_with(&self.top));
        let mut paths = HashSet::new();
        for folder in outside.chain([&self.top]) {
            if !folder.starts_with(&project.root) {
                let found = files::markdown(folder, None);
                paths.extend(found.iter().map(|path| folder.join(path)));
            }
        }
        // These count even if git ignores them.
        for member in self.all.iter().filter(|member| member.is_apart) {
            paths.extend(sources_of(&member.folder));
        }
        paths.extend(sources_of(&self.top));
        paths.retain(|path| !path.starts_with(&project.root));
        claims(&self.top, paths)
    }
}

impl Member {
    /// Whether a search of `folder` for code comes by it.
    pub fn is_reached_from(&self, folder: &Path) -> bool {
        self.folder.strip_prefix(folder).is_ok_and(|inside| {
            let mut names = inside.iter();
            !names.any(|name| code::is_foreign(&name.to_string_lossy()))
        })
    }

    fn read(&self) -> Claims {
        claims(&self.folder, sources_of(&self.folder))
    }
}

fn sources_of(folder: &Path) -> Vec<PathBuf> {
    // A mistake in its configuration must not hand its markers to us.
    let project = Project::load(folder, None).ok();
    let found = project.as_ref().and_then(|own| sources::find(own).ok());
    match project.zip(found) {
        Some((project, found)) => found
            .iter()
            .map(|file| project.root.join(&file.path))
            .collect(),
        None => {
            let found = files::markdown(folder, None);
            found.iter().map(|path| folder.join(path)).collect()
        }
    }
}

fn claims(folder: &Path, files: impl IntoIterator<Item = PathBuf>) -> Claims {
    let mut claims = Claims::new();
    for file in files {
        let source = SourceFile {
            every_checkbox: true,
            ..SourceFile::new(path_between(folder, &file))
        };
        let file = real(&file);
        let document = spec::read(folder, &source);
        for id in document.items.iter().filter_map(|item| item.id.as_ref()) {
            for key in keys(&source.path, id) {
                claims.entry(key).or_default().push(file.clone());
            }
        }
    }
    claims
}

pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
