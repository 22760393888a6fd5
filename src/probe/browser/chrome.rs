//! One browser process, and calls to it with a deadline.
//!
//! It is launched here rather than by headless_chrome, which would ignore certificate errors, pick from a small
//! range of ports and leave the process behind on a signal.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use headless_chrome::browser::transport::{MethodDestination, Transport};
use headless_chrome::protocol::cdp::types::{Event, Method};
use rustix::process::{Pid, test_kill_process};
use serde_json::Value;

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
    "--block-new-web-contents",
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
    "--disable-features=Translate,OptimizationHints,MediaRouter,RenderDocument,AutofillServerCommunication,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
];

pub struct Chrome {
    transport: Arc<Transport>,
    is_lost: AtomicBool,
    /// The transport panics if a tab's events have nobody to receive them.
    retired: Mutex<Vec<Receiver<Event>>>,
    // The process must end before its profile is removed, so the order of these matters.
    group: Mutex<Group>,
    _scratch: Scratch,
}

/// A call that is under way.
pub type Pending = Receiver<Result<Value, String>>;

/// Sends a DevTools method whose parameters and result are plain JSON, so that no field of a newer protocol is refused.
macro_rules! send {
    ($chrome:expr, $session:expr, $name:literal, $parameters:tt) => {{
        #[derive(Debug, serde::Serialize)]
        struct Call(serde_json::Value);
        impl headless_chrome::protocol::cdp::types::Method for Call {
            const NAME: &'static str = $name;
            type ReturnObject = serde_json::Value;
        }
        $chrome.send($session, Call(serde_json::json!($parameters)))
    }};
}
pub(super) use send;

impl Chrome {
    pub fn launch(environment: &Environment, program: &Path, profile: &str) -> Result<Self, Fault> {
        let scratch = Scratch::new()?;
        let folder = if profile.is_empty() { scratch.path().join("profile") } else { environment.root.join(profile) };
        if is_locked(&folder) {
            let fault = Fault::blocked(format!("the browser profile `{profile}` is in use by another browser"));
            return Err(fault
                .kind(FaultKind::ProfileLocked)
                .fix("close that browser, or remove `browser.profile` to get a private one"));
        }
        let log = scratch.path().join("log");
        let mut command = environment.command(program);
        command.args(FLAGS).arg(format!("--user-data-dir={}", folder.display()));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command
            .env("TMPDIR", scratch.path())
            .env("XDG_CONFIG_HOME", scratch.path())
            .env("XDG_CACHE_HOME", scratch.path());
        let mut group = Group::spawn(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?))?;
        group.guard();
        let start = Instant::now();
        let failed = |why: String| Fault::new(format!("the browser did not start: {why}")).kind(FaultKind::NoBrowser);
        let address = loop {
            let said = std::fs::read_to_string(&log).unwrap_or_default();
            if let Some((address, _)) =
                said.split_once("DevTools listening on ").and_then(|(_, rest)| rest.split_once('\n'))
            {
                break address.trim().parse().map_err(|_| failed(format!("it listens on `{address}`")))?;
            }
            match group.child.try_wait()? {
                Some(status) => return Err(failed(status.to_string()).output(said)),
                None if start.elapsed() > LAUNCH_LIMIT => return Err(failed("it does not answer".into()).output(said)),
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        };
        // The transport hangs up when it has been idle this long, so calls keep deadlines of their own.
        let transport = Transport::new(address, None, Duration::from_secs(7 * 86_400), None)
            .map_err(|error| failed(error.to_string()))?;
        Ok(Self {
            transport: Arc::new(transport),
            is_lost: false.into(),
            retired: Mutex::default(),
            group: Mutex::new(group),
            _scratch: scratch,
        })
    }

    pub fn is_running(&self) -> bool {
        !self.is_lost.load(Ordering::SeqCst) && matches!(lock(&self.group).child.try_wait(), Ok(None))
    }

    /// The connection closes a moment before a dying process can be seen to have ended.
    pub fn give_up(&self) {
        self.is_lost.store(true, Ordering::SeqCst);
    }

    /// Starts a call to a tab's session or, with none, to the browser.
    pub fn send<M>(&self, session: Option<&str>, method: M) -> Pending
    where
        M: Method<ReturnObject = Value> + serde::Serialize + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel();
        let transport = Arc::clone(&self.transport);
        let destination =
            session.map_or(MethodDestination::Browser, |session| MethodDestination::Target(session.to_owned().into()));
        std::thread::spawn(move || {
            sender.send(transport.call_method(method, destination).map_err(|error| error.to_string()))
        });
        receiver
    }

    /// One field of the answer to a call that the browser should answer at once.
    pub fn answer(pending: &Pending, field: &str) -> Result<String, Fault> {
        let answer = pending.recv_timeout(LAUNCH_LIMIT).map_err(|error| error.to_string()).flatten();
        let answer = answer.map_err(|cause| Fault::new(format!("the browser failed: {cause}")))?;
        Ok(answer[field].as_str().unwrap_or_default().to_owned())
    }

    pub fn listen(&self, session: &str) -> Receiver<Event> {
        self.transport.listen_to_target_events(session.to_owned().into())
    }

    pub fn retire(&self, events: Receiver<Event>) {
        lock(&self.retired).push(events);
    }
}

impl Drop for Chrome {
    fn drop(&mut self) {
        // The receivers go only after the transport has stopped, and that can take a tenth of a second.
        let (transport, retired) = (Arc::clone(&self.transport), std::mem::take(&mut *lock(&self.retired)));
        std::thread::spawn(move || {
            transport.shutdown();
            std::thread::sleep(Duration::from_secs(5));
            drop(retired);
        });
    }
}

/// A running browser leaves a link to `HOST-PID` in its profile.
fn is_locked(profile: &Path) -> bool {
    let Ok(link) = profile.join("SingletonLock").read_link() else { return false };
    let owner = link.to_string_lossy().rsplit('-').next().and_then(|pid| Pid::from_raw(pid.parse().ok()?));
    owner.is_none_or(|owner| test_kill_process(owner) != Err(rustix::io::Errno::SRCH))
}
