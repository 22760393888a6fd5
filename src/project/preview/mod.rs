//! Finds the deployment of the commit under test.

mod github;
mod names;
mod vercel;

use std::time::{Duration, Instant};

use super::url::{UrlError, tidy_url};
use crate::probe::git;
use crate::probe::github::ApiError;
use crate::probe::process::Environment;
use crate::spec::config::Deployment;
use github::Deployments;

/// Why there is no preview URL.
#[derive(Debug, thiserror::Error)]
pub enum PreviewError {
    #[error(transparent)]
    Url(#[from] UrlError),
    #[error("git does not know the commit")]
    NoCommit,
    #[error("commit {commit:.7} has no successful deployment{}", aside(.passed_over))]
    NotDeployed {
        commit: String,
        /// Each environment that it has, and why that will not do.
        passed_over: Vec<String>,
    },
    #[error(
        "several deployments could be meant: {}; name one in `deployment.environment`",
        .candidates.join(", ")
    )]
    Several { candidates: Vec<String> },
    #[error(
        "VERCEL_URL is in `{name}`, which `deployment.environment` does not name, and {otherwise}"
    )]
    Unnamed {
        name: String,
        otherwise: Box<PreviewError>,
    },
    #[error("no GitHub repository is known")]
    NoRepository,
    #[error("the deployments cannot be listed: {0}")]
    Api(#[from] ApiError),
}

fn aside(remarks: &[String]) -> String {
    if remarks.is_empty() {
        return String::new();
    }
    format!(" to use ({})", remarks.join("; "))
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
        let Some(own) = vercel::Own::read(self.environment, commit.as_deref()) else {
            return self.wait_for(commit);
        };
        let Some(name) = own.unwanted_environment(&self.config.environment) else {
            return with_https(&own.url);
        };
        self.wait_for(commit).map_err(|why| PreviewError::Unnamed {
            name: name.into(),
            otherwise: why.into(),
        })
    }

    fn wait_for(&self, commit: Option<String>) -> Result<String, PreviewError> {
        let commit = commit.ok_or(PreviewError::NoCommit)?;
        let named = &self.config.environment;
        let is_on_vercel = self.config.service.eq_ignore_ascii_case("vercel");
        let start = Instant::now();
        let mut pause = Duration::from_millis(250);
        let patience = if self.config.wait_for_deployment {
            Duration::from_secs(self.config.deployment_timeout)
        } else {
            Duration::ZERO
        };
        let mut deployments = None;
        loop {
            if is_on_vercel && let Some(url) = vercel::ask(self.environment, &commit, named)? {
                return with_https(&url);
            }
            let why = match self.ask_github(&mut deployments, &commit) {
                Ok(url) => return with_https(&url),
                Err(why) => why,
            };
            let may_come = match why {
                PreviewError::NotDeployed { .. } => true,
                PreviewError::Several { .. } => false,
                _ => is_on_vercel,
            };
            if !may_come || start.elapsed() >= patience {
                return Err(why);
            }
            std::thread::sleep(pause.min(patience.saturating_sub(start.elapsed())));
            pause = Duration::from_secs(10).min(pause * 2);
        }
    }

    /// `kept` holds the repository and its token from one poll to the next.
    fn ask_github(
        &self,
        kept: &mut Option<Deployments>,
        commit: &str,
    ) -> Result<String, PreviewError> {
        let deployments = match kept {
            Some(deployments) => deployments,
            None => kept.insert(Deployments::new(self.environment, self.hide)?),
        };
        deployments.find(commit, &self.config.environment)
    }
}

fn with_https(url: &str) -> Result<String, PreviewError> {
    let scheme = if url.contains("://") { "" } else { "https://" };
    Ok(tidy_url(&format!("{scheme}{url}"), "the preview URL")?)
}
