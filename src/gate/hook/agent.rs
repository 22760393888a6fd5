//! What each coding agent tells its stop hook, and how it is sent back to work.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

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
    pub folder: PathBuf,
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
}
