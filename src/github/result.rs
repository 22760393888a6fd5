//! What was found of one issue. These words are posted, so they hold no file contents, output or
//! response bodies.

use super::client::Issue;
use super::evidence::Evidence;
use super::family::{Child, Family, Member};
use super::{Error, Reference, criteria};
use crate::judge::ClaimKind;
use crate::probe::FaultKind;
use crate::probe::github::Repo;
use crate::run::{Engine, Entry, Id, Trial, Verdict};
use crate::spec::text::{clip, one_line, plain};
use crate::spec::{Body, Item, status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Pass,
    Partial,
    Fail,
    NotApplicable,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["PASS", "PARTIAL", "FAIL", "N/A"][self as usize]
    }
}

/// A criterion or a child.
pub struct Row {
    pub label: String,
    pub criterion: String,
    pub status: Status,
    pub summary: String,
    pub evidence: Evidence,
    pub item: Option<Item>,
    /// For the terminal alone.
    pub trial: Option<Trial>,
}

pub struct Verification {
    pub reference: Reference,
    pub label: String,
    /// Absent if it could not be read.
    pub issue: Option<Issue>,
    pub is_named: bool,
    pub rows: Vec<Row>,
    pub candidates: Vec<String>,
    pub other_gaps: Vec<String>,
    pub errors: Vec<String>,
    pub done: Vec<String>,
}

impl Verification {
    pub fn new(member: &Member, home: &Repo) -> Self {
        let reference = member.reference.clone();
        let document = &member.criteria.document;
        let label = if reference.number == 0 {
            "Issue".into()
        } else {
            reference.label(home)
        };
        let unread = member.issue.as_ref().err();
        let is_empty = unread.is_none() && document.items.is_empty() && member.children.is_empty();
        let no_criteria = is_empty
            .then(|| "it states no acceptance criteria, and no criteria is no pass".to_owned());
        let moved = member
            .issue
            .as_ref()
            .ok()
            .and_then(|issue| issue.reference.as_ref())
            .filter(|now| **now != reference);
        Self {
            issue: member.issue.clone().ok(),
            is_named: member.is_named,
            rows: Vec::new(),
            candidates: if is_empty {
                criteria::candidates(&document.text)
            } else {
                Vec::new()
            },
            other_gaps: unread
                .map(ToString::to_string)
                .into_iter()
                .chain(member.gap.clone())
                .chain(no_criteria)
                .collect(),
            errors: match unread {
                Some(cause) if member.is_named => vec![format!("{label}: {cause}")],
                _ => Vec::new(),
            },
            done: moved
                .map(|now| format!("It has moved to {}.", now.label(home)))
                .into_iter()
                .collect(),
            reference,
            label,
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.rows.iter().filter(|row| row.status == status).count()
    }

    /// The closure guard.
    pub fn passes(&self) -> bool {
        !self.rows.is_empty()
            && self.count(Status::Pass) == self.rows.len()
            && self.other_gaps.is_empty()
    }

    pub fn overall(&self) -> Status {
        match self.count(Status::Pass) + self.count(Status::Partial) {
            _ if self.passes() => Status::Pass,
            0 => Status::Fail,
            _ => Status::Partial,
        }
    }

    pub fn gaps(&self) -> Vec<String> {
        self.other_gaps
            .iter()
            .cloned()
            .chain(
                self.rows
                    .iter()
                    .filter(|row| row.status != Status::Pass)
                    .map(Row::gap),
            )
            .collect()
    }
}

impl Row {
    fn new(
        label: String,
        criterion: String,
        status: Status,
        summary: impl Into<String>,
        item: Option<Item>,
    ) -> Self {
        Self {
            label,
            criterion,
            status,
            summary: summary.into(),
            evidence: Vec::new(),
            item,
            trial: None,
        }
    }

    fn is_ticked(&self) -> bool {
        self.item
            .as_ref()
            .is_some_and(|item| item.status == status::Status::Passed)
    }

    fn gap(&self) -> String {
        let ticked = if self.is_ticked() {
            ", although its box is ticked"
        } else {
            ""
        };
        format!(
            "{} is {}{ticked}: {}",
            self.label,
            self.status.name(),
            clip(&self.criterion, 120)
        )
    }

    pub fn is_to_tick(&self) -> bool {
        let has_box = self
            .item
            .as_ref()
            .is_some_and(|item| item.has_checkbox || !item.status_lines.is_empty());
        self.status == Status::Pass && !self.is_ticked() && has_box
    }

    fn of_entry(entry: Entry, status: Status, summary: &str) -> Self {
        let criterion = one_line(&plain(&entry.item.title));
        Self::new(
            entry.label().into(),
            criterion,
            status,
            summary,
            Some(entry.item.clone()),
        )
    }

    pub fn of_criterion(engine: &Engine, id: Id, gather: impl Fn(&Item) -> Evidence) -> Self {
        let entry = engine.suite.entry(id);
        let item = entry.item;
        if criteria::is_not_applicable(item) {
            return Self::of_entry(entry, Status::NotApplicable, "Struck through or deferred");
        }
        let trial = engine.run(id);
        let evidence = if trial.is_for_a_person() {
            gather(item)
        } else {
            Vec::new()
        };
        let (status, summary) = match (trial.verdict(), evidence.first()) {
            (Verdict::Pass, _) => (Status::Pass, what_ran(&trial)),
            (Verdict::Partial, _) => (
                Status::Partial,
                format!("{}; {}", what_ran(&trial), trial.reason),
            ),
            (Verdict::Manual, Some((kind, cited))) => (
                Status::Partial,
                format!("{kind}: {}. No check ran: {}", cited[0], trial.reason),
            ),
            (Verdict::Manual, None) => (
                Status::Fail,
                format!("No evidence found. No check ran: {}", trial.reason),
            ),
            _ if matches!(item.body, Body::Unreadable(_)) || !entry.runs() => {
                (Status::Fail, trial.reason.clone())
            }
            _ => (Status::Fail, postable_failure(&trial)),
        };
        Self {
            evidence,
            trial: Some(trial),
            ..Self::of_entry(entry, status, &one_line(&summary))
        }
    }

    /// `result` is absent for a child that is not finished: one of the parent's own ancestors, or
    /// any child offline.
    pub fn of_child(
        child: &Child,
        result: Option<&Verification>,
        parent: &Reference,
        family: &Family,
    ) -> Self {
        let fetched = family
            .members
            .iter()
            .find(|member| member.reference == child.reference)
            .map(|member| &member.issue);
        let is_merged = match fetched {
            Some(Err(Error::PullRequest { is_merged })) => Some(*is_merged),
            _ => None,
        };
        let (status, summary) = match result {
            _ if is_merged == Some(true) => (Status::Pass, "It is merged".into()),
            _ if is_merged == Some(false) => (Status::Fail, "It is not merged".into()),
            None if fetched.is_some() => (
                Status::Fail,
                "It leads back to this issue: a cycle cannot pass".into(),
            ),
            None => (Status::Fail, "It cannot be read offline".into()),
            Some(result) if result.issue.is_none() => (
                Status::Fail,
                format!("It cannot be read: {}", result.other_gaps.concat()),
            ),
            Some(result) if result.rows.is_empty() => {
                (Status::Fail, "It states no criteria".into())
            }
            Some(result) => (
                result.overall(),
                format!(
                    "{} of {} passed",
                    result.count(Status::Pass),
                    result.rows.len()
                ),
            ),
        };
        // Another repository may be private, so not even a title is quoted from it.
        let title = result
            .and_then(|result| result.issue.as_ref())
            .filter(|issue| {
                issue
                    .reference
                    .as_ref()
                    .is_some_and(|now| now.is_in(&parent.repository))
            });
        let kind = match is_merged {
            Some(_) => "Pull request",
            None => "Sub-issue",
        };
        let criterion = format!(
            "{kind}{}",
            title
                .map(|issue| format!(": {}", one_line(&issue.title)))
                .unwrap_or_default()
        );
        Self::new(
            child.reference.label(&parent.repository),
            criterion,
            status,
            summary,
            child.item.clone(),
        )
    }
}

fn what_ran(trial: &Trial) -> String {
    format!(
        "Ran {}: {}",
        trial.command.as_deref().unwrap_or("its check"),
        trial.checked.join("; ")
    )
}

/// Says what was expected. Of what was seen, it says only numbers and our own fixed messages.
fn postable_failure(trial: &Trial) -> String {
    let Some(claim) = trial.false_claim else {
        return postable_fault(trial);
    };
    let detail = trial.diagnostic.clone().unwrap_or_default();
    let expected = detail.expected.unwrap_or_default();
    let actual = detail.actual.unwrap_or_default();
    match claim {
        ClaimKind::RustTests if !actual.is_empty() => format!("Its check failed: {actual}"),
        ClaimKind::Status | ClaimKind::ExitCode if actual.parse::<u16>().is_ok() => {
            format!("Expected that {expected}, and it is {actual}")
        }
        _ => format!("Expected that {expected}, which is false"),
    }
}

fn postable_fault(trial: &Trial) -> String {
    match trial.cause {
        FaultKind::UnmetPrerequisite => "A prerequisite is not satisfied".into(),
        cause if cause.has_fixed_message() => format!("Its check broke: {}", trial.reason),
        cause if cause.is_blocked() => "Its check is blocked; --verbose shows why".into(),
        _ => "Its check failed; --verbose shows why".into(),
    }
}
