//! A judgement for a terminal.

use super::{Row, sides};
use crate::gate::finding::{Judgement, Kind, Remark};
use crate::report::diagnostic;
use crate::report::text::{BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::spec::text::{clip, one_line};

/// How many failures a terminal gets in full.
const MOST_DIAGNOSTICS: usize = 10;

impl Judgement {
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
}
