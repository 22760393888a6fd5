//! Which projects a hook judges. The agent may have gone into any folder, and made new ones.

use std::path::{Path, PathBuf};

use super::{Agent, Memory, Stop};
use crate::console;
use crate::gate::Base;
use crate::gate::repository::{Repository, has_repository};
use crate::project::survey::is_a_project;
use crate::spec::config::{Choice, FILES};
use crate::spec::sources::{self, DEFAULT_INCLUDE};

/// The project that an agent works on, the one that it would hide if it is new, and any for which
/// the agent has been sent back.
pub fn projects_for(stop: &Stop, agent: Agent, since: Option<&str>) -> Vec<PathBuf> {
    let folder = &stop.folder;
    let started_in = std::env::var_os(format!("{}_PROJECT_DIR", agent.name().to_uppercase()));
    let start = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let found = project_around(&start, agent)
        .or_else(|| project_around(Path::new(&started_in?), agent))
        .or_else(|| only_project_in(&start));
    // At the top, the gate can still find that every criterion was deleted.
    let top = start.ancestors().find(|folder| has_repository(folder));
    let own = Choice::default().folder(found.as_deref().or(top).unwrap_or(&start));
    let hidden = hidden_by(&own, agent, since);
    // A commit makes a new project old, and it then hides nothing.
    let unsettled = Memory::unsettled_projects(&own, &stop.session);
    let mut projects = vec![own];
    for other in hidden.into_iter().chain(unsettled) {
        if !projects.contains(&other) {
            projects.push(other);
        }
    }
    projects
}

/// A project at or above a folder, in the same repository. One that has the hook comes first.
pub fn project_around(start: &Path, agent: Agent) -> Option<PathBuf> {
    let mut way: Vec<&Path> = start.ancestors().collect();
    let top = way.iter().position(|folder| has_repository(folder));
    way.truncate(top.map_or(way.len(), |top| top + 1));
    way.retain(|folder| is_a_project(folder));
    let hooked = way.iter().find(|folder| has_hook(folder, agent));
    Some(hooked.or(way.first())?.to_path_buf())
}

fn has_hook(folder: &Path, agent: Agent) -> bool {
    let settings = std::fs::read_to_string(folder.join(agent.settings()));
    settings.is_ok_and(|text| agent.is_hooked_in(&text))
}

/// The folder of a repository's one configuration file, unless its top was a project until now.
pub fn only_project_in(start: &Path) -> Option<PathBuf> {
    let repository = Repository::around(start).ok()?;
    if was_a_project(&repository, "HEAD", &repository.top) {
        return None;
    }
    let mut folders = configured_folders(&repository);
    if folders.len() > 1 {
        console::eprintln!("warning: this repository has several projects; give the hook `--root`");
        return None;
    }
    folders.pop()
}

/// For a folder that was no project at the base: the one that the hook has judged until now.
fn hidden_by(folder: &Path, agent: Agent, since: Option<&str>) -> Option<PathBuf> {
    let repository = Repository::around(folder).ok()?;
    let base = Base::find(&repository, since).ok();
    let commit = base.and_then(|base| base.commit).unwrap_or("HEAD".into());
    let is_old = |own: &Path| was_a_project(&repository, &commit, own);
    if is_old(folder) || folder != repository.top && has_hook(folder, agent) {
        return None;
    }
    for above in folder.ancestors() {
        if above.starts_with(&repository.top) && is_a_project(above) && is_old(above) {
            return Some(above.to_owned());
        }
    }
    // Without the hook, the only project may have been an example or a fixture.
    let settings = repository.ask(&["show", &format!("{commit}:{}", agent.settings())]);
    if !settings.is_ok_and(|text| agent.is_hooked_in(&text)) {
        return None;
    }
    let mut folders = configured_folders(&repository);
    folders.retain(|own| is_a_project(own) && is_old(own));
    folders.pop().filter(|_| folders.is_empty())
}

fn was_a_project(repository: &Repository, commit: &str, folder: &Path) -> bool {
    let places = DEFAULT_INCLUDE.map(sources::base);
    let mut paths = Vec::new();
    for name in places.iter().map(String::as_str).chain(FILES) {
        paths.push(folder.join(name).to_string_lossy().into_owned());
    }
    let mut arguments = vec!["ls-tree", commit, "--"];
    arguments.extend(paths.iter().map(String::as_str));
    let found = repository.ask(&arguments);
    found.is_ok_and(|found| !found.is_empty())
}

/// Those that hold one of our own configuration files.
fn configured_folders(repository: &Repository) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in repository.list().map(|own| own.files).unwrap_or_default() {
        if FILES[..2].iter().any(|name| path.ends_with(name)) {
            folders.extend(repository.top.join(path).parent().map(Path::to_owned));
        }
    }
    folders
}
