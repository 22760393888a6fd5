//! The one configuration schema, read from `mdaccept.yaml` or else
//! `.claude/verification-config.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::source::{Source, SourceError};
use super::sources;
use super::text::nearest;

/// The files that may hold the configuration, in order of preference. Only the last is another
/// tool's.
pub const FILES: [&str; 3] = [
    "mdaccept.yaml",
    "mdaccept.yml",
    ".claude/verification-config.json",
];

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    pub root: String,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub secrets: Vec<String>,
    pub retries: u32,
    pub auto_verify: AutoVerify,
    pub dev_server: DevServer,
    pub deployment: Deployment,
    pub commands: Commands,
    pub browser: Browser,
    /// Added to the `cargo test` that runs bound Rust tests.
    pub cargo_args: Vec<String>,
    pub suites: BTreeMap<String, Suite>,
}

/// Tests in any language, whose command writes JUnit XML to `$JUNIT`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Suite {
    pub command: String,
    /// The files, folders or patterns that its tests speak for. With none, all.
    pub specs: Vec<String>,
}

impl Suite {
    pub fn covers(&self, path: &str) -> bool {
        self.specs.is_empty() || sources::any_of(&self.specs).is_ok_and(|names| names(path))
    }
}

/// Timeouts are in milliseconds.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoVerify {
    pub enabled: bool,
    pub http_first: bool,
    pub detect_stubs: bool,
    pub http_timeout: u64,
    pub file_timeout: u64,
    pub browser_timeout: u64,
    pub assertion_timeout: u64,
    pub command_timeout: u64,
}

impl Default for AutoVerify {
    fn default() -> Self {
        Self {
            enabled: true,
            http_first: true,
            detect_stubs: true,
            http_timeout: 5_000,
            file_timeout: 2_000,
            browser_timeout: 30_000,
            assertion_timeout: 5_000,
            command_timeout: 300_000,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DevServer {
    pub url: String,
    pub command: String,
    pub startup_seconds: u64,
    pub reuse: bool,
    pub ca_file: String,
}

impl Default for DevServer {
    fn default() -> Self {
        Self {
            url: String::new(),
            command: String::new(),
            startup_seconds: 60,
            reuse: false,
            ca_file: String::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Deployment {
    pub enabled: bool,
    pub service: String,
    pub use_for_browser_verification: bool,
    pub fallback_to_local: bool,
    pub url: String,
    pub environment: String,
    pub wait_for_deployment: bool,
    /// In seconds.
    pub deployment_timeout: u64,
}

impl Default for Deployment {
    fn default() -> Self {
        Self {
            enabled: false,
            service: String::new(),
            use_for_browser_verification: true,
            fallback_to_local: false,
            url: String::new(),
            environment: String::new(),
            wait_for_deployment: false,
            deployment_timeout: 300,
        }
    }
}

/// `Some("")` means that the project has no such command.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Commands {
    pub test: Option<String>,
    pub lint: Option<String>,
    pub format: Option<String>,
    pub typecheck: Option<String>,
    pub build: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Browser {
    pub path: String,
    pub profile: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("the root {} is not a folder", .0.display())]
    NoRoot(PathBuf),
    #[error("{name}: {cause}")]
    File {
        name: &'static str,
        cause: FileError,
    },
    #[error("bad configuration: {0}")]
    Invalid(serde_json::Error),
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
    #[error("unknown key `{key}`; did you mean `{near}`?")]
    Misspelt { key: String, near: String },
    #[error("unknown key `{key}`; the keys here are {}", .known.join(", "))]
    Unknown { key: String, known: Vec<String> },
}

/// A configuration, and the folder to which it applies.
#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
}

impl Project {
    /// Reads the configuration in `folder`. Where the root lies elsewhere, the root's own file
    /// supplies the defaults.
    pub fn load(folder: &Path, root: Option<&Path>) -> Result<Self, ConfigError> {
        let own = read(folder)?;
        let named = root.unwrap_or(Path::new(
            own.get("root").and_then(Value::as_str).unwrap_or_default(),
        ));
        let root = folder.join(named);
        let root = root
            .canonicalize()
            .ok()
            .filter(|root| root.is_dir())
            .ok_or(ConfigError::NoRoot(root))?;
        let mut merged = if folder.canonicalize().is_ok_and(|folder| folder == root) {
            Map::new()
        } else {
            read(&root)?
        };
        for (key, value) in own {
            match (merged.get_mut(&key), value) {
                (Some(Value::Object(section)), Value::Object(more)) => section.extend(more),
                (_, value) => drop(merged.insert(key, value)),
            }
        }
        let config = serde_json::from_value(Value::Object(merged)).map_err(ConfigError::Invalid)?;
        Ok(Self { root, config })
    }

    /// The root that a configuration with some mistake in it names.
    pub fn intended_root(folder: &Path) -> PathBuf {
        let text = FILES
            .iter()
            .find_map(|name| Source::read(&folder.join(name)).ok())
            .map(|source| source.text())
            .unwrap_or_default();
        let line = text
            .lines()
            .find(|line| line.starts_with("root:"))
            .unwrap_or_default();
        let own = serde_yaml::from_str::<Config>(line)
            .unwrap_or_default()
            .root;
        let named = std::env::var("MDACCEPT_ROOT")
            .ok()
            .filter(|root| !root.is_empty());
        folder
            .join(named.unwrap_or(own))
            .canonicalize()
            .unwrap_or_else(|_| folder.to_owned())
    }

    /// The project of a cargo package, whose root `MDACCEPT_ROOT` may move.
    pub fn of_package(folder: &Path) -> Result<Self, ConfigError> {
        Self::load(
            folder,
            std::env::var_os("MDACCEPT_ROOT")
                .filter(|root| !root.is_empty())
                .as_deref()
                .map(Path::new),
        )
    }
}

fn read(folder: &Path) -> Result<Map<String, Value>, ConfigError> {
    let Some(name) = FILES
        .into_iter()
        .find(|name| folder.join(name).symlink_metadata().is_ok())
    else {
        return Ok(Map::new());
    };
    parse(&folder.join(name), !name.ends_with(".json"))
        .map_err(|cause| ConfigError::File { name, cause })
}

/// Our own file is YAML, and may hold no unknown key.
fn parse(path: &Path, is_ours: bool) -> Result<Map<String, Value>, FileError> {
    let text = Source::read(path)?.text();
    let value = if text.trim().is_empty() {
        Value::Null
    } else if is_ours {
        serde_yaml::from_str(&text.lines().map(tidy_yaml).collect::<Vec<_>>().join("\n"))?
    } else {
        serde_json::from_str(&text)?
    };
    check(
        value,
        &serde_json::to_value(Config::default())?,
        "",
        is_ours,
    )
}

/// Mends what editors do to a line of YAML: tabs for indentation, and curly quotes around a value.
fn tidy_yaml(line: &str) -> String {
    let rest = line.trim_start_matches('\t');
    let line = "  ".repeat(line.len() - rest.len()) + rest;
    if line.contains(['"', '\'']) {
        line
    } else {
        line.replace(['“', '”'], "\"").replace(['‘', '’'], "'")
    }
}

/// Keeps the keys that the schema knows, and names the first one that is unknown or has the wrong
/// type.
fn check(
    value: Value,
    schema: &Value,
    prefix: &str,
    strict: bool,
) -> Result<Map<String, Value>, FileError> {
    let entries = match value {
        Value::Object(entries) => entries,
        Value::Null => Map::new(),
        _ if prefix.is_empty() => return Err(FileError::NotAMap),
        _ => {
            return Err(FileError::NotASection {
                key: prefix.trim_end_matches('.').to_owned(),
            });
        }
    };
    let mut kept = Map::new();
    for (key, value) in entries {
        let Some(default) = schema.get(&key) else {
            if strict {
                return Err(unknown(&key, schema, prefix));
            }
            continue;
        };
        let wanted = match (default, &value) {
            (_, Value::Null) => continue,
            _ if prefix.is_empty() && key == "suites" => {
                kept.insert(key, check_suites(value, strict)?);
                continue;
            }
            (Value::Object(_), _) => {
                let section = check(value, default, &format!("{key}."), strict)?;
                kept.insert(key, Value::Object(section));
                continue;
            }
            (Value::Array(_), Value::String(_)) => {
                kept.insert(key, Value::Array(vec![value]));
                continue;
            }
            (Value::Array(_), _)
                if !value
                    .as_array()
                    .is_some_and(|list| list.iter().all(Value::is_string)) =>
            {
                "a list of text"
            }
            (Value::Bool(_), _) if !value.is_boolean() => "true or false",
            (Value::Number(_), _)
                if value.as_u64().is_none_or(|number| number > u32::MAX.into()) =>
            {
                "a whole number"
            }
            (Value::Number(_), _) if value == 0 && key.ends_with("Timeout") => "more than 0",
            (Value::String(_) | Value::Null, _) if !value.is_string() => "text in quotes",
            _ => {
                kept.insert(key, value);
                continue;
            }
        };
        return Err(FileError::WrongType {
            key: format!("{prefix}{key}"),
            wanted,
            value,
        });
    }
    Ok(kept)
}

/// The keys of this section are the user's own names.
fn check_suites(value: Value, strict: bool) -> Result<Value, FileError> {
    let Value::Object(suites) = value else {
        return Err(FileError::NotASection {
            key: "suites".into(),
        });
    };
    let schema = serde_json::to_value(Suite::default())?;
    let mut kept = Map::new();
    for (name, value) in suites {
        let prefix = format!("suites.{name}.");
        let checked = Value::Object(check(value, &schema, &prefix, strict)?);
        let suite = Suite::deserialize(&checked)?;
        let (key, wanted) = if suite.command.trim().is_empty() {
            ("command", "a command")
        } else if sources::any_of(&suite.specs).is_err() {
            ("specs", "paths or patterns")
        } else {
            kept.insert(name, checked);
            continue;
        };
        return Err(FileError::WrongType {
            key: prefix + key,
            wanted,
            value: checked[key].clone(),
        });
    }
    Ok(Value::Object(kept))
}

fn unknown(key: &str, schema: &Value, prefix: &str) -> FileError {
    let known: Vec<&str> = schema
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    let near = nearest(key, known.iter().copied());
    let key = format!("{prefix}{key}");
    match near {
        Some(near) => FileError::Misspelt {
            key,
            near: format!("{prefix}{near}"),
        },
        None => FileError::Unknown {
            key,
            known: known.into_iter().map(str::to_owned).collect(),
        },
    }
}
