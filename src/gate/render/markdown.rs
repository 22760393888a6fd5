//! A judgement for a pull request.

use super::{Row, sides};
use crate::gate::finding::{Judgement, Remark};
use crate::report::markdown::escape;
use crate::report::text::plural;
use crate::spec::text::{clip, fence_for};

/// A comment on a pull request holds 65,536 characters.
const MOST_MARKDOWN: usize = 55_000;

impl Judgement {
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
}

impl Row<'_> {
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
            let fence = fence_for(&diff);
            text += &format!("  {fence}diff\n{diff}  {fence}\n");
        }
        text
    }
}
