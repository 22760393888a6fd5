//! Which package gets the harness, and whose configuration it uses.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Error;
use super::manifest::Manifest;
use super::top::{self, Top};
use crate::project::survey::{is_a_project, own_configuration};
use crate::project::workspace::{Member, Workspace, path_between};
use crate::spec::config::Project;

pub struct Target {
    pub manifest: Manifest,
    /// The folder of its configuration: its own, or the workspace's.
    pub home: PathBuf,
    /// Absent if cargo cannot read the workspace.
    pub top: Option<Top>,
    /// Whether the package is still to be made a member.
    pub joins: bool,
    pub remark: Option<String>,
}

impl Target {
    pub fn find(start: &Path, package: Option<&str>) -> Result<Self, Error> {
        let own = Manifest::nearest(start)?;
        let is_meant = !own.is_virtual() && package.is_none_or(|name| name == own.name);
        let top = match workspace(&own.folder) {
            Ok(workspace) => Top::read(workspace)?,
            Err(_) if is_meant => return Ok(Self::new(own, None)),
            Err(error) => return Err(error),
        };
        match package {
            Some(_) if is_meant => Self::in_member(own, top),
            Some(name) => Self::in_member(named(&top.workspace, name)?, top),
            None if is_meant => Self::in_package(own, top),
            None => Self::at_top(top),
        }
    }

    fn new(manifest: Manifest, top: Option<Top>) -> Self {
        let shared = top.as_ref().filter(|top| is_shared(&manifest, top));
        Self {
            home: shared.map_or(&manifest.folder, Top::folder).clone(),
            manifest,
            top,
            joins: false,
            remark: None,
        }
    }

    /// A member takes the configuration at the top, if no other runs its criteria yet.
    fn in_member(member: Manifest, top: Top) -> Result<Self, Error> {
        let is_free = own_configuration(top.folder()).is_some() && serving(&top)?.is_none();
        let home = Some(top.folder().clone()).filter(|_| is_free && !is_a_project(&member.folder));
        let target = Self::new(member, Some(top));
        Ok(Self {
            home: home.unwrap_or(target.home),
            ..target
        })
    }

    fn in_package(own: Manifest, top: Top) -> Result<Self, Error> {
        if own.is_wired() || is_a_project(&own.folder) || !top.manifest.is_virtual() {
            return Ok(Self::new(own, Some(top)));
        }
        let Some(serving) = serving(&top)? else {
            return Self::in_member(own, top);
        };
        let remark = format!(
            "{} serves the whole workspace. To give {name} criteria of its own: \
             mdaccept init -p {name}",
            serving.name,
            name = own.name
        );
        Ok(Self {
            remark: Some(remark),
            ..Self::new(serving, Some(top))
        })
    }

    fn at_top(top: Top) -> Result<Self, Error> {
        if let Some(serving) = serving(&top)? {
            return Ok(Self::new(serving, Some(top)));
        }
        if let [only] = top.workspace.members() {
            let only = read(only)?;
            if only.is_wired() {
                return Ok(Self::new(only, Some(top)));
            }
        }
        Ok(Self {
            manifest: top.new_member()?,
            home: top.folder().clone(),
            top: Some(top),
            joins: true,
            remark: None,
        })
    }

    /// The root of the git repository, or else of the workspace.
    pub fn repository(&self) -> &Path {
        let top = self.top.as_ref().map_or(&self.home, Top::folder);
        let mut folders = top.ancestors();
        folders.find(|own| own.join(".git").exists()).unwrap_or(top)
    }

    /// The workspace's configuration, if one in `home` hides it.
    pub fn hidden_configuration(&self) -> Option<String> {
        let top = self.top.as_ref()?.folder();
        let name = own_configuration(top).filter(|_| *top != self.home)?;
        Some(path_between(&self.home, &top.join(name)))
    }
}

/// Whether a member has a harness that takes the configuration at the top.
fn is_shared(member: &Manifest, top: &Top) -> bool {
    member.is_wired()
        && !is_a_project(&member.folder)
        && (own_configuration(top.folder()).is_some() || top::NAMES.contains(&member.name.as_str()))
}

/// The member that runs the criteria at the top.
fn serving(top: &Top) -> Result<Option<Manifest>, Error> {
    for member in top.workspace.members() {
        let member = read(member)?;
        let has_top_as_root =
            || Project::load(&member.folder, None).is_ok_and(|own| own.root == *top.folder());
        if is_shared(&member, top) || member.is_wired() && has_top_as_root() {
            return Ok(Some(member));
        }
    }
    Ok(None)
}

fn named(workspace: &Workspace, name: &str) -> Result<Manifest, Error> {
    let members = workspace.members();
    match members.iter().find(|member| member.name == name) {
        Some(member) => read(member),
        None => Err(Error::NoMemberChosen {
            members: members.iter().map(|member| member.name.clone()).collect(),
        }),
    }
}

fn read(member: &Member) -> Result<Manifest, Error> {
    Manifest::nearest(member.folder())
}

fn workspace(folder: &Path) -> Result<Workspace, Error> {
    let done = Command::new("cargo")
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .current_dir(folder)
        .output()
        .map_err(Error::Cargo)?;
    serde_json::from_slice(&done.stdout).map_err(|_| Error::Workspace {
        stderr: String::from_utf8_lossy(&done.stderr).into_owned(),
    })
}
