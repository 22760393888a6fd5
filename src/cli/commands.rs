//! `mdaccept commands`: a `## Verification Command` block, ready to paste.

use super::options::Place;
use super::{Outcome, UsageError};
use crate::console;
use crate::plan::model::script::quote;
use crate::plan::{Facts, Gate};
use crate::run::Machine;

use crate::spec::text::{fence_for, quote_code};
use crate::spec::{Chain, Rank, Text, Tier};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Task {
    #[value(aliases = ["tests", "unit_tests", "unit-tests"])]
    Test,
    Lint,
    Format,
    #[value(aliases = ["type_check", "type-check"])]
    Typecheck,
    Build,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum, default_value = "test")]
    task: Task,
    /// rust, web_node, python, go, ios, android, flutter or react_native [default: by the files at
    /// the root]
    #[arg(long)]
    platform: Option<String>,
    /// The value of {{TEST_NAME}}. For Xcode, a class or CLASS/METHOD in the target SCHEMETests,
    /// unless --set TEST_TARGET names another
    #[arg(long, value_name = "NAME")]
    test_name: Option<String>,
    /// The value of {{FILE_PATH}}
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// The value of any other placeholder
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), UsageError> {
    text.split_once('=')
        .map(|(name, value)| (name.to_uppercase(), value.to_owned()))
        .ok_or(UsageError::BadAssignment)
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.reader()?;
    let catalog = machine.catalog()?;
    let gate = match arguments.task {
        Task::Test => Gate::Test,
        Task::Lint => Gate::Lint,
        Task::Format => Gate::Format,
        Task::Typecheck => Gate::Typecheck,
        Task::Build => Gate::Build,
    };
    let mut values = arguments.set.clone();
    if let Some(name) = &arguments.test_name {
        values.push(("TEST_NAME".into(), name.clone()));
    }
    if let Some(path) = &arguments.file {
        values.push(("FILE_PATH".into(), path.clone()));
    }
    let platform = arguments.platform.as_deref().map(platform_key);
    let configured = catalog.configured(gate).transpose()?;
    let mut chains = match platform.or(catalog.detect().into_iter().next()) {
        Some(platform) => catalog.chains(&platform, gate, &values)?,
        None if configured.is_some() => vec![Chain::default()],
        None => return Err(UsageError::NoPlatform.into()),
    };
    if configured.is_some() {
        chains.truncate(1);
    }
    let mut block = String::from("## Verification Command\n");
    for Chain { mut tiers, .. } in chains {
        if tiers.iter().any(|tier| tier.rank == Rank::Alternative) {
            tiers.retain(|tier| !lacks_script(&machine, tier));
        }
        if let Some(own) = &configured {
            tiers.retain(|tier| tier.rank == Rank::Fallback);
            tiers.insert(0, own.clone());
        }
        let first = tiers
            .first_mut()
            .filter(|tier| tier.rank != Rank::Fallback)
            .ok_or(UsageError::UnfilledPlaceholder)?;
        first.rank = Rank::Primary;
        if tiers.iter().all(|tier| tier.rank != Rank::Fallback) {
            let command = Text::unplaced(format!(
                "test -e {}",
                quote(arguments.file.as_deref().unwrap_or("."))
            ));
            tiers.push(Tier {
                rank: Rank::Fallback,
                command,
                expected: Vec::new(),
                tool: None,
            });
        }
        block += &render(&tiers);
    }
    console::print!("{block}");
    Ok(true)
}

fn platform_key(name: &str) -> String {
    match name.to_lowercase().as_str() {
        "node" => "web_node".into(),
        name => name.replace('-', "_"),
    }
}

/// Nothing in a block can say that `npm run lint` needs its script, so without one it would only
/// fail.
fn lacks_script(machine: &Machine, tier: &Tier) -> bool {
    tier.tool
        .as_ref()
        .is_some_and(|tool| tool.ends_with(" script") && !machine.has_tool(tool))
}

fn render(tiers: &[Tier]) -> String {
    const SUCCESS: &str = "\n**Expected Output**: exit code 0\n";
    let differ = tiers.iter().any(|tier| !tier.expected.is_empty());
    let mut text = String::new();
    for tier in tiers {
        let command = &tier.command;
        let fence = fence_for(command);
        text += &format!("\n**{:?}**:\n{fence}bash\n{command}\n{fence}\n", tier.rank);
        if let Some(words) = tier.expected.first() {
            let words = quote_code(words.text());
            text += &format!("\n**Expected Output**: Output contains {words}\n");
        } else if differ {
            text += SUCCESS;
        }
    }
    if !differ {
        text += SUCCESS;
    }
    text
}
