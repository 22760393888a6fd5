//! `mdaccept lint`.

mod idle;
mod rules;
mod slugs;
mod steps;

use std::collections::HashSet;
use std::path::PathBuf;

use annotate_snippets::{Level, Renderer};
use serde::Serialize;

use super::Outcome;
use super::fix::Advice;
use super::options::{Place, TextOrJson};
use crate::console;
use crate::fix::Desk;
use crate::report::VERSION;
use crate::report::diagnostic::Message;
use crate::report::text::plural;
use crate::run::quotation::Excerpt;
use crate::run::{Machine, Suite, SuiteError};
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
    excerpt: Excerpt,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.reader()?;
    let desk = Desk::new(&machine, open(&machine, &arguments.paths)?);
    let (suite, advice) = (&desk.suite, Advice::of(&desk, |_| true));
    let mut findings = Vec::new();
    for file in suite.files.iter().filter(|file| file.listed) {
        findings.extend(rules::file(file, &advice, &machine.secrets));
        findings.extend(idle::findings(&file.document, &machine.secrets));
    }
    if arguments.paths.is_empty() {
        findings.extend(rules::markers(&machine));
    }
    findings.extend(slugs::findings(suite, &machine));
    findings.extend(steps::findings(suite, &machine));
    findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    // What is wrong in a step, or in the words above a table, is found at each use.
    let mut seen = HashSet::new();
    findings.retain(|found| {
        seen.insert((
            found.file.clone(),
            found.line,
            found.excerpt.marked.clone(),
            found.message.clone(),
            found.help.clone(),
        ))
    });
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .count();
    match arguments.format {
        TextOrJson::Json => console::println!(
            "{:#}",
            serde_json::json!({ "version": VERSION, "findings": findings })
        ),
        TextOrJson::Text => {
            for finding in &findings {
                console::println!("{}\n", render(finding));
            }
            console::println!(
                "{}, {} in {}",
                plural(errors, "error", "errors"),
                plural(findings.len() - errors, "warning", "warnings"),
                plural(suite.entries().count(), "criterion", "criteria")
            );
        }
    }
    Ok(errors == 0 && (findings.is_empty() || !arguments.deny_warnings))
}

/// Files that all yield no trial are findings, not bad usage.
fn open(machine: &Machine, paths: &[PathBuf]) -> Result<Suite, SuiteError> {
    match Suite::open(machine, paths) {
        Err(SuiteError::NoCriteria { .. }) => {
            let files = if paths.is_empty() {
                sources::find(machine.project())?
            } else {
                sources::named(machine.project(), paths)?
            };
            Ok(Suite::load(machine, &files))
        }
        opened => opened,
    }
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
        excerpt: &finding.excerpt,
        label: "",
        definitions: &[],
        footers: vec![("help", &finding.help)],
    };
    message.render(&Renderer::styled())
}
