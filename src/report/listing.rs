//! What the terminal shows of a run: each trial or, past a screenful, each file.

use std::collections::HashMap;
use std::sync::Mutex;

use super::text::{self, BOLD, DIM, GREEN, RED, Tally, YELLOW, paint, plural};
use super::{Report, diagnostic};
use crate::probe::reaper::lock;
use crate::run::secrets::printable;
use crate::run::{Trial, Verdict};
use crate::spec::text::{clip, one_line};

/// A run of more trials than this is summarised. It is fixed, so that a pipe and a terminal agree.
const SCREENFUL: usize = 40;
/// The most failures that a summary shows in full.
const IN_FULL: usize = 10;
/// The most failures, or notes, that a summary lists.
const LISTED: usize = 30;
/// The most characters of a reason in a list.
const REASON: usize = 160;

pub struct Listing {
    is_verbose: bool,
    /// For a summary, how many trials each file has to come, and the verdicts of the others.
    files: Option<Mutex<HashMap<String, (usize, Tally)>>>,
}

impl Listing {
    /// `files` holds the file of each trial that will be added.
    pub fn new(files: impl IntoIterator<Item = impl AsRef<str>>, is_verbose: bool) -> Self {
        let mut open: HashMap<String, (usize, Tally)> = HashMap::new();
        for file in files {
            let file = printable(file.as_ref());
            open.entry(file).or_default().0 += 1;
        }
        let total: usize = open.values().map(|(count, _)| count).sum();
        Self {
            is_verbose,
            files: (total > SCREENFUL && !is_verbose).then(|| Mutex::new(open)),
        }
    }

    pub fn of(report: &Report, is_verbose: bool) -> Self {
        Self::new(report.trials.iter().map(|trial| &trial.file), is_verbose)
    }

    /// All of a finished run.
    pub fn whole(&self, report: &Report) -> String {
        let lines: String = report.trials.iter().map(|trial| self.add(trial)).collect();
        lines + &self.closing(report)
    }

    /// What to print now that a trial has ended.
    pub fn add(&self, trial: &Trial) -> String {
        let Some(files) = &self.files else {
            return text::line(trial);
        };
        let mut files = lock(files);
        let Some((left, tally)) = files.get_mut(&trial.file) else {
            return text::line(trial);
        };
        tally.add(trial);
        *left = left.saturating_sub(1);
        if *left > 0 {
            return String::new();
        }
        let verdict = tally.worst();
        let style = match verdict {
            _ if verdict.is_red() => RED,
            Verdict::Pass => GREEN,
            _ => YELLOW,
        };
        let word = paint(style, &format!("{:>8}", verdict.name().to_uppercase()));
        format!("{word} {}: {}\n", trial.file, tally.present())
    }

    /// The failures, and the totals.
    pub fn closing(&self, report: &Report) -> String {
        let failures = self.failures(report);
        if self.files.is_none() {
            return failures.iter().map(Failure::in_full).collect::<String>()
                + &text::totals(report);
        }
        let mut closing = remarks(report);
        closing.extend(failures.iter().take(IN_FULL).map(Failure::in_full));
        if !failures.is_empty() {
            closing += &format!("\n{}\n", paint(BOLD, "failures:"));
        }
        closing.extend(failures.iter().take(LISTED).map(Failure::in_brief));
        if let Some(rest) = failures.get(LISTED..).filter(|rest| !rest.is_empty()) {
            let count: usize = rest.iter().map(|failure| 1 + failure.others.len()).sum();
            closing += &format!("         … and {count} more\n");
        }
        if failures.len() > IN_FULL {
            closing += &format!(
                "\nOnly the first {IN_FULL} are shown in full. For another, run it by its name or \
                 its file; --verbose shows all.\n"
            );
        }
        closing + &text::totals(report)
    }

    fn failures<'a>(&self, report: &'a Report) -> Vec<Failure<'a>> {
        let mut failures: Vec<Failure> = Vec::new();
        let mut first_with = HashMap::new();
        for trial in report
            .trials
            .iter()
            .filter(|trial| trial.verdict().is_red())
        {
            let cause = match self.files {
                _ if self.is_verbose => None,
                Some(_) => trial.blocker().or_else(|| trial.obstacle()),
                None => trial.blocker(),
            };
            let index = cause.map_or(failures.len(), |cause| {
                *first_with.entry(cause).or_insert(failures.len())
            });
            match failures.get_mut(index) {
                Some(failure) => failure.others.push(trial),
                None => failures.push(Failure {
                    trial,
                    others: Vec::new(),
                }),
            }
        }
        failures
    }
}

/// A red trial, and the later ones that are red for the very same cause.
struct Failure<'a> {
    trial: &'a Trial,
    others: Vec<&'a Trial>,
}

impl Failure<'_> {
    fn in_full(&self) -> String {
        let title = paint(BOLD, &format!("---- {} ----", self.trial.name));
        let mut text = format!("\n{title}\n{}\n", diagnostic::failure(self.trial, true));
        if !self.others.is_empty() {
            let files = self.others.chunk_by(|a, b| a.file == b.file).count();
            let place = match files {
                1 => self.others[0].file.clone(),
                _ => format!("{files} files"),
            };
            let count = plural(self.others.len(), "more trial", "more trials");
            text += &format!("The same cause stops {count}, in {place}.\n");
        }
        text
    }

    fn in_brief(&self) -> String {
        let Trial {
            name, file, line, ..
        } = self.trial;
        let word = format!("{:>8}", self.trial.verdict().name().to_uppercase());
        let others = match self.others.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let reason = paint(DIM, &brief_reason(self.trial));
        format!(
            "{} {name} ({file}:{line}){others}\n         {reason}\n",
            paint(RED, &word)
        )
    }
}

/// Why a trial is red, in one line.
pub fn brief_reason(trial: &Trial) -> String {
    clip(&one_line(&trial.reason), REASON)
}

/// What a summary must not lose of the trials that are not red.
fn remarks(report: &Report) -> String {
    let flaky = report.trials.iter().filter(|trial| trial.flaky);
    let mut lines: String = flaky.map(text::line).collect();
    let steady = report.trials.iter().filter(|trial| !trial.flaky);
    let undecided = steady
        .clone()
        .filter(|trial| trial.is_open() && trial.diagnostic.is_some());
    let mut remarks: Vec<String> = undecided.map(text::line).collect();
    remarks.extend(notes(steady));
    lines.extend(remarks.iter().take(LISTED).map(String::as_str));
    if remarks.len() > LISTED {
        let rest = remarks.len() - LISTED;
        lines += &format!("… and {rest} more notes; --verbose shows all\n");
    }
    if lines.is_empty() {
        return lines;
    }
    format!("\n{lines}")
}

/// A line for each note on the trials that are not red. One that many share is said once.
pub fn notes<'a>(trials: impl Iterator<Item = &'a Trial>) -> Vec<String> {
    const FEW: usize = 3;
    let mut all: Vec<(&str, &str)> = Vec::new();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for trial in trials.filter(|trial| !trial.verdict().is_red()) {
        for note in &trial.notes {
            all.push((&trial.name, note));
            *counts.entry(note).or_default() += 1;
        }
    }
    let mut lines = Vec::new();
    for (name, note) in all {
        match counts.get(note).copied() {
            Some(..=FEW) => lines.push(format!("note: {name}: {}\n", one_line(note))),
            Some(count) => {
                counts.remove(note);
                lines.push(format!(
                    "note: {name} and {} more: {}\n",
                    count - 1,
                    one_line(note)
                ));
            }
            None => {}
        }
    }
    lines
}
