//! Brings the workspace's binaries up to date before anything uses them, each once for a run.

use super::Machine;
use super::store::Store;
use crate::plan::model::check::Action;
use crate::probe::Fault;
use crate::project::build::Binary;

pub fn prepare_action(machine: &Machine, store: &Store, action: &Action) -> Result<(), Fault> {
    match action {
        Action::Shell(script) => prepare_command(machine, store, &script.source, &script.folder),
        Action::Tool(name) => {
            let binary = machine.settings.build.binary(name);
            binary.map_or(Ok(()), |binary| prepare(machine, store, &binary))
        }
        _ => Ok(()),
    }
}

/// `folder` is where it runs, relative to the root.
pub fn prepare_command(
    machine: &Machine,
    store: &Store,
    command: &str,
    folder: &str,
) -> Result<(), Fault> {
    let folder = machine.project().root.join(folder);
    for binary in machine.settings.build.named_in(command, &folder) {
        prepare(machine, store, &binary)?;
    }
    Ok(())
}

fn prepare(machine: &Machine, store: &Store, binary: &Binary) -> Result<(), Fault> {
    let environment = &machine.environment;
    let folder = store.once(&format!("{binary:?}"), || {
        machine
            .settings
            .build
            .refresh(binary, environment, &machine.config().cargo_args)
    })?;
    if let Some(folder) = folder {
        environment.prefer(folder);
    }
    Ok(())
}
