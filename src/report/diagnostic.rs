//! Failures and lints, drawn as a compiler draws its errors.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::run::quotation::Excerpt;
use crate::run::trace::Place;
use crate::run::{Trial, Verdict};

/// A message about some words in a file.
pub struct Message<'a> {
    pub level: Level<'a>,
    pub title: &'a str,
    pub file: &'a str,
    pub excerpt: &'a Excerpt,
    pub label: &'a str,
    /// Further places, in the steps that the words use.
    pub definitions: &'a [Place],
    /// Labelled lines below the source.
    pub footers: Vec<(&'a str, &'a str)>,
}

impl Message<'_> {
    pub fn render(&self, renderer: &Renderer) -> String {
        let mut group = Group::with_title(self.level.clone().primary_title(self.title));
        let (mut file, mut excerpt) = (self.file, self.excerpt);
        for place in self.definitions {
            group = show(group, file, excerpt, "in this step");
            (file, excerpt) = (&place.file, &place.excerpt);
        }
        let group = show(group, file, excerpt, self.label);
        let footers = self
            .footers
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| Level::NOTE.with_name(*name).message(*text));
        renderer.render(&[group.elements(footers)])
    }
}

fn show<'a>(group: Group<'a>, file: &'a str, excerpt: &'a Excerpt, label: &'a str) -> Group<'a> {
    let Excerpt { line, source, .. } = excerpt;
    if source.trim().is_empty() {
        return group.element(Origin::path(file).line((*line).max(1)));
    }
    let annotation = AnnotationKind::Primary
        .span(marked(excerpt))
        .label(Some(label).filter(|label| !label.is_empty()));
    let snippet = Snippet::source(source).path(file).line_start(*line);
    group.element(snippet.fold(false).annotation(annotation))
}

/// A stored report may have no range, or one that its text does not have.
fn marked(excerpt: &Excerpt) -> Range<usize> {
    if let Some(range) = &excerpt.marked
        && excerpt.source.get(range.clone()).is_some()
    {
        return range.clone();
    }
    let first = excerpt.source.lines().next().unwrap_or_default().trim_end();
    first.len() - first.trim_start().len()..first.len()
}

/// The bar keeps a CI system from taking a line of output for a command to itself.
fn quoted(text: &str) -> String {
    if !text.contains('\n') {
        return text.to_owned();
    }
    text.lines().map(|line| format!("\n| {line}")).collect()
}

/// For a trial that is blocked by the same cause as the one named `first`.
pub fn repeated(trial: &Trial, first: &str) -> String {
    format!(
        "blocked: {} (explained at {first})",
        super::listing::brief_reason(trial)
    )
}

pub fn failure(trial: &Trial, coloured: bool) -> String {
    let mut detail = trial.diagnostic.clone().unwrap_or_default();
    if detail.excerpt.line == 0 {
        detail.excerpt.line = trial.line;
    }
    if detail.output.trim() == detail.actual.as_deref().unwrap_or_default() {
        detail.output.clear();
    }
    let actual = quoted(detail.actual.as_deref().unwrap_or_default());
    let diff = quoted(detail.diff.as_deref().unwrap_or_default());
    let output = quoted(&detail.output);
    let server_log = quoted(&detail.server_log);
    let after = detail.steps_before.join("\n");
    // A here-document or a quoted program would not survive being indented.
    let command = trial.command.as_deref().unwrap_or_default();
    let (command, script) = if command.contains('\n') {
        ("with the lines below", format!("\n\n{command}"))
    } else {
        (command, String::new())
    };
    let mut footers = vec![
        ("example", detail.example.as_deref().unwrap_or_default()),
        ("after", after.as_str()),
        ("expected", detail.expected.as_deref().unwrap_or_default()),
        ("  actual", &actual),
        ("diff", &diff),
        ("output", &output),
        ("server log", &server_log),
        ("reproduce", command),
        (
            "screenshot",
            trial.screenshot.as_deref().unwrap_or_default(),
        ),
    ];
    footers.extend(trial.notes.iter().map(|note| ("note", note.as_str())));
    footers.push(("help", trial.suggested_fix.as_deref().unwrap_or_default()));
    let level = match trial.verdict() {
        Verdict::Blocked => Level::ERROR.with_name("blocked"),
        _ => Level::ERROR,
    };
    let is_false = detail.expected.is_some();
    let message = Message {
        level,
        title: if is_false {
            detail.cause.as_deref().unwrap_or("criterion not met")
        } else {
            &trial.reason
        },
        file: &trial.file,
        excerpt: &detail.excerpt,
        label: if is_false { "this is false" } else { "" },
        definitions: &detail.definitions,
        footers,
    };
    let renderer = if coloured {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    message.render(&renderer) + &script
}
