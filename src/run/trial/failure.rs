//! The record of a trial that failed.

use super::{DETAIL, Diagnostic, Evidence, SUMMARY, Trial, Verdict};
use crate::judge::Failure;
use crate::plan::model::defaults::SCRATCH;
use crate::probe::FaultKind;
use crate::run::focus::{self, Focus, TIGHT, WIDE};
use crate::run::quotation::Excerpt;
use crate::run::secrets::MARK;
use crate::run::{Entry, Machine, rerun, trace};
use crate::spec::text::names_variable;
use crate::spec::text::one_line;

const NEEDS_SERVERS: &str =
    "`mdaccept serve` starts the servers, and prints the command's variables";

impl Trial {
    pub(super) fn failed(
        self,
        entry: Entry,
        failure: Failure,
        evidence: &Evidence,
        machine: &Machine,
    ) -> Self {
        let secrets = &machine.secrets;
        let Failure {
            kind,
            false_claim,
            expected_status,
            quote,
            message,
            expected,
            actual,
            sides,
            clues,
            cause,
            command,
            fix,
            ..
        } = failure;
        let expected = expected.map(|text| secrets.safe(&entry.plan.as_written(&text), 1_000));
        let actual = actual.map(|text| Focus::on_seen(&text, &clues, secrets));
        let wanted = expected.as_deref().unwrap_or_default();
        let got = actual
            .as_ref()
            .map(|actual| actual.whole_or(SUMMARY - 100, TIGHT));
        let got = got.unwrap_or_default();
        let mut reason = match (message, expected_status) {
            (Some(message), _) => {
                Focus::on_message(&entry.plan.as_written(&message), secrets).within(WIDE)
            }
            (None, Some(status)) => format!("HTTP {got} expected {}", secrets.safe(&status, 1_000)),
            (None, None) => secrets.safe(
                &one_line(&format!("expected: {wanted}; actual: {got}")),
                SUMMARY,
            ),
        };
        let (cause, fix) = match entry.foreign_setting(machine) {
            Some(path) if cause.is_none() && self.tool == "bash" && !kind.kept_from_target() => {
                (Some(path.to_string()), Some(path.fix()))
            }
            _ => (cause, fix),
        };
        let cause = cause.map(|cause| secrets.safe(&cause, SUMMARY));
        if let Some(cause) = &cause {
            reason = format!("{cause}: {reason}");
        }
        let diff = sides.map(|(expected, actual)| {
            let [expected, actual] =
                [expected, actual].map(|side| secrets.safe_seen(&side, usize::MAX));
            secrets.safe(&focus::diff(&expected, &actual), DETAIL)
        });
        let output = Focus::on_seen(&evidence.output, &clues, secrets);
        let server_log = Focus::on_seen(evidence.server_log.trim_end(), &[], secrets);
        let mut command = self
            .command
            .or(command.map(|command| secrets.safe(&command, DETAIL)));
        let mut notes = self.notes;
        if let Some(own) = &command {
            // What came before it has left state, which no shell has.
            let has_past = !entry.plan.before.is_empty()
                || names_variable(own, SCRATCH)
                || evidence.follows_others && evidence.needs_servers;
            if evidence.is_in_words || has_past && !kind.is_blocked() || own.contains(MARK) {
                command = Some(rerun::in_place_of(own, entry, machine));
            } else if evidence.needs_servers && !kind.is_blocked() {
                notes.push(NEEDS_SERVERS.into());
            }
        }
        let default_fix = if kind.is_blocked() {
            "remove the cause, and run it again"
        } else {
            "run the command, then correct the code or the criterion"
        };
        Self {
            verdict: if kind.is_blocked() || kind == FaultKind::ProfileLocked {
                Verdict::Blocked
            } else {
                Verdict::Fail
            },
            reason,
            command,
            notes,
            output: output.within(TIGHT),
            suggested_fix: Some(secrets.safe(fix.as_deref().unwrap_or(default_fix), SUMMARY)),
            diagnostic: Some(Box::new(Diagnostic {
                excerpt: Excerpt::of(
                    entry.document,
                    quote.outermost().span(),
                    entry.item.line,
                    secrets,
                ),
                steps_before: trace::steps_before(entry, &quote, secrets),
                definitions: trace::definitions(entry, &quote, machine),
                example: entry
                    .item
                    .example
                    .as_ref()
                    .map(|cells| secrets.safe(cells, SUMMARY)),
                clause: secrets.safe(&quote, DETAIL),
                expected,
                actual: actual.map(|actual| actual.whole_or(1_000, TIGHT)),
                diff,
                cause,
                output: output.within(WIDE),
                server_log: server_log.within(WIDE),
            })),
            cause: kind,
            false_claim,
            ..self
        }
    }
}
