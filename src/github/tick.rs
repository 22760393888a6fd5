//! Ticks the boxes that passed. GitHub replaces a body whole, so it is fetched again just before the write.

use super::client::{Client, Issue, persist};
use super::criteria::{self, Criteria};
use super::result::{Row, Status};
use crate::record::marks::{find_again, set_box};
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
) -> Result<Ticked, String> {
    // One box may stand for several children.
    let has_gap = |item: &Item| {
        rows.iter().any(|row| {
            row.status != Status::Pass && row.item.as_ref().is_some_and(|own| own.line == item.line)
        })
    };
    let passed: Vec<&Item> = rows
        .iter()
        .filter(|row| row.is_to_tick())
        .flat_map(|row| &row.item)
        .filter(|item| !has_gap(item))
        .collect();
    persist(|| {
        let body = client.issue(&issue.url)?.body;
        let (now, mut source, mut count) =
            (criteria::parse("", &body), Source::from_text(&body), 0);
        for item in passed.iter().filter_map(|item| find_again(&now, item)) {
            let before = source.lines();
            let lines = if item.has_checkbox {
                vec![item.line]
            } else {
                item.status_lines.clone()
            };
            let is_open = |line: &usize| item.has_checkbox || before[line - 1].contains("[ ]");
            lines
                .into_iter()
                .filter(is_open)
                .for_each(|line| set_box(&mut source, line, true));
            count += usize::from(source.lines() != before);
        }
        if count > 0 {
            client.send(
                "PATCH",
                &issue.url,
                &serde_json::json!({ "body": crate::probe::lossy(source.encode()) }),
            )?;
        }
        let wordings = |items: &[Item]| items.iter().map(|item| item.wording).collect::<Vec<_>>();
        Ok(Ticked {
            count,
            was_edited: wordings(&now.items) != wordings(&verified.written),
        })
    })
}
