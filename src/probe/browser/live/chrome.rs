//! One browser process.
//!
//! It is launched here rather than by headless_chrome, which would ignore certificate errors, pick
//! from a small range of ports and leave the process behind on a signal.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde_json::json;

use super::link::{Link, Pending, answer, send};
use super::popups::Popups;
use crate::os;
use crate::probe::browser::Settings;
use crate::probe::process::Environment;
use crate::probe::reaper::{Group, Scratch, lock};
use crate::probe::{Fault, FaultKind};

const LAUNCH_LIMIT: Duration = Duration::from_secs(60);
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--window-size=1280,800",
    // Gives elements the role and the name that the accessibility tree has for them.
    "--enable-blink-features=ComputedAccessibilityInfo",
    // Keeps every frame in its page's process, where one connection hears them all.
    "--disable-site-isolation-trials",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-gpu",
    "--disable-sync",
    "--disable-features=Translate,OptimizationHints,MediaRouter,RenderDocument,\
     IsolateSandboxedIframes,\
     AutofillServerCommunication,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
];

pub struct Chrome {
    pub link: Link,
    /// Absent until a page is acted on, since none may open a tab before.
    popups: OnceLock<Result<Popups, Fault>>,
    address: reqwest::Url,
    is_lost: AtomicBool,
    // The process must end before its profile is removed, so the order of these matters.
    group: Mutex<Group>,
    scratch: Scratch,
}

impl Chrome {
    pub fn launch(
        environment: &Environment,
        program: &Path,
        settings: &Settings,
    ) -> Result<Self, Fault> {
        let profile = &settings.profile;
        let scratch = Scratch::new()?;
        let folder = if profile.is_empty() {
            scratch.path().join("profile")
        } else {
            environment.root.join(profile)
        };
        if is_locked(&folder) {
            let fault = Fault::blocked(format!(
                "the browser profile `{profile}` is in use by another browser"
            ));
            return Err(fault
                .kind(FaultKind::ProfileLocked)
                .fix("close that browser, or remove `browser.profile` to get a private one"));
        }
        let log = scratch.path().join("log");
        let mut command = environment.command(program);
        command
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", folder.display()));
        if os::is_root() {
            command.arg("--no-sandbox");
        }
        // A browser has no setting for one more authority.
        if settings.trusts_loopback {
            command.arg("--allow-insecure-localhost");
        }
        command
            .env("TMPDIR", scratch.path())
            .env("XDG_CONFIG_HOME", scratch.path())
            .env("XDG_CACHE_HOME", scratch.path());
        let mut group = Group::spawn(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(File::create(&log)?),
        )?;

        let address = wait_for_address(&mut group, &log)?;
        let link = Link::open(address.clone()).map_err(|fault| fault.kind(FaultKind::NoBrowser))?;
        Ok(Self {
            link,
            popups: OnceLock::new(),
            address,
            is_lost: false.into(),
            group: Mutex::new(group),
            scratch,
        })
    }

    pub fn is_running(&self) -> bool {
        !self.is_lost.load(Ordering::SeqCst)
            && matches!(lock(&self.group).child.try_wait(), Ok(None))
    }

    /// Asks whether it is still there. Its connections close a moment before its process can be
    /// seen to have ended.
    pub fn knock(&self) {
        self.is_lost.store(
            answer(&send!(self.link, "Browser.getVersion", {})).is_err(),
            Ordering::SeqCst,
        );
    }

    pub fn address_of(&self, target: &str) -> reqwest::Url {
        let mut address = self.address.clone();
        address.set_path(&format!("/devtools/page/{target}"));
        address
    }

    /// The folder in which each download lies under its ID.
    pub fn downloads(&self) -> PathBuf {
        self.scratch.path().join("downloads")
    }

    pub fn keep_downloads(&self, context: Option<&str>) -> Pending {
        let mut call = json!({ "behavior": "allowAndName", "downloadPath": self.downloads() });
        if let Some(id) = context {
            call["browserContextId"] = id.into();
        }
        send!(self.link, "Browser.setDownloadBehavior", call)
    }

    pub fn watch_popups(&self) -> Result<(), Fault> {
        let watched = self.popups.get_or_init(|| Popups::watch(&self.address));
        watched.as_ref().map(drop).map_err(Fault::clone)
    }

    pub fn popups(&self) -> Option<&Popups> {
        self.popups.get()?.as_ref().ok()
    }
}

fn not_started(why: String) -> Fault {
    Fault::new(format!("the browser did not start: {why}")).kind(FaultKind::NoBrowser)
}

/// A running browser leaves a link to `HOST-PID` in its profile.
fn is_locked(profile: &Path) -> bool {
    let Ok(link) = profile.join("SingletonLock").read_link() else {
        return false;
    };
    let owner = link
        .to_string_lossy()
        .rsplit('-')
        .next()
        .and_then(|pid| pid.parse().ok());
    !owner.is_some_and(os::has_ended)
}

/// The address that a starting browser writes to its log.
fn wait_for_address(group: &mut Group, log: &Path) -> Result<reqwest::Url, Fault> {
    let start = Instant::now();
    loop {
        let said = std::fs::read_to_string(log).unwrap_or_default();
        if let Some((address, _)) = said
            .split_once("DevTools listening on ")
            .and_then(|(_, rest)| rest.split_once('\n'))
        {
            return address
                .trim()
                .parse()
                .map_err(|_| not_started(format!("it listens on `{address}`")));
        }
        match group.child.try_wait()? {
            Some(status) => return Err(not_started(status.to_string()).output(said)),
            None if start.elapsed() > LAUNCH_LIMIT => {
                return Err(not_started("it does not answer".into()).output(said));
            }
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}
