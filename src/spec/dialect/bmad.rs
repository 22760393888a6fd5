//! BMAD stories: criterion N of a story has the ID `ACN`.

use super::{Dialect, PLAIN, number_after};
use crate::spec::role::Role;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline
            .headings()
            .any(|block| number_after(&block.text, "Story ").is_some())
    },
    role: |key| {
        matches!(key, "tasks subtasks" | "dev notes" | "dev agent record")
            .then_some(Role::Bookkeeping)
    },
    id: |place, _| Some(format!("AC{}", place.number?)),
    ..PLAIN
};
