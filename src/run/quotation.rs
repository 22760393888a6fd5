//! The author's words as reports show them: placed by their spans, and without secrets.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Entry;
use super::secrets::{MARK, Secrets};
use crate::spec::text::one_line;
use crate::spec::{Document, Span, Use};

const MAX_LINES: usize = 8;
const MAX_CHARACTERS: usize = 4_000;

/// Whole lines of a file, with some of their words marked.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Excerpt {
    pub line: usize,
    /// The text from that line on, as far as the marked words go.
    pub source: String,
    /// Bytes of `source`. Without them, its first line is meant.
    pub marked: Option<Range<usize>>,
}

impl Excerpt {
    pub fn of_line(document: &Document, line: usize, secrets: &Secrets) -> Self {
        Self {
            line,
            source: secrets.safe(&document.text[document.line(line).range()], MAX_CHARACTERS),
            marked: None,
        }
    }

    /// The lines of a span or, if the words have no place in the file, the line `otherwise`.
    pub fn of(document: &Document, span: Span, otherwise: usize, secrets: &Secrets) -> Self {
        if span.is_empty() {
            return Self::of_line(document, otherwise, secrets);
        }
        let line = document.line_of(span.start);
        let last = document.line_of(span.end - 1).min(line + MAX_LINES - 1);
        let (start, end) = (document.line(line).start, document.line(last).end);
        let [source, before, through] = [end, span.start, span.end.min(end)]
            .map(|end| secrets.safe(&document.text[start..end], MAX_CHARACTERS));
        // A span that cuts a secret in two has no place in the redacted text.
        let fits = source.starts_with(&before) && source.starts_with(&through);
        let marked = Some(before.len()..through.len()).filter(|_| fits);
        Self {
            line,
            source,
            marked,
        }
    }
}

/// One element of an `account` in JSON. Fields may be added; none is ever removed or renamed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Words {
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    pub words: String,
    #[serde(rename = "use")]
    pub usage: Use,
    /// Empty for unread words.
    pub rule: String,
}

impl Entry<'_> {
    /// The use of each of the item's words, in the order of the file.
    pub fn account(&self, secrets: &Secrets) -> Vec<Words> {
        let document = self.document;
        let mut runs: Vec<crate::spec::Entry> = Vec::new();
        for &entry in self.plan.account.entries() {
            match runs.last_mut() {
                Some(last)
                    if (last.usage, last.rule) == (entry.usage, entry.rule)
                        && document.text[last.span.end..entry.span.start]
                            .trim_matches(' ')
                            .is_empty() =>
                {
                    last.span.end = entry.span.end;
                }
                _ => runs.push(entry),
            }
        }
        let mut account = Vec::with_capacity(runs.len());
        for run in runs {
            let written = document.text[run.span.range()].trim_start_matches([' ', '*']);
            if written.trim().is_empty() {
                continue;
            }
            let start = run.span.end - written.trim_start().len();
            let line = document.line_of(start);
            let before = &document.text[document.line(line).start..start];
            let words = if cuts_a_secret(document, run.span, secrets) {
                MARK.to_owned()
            } else {
                secrets.safe(written.trim(), MAX_CHARACTERS)
            };
            let words = if matches!(run.usage, Use::Name | Use::Joint) {
                words.replace("**", "")
            } else {
                words
            };
            account.push(Words {
                line,
                column: before.chars().count() + 1,
                words,
                usage: run.usage,
                rule: run.rule.to_owned(),
            });
        }
        account
    }
}

/// Whether a span holds a part of a secret, which redaction would not recognise.
fn cuts_a_secret(document: &Document, span: Span, secrets: &Secrets) -> bool {
    let start = document.line(document.line_of(span.start)).start;
    let end = document.line(document.line_of(span.end)).end;
    let own = span.start - start..span.end - start;
    secrets
        .places(&document.text[start..end])
        .iter()
        .any(|secret| {
            let overlaps = secret.start < own.end && own.start < secret.end;
            overlaps && (secret.start < own.start || own.end < secret.end)
        })
}

/// The words of an account that their author vouched for, if there are any.
pub fn vouched(account: &[Words]) -> Option<String> {
    let vouched: Vec<&str> = account
        .iter()
        .filter(|words| words.usage == Use::Vouched)
        .map(|words| words.words.as_str())
        .collect();
    Some(one_line(&vouched.join(" … "))).filter(|words| !words.is_empty())
}
