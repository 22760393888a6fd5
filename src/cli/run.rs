//! `mdaccept run`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::options::{Place, ReportFiles, Selection, Target};
use super::{Outcome, watch};
use crate::plan::model::check::Action;
use crate::probe::reaper::lock;
use crate::report::text::{self, GREEN, paint};
use crate::report::{Format, Report, Shard};
use crate::run::store::Store;
use crate::run::{Engine, Id, Machine, Suite, Trial};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How many trials run at once [default: one for each core]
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
    /// Run the I-th of N shares of the files
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
}

fn shard(text: &str) -> Result<Shard, String> {
    let shard = text.split_once('/').and_then(|(index, count)| {
        Some(Shard {
            index: index.parse().ok()?,
            count: count.parse::<u16>().ok()?.into(),
        })
    });
    shard
        .filter(|shard| (1..=shard.count).contains(&shard.index))
        .ok_or("expected I/N with I from 1 to N".into())
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    if arguments.watch {
        return watch::main(&place.project()?.root);
    }
    let machine = place.machine(|settings| {
        arguments.target.apply(settings);
        settings.deny_manual |= arguments.deny_manual;
        settings.junit = arguments.files.junit.clone().or(settings.junit.take());
        settings.html = arguments.files.html.clone().or(settings.html.take());
        settings.project.config.retries =
            arguments.retries.unwrap_or(settings.project.config.retries);
    })?;
    let (settings, is_nested) = (&machine.settings, Machine::is_nested(machine.project()));
    let is_asked_for =
        settings.junit.is_some() || settings.html.is_some() || settings.json.is_some();
    let saves = is_asked_for || !is_nested;
    if saves {
        Report::discard_saved(settings);
    }
    let (suite, filter) = arguments.selection.open(&machine)?;
    let mut ids: Vec<Id> = suite
        .entries()
        .filter(|entry| filter.selects(&entry.item.name))
        .map(|entry| entry.id)
        .collect();
    let total = arguments.shard.map(|_| ids.len());
    if let Some(shard) = arguments.shard {
        ids = share(&ids, shard);
    }
    stale_binaries(&machine, &suite, &ids)
        .iter()
        .for_each(|warning| anstream::eprintln!("warning: {warning}"));

    let engine = Engine::new(Arc::clone(&machine), suite, ids.clone(), Store::default());
    let jobs = arguments
        .jobs
        .or(std::thread::available_parallelism().ok())
        .map_or(1, Into::into);
    let trials = run_all(&engine, &ids, jobs, arguments.format == Format::Text);
    engine.finish();

    let report = Report {
        shard: arguments.shard,
        total,
        ..Report::new(&machine.project().root, trials)
    };
    let annotations = if is_nested {
        String::new()
    } else {
        report.tell_workflow()
    };
    match arguments.format {
        Format::Text => anstream::print!("{annotations}{}", text::closing(&report)),
        format => anstream::print!("{}", report.render(format)),
    }
    if saves && (is_asked_for || arguments.shard.is_some() || !ids.is_empty()) {
        match report.save(settings) {
            Err(cause) if !is_asked_for => anstream::eprintln!("warning: {cause}"),
            saved => saved?,
        }
    }
    let is_well = !report.is_red();
    // The process ends here, and freeing a large suite piece by piece is a tenth of a quick run.
    std::mem::forget((engine, report));
    Ok(is_well)
}

/// Deals out whole files, the largest first, so that every machine arrives at the same split.
fn share(ids: &[Id], shard: Shard) -> Vec<Id> {
    let mut files: Vec<&[Id]> = ids.chunk_by(|a, b| a.file == b.file).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.len()));
    let mut shares = vec![Vec::new(); shard.count];
    for file in files {
        shares
            .iter_mut()
            .min_by_key(|share| share.len())
            .into_iter()
            .for_each(|share| share.extend(file));
    }
    let mut own = shares.swap_remove(shard.index - 1);
    own.sort();
    own
}

/// The binaries that the trials call and that are older than their source. Only `cargo test` builds them first.
fn stale_binaries(machine: &Machine, suite: &Suite, ids: &[Id]) -> Vec<String> {
    let checks = ids
        .iter()
        .flat_map(|id| suite.entry(*id).plan.approach.checks());
    let scripts = checks.filter_map(|check| {
        if let Action::Shell(script) = &check.action {
            Some(script)
        } else {
            None
        }
    });
    let server = machine
        .config()
        .dev_server
        .command
        .split_whitespace()
        .next();
    let programs: BTreeSet<&str> = scripts
        .flat_map(|script| &script.commands)
        .map(|command| &*command.program)
        .chain(server)
        .collect();
    let modified = |path: &std::path::Path| path.metadata().and_then(|file| file.modified()).ok();
    let stale = |program: &str| {
        let binary = machine.settings.binaries.join(program);
        let (built, sources) = (
            modified(&binary)?,
            std::fs::read_to_string(binary.with_extension("d")).ok()?,
        );
        let newer = sources
            .split_whitespace()
            .find(|path| path.ends_with(".rs") && modified(path.as_ref()) > Some(built))?;
        Some(format!(
            "`{program}` is older than {newer}; run `cargo build` to test the code at hand"
        ))
    };
    programs
        .into_iter()
        .filter(|program| !program.contains('/'))
        .filter_map(stale)
        .collect()
}

fn run_all(engine: &Engine, ids: &[Id], jobs: usize, prints_lines: bool) -> Vec<Trial> {
    // The tests of one file wait for each other, so one worker takes them all.
    let is_test = |id: &Id| engine.suite.entry(*id).item.as_test().is_some();
    let units: Vec<&[Id]> = ids
        .chunk_by(|a, b| a.file == b.file && is_test(a) && is_test(b))
        .collect();
    let (next, finished) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    let progress = Progress::new(ids.len());
    progress.draw(0);
    let hand_in = |trials: Vec<(Id, Trial)>| {
        let lines: String = trials
            .iter()
            .filter(|_| prints_lines)
            .map(|(_, trial)| text::line(trial))
            .collect();
        let mut finished = lock(&finished);
        progress.clear();
        text::print(&lines);
        finished.extend(trials);
        progress.draw(finished.len());
    };
    let work = || {
        while let Some(unit) = units.get(next.fetch_add(1, Ordering::Relaxed)) {
            let (mut waiting, mut since) = (Vec::new(), Instant::now());
            for &id in *unit {
                let trial =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| engine.run(id)));
                waiting.push((
                    id,
                    trial.unwrap_or_else(|_| engine.suite.entry(id).unfinished()),
                ));
                // Into a pipe, quick trials are printed together: a write for each would cost as much as its request.
                if progress.is_shown
                    || since.elapsed() > Duration::from_millis(20)
                    || unit.last() == Some(&id)
                {
                    hand_in(std::mem::take(&mut waiting));
                    since = Instant::now();
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(units.len()) {
            scope.spawn(work);
        }
        work();
    });
    progress.clear();
    std::mem::take(&mut *lock(&finished))
        .into_values()
        .collect()
}

/// A bar on the terminal's last line, as cargo draws it.
struct Progress {
    total: usize,
    is_shown: bool,
}

impl Progress {
    const WIDTH: usize = 24;

    fn new(total: usize) -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self {
            total,
            is_shown: total > 0 && std::io::stderr().is_terminal() && !is_dumb,
        }
    }

    fn draw(&self, done: usize) {
        if self.is_shown {
            let bar = format!("{:=>1$}", ">", done * Self::WIDTH / self.total);
            anstream::eprint!(
                "{} [{bar:1$}] {done}/{2}\r",
                paint(GREEN, " Running"),
                Self::WIDTH,
                self.total
            );
        }
    }

    /// With spaces, since NO_COLOR takes every escape sequence away.
    fn clear(&self) {
        if self.is_shown {
            anstream::eprint!(
                "{:1$}\r",
                "",
                Self::WIDTH + 13 + 2 * self.total.to_string().len()
            );
        }
    }
}
