//! Ticks the boxes that passed. GitHub replaces a body whole, so it is fetched again just before
//! the write.

use super::client::{Client, Issue};
use super::criteria::{self, Criteria};
use super::result::{Row, Status};
use crate::probe::github::ApiError;
use crate::probe::github::retry::persist;
use crate::record::marks::{find_again, have_same_wording, set_box};
use crate::spec::Item;
use crate::spec::source::Source;

pub struct Ticked {
    pub count: usize,
    /// Whether the criteria are no longer those that were verified.
    pub was_edited: bool,
}

pub fn tick(
    client: &Client,
    issue: &Issue,
    verified: &Criteria,
    rows: &[Row],
) -> Result<Ticked, ApiError> {
    let passed: Vec<&Item> = rows
        .iter()
        .filter(|row| row.is_to_tick())
        .flat_map(|row| &row.item)
        .filter(|item| !has_gap(rows, item))
        .collect();
    persist(|| {
        // The wait comes before the read, so that an edit made during it is not overwritten.
        if !passed.is_empty() {
            client.pace();
        }
        let body = client.body(issue)?;
        let now = criteria::parse("", &body);
        let mut source = Source::from_text(&body);
        let mut count = 0;
        for item in passed.iter().filter_map(|item| find_again(&now, item)) {
            if tick_item(&mut source, item) {
                count += 1;
            }
        }
        if count > 0 {
            let change = serde_json::json!({ "body": String::from_utf8_lossy(&source.encode()) });
            client.write("PATCH", &issue.url, &change)?;
        }
        Ok(Ticked {
            count,
            was_edited: !have_same_wording(&verified.written, &now.items),
        })
    })
}

/// One box may stand for several children.
fn has_gap(rows: &[Row], item: &Item) -> bool {
    rows.iter().any(|row| {
        row.status != Status::Pass && row.item.as_ref().is_some_and(|own| own.line == item.line)
    })
}

/// Returns whether anything changed.
fn tick_item(source: &mut Source, item: &Item) -> bool {
    let before = source.lines();
    if item.has_checkbox {
        set_box(source, item.line, true);
    } else {
        for &line in &item.status_lines {
            if before[line - 1].contains("[ ]") {
                set_box(source, line, true);
            }
        }
    }
    source.lines() != before
}
