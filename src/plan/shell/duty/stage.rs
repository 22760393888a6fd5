//! Duties inside substitutions, groups, functions, loops, `if` and `case`.

use super::guard::Place;
use super::reply::{is_plain_output, is_reply_stage};
use super::statement::is_aside;
use super::{Assignment, PLAIN, Role, flatten, has_substance, unless_free};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::Duty;
use crate::plan::shell::syntax::{Block, Form, Stage};

impl Assignment<'_> {
    pub(super) fn stage(&mut self, stage: &Stage, role: Role) {
        for block in &stage.substitutions {
            let is_assigned = matches!(stage.form, Form::Assignment);
            // `local x=$(a)` has the status of `local`.
            let first_word = self.source[stage.range.clone()].split(' ').next();
            let passes_status = is_assigned && first_word.is_some_and(|word| word.contains('='));
            let inherits = role.duty == Duty::Free || passes_status && role.duty != Duty::Stated;
            let feeds = if is_assigned {
                self.values.uses(&self.source[stage.range.clone()])
            } else {
                self.output_counts || !is_plain_output(stage, self.source)
            };
            let duty = if inherits { role.duty } else { Duty::Succeed };
            self.block(
                block,
                Role {
                    duty,
                    feeds,
                    ..PLAIN
                },
            );
        }
        match &stage.form {
            Form::Assignment => {}
            Form::Group(body) => self.block(body, role),
            Form::Function { name, body } => self.functions.push(Function {
                name: name.clone(),
                body: body.clone(),
                calls: Vec::new(),
            }),
            Form::Loop { condition, body } => {
                let outer = std::mem::replace(&mut self.round_end, stage.range.end);
                self.repetition(condition, body, role);
                self.round_end = outer;
            }
            Form::If {
                branches,
                otherwise,
            } => self.conditional(branches, otherwise, role),
            Form::Case(arms) => self.case(arms, role),
            Form::Simple | Form::Test => self.command(stage, role),
        }
    }

    /// A function's commands get their duties last, when it is known how it is called.
    pub(super) fn function_bodies(&mut self) {
        while let Some(Function { body, calls, .. }) = self.functions.pop() {
            let returns = flatten(&body)
                .iter()
                .any(|stage| stage.program() == "return");
            let hides_status = !returns && body.last().is_some_and(is_aside);
            let duty = if calls.iter().all(|call| call.duty == Duty::Free) {
                Duty::Free
            } else if hides_status || calls.iter().all(|call| call.duty == Duty::Succeed) {
                Duty::Succeed
            } else {
                Duty::Answer
            };
            let role = Role {
                duty,
                decisive: duty == Duty::Succeed && calls.iter().any(|call| call.decisive),
                feeds: calls.iter().all(|call| call.feeds),
                ..PLAIN
            };
            self.block(&body, role);
        }
    }

    fn repetition(&mut self, condition: &Block, body: &Block, role: Role) {
        self.block(condition, Role::plain(Duty::Free));
        let (tests, stages) = (flatten(condition), flatten(body));
        // A loop that breaks out is waiting for something, and may fail until then.
        let breaks = stages.iter().any(|stage| stage.program() == "break");
        let polls = tests
            .iter()
            .any(|stage| has_substance(stage) && !is_counter(stage));
        let substance = tests
            .iter()
            .chain(&stages)
            .filter(|stage| has_substance(stage));
        let may_give_up =
            breaks || polls && tests.iter().any(|stage| matches!(stage.form, Form::Test));
        if may_give_up && substance.count() == self.substance && self.wants.texts.is_empty() {
            self.doubts.push(Doubt::Loop);
        }
        let first = self.commands.len();
        if breaks {
            self.block(body, Role::plain(Duty::Free));
        } else {
            self.body(body, role);
        }
        // It goes round only for as long as its real check fails.
        if polls {
            self.place_from(first, Place::Aside);
        }
    }

    fn conditional(&mut self, branches: &[(Block, Block)], otherwise: &Block, role: Role) {
        let bodies: Vec<&Block> = branches
            .iter()
            .map(|(_, body)| body)
            .chain([otherwise])
            .collect();
        let only_replies = only_reply(&bodies);
        let first = self.commands.len();
        for (test, body) in branches {
            let check = test.last().and_then(|statement| statement.pipelines.last());
            let duty = match check.filter(|_| only_replies && role.duty == Duty::Succeed) {
                Some(check) if branches.len() == 1 => {
                    self.branch(check, (&flatten(body), &flatten(otherwise)), role, false)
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
        if branches.len() > 1 {
            self.doubt_mute_branches(&bodies, role);
        }
        let mut bodies_of_substance = bodies.iter().filter(|body| !self.handles_failure(body));
        if bodies_of_substance.any(|body| flatten(body).into_iter().any(has_substance)) {
            self.place_from(first, Place::Aside);
        }
        for body in bodies {
            self.body(body, role);
        }
    }

    fn case(&mut self, arms: &[Block], role: Role) {
        self.doubt_mute_branches(&arms.iter().collect::<Vec<_>>(), role);
        for arm in arms {
            self.body(arm, role);
        }
    }

    fn doubt_mute_branches(&mut self, bodies: &[&Block], role: Role) {
        let tells = bodies.iter().any(|body| {
            let reply = self.reply(&flatten(body));
            reply.fails || reply.stores
        });
        if only_reply(bodies) && !tells && role.duty == Duty::Succeed && self.wants.texts.is_empty()
        {
            self.doubts.push(Doubt::Branches);
        }
    }

    fn body(&mut self, body: &Block, role: Role) {
        let first = self.commands.len();
        let duty = unless_free(role.duty, Duty::Succeed);
        self.block(body, Role { duty, ..role });
        let place = if self.handles_failure(body) {
            Place::Aside
        } else {
            Place::Body
        };
        self.place_from(first, place);
    }

    /// Whether it always ends the script with a failure.
    fn handles_failure(&self, body: &Block) -> bool {
        body.last()
            .is_some_and(|last| match last.pipelines.as_slice() {
                [only] => only.stages[0].is_talk() && self.reply(&[&only.stages[0]]).fails,
                _ => false,
            })
    }
}

pub(super) struct Function {
    pub name: String,
    body: Block,
    pub calls: Vec<Role>,
}

/// Whether a loop's condition only counts rounds or reads lines.
fn is_counter(stage: &Stage) -> bool {
    matches!(stage.form, Form::Test) && stage.substitutions.is_empty() || stage.program() == "read"
}

fn only_reply(bodies: &[&Block]) -> bool {
    bodies
        .iter()
        .all(|body| flatten(body).into_iter().all(is_reply_stage))
}
