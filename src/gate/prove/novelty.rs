//! Tests, scripts, tasks and fixtures that a change has added. A check that fails for want of one
//! says nothing of the old code.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::gate::repository::Listing;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Check};
use crate::plan::shell::{Stage, Syntax};
use crate::probe::process::Mirror;

pub struct Novelties<'a> {
    mirror: &'a Mirror,
    root: &'a Path,
    /// New files and folders, in the working tree.
    paths: HashSet<PathBuf>,
    /// The names of those files without their endings, as a test runner or Python is given them.
    stems: HashSet<String>,
}

impl<'a> Novelties<'a> {
    /// `mirror` is the copy of the old code, before anything has run in it.
    pub fn new(listing: &Listing, mirror: &'a Mirror, root: &'a Path) -> Self {
        let is_new = |path: &&Path| mirror.copy.join(path).symlink_metadata().is_err();
        let (mut paths, mut stems) = (HashSet::new(), HashSet::new());
        for file in listing.files.iter().map(PathBuf::as_path).filter(is_new) {
            paths.extend(
                file.ancestors()
                    .filter(is_new)
                    .map(|path| mirror.original.join(path)),
            );
            stems.extend(
                file.file_stem()
                    .map(|stem| stem.to_string_lossy().into_owned()),
            );
        }
        Self {
            mirror,
            root,
            paths,
            stems,
        }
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

    /// A new task, module or test target, which a command names without a path.
    fn named_by<'s>(&self, stage: &'s Stage, folder: &Path) -> Option<&'s str> {
        let call = stage.call();
        let task = match call[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run", task, ..] => Some(("package.json", task)),
            ["make", task, ..] => Some(("Makefile", task)),
            ["just", task, ..] => Some(("justfile", task)),
            _ => None,
        };
        if let Some((file, task)) = task.filter(|(_, task)| !task.starts_with('-')) {
            let old =
                std::fs::read_to_string(self.mirror.of(folder).join(file)).unwrap_or_default();
            let mut names = old.split(|c: char| c.is_whitespace() || c == '"');
            return Some(task).filter(|_| !names.any(|name| name.trim_end_matches(':') == task));
        }
        let is_new = |word: &str| word.split('.').any(|part| self.stems.contains(part));
        let is_a_target = |option: &str| {
            stage.runner().is_some() || matches!(option, "-m" | "--example" | "--bin")
        };
        let pair = call
            .windows(2)
            .skip(1)
            .find(|pair| is_a_target(pair[0]) && is_new(pair[1]));
        pair.map(|pair| pair[1])
    }
}

fn only_reads(stage: &Stage) -> bool {
    stage.runner().is_none() && stage.only_looks() || stage.program() == "cd"
}
