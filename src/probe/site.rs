//! Where requests go, and what they need there.

use std::path::PathBuf;
use std::time::SystemTime;

use reqwest::Url;

use super::Fault;
use crate::plan::model::template::Template;

/// Asking for an address may start the project's server.
pub trait Site: Sync {
    fn is_configured(&self) -> bool;
    fn base_url(&self) -> Result<String, Fault>;
    /// The address of the preview, if one is under test.
    fn preview(&self) -> Result<Option<String>, Fault>;
    /// The origin of `devServer.url`, if it is on this machine and has a fixed port.
    fn local_origin(&self) -> Option<String>;
    /// Whether a URL has the base URL's origin, as far as that is known yet.
    fn is_base(&self, url: &str) -> bool;
    /// A URL with variables for what differs from run to run.
    fn spell(&self, url: &str) -> Template;
    /// `$SCRATCH`, or a service's variable. Fails if the service had stopped by `since`.
    fn variable(&self, name: &str, since: SystemTime) -> Result<Option<String>, Fault>;
    fn service_variables(&self) -> Vec<String>;
    /// Fails if a service behind the project's server had stopped by `since`.
    fn require_services(&self, since: SystemTime) -> Result<(), Fault>;
    /// Starts any server whose address `text` holds.
    fn prepare_for(&self, text: &str) -> Result<(), Fault>;
    /// The port that the project's server was given.
    fn port(&self) -> Result<Option<String>, Fault>;
    /// Absent if the base URL needs nothing, or is not known yet.
    fn access(&self) -> Option<Access>;
}

/// What requests to the base URL's origin need, and no others may get.
#[derive(Clone)]
pub struct Access {
    /// Without a closing slash.
    pub origin: String,
    /// The header that lets them past a preview's protection.
    pub bypass: Option<(String, String)>,
    pub ca_file: Option<PathBuf>,
}

impl Access {
    pub fn covers(&self, url: &Url) -> bool {
        url.origin().ascii_serialization() == self.origin
    }
}

/// What follows the origin in an address that moves to the preview: one at a bare `localhost:PORT`,
/// or at the development server.
pub(super) fn movable<'a>(site: &dyn Site, address: &'a str) -> Option<&'a str> {
    if let Some(rest) = address.strip_prefix("localhost:") {
        return Some(rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    }
    address
        .strip_prefix(&site.local_origin()?)
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
}
