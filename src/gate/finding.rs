//! What the gate has to say of a change. In JSON, fields may be added; none is ever removed or
//! renamed.

use serde::Serialize;

use super::base::Base;
use crate::run::secrets::{Secrets, printable};
use crate::run::{Entry, Trial};

#[derive(Serialize)]
pub struct Judgement {
    pub version: u32,
    pub since: Base,
    /// Whether no finding stops the change.
    pub passed: bool,
    pub findings: Vec<Finding>,
    /// What stops nothing, and a reviewer should see.
    pub summary: Vec<Notice>,
    pub proofs: Vec<Proof>,
    pub warnings: Vec<String>,
    /// The verdicts, in words.
    #[serde(skip)]
    pub tally: String,
    /// The way from the top of the repository to the root.
    #[serde(skip)]
    pub prefix: String,
}

/// Some words about one place. All its text is redacted.
#[derive(Clone, Default, Serialize)]
pub struct Remark {
    /// Of a trial or a setting.
    pub name: String,
    pub file: String,
    /// For what is gone, the line that it had.
    pub line: usize,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub kind: Kind,
    #[serde(flatten)]
    pub remark: Remark,
    /// Whether it is let through.
    pub allowed: bool,
    /// For a red one.
    #[serde(skip)]
    pub trial: Option<Box<Trial>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Red,
    Undecided,
    Weakened,
    AlreadyTrue,
}

#[derive(Clone, Serialize)]
pub struct Notice {
    pub kind: NoticeKind,
    #[serde(flatten)]
    pub remark: Remark,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    Manual,
    SignedOff,
    Skipped,
    Archived,
    Reworded,
    /// Something that a check rests on, such as a setting or the code of a bound test.
    Changed,
}

#[derive(Serialize)]
pub struct Proof {
    pub result: Before,
    #[serde(flatten)]
    pub remark: Remark,
}

/// What a criterion came to on the old code.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Before {
    #[serde(rename = "false-before")]
    False,
    AlreadyTrue,
    NotRunnable,
}

impl Remark {
    pub fn on(entry: Entry, reason: impl Into<String>) -> Self {
        Self {
            name: entry.item.name.clone(),
            file: entry.document.path.clone(),
            line: entry.item.line,
            reason: reason.into(),
            ..Self::default()
        }
    }

    pub fn showing(self, before: Option<String>, after: Option<String>) -> Self {
        Self {
            before,
            after,
            ..self
        }
    }
}

impl Finding {
    pub fn new(kind: Kind, remark: Remark) -> Self {
        Self {
            kind,
            remark,
            allowed: kind == Kind::AlreadyTrue,
            trial: None,
        }
    }
}

impl Kind {
    pub const ALL: [Self; 4] = [
        Self::Red,
        Self::Undecided,
        Self::Weakened,
        Self::AlreadyTrue,
    ];

    pub fn name(self) -> &'static str {
        ["red", "undecided", "weakened", "already-true"][self as usize]
    }
}

impl NoticeKind {
    pub fn name(self) -> &'static str {
        [
            "manual",
            "signed-off",
            "skipped",
            "archived",
            "reworded",
            "changed",
        ][self as usize]
    }
}

impl Before {
    pub fn name(self) -> &'static str {
        ["false before", "already true", "not runnable"][self as usize]
    }
}

pub fn redact<'a>(remarks: impl Iterator<Item = &'a mut Remark>, secrets: &Secrets, limit: usize) {
    for remark in remarks {
        remark.name = printable(&remark.name);
        remark.file = printable(&remark.file);
        let sides = remark.before.iter_mut().chain(&mut remark.after);
        for text in sides.chain([&mut remark.reason]) {
            *text = secrets.safe(text, limit);
        }
    }
}
