//! Platforms and their commands: ours, a project's own `verification-commands.yaml`, and `commands` in the configuration.

use std::path::PathBuf;

use serde_json::Value;

use crate::plan::Gate;
use crate::plan::model::script::quote;
use crate::plan::shell::Quoting;
use crate::spec::config::{Commands, Project};
use crate::spec::source::Source;
use crate::spec::{Chain, Passage, Rank, Text, Tier};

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
    pub fn load(project: &Project) -> Result<Self, String> {
        let parse =
            |text: &str| serde_yaml::from_str::<Value>(text).map_err(|error| error.to_string());
        let own = FOLDERS
            .iter()
            .map(|folder| format!("{folder}verification-commands.yaml"))
            .find(|path| project.root.join(path).exists());
        let read = |path: String| {
            Source::read(&project.root.join(&path))
                .and_then(|source| parse(&source.text()))
                .map_err(|cause| format!("{path}: {cause}"))
        };
        let layers = own
            .map(read)
            .into_iter()
            .chain([parse(include_str!("verification-commands.yaml"))]);
        Ok(Self {
            root: project.root.clone(),
            commands: project.config.commands.clone(),
            layers: layers.collect::<Result<_, _>>()?,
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
            return self.root.join(marker).exists().then(|| marker.to_owned());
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
        let patterns = || {
            self.layers
                .iter()
                .filter_map(|layer| layer["platform_detection"]["file_patterns"].as_object())
        };
        let others = patterns()
            .flat_map(|by_platform| by_platform.keys())
            .map(String::as_str)
            .filter(|name| !PLATFORMS.contains(name));
        let is_here = |name: &&str| {
            let markers = patterns().find_map(|by_platform| by_platform.get(*name)?.as_array());
            markers
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .any(|marker| self.marked(marker).is_some())
        };
        let mut found: Vec<String> = PLATFORMS
            .into_iter()
            .chain(others)
            .filter(is_here)
            .map(str::to_owned)
            .collect();
        let has = |name: &str| found.iter().any(|platform| platform == name);
        let (native, mobile) = (has("react_native"), has("react_native") || has("flutter"));
        found.retain(|platform| {
            !(native && platform == "web_node"
                || mobile && matches!(platform.as_str(), "ios" | "android"))
        });
        found
    }

    /// The commands that a stock criterion stands for.
    pub fn gate(&self, gate: Gate) -> Result<Vec<Chain>, String> {
        if let Some(configured) = self.configured(gate) {
            return Ok(vec![Chain {
                tiers: vec![configured?],
                ..Chain::default()
            }]);
        }
        let platforms = self.detect();
        if platforms.is_empty() {
            return Err(format!(
                "no platform was recognised here: set `commands.{}`",
                gate.keys().1
            ));
        }
        Ok(platforms
            .iter()
            .map(|platform| self.chains(platform, gate, &[]))
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }

    pub fn configured(&self, gate: Gate) -> Option<Result<Tier, String>> {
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
            "" => Err(format!(
                "`commands.{}` says that the project has no such command",
                gate.keys().1
            )),
            command => Ok(Tier {
                rank: Rank::Primary,
                command: Text::new(command, 0),
                expected: Vec::new(),
                tool: None,
            }),
        })
    }

    /// A platform's tiers, less those with a placeholder that has no value. A task may have a chain for each system.
    pub fn chains(
        &self,
        platform: &str,
        gate: Gate,
        values: &[(String, String)],
    ) -> Result<Vec<Chain>, String> {
        if self.layers.iter().all(|layer| !layer[platform].is_object()) {
            return Err(format!(
                "`{platform}` is no known platform; those are {}",
                PLATFORMS.join(", ")
            ));
        }
        let (key, setting) = gate.keys();
        let task = self
            .layers
            .iter()
            .find_map(|layer| layer[platform][key].as_object());
        let task = task.ok_or(format!(
            "there is no {key} command for `{platform}`: set `commands.{setting}`"
        ))?;
        let whole = Value::Object(task.clone());
        let nested: Vec<&Value> = task
            .values()
            .filter(|inner| inner.get("primary").is_some())
            .collect();
        let chain = |task: &Value| {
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
        };
        Ok(if nested.is_empty() {
            vec![chain(&whole)]
        } else {
            nested.into_iter().map(chain).collect()
        })
    }

    fn tier(&self, rank: Rank, written: &Value, values: &[(String, String)]) -> Option<Tier> {
        let command = fill(written["command"].as_str().or(written.as_str())?, &|name| {
            self.value(name, values)
        })?;
        // Such files also use the field to describe silence: "No errors", "(empty output)".
        let is_literal = |text: &&str| {
            !text.contains("{{")
                && !["no ", "(", "empty", "exit"]
                    .iter()
                    .any(|start| text.to_lowercase().starts_with(start))
        };
        let expected = written["expected_output"]
            .as_str()
            .filter(is_literal)
            .filter(|text| !text.trim().is_empty());
        Some(Tier {
            rank,
            command: Text::new(command.trim(), 0),
            expected: expected
                .map(|text| Passage::Prose(Text::new(text, 0)))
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
            _ => None,
        })
    }
}

/// Puts each value in the place of its `{{NAME}}`, quoted so that it stays one word whatever it holds.
fn fill(command: &str, value: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), command);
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
            Some(_) => filled.extend(
                value
                    .chars()
                    .flat_map(|c| "\"\\$`".contains(c).then_some('\\').into_iter().chain([c])),
            ),
        }
    }
    Some(filled + rest)
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn values_stay_one_word() {
        let with = |command: &str, value: &str| fill(command, &|_| Some(value.into())).unwrap();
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
