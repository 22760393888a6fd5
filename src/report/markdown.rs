//! A summary in Markdown, and how foreign text stays text in it.

use super::{Report, text};
use crate::run::Verdict;
use crate::spec::text::{clip, one_line, plain};

/// A step's summary may hold 1 MiB.
const MAX_ROWS: usize = 300;

/// One line that can make no link, tag, mention or table cell.
pub fn escape(words: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(words).chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '|' => escaped += "&#124;",
            '\\' => escaped += "&#92;",
            '@' => escaped += "@&#8203;",
            '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn render(report: &Report) -> String {
    let mut summary = format!("## Acceptance criteria\n\n{}\n\n", text::tally(report));
    if let Some(line) = text::vouched_count(report) {
        summary += &format!("{line}.\n\n");
    }
    let mut notable: Vec<_> = report
        .trials
        .iter()
        .filter(|trial| trial.verdict() != Verdict::Pass || trial.flaky)
        .collect();
    notable.sort_by_key(|trial| !trial.verdict().is_red());
    if !notable.is_empty() {
        summary += "| Verdict | Criterion | Where | Why |\n|---|---|---|---|\n";
    }
    for trial in notable.iter().take(MAX_ROWS) {
        let [criterion, file, reason] = [&plain(&trial.criterion), &trial.file, &trial.reason]
            .map(|cell| escape(&clip(cell, 200)));
        summary += &format!(
            "| {} | {criterion} | {file}:{} | {reason} |\n",
            if trial.flaky {
                "flaky"
            } else {
                trial.verdict().name()
            },
            trial.line
        );
    }
    if notable.len() > MAX_ROWS {
        summary += &format!(
            "\n{} more are in the JUnit report.\n",
            notable.len() - MAX_ROWS
        );
    }
    summary
}
