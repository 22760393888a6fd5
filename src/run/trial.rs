//! The record of one trial. Every output is made from these, so this is where text is redacted and
//! cut short.

mod failure;
mod headway;
mod marks;
mod steps;
mod wording;

pub use marks::Mark;
use marks::Marks;
use serde::{Deserialize, Serialize};
pub use steps::{Step, StepKind};
pub use wording::Stretch;

use super::quotation::{self, Excerpt, Words};
use super::screenshot::Screenshot;
use super::secrets::{Secrets, printable};
use super::trace::Place;
use super::{Detail, Entry, Machine};
use crate::judge::{self, ClaimKind};
use crate::plan::Approach;
use crate::plan::model::reason::{Guess, Why};
use crate::probe::FaultKind;
use crate::spec::status::Decision;
use crate::spec::text::{clip, one_line};
use crate::spec::{Document, Item, Use};

const SUMMARY: usize = 500;
const DETAIL: usize = 4_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    #[default]
    Blocked,
    Partial,
    Manual,
    Skipped,
}

impl Verdict {
    pub const ALL: [Self; 6] = [
        Self::Pass,
        Self::Fail,
        Self::Blocked,
        Self::Partial,
        Self::Manual,
        Self::Skipped,
    ];

    pub fn name(self) -> &'static str {
        ["pass", "fail", "blocked", "partial", "manual", "skipped"][self as usize]
    }

    pub fn is_red(self) -> bool {
        matches!(self, Self::Fail | Self::Blocked)
    }
}

/// One element of `trials` in a JSON report. Fields may be added; none is ever removed or renamed.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Trial {
    pub name: String,
    pub file: String,
    pub line: usize,
    /// Only `judge` gives one. Others may lower it.
    verdict: Verdict,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub id: Option<String>,
    #[serde(default)]
    pub criterion: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default)]
    pub pattern: String,
    #[serde(default)]
    pub tool: String,
    #[serde(default)]
    pub command: Option<String>,
    #[serde(default)]
    pub duration_ms: u64,
    #[serde(default)]
    pub output: String,
    #[serde(default)]
    pub suggested_fix: Option<String>,
    /// The claims that were checked and held.
    #[serde(default)]
    pub checked: Vec<String>,
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default)]
    pub signed_off: Option<String>,
    /// A person's word that it does not hold, whatever its checks say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected: Option<String>,
    /// Whether it failed before a retry.
    #[serde(default)]
    pub flaky: bool,
    #[serde(default)]
    pub screenshot: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot_hash: Option<String>,
    #[serde(default)]
    pub diagnostic: Option<Box<Diagnostic>>,
    /// The use of each of its words.
    #[serde(default)]
    pub account: Vec<Words>,
    /// Its lines as they are written, with what became of their words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wording: Vec<Stretch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(skip)]
    pub cause: FaultKind,
    /// Absent unless it failed because a claim was false.
    #[serde(skip)]
    pub false_claim: Option<ClaimKind>,
    /// The index of the check that did not hold.
    #[serde(skip)]
    pub stopped_at: Option<usize>,
}

/// A failure in enough detail to be drawn like a compiler error.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Diagnostic {
    #[serde(flatten)]
    pub excerpt: Excerpt,
    pub clause: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub diff: Option<String>,
    /// What lies behind a false claim, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    pub output: String,
    /// What the project's server logged during the trial.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub server_log: String,
    /// The steps of its scenario that come before the one that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps_before: Vec<String>,
    /// The words that failed in each step that was used, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<Place>,
    /// The cells of its row of examples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

/// What carrying a plan out left to show, as it came.
#[derive(Default)]
pub struct Evidence {
    pub action: Option<(&'static str, &'static str)>,
    pub command: Option<String>,
    pub output: String,
    pub server_log: String,
    pub checked: Vec<String>,
    pub notes: Vec<String>,
    pub screenshot: Option<Screenshot>,
    /// Whether `command` needs the variables of servers that the run started.
    pub needs_servers: bool,
    /// Whether `command` only describes an action, and no shell could run it.
    pub is_in_words: bool,
    /// Whether earlier trials have shaped the state of the file's own servers.
    pub follows_others: bool,
    pub stopped_at: Option<usize>,
    pub flaky: bool,
    pub millis: u64,
}

impl Trial {
    pub fn new(
        entry: Entry,
        verdict: judge::Verdict,
        evidence: Evidence,
        machine: &Machine,
    ) -> Self {
        let secrets = &machine.secrets;
        let Entry {
            document,
            item,
            plan,
            ..
        } = entry;
        let (pattern, tool) = evidence.action.unwrap_or(("none", "none"));
        let mut trial = Self {
            name: item.name.clone(),
            file: printable(&document.path),
            line: item.line,
            id: item.id.as_deref().map(|id| clip(&printable(id), SUMMARY)),
            criterion: secrets.safe(&one_line(&item.full_title()), DETAIL),
            tags: item.tags.iter().map(|tag| printable(tag)).collect(),
            pattern: pattern.into(),
            tool: tool.into(),
            command: evidence
                .command
                .as_ref()
                .map(|command| secrets.safe(command, DETAIL)),
            duration_ms: evidence.millis,
            output: secrets.safe_seen(&evidence.output, SUMMARY),
            checked: evidence
                .checked
                .iter()
                .map(|claim| secrets.safe(&plan.as_written(claim), DETAIL))
                .collect(),
            notes: plan
                .notes
                .iter()
                .chain(&evidence.notes)
                .map(|note| secrets.safe(note, DETAIL))
                .collect(),
            flaky: evidence.flaky,
            stopped_at: evidence.stopped_at,
            ..Self::default()
        };
        if let Some(Screenshot { path, hash }) = evidence.screenshot.clone() {
            trial.screenshot = Some(path);
            trial.screenshot_hash = Some(hash);
        }
        trial.rejected = item
            .rejection()
            .map(|own| secrets.safe(&own.describe(), SUMMARY));
        let detail = machine.settings.detail();
        if detail > Detail::Brief || plan.account.has(Use::Vouched) {
            trial.account = entry.account(secrets);
        }
        if detail == Detail::Record {
            let marks = Marks::new(entry, &verdict, evidence.stopped_at);
            trial.wording = wording::of(entry, &marks, secrets);
            trial.steps = steps::of(entry, &marks, secrets);
        }
        trial.verdict = match verdict {
            judge::Verdict::Pass(_) => Verdict::Pass,
            judge::Verdict::Partial => Verdict::Partial,
            judge::Verdict::Undecided(guess, failure) => {
                return trial
                    .failed(entry, *failure, &evidence, machine)
                    .undecided(entry, guess, secrets);
            }
            judge::Verdict::Manual => Verdict::Manual,
            judge::Verdict::Skipped => Verdict::Skipped,
            judge::Verdict::Fail(failure) => {
                return trial.failed(entry, *failure, &evidence, machine);
            }
        };
        trial.reason = secrets.safe(&entry.reason().unwrap_or_default(), DETAIL);
        let paths = entry.unread_foreign_paths(machine);
        trial.notes.extend(
            paths
                .iter()
                .map(|path| secrets.safe(&path.to_string(), SUMMARY)),
        );
        if trial.is_for_a_person() {
            trial.signed_off = signed_off(entry, secrets);
        }
        trial
    }

    /// A trial that was never run.
    pub fn blocked(name: String, file: &str, criterion: &str, reason: String) -> Self {
        Self {
            name,
            file: file.to_owned(),
            verdict: Verdict::Blocked,
            criterion: criterion.to_owned(),
            reason,
            ..Self::default()
        }
    }

    /// The trial of an item that was neither planned nor run.
    pub fn not_run(document: &Document, item: &Item, reason: &str) -> Self {
        Self {
            name: item.name.clone(),
            file: printable(&document.path),
            line: item.line,
            verdict: Verdict::Skipped,
            reason: reason.into(),
            ..Self::default()
        }
    }

    /// Turns a failure that rests on a guess into a question for a person.
    fn undecided(self, entry: Entry, guess: Guess, secrets: &Secrets) -> Self {
        let mut reason = format!("undecided: {}", self.reason);
        let unread = entry.plan.approach.unread();
        if unread.iter().all(|unread| unread.why != Why::Guess(guess)) {
            reason += &format!(" ({guess})");
        }
        if let Some(unread) = entry.reason() {
            reason += &format!("; {unread}");
        }
        Self {
            verdict: Verdict::Partial,
            reason: secrets.safe(&reason, DETAIL),
            suggested_fix: None,
            signed_off: signed_off(entry, secrets),
            ..self
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether all that could be checked was, and held.
    pub fn held(&self) -> bool {
        matches!(self.verdict, Verdict::Pass | Verdict::Partial) && self.diagnostic.is_none()
    }

    /// For a pass, the prose that no check reads and its author vouched for.
    pub fn vouched(&self) -> Option<String> {
        quotation::vouched(&self.account).filter(|_| self.verdict == Verdict::Pass)
    }

    /// What a reader should know beside the verdict.
    pub fn remarks(&self) -> Vec<String> {
        let vouched = self
            .vouched()
            .map(|words| format!("vouched for by its author: \"{words}\""));
        self.notes.iter().cloned().chain(vouched).collect()
    }

    /// For a blocked trial, what it has in common with those that the same cause blocks.
    pub fn blocker(&self) -> Option<String> {
        // What stops a trial before its first check, as a prerequisite does, is of its own file.
        let file = if self.pattern == "none" {
            &*self.file
        } else {
            ""
        };
        (self.verdict == Verdict::Blocked).then(|| format!("{file}: {}", self.reason))
    }

    /// The same for one that failed for want of a server or a tool.
    pub fn obstacle(&self) -> Option<String> {
        let is_lack = self.cause.kept_from_target() || self.cause == FaultKind::MissingTool;
        is_lack.then(|| self.reason.clone())
    }

    /// Lowers a pass to `partial`.
    pub fn dispute(&mut self, reason: String) {
        if self.verdict == Verdict::Pass {
            self.verdict = Verdict::Partial;
            self.reason = reason;
        }
    }

    pub fn is_for_a_person(&self) -> bool {
        matches!(self.verdict, Verdict::Manual | Verdict::Partial)
    }

    /// Whether it still needs a person.
    pub fn is_open(&self) -> bool {
        self.is_for_a_person() && self.signed_off.is_none()
    }

    /// Whether it is passed, skipped or signed off.
    pub fn is_done(&self) -> bool {
        !self.verdict.is_red() && !self.is_open()
    }

    /// Fails a trial that was left to a person, in a run that accepts no such thing.
    pub fn deny(&mut self, why: &str) {
        self.reason = format!("{} ({why}): {}", self.verdict.name(), self.reason);
        self.verdict = Verdict::Fail;
        self.diagnostic = None;
        let fix = "reword it so that it can be checked (see `mdaccept explain`), or sign it off \
                   with `mdaccept walk`";
        self.suggested_fix = Some(fix.into());
    }
}

fn signed_off(entry: Entry, secrets: &Secrets) -> Option<String> {
    Some(secrets.safe(&entry.item.signed()?.describe(), SUMMARY))
}

impl Entry<'_> {
    /// The trial of an item that has no checks.
    pub fn without_running(self, machine: &Machine) -> Trial {
        Trial::new(
            self,
            judge::conclude(&self.plan.approach, Ok(Vec::new())),
            Evidence::default(),
            machine,
        )
    }

    /// The trial of an item whose run panicked, so that no report can lose it.
    pub fn unfinished(self) -> Trial {
        self.blocked("mdaccept panicked while running it".into())
    }

    pub fn blocked(self, reason: String) -> Trial {
        Trial {
            name: self.item.name.clone(),
            file: self.document.path.clone(),
            line: self.item.line,
            verdict: Verdict::Blocked,
            reason,
            ..Trial::default()
        }
    }

    /// The trial of an item that was selected, and then not run.
    pub fn left_out(self, reason: &str) -> Trial {
        Trial::not_run(self.document, self.item, reason)
    }

    /// Why it cannot pass, with what a person has said of it.
    pub fn reason(&self) -> Option<String> {
        let reason = self.plan.approach.reason()?;
        Some(match &self.item.sign_off {
            _ if matches!(self.plan.approach, Approach::Skipped(_)) => reason,
            Some(signed) if self.item.stale_sign_off().is_some() => {
                format!(
                    "{reason} (its wording has changed since it was {})",
                    signed.describe()
                )
            }
            Some(signed) if signed.decision == Decision::Rejected => {
                format!("{}; {reason}", signed.describe())
            }
            Some(signed) => signed.describe(),
            None => reason,
        })
    }
}
