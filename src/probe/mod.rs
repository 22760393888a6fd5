//! Action to observation. A probe reports what it saw, and never whether that is good.

pub mod browser;
pub mod code;
pub mod cookies;
pub mod curl;
pub mod disk;
mod fault;
mod file;
pub mod git;
pub mod github;
pub mod given;
pub mod http;
mod jq;
pub mod junit;
mod observation;
mod page_view;
mod payload;
pub mod port;
pub mod process;
pub mod reaper;
mod request;
pub mod rust_tests;
mod shell;
mod site;
pub mod suite;
mod text;
mod variables;
pub mod walk;

use std::collections::BTreeMap;
use std::time::{Instant, SystemTime};

pub use fault::{Fault, FaultKind};
pub use observation::*;
pub use page_view::*;
use process::Environment;
pub use request::is_cookie;
pub use site::{Access, Site};
pub use text::{decode, without_escapes};

use crate::plan::model::check::{Action, Assertion, Check};
use crate::plan::model::template::Template;
use crate::spec::config::AutoVerify;

/// All that one trial's probes may use.
pub struct Probe<'a> {
    pub environment: &'a Environment,
    pub limits: &'a AutoVerify,
    pub site: &'a dyn Site,
    /// Values from earlier tests and steps, by variable.
    pub values: Vec<(String, String)>,
    /// When the trial began.
    pub start: SystemTime,
    /// Whether a later test may ask for a field of a response.
    pub keeps_bodies: bool,
    /// For the check at hand, how earlier actions found the path of an effect, by its index.
    pub watched: BTreeMap<usize, disk::Snapshot>,
}

impl Probe<'_> {
    /// Performs any action but those that need the run's own state, such as visits and tests.
    pub fn observe(&self, check: &Check) -> Result<Observation, Fault> {
        let needs_body = self.keeps_bodies || !check.is_about_the_head();
        let before = disk::before(self, check)?;
        let mut seen = match &check.action {
            Action::Http(request) => request::send(self, request, &check.defaults, needs_body)?,
            Action::Health(url) => request::health(self, url, &check.defaults, needs_body)?,
            Action::Connect(url) => request::connect(self, url)?,
            Action::Shell(script) => shell::run(self, script)?,
            Action::File(path) => file::look(self, path, check)?,
            Action::Folder(path) => disk::search(self, path, check)?,
            Action::Write { path, text } => given::write(self, path, text)?,
            Action::Link { from, to } => file::link(self, from, to, check)?,
            Action::Variable(name) => {
                let output = self.variable(name)?;
                Observation {
                    present: Some(output.is_some()),
                    output,
                    detail: if self.is_empty(name) {
                        "it is empty"
                    } else {
                        ""
                    }
                    .into(),
                    ..Observation::default()
                }
            }
            Action::Tool(name) => Observation {
                present: Some(self.environment.find(name).is_some()),
                ..Observation::default()
            },
            Action::Visit(_)
            | Action::RustTests(_)
            | Action::Suites(_)
            | Action::Phrase(..)
            | Action::Step(..) => {
                return Err(Fault::new("it cannot be checked here"));
            }
        };
        seen.time = Some(SystemTime::now());
        let after = disk::after(self, check)?;
        seen.snapshots = before.into_iter().zip(after).collect();
        disk::compare(self, check, &mut seen)?;
        for claim in &check.claims {
            if let Assertion::Jq(filter) = &claim.assertion {
                let results = jq::apply(self, filter, seen.json_text().unwrap_or_default())?;
                seen.jq.insert(filter.clone(), results);
            }
        }
        Ok(seen)
    }

    /// The whole URL for a route, a URL or `host:port`.
    pub fn resolve(&self, address: &Template) -> Result<String, Fault> {
        let address = self.fill(address)?;
        if address.starts_with('/') {
            return Ok(self.base_url()? + &address);
        }
        if let Some(rest) = site::movable(self.site, &address)
            && let Some(preview) = self.site.preview()?
        {
            return Ok(preview + rest);
        }
        self.site.prepare_for(&address)?;
        Ok(with_scheme(&address))
    }
}

pub fn with_scheme(address: &str) -> String {
    match address.split_once("://") {
        Some((scheme, _)) if !scheme.contains('/') => address.to_owned(),
        _ => format!("http://{address}"),
    }
}

fn millis_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
