//! A judgement for a coding agent.

use super::{Row, sides};
use crate::gate::finding::{Judgement, Remark};
use crate::spec::text::{clip, one_line};

/// What an agent gets. With each line cut short, they fit the 10,000 characters that it reads.
const MOST_OF_A_KIND: usize = 4;

impl Judgement {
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
