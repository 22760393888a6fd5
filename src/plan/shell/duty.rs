//! Gives every command of a script a duty, so that pipes, `||`, `;` and `!` neither hide a failure nor invent one.

use super::syntax::{self, Block, Form, Pipeline, Stage, Statement, Syntax};
use super::{Command, CurlUse, Duty, Hook, Wants};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::Runner;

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

    fn block(&mut self, block: &[Statement], role: Role) {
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
                    duty: if role.duty == Duty::Free {
                        Duty::Free
                    } else {
                        Duty::Succeed
                    },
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
                Some(_)
                    if self.wants.exit.is_none()
                        && self
                            .wants
                            .texts
                            .iter()
                            .any(|text| text.contains(|c: char| c.is_ascii_digit())) =>
                {
                    Duty::Answer
                }
                _ => own.duty,
            };
            self.statement(&statement.pipelines, Role { duty, ..own });
        }
    }

    fn statement(&mut self, pipelines: &[Pipeline], role: Role) {
        let checks = pipelines
            .iter()
            .rposition(|pipeline| !is_reply(pipeline))
            .map_or(usize::from(pipelines.len() == 1), |last| last + 1);
        let (checks, replies) = pipelines.split_at(checks);
        let words = |after_or| {
            replies
                .iter()
                .filter(move |reply| reply.after_or == after_or)
                .flat_map(|reply| &reply.stages)
        };
        let verdict = match checks.last() {
            Some(check) if !replies.is_empty() && role.duty == Duty::Succeed => self.branch(
                check,
                &words(false).collect::<Vec<_>>(),
                &words(true).collect::<Vec<_>>(),
                role,
            ),
            _ => role.duty,
        };
        for (index, pipeline) in checks.iter().enumerate() {
            let later = &checks[index + 1..];
            let own = match later.iter().position(|next| next.after_or) {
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
                    is_asked: role.is_asked || !replies.is_empty(),
                    ..role
                },
                None if matches!(verdict, Duty::Free | Duty::Answer)
                    && pipeline.stages.iter().all(Stage::is_predicate) =>
                {
                    Role {
                        duty: verdict,
                        ..PLAIN
                    }
                }
                None => Role {
                    duty: if verdict == Duty::Free {
                        verdict
                    } else {
                        Duty::Succeed
                    },
                    ..PLAIN
                },
            };
            self.pipeline(pipeline, own);
        }
        replies.iter().for_each(|reply| self.pipeline(reply, PLAIN));
    }

    /// The duty of a check whose result is turned into words or an exit: `check && yes || no`.
    fn branch(&mut self, check: &Pipeline, yes: &[&Stage], no: &[&Stage], role: Role) -> Duty {
        let (yes, no) = (Reply::read(yes), Reply::read(no));
        let (searches, asks) = (
            check.stages.iter().any(Stage::is_search),
            check.stages.iter().any(Stage::is_predicate),
        );
        let named = |reply: &Reply| self.wants.texts.iter().any(|text| reply.says(text));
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
            _ if named(&yes) || named(&no) || counted || silent || role.feeds && asks => {
                Duty::Answer
            }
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

    fn pipeline(&mut self, pipeline: &Pipeline, role: Role) {
        let stages = &pipeline.stages;
        // `! a | tail` inverts tail, but its author means a.
        let judged = stages
            .iter()
            .rposition(|stage| !stage.is_filter())
            .unwrap_or(stages.len() - 1);
        for (index, stage) in stages.iter().enumerate() {
            let finds = stage.is_search() && !stage.has_context_lines();
            let tolerant =
                role.feeds || role.decisive && (self.wants.counted || self.wants.nothing);
            let duty = match role.duty {
                Duty::Free => Duty::Free,
                _ if index < judged => {
                    if finds {
                        Duty::Answer
                    } else {
                        Duty::Succeed
                    }
                }
                _ if index > judged => Duty::Succeed,
                Duty::Succeed | Duty::Fail
                    if pipeline.negated && role.decisive && self.wants.exit == Some(false) =>
                {
                    Duty::Answer
                }
                Duty::Succeed if pipeline.negated => Duty::Fail,
                Duty::Fail if pipeline.negated => Duty::Succeed,
                Duty::Succeed if role.decisive && self.wants.exit == Some(false) => Duty::Stated,
                // A quiet search prints nothing either way, so "no output" has to mean that it found nothing.
                Duty::Succeed
                    if stage.is_search()
                        && role.decisive
                        && self.wants.nothing
                        && self.wants.exit.is_none()
                        && is_quiet(stage) =>
                {
                    Duty::Fail
                }
                Duty::Succeed
                    if stage.is_search() && tolerant && (finds || index + 1 == stages.len()) =>
                {
                    Duty::Answer
                }
                Duty::Succeed if self.kills && stage.is_chore() && self.substance > 0 => Duty::Free,
                duty => duty,
            };
            self.may_exit_1 |= role.decisive
                && stage.is_search()
                && !pipeline.negated
                && matches!(duty, Duty::Answer | Duty::Fail);
            let cut_short = stages[index + 1..].iter().any(Stage::leaves_early);
            let first = self.commands.len();
            self.stage(
                stage,
                Role {
                    duty,
                    decisive: role.decisive && index == judged,
                    feeds: role.feeds || index < judged,
                    ..role
                },
            );
            for command in &mut self.commands[first..] {
                command.may_be_cut_short |= cut_short;
                command.drains |= index > 0
                    && stage.leaves_early()
                    && !stages[..index].iter().any(Stage::streams);
            }
        }
    }

    fn stage(&mut self, stage: &Stage, role: Role) {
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
        let inner = if role.duty == Duty::Free {
            role
        } else {
            Role {
                duty: Duty::Succeed,
                ..role
            }
        };
        let condition = Role {
            duty: if role.duty == Duty::Free {
                Duty::Free
            } else {
                Duty::Answer
            },
            ..PLAIN
        };
        match &stage.form {
            Form::Assignment => {}
            Form::Group(body) => self.block(body, role),
            Form::Function(body) => self.block(
                body,
                Role {
                    duty: Duty::Answer,
                    ..PLAIN
                },
            ),
            Form::Loop { condition, body } => {
                self.block(
                    condition,
                    Role {
                        duty: Duty::Free,
                        ..PLAIN
                    },
                );
                // A loop that breaks out is waiting for something, and may fail until then.
                let retries = flatten(body).iter().any(|stage| stage.program() == "break");
                if retries
                    && self.substance
                        == flatten(body)
                            .iter()
                            .filter(|stage| has_substance(stage))
                            .count()
                    && self.wants.texts.is_empty()
                {
                    self.doubts.push(Doubt::Loop);
                }
                self.block(
                    body,
                    if retries {
                        Role {
                            duty: Duty::Free,
                            ..PLAIN
                        }
                    } else {
                        inner
                    },
                );
            }
            Form::If {
                branches,
                otherwise,
            } => {
                let bodies = || branches.iter().map(|(_, body)| body).chain([otherwise]);
                let only_replies =
                    bodies().all(|body| flatten(body).iter().all(|stage| is_reply_stage(stage)));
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
                        _ => condition.duty,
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
                bodies().for_each(|body| self.block(body, inner));
            }
            Form::Simple | Form::Test => self.command(stage, role),
        }
    }

    fn command(&mut self, stage: &Stage, role: Role) {
        if !stage.is_wrappable() {
            return;
        }
        let name = stage
            .words
            .iter()
            .find(|word| word.text != "time" && word.text != "-p");
        let hook = match name {
            Some(name) if !matches!(name.text.as_str(), "source" | "." | "eval") => {
                Hook::Before(name.range.start)
            }
            _ => Hook::Around(stage.range.clone()),
        };
        let mut runner = stage.runner().filter(|_| !self.wants.compiles);
        if let Some(Ok(inner)) = stage.inner_script().map(Syntax::parse) {
            runner = runner.or(inner
                .all_stages()
                .iter()
                .find_map(|stage| stage.runner())
                .map(|_| Runner::Script));
            if self.wants.texts.is_empty() && role.duty != Duty::Free && hides_failures(&inner) {
                self.doubts.push(Doubt::InnerShell);
            }
        }
        let curl = stage.program() == "curl"
            && !stage.has_flag("V", &["version", "help"])
            && !stage.call().iter().any(|word| word.starts_with("file:"));
        self.commands.push(Command {
            text: self.source[stage.range.clone()].to_owned(),
            program: stage.call().first().copied().unwrap_or("test").to_owned(),
            hook,
            duty: role.duty,
            decisive: role.decisive,
            substance: has_substance(stage),
            strength: super::strength::of_stage(stage, self.source, role.duty, role.is_asked),
            predicate: stage.is_predicate(),
            search: stage.is_search(),
            curl: curl.then(|| CurlUse {
                dumps_headers: stage.has_flag("D", &["dump-header"]),
                saves_body: stage.has_flag("oO", &["output", "remote-name"]),
                limits_time: stage.has_flag("m", &["max-time"]),
                retries: stage.has_flag("", &["retry"]),
                judges_status: stage.has_flag("f", &["fail", "fail-with-body"]),
                prepares: role.feeds || stage.sends_data() || stage.has_flag("c", &["cookie-jar"]),
            }),
            recorded: runner.is_some()
                || self.wants.quiet
                    && has_substance(stage)
                    && !stage.is_filter()
                    && !stage.is_predicate(),
            runner,
            filters: stage.test_filters(),
            may_be_cut_short: false,
            drains: false,
        });
    }
}

fn has_substance(stage: &Stage) -> bool {
    !stage.is_talk() && !stage.is_chore() && !stage.is_setting()
}

fn is_quiet(search: &Stage) -> bool {
    search.has_flag("q", &["quiet", "silent"]) || search.discards_output()
}

fn flatten(block: &Block) -> Vec<&Stage> {
    let mut stages = Vec::new();
    syntax::collect(block, false, &mut stages);
    stages
}

fn is_reply_stage(stage: &Stage) -> bool {
    match &stage.form {
        Form::Group(body) => flatten(body).into_iter().all(is_reply_stage),
        _ => (stage.is_talk() || stage.program() == "false") && stage.substitutions.is_empty(),
    }
}

fn is_reply(pipeline: &Pipeline) -> bool {
    matches!(pipeline.stages.as_slice(), [stage] if is_reply_stage(stage) && stage.redirects.iter().all(|redirect| redirect.ends_with("&2")))
}

/// A closing `echo done` or `rm tmp`, which is not what the script is about.
fn is_aside(statement: &Statement) -> bool {
    let aside =
        |stage: &Stage| (stage.is_talk() || stage.is_chore()) && stage.substitutions.is_empty();
    statement
        .pipelines
        .iter()
        .flat_map(|pipeline| &pipeline.stages)
        .all(aside)
}

/// Whether a script whose commands we cannot watch could exit 0 after one of them failed.
fn hides_failures(script: &Syntax) -> bool {
    let matters = |stage: &Stage| {
        has_substance(stage) || !matches!(stage.form, Form::Simple | Form::Assignment)
    };
    let (errexit, pipefail) = (
        script.source.contains("set -e"),
        script.source.contains("pipefail"),
    );
    script
        .block
        .iter()
        .enumerate()
        .filter(|(_, statement)| !statement.background)
        .any(|(index, statement)| {
            let early = index + 1 < script.block.len() && !errexit && !script.source.contains("$?");
            statement
                .pipelines
                .iter()
                .enumerate()
                .any(|(at, pipeline)| {
                    let masked = statement.pipelines[at + 1..].iter().any(|next| {
                        next.after_or
                            && !script.source[next.stages[0].range.clone()].contains("exit 1")
                    });
                    let piped = !pipefail && pipeline.stages.iter().rev().skip(1).any(matters);
                    piped
                        || (early || masked || pipeline.negated)
                            && pipeline.stages.iter().any(matters)
                })
        })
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
