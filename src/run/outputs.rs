//! Where a run leaves its reports.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::settings::variable;
use crate::project::build::Build;
use crate::spec::text::name_for;

#[derive(Clone)]
pub struct Outputs {
    /// For the reports that nobody has placed, and for screenshots.
    pub folder: PathBuf,
    pub junit: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub json: Option<PathBuf>,
    /// For what one run leaves to the next. It is named after the root, whichever package runs it.
    state: PathBuf,
}

impl Outputs {
    /// The folder is named after the package, so that the binary and the harness write to one.
    pub fn new(build: &Build, root: &Path) -> Self {
        let member = build
            .workspace
            .as_ref()
            .and_then(|workspace| workspace.member_at(root));
        let package = build.tested.as_ref().or(member.map(|member| &member.name));
        let name = package.map_or(
            root.file_name().unwrap_or("project".as_ref()),
            AsRef::as_ref,
        );
        Self {
            folder: build.target.join("mdaccept").join(name),
            state: build
                .target
                .join("mdaccept/.state")
                .join(name_for(&root.to_string_lossy())),
            junit: variable("MDACCEPT_JUNIT").map(PathBuf::from),
            html: variable("MDACCEPT_HTML").map(PathBuf::from),
            json: variable("MDACCEPT_JSON").map(PathBuf::from),
        }
    }

    pub fn junit(&self) -> PathBuf {
        self.junit
            .clone()
            .unwrap_or_else(|| self.folder.join("junit.xml"))
    }

    /// The JSON report of a run that may be one of several pieces.
    pub fn piece(&self) -> PathBuf {
        self.folder.join("report.json")
    }

    pub fn logs(&self) -> PathBuf {
        self.folder.join("logs")
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.state.join(name)
    }

    /// Opens a file of [`Self::state`], which may be new.
    pub fn open_state(&self, name: &str) -> std::io::Result<File> {
        if !self.state.is_dir() {
            std::fs::create_dir_all(&self.state)?;
            std::fs::write(self.state(".gitignore"), "*\n")?;
        }
        let mut options = File::options();
        options.read(true).append(true).create(true);
        options.open(self.state(name))
    }

    pub fn are_asked_for(&self) -> bool {
        self.junit.is_some() || self.html.is_some() || self.json.is_some()
    }

    /// Removes the last run's reports, so that a run which dies leaves no green one behind.
    pub fn discard(&self) {
        let _ = std::fs::remove_dir_all(self.logs());
        let usual = [self.folder.join("junit.xml"), self.piece()];
        for path in usual
            .iter()
            .chain([&self.junit, &self.html, &self.json].into_iter().flatten())
        {
            discard(path);
        }
    }
}

/// A link is kept, since reports are written through it, and `/dev/stdout` is left alone.
pub fn discard(path: &Path) {
    if !path.is_file() || path.starts_with("/dev") || path.starts_with("/proc") {
        return;
    }
    if path.is_symlink() || std::fs::remove_file(path).is_err() {
        let _ = std::fs::write(path, "");
    }
}
