//! What cargo says of a workspace: where it builds, and which programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde::Deserialize;

use crate::spec::sources;

#[derive(Deserialize)]
pub struct Workspace {
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    /// Absent before cargo 1.91.
    pub build_directory: Option<PathBuf>,
    workspace_members: Vec<String>,
    packages: Vec<Member>,
}

#[derive(Deserialize)]
pub struct Member {
    id: String,
    pub name: String,
    #[serde(default)]
    pub edition: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
    #[serde(default, rename = "required-features")]
    pub required_features: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
}

pub fn cargo() -> PathBuf {
    std::env::var_os("CARGO").unwrap_or("cargo".into()).into()
}

impl Workspace {
    /// Absent if the folder has no manifest that cargo can read.
    pub fn of(folder: &Path) -> Option<Self> {
        if !folder.join("Cargo.toml").is_file() {
            return None;
        }
        let answer = Command::new(cargo())
            .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
            .current_dir(folder)
            .stderr(Stdio::null())
            .output()
            .ok()?;
        serde_json::from_slice(&answer.stdout).ok()
    }

    /// From what cargo said on another machine, where the workspace had another root.
    pub fn stored(path: &Path, root: &Path) -> Option<Self> {
        let mut workspace: Self = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        let members = &workspace.workspace_members;
        workspace
            .packages
            .retain(|package| members.contains(&package.id));
        for member in &mut workspace.packages {
            let paths = member
                .dependencies
                .iter_mut()
                .flat_map(|other| &mut other.path);
            for path in paths.chain([&mut member.manifest_path]) {
                if let Ok(inside) = path.strip_prefix(&workspace.workspace_root) {
                    *path = root.join(inside);
                }
            }
        }
        workspace.workspace_root = root.to_owned();
        workspace.target_directory = root.join("target");
        Some(workspace)
    }

    /// The real path of its root.
    pub fn top(&self) -> PathBuf {
        let root = &self.workspace_root;
        root.canonicalize().unwrap_or_else(|_| root.clone())
    }

    pub fn members(&self) -> &[Member] {
        &self.packages
    }

    pub fn member_at(&self, folder: &Path) -> Option<&Member> {
        self.packages
            .iter()
            .find(|member| member.folder() == folder)
    }

    /// Every target of a kind, such as `bin`.
    pub fn targets(&self, kind: &str) -> impl Iterator<Item = (&Member, &Target)> {
        let all = self
            .packages
            .iter()
            .flat_map(|member| member.targets.iter().map(move |target| (member, target)));
        all.filter(move |(_, target)| target.kind.iter().any(|own| own == kind))
    }

    /// Whether a binary is there, and is newer than the Rust source of its package and of the
    /// members that it uses. Only for where cargo cannot be asked.
    pub fn is_fresh(&self, binary: &Path, member: &Member) -> bool {
        let Some(built) = modified(binary) else {
            return false;
        };
        let mut folders = vec![member.folder()];
        let mut next = 0;
        while let Some(&folder) = folders.get(next) {
            let member = self.member_at(folder);
            for path in member.into_iter().flat_map(Member::used_folders) {
                if !folders.contains(&path) {
                    folders.push(path);
                }
            }
            next += 1;
        }
        !folders
            .iter()
            .any(|folder| newest_source(folder) > Some(built))
    }
}

impl Member {
    /// Those of its path dependencies.
    pub fn used_folders(&self) -> impl Iterator<Item = &Path> {
        self.dependencies
            .iter()
            .filter_map(|other| other.path.as_deref())
    }

    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }
}

/// The way from a folder to a path, both real, with `/` separators.
pub fn path_between(folder: &Path, path: &Path) -> String {
    let pairs = folder.iter().zip(path);
    let shared = pairs.take_while(|(own, other)| own == other).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    let down = path.iter().skip(shared).map(|part| part.to_string_lossy());
    let parts: Vec<_> = up.chain(down).collect();
    if parts.is_empty() {
        ".".into()
    } else {
        parts.join("/")
    }
}

fn newest_source(folder: &Path) -> Option<SystemTime> {
    let is_apart = |name: &str| {
        name.starts_with('.')
            || matches!(
                name,
                "target" | "tests" | "benches" | "examples" | "node_modules"
            )
    };
    let mut paths = Vec::new();
    sources::walk(folder, "", &is_apart, &mut Vec::new(), &mut paths);
    paths.retain(|path| path.ends_with(".rs") && !path.ends_with("tests.rs"));
    paths
        .iter()
        .filter_map(|path| modified(&folder.join(path)))
        .max()
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
