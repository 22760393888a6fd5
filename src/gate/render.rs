//! A judgement for a terminal, a pull request, a workflow or an agent.

use std::path::Path;

use super::finding::{Before, Finding, Judgement, Kind, Remark};
use crate::report::markdown::escape;
use crate::report::text::{BOLD, DIM, GREEN, RED, YELLOW, paint, plural};
use crate::report::{diagnostic, github};
use crate::spec::paths::portable;
use crate::spec::text::{clip, one_line};

/// How many failures a terminal gets in full.
const MOST_DIAGNOSTICS: usize = 10;
/// A comment on a pull request holds 65,536 characters.
const MOST_MARKDOWN: usize = 55_000;
/// What an agent gets. With each line cut short, they fit the 10,000 characters that it reads.
const MOST_OF_A_KIND: usize = 4;

/// One line of a report, with those after it that differ only in their place.
struct Row<'a> {
    label: &'static str,
    style: &'static str,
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
            match proof.result {
                Before::False => add(&mut proofs, proof.result.name(), GREEN, &proof.remark, None),
                Before::NotRunnable => add(
                    &mut proofs,
                    proof.result.name(),
                    YELLOW,
                    &proof.remark,
                    None,
                ),
                Before::AlreadyTrue => {}
            }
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

    fn advice(&self) -> Vec<&'static str> {
        let stops = |kind| {
            self.findings
                .iter()
                .any(|own| own.kind == kind && !own.allowed)
        };
        let mut advice = Vec::new();
        if stops(Kind::Undecided) {
            advice.push("`mdaccept fix` offers ways to decide a criterion.");
        }
        if stops(Kind::Weakened) {
            advice.push("If a weakening is meant, `--allow-weakening` lets it through.");
        }
        advice
    }

    pub fn as_text(&self) -> String {
        let mut text = format!("Compared with {}.\n", self.since.description);
        for warning in &self.warnings {
            text += &format!("{}: {warning}\n", paint(YELLOW, "warning"));
        }
        for (title, rows) in self.sections().iter().filter(|(_, rows)| !rows.is_empty()) {
            text += &format!("\n{}\n", paint(BOLD, title));
            for (index, row) in rows.iter().enumerate() {
                text += &format!("\n{}", row.as_text(index < MOST_DIAGNOSTICS));
            }
        }
        let result = if self.passed {
            paint(GREEN, "ok")
        } else {
            paint(RED, "FAILED")
        };
        text += &format!(
            "\ntrials: {}\ngate: {result}. {}\n",
            self.tally,
            self.counts()
        );
        for line in self.advice() {
            text += &format!("{line}\n");
        }
        text
    }

    pub fn as_markdown(&self) -> String {
        let mut text = format!(
            "## Acceptance gate: {}\n\n**{}.** Compared with {}. Trials: {}.\n",
            if self.passed { "passed" } else { "failed" },
            self.counts(),
            escape(&self.since.description),
            self.tally,
        );
        let mut left_out = 0;
        for (title, rows) in self
            .sections()
            .iter()
            .rev()
            .filter(|(_, rows)| !rows.is_empty())
        {
            text += &format!("\n### {title}\n\n");
            for row in rows {
                if text.len() < MOST_MARKDOWN {
                    text += &row.as_markdown();
                } else {
                    left_out += 1 + row.others.len();
                }
            }
        }
        if left_out > 0 {
            text += &format!("\n{left_out} more are in the output of `mdaccept gate`.\n");
        }
        for warning in self.warnings.iter().take(10) {
            text += &format!("\nWarning: {}\n", escape(&clip(warning, 300)));
        }
        text
    }

    pub fn as_annotations(&self) -> String {
        let mut commands = String::new();
        for finding in &self.findings {
            let level = if finding.allowed { "warning" } else { "error" };
            commands += &self.annotation(level, finding.kind.name(), &finding.remark);
        }
        for notice in &self.summary {
            commands += &self.annotation("notice", notice.kind.name(), &notice.remark);
        }
        commands
    }

    fn annotation(&self, level: &str, label: &str, remark: &Remark) -> String {
        let path = portable(&Path::new(&self.prefix).join(&remark.file));
        let mut message = remark.reason.clone();
        for (side, lines) in sides(remark) {
            message += &format!("\n{side}: {}", lines.join("\n"));
        }
        let title = format!("{label}: {}", remark.name);
        github::annotation(level, (&path, remark.line), &title, &message)
    }

    /// The findings that stop the change, each on a few short lines.
    pub fn for_an_agent(&self) -> String {
        let [_, _, (_, rows)] = self.sections();
        // No kind may crowd another out.
        let kinds = rows.chunk_by(|one, next| one.label == next.label);
        let shown: Vec<&Row> = kinds
            .flat_map(|rows| rows.iter().take(MOST_OF_A_KIND))
            .collect();
        let mut text = String::new();
        for row in &shown {
            let Remark {
                file,
                line,
                reason,
                name,
                ..
            } = row.remark;
            let place = clip(&format!("{file}:{line} {name}"), 150);
            text += &format!(
                "- {} {place}: {}\n",
                row.label,
                clip(&one_line(reason), 250)
            );
            for (side, lines) in sides(row.remark) {
                text += &format!("  {side}: {}\n", clip(&one_line(&lines.join(" ")), 130));
            }
        }
        let more = self.findings.len() - shown.len();
        if more > 0 {
            text += &format!("- and {more} more\n");
        }
        text
    }
}

fn add<'a>(
    rows: &mut Vec<Row<'a>>,
    label: &'static str,
    style: &'static str,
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

impl Row<'_> {
    fn as_text(&self, in_full: bool) -> String {
        let Remark {
            name,
            file,
            line,
            reason,
            ..
        } = self.remark;
        let mut text = format!(
            "{} {name}\n",
            paint(self.style, &format!("{:>12}", self.label))
        );
        if let Some(trial) = self
            .finding
            .and_then(|own| own.trial.as_ref())
            .filter(|_| in_full)
        {
            return format!("{text}{}\n", diagnostic::failure(trial, true));
        }
        let mut field = |label: &str, lines: &[&str]| {
            let label = paint(DIM, &format!("{label:>12}"));
            text += &format!("{label} {}\n", lines.join(&format!("\n{:>12} ", "|")));
        };
        field("-->", &[&format!("{file}:{line}")]);
        field("why:", &[&clip(&one_line(reason), 500)]);
        for (side, lines) in sides(self.remark) {
            field(&format!("{side}:"), &lines);
        }
        if !self.others.is_empty() {
            let names: Vec<&str> = self
                .others
                .iter()
                .map(|other| other.name.as_str())
                .collect();
            field("likewise:", &names);
        }
        text
    }

    fn as_markdown(&self) -> String {
        let Remark {
            name,
            file,
            line,
            reason,
            ..
        } = self.remark;
        let [name, file, reason] = [name, file, reason].map(|words| escape(&clip(words, 300)));
        let mut text = format!("- **{}** {name} ({file}:{line})", self.label);
        if !self.others.is_empty() {
            text += &format!(" and {}", plural(self.others.len(), "other", "others"));
        }
        text += &format!(": {reason}\n");
        let mut diff = String::new();
        for (side, lines) in sides(self.remark) {
            let sign = if side == "before" { '-' } else { '+' };
            diff.extend(lines.iter().map(|line| format!("  {sign} {line}\n")));
        }
        if !diff.is_empty() {
            let longest = diff.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            text += &format!("  {fence}diff\n{diff}  {fence}\n");
        }
        text
    }
}
