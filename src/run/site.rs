//! The base URL: an explicit one, this commit's preview, or the development server's.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use reqwest::Url;

use super::server::{self, Address, Running};
use super::store::Store;
use super::{Machine, binaries};
use crate::console;
use crate::probe::http::{Message, is_loopback};
use crate::probe::reaper::lock;
use crate::probe::{self, Access, Fault, FaultKind, Observation, Site as _};
use crate::project::preview::Previews;
use crate::project::url::tidy_url;
use crate::project::wall;

pub struct Site {
    machine: Arc<Machine>,
    store: Arc<Store>,
    preview: OnceLock<Result<Option<String>, Fault>>,
    local: OnceLock<Result<Address, Fault>>,
    running: Mutex<Option<Running>>,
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
        self.local
            .get_or_init(|| self.store.once("server", || self.start()))
            .as_ref()
            .map_err(Clone::clone)
    }

    fn start(&self) -> Result<Address, Fault> {
        let mut config = self.machine.config().dev_server.clone();
        if !self.starts_server() {
            config.command.clear();
        }
        if config.url.is_empty() && config.command.is_empty() {
            return Err(Fault::new("there is no base URL")
                .kind(FaultKind::NoBaseUrl)
                .fix("set `devServer.url` in mdaccept.yaml, or MDACCEPT_BASE_URL"));
        }
        if !config.command.is_empty() {
            binaries::prepare_command(&self.machine, &self.store, &config.command, "")?;
        }
        let (address, running) = server::start(
            &config,
            &self.machine.environment,
            self.store.shared.as_ref(),
        )?;
        *lock(&self.running) = running;
        Ok(address)
    }

    fn find_preview(&self) -> Result<Option<String>, Fault> {
        let machine = &self.machine;
        if let Some(url) = &machine.settings.base_url {
            return Ok(Some(url.clone()));
        }
        let previews = Previews {
            config: &machine.config().deployment,
            environment: &machine.environment,
            hide: &|token| machine.secrets.add(token),
        };
        match previews.find() {
            Ok(url) => Ok(Some(url)),
            Err(why) if previews.config.fallback_to_local => {
                let why = machine.secrets.safe(&why.to_string(), 500);
                console::eprintln!("warning: no preview URL ({why}); using `devServer.url`");
                Ok(None)
            }
            Err(why) => {
                let fix = "deploy this commit and name its `deployment.environment`, set \
                           MDACCEPT_PREVIEW_URL, or set \
                           `deployment.fallbackToLocal: true`";
                Err(Fault::blocked(format!("there is no preview URL: {why}")).fix(fix))
            }
        }
    }

    /// The end of the server's log, if it has died.
    pub fn last_words(&self) -> Option<String> {
        self.started()?.last_words()
    }

    pub fn log_length(&self) -> u64 {
        self.started().map_or(0, Address::log_length)
    }

    pub fn log_since(&self, start: u64) -> String {
        self.started()
            .map(|server| server.log_since(start))
            .unwrap_or_default()
    }

    fn started(&self) -> Option<&Address> {
        self.local.get()?.as_ref().ok()
    }

    /// The preview, if a trial has asked for it, or a base URL that is one of Vercel's.
    fn deployment(&self) -> Option<Url> {
        let found = self.preview.get().and_then(|found| found.clone().ok()?);
        let given = self.machine.settings.base_url.as_ref();
        let url = Url::parse(found.as_ref().or(given)?).ok()?;
        let is_vercels = url
            .host_str()
            .is_some_and(|host| host.ends_with(".vercel.app"));
        Some(url).filter(|_| is_vercels || self.machine.config().deployment.enabled)
    }

    /// Blocks a check that a protection wall has answered.
    pub fn require_no_wall(&self, seen: &Observation) -> Result<(), Fault> {
        if seen.responses.iter().any(wall::has_sent) {
            return Err(wall::fault(self.bypass().is_some()));
        }
        // A response that was seen only in part may not show who sent it.
        let mut responses = seen.responses.iter();
        let is_unclear = responses.any(|response| {
            wall::may_have_sent(response) && response.body.as_deref().is_none_or(str::is_empty)
        });
        if is_unclear && let Some(fault) = self.wall(!seen.lacked_bypass) {
            return Err(fault);
        }
        Ok(())
    }

    /// The wall before the preview's root, if there is one.
    pub fn wall(&self, with_bypass: bool) -> Option<Fault> {
        let url = self.deployment()?;
        self.store.once(&format!("wall {with_bypass}"), || {
            let limit = Duration::from_millis(self.machine.config().auto_verify.http_timeout);
            let knock = Message {
                access: self.access().filter(|_| with_bypass),
                ..Message::get(url.as_str(), limit).ok()?
            };
            wall::has_sent(&knock.send().ok()?).then(|| wall::fault(self.bypass().is_some()))
        })
    }

    fn bypass(&self) -> Option<(String, String)> {
        self.deployment()?;
        let secret = self.machine.environment.variable(wall::BYPASS_VARIABLE)?;
        Some((wall::BYPASS_HEADER.into(), secret.trim().into()))
    }

    fn dev_url(&self) -> Option<Url> {
        let url = tidy_url(&self.machine.config().dev_server.url, "`devServer.url`").ok()?;
        Url::parse(&url).ok()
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
        if let Some(url) = &self.machine.settings.base_url {
            return Ok(url.clone());
        }
        match self.preview()? {
            Some(url) => Ok(url),
            None => Ok(self.local()?.url.clone()),
        }
    }

    fn preview(&self) -> Result<Option<String>, Fault> {
        let deployment = &self.machine.config().deployment;
        if !deployment.enabled || !deployment.use_for_browser_verification {
            return Ok(None);
        }
        self.preview
            .get_or_init(|| self.store.once("preview", || self.find_preview()))
            .clone()
    }

    fn local_origin(&self) -> Option<String> {
        if !self.machine.config().deployment.enabled {
            return None;
        }
        let url = self.dev_url().filter(is_loopback)?;
        Some(url.origin().ascii_serialization())
    }

    fn access(&self) -> Option<Access> {
        let ca_file = &self.machine.config().dev_server.ca_file;
        let bypass = self.bypass();
        if bypass.is_none() && ca_file.is_empty() {
            return None;
        }
        let given = self.machine.settings.base_url.as_ref();
        let base = given
            .or(self.started().map(|server| &server.url))
            .and_then(|url| Url::parse(url).ok());
        let deployment = self.deployment();
        let is_private = !ca_file.is_empty() && (given.is_some() || deployment.is_none());
        let url = deployment.or(base).or_else(|| self.dev_url())?;
        Some(Access {
            origin: url.origin().ascii_serialization(),
            bypass,
            ca_file: is_private.then(|| self.machine.project().root.join(ca_file)),
        })
    }

    fn prepare_for(&self, text: &str) -> Result<(), Fault> {
        if self.starts_server()
            && let Some(url) = self.dev_url()
            && names_server(text, &url)
        {
            self.local()?;
        }
        Ok(())
    }

    fn port(&self) -> Result<Option<String>, Fault> {
        if !self.starts_server() {
            return Ok(None);
        }
        Ok(Some(self.local()?.port.to_string()))
    }
}

/// Whether text holds a server's host, or a name for loopback, with the server's port.
fn names_server(text: &str, url: &Url) -> bool {
    let port = url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    let mut hosts = ["localhost", "127.0.0.1", "[::1]"]
        .into_iter()
        .chain(url.host_str());
    hosts.any(|host| {
        text.split(&format!("{host}{port}"))
            .skip(1)
            .any(|after| !after.starts_with(|c: char| c.is_ascii_digit() || c == ':'))
    })
}
