//! Which host a repository is on, where its API is, and which token belongs to it.

use std::time::Duration;

use super::{Api, ApiError, Host, Repo};
use crate::probe::git::{self, Remote};
use crate::probe::process::{self, Environment};

const CLOUD_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const SERVER_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

pub struct Hosts<'a> {
    environment: &'a Environment,
    settings: Settings,
    /// The host that is meant when the user types none.
    implied: Host,
    /// The repository that is checked out, or that was named in its place.
    pub home: Repo,
}

impl<'a> Hosts<'a> {
    /// `named` is `[HOST/]OWNER/NAME`. The `CC_GITHUB_*` settings, the git remote and a workflow's
    /// variable follow it, in that order.
    pub fn new(environment: &'a Environment, named: Option<&str>) -> Result<Self, ApiError> {
        let settings = Settings::read(|name| environment.variable(name))?;
        let named = named.map(str::to_owned).or_else(|| {
            let owner = environment.variable("CC_GITHUB_OWNER")?;
            let name = environment.variable("CC_GITHUB_REPO")?;
            Some(format!("{owner}/{name}"))
        });
        let remote = git::remote(environment);
        let mut home = match named {
            Some(name) => Repo {
                host: host_of_named(environment, &settings, remote),
                name,
            },
            None => checkout(environment, &settings, remote),
        };
        let implied = home.host.clone();
        if let Some(typed) = with_host(&home.name) {
            home = typed;
        }
        Ok(Self {
            environment,
            settings,
            implied,
            home,
        })
    }

    /// The home's host for any other name of it, and otherwise `host`.
    #[cfg(feature = "cli")]
    pub fn canonical(&self, host: &Host) -> Host {
        if self.api_url(host) == self.api_url(&self.home.host) {
            return self.home.host.clone();
        }
        host.clone()
    }

    fn api_url(&self, host: &Host) -> String {
        self.settings.api_url(host, &self.implied)
    }

    /// `is_typed` says that the user gave the host, and that it does not come from a remote.
    pub fn api(&self, host: &Host, is_typed: bool) -> Api {
        let access = self.settings.access(host, &self.implied, is_typed);
        let token = access
            .variables
            .iter()
            .find_map(|name| self.environment.variable(name))
            .or_else(|| stored_token(self.environment, &access.owner));
        Api {
            url: self.api_url(host),
            token,
            how_to_sign_in: access.advice(),
        }
    }
}

fn checkout(environment: &Environment, settings: &Settings, remote: Option<Remote>) -> Repo {
    let in_workflow = environment.variable("GITHUB_REPOSITORY");
    let Some(remote) = remote else {
        return Repo {
            host: settings.default_host(),
            name: in_workflow.unwrap_or_default(),
        };
    };
    // A runner may fetch the workflow's own repository through a mirror.
    let is_the_workflows = in_workflow.is_some_and(|name| name.eq_ignore_ascii_case(&remote.name));
    let host = match &settings.server {
        Some(server) if is_the_workflows => Some(server.clone()),
        _ => host_of(environment, settings, &remote),
    };
    Repo {
        host: host.unwrap_or_else(|| settings.default_host()),
        name: remote.name,
    }
}

/// Reads `HOST/OWNER/NAME`.
fn with_host(text: &str) -> Option<Repo> {
    let (host, name) = text.split_once('/')?;
    if !host.contains(['.', ':']) || !name.contains('/') {
        return None;
    }
    Some(Repo {
        host: Host::read(host)?,
        name: name.into(),
    })
}

/// The host of a repository that was named without one.
fn host_of_named(environment: &Environment, settings: &Settings, remote: Option<Remote>) -> Host {
    // The code may be kept on something other than GitHub, so the remote's host must be known.
    let host = settings.gh_host.clone().or_else(|| {
        host_of(environment, settings, &remote?).filter(|host| {
            host.is_cloud()
                || settings.set_api_url(host, host).is_some()
                || stored_token(environment, host).is_some()
        })
    });
    host.unwrap_or_else(|| settings.default_host())
}

fn host_of(environment: &Environment, settings: &Settings, remote: &Remote) -> Option<Host> {
    let written = Host::read(&remote.host)?;
    let is_known = written.is_cloud()
        || settings.gh_host.as_ref() == Some(&written)
        || settings.server.as_ref() == Some(&written);
    if is_known || !remote.is_ssh {
        return Some(written);
    }
    let real = git::ssh_host(environment, &remote.host).and_then(|real| Host::read(&real));
    Some(real.unwrap_or(written))
}

/// What `gh auth login` kept. gh would print a variable's token instead, whichever host's it is.
fn stored_token(environment: &Environment, host: &Host) -> Option<String> {
    let mut command = environment.command("gh");
    command.args(["auth", "token", "--hostname", &host.to_string()]);
    for name in CLOUD_TOKENS.iter().chain(&SERVER_TOKENS) {
        command.env_remove(name);
    }
    let done = process::run(command, None, Duration::from_secs(60)).ok()?;
    let token = done.stdout.trim();
    if done.code != 0 || token.is_empty() {
        return None;
    }
    Some(token.to_owned())
}

/// Where a host's token may come from.
struct Access {
    variables: Vec<&'static str>,
    /// The host that gh is asked about.
    owner: Host,
}

impl Access {
    fn advice(&self) -> String {
        let owner = &self.owner;
        let login = format!("run `gh auth login --hostname {owner}`");
        if !self.variables.is_empty() {
            format!("set {}, or {login}", self.variables.join(" or "))
        } else if owner.is_cloud() {
            format!("{login} (GH_TOKEN and GITHUB_TOKEN belong to another host)")
        } else {
            format!("set GH_HOST={owner} and GH_ENTERPRISE_TOKEN, or {login}")
        }
    }
}

/// What the variables say about hosts.
struct Settings {
    /// `GITHUB_API_URL`.
    api: Option<String>,
    /// The one host that `api` is for, if that is certain. In a workflow it is.
    server: Option<Host>,
    gh_host: Option<Host>,
}

impl Settings {
    fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self, ApiError> {
        let server = host_in("GITHUB_SERVER_URL", &variable)?;
        let behind_api = host_in("GITHUB_API_URL", &variable)?;
        let api = variable("GITHUB_API_URL").map(|url| url.trim_end_matches('/').to_owned());
        Ok(Self {
            api: api.or(server.as_ref().map(Host::api_url)),
            server: server.or(behind_api.filter(Host::is_cloud)),
            gh_host: host_in("GH_HOST", &variable)?,
        })
    }

    /// The host that `api` belongs to. The address of a proxy does not say.
    fn api_owner(&self) -> Option<Host> {
        self.server.clone().or_else(|| {
            let api = self.api.as_ref()?;
            Host::read(api.strip_suffix("/api/v3")?)
        })
    }

    fn default_host(&self) -> Host {
        let host = self.api_owner().or(self.gh_host.clone());
        host.unwrap_or_default()
    }

    /// `GITHUB_API_URL`, if it is for this host.
    fn set_api_url(&self, host: &Host, implied: &Host) -> Option<String> {
        let is_for_host = match &self.server {
            Some(server) => host == server,
            None => host == implied || *host == self.api_owner().unwrap_or_default(),
        };
        self.api.clone().filter(|_| is_for_host)
    }

    fn api_url(&self, host: &Host, implied: &Host) -> String {
        self.set_api_url(host, implied)
            .unwrap_or_else(|| host.api_url())
    }

    /// gh's order. gh offers a variable to every host of its kind; here one that the settings tie
    /// to a host goes to no other.
    fn access(&self, host: &Host, implied: &Host, is_typed: bool) -> Access {
        let is_set = self.set_api_url(host, implied).is_some();
        let owner = self.api_owner().filter(|_| is_set).unwrap_or(host.clone());
        let mut variables = Vec::new();
        if self.takes_server_tokens(&owner, is_typed && !is_set) {
            variables.extend(SERVER_TOKENS);
        }
        if is_set && self.server.as_ref().is_some_and(|own| !own.is_cloud()) {
            // In a server's workflow GITHUB_TOKEN is its own, and a second token is github.com's.
            variables.extend(CLOUD_TOKENS.iter().rev());
        } else if is_set || self.takes_cloud_tokens(host) {
            variables.extend(CLOUD_TOKENS);
        }
        Access { variables, owner }
    }

    fn takes_cloud_tokens(&self, host: &Host) -> bool {
        let tied = self.gh_host.as_ref().filter(|own| own.is_cloud());
        host.is_cloud() && self.api.is_none() && tied.is_none_or(|tied| tied == host)
    }

    /// A remote alone is not enough, as in gh: it may not be GitHub at all.
    fn takes_server_tokens(&self, host: &Host, is_typed: bool) -> bool {
        let named = [self.gh_host.clone(), self.api_owner()];
        match named.iter().flatten().find(|own| !own.is_cloud()) {
            Some(tied) => tied == host,
            None => is_typed && !host.is_cloud(),
        }
    }
}

fn host_in(
    name: &'static str,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Host>, ApiError> {
    let Some(value) = variable(name) else {
        return Ok(None);
    };
    match Host::read(&value) {
        Some(host) => Ok(Some(host)),
        None => Err(ApiError::BadHost { name, value }),
    }
}

#[cfg(test)]
mod tests {
    use super::{Host, Settings};

    const CLOUD: &str = "GH_TOKEN GITHUB_TOKEN";
    const SERVER: &str = "GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN";

    /// The API and the token's variables, for the remote's host or for one that was `typed`.
    fn route(variables: &str, remote: &str, typed: Option<&str>) -> (String, String) {
        let settings = Settings::read(|name| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            Some(pairs.find(|(own, _)| *own == name)?.1.to_owned())
        })
        .unwrap();
        let home = Host::read(remote).unwrap();
        let host = Host::read(typed.unwrap_or(remote)).unwrap();
        let access = settings.access(&host, &home, typed.is_some());
        (settings.api_url(&host, &home), access.variables.join(" "))
    }

    fn to(api: &str, variables: &str) -> (String, String) {
        (format!("https://{api}"), variables.into())
    }

    #[test]
    fn each_kind_of_host_takes_its_own_variables() {
        assert_eq!(route("", "github.com", None), to("api.github.com", CLOUD));
        assert_eq!(route("", "a.ghe.com", None), to("api.a.ghe.com", CLOUD));
        let server = to("a.test/api/v3", SERVER);
        assert_eq!(route("", "github.com", Some("a.test")), server);
        assert_eq!(route("GH_HOST=a.test", "a.test", None), server);
        assert_eq!(route("", "a.test", None), to("a.test/api/v3", ""));
    }

    #[test]
    fn gh_host_ties_the_tokens_of_its_kind_and_moves_no_remote() {
        for (variables, remote, typed, wanted) in [
            ("GH_HOST=a.test", "a.test", Some("b.test"), ""),
            ("GH_HOST=a.test", "github.com", None, CLOUD),
            ("GH_HOST=a.ghe.com", "a.ghe.com", None, CLOUD),
            ("GH_HOST=a.ghe.com", "a.ghe.com", Some("github.com"), ""),
        ] {
            assert_eq!(route(variables, remote, typed).1, wanted, "{variables}");
        }
    }

    #[test]
    fn a_workflows_token_stays_with_its_server() {
        let public = "GITHUB_SERVER_URL=https://github.com GITHUB_API_URL=https://api.github.com";
        for (typed, wanted) in [
            (None, to("api.github.com", CLOUD)),
            (Some("a.ghe.com"), to("api.a.ghe.com", "")),
            (Some("a.test"), to("a.test/api/v3", SERVER)),
        ] {
            assert_eq!(route(public, "github.com", typed), wanted);
        }
        let own = "GITHUB_SERVER_URL=https://a.test GITHUB_API_URL=https://a.test/api/v3";
        let all = format!("{SERVER} GITHUB_TOKEN GH_TOKEN");
        for (typed, wanted) in [
            (None, to("a.test/api/v3", &all)),
            (Some("github.com"), to("api.github.com", "")),
            (Some("b.test"), to("b.test/api/v3", "")),
        ] {
            assert_eq!(route(own, "a.test", typed), wanted);
        }
    }

    #[test]
    fn an_api_that_is_set_alone_serves_the_checkout() {
        let proxy = "GITHUB_API_URL=https://proxy.test/";
        for (typed, wanted) in [
            (None, to("proxy.test", CLOUD)),
            (Some("a.test"), to("proxy.test", CLOUD)),
            (Some("github.com"), to("proxy.test", CLOUD)),
            (Some("b.test"), to("b.test/api/v3", SERVER)),
        ] {
            assert_eq!(route(proxy, "a.test", typed), wanted);
        }
        let server = "GITHUB_API_URL=https://a.test/api/v3";
        let both = to("a.test/api/v3", &format!("{SERVER} {CLOUD}"));
        assert_eq!(route(server, "ssh.a.test", None), both);
        let public = to("api.github.com", "");
        assert_eq!(route(server, "a.test", Some("github.com")), public);
        let public = "GITHUB_API_URL=https://api.github.com";
        assert_eq!(route(public, "a.test", None), to("a.test/api/v3", ""));
    }
}
