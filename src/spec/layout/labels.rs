//! The labels of commands and of expectations.

use crate::spec::html;
use crate::spec::outline::{Block, Kind};
use crate::spec::role::EXPECTED;
use crate::spec::text::{Label, key, label};

pub const RUN: &[&str] = &[
    "run",
    "then run",
    "command",
    "commands",
    "execute",
    "request",
    "send",
    "test command",
    "run command",
    "check",
];
/// Beside [`EXPECTED`].
const DEMANDS: &[&str] = &["expectation", "expected body"];
pub const DEMANDS_OUTPUT: &[&str] = &[
    "expected output",
    "expected stdout",
    "you should see",
    "you should get",
    "should print",
    "should output",
    "it should print",
    "this should print",
    "output should be",
    "the output should be",
];
pub const OUTPUTS: &[&str] = &[
    "output",
    "outputs",
    "stdout",
    "prints",
    "it prints",
    "this prints",
    "which prints",
    "this outputs",
    "the output is",
];
const RESULTS: &[&str] = &["result", "results", "response", "returns"];
/// Labels that are the subject of a clause: "Exit code: 2".
const SUBJECTS: &[&str] = &[
    "exit code",
    "exit status",
    "status code",
    "http status",
    "stderr",
    "response body",
    "response headers",
    "response header",
];
/// These may be parts of the request, until its expectation has begun.
pub const PARTS: &[&str] = &["body", "headers", "header"];

pub fn label_in<'a>(block: &Block, words: &'a str) -> Option<Label<'a>> {
    match block.kind {
        Kind::Heading(_) => Some(Label::of_heading(words)),
        Kind::Paragraph | Kind::Item { .. } => label(words).or_else(|| qualified(words)),
        Kind::Tag => html::summary(words)
            .map(html::without_bold)
            .map(Label::of_heading),
        _ => None,
    }
}

pub fn key_of(block: &Block) -> String {
    label_in(block, &block.text).map_or_else(String::new, |label| label.key)
}

pub fn is_demand(key: &str) -> bool {
    [EXPECTED, DEMANDS, DEMANDS_OUTPUT]
        .iter()
        .any(|keys| keys.contains(&key))
        || subject_of(key).is_some_and(|subject| subject != key)
}

/// The "exit code" of "Expected exit code".
pub fn subject_of(key: &str) -> Option<&str> {
    let subject = key.strip_prefix("expected ").unwrap_or(key);
    let is_plain = matches!(
        key,
        "expected status" | "expected headers" | "expected header"
    );
    Some(subject).filter(|_| SUBJECTS.contains(&subject) || is_plain)
}

pub fn opens_expectation(key: &str) -> bool {
    is_demand(key) || OUTPUTS.contains(&key) || RESULTS.contains(&key) || SUBJECTS.contains(&key)
}

/// Whether a block is a label of a command or of an expectation.
pub fn is_label(block: &Block) -> bool {
    let key = key_of(block);
    RUN.contains(&key.as_str()) || opens_expectation(&key)
}

/// Whether the first block is a heading such as "Expected behavior" above a whole transcript.
pub fn heads_session(blocks: &[Block]) -> bool {
    matches!(blocks, [heading, next, ..]
        if heading.level().is_some()
            && is_demand(&key_of(heading))
            && next.passage().is_transcript())
}

/// "Run (from `sub/`): …", whose code span keeps it from being a plain label.
fn qualified(words: &str) -> Option<Label<'_>> {
    let (name, rest) = words.split_once('(')?;
    let (_, rest) = rest.split_once(')')?;
    let value = rest.trim_start_matches('*').strip_prefix(':')?;
    let label = Label {
        key: key(name),
        name,
        value: value.trim_start_matches('*').trim(),
        bold: false,
    };
    Some(label).filter(|label| RUN.contains(&label.key.as_str()) && !name.contains('`'))
}

/// Where the claim starts in an expectation with no label: "It should print `a`".
pub fn claim_in(words: &str) -> Option<usize> {
    const OPENINGS: [(&str, &str); 11] = [
        ("You should see ", "`"),
        ("You should get ", "`"),
        ("This ", "should "),
        ("This ", "prints `"),
        ("", "It should "),
        ("", "It prints `"),
        ("", "The command should "),
        ("", "The output should "),
        ("", "The response should "),
        ("", "Should "),
        ("", "Prints `"),
    ];
    const VERBS: [&str; 6] = ["print", "output", "return", "exit", "respond", "response"];
    let (filler, _) = OPENINGS.iter().find(|(filler, start)| {
        words
            .strip_prefix(filler)
            .is_some_and(|rest| rest.starts_with(start))
    })?;
    let has_value = words.contains(|c: char| c == '`' || c.is_ascii_digit());
    let is_outcome =
        filler.starts_with("You") || VERBS.iter().any(|verb| words.to_lowercase().contains(verb));
    Some(filler.len()).filter(|_| has_value && is_outcome)
}
