//! What people and earlier runs wrote beside an item: status lines and sign-offs.

use serde::{Deserialize, Serialize};

use super::model::{Item, Use};
use super::outline::{Block, Outline};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Status {
    Pending,
    Passed,
    Failed(String),
    Skipped(String),
}

impl Status {
    /// Reads a status line: `[ ] Pass`, `[x] Pass`, `[FAIL: …]`, `[FIXING: …]` or `[SKIP: …]`.
    pub fn read(block: &Block) -> Option<Self> {
        read_line(block).map(|(status, _)| status)
    }

    /// The status of a test with several status lines: skipped or passed only if all of them are.
    pub fn combine(all: &[Self]) -> Self {
        all.iter()
            .min_by_key(|status| status.rank())
            .cloned()
            .unwrap_or(Self::Pending)
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Failed(_) => 0,
            Self::Pending => 1,
            Self::Passed => 2,
            Self::Skipped(_) => 3,
        }
    }
}

/// A status line's status, and the rest of its block.
pub fn read_line(block: &Block) -> Option<(Status, &str)> {
    if !block.is_item() {
        return None;
    }
    let line = block.text.lines().next().unwrap_or_default();
    let (status, remark) = read_words(line.trim_start_matches('*'), block.checkbox())?;
    Some((status, &block.text[line.len() - remark.len()..]))
}

/// The status that a line starts with, and the end of the line.
fn read_words(text: &str, checkbox: Option<bool>) -> Option<(Status, &str)> {
    let after_pass = strip_word(text, "passed").or_else(|| strip_word(text, "pass"));
    let (Some(rest), Some(is_ticked)) = (after_pass, checkbox) else {
        let (status, rest) = marker(text)?;
        let is_criterion = checkbox.is_some() && !rest.trim_matches([' ', '*']).is_empty();
        return if is_criterion {
            None
        } else {
            Some((status, rest))
        };
    };
    let rest = rest.trim_start_matches(['*', ' ']);
    if rest.starts_with(char::is_alphanumeric)
        || rest.starts_with(['`', '"'])
        || rest.starts_with("--")
    {
        return None;
    }
    let status = if is_ticked {
        Status::Passed
    } else {
        Status::Pending
    };
    let after_choice = rest
        .strip_prefix('/')
        .and_then(|other| strip_word(other.trim_start(), "fail"));
    Some(marker(rest).unwrap_or((status, after_choice.unwrap_or(rest))))
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    let is_whole = !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-');
    if start.eq_ignore_ascii_case(word) && is_whole {
        Some(rest)
    } else {
        None
    }
}

/// A leading `[FAIL: …]`, `[FIXING: …]` or `[SKIP: …]`, and the text after it. The reason may hold
/// brackets.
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
    if after.starts_with('(') {
        None
    } else {
        Some((status, after))
    }
}

/// Whether the value of a `Status:` line only records how far a test has come.
pub fn is_record(value: &str) -> bool {
    const WORDS: &str = "|pending|todo|to do|tbd|not run|not started|not tested|untested|\
        in progress|done|complete|completed|verified|pass|passed|passing|fail|failed|failing";
    let words = value.trim_matches(|c: char| !c.is_alphanumeric());
    let words = words.strip_prefix("x] ").unwrap_or(words);
    !value.is_empty()
        && WORDS
            .split('|')
            .any(|word| word.eq_ignore_ascii_case(words))
}

/// A criterion without any leading or trailing `[SKIP: …]`, and the reason in that.
pub fn take_skip(text: &str) -> (&str, Option<String>) {
    let Some(start) = ["[SKIP", "[skip", "[Skip"]
        .iter()
        .find_map(|mark| text.rfind(mark))
    else {
        return (text, None);
    };
    let (mark, rest) = match text.find(']') {
        Some(end) if start == 0 => text.split_at(end + 1),
        _ => (&text[start..], &text[..start]),
    };
    match marker(mark) {
        Some((Status::Skipped(reason), after)) if after.trim_matches([' ', '*']).is_empty() => {
            (rest.trim(), Some(reason))
        }
        _ => (text, None),
    }
}

/// A person's word on an item.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SignOff {
    pub decision: Decision,
    pub by: String,
    pub date: String,
    pub wording: u64,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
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
        let note = self.ending();
        let decision = self.decision.word();
        let by = &self.by;
        let date = &self.date;
        format!(
            "{} {decision} by {by} on {date}, wording {:016x}{note} -->",
            Self::OPENING,
            self.wording
        )
    }

    pub fn read(comment: &str) -> Option<Self> {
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

    fn ending(&self) -> String {
        if self.note.is_empty() {
            String::new()
        } else {
            format!(": {}", self.note)
        }
    }

    pub fn describe(&self) -> String {
        let note = self.ending();
        format!(
            "{} by {} on {}{note}",
            self.decision.word(),
            self.by,
            self.date
        )
    }
}

impl Item {
    fn is_worded_as(&self, signed: &SignOff) -> bool {
        signed.wording == self.wording || Some(signed.wording) == self.short_wording
    }

    fn current_sign_off(&self) -> Option<&SignOff> {
        self.sign_off
            .as_ref()
            .filter(|signed| self.is_worded_as(signed))
    }

    /// A sign-off that was given to another wording.
    pub fn stale_sign_off(&self) -> Option<&SignOff> {
        self.sign_off
            .as_ref()
            .filter(|signed| !self.is_worded_as(signed))
    }

    /// A person's word that this very wording does not hold.
    pub fn rejection(&self) -> Option<&SignOff> {
        self.current_sign_off()
            .filter(|signed| signed.decision == Decision::Rejected)
    }

    /// The sign-off, if it accepts this very wording.
    pub fn signed(&self) -> Option<&SignOff> {
        self.current_sign_off()
            .filter(|signed| signed.decision != Decision::Rejected)
    }
}

/// Gives a row of examples the sign-off at the end of its own line.
pub fn attach_sign_offs(outline: &Outline, items: &mut [Item]) {
    for comment in &outline.comments {
        if let Ok(index) = items.binary_search_by_key(&comment.line, |item| item.line)
            && let Some(sign_off) = SignOff::read(&comment.text)
        {
            items[index].sign_off = Some(sign_off);
        }
    }
}

/// Gives each HTML comment, as a note or a sign-off, to the innermost item around it. The items
/// are in the order of their lines.
pub fn attach_comments(outline: &Outline, items: &mut [Item]) {
    // The items that may still hold a comment, outermost first.
    let mut open = Vec::new();
    let mut next = 0;
    for comment in &outline.comments {
        while items
            .get(next)
            .is_some_and(|item| item.line <= comment.line)
        {
            open.push(next);
            next += 1;
        }
        open.retain(|&index| items[index].last_line >= comment.line);
        let Some(&index) = open.last() else { continue };
        match SignOff::read(&comment.text) {
            Some(sign_off) => items[index].sign_off = Some(sign_off),
            None => items[index].enter(&comment.text, Use::Note, "comment"),
        }
    }
}
