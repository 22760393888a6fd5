//! Brings the workspace's binaries up to date before anything uses them, each once for a run.

use std::path::Path;

use super::Machine;
use super::store::Store;
use crate::plan::model::check::Action;
use crate::probe::Fault;
use crate::project::build::Binary;
use crate::spec::text::{clip, one_line};

pub fn prepare_action(machine: &Machine, store: &Store, action: &Action) -> Result<(), Fault> {
    match action {
        Action::Shell(script) => prepare_command(machine, store, &script.source, &script.folder),
        Action::Tool(name) => {
            let binary = machine.settings.build.on_path(name);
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
    for binary in machine
        .settings
        .build
        .named_in(command, &folder, &machine.environment)
    {
        prepare(machine, store, &binary).map_err(|fault| with_link(fault, command, &binary))?;
    }
    Ok(())
}

/// Says what a command has to do with a binary that it does not name.
fn with_link(mut fault: Fault, command: &str, binary: &Binary) -> Fault {
    if let (Binary::Known { name, .. }, Some(fix)) = (binary, &mut fault.fix)
        && !command.contains(name)
    {
        let command = clip(&one_line(command), 60);
        *fix += &format!(" (what `{command}` starts may run `{name}`)");
    }
    fault
}

fn prepare(machine: &Machine, store: &Store, binary: &Binary) -> Result<(), Fault> {
    let environment = &machine.environment;
    let refresh = || {
        machine
            .settings
            .build
            .refresh(binary, environment, &machine.config().cargo_args)
    };
    let mut built = store.once(&format!("{binary:?}"), refresh)?;
    // A trial may have cleaned it away, and `PATH` would then find another.
    if built.as_ref().is_some_and(|path| !path.exists()) {
        built = refresh()?;
    }
    if let Some(folder) = built.as_deref().and_then(Path::parent) {
        environment.prefer(folder.to_owned());
    }
    Ok(())
}
