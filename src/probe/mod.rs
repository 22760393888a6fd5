//! Action to observation. A probe reports what it saw, and never whether that is good.

pub mod browser;
pub mod code;
mod curl;
mod fault;
mod file;
pub mod git;
pub mod http;
mod observation;
pub mod process;
pub mod reaper;
pub mod rust_tests;
mod shell;

use std::time::{Duration, Instant, SystemTime};

pub use fault::{Fault, FaultKind};
pub use observation::*;
use process::Environment;

use crate::plan::model::check::{Action, Assertion, Check};
use crate::plan::model::template::Template;
use crate::spec::config::AutoVerify;

/// Where requests go. Asking may start the project's server.
pub trait Site: Sync {
    fn is_configured(&self) -> bool;
    fn base_url(&self) -> Result<String, Fault>;
    /// The address to which a bare `localhost:PORT` moves, if a preview is under test.
    fn preview(&self) -> Result<Option<String>, Fault>;
    /// Starts the project's server if `text` holds its address.
    fn prepare_for(&self, text: &str) -> Result<(), Fault>;
    /// The port that the project's server was given.
    fn port(&self) -> Result<Option<String>, Fault>;
}

/// All that one trial's probes may use.
pub struct Probe<'a> {
    pub environment: &'a Environment,
    pub limits: &'a AutoVerify,
    pub site: &'a dyn Site,
    /// Values from earlier tests, by variable.
    pub values: &'a [(String, String)],
    /// When the trial began.
    pub start: SystemTime,
}

impl Probe<'_> {
    /// Performs any action but those that need the run's own state: visits, Rust tests and phrases.
    pub fn observe(&self, check: &Check) -> Result<Observation, Fault> {
        let mut seen = match &check.action {
            Action::Http(request) => http::request(self, request)?,
            Action::Health(url) => http::health(self, url)?,
            Action::Connect(url) => http::connect(self, url)?,
            Action::Shell(script) => shell::run(self, script, None)?,
            Action::File(path) => file::look(self, path, check)?,
            Action::Link { from, to } => file::link(self, from, to, check)?,
            Action::Variable(name) => {
                let output = self.variable(name)?;
                Observation {
                    present: Some(output.is_some()),
                    output,
                    ..Observation::default()
                }
            }
            Action::Tool(name) => Observation {
                present: Some(self.environment.find(name).is_some()),
                ..Observation::default()
            },
            Action::Visit(_) | Action::RustTests(_) | Action::Phrase(..) => {
                return Err(Fault::new("it cannot be checked here"));
            }
        };
        for claim in &check.claims {
            if let Assertion::Jq(filter) = &claim.assertion {
                let results = self.jq(filter, seen.json_text().unwrap_or_default())?;
                seen.jq.insert(filter.clone(), results);
            }
        }
        Ok(seen)
    }

    /// A variable's value. An empty one counts as unset.
    fn variable(&self, name: &str) -> Result<Option<String>, Fault> {
        if let Some((_, value)) = self.values.iter().find(|(variable, _)| variable == name) {
            return Ok(Some(value.clone()));
        }
        let inherited = self.environment.variable(name);
        Ok(match name {
            "BASE_URL" if inherited.is_none() || self.site.is_configured() => {
                Some(self.site.base_url()?)
            }
            "PORT" => self.site.port()?.or(inherited),
            _ => inherited,
        })
    }

    fn required(&self, name: &str) -> Result<String, Fault> {
        self.variable(name)?.ok_or_else(|| {
            let what = if name == "UAT_AUTH_TOKEN" {
                "auth token missing: "
            } else {
                ""
            };
            Fault::new(format!("{what}`${name}` is not set"))
                .fix(format!("export {name}, or capture it in an earlier test"))
        })
    }

    pub fn fill(&self, template: &Template) -> Result<String, Fault> {
        template.fill(|name| self.required(name))
    }

    /// The whole URL for a route, a URL or `host:port`.
    pub fn resolve(&self, address: &Template) -> Result<String, Fault> {
        let address = self.fill(address)?;
        if address.starts_with('/') {
            return Ok(self.site.base_url()? + &address);
        }
        if let Some(rest) = address.strip_prefix("localhost:")
            && let Some(preview) = self.site.preview()?
        {
            return Ok(preview + rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        }
        self.site.prepare_for(&address)?;
        let has_scheme = address
            .split_once("://")
            .is_some_and(|(scheme, _)| !scheme.contains('/'));
        Ok(if has_scheme {
            address
        } else {
            format!("http://{address}")
        })
    }

    fn jq(&self, filter: &str, input: &str) -> Result<String, Fault> {
        let mut command = self.environment.command("jq");
        command
            .args(["-c", &format!("({filter}\n)")])
            .envs(self.values.iter().cloned());
        let done = process::run(
            command,
            Some(input),
            Duration::from_millis(self.limits.command_timeout),
        )?;
        match done.code {
            0 => Ok(done.stdout),
            _ => Err(Fault::new("jq could not apply the filter").output(done.stderr)),
        }
    }
}

fn millis_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
