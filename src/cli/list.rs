//! `mdaccept list`.

use serde::Serialize;

use super::Outcome;
use super::options::{Place, Selection, TextOrJson};
use crate::console;
use crate::report::text::{DIM, GREEN, YELLOW, paint, plural};
use crate::run::quotation::Words;
use crate::run::{Entry, Machine, parallel};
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
    let checks = entry.plan.all_checks();
    let commands: Vec<String> = checks
        .map(|check| safe(machine, &entry.plan.as_written(&check.command())))
        .collect();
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
        command: check.and(commands.last().cloned()),
        commands,
        tags: &entry.item.tags,
        account: entry.account(&machine.secrets),
    }
}

fn safe(machine: &Machine, text: &str) -> String {
    machine.secrets.safe(text, 4_000)
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.reader()?;
    let (suite, filter) = arguments.selection.open(&machine)?;
    console::eprint!("{}", suite.warnings(&machine));
    let entries = suite.entries().filter(|entry| filter.selects(entry.item));
    let entries: Vec<Entry> = entries.collect();
    let text = match arguments.format {
        TextOrJson::Text => {
            parallel::map(&entries, |_, entry| line(*entry, &machine)).concat() + &totals(&entries)
        }
        TextOrJson::Json => serde_json::to_string_pretty(&Listing {
            version: crate::report::VERSION,
            trials: parallel::map(&entries, |_, entry| listed(*entry, &machine)),
        })?,
    };
    console::stdout(&(text + "\n"));
    // Freeing a large suite piece by piece takes a fifth of the run.
    std::mem::forget(suite);
    Ok(true)
}

fn line(entry: Entry, machine: &Machine) -> String {
    let plan = entry.plan.approach.name();
    let style = if plan == "automatic" { GREEN } else { YELLOW };
    let mut text = format!(
        "{} {}\n",
        paint(style, &format!("{plan:>9}")),
        entry.item.name
    );
    let reason = safe(machine, &entry.reason().unwrap_or_default());
    if !reason.is_empty() {
        text += &format!("          {}\n", paint(DIM, &clip(&one_line(&reason), 300)));
    }
    text
}

fn totals(entries: &[Entry]) -> String {
    let mut counts = Vec::new();
    for plan in ["automatic", "partial", "manual", "skipped"] {
        let own = entries
            .iter()
            .filter(|own| own.plan.approach.name() == plan);
        counts.push(format!("{} {plan}", own.count()));
    }
    let total = plural(entries.len(), "trial", "trials");
    format!("\n{total}: {}", counts.join(", "))
}
