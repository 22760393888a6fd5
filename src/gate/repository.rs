//! A git repository, which is only read. Nothing here writes to its working tree, index or refs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Error;
use crate::probe::process::forget_repository;

pub struct Repository {
    pub top: PathBuf,
}

/// The working tree at one moment. Paths start at the top.
pub struct Listing {
    /// Tracked, or new and not ignored.
    pub files: Vec<PathBuf>,
    /// A folder stands for all that is in it.
    pub ignored: HashSet<PathBuf>,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self, Error> {
        let start = Self {
            top: folder.to_owned(),
        };
        match start.ask(&["rev-parse", "--show-toplevel"]) {
            Ok(top) => Ok(Self {
                top: Path::new(&top).canonicalize()?,
            }),
            Err(Error::Git { .. }) if !folder.ancestors().any(has_repository) => {
                Err(Error::NoRepository(folder.to_owned()))
            }
            Err(other) => Err(other),
        }
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        forget_repository(&mut command);
        command
            .current_dir(&self.top)
            .stdin(Stdio::null())
            .env("GIT_OPTIONAL_LOCKS", "0")
            // With these, git would write beside the real index, or leave files out of a copy.
            .args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"])
            .args([
                "-c",
                "core.sparseCheckout=false",
                "-c",
                "core.hooksPath=/dev/null",
            ])
            .args(arguments);
        command
    }

    pub fn ask(&self, arguments: &[&str]) -> Result<String, Error> {
        answer(self.git(arguments), arguments)
    }

    /// The commit that a name stands for.
    pub fn commit(&self, revision: &str) -> Option<String> {
        if revision.starts_with('-') {
            return None;
        }
        let object = self
            .ask(&["rev-parse", "--quiet", "--verify", revision])
            .ok()?;
        let commit = format!("{object}^{{commit}}");
        self.ask(&["rev-parse", "--quiet", "--verify", &commit])
            .ok()
    }

    pub fn is_shallow(&self) -> bool {
        let answer = self.ask(&["rev-parse", "--is-shallow-repository"]);
        answer.is_ok_and(|answer| answer == "true")
    }

    fn entries(&self, arguments: &[&str]) -> Result<Vec<String>, Error> {
        let listed = self.ask(arguments)?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn list(&self) -> Result<Listing, Error> {
        let all = ["ls-files", "-z", "--others", "--exclude-standard"];
        let mut listing = Listing {
            files: Vec::new(),
            ignored: HashSet::new(),
        };
        for path in self.entries(&[&all[..], &["--ignored", "--directory"]].concat())? {
            listing.ignored.insert(path.into());
        }
        for path in self.entries(&[&all[..], &["--cached"]].concat())? {
            let top = self.top.join(&path);
            if top.is_symlink() || !has_repository(&top) {
                listing.files.push(path.into());
                continue;
            }
            let inner = Self { top }.list()?;
            let from_top = |inside: PathBuf| Path::new(&path).join(inside);
            listing.files.extend(inner.files.into_iter().map(from_top));
            listing
                .ignored
                .extend(inner.ignored.into_iter().map(from_top));
        }
        Ok(listing)
    }

    /// Whether a file lies inside, and is not ignored.
    pub fn keeps(&self, listing: &Listing, file: &Path) -> bool {
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let inside = real.strip_prefix(&self.top);
        inside.is_ok_and(|inside| {
            !inside
                .ancestors()
                .any(|path| listing.ignored.contains(path))
        })
    }

    /// The files of a commit that may have been changed or deleted since.
    pub fn touched_since(&self, commit: &str) -> Result<Vec<String>, Error> {
        self.entries(&["diff-index", "-z", "--name-only", "--diff-filter=a", commit])
    }

    /// Writes the files of a commit into a new folder, with those of the submodules that are here.
    /// Returns the submodules that are here and lack their commit.
    pub fn export(&self, commit: &str, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        std::fs::create_dir_all(folder)?;
        let index = folder.join(".git-index");
        let prefix = format!("--prefix={}/", folder.display());
        for arguments in [
            &["read-tree", commit][..],
            &["checkout-index", "--all", &prefix],
        ] {
            let mut command = self.git(arguments);
            command.env("GIT_INDEX_FILE", &index);
            answer(command, arguments)?;
        }
        std::fs::remove_file(index)?;
        let mut lacking = Vec::new();
        for entry in self.entries(&["ls-tree", "-r", "-z", commit])? {
            let link = entry.strip_prefix("160000 commit ");
            if let Some((commit, path)) = link.and_then(|link| link.split_once('\t')) {
                let top = self.top.join(path);
                let inner = Self { top };
                if !has_repository(&inner.top) {
                    continue;
                }
                match inner.commit(commit) {
                    Some(_) => lacking.extend(inner.export(commit, &folder.join(path))?),
                    None => lacking.push(inner.top),
                }
            }
        }
        Ok(lacking)
    }

    /// Makes a copy a repository of its own at `commit`, which borrows the objects of this one.
    pub fn lend_history(&self, commit: &str, folder: &Path) -> Result<(), Error> {
        let own = self.top.join(self.ask(&["rev-parse", "--git-common-dir"])?);
        let format = self.ask(&["rev-parse", "--show-object-format"])?;
        let copy = Self {
            top: folder.to_owned(),
        };
        copy.ask(&["init", "--quiet", "--template=", "--object-format", &format])?;
        let objects = format!("{}\n", own.join("objects").display());
        std::fs::write(folder.join(".git/objects/info/alternates"), objects)?;
        if own.join("shallow").exists() {
            std::fs::copy(own.join("shallow"), folder.join(".git/shallow"))?;
        }
        copy.ask(&["update-ref", "--no-deref", "HEAD", commit])?;
        copy.ask(&["read-tree", commit]).map(drop)
    }
}

pub fn has_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn answer(mut command: Command, arguments: &[&str]) -> Result<String, Error> {
    let output = command.output().map_err(Error::NoGit)?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches('\n')
            .to_owned()
    });
    if output.status.success() {
        return Ok(stdout);
    }
    let command = arguments[0].to_owned();
    Err(Error::Git { command, stderr })
}
