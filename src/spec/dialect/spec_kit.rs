//! spec-kit: `**FR-001**` and `**SC-001**` items, and numbered scenarios under user stories.

use super::{Dialect, PLAIN, number_after};
use crate::spec::outline::Block;
use crate::spec::role::Role;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.blocks.iter().any(is_sign),
    role,
    id: |place, _| {
        Some(format!(
            "US{}-{}",
            place.numbered("User Story")?,
            place.number?
        ))
    },
    ..PLAIN
};

fn is_sign(block: &Block) -> bool {
    block.text.starts_with("**FR-")
        || block.level().is_some() && number_after(&block.text, "User Story").is_some()
}

fn role(key: &str) -> Option<Role> {
    match key {
        "measurable outcomes" => Some(Role::Criteria),
        "key entities" | "edge cases" | "assumptions" => Some(Role::Other),
        _ => None,
    }
}
