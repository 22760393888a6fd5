//! Platforms and their commands: ours, a project's own `verification-commands.yaml`, and
//! `commands` in the configuration.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::plan::Gate;
use crate::plan::model::script::quote;
use crate::plan::shell::Quoting;
use crate::spec::config::{Commands, Project};
use crate::spec::source::{Source, SourceError};
use crate::spec::{Chain, Passage, Rank, Text, Tier};

const FILE: &str = "verification-commands.yaml";
/// Where a project's own file may be, in order of preference.
const FOLDERS: [&str; 4] = ["", "templates/", ".specify/templates/", ".claude/"];
/// Those that contain others come before them.
pub const PLATFORMS: [&str; 8] = [
    "rust",
    "flutter",
    "react_native",
    "web_node",
    "python",
    "go",
    "ios",
    "android",
];

/// It is `Clone` because the catalogue is loaded once, and each who asks is told why that failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("{path}: {cause}")]
    Unreadable {
        path: String,
        cause: Arc<SourceError>,
    },
    #[error("{path}: {cause}")]
    Malformed {
        path: String,
        cause: Arc<serde_yaml::Error>,
    },
    #[error("no platform was recognised here: set `commands.{setting}`")]
    NoPlatform { setting: &'static str },
    #[error("`commands.{setting}` says that the project has no such command")]
    Disabled { setting: &'static str },
    #[error("`{0}` is no known platform; those are {known}", known = PLATFORMS.join(", "))]
    UnknownPlatform(String),
    #[error("there is no {key} command for `{platform}`: set `commands.{setting}`")]
    NoCommand {
        platform: String,
        key: &'static str,
        setting: &'static str,
    },
}

pub struct Catalog {
    root: PathBuf,
    commands: Commands,
    /// The project's own file, if any, then ours.
    layers: Vec<Value>,
}

impl Gate {
    /// Its keys in `verification-commands.yaml` and under `commands`.
    pub fn keys(self) -> (&'static str, &'static str) {
        match self {
            Self::Test => ("unit_tests", "test"),
            Self::Lint => ("lint", "lint"),
            Self::Format => ("format", "format"),
            Self::Typecheck => ("type_check", "typecheck"),
            Self::Build => ("build", "build"),
        }
    }
}

impl Catalog {
    pub fn load(project: &Project) -> Result<Self, CatalogError> {
        let own = FOLDERS
            .iter()
            .map(|folder| format!("{folder}{FILE}"))
            .find(|path| project.root.join(path).exists());
        let mut layers = Vec::new();
        if let Some(path) = own {
            layers.push(read_layer(&project.root, &path)?);
        }
        layers.push(parse_layer(
            FILE,
            include_str!("verification-commands.yaml"),
        )?);
        Ok(Self {
            root: project.root.clone(),
            commands: project.config.commands.clone(),
            layers,
        })
    }

    pub fn probe(&self, tool: &str) -> Option<&str> {
        self.layers
            .iter()
            .find_map(|layer| layer["tool_detection"][tool].as_str())
    }

    /// The name at the root that fits a marker such as `go.mod` or `*.xcodeproj`.
    fn marked(&self, marker: &str) -> Option<String> {
        let Some(suffix) = marker.strip_prefix('*') else {
            if !self.root.join(marker).exists() {
                return None;
            }
            return Some(marker.to_owned());
        };
        self.root
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(|name| name.ends_with(suffix))
            .min()
    }

    /// Every platform whose markers are at the root.
    pub fn detect(&self) -> Vec<String> {
        let others = self
            .file_patterns()
            .flat_map(Map::keys)
            .map(String::as_str)
            .filter(|name| !PLATFORMS.contains(name));
        let mut found: Vec<&str> = PLATFORMS
            .into_iter()
            .chain(others)
            .filter(|name| self.is_here(name))
            .collect();
        let native = found.contains(&"react_native");
        let mobile = native || found.contains(&"flutter");
        found.retain(|&platform| {
            !(native && platform == "web_node" || mobile && matches!(platform, "ios" | "android"))
        });
        found.into_iter().map(str::to_owned).collect()
    }

    /// Each layer's markers, by platform.
    fn file_patterns(&self) -> impl Iterator<Item = &Map<String, Value>> {
        self.layers
            .iter()
            .filter_map(|layer| layer["platform_detection"]["file_patterns"].as_object())
    }

    fn is_here(&self, platform: &str) -> bool {
        self.file_patterns()
            .find_map(|by_platform| by_platform.get(platform)?.as_array())
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .any(|marker| self.marked(marker).is_some())
    }

    /// The commands that a stock criterion stands for.
    pub fn gate(&self, gate: Gate) -> Result<Vec<Chain>, CatalogError> {
        if let Some(configured) = self.configured(gate) {
            return Ok(vec![Chain {
                tiers: vec![configured?],
                ..Chain::default()
            }]);
        }
        let platforms = self.detect();
        if platforms.is_empty() {
            return Err(CatalogError::NoPlatform {
                setting: gate.keys().1,
            });
        }
        Ok(platforms
            .iter()
            .map(|platform| self.chains(platform, gate, &[]))
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }

    pub fn configured(&self, gate: Gate) -> Option<Result<Tier, CatalogError>> {
        let Commands {
            test,
            lint,
            format,
            typecheck,
            build,
        } = &self.commands;
        let command = match gate {
            Gate::Test => test,
            Gate::Lint => lint,
            Gate::Format => format,
            Gate::Typecheck => typecheck,
            Gate::Build => build,
        };
        Some(match command.as_deref()?.trim() {
            "" => Err(CatalogError::Disabled {
                setting: gate.keys().1,
            }),
            command => Ok(Tier {
                rank: Rank::Primary,
                command: Text::unplaced(command),
                expected: Vec::new(),
                tool: None,
            }),
        })
    }

    /// A platform's tiers, less those with a placeholder that has no value. A task may have a chain
    /// for each system.
    pub fn chains(
        &self,
        platform: &str,
        gate: Gate,
        values: &[(String, String)],
    ) -> Result<Vec<Chain>, CatalogError> {
        if self.layers.iter().all(|layer| !layer[platform].is_object()) {
            return Err(CatalogError::UnknownPlatform(platform.to_owned()));
        }
        let (key, setting) = gate.keys();
        let task = self
            .layers
            .iter()
            .find_map(|layer| layer[platform][key].as_object());
        let task = task.ok_or_else(|| CatalogError::NoCommand {
            platform: platform.to_owned(),
            key,
            setting,
        })?;
        let mut chains: Vec<Chain> = task
            .values()
            .filter(|inner| inner.get("primary").is_some())
            .map(|inner| self.chain(inner, values))
            .collect();
        if chains.is_empty() {
            chains.push(self.chain(&Value::Object(task.clone()), values));
        }
        Ok(chains)
    }

    fn chain(&self, task: &Value, values: &[(String, String)]) -> Chain {
        let alternatives = task["alternatives"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|tier| (Rank::Alternative, tier));
        let written = [(Rank::Primary, &task["primary"])]
            .into_iter()
            .chain(alternatives)
            .chain([(Rank::Fallback, &task["fallback"])]);
        Chain {
            tiers: written
                .filter_map(|(rank, tier)| self.tier(rank, tier, values))
                .collect(),
            ..Chain::default()
        }
    }

    fn tier(&self, rank: Rank, written: &Value, values: &[(String, String)]) -> Option<Tier> {
        let command = fill(written["command"].as_str().or(written.as_str())?, &|name| {
            self.value(name, values)
        })?;
        let expected = written["expected_output"]
            .as_str()
            .filter(|text| is_literal(text));
        Some(Tier {
            rank,
            command: Text::unplaced(command.trim()),
            expected: expected
                .map(|text| Passage::Prose(Text::unplaced(text)))
                .into_iter()
                .collect(),
            tool: written["tool"]
                .as_str()
                .filter(|tool| self.probe(tool).is_some())
                .map(str::to_owned),
        })
    }

    fn value(&self, name: &str, values: &[(String, String)]) -> Option<String> {
        let given = values
            .iter()
            .rfind(|(own, _)| own == name)
            .map(|(_, value)| value.clone());
        given.or_else(|| match name {
            "TEST_NAME" => Some(String::new()),
            "FILE_PATH" => Some(".".into()),
            "DESTINATION" => Some("platform=iOS Simulator,name=iPhone 16".into()),
            "SCHEME" => self
                .marked("*.xcodeproj")
                .map(|project| project.trim_end_matches(".xcodeproj").to_owned()),
            "TEST_TARGET" => Some(self.value("SCHEME", values)? + "Tests"),
            "XCODE_TEST" | "GRADLE_TASK" | "TEST_PATTERN" => self.selecting(name, values),
            _ => None,
        })
    }

    /// The placeholders with which Xcode and Gradle pick the test in `TEST_NAME`.
    fn selecting(&self, placeholder: &str, values: &[(String, String)]) -> Option<String> {
        let test = self.value("TEST_NAME", values)?;
        Some(match placeholder {
            // Android's `test` only gathers other tasks, and takes no filter.
            "GRADLE_TASK" if !test.is_empty() && self.has_android_module() => {
                "testDebugUnitTest".into()
            }
            "GRADLE_TASK" => "test".into(),
            _ if test.is_empty() => test,
            "TEST_PATTERN" => format!("*{}*", test.trim_matches('*')),
            // xcodebuild takes the first part of a name for a target.
            _ => {
                let target = self.value("TEST_TARGET", values)?;
                if test.split('/').next() == Some(&target) {
                    test
                } else {
                    format!("{target}/{test}")
                }
            }
        })
    }

    fn has_android_module(&self) -> bool {
        let modules = self.root.read_dir().into_iter().flatten().flatten();
        modules
            .map(|entry| entry.path())
            .chain([self.root.clone()])
            .any(|module| module.join("src/main/AndroidManifest.xml").exists())
    }
}

fn read_layer(root: &Path, path: &str) -> Result<Value, CatalogError> {
    let source = Source::read(&root.join(path)).map_err(|cause| CatalogError::Unreadable {
        path: path.to_owned(),
        cause: cause.into(),
    })?;
    parse_layer(path, &source.text())
}

fn parse_layer(path: &str, text: &str) -> Result<Value, CatalogError> {
    serde_yaml::from_str(text).map_err(|cause| CatalogError::Malformed {
        path: path.to_owned(),
        cause: cause.into(),
    })
}

/// Such files also use `expected_output` to describe silence: "No errors", "(empty output)".
fn is_literal(expected: &str) -> bool {
    let lower = expected.to_lowercase();
    let describes = ["no ", "(", "empty", "exit"]
        .iter()
        .any(|start| lower.starts_with(start));
    !describes && !expected.contains("{{") && !expected.trim().is_empty()
}

/// Puts each value in the place of its `{{NAME}}`, quoted so that it stays one word whatever it
/// holds.
fn fill(command: &str, value: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let mut filled = String::new();
    let mut rest = command;
    while let Some((before, (name, after))) = rest
        .split_once("{{")
        .and_then(|(before, tail)| Some((before, tail.split_once("}}")?)))
    {
        filled += before;
        rest = after;
        let value = value(name)?;
        // A substitution starts its quoting afresh.
        let unclosed = filled
            .rsplit_once("$(")
            .map(|(_, inside)| inside)
            .filter(|inside| !inside.contains(')'));
        match Quoting::open_after(unclosed.unwrap_or(&filled)) {
            // An empty argument goes, and so does the option that it belongs to.
            None if value.is_empty() && (after.is_empty() || after.starts_with(' ')) => {
                let head = filled.trim_end();
                let option = head
                    .rsplit_once(' ')
                    .filter(|(_, last)| last.starts_with('-'));
                filled.truncate(option.map_or(head.len(), |(kept, _)| kept.len()));
            }
            None => filled += &quote(&value),
            Some('\'') => filled += &value.replace('\'', r"'\''"),
            Some(_) => {
                for c in value.chars() {
                    if "\"\\$`".contains(c) {
                        filled.push('\\');
                    }
                    filled.push(c);
                }
            }
        }
    }
    Some(filled + rest)
}

#[cfg(test)]
mod tests {
    use super::fill;

    fn with(command: &str, value: &str) -> String {
        fill(command, &|_| Some(value.into())).unwrap()
    }

    #[test]
    fn values_stay_one_word() {
        assert_eq!(
            with("t {{A}} \"{{A}}\" '{{A}}'", "a'$b"),
            r#"t 'a'\''$b' "a'\$b" 'a'\''$b'"#
        );
        assert_eq!(with("go test ./... -run {{A}}", ""), "go test ./...");
        assert_eq!(
            with("cargo test {{A}} --workspace", ""),
            "cargo test --workspace"
        );
        assert_eq!(fill("x {{B}}", &|_| None), None);
    }
}
