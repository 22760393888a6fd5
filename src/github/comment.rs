//! The verification comment: one for each issue, however often it is verified.

use super::client::{Client, Issue};
use super::result::{Row, Status, Verification};
use crate::probe::github::ApiError;
use crate::probe::github::retry::persist;
use crate::record::today;
use crate::report::markdown::escape;
use crate::run::Machine;
use crate::spec::text::{clip, quote_code};

const MARKER: &str = "<!-- mdaccept:verification -->";
// GitHub allows 65,536 characters. These are the shares of each part, in bytes.
const TABLE_ROOM: usize = 32_000;
const DETAILS_ROOM: usize = 14_000;
const GAPS_ROOM: usize = 12_000;

/// As many parts as there is room for.
fn fit(parts: impl ExactSizeIterator<Item = String>, room: usize) -> String {
    let total = parts.len();
    let mut text = String::new();
    for (index, part) in parts.enumerate() {
        if text.len() + part.len() > room {
            return format!(
                "{text}\n{} more are left out for the size limit.\n",
                total - index
            );
        }
        text += &part;
    }
    text
}

pub fn render(machine: &Machine, verification: &Verification) -> String {
    let rows = &verification.rows;
    let mut text = format!(
        "{MARKER}\n## Acceptance Criteria Verification\n\n\
         **Verified by**: mdaccept {}\n**Date**: {}\n**Branch**: {}\n",
        env!("CARGO_PKG_VERSION"),
        today(),
        branch(machine).as_deref().unwrap_or("unknown"),
    );
    text += "\n### Results\n\n\
             | # | Criterion | Status | Evidence |\n\
             |---|-----------|--------|----------|\n";
    text += &fit(rows.iter().map(|row| table_row(machine, row)), TABLE_ROOM);
    text += &summary(verification);

    let checked: Vec<&Row> = rows.iter().filter(|row| row.trial.is_some()).collect();
    if !checked.is_empty() {
        text += "\n### Evidence Details\n";
        text += &fit(
            checked.iter().map(|row| details(machine, row)),
            DETAILS_ROOM,
        );
    }

    text += "\n### Recommendation\n\n";
    if verification.passes() {
        return text + "Every criterion passed a check that ran. It is ready to move to Done.\n";
    }
    let mut gaps = verification.gaps();
    for sentence in &verification.candidates {
        gaps.push(format!("a candidate for a criterion: {sentence}"));
    }
    let bullets = gaps
        .iter()
        .map(|gap| format!("- {}\n", quoted(machine, gap, 300)));
    text + "Keep this issue open. What remains:\n\n" + &fit(bullets, GAPS_ROOM)
}

fn safe(machine: &Machine, text: &str, limit: usize) -> String {
    clip(&machine.secrets.safe(text, usize::MAX), limit)
}

fn quoted(machine: &Machine, text: &str, limit: usize) -> String {
    escape(&safe(machine, text, limit))
}

fn branch(machine: &Machine) -> Option<String> {
    let name = head(machine, "--abbrev-ref")?;
    let commit = head(machine, "--short")?;
    Some(format!("{name} at {commit}"))
}

fn head(machine: &Machine, form: &str) -> Option<String> {
    let answer = machine
        .environment
        .ask("git", &["rev-parse", form, "HEAD"])?;
    Some(quote_code(&safe(machine, &answer, 100)))
}

fn table_row(machine: &Machine, row: &Row) -> String {
    let symbol = match row.status {
        Status::Pass => ":white_check_mark:",
        Status::Partial => ":large_orange_diamond:",
        Status::Fail => ":x:",
        Status::NotApplicable => ":heavy_minus_sign:",
    };
    format!(
        "| {} | {} | {symbol} {} | {} |\n",
        quoted(machine, &row.label, 200),
        quoted(machine, &row.criterion, 200),
        row.status.name(),
        quoted(machine, &row.summary, 200),
    )
}

fn summary(verification: &Verification) -> String {
    let excused = match verification.count(Status::NotApplicable) {
        0 => String::new(),
        count => format!(" / **N/A**: {count}"),
    };
    format!(
        "\n### Summary\n\n\
         - **Total criteria**: {}\n\
         - **Passed**: {} / **Partial**: {} / **Failed**: {}{excused}\n\
         - **Overall**: {}\n",
        verification.rows.len(),
        verification.count(Status::Pass),
        verification.count(Status::Partial),
        verification.count(Status::Fail),
        verification.overall().name(),
    )
}

fn details(machine: &Machine, row: &Row) -> String {
    let mut text = format!(
        "\n#### Criterion {}: {}\n- **Check**: {}\n",
        quoted(machine, &row.label, 50),
        quoted(machine, &row.criterion, 120),
        quoted(machine, &row.summary, 500),
    );
    for (kind, cited) in &row.evidence {
        let cited: Vec<String> = cited.iter().map(|one| quoted(machine, one, 200)).collect();
        text += &format!("- **{kind}**: {}\n", cited.join("; "));
    }
    text
}

/// Updates our earlier comment, or adds one. Each try looks first, since a post that seemed to fail
/// may have landed.
pub fn post(client: &Client, issue: &Issue, text: &str) -> Result<&'static str, ApiError> {
    let url = format!("{}/comments", issue.url);
    let body = serde_json::json!({ "body": text });
    let mut copies_at_first = None;
    persist(|| {
        let mut copies = 0;
        for comment in client.api.list(&url)? {
            let old = comment["body"].as_str().unwrap_or_default();
            // Anyone can write the marker.
            if old.starts_with(MARKER) && client.wrote(&comment)? {
                client.write("PATCH", &issue.comment_url(&comment["id"]), &body)?;
                return Ok("Updated the comment.");
            }
            copies += usize::from(old.trim_end() == text.trim_end());
        }
        // A token that cannot learn its own name knows a post that landed only by its text.
        let has_landed = copies > *copies_at_first.get_or_insert(copies);
        if !has_landed {
            client.write("POST", &url, &body)?;
        }
        Ok("Posted the comment.")
    })
}
