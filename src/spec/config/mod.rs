//! The one configuration schema, read from `mdaccept.yaml` or else
//! `.claude/verification-config.json`.

mod check;
mod error;
mod layer;
mod project;
mod server;

use std::collections::BTreeMap;

pub use error::{ConfigError, FileError};
pub use project::{Choice, Project};
use serde::{Deserialize, Serialize};
pub use server::{Role, Server};

use super::sources;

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
    pub dev_server: Server,
    pub deployment: Deployment,
    pub commands: Commands,
    pub browser: Browser,
    /// Added to the `cargo test` that runs bound Rust tests.
    pub cargo_args: Vec<String>,
    pub suites: BTreeMap<String, Suite>,
    pub env: BTreeMap<String, String>,
    pub env_file: Vec<String>,
    pub headers: BTreeMap<String, String>,
    pub cookies: Cookies,
    /// In the order in which they start.
    #[serde(skip_deserializing)]
    pub services: Vec<(String, Server)>,
    /// 0 if it is not set.
    pub jobs: usize,
    pub deny_manual: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Cookies {
    /// Whether each file has a jar.
    Jar(bool),
    /// What every request in prose carries.
    Values(BTreeMap<String, String>),
}

impl Default for Cookies {
    fn default() -> Self {
        Self::Jar(false)
    }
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
