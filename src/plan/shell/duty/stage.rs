//! Duties inside substitutions, groups, functions, loops and `if`.

use super::reply::is_reply_stage;
use super::{Assignment, PLAIN, Role, flatten, has_substance, unless_free};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::Duty;
use crate::plan::shell::syntax::{Block, Form, Stage};

impl Assignment<'_> {
    pub(super) fn stage(&mut self, stage: &Stage, role: Role) {
        for block in &stage.substitutions {
            let inherits = role.duty == Duty::Free
                || matches!(stage.form, Form::Assignment) && role.duty != Duty::Stated;
            self.block(
                block,
                Role {
                    duty: if inherits { role.duty } else { Duty::Succeed },
                    feeds: true,
                    ..PLAIN
                },
            );
        }
        match &stage.form {
            Form::Assignment => {}
            Form::Group(body) => self.block(body, role),
            Form::Function(body) => self.block(body, Role::plain(Duty::Answer)),
            Form::Loop { condition, body } => self.repetition(condition, body, role),
            Form::If {
                branches,
                otherwise,
            } => self.conditional(branches, otherwise, role),
            Form::Simple | Form::Test => self.command(stage, role),
        }
    }

    fn repetition(&mut self, condition: &Block, body: &Block, role: Role) {
        self.block(condition, Role::plain(Duty::Free));
        let stages = flatten(body);
        // A loop that breaks out is waiting for something, and may fail until then.
        let retries = stages.iter().any(|stage| stage.program() == "break");
        if !retries {
            self.block(body, body_role(role));
            return;
        }
        let substance = stages.iter().filter(|stage| has_substance(stage)).count();
        if substance == self.substance && self.wants.texts.is_empty() {
            self.doubts.push(Doubt::Loop);
        }
        self.block(body, Role::plain(Duty::Free));
    }

    fn conditional(&mut self, branches: &[(Block, Block)], otherwise: &Block, role: Role) {
        let bodies: Vec<&Block> = branches
            .iter()
            .map(|(_, body)| body)
            .chain([otherwise])
            .collect();
        let only_replies = bodies
            .iter()
            .all(|body| flatten(body).iter().all(|stage| is_reply_stage(stage)));
        for (test, body) in branches {
            let check = test.last().and_then(|statement| statement.pipelines.last());
            let duty = match check.filter(|_| only_replies && role.duty == Duty::Succeed) {
                Some(check) if branches.len() == 1 => {
                    self.branch(check, &flatten(body), &flatten(otherwise), role)
                }
                Some(_)
                    if self.wants.texts.is_empty()
                        && !flatten(otherwise)
                            .iter()
                            .chain(&flatten(body))
                            .any(|stage| stage.program() == "exit") =>
                {
                    self.doubts.push(Doubt::Branches);
                    Duty::Answer
                }
                _ => unless_free(role.duty, Duty::Answer),
            };
            self.block(
                test,
                Role {
                    duty,
                    is_asked: true,
                    ..PLAIN
                },
            );
        }
        for body in bodies {
            self.block(body, body_role(role));
        }
    }
}

fn body_role(role: Role) -> Role {
    Role {
        duty: unless_free(role.duty, Duty::Succeed),
        ..role
    }
}
