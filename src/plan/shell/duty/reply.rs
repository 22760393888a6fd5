//! Checks whose result the script turns into words, a flag or an exit.

use super::tone::Tone;
use super::{Assignment, Role, flatten, flow};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::Duty;
use crate::plan::shell::syntax::{Form, Pipeline, Stage};

impl Assignment<'_> {
    /// The duty of a check whose result is turned into words or an exit: `check && yes || no`.
    /// `keeps_status` is false for an `if`, which ends with 0 whichever way its check goes.
    pub(super) fn branch(
        &mut self,
        check: &Pipeline,
        (yes, no): (&[&Stage], &[&Stage]),
        role: Role,
        keeps_status: bool,
    ) -> Duty {
        let (yes, no) = (self.reply(yes), self.reply(no));
        let searches = check.stages.iter().any(Stage::is_search);
        let asks = check.stages.iter().any(Stage::is_predicate);
        let exits = yes.exits || no.exits;
        let named = self
            .wants
            .texts
            .iter()
            .any(|text| yes.says(text) || no.says(text));
        let counted =
            searches && role.decisive && (self.wants.counted || self.wants.nothing) && !exits;
        let silent = self.wants.nothing && asks && !(yes.words.is_empty() && no.words.is_empty());
        let wanted = match self.wants.exit {
            _ if check.stages.iter().all(Stage::is_chore) && self.substance > 0 => {
                return Duty::Free;
            }
            Some(false) if role.decisive && exits => Duty::Answer,
            Some(false) if role.decisive => Duty::Succeed,
            _ if named || counted || silent || role.feeds && asks => Duty::Answer,
            _ => self.by_replies(yes, no, role, keeps_status),
        };
        self.may_exit_1 |= role.decisive && wanted != Duty::Succeed && !exits;
        wanted
    }

    /// Only a verdict or an exit can say that a check should fail. Other words can at most agree
    /// that it should succeed.
    fn by_replies(&mut self, yes: Reply, no: Reply, role: Role, keeps_status: bool) -> Duty {
        let is_the_exit_status = keeps_status && role.decisive && no.is_absent;
        match (yes.tone, no.tone) {
            (Tone::Verdict(false), _) => Duty::Fail,
            (_, Tone::Verdict(false)) => Duty::Succeed,
            _ if yes.stores || no.stores => Duty::Answer,
            (Tone::Verdict(true), _) => Duty::Succeed,
            (_, Tone::Verdict(true)) => Duty::Fail,
            _ if is_the_exit_status => Duty::Succeed,
            (Tone::Hint(true) | Tone::Plain, Tone::Hint(false)) => Duty::Succeed,
            (Tone::Hint(true), Tone::Plain) if !no.skips => Duty::Succeed,
            (Tone::Hint(true) | Tone::Plain, _) if role.guards && (yes.skips || no.skips) => {
                Duty::Answer
            }
            _ if yes.words.is_empty() && no.words.is_empty() => Duty::Succeed,
            (Tone::Plain, Tone::Plain)
                if yes.words.is_empty() || no.words.is_empty() && keeps_status =>
            {
                Duty::Succeed
            }
            _ => {
                self.doubts
                    .push(if yes.words.is_empty() || no.words.is_empty() {
                        Doubt::OneReply(yes.words + &no.words)
                    } else {
                        Doubt::TwoReplies(yes.words, no.words)
                    });
                Duty::Answer
            }
        }
    }

    pub(super) fn reply(&self, stages: &[&Stage]) -> Reply {
        let mut reply = Reply {
            is_absent: stages.is_empty(),
            ..Reply::default()
        };
        let mut all = Vec::new();
        for stage in stages {
            match &stage.form {
                Form::Group(body) => all.extend(flatten(body)),
                _ => all.push(stage),
            }
        }
        for stage in all {
            match (&stage.form, stage.call().as_slice()) {
                (Form::Assignment, _) => {
                    let text = &self.source[stage.range.clone()];
                    let is_lost = self.subshell_end.is_some_and(|end| {
                        !flow::is_read_in(
                            text,
                            &self.source[stage.range.end..end.max(stage.range.end)],
                        )
                    });
                    reply.stores |= self.values.uses(text) && !is_lost;
                }
                (_, ["echo", "-e" | "-n", words @ ..] | ["echo" | "printf", words @ ..]) => {
                    reply.words += &words.join(" ");
                }
                (_, ["exit" | "return"] | ["exit" | "return", "0"]) => {
                    reply.exits = true;
                    reply.skips = true;
                }
                (_, ["exit" | "return" | "false", ..]) => {
                    reply.exits = true;
                    reply.fails = true;
                }
                (_, ["continue", ..]) => reply.skips = true,
                _ => {}
            }
        }
        reply.tone = if reply.fails {
            Tone::Verdict(false)
        } else {
            Tone::of(&reply.words)
        };
        reply
    }
}

pub(super) fn is_reply_stage(stage: &Stage) -> bool {
    match &stage.form {
        Form::Group(body) => flatten(body).into_iter().all(is_reply_stage),
        Form::Assignment => stage.substitutions.is_empty(),
        _ => (stage.is_talk() || stage.program() == "false") && stage.substitutions.is_empty(),
    }
}

pub(super) fn is_reply(pipeline: &Pipeline) -> bool {
    matches!(pipeline.stages.as_slice(), [stage] if is_reply_stage(stage) && !is_redirected(stage))
}

fn is_redirected(stage: &Stage) -> bool {
    !stage.redirects.iter().all(|target| target.ends_with("&2"))
}

/// Whether it only prints, to no file and no other command.
pub(super) fn is_plain_output(stage: &Stage, source: &str) -> bool {
    let after = source[stage.range.end..].trim_start();
    matches!(stage.program(), "echo" | "printf")
        && !is_redirected(stage)
        && (!after.starts_with('|') || after.starts_with("||"))
}

/// What a branch says and does.
#[derive(Default)]
pub(super) struct Reply {
    is_absent: bool,
    words: String,
    tone: Tone,
    exits: bool,
    /// Whether it ends with a status other than 0.
    pub fails: bool,
    /// Whether it leaves out what follows, and is no failure.
    skips: bool,
    /// Whether it sets a variable that is read later.
    pub stores: bool,
}

impl Reply {
    fn says(&self, text: &str) -> bool {
        !self.words.is_empty()
            && (self.words.contains(text)
                || text.contains(
                    self.words
                        .split('$')
                        .next()
                        .filter(|start| start.len() > 1)
                        .unwrap_or(&self.words),
                ))
    }
}
