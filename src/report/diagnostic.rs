//! Failures and lints, drawn as a compiler draws its errors.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::run::Trial;

/// A message about some words in a file.
pub struct Message<'a> {
    pub level: Level<'a>,
    pub title: &'a str,
    pub file: &'a str,
    pub line: usize,
    /// The file's text from that line on.
    pub source: &'a str,
    pub words: &'a str,
    pub label: &'a str,
    /// Labelled lines below the source.
    pub footers: Vec<(&'a str, &'a str)>,
}

impl Message<'_> {
    pub fn render(&self, renderer: &Renderer) -> String {
        let group = Group::with_title(self.level.clone().primary_title(self.title));
        let group = if self.source.trim().is_empty() {
            group.element(Origin::path(self.file).line(self.line.max(1)))
        } else {
            let annotation = AnnotationKind::Primary
                .span(locate(self.source, self.words))
                .label(Some(self.label).filter(|label| !label.is_empty()));
            group.element(
                Snippet::source(self.source)
                    .path(self.file)
                    .line_start(self.line)
                    .fold(false)
                    .annotation(annotation),
            )
        };
        let footers = self
            .footers
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| Level::NOTE.with_name(*name).message(*text));
        renderer.render(&[group.elements(footers)])
    }
}

/// Where the words stand. They may have been joined from several lines, so their two ends are found apart.
fn locate(source: &str, words: &str) -> Range<usize> {
    let mut lines = words.lines().map(str::trim).filter(|line| !line.is_empty());
    let found = lines.next().and_then(|first| {
        let start = source.find(first)?;
        let end = lines
            .next_back()
            .and_then(|last| Some(source.rfind(last)? + last.len()));
        Some(start..end.unwrap_or(0).max(start + first.len()))
    });
    found.unwrap_or_else(|| {
        let first = source.lines().next().unwrap_or_default().trim_end();
        first.len() - first.trim_start().len()..first.len()
    })
}

pub fn failure(trial: &Trial, coloured: bool) -> String {
    let detail = trial.diagnostic.clone().unwrap_or_default();
    // The bar keeps a CI system from taking a line of output for a command to itself.
    let quoted = |text: &str| {
        if text.contains('\n') {
            text.lines().map(|line| format!("\n| {line}")).collect()
        } else {
            text.to_owned()
        }
    };
    let actual = detail.actual.as_deref().unwrap_or_default();
    let (output, actual) = (
        if detail.output.trim() == actual {
            String::new()
        } else {
            quoted(&detail.output)
        },
        quoted(actual),
    );
    let diff = quoted(detail.diff.as_deref().unwrap_or_default());
    let mut footers = vec![
        ("expected", detail.expected.as_deref().unwrap_or_default()),
        ("  actual", &actual),
        ("diff", &diff),
        ("output", &output),
    ];
    footers.extend(
        trial
            .command
            .iter()
            .map(|command| ("reproduce", command.as_str())),
    );
    footers.extend(
        trial
            .screenshot
            .iter()
            .map(|path| ("screenshot", path.as_str())),
    );
    footers.extend(trial.notes.iter().map(|note| ("note", note.as_str())));
    footers.extend(trial.suggested_fix.iter().map(|fix| ("help", fix.as_str())));
    let is_false = detail.expected.is_some();
    let message = Message {
        level: if trial.verdict == crate::run::Verdict::Blocked {
            Level::ERROR.with_name("blocked")
        } else {
            Level::ERROR
        },
        title: if is_false {
            "criterion not met"
        } else {
            &trial.reason
        },
        file: &trial.file,
        line: if detail.line == 0 {
            trial.line
        } else {
            detail.line
        },
        source: &detail.source,
        words: &detail.clause,
        label: if is_false { "this is false" } else { "" },
        footers,
    };
    message.render(&if coloured {
        Renderer::styled()
    } else {
        Renderer::plain()
    })
}
