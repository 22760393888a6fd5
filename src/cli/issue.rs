//! `mdaccept issue`.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::options::{Place, Target};
use super::{Outcome, complain, walk};
use crate::github::{self, Board, Client, Reference, Verification, comment};
use crate::probe::git;
use crate::report::diagnostic;
use crate::report::text::{BOLD, GREEN, RED, YELLOW, paint};
use crate::run::Machine;
use crate::spec::source::Source;
use crate::spec::text::clip;

#[derive(clap::Args)]
pub struct Arguments {
    /// Numbers, OWNER/NAME#N or URLs
    #[arg(value_name = "N", required_unless_present = "body_file")]
    issues: Vec<String>,
    /// The repository [default: CC_GITHUB_OWNER and CC_GITHUB_REPO, or the git remote]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// Verify an issue's text from a file, offline. With a number, its markers and commits count
    #[arg(long, value_name = "FILE")]
    body_file: Option<PathBuf>,
    /// Run the commands that the issues give. Whoever can write an issue can then run code here
    #[arg(long)]
    allow_commands: bool,
    /// Show the comment and the boxes to tick, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Never offer or make a move on the project board
    #[arg(long)]
    strict: bool,
    /// Move a passing issue to Done without asking
    #[arg(short, long)]
    yes: bool,
    /// Print only the table of results
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Print each failure in full, with output that is never posted
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    target: Target,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.machine(|settings| arguments.target.apply_for_record(settings))?;
    let home = arguments
        .repo
        .clone()
        .or_else(|| git::repository(&machine.environment))
        .unwrap_or_default();
    let reference = |text: &String| Reference::argument(text, &home, arguments.body_file.is_some());
    let named: Vec<Reference> = arguments
        .issues
        .iter()
        .map(reference)
        .collect::<Result<_, _>>()?;
    let (client, family) = match &arguments.body_file {
        Some(_) if named.len() > 1 => {
            return Err("--body-file holds one issue, so it takes at most one number".into());
        }
        Some(path) => {
            let body = Source::read(path)
                .map_err(|cause| format!("{}: {cause}", path.display()))?
                .text();
            let reference = named.first().cloned().unwrap_or(Reference {
                repository: home.clone(),
                number: 0,
            });
            (None, github::Family::offline(reference, body, &home))
        }
        None => {
            let client = Client::new(&machine);
            if !client.has_token() && !arguments.dry_run {
                complain(
                    "no GitHub token: set GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`. --dry-run needs none",
                );
                return Ok(false);
            }
            let family = github::Family::fetch(&client, &named, &home);
            (Some(client), family)
        }
    };
    let writer = client.as_ref().filter(|_| !arguments.dry_run);
    let mut is_well = true;
    github::verify(
        &machine,
        family,
        arguments.allow_commands,
        writer,
        |verification| {
            show(&machine, verification, arguments);
            verification
                .errors
                .iter()
                .for_each(|error| complain(&machine.secrets.safe(error, 1_000)));
            is_well &=
                verification.errors.is_empty() && (!verification.is_named || verification.passes());
            if verification.is_named && verification.passes() && !arguments.strict {
                let moved = offer_move(&machine, writer, verification, arguments);
                is_well &= moved
                    .inspect_err(|cause| complain(&machine.secrets.safe(cause, 1_000)))
                    .is_ok();
            }
        },
    );
    Ok(is_well)
}

fn show(machine: &Machine, verification: &Verification, arguments: &Arguments) {
    let Some(issue) = &verification.issue else {
        return;
    };
    let safe = |text: &str| machine.secrets.safe(text, usize::MAX);
    let status = |status: github::Status| {
        let style = [GREEN, YELLOW, RED, BOLD][status as usize];
        paint(style, &format!("{:<7}", status.name()))
    };
    anstream::println!(
        "{} {}",
        paint(BOLD, &verification.label),
        safe(&crate::spec::text::one_line(&issue.title))
    );
    for row in &verification.rows {
        anstream::println!(
            "  {:>3}  {}  {}",
            safe(&row.label),
            status(row.status),
            safe(&clip(&row.criterion, 100))
        );
        if !arguments.quiet {
            anstream::println!("{:16}{}", "", safe(&row.summary));
        }
        let failure = row
            .trial
            .as_ref()
            .filter(|trial| arguments.verbose && trial.verdict.is_red());
        failure
            .into_iter()
            .for_each(|trial| anstream::println!("{}", diagnostic::failure(trial, true)));
    }
    anstream::println!("  Overall: {}", status(verification.overall()));
    if arguments.quiet {
        return;
    }
    if !verification.passes() {
        anstream::println!("  It must stay open. Gaps:");
        verification
            .gaps()
            .iter()
            .for_each(|gap| anstream::println!("  - {}", safe(gap)));
    }
    verification
        .candidates
        .iter()
        .for_each(|sentence| anstream::println!("  Candidate: {}", safe(sentence)));
    if arguments.dry_run {
        let boxes: Vec<&str> = verification
            .rows
            .iter()
            .filter(|row| row.is_to_tick())
            .map(|row| &*row.label)
            .collect();
        anstream::println!(
            "  Would tick: {}",
            if boxes.is_empty() {
                "nothing".into()
            } else {
                safe(&boxes.join(", "))
            }
        );
        anstream::println!(
            "  Would post:\n\n{}",
            comment::render(machine, verification)
        );
    }
    verification
        .done
        .iter()
        .for_each(|done| anstream::println!("  {done}"));
    anstream::println!();
}

fn offer_move(
    machine: &Machine,
    writer: Option<&Client>,
    verification: &Verification,
    arguments: &Arguments,
) -> Result<(), String> {
    let (label, Some((client, issue))) =
        (&verification.label, writer.zip(verification.issue.as_ref()))
    else {
        return Ok(());
    };
    let tell = |text: String| (!arguments.quiet).then(|| anstream::println!("{text}"));
    let board = match Board::new(&machine.environment) {
        Err(missing) if !arguments.yes => {
            tell(format!(
                "{label} is ready to move to Done. To have it moved on the project board, {missing}."
            ));
            return Ok(());
        }
        board => board.map_err(|missing| format!("{label} was not moved: {missing}"))?,
    };
    let confirms = || {
        let answer = std::io::stdin()
            .is_terminal()
            .then(|| walk::prompt(&format!("Move {label} to Done? [y/N]")));
        answer
            .flatten()
            .is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes"))
    };
    if arguments.yes || confirms() {
        board
            .move_to_done(client, issue)
            .map_err(|cause| format!("{label} was not moved: {cause}"))?;
        tell(format!("Moved {label} to Done."));
    } else {
        tell(format!("{label} is ready to move to Done; --yes moves it."));
    }
    Ok(())
}
