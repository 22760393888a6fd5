//! The binaries that a command may run.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::Build;
use crate::plan::shell::{self, Syntax};
use crate::probe::decode;
use crate::probe::process::Environment;

const LARGEST_SCRIPT: u64 = 256 << 10;
/// The files in which a task runner finds its commands.
const TASK_FILES: [(&str, &str); 5] = [
    ("make", "Makefile"),
    ("just", "justfile"),
    ("npm", "package.json"),
    ("pnpm", "package.json"),
    ("yarn", "package.json"),
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binary {
    /// A target of the workspace, which cargo can build.
    Known {
        name: String,
        /// `bin` or `example`.
        kind: &'static str,
        profile: String,
    },
    /// One that cargo once built in a place where it does not build now.
    Left(PathBuf),
}

/// What a command and the scripts that it names hold.
#[derive(Default)]
struct Reading {
    programs: BTreeSet<String>,
    /// Those in which a program may be looked for, by `cd` or `PATH`.
    folders: BTreeSet<PathBuf>,
    scripts: BTreeSet<PathBuf>,
    /// Whether it starts something that could start anything.
    is_open: bool,
}

impl Build {
    /// Those that it names, and any that would be out of date if it called them unseen.
    pub fn named_in(
        &self,
        command: &str,
        folder: &Path,
        environment: &Environment,
    ) -> BTreeSet<Binary> {
        let mut named = BTreeSet::new();
        if self.workspace.is_none() && !self.target.exists() {
            return named;
        }
        let mut reading = Reading::default();
        reading.folders.insert(folder.to_owned());
        reading.read(command, &|program| self.makes(program));
        for word in &reading.programs {
            named.extend(self.on_path(word));
            for folder in &reading.folders {
                named.extend(self.at(&joined(folder, word)));
            }
        }
        let packages: Vec<&str> = named
            .iter()
            .filter_map(|binary| self.package_of(binary))
            .collect();
        for (member, target) in self
            .workspace
            .iter()
            .flat_map(|workspace| workspace.targets("bin"))
        {
            // A binary may start another of its package.
            let is_within_reach = reading.is_open || packages.contains(&member.name.as_str());
            if is_within_reach && environment.find(&target.name).is_some() {
                named.extend(self.on_path(&target.name));
            }
        }
        named
    }

    pub fn on_path(&self, name: &str) -> Option<Binary> {
        if self.target_of("bin", name).is_some() {
            return Some(Binary::Known {
                name: name.to_owned(),
                kind: "bin",
                profile: self.profile.clone(),
            });
        }
        left_by_cargo(&self.binaries().join(name)).filter(|_| !name.contains('/'))
    }

    fn at(&self, path: &Path) -> Option<Binary> {
        let own = self.target.join(self.triple.as_deref().unwrap_or_default());
        let inside = path.strip_prefix(&own).ok().and_then(Path::to_str);
        let (profile, kind, name) =
            match inside.unwrap_or_default().split('/').collect::<Vec<_>>()[..] {
                [profile, "examples", name] => (profile, "example", name),
                [profile, name] => (profile, "bin", name),
                _ => return left_by_cargo(path),
            };
        let is_profile = matches!(profile, "debug" | "release")
            || own.join(profile).join(".cargo-lock").exists();
        if !is_profile || self.target_of(kind, name).is_none() {
            return left_by_cargo(path);
        }
        Some(Binary::Known {
            name: name.to_owned(),
            kind,
            profile: profile.to_owned(),
        })
    }

    fn package_of(&self, binary: &Binary) -> Option<&str> {
        let Binary::Known { name, kind, .. } = binary else {
            return None;
        };
        Some(&self.target_of(kind, name)?.0.name)
    }
}

/// Without `..`, even if the path does not exist yet.
fn joined(folder: &Path, word: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for part in Path::new(word).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            other => path.push(other),
        }
    }
    path
}

/// cargo leaves a list of sources beside what it builds.
fn left_by_cargo(path: &Path) -> Option<Binary> {
    let is_one = path.extension().is_none() && path.is_file() && path.with_extension("d").is_file();
    is_one.then(|| Binary::Left(path.to_owned()))
}

impl Reading {
    fn read(&mut self, text: &str, is_built: &dyn Fn(&str) -> bool) {
        let syntax = Syntax::parse(text);
        let programs: Vec<&str> = match &syntax {
            Ok(syntax) => syntax.programs(),
            Err(_) => shell::names(text).collect(),
        };
        self.is_open |= syntax.iter().any(|syntax| syntax.starts_any(is_built));
        for word in shell::names(text).filter(|word| !word.starts_with('/')) {
            let found = self.folders.iter().map(|folder| joined(folder, word));
            let found: Vec<PathBuf> = found
                .filter(|path| path.is_dir() || path.ends_with("target/release"))
                .collect();
            // In a script, such words would lead on through the whole tree.
            if self.scripts.is_empty() || word.contains("target") {
                self.folders.extend(found);
            }
        }
        let mut scripts = Vec::new();
        for word in programs {
            let tasks = TASK_FILES.iter().find(|(runner, _)| *runner == word);
            for folder in &self.folders {
                scripts.push((
                    folder.join(tasks.map_or(word, |(_, file)| file)),
                    tasks.is_some(),
                ));
            }
            self.programs.insert(word.to_owned());
        }
        for (path, holds_tasks) in scripts {
            if let Some(text) = script_text(&path, holds_tasks)
                && self.scripts.insert(path.canonicalize().unwrap_or(path))
            {
                self.is_open = true;
                self.read(&text, is_built);
            }
        }
    }
}

fn script_text(path: &Path, holds_tasks: bool) -> Option<String> {
    let file = path.metadata().ok()?;
    if !file.is_file() || file.len() > LARGEST_SCRIPT {
        return None;
    }
    let bytes = std::fs::read(path).ok()?;
    let is_script =
        holds_tasks || bytes.starts_with(b"#!") || path.extension().is_some_and(|end| end == "sh");
    if !is_script {
        return None;
    }
    let text = decode(&bytes, None);
    // Of a file of tasks only the paths count: its other words name every package and target.
    if holds_tasks {
        let paths: Vec<&str> = shell::names(&text)
            .filter(|word| word.contains("target/"))
            .collect();
        return Some(paths.join("\n"));
    }
    Some(text)
}
