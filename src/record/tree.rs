//! The project's files, changed atomically and under a lock or, in a dry run, only in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Error;
use crate::os;
use crate::probe::process::Environment;
use crate::spec::source::Source;

pub struct Tree<'a> {
    environment: &'a Environment,
    /// In a dry run: each file as it would be, by the path that it has now.
    pretend: Option<BTreeMap<String, Source>>,
    moves: Vec<(String, String)>,
    held: Option<File>,
    /// How many more changes succeed.
    #[cfg(test)]
    pub budget: usize,
}

/// Locks a folder against other runs.
pub fn lock_folder(folder: &Path, waiting: impl FnOnce()) -> Result<File, Error> {
    let file = os::open_folder_lock(folder).map_err(|cause| Error::Open {
        folder: folder.to_owned(),
        cause,
    })?;
    if file.try_lock().is_err() {
        waiting();
        file.lock().map_err(|cause| Error::Lock {
            folder: folder.to_owned(),
            cause,
        })?;
    }
    Ok(file)
}

impl<'a> Tree<'a> {
    pub fn new(environment: &'a Environment, dry_run: bool) -> Self {
        Self {
            environment,
            pretend: dry_run.then(BTreeMap::new),
            moves: Vec::new(),
            held: None,
            #[cfg(test)]
            budget: usize::MAX,
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.pretend.is_some()
    }

    pub fn full(&self, path: &str) -> PathBuf {
        self.environment.root.join(path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.full(path).exists()
    }

    /// The Markdown files directly in a folder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let names = self
            .full(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        let mut paths: Vec<String> = names
            .filter(|name| name.ends_with(".md") && name != "index.md" && !name.starts_with('.'))
            .map(|name| format!("{folder}/{name}"))
            .collect();
        paths.sort();
        paths
    }

    pub fn read(&self, path: &str) -> Result<Source, Error> {
        match self.pretend.as_ref().and_then(|files| files.get(path)) {
            Some(source) => Ok(source.clone()),
            None => Source::read(&self.full(path)).map_err(|cause| Error::read(path, cause)),
        }
    }

    /// Does `work` while no other run writes anything in the project.
    pub fn locked<R>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if self.held.is_some() {
            return work(self);
        }
        self.held = Some(lock_folder(&self.environment.root, || {})?);
        let result = work(self);
        self.held = None;
        result
    }

    /// Changes a file as it is at this moment. One that does not exist starts as `initial`.
    pub fn edit(
        &mut self,
        path: &str,
        initial: &str,
        mut change: impl FnMut(&mut Source) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.locked(|tree| {
            loop {
                let is_known = tree.exists(path)
                    || tree
                        .pretend
                        .as_ref()
                        .is_some_and(|files| files.contains_key(path));
                let before = if is_known {
                    Some(tree.read(path)?)
                } else {
                    None
                };
                let mut source = before.clone().unwrap_or_else(|| Source::from_text(initial));
                change(&mut source)?;
                let before = before.map(|before| before.encode());
                let after = source.encode();
                if before.as_deref().unwrap_or_default() == after {
                    return Ok(());
                }
                tree.spend()?;
                if let Some(files) = &mut tree.pretend {
                    files.insert(path.to_owned(), source);
                    return Ok(());
                }
                let is_written = replace(&tree.full(path), before.as_deref(), &after)
                    .map_err(|cause| Error::write(path, cause))?;
                if is_written {
                    return Ok(());
                }
            }
        })
    }

    /// `git mv`, or a plain move where git does not track the file.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<(), Error> {
        self.spend()?;
        self.moves.push((from.to_owned(), to.to_owned()));
        if self.pretend.is_some() {
            return Ok(());
        }
        create_parent(&self.full(to)).map_err(|cause| Error::moving(from, to, cause))?;
        let tracked = self
            .environment
            .ask("git", &["ls-files", "--error-unmatch", "--", from]);
        if tracked.is_none() {
            return fs::rename(self.full(from), self.full(to))
                .map_err(|cause| Error::moving(from, to, cause));
        }
        match self.environment.ask("git", &["mv", "--", from, to]) {
            Some(_) => Ok(()),
            None => Err(Error::GitMove {
                from: from.to_owned(),
                to: to.to_owned(),
            }),
        }
    }

    fn spend(&mut self) -> Result<(), Error> {
        #[cfg(test)]
        {
            self.budget = self.budget.checked_sub(1).ok_or(Error::Injected)?;
        }
        Ok(())
    }

    /// What a dry run would have changed.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for (path, source) in self.pretend.iter().flatten() {
            let before = Source::read(&self.full(path))
                .map(|before| before.text())
                .unwrap_or_default();
            diff += &similar::TextDiff::from_lines(&before, &source.text())
                .unified_diff()
                .context_radius(1)
                .header(&format!("a/{path}"), &format!("b/{path}"))
                .to_string();
        }
        for (from, to) in &self.moves {
            diff += &format!("rename from {from}\nrename to {to}\n");
        }
        diff
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Returns false, having changed nothing, if an editor has saved the file since it was read as
/// `before`.
fn replace(path: &Path, before: Option<&[u8]>, after: &[u8]) -> io::Result<bool> {
    // The link stays a link.
    let path = path.canonicalize().unwrap_or(path.to_owned());
    create_parent(&path)?;
    // A fixed name, so that what a killed run left is used up by the next.
    let new = path.with_file_name(format!(
        ".{}.mdaccept",
        path.file_name().unwrap_or_default().to_string_lossy()
    ));
    let _ = fs::remove_file(&new);
    let mut file = File::create_new(&new)?;
    if let Ok(old) = path.metadata() {
        os::copy_owner(&old, &file);
        file.set_permissions(old.permissions())?;
    }
    let is_unchanged = file
        .write_all(after)
        .and_then(|()| file.sync_all())
        .map(|()| fs::read(&path).ok().as_deref() == before);
    match is_unchanged {
        Ok(true) => fs::rename(&new, &path).map(|()| true),
        other => fs::remove_file(&new).and(other),
    }
}
