//! Judges a change: the working tree against a git revision.

mod base;
mod bound;
mod caller;
mod comparison;
mod criterion;
pub mod demands;
mod error;
pub mod finding;
mod former_home;
pub mod hook;
mod identity;
mod judging;
mod matching;
mod mirror;
mod past;
mod prelude;
mod prove;
mod render;
pub mod repository;
mod settings;
mod weakening;
mod wording;

use std::sync::Arc;

pub use base::Base;
use comparison::Comparison;
use criterion::Criterion;
pub use error::Error;
use finding::{Proof, redact};
use past::Past;
use repository::{Listing, Repository};

use crate::project::survey::is_a_project;
use crate::run::secrets::printable;
use crate::run::store::Store;
use crate::run::{Engine, Id, Machine, Suite, Trial};
use crate::spec::config::FILES;
use crate::spec::sources;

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
    /// Whether the project lay in another folder at the base.
    has_moved: bool,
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
            has_moved: false,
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
            let is_own = repository.keeps(&listing, &machine.project().root.join(path));
            if !is_own {
                let warning = format!("git does not keep {path}, so it is run and not compared");
                change.warnings.push(printable(&warning));
            }
            is_versioned.push(is_own);
        }
        let mut new = Criterion::all(suite, machine);
        new.retain(|criterion| is_versioned[criterion.entry.id.file]);
        change.comparison = match &change.base.commit {
            None => Comparison::of_additions(&new),
            Some(commit) => {
                let past = Past::read(&repository, &listing, commit, machine)?;
                change.has_criteria |= past.suite.entries().next().is_some();
                change.has_moved = past.has_moved;
                change.warnings.extend(past.warning.clone());
                let mut comparison = Comparison::of(&past, machine, &new, &listing);
                redact(comparison.remarks(), &past.machine.secrets, usize::MAX);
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
