//! Scratch copies of the old and the new code, each ready to run criteria.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::Bench;
use crate::gate::Error;
use crate::gate::mirror::{confine_links, machine_in_copy, mirror_in, moved};
use crate::probe::process::Mirror;
use crate::project::build::Build;
use crate::run::{Machine, Settings};

/// What git ignores, and code cannot run without.
const DEPENDENCIES: [&str; 5] = ["node_modules", ".venv", "venv", "vendor", ".env"];

impl Bench<'_> {
    pub(super) fn mirror(&self, name: &str) -> std::io::Result<Mirror> {
        let folder = self.workshop.path().join(name);
        mirror_in(&folder, self.repository, &self.change.machine)
    }

    /// A copy of the working tree. It takes over the old code's build, to save building again.
    pub(super) fn control(&self, old: &Machine) -> Result<Arc<Machine>, Error> {
        let mirror = self.mirror("new")?;
        let target = &self.change.machine.settings.build.target;
        for path in &self.listing.files {
            let from = self.repository.top.join(path);
            if !from.starts_with(target) && from.symlink_metadata().is_ok() {
                copy(&from, &mirror.of(&from))?;
            }
        }
        let new = self.machine(&mirror)?;
        let _ = std::fs::rename(&old.settings.build.target, &new.settings.build.target);
        Ok(new)
    }

    /// Today's settings for a copy, with its own build and its own servers.
    pub(super) fn machine(&self, mirror: &Mirror) -> Result<Arc<Machine>, Error> {
        self.repository.lend_history(self.commit, &mirror.copy)?;
        for path in &self.listing.ignored {
            let from = self.repository.top.join(path);
            let to = mirror.of(&from);
            if DEPENDENCIES.iter().any(|name| path.ends_with(name)) && !to.exists() {
                copy(&from, &to)?;
            }
        }
        confine_links(&mirror.copy, mirror)?;
        let present = &self.change.machine.settings;
        let project = moved(&present.project, mirror);
        let home = mirror.of(&present.package);
        let mut build = Build::find(&home, &project.root);
        // Sharing a target folder would leave the old binaries in place of the new.
        build.target = mirror.of(&present.build.target);
        if !build.target.starts_with(&mirror.copy) {
            build.target = mirror.copy.join("target");
        }
        if let Some(workspace) = &mut build.workspace {
            workspace.target_directory.clone_from(&build.target);
            workspace.build_directory = None;
        }
        let target = build.target.to_string_lossy().into_owned();
        let mut settings = Settings::new(project, home, build)?;
        settings.variables = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
            .map(|name| (name.to_owned(), target.clone()))
            .into();
        settings.assume_prerequisites = present.assume_prerequisites;
        settings.deny_manual = false;
        settings.is_parallel = true;
        settings.base_url = None;
        let config = &mut settings.project.config;
        config.jobs = present.jobs();
        config.deployment.enabled = false;
        config.dev_server.reuse = false;
        if config.dev_server.command.is_empty() {
            config.dev_server.url.clear();
        }
        let mut machine = machine_in_copy(settings, &present.project.root)?;
        machine.learn_steps_of(&self.change.machine);
        machine.environment.mirror = Some(mirror.clone());
        Ok(Arc::new(machine))
    }
}

/// Keeps links and permissions. A file's date is new, so that cargo builds it again.
fn copy(from: &Path, to: &Path) -> Result<(), Error> {
    std::fs::create_dir_all(to.parent().unwrap_or(to))?;
    if !from.is_symlink() && from.is_file() {
        return Ok(std::fs::copy(from, to).map(drop)?);
    }
    let (from, to): (PathBuf, PathBuf) = (from.iter().collect(), to.iter().collect());
    let output = Command::new("cp").arg("-RP").args([from, to]).output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr).into_owned();
        return Err(std::io::Error::other(cause).into());
    }
    Ok(())
}
