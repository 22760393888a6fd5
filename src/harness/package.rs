//! Where the package and cargo's output are, even in a nextest archive that was built elsewhere.

use std::path::{Path, PathBuf};

use crate::project::build::{Archive, Build};
use crate::project::workspace::Workspace;

/// What `harness!` knows at compile time.
#[doc(hidden)]
pub struct Package {
    pub name: &'static str,
    pub folder: &'static str,
    pub out: Option<&'static str>,
    pub scratch: Option<&'static str>,
}

impl Package {
    /// nextest sets the variable to the remapped folder.
    pub(super) fn folder(&self) -> PathBuf {
        let is_ours = std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == self.name);
        match std::env::var_os("CARGO_MANIFEST_DIR") {
            Some(folder) if is_ours => folder.into(),
            _ => self.folder.into(),
        }
    }

    /// The build that this test binary is part of. cargo knows its folders, but not the flags that
    /// it was given, which only this binary's own path shows.
    pub(super) fn build(&self) -> Build {
        let test = std::env::current_exe().unwrap_or_default();
        let mut build = self
            .archived(&test)
            .unwrap_or_else(|| Build::find(&self.folder(), &self.folder()));
        build.tested = Some(self.name.to_owned());
        // `tmp` lies beside the profiles' folders, in every layout.
        let Some(built_in) = self.scratch.and_then(|scratch| Path::new(scratch).parent()) else {
            return build;
        };
        build.triple = name_of(built_in).filter(|name| is_triple(name));
        let top = if build.triple.is_some() {
            built_in.parent().unwrap_or(built_in)
        } else {
            built_in
        };
        let profiles = match &build.archive {
            Some(archive) => archive
                .folder
                .join(build.triple.as_deref().unwrap_or_default()),
            None => built_in.to_owned(),
        };
        let profiles = profiles.canonicalize().unwrap_or(profiles);
        let profile = test
            .ancestors()
            .find(|folder| folder.parent() == Some(&profiles));
        build.profile = profile.and_then(name_of).unwrap_or(build.profile);
        let usual = build
            .workspace
            .as_ref()
            .and_then(|workspace| workspace.build_directory.as_ref());
        let is_usual =
            usual.unwrap_or(&build.target).canonicalize().ok() == top.canonicalize().ok();
        if build.archive.is_none() && profile.is_some() && !is_usual {
            build.target = top.to_owned();
        }
        build
    }

    fn archived(&self, test: &Path) -> Option<Build> {
        const METADATA: &str = "nextest/cargo-metadata.json";
        std::env::var_os("NEXTEST")?;
        let folder = test
            .ancestors()
            .find(|folder| folder.join(METADATA).is_file())?;
        let root =
            std::env::var_os("NEXTEST_WORKSPACE_ROOT").map_or_else(|| self.folder(), PathBuf::from);
        Some(Build {
            workspace: Workspace::stored(&folder.join(METADATA), &root),
            target: root.join("target"),
            triple: None,
            profile: "debug".into(),
            tested: None,
            archive: Some(Archive {
                folder: folder.to_owned(),
                binaries: archived_binaries(folder).unwrap_or_default(),
            }),
        })
    }
}

fn archived_binaries(folder: &Path) -> Option<Vec<String>> {
    let listing = std::fs::read(folder.join("nextest/binaries-metadata.json")).ok()?;
    let listing: serde_json::Value = serde_json::from_slice(&listing).ok()?;
    let packages = listing["rust-build-meta"]["non-test-binaries"].as_object()?;
    let binaries = packages
        .values()
        .filter_map(|list| list.as_array())
        .flatten();
    Some(
        binaries
            .filter_map(|binary| binary["name"].as_str().map(str::to_owned))
            .collect(),
    )
}

fn name_of(folder: &Path) -> Option<String> {
    Some(folder.file_name()?.to_str()?.to_owned())
}

fn is_triple(name: &str) -> bool {
    name.matches('-').count() >= 2
        && ["-linux", "-apple", "bsd", "-windows"]
            .iter()
            .any(|system| name.contains(system))
}
