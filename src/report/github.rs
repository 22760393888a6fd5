//! GitHub's workflow commands, which annotate the Markdown lines.

use super::Report;

fn data(text: &str) -> String {
    crate::console::inert(text)
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(report: &Report) -> String {
    let mut commands = String::new();
    for trial in &report.trials {
        let (level, message) = if trial.verdict().is_red() {
            ("error", trial.reason.clone())
        } else if trial.flaky {
            ("warning", trial.notes.join("\n"))
        } else if trial.is_open() {
            ("notice", format!("needs a person: {}", trial.reason))
        } else {
            continue;
        };
        let line = trial
            .diagnostic
            .as_ref()
            .map_or(trial.line, |diagnostic| diagnostic.excerpt.line);
        commands += &format!(
            "::{level} file={},line={line},title={}::{}\n",
            property(&report.path(trial)),
            property(&trial.name),
            data(&message)
        );
    }
    commands
}
