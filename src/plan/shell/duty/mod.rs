//! Gives every command of a script a duty, so that pipes, `||`, `;` and `!` neither hide a failure
//! nor invent one.

mod command;
mod pipeline;
mod reply;
mod stage;
mod statement;

use super::Wants;
use super::syntax::{self, Block, Stage, Syntax};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::{Command, Duty};

pub struct Assignment<'a> {
    source: &'a str,
    wants: &'a Wants,
    kills: bool,
    /// How many commands are more than talk, chores and settings.
    substance: usize,
    pub commands: Vec<Command>,
    /// Whether the script may end with 1 although all is well.
    pub may_exit_1: bool,
    pub starts_background: bool,
    pub doubts: Vec<Doubt>,
}

/// What a pipeline's result is for.
#[derive(Clone, Copy, PartialEq)]
struct Role {
    duty: Duty,
    /// Whether it is the last thing that the script does.
    decisive: bool,
    /// Whether its output is used, so that a search may find nothing.
    feeds: bool,
    /// Whether the script turns its answer into words or an exit.
    is_asked: bool,
}

const PLAIN: Role = Role {
    duty: Duty::Succeed,
    decisive: false,
    feeds: false,
    is_asked: false,
};

impl Role {
    /// The role of something that has a duty and nothing else to it.
    fn plain(duty: Duty) -> Self {
        Self { duty, ..PLAIN }
    }
}

/// The duty of a part: nothing is asked of it if nothing is asked of the whole.
fn unless_free(whole: Duty, part: Duty) -> Duty {
    if whole == Duty::Free {
        Duty::Free
    } else {
        part
    }
}

impl<'a> Assignment<'a> {
    pub fn new(syntax: &'a Syntax, wants: &'a Wants) -> Self {
        let stages = syntax.all_stages();
        let mut assignment = Self {
            source: &syntax.source,
            wants,
            kills: stages.iter().any(|stage| stage.program().contains("kill")),
            substance: stages.iter().filter(|stage| has_substance(stage)).count(),
            commands: Vec::new(),
            may_exit_1: false,
            starts_background: false,
            doubts: Vec::new(),
        };
        assignment.block(
            &syntax.block,
            Role {
                decisive: true,
                ..PLAIN
            },
        );
        assignment
    }
}

fn has_substance(stage: &Stage) -> bool {
    !stage.is_talk() && !stage.is_chore() && !stage.is_setting()
}

fn flatten(block: &Block) -> Vec<&Stage> {
    let mut stages = Vec::new();
    syntax::collect(block, false, &mut stages);
    stages
}
