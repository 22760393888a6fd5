//! Why a crate cannot be wired up.

use std::io;
use std::path::PathBuf;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: io::Error },
    #[error(
        "there is no Cargo.toml here. Without a crate, put criteria in uat/ and use `mdaccept run`"
    )]
    NoManifest,
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Parse {
        path: PathBuf,
        cause: Box<toml_edit::TomlError>,
    },
    #[error("`{section}` in Cargo.toml is not a table")]
    NotATable { section: &'static str },
    #[error("`workspace.{list}` in Cargo.toml is not a list")]
    NotAList { list: &'static str },
    #[error(
        "the names {} are all taken; choose a member to wire up with --package",
        super::top::NAMES.join(", ")
    )]
    NoFreeName,
    #[error("`test` in Cargo.toml is not written as `[[test]]` tables")]
    InlineTests,
    #[error("cannot run cargo: {0}")]
    Cargo(io::Error),
    #[error("cargo cannot read the workspace:\n{stderr}")]
    Workspace { stderr: String },
    #[error("choose a member of the workspace with --package: {}", members.join(", "))]
    NoMemberChosen { members: Vec<String> },
    #[error("{}: {cause}", path.display())]
    DependencyPath { path: PathBuf, cause: io::Error },
    #[error("say where mdaccept comes from, with --git URL or --path DIR")]
    NoOrigin,
    #[error("{} exists and is not an mdaccept harness; rename it first", path.display())]
    ForeignTest { path: PathBuf },
    #[error("{}: {cause}", path.display())]
    Json {
        path: PathBuf,
        cause: Box<jsonc_parser::errors::ParseError>,
    },
    #[error("{}: {what}, so the hook cannot be added", path.display())]
    Shape { path: PathBuf, what: String },
    #[error("{cause}")]
    Discovery { cause: Cause },
    #[error("{cause}")]
    Configuration { cause: Cause },
}

impl Error {
    pub fn discovery(cause: impl Into<Cause>) -> Self {
        Self::Discovery {
            cause: cause.into(),
        }
    }

    pub fn configuration(cause: impl Into<Cause>) -> Self {
        Self::Configuration {
            cause: cause.into(),
        }
    }
}
