//! Whether a command decides anything, or only shows something. A program that is not known to
//! decide only shows.

use super::program::is_lookup;
use super::syntax::{Form, Stage, Syntax};
use super::{Duty, Script, Wants};
use crate::plan::model::script::Strength;
use crate::plan::words::lexicon::is_among;

/// Programs whose job is to fail on a fault.
const CHECKERS: &str = "actionlint biome cmp ctest diff eslint flake8 golangci-lint hadolint just \
    make markdownlint mypy pylint pyright rake rubocop rustc shellcheck stylelint swiftlint tox \
    tsc vue-tsc xcodebuild xmllint yamllint";
/// Subcommands with that job.
const CHECKS: &str =
    "analyze audit build check clippy compile deny doc lint test typecheck validate verify vet";
const CHECKING_MODULES: &str = "compileall doctest py_compile";
const LAUNCHERS: &str =
    "cargo dart deno docker dotnet flutter go gradle helm mdaccept mix mvn ruff swift terraform";
const INTERPRETERS: &str = "bash deno node perl php python python3 ruby sh ts-node tsx zsh";

impl Syntax {
    /// How much its success says when nothing more is claimed.
    pub fn strength(&self) -> Strength {
        let script = Script::new(self, &Wants::default());
        let counted = script.commands.iter().filter(|command| command.substance);
        let best = counted
            .clone()
            .map(|command| command.strength)
            .max()
            .unwrap_or(Strength::Shows);
        let ends_by_showing = counted
            .clone()
            .any(|command| command.decisive && command.strength == Strength::Shows);
        match best {
            Strength::Tests => best,
            _ if ends_by_showing => Strength::Shows,
            Strength::Shows
                if (script.commands.iter().any(|command| command.predicate) || self.has_case())
                    && self.can_exit_red() =>
            {
                Strength::Decides
            }
            _ => best,
        }
    }

    fn has_case(&self) -> bool {
        self.pipelines()
            .flat_map(|pipeline| &pipeline.stages)
            .any(|stage| matches!(stage.form, Form::Case(_)))
    }

    fn can_exit_red(&self) -> bool {
        let mut calls = self.all_stages().into_iter().map(Stage::call);
        calls.any(|call| matches!(call[..], ["exit", code] if code != "0"))
    }
}

/// `is_asked` says that the script turns the stage's answer into words or an exit.
pub fn of_stage(stage: &Stage, source: &str, duty: Duty, is_asked: bool) -> Strength {
    match duty {
        Duty::Free | Duty::Answer => return Strength::Shows,
        Duty::Fail => return Strength::Decides,
        Duty::Succeed | Duty::Stated => {}
    }
    let text = &source[stage.range.clone()];
    let is_asked = is_asked || stage.discards_output();
    match stage.program() {
        _ if stage.runner().is_some() => Strength::Tests,
        _ if stage.is_test() => of_test(text),
        _ if stage.is_search() && (is_asked || stage.is_quiet()) => Strength::Finds,
        "ls" | "stat" if is_asked => Strength::Finds,
        program if is_lookup(program) => Strength::Finds,
        "curl" if stage.judges_status() => Strength::Finds,
        "jq" | "sort" if !stage.is_filter() => Strength::Decides,
        "git" if stage.answers_by_exit_code() => Strength::Decides,
        _ => match stage.inner_script() {
            Some(inner) => Syntax::parse(inner).map_or(Strength::Shows, |inner| inner.strength()),
            None if decides(stage, &source[stage.range.start..]) => Strength::Decides,
            None => Strength::Shows,
        },
    }
}

fn of_test(expression: &str) -> Strength {
    const PRESENCE: [&str; 11] = [
        "-e", "-f", "-d", "-s", "-x", "-r", "-L", "-h", "-n", "-gt", "-ge",
    ];
    let mut words = expression.split_whitespace();
    let is_denial = expression
        .split_whitespace()
        .any(|word| matches!(word, "!" | "-z" | "-eq" | "=" | "=="));
    let names_error_status = expression
        .split_whitespace()
        .any(|word| matches!(word.trim_matches('"'), "399" | "400" | "499" | "500"));
    if !is_denial && !names_error_status && words.any(|word| PRESENCE.contains(&word)) {
        Strength::Finds
    } else {
        Strength::Decides
    }
}

/// `rest` is the script from the stage on, which holds any here-document.
fn decides(stage: &Stage, rest: &str) -> bool {
    let call = stage.call();
    if call
        .iter()
        .any(|word| matches!(*word, "--help" | "--version" | "--list" | "-V"))
    {
        return false;
    }
    let mut words: Vec<&str> = call
        .iter()
        .copied()
        .filter(|word| !word.starts_with(['-', '+']))
        .collect();
    while let ["npx" | "bunx", _, ..]
    | ["uv" | "poetry" | "bundle", "run" | "exec", _, ..]
    | ["pnpm" | "yarn", "exec", _, ..] = words[..]
    {
        words.drain(..if words[0].ends_with('x') { 1 } else { 2 });
    }
    let Some((&program, arguments)) = words.split_first() else {
        return false;
    };
    let name = program.rsplit('/').next().unwrap_or(program);
    match (name, arguments) {
        _ if is_among(CHECKERS, name) || stage.has_flag("", &["check"]) => true,
        ("npm" | "pnpm" | "yarn" | "bun", ["run", _, ..] | ["ci", ..]) => true,
        ("npm" | "pnpm" | "yarn" | "bun", [task, ..]) => is_among(CHECKS, task),
        ("python" | "python3", [module, ..]) if stage.has_flag("m", &[]) => {
            is_among(CHECKERS, module) || is_among(CHECKING_MODULES, module)
        }
        (_, [task, ..]) if is_among(LAUNCHERS, name) && is_among(CHECKS, task) => true,
        _ if is_among(INTERPRETERS, name) => {
            let is_inline = stage.has_flag("ecp", &["eval", "print"])
                || stage.redirects.iter().any(|sign| sign == "<<");
            if is_inline {
                can_fail(rest)
            } else {
                !arguments.is_empty()
            }
        }
        // The project's script, as against a program that it builds or one of the system's.
        _ => program.contains('/') && !program.starts_with('/') && !program.contains("target/"),
    }
}

/// Whether an inline script does more than print.
fn can_fail(script: &str) -> bool {
    let fails = ["assert", "exit", "Exit", "throw", "raise", "die "]
        .iter()
        .any(|word| script.contains(word));
    fails
        || !["print", "console.", "puts", "echo", "write", " -p "]
            .iter()
            .any(|word| script.contains(word))
}
