//! The command that shows what a check saw, when it is pasted into a shell at the root.

use std::path::Path;

use super::Execution;
use crate::judge::Failure;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Assertion, Check, Claim, Curl, RustTest, Subject};
use crate::plan::model::command::{grep_patterns, jq_path, path_word, subshell};
use crate::plan::model::defaults::UNIQUE;
use crate::plan::model::script::quote;
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::shell::{self, Syntax};
use crate::run::secrets::MARK;

impl Execution<'_> {
    /// Completes the command of a check that failed. `earlier` are the checks before it.
    pub(super) fn reproduce(&mut self, earlier: &[Check], check: &Check, failure: &Failure) {
        self.evidence.is_in_words = self.is_in_words(check, failure);
        // What blocks a check has a command of its own, such as the server's.
        let Some(own) = self
            .evidence
            .command
            .clone()
            .filter(|_| !failure.kind.is_blocked())
        else {
            return;
        };
        let claim = failure.claim.and_then(|index| check.claims.get(index));
        let mut command = match (&check.action, claim) {
            (Action::File(path), Some(claim)) => self
                .narrow_look(path, claim, failure)
                .unwrap_or_else(|| check.command_for(claim)),
            (Action::Folder(_), Some(claim)) => check.command_for(claim),
            (Action::Shell(script), _) => {
                let ends_shell = shell::names(&script.source)
                    .any(|word| matches!(word, "exit" | "set" | "exec"));
                let own = if script.uses_curl() && script.commands.len() == 1 {
                    with_head(own, claim)
                } else {
                    own
                };
                self.in_place(own, &script.folder, ends_shell)
            }
            (Action::Http(request), _) => match &request.curl {
                Some(curl) => self.in_place(curl_command(curl, claim), &curl.folder, false),
                None => with_exports(own.clone(), self.own_variables(&own)),
            },
            (Action::Variable(name), _) => with_exports(own, self.own_variables(name)),
            (Action::Tool(_), _) => self.in_place(own, "", false),
            (Action::RustTests(tests), _) => self.cargo_test(tests),
            (Action::Suites(_), _) => {
                let run = format!(
                    "export JUNIT=\"$(mktemp -d)/junit.xml\"; {}; cat \"$JUNIT\"",
                    subshell(&own)
                );
                self.in_place(run, "", true)
            }
            _ => own,
        };
        if let Some(claim) =
            claim.filter(|_| matches!(check.action, Action::Shell(_) | Action::Http(_)))
        {
            command = with_disk(command, claim);
        }
        self.evidence.command = Some(with_given_files(command, earlier));
    }

    /// A page and a step in Rust have only their wording, and so has a request that was not made.
    fn is_in_words(&self, check: &Check, failure: &Failure) -> bool {
        let is_wording = self.evidence.command == self.command(check);
        let was_tried = !failure.kind.is_blocked();
        match &check.action {
            Action::Http(request) => request.curl.is_none() && is_wording,
            Action::Visit(_) => was_tried || is_wording,
            Action::Phrase(..) | Action::Step(..) => was_tried,
            _ => false,
        }
    }

    /// A command that shows only the part of a file that makes a claim false.
    fn narrow_look(&self, path: &Template, claim: &Claim, failure: &Failure) -> Option<String> {
        let Assertion::Holds(subject, test) = &claim.assertion else {
            return None;
        };
        let environment = self.probe.environment;
        let (word, full) = (
            path_word(path),
            environment.root.join(self.probe.fill(path).ok()?),
        );
        match (subject, test) {
            (Subject::Bytes, _) if full.is_dir() => Some(format!("ls -A {word}")),
            (Subject::Output | Subject::Printed, Test::Not(denied)) if !claim.names("$") => {
                let patterns = grep_patterns(denied)?;
                // A denial also looks behind escapes, as grep cannot.
                let text = failure.actual.as_ref()?.to_lowercase();
                let mut words = denied.parts().into_iter().filter_map(Test::text);
                words.find(|words| text.contains(&words.to_lowercase()))?;
                Some(format!("grep -ni {patterns} {word}"))
            }
            (Subject::Json, Test::At(field, _)) if failure.has_field() => {
                environment.find("jq")?;
                Some(format!("jq {} {word}", quote(&jq_path(field))))
            }
            _ => None,
        }
    }

    /// A command in its folder, with the variables that we gave it.
    fn in_place(&self, command: String, folder: &str, ends_shell: bool) -> String {
        let mut settings = self.own_variables(&command);
        settings.extend(self.search_path(&command, folder));
        if !matches!(folder, "" | ".") {
            settings.push(format!(
                "cd {} || exit",
                path_word(&Template::literal(folder))
            ));
        }
        if ends_shell && settings.is_empty() {
            return subshell(&command);
        }
        with_exports(command, settings)
    }

    /// Sets each variable that a command may read, and that the run gave it and a shell would not.
    fn own_variables(&self, command: &str) -> Vec<String> {
        let machine = &self.engine.machine;
        let mut variables = machine.environment.own_variables().to_vec();
        let is_open = Syntax::parse(command).is_ok_and(|syntax| syntax.may_read_variables());
        // A server that the run starts has another port each time.
        let is_found =
            machine.settings.base_url.is_none() && machine.config().dev_server.command.is_empty();
        if is_found && names(command, "BASE_URL") {
            variables.extend(
                self.probe
                    .required("BASE_URL")
                    .ok()
                    .map(|url| ("BASE_URL".into(), url)),
            );
        }
        let mut exports = Vec::new();
        for (name, value) in variables {
            let export = format!("export {name}={}", quote(&value));
            let has_login = value.contains("://") && value.contains('@');
            if (names(command, &name) || is_open && name != "BASE_URL")
                && std::env::var(&name).as_ref() != Ok(&value)
                && !has_login
                && machine.secrets.redact_seen(&export) == export
            {
                exports.push(export);
            }
        }
        exports
    }

    /// Puts the build at hand first on `PATH`, if a command runs any of it.
    fn search_path(&self, command: &str, folder: &str) -> Option<String> {
        let environment = self.probe.environment;
        let folders = environment.binaries();
        let is_built =
            |name: &str| !name.contains('/') && folders.iter().any(|own| own.join(name).is_file());
        let build = &self.engine.machine.settings.build;
        let place = environment.root.join(folder);
        if !shell::names(command).any(is_built)
            && build.named_in(command, &place, environment).is_empty()
        {
            return None;
        }
        let words: Vec<String> = folders.iter().map(|own| self.absolute(own)).collect();
        Some(format!("export PATH={}:\"$PATH\"", words.join(":")))
    }

    fn absolute(&self, path: &Path) -> String {
        match path.strip_prefix(&self.probe.environment.root) {
            Ok(inside) => format!("\"$PWD\"/{}", quote(&inside.to_string_lossy())),
            Err(_) => quote(&path.to_string_lossy()),
        }
    }

    fn cargo_test(&self, tests: &[RustTest]) -> String {
        let machine = &self.engine.machine;
        let arguments = &machine.config().cargo_args;
        let mut words = vec!["cargo test --tests".to_owned()];
        if !machine.project().root.join("Cargo.toml").exists() {
            let manifest = machine.settings.package.join("Cargo.toml");
            words.push(format!("--manifest-path {}", self.absolute(&manifest)));
        }
        let is_scope = |word: &String| {
            ["-p", "--package", "--workspace"]
                .iter()
                .any(|flag| word.starts_with(flag))
        };
        if !arguments.iter().any(is_scope) {
            words.push("--workspace".into());
        }
        words.extend(arguments.iter().map(|word| quote(word)));
        words.push("--".into());
        words.extend(tests.iter().map(|test| quote(&test.name)));
        words.join(" ")
    }

    /// The command is for a shell that does not have the recorded values.
    pub(super) fn add_values(&mut self, plan: &Plan) {
        let Some(mut command) = self.evidence.command.take() else {
            return;
        };
        let carriers = plan.carriers();
        let mut values: Vec<_> = self.probe.values.iter().collect();
        // The tenth must not be taken for the first.
        values.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        let is_script = self.evidence.action.is_some_and(|(_, tool)| tool == "bash");
        let mut assignments = String::new();
        for (name, value) in values {
            let value = self.engine.machine.secrets.redact_seen(&quote(value));
            if let Some((_, spelling)) = carriers.iter().find(|(own, _)| own == name) {
                if !value.starts_with('\'') {
                    for form in [
                        format!("'\"${{{name}}}\"'"),
                        format!("\"${{{name}}}\""),
                        format!("\"${name}\""),
                    ] {
                        command = command.replace(&form, &value);
                    }
                }
                if names(&command, name) {
                    let readable = variable_for(spelling);
                    command = command.replace(name, &readable);
                    assignments += &format!("{readable}={value}; ");
                }
            } else if names(&command, name) {
                let export = if command.contains(&format!("printenv {name}")) {
                    "export "
                } else {
                    ""
                };
                assignments += &format!("{export}{name}={value}; ");
            } else if is_script
                && name != UNIQUE
                && !value.contains(MARK)
                && !name.contains(char::is_lowercase)
            {
                // A program that it starts may read it.
                assignments += &format!("export {name}={value}; ");
            }
        }
        self.evidence.command = Some(assignments + &command);
    }
}

fn with_exports(command: String, settings: Vec<String>) -> String {
    if settings.is_empty() {
        return command;
    }
    subshell(&format!("{}; {command}", settings.join("; ")))
}

fn names(command: &str, variable: &str) -> bool {
    let mut words = command.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.any(|word| word == variable)
}

/// `<order-id>` as `order_id_`. The last mark keeps it from a script's own variables.
fn variable_for(spelling: &str) -> String {
    let words = spelling.split(|c: char| !c.is_ascii_alphanumeric());
    let name: String = words
        .filter(|word| !word.is_empty())
        .map(|word| format!("{word}_"))
        .collect();
    if name.starts_with(char::is_alphabetic) {
        name
    } else {
        format!("value_{name}")
    }
}

fn curl_command(curl: &Curl, claim: Option<&Claim>) -> String {
    let source = if curl.runnable.is_empty() {
        &curl.source
    } else {
        &curl.runnable
    };
    with_head(source.clone(), claim)
}

/// Has a lone curl print the status and the headers, if a claim is about them and it would not.
fn with_head(command: String, claim: Option<&Claim>) -> String {
    let is_about_the_head = matches!(
        claim.map(|claim| &claim.assertion),
        Some(Assertion::Holds(
            Subject::Status | Subject::Header(_) | Subject::Cookie(..) | Subject::Location,
            _
        ))
    );
    let prints_it = command.split(' ').any(|word| {
        matches!(word, "--include" | "--head" | "--verbose" | "--dump-header")
            || word.starts_with('-')
                && !word.starts_with("--")
                && word.contains(['i', 'I', 'v', 'D'])
    });
    if !is_about_the_head || prints_it || !command.starts_with("curl ") {
        return command;
    }
    let is_silenced =
        command.contains(" -o") || command.contains(" --output") || command.contains(['>', '|']);
    let option = if is_silenced { "-D /dev/stderr" } else { "-i" };
    command.replacen("curl ", &format!("curl {option} "), 1)
}

/// Adds a look at the path that a claim about a command or a request is about.
fn with_disk(command: String, claim: &Claim) -> String {
    match &claim.assertion {
        Assertion::Effect(effect) => {
            let path = path_word(&effect.path);
            let look = if effect.change.needs_content() {
                format!("find {path} -type f -exec cksum {{}} +")
            } else {
                format!("ls -ld {path}")
            };
            format!("{look}; {}; {look}", grouped(&command))
        }
        Assertion::Likeness(likeness) => {
            let command = grouped(&command.replacen("curl -i ", "curl -sS ", 1));
            let stream = if likeness.subject == Subject::Stderr {
                " 2>&1 >/dev/null"
            } else {
                ""
            };
            format!(
                "{command}{stream} | diff -s {} -",
                path_word(&likeness.file)
            )
        }
        _ => command,
    }
}

/// A scenario's files are gone once it ends, so the command makes them, and takes them away again.
fn with_given_files(command: String, earlier: &[Check]) -> String {
    let (mut writes, mut paths) = (String::new(), String::new());
    for check in earlier {
        if let Action::Write { path, .. } = &check.action {
            writes += &format!("{}; ", check.action);
            paths += &format!(" {}", path_word(path));
        }
    }
    if writes.is_empty() {
        return command;
    }
    format!("{writes}{}; rm -f{paths}", grouped(&command))
}

/// A command that can be followed by another.
fn grouped(command: &str) -> String {
    if command.contains(['\n', '#', ';', '&', '|']) {
        subshell(command)
    } else {
        command.to_owned()
    }
}
