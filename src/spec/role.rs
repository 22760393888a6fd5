//! What a heading or a label announces.

use super::dialect::Dialect;
use super::text::key;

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
    "acceptance criteria",
    "acceptance criterion",
    "acceptance tests",
    "acceptance scenarios",
    "acceptance checklist",
    "criteria",
    "requirements",
    "definition of done",
    "done when",
    "dod",
    "ac",
    "verification",
    "verification steps",
    "verification checklist",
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
const CLEANUP: &[&str] = &["cleanup", "clean up", "teardown", "tear down"];
const ASIDES: &[&str] = &[
    "note",
    "notes",
    "out of scope",
    "non goals",
    "references",
    "background",
    "dependencies",
    "assumptions",
];
/// Words in a label that groups criteria, as in "Error cases".
pub const GROUPS: &[&str] = &[
    "cases",
    "scenarios",
    "errors",
    "path",
    "behaviour",
    "behavior",
    "functional",
    "performance",
    "security",
    "validation",
];
const COMMENTARY: &[&str] = &[
    "note",
    "notes",
    "description",
    "scenario",
    "reason",
    "rationale",
    "why",
    "evidence",
];

/// Whether a label introduces words that assert nothing.
pub fn is_commentary(key: &str) -> bool {
    COMMENTARY.contains(&key)
}

/// The role that a heading or label announces by itself.
pub fn role(title: &str, dialects: &[&Dialect]) -> Option<Role> {
    let whole = key(title);
    if let Some(role) = dialects.iter().find_map(|dialect| (dialect.role)(&whole)) {
        return Some(role);
    }
    let head = key(title.split([':', '—', '–']).next().unwrap_or(title));
    let ends = |names: &[&str]| {
        let ends_with = |key: &str, name: &str| {
            key.strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(' '))
        };
        names
            .iter()
            .any(|name| ends_with(&whole, name) || head == *name)
    };
    if ends(PREREQUISITES) {
        Some(Role::Prerequisites)
    } else if CLEANUP.contains(&head.as_str()) || head == "test cleanup" {
        Some(Role::Cleanup)
    } else if ends(CRITERIA)
        || [
            "acceptance criteria",
            "requirements for ",
            "definition of done",
        ]
        .iter()
        .any(|start| whole.starts_with(start))
    {
        Some(Role::Criteria)
    } else {
        ASIDES.contains(&whole.as_str()).then_some(Role::Other)
    }
}
