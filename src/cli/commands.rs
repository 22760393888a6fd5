//! `mdaccept commands`: a `## Verification Command` block, ready to paste.

use super::Outcome;
use super::options::Place;
use crate::plan::model::script::quote;
use crate::plan::{Facts, Gate};
use crate::run::platform::PLATFORMS;
use crate::spec::text::quote_code;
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
    /// rust, web_node, python, go, ios, android, flutter or react_native [default: by the files at the root]
    #[arg(long)]
    platform: Option<String>,
    /// The value of {{TEST_NAME}}
    #[arg(long, value_name = "NAME")]
    test_name: Option<String>,
    /// The value of {{FILE_PATH}}
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// The value of any other placeholder
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_uppercase(), value.to_owned()))
        .ok_or("expected NAME=VALUE")
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.reader()?;
    let catalog = machine.catalog()?;
    let gate = [
        Gate::Test,
        Gate::Lint,
        Gate::Format,
        Gate::Typecheck,
        Gate::Build,
    ][arguments.task as usize];
    let named = [
        ("TEST_NAME", &arguments.test_name),
        ("FILE_PATH", &arguments.file),
    ];
    let mut values = arguments.set.clone();
    values.extend(
        named
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))),
    );
    let platform = arguments
        .platform
        .as_ref()
        .map(|name| name.to_lowercase().replace('-', "_"));
    let platform = platform.map(|name| {
        if name == "node" {
            "web_node".into()
        } else {
            name
        }
    });
    let configured = catalog.configured(gate).transpose()?;
    let chains = match platform.or(catalog.detect().into_iter().next()) {
        Some(platform) => catalog.chains(&platform, gate, &values)?,
        None if configured.is_some() => vec![Chain::default()],
        None => {
            return Err(format!(
                "no platform was recognised here; pass --platform {}",
                PLATFORMS.join("|")
            ));
        }
    };
    let mut block = String::from("## Verification Command\n");
    for Chain { mut tiers, .. } in
        chains
            .into_iter()
            .take(if configured.is_some() { 1 } else { usize::MAX })
    {
        // Nothing in a block can say that `npm run lint` needs its script, so without one it would only fail.
        let lacks_script = |tier: &Tier| {
            tier.tool
                .as_ref()
                .is_some_and(|tool| tool.ends_with(" script") && !machine.has_tool(tool))
        };
        if tiers.iter().any(|tier| tier.rank == Rank::Alternative) {
            tiers.retain(|tier| !lacks_script(tier));
        }
        if let Some(own) = &configured {
            tiers.retain(|tier| tier.rank == Rank::Fallback);
            tiers.insert(0, own.clone());
        }
        let Some(first) = tiers.first_mut().filter(|tier| tier.rank != Rank::Fallback) else {
            return Err(
                "its commands have a placeholder with no value; give one with --set NAME=VALUE"
                    .into(),
            );
        };
        first.rank = Rank::Primary;
        if tiers.iter().all(|tier| tier.rank != Rank::Fallback) {
            let command = Text::new(
                format!(
                    "test -e {}",
                    quote(arguments.file.as_deref().unwrap_or("."))
                ),
                0,
            );
            tiers.push(Tier {
                rank: Rank::Fallback,
                command,
                expected: Vec::new(),
                tool: None,
            });
        }
        block += &render(&tiers);
    }
    anstream::print!("{block}");
    Ok(true)
}

fn render(tiers: &[Tier]) -> String {
    const SUCCESS: &str = "\n**Expected Output**: exit code 0\n";
    let differ = tiers.iter().any(|tier| !tier.expected.is_empty());
    let one = |tier: &Tier| {
        let command = &tier.command.text;
        let fence = "`".repeat(
            command
                .split(|c| c != '`')
                .map(str::len)
                .max()
                .unwrap_or(0)
                .max(2)
                + 1,
        );
        let expected = match tier.expected.first() {
            Some(words) => format!(
                "\n**Expected Output**: Output contains {}\n",
                quote_code(&words.text().text)
            ),
            None => if differ { SUCCESS } else { "" }.into(),
        };
        format!(
            "\n**{:?}**:\n{fence}bash\n{command}\n{fence}\n{expected}",
            tier.rank
        )
    };
    tiers.iter().map(one).collect::<String>() + if differ { "" } else { SUCCESS }
}
