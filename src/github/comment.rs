//! The verification comment: one for each issue, however often it is verified.

use super::client::{Client, Issue, persist};
use super::result::{Row, Status, Verification};
use crate::record::today;
use crate::report::markdown::escape;
use crate::run::Machine;
use crate::spec::text::{clip, quote_code};

const MARKER: &str = "<!-- mdaccept:verification -->";
/// GitHub allows 65,536 characters. These are the shares of the table, the details and the gaps, in bytes.
const ROOM: [usize; 3] = [32_000, 14_000, 12_000];

/// As many parts as there is room for.
fn fit(parts: impl ExactSizeIterator<Item = String>, room: usize) -> String {
    let (total, mut text) = (parts.len(), String::new());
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
    let safe = |text: &str, limit| clip(&machine.secrets.safe(text, usize::MAX), limit);
    let quoted = |text: &str, limit| escape(&safe(text, limit));
    let git = |arguments: &[&str]| {
        machine
            .environment
            .ask("git", arguments)
            .map(|answer| quote_code(&safe(&answer, 100)))
    };
    let branch =
        git(&["rev-parse", "--abbrev-ref", "HEAD"]).zip(git(&["rev-parse", "--short", "HEAD"]));
    let mut text = format!(
        "{MARKER}\n## Acceptance Criteria Verification\n\n**Verified by**: mdaccept {}\n**Date**: {}\n**Branch**: {}\n",
        env!("CARGO_PKG_VERSION"),
        today(),
        branch.map_or("unknown".into(), |(name, commit)| format!(
            "{name} at {commit}"
        )),
    );
    let rows = &verification.rows;
    let line = |row: &Row| {
        let symbol = [
            ":white_check_mark:",
            ":large_orange_diamond:",
            ":x:",
            ":heavy_minus_sign:",
        ][row.status as usize];
        let [label, criterion, summary] =
            [&row.label, &row.criterion, &row.summary].map(|cell| quoted(cell, 200));
        format!(
            "| {label} | {criterion} | {symbol} {} | {summary} |\n",
            row.status.name()
        )
    };
    text += "\n### Results\n\n| # | Criterion | Status | Evidence |\n|---|-----------|--------|----------|\n";
    text += &fit(rows.iter().map(line), ROOM[0]);

    let [passed, partial, failed, excused] = [
        Status::Pass,
        Status::Partial,
        Status::Fail,
        Status::NotApplicable,
    ]
    .map(|status| verification.count(status));
    text += &format!(
        "\n### Summary\n\n- **Total criteria**: {}\n- **Passed**: {passed} / **Partial**: {partial} / **Failed**: {failed}{}\n- **Overall**: {}\n",
        rows.len(),
        if excused > 0 {
            format!(" / **N/A**: {excused}")
        } else {
            String::new()
        },
        verification.overall().name(),
    );

    let details = |row: &&Row| {
        let kind = |(kind, cited): &(&str, Vec<String>)| {
            format!(
                "- **{kind}**: {}\n",
                cited
                    .iter()
                    .map(|one| quoted(one, 200))
                    .collect::<Vec<_>>()
                    .join("; ")
            )
        };
        let (label, criterion, check) = (
            quoted(&row.label, 50),
            quoted(&row.criterion, 120),
            quoted(&row.summary, 500),
        );
        format!(
            "\n#### Criterion {label}: {criterion}\n- **Check**: {check}\n{}",
            row.evidence.iter().map(kind).collect::<String>()
        )
    };
    let checked: Vec<&Row> = rows.iter().filter(|row| row.trial.is_some()).collect();
    if !checked.is_empty() {
        text += &format!(
            "\n### Evidence Details\n{}",
            fit(checked.iter().map(details), ROOM[1])
        );
    }

    text += "\n### Recommendation\n\n";
    if verification.passes() {
        return text + "Every criterion passed a check that ran. It is ready to move to Done.\n";
    }
    let candidates = verification
        .candidates
        .iter()
        .map(|sentence| format!("a candidate for a criterion: {sentence}"));
    let gaps: Vec<String> = verification.gaps().into_iter().chain(candidates).collect();
    text + "Keep this issue open. What remains:\n\n"
        + &fit(
            gaps.iter().map(|gap| format!("- {}\n", quoted(gap, 300))),
            ROOM[2],
        )
}

/// Updates our earlier comment, or adds one. Each try looks first, since a post that seemed to fail may have landed.
pub fn post(client: &Client, issue: &Issue, text: &str) -> Result<&'static str, String> {
    let (url, body) = (
        format!("{}/comments", issue.url),
        serde_json::json!({ "body": text }),
    );
    persist(|| {
        for comment in client.list(&url)? {
            if comment["body"]
                .as_str()
                .is_some_and(|old| old.starts_with(MARKER))
                && client.wrote(&comment)?
            {
                return client
                    .send("PATCH", &Client::comment_url(issue, &comment["id"]), &body)
                    .map(|_| "Updated the comment.");
            }
        }
        client
            .send("POST", &url, &body)
            .map(|_| "Posted the comment.")
    })
}
