//! The `mdaccept` binary: one module for each command.

mod commands;
mod error;
mod explain;
mod fix;
mod gate;
mod hook;
mod init;
mod issue;
mod lint;
mod list;
mod options;
mod progress;
mod run;
mod serve;
mod uat;
mod walk;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use error::UsageError;
use options::{Place, Target};

use crate::console;
use crate::os;
use crate::probe::reaper;
use crate::record::dom;
use crate::report::text::{RED, paint};
use crate::report::{Format, Listing, Report};
use crate::run::outputs;

/// Runs the acceptance criteria and UAT tests in your Markdown.
#[derive(Parser)]
#[command(name = "mdaccept", version, styles = STYLES)]
struct Cli {
    #[command(flatten)]
    place: Place,
    #[command(subcommand)]
    command: Command,
}

const STYLES: clap::builder::Styles = {
    use clap::builder::styling::AnsiColor::{Cyan, Green};
    let heading = Green.on_default().bold();
    let literal = Cyan.on_default().bold();
    clap::builder::Styles::styled()
        .header(heading)
        .usage(heading)
        .literal(literal)
        .placeholder(Cyan.on_default())
};

#[derive(clap::Subcommand)]
enum Command {
    /// Run criteria; changes no source file
    Run(run::Arguments),
    /// Judge a change: what fails, what is new and undecided, and what was weakened
    Gate(gate::Arguments),
    /// Start every service and the server, and print the variables that say where they are
    Serve,
    /// Show what would run, and run nothing
    List(list::Arguments),
    /// Show how a criterion or a sentence is read
    Explain(explain::Arguments),
    /// Find what to reword, and checks that cannot fail
    Lint(lint::Arguments),
    /// Offer edits that take a criterion from unread to decided
    Fix(fix::Arguments),
    /// Wire a crate up, so that `cargo test` runs its criteria, or set a coding agent up
    Init(init::Arguments),
    /// Run one UAT file, record its verdicts, and archive it when it passes
    Uat(uat::Arguments),
    /// Let a person sign off, fail or skip what is left
    Walk(walk::Arguments),
    /// Check a plan's UI criteria in a browser, and write DOM-VERIFY.md beside it
    Dom {
        plan: PathBuf,
        /// The wave to record [default: the plan's own]
        #[arg(long, value_name = "N")]
        wave: Option<u32>,
        /// Where the pages are served
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
    },
    /// Print a `## Verification Command` block for this platform
    Commands(commands::Arguments),
    /// Verify GitHub issues against the code
    Issue(issue::Arguments),
    /// Merge the JSON reports of runs and shards, and render any format
    Report {
        #[arg(required = true, value_name = "JSON")]
        reports: Vec<PathBuf>,
        /// What to print [default: text; with --output, by its extension]
        #[arg(long, value_enum)]
        format: Option<Format>,
        /// Print every trial and every failure, however many there are
        #[arg(short, long)]
        verbose: bool,
        /// Write it to a file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        files: options::ReportFiles,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn runs_no_checks(&self) -> bool {
        matches!(
            self,
            Self::List(_)
                | Self::Explain(_)
                | Self::Lint(_)
                | Self::Fix(_)
                | Self::Init(_)
                | Self::Commands(_)
                | Self::Report { .. }
                | Self::Completions { .. }
                // Where none can be run, it has nothing to object to.
                | Self::Gate(gate::Arguments { hook: Some(_), .. })
        )
    }
}

/// Whether all went well, or why the command could not do its job.
type Outcome = Result<bool, Box<dyn std::error::Error>>;

/// Exits with 1 for a red result, and with 2 for bad usage or configuration.
pub fn main() -> ExitCode {
    let Cli { place, command } = Cli::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() {
            run::discard_reports_of_bad_usage();
        }
        if error.use_stderr() && hook::is_meant() {
            let _ = error.print();
            std::process::exit(1);
        }
        error.exit()
    });
    let outcome = dispatch(&place, command);
    reaper::finish();
    match outcome.and_then(|is_well| Ok(console::outcome().map(|()| is_well)?)) {
        Ok(is_well) => u8::from(!is_well).into(),
        Err(cause) => {
            complain(&cause.to_string());
            2.into()
        }
    }
}

fn complain(cause: &str) {
    console::eprintln!("{}: {cause}", paint(RED, "error"));
}

fn dispatch(place: &Place, command: Command) -> Outcome {
    if !os::RUNS_CHECKS && !command.runs_no_checks() {
        run::discard_reports_of_bad_usage();
        return Err(UsageError::NeedsUnix.into());
    }
    match command {
        Command::Run(arguments) => run::main(place, &arguments),
        Command::Gate(arguments) => gate::main(place, &arguments),
        Command::Serve => serve::main(place),
        Command::List(arguments) => list::main(place, &arguments),
        Command::Explain(arguments) => explain::main(place, &arguments),
        Command::Lint(arguments) => lint::main(place, &arguments),
        Command::Fix(arguments) => fix::main(place, &arguments),
        Command::Init(arguments) => init::main(place, &arguments),
        Command::Uat(arguments) => uat::main(place, &arguments),
        Command::Walk(arguments) => walk::main(place, &arguments),
        Command::Commands(arguments) => commands::main(place, &arguments),
        Command::Issue(arguments) => issue::main(place, &arguments),
        Command::Dom {
            plan,
            wave,
            base_url,
        } => {
            let machine = place.machine(|settings| {
                Target {
                    base_url,
                    assume_prerequisites: false,
                }
                .apply_for_record(settings);
                settings.acts = false;
                settings.runs_probes = false;
                settings.project.config.auto_verify.http_first = false;
            })?;
            let looked = dom::verify(&machine, &plan, wave)?;
            console::println!("{}: {} ({})", looked.path, looked.outcome, looked.reason);
            Ok(true)
        }
        Command::Report {
            reports,
            format,
            verbose,
            output,
            files,
        } => {
            for path in [&files.junit, &files.html, &output].into_iter().flatten() {
                let real = path.canonicalize().ok();
                if reports
                    .iter()
                    .all(|input| input.canonicalize().ok() != real)
                {
                    outputs::discard(path);
                }
            }
            let report = Report::merge(
                reports
                    .iter()
                    .map(|path| Report::read(path))
                    .collect::<Result<_, _>>()?,
            )?;
            if let Some(path) = &files.junit {
                report.write(Format::Junit, path)?;
            }
            if let Some(path) = &files.html {
                report.write(Format::Html, path)?;
            }
            let listing = Listing::of(&report, verbose);
            match output {
                Some(path) => {
                    report.write(format.unwrap_or(Format::of_file(&path)), &path)?;
                    console::print!("{}", listing.closing(&report));
                }
                None => match format {
                    None | Some(Format::Text) => console::stdout(&listing.whole(&report)),
                    Some(format) => report.print(format),
                },
            }
            Ok(!report.is_red())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mdaccept", &mut script);
            console::stdout(&String::from_utf8_lossy(&script));
            Ok(true)
        }
    }
}
