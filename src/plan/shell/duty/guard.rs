//! The checks that have to run. One that a guard skipped has proved nothing.

use super::Assignment;
use crate::plan::model::script::{Command, Duty, Runner, Strength};
use crate::plan::shell::program::is_lookup;
use crate::plan::shell::syntax::{Pipeline, Statement};

/// Where a command stands in its statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Plain,
    /// In a branch or a loop, which may not be entered.
    Body,
    /// It only chooses a branch, or handles a failure.
    Aside,
}

impl Assignment<'_> {
    /// Marks the commands from `first` on. An aside stays one.
    pub(super) fn place_from(&mut self, first: usize, place: Place) {
        for own in &mut self.places[first..] {
            if *own != Place::Aside {
                *own = place;
            }
        }
    }

    /// The commands of a statement, from `first` on, of which one has to run.
    pub(super) fn checks_from(&self, first: usize, statement: &Statement) -> Option<Vec<usize>> {
        let text = &self.source[statement.range()];
        // The claims may ask for the very branch that skips the check.
        let is_claimed = self.wants.exit == Some(false)
            || self.wants.texts.iter().any(|wanted| {
                let mut stages = super::flatten(std::slice::from_ref(statement)).into_iter();
                text.contains(wanted)
                    && stages
                        .any(|stage| stage.is_talk() && stage.call().join(" ").contains(wanted))
            });
        if is_claimed {
            return None;
        }
        for wanted in [&[Place::Body][..], &[Place::Body, Place::Plain]] {
            let mut found: Vec<usize> = (first..self.commands.len()).collect();
            found.retain(|at| wanted.contains(&self.places[*at]) && self.commands[*at].substance);
            if found.iter().any(|at| self.is_check(&self.commands[*at])) {
                return Some(found);
            }
        }
        None
    }

    /// A program that the script looks for before it runs it is one too.
    fn is_check(&self, command: &Command) -> bool {
        let mut lookups = self
            .commands
            .iter()
            .filter(|other| is_lookup(&other.program));
        decides(command)
            || lookups.any(|lookup| {
                lookup.text.split(' ').any(|word| word == command.program)
                    && !is_lookup(&command.program)
            })
    }

    /// Whether it succeeds where something is absent, as `[ ! -f x ]` and `! command -v x` do.
    pub(super) fn tests_absence(&self, pipeline: &Pipeline) -> bool {
        let [stage] = pipeline.stages.as_slice() else {
            return false;
        };
        if is_lookup(stage.program()) {
            return pipeline.negated;
        }
        let mut words = self.source[stage.range.clone()].split_whitespace().skip(1);
        stage.is_test() && (pipeline.negated || matches!(words.next(), Some("!" | "-z")))
    }
}

/// As against a step that sets things up, and may well be skipped.
fn decides(command: &Command) -> bool {
    let may_set_up = command.program.contains('/')
        || matches!(
            &*command.program,
            "make" | "just" | "bash" | "sh" | "node" | "python" | "python3"
        )
        || command.text.contains(" build")
        || command.text.ends_with(" ci");
    command.duty != Duty::Free
        && (command.decisive && !command.is_filter
            || command.predicate
            || matches!(command.runner, Some(Runner::Direct | Runner::Script))
            || command.strength >= Strength::Finds && !may_set_up)
}
