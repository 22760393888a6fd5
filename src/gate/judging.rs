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
        let mut findings = self.comparison.findings.clone();
        let mut summary = self.comparison.notices.clone();
        for (id, trial) in &trials {
            match self.comparison.rebound.get(id).cloned() {
                Some(mut remark) if trial.is_open() && self.suite.entry(*id).reason().is_none() => {
                    remark.reason += &format!(
                        ", and it is now {}: {}",
                        trial.verdict().name(),
                        trial.reason
                    );
                    findings.push(Finding::new(Kind::Weakened, remark));
                }
                Some(remark) => summary.push(Notice {
                    kind: NoticeKind::Changed,
                    remark,
                }),
                None => {}
            }
        }
        for finding in &mut findings {
            finding.allowed = allows_weakening;
        }
        for (id, trial) in &trials {
            findings.extend(self.finding(self.suite.entry(*id), trial));
        }
        // Leaving a new criterion out of the run does not decide it.
        for id in self
            .comparison
            .fresh
            .iter()
            .filter(|id| self.selected.binary_search(id).is_err())
        {
            let entry = self.suite.entry(*id);
            if entry.is_open() && !entry.is_tagged_manual() {
                findings.push(undecided(
                    entry,
                    entry.plan.approach.name(),
                    &entry.reason().unwrap_or_default(),
                ));
            }
        }
        for proof in proofs
            .iter()
            .filter(|proof| proof.result == Before::AlreadyTrue)
        {
            findings.push(Finding::new(Kind::AlreadyTrue, proof.remark.clone()));
        }
        findings.sort_by_key(|finding| finding.kind);
        summary.sort_by_key(|notice| notice.kind);
        fold_rewordings(&mut summary, &mut findings);
        let secrets = &self.machine.secrets;
        redact(
            findings.iter_mut().map(|own| &mut own.remark),
            secrets,
            SHOWN,
        );
        redact(
            summary.iter_mut().map(|own| &mut own.remark),
            secrets,
            SHOWN,
        );
        redact(proofs.iter_mut().map(|own| &mut own.remark), secrets, SHOWN);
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
