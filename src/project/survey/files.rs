//! The Markdown files that are a project's own.

use std::collections::VecDeque;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::spec::sources;

/// Folders that hold other people's files.
const VENDORED: [&str; 10] = [
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "bower_components",
    "site-packages",
    "venv",
    ".venv",
    ".cargo",
    "Pods",
];

/// Relative to `root`, in order. Outside a repository the search ends at the deadline.
pub fn markdown(root: &Path, deadline: Option<Instant>) -> Vec<String> {
    let mut paths = known_to_git(root);
    // A repository further up may ignore the whole folder.
    if paths.is_empty() && !root.join(".git").exists() {
        paths = walk(root, deadline);
    }
    paths.retain(|path| !path.split('/').any(is_foreign) && root.join(path).is_file());
    paths.sort();
    paths.dedup();
    paths
}

pub fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}

fn is_foreign(name: &str) -> bool {
    VENDORED.contains(&name) || sources::holds_no_sources(name) || sources::names_archive(name)
}

fn known_to_git(root: &Path) -> Vec<String> {
    let listed = Command::new("git")
        .args([
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ])
        .args(["--exclude=node_modules", "--exclude=target", "--"])
        .args([":(icase)*.md", ":(icase)*.markdown"])
        .current_dir(root)
        .stderr(Stdio::null())
        .output()
        .map(|done| done.stdout)
        .unwrap_or_default();
    String::from_utf8_lossy(&listed)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect()
}

/// Shallow folders come first, since the search may be cut short. No link is followed.
fn walk(root: &Path, deadline: Option<Instant>) -> Vec<String> {
    let is_ignored = ignored(root);
    let mut files = Vec::new();
    let mut folders = VecDeque::from([String::new()]);
    while let Some(folder) = folders.pop_front()
        && !has_passed(deadline)
    {
        for entry in root
            .join(&folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}{name}");
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !is_foreign(&name) && !is_ignored(&path) {
                    folders.push_back(path + "/");
                }
            } else if sources::is_markdown(&name) && !is_ignored(&path) {
                files.push(path);
            }
        }
    }
    files
}

/// What the root's `.gitignore` names, for a tree that is no repository yet.
fn ignored(root: &Path) -> impl Fn(&str) -> bool {
    let text = std::fs::read_to_string(root.join(".gitignore")).unwrap_or_default();
    let (mut named, mut kept) = (Vec::new(), Vec::new());
    for line in text.lines().map(str::trim) {
        match line.strip_prefix('!') {
            Some(rule) => kept.push(as_pattern(rule)),
            None if line.is_empty() || line.starts_with('#') => {}
            None => named.push(as_pattern(line)),
        }
    }
    let rules = sources::any_of(&named)
        .ok()
        .zip(sources::any_of(&kept).ok());
    move |path| {
        rules
            .as_ref()
            .is_some_and(|(is_named, is_kept)| is_named(path) && !is_kept(path))
    }
}

fn as_pattern(rule: &str) -> String {
    if rule.trim_end_matches('/').contains('/') {
        rule.trim_start_matches('/').to_owned()
    } else {
        format!("**/{rule}")
    }
}
