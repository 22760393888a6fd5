//! The name of a GitHub host, and of a repository on one.

use reqwest::Url;

use crate::probe::http::is_loopback;

const PUBLIC: &str = "github.com";
const TENANTS: &str = ".ghe.com";

/// In lower case, with its port if it has one. The default is github.com.
#[derive(Clone, Debug, PartialEq)]
pub struct Host(String);

impl Default for Host {
    fn default() -> Self {
        Self(PUBLIC.into())
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Host {
    /// Reads a bare name or a URL. `www.`, `api.` and `ssh.` of GitHub's own hosts are dropped.
    pub fn read(text: &str) -> Option<Self> {
        let scheme = if text.contains("://") { "" } else { "https://" };
        let url = Url::parse(&format!("{scheme}{text}")).ok()?;
        let name = url.host_str()?.trim_end_matches('.').to_lowercase();
        if name.starts_with('-') {
            return None;
        }
        if name == PUBLIC || name.ends_with(".github.com") {
            return Some(Self::default());
        }
        if let Some(rest) = name.strip_suffix(TENANTS) {
            return Some(Self(format!("{}{TENANTS}", rest.rsplit('.').next()?)));
        }
        Some(match url.port() {
            Some(port) => Self(format!("{name}:{port}")),
            None => Self(name),
        })
    }

    /// Whether GitHub runs it. Any other is taken for an Enterprise Server.
    pub fn is_cloud(&self) -> bool {
        self.0 == PUBLIC || self.0.ends_with(TENANTS)
    }

    /// A token crosses a network only under TLS, whatever scheme a link had.
    pub(super) fn api_url(&self) -> String {
        if self.is_cloud() {
            return format!("https://api.{self}");
        }
        let plain = format!("http://{self}/api/v3");
        if Url::parse(&plain).is_ok_and(|url| is_loopback(&url)) {
            return plain;
        }
        format!("https://{self}/api/v3")
    }
}

#[derive(Clone, Debug)]
pub struct Repo {
    pub host: Host,
    /// `owner/name`, or nothing if it is not known.
    pub name: String,
}

impl PartialEq for Repo {
    fn eq(&self, other: &Self) -> bool {
        self.host == other.host && self.name.eq_ignore_ascii_case(&other.name)
    }
}

#[cfg(test)]
mod tests {
    use super::Host;

    #[test]
    fn each_kind_of_host_has_its_api() {
        for (text, api) in [
            ("github.com", "https://api.github.com"),
            ("http://WWW.GitHub.com/acme", "https://api.github.com"),
            ("ssh.github.com", "https://api.github.com"),
            ("acme.ghe.com", "https://api.acme.ghe.com"),
            ("https://api.acme.ghe.com", "https://api.acme.ghe.com"),
            ("http://git.test:8443/a", "https://git.test:8443/api/v3"),
            ("127.0.0.1:81", "http://127.0.0.1:81/api/v3"),
            ("notgithub.com", "https://notgithub.com/api/v3"),
            ("github.com.test", "https://github.com.test/api/v3"),
            ("https://github.com@git.test", "https://git.test/api/v3"),
        ] {
            assert_eq!(Host::read(text).unwrap().api_url(), api, "{text}");
        }
        for text in ["", "two words", "--flag", "https://"] {
            assert_eq!(Host::read(text), None, "{text}");
        }
    }
}
