//! Duties across `;`, `&&` and `||`.

use super::guard::Place;
use super::reply::is_reply;
use super::{Assignment, PLAIN, Role, flatten, flow, has_substance, unless_free};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::{Duty, Required};
use crate::plan::shell::syntax::{Form, Pipeline, Stage, Statement};

impl Assignment<'_> {
    pub(super) fn block(&mut self, block: &[Statement], role: Role) {
        let last = block
            .iter()
            .rposition(|statement| !is_aside(statement))
            .unwrap_or(block.len().saturating_sub(1));
        let last_of_substance = block
            .iter()
            .rposition(|statement| any_stage(statement, has_substance));
        let start = self.commands.len();
        let mut all_checks = Vec::new();
        for (index, statement) in block.iter().enumerate() {
            if statement.background && !self.watches_job(statement) {
                continue;
            }
            let mut own = Role {
                guards: Some(index) < last_of_substance,
                ..role
            };
            if index != last {
                own.duty = unless_free(role.duty, Duty::Succeed);
                own.decisive = false;
            }
            if block
                .get(index + 1)
                .is_some_and(|next| self.judges_status(&next.pipelines[0].stages[0], role))
            {
                own.duty = Duty::Answer;
            }
            let first = self.commands.len();
            let outer = self.subshell_end;
            if statement.background {
                self.subshell_end = Some(statement.range().end);
            }
            if own.guards && self.commands.is_empty() && clears_the_way(statement) {
                own.duty = Duty::Free;
            }
            self.statement(&statement.pipelines, own);
            self.subshell_end = outer;
            all_checks.extend(self.checks_from(first, statement));
        }
        for checks in all_checks {
            let block = start..self.commands.len();
            self.required.push(Required { block, checks });
        }
    }

    /// Whether a background job gets duties. A wrapper takes its place in `$!`, so a job that may
    /// be killed gets none.
    fn watches_job(&mut self, job: &Statement) -> bool {
        self.starts_background = true;
        let is_check = any_stage(job, |stage| {
            stage.is_predicate() && !stage.is_search() || stage.runner().is_some()
        }) || job.pipelines[0].stages[0].is_search();
        if is_check && self.waits.is_empty() {
            self.doubts.push(Doubt::Background);
        }
        // `wait` gives the status of one job at most.
        let is_hidden = self.waits.iter().any(|jobs| *jobs != 1);
        is_check && !self.waits.is_empty() || is_hidden && self.first_kill.is_none()
    }

    /// Whether a stage takes the status of the command before it to a test or a claim.
    fn judges_status(&self, next: &Stage, role: Role) -> bool {
        let text = &self.source[next.range.clone()];
        match next.form {
            _ if !reads_status(text) => false,
            Form::Assignment => {
                let later = &self.source[next.range.end..self.round_end.max(next.range.end)];
                self.statuses.uses(text) && flow::is_read_first_in(text, later)
            }
            _ if next.is_talk() => {
                role.feeds || self.wants.exit.is_none() && self.wants.names_a_number()
            }
            Form::Test | Form::Case(_) => true,
            Form::If { .. } => text.split("then").next().is_some_and(reads_status),
            _ => next.is_predicate() || self.functions.iter().any(|own| own.name == next.program()),
        }
    }

    fn statement(&mut self, pipelines: &[Pipeline], role: Role) {
        let checks = pipelines
            .iter()
            .rposition(|pipeline| !is_reply(pipeline))
            .map_or(usize::from(pipelines.len() == 1), |last| last + 1);
        let (checks, replies) = pipelines.split_at(checks);
        let verdict = match checks.last() {
            Some(check) if !replies.is_empty() && role.duty == Duty::Succeed => self.branch(
                check,
                (&stages_of(replies, false), &stages_of(replies, true)),
                role,
                true,
            ),
            _ => role.duty,
        };
        for (index, pipeline) in checks.iter().enumerate() {
            let own = check_role(checks, index, role, verdict, !replies.is_empty());
            let first = self.commands.len();
            self.pipeline(pipeline, own);
            // `[ ! -f x ] || check x` skips its check, unless that too is about absence.
            let guards = checks
                .get(index + 1)
                .is_some_and(|next| next.after_or && !next.negated && !self.tests_absence(next));
            if guards && self.tests_absence(pipeline) {
                self.place_from(first, Place::Aside);
            }
        }
        for reply in replies {
            self.pipeline(reply, PLAIN);
        }
    }
}

fn reads_status(text: &str) -> bool {
    text.contains("$?") || text.contains("PIPESTATUS")
}

/// `[ -f old ] && rm old`.
fn clears_the_way(statement: &Statement) -> bool {
    let [test, removal] = statement.pipelines.as_slice() else {
        return false;
    };
    test.stages[0].is_test() && !removal.after_or && removal.stages[0].program() == "rm"
}

fn any_stage(statement: &Statement, fits: impl Fn(&Stage) -> bool) -> bool {
    flatten(std::slice::from_ref(statement))
        .into_iter()
        .any(fits)
}

/// The stages of the replies that `||` leads to, or of the others.
fn stages_of(replies: &[Pipeline], after_or: bool) -> Vec<&Stage> {
    replies
        .iter()
        .filter(|reply| reply.after_or == after_or)
        .flat_map(|reply| &reply.stages)
        .collect()
}

/// The role of one of a statement's checks. `verdict` is the duty of the last.
fn check_role(
    checks: &[Pipeline],
    index: usize,
    role: Role,
    verdict: Duty,
    has_replies: bool,
) -> Role {
    let pipeline = &checks[index];
    let later = &checks[index + 1..];
    match later.iter().position(|next| next.after_or) {
        // `a && b || c` is `if a then b else c`; in `a || b`, b has to prove it.
        Some(0)
            if index > 0
                && !pipeline.after_or
                && !checks[index - 1].stages.iter().all(Stage::is_setting) =>
        {
            Role {
                duty: Duty::Answer,
                decisive: false,
                ..role
            }
        }
        Some(_) if pipeline.stages.iter().all(Stage::is_setting) => PLAIN,
        Some(_) => Role {
            duty: if pipeline.stages.iter().any(Stage::is_search) {
                Duty::Answer
            } else {
                Duty::Free
            },
            decisive: false,
            ..role
        },
        None if later.is_empty() => Role {
            duty: verdict,
            is_asked: role.is_asked || has_replies,
            ..role
        },
        None if matches!(verdict, Duty::Free | Duty::Answer)
            && pipeline.stages.iter().all(Stage::is_predicate) =>
        {
            Role::plain(verdict)
        }
        None => Role::plain(unless_free(verdict, Duty::Succeed)),
    }
}

/// A closing `echo done` or `rm tmp`, which is not what the script is about.
pub(super) fn is_aside(statement: &Statement) -> bool {
    statement
        .pipelines
        .iter()
        .flat_map(|pipeline| &pipeline.stages)
        .all(|stage| (stage.is_talk() || stage.is_chore()) && stage.substitutions.is_empty())
}
