//! The criteria that a project already has. Old plans hold `rm -rf` and `pkill`, so none runs until
//! someone says so.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Error;
use crate::project::survey::{Find, Survey, include_line};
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
type Adoption = (Option<(PathBuf, String)>, Option<String>);

pub struct Wiring<'a> {
    /// The folder of the configuration.
    pub home: &'a Path,
    /// Whether that is the top of a workspace, which the harness finds by our own file alone.
    pub is_shared: bool,
    pub is_new: bool,
    pub starter: Option<&'a str>,
}

pub fn survey(machine: &Machine, wiring: &Wiring, adopts: bool) -> Result<Adoption, Error> {
    let project = machine.project();
    let active = sources_of(project)?;
    let everything = Project {
        config: Config::default(),
        ..project.clone()
    };
    let survey = Survey::of(&everything, None);
    let files = dormant(machine, &survey, &active, wiring.is_new);

    let mut new = project.clone();
    for file in &files {
        let pattern = globset::escape(&file.document.path);
        if adopts {
            new.config.exclude.retain(|own| *own != pattern);
        } else if active.contains(&file.document.path) {
            new.config.exclude.push(pattern);
        }
    }
    let mut include = sources::patterns(project);
    let usual = include.len();
    if !include.contains(&sources::DEFAULT_INCLUDE[0]) {
        include.extend(wiring.starter);
    }
    let finds = survey.finds(&new, &sources_of(&new)?);
    let mut wider = include.clone();
    if project.config.include.is_empty() {
        // Once it is written down, a pattern that matches nothing gets a warning.
        wider.retain(|pattern| {
            *pattern == sources::DEFAULT_INCLUDE[0]
                || project.root.join(sources::base(pattern)).exists()
        });
    }
    wider.extend(finds.iter().map(|find| find.pattern.as_str()));
    if adopts && !finds.is_empty() {
        new.config.include = wider.iter().map(|&own| own.to_owned()).collect();
    } else if include.len() > usual {
        new.config.include = include.iter().map(|&own| own.to_owned()).collect();
    }
    let config = configuration(wiring, &project.config, &new.config)?;
    if files.is_empty() {
        return Ok((config, None));
    }
    let text = describe(&files) + &closing(&finds, &wider, adopts);
    Ok((config, Some(machine.secrets.safe(&text, usize::MAX))))
}

fn sources_of(project: &Project) -> Result<HashSet<String>, Error> {
    let files = sources::find(project).map_err(Error::discovery)?;
    Ok(files.into_iter().map(|file| file.path).collect())
}

/// The files with criteria that nobody has yet chosen to run with cargo.
fn dormant(
    machine: &Machine,
    survey: &Survey,
    active: &HashSet<String>,
    is_new: bool,
) -> Vec<File> {
    let project = machine.project();
    let mut documents = survey.documents.clone();
    documents.retain(|document| !active.contains(&document.path));
    let mut paths = HashSet::new();
    // Once the crate is wired up, whatever is in the sources is there on purpose.
    if is_new {
        paths.clone_from(active);
    }
    // What an earlier run held back, even if the survey passes over it.
    let mut unfiltered = project.clone();
    unfiltered.config.exclude.clear();
    for path in sources_of(&unfiltered).unwrap_or_default() {
        if project.config.exclude.contains(&globset::escape(&path)) {
            paths.insert(path);
        }
    }
    documents.retain(|document| !paths.contains(&document.path));
    for path in paths {
        documents.push(crate::spec::read(&project.root, &SourceFile::new(path)));
    }
    documents.retain(|document| !document.items.is_empty());
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    documents
        .into_iter()
        .map(|document| File::new(document, &[], machine))
        .collect()
}

fn describe(files: &[File]) -> String {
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
            .flat_map(|plan| {
                plan.all_checks()
                    .map(|check| plan.as_written(&check.command()))
            })
            .map(|command| one_line(&command.replace('\n', " ⏎ ")))
            .collect();
        actions.dedup();
        text.extend(actions.iter().map(|action| format!("    {action}\n")));
    }
    text
}

fn closing(finds: &[Find], include: &[&str], adopts: bool) -> String {
    let mut text = String::new();
    if !finds.is_empty() {
        text += "\nOutside the usual sources, they are in:\n";
        text.extend(finds.iter().map(Find::row));
    }
    text += if adopts {
        "\nThey are adopted."
    } else {
        "\nNone of them runs yet. If the commands are safe: mdaccept init --adopt"
    };
    if !finds.is_empty() {
        let line = include_line(include.iter().copied());
        text += &if adopts {
            format!(" mdaccept.yaml now has:\n\n{line}")
        } else {
            format!("\nOr choose among those folders, with this line in mdaccept.yaml:\n\n{line}")
        };
    }
    text
}

fn configuration(
    wiring: &Wiring,
    old: &Config,
    new: &Config,
) -> Result<Option<(PathBuf, String)>, Error> {
    let package = wiring.home;
    let existing = config::FILES
        .iter()
        .find(|name| package.join(name).exists());
    let own = existing.filter(|name| !name.ends_with(".json"));
    let lists = [
        ("include", &old.include, &new.include),
        ("exclude", &old.exclude, &new.exclude),
    ];
    let is_missing = own.is_none() && (wiring.is_shared || wiring.is_new && existing.is_none());
    if lists.iter().all(|(_, old, new)| old == new) && !is_missing {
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
