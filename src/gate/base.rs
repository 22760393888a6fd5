//! The revision that a change is compared with.

use serde::Serialize;

use super::Error;
use super::repository::Repository;

const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

#[derive(Clone, Serialize)]
pub struct Base {
    /// Absent before the first commit.
    pub commit: Option<String>,
    /// How it was chosen, in words.
    pub description: String,
}

impl Base {
    pub fn find(repository: &Repository, since: Option<&str>) -> Result<Self, Error> {
        // For a branch that is new, CI systems name the commit before a push as zeros.
        if let Some(revision) = since.filter(|name| name.len() < 40 || !is_zeros(name)) {
            return Self::named(repository, revision);
        }
        let Some(head) = repository.commit("HEAD") else {
            return Ok(Self::none("there is no commit yet"));
        };
        let (branch, tip) = default_branch(repository)?;
        let Some(commit) = merge_base(repository, &tip) else {
            return Err(if repository.is_shallow() {
                Error::ShallowBase
            } else {
                Error::Unrelated(branch)
            });
        };
        let mut description = format!("the merge base with {branch}");
        if commit == head {
            description += "; that is HEAD, so only what is not committed counts as changed";
            if repository.is_shallow() {
                description += ", and this shallow clone may lack the commit that you mean";
            }
        }
        Ok(Self::at(commit, &description))
    }

    /// What a branch has gained since HEAD left it is no part of this change.
    fn named(repository: &Repository, revision: &str) -> Result<Self, Error> {
        let Some(tip) = repository.commit(revision) else {
            return Err(unknown(repository, revision));
        };
        let revision = revision.escape_debug();
        Ok(
            match merge_base(repository, &tip).filter(|base| *base != tip) {
                Some(commit) => Self::at(commit, &format!("the merge base with {revision}")),
                None => Self::at(tip, &revision.to_string()),
            },
        )
    }

    fn at(commit: String, how: &str) -> Self {
        Self {
            description: format!("{} ({how})", &commit[..10]),
            commit: Some(commit),
        }
    }

    pub fn none(why: &str) -> Self {
        Self {
            commit: None,
            description: format!("nothing ({why}, so every criterion is new)"),
        }
    }
}

fn is_zeros(name: &str) -> bool {
    name.bytes().all(|byte| byte == b'0')
}

fn unknown(repository: &Repository, revision: &str) -> Error {
    let is_first = repository.commit("HEAD").is_some() && repository.commit("HEAD^").is_none();
    if repository.is_shallow() {
        Error::ShallowRevision(revision.to_owned())
    } else if is_first && revision.contains(['^', '~']) {
        Error::BeforeTheFirst(revision.to_owned())
    } else {
        Error::UnknownRevision(revision.to_owned())
    }
}

/// During a merge, the working tree has both sides.
fn merge_base(repository: &Repository, tip: &str) -> Option<String> {
    let merged = repository.commit("MERGE_HEAD");
    let mut arguments = vec!["merge-base", tip, "HEAD"];
    arguments.extend(merged.as_deref());
    repository.ask(&arguments).ok()
}

/// Its name and its commit. The remote's comes first, so that a local commit hides nothing.
fn default_branch(repository: &Repository) -> Result<(String, String), Error> {
    let remotes = repository.ask(&["remote"])?;
    let mut remotes = remotes.lines();
    let remote = remotes
        .clone()
        .find(|name| *name == "origin")
        .or(remotes.next());
    let mut names = Vec::new();
    if let Some(remote) = remote {
        let head = format!("refs/remotes/{remote}/HEAD");
        names.extend(repository.ask(&["symbolic-ref", "--quiet", &head]));
        names.extend(USUAL_BRANCHES.map(|name| format!("refs/remotes/{remote}/{name}")));
    }
    names.extend(USUAL_BRANCHES.map(|name| format!("refs/heads/{name}")));
    // A clone may have been given only the branch under test.
    let branches = repository.ask(&["for-each-ref", "--format=%(refname)", "refs/heads"])?;
    if remote.is_none() && branches.lines().count() == 1 {
        names.push(branches);
    }
    for name in names {
        if let Some(commit) = repository.commit(&name) {
            let short = name.splitn(3, '/').last().unwrap_or(&name);
            return Ok((short.to_owned(), commit));
        }
    }
    Err(if repository.is_shallow() {
        Error::ShallowBase
    } else {
        Error::NoDefaultBranch
    })
}
