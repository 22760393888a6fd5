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

/// `path` starts at the top of the repository.
pub fn annotation(level: &str, (path, line): (&str, usize), title: &str, message: &str) -> String {
    let (path, title, message) = (property(path), property(title), data(message));
    format!("::{level} file={path},line={line},title={title}::{message}\n")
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
        commands += &annotation(level, (&report.path(trial), line), &trial.name, &message);
    }
    commands
}
