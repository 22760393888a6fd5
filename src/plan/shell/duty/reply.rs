//! Checks whose result the script turns into words or an exit.

use super::{Assignment, Role, flatten};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::Duty;
use crate::plan::shell::syntax::{Form, Pipeline, Stage};

impl Assignment<'_> {
    /// The duty of a check whose result is turned into words or an exit: `check && yes || no`.
    pub(super) fn branch(
        &mut self,
        check: &Pipeline,
        yes: &[&Stage],
        no: &[&Stage],
        role: Role,
    ) -> Duty {
        let yes = Reply::read(yes);
        let no = Reply::read(no);
        let searches = check.stages.iter().any(Stage::is_search);
        let asks = check.stages.iter().any(Stage::is_predicate);
        let named = self
            .wants
            .texts
            .iter()
            .any(|text| yes.says(text) || no.says(text));
        let counted = searches
            && role.decisive
            && (self.wants.counted || self.wants.nothing)
            && !yes.exits
            && !no.exits;
        let silent = self.wants.nothing && asks && !(yes.words.is_empty() && no.words.is_empty());
        let wanted = match (yes.tone, no.tone) {
            _ if check.stages.iter().all(Stage::is_chore) && self.substance > 0 => {
                return Duty::Free;
            }
            _ if self.wants.exit == Some(false) && role.decisive && (yes.exits || no.exits) => {
                Duty::Answer
            }
            _ if role.decisive && self.wants.exit == Some(false) => Duty::Succeed,
            _ if named || counted || silent || role.feeds && asks => Duty::Answer,
            (Some(false), _) => Duty::Fail,
            (Some(true), _) | (_, Some(false)) => Duty::Succeed,
            (None, Some(true)) if !no.words.is_empty() => Duty::Fail,
            _ if yes.words.is_empty() || no.words.is_empty() => Duty::Succeed,
            _ => {
                self.doubts.push(Doubt::TwoReplies(yes.words, no.words));
                Duty::Answer
            }
        };
        self.may_exit_1 |= role.decisive && wanted != Duty::Succeed && !yes.exits && !no.exits;
        wanted
    }
}

pub(super) fn is_reply_stage(stage: &Stage) -> bool {
    match &stage.form {
        Form::Group(body) => flatten(body).into_iter().all(is_reply_stage),
        _ => (stage.is_talk() || stage.program() == "false") && stage.substitutions.is_empty(),
    }
}

pub(super) fn is_reply(pipeline: &Pipeline) -> bool {
    let [stage] = pipeline.stages.as_slice() else {
        return false;
    };
    is_reply_stage(stage)
        && stage
            .redirects
            .iter()
            .all(|redirect| redirect.ends_with("&2"))
}

/// What a branch says and does.
struct Reply {
    words: String,
    /// Whether it reports success, if it is clear.
    tone: Option<bool>,
    exits: bool,
}

impl Reply {
    fn read(stages: &[&Stage]) -> Self {
        const GOOD: &[&str] = &[
            "pass", "passed", "ok", "success", "clean", "good", "valid", "correct", "verified",
        ];
        const BAD: &[&str] = &[
            "fail",
            "failed",
            "failure",
            "error",
            "bad",
            "missing",
            "broken",
            "wrong",
            "invalid",
            "violation",
            "unexpected",
        ];
        let mut reply = Self {
            words: String::new(),
            tone: None,
            exits: false,
        };
        let mut failed = false;
        for stage in stages {
            match (&stage.form, stage.call().as_slice()) {
                (Form::Group(body), _) => {
                    let inner = Self::read(&flatten(body));
                    reply.words += &inner.words;
                    reply.exits |= inner.exits;
                    failed |= inner.tone == Some(false);
                }
                (_, ["echo" | "printf", words @ ..]) => reply.words += &words.join(" "),
                (_, ["exit" | "return"] | ["exit" | "return", "0"]) => reply.exits = true,
                (_, ["exit" | "return" | "false", ..]) => (reply.exits, failed) = (true, true),
                _ => {}
            }
        }
        // The first telling word decides: "PASS: no error", "FAIL: not ok".
        let lower = reply.words.to_lowercase();
        let words: Vec<&str> = lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let tone = words
            .iter()
            .position(|word| GOOD.contains(word) || BAD.contains(word));
        let tone = tone.map(|at| {
            GOOD.contains(&words[at]) != (at > 0 && matches!(words[at - 1], "not" | "no"))
        });
        reply.tone = if failed { Some(false) } else { tone };
        reply
    }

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
