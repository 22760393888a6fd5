//! Why a file could not be found, read or changed.

use std::io;
use std::path::PathBuf;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{cause}")]
    Discovery { cause: Cause },
    #[error("{wanted} is not one file")]
    NotOneFile { wanted: String },
    #[error("`{wanted}` is ambiguous; it could be:\n  {}", paths.join("\n  "))]
    Ambiguous { wanted: String, paths: Vec<String> },
    #[error("no UAT file matches `{wanted}`; give its path, ID or number, or words of its title")]
    NoMatch { wanted: String },
    #[error("{path}: {cause}")]
    Read { path: String, cause: Cause },
    #[error("{path} is trashed; change its `status` to run it")]
    Trashed { path: String },
    #[error("cannot open {}: {cause}", folder.display())]
    Open { folder: PathBuf, cause: io::Error },
    #[error("cannot lock {}: {cause}", folder.display())]
    Lock { folder: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: String, cause: io::Error },
    #[error("{path}:{line}: the mark cannot be written here without changing what the file says")]
    Unmarkable { path: String, line: usize },
    #[error("cannot archive {from}: {to} exists already")]
    Occupied { from: String, to: String },
    #[error("cannot move {from} to {to}: {cause}")]
    Move {
        from: String,
        to: String,
        cause: io::Error,
    },
    #[error("`git mv {from} {to}` failed; run it to see why")]
    GitMove { from: String, to: String },
    #[cfg(test)]
    #[error("an injected failure")]
    Injected,
}

impl Error {
    pub(super) fn discovery(cause: impl Into<Cause>) -> Self {
        Self::Discovery {
            cause: cause.into(),
        }
    }

    pub(super) fn moving(from: &str, to: &str, cause: io::Error) -> Self {
        Self::Move {
            from: from.to_owned(),
            to: to.to_owned(),
            cause,
        }
    }

    pub(super) fn write(path: impl ToString, cause: io::Error) -> Self {
        Self::Write {
            path: path.to_string(),
            cause,
        }
    }

    pub(super) fn read(path: &str, cause: impl Into<Cause>) -> Self {
        Self::Read {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }
}
