//! Real curl, and when a request in process may stand in for it.

pub(super) mod dump;

use std::path::PathBuf;
use std::sync::OnceLock;

use reqwest::Url;

use super::process::Environment;
use super::{Fault, Probe, http};
use crate::plan::model::check::Request;
use crate::plan::model::template::Template;

/// Whether sending a curl command's request in process is the same as running it, now that its
/// variables have values.
pub fn is_same_in_process(probe: &Probe, request: &Request) -> Result<bool, Fault> {
    if request.curl.as_ref().is_none_or(|curl| !curl.is_plain) {
        return Ok(false);
    }
    let parts = request.headers.iter().chain(&request.body);
    for name in parts.chain([&request.url]).flat_map(Template::variables) {
        if !is_plain_value(&probe.required(name)?) {
            return Ok(false);
        }
    }
    // To curl a bare route is no address.
    if probe.fill(&request.url)?.starts_with('/') {
        return Ok(true);
    }
    let written = probe.resolve(&request.url)?;
    let Ok(url) = Url::parse(&written) else {
        return Ok(false);
    };
    let is_sent_as_written = url.as_str().strip_prefix(&written);
    let environment = probe.environment;
    let is_set = |name: &str| environment.variable(name).is_some();
    let has_proxy = || {
        [
            "http_proxy",
            "https_proxy",
            "all_proxy",
            "HTTP_PROXY",
            "HTTPS_PROXY",
            "ALL_PROXY",
        ]
        .into_iter()
        .any(is_set)
    };
    Ok(matches!(is_sent_as_written, Some("" | "/"))
        && (url.scheme() == "http" || url.scheme() == "https" && !is_set("CURL_CA_BUNDLE"))
        && (http::is_loopback(&url) || !has_proxy())
        && !has_settings(environment))
}

/// Whether neither a shell nor curl makes anything of it: no option, `@file`, blank or pattern.
fn is_plain_value(value: &str) -> bool {
    !value.starts_with('-')
        && value
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._~:/+=%,&".contains(&byte))
}

fn has_settings(environment: &Environment) -> bool {
    const PLACES: [(&str, &str); 6] = [
        ("CURL_HOME", ".curlrc"),
        ("CURL_HOME", ".config/curlrc"),
        ("XDG_CONFIG_HOME", ".curlrc"),
        ("XDG_CONFIG_HOME", "curlrc"),
        ("HOME", ".curlrc"),
        ("HOME", ".config/curlrc"),
    ];
    static FOUND: OnceLock<bool> = OnceLock::new();
    *FOUND.get_or_init(|| {
        PLACES.iter().any(|(variable, name)| {
            let folder = environment.variable(variable).map(PathBuf::from);
            folder.is_some_and(|folder| folder.join(name).exists())
        })
    })
}

/// How the installed curl names itself. Some servers answer it differently.
pub(super) fn agent(environment: &Environment) -> &'static str {
    static AGENT: OnceLock<String> = OnceLock::new();
    AGENT.get_or_init(|| {
        let banner = environment.ask("curl", &["--version"]).unwrap_or_default();
        format!("curl/{}", banner.split(' ').nth(1).unwrap_or("8"))
    })
}
