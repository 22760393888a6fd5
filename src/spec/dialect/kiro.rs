//! Kiro: criterion M of "Requirement N" has the ID `N.M`.

use super::{Dialect, PLAIN, number_after};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline
            .headings()
            .any(|block| number_after(&block.text, "Requirement ").is_some())
    },
    id: |place, _| {
        Some(format!(
            "{}.{}",
            place.numbered("Requirement ")?,
            place.number?
        ))
    },
    ..PLAIN
};
