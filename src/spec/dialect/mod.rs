//! The ways in which tools write criteria, recognised by content. A file may be in several.

mod atomic;
mod backlog;
pub mod before_each;
mod bmad;
mod chain;
mod fields;
mod gsd_front_matter;
mod gsd_plan;
mod gsd_uat;
mod kiro;
mod openspec;
mod scenario;
mod spec_kit;
pub mod step;
mod tagged;
mod uat;
mod unnamed;

use super::ledger::Ledger;
use super::model::{Document, Item};
use super::outline::Outline;
use super::role::Role;
use super::text::key;

/// In order: an earlier dialect takes blocks first.
const ALL: &[Dialect] = &[
    uat::DIALECT,
    step::DIALECT,
    gsd_plan::DIALECT,
    gsd_front_matter::DIALECT,
    gsd_uat::DIALECT,
    openspec::DIALECT,
    chain::DIALECT,
    atomic::DIALECT,
    unnamed::DIALECT,
    tagged::DIALECT,
    spec_kit::DIALECT,
    kiro::DIALECT,
    backlog::DIALECT,
    bmad::DIALECT,
    scenario::DIALECT,
    before_each::DIALECT,
];

pub struct Dialect {
    recognise: fn(&Outline) -> bool,
    /// Adds the items that are not plain list items.
    pub extract: fn(&mut Ledger, &mut Document),
    /// The role of a section, by its heading's key.
    role: fn(&str) -> Option<Role>,
    /// The dialect's own ID for a list item.
    pub id: fn(&Place, &mut Item) -> Option<String>,
}

const PLAIN: Dialect = Dialect {
    recognise: |_| false,
    extract: |_, _| {},
    role: |_| None,
    id: |_, _| None,
};

/// Where a list item stands.
pub struct Place<'a> {
    pub headings: &'a [&'a str],
    pub number: Option<u32>,
}

impl Place<'_> {
    /// The number in the innermost heading that starts with `words`: `3` in "Requirement 3:
    /// Parsing".
    fn numbered(&self, words: &str) -> Option<&str> {
        self.headings
            .iter()
            .rev()
            .find_map(|heading| number_after(heading, words))
    }
}

fn number_after<'a>(heading: &'a str, words: &str) -> Option<&'a str> {
    let rest = after(heading, words)?.trim_start();
    if !rest.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let end = rest
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .unwrap_or(rest.len());
    Some(rest[..end].trim_end_matches('.'))
}

/// What follows `words` at the start of a heading, in any letter case and past any emoji.
fn after<'a>(heading: &'a str, words: &str) -> Option<&'a str> {
    let heading = heading.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    let (start, rest) = heading.split_at_checked(words.len())?;
    if start.eq_ignore_ascii_case(words) {
        Some(rest)
    } else {
        None
    }
}

pub fn recognise(outline: &Outline) -> Vec<&'static Dialect> {
    ALL.iter()
        .filter(|dialect| (dialect.recognise)(outline))
        .collect()
}

/// The role that a heading or label announces in a file of these dialects.
pub fn role(title: &str, dialects: &[&Dialect]) -> Option<Role> {
    let key = key(title);
    dialects
        .iter()
        .find_map(|dialect| (dialect.role)(&key))
        .or_else(|| super::role::role(title))
}
