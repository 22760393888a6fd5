//! spec-kit: `**FR-001**` and `**SC-001**` items, and numbered scenarios under user stories.

use super::{Dialect, PLAIN, number_after};
use crate::spec::role::Role;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline.blocks.iter().any(|block| {
            block.text.starts_with("**FR-")
                || block.level().is_some() && number_after(&block.text, "User Story").is_some()
        })
    },
    role: |key| match key {
        "measurable outcomes" => Some(Role::Criteria),
        "key entities" | "edge cases" => Some(Role::Other),
        _ => None,
    },
    id: |place, _| {
        Some(format!(
            "US{}-{}",
            place.numbered("User Story")?,
            place.number?
        ))
    },
    ..PLAIN
};
