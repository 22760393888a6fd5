//! What each coding agent tells its stop hook, and how it is sent back to work.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::console;
use crate::gate::repository::{Repository, has_repository};
use crate::project::survey::is_a_project;
use crate::spec::config::{Choice, FILES};
use crate::spec::sources::{self, DEFAULT_INCLUDE};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

impl Agent {
    pub fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "cursor"][self as usize]
    }

    /// The file that holds its hooks.
    pub fn settings(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }

    /// Whether some text, such as that of its settings, calls our hook.
    pub fn is_hooked_in(self, text: &str) -> bool {
        let text = text.replace('=', " ");
        text.contains("mdaccept") && text.contains(&format!("--hook {}", self.name()))
    }

    /// What to print, with exit code 0, so that it goes on working.
    pub fn send_back(self, message: &str) -> Value {
        match self {
            Self::Cursor => json!({ "followup_message": message }),
            _ => json!({ "decision": "block", "reason": message }),
        }
    }
}

/// An agent's attempt to stop. Its word that it was sent back before is not relied on, since that
/// has been seen to be wrong.
pub struct Stop {
    pub session: String,
    /// Whether a person or an error cut its work short.
    pub is_interrupted: bool,
    folder: PathBuf,
}

impl Stop {
    pub fn read(input: &Value) -> Self {
        let session = input["session_id"]
            .as_str()
            .or(input["conversation_id"].as_str());
        let folder = input["cwd"]
            .as_str()
            .or(input["workspace_roots"][0].as_str());
        let folder = folder.filter(|folder| Path::new(folder).is_dir());
        Self {
            session: session.unwrap_or_default().to_owned(),
            is_interrupted: matches!(input["status"].as_str(), Some("aborted" | "error")),
            folder: folder.unwrap_or(".").into(),
        }
    }

    /// The project's folder. The agent may have gone into any other.
    pub fn project(&self, agent: Agent) -> PathBuf {
        let started_in = std::env::var_os(format!("{}_PROJECT_DIR", agent.name().to_uppercase()));
        let start = self
            .folder
            .canonicalize()
            .unwrap_or_else(|_| self.folder.clone());
        let found = project_around(&start, agent)
            .or_else(|| project_around(Path::new(&started_in?), agent))
            .or_else(|| only_project_in(&start));
        // At the top, the gate can still find that every criterion was deleted.
        let top = start.ancestors().find(|folder| has_repository(folder));
        Choice::default().folder(found.as_deref().or(top).unwrap_or(&start))
    }
}

/// A project at or above a folder, in the same repository. One that has the hook comes first.
pub fn project_around(start: &Path, agent: Agent) -> Option<PathBuf> {
    let mut way: Vec<&Path> = start.ancestors().collect();
    let top = way.iter().position(|folder| has_repository(folder));
    way.truncate(top.map_or(way.len(), |top| top + 1));
    way.retain(|folder| is_a_project(folder));
    let hooked = way.iter().find(|folder| {
        let settings = std::fs::read_to_string(folder.join(agent.settings()));
        settings.is_ok_and(|text| agent.is_hooked_in(&text))
    });
    Some(hooked.or(way.first())?.to_path_buf())
}

/// The folder of a repository's one configuration file, unless its top was a project until now.
pub fn only_project_in(start: &Path) -> Option<PathBuf> {
    let repository = Repository::around(start).ok()?;
    let places = DEFAULT_INCLUDE.map(sources::base);
    let mut arguments = vec!["ls-tree", "HEAD", "--"];
    arguments.extend(places.iter().map(String::as_str).chain(FILES));
    if repository
        .ask(&arguments)
        .is_ok_and(|found| !found.is_empty())
    {
        return None;
    }
    let mut files = repository.list().ok()?.files;
    files.retain(|path| FILES[..2].iter().any(|name| path.ends_with(name)));
    if files.len() > 1 {
        console::eprintln!("warning: this repository has several projects; give the hook `--root`");
        return None;
    }
    Some(repository.top.join(files.first()?.parent()?))
}
