//! Which configuration a folder has, and the root to which it applies.

use std::path::{Path, PathBuf};

use super::layer::{Layer, file_in};
use super::{Config, ConfigError};
use crate::spec::source::Source;
use crate::spec::sources;

/// A configuration, and the folder to which it applies.
#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
}

/// What flags and variables say of the configuration. Its paths start at the project's folder.
#[derive(Clone, Default)]
pub struct Choice {
    pub root: Option<PathBuf>,
    /// In place of the folder's own file.
    pub file: Option<PathBuf>,
    pub profile: Option<String>,
}

impl Choice {
    pub fn of_variables() -> Self {
        let [root, file, profile] = ["MDACCEPT_ROOT", "MDACCEPT_CONFIG", "MDACCEPT_PROFILE"]
            .map(|name| std::env::var_os(name).filter(|value| !value.is_empty()));
        Self {
            root: root.map(PathBuf::from),
            file: file.map(PathBuf::from),
            profile: profile.map(|name| name.to_string_lossy().into_owned()),
        }
    }

    /// The folder of the project that someone in `start` means: the nearest with a configuration
    /// file, up to the top of cargo's workspace.
    pub fn folder(&self, start: &Path) -> PathBuf {
        let start = start.canonicalize().unwrap_or_else(|_| start.to_owned());
        if self.root.is_some() || file_in(&start).is_some() {
            return start;
        }
        let way = way_to_the_top(&start);
        let Some(found) = way.iter().position(|folder| file_in(folder).is_some()) else {
            return start;
        };
        let mut below = way[..found].iter();
        let own = below.find(|folder| has_criteria_apart(folder, way[found]));
        own.unwrap_or(&way[found]).to_path_buf()
    }
}

/// A folder and those above it, as far as its workspace goes. Empty outside any.
fn way_to_the_top(start: &Path) -> Vec<&Path> {
    let (mut way, mut length) = (Vec::new(), 0);
    for folder in start.ancestors() {
        way.push(folder);
        if let Ok(manifest) = std::fs::read_to_string(folder.join("Cargo.toml")) {
            if manifest.lines().any(opens_workspace) {
                return way;
            }
            if length == 0 {
                length = way.len();
            }
        }
        if folder.join(".git").is_dir() {
            break;
        }
    }
    way.truncate(length);
    way
}

fn opens_workspace(line: &str) -> bool {
    let line = line.trim_start_matches('\u{FEFF}').replace([' ', '\t'], "");
    line.starts_with("[workspace]") || line.starts_with("[workspace.")
}

/// Whether a folder has criteria in the usual places, which the project in `top` would not run.
fn has_criteria_apart(folder: &Path, top: &Path) -> bool {
    let alone = Project {
        root: folder.to_owned(),
        config: Config::default(),
    };
    let own = sources::find(&alone).unwrap_or_default();
    if own.is_empty() {
        return sources::has_archive(&alone);
    }
    let Ok(top) = Project::load(top, None) else {
        return true;
    };
    let taken = sources::find(&top).unwrap_or_default();
    own.iter().any(|file| {
        let path = sources::relative(&top.root, &folder.join(&file.path));
        taken.iter().all(|other| other.path != path)
    })
}

impl Project {
    /// Reads the configuration in `folder`, whatever flags and variables say.
    pub fn load(folder: &Path, root: Option<&Path>) -> Result<Self, ConfigError> {
        let choice = Choice {
            root: root.map(Path::to_owned),
            ..Choice::default()
        };
        Self::open(folder, &choice)
    }

    /// Where the root lies elsewhere, the root's own file supplies the defaults.
    pub fn open(folder: &Path, choice: &Choice) -> Result<Self, ConfigError> {
        let (own, beside) = match choice.file.as_ref().map(|file| folder.join(file)) {
            Some(path) if !path.exists() => return Err(ConfigError::NoFile(path)),
            Some(path) => {
                let own = Layer::of_file(&path, &sources::relative(folder, &path))?;
                (own, path.parent().unwrap_or(folder).to_owned())
            }
            None => (Layer::of_folder(folder)?, folder.to_owned()),
        };
        let root = match (&choice.root, own.root()) {
            (Some(root), _) => folder.join(root),
            (None, Some(root)) => beside.join(root),
            (None, None) => folder.to_owned(),
        };
        let root = root
            .canonicalize()
            .ok()
            .filter(|root| root.is_dir())
            .ok_or(ConfigError::NoRoot(root))?;
        let layers = if folder.canonicalize().is_ok_and(|folder| folder == root) {
            own
        } else {
            own.lay_over(Layer::of_folder(&root)?)
        };
        let config = layers.into_config(choice.profile.as_deref())?;
        Ok(Self { root, config })
    }

    /// The project of a cargo package, as the variables choose it.
    pub fn of_package(package: &Path) -> Result<Self, ConfigError> {
        let choice = Choice::of_variables();
        Self::open(&choice.folder(package), &choice)
    }

    /// The root that a configuration with some mistake in it names.
    pub fn intended_root(folder: &Path) -> PathBuf {
        let text = file_in(folder)
            .and_then(|name| Source::read(&folder.join(name)).ok())
            .map(|source| source.text())
            .unwrap_or_default();
        let line = text
            .lines()
            .find(|line| line.starts_with("root:"))
            .unwrap_or_default();
        let own = serde_yaml::from_str::<Config>(line)
            .unwrap_or_default()
            .root;
        folder
            .join(Choice::of_variables().root.unwrap_or(own.into()))
            .canonicalize()
            .unwrap_or_else(|_| folder.to_owned())
    }
}
