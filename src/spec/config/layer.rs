//! The settings of one file, and how files and a profile are laid over each other.

use std::path::Path;

use serde_json::Value;

use super::check::{Checker, Section};
use super::{Config, ConfigError, FILES, FileError};
use crate::spec::source::Source;
use crate::spec::text::{names_variable, straighten};

#[derive(Default)]
pub struct Layer {
    values: Section,
    /// The names of its services as they are written, an order which `values` does not keep.
    order: Vec<String>,
}

/// The name of a folder's configuration file.
pub fn file_in(folder: &Path) -> Option<&'static str> {
    FILES
        .into_iter()
        .find(|name| folder.join(name).symlink_metadata().is_ok())
}

impl Layer {
    pub fn of_folder(folder: &Path) -> Result<Self, ConfigError> {
        match file_in(folder) {
            Some(name) => Self::of_file(&folder.join(name), name),
            None => Ok(Self::default()),
        }
    }

    /// `name` is for errors.
    pub fn of_file(path: &Path, name: &str) -> Result<Self, ConfigError> {
        Self::parse(path).map_err(|cause| ConfigError::File {
            name: name.to_owned(),
            cause,
        })
    }

    fn parse(path: &Path) -> Result<Self, FileError> {
        let is_ours = !path.ends_with(FILES[2]);
        let mut text = Source::read(path)?.text();
        let value = if text.trim().is_empty() {
            Value::Null
        } else if is_ours {
            text = text.lines().map(tidy_yaml).collect::<Vec<_>>().join("\n");
            serde_yaml::from_str(&text)?
        } else {
            serde_json::from_str(&text)?
        };
        let values = Checker { is_ours }.settings(value, "")?;
        let mut order = Vec::new();
        if values.contains_key("services") || values.contains_key("profiles") {
            order = names_of_services(&serde_yaml::from_str(&text)?);
        }
        Ok(Self { values, order })
    }

    pub fn root(&self) -> Option<&Path> {
        self.values.get("root")?.as_str().map(Path::new)
    }

    pub fn lay_over(self, mut below: Self) -> Self {
        merge(&mut below.values, self.values);
        below.order.extend(self.order);
        below
    }

    pub fn into_config(mut self, profile: Option<&str>) -> Result<Config, ConfigError> {
        let profiles = self.take("profiles");
        if let Some(name) = profile {
            let chosen = choose(profiles, name)?;
            self.forget_commands_for(&chosen);
            merge(&mut self.values, chosen);
        }
        // A name with no value takes away what a lower layer gave it.
        for section in self.values.values_mut().filter_map(Value::as_object_mut) {
            section.retain(|_, value| !value.is_null());
        }
        let mut services = self.take("services");
        let mut config: Config =
            serde_json::from_value(self.values.into()).map_err(ConfigError::Invalid)?;
        for name in self.order {
            if let Some(service) = services.remove(&name) {
                let service = serde_json::from_value(service).map_err(ConfigError::Invalid)?;
                config.services.push((name, service));
            }
        }
        config.check_servers()?;
        Ok(config)
    }

    fn take(&mut self, key: &str) -> Section {
        match self.values.remove(key) {
            Some(Value::Object(section)) => section,
            _ => Section::new(),
        }
    }

    /// A profile that gives a server only a fixed address means one that runs already.
    fn forget_commands_for(&mut self, profile: &Section) {
        if let Some(new) = profile.get("devServer") {
            forget_command(self.values.get_mut("devServer"), new);
        }
        let services = profile.get("services").and_then(Value::as_object);
        for (name, new) in services.into_iter().flatten() {
            let old = self.values.get_mut("services");
            forget_command(old.and_then(|all| all.get_mut(name)), new);
        }
    }
}

fn forget_command(old: Option<&mut Value>, new: &Value) {
    let is_fixed = new["url"]
        .as_str()
        .is_some_and(|url| !names_variable(url, "PORT"));
    if is_fixed && let Some(Value::Object(old)) = old {
        old.remove("command");
    }
}

fn choose(mut profiles: Section, name: &str) -> Result<Section, ConfigError> {
    if let Some(Value::Object(profile)) = profiles.remove(name) {
        return Ok(profile);
    }
    let name = name.to_owned();
    if profiles.is_empty() {
        return Err(ConfigError::NoProfiles { name });
    }
    let known = profiles.keys().cloned().collect();
    Err(ConfigError::UnknownProfile { name, known })
}

/// Sections are merged key by key. Any other value replaces the one below it.
fn merge(below: &mut Section, above: Section) {
    for (key, value) in above {
        match (below.get_mut(&key), value) {
            (Some(Value::Object(old)), Value::Object(new)) => {
                // The names of headers have no letter case.
                if key == "headers" {
                    old.retain(|name, _| !new.keys().any(|own| own.eq_ignore_ascii_case(name)));
                }
                merge(old, new);
            }
            (_, value) => drop(below.insert(key, value)),
        }
    }
}

fn names_of_services(file: &serde_yaml::Value) -> Vec<String> {
    let profiles = file["profiles"].as_mapping().into_iter();
    let mut names = Vec::new();
    for settings in [file]
        .into_iter()
        .chain(profiles.flat_map(|all| all.values()))
    {
        for (name, _) in settings["services"].as_mapping().into_iter().flatten() {
            names.extend(name.as_str().map(str::to_owned));
        }
    }
    names
}

/// Mends what editors do to a line of YAML: tabs for indentation, and curly quotes around a value.
fn tidy_yaml(line: &str) -> String {
    let rest = line.trim_start_matches('\t');
    let line = "  ".repeat(line.len() - rest.len()) + rest;
    if line.contains(['"', '\'']) {
        line
    } else {
        straighten(&line)
    }
}
