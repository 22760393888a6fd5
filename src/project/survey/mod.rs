//! Where a tree's criteria are, whatever the configuration says. Files are read, and nothing in
//! them is run.

pub mod files;
mod hint;
mod patterns;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::time::Instant;

pub use hint::{hint, include_line};
use patterns::Worth;

use crate::spec::config::{self, Project};
use crate::spec::sources::{self, SourceFile};
use crate::spec::{self, Body, Document};

/// In a tool's hidden folder, these hold what it writes specs from.
const TOOLING: [&str; 8] = [
    "templates",
    "issue_template",
    "pull_request_template",
    "pull_request_template.md",
    "agents",
    "commands",
    "prompts",
    "skills",
];

#[derive(Default)]
pub struct Survey {
    /// The files that yield a trial or define a step, in order.
    pub documents: Vec<Document>,
    /// The folders below the root that have a configuration of their own, and Markdown.
    pub other_projects: BTreeSet<String>,
    pub is_cut_short: bool,
    /// The other files that a pattern may take.
    others: BTreeMap<String, Worth>,
}

/// Files with criteria that one pattern takes.
pub struct Find {
    pub pattern: String,
    /// Their folder, or the one file.
    pub place: String,
    pub files: usize,
    pub criteria: usize,
}

impl Survey {
    pub fn of(project: &Project, deadline: Option<Instant>) -> Self {
        let mut survey = Self::default();
        let is_excluded = sources::excluded(project).ok();
        let mut paths = files::markdown(&project.root, deadline);
        paths.retain(|path| !is_tooling(path) && !is_excluded.as_ref().is_some_and(|is| is(path)));
        for path in in_turns(&paths) {
            if files::has_passed(deadline) {
                survey.others.insert(path.to_owned(), Worth::Harmless);
            } else if let Some(folder) = other_project(&project.root, path) {
                survey.other_projects.insert(folder.to_owned());
            } else {
                survey.add(spec::read(&project.root, &SourceFile::new(path.to_owned())));
            }
        }
        survey.is_cut_short = files::has_passed(deadline);
        survey.documents.sort_by(|a, b| a.path.cmp(&b.path));
        survey
    }

    fn add(&mut self, document: Document) {
        let mut bodies = document.items.iter().map(|item| &item.body);
        if document.is_idle() {
            self.others.insert(document.path, Worth::Idle);
        } else if !document.definitions.is_empty()
            || bodies.any(|body| !matches!(body, Body::Unreadable(_)))
        {
            self.documents.push(document);
        }
    }

    /// Patterns for the criteria that are not among `taken`, and for their steps.
    pub fn finds(&self, project: &Project, taken: &HashSet<String>) -> Vec<Find> {
        let is_excluded = sources::excluded(project).ok();
        let mut counts = BTreeMap::new();
        for Document { path, items, .. } in &self.documents {
            if !taken.contains(path) && !is_excluded.as_ref().is_some_and(|is| is(path)) {
                counts.insert(path.as_str(), items.len());
            }
        }
        if counts.values().all(|count| *count == 0) {
            return Vec::new();
        }
        let tops: BTreeSet<&str> = counts.keys().map(|path| top_folder(path)).collect();
        let mut finds = Vec::new();
        for top in tops {
            let within_reach = within_reach(project, top);
            let mut files: Vec<(&str, Worth)> = Vec::new();
            for path in within_reach
                .iter()
                .filter(|path| !counts.contains_key(path.as_str()))
            {
                let worth = match self.others.get(path) {
                    _ if taken.contains(path) => Worth::Harmless,
                    worth => worth.copied().unwrap_or(Worth::Barred),
                };
                files.push((path, worth));
            }
            let wanted = counts.keys().filter(|path| top_folder(path) == top);
            files.extend(wanted.map(|path| (*path, Worth::Wanted)));
            for (pattern, paths) in patterns::cover(&files) {
                finds.push(Find {
                    pattern,
                    place: common_place(&paths),
                    files: paths.len(),
                    criteria: paths.iter().map(|path| counts[path]).sum(),
                });
            }
        }
        finds
    }
}

/// All that a pattern in a top folder could take, which includes what git ignores.
fn within_reach(project: &Project, top: &str) -> Vec<String> {
    if top.is_empty() {
        let entries = project.root.read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        return names.filter(|name| sources::is_markdown(name)).collect();
    }
    let pattern = format!("{}/**/*.md", globset::escape(top));
    let files = sources::find_patterns(project, &[&pattern]).unwrap_or_default();
    files.into_iter().map(|file| file.path).collect()
}

fn top_folder(path: &str) -> &str {
    path.split_once('/').map_or("", |(top, _)| top)
}

/// One file of each top folder, then the next, so that a huge one cannot use up all the time.
fn in_turns(paths: &[String]) -> Vec<&str> {
    let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
    let mut turns = Vec::new();
    for path in paths {
        let turn = seen.entry(top_folder(path)).or_default();
        *turn += 1;
        turns.push((*turn, path.as_str()));
    }
    turns.sort_unstable();
    turns.into_iter().map(|(_, path)| path).collect()
}

/// Below `specs`, the same names are features.
fn is_tooling(path: &str) -> bool {
    let path = path.to_lowercase();
    let mut parts = path.split('/').take_while(|part| *part != "specs");
    path.starts_with('.') && parts.any(|part| TOOLING.contains(&part))
}

fn other_project<'a>(root: &Path, path: &'a str) -> Option<&'a str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.find(|folder| {
        let folder = root.join(folder);
        own_configuration(&folder).is_some() && Project::intended_root(&folder) != root
    })
}

fn configuration(folder: &Path) -> Option<&'static str> {
    let mut names = config::FILES.into_iter();
    names.find(|name| folder.join(name).exists())
}

/// The name of the `mdaccept.yaml` in a folder.
pub fn own_configuration(folder: &Path) -> Option<&'static str> {
    let mut names = config::FILES.into_iter();
    names.find(|name| !name.ends_with(".json") && folder.join(name).exists())
}

/// Whether a package's folder has a configuration or criteria of its own.
pub fn is_a_project(folder: &Path) -> bool {
    let usual = sources::DEFAULT_INCLUDE.map(sources::base);
    configuration(folder).is_some() || usual.iter().any(|name| folder.join(name).is_dir())
}

fn common_place(paths: &[&str]) -> String {
    let mut places = Path::new(paths[0]).ancestors();
    let place = places.find(|place| paths.iter().all(|path| Path::new(path).starts_with(place)));
    match place.and_then(Path::to_str) {
        Some(file) if paths.len() == 1 => file.to_owned(),
        Some("") | None => "./".into(),
        Some(folder) => format!("{folder}/"),
    }
}
