//! `mdaccept run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::options::{Place, ReportFiles, Selection, Target};
use super::{Outcome, UsageError, progress, watch};
use crate::console;
use crate::report::{Format, Listing, Report, Shard};
use crate::run::failed::{self, Failed};
use crate::run::store::Store;
use crate::run::{Detail, Engine, Id, Machine, Provenance};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How many trials run at once [default: `jobs`, or one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    files: ReportFiles,
    /// Try a failing trial this many more times; one that then passes is reported as flaky
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Fail whatever is neither passed, skipped nor signed off
    #[arg(long)]
    deny_manual: bool,
    /// Run the trials without probing their prerequisites
    #[arg(long)]
    skip_prerequisites: bool,
    /// Print every trial and every failure, and trace each request and command
    #[arg(short, long)]
    verbose: bool,
    /// Run the I-th of N shares of the files
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Run only the trials that failed or were blocked when they last ran
    #[arg(long)]
    failed: bool,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
}

fn shard(text: &str) -> Result<Shard, UsageError> {
    if let Some((index, count)) = text.split_once('/')
        && let Ok(index) = index.parse()
        && let Ok(count) = count.parse::<u16>().map(usize::from)
        && (1..=count).contains(&index)
    {
        return Ok(Shard { index, count });
    }
    Err(UsageError::BadShard)
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    if arguments.watch {
        return watch::main(place, &arguments.selection.words);
    }
    let machine = place.machine(|settings| {
        arguments.target.apply(settings);
        settings.is_parallel = true;
        // A shard's report is kept for merging.
        settings.shows = arguments
            .shard
            .map_or(arguments.format.detail(), |_| Detail::Record);
        settings.deny_manual |= arguments.deny_manual;
        settings.skip_prerequisites |= arguments.skip_prerequisites;
        settings.verbose |= arguments.verbose;
        arguments.files.apply(&mut settings.outputs);
        settings.project.config.retries =
            arguments.retries.unwrap_or(settings.project.config.retries);
    });
    let machine = machine.inspect_err(|_| discard_reports(place, &arguments.files))?;
    let outputs = &machine.settings.outputs;
    let is_nested = Machine::is_nested(machine.project());
    let is_asked_for = outputs.are_asked_for();
    let saves = is_asked_for || !is_nested;
    if saves {
        outputs.discard();
    }
    let failed = arguments
        .failed
        .then(|| Failed::read(&machine))
        .transpose()?;
    let (suite, filter) = arguments.selection.open(&machine)?;
    if let Some(failed) = &failed {
        console::eprint!("{}", failed.remarks(&suite));
    }
    let mut ids: Vec<Id> = suite
        .entries()
        .filter(|entry| filter.selects(entry.item))
        .filter(|entry| failed.as_ref().is_none_or(|failed| failed.has(*entry)))
        .map(|entry| entry.id)
        .collect();
    let is_filtered = ids.len() < suite.entries().count() || !arguments.selection.words.is_empty();
    let provenance = Provenance::begin(&machine, is_filtered);
    let total = arguments.shard.map(|_| ids.len());
    if let Some(shard) = arguments.shard {
        ids = share(&ids, shard);
    }
    console::eprint!("{}", suite.warnings(&machine));

    let engine = Engine::new(Arc::clone(&machine), suite, ids.clone(), Store::default());
    let jobs = arguments.jobs.map_or(machine.settings.jobs(), Into::into);
    let files = ids.iter().map(|id| &engine.suite.entry(*id).document.path);
    let listing = Listing::new(files, machine.settings.verbose);
    let lines = Some(&listing).filter(|_| arguments.format == Format::Text);
    let trials = progress::run_all(&engine, &ids, jobs, lines);
    engine.finish();
    failed::note(&engine, trials.iter());

    let mut report = Report {
        shard: arguments.shard,
        total,
        ..Report::new(&machine.project().root, trials)
    };
    if let Some(provenance) = provenance {
        report.add_run(provenance, &engine);
    }
    if !is_nested {
        report.summarise_step();
    }
    match arguments.format {
        Format::Text => {
            if !is_nested {
                console::commands(&report.annotations());
            }
            console::stdout(&listing.closing(&report));
        }
        format => report.print(format),
    }
    if saves && (is_asked_for || arguments.shard.is_some() || !ids.is_empty()) {
        match report.save(outputs) {
            Err(cause) if !is_asked_for && !cause.is_for_want_of_space() => {
                console::eprintln!("warning: {cause}")
            }
            saved => saved?,
        }
    }
    let is_well = !report.is_red();
    // The process ends here, and freeing a large suite piece by piece is a tenth of a quick run.
    std::mem::forget((engine, report));
    Ok(is_well)
}

/// A run whose flags are wrong must leave no green report either. They cannot be parsed, so they
/// are searched.
pub fn discard_reports_of_bad_usage() {
    let mut words: Vec<String> = Vec::new();
    for word in std::env::args_os().skip(1) {
        words.extend(word.to_string_lossy().splitn(2, '=').map(str::to_owned));
    }
    let value = |flag: &str| {
        let pair = words.windows(2).find(|pair| pair[0] == flag)?;
        Some(PathBuf::from(&pair[1]))
    };
    let mut rest = words.as_slice();
    while let [flag, _, later @ ..] = rest
        && matches!(flag.as_str(), "--root" | "--config" | "--profile")
    {
        rest = later;
    }
    if rest.first().is_some_and(|word| word == "run") {
        let files = ReportFiles {
            junit: value("--junit"),
            html: value("--html"),
        };
        discard_reports(
            &Place {
                root: value("--root"),
                config: value("--config"),
                profile: None,
            },
            &files,
        );
    }
}

fn discard_reports(place: &Place, files: &ReportFiles) {
    let mut outputs = place.outputs();
    files.apply(&mut outputs);
    outputs.discard();
}

/// Deals out whole files, the largest first, so that every machine arrives at the same split.
fn share(ids: &[Id], shard: Shard) -> Vec<Id> {
    let mut files: Vec<&[Id]> = ids.chunk_by(|a, b| a.file == b.file).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.len()));
    let mut shares = vec![Vec::new(); shard.count];
    for file in files {
        if let Some(smallest) = shares.iter_mut().min_by_key(|share| share.len()) {
            smallest.extend(file);
        }
    }
    let mut own = shares.swap_remove(shard.index - 1);
    own.sort();
    own
}
