//! What the command line asked for, and cannot have.

use std::path::PathBuf;

use crate::os::NEEDS_UNIX;
use crate::project::platform::PLATFORMS;

#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("expected NAME=VALUE")]
    BadAssignment,
    #[error("expected I/N with I from 1 to N")]
    BadShard,
    #[error("no file or trial matches `{word}`; {}", hint(nearest.as_deref()))]
    NoMatch {
        word: String,
        nearest: Option<String>,
    },
    #[error("`{word}` is ambiguous; it could be:\n  {}", names.join("\n  "))]
    Ambiguous { word: String, names: Vec<String> },
    #[error("no platform was recognised here; pass --platform {}", PLATFORMS.join("|"))]
    NoPlatform,
    #[error("its commands have a placeholder with no value; give one with --set NAME=VALUE")]
    UnfilledPlaceholder,
    #[error("{NEEDS_UNIX}; `list`, `lint`, `explain`, `fix` and `init` work here")]
    NeedsUnix,
    #[error("there is nothing to serve; set `devServer` or `services` in mdaccept.yaml")]
    NothingToServe,
    #[error("--body-file holds one issue, so it takes at most one number")]
    SeveralIssues,
    #[error("{}: {cause}", path.display())]
    BodyFile {
        path: PathBuf,
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
}

fn hint(nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!("did you mean `{name}`?"),
        None => "see `mdaccept list`".into(),
    }
}
