//! `mdaccept serve`.

use std::time::Duration;

use super::options::Place;
use super::{Outcome, UsageError, complain};
use crate::console;
use crate::plan::model::script::quote;
use crate::probe::Fault;
use crate::probe::reaper::Scratch;
use crate::run::{Machine, Serving};

const PAUSE: Duration = Duration::from_millis(100);

/// Runs until it is interrupted, or a server stops.
pub fn main(place: &Place) -> Outcome {
    let machine = place.machine(|_| {})?;
    let mut servers = machine.config().servers();
    if servers.all(|(_, server)| server.command.is_empty() && server.url.is_empty()) {
        return Err(UsageError::NothingToServe.into());
    }
    let serving = match Serving::start(&machine) {
        Ok(serving) => serving,
        Err(fault) => return Ok(report(&machine, &fault)),
    };
    let scratch = Scratch::new()?;
    console::stdout(&script(&machine, &serving.variables, &scratch)?);
    for (name, log) in serving.logs() {
        console::eprintln!("The log of {name} is {}", log.display());
    }
    console::eprintln!("Serving. Paste the lines above into another shell; Ctrl-C stops.");
    loop {
        std::thread::sleep(PAUSE);
        if let Some(fault) = serving.loss() {
            return Ok(report(&machine, &fault));
        }
    }
}

fn report(machine: &Machine, fault: &Fault) -> bool {
    complain(&machine.secrets.safe(&fault.message, 1_000));
    for line in machine.secrets.safe_seen(&fault.output, 4_000).lines() {
        console::eprintln!("| {line}");
    }
    if let Some(fix) = &fault.fix {
        console::eprintln!("help: {fix}");
    }
    false
}

/// Lines that give a shell the variables. Secrets are in a private file, which the last line reads.
fn script(
    machine: &Machine,
    variables: &[(String, String)],
    scratch: &Scratch,
) -> std::io::Result<String> {
    let mut shown = String::new();
    let (mut hidden, mut names) = (String::new(), Vec::new());
    // No shell can set a name with a dot.
    for (name, value) in variables.iter().filter(|(name, _)| !name.contains('.')) {
        let line = format!("export {name}={}\n", quote(value));
        machine.secrets.note(name, value);
        if machine.secrets.safe_seen(&line, usize::MAX) == line {
            shown += &line;
        } else {
            hidden += &line;
            names.push(name.as_str());
        }
    }
    if machine.settings.build.workspace.is_some() || machine.settings.build.binaries().is_dir() {
        let binaries = quote(&machine.settings.build.binaries().to_string_lossy());
        shown += &format!("export PATH={binaries}:\"$PATH\"\n");
    }
    if !hidden.is_empty() {
        let path = scratch.path().join("secrets.sh");
        std::fs::write(&path, hidden)?;
        shown += &format!(
            ". {} # {}\n",
            quote(&path.to_string_lossy()),
            names.join(" ")
        );
    }
    Ok(shown)
}
