//! The live DOM, in Chrome, Chromium or Edge.

#[cfg(feature = "browser")]
mod live;

use std::path::PathBuf;
use std::time::Instant;

use super::cookies::Cookie;
use super::process::Environment;
use super::{Fault, FaultKind, Observation, Probe};
use crate::plan::model::check::Claim;
use crate::plan::model::visit::Step;
#[cfg(feature = "browser")]
pub use live::Browser;

const NAMES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/snap/bin/chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

/// Why there is no browser, and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoBrowser {
    #[error(
        "it needs a browser: add \"browser\" to mdaccept's features in Cargo.toml, or reinstall \
         the binary with `--features browser`"
    )]
    NoFeature,
    #[error(
        "it needs a browser, and `{0}` is no executable: correct `browser.path` or \
         MDACCEPT_BROWSER"
    )]
    NotExecutable(String),
    #[error(
        "it needs a browser: install Chrome, Chromium or Edge, or name one in `browser.path` or \
         MDACCEPT_BROWSER"
    )]
    NotInstalled,
}

impl From<NoBrowser> for Fault {
    fn from(lack: NoBrowser) -> Self {
        Self::new(lack.to_string()).kind(FaultKind::NoBrowser)
    }
}

/// The browser to launch. `setting` is the configured path, if any.
pub fn locate(environment: &Environment, setting: &str) -> Result<PathBuf, NoBrowser> {
    if !cfg!(feature = "browser") {
        return Err(NoBrowser::NoFeature);
    }
    if !setting.is_empty() {
        return environment
            .find(setting)
            .ok_or_else(|| NoBrowser::NotExecutable(setting.to_owned()));
    }
    NAMES
        .iter()
        .find_map(|name| environment.find(name))
        .ok_or(NoBrowser::NotInstalled)
}

#[derive(Clone)]
pub struct Settings {
    pub path: String,
    pub profile: String,
    pub types_passwords: bool,
    /// Whether it accepts any certificate from this machine.
    pub trusts_loopback: bool,
}

/// When to look at a page.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Loaded,
    /// Once it has done what the last step asked of it.
    Ready,
    /// At once, to tell whether its requests and timers have run out since this time.
    Settling(Instant),
}

/// One trial's window.
pub trait Page {
    /// Lets the page do what the last step asked of it, before this one.
    fn await_turn(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault>;
    fn act(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault>;
    fn look(
        &mut self,
        probe: &Probe,
        claims: &[Claim],
        moment: Moment,
    ) -> Result<Observation, Fault>;
    /// Takes note of the cookies that there are, so that it can tell when one has been cleared.
    fn note_cookies(&mut self) -> Result<(), Fault>;
    /// Has the requests, downloads or tabs that claims were about counted anew from the next step.
    fn note_judged(&mut self, claims: &[Claim]);
    /// Keeps what steps have brought about so far from counting for later claims.
    fn forget_events(&mut self, probe: &Probe);
    /// The keys and values of its local and session storage, as far as they can be read.
    fn stored(&mut self) -> Vec<(String, String)>;
    /// Leaves it as it is for the test that goes on from this one.
    fn keep(&mut self, test: usize);
    fn cookies(&mut self) -> Result<Vec<Cookie>, Fault>;
    /// Replaces the cookies that it was known to have.
    fn change_cookies(&mut self, old: &[Cookie], new: &[Cookie]) -> Result<(), Fault>;
    /// A PNG, unless `is_secret` says so of the words on the page.
    fn screenshot(&mut self, is_secret: &dyn Fn(&str) -> bool) -> Option<Vec<u8>>;
}

/// Without the feature no plan has a visit, so no tab is ever asked for.
#[cfg(not(feature = "browser"))]
pub struct Browser;

#[cfg(not(feature = "browser"))]
impl Browser {
    pub fn new(_: Settings) -> Self {
        Self
    }

    pub fn page(
        &self,
        _: &Environment,
        _: &str,
        _: Option<usize>,
    ) -> Result<Box<dyn Page + '_>, Fault> {
        Err(NoBrowser::NoFeature.into())
    }

    pub fn release(&self, _: &str) {}

    pub fn stop(&self) {}
}
