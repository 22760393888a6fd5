//! Why a configuration cannot be used.

use std::path::PathBuf;

use serde_json::Value;

use crate::spec::source::SourceError;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("the root {} is not a folder", .0.display())]
    NoRoot(PathBuf),
    #[error("the configuration file {} does not exist", .0.display())]
    NoFile(PathBuf),
    #[error("{name}: {cause}")]
    File { name: String, cause: FileError },
    #[error("bad configuration: {0}")]
    Invalid(serde_json::Error),
    #[error("there is no profile `{name}`: the configuration has no `profiles`")]
    NoProfiles { name: String },
    #[error("there is no profile `{name}`; the profiles are {}", .known.join(", "))]
    UnknownProfile { name: String, known: Vec<String> },
    #[error("`{key}` needs a `command` that starts it, or the `url` at which it runs")]
    EmptyService { key: String },
    #[error("`{key}` would set `${variable}`, which has another meaning; rename the service")]
    TakenVariable { key: String, variable: String },
    #[error("`{key}.command` uses `${variable}`, so `{later}` has to stand above it")]
    LaterService {
        key: String,
        variable: String,
        later: String,
    },
    #[error("`{key}.url` needs `$PORT`, because `{cause}.perFile` starts one for each file")]
    FixedPort { key: String, cause: String },
}

/// What is wrong with one configuration file. A key is given with its section, as in
/// `browser.path`.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Yaml(#[from] serde_yaml::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("expected keys and values at the top level")]
    NotAMap,
    #[error("`{key}` must hold keys and values")]
    NotASection { key: String },
    #[error("`{key}` must be {wanted}, not {value}")]
    WrongType {
        key: String,
        wanted: &'static str,
        value: Value,
    },
    #[error("`{key}` must be text; put its value in quotes")]
    NotText { key: String },
    #[error("`{key}` has a name that is not valid: use letters, digits and `{marks}`")]
    BadName { key: String, marks: &'static str },
    #[error("`{key}` cannot be set in a profile")]
    NotForProfiles { key: String },
    #[error("unknown key `{key}`; did you mean `{near}`?")]
    Misspelt { key: String, near: String },
    #[error("unknown key `{key}`; the keys here are {}", .known.join(", "))]
    Unknown { key: String, known: Vec<String> },
}
