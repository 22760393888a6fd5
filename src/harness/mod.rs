//! The front end for `cargo test` and nextest.

mod arguments;
mod builder;
mod closer;
mod package;
mod trials;
mod unsupported;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use arguments::Arguments;
pub use builder::Harness;
use clap::Parser;
pub use package::Package;
use trials::Run;

use crate::console;
use crate::os;
use crate::probe::reaper;
use crate::project::build::Build;
use crate::run::{Detail, Filter, Machine, Outputs, Settings, Suite};

use crate::spec::index::{Index, Narrowed};
use crate::spec::sources;

/// Defines the `main` of a test target with `harness = false`, in which each criterion is a trial.
///
/// ```no_run
/// // tests/acceptance.rs
/// mdaccept::harness!();
/// ```
///
/// It may be given a closure that configures a [`Harness`].
#[macro_export]
macro_rules! harness {
    () => {
        $crate::harness!(|harness| harness);
    };
    ($configure:expr $(,)?) => {
        fn main() -> ::std::process::ExitCode {
            let package = $crate::__private::Package {
                name: ::core::env!("CARGO_PKG_NAME"),
                folder: ::core::env!("CARGO_MANIFEST_DIR"),
                out: ::core::option_env!("OUT_DIR"),
                scratch: ::core::option_env!("CARGO_TARGET_TMPDIR"),
            };
            $crate::__private::harness(&package, $configure)
        }
    };
}

/// `Send` and `Sync` because a [`Harness`] holds one.
type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("RUST_TEST_THREADS is `{count}`, and should be a positive integer")]
    BadThreadCount { count: String },
    #[error("no trial is named `{name}`: the Markdown has changed since nextest listed it")]
    StaleListing { name: String },
    #[error("cannot write the output")]
    Output,
}

/// The status with which libtest reports any failure.
const FAILED: u8 = 101;

#[doc(hidden)]
pub fn main(package: &Package, configure: impl FnOnce(Harness) -> Harness) -> ExitCode {
    let outcome = run(package, configure);
    reaper::finish();
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(FAILED),
        Err(cause) => {
            console::eprintln!("error: {cause}");
            ExitCode::from(FAILED)
        }
    }
}

fn run(package: &Package, configure: impl FnOnce(Harness) -> Harness) -> Result<bool, Cause> {
    let build = package.build();
    let outputs = Outputs::new(&build, &package.folder());
    // A run that cannot start must leave no green report behind.
    let arguments = Arguments::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() {
            outputs.discard();
        }
        error.exit()
    });
    // nextest's run starts with a listing.
    let is_a_run = !arguments.list || std::env::var_os("NEXTEST").is_some();
    let discard = |_: &Cause| {
        if is_a_run {
            outputs.discard();
        }
    };
    if !os::RUNS_CHECKS {
        return settings(package, build, configure)
            .and_then(|settings| unsupported::run(settings, &arguments))
            .inspect_err(discard);
    }
    start(package, build, arguments, configure)
        .inspect_err(discard)?
        .map_or(Ok(true), Run::run)
}

/// Absent if there is nothing to do here.
fn start(
    package: &Package,
    build: Build,
    arguments: Arguments,
    configure: impl FnOnce(Harness) -> Harness,
) -> Result<Option<Arc<Run>>, Cause> {
    let settings = settings(package, build, configure)?;
    // "All tests pass" runs `cargo test`, which runs this binary again.
    if Machine::is_nested(&settings.project) {
        let _ = libtest_mimic::run(&arguments.for_mimic(1), Vec::new());
        return Ok(None);
    }
    let machine = Arc::new(Machine::new(settings)?);
    let filter = arguments.filter(&machine.settings);
    let (suite, others) = match narrow(package, &machine, &filter) {
        Some(narrowed) => (Suite::load(&machine, &narrowed.files), narrowed.others),
        None => {
            let suite = Suite::open(&machine, &[])?;
            filter.tags.check(suite.entries().map(|entry| entry.item))?;
            (suite, 0)
        }
    };
    if let Some(owner) = closer::owner() {
        return closer::run(machine, suite, owner).map(|()| None);
    }
    if !arguments.list {
        console::eprint!("{}", suite.warnings(&machine));
    }
    Run::new(machine, suite, arguments, package.name, others).map(Some)
}

fn settings(
    package: &Package,
    build: Build,
    configure: impl FnOnce(Harness) -> Harness,
) -> Result<Settings, Cause> {
    let mut settings = configure(Harness::new()).into_settings(package.folder(), build)?;
    settings.ignores_ahead = std::env::var_os("NEXTEST").is_some();
    settings.is_parallel = true;
    // nextest's report is kept for merging.
    settings.shows = if settings.ignores_ahead {
        Detail::Record
    } else {
        Detail::Brief
    };
    Ok(settings)
}

/// The few files that a filter needs, where that can be told without reading the others.
fn narrow(package: &Package, machine: &Machine, filter: &Filter) -> Option<Narrowed> {
    if filter.wanted.is_empty() {
        return None;
    }
    let index = package
        .out
        .and_then(|out| Index::open(Path::new(out), &machine.settings.package, machine.project()));
    if let Some(files) = index.as_ref().and_then(Index::files_with_steps) {
        machine.learn_steps(&files);
    }
    // With nothing at all, a whole discovery says where it looked.
    index
        .and_then(|index| index.narrow(&filter.wanted, filter.exact))
        .or_else(|| narrow_by_path(machine, filter))
        .filter(|narrowed| narrowed.others > 0 || !narrowed.files.is_empty())
}

/// A whole name starts with its file's module.
fn narrow_by_path(machine: &Machine, filter: &Filter) -> Option<Narrowed> {
    if !filter.exact {
        return None;
    }
    let mut files = sources::find(machine.project()).ok()?;
    files.retain(|file| {
        sources::is_setup(&file.path)
            || filter
                .wanted
                .iter()
                .any(|name| name.starts_with(&file.module))
    });
    Some(Narrowed { files, others: 0 })
}
