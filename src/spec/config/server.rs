//! `devServer` and `services`: what a run starts, and the variables that say where each is.

use serde::{Deserialize, Serialize};

use super::{Config, ConfigError};
use crate::spec::text::names_variable;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Server {
    pub url: String,
    pub command: String,
    /// A command that succeeds once it is ready.
    pub ready: String,
    pub startup_seconds: u64,
    pub reuse: bool,
    pub per_file: bool,
    pub ca_file: String,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            url: String::new(),
            command: String::new(),
            ready: String::new(),
            startup_seconds: 60,
            reuse: false,
            per_file: false,
            ca_file: String::new(),
        }
    }
}

impl Server {
    /// Whether the run chooses its port.
    pub fn has_free_port(&self) -> bool {
        self.url.is_empty() || names_variable(&self.url, "PORT")
    }
}

/// What a server is to the project.
#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    Service(&'a str),
    /// The one that routes go to.
    DevServer,
}

impl Role<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Service(name) => name,
            Self::DevServer => "devServer",
        }
    }

    /// Its section in the configuration.
    pub fn key(self) -> String {
        match self {
            Self::Service(name) => format!("services.{name}"),
            Self::DevServer => self.name().into(),
        }
    }

    /// The names of the variables for its URL and its port.
    pub fn variables(self) -> [String; 2] {
        match self {
            Self::Service(name) => {
                let prefix = name.to_uppercase().replace('-', "_");
                [format!("{prefix}_URL"), format!("{prefix}_PORT")]
            }
            Self::DevServer => ["BASE_URL".into(), "PORT".into()],
        }
    }
}

impl std::fmt::Display for Role<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Service(name) => write!(out, "the service `{name}`"),
            Self::DevServer => out.write_str("the server"),
        }
    }
}

impl Config {
    /// In the order in which they start. `devServer` is the last, even if it is not set.
    pub fn servers(&self) -> impl Iterator<Item = (Role<'_>, &Server)> {
        let services = self.services.iter();
        services
            .map(|(name, server)| (Role::Service(name), server))
            .chain([(Role::DevServer, &self.dev_server)])
    }

    /// The place of the first server that each file has to itself. Those after it may depend on it,
    /// so each file has them to itself as well.
    pub fn first_per_file(&self) -> Option<usize> {
        self.servers()
            .position(|(_, server)| server.per_file && !server.command.is_empty())
    }

    pub(super) fn check_servers(&self) -> Result<(), ConfigError> {
        let all: Vec<(Role, &Server)> = self.servers().collect();
        for (index, &(role, server)) in all.iter().enumerate() {
            let key = role.key();
            if role != Role::DevServer && server.command.is_empty() && server.url.is_empty() {
                return Err(ConfigError::EmptyService { key });
            }
            if let Some(first) = self.first_per_file().filter(|first| *first <= index)
                && !server.command.is_empty()
                && !server.has_free_port()
            {
                let cause = all[first].0.key();
                return Err(ConfigError::FixedPort { key, cause });
            }
            for &(later, _) in &all[index + 1..] {
                check_pair(role, server, later)?;
            }
        }
        Ok(())
    }
}

fn check_pair(role: Role, server: &Server, later: Role) -> Result<(), ConfigError> {
    for variable in later.variables() {
        let key = role.key();
        if role.variables().contains(&variable) {
            return Err(ConfigError::TakenVariable { key, variable });
        }
        if later != Role::DevServer && names_variable(&server.command, &variable) {
            let later = later.key();
            return Err(ConfigError::LaterService {
                key,
                variable,
                later,
            });
        }
    }
    Ok(())
}
