//! Why a change cannot be judged.

use std::io;
use std::path::PathBuf;

const DEEPEN: &str = "fetch the history with `git fetch --unshallow` (in a GitHub workflow, set \
                      `fetch-depth: 0`)";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git cannot be run ({0}); without it, `mdaccept run` judges the criteria as they are")]
    NoGit(io::Error),
    #[error(
        "{} is not in a git repository, so there is no revision to compare it with; \
         `mdaccept run` judges the criteria as they are",
        .0.display()
    )]
    NoRepository(PathBuf),
    #[error("`git {command}` failed: {stderr}")]
    Git { command: String, stderr: String },
    #[error("unknown revision `{}`: git has no commit of that name", .0.escape_debug())]
    UnknownRevision(String),
    #[error(
        "unknown revision `{}`: HEAD is the first commit; leave `--since` out, or name HEAD",
        .0.escape_debug()
    )]
    BeforeTheFirst(String),
    #[error("this shallow clone lacks the revision `{}`; {DEEPEN}", .0.escape_debug())]
    ShallowRevision(String),
    #[error(
        "this shallow clone lacks the merge base with the default branch; {DEEPEN} and that \
         branch, or name a revision with `--since`"
    )]
    ShallowBase,
    #[error(
        "the submodule {} lacks the commit that the base has of it, so its criteria cannot be \
         compared; fetch its history (`git fetch --unshallow` in that folder)",
        .0.display()
    )]
    SubmoduleBase(PathBuf),
    #[error("the default branch is not known; fetch it, or name a revision with `--since`")]
    NoDefaultBranch,
    #[error("HEAD has no commit in common with {0}; name a revision with `--since`")]
    Unrelated(String),
    #[error("cannot make a scratch copy: {0}")]
    Scratch(#[from] io::Error),
    #[error("cannot set up the scratch copy: {0}")]
    Setup(#[from] crate::run::MachineError),
    #[error(transparent)]
    Settings(#[from] crate::run::SettingsError),
    #[error(transparent)]
    Sources(#[from] crate::spec::sources::SourcesError),
}
