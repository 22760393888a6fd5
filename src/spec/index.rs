//! The build-time index, with which running one trial reads one file.
//!
//! It only chooses files. Their text is read when the tests run, so a stale index never gives a
//! stale verdict.

use std::path::{Path, PathBuf};

use super::config::{self, Choice, Project};
use super::paths::comparable;
use super::sources::{self, SourceFile};

/// A stamp line, then `module`, trial count and path for each file.
const FILES: &str = "mdaccept-files.tsv";
/// A line for each trial with its names, in the order of the files.
const NAMES: &str = "mdaccept-names.txt";
/// The path of each file that defines a step.
const STEPS: &str = "mdaccept-steps.txt";

/// Indexes the package's Markdown criteria, and tells cargo to watch them. Call it from `build.rs`.
///
/// It never fails the build: a malformed file becomes a failing trial, and bad configuration is
/// reported when the tests run.
///
/// ```no_run
/// // in build.rs
/// mdaccept::build::discover();
/// ```
pub fn discover() {
    println!("cargo:rerun-if-env-changed=MDACCEPT_ROOT");
    let (Some(package), Some(out)) = (path_in("CARGO_MANIFEST_DIR"), path_in("OUT_DIR")) else {
        return;
    };
    if write(&package, &out).is_none() {
        let _ = std::fs::remove_file(out.join(FILES));
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from)
}

/// cargo rebuilds every time for a path that is absent, and for one that holds its target folder.
fn watch(path: &Path, out: &Path) {
    if path.exists() && !out.starts_with(path) {
        println!("cargo:rerun-if-changed={}", path.display());
    }
}

fn write(package: &Path, out: &Path) -> Option<()> {
    // A profile is chosen when the tests run. If it changes the sources, the stamp shows that.
    let choice = Choice {
        root: Choice::of_variables().root,
        ..Choice::default()
    };
    let folder = choice.folder(package);
    for name in config::FILES {
        watch(&folder.join(name), out);
    }
    let project = Project::open(&folder, &choice).ok()?;
    let bases: Vec<PathBuf> = sources::patterns(&project)
        .iter()
        .map(|pattern| comparable(&project.root.join(sources::base(pattern))))
        .collect();
    for base in &bases {
        watch(base, out);
    }
    if bases.iter().any(|base| out.starts_with(base)) {
        return None;
    }
    let mut files = stamp(package, &project) + "\n";
    let mut names = String::new();
    let mut steps = String::new();
    for file in sources::find(&project).ok()? {
        if file.path.contains(['\n', '\t']) {
            return None;
        }
        let document = super::read(&project.root, &file);
        if !document.definitions.is_empty() {
            steps += &format!("{}\n", file.path);
        }
        let items = document.items;
        files += &format!("{}\t{}\t{}\n", file.module, items.len(), file.path);
        for item in items {
            names += &[&[item.name], &item.former_names[..]].concat().join("\t");
            names.push('\n');
        }
    }
    std::fs::write(out.join(NAMES), names)
        .and_then(|()| std::fs::write(out.join(STEPS), steps))
        .and_then(|()| std::fs::write(out.join(FILES), files))
        .ok()
}

/// What cargo cannot watch: the package, its configuration, and which sources are absent.
fn stamp(package: &Path, project: &Project) -> String {
    let sources: Vec<(&str, bool)> = sources::patterns(project)
        .into_iter()
        .map(|pattern| (pattern, project.root.join(sources::base(pattern)).exists()))
        .collect();
    format!(
        "1 {:?}",
        (package, &project.root, sources, &project.config.exclude)
    )
}

pub struct Index {
    folder: PathBuf,
    rows: String,
}

/// The files that a filter needs, and how many trials the others hold.
pub struct Narrowed {
    pub files: Vec<SourceFile>,
    pub others: usize,
}

impl Index {
    /// The index in `out`, unless it describes something else.
    pub fn open(out: &Path, package: &Path, project: &Project) -> Option<Self> {
        let text = std::fs::read_to_string(out.join(FILES)).ok()?;
        let (recorded, rows) = text.split_once('\n')?;
        (recorded == stamp(package, project)).then(|| Self {
            folder: out.to_owned(),
            rows: rows.to_owned(),
        })
    }

    pub fn files_with_steps(&self) -> Option<Vec<SourceFile>> {
        let paths = std::fs::read_to_string(self.folder.join(STEPS)).ok()?;
        Some(
            paths
                .lines()
                .map(|path| SourceFile::new(path.to_owned()))
                .collect(),
        )
    }

    /// The files that hold a trial which one of the filters selects, and any set-up file.
    pub fn narrow(&self, filters: &[String], exact: bool) -> Option<Narrowed> {
        let names = if exact {
            String::new()
        } else {
            std::fs::read_to_string(self.folder.join(NAMES)).ok()?
        };
        let mut names = names.lines();
        let mut narrowed = Narrowed {
            files: Vec::new(),
            others: 0,
        };
        for row in self.rows.lines() {
            let (module, rest) = row.split_once('\t')?;
            let (count, path) = rest.split_once('\t')?;
            let count = count.parse().ok()?;
            let wanted = if exact {
                filters.iter().any(|filter| filter.starts_with(module))
            } else {
                // Counting, unlike `any`, takes all of this file's names from the list.
                names
                    .by_ref()
                    .take(count)
                    .filter(|name| filters.iter().any(|filter| name.contains(filter)))
                    .count()
                    > 0
            };
            if wanted || sources::is_setup(path) {
                narrowed.files.push(SourceFile {
                    module: module.to_owned(),
                    ..SourceFile::new(path.to_owned())
                });
            } else {
                narrowed.others += count;
            }
        }
        Some(narrowed)
    }
}
