//! One simple command, as it is watched when the script runs.

use super::guard::Place;
use super::{Assignment, Role, has_substance};
use crate::plan::model::reason::Doubt;
use crate::plan::model::script::{Command, CurlUse, Duty, Hook, Runner, Strength};
use crate::plan::shell::syntax::{Form, Pipeline, Stage, Syntax};
use crate::plan::shell::{is_builtin, is_known, strength};

impl Assignment<'_> {
    pub(super) fn command(&mut self, stage: &Stage, role: Role) {
        if !stage.is_wrappable() {
            return;
        }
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
        let function = self
            .functions
            .iter_mut()
            .rfind(|own| own.name == stage.program());
        let substance = has_substance(stage) && function.is_none();
        if let Some(function) = function {
            function.calls.push(role);
        }
        let strength = strength::of_stage(stage, self.source, role.duty, role.is_asked);
        let recorded = runner.is_some()
            || self.wants.quiet && substance && !stage.is_filter() && !stage.is_predicate();
        let is_opaque = strength == Strength::Decides || !is_known(stage.program());
        let may_run_tests = runner.is_none()
            && substance
            && is_opaque
            && role.duty == Duty::Succeed
            && self.wants.texts.is_empty()
            && !(self.wants.compiles || stage.is_predicate() || is_builtin(stage.program()));
        if may_run_tests {
            runner = Some(Runner::Possible);
        }
        self.places.push(Place::Plain);
        self.commands.push(Command {
            text: self.source[stage.range.clone()].to_owned(),
            program: stage.call().first().copied().unwrap_or("test").to_owned(),
            hook: hook(stage),
            duty: role.duty,
            decisive: role.decisive,
            substance,
            strength,
            predicate: stage.is_predicate(),
            search: stage.is_search(),
            is_filter: stage.is_filter(),
            curl: curl_use(
                stage,
                role,
                role.feeds && !self.output_counts && compares(self.source),
            ),
            recorded: recorded || may_run_tests && stage.discards_output(),
            hides_skips: runner.is_some() && stage.hides_skips(),
            runner,
            filters: runner.map(|_| stage.test_filters()).unwrap_or_default(),
            may_be_cut_short: false,
            drains: false,
        });
    }
}

fn hook(stage: &Stage) -> Hook {
    let name = stage
        .words
        .iter()
        .find(|word| word.text != "time" && word.text != "-p");
    match name {
        Some(name) if !matches!(name.text.as_str(), "source" | "." | "eval") => {
            Hook::Before(name.range.start)
        }
        _ => Hook::Around(stage.range.clone()),
    }
}

fn compares(source: &str) -> bool {
    source
        .split_whitespace()
        .any(|word| matches!(word, "=" | "==" | "=~" | "-eq" | "case"))
}

/// `is_compared` says that what it prints reaches a comparison.
fn curl_use(stage: &Stage, role: Role, is_compared: bool) -> Option<CurlUse> {
    let requests = stage.program() == "curl"
        && !stage.has_flag("V", &["version", "help"])
        && !stage.call().iter().any(|word| word.starts_with("file:"));
    if !requests {
        return None;
    }
    let call = stage.call();
    let write_out = call.windows(2).rfind(|pair| {
        pair[0] == "--write-out"
            || pair[0].starts_with('-') && !pair[0].starts_with("--") && pair[0].ends_with('w')
    });
    let saves_body = stage.has_flag("oO", &["output", "remote-name"]);
    Some(CurlUse {
        status_is_tested: is_compared
            && saves_body
            && write_out.is_some_and(|pair| pair[1].contains("_code}")),
        prints_headers: stage.prints_headers(),
        follows: stage.follows_redirects(),
        unpacks: stage.has_flag("", &["compressed"]),
        drops_error_body: stage.has_flag("f", &["fail"]),
        write_out: write_out
            .map(|pair| crate::plan::shell::curl::unescape(pair[1]))
            .unwrap_or_default(),
        dumps_headers: stage.has_flag("D", &["dump-header"]),
        saves_body,
        limits_time: stage.has_flag("m", &["max-time"]),
        retries: stage.has_flag("", &["retry"]),
        judges_status: stage.judges_status(),
        prepares: role.feeds || stage.sends_data() || stage.has_flag("c", &["cookie-jar"]),
    })
}

/// Whether a script whose commands we cannot watch could exit 0 after one of them failed.
fn hides_failures(script: &Syntax) -> bool {
    let errexit = script.source.contains("set -e");
    let pipefail = script.source.contains("pipefail");
    for (index, statement) in script.block.iter().enumerate() {
        if statement.background {
            continue;
        }
        let early = index + 1 < script.block.len() && !errexit && !script.source.contains("$?");
        for (at, pipeline) in statement.pipelines.iter().enumerate() {
            let masked = statement.pipelines[at + 1..]
                .iter()
                .any(|next| masks_failure(script, next));
            let piped = !pipefail && pipeline.stages.iter().rev().skip(1).any(matters);
            let ignored = early || masked || pipeline.negated;
            if piped || ignored && pipeline.stages.iter().any(matters) {
                return true;
            }
        }
    }
    false
}

fn masks_failure(script: &Syntax, next: &Pipeline) -> bool {
    next.after_or && !script.source[next.stages[0].range.clone()].contains("exit 1")
}

fn matters(stage: &Stage) -> bool {
    has_substance(stage) || !matches!(stage.form, Form::Simple | Form::Assignment)
}
