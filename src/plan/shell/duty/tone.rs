//! What the words of an `echo` say of the check before it.

/// Each holds whether the news is good.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    /// A closed pattern: `PASS`, `FAIL: no file`, `❌ …`.
    Verdict(bool),
    /// Free wording that sounds so.
    Hint(bool),
    #[default]
    Plain,
}

const GOOD: &[&str] = &[
    "pass", "passed", "ok", "success", "clean", "good", "valid", "correct", "verified",
];
const BAD: &[&str] = &[
    "fail",
    "failed",
    "failure",
    "error",
    "bad",
    "missing",
    "broken",
    "wrong",
    "invalid",
    "violation",
    "unexpected",
];

impl Tone {
    pub fn of(words: &str) -> Self {
        verdict(words.trim_end_matches("\\n"))
            .map(Self::Verdict)
            .or_else(|| hint(words).map(Self::Hint))
            .unwrap_or_default()
    }
}

fn verdict(words: &str) -> Option<bool> {
    if words.starts_with(['✅', '✓', '✔']) {
        return Some(true);
    }
    if words.starts_with(['❌', '✗', '✘']) {
        return Some(false);
    }
    let words = words.trim_start_matches(['[', ' ']);
    let end = words.find(|c: char| !c.is_alphanumeric());
    let (first, rest) = words.split_at(end.unwrap_or(words.len()));
    let is_label = rest.starts_with([':', ']']);
    let is_alone = rest.trim_end_matches(['.', '!']).is_empty();
    let is_shouted = !first.contains(char::is_lowercase);
    match first.to_lowercase().as_str() {
        "pass" | "ok" if is_label || is_alone || is_shouted => Some(true),
        "fail" if is_label || is_alone || is_shouted => Some(false),
        "passed" | "success" | "clean" if is_label || is_alone => Some(true),
        "failed" | "failure" | "error" if is_label || is_alone && is_shouted => Some(false),
        _ => None,
    }
}

/// The first telling word decides.
fn hint(words: &str) -> Option<bool> {
    let lower = words.to_lowercase();
    let mut is_denied = false;
    for word in lower.split(|c: char| !c.is_alphanumeric()) {
        if GOOD.contains(&word) || BAD.contains(&word) {
            return Some(GOOD.contains(&word) != is_denied);
        }
        is_denied = matches!(word, "not" | "no" | "nothing" | "none" | "never");
    }
    None
}
