//! What git and the environment say about the repository and its home on GitHub.

use super::process::Environment;

/// `owner/name`, from the `CC_GITHUB_*` settings, a workflow's variable or the git remote.
pub fn repository(environment: &Environment) -> Option<String> {
    let set = environment
        .variable("CC_GITHUB_OWNER")
        .zip(environment.variable("CC_GITHUB_REPO"));
    set.map(|(owner, name)| format!("{owner}/{name}"))
        .or_else(|| remote(environment))
        .or_else(|| environment.variable("GITHUB_REPOSITORY"))
}

fn remote(environment: &Environment) -> Option<String> {
    let remotes = environment.ask("git", &["remote"])?;
    let name = remotes
        .lines()
        .find(|name| *name == "origin")
        .or(remotes.lines().next())?;
    slug(&environment.ask("git", &["remote", "get-url", name])?)
}

fn slug(remote: &str) -> Option<String> {
    let path = remote.trim_end_matches('/').trim_end_matches(".git");
    let mut parts = path.rsplit(['/', ':']);
    let name = parts.next()?;
    let owner = parts.next()?;
    if !remote.contains(':') {
        return None;
    }
    Some(format!("{owner}/{name}"))
}

pub fn api_url(environment: &Environment) -> String {
    environment
        .variable("GITHUB_API_URL")
        .unwrap_or("https://api.github.com".into())
        .trim_end_matches('/')
        .to_owned()
}

pub fn token(environment: &Environment) -> Option<String> {
    environment
        .variable("GITHUB_TOKEN")
        .or_else(|| environment.variable("GH_TOKEN"))
        .or_else(|| {
            environment
                .ask("gh", &["auth", "token"])
                .filter(|token| !token.is_empty())
        })
}

pub fn api_headers(token: Option<&str>) -> Vec<(String, String)> {
    let fixed = [
        ("Accept", "application/vnd.github+json"),
        ("X-GitHub-Api-Version", "2022-11-28"),
        ("Content-Type", "application/json"),
    ];
    let fixed = fixed
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
    fixed
        .chain(token.map(|token| ("Authorization".into(), format!("Bearer {token}"))))
        .collect()
}

/// The commit under test. A pull request's workflow checks out a merge commit that is never
/// deployed.
pub fn commit(environment: &Environment) -> Option<String> {
    pull_request_head(environment)
        .or_else(|| environment.ask("git", &["rev-parse", "HEAD"]))
        .or_else(|| environment.variable("GITHUB_SHA"))
}

fn pull_request_head(environment: &Environment) -> Option<String> {
    let event = std::fs::read(environment.variable("GITHUB_EVENT_PATH")?).ok()?;
    let event: serde_json::Value = serde_json::from_slice(&event).ok()?;
    event["pull_request"]["head"]["sha"]
        .as_str()
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    #[test]
    fn remotes() {
        for remote in [
            "git@github.com:acme/shop.git",
            "https://github.com/acme/shop",
            "ssh://git@host:22/acme/shop.git/",
        ] {
            assert_eq!(super::slug(remote).as_deref(), Some("acme/shop"));
        }
        assert_eq!(super::slug("../acme/shop"), None);
    }
}
