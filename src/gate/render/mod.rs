//! A judgement as rows, and one module for each format.

mod agent;
mod annotations;
mod markdown;
mod text;

use super::finding::{Before, Finding, Judgement, Kind, Remark};
use crate::report::text::{GREEN, RED, Style, YELLOW};

/// One line of a report, with those after it that differ only in their place.
struct Row<'a> {
    label: &'static str,
    style: Style,
    remark: &'a Remark,
    finding: Option<&'a Finding>,
    others: Vec<&'a Remark>,
}

impl Judgement {
    /// The findings, the summary and the proofs. A changed step is said once for all that use it.
    fn sections(&self) -> [(&'static str, Vec<Row<'_>>); 3] {
        let (mut findings, mut summary, mut proofs) = (Vec::new(), Vec::new(), Vec::new());
        for finding in &self.findings {
            let style = if finding.allowed { YELLOW } else { RED };
            add(
                &mut findings,
                finding.kind.name(),
                style,
                &finding.remark,
                Some(finding),
            );
        }
        for notice in &self.summary {
            add(
                &mut summary,
                notice.kind.name(),
                YELLOW,
                &notice.remark,
                None,
            );
        }
        for proof in &self.proofs {
            let style = match proof.result {
                Before::False => GREEN,
                Before::NotRunnable => YELLOW,
                // It is among the findings.
                Before::AlreadyTrue => continue,
            };
            add(&mut proofs, proof.result.name(), style, &proof.remark, None);
        }
        [
            ("For review", summary),
            ("On the old code", proofs),
            ("Findings", findings),
        ]
    }

    /// "1 red; 2 weakened (allowed)".
    fn counts(&self) -> String {
        let mut counts = Vec::new();
        for kind in Kind::ALL {
            let own: Vec<_> = self
                .findings
                .iter()
                .filter(|own| own.kind == kind)
                .collect();
            if let Some(first) = own.first() {
                let is_let_through = first.allowed && kind == Kind::Weakened;
                let allowed = if is_let_through { " (allowed)" } else { "" };
                counts.push(format!("{} {}{allowed}", own.len(), kind.name()));
            }
        }
        if counts.is_empty() {
            return "no findings".into();
        }
        counts.join("; ")
    }
}

fn add<'a>(
    rows: &mut Vec<Row<'a>>,
    label: &'static str,
    style: Style,
    remark: &'a Remark,
    finding: Option<&'a Finding>,
) {
    match rows.last_mut() {
        Some(last) if last.label == label && is_same_change(last.remark, remark) => {
            last.others.push(remark)
        }
        _ => rows.push(Row {
            label,
            style,
            remark,
            finding,
            others: Vec::new(),
        }),
    }
}

fn is_same_change(one: &Remark, other: &Remark) -> bool {
    one.before.is_some()
        && (&one.reason, &one.before, &one.after) == (&other.reason, &other.before, &other.after)
}

/// Before and after, less the lines that both start or end with.
fn sides(remark: &Remark) -> Vec<(&'static str, Vec<&str>)> {
    let [before, after] =
        [&remark.before, &remark.after].map(|side| side.as_deref().unwrap_or_default());
    let (mut before, mut after): (Vec<&str>, Vec<&str>) =
        (before.lines().collect(), after.lines().collect());
    while before.len().min(after.len()) > 1 && before.last() == after.last() {
        before.pop();
        after.pop();
    }
    while before.len().min(after.len()) > 1 && before[0] == after[0] {
        before.remove(0);
        after.remove(0);
    }
    let mut sides = vec![("before", before), ("after", after)];
    sides.retain(|(_, lines)| !lines.is_empty());
    sides
}
