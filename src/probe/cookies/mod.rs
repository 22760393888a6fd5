//! The cookies of one scenario or file, kept as a browser would keep them.

mod header;

use std::time::SystemTime;

pub use header::SetCookie;
use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::Response;
use super::http::is_loopback;

/// Its fields are named as the browser names them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a dot in front if it is for subdomains too.
    pub domain: String,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Jar(pub Vec<Cookie>);

impl Jar {
    pub fn keep(&mut self, response: &Response) {
        let Ok(url) = Url::parse(&response.url) else {
            return;
        };
        for header in SetCookie::all(response) {
            let cookie = Cookie::of(&header, &url);
            if !cookie.covers(url.host_str().unwrap_or_default()) {
                continue;
            }
            self.remove(&cookie);
            if !header.is_expired(SystemTime::now()) {
                self.0.push(cookie);
            }
        }
    }

    /// Those of `other` replace their namesakes.
    pub fn add(&mut self, other: Self) {
        for cookie in other.0 {
            self.remove(&cookie);
            self.0.push(cookie);
        }
    }

    fn remove(&mut self, cookie: &Cookie) {
        self.0.retain(|old| {
            (&old.name, &old.domain, &old.path) != (&cookie.name, &cookie.domain, &cookie.path)
        });
    }

    /// `a=1; b=2` for a URL, without the cookies that `stated` names.
    pub fn pairs(&self, url: &str, stated: &str) -> String {
        let Ok(url) = Url::parse(url) else {
            return String::new();
        };

        let mut sent: Vec<&Cookie> = self
            .0
            .iter()
            .filter(|cookie| cookie.is_for(&url) && !is_stated(stated, &cookie.name))
            .collect();
        sent.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        let pairs: Vec<String> = sent
            .iter()
            .map(|cookie| format!("{}={}", cookie.name, cookie.value))
            .collect();
        pairs.join("; ")
    }
}

/// Whether a `Cookie:` line has one of this name.
pub fn is_stated(line: &str, name: &str) -> bool {
    let pairs = line.split_once(':').map_or("", |(_, pairs)| pairs);
    let mut names = pairs.split(';').filter_map(|pair| pair.split('=').next());
    names.any(|own| own.trim() == name)
}

impl Cookie {
    fn of(header: &SetCookie, url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default();
        let domain = match header
            .attribute("Domain")
            .map(|name| name.trim_start_matches('.'))
        {
            // A browser takes no subdomains for an address or a bare name.
            Some(name) if !(name.is_empty() || name == host && is_loopback(url)) => {
                format!(".{}", name.to_lowercase())
            }
            _ => host.to_owned(),
        };
        let folder = url.path().rsplit_once('/').map(|(folder, _)| folder);
        let path = header
            .attribute("Path")
            .filter(|path| path.starts_with('/'));
        Self {
            name: header.name.to_owned(),
            value: header.value.to_owned(),
            domain,
            path: path
                .or(folder)
                .filter(|path| !path.is_empty())
                .unwrap_or("/")
                .to_owned(),
            secure: header.attribute("Secure").is_some(),
            http_only: header.attribute("HttpOnly").is_some(),
        }
    }

    pub fn covers(&self, host: &str) -> bool {
        match self.domain.strip_prefix('.') {
            Some(domain) => host == domain || host.ends_with(&self.domain),
            None => host == self.domain,
        }
    }

    fn is_for(&self, url: &Url) -> bool {
        let is_below = url.path().strip_prefix(&self.path).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/')
        });
        let is_safe = !self.secure || url.scheme() == "https" || is_loopback(url);
        is_below && is_safe && self.covers(url.host_str().unwrap_or_default())
    }
}
