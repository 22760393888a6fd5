//! The build at hand: where its binaries are, and how each is brought up to date.

mod named;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use named::Binary;
use serde_json::Value;

use super::workspace::{self, Member, Target, Workspace, modified};
use crate::probe::Fault;
use crate::probe::process::{self, Environment};

/// A first build can take far longer than any check.
const LONGEST_BUILD: Duration = Duration::from_secs(3_600);

pub struct Build {
    pub workspace: Option<Workspace>,
    /// cargo's target folder.
    pub target: PathBuf,
    /// The platform, if cargo was given one.
    pub triple: Option<String>,
    /// The name of the profile's folder, such as `debug`.
    pub profile: String,
    /// The package whose tests are running, and whose binaries cargo has therefore just built.
    pub tested: Option<String>,
    pub archive: Option<Archive>,
}

/// A nextest archive, in which nothing can be built.
pub struct Archive {
    /// Stands for the target folder, and does not outlast the run.
    pub folder: PathBuf,
    /// The binaries that cargo built for it.
    pub binaries: Vec<String>,
}

impl Build {
    /// The debug build of the workspace of `package`, or else of `root`.
    pub fn find(package: &Path, root: &Path) -> Self {
        let mut workspace = Workspace::of(package);
        if workspace.is_none() && root != package {
            workspace = Workspace::of(root);
        }
        let target = match &workspace {
            Some(workspace) => workspace.target_directory.clone(),
            None => root.join(
                std::env::var_os("CARGO_TARGET_DIR")
                    .filter(|folder| !folder.is_empty())
                    .unwrap_or("target".into()),
            ),
        };
        Self {
            workspace,
            target,
            triple: None,
            profile: "debug".into(),
            tested: None,
            archive: None,
        }
    }

    /// The folder that comes first on `PATH`.
    pub fn binaries(&self) -> PathBuf {
        let target = self
            .archive
            .as_ref()
            .map_or(&self.target, |archive| &archive.folder);
        target
            .join(self.triple.as_deref().unwrap_or_default())
            .join(&self.profile)
    }

    pub fn makes(&self, program: &str) -> bool {
        self.target_of("bin", program).is_some() || self.binaries().join(program).is_file()
    }

    fn target_of(&self, kind: &str, name: &str) -> Option<(&Member, &Target)> {
        let namesakes = self
            .workspace
            .as_ref()?
            .targets(kind)
            .filter(|(_, target)| target.name == name);
        namesakes.max_by_key(|(member, _)| self.tested.as_ref() == Some(&member.name))
    }

    /// Brings a binary up to date. Returns its path, if `PATH` should find it.
    pub fn refresh(
        &self,
        binary: &Binary,
        environment: &Environment,
        cargo_args: &[String],
    ) -> Result<Option<PathBuf>, Fault> {
        let (name, kind, profile) = match binary {
            Binary::Known {
                name,
                kind,
                profile,
            } => (name, *kind, profile),
            Binary::Left(path) => return require_fresh(path).map(|()| None),
        };
        let Some((workspace, (member, target))) =
            self.workspace.as_ref().zip(self.target_of(kind, name))
        else {
            return Ok(None);
        };
        let usual = self.binaries().join(name);
        let is_on_path = kind == "bin" && *profile == self.profile;
        if let Some(archive) = &self.archive {
            let is_built_for_it =
                target.required_features.is_empty() && archive.binaries.contains(name);
            if is_on_path
                && (is_built_for_it && usual.is_file() || workspace.is_fresh(&usual, member))
            {
                return Ok(None);
            }
            let fault = Fault::blocked(format!(
                "`{name}` is missing from the nextest archive or is older than its source, and \
                 cannot be built here"
            ));
            return Err(fault.fix(format!(
                "give `{}` an integration test and archive with `--workspace`, so that cargo \
                 builds it",
                member.name
            )));
        }
        // Building it again could change its features.
        if is_on_path && self.tested.as_ref() == Some(&member.name) {
            let own =
                std::env::var_os(format!("CARGO_BIN_EXE_{name}")).map_or(usual, PathBuf::from);
            if own.is_file()
                && (target.required_features.is_empty() || workspace.is_fresh(&own, member))
            {
                return Ok(Some(own));
            }
        }
        let mut command = environment.command(workspace::cargo());
        command
            .current_dir(&workspace.workspace_root)
            .args(self.arguments((kind, profile), member, target, cargo_args));
        let built = executable(command, name)?;
        Ok(Some(built).filter(|_| is_on_path))
    }

    fn arguments(
        &self,
        (kind, profile): (&str, &str),
        member: &Member,
        target: &Target,
        cargo_args: &[String],
    ) -> Vec<String> {
        let profile = if profile == "debug" { "dev" } else { profile };
        let namesakes = self
            .workspace
            .iter()
            .flat_map(|workspace| workspace.targets(kind))
            .filter(|(_, other)| other.name == target.name);
        // With the whole workspace, features resolve as they do for `cargo test --workspace`.
        let scope = if namesakes.count() > 1 {
            format!("--package={}", member.name)
        } else {
            "--workspace".into()
        };
        let mut arguments = vec![
            "build".into(),
            scope,
            format!("--{kind}={}", target.name),
            format!("--profile={profile}"),
            format!("--target-dir={}", self.target.display()),
            "--message-format=json-render-diagnostics".into(),
        ];
        arguments.extend(
            self.triple
                .iter()
                .map(|triple| format!("--target={triple}")),
        );
        for feature in &target.required_features {
            let owner = if feature.contains('/') {
                String::new()
            } else {
                format!("{}/", member.name)
            };
            arguments.push(format!("--features={owner}{feature}"));
        }
        let mut previous = "";
        for argument in cargo_args {
            let is_feature = |word: &str| {
                word.starts_with("--") && word.contains("features") || word.starts_with("-F")
            };
            if is_feature(argument) || matches!(previous, "--features" | "-F") {
                arguments.push(argument.clone());
            }
            previous = argument;
        }
        arguments
    }
}

fn executable(command: std::process::Command, name: &str) -> Result<PathBuf, Fault> {
    let unbuilt = format!("`{name}` could not be built");
    let done = process::run(command, None, LONGEST_BUILD)
        .map_err(|fault| Fault::blocked(format!("{unbuilt}: {fault}")))?;
    let messages = done
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let built = messages
        .filter(|message| message["target"]["name"] == name)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from));
    built.filter(|_| done.code == 0).ok_or_else(|| {
        Fault::blocked(unbuilt)
            .output(done.stderr)
            .fix("make `cargo build` succeed")
    })
}

/// Goes by the list of sources beside a binary.
fn require_fresh(binary: &Path) -> Result<(), Fault> {
    let listed = std::fs::read_to_string(binary.with_extension("d")).unwrap_or_default();
    let listed = listed.replace("\\ ", "\0");
    let mut sources = listed
        .split_whitespace()
        .filter(|path| path.ends_with(".rs"));
    let is_stale = sources.any(|path| {
        modified(path.replace('\0', " ").as_ref())
            .is_none_or(|changed| Some(changed) > modified(binary))
    });
    if !is_stale {
        return Ok(());
    }
    let fault = Fault::blocked(format!(
        "{} is older than its source, and is not where cargo builds it now",
        binary.display()
    ));
    Err(fault.fix("build it again, or remove it"))
}
