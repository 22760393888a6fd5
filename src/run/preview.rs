//! Finds the deployment of the commit under test.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::Machine;
use super::site::tidy_url;
use crate::probe::git;
use crate::probe::http::Message;

/// The preview's URL, or why there is none.
pub fn find(machine: &Machine) -> Result<String, String> {
    let (config, environment) = (&machine.config().deployment, &machine.environment);
    let secure = |url: String| {
        tidy_url(
            &if url.contains("://") {
                url
            } else {
                format!("https://{url}")
            },
            "the preview URL",
        )
    };
    if !config.url.is_empty() {
        return secure(config.url.clone());
    }
    let commit = git::commit(environment);
    let is_this_commit = environment
        .variable("VERCEL_GIT_COMMIT_SHA")
        .zip(commit.as_ref())
        .is_none_or(|(deployed, commit)| deployed == *commit);
    if let Some(url) = environment
        .variable("VERCEL_URL")
        .filter(|_| is_this_commit)
    {
        return secure(url);
    }
    let commit = commit.ok_or("git does not know the commit")?;
    let (start, mut pause) = (Instant::now(), Duration::from_millis(250));
    let patience = Duration::from_secs(if config.wait_for_deployment {
        config.deployment_timeout
    } else {
        0
    });
    loop {
        let found = from_vercel(machine, &commit)
            .map_or_else(|| from_github(machine, &commit), |url| Ok(Some(url)));
        match found {
            Ok(Some(url)) => return secure(url),
            Err(why)
                if !config.service.eq_ignore_ascii_case("vercel")
                    || start.elapsed() >= patience =>
            {
                return Err(why);
            }
            _ if start.elapsed() >= patience => {
                return Err(format!("commit {commit:.7} has no successful deployment"));
            }
            _ => std::thread::sleep(pause.min(patience.saturating_sub(start.elapsed()))),
        }
        pause = Duration::from_secs(10).min(pause * 2);
    }
}

fn from_vercel(machine: &Machine, commit: &str) -> Option<String> {
    let config = &machine.config().deployment;
    config
        .service
        .eq_ignore_ascii_case("vercel")
        .then_some(())?;
    let (wanted, place) = (
        format!("githubCommitSha={commit}"),
        if config.environment.is_empty() {
            "preview".into()
        } else {
            config.environment.to_lowercase()
        },
    );
    let listed = machine.environment.ask(
        "vercel",
        &[
            "list",
            "--meta",
            &wanted,
            "--status",
            "READY",
            "--environment",
            &place,
        ],
    )?;
    listed
        .split_whitespace()
        .find(|word| word.starts_with("https://") || word.starts_with("http://"))
        .map(str::to_owned)
}

fn from_github(machine: &Machine, commit: &str) -> Result<Option<String>, String> {
    let environment = &machine.environment;
    let repository = git::repository(environment).ok_or("no GitHub repository is known")?;
    let token = machine.github_token();
    let list = |path: String| {
        let url = format!(
            "{}/repos/{repository}/deployments{path}per_page=100",
            git::api_url(environment)
        );
        let message = Message::get(&url, Duration::from_secs(30)).map(|message| Message {
            headers: git::api_headers(token.as_deref()),
            ..message
        });
        let response = message
            .and_then(|message| message.send())
            .map_err(|fault| format!("GitHub cannot be reached: {}", fault.message))?;
        serde_json::from_str::<Vec<Value>>(&response.body.unwrap_or_default())
            .map_err(|_| format!("GitHub answered with HTTP {}", response.status))
    };
    let wanted = machine.config().deployment.environment.to_lowercase();
    // Tests write data, so production is used only when it is asked for by name.
    let fits = |deployment: &&Value| {
        let name = deployment["environment"]
            .as_str()
            .unwrap_or_default()
            .to_lowercase();
        if wanted.is_empty() {
            !name.starts_with("production") && deployment["production_environment"] != true
        } else {
            name == wanted
        }
    };
    for deployment in list(format!("?sha={commit}&"))?.iter().filter(fits) {
        let statuses = list(format!("/{}/statuses?", deployment["id"]))?;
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
