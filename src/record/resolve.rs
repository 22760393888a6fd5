//! From a path, an ID, a number or a description to one UAT file.

use super::archive::{self, UAT};
use super::tree::Tree;
use super::{Error, file_name, wiki};
use crate::spec::config::Project;
use crate::spec::sources::{self, SourceFile};
use crate::spec::status::Status;
use crate::spec::{self, front_matter};

pub enum Resolved {
    Named(String),
    /// Nothing was named, or nothing matched.
    Picked(String),
    Archived(String),
    NonePending,
}

fn stem(path: &str) -> String {
    file_name(path).trim_end_matches(".md").to_lowercase()
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("uat-")
        .unwrap_or(text)
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Whether each word is in the file's name or title. Only a number has to be there whole.
fn is_described(tree: &Tree, path: &str, description: &str) -> bool {
    let title = tree
        .read(path)
        .ok()
        .and_then(|source| front_matter::value(&source.text(), "title"))
        .unwrap_or_default();
    let own = format!("{} {}", stem(path), title.to_lowercase());
    words(description).next().is_some()
        && words(description).all(|word| {
            words(&own).any(|own| own == word || number(word).is_none() && own.starts_with(word))
        })
}

fn matching(tree: &Tree, paths: &[String], wanted: &str) -> Vec<String> {
    let wanted = wanted.trim().to_lowercase();
    let bare = wanted.strip_prefix("uat-").unwrap_or(&wanted);
    let mut found = paths.to_vec();
    if let Ok(wanted) = bare.parse::<u64>() {
        found.retain(|path| number(&stem(path)) == Some(wanted));
    } else if paths.iter().any(|path| has_name(path, bare)) {
        found.retain(|path| has_name(path, bare));
    } else {
        found.retain(|path| is_described(tree, path, bare));
    }
    found
}

fn has_name(path: &str, name: &str) -> bool {
    stem(path).trim_start_matches("uat-") == name
}

pub fn resolve(project: &Project, tree: &Tree, wanted: Option<&str>) -> Result<Resolved, Error> {
    let mut active: Vec<String> = sources::find_patterns(project, &sources::DEFAULT_INCLUDE)
        .map_err(Error::discovery)?
        .into_iter()
        .map(|file| file.path)
        .collect();
    active.retain(|path| !sources::is_setup(path));
    active.sort_by_key(|path| (number(&stem(path)).unwrap_or(u64::MAX), path.clone()));
    let archived = tree.list(&format!("{UAT}/archive"));
    if let Some(mut wanted) = wanted {
        let is_bare_name = !wanted.contains('/')
            && !project.root.join(wanted).exists()
            && active
                .iter()
                .any(|path| path.ends_with(&format!("/{wanted}")));
        if is_bare_name {
            wanted = wanted.trim_end_matches(".md");
        }
        if wanted.ends_with(".md") || wanted.contains('/') {
            return by_path(project, &archived, wanted);
        }
        let mut paths = matching(tree, &active, wanted);
        if paths.len() > 1 {
            return Err(Error::Ambiguous {
                wanted: wanted.to_owned(),
                paths,
            });
        }
        if let Some(only) = paths.pop() {
            return Ok(Resolved::Named(only));
        }
        if let Some(moved) = matching(tree, &archived, wanted).into_iter().next() {
            return Ok(Resolved::Archived(moved));
        }
    }
    let pending = active
        .into_iter()
        .find(|path| is_pending(project, tree, path));
    Ok(pending.map_or(Resolved::NonePending, Resolved::Picked))
}

fn by_path(project: &Project, archived: &[String], wanted: &str) -> Result<Resolved, Error> {
    let files = match sources::named(project, &[wanted.into()]) {
        Ok(files) => files,
        Err(cause) => {
            return match archived.iter().find(|path| stem(path) == stem(wanted)) {
                Some(moved) if wanted.contains(UAT) => Ok(Resolved::Archived(moved.clone())),
                _ => Err(Error::discovery(cause)),
            };
        }
    };
    match files.as_slice() {
        [file] if archived.contains(&file.path) => Ok(Resolved::Archived(file.path.clone())),
        [file] => Ok(Resolved::Named(file.path.clone())),
        _ => Err(Error::NotOneFile {
            wanted: wanted.to_owned(),
        }),
    }
}

fn is_pending(project: &Project, tree: &Tree, path: &str) -> bool {
    let document = spec::read(&project.root, &SourceFile::new(path.to_owned()));
    match wiki::status(&document.text).as_deref() {
        Some("passed") => archive::was_cut_short(tree, path),
        Some(status) => matches!(status, "pending" | "in-progress"),
        None => document.items.iter().any(|item| {
            item.as_test().is_some() && matches!(item.status, Status::Pending | Status::Failed(_))
        }),
    }
}
