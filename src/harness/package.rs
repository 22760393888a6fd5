//! Where the package and cargo's output are, even in a nextest archive that was built elsewhere.

use std::path::{Path, PathBuf};

use super::Cause;
use crate::run::Settings;
use crate::spec::config::Project;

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
    fn folder(&self) -> PathBuf {
        let is_ours = std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == self.name);
        match std::env::var_os("CARGO_MANIFEST_DIR") {
            Some(folder) if is_ours => folder.into(),
            _ => self.folder.into(),
        }
    }

    /// `target/debug`, since this binary is `target/debug/deps/NAME`.
    fn binaries() -> PathBuf {
        std::env::current_exe()
            .ok()
            .and_then(|test| Some(test.parent()?.parent()?.to_owned()))
            .unwrap_or_default()
    }

    fn target(&self) -> PathBuf {
        if let Some(scratch) = self.scratch
            && let Some(target) = Path::new(scratch).parent()
            && Self::binaries().starts_with(target)
        {
            return target.to_owned();
        }
        // An archive is unpacked into a folder that does not outlast the run.
        std::env::var_os("NEXTEST_WORKSPACE_ROOT")
            .map_or_else(|| self.folder(), PathBuf::from)
            .join("target")
    }

    pub(super) fn output(&self) -> PathBuf {
        self.target().join("mdaccept").join(self.name)
    }

    pub(super) fn settings(&self) -> Result<Settings, Cause> {
        let package = self.folder();
        let settings = Settings::new(Project::of_package(&package)?)?;
        Ok(Settings {
            package,
            binaries: Self::binaries(),
            output: self.output(),
            ..settings
        })
    }
}
