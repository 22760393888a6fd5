//! The criteria that a project already has. Old plans hold `rm -rf` and `pkill`, so none runs until
//! someone says so.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Error;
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
) -> Result<Survey, Error> {
    let project = machine.project();
    let active = paths_of(sources::find(project).map_err(Error::discovery)?);
    let everything = Project {
        root: project.root.clone(),
        config: Config::default(),
    };
    let markdown = sources::find_patterns(&everything, &["**/*.md"]).map_err(Error::discovery)?;
    let mut paths = paths_of(markdown);
    for path in &active {
        if !paths.contains(path) {
            paths.push(path.clone());
        }
    }
    // Once the crate is wired up, whatever is in the sources is there on purpose.
    paths.retain(|path| is_new || !active.contains(path));
    let files: Vec<File> = paths
        .into_iter()
        .map(|path| crate::spec::read(&project.root, &SourceFile::new(path)))
        .map(|document| File::new(document, &[], machine))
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
    let covered = paths_of(sources::find(&new).map_err(Error::discovery)?);
    let mut more = Vec::new();
    for (file, pattern) in files.iter().zip(patterns) {
        if adopts && !covered.contains(&file.document.path) {
            more.push(pattern);
        }
    }
    if let Some(starter) = starter
        && !sources::patterns(project).contains(&sources::DEFAULT_INCLUDE[0])
    {
        more.push(starter.to_owned());
    }
    if !more.is_empty() {
        new.config.include = sources::patterns(project)
            .into_iter()
            .map(str::to_owned)
            .chain(more)
            .collect();
    }
    let config = configuration(package, &project.config, &new.config, is_new)?;
    if files.is_empty() {
        return Ok((config, None));
    }
    Ok((config, Some(describe(machine, &files, adopts))))
}

fn paths_of(files: Vec<SourceFile>) -> Vec<String> {
    files.into_iter().map(|file| file.path).collect()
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
            .flat_map(|plan| plan.all_checks())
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
) -> Result<Option<(PathBuf, String)>, Error> {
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
        (Some(_), _) => Source::read(&path).map_err(Error::configuration)?.text(),
        // Our file takes the other's place, so it has to carry its settings.
        (None, Some(_)) => match difference(json(old), &json(&Config::default())) {
            Some(changed) => serde_yaml::to_string(&changed).map_err(Error::configuration)?,
            None => String::new(),
        },
        (None, None) => HINT.into(),
    };
    for (key, _, new) in lists.into_iter().filter(|(_, old, new)| old != new) {
        text = with_list(&text, key, new);
    }
    Ok(Some((path, text)))
}

fn json(config: &Config) -> Value {
    serde_json::to_value(config).unwrap_or_default()
}

fn difference(value: Value, default: &Value) -> Option<Value> {
    if value == *default {
        return None;
    }
    let Value::Object(fields) = value else {
        return Some(value);
    };
    let mut changed = serde_json::Map::new();
    for (key, field) in fields {
        if let Some(field) = difference(field, &default[&key]) {
            changed.insert(key, field);
        }
    }
    Some(Value::Object(changed))
}

/// The YAML with a top-level list set. Its comments and all other lines stay.
fn with_list(yaml: &str, key: &str, items: &[String]) -> String {
    let mut lines: Vec<String> = yaml.lines().map(str::to_owned).collect();
    let start = lines
        .iter()
        .position(|line| line.split(':').next().map(str::trim_end) == Some(key))
        .unwrap_or(lines.len());
    let length = lines
        .iter()
        .skip(start + 1)
        .take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']', '#']))
        .count();
    let end = (start + 1 + length).min(lines.len());
    let kept: Vec<String> = lines[start..end]
        .iter()
        .filter(|line| line.is_empty() || line.trim_start().starts_with('#'))
        .cloned()
        .collect();
    let mut list = Vec::new();
    if !items.is_empty() {
        list.push(format!("{key}:"));
    }
    for item in items {
        list.push(format!("  - {}", Value::from(item.as_str())));
    }
    list.extend(kept);
    lines.splice(start..end, list);
    lines.join("\n") + "\n"
}
