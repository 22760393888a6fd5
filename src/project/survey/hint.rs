//! What to tell someone whose sources hold no criteria.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Find, Survey, configuration};
use crate::project::workspace::{Workspace, path_between};
use crate::spec::config::{self, Project};

/// An error must not keep anyone waiting.
const PATIENCE: Duration = Duration::from_secs(3);

/// The lines that follow "no criteria found". Empty if the tree has none either.
pub fn hint(project: &Project, package: &Path, workspace: Option<&Workspace>) -> String {
    let deadline = Some(Instant::now() + PATIENCE);
    let mut survey = Survey::of(project, deadline);
    let mut finds = survey.finds(project, &HashSet::new());
    let mut lines = Vec::new();
    let mut tree = "this tree";
    let mut folder = if configuration(package).is_some() {
        package
    } else {
        &project.root
    };
    if finds.is_empty()
        && let Some(workspace) = workspace
        && workspace.top() != project.root
        && project.root.starts_with(workspace.top())
    {
        let top = Project {
            root: workspace.top(),
            ..project.clone()
        };
        survey = Survey::of(&top, deadline);
        finds = survey.finds(&top, &HashSet::new());
        (tree, folder) = ("the workspace", package);
        lines.push(format!("root: {}", path_between(package, &top.root)));
    }
    let mut text = String::new();
    if !finds.is_empty() {
        text += &format!("\n\nThere are criteria in {tree}:\n");
        text.extend(finds.iter().map(Find::row));
        lines.push(include_line(finds.iter().map(|find| find.pattern.as_str())));
        text += &advice(project, folder, &lines);
    }
    for other in &survey.other_projects {
        let other = other.escape_debug();
        text += &format!("\n{other} has a configuration of its own: run mdaccept there");
    }
    if survey.is_cut_short {
        text += "\nThe tree is large, and not all of it was read.";
    }
    text
}

fn advice(project: &Project, folder: &Path, lines: &[String]) -> String {
    let name = configuration(folder).unwrap_or(config::FILES[0]);
    let mut text = format!("\nTo run them, put this in {}", folder.join(name).display());
    if !project.config.include.is_empty() {
        text += ", in place of its `include`";
    }
    text += ":\n\n";
    for line in lines {
        match line.split_once(": ").filter(|_| name.ends_with(".json")) {
            Some(("root", path)) => text += &format!("\"root\": \"{path}\",\n"),
            Some((key, value)) => text += &format!("\"{key}\": {value},\n"),
            None => text += &format!("{line}\n"),
        }
    }
    text + "\nThen `mdaccept list` shows their commands, and runs none."
}

pub fn include_line<'a>(patterns: impl Iterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = patterns.map(|own| Value::from(own).to_string()).collect();
    format!("include: [{}]", quoted.join(", "))
}

impl Find {
    pub fn row(&self) -> String {
        let what = match (self.criteria, self.files) {
            (0, _) => "steps".into(),
            (1, 1) => "1 criterion".into(),
            (criteria, 1) => format!("{criteria} criteria"),
            (criteria, files) => format!("{criteria} in {files} files"),
        };
        format!("  {} ({what})\n", self.place.escape_debug())
    }
}
