//! `mdaccept list`.

use serde::Serialize;

use super::Outcome;
use super::options::{Place, Selection, TextOrJson};
use crate::console;
use crate::report::text::{DIM, GREEN, YELLOW, paint, plural};
use crate::run::quotation::Words;
use crate::run::{Entry, Machine};
use crate::spec::text::{clip, one_line};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

/// Fields may be added; none is ever removed or renamed.
#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    file: String,
    line: usize,
    plan: &'static str,
    reason: String,
    id: Option<&'a str>,
    criterion: String,
    pattern: &'static str,
    tool: &'static str,
    command: Option<String>,
    /// All that would run, in order. `command` is the last of them.
    commands: Vec<String>,
    tags: &'a [String],
    account: Vec<Words>,
}

#[derive(Serialize)]
struct Listing<'a> {
    version: u32,
    trials: Vec<Listed<'a>>,
}

fn listed<'a>(entry: Entry<'a>, machine: &Machine) -> Listed<'a> {
    let check = entry.plan.approach.checks().last();
    let (pattern, tool) = check.map_or(("none", "none"), |check| check.action.pattern_and_tool());
    Listed {
        name: &entry.item.name,
        file: safe(machine, &entry.document.path),
        line: entry.item.line,
        plan: entry.plan.approach.name(),
        reason: safe(machine, &entry.reason().unwrap_or_default()),
        id: entry.item.id.as_deref(),
        criterion: safe(machine, &one_line(&entry.item.full_title())),
        pattern,
        tool,
        command: check.map(|check| safe(machine, &entry.plan.as_written(&check.command()))),
        commands: Vec::new(),
        tags: &entry.item.tags,
        account: Vec::new(),
    }
}

fn commands(entry: Entry, machine: &Machine) -> Vec<String> {
    entry
        .plan
        .all_checks()
        .map(|check| safe(machine, &entry.plan.as_written(&check.command())))
        .collect()
}

fn safe(machine: &Machine, text: &str) -> String {
    machine.secrets.safe(text, 4_000)
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.reader()?;
    let (suite, filter) = arguments.selection.open(&machine)?;
    console::eprint!("{}", suite.warnings(&machine));
    let entries = suite.entries().filter(|entry| filter.selects(entry.item));
    let text = match arguments.format {
        TextOrJson::Text => as_text(
            &entries
                .map(|entry| listed(entry, &machine))
                .collect::<Vec<_>>(),
        ),
        TextOrJson::Json => {
            let trials = entries.map(|entry| Listed {
                commands: commands(entry, &machine),
                account: entry.account(&machine.secrets),
                ..listed(entry, &machine)
            });
            serde_json::to_string_pretty(&Listing {
                version: crate::report::VERSION,
                trials: trials.collect(),
            })?
        }
    };
    console::stdout(&(text + "\n"));
    // Freeing a large suite piece by piece takes a fifth of the run.
    std::mem::forget(suite);
    Ok(true)
}

fn as_text(trials: &[Listed]) -> String {
    let mut text = String::new();
    for trial in trials {
        let style = if trial.plan == "automatic" {
            GREEN
        } else {
            YELLOW
        };
        text += &format!(
            "{} {}\n",
            paint(style, &format!("{:>9}", trial.plan)),
            trial.name
        );
        if !trial.reason.is_empty() {
            text += &format!(
                "          {}\n",
                paint(DIM, &clip(&one_line(&trial.reason), 300))
            );
        }
    }

    let counts = ["automatic", "partial", "manual", "skipped"]
        .map(|plan| tally(trials, plan))
        .join(", ");
    format!(
        "{text}\n{}: {counts}",
        plural(trials.len(), "trial", "trials")
    )
}

fn tally(trials: &[Listed], plan: &str) -> String {
    let count = trials.iter().filter(|trial| trial.plan == plan).count();
    format!("{count} {plan}")
}
