//! `mdaccept init --agent`: a skill, and the gate as a stop hook.

use std::io::ErrorKind;
use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::{Changes, Error, read};
use crate::cli::Outcome;
use crate::cli::hook::TIME_LIMIT;
use crate::cli::options::Place;
use crate::gate::hook::{Agent, only_project_in, project_around};
use crate::plan::model::script::quote;
use crate::probe::process::Environment;
use crate::project::survey::is_a_project;

const SKILL: &str = include_str!("skill.md");
/// In seconds. The agent waits longer than the hook takes, so that it hears why time ran out.
const TIMEOUT: u64 = TIME_LIMIT + 30;

pub fn main(place: &Place, agents: &[Agent]) -> Outcome {
    let home = place.home();
    let home = home
        .canonicalize()
        .map_err(|cause| Error::Open { path: home, cause })?;
    let around = project_around(&home, agents[0]).filter(|_| place.root.is_none());
    let home = around.unwrap_or(home);
    let mut changes = Changes::default();
    if !is_a_project(&home) && only_project_in(&home).is_none() {
        changes.remarks.push(
            "No criteria are set up here, so the hook has nothing to say until there are some in \
             uat/, or a mdaccept.yaml."
                .into(),
        );
    }
    if let Some(config) = &place.config {
        changes.remarks.push(format!(
            "The hook reads the project's own configuration, and not {}. An agent may run it \
             from any folder, so give it `--config` with an absolute path.",
            config.display()
        ));
    }
    for &agent in agents {
        changes.add_skill(&home, agent);
        changes.add_hook(&home, agent, &command(agent, place))?;
    }
    changes.files.sort();
    changes.files.dedup();
    let here = place.folder().canonicalize().unwrap_or_default();
    let names: Vec<&str> = agents.iter().map(|agent| agent.name()).collect();
    let environment = Environment::new(&home, home.clone(), Vec::new());
    changes.apply(&environment, &here, &names.join(", "))?;
    Ok(true)
}

impl Changes {
    fn add_skill(&mut self, home: &Path, agent: Agent) {
        let folder = if agent == Agent::Claude {
            ".claude"
        } else {
            ".agents"
        };
        let name = format!("{folder}/skills/mdaccept/SKILL.md");
        let path = home.join(&name);
        if !path.exists() {
            self.files.push((path, SKILL.into()));
        } else if read(&path).is_none_or(|text| !text.lines().eq(SKILL.lines())) {
            self.remarks.push(format!(
                "{name} differs from this version's skill, and is left as it is. To replace it, \
                 delete it and run this again."
            ));
        }
    }

    fn add_hook(&mut self, home: &Path, agent: Agent, command: &str) -> Result<(), Error> {
        let path = home.join(agent.settings());
        let text = match std::fs::read_to_string(&path) {
            Ok(text) => text,
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            Err(cause) => return Err(Error::Read { path, cause }),
        };
        let json = text.trim_start_matches('\u{FEFF}');
        let Some(merged) = with_hook(json, agent, command, &path)? else {
            if !json.contains(command) {
                self.remarks.push(format!(
                    "{} has the hook already, with another command than `{command}`, and is left \
                     as it is.",
                    agent.settings()
                ));
            }
            return Ok(());
        };
        let mark = &text[..text.len() - json.len()];
        self.files.push((path, format!("{mark}{merged}")));
        self.remarks.push(format!(
            "When {} stops, it will run `{command}`, so mdaccept has to be on its PATH. Start a \
             new session, and approve the hook if it asks.",
            agent.name(),
        ));
        Ok(())
    }
}

fn command(agent: Agent, place: &Place) -> String {
    let profile = place.profile.as_ref();
    let profile = profile.map(|name| format!(" --profile {}", quote(name)));
    format!(
        "mdaccept gate --hook {}{}",
        agent.name(),
        profile.unwrap_or_default()
    )
}

/// The settings with the hook added and all else as it was, unless they have it already.
fn with_hook(
    text: &str,
    agent: Agent,
    command: &str,
    path: &Path,
) -> Result<Option<String>, Error> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|cause| Error::Json {
        path: path.to_owned(),
        cause: Box::new(cause),
    })?;
    let misshapen = |what: String| Error::Shape {
        path: path.to_owned(),
        what,
    };
    let settings = root
        .object_value_or_create()
        .ok_or_else(|| misshapen("it is not an object".into()))?;
    if agent == Agent::Cursor && settings.get("version").is_none() {
        settings.append("version", json!(1));
    }
    let hooks = settings
        .object_value_or_create("hooks")
        .ok_or_else(|| misshapen("`hooks` is not an object".into()))?;
    let (event, entry) = entry(agent, command);
    let list = hooks
        .array_value_or_create(event)
        .ok_or_else(|| misshapen(format!("`hooks.{event}` is not a list")))?;
    if list
        .elements()
        .iter()
        .any(|own| agent.is_hooked_in(&own.to_string()))
    {
        return Ok(None);
    }
    list.append(entry);
    Ok(Some(root.to_string()))
}

/// The event at which an agent stops, and our element of its list.
fn entry(agent: Agent, command: &str) -> (&'static str, CstInputValue) {
    let (event, timeout) = match agent {
        Agent::Cursor => return ("stop", json!({ "command": command, "timeout": TIMEOUT })),
        Agent::Gemini => ("AfterAgent", TIMEOUT * 1_000),
        Agent::Claude | Agent::Codex => ("Stop", TIMEOUT),
    };
    let hook = json!({ "type": "command", "command": command, "timeout": timeout });
    (event, json!({ "hooks": [hook] }))
}
