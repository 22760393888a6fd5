//! Duties across `|` and `!`.

use super::{Assignment, Role};
use crate::plan::model::script::Duty;
use crate::plan::shell::syntax::{Form, Pipeline, Stage};

impl Assignment<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, role: Role) {
        let stages = &pipeline.stages;
        // `! a | tail` inverts tail, but its author means a.
        let judged = stages
            .iter()
            .rposition(|stage| !stage.is_filter())
            .unwrap_or(stages.len() - 1);
        for (index, stage) in stages.iter().enumerate() {
            let duty = self.stage_duty(pipeline, index, judged, role);
            self.may_exit_1 |= role.decisive
                && stage.is_search()
                && !pipeline.negated
                && matches!(duty, Duty::Answer | Duty::Fail);
            let cut_short = stages[index + 1..].iter().any(Stage::leaves_early);
            let first = self.commands.len();
            let outer = self.subshell_end;
            let is_subshell = matches!(stage.form, Form::Group(_))
                && self.source[stage.range.clone()].starts_with('(');
            if stages.len() > 1 || is_subshell {
                self.subshell_end = Some(stage.range.end);
            }
            self.stage(
                stage,
                Role {
                    duty,
                    decisive: role.decisive && index == judged,
                    feeds: role.feeds || index < judged,
                    ..role
                },
            );
            self.subshell_end = outer;
            for command in &mut self.commands[first..] {
                command.may_be_cut_short |= cut_short;
                command.recorded |=
                    command.runner.is_some() && index + 1 < stages.len() && !cut_short;
                command.drains |= index > 0
                    && stage.leaves_early()
                    && !stages[..index].iter().any(Stage::streams);
            }
        }
    }

    /// The duty of the stage at `index`. The one at `judged` answers for the whole pipeline.
    fn stage_duty(&self, pipeline: &Pipeline, index: usize, judged: usize, role: Role) -> Duty {
        let stages = &pipeline.stages;
        let stage = &stages[index];
        let finds = stage.is_search() && !stage.has_context_lines();
        let tolerant = role.feeds || role.decisive && (self.wants.counted || self.wants.nothing);
        match role.duty {
            Duty::Free => Duty::Free,
            _ if index < judged && finds => Duty::Answer,
            _ if index != judged => Duty::Succeed,
            Duty::Succeed | Duty::Fail
                if pipeline.negated && role.decisive && self.wants.exit == Some(false) =>
            {
                Duty::Answer
            }
            // Whoever asks for the pipeline's status gets that of its last stage.
            Duty::Answer
                if index + 1 < stages.len()
                    && !self.keeps_statuses()
                    && !(stage.is_predicate() && (tolerant || role.is_asked)) =>
            {
                Duty::Succeed
            }
            Duty::Succeed if pipeline.negated => Duty::Fail,
            Duty::Fail if pipeline.negated => Duty::Succeed,
            Duty::Succeed if role.decisive && self.wants.exit == Some(false) => Duty::Stated,
            // A quiet search prints nothing either way, so "no output" has to mean that it found
            // nothing.
            Duty::Succeed
                if stage.is_search()
                    && role.decisive
                    && self.wants.nothing
                    && self.wants.exit.is_none()
                    && (stage.is_quiet() || stage.discards_output()) =>
            {
                Duty::Fail
            }
            Duty::Succeed
                if stage.is_search() && tolerant && (finds || index + 1 == stages.len()) =>
            {
                Duty::Answer
            }
            Duty::Succeed if self.tidies_up(stage) => Duty::Free,
            duty => duty,
        }
    }

    fn keeps_statuses(&self) -> bool {
        self.source.contains("pipefail") || self.source.contains("PIPESTATUS")
    }

    /// In a script that kills something, chores may fail. A `wait` before the kill is no chore.
    fn tidies_up(&self, stage: &Stage) -> bool {
        self.first_kill
            .is_some_and(|kill| stage.program() != "wait" || kill < stage.range.start)
            && stage.is_chore()
            && self.substance > 0
    }
}
