//! The project as it was at the base, read from a scratch copy.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Error;
use super::repository::{Listing, Repository};
use crate::os;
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
        let mirror = mirror_in(workshop.path(), repository);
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

/// Makes the links below a folder of a copy that lead into the working tree lead into the copy.
pub fn confine_links(folder: &Path, mirror: &Mirror) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type()?);
        if kind.is_dir() {
            confine_links(&path, mirror)?;
        } else if kind.is_symlink() {
            let target = path.read_link()?;
            if target.starts_with(&mirror.original) {
                std::fs::remove_file(&path)?;
                os::link(&mirror.of(&target), &path)?;
            }
        }
    }
    Ok(())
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
