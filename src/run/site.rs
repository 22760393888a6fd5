//! The base URL: an explicit one, this commit's preview, or the development server's.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use reqwest::Url;

use super::Machine;
use super::server::Address;
use super::servers::{Servers, variables_of};
use super::store::Store;
use super::variables::template;
use crate::console;
use crate::plan::model::defaults::SCRATCH;
use crate::plan::model::template::{Piece, Template};
use crate::probe::http::{Message, is_loopback};
use crate::probe::{self, Access, Fault, Observation, Site as _, with_scheme};
use crate::project::preview::Previews;
use crate::project::wall;
use crate::spec::config::{Role, Server};

/// The run's own site, or one file's view of it.
pub struct Site {
    machine: Arc<Machine>,
    store: Arc<Store>,
    preview: Arc<OnceLock<Result<Option<String>, Fault>>>,
    pub servers: Arc<Servers>,
}

impl Site {
    pub fn of_run(machine: Arc<Machine>, store: Arc<Store>) -> Self {
        Self {
            servers: Arc::new(Servers::of_run(Arc::clone(&machine), Arc::clone(&store))),
            machine,
            store,
            preview: Arc::default(),
        }
    }

    pub fn of_file(&self, path: &str) -> Self {
        Self {
            machine: Arc::clone(&self.machine),
            store: Arc::clone(&self.store),
            preview: Arc::clone(&self.preview),
            servers: Arc::new(Servers::of_file(&self.servers, path)),
        }
    }

    fn starts_server(&self) -> bool {
        self.servers.starts(self.servers.last())
    }

    fn local(&self) -> Result<&Address, Fault> {
        self.servers.address(self.servers.last())
    }

    fn uses_preview(&self) -> bool {
        let deployment = &self.machine.config().deployment;
        deployment.enabled && deployment.use_for_browser_verification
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

    /// The base URL that was given, found or started, if there is one yet.
    fn settled_base_url(&self) -> Option<String> {
        let given = self.machine.settings.base_url.clone();
        let started = || self.started().map(|server| server.url.clone());
        given.or_else(|| self.known_preview()).or_else(started)
    }

    /// The base URL as far as the run has needed it, or else as it is configured. Starts nothing.
    pub fn known_base_url(&self) -> Option<String> {
        let configured = &self.machine.config().dev_server.url;
        let is_local = !self.uses_preview() || matches!(self.preview.get(), Some(Ok(None)));
        let local = Some(configured.clone()).filter(|url| is_local && !url.is_empty());
        self.settled_base_url().or(local)
    }

    /// The first server that has died, and the end of its log.
    pub fn last_words(&self) -> Option<(Role<'_>, String)> {
        let mut known = self.servers.all_known();
        known.find_map(|(role, _, address)| Some((role, address.last_words()?)))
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
        self.servers.known(self.servers.last())
    }

    /// The preview, if a trial has asked for it.
    fn known_preview(&self) -> Option<String> {
        self.preview.get()?.clone().ok()?
    }

    /// The known preview, or a base URL that is one of Vercel's.
    fn deployment(&self) -> Option<Url> {
        let found = self.known_preview();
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
        self.fixed_url(&self.machine.config().dev_server)
    }

    /// A server's address, if that is known before it starts.
    fn fixed_url(&self, server: &Server) -> Option<Url> {
        if server.has_free_port() {
            return None;
        }
        let environment = &self.machine.environment;
        let url = template(&server.url).fill(|name| environment.variable(name).ok_or(()));
        Url::parse(&with_scheme(url.ok()?.trim())).ok()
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
        if !self.uses_preview() {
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

    fn is_base(&self, url: &str) -> bool {
        let base = match self.settled_base_url() {
            Some(base) => Url::parse(&base).ok(),
            None if self.uses_preview() && self.preview.get().is_none() => None,
            None => self.dev_url(),
        };
        base.zip(Url::parse(url).ok())
            .is_some_and(|(base, url)| base.origin() == url.origin())
    }

    fn spell(&self, url: &str) -> Template {
        for (role, server, address) in self.servers.all_known() {
            if address.log.is_some()
                && server.has_free_port()
                && let Some(rest) = url.strip_prefix(&address.url)
                && !rest.starts_with(|c: char| c.is_ascii_digit())
            {
                let [variable, _] = role.variables();
                let mut spelt = Template(vec![Piece::Variable(variable)]);
                spelt.push_str(rest);
                return spelt;
            }
        }
        Template::literal(url)
    }

    fn variable(&self, name: &str, since: SystemTime) -> Result<Option<String>, Fault> {
        if name == SCRATCH && !self.machine.sets(name) {
            return self.servers.scratch().map(Some);
        }
        for (index, (service, _)) in self.machine.config().services.iter().enumerate() {
            let role = Role::Service(service);
            if role.variables().iter().any(|own| own == name) {
                let all = variables_of(role, self.servers.address(index)?);
                self.servers.require_services(index, since)?;
                let own = all.into_iter().find(|(own, _)| own == name);
                return Ok(own.map(|(_, value)| value));
            }
        }
        Ok(None)
    }

    fn service_variables(&self) -> Vec<String> {
        let services = self.machine.config().services.iter();
        services
            .flat_map(|(name, _)| Role::Service(name).variables())
            .collect()
    }

    fn require_services(&self, since: SystemTime) -> Result<(), Fault> {
        if self.started().is_some_and(|server| server.log.is_some()) {
            self.servers.require_services(self.servers.last(), since)?;
        }
        Ok(())
    }

    fn prepare_for(&self, text: &str) -> Result<(), Fault> {
        for (index, (_, server)) in self.machine.config().servers().enumerate() {
            if self.servers.starts(index)
                && let Some(url) = self.fixed_url(server)
                && names_server(text, &url)
            {
                self.servers.address(index)?;
            }
        }
        Ok(())
    }

    fn port(&self) -> Result<Option<String>, Fault> {
        if !self.starts_server() {
            return Ok(None);
        }
        Ok(self.local()?.port.map(|port| port.to_string()))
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
