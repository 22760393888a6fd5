//! What people and earlier runs wrote beside an item: status lines and sign-offs.

use super::model::Item;
use super::outline::{Block, Outline};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Pending,
    Passed,
    Failed(String),
    Skipped(String),
}

impl Status {
    /// Reads a status line: `[ ] Pass`, `[x] Pass`, `[FAIL: …]`, `[FIXING: …]` or `[SKIP: …]`.
    pub fn read(block: &Block) -> Option<Self> {
        if !block.is_item() {
            return None;
        }
        let text = block
            .text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches('*');
        let after_pass = strip_word(text, "passed")
            .or_else(|| strip_word(text, "pass"))
            .filter(|_| block.checkbox().is_some());
        let Some(rest) = after_pass.map(|rest| rest.trim_start_matches(['*', ' '])) else {
            return marker(text)
                .filter(|(_, rest)| rest.is_empty() || block.checkbox().is_none())
                .map(|(status, _)| status);
        };
        if rest.starts_with(char::is_alphanumeric)
            || rest.starts_with(['`', '"'])
            || rest.starts_with("--")
        {
            return None;
        }
        let ticked = if block.checkbox() == Some(true) {
            Self::Passed
        } else {
            Self::Pending
        };
        Some(marker(rest).map_or(ticked, |(status, _)| status))
    }

    /// The status of a test with several status lines: skipped or passed only if all of them are.
    pub fn combine(all: &[Self]) -> Self {
        let first = |wanted: fn(&Self) -> bool| all.iter().find(|status| wanted(status)).cloned();
        (first(|status| matches!(status, Self::Failed(_))))
            .or_else(|| first(|status| *status == Self::Pending))
            .or_else(|| first(|status| *status == Self::Passed))
            .or_else(|| all.first().cloned())
            .unwrap_or(Self::Pending)
    }
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text
        .get(word.len()..)
        .filter(|_| text[..word.len()].eq_ignore_ascii_case(word))?;
    (!rest.starts_with(|c: char| c.is_alphanumeric() || c == '-')).then_some(rest)
}

/// A leading `[FAIL: …]`, `[FIXING: …]` or `[SKIP: …]`, and the text after it. The reason may hold brackets.
fn marker(text: &str) -> Option<(Status, &str)> {
    let inside = text.strip_prefix('[')?;
    let words = ["fail", "failed", "fixing", "skip", "skipped"];
    let (word, rest) = words
        .into_iter()
        .find_map(|word| Some((word, strip_word(inside, word)?)))?;
    if !rest.trim_start().starts_with([':', ']', '—', '-']) {
        return None;
    }
    let (reason, after) = rest.rsplit_once(']').unwrap_or((rest, ""));
    let reason = reason
        .trim_start_matches([':', ' ', '—', '-'])
        .trim()
        .to_owned();
    let status = if word.starts_with("skip") {
        Status::Skipped(reason)
    } else {
        Status::Failed(reason)
    };
    (!after.starts_with('(')).then_some((status, after.trim_matches([' ', '*'])))
}

/// Takes a leading or trailing `[SKIP: …]` off a criterion, and returns its reason.
pub fn take_skip(text: &mut String) -> Option<String> {
    let start = text
        .rfind("[SKIP")
        .or_else(|| text.rfind("[skip"))
        .or_else(|| text.rfind("[Skip"))?;
    let end = if start == 0 {
        text.find(']')? + 1
    } else {
        text.len()
    };
    let (Status::Skipped(reason), "") = marker(&text[start..end])? else {
        return None;
    };
    text.replace_range(start..end, "");
    *text = text.trim().to_owned();
    Some(reason)
}

/// A person's word on an item.
#[derive(Clone, Debug, PartialEq)]
pub struct SignOff {
    pub decision: Decision,
    pub by: String,
    pub date: String,
    pub wording: u64,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// What no check could decide holds.
    Accepted,
    /// The item counts as done although its check fails.
    Overridden,
    Rejected,
}

impl Decision {
    const ALL: [Self; 3] = [Self::Accepted, Self::Overridden, Self::Rejected];

    pub fn word(self) -> &'static str {
        match self {
            Self::Accepted => "signed off",
            Self::Overridden => "overridden",
            Self::Rejected => "rejected",
        }
    }
}

impl SignOff {
    pub const OPENING: &str = "<!-- mdaccept:";

    /// `<!-- mdaccept: signed off by NAME on DATE, wording HASH: NOTE -->`
    pub fn comment(&self) -> String {
        let note = if self.note.is_empty() {
            String::new()
        } else {
            format!(": {}", self.note)
        };
        let (decision, by, date) = (self.decision.word(), &self.by, &self.date);
        format!(
            "{} {decision} by {by} on {date}, wording {:016x}{note} -->",
            Self::OPENING,
            self.wording
        )
    }

    fn read(comment: &str) -> Option<Self> {
        let text = comment.strip_prefix("mdaccept:")?.trim_start();
        let decision = Decision::ALL
            .into_iter()
            .find(|decision| text.starts_with(decision.word()))?;
        let (who, rest) = text[decision.word().len()..]
            .strip_prefix(" by ")?
            .split_once(", wording ")?;
        let (by, date) = who.rsplit_once(" on ")?;
        let (hash, note) = rest.split_once(':').unwrap_or((rest, ""));
        let wording = u64::from_str_radix(hash, 16).ok()?;
        Some(Self {
            decision,
            by: by.into(),
            date: date.into(),
            wording,
            note: note.trim().into(),
        })
    }

    pub fn describe(&self) -> String {
        let note = if self.note.is_empty() {
            String::new()
        } else {
            format!(": {}", self.note)
        };
        format!(
            "{} by {} on {}{note}",
            self.decision.word(),
            self.by,
            self.date
        )
    }
}

impl Item {
    /// A sign-off that was given to another wording.
    pub fn stale_sign_off(&self) -> Option<&SignOff> {
        self.sign_off
            .as_ref()
            .filter(|signed| signed.wording != self.wording)
    }

    /// A person's word that this very wording does not hold.
    pub fn rejection(&self) -> Option<&SignOff> {
        self.sign_off.as_ref().filter(|signed| {
            signed.wording == self.wording && signed.decision == Decision::Rejected
        })
    }

    /// The sign-off, if it accepts this very wording.
    pub fn signed(&self) -> Option<&SignOff> {
        self.sign_off.as_ref().filter(|signed| {
            signed.wording == self.wording && signed.decision != Decision::Rejected
        })
    }
}

/// Gives each sign-off comment to the innermost item around it.
pub fn attach_sign_offs(outline: &Outline, items: &mut [Item]) {
    for comment in &outline.comments {
        let Some(sign_off) = SignOff::read(&comment.text) else {
            continue;
        };
        if let Some(item) = items
            .iter_mut()
            .rev()
            .find(|item| (item.line..=item.last_line).contains(&comment.line))
        {
            item.sign_off = Some(sign_off);
        }
    }
}
