//! From a path, an ID, a number or a description to one UAT file.

use super::archive::{self, UAT};
use super::tree::Tree;
use super::wiki;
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
    path.rsplit('/')
        .next()
        .unwrap_or(path)
        .trim_end_matches(".md")
        .to_lowercase()
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("uat-")
        .unwrap_or(text)
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

fn matching<'a>(tree: &Tree, paths: &'a [String], wanted: &str) -> Vec<&'a String> {
    let wanted = wanted.trim().to_lowercase();
    let bare = wanted.strip_prefix("uat-").unwrap_or(&wanted);
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let is_exact = |path: &&String| match bare.parse::<u64>() {
        Ok(wanted) => number(&stem(path)) == Some(wanted),
        Err(_) => stem(path).trim_start_matches("uat-") == bare,
    };
    let is_described = |path: &&String| {
        let title = tree
            .read(path)
            .ok()
            .and_then(|source| front_matter::value(&source.text(), "title"))
            .unwrap_or_default();
        let own = words(&format!("{} {}", stem(path), title.to_lowercase()));
        !words(bare).is_empty()
            && words(bare).iter().all(|word| {
                own.iter()
                    .any(|own| own == word || number(word).is_none() && own.starts_with(word))
            })
    };
    let exact: Vec<&String> = paths.iter().filter(is_exact).collect();
    if exact.is_empty() && bare.parse::<u64>().is_err() {
        paths.iter().filter(is_described).collect()
    } else {
        exact
    }
}

pub fn resolve(project: &Project, tree: &Tree, wanted: Option<&str>) -> Result<Resolved, String> {
    let mut active: Vec<String> = sources::find_patterns(project, &sources::DEFAULT_INCLUDE)?
        .into_iter()
        .map(|file| file.path)
        .collect();
    active.retain(|path| !sources::is_setup(path));
    active.sort_by_key(|path| (number(&stem(path)).unwrap_or(u64::MAX), path.clone()));
    let archived = tree.list(&format!("{UAT}/archive"));
    if let Some(wanted) = wanted {
        let is_bare_name = !project.root.join(wanted).exists()
            && active
                .iter()
                .any(|path| path.ends_with(&format!("/{wanted}")));
        let wanted = if is_bare_name && !wanted.contains('/') {
            wanted.trim_end_matches(".md")
        } else {
            wanted
        };
        if wanted.ends_with(".md") || wanted.contains('/') {
            let moved = archived
                .iter()
                .find(|path| stem(path) == stem(wanted) && wanted.contains(UAT));
            return match (sources::named(project, &[wanted.into()]).as_deref(), moved) {
                (Ok([file]), _) if archived.contains(&file.path) => {
                    Ok(Resolved::Archived(file.path.clone()))
                }
                (Ok([file]), _) => Ok(Resolved::Named(file.path.clone())),
                (Ok(_), _) => Err(format!("{wanted} is not one file")),
                (Err(_), Some(moved)) => Ok(Resolved::Archived(moved.clone())),
                (Err(cause), None) => Err(cause.clone()),
            };
        }
        match (
            matching(tree, &active, wanted).as_slice(),
            matching(tree, &archived, wanted).as_slice(),
        ) {
            ([only], _) => return Ok(Resolved::Named((*only).clone())),
            ([], [moved, ..]) => return Ok(Resolved::Archived((*moved).clone())),
            ([], []) => {}
            (several, _) => {
                return Err(format!(
                    "`{wanted}` is ambiguous; it could be:{}",
                    several
                        .iter()
                        .map(|path| format!("\n  {path}"))
                        .collect::<String>()
                ));
            }
        }
    }
    let is_pending = |path: &&String| {
        let document = spec::read(&project.root, &SourceFile::new((*path).clone()));
        let has_open_test = || {
            document.items.iter().any(|item| {
                item.as_test().is_some()
                    && matches!(item.status, Status::Pending | Status::Failed(_))
            })
        };
        match wiki::status(&document.text).as_deref() {
            Some("passed") => archive::was_cut_short(tree, path),
            Some(status) => matches!(status, "pending" | "in-progress"),
            None => has_open_test(),
        }
    };
    Ok(active
        .iter()
        .find(is_pending)
        .map_or(Resolved::NonePending, |path| Resolved::Picked(path.clone())))
}
