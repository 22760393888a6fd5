//! The criteria that a project already has. Old plans hold `rm -rf` and `pkill`, so none runs until someone says so.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::report::text::plural;
use crate::run::{File, Machine};
use crate::spec::config::{self, Config, Project};
use crate::spec::source::Source;
use crate::spec::sources::{self, SourceFile};
use crate::spec::text::one_line;

const HINT: &str = "\
# To check a web service, say how to start it. $PORT is a free port, and your binaries are on PATH.
# devServer:
#   command: my-service
#   url: http://localhost:$PORT
";

/// The configuration file to write, if any, and what to tell the user.
type Survey = (Option<(PathBuf, String)>, Option<String>);

pub fn survey(
    machine: &Machine,
    package: &Path,
    starter: Option<&str>,
    is_new: bool,
    adopts: bool,
) -> Result<Survey, String> {
    let project = machine.project();
    let active: Vec<String> = sources::find(project)?
        .into_iter()
        .map(|file| file.path)
        .collect();
    let everything = Project {
        root: project.root.clone(),
        config: Config::default(),
    };
    let mut paths: Vec<String> = sources::find_patterns(&everything, &["**/*.md"])?
        .into_iter()
        .map(|file| file.path)
        .collect();
    paths.extend(
        active
            .iter()
            .filter(|path| !paths.contains(path))
            .cloned()
            .collect::<Vec<_>>(),
    );
    // Once the crate is wired up, whatever is in the sources is there on purpose.
    paths.retain(|path| is_new || !active.contains(path));
    let read = |path: String| {
        File::new(
            crate::spec::read(&project.root, &SourceFile::new(path)),
            &[],
            machine,
        )
    };
    let files: Vec<File> = paths
        .into_iter()
        .map(read)
        .filter(|file| !file.document.items.is_empty())
        .collect();

    let mut new = project.clone();
    let patterns: Vec<String> = files
        .iter()
        .map(|file| globset::escape(&file.document.path))
        .collect();
    if adopts {
        new.config
            .exclude
            .retain(|pattern| !patterns.contains(pattern));
    } else {
        let held_back = files
            .iter()
            .zip(&patterns)
            .filter(|(file, _)| active.contains(&file.document.path));
        new.config
            .exclude
            .extend(held_back.map(|(_, pattern)| pattern.clone()));
    }
    let covered = sources::find(&new)?;
    let is_covered = |file: &File| {
        covered
            .iter()
            .any(|source| source.path == file.document.path)
    };
    let mut more: Vec<String> = files
        .iter()
        .zip(patterns)
        .filter(|(file, _)| adopts && !is_covered(file))
        .map(|(_, pattern)| pattern)
        .collect();
    more.extend(
        starter
            .filter(|_| !sources::patterns(project).contains(&sources::DEFAULT_INCLUDE[0]))
            .map(str::to_owned),
    );
    if !more.is_empty() {
        new.config.include = sources::patterns(project)
            .into_iter()
            .map(str::to_owned)
            .chain(more)
            .collect();
    }
    let told = (!files.is_empty()).then(|| describe(machine, &files, adopts));
    Ok((
        configuration(package, &project.config, &new.config, is_new)?,
        told,
    ))
}

fn describe(machine: &Machine, files: &[File], adopts: bool) -> String {
    let mut text = String::from("This project already has criteria. They would run:\n");
    for File { document, plan, .. } in files {
        text += &format!(
            "\n  {} ({})\n",
            document.path,
            plural(document.items.len(), "criterion", "criteria")
        );
        let plans = plan
            .prerequisites
            .iter()
            .map(|prerequisite| &prerequisite.plan)
            .chain(&plan.items)
            .chain(&plan.cleanup);
        let mut actions: Vec<String> = plans
            .flat_map(|plan| plan.approach.checks())
            .map(|check| one_line(&check.action.to_string().replace('\n', " ⏎ ")))
            .collect();
        actions.dedup();
        text.extend(actions.iter().map(|action| format!("    {action}\n")));
    }
    text += if adopts {
        "\nThey are adopted."
    } else {
        "\nNone of them runs yet. If the commands are safe: mdaccept init --adopt"
    };
    machine.secrets.safe(&text, usize::MAX)
}

fn configuration(
    package: &Path,
    old: &Config,
    new: &Config,
    is_new: bool,
) -> Result<Option<(PathBuf, String)>, String> {
    let existing = config::FILES
        .iter()
        .find(|name| package.join(name).exists());
    let own = existing.filter(|name| !name.ends_with(".json"));
    let lists = [
        ("include", &old.include, &new.include),
        ("exclude", &old.exclude, &new.exclude),
    ];
    if lists.iter().all(|(_, old, new)| old == new) && (existing.is_some() || !is_new) {
        return Ok(None);
    }
    let path = package.join(own.unwrap_or(&config::FILES[0]));
    let mut text = match (own, existing) {
        (Some(_), _) => Source::read(&path)?.text(),
        // Our file takes the other's place, so it has to carry its settings.
        (None, Some(_)) => {
            let json = |config: &Config| serde_json::to_value(config).unwrap_or_default();
            let changed = difference(json(old), &json(&Config::default()));
            changed
                .map_or(Ok(String::new()), |changed| serde_yaml::to_string(&changed))
                .map_err(|error| error.to_string())?
        }
        (None, None) => HINT.into(),
    };
    for (key, _, new) in lists.into_iter().filter(|(_, old, new)| old != new) {
        text = with_list(&text, key, new);
    }
    Ok(Some((path, text)))
}

fn difference(value: Value, default: &Value) -> Option<Value> {
    match value {
        _ if value == *default => None,
        Value::Object(fields) => {
            let changed = |(key, field): (String, Value)| {
                difference(field, &default[&key]).map(|field| (key, field))
            };
            Some(Value::Object(
                fields.into_iter().filter_map(changed).collect(),
            ))
        }
        other => Some(other),
    }
}

/// The YAML with a top-level list set. Its comments and all other lines stay.
fn with_list(yaml: &str, key: &str, items: &[String]) -> String {
    let mut lines: Vec<String> = yaml.lines().map(str::to_owned).collect();
    let start = lines
        .iter()
        .position(|line| line.split(':').next().map(str::trim_end) == Some(key))
        .unwrap_or(lines.len());
    let is_inside =
        |line: &&String| line.is_empty() || line.starts_with([' ', '\t', '-', ']', '#']);
    let length = lines.iter().skip(start + 1).take_while(is_inside).count();
    let end = (start + 1 + length).min(lines.len());
    let kept: Vec<String> = lines[start..end]
        .iter()
        .filter(|line| line.is_empty() || line.trim_start().starts_with('#'))
        .cloned()
        .collect();
    let heading = (!items.is_empty()).then(|| format!("{key}:"));
    let rows = items
        .iter()
        .map(|item| format!("  - {}", Value::from(item.as_str())));
    lines.splice(start..end, heading.into_iter().chain(rows).chain(kept));
    lines.join("\n") + "\n"
}
