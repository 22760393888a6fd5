//! What a scratch copy of a repository needs to stand in for the working tree.

use std::io;
use std::path::Path;

use super::Error;
use super::repository::Repository;
use crate::os;
use crate::probe::process::Mirror;
use crate::run::{Machine, Settings};
use crate::spec::config::Project;

/// The place for a copy in `folder`. It keeps the repository's path below that, and links stand for
/// the folders around it as far up as cargo's path dependencies lead.
pub fn mirror_in(folder: &Path, repository: &Repository, present: &Machine) -> io::Result<Mirror> {
    let in_folder = |path: &Path| folder.iter().chain(path.iter().skip(1)).collect();
    let mirror = Mirror {
        original: repository.top.clone(),
        copy: in_folder(&repository.top),
    };
    std::fs::create_dir_all(&mirror.copy)?;
    let workspace = present.settings.build.workspace.iter();
    let used: Vec<&Path> = workspace
        .flat_map(|own| own.members())
        .flat_map(|own| own.used_folders())
        .collect();
    for (inner, outer) in repository
        .top
        .ancestors()
        .zip(repository.top.ancestors().skip(1))
    {
        if used.iter().all(|path| path.starts_with(inner)) {
            break;
        }
        for entry in outer.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path != inner {
                os::link(&path, &in_folder(&path))?;
            }
        }
    }
    Ok(mirror)
}

/// Today's configuration, for the same root in a copy.
pub fn moved(project: &Project, mirror: &Mirror) -> Project {
    Project {
        root: mirror.of(&project.root),
        config: project.config.clone(),
    }
}

/// Makes the links below a folder of a copy that lead into the working tree lead into the copy.
pub fn confine_links(folder: &Path, mirror: &Mirror) -> io::Result<()> {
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
