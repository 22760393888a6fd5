//! `mdaccept gate`.

use std::error::Error;
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::options::{Place, Target};
use super::{Outcome, hook, progress};
use crate::console;
use crate::gate::hook::Agent;
use crate::gate::repository::Repository;
use crate::gate::{Base, Change};
use crate::probe::reaper::Workshop;
use crate::report::{add_to_step_summary, is_in_workflow};
use crate::run::{Machine, Suite, Tags};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The revision to compare with [default: the merge base with the default branch]
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// Run the new and reworded criteria on the old code too, in a scratch copy
    #[arg(long, conflicts_with = "hook")]
    prove: bool,
    /// List what was weakened, and let it through
    #[arg(long)]
    pub allow_weakening: bool,
    /// What to print
    #[arg(long, value_enum, default_value = "text", conflicts_with = "hook")]
    format: Format,
    /// Answer as this coding agent's stop hook
    #[arg(long, value_enum, value_name = "AGENT")]
    pub hook: Option<Agent>,
    /// How long the hook may take
    #[arg(long, value_name = "SECONDS", requires = "hook", default_value_t = hook::TIME_LIMIT)]
    pub time_limit: u64,
    /// Only run trials with this tag, or with `!TAG` those without it [default: MDACCEPT_TAGS]
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// How many trials run at once [default: `jobs`, or one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request
    Markdown,
    /// Workflow commands that annotate the lines
    Github,
}

impl Arguments {
    /// Its logs and screenshots go into `workshop`, since the gate stores nothing.
    pub fn machine(
        &self,
        place: &Place,
        workshop: &Workshop,
    ) -> Result<Arc<Machine>, Box<dyn Error>> {
        place.machine(|settings| {
            self.target.apply(settings);
            settings.is_parallel = true;
            // The gate tolerates what was undecided before.
            settings.deny_manual = false;
            settings.outputs.folder = workshop.path().to_owned();
            if let Some(jobs) = self.jobs {
                settings.project.config.jobs = jobs.get();
            }
            if !self.tags.is_empty() {
                settings.tags = Tags::parse(&self.tags.join(","));
            }
        })
    }
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    if let Some(agent) = arguments.hook {
        hook::main(place, arguments, agent);
        return Ok(true);
    }
    let workshop = Workshop::new()?;
    let machine = arguments.machine(place, &workshop)?;
    let repository = Repository::around(&machine.project().root)?;
    let base = Base::find(&repository, arguments.since.as_deref())?;
    let change = Change::since(Arc::clone(&machine), repository, base)?;
    if !change.has_criteria {
        // For its error, which says where criteria were sought.
        Suite::open(&machine, &[])?;
    }
    let items = change.suite.entries().map(|entry| entry.item);
    machine.settings.tags.check(items)?;
    console::eprint!("{}", change.suite.warnings(&machine));

    let engine = change.engine();
    let trials = progress::run_all(&engine, &change.selected, machine.settings.jobs(), None);
    engine.finish();
    let trials: Vec<_> = change.selected.iter().copied().zip(trials).collect();
    let proofs = if arguments.prove {
        change.prove(&trials)?
    } else {
        Vec::new()
    };
    let judgement = change.judge(trials, proofs, arguments.allow_weakening);

    let is_for_a_workflow = is_in_workflow() && !Machine::is_nested(machine.project());
    if is_for_a_workflow {
        add_to_step_summary(&judgement.as_markdown());
    }
    match arguments.format {
        Format::Text => {
            if is_for_a_workflow {
                console::commands(&judgement.as_annotations());
            }
            console::stdout(&judgement.as_text());
        }
        Format::Json => console::println!("{}", serde_json::to_string_pretty(&judgement)?),
        Format::Markdown => console::stdout(&judgement.as_markdown()),
        Format::Github => console::commands(&judgement.as_annotations()),
    }
    Ok(judgement.passed)
}
