//! `--verbose`: each request and command as it starts, and what came of it.

use super::Execution;
use crate::console;
use crate::judge::Failure;
use crate::plan::model::check::Check;
use crate::run::Id;

const LONGEST: usize = 2_000;

impl Execution<'_> {
    pub(super) fn trace_start(&self, check: &Check) {
        if self.engine.machine.settings.verbose {
            self.trace(&[('>', &check.command())]);
        }
    }

    /// Only now are the secrets known that the action has brought to light.
    pub(super) fn trace_end(&self, failure: Option<&Failure>) {
        if self.engine.machine.settings.verbose {
            let command = self.evidence.command.as_deref().unwrap_or_default();
            let fault = failure.and_then(|failure| failure.message.as_deref());
            let output = &self.evidence.output;
            self.trace(&[
                ('$', command),
                ('<', output),
                ('!', fault.unwrap_or_default()),
            ]);
        }
    }

    /// One write under the trial's name, since trials run side by side.
    fn trace(&self, parts: &[(char, &str)]) {
        let (suite, file) = (&self.engine.suite, self.file);
        let mut text = match self.item {
            Some(item) => format!("trace: {}\n", suite.entry(Id { file, item }).item.name),
            None => format!(
                "trace: {}\n",
                suite.files[file].document.path.escape_debug()
            ),
        };
        for (mark, words) in parts {
            for line in self
                .engine
                .machine
                .secrets
                .safe_seen(words, LONGEST)
                .lines()
            {
                text += &format!("  {mark} {line}\n");
            }
        }
        console::stderr(&text);
    }
}
