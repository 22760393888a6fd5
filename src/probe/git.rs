//! What git says about the checkout: its remote, its commit, and what has changed since.

use std::path::PathBuf;

use super::process::Environment;

pub struct Remote {
    /// As it is written, which over SSH may be an alias. Empty for a `file:` URL.
    pub host: String,
    pub is_ssh: bool,
    /// `owner/name`.
    pub name: String,
}

/// `origin`, or else the first.
pub fn remote(environment: &Environment) -> Option<Remote> {
    let remotes = environment.ask("git", &["remote"])?;
    let name = remotes
        .lines()
        .find(|name| *name == "origin")
        .or(remotes.lines().next())?;
    read_remote(&environment.ask("git", &["remote", "get-url", name])?)
}

fn read_remote(url: &str) -> Option<Remote> {
    let (scheme, (authority, path)) = match url.split_once("://") {
        Some((scheme, rest)) => (scheme, rest.split_once('/')?),
        None => ("ssh", url.split_once(':')?),
    };
    let mut host = authority.rsplit('@').next()?;
    // The port of any other protocol says nothing about the API's.
    if !scheme.starts_with("http") {
        host = host.split(':').next()?;
    }
    let path = path.trim_end_matches('/').trim_end_matches(".git");
    let mut parts = path.rsplit('/');
    let name = parts.next()?;
    let owner = parts.next()?;
    Some(Remote {
        host: host.into(),
        is_ssh: scheme.contains("ssh"),
        name: format!("{owner}/{name}"),
    })
}

/// The host that an alias stands for. `ssh -G` prints its configuration, and does not connect.
pub fn ssh_host(environment: &Environment, alias: &str) -> Option<String> {
    environment
        .ask("ssh", &["-G", "--", alias])?
        .lines()
        .find_map(|line| line.strip_prefix("hostname "))
        .map(str::to_owned)
}

/// The commit under test. A pull request's workflow checks out a merge commit that is never
/// deployed.
pub fn commit(environment: &Environment) -> Option<String> {
    pull_request_head(environment)
        .or_else(|| environment.ask("git", &["rev-parse", "HEAD"]))
        .or_else(|| environment.variable("GITHUB_SHA"))
}

pub struct Checkout {
    /// The real path of its top folder.
    pub top: PathBuf,
    pub commit: String,
    /// The paths below `top` that differ from the commit or are new, except those that git ignores.
    pub changes: Vec<String>,
}

/// Absent where no commit says anything of the root's files.
pub fn checkout(environment: &Environment) -> Option<Checkout> {
    let place = environment.ask("git", &["rev-parse", "--show-toplevel", "HEAD"])?;
    let (top, commit) = place.rsplit_once('\n')?;
    let tracked = environment.ask("git", &["ls-tree", "HEAD"])?;
    if tracked.is_empty() && environment.ask("git", &["check-ignore", "."]).is_some() {
        return None;
    }
    let status = [
        "--no-optional-locks",
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
    ];
    let status = environment.ask("git", &status)?;
    let paths = status
        .split('\0')
        .filter_map(|entry| entry.get("XY ".len()..));
    Some(Checkout {
        top: PathBuf::from(top).canonicalize().ok()?,
        commit: commit.to_owned(),
        changes: paths.map(str::to_owned).collect(),
    })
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
    use super::read_remote;

    #[test]
    fn remotes() {
        for (url, host, is_ssh) in [
            ("git@github.com:acme/shop.git", "github.com", true),
            ("work:acme/shop", "work", true),
            ("ssh://git@host:22/acme/shop.git/", "host", true),
            ("https://github.com/acme/shop", "github.com", false),
            ("https://me:word@host:8443/acme/shop", "host:8443", false),
            ("file:///srv/acme/shop.git", "", false),
        ] {
            let remote = read_remote(url).unwrap();
            assert_eq!(
                (&*remote.host, remote.is_ssh, &*remote.name),
                (host, is_ssh, "acme/shop")
            );
        }
        assert!(read_remote("../acme/shop").is_none());
    }
}
