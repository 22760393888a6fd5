//! Which Markdown files hold criteria.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::config::Project;
use super::folders::Walk;
use super::name;
use super::paths::{comparable, portable};

pub const DEFAULT_INCLUDE: [&str; 2] = ["uat/**/*.md", "wiki/work/uat/*.md"];

#[derive(Debug, thiserror::Error)]
pub enum SourcesError {
    #[error("{} does not exist", .0.display())]
    Missing(PathBuf),
    #[error("bad pattern in the configuration: {0}")]
    BadPattern(globset::Error),
    #[error(
        "too many paths lead through linked folders to {0} to tell whether `include` takes it; \
         put the links under `exclude`, or start the pattern with a folder's own path"
    )]
    Tangled(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    /// Relative to the root, with `/` separators.
    pub path: String,
    /// The start of every trial name in the file.
    pub module: String,
    /// Whether a box counts even when no heading announces criteria.
    pub every_checkbox: bool,
    /// Whether it is the body of an issue.
    pub is_issue: bool,
}

impl SourceFile {
    pub fn new(path: String) -> Self {
        let every_checkbox = path.starts_with("uat/") || path.starts_with("wiki/work/uat/");
        Self {
            module: name::module(&path),
            every_checkbox,
            is_issue: false,
            path,
        }
    }
}

/// Whether the file's captured values serve every other file: `setup.md`, `_setup.md` or
/// `00-setup.md`.
pub fn is_setup(path: &str) -> bool {
    let name = last_part(path).trim_start_matches(|c: char| !c.is_alphabetic());
    name.eq_ignore_ascii_case("setup.md") || name.eq_ignore_ascii_case("set-up.md")
}

/// The project's `include` patterns, or the default ones.
pub fn patterns(project: &Project) -> Vec<&str> {
    match project.config.include.as_slice() {
        [] => DEFAULT_INCLUDE.to_vec(),
        own => own
            .iter()
            .map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'))
            .collect(),
    }
}

/// The part of a pattern before its first wildcard.
pub fn base(pattern: &str) -> String {
    let literal: Vec<&str> = pattern
        .split('/')
        .take_while(|part| !part.contains(['*', '?', '[', '{']))
        .collect();
    literal.join("/")
}

/// The configured sources, in path order.
pub fn find(project: &Project) -> Result<Vec<SourceFile>, SourcesError> {
    find_patterns(project, &patterns(project))
}

/// The configured `include` patterns that match no file.
pub fn idle_patterns(project: &Project) -> Result<Vec<&str>, SourcesError> {
    let mut idle = Vec::new();
    if project.config.include.is_empty() {
        return Ok(idle);
    }
    for pattern in patterns(project) {
        if find_patterns(project, &[pattern])?.is_empty() {
            idle.push(pattern);
        }
    }
    Ok(idle)
}

/// The files and folders that someone named, relative to the current directory or else to the root.
pub fn named(project: &Project, paths: &[PathBuf]) -> Result<Vec<SourceFile>, SourcesError> {
    let mut found = BTreeSet::new();
    for path in paths {
        let full = locate(&project.root, path);
        if !full.exists() {
            return Err(SourcesError::Missing(path.clone()));
        }
        let relative = relative(&project.root, &full);
        if full.is_dir() {
            found.extend(matching(
                project,
                &relative,
                None,
                names_archive(&relative),
            )?);
        } else {
            found.insert(relative);
        }
    }
    Ok(into_files(found))
}

fn locate(root: &Path, path: &Path) -> PathBuf {
    let from_root = root.join(path);
    let is_inside = |full: &Path| comparable(full).starts_with(comparable(root));
    match std::path::absolute(path) {
        Ok(full) if full.exists() && (is_inside(&full) || !from_root.exists()) => full,
        _ => from_root,
    }
}

/// Whether the sources hold archived files, which explains having no active ones.
pub fn has_archive(project: &Project) -> bool {
    patterns(project).iter().any(|pattern| {
        let mut files = Vec::new();
        walk(
            &project.root,
            &base(pattern),
            &holds_no_sources,
            &mut Vec::new(),
            &mut files,
        );
        files
            .iter()
            .any(|path| is_markdown(path) && names_archive(path) && !is_index(path))
    })
}

pub fn find_patterns(
    project: &Project,
    patterns: &[&str],
) -> Result<Vec<SourceFile>, SourcesError> {
    let mut found = BTreeSet::new();
    for pattern in patterns {
        let base = base(pattern);
        let glob = if base == *pattern {
            None
        } else {
            Some(matcher(pattern)?)
        };
        found.extend(matching(
            project,
            &base,
            glob.as_ref(),
            names_archive(pattern),
        )?);
    }
    Ok(into_files(found))
}

fn matching(
    project: &Project,
    base: &str,
    glob: Option<&Pattern>,
    archives: bool,
) -> Result<Vec<String>, SourcesError> {
    let is_excluded = excluded(project)?;
    let is_left_out = |path: &str| !archives && names_archive(path) || is_excluded(path);
    // In a tangle, a file must not be reached only by a path that is then left out.
    let is_skipped = |path: &str| holds_no_sources(last_part(path)) || is_left_out(path);
    let walk = Walk::new(&project.root, base, &is_skipped, &mut Vec::new());
    let (mut taken, mut others) = (Vec::new(), Vec::new());
    for path in walk.files {
        if is_left_out(&path) || path != base && (!is_markdown(&path) || is_index(&path)) {
            continue;
        }
        if path == base || glob.is_none_or(|glob| glob.matches(&path)) {
            taken.push(path);
        } else {
            others.push(path);
        }
    }
    if walk.is_tangled
        && matches!(glob, Some(Pattern::Glob(_)))
        && let Some(path) = may_have_matched(&project.root, base, &taken, others)
    {
        return Err(SourcesError::Tangled(path));
    }
    Ok(taken)
}

/// A file behind a link that was taken under none of its listed paths, and so might be under one
/// that was not listed.
fn may_have_matched(
    root: &Path,
    base: &str,
    taken: &[String],
    others: Vec<String>,
) -> Option<String> {
    let real_base = root.join(base).canonicalize().ok()?;
    let real = |path: &String| root.join(path).canonicalize().ok();
    let taken: HashSet<PathBuf> = taken.iter().filter_map(real).collect();
    others.into_iter().find(|path| {
        let direct = real_base.join(path[base.len()..].trim_start_matches('/'));
        real(path).is_some_and(|real| real != direct && !taken.contains(&real))
    })
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Says whether `exclude` names a path or one of its folders.
pub fn excluded(project: &Project) -> Result<impl Fn(&str) -> bool + use<>, SourcesError> {
    any_of(&project.config.exclude)
}

/// Says whether one of some patterns names a path or one of its folders.
pub fn any_of(patterns: &[String]) -> Result<impl Fn(&str) -> bool + use<>, SourcesError> {
    let patterns = patterns
        .iter()
        .map(|pattern| matcher(pattern.trim_start_matches("./").trim_end_matches('/')));
    let patterns: Vec<Pattern> = patterns.collect::<Result<_, _>>()?;
    Ok(move |path: &str| {
        patterns.iter().any(|pattern| {
            Path::new(path)
                .ancestors()
                .filter_map(Path::to_str)
                .any(|path| pattern.matches(path))
        })
    })
}

/// Every file below `path`, as paths relative to `root`, but for folders whose name is `skipped`.
pub fn walk(
    root: &Path,
    path: &str,
    skipped: &dyn Fn(&str) -> bool,
    open: &mut Vec<PathBuf>,
    files: &mut Vec<String>,
) {
    let is_skipped = |path: &str| skipped(last_part(path));
    files.append(&mut Walk::new(root, path, &is_skipped, open).files);
}

/// `.#name` is an editor's lock: a link that leads nowhere.
pub fn holds_no_sources(name: &str) -> bool {
    matches!(name, ".git" | "target" | "node_modules") || name.starts_with(".#")
}

/// The two commonest shapes need no regex, whose compilation would dominate a short debug run.
enum Pattern {
    Below(String),
    Within(String),
    Glob(GlobMatcher),
}

impl Pattern {
    fn matches(&self, path: &str) -> bool {
        match self {
            Self::Below(folder) => path.starts_with(folder) && is_markdown(path),
            Self::Within(folder) => {
                path.strip_prefix(folder)
                    .is_some_and(|name| !name.contains('/'))
                    && is_markdown(path)
            }
            Self::Glob(glob) => glob.is_match(path),
        }
    }
}

fn matcher(pattern: &str) -> Result<Pattern, SourcesError> {
    let folder = format!("{}/", base(pattern));
    Ok(match pattern.strip_prefix(&folder) {
        Some("**/*.md") => Pattern::Below(folder),
        Some("*.md") => Pattern::Within(folder),
        _ => {
            let glob = GlobBuilder::new(pattern)
                .literal_separator(true)
                .backslash_escape(true)
                .build();
            Pattern::Glob(glob.map_err(SourcesError::BadPattern)?.compile_matcher())
        }
    })
}

fn into_files(paths: BTreeSet<String>) -> Vec<SourceFile> {
    let mut files: Vec<SourceFile> = paths.into_iter().map(SourceFile::new).collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    for file in &files {
        *uses.entry(file.module.clone()).or_default() += 1;
    }
    for file in files.iter_mut().filter(|file| uses[&file.module] > 1) {
        file.module = name::disambiguate(&file.module, &file.path);
    }
    files
}

/// `full` relative to `root` where it lies inside, with `.` and `..` resolved and `/` separators.
pub fn relative(root: &Path, full: &Path) -> String {
    let root = &comparable(root);
    let mut clean = PathBuf::new();
    for part in comparable(full).components() {
        match part {
            Component::ParentDir => drop(clean.pop()),
            Component::CurDir => {}
            other => clean.push(other),
        }
    }
    let real = if clean.starts_with(root) {
        clean
    } else {
        comparable(&clean.canonicalize().unwrap_or(clean))
    };
    portable(real.strip_prefix(root).unwrap_or(&real))
}

pub fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        ["md", "markdown"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

pub fn is_index(path: &str) -> bool {
    path.rsplit('/')
        .next()
        .is_some_and(|name| name.eq_ignore_ascii_case("index.md"))
}

pub fn names_archive(path: &str) -> bool {
    path.split('/')
        .any(|part| matches!(part, "archive" | "archives" | "archived"))
}
