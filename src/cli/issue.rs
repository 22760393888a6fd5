//! `mdaccept issue`.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::options::{Place, Target};
use super::{Outcome, UsageError, complain, walk};
use crate::console;
use crate::github::{self, Board, Client, Reference, Verification, comment};
use crate::probe::github::{Host, Hosts};
use crate::report::diagnostic;
use crate::report::text::{BOLD, GREEN, RED, YELLOW, paint};
use crate::run::Machine;
use crate::spec::source::Source;
use crate::spec::text::{clip, one_line};

#[derive(clap::Args)]
pub struct Arguments {
    /// Numbers, OWNER/NAME#N or URLs
    #[arg(value_name = "N", required_unless_present = "body_file")]
    issues: Vec<String>,
    /// The repository [default: CC_GITHUB_OWNER and CC_GITHUB_REPO, or the git remote]
    #[arg(long, value_name = "[HOST/]OWNER/NAME")]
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
    let hosts = Hosts::new(&machine.environment, arguments.repo.as_deref())?;
    let home = &hosts.home;
    let named = references(&hosts, arguments)?;
    let (client, family) = match &arguments.body_file {
        Some(_) if named.len() > 1 => {
            return Err(UsageError::SeveralIssues.into());
        }
        Some(path) => {
            let body = Source::read(path)
                .map_err(|cause| UsageError::BodyFile {
                    path: path.clone(),
                    cause: cause.into(),
                })?
                .text();
            let reference = named.first().cloned().unwrap_or(Reference {
                repository: home.clone(),
                number: 0,
            });
            (None, github::Family::offline(reference, body, home))
        }
        None => {
            let host = only_host(&named)?;
            let api = hosts.api(&host, is_host_typed(&host, arguments));
            let client = Client::new(&machine, host, api);
            if client.api.token.is_none() && !arguments.dry_run {
                complain(&format!(
                    "no GitHub token for {}: {}. --dry-run needs none",
                    client.host, client.api.how_to_sign_in
                ));
                return Ok(false);
            }
            let family = github::Family::fetch(&client, &named, home);
            (Some(client), family)
        }
    };
    let writer = if arguments.dry_run {
        None
    } else {
        client.as_ref()
    };
    let mut is_well = true;
    github::verify(
        &machine,
        family,
        arguments.allow_commands,
        writer,
        |verification| {
            show(&machine, verification, arguments);
            for error in &verification.errors {
                complain(&machine.secrets.safe(error, 1_000));
            }
            is_well &=
                verification.errors.is_empty() && (!verification.is_named || verification.passes());
            if verification.is_named
                && verification.passes()
                && !arguments.strict
                && let Err(cause) = offer_move(&machine, writer, verification, arguments)
            {
                let message = format!("{} was not moved: {cause}", verification.label);
                complain(&machine.secrets.safe(&message, 1_000));
                is_well = false;
            }
        },
    );
    Ok(is_well)
}

fn references(hosts: &Hosts, arguments: &Arguments) -> Result<Vec<Reference>, github::Error> {
    let mut named = Vec::new();
    for text in &arguments.issues {
        let mut reference = Reference::argument(text, &hosts.home, arguments.body_file.is_some())?;
        reference.repository.host = hosts.canonical(&reference.repository.host);
        named.push(reference);
    }
    Ok(named)
}

/// A run holds one token, so it talks to one host.
fn only_host(named: &[Reference]) -> Result<Host, github::Error> {
    let mut hosts = named.iter().map(|one| one.repository.host.clone());
    let first = hosts.next().unwrap_or_default();
    match hosts.find(|host| *host != first) {
        Some(second) => Err(github::Error::SeveralHosts { first, second }),
        None => Ok(first),
    }
}

/// Whether a URL or `--repo` on the command line holds the host.
fn is_host_typed(host: &Host, arguments: &Arguments) -> bool {
    let mut texts = arguments.issues.iter().chain(&arguments.repo);
    texts.any(|text| text.matches('/').count() > 1 && Host::read(text).as_ref() == Some(host))
}

fn safe(machine: &Machine, text: &str) -> String {
    machine.secrets.safe(text, usize::MAX)
}

fn painted(status: github::Status) -> String {
    let style = match status {
        github::Status::Pass => GREEN,
        github::Status::Partial => YELLOW,
        github::Status::Fail => RED,
        github::Status::NotApplicable => BOLD,
    };
    paint(style, &format!("{:<7}", status.name()))
}

fn show(machine: &Machine, verification: &Verification, arguments: &Arguments) {
    let Some(issue) = &verification.issue else {
        return;
    };
    let title = safe(machine, &one_line(&issue.title));
    console::println!("{} {title}", paint(BOLD, &verification.label));
    for row in &verification.rows {
        console::println!(
            "  {:>3}  {}  {}",
            safe(machine, &row.label),
            painted(row.status),
            safe(machine, &clip(&row.criterion, 100))
        );
        if !arguments.quiet {
            console::println!("{:16}{}", "", safe(machine, &row.summary));
        }
        if arguments.verbose
            && let Some(trial) = &row.trial
            && trial.verdict().is_red()
        {
            console::println!("{}", diagnostic::failure(trial, true));
        }
    }
    console::println!("  Overall: {}", painted(verification.overall()));
    if arguments.quiet {
        return;
    }
    if !verification.passes() {
        console::println!("  It must stay open. Gaps:");
        for gap in verification.gaps() {
            console::println!("  - {}", safe(machine, &gap));
        }
    }
    for sentence in &verification.candidates {
        console::println!("  Candidate: {}", safe(machine, sentence));
    }
    if arguments.dry_run {
        show_writes(machine, verification);
    }
    for done in &verification.done {
        console::println!("  {done}");
    }
    console::println!();
}

fn show_writes(machine: &Machine, verification: &Verification) {
    let boxes: Vec<&str> = verification
        .rows
        .iter()
        .filter(|row| row.is_to_tick())
        .map(|row| &*row.label)
        .collect();
    if boxes.is_empty() {
        console::println!("  Would tick: nothing");
    } else {
        console::println!("  Would tick: {}", safe(machine, &boxes.join(", ")));
    }
    let comment = comment::render(machine, verification);
    console::println!("  Would post:\n\n{comment}");
}

fn offer_move(
    machine: &Machine,
    writer: Option<&Client>,
    verification: &Verification,
    arguments: &Arguments,
) -> Result<(), github::Error> {
    let (Some(client), Some(issue)) = (writer, &verification.issue) else {
        return Ok(());
    };
    let label = &verification.label;
    let news = match Board::new(&machine.environment) {
        Err(missing) if arguments.yes => return Err(missing),
        Err(missing) => format!(
            "{label} is ready to move to Done. To have it moved on the project board, {missing}."
        ),
        Ok(board) if arguments.yes || confirms_move(label) => {
            board.move_to_done(client, issue)?;
            format!("Moved {label} to Done.")
        }
        Ok(_) => format!("{label} is ready to move to Done; --yes moves it."),
    };
    if !arguments.quiet {
        console::println!("{news}");
    }
    Ok(())
}

fn confirms_move(label: &str) -> bool {
    std::io::stdin().is_terminal()
        && walk::prompt(&format!("Move {label} to Done? [y/N]"))
            .is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}
