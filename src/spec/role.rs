//! What a heading or a label announces.

use super::text::{Label, code_spans, key};

/// What the items of a section are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Criteria,
    Prerequisites,
    Cleanup,
    /// Bookkeeping, whose boxes are never criteria.
    Bookkeeping,
    Other,
}

const CRITERIA: &[&str] = &[
    "acceptance",
    "acceptance tests",
    "acceptance scenarios",
    "acceptance checklist",
    "criteria",
    "requirements",
    "done when",
    "dod",
    "acs",
    "how to verify",
    "conditions of satisfaction",
    "must haves",
    "ac",
    "verification",
    "verification steps",
    "verification checklist",
    "verification plan",
    "requirements checklist",
];
/// These announce criteria wherever they stand in a heading.
const CRITERIA_ANYWHERE: &[&str] = &[
    "acceptance criteria",
    "acceptance criterion",
    "success criteria",
    "exit criteria",
    "completion criteria",
    "done criteria",
    "definition of done",
];
const PREREQUISITES: &[&str] = &[
    "prerequisites",
    "prerequisite",
    "pre requisites",
    "preconditions",
    "pre conditions",
    "before you begin",
    "before you start",
];
const CLEANUP: &[&str] = &[
    "cleanup",
    "clean up",
    "teardown",
    "tear down",
    "test cleanup",
];
/// Even among criteria, nothing under these is demanded.
const ASIDES: &[&str] = &["note", "notes", "out of scope", "non goals"];
/// The other fields of a task or story. Such a label ends a list that a label announced.
const TASK_FIELDS: &[&str] = &[
    "approach",
    "assignee",
    "assumptions",
    "background",
    "blocks",
    "complexity",
    "context",
    "dependencies",
    "depends on",
    "description",
    "effort",
    "estimate",
    "file",
    "files",
    "goal",
    "implementation",
    "independent test",
    "note",
    "notes",
    "owner",
    "priority",
    "reference",
    "references",
    "requirement",
    "status",
    "steps",
    "story points",
    "subtasks",
    "tasks",
];
const NOTES: &[&str] = &[
    "note",
    "notes",
    "description",
    "scenario",
    "reason",
    "rationale",
    "why",
    "user story",
];
pub const VERIFY: &[&str] = &["verify", "verification", "verify with", "verified by"];
pub const EXPECTED: &[&str] = &[
    "expected",
    "expect",
    "expects",
    "expected result",
    "expected results",
    "expected output",
    "expected outcome",
    "expected response",
    "expected behavior",
    "expected behaviour",
    "pass criteria",
];

/// Whether a label marks words that assert nothing. Before a bare value it is a field's name.
pub fn is_note(label: &Label) -> bool {
    NOTES.contains(&label.key.as_str()) && !is_bare_value(label)
}

/// `reason: "x"`, `note: null` or `reason: token_expired`, but not `Note: flaky`.
fn is_bare_value(label: &Label) -> bool {
    let value = label.value.trim_end_matches('.');
    if !value.contains([' ', '\n']) {
        let is_plain_word = value.chars().all(char::is_alphabetic);
        return !value.is_empty() && (!is_plain_word || label.name.starts_with(char::is_lowercase));
    }
    let mut prose = value.to_owned();
    for span in code_spans(value) {
        prose = prose.replacen(span, "", 1);
    }
    let prose: String = prose.split(['"', '“', '”']).step_by(2).collect();
    let mut words = prose.split(|c: char| !c.is_alphabetic());
    words.all(|word| matches!(word, "" | "or" | "and" | "not" | "null"))
}

pub fn is_task_field(key: &str) -> bool {
    TASK_FIELDS.iter().any(|field| {
        ends_with_words(key, field)
            || key
                .strip_prefix(field)
                .is_some_and(|rest| rest.starts_with(" to "))
    })
}

fn ends_with_words(key: &str, words: &str) -> bool {
    key.strip_suffix(words)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with(' '))
}

/// The role that a heading or label announces by itself, in any dialect.
pub fn role(title: &str) -> Option<Role> {
    let whole = key(title);
    let head = key(title.split([':', '—', '–']).next().unwrap_or(title));

    if is_named(&whole, &head, PREREQUISITES)
        || opens_with_any(&whole, &["prerequisites", "preconditions"])
            && !whole.contains("criteria")
    {
        Some(Role::Prerequisites)
    } else if CLEANUP.contains(&head.as_str()) {
        Some(Role::Cleanup)
    } else if is_named(&whole, &head, CRITERIA)
        || whole.starts_with("requirements for ")
        || title
            .split(['&', '/'])
            .flat_map(|part| part.split(" and "))
            .any(|part| CRITERIA.contains(&key(part).as_str()))
        || CRITERIA_ANYWHERE.iter().any(|words| whole.contains(words))
    {
        Some(Role::Criteria)
    } else if ASIDES.contains(&whole.as_str()) {
        Some(Role::Other)
    } else {
        None
    }
}

/// Whether words announce criteria however they are set, as "Acceptance Criteria" does.
pub fn is_plain_announcement(words: &str) -> bool {
    words.len() < 40 && CRITERIA_ANYWHERE.contains(&key(words).as_str())
}

fn opens_with_any(key: &str, words: &[&str]) -> bool {
    key.split(' ')
        .next()
        .is_some_and(|first| words.contains(&first))
}

fn is_named(whole: &str, head: &str, names: &[&str]) -> bool {
    names
        .iter()
        .any(|name| head == *name || ends_with_words(whole, name))
}
