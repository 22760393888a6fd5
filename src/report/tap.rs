//! The Test Anything Protocol, version 13.

use serde_json::json;

use super::Report;
use crate::spec::text::one_line;

pub fn render(report: &Report) -> String {
    let mut tap = format!("TAP version 13\n1..{}\n", report.trials.len());
    for (number, trial) in (1..).zip(&report.trials) {
        let name = one_line(&trial.name).replace('#', "\\#");
        // A JSON string is a YAML scalar that nothing in it can end.
        let details = [
            ("verdict", json!(trial.verdict())),
            ("message", json!(trial.reason)),
            ("at", json!(format!("{}:{}", trial.file, trial.line))),
            ("command", json!(trial.command)),
        ];
        tap += &match trial.verdict() {
            verdict if verdict.is_red() => format!(
                "not ok {number} - {name}\n  ---\n{}  ...\n",
                details
                    .map(|(key, value)| format!("  {key}: {value}\n"))
                    .concat()
            ),
            crate::run::Verdict::Pass => {
                let flaky = if trial.flaky { "# flaky\n" } else { "" };
                let vouched = if trial.vouched().is_some() {
                    "# vouched for by its author\n"
                } else {
                    ""
                };
                format!("ok {number} - {name}\n{flaky}{vouched}")
            }
            verdict => format!(
                "ok {number} - {name} # SKIP {}: {}\n",
                verdict.name(),
                one_line(&trial.reason)
            ),
        };
    }
    tap
}
