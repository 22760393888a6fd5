//! A few `include` patterns that take some files, and as little else as can be.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::spec::sources;

/// More patterns than this for one top folder are worse than some files that yield no trial.
const FEW: usize = 4;
/// Such as `.kiro/specs`. What lies deeper is usually one feature.
const USUAL_DEPTH: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    Wanted,
    /// Not read, or taken already.
    Harmless,
    /// It yields no trial, and so a warning.
    Idle,
    /// Ignored, vendored or unreadable. No pattern may take it.
    Barred,
}

/// What a pattern says of a file's name, from the most general.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name<'a> {
    Any,
    /// `-PLAN.md`.
    Ending(&'a str),
    Same(&'a str),
    /// One file.
    Path(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pattern<'a> {
    folder: &'a str,
    name: Name<'a>,
}

#[derive(Default)]
struct Catch<'a> {
    wanted: Vec<&'a str>,
    idle: usize,
    is_barred: bool,
}

/// The patterns for the files of one top folder, each with the wanted files that it adds.
pub fn cover<'a>(files: &[(&'a str, Worth)]) -> Vec<(String, Vec<&'a str>)> {
    let mut catches: BTreeMap<Pattern, Catch> = BTreeMap::new();
    for &(path, worth) in files {
        for pattern in fitting(path) {
            let catch = catches.entry(pattern).or_default();
            match worth {
                Worth::Wanted => catch.wanted.push(path),
                Worth::Harmless => {}
                Worth::Idle => catch.idle += 1,
                Worth::Barred => catch.is_barred = true,
            }
        }
    }
    catches.retain(|pattern, catch| !catch.is_barred && catch.wanted.len() >= pattern.least());
    let mut chosen = Vec::new();
    // How many idle files a pattern may take for each hundred wanted ones.
    for tolerance in [0, 25, 100, usize::MAX] {
        chosen = choose(&catches, tolerance);
        if chosen.len() <= FEW {
            break;
        }
    }
    chosen.sort();
    chosen
}

fn fitting(path: &str) -> Vec<Pattern<'_>> {
    let (own_folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut patterns = Vec::new();
    let mut add = |folder, name| patterns.push(Pattern { folder, name });
    add(own_folder, Name::Path(path));
    if sources::is_index(path) {
        return patterns;
    }
    if own_folder.is_empty() {
        add("", Name::Any);
    }
    for (end, _) in path.match_indices('/') {
        let folder = &path[..end];
        // The next feature will have another number.
        if folder
            .rsplit_once('/')
            .is_some_and(|(_, last)| is_numbered(last))
        {
            break;
        }
        add(folder, Name::Any);
        add(folder, Name::Same(name));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if let Some(at) = stem.rfind(['-', '_', '.']) {
            add(folder, Name::Ending(&name[at..]));
        }
    }
    patterns
}

fn is_numbered(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}

/// Takes the pattern that adds the most files, until none adds any.
fn choose<'a>(
    catches: &BTreeMap<Pattern, Catch<'a>>,
    tolerance: usize,
) -> Vec<(String, Vec<&'a str>)> {
    let mut queue = BTreeSet::new();
    for (pattern, catch) in catches {
        if catch.idle * 100 <= catch.wanted.len().saturating_mul(tolerance) {
            let rank = (catch.idle, pattern.rank(&catch.wanted));
            queue.insert((Reverse(catch.wanted.len()), rank, pattern));
        }
    }
    let mut taken = BTreeSet::new();
    let mut chosen = Vec::new();
    while let Some((Reverse(count), rank, pattern)) = queue.pop_first() {
        let mut added = catches[pattern].wanted.clone();
        added.retain(|path| !taken.contains(path));
        if added.len() == count {
            taken.extend(added.iter().copied());
            chosen.push((pattern.text(), added));
        } else if !added.is_empty() {
            queue.insert((Reverse(added.len()), rank, pattern));
        }
    }
    chosen
}

impl Pattern<'_> {
    /// The fewest wanted files for which it is worth writing.
    fn least(&self) -> usize {
        match self.name {
            Name::Any if self.folder.is_empty() => FEW + 1,
            Name::Ending(_) => 2,
            _ => 1,
        }
    }

    /// Among patterns that take the same files, the lowest is the likeliest to take the next one.
    fn rank(&self, wanted: &[&str]) -> (u8, usize) {
        let is_flat = wanted.iter().all(|path| {
            path.rsplit_once('/')
                .is_some_and(|(own, _)| own == self.folder)
        });
        let generality = match self.name {
            Name::Any => 0,
            Name::Same(_) if !is_flat => 1,
            Name::Ending(_) => 2,
            Name::Path(_) => 3,
            Name::Same(_) => 4,
        };
        let depth = self.folder.split('/').count();
        (generality, depth.abs_diff(USUAL_DEPTH))
    }

    fn text(&self) -> String {
        let folder = globset::escape(self.folder);
        match self.name {
            Name::Any if folder.is_empty() => "*.md".into(),
            Name::Any => format!("{folder}/**/*.md"),
            Name::Ending(ending) => format!("{folder}/**/*{}", globset::escape(ending)),
            Name::Same(name) => format!("{folder}/**/{}", globset::escape(name)),
            Name::Path(path) => globset::escape(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `-` marks an idle file, and `!` a barred one.
    fn patterns(files: &str) -> String {
        let files: Vec<(&str, Worth)> = files
            .split_whitespace()
            .map(|file| match file.split_at(1) {
                ("-", path) => (path, Worth::Idle),
                ("!", path) => (path, Worth::Barred),
                _ => (file, Worth::Wanted),
            })
            .collect();
        let patterns: Vec<String> = cover(&files).into_iter().map(|own| own.0).collect();
        patterns.join(" ")
    }

    #[test]
    fn patterns_are_general_and_leave_other_files_out() {
        for (files, wanted) in [
            ("s/001-a/spec.md", "s/**/*.md"),
            ("s/001-a/spec.md -s/001-a/plan.md", "s/**/spec.md"),
            (".k/s/a/req.md -.k/s/a/design.md", ".k/s/**/req.md"),
            (
                "p/1/1-PLAN.md p/2/2-PLAN.md -p/1/1-LOG.md",
                "p/**/*-PLAN.md",
            ),
            ("d/qa/a.md d/qa/b.md -d/guide.md", "d/qa/**/*.md"),
            ("d/a.md -d/b.md", "d/a.md"),
            ("d/a/x.md d/a/y.md !d/vendor/x.md", "d/a/**/*.md"),
            ("d/a.md d/b.md d/c.md d/d.md d/e.md -d/f.md", "d/**/*.md"),
            ("d/index.md d/a.md", "d/**/*.md d/index.md"),
            ("A.md -README.md", "A.md"),
        ] {
            assert_eq!(patterns(files), wanted, "{files}");
        }
    }
}
