//! The project as it was at the base, read from a scratch copy.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Error;
use super::mirror::{confine_links, machine_in_copy, mirror_in, moved};
use super::repository::{Listing, Repository};
use crate::probe::process::Mirror;
use crate::probe::reaper::Workshop;
use crate::project::build::Build;
use crate::project::survey::is_a_project;
use crate::run::{Machine, Settings, Suite};
use crate::spec::config::{Choice, ConfigError, FILES, Project};
use crate::spec::sources;

pub struct Past {
    pub machine: Machine,
    pub suite: Suite,
    pub mirror: Mirror,
    /// The files that were no sources then, and are today.
    pub adopted: HashSet<String>,
    pub warning: Option<String>,
    _workshop: Workshop,
}

/// Why the past is read with today's configuration.
#[derive(Debug, thiserror::Error)]
enum StandIn {
    #[error("the project's folder is new, so every criterion is")]
    NewFolder,
    #[error("git does not keep the configuration, so today's stands in")]
    Unversioned,
    #[error("the old configuration cannot be read, so today's stands in: {0}")]
    Unreadable(ConfigError),
}

impl Past {
    pub fn read(
        repository: &Repository,
        listing: &Listing,
        commit: &str,
        present: &Arc<Machine>,
    ) -> Result<Self, Error> {
        let workshop = Workshop::new()?;
        let mirror = mirror_in(workshop.path(), repository, present)?;
        repository.export(commit, &mirror.copy)?;
        confine_links(&mirror.copy, &mirror)?;
        let mut home = mirror.of(&present.settings.package);
        if !home.exists() {
            home = former_home(repository, commit, &mirror)?.unwrap_or(home);
        }
        let file = present.settings.config_file();
        let is_versioned = !file.exists()
            || repository.keeps(listing, &file)
            || FILES.iter().any(|name| home.join(name).exists());
        let project = if !home.exists() {
            Err(StandIn::NewFolder)
        } else if is_versioned {
            old_project(&present.settings, &home, &mirror).map_err(StandIn::Unreadable)
        } else {
            Err(StandIn::Unversioned)
        };
        let warning = project.as_ref().err().map(StandIn::to_string);
        let project = project.unwrap_or_else(|_| moved(present.project(), &mirror));
        let build = Build::find(&home, &project.root);
        let settings = Settings::new(project, home, build)?;
        let mut machine = machine_in_copy(settings, &present.project().root)?;
        machine.present = Some(Arc::clone(present));
        let mut files = sources::find(machine.project())?;
        let known: HashSet<String> = files.iter().map(|file| file.path.clone()).collect();
        let mut adopted = sources::find(present.project())?;
        adopted.retain(|file| {
            !known.contains(&file.path) && machine.project().root.join(&file.path).exists()
        });
        files.extend(adopted.iter().cloned());
        Ok(Self {
            suite: Suite::load(&machine, &files),
            adopted: adopted.into_iter().map(|file| file.path).collect(),
            warning: warning.map(|words| machine.secrets.safe(&words, 500)),
            machine,
            mirror,
            _workshop: workshop,
        })
    }
}

/// For a project whose folder has moved: the one project of the base that is gone.
fn former_home(
    repository: &Repository,
    commit: &str,
    mirror: &Mirror,
) -> Result<Option<PathBuf>, Error> {
    let mut homes = BTreeSet::new();
    for path in repository.touched_since(commit)? {
        let gone = Path::new(&path)
            .ancestors()
            .filter(|own| !is_a_project(&mirror.original.join(own)));
        homes.extend(
            gone.map(|own| mirror.copy.iter().chain(own).collect::<PathBuf>())
                .filter(|own| is_a_project(own)),
        );
    }
    Ok(homes.pop_first().filter(|_| homes.is_empty()))
}

/// A file or a profile that was not there yet is left out of the choice.
fn old_project(settings: &Settings, home: &Path, mirror: &Mirror) -> Result<Project, ConfigError> {
    let own = &settings.choice;
    let file = own.file.as_ref().map(|file| home.join(mirror.of(file)));
    let mut choice = Choice {
        root: own.root.as_ref().map(|root| mirror.of(root)),
        file: file.filter(|file| file.exists()),
        profile: own.profile.clone(),
    };
    let mut project = Project::open(home, &choice).or_else(|_| {
        choice.profile = None;
        Project::open(home, &choice)
    })?;
    // An absolute `root` names the working tree itself.
    project.root = mirror.of(&project.root);
    Ok(project)
}
