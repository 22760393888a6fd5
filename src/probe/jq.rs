//! jq filters, and whether their results rest on numbers that jq rounds.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Fault, Probe, process};
use crate::plan::model::json::Json;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Filtered {
    /// One to a line.
    pub results: String,
    /// Whether they change with the numbers of the input that no float holds.
    pub may_be_rounded: bool,
}

pub fn apply(probe: &Probe, filter: &str, input: &str) -> Result<Filtered, Fault> {
    let results = run(probe, filter, input)?;
    let mut may_be_rounded = false;
    if let Some(json) = Json::parse(input) {
        // jq sorts null below all numbers, and strings above them.
        let low = json.without_long_numbers(&|_| Json::Null);
        let high = json.without_long_numbers(&|number| Json::String(number.to_string()));
        may_be_rounded = low != json
            && [low, high].iter().any(|changed| {
                !run(probe, filter, &changed.to_string()).is_ok_and(|other| other == results)
            });
    }
    Ok(Filtered {
        results,
        may_be_rounded,
    })
}

fn run(probe: &Probe, filter: &str, input: &str) -> Result<String, Fault> {
    let mut command = probe.environment.command("jq");
    command
        .args(["-c", &format!("({filter}\n)")])
        .envs(probe.values.iter().cloned());
    let limit = Duration::from_millis(probe.limits.command_timeout);
    let done = process::run(command, Some(input), limit)?;
    match done.code {
        0 => Ok(done.stdout),
        _ => Err(Fault::new("jq could not apply the filter").output(done.stderr)),
    }
}
