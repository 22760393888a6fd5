//! What the copy of the old code lacks: new tests, scripts, tasks and fixtures, and what git
//! ignores. A check that fails for want of one says nothing of the old code.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::gate::repository::Listing;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Check};
use crate::plan::shell::{Stage, Syntax};
use crate::probe::process::Mirror;

/// Folders that hold what tests are given, and no code of the product.
const FIXTURES: [&str; 4] = ["fixtures", "__fixtures__", "testdata", "test-data"];
/// How Node, Python and Ruby say that a dependency is not installed.
const NO_MODULE: [&str; 4] = [
    "Cannot find module",
    "Cannot find package",
    "No module named",
    "cannot load such file",
];

pub struct Novelties<'a> {
    mirror: &'a Mirror,
    root: &'a Path,
    /// New files and folders, and changed fixtures, in the working tree.
    paths: HashSet<PathBuf>,
    ignored: &'a HashSet<PathBuf>,
}

impl<'a> Novelties<'a> {
    /// `mirror` is the copy of the old code, before anything has run in it.
    pub fn new(listing: &'a Listing, mirror: &'a Mirror, root: &'a Path) -> Self {
        let all = listing.files.iter().flat_map(|file| file.ancestors());
        let new = all.filter(|path| mirror.copy.join(path).symlink_metadata().is_err());
        let mut paths: HashSet<PathBuf> = new.map(|path| mirror.original.join(path)).collect();
        for path in listing.files.iter().filter(|path| is_a_fixture(path)) {
            let [old, new] = [&mirror.copy, &mirror.original].map(|top| top.join(path));
            if std::fs::read(old).ok() != std::fs::read(&new).ok() {
                paths.insert(new);
            }
        }
        Self {
            mirror,
            root,
            paths,
            ignored: &listing.ignored,
        }
    }

    /// The line of some output that says that a module, or a path that git ignores, is not there.
    pub fn complaint_in<'t>(&self, output: &'t str) -> Option<&'t str> {
        let names = self
            .ignored
            .iter()
            .filter_map(|path| path.file_name()?.to_str());
        let names: HashSet<&str> = names.collect();
        let lacks_a_path = |line: &str| {
            let mut words = line.split(|c: char| c.is_whitespace() || "/'\"`:".contains(c));
            line.to_lowercase().contains("no such file") && words.any(|word| names.contains(word))
        };
        let mut lines = output.lines().map(str::trim);
        lines.find(|line| NO_MODULE.iter().any(|words| line.contains(words)) || lacks_a_path(line))
    }

    pub fn used_by(&self, plan: &Plan) -> Option<String> {
        plan.all_checks().find_map(|check| self.used_in(check))
    }

    fn used_in(&self, check: &Check) -> Option<String> {
        let mut folders = vec![self.root.to_owned()];
        let mut text = match &check.action {
            Action::Http(request) if request.upload.is_some() => request.as_curl(&request.url),
            Action::Visit(_) => check.action.to_string(),
            Action::Shell(script) => {
                let syntax = Syntax::parse(&script.source).ok()?;
                let stages = syntax.all_stages();
                // That a file is new is just what such a command is there to show.
                if stages.iter().all(|stage| only_reads(stage)) {
                    return None;
                }
                folders[0].push(&script.folder);
                for stage in stages {
                    let folder = &folders[folders.len() - 1];
                    if let Some(name) = self.named_by(stage, folder) {
                        return Some(name.to_owned());
                    }
                    if let ["cd", path] = stage.call()[..] {
                        folders.push(folder.join(path));
                    }
                }
                check.action.to_string()
            }
            _ => String::new(),
        };
        for likeness in check.likenesses() {
            text += &format!(" {}", likeness.file);
        }
        // As in `--file=a.csv`, `tests/a.py::test_b` and `fixtures/*.csv`.
        let mut words = text.split(|c: char| c.is_whitespace() || "'\"`=:@<>()|;&,*".contains(c));
        let is_new = |word: &&str| {
            let mut paths = folders
                .iter()
                .filter_map(|folder| folder.join(word).canonicalize().ok());
            !word.is_empty() && paths.any(|path| self.paths.contains(&path))
        };
        words.find(is_new).map(str::to_owned)
    }

    /// A new file, task, module or target among a command's words.
    fn named_by<'s>(&self, stage: &'s Stage, folder: &Path) -> Option<&'s str> {
        let call = stage.call();
        let [old, new] =
            [&self.mirror.of(folder), folder].map(|folder| tasks_of(stage.program(), folder));
        let found = call.windows(2).find(|pair| {
            let word = pair[1];
            let path = match pair[0] {
                "-m" => format!("{}.py", word.replace('.', "/")),
                "--example" => format!("examples/{word}.rs"),
                "--bin" => format!("src/bin/{word}.rs"),
                _ => word.to_owned(),
            };
            self.paths.contains(&folder.join(path)) || defines(&new, word) && !defines(&old, word)
        });
        found.map(|pair| pair[1])
    }
}

fn is_a_fixture(path: &Path) -> bool {
    path.iter()
        .any(|name| FIXTURES.iter().any(|own| name == *own))
}

/// The text of the file from which a program takes its tasks. Empty if it has none.
fn tasks_of(program: &str, folder: &Path) -> String {
    let name = match program {
        "npm" | "pnpm" | "yarn" | "bun" => "package.json",
        "make" => "Makefile",
        "just" => "justfile",
        _ => return String::new(),
    };
    std::fs::read_to_string(folder.join(name)).unwrap_or_default()
}

/// Whether a `package.json`, a Makefile or a justfile has a task.
fn defines(text: &str, task: &str) -> bool {
    let mut keys = text.split([' ', '\n', '{', ',']);
    keys.any(|key| key.replace('"', "").starts_with(&format!("{task}:")))
}

fn only_reads(stage: &Stage) -> bool {
    stage.runner().is_none() && stage.surely_only_looks() || stage.program() == "cd"
}
