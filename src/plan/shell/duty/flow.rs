//! Whether a value that a script stores ever reaches a test, an exit status or a claim.

use super::reply::is_plain_output;
use crate::plan::shell::syntax::{Form, Syntax};

/// The parts of a script that can change its verdict.
pub struct Flow {
    live: String,
}

impl Flow {
    /// `output_counts` says that a claim is about what the script prints.
    pub fn new(syntax: &Syntax, output_counts: bool) -> Self {
        let source = &syntax.source;
        let mut live = String::new();
        let mut assignments = Vec::new();
        let mut at = 0;
        for stage in syntax.stages() {
            let is_assignment = matches!(stage.form, Form::Assignment);
            if is_assignment || !output_counts && is_plain_output(stage, source) {
                live.extend([&source[at..stage.range.start.max(at)], "\n"]);
                at = at.max(stage.range.end);
            }
            if is_assignment {
                assignments.push(&source[stage.range.clone()]);
            }
        }
        let mut flow = Self {
            live: live + &source[at..],
        };
        while let Some(index) = assignments.iter().position(|text| flow.uses(text)) {
            flow.live.extend(["\n", assignments.swap_remove(index)]);
        }
        flow
    }

    /// Whether a variable that an assignment sets is read where it matters.
    pub fn uses(&self, assignment: &str) -> bool {
        let head = assignment.split("$(").next().unwrap_or_default();
        head.split_whitespace()
            .filter_map(|word| Some(word.split_once('=')?.0.trim_end_matches('+')))
            .any(|name| self.reads(name))
    }

    fn reads(&self, name: &str) -> bool {
        self.live.match_indices(name).any(|(at, _)| {
            let (before, after) = (&self.live[..at], &self.live[at + name.len()..]);
            let is_arithmetic = before.rfind("((") > before.rfind("))");
            let is_expanded = ["$", "${", "${#"].iter().any(|mark| before.ends_with(mark));
            !after.starts_with(is_in_name)
                && (is_expanded || is_arithmetic && !before.ends_with(is_in_name))
        })
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
