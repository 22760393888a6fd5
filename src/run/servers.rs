//! The services and the project's server: each is started when it is first needed, after those
//! above it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use reqwest::Url;

use super::server::{Address, Launch};
use super::store::Store;
use super::variables::{template, unique};
use super::{Machine, binaries, logs};
use crate::console;
use crate::plan::model::defaults::{SCRATCH, UNIQUE};
use crate::plan::model::template::Template;
use crate::probe::reaper::{Group, lock};
use crate::probe::{Fault, FaultKind, port};
use crate::project::url::tidy_url;
use crate::spec::config::{Role, Server};
use crate::spec::name;
use crate::spec::text::name_for;

type Variables = Vec<(String, String)>;

/// The servers of the whole run, or those that one file has to itself. A server is known by its
/// place in the configuration's order.
pub struct Servers {
    machine: Arc<Machine>,
    store: Arc<Store>,
    /// For a file's own: the run's, and the file's path.
    parent: Option<(Arc<Servers>, String)>,
    addresses: Vec<OnceLock<Result<Address, Fault>>>,
    running: Mutex<Vec<Group>>,
    /// Those that were handed out, which a server may not have bound yet.
    ports: Mutex<BTreeSet<u16>>,
}

impl Servers {
    pub fn of_run(machine: Arc<Machine>, store: Arc<Store>) -> Self {
        Self {
            addresses: machine
                .config()
                .servers()
                .map(|_| OnceLock::new())
                .collect(),
            machine,
            store,
            parent: None,
            running: Mutex::default(),
            ports: Mutex::default(),
        }
    }

    pub fn of_file(run: &Arc<Self>, path: &str) -> Self {
        Self {
            parent: Some((Arc::clone(run), path.to_owned())),
            ..Self::of_run(Arc::clone(&run.machine), Arc::clone(&run.store))
        }
    }

    /// The place of `devServer`.
    pub fn last(&self) -> usize {
        self.addresses.len() - 1
    }

    fn server(&self, index: usize) -> (Role<'_>, &Server) {
        let config = self.machine.config();
        match config.services.get(index) {
            Some((name, service)) => (Role::Service(name), service),
            None => (Role::DevServer, &config.dev_server),
        }
    }

    /// Whether this run starts a server, rather than finding it.
    pub fn starts(&self, index: usize) -> bool {
        let settings = &self.machine.settings;
        let is_replaced = index == self.last() && settings.base_url.is_some();
        settings.acts && !is_replaced && !self.server(index).1.command.is_empty()
    }

    fn is_per_file(&self, index: usize) -> bool {
        let first = self.machine.config().first_per_file();
        first.is_some_and(|first| first <= index)
    }

    /// Whether each file has some server to itself.
    pub fn are_per_file(&self) -> bool {
        (0..=self.last()).any(|index| self.is_per_file(index) && self.starts(index))
    }

    fn keeper(&self, index: usize) -> &Self {
        match &self.parent {
            Some((run, _)) if !self.is_per_file(index) => run,
            _ => self,
        }
    }

    pub fn address(&self, index: usize) -> Result<&Address, Fault> {
        let keeper = self.keeper(index);
        let found = keeper.addresses[index].get_or_init(|| {
            if self.starts(index) {
                for earlier in 0..index {
                    keeper.address(earlier)?;
                }
            }
            if keeper.parent.is_some() {
                return keeper.start(index);
            }
            let key = format!("server {index}");
            let address = self.store.once(&key, || keeper.start(index))?;
            self.machine.secrets.note("url", &address.url);
            Ok(address)
        });
        found.as_ref().map_err(Clone::clone)
    }

    /// Its address, if this process has asked for it.
    pub fn known(&self, index: usize) -> Option<&Address> {
        self.keeper(index).addresses[index].get()?.as_ref().ok()
    }

    pub fn all_known(&self) -> impl Iterator<Item = (Role<'_>, &Server, &Address)> {
        (0..=self.last()).filter_map(|index| {
            let (role, server) = self.server(index);
            Some((role, server, self.known(index)?))
        })
    }

    /// Those of [`Self::all_known`] that are not its parent's.
    pub fn own(&self) -> impl Iterator<Item = (Role<'_>, &Address)> {
        let found = self.addresses.iter().enumerate();
        found.filter_map(|(index, own)| Some((self.server(index).0, own.get()?.as_ref().ok()?)))
    }

    /// Fails if a service up to `index` had stopped by `time`. A file may stop its own.
    pub fn require_services(&self, index: usize, time: SystemTime) -> Result<(), Fault> {
        for index in (0..self.last()).take(index + 1) {
            if !self.is_per_file(index)
                && let Some(address) = self.known(index)
                && let Some(fault) = address.loss(self.server(index).0, time)
            {
                return Err(fault);
            }
        }
        Ok(())
    }

    /// An empty folder for the file, or else for the run's servers.
    pub fn scratch(&self) -> Result<String, Fault> {
        let owner = match &self.parent {
            Some((_, path)) => self.store.attempt_key(path),
            None => String::new(),
        };
        let name = format!("scratch-{}", name_for(&owner));
        Ok(self.store.folder(&name)?.to_string_lossy().into_owned())
    }

    /// Returns the variables that say where they are.
    pub fn start_all(&self) -> Result<Variables, Fault> {
        let server = &self.machine.config().dev_server;
        let is_found_here = self.machine.settings.base_url.is_none() && !server.url.is_empty();
        let count = self.last() + usize::from(is_found_here || self.starts(self.last()));
        for index in 0..count {
            self.address(index)?;
        }
        let mut variables = self.variables_before(count);
        self.add_late(self.last(), &mut variables)?;
        Ok(variables)
    }

    fn variables_before(&self, index: usize) -> Variables {
        let mut variables = Vec::new();
        for earlier in 0..index {
            if let Some(address) = self.known(earlier) {
                variables.extend(variables_of(self.server(earlier).0, address));
            }
        }
        variables
    }

    fn start(&self, index: usize) -> Result<Address, Fault> {
        let (role, config) = self.server(index);
        // A port that was chosen before a long build might not be free after it.
        if self.starts(index) {
            binaries::prepare_command(&self.machine, &self.store, &config.command, "")?;
        }
        let mut variables = self.variables_before(index);
        let (mut address, url) = self.locate(index, &variables)?;
        self.machine.secrets.note("url", &address.url);
        if !self.starts(index) {
            return Ok(address);
        }
        variables.extend(variables_of(role, &address));
        variables.extend(address.port.map(|port| ("PORT".into(), port.to_string())));

        self.add_late(index, &mut variables)?;
        let launch = Launch {
            role,
            config,
            url: &url,
            environment: self.machine.environment.with(variables),
        };
        if launch.finds_one_running()? {
            return Ok(address);
        }
        if self.machine.settings.verbose {
            let words = format!("starting {role} at {}: {}", address.url, config.command);
            console::eprintln!("{}", self.machine.secrets.safe_seen(&words, 2_000));
        }
        let group = launch.start(&mut address, logs::path(&self.store, &self.log_name(role))?)?;
        match (&self.store.shared, &self.parent) {
            (Some(shared), None) => group.release_to(shared.owner, &shared.folder),
            _ => lock(&self.running).push(group),
        }
        Ok(address)
    }

    fn log_name(&self, role: Role) -> String {
        match &self.parent {
            Some((_, path)) => {
                let file = name::disambiguate(&name::module(path), path).replace("::", "-");
                let excess = file.chars().count().saturating_sub(80);
                let file: String = file.chars().skip(excess).collect();
                format!("{}-{file}", role.name())
            }
            None => role.name().to_owned(),
        }
    }

    /// Where a server is, or is to be.
    fn locate(&self, index: usize, variables: &Variables) -> Result<(Address, Url), Fault> {
        let (role, config) = self.server(index);
        let key = format!("{}.url", role.key());
        let written = match role {
            _ if !config.url.is_empty() => &config.url,
            Role::Service(_) => "tcp://127.0.0.1:$PORT",
            Role::DevServer if self.starts(index) => "http://localhost:$PORT",
            Role::DevServer => {
                return Err(Fault::new("there is no base URL")
                    .kind(FaultKind::NoBaseUrl)
                    .fix("set `devServer.url` in mdaccept.yaml, or MDACCEPT_BASE_URL"));
            }
        };
        let mut variables = variables.clone();
        if config.has_free_port() && self.starts(index) {
            variables.push(("PORT".into(), self.free_port()?.to_string()));
        } else if config.has_free_port() && self.machine.environment.variable("PORT").is_none() {
            return Err(Fault::blocked(format!(
                "`{key}` has `$PORT`, which only `{}.command` can give a value",
                role.key()
            )));
        }
        let mut url = self.fill(&template(written), &variables, &key)?;
        if role == Role::DevServer {
            let tidy = tidy_url(&url, "`devServer.url`");
            url = tidy.map_err(|error| Fault::blocked(error.to_string()))?;
        }
        let has_port = |url: &Url| url.port_or_known_default().is_some() || !self.starts(index);
        match Url::parse(&url) {
            Ok(parsed) if parsed.has_host() && has_port(&parsed) => {
                let url = url.trim_end_matches('/').to_owned();
                Ok((Address::new(url, &parsed), parsed))
            }
            _ => Err(Fault::blocked(format!(
                "`{key}` must be a URL with a port, such as tcp://127.0.0.1:$PORT"
            ))),
        }
    }

    fn free_port(&self) -> std::io::Result<u16> {
        let run = self.parent.as_ref().map_or(self, |(run, _)| run);
        self.store.update("ports", &mut *lock(&run.ports), |ports| {
            loop {
                let port = port::unused()?;
                if ports.insert(port) {
                    return Ok(port);
                }
            }
        })
    }

    /// Adds the run's own variables, and those of `env` that need no server after `index`.
    fn add_late(&self, index: usize, variables: &mut Variables) -> Result<(), Fault> {
        for (name, value) in [(SCRATCH, self.scratch()?), (UNIQUE, unique())] {
            if !self.machine.sets(name) {
                variables.push((name.into(), value));
            }
        }
        let later = (index + 1..=self.last()).flat_map(|later| self.server(later).0.variables());
        let later: Vec<String> = later.collect();
        for (name, value) in &self.machine.environment.late {
            if value
                .variables()
                .all(|own| later.iter().all(|other| other != own))
            {
                let value = self.fill(value, variables, &format!("env.{name}"))?;
                self.machine.secrets.note(name, &value);
                variables.insert(0, (name.clone(), value));
            }
        }
        Ok(())
    }

    /// `key` is the setting that holds the template.
    fn fill(&self, template: &Template, variables: &Variables, key: &str) -> Result<String, Fault> {
        template.fill(|name| {
            let own = variables.iter().rfind(|(own, _)| own == name);
            own.map(|(_, value)| value.clone())
                .or_else(|| self.machine.environment.variable(name))
                .ok_or_else(|| Fault::unset_in(key, name))
        })
    }

    /// Stops those that it has started, the last first.
    pub fn stop(&self) {
        while let Some(group) = lock(&self.running).pop() {
            // The run's end is too late for a file's daemon.
            if self.parent.is_some() {
                group.abandon();
            }
        }
    }
}

pub fn variables_of(role: Role, address: &Address) -> Variables {
    let [url, port] = role.variables();
    let mut variables = vec![(url, address.url.clone())];
    variables.extend(address.port.map(|number| (port, number.to_string())));
    variables
}
