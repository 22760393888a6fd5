//! The project as it was at the base, read from a scratch copy.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::mirror::{confine_links, machine_in_copy, mirror_in, moved};
use super::repository::{Listing, Repository};
use super::{Error, former_home};
use crate::probe::process::Mirror;
use crate::probe::reaper::Workshop;
use crate::project::build::Build;
use crate::project::survey::is_a_project;
use crate::run::{Machine, Settings, Suite};
use crate::spec::config::{Choice, ConfigError, FILES, Project};
use crate::spec::sources::{self, SourceFile};

pub struct Past {
    pub machine: Machine,
    pub suite: Suite,
    pub mirror: Mirror,
    /// The files that were no sources then, and are today.
    pub adopted: HashSet<String>,
    /// Whether the project lay in another folder.
    pub has_moved: bool,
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
        let todays = sources::find(present.project())?;
        for folder in repository.export(commit, &mirror.copy)? {
            let mut paths = todays
                .iter()
                .map(|own| present.project().root.join(&own.path));
            if paths.any(|path| path.starts_with(&folder)) {
                return Err(Error::SubmoduleBase(folder));
            }
        }
        confine_links(&mirror.copy, &mirror)?;
        let mut home = mirror.of(&present.settings.package);
        if !home.exists() || is_a_project(&present.settings.package) && !is_a_project(&home) {
            let former =
                former_home::find(repository, commit, &mirror, &present.settings, &todays)?;
            home = former.unwrap_or(home);
        }
        let has_moved = home != mirror.of(&present.settings.package);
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
        let mut files = old_sources(machine.project(), &mirror)?;
        machine.learn_steps(&copies(&files, &mirror));
        let known: HashSet<String> = files.iter().map(|file| file.path.clone()).collect();
        let root = &machine.project().root;
        let mut adopted = todays;
        adopted.retain(|file| {
            !known.contains(&file.path) && root.join(in_copy(&file.path, &mirror)).exists()
        });
        files.extend(adopted.iter().cloned());
        Ok(Self {
            suite: load(&machine, files, &mirror),
            adopted: adopted.into_iter().map(|file| file.path).collect(),
            has_moved,
            warning: warning.map(|words| machine.secrets.safe(&words, 500)),
            machine,
            mirror,
            _workshop: workshop,
        })
    }
}

/// Its files under the names that they have in the working tree, where an absolute pattern leads.
fn old_sources(project: &Project, mirror: &Mirror) -> Result<Vec<SourceFile>, Error> {
    let mut config = project.config.clone();
    for pattern in config.include.iter_mut().chain(&mut config.exclude) {
        *pattern = in_copy(pattern, mirror);
    }
    let root = project.root.clone();
    let mut files = sources::find(&Project { root, config })?;
    for file in &mut files {
        if let Ok(inside) = Path::new(&file.path).strip_prefix(&mirror.copy) {
            *file = SourceFile::new(mirror.original.join(inside).to_string_lossy().into_owned());
        }
    }
    Ok(files)
}

/// Reads the files from the copy, even those that are named by an absolute path.
fn load(machine: &Machine, files: Vec<SourceFile>, mirror: &Mirror) -> Suite {
    let mut suite = Suite::load(machine, &copies(&files, mirror));
    for (loaded, file) in suite.files.iter_mut().zip(files) {
        loaded.document.path = file.path;
    }
    suite
}

fn copies(files: &[SourceFile], mirror: &Mirror) -> Vec<SourceFile> {
    let mut copies = files.to_vec();
    for file in &mut copies {
        file.path = in_copy(&file.path, mirror);
    }
    copies
}

fn in_copy(path: &str, mirror: &Mirror) -> String {
    mirror.of(Path::new(path)).to_string_lossy().into_owned()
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
