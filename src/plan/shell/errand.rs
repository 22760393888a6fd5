//! Commands that a document gives for another purpose than to check something.

use super::syntax::{Stage, Syntax};
use crate::plan::words::lexicon::is_among;

const PACKAGERS: &str = "cargo rustup npm pnpm yarn bun pip pip3 pipx uv poetry gem bundle go \
    composer brew apt apt-get dnf yum apk make just mvn gradle dotnet helm";
const SERVERS: &str = "uvicorn gunicorn nodemon http-server redis-server";
const SERVING: [&str; 5] = ["serve", "runserver", "http.server", "dev", "watch"];

impl Stage {
    /// Whether it installs, commits, publishes or serves.
    pub fn is_errand(&self) -> bool {
        let call = self.call();
        let operands = call.iter().skip(1).filter(|word| !word.starts_with('-'));
        let operands: Vec<&str> = operands.copied().collect();
        if self.has_flag("", &["help", "version", "dry-run"]) {
            return false;
        }
        match (self.program(), &operands[..]) {
            _ if self.words.first().is_some_and(|word| word.text == "sudo") => true,
            ("git", ["add" | "commit" | "push" | "pull" | "clone" | "merge" | "rebase", ..])
            | ("git", ["checkout" | "switch" | "reset" | "clean" | "stash", ..])
            | ("gh", [_, "create" | "merge" | "delete", ..])
            | ("docker" | "docker-compose", ["up" | "push" | "pull", ..] | ["compose", "up", ..])
            | ("kubectl" | "terraform", ["apply" | "delete" | "destroy", ..])
            | ("npm" | "pnpm" | "yarn" | "bun", ["start" | "i" | "ci", ..] | ["run", "start"])
            // `curl … | sh`
            | ("sh" | "bash", []) => true,
            (_, ["install" | "uninstall" | "add" | "publish" | "deploy" | "upgrade", ..])
            | (_, ["pip" | "tool", "install", ..] | ["run", "deploy", ..])
                if is_among(PACKAGERS, self.program()) || self.program().starts_with("python") =>
            {
                true
            }
            (program, _) if program.starts_with("install.") || is_among(SERVERS, program) => true,
            _ if self.only_looks() => false,
            (_, [word, ..]) if SERVING.contains(word) => true,
            (_, ["run" | "manage.py", word, ..]) => SERVING.contains(word),
            _ => false,
        }
    }

    /// Whether it leaves things as they are.
    pub fn only_looks(&self) -> bool {
        let looks = self.is_predicate()
            || self.is_talk()
            || self.runner().is_some()
            || self.is_filter() && self.program() != "tee" && !self.has_flag("i", &["in-place"])
            || matches!(self.program(), "ls" | "pwd")
            || self.program() == "curl" && !self.sends_data() && !self.has_flag("oOc", &[]);
        looks && !self.discards_output()
    }

    /// As [`Self::only_looks`], without the filters that can be told to write.
    pub fn surely_only_looks(&self) -> bool {
        let may_write = matches!(self.program(), "sed" | "awk")
            || self.program() == "sort" && self.has_flag("o", &["output"])
            || self.program() == "uniq"
                && self
                    .call()
                    .iter()
                    .filter(|word| !word.starts_with('-'))
                    .count()
                    > 2;
        self.only_looks() && !may_write
    }

    /// Whether it may change what a later command finds. Building and serving are the run's job.
    pub fn may_prepare(&self) -> bool {
        let builds = matches!(
            self.call()[..],
            ["cargo" | "go", "build" | "check" | "fmt" | "clippy", ..]
                | ["npm" | "pnpm" | "yarn", "run", "build"]
                | ["make"]
                | ["make", "build"]
                | ["cargo", "run"]
                | ["git", "status" | "diff" | "log", ..]
        );
        !(builds
            || self.only_looks()
            || self.is_errand()
            || self.has_flag("", &["help", "version"]))
    }
}

impl Syntax {
    /// The first command that installs, commits, publishes, serves or is left running.
    pub fn errand(&self) -> Option<&str> {
        let job = self.block.iter().find(|statement| statement.background);
        let is_ended = self.source.contains("wait") || self.source.contains("kill");
        let stages = self.all_stages();
        let range = match stages.iter().find(|stage| stage.is_errand()) {
            Some(stage) => stage.range.clone(),
            None => job.filter(|_| !is_ended)?.range(),
        };
        Some(&self.source[range])
    }
}
