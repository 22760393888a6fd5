//! What a transcript claims of each command, and what it leaves open.

use std::ops::Range;

use super::Draft;
use crate::plan::model::account::{Ledger, TRANSCRIPT};
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::reason::{Guess, Why};
use crate::plan::model::script::{self, Duty, Hook, Script};
use crate::plan::model::value::Test;
use crate::plan::shell::{Stage, Syntax};
use crate::plan::words::placeholder::{angles, is_telling};
use crate::plan::words::{blank, lexicon, mentions};
use crate::spec::{Text, Use};

/// One command of a transcript.
#[derive(Clone, Debug)]
pub struct Turn {
    pub command: Text,
    /// Where it stands in the script.
    pub range: Range<usize>,
    pub output: Text,
    /// The exit code that it states, and the words that do.
    pub exit: Option<(Test, Text)>,
}

/// The lines that some output has to match.
fn shown_lines(output: &str) -> Vec<String> {
    let lines = output.trim_end().lines();
    lines
        .map(|line| line.trim_end().replace("[EXE]", ""))
        .collect()
}

/// Whether output looks like what a command prints when it fails.
pub fn reads_as_complaint(output: &str) -> bool {
    let words = output.replace(['"', '\'', '`', '{', '['], " ");
    [lexicon::COMPLAINT, lexicon::FAILURE, "no|not|nothing"]
        .iter()
        .any(|class| mentions(&words, class))
}

impl Draft {
    /// Makes a transcript of a script, with what each of its commands prints.
    pub fn show(&mut self, mut turns: Vec<Turn>) {
        for turn in &mut turns {
            turn.output = blank::filled(&turn.output);
        }
        let stages = self.syntax().map(Syntax::stages).unwrap_or_default();
        let mut claims = Vec::new();
        for (index, turn) in turns.iter().enumerate() {
            let test = Test::Shown(shown_lines(&turn.output));
            let assertion = Assertion::Holds(Subject::TurnOutput(index), test);
            claims.push(Claim {
                guess: rival(turn, within(&stages, &turn.range)),
                ..Claim::stated(assertion, turn.command.clone())
            });
        }
        self.claims.append(&mut claims);
        self.scope.traits.moves_stderr = true;
        self.scope.opening = false;
        self.turns = turns;
    }

    pub(super) fn enter_turns(&self, ledger: &mut Ledger) {
        for turn in &self.turns {
            let exit = turn.exit.iter().map(|(_, words)| words);
            for words in exit.chain([&turn.output]) {
                ledger.enter(words.span(), Use::Claim, TRANSCRIPT);
            }
        }
    }

    pub(super) fn finish_transcript(
        &mut self,
        syntax: &Syntax,
        folder: String,
        ledger: &mut Ledger,
    ) -> Action {
        let turns = std::mem::take(&mut self.turns);
        let mut wants = self.wants();
        let shown = turns.iter().flat_map(|turn| shown_lines(&turn.output));
        wants
            .texts
            .extend(shown.filter(|line| line.contains(char::is_alphanumeric)));
        let mut script = Script {
            folder,
            ..Script::new(syntax, &wants)
        };
        for doubt in std::mem::take(&mut script.doubts) {
            if wants.texts.is_empty() {
                ledger.doubt(self.quote.clone(), Why::CannotFail(doubt));
            }
        }
        let stages = syntax.stages();
        let mut exempt = Vec::new();
        for (index, turn) in turns.iter().enumerate() {
            // The next command shows the exit code, or the words around the transcript state it.
            let is_said = match turns.get(index + 1) {
                Some(next) => next.command.contains("$?"),
                None => wants.exit.is_some(),
            };
            let claim = exit_claim(index, turn, within(&stages, &turn.range), is_said);
            let must_succeed = claim.guess.is_none()
                && claim.assertion == Assertion::Holds(Subject::TurnExit(index), Test::is(0));
            if !must_succeed {
                exempt.push(turn.range.clone());
            }
            script.turns.push(script::Turn {
                start: turn.range.start,
                is_vital: must_succeed,
            });
            self.claims.push(claim);
        }
        for command in &mut script.commands {
            let (Hook::Before(at) | Hook::Around(Range { start: at, .. })) = command.hook;
            let next = exempt.partition_point(|range| range.end <= at);
            let is_exempt = exempt.get(next).is_some_and(|range| range.contains(&at));
            if is_exempt && command.duty == Duty::Succeed {
                command.duty = Duty::Free;
            }
        }
        self.claims.sort_by_key(|claim| match claim.assertion {
            Assertion::Holds(Subject::TurnOutput(turn) | Subject::TurnExit(turn), _) => turn,
            _ => usize::MAX,
        });
        Action::Shell(Box::new(script))
    }
}

/// The stages, which are in the order of the source, that start in a part of it.
fn within<'a>(stages: &'a [&'a Stage], range: &Range<usize>) -> &'a [&'a Stage] {
    let start = stages.partition_point(|stage| stage.range.start < range.start);
    &stages[start..stages.partition_point(|stage| stage.range.start < range.end)]
}

/// Why correct software might print something else than is shown.
fn rival(turn: &Turn, stages: &[&Stage]) -> Option<Guess> {
    let output = turn.output.as_str();
    let has_stand_in = output.contains("[CWD]")
        || output.contains("[ROOT]")
        || angles(output).into_iter().any(|at| is_telling(&output[at]));
    let may_be_typed = output.starts_with("> ") || output.lines().all(|line| line.starts_with('#'));
    let is_chatty = stages.iter().any(|stage| match stage.call()[..] {
        ["ls", ..] => output.contains("  ") && !stage.has_flag("l1", &[]),
        ["cargo", "run", ..] => !stage.has_flag("q", &["quiet"]) && !output.starts_with("..."),
        _ => false,
    });
    if output.is_empty() {
        // Whoever writes an exit line writes for a tool, which takes no output to mean none.
        Some(Guess::Omitted).filter(|_| turn.exit.is_none())
    } else if is_chatty {
        Some(Guess::Terminal)
    } else if has_stand_in || may_be_typed {
        Some(Guess::Sample)
    } else {
        None
    }
}

/// A terminal shows no exit code, so success is only a default.
fn exit_claim(index: usize, turn: &Turn, stages: &[&Stage], is_said: bool) -> Claim {
    let last = stages.last();
    let counts = last.is_some_and(|stage| stage.is_search() && stage.counts());
    let answers = last.is_some_and(|stage| {
        stage.is_search() && !stage.is_quiet() && turn.output.is_empty()
            || stage.is_predicate() && !turn.output.is_empty()
    });
    let names_itself = stages
        .iter()
        .any(|stage| turn.output.starts_with(&format!("{}: ", stage.program())));
    let (test, guess) = match &turn.exit {
        Some((test, _)) => (test.clone(), None),
        // Beyond these, the command was not found or was killed.
        None if is_said => (Test::Between(0.0, 125.0), None),
        None if counts && !turn.output.is_empty() => (Test::Between(0.0, 1.0), None),
        None if answers || names_itself || reads_as_complaint(&turn.output) => {
            (Test::is(0), Some(Guess::ExitOfError))
        }
        None => (Test::is(0), None),
    };
    let assertion = Assertion::Holds(Subject::TurnExit(index), test);
    Claim {
        guess,
        implied: turn.exit.is_none(),
        ..Claim::stated(assertion, turn.command.clone())
    }
}
