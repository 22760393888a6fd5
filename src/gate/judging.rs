//! The comparison and the verdicts together, as findings.

use std::collections::HashMap;

use super::finding::{Before, Finding, Judgement, Kind, Notice, NoticeKind, Proof, Remark, redact};
use super::{Change, criterion};
use crate::report::{Report, VERSION, text};
use crate::run::{Entry, Id, Trial};

/// How many characters of a criterion are shown as its before or its after.
const SHOWN: usize = 2_000;

impl Change {
    /// `trials` may be only some of those that are selected.
    pub fn judge(
        &self,
        trials: Vec<(Id, Trial)>,
        mut proofs: Vec<Proof>,
        allows_weakening: bool,
    ) -> Judgement {
        let (mut findings, mut summary) = self.weakenings_and_notices(&trials);
        for (id, trial) in &trials {
            if let Some(finding) = self.unreached_checks(*id, trial) {
                summary.retain(|own| {
                    own.kind != NoticeKind::Reworded || own.remark.name != trial.name
                });
                findings.push(finding);
            }
        }
        for finding in &mut findings {
            finding.allowed = allows_weakening;
        }
        for (id, trial) in &trials {
            findings.extend(self.finding(self.suite.entry(*id), trial));
        }
        findings.extend(self.undecided_and_left_out());
        for proof in &proofs {
            if proof.result == Before::AlreadyTrue {
                findings.push(Finding::new(Kind::AlreadyTrue, proof.remark.clone()));
            }
        }
        findings.sort_by_key(|finding| finding.kind);
        summary.sort_by_key(|notice| notice.kind);
        fold_rewordings(&mut summary, &mut findings);
        let mut remarks: Vec<&mut Remark> =
            findings.iter_mut().map(|own| &mut own.remark).collect();
        remarks.extend(summary.iter_mut().map(|own| &mut own.remark));
        remarks.extend(proofs.iter_mut().map(|own| &mut own.remark));
        redact(remarks.into_iter(), &self.machine.secrets, SHOWN);
        let trials = trials.into_iter().map(|(_, trial)| trial).collect();
        let report = Report::new(&self.machine.project().root, trials);
        Judgement {
            version: VERSION,
            since: self.base.clone(),
            passed: findings.iter().all(|finding| finding.allowed),
            findings,
            summary,
            proofs,
            warnings: self.warnings.clone(),
            tally: text::tally(&report),
            prefix: report.prefix,
        }
    }

    fn weakenings_and_notices(&self, trials: &[(Id, Trial)]) -> (Vec<Finding>, Vec<Notice>) {
        let mut findings = self.comparison.findings.clone();
        let mut notices = self.comparison.notices.clone();
        for (id, trial) in trials {
            let entry = self.suite.entry(*id);
            // Its plan counted on a test of a suite, and the run found none.
            let lacks_its_test = trial.is_open() && entry.reason().is_none();
            let kind = NoticeKind::Changed;
            if lacks_its_test && self.comparison.named_in_a_suite.contains(id) {
                let reason = format!(
                    "a suite's source names it, and it is left open: {}",
                    trial.reason
                );
                let remark = Remark::on(entry, reason);
                notices.push(Notice { kind, remark });
            }
            let Some(mut remark) = self.comparison.rebound.get(id).cloned() else {
                continue;
            };
            if lacks_its_test {
                let verdict = trial.verdict().name();
                remark.reason += &format!(", and it is now {verdict}: {}", trial.reason);
                findings.push(Finding::new(Kind::Weakened, remark));
            } else {
                notices.push(Notice { kind, remark });
            }
        }
        (findings, notices)
    }

    /// A guess that is put before a check makes the trial `partial`, whatever that would say.
    fn unreached_checks(&self, id: Id, trial: &Trial) -> Option<Finding> {
        let is_undecided = trial.is_open() && self.comparison.fresh.contains(&id);
        let (checks, remark) = self.comparison.inserted.get(&id)?;
        if is_undecided || !trial.is_for_a_person() || !checks.contains(&trial.stopped_at?) {
            return None;
        }
        let mut remark = remark.clone();
        remark.reason += &format!(" ({})", trial.reason);
        Some(Finding::new(Kind::Weakened, remark))
    }

    /// Leaving a new criterion out of the run does not decide it.
    fn undecided_and_left_out(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for id in &self.comparison.fresh {
            let entry = self.suite.entry(*id);
            let is_left_out = self.selected.binary_search(id).is_err();
            if is_left_out && entry.is_open() && !entry.is_tagged_manual() {
                let reason = entry.reason().unwrap_or_default();
                findings.push(undecided(entry, entry.plan.approach.name(), &reason));
            }
        }
        findings
    }

    fn finding(&self, entry: Entry, trial: &Trial) -> Option<Finding> {
        if trial.verdict().is_red() {
            let mut trial = Box::new(trial.clone());
            // It lies in a scratch folder.
            trial.screenshot = None;
            let remark = Remark::on(entry, &trial.reason);
            return Some(Finding {
                trial: Some(trial),
                ..Finding::new(Kind::Red, remark)
            });
        }
        if trial.is_open() && self.comparison.fresh.contains(&entry.id) && !entry.is_tagged_manual()
        {
            return Some(undecided(entry, trial.verdict().name(), &trial.reason));
        }
        None
    }
}

fn undecided(entry: Entry, verdict: &str, why: &str) -> Finding {
    let remark = Remark::on(
        entry,
        format!("it is new or reworded, and {verdict}: {why}"),
    );
    let source = criterion::source(entry.document, entry.item);
    Finding::new(Kind::Undecided, remark.showing(None, Some(source)))
}

/// A criterion that is undecided shows its old wording there, and not a second time for review.
fn fold_rewordings(summary: &mut Vec<Notice>, findings: &mut [Finding]) {
    let mut undecided = HashMap::new();
    for finding in findings
        .iter_mut()
        .filter(|own| own.kind == Kind::Undecided)
    {
        undecided.insert(finding.remark.name.clone(), &mut finding.remark);
    }
    summary.retain_mut(|notice| match undecided.get_mut(&notice.remark.name) {
        Some(remark) if notice.kind == NoticeKind::Reworded => {
            remark.before = notice.remark.before.take();
            false
        }
        _ => true,
    });
}
