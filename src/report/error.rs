//! Why a report could not be read, merged or written.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    NotJson {
        path: PathBuf,
        cause: serde_json::Error,
    },
    #[error("{}: its version is {version}; upgrade mdaccept", path.display())]
    TooNew { path: PathBuf, version: u64 },
    #[error("{}: it is not the JSON report of a run: {cause}", path.display())]
    NotAReport {
        path: PathBuf,
        cause: serde_json::Error,
    },
    #[error("the reports are shards of different splits")]
    DifferentSplits,
    #[error("the reports hold no trial")]
    NoTrial,
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

impl Error {
    pub fn is_for_want_of_space(&self) -> bool {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        match self {
            Self::Write { cause, .. } => matches!(cause.kind(), StorageFull | QuotaExceeded),
            _ => false,
        }
    }
}
