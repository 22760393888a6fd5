//! The terminal's report.

use super::{Report, diagnostic};
use crate::run::{Trial, Verdict};
use crate::spec::text::{clip, one_line};

pub const BOLD: &str = "1";
pub const GREEN: &str = "1;32";
pub const RED: &str = "1;31";
pub const YELLOW: &str = "1;33";
pub const DIM: &str = "2";

pub fn paint(style: &str, text: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[0m")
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

/// "3 passed; 1 failed; …"
pub fn tally(report: &Report) -> String {
    let words = [
        "passed", "failed", "blocked", "partial", "manual", "skipped",
    ];
    let counts = Verdict::ALL
        .into_iter()
        .map(|verdict| report.count(verdict))
        .zip(words);
    let flaky = (
        report.trials.iter().filter(|trial| trial.flaky).count(),
        "flaky",
    );
    let shown = counts
        .chain([flaky])
        .enumerate()
        .filter(|(index, (count, _))| *index < 2 || *count > 0);
    shown
        .map(|(_, (count, word))| format!("{count} {word}"))
        .collect::<Vec<_>>()
        .join("; ")
}

/// The line that says how many trials still need a person, if any does.
pub fn open_count(report: &Report) -> Option<String> {
    let open = report.trials.iter().filter(|trial| trial.is_open()).count();
    if open == 0 {
        return None;
    }
    Some(format!(
        "{} a person: `mdaccept walk` signs off, and `mdaccept lint` suggests wording",
        plural(open, "criterion still needs", "criteria still need")
    ))
}

/// The failures in full, and the totals.
pub fn closing(report: &Report) -> String {
    let failures = report
        .trials
        .iter()
        .filter(|trial| trial.verdict().is_red());
    let mut text: String = failures
        .map(|trial| {
            format!(
                "\n{}\n{}\n",
                paint(BOLD, &format!("---- {} ----", trial.name)),
                diagnostic::failure(trial, true)
            )
        })
        .collect();
    text += &format!(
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
