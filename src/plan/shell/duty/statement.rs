//! Duties across `;`, `&&` and `||`.

use super::reply::is_reply;
use super::{Assignment, PLAIN, Role, unless_free};
use crate::plan::model::script::Duty;
use crate::plan::shell::syntax::{Pipeline, Stage, Statement};

impl Assignment<'_> {
    pub(super) fn block(&mut self, block: &[Statement], role: Role) {
        let last = block
            .iter()
            .rposition(|statement| !is_aside(statement))
            .unwrap_or(block.len().saturating_sub(1));
        for (index, statement) in block.iter().enumerate() {
            // A wrapper would take the place of the job in `$!`.
            if statement.background {
                self.starts_background = true;
                continue;
            }
            let own = if index == last {
                role
            } else {
                Role {
                    duty: unless_free(role.duty, Duty::Succeed),
                    decisive: false,
                    ..role
                }
            };
            let reader = block
                .get(index + 1)
                .map(|next| &next.pipelines[0].stages[0])
                .filter(|next| self.source[next.range.clone()].contains("$?"));
            let duty = match reader {
                Some(next) if !next.is_talk() => Duty::Answer,
                // `command; echo $?` is judged by the number, if the expectation names one.
                Some(_) if self.wants.exit.is_none() && self.wants_a_number() => Duty::Answer,
                _ => own.duty,
            };
            self.statement(&statement.pipelines, Role { duty, ..own });
        }
    }

    fn wants_a_number(&self) -> bool {
        self.wants
            .texts
            .iter()
            .any(|text| text.contains(|c: char| c.is_ascii_digit()))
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
                &stages_of(replies, false),
                &stages_of(replies, true),
                role,
            ),
            _ => role.duty,
        };
        for (index, pipeline) in checks.iter().enumerate() {
            let own = check_role(checks, index, role, verdict, !replies.is_empty());
            self.pipeline(pipeline, own);
        }
        for reply in replies {
            self.pipeline(reply, PLAIN);
        }
    }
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
fn is_aside(statement: &Statement) -> bool {
    statement
        .pipelines
        .iter()
        .flat_map(|pipeline| &pipeline.stages)
        .all(|stage| (stage.is_talk() || stage.is_chore()) && stage.substitutions.is_empty())
}
