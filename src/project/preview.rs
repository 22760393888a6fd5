//! Finds the deployment of the commit under test.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::url::{UrlError, tidy_url};
use crate::probe::http::Message;
use crate::probe::process::Environment;
use crate::probe::{Fault, git};
use crate::spec::config::Deployment;

/// Why there is no preview URL.
#[derive(Debug, thiserror::Error)]
pub enum PreviewError {
    #[error(transparent)]
    Url(#[from] UrlError),
    #[error("git does not know the commit")]
    NoCommit,
    #[error("commit {commit:.7} has no successful deployment")]
    NotDeployed { commit: String },
    #[error("no GitHub repository is known")]
    NoRepository,
    #[error("GitHub cannot be reached: {0}")]
    Unreachable(Fault),
    #[error("GitHub answered with HTTP {status}")]
    BadAnswer { status: u16 },
}

pub struct Previews<'a> {
    pub config: &'a Deployment,
    pub environment: &'a Environment,
    /// Keeps a token out of all output.
    pub hide: &'a dyn Fn(&str),
}

impl Previews<'_> {
    /// The preview's URL.
    pub fn find(&self) -> Result<String, PreviewError> {
        if !self.config.url.is_empty() {
            return with_https(&self.config.url);
        }
        let commit = git::commit(self.environment);
        let is_this_commit = self
            .environment
            .variable("VERCEL_GIT_COMMIT_SHA")
            .zip(commit.as_ref())
            .is_none_or(|(deployed, commit)| deployed == *commit);
        if is_this_commit && let Some(url) = self.environment.variable("VERCEL_URL") {
            return with_https(&url);
        }
        self.wait_for(commit.ok_or(PreviewError::NoCommit)?)
    }

    fn wait_for(&self, commit: String) -> Result<String, PreviewError> {
        let start = Instant::now();
        let mut pause = Duration::from_millis(250);
        let patience = if self.config.wait_for_deployment {
            Duration::from_secs(self.config.deployment_timeout)
        } else {
            Duration::ZERO
        };
        loop {
            if let Some(url) = self.ask_vercel(&commit) {
                return with_https(&url);
            }
            match self.ask_github(&commit) {
                Ok(Some(url)) => return with_https(&url),
                Err(error) if !self.is_on_vercel() || start.elapsed() >= patience => {
                    return Err(error);
                }
                _ if start.elapsed() >= patience => {
                    return Err(PreviewError::NotDeployed { commit });
                }
                _ => std::thread::sleep(pause.min(patience.saturating_sub(start.elapsed()))),
            }
            pause = Duration::from_secs(10).min(pause * 2);
        }
    }

    fn is_on_vercel(&self) -> bool {
        self.config.service.eq_ignore_ascii_case("vercel")
    }

    fn ask_vercel(&self, commit: &str) -> Option<String> {
        if !self.is_on_vercel() {
            return None;
        }
        let wanted = format!("githubCommitSha={commit}");
        let place = match self.config.environment.as_str() {
            "" => "preview".into(),
            named => named.to_lowercase(),
        };
        let arguments = [
            "list",
            "--meta",
            &wanted,
            "--status",
            "READY",
            "--environment",
            &place,
        ];
        self.environment
            .ask("vercel", &arguments)?
            .split_whitespace()
            .find(|word| word.starts_with("https://") || word.starts_with("http://"))
            .map(str::to_owned)
    }

    fn ask_github(&self, commit: &str) -> Result<Option<String>, PreviewError> {
        let repository = git::repository(self.environment).ok_or(PreviewError::NoRepository)?;
        let token = git::token(self.environment).inspect(|token| (self.hide)(token));
        let base = format!(
            "{}/repos/{repository}/deployments",
            git::api_url(self.environment)
        );
        for deployment in list(
            &format!("{base}?sha={commit}&per_page=100"),
            token.as_deref(),
        )? {
            if !self.is_wanted(&deployment) {
                continue;
            }
            let address = format!("{base}/{}/statuses?per_page=100", deployment["id"]);
            let statuses = list(&address, token.as_deref())?;
            let url = statuses
                .iter()
                .find(|status| status["state"] == "success")
                .and_then(|status| status["environment_url"].as_str());
            if let Some(url) = url.filter(|url| !url.is_empty()) {
                return Ok(Some(url.to_owned()));
            }
        }
        Ok(None)
    }

    /// Tests write data, so production is used only when it is asked for by name.
    fn is_wanted(&self, deployment: &Value) -> bool {
        let name = deployment["environment"]
            .as_str()
            .unwrap_or_default()
            .to_lowercase();
        if self.config.environment.is_empty() {
            !name.starts_with("production") && deployment["production_environment"] != true
        } else {
            name == self.config.environment.to_lowercase()
        }
    }
}

fn with_https(url: &str) -> Result<String, PreviewError> {
    let scheme = if url.contains("://") { "" } else { "https://" };
    Ok(tidy_url(&format!("{scheme}{url}"), "the preview URL")?)
}

fn list(url: &str, token: Option<&str>) -> Result<Vec<Value>, PreviewError> {
    let mut message =
        Message::get(url, Duration::from_secs(30)).map_err(PreviewError::Unreachable)?;
    message.headers = git::api_headers(token);
    let response = message.send().map_err(PreviewError::Unreachable)?;
    serde_json::from_str(&response.body.unwrap_or_default()).map_err(|_| PreviewError::BadAnswer {
        status: response.status,
    })
}
