//! Chooses among the deployments that GitHub lists for a commit.

use serde_json::Value;

use super::{PreviewError, names};
use crate::probe::github::retry::persist;
use crate::probe::github::{Api, ApiError, Hosts};
use crate::probe::process::Environment;

pub struct Deployments {
    api: Api,
    url: String,
}

/// An environment, however often the commit was deployed to it.
struct Candidate {
    name: String,
    /// Of its newest deployment whose latest status is a success.
    url: Option<String>,
    /// The latest status of its newest deployment.
    state: String,
}

impl Candidate {
    fn describe(&self) -> String {
        let name = &self.name;
        match (&self.url, self.state.as_str()) {
            (Some(url), _) => format!("`{name}` at {url}"),
            (None, "success") => format!("`{name}` has no URL"),
            (None, state) => format!("`{name}` is in state {state}"),
        }
    }
}

impl Deployments {
    pub fn new(environment: &Environment, hide: &dyn Fn(&str)) -> Result<Self, PreviewError> {
        let hosts = Hosts::new(environment, None)?;
        if hosts.home.name.is_empty() {
            return Err(PreviewError::NoRepository);
        }
        let api = hosts.api(&hosts.home.host, false);
        if let Some(token) = &api.token {
            hide(token);
        }
        let url = format!("{}/repos/{}/deployments", api.url, hosts.home.name);
        Ok(Self { api, url })
    }

    /// The URL of the `named` environment, or with no name, of the only one but production.
    pub fn find(&self, commit: &str, named: &str) -> Result<String, PreviewError> {
        let all = self.newest_first(&format!("{}?sha={commit}", self.url))?;
        let has_exact = all.iter().any(|one| names::is_same(name(one), named));
        let mut candidates = Vec::new();
        let mut passed_over = Vec::new();
        for deployment in &all {
            match objection(deployment, named, has_exact) {
                None => self.add(deployment, &mut candidates)?,
                Some(why) if passed_over.contains(&why) => {}
                Some(why) => passed_over.push(why),
            }
        }
        if let Some(url) = only_url(&candidates)? {
            return Ok(url);
        }
        passed_over.extend(candidates.iter().map(Candidate::describe));
        Err(PreviewError::NotDeployed {
            commit: commit.into(),
            passed_over,
        })
    }

    fn add(&self, deployment: &Value, candidates: &mut Vec<Candidate>) -> Result<(), ApiError> {
        let name = name(deployment);
        let known = candidates
            .iter_mut()
            .find(|known| names::is_same(&known.name, name));
        if known.as_ref().is_some_and(|known| known.url.is_some()) {
            return Ok(());
        }
        let statuses = self.newest_first(&format!("{}/{}/statuses", self.url, deployment["id"]))?;
        let latest = statuses.first().unwrap_or(&Value::Null);
        let state = latest["state"].as_str().unwrap_or("pending");
        let url = latest["environment_url"]
            .as_str()
            .filter(|url| state == "success" && !url.is_empty())
            .map(str::to_owned);
        match known {
            Some(known) => known.url = url,
            None => candidates.push(Candidate {
                name: name.into(),
                url,
                state: state.into(),
            }),
        }
        Ok(())
    }

    /// GitHub lists in this order, but does not promise to.
    fn newest_first(&self, url: &str) -> Result<Vec<Value>, ApiError> {
        let mut all = persist(|| self.api.list(url))?;
        all.sort_by(|one, other| {
            other["created_at"]
                .as_str()
                .cmp(&one["created_at"].as_str())
        });
        Ok(all)
    }
}

fn name(deployment: &Value) -> &str {
    deployment["environment"].as_str().unwrap_or_default()
}

/// Why a deployment is no candidate. `Preview` names `Preview – web` too, unless `has_exact` says
/// that an environment has just that name.
fn objection(deployment: &Value, named: &str, has_exact: bool) -> Option<String> {
    let name = name(deployment);
    if !named.is_empty() && names::is_same(name, named) {
        return None;
    }
    let is_production = deployment["production_environment"] == true || names::is_production(name);
    if is_production && !names::is_production(named) {
        return Some(format!(
            "`{name}` is production, which `deployment.environment` must name"
        ));
    }
    if named.is_empty() || !has_exact && names::is_same(names::split(name).0, named) {
        return None;
    }
    Some(format!("`{name}` is not `{named}`"))
}

/// A monorepo's other projects are rivals in any state. Otherwise the quickest build would be
/// tested, or the one that did not break.
fn only_url(candidates: &[Candidate]) -> Result<Option<String>, PreviewError> {
    let ready: Vec<&Candidate> = candidates.iter().filter(|one| one.url.is_some()).collect();
    let mut rivals = Vec::new();
    for candidate in candidates {
        if ready
            .iter()
            .any(|ready| names::have_same_stage(&ready.name, &candidate.name))
        {
            rivals.push(candidate.describe());
        }
    }
    if rivals.len() > 1 {
        return Err(PreviewError::Several { candidates: rivals });
    }
    Ok(ready.first().and_then(|only| only.url.clone()))
}
