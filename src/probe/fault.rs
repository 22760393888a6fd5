//! Why a probe could not look.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Why a check could not be carried out.
#[derive(Clone, Debug, Default, Deserialize, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub fix: Option<String>,
    pub command: Option<String>,
    pub output: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum FaultKind {
    #[default]
    Broken,
    Timeout,
    MissingTool,
    /// A test runner found no test to run.
    NoTest,
    /// The page did not load, and had this HTTP status.
    ErrorPage(u16),
    /// A run that must change nothing was asked to type a password.
    CredentialsRefused,
    /// A field was as before, after text had been typed into it.
    KeysRefused,
    /// Something that the check depends on is missing.
    Blocked,
    NoBaseUrl,
    UnmetPrerequisite,
    /// Nothing answers at the address.
    Unreachable,
    ConnectionRefused,
    /// The server's certificate is not accepted.
    Certificate,
    /// The browser cannot be started.
    NoBrowser,
    ProfileLocked,
}

impl FaultKind {
    /// Whether something that the check depends on is missing, so that a retry is pointless.
    pub fn is_blocked(self) -> bool {
        matches!(
            self,
            Self::Blocked | Self::NoBaseUrl | Self::UnmetPrerequisite
        )
    }

    pub fn is_unreachable(self) -> bool {
        matches!(
            self,
            Self::Unreachable | Self::ConnectionRefused | Self::Certificate
        )
    }

    /// Whether the check never got as far as its target.
    pub fn kept_from_target(self) -> bool {
        self.is_blocked()
            || self.is_unreachable()
            || matches!(self, Self::NoBrowser | Self::ProfileLocked)
    }

    /// Whether the message is in our own fixed words, and so quotes nothing that was seen.
    pub fn has_fixed_message(self) -> bool {
        matches!(
            self,
            Self::Timeout
                | Self::MissingTool
                | Self::ErrorPage(_)
                | Self::NoBaseUrl
                | Self::ConnectionRefused
        )
    }
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn blocked(message: impl Into<String>) -> Self {
        Self::new(message).kind(FaultKind::Blocked)
    }

    pub fn timeout(limit: Duration, setting: &str) -> Self {
        Self::new(format!("timeout after {}s", limit.as_secs_f64()))
            .kind(FaultKind::Timeout)
            .fix(format!("if it needs longer, raise `autoVerify.{setting}`"))
    }

    pub fn refused() -> Self {
        let fix = "start the server, or set `devServer.command` so that the run starts it; \
                   check the port";
        Self::new("connection refused - is server running?")
            .kind(FaultKind::ConnectionRefused)
            .fix(fix)
    }

    pub fn certificate(problem: impl Display) -> Self {
        Self::new(format!(
            "the server's certificate is not accepted: {problem}"
        ))
        .kind(FaultKind::Certificate)
        .fix("for a development server, name its certificate or authority in `devServer.caFile`")
    }

    pub fn too_large(what: &str) -> Self {
        let limit = super::process::MAX_BYTES >> 20;
        Self::new(format!("{what} is larger than the limit of {limit} MiB"))
    }

    /// `key` is the setting whose value names the variable.
    pub fn unset_in(key: &str, variable: &str) -> Self {
        Self::blocked(format!("`{key}` uses `${variable}`, which is not set"))
            .fix(format!("set {variable}, or write `$$` for a dollar sign"))
    }

    pub fn no_tool(program: &str) -> Self {
        Self::new(format!("tool not available: `{program}`"))
            .kind(FaultKind::MissingTool)
            .fix(format!("install `{program}`, or put it on PATH"))
    }

    /// Names the step that failed. The message is then no longer fixed, so neither is its kind.
    pub fn during(self, step: impl Display) -> Self {
        let kind = match self.kind {
            kind if !kind.has_fixed_message() => kind,
            FaultKind::NoBaseUrl => FaultKind::Blocked,
            FaultKind::ConnectionRefused => FaultKind::Unreachable,
            _ => FaultKind::Broken,
        };
        Self {
            kind,
            message: format!("cannot {step}: {}", self.message),
            ..self
        }
    }

    pub fn kind(self, kind: FaultKind) -> Self {
        Self { kind, ..self }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self {
            fix: Some(fix.into()),
            ..self
        }
    }

    pub fn output(self, output: String) -> Self {
        Self { output, ..self }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}
