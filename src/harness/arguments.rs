//! libtest's flags. libtest-mimic's own parser refuses several filters and `--no-capture`, and
//! hangs on 0 threads.

use std::num::NonZeroUsize;

use libtest_mimic::{ColorSetting, FormatSetting};

use super::Error;
use crate::run::{Filter, Settings};

/// Runs Markdown acceptance criteria. It takes libtest's flags; its own settings are MDACCEPT_*
/// variables.
#[derive(clap::Parser)]
#[command(args_override_self = true)]
pub struct Arguments {
    /// Run only trials whose names contain one of these
    filters: Vec<String>,
    /// Match names whole
    #[arg(long)]
    exact: bool,
    /// Leave out trials whose names contain this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// List the trials, and run nothing
    #[arg(long)]
    pub list: bool,
    /// Run only the trials that are left to a person; they fail
    #[arg(long, conflicts_with = "include_ignored")]
    pub ignored: bool,
    /// Run those as well as the others
    #[arg(long)]
    pub include_ignored: bool,
    /// How many trials run at once [default: RUST_TEST_THREADS, `jobs`, or one for each core]
    #[arg(long, value_name = "N")]
    test_threads: Option<NonZeroUsize>,
    /// Print what each trial's check printed
    #[arg(long, visible_aliases = ["nocapture", "show-output"])]
    pub no_capture: bool,
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Start no further trial after the first that fails
    #[arg(long)]
    pub fail_fast: bool,
    /// The same as `--format terse`
    #[arg(short, long)]
    quiet: bool,
    #[arg(long, value_enum)]
    color: Option<ColorSetting>,
    #[arg(long, hide = true)]
    logfile: Option<String>,
    /// `cargo bench` passes it, and then no test runs
    #[arg(long, hide = true)]
    pub bench: bool,
    #[arg(long, hide = true)]
    pub test: bool,
    // Accepted, because cargo gives every test binary the same arguments.
    #[arg(long, hide = true, aliases = [
        "ensure-time", "shuffle", "exclude-should-panic", "force-run-in-process",
    ])]
    report_time: bool,
    #[arg(short = 'Z', long, hide = true)]
    shuffle_seed: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Pretty,
    Terse,
    Json,
    Junit,
}

impl Arguments {
    pub fn filter(&self, settings: &Settings) -> Filter {
        Filter {
            wanted: self.filters.clone(),
            skipped: self.skip.clone(),
            exact: self.exact,
            tags: settings.tags.clone(),
        }
    }

    pub fn threads(&self, settings: &Settings) -> Result<usize, Error> {
        if let Some(count) = self.test_threads {
            return Ok(count.get());
        }
        match std::env::var("RUST_TEST_THREADS") {
            Ok(count) => count
                .parse()
                .map(NonZeroUsize::get)
                .map_err(|_| Error::BadThreadCount { count }),
            Err(_) => Ok(settings.jobs()),
        }
    }

    /// Whether stdout is for a program to read.
    pub fn prints_data(&self) -> bool {
        matches!(self.format, Some(Format::Json | Format::Junit))
    }

    pub fn prints_junit(&self) -> bool {
        self.format == Some(Format::Junit) && !self.list
    }

    pub fn is_coloured(&self) -> bool {
        if self.prints_data() || self.logfile.is_some() {
            return false;
        }
        match self.color {
            Some(ColorSetting::Always) => true,
            Some(ColorSetting::Never) => false,
            _ => anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never,
        }
    }

    /// Selection has been done already: all that is left to filter out has no name.
    pub fn for_mimic(&self, threads: usize) -> libtest_mimic::Arguments {
        libtest_mimic::Arguments {
            list: self.list,
            quiet: self.quiet,
            format: self.format.map(|format| match format {
                Format::Pretty | Format::Junit => FormatSetting::Pretty,
                Format::Terse => FormatSetting::Terse,
                Format::Json => FormatSetting::Json,
            }),
            color: Some(if self.is_coloured() {
                ColorSetting::Always
            } else {
                ColorSetting::Never
            }),
            // libtest-mimic has no JUnit, so there it is silenced.
            logfile: self
                .logfile
                .clone()
                .or(self.prints_junit().then(|| "/dev/null".into())),
            bench: self.bench && !self.test,
            test_threads: Some(threads),
            exact: true,
            skip: vec![String::new()],
            ..libtest_mimic::Arguments::default()
        }
    }
}
