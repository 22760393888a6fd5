//! Judges a change: the working tree against a git revision.

mod base;
mod bound;
mod comparison;
mod criterion;
pub mod demands;
mod error;
pub mod finding;
pub mod hook;
mod matching;
mod past;
mod prove;
pub mod render;
pub mod repository;
mod settings;
mod weakening;
mod wording;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

pub use base::Base;
use comparison::Comparison;
use criterion::Criterion;
pub use error::Error;
use finding::{Before, Finding, Judgement, Kind, Notice, NoticeKind, Proof, Remark};
use past::Past;
use repository::{Listing, Repository};

use crate::project::survey::is_a_project;
use crate::report::{Report, VERSION, text};
use crate::run::secrets::{Secrets, printable};
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Suite, Trial};
use crate::spec::config::FILES;
use crate::spec::sources;

/// How many characters of a criterion are shown as its before or its after.
const SHOWN: usize = 2_000;

/// A change that has been compared, and whose trials have still to be run.
pub struct Change {
    pub machine: Arc<Machine>,
    pub suite: Suite,
    pub base: Base,
    /// Those that the tags select.
    pub selected: Vec<Id>,
    /// Whether there are criteria now, or were any at the base.
    pub has_criteria: bool,
    /// The working tree from before any trial ran.
    tree: Option<(Repository, Listing)>,
    comparison: Comparison,
    warnings: Vec<String>,
}

impl Change {
    /// A change in which nothing is new, so that only red trials are found.
    pub fn alone(machine: Arc<Machine>, base: Base) -> Result<Self, Error> {
        let suite = Suite::load(&machine, &sources::find(machine.project())?);
        let entries = suite.entries();
        let selected = entries.filter(|entry| machine.settings.tags.select(entry.item));
        let selected = selected.map(|entry| entry.id).collect();
        let has_criteria = suite.entries().next().is_some();
        Ok(Self {
            has_criteria,
            selected,
            machine,
            suite,
            base,
            tree: None,
            comparison: Comparison::default(),
            warnings: Vec::new(),
        })
    }

    pub fn since(machine: Arc<Machine>, repository: Repository, base: Base) -> Result<Self, Error> {
        let mut change = Self::alone(machine, base)?;

        if !change.has_criteria && !may_have_lost_criteria(&change, &repository)? {
            return Ok(change);
        }
        let listing = repository.list()?;
        let (machine, suite) = (&change.machine, &change.suite);
        let mut is_versioned = Vec::new();
        for file in &suite.files {
            let path = &file.document.path;
            let is_own = is_in(&repository, &listing, &machine.project().root.join(path));
            if !is_own {
                let warning = format!("git does not keep {path}, so it is run and not compared");
                change.warnings.push(printable(&warning));
            }
            is_versioned.push(is_own);
        }
        let entries = suite.entries().filter(|entry| is_versioned[entry.id.file]);
        let new: Vec<Criterion> = entries
            .map(|entry| Criterion::new(entry, machine))
            .collect();
        change.comparison = match &change.base.commit {
            None => Comparison::of_additions(&new),
            Some(commit) => {
                let past = Past::read(&repository, commit, machine)?;
                change.has_criteria |= past.suite.entries().next().is_some();
                change.warnings.extend(past.warning());
                let mut comparison = Comparison::of(&past, machine, &new, &listing);
                let findings = comparison.findings.iter_mut().map(|own| &mut own.remark);
                let notices = comparison.notices.iter_mut().map(|own| &mut own.remark);
                redact(findings.chain(notices), &past.machine.secrets, usize::MAX);
                comparison
            }
        };
        change.tree = Some((repository, listing));
        Ok(change)
    }

    pub fn engine(&self) -> Engine {
        let (machine, suite) = (Arc::clone(&self.machine), self.suite.clone());
        Engine::new(machine, suite, self.selected.clone(), Store::default())
    }

    /// Runs the new and reworded criteria on the old code. `trials` are those of today.
    pub fn prove(&self, trials: &[(Id, Trial)]) -> Result<Vec<Proof>, Error> {
        let fresh = trials
            .iter()
            .filter(|(id, _)| self.comparison.fresh.contains(id));
        prove::all(self, &fresh.collect::<Vec<_>>())
    }

    /// `trials` may be only some of those that are selected.
    pub fn judge(
        &self,
        trials: Vec<(Id, Trial)>,
        mut proofs: Vec<Proof>,
        allows_weakening: bool,
    ) -> Judgement {
        let mut findings = self.comparison.findings.clone();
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
        let mut summary = self.comparison.notices.clone();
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

/// Saves making a copy of a repository that has nothing to do with us.
fn may_have_lost_criteria(change: &Change, repository: &Repository) -> Result<bool, Error> {
    let Some(commit) = &change.base.commit else {
        return Ok(false);
    };
    let is_ours =
        |path: &String| sources::is_markdown(path) || FILES.iter().any(|name| path.ends_with(name));
    Ok(is_a_project(&change.machine.settings.package)
        || repository.touched_since(commit)?.iter().any(is_ours))
}

fn is_in(repository: &Repository, listing: &Listing, path: &Path) -> bool {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let inside = real.strip_prefix(&repository.top);
    inside.is_ok_and(|inside| !listing.ignores(inside))
}

fn redact<'a>(remarks: impl Iterator<Item = &'a mut Remark>, secrets: &Secrets, limit: usize) {
    for remark in remarks {
        remark.name = printable(&remark.name);
        remark.file = printable(&remark.file);
        let sides = remark.before.iter_mut().chain(&mut remark.after);
        for text in sides.chain([&mut remark.reason]) {
            *text = secrets.safe(text, limit);
        }
    }
}
