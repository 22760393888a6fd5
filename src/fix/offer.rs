//! An edit, and what would come of it.

use serde::Serialize;

use crate::spec::Span;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Path,
    Backticks,
    Rewording,
    Note,
    Verify,
    Step,
    Manual,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Path,
        Self::Backticks,
        Self::Rewording,
        Self::Note,
        Self::Verify,
        Self::Step,
        Self::Manual,
    ];
    /// Those of which some keep the meaning.
    pub const MECHANICAL: [Self; 2] = [Self::Path, Self::Backticks];
    /// Those that put the same demand in words that are understood.
    pub const WORDINGS: [Self; 2] = [Self::Backticks, Self::Rewording];
}

/// New words in place of a span of a document's text. An empty span is a place to put them in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub words: String,
}

impl Edit {
    pub fn replace(span: Span, words: impl Into<String>) -> Self {
        let words = words.into();
        Self { span, words }
    }

    pub fn insert(at: usize, words: impl Into<String>) -> Self {
        Self::replace(Span { start: at, end: at }, words)
    }
}

/// Edits are in order and apart.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut new = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        new += &text[done..edit.span.start];
        new += &edit.words;
        done = edit.span.end;
    }
    new + &text[done..]
}

/// Where an offset lies once some edits are made. One at the start of an edit stays before it.
pub fn shift(offset: usize, edits: &[Edit]) -> usize {
    let mut shifted = offset;
    for edit in edits.iter().take_while(|edit| edit.span.start < offset) {
        shifted = shifted + edit.words.len() - (edit.span.end.min(offset) - edit.span.start);
    }
    shifted
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub kind: Kind,
    /// In order.
    pub edits: Vec<Edit>,
    /// What it writes, for a person to read.
    pub words: String,
    /// The author's words that a rewording has no place for.
    pub dropped: Vec<String>,
    pub keeps_meaning: bool,
    /// Whether it holds a stand-in for what only the author can say.
    pub needs_answer: bool,
}

impl Proposal {
    pub fn new(kind: Kind, words: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self {
            kind,
            edits,
            words: words.into(),
            dropped: Vec::new(),
            keeps_meaning: false,
            needs_answer: false,
        }
    }

    pub fn replacing(kind: Kind, span: Span, words: &str) -> Self {
        Self::new(kind, words, vec![Edit::replace(span, words)])
    }
}

pub struct Offer {
    pub proposal: Proposal,
    /// Absent if the words get no trial any more.
    pub outcome: Option<Outcome>,
    /// Whether a person's word on the criterion would no longer count.
    pub voids_sign_off: bool,
    /// Whether it takes a trial or a check away, which the gate reports.
    pub weakens: bool,
}

/// The criterion after an edit.
pub struct Outcome {
    pub name: String,
    pub plan: &'static str,
    /// Why it still cannot pass.
    pub reason: Option<String>,
    /// All its checks, in words.
    pub checks: Vec<String>,
    /// The claims that it no longer checks.
    pub lost: Vec<String>,
}
