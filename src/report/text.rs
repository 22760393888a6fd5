//! The terminal's report.

use anstyle::AnsiColor;
pub use anstyle::Style;

use super::Report;
use crate::run::{Trial, Verdict};
use crate::spec::text::{clip, one_line};

pub const BOLD: Style = Style::new().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

/// "1 test" or "2 tests".
pub fn plural(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn line(trial: &Trial) -> String {
    let style = match trial.verdict() {
        Verdict::Pass => GREEN,
        Verdict::Fail | Verdict::Blocked => RED,
        _ => YELLOW,
    };
    let word = if trial.flaky {
        "FLAKY".into()
    } else {
        trial.verdict().name().to_uppercase()
    };
    let mut line = format!("{} {}\n", paint(style, &format!("{word:>8}")), trial.name);
    if !trial.verdict().is_red() {
        let remarks = trial
            .reason
            .lines()
            .map(str::to_owned)
            .chain(trial.remarks());
        for remark in remarks {
            line += &format!("         {}\n", paint(DIM, &clip(&one_line(&remark), 300)));
        }
    }
    line
}

pub fn vouched_count(report: &Report) -> Option<String> {
    let count = report
        .trials
        .iter()
        .filter(|trial| trial.vouched().is_some())
        .count();
    if count == 0 {
        return None;
    }
    Some(format!(
        "{} on prose that is vouched for; `mdaccept explain` shows which words",
        plural(count, "pass rests", "passes rest")
    ))
}

/// How many trials have each verdict.
#[derive(Default)]
pub struct Tally {
    verdicts: [usize; Verdict::ALL.len()],
    flaky: usize,
}

impl Tally {
    pub fn add(&mut self, trial: &Trial) {
        self.verdicts[trial.verdict() as usize] += 1;
        self.flaky += usize::from(trial.flaky);
    }

    /// The verdict that most needs attention.
    pub fn worst(&self) -> Verdict {
        use Verdict::{Blocked, Fail, Manual, Partial, Pass, Skipped};
        let has = |verdict: Verdict| self.verdicts[verdict as usize] > 0;
        match [Fail, Blocked, Partial, Manual, Pass]
            .into_iter()
            .find(|verdict| has(*verdict))
        {
            Some(Manual) if has(Pass) => Partial,
            worst => worst.unwrap_or(Skipped),
        }
    }

    /// Only the counts that are not 0.
    pub fn present(&self) -> String {
        self.words(0)
    }

    /// The first `always` counts are shown even if they are 0.
    fn words(&self, always: usize) -> String {
        let words = [
            "passed", "failed", "blocked", "partial", "manual", "skipped", "flaky",
        ];
        let counts = self.verdicts.into_iter().chain([self.flaky]).zip(words);
        let shown = counts
            .enumerate()
            .filter(|(index, (count, _))| *index < always || *count > 0);
        shown
            .map(|(_, (count, word))| format!("{count} {word}"))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// "3 passed; 1 failed; …"
pub fn tally(report: &Report) -> String {
    let mut tally = Tally::default();
    for trial in &report.trials {
        tally.add(trial);
    }
    tally.words(2)
}

/// The line that says how many trials still need a person, if any does.
pub fn open_count(report: &Report) -> Option<String> {
    let open = report.trials.iter().filter(|trial| trial.is_open()).count();
    if open == 0 {
        return None;
    }
    Some(format!(
        "{} a person: `mdaccept walk` signs off, and `mdaccept fix` offers edits",
        plural(open, "criterion still needs", "criteria still need")
    ))
}

pub fn totals(report: &Report) -> String {
    let mut text = format!(
        "\nresult: {}. {}\n",
        if report.is_red() {
            paint(RED, "FAILED")
        } else {
            paint(GREEN, "ok")
        },
        tally(report)
    );
    if let Some(line) = open_count(report) {
        text += &format!("{line}\n");
    }
    text
}
