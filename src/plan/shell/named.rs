//! The programs that a script names.

use super::program::is_lookup;
use super::syntax::{Stage, Syntax};
use crate::plan::words::lexicon::is_among;

fn starts_none(stage: &Stage) -> bool {
    stage.is_talk()
        || stage.is_filter()
        || stage.is_chore()
        || stage.is_predicate() && !is_lookup(stage.program())
        || matches!(stage.program(), "cargo" | "cd" | "curl" | "git" | "ls")
}

/// Whatever in a text could be a program's name or path.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c))
        .filter(|name| !name.is_empty())
}

impl Syntax {
    /// The words that may name a program, leaving out the arguments of tools that start none.
    pub fn programs(&self) -> Vec<&str> {
        let mut stages = self.all_stages();
        stages.retain(|stage| !starts_none(stage));
        stages
            .iter()
            .flat_map(|stage| names(&self.source[stage.range.clone()]))
            .collect()
    }

    /// Whether some program in it may read variables that the script does not name.
    pub fn may_read_variables(&self) -> bool {
        const PLAIN: &str = "chmod cp date export grep ln mktemp mv rg set stat touch";
        self.all_stages().iter().any(|stage| {
            let runs_code = matches!(
                stage.call()[..],
                ["cargo", own, ..] if !is_among("--version build check clippy doc fmt", own)
            );
            runs_code || !starts_none(stage) && !is_among(PLAIN, stage.program())
        })
    }

    /// Whether it runs code that we do not read, which could start any program.
    pub fn starts_any(&self, is_built: &dyn Fn(&str) -> bool) -> bool {
        const RUN_CODE: &str = "bash bun bundle deno go just make node npm npx perl php pnpm \
            poetry py.test pytest python python3 rake ruby sh tox uv yarn zsh";
        self.all_stages().iter().any(|stage| {
            let call = stage.call();
            let is_local = call
                .first()
                .is_some_and(|word| word.starts_with(['.', '$']));
            is_among(RUN_CODE, stage.program())
                || matches!(call[..], ["cargo", "run" | "r", ..])
                || is_local && !is_built(stage.program())
        })
    }
}
