//! Failures and lints, drawn as a compiler draws its errors.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::run::quotation::Excerpt;
use crate::run::{Trial, Verdict};

/// A message about some words in a file.
pub struct Message<'a> {
    pub level: Level<'a>,
    pub title: &'a str,
    pub file: &'a str,
    pub excerpt: &'a Excerpt,
    pub label: &'a str,
    /// Labelled lines below the source.
    pub footers: Vec<(&'a str, &'a str)>,
}

impl Message<'_> {
    pub fn render(&self, renderer: &Renderer) -> String {
        let Excerpt { line, source, .. } = self.excerpt;
        let group = Group::with_title(self.level.clone().primary_title(self.title));
        let group = if source.trim().is_empty() {
            group.element(Origin::path(self.file).line((*line).max(1)))
        } else {
            let annotation = AnnotationKind::Primary
                .span(marked(self.excerpt))
                .label(Some(self.label).filter(|label| !label.is_empty()));
            let snippet = Snippet::source(source).path(self.file).line_start(*line);
            group.element(snippet.fold(false).annotation(annotation))
        };
        let footers = self
            .footers
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| Level::NOTE.with_name(*name).message(*text));
        renderer.render(&[group.elements(footers)])
    }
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
    let mut footers = vec![
        ("expected", detail.expected.as_deref().unwrap_or_default()),
        ("  actual", &actual),
        ("diff", &diff),
        ("output", &output),
        ("server log", &server_log),
        ("reproduce", trial.command.as_deref().unwrap_or_default()),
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
            "criterion not met"
        } else {
            &trial.reason
        },
        file: &trial.file,
        excerpt: &detail.excerpt,
        label: if is_false { "this is false" } else { "" },
        footers,
    };
    let renderer = if coloured {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    message.render(&renderer)
}
