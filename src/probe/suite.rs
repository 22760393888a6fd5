//! Runs a suite of tests in any language, and reads the JUnit report that it writes.

use std::time::Duration;

use super::junit::{self, Case, Outcome};
use super::process::{self, Finished, MAX_BYTES};
use super::reaper::Scratch;
use super::{Fault, Probe, decode};
use crate::spec::text::names_variable;

/// A shell reports a command that it cannot start, or that was killed, with this code or more.
const CRASHED: i32 = 126;

/// Its tests, unless the run as a whole went wrong, so that any of them may be missing.
pub fn run(probe: &Probe, name: &str, command: &str) -> Result<Vec<Case>, Fault> {
    cases(probe, command).map_err(|fault| Fault {
        message: format!("the suite `{name}` proves nothing: {}", fault.message),
        command: Some(command.to_owned()),
        ..fault
    })
}

fn cases(probe: &Probe, source: &str) -> Result<Vec<Case>, Fault> {
    let scratch = Scratch::new()?;
    let report = scratch.path().join("junit.xml");
    let mut command = probe.environment.command("bash");
    command.args(["-c", source]).env("JUNIT", &report);
    command.envs(probe.all_variables()?);
    if names_variable(source, "BASE_URL") {
        command.env("BASE_URL", probe.required("BASE_URL")?);
    }
    let limit = Duration::from_millis(probe.limits.command_timeout);
    let done = process::run(command, None, limit)?;
    let code = done.code;
    let Some(size) = report.metadata().ok().map(|metadata| metadata.len()) else {
        let fault = broke(&done, format!("it exited with {code}, and wrote no report"));
        return Err(fault.fix("make its command write JUnit XML to `$JUNIT`"));
    };
    if size > 4 * MAX_BYTES as u64 {
        return Err(Fault::new("its report is larger than the limit of 64 MiB"));
    }
    let mut cases = junit::read(&decode(&std::fs::read(&report)?, None))
        .map_err(|cause| broke(&done, format!("its report is malformed XML: {cause}")))?;
    if let Some(case) = cases.iter().find(|case| case.outcome == Outcome::Broken) {
        let fault = Fault::new(format!("`{}` broke outside any test", case.name));
        return Err(fault.output(format!("{}\n{}", case.message, case.detail.trim())));
    }
    if cases.is_empty() {
        return Err(broke(&done, "it ran no test".into()));
    }
    if code >= CRASHED {
        return Err(broke(&done, format!("it crashed with exit code {code}")));
    }
    if code != 0 && done.stdout.lines().any(is_interruption) {
        return Err(broke(&done, "it stopped before its last test".into()));
    }
    if code != 0 && cases.iter().all(|case| case.outcome != Outcome::Failed) {
        let words = format!("it exited with {code}, although no test in its report failed");
        return Err(broke(&done, words));
    }
    // The folders above the root say nothing of a test.
    let root = format!("{}/", probe.environment.root.display());
    for case in &mut cases {
        case.file = case.file.replace(&root, "");
        case.class = case.class.replace(&root, "");
    }
    Ok(cases)
}

/// pytest's banner, as in `!!! KeyboardInterrupt !!!`.
fn is_interruption(line: &str) -> bool {
    const CAUSES: [&str; 3] = ["Interrupt", "stopping after", "Exit:"];
    line.contains("!! ") && line.contains(" !!") && CAUSES.iter().any(|cause| line.contains(cause))
}

fn broke(done: &Finished, message: String) -> Fault {
    Fault::new(message).output(
        format!("{}\n{}", done.stderr, done.stdout)
            .trim()
            .to_owned(),
    )
}
