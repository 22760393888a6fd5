//! The base URL: an explicit one, this commit's preview, or the development server's.

use std::sync::{Arc, Mutex, OnceLock};

use super::server::{self, Address, Running};
use super::store::Store;
use super::{Machine, preview};
use crate::probe::reaper::lock;
use crate::probe::{self, Fault};
use crate::spec::config::DevServer;

pub struct Site {
    machine: Arc<Machine>,
    store: Arc<Store>,
    preview: OnceLock<Result<Option<String>, Fault>>,
    local: OnceLock<Result<Address, Fault>>,
    running: Mutex<Option<Running>>,
}

/// A URL to which a route can be appended.
pub fn tidy_url(url: &str, what: &str) -> Result<String, String> {
    let url = url.trim().trim_end_matches('/');
    let url = if url.contains("://") {
        url.to_owned()
    } else {
        format!("http://{url}")
    };
    let usable = reqwest::Url::parse(&url).is_ok_and(|parsed| {
        matches!(parsed.scheme(), "http" | "https") && parsed.query().is_none()
    });
    if usable {
        Ok(url)
    } else {
        Err(format!(
            "{what} must be an http or https URL with no query, not `{url}`"
        ))
    }
}

impl Site {
    pub fn new(machine: Arc<Machine>, store: Arc<Store>) -> Self {
        Self {
            machine,
            store,
            preview: OnceLock::new(),
            local: OnceLock::new(),
            running: Mutex::default(),
        }
    }

    fn starts_server(&self) -> bool {
        let settings = &self.machine.settings;
        settings.acts
            && settings.base_url.is_none()
            && !self.machine.config().dev_server.command.is_empty()
    }

    fn local(&self) -> Result<&Address, Fault> {
        let start = || {
            let config = &self.machine.config().dev_server;
            let config = DevServer {
                command: if self.starts_server() {
                    config.command.clone()
                } else {
                    String::new()
                },
                ..config.clone()
            };
            if config.url.is_empty() && config.command.is_empty() {
                return Err(Fault::blocked("there is no base URL")
                    .fix("set `devServer.url` in mdaccept.yaml, or MDACCEPT_BASE_URL"));
            }
            let (address, running) = server::start(
                &config,
                &self.machine.environment,
                self.store.shared.as_ref(),
            )?;
            *lock(&self.running) = running;
            Ok(address)
        };
        self.local
            .get_or_init(|| self.store.once("server", start))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The end of the server's log, if it has died.
    pub fn last_words(&self) -> Option<String> {
        self.local.get()?.as_ref().ok()?.last_words()
    }

    pub fn stop(&self) {
        lock(&self.running).take();
    }
}

impl probe::Site for Site {
    fn is_configured(&self) -> bool {
        let config = self.machine.config();
        self.machine.settings.base_url.is_some()
            || config.deployment.enabled
            || !config.dev_server.url.is_empty()
            || self.starts_server()
    }

    fn base_url(&self) -> Result<String, Fault> {
        match self
            .machine
            .settings
            .base_url
            .clone()
            .map_or_else(|| self.preview(), |url| Ok(Some(url)))?
        {
            Some(url) => Ok(url),
            None => Ok(self.local()?.url.clone()),
        }
    }

    fn preview(&self) -> Result<Option<String>, Fault> {
        let deployment = &self.machine.config().deployment;
        if !deployment.enabled || !deployment.use_for_browser_verification {
            return Ok(None);
        }
        let find = || {
            match self.machine.settings.base_url.clone().map_or_else(|| preview::find(&self.machine), Ok) {
            Ok(url) => Ok(Some(url)),
            Err(why) if deployment.fallback_to_local => {
                anstream::eprintln!(
                    "warning: no preview URL ({}); using `devServer.url`",
                    self.machine.secrets.safe(&why, 500)
                );
                Ok(None)
            }
            Err(why) => Err(Fault::blocked(format!("there is no preview URL: {why}"))
                .fix("deploy this commit, set MDACCEPT_PREVIEW_URL, or set `deployment.fallbackToLocal: true`")),
        }
        };
        self.preview
            .get_or_init(|| self.store.once("preview", find))
            .clone()
    }

    fn prepare_for(&self, text: &str) -> Result<(), Fault> {
        let url = self
            .starts_server()
            .then(|| tidy_url(&self.machine.config().dev_server.url, "").ok())
            .flatten();
        let Some(url) = url.and_then(|url| reqwest::Url::parse(&url).ok()) else {
            return Ok(());
        };
        let port = url
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let is_named = |host: &str| {
            text.split(&format!("{host}{port}"))
                .skip(1)
                .any(|after| !after.starts_with(|c: char| c.is_ascii_digit() || c == ':'))
        };
        if ["localhost", "127.0.0.1", "[::1]"]
            .into_iter()
            .chain(url.host_str())
            .any(is_named)
        {
            self.local().map(drop)
        } else {
            Ok(())
        }
    }

    fn port(&self) -> Result<Option<String>, Fault> {
        self.starts_server()
            .then(|| Ok(self.local()?.port.to_string()))
            .transpose()
    }
}
