//! The Cleanup section of `setup.md` under nextest.
//!
//! The trial that completes the report runs it. With a filter, a partition or a failure no trial
//! knows that it is the last, so a copy of this program waits for nextest to end, and runs it then.

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use super::Cause;
use crate::os;
use crate::probe::reaper;
use crate::run::store::Store;
use crate::run::{Engine, Machine, Suite};

/// Tells the copy which process to wait for.
const OWNER: &str = "MDACCEPT_CLOSES_AFTER";

#[derive(Debug, thiserror::Error)]
#[error("cannot start the process that cleans up after the run: {0}")]
pub struct StartError(String);

/// Starts the copy, once for each attempt, since each runs `setup.md` anew.
pub fn arrange(engine: &Engine) -> Result<(), StartError> {
    let store = &engine.store;
    let Some(shared) = store.shared.as_ref().filter(|_| engine.setup_has_cleanup()) else {
        return Ok(());
    };
    let started = store.once(&store.attempt_key("closer"), || {
        let started = std::env::current_exe().and_then(|program| {
            let mut copy = Command::new(program);
            copy.args(std::env::args_os().skip(1))
                .env(OWNER, shared.owner.to_string());
            reaper::start_last(&mut copy, &shared.folder)
        });
        started.map_err(|error| error.to_string())
    });
    started.map_err(StartError)
}

/// The process to wait for, if this one is the copy.
pub fn owner() -> Option<u32> {
    std::env::var(OWNER).ok()?.parse().ok()
}

pub fn run(machine: Arc<Machine>, suite: Suite, owner: u32) -> Result<(), Cause> {
    while !os::has_ended(owner) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let store = Store::for_nextest(&machine.project().root, owner)?;
    let engine = Engine::new(machine, suite, [], store);
    let warnings = engine.close_setup_alone();
    engine.finish();
    if let Some(shared) = &engine.store.shared {
        reaper::leave_last(&shared.folder);
    }
    Ok(save_warnings(&engine, &warnings)?)
}

/// Nobody reads the output of the copy, or of a trial that passes.
pub fn save_warnings(engine: &Engine, warnings: &[String]) -> std::io::Result<()> {
    if warnings.is_empty() {
        return Ok(());
    }
    let logs = engine.machine.settings.outputs.logs();
    std::fs::create_dir_all(&logs)?;
    std::fs::write(logs.join("cleanup.txt"), warnings.join("\n") + "\n")
}
