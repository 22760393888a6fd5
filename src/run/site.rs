//! The base URL: an explicit one, this commit's preview, or the development server's.

use std::sync::{Arc, Mutex, OnceLock};

use super::Machine;
use super::server::{self, Address, Running};
use super::store::Store;
use crate::probe::reaper::lock;
use crate::probe::{self, Fault, FaultKind};
use crate::project::preview::Previews;
use crate::project::url::tidy_url;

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
                anstream::eprintln!("warning: no preview URL ({why}); using `devServer.url`");
                Ok(None)
            }
            Err(why) => {
                let fix = "deploy this commit, set MDACCEPT_PREVIEW_URL, or set \
                           `deployment.fallbackToLocal: true`";
                Err(Fault::blocked(format!("there is no preview URL: {why}")).fix(fix))
            }
        }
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

    fn prepare_for(&self, text: &str) -> Result<(), Fault> {
        if self.starts_server()
            && let Ok(url) = tidy_url(&self.machine.config().dev_server.url, "`devServer.url`")
            && let Ok(url) = reqwest::Url::parse(&url)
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
fn names_server(text: &str, url: &reqwest::Url) -> bool {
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
