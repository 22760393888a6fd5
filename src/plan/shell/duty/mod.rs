//! Gives every command of a script a duty, so that pipes, `||`, `;` and `!` neither hide a failure
//! nor invent one.

mod command;
mod flow;
mod guard;
mod pipeline;
mod reply;
mod stage;
mod statement;
mod tone;

use flow::Flow;
use guard::Place;
use stage::Function;

use super::Wants;
use super::syntax::{self, Stage, Statement, Syntax};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::{Command, Duty, Required};

pub struct Assignment<'a> {
    source: &'a str,
    wants: &'a Wants,
    /// Where the first command that ends a process starts.
    first_kill: Option<usize>,
    /// For each `wait`, how many jobs it names.
    waits: Vec<usize>,
    /// Whether a claim is about what the script finds out and prints.
    output_counts: bool,
    values: Flow,
    statuses: Flow,
    /// Where the subshell that is being read ends, and its variables with it.
    subshell_end: Option<usize>,
    /// Where the loop that is being read ends, and with it the life of one round's values.
    round_end: usize,
    functions: Vec<Function>,
    /// One for each command.
    places: Vec<Place>,
    pub required: Vec<Required>,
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
    /// Whether checks follow it in its block, which it could skip.
    guards: bool,
}

const PLAIN: Role = Role {
    duty: Duty::Succeed,
    decisive: false,
    feeds: false,
    is_asked: false,
    guards: false,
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
        let output_counts = wants.counted
            || wants.nothing
            || wants.texts.iter().any(|text| !is_recited(text, &stages));
        let kill = stages.iter().find(|stage| stage.program().contains("kill"));
        let waits = stages.iter().filter(|stage| stage.program() == "wait");
        let mut assignment = Self {
            source: &syntax.source,
            wants,
            first_kill: kill.map(|stage| stage.range.start),
            waits: waits.map(|stage| stage.call().len() - 1).collect(),
            output_counts,
            values: Flow::new(syntax, output_counts),
            statuses: Flow::new(syntax, output_counts && wants.names_a_number()),
            subshell_end: None,
            round_end: syntax.source.len(),
            functions: Vec::new(),
            places: Vec::new(),
            required: Vec::new(),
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
        assignment.function_bodies();
        assignment
    }
}

/// Whether the script prints these words itself, so that they say nothing of what it found.
fn is_recited(text: &str, stages: &[&Stage]) -> bool {
    stages.iter().filter(|stage| stage.is_talk()).any(|stage| {
        let words = stage.call()[1..].join(" ");
        !words.contains('$') && words.contains(text) && !text.contains(|c: char| c.is_ascii_digit())
    })
}

impl Wants {
    fn names_a_number(&self) -> bool {
        self.texts
            .iter()
            .any(|text| text.contains(|c: char| c.is_ascii_digit()))
    }
}

fn has_substance(stage: &Stage) -> bool {
    !stage.is_talk() && !stage.is_chore() && !stage.is_setting()
}

fn flatten(block: &[Statement]) -> Vec<&Stage> {
    let mut stages = Vec::new();
    syntax::collect(block, false, &mut stages);
    stages
}
