//! The project as it was at the base, read from a scratch copy.

use std::path::Path;
use std::sync::Arc;

use super::Error;
use super::repository::Repository;
use crate::probe::process::Mirror;
use crate::probe::reaper::Workshop;
use crate::project::build::Build;
use crate::run::{Machine, Settings, Suite};
use crate::spec::config::{Choice, ConfigError, Project};
use crate::spec::sources;

pub struct Past {
    pub machine: Machine,
    pub suite: Suite,
    pub mirror: Mirror,
    /// Why it was read with today's configuration, if it was.
    lack: Option<ConfigError>,
    _workshop: Workshop,
}

impl Past {
    pub fn read(
        repository: &Repository,
        commit: &str,
        present: &Arc<Machine>,
    ) -> Result<Self, Error> {
        let workshop = Workshop::new()?;
        let mirror = mirror_in(workshop.path(), repository);
        repository.export(commit, &mirror.copy)?;
        let (project, lack) = match old_project(&present.settings, &mirror) {
            Ok(project) => (project, None),
            Err(cause) => (moved(present.project(), &mirror), Some(cause)),
        };
        let home = mirror.of(&present.settings.package);
        let build = Build::find(&home, &project.root);
        let settings = Settings::new(project, home, build)?;
        let mut machine = machine_in_copy(settings, &present.project().root)?;
        machine.present = Some(Arc::clone(present));
        let suite = Suite::load(&machine, &sources::find(machine.project())?);
        Ok(Self {
            machine,
            suite,
            mirror,
            lack,
            _workshop: workshop,
        })
    }

    pub fn warning(&self) -> Option<String> {
        if !self.machine.project().root.exists() {
            return Some("the project's folder is new, so every criterion is".into());
        }
        let cause = self
            .machine
            .secrets
            .safe(&self.lack.as_ref()?.to_string(), 500);
        Some(format!(
            "the old configuration cannot be read, so today's stands in: {cause}"
        ))
    }
}

/// The copy keeps the name of the repository's folder, which some tools go by.
pub fn mirror_in(folder: &Path, repository: &Repository) -> Mirror {
    let name = repository.top.file_name().unwrap_or("project".as_ref());
    Mirror {
        original: repository.top.clone(),
        copy: folder.join(name),
    }
}

/// Today's configuration, for the same root in a copy.
pub fn moved(project: &Project, mirror: &Mirror) -> Project {
    Project {
        root: mirror.of(&project.root),
        config: project.config.clone(),
    }
}

/// A file or a profile that was not there yet is left out of the choice.
fn old_project(settings: &Settings, mirror: &Mirror) -> Result<Project, ConfigError> {
    let home = mirror.of(&settings.package);
    let own = &settings.choice;
    let file = own.file.as_ref().map(|file| home.join(mirror.of(file)));
    let mut choice = Choice {
        root: own.root.as_ref().map(|root| mirror.of(root)),
        file: file.filter(|file| file.exists()),
        profile: own.profile.clone(),
    };
    let mut project = Project::open(&home, &choice).or_else(|_| {
        choice.profile = None;
        Project::open(&home, &choice)
    })?;
    // A configuration outside the repository names the working tree itself.
    project.root = mirror.of(&project.root);
    Ok(project)
}

/// git often ignores an `envFile`, so a copy that lacks one reads the working tree's.
pub fn machine_in_copy(mut settings: Settings, present: &Path) -> Result<Machine, Error> {
    let Project { root, config } = &mut settings.project;
    let written = std::mem::take(&mut config.env_file);
    for file in &written {
        let mut places = [root.join(file), present.join(file)].into_iter();
        let found = places.find(|path| path.exists());
        config
            .env_file
            .extend(found.map(|path| path.to_string_lossy().into_owned()));
    }
    let mut machine = Machine::new(settings)?;
    machine.settings.project.config.env_file = written;
    Ok(machine)
}
