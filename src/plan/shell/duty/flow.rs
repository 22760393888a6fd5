//! Whether a value that a script stores ever reaches a test, an exit status or a claim.

use super::reply::is_plain_output;
use crate::plan::model::boundary::is_in_name;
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
        is_read_in(assignment, &self.live)
    }
}

/// The variables that `a=1`, `local b=$(c)` or `((d++))` sets.
fn assigned(assignment: &str) -> Vec<&str> {
    if assignment.starts_with("((") {
        return assignment
            .split(|c| !is_in_name(c))
            .filter(|name| !name.is_empty())
            .take(1)
            .collect();
    }
    let head = assignment.split("$(").next().unwrap_or_default();
    let words = head.split_whitespace();
    words
        .filter_map(|word| Some(word.split_once('=')?.0.trim_end_matches('+')))
        .collect()
}

/// Whether some text reads a variable that an assignment sets.
pub fn is_read_in(assignment: &str, text: &str) -> bool {
    assigned(assignment)
        .iter()
        .any(|name| first_read(text, name).is_some())
}

/// Whether it does so before it sets that variable again.
pub fn is_read_first_in(assignment: &str, text: &str) -> bool {
    assigned(assignment).iter().any(|name| {
        first_read(text, name).is_some_and(|read| !text[..read].contains(&format!("{name}=$?")))
    })
}

fn first_read(text: &str, name: &str) -> Option<usize> {
    text.match_indices(name).map(|(at, _)| at).find(|&at| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_arithmetic = before.rfind("((") > before.rfind("))");
        let is_expanded = ["$", "${", "${#"].iter().any(|mark| before.ends_with(mark));
        !after.starts_with(is_in_name)
            && (is_expanded || is_arithmetic && !before.ends_with(is_in_name))
    })
}
