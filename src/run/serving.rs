//! Every server of a project, started for a person to use.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::Machine;
use super::servers::Servers;
use super::store::Store;
use crate::probe::Fault;

pub struct Serving {
    servers: Servers,
    /// What a command of a trial would be given.
    pub variables: Vec<(String, String)>,
}

impl Serving {
    pub fn start(machine: &Arc<Machine>) -> Result<Self, Fault> {
        let servers = Servers::of_run(Arc::clone(machine), Arc::new(Store::default()));
        let mut variables = machine.environment.own_variables().to_vec();
        variables.extend(servers.start_all()?);
        Ok(Self { servers, variables })
    }

    /// The name and the log of each that was started.
    pub fn logs(&self) -> impl Iterator<Item = (String, &PathBuf)> {
        let known = self.servers.all_known();
        known.filter_map(|(role, _, address)| Some((role.to_string(), address.log.as_ref()?)))
    }

    /// Why one has stopped, if one has.
    pub fn loss(&self) -> Option<Fault> {
        let mut known = self.servers.all_known();
        known.find_map(|(role, _, address)| address.loss(role, SystemTime::now()))
    }
}
