//! `mdaccept lint`.

mod rules;

use std::path::PathBuf;

use annotate_snippets::{Level, Renderer};
use serde::Serialize;

use super::Outcome;
use super::options::{Place, TextOrJson};
use crate::report::diagnostic::Message;
use crate::report::text::plural;
use crate::run::Suite;
use crate::spec::sources;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders [default: the configured sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
}

/// Fields may be added; none is ever removed or renamed.
#[derive(Serialize)]
struct Finding {
    severity: Severity,
    rule: &'static str,
    file: String,
    line: usize,
    words: String,
    message: String,
    help: String,
    #[serde(skip)]
    source: String,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let (machine, paths) = (place.reader()?, &arguments.paths);
    let project = machine.project();
    let suite = Suite::open(&machine, paths).or_else(|cause| {
        // Files that all yield no trial are findings, not bad usage.
        let files = if paths.is_empty() {
            sources::find(project)
        } else {
            sources::named(project, paths)
        }?;
        if files.is_empty() {
            Err(cause)
        } else {
            Ok(Suite::load(&machine, &files))
        }
    })?;
    let mut findings: Vec<Finding> = suite
        .files
        .iter()
        .filter(|file| file.listed)
        .flat_map(rules::file)
        .collect();
    findings.extend(
        paths
            .is_empty()
            .then(|| rules::markers(&machine))
            .into_iter()
            .flatten(),
    );
    findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    for Finding {
        file,
        words,
        message,
        help,
        source,
        ..
    } in &mut findings
    {
        [file, words, message, help, source]
            .into_iter()
            .for_each(|text| *text = machine.secrets.safe(text, 4_000));
    }
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .count();
    match arguments.format {
        TextOrJson::Json => anstream::println!(
            "{:#}",
            serde_json::json!({ "version": 1, "findings": findings })
        ),
        TextOrJson::Text => {
            findings
                .iter()
                .for_each(|finding| anstream::println!("{}\n", render(finding)));
            anstream::println!(
                "{}, {} in {}",
                plural(errors, "error", "errors"),
                plural(findings.len() - errors, "warning", "warnings"),
                plural(suite.entries().count(), "criterion", "criteria"),
            );
        }
    }
    Ok(if arguments.deny_warnings {
        findings.is_empty()
    } else {
        errors == 0
    })
}

fn render(finding: &Finding) -> String {
    let message = Message {
        level: if finding.severity == Severity::Error {
            Level::ERROR
        } else {
            Level::WARNING
        },
        title: &finding.message,
        file: &finding.file,
        line: finding.line,
        source: &finding.source,
        words: &finding.words,
        label: "",
        footers: vec![("help", &finding.help)],
    };
    message.render(&Renderer::styled())
}
