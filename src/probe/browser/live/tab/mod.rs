//! One tab: calls to it and to our scripts in it, and the tabs that its page opens.

mod calm;
mod console;
mod journal;
pub mod look;
pub mod network;
pub mod snapshot;

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::chrome::Chrome;
use super::link::{answer, failed, send};
use super::socket::{Answer, Socket};
use crate::probe::reaper::lock;
use crate::probe::{Access, Fault};
use journal::{Journal, WORLD};

/// How often a wait looks up.
pub const TICK: Duration = Duration::from_millis(10);
/// For calls that are on no step's time.
pub const BRIEF: Duration = Duration::from_secs(5);
const OWN_SCRIPTS: &str = concat!(
    "(() => {",
    include_str!("scripts/calls.js"),
    include_str!("scripts/layout.js"),
    include_str!("scripts/roles.js"),
    include_str!("scripts/snapshot.js"),
    include_str!("scripts/inspect.js"),
    include_str!("scripts/pointer.js"),
    include_str!("scripts/scroll.js"),
    include_str!("scripts/fields.js"),
    "})()",
);

pub const ADD_SCRIPT: &str = "Page.addScriptToEvaluateOnNewDocument";

fn scripts() -> [Value; 2] {
    [
        json!({ "source": include_str!("scripts/hooks.js") }),
        json!({ "source": OWN_SCRIPTS, "worldName": WORLD }),
    ]
}

/// Why a call has no result.
pub enum Trouble {
    /// The browser refused it, as it does when the document has gone in the meantime.
    Refused(String),
    /// The page is not ready for it, and may yet be.
    Obstacle(String),
    /// A confirmation or a prompt holds the page.
    Question(String),
    Fault(Fault),
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Trouble> for Fault {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Refused(reason) => failed(reason),
            Trouble::Obstacle(words) => Self::new(words),
            Trouble::Question(words) => Self::new(format!(
                "no step accepts or dismisses the dialog \"{words}\""
            )),
            Trouble::Fault(fault) => fault,
        }
    }
}

pub type Tried<T> = Result<T, Trouble>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Reply<T> {
    Value(T),
    Obstacle(String),
    Error(String),
}

pub struct Tab {
    chrome: Arc<Chrome>,
    pub target: String,
    socket: Arc<Socket>,
    journal: Arc<Mutex<Journal>>,
    /// The address that the plan last named, whose origin the tab must not leave.
    pub opened: Option<reqwest::Url>,
    /// The tabs that its page has opened, until the window takes them.
    pub popups: Vec<Tab>,
    /// How many it has been given in all.
    adopted: usize,
    limit: Duration,
    deadline: Instant,
    is_stuck: bool,
}

impl Tab {
    pub fn open(chrome: Arc<Chrome>, context: Option<&str>) -> Result<Self, Fault> {
        let mut wanted = json!({ "url": "about:blank", "newWindow": true });
        if let Some(id) = context {
            wanted["browserContextId"] = id.into();
        }
        let created = answer(&send!(chrome.link, "Target.createTarget", wanted))?;
        let mut tab = Self::attach(chrome, created["targetId"].as_str().unwrap_or_default())?;
        for script in scripts() {
            tab.send(ADD_SCRIPT, script);
        }
        tab.allow(Duration::from_secs(60));
        // Its first, blank document must not be taken for the trial's.
        tab.call("Runtime.evaluate", json!({ "expression": "0" }))?;
        Ok(tab)
    }

    /// The browser carries out calls in order, so none of these is waited for.
    fn attach(chrome: Arc<Chrome>, target: &str) -> Result<Self, Fault> {
        let journal = Arc::new(Mutex::new(Journal::of(target)));
        let heard = Arc::clone(&journal);
        let socket = Socket::open(&chrome.address_of(target), move |socket, method, event| {
            lock(&heard).hear(socket, method, event);
        })?;
        for domain in ["Page", "Runtime", "Log", "Inspector"] {
            socket.send(&format!("{domain}.enable"), json!({}));
        }
        let no_bodies = json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 });
        socket.send("Network.enable", no_bodies);
        let on = json!({ "enabled": true });
        socket.send("Emulation.setFocusEmulationEnabled", on.clone());
        socket.send("Page.setInterceptFileChooserDialog", on);
        Ok(Self {
            chrome,
            target: target.to_owned(),
            socket,
            journal,
            opened: None,
            popups: Vec::new(),
            adopted: 0,
            limit: BRIEF,
            deadline: Instant::now() + BRIEF,
            is_stuck: false,
        })
    }

    /// A new tab waits for us before it loads anything, and may hold up the page that opened it.
    pub fn adopt_popups(&mut self) {
        let chrome = Arc::clone(&self.chrome);
        let Some(popups) = chrome.popups() else {
            return;
        };
        while let Some(popup) = popups.take(&self.target) {
            self.adopted += 1;
            // One that has closed again needs nothing.
            let Ok(mut tab) = Self::attach(Arc::clone(&self.chrome), &popup.target) else {
                continue;
            };
            tab.opened.clone_from(&self.opened);
            let origin = self.opened.as_ref().map(|url| url.origin());
            tab.journal().confined_to = origin.map(|origin| origin.ascii_serialization());
            let access = self.journal().access.clone();
            tab.intercept(access);
            // It may have no process yet, so only the browser can say that it has heard so far.
            let _ = tab.call("Target.getTargetInfo", json!({}));
            popups.release(&popup, scripts());
            self.popups.push(tab);
        }
    }

    /// Has the journal let through the requests that need a header, or may have to be stopped.
    pub fn intercept(&self, access: Option<Access>) {
        let mut journal = self.journal();
        let mut patterns = Vec::new();
        if journal.confined_to.is_some() {
            patterns.push(json!({ "resourceType": "Document" }));
        }
        if let Some(access) = access.filter(|access| access.bypass.is_some()) {
            patterns.push(json!({ "urlPattern": format!("{}/*", access.origin) }));
            journal.access = Some(access);
        }
        if !patterns.is_empty() {
            self.send("Fetch.enable", json!({ "patterns": patterns }));
        }
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }

    pub fn is_open(&self) -> bool {
        self.socket.is_open()
    }

    pub fn close(&self) {
        self.socket.close();
        send!(self.chrome.link, "Target.closeTarget", { "targetId": self.target });
    }

    pub fn is_usable(&self) -> bool {
        self.is_open() && !self.is_stuck && !self.journal().has_crashed
    }

    /// Sets the time for all calls from now on.
    pub fn allow(&mut self, limit: Duration) {
        self.limit = limit;
        self.deadline = Instant::now() + limit;
    }

    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Makes a call, and does not wait for it.
    pub fn send(&self, method: &str, parameters: Value) -> Receiver<Answer> {
        self.socket.send(method, parameters)
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Tried<Value> {
        let pending = self.send(method, parameters);
        loop {
            match pending.recv_timeout(TICK) {
                Ok(answer) => return answer.map_err(Trouble::Refused),
                Err(RecvTimeoutError::Timeout) => self.look_up()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.loss().into()),
            }
        }
    }

    /// Lets a moment pass.
    pub fn pause(&mut self) -> Tried<()> {
        std::thread::sleep(TICK);
        self.look_up()
    }

    /// Fails if waiting any longer is pointless.
    pub fn look_up(&mut self) -> Tried<()> {
        self.adopt_popups();
        if !self.is_open() || self.journal().has_crashed || !self.chrome.is_running() {
            return Err(self.loss().into());
        }
        if let Some(question) = &self.journal().question {
            return Err(Trouble::Question(question.text.clone()));
        }
        if self.is_late() {
            self.is_stuck = true;
            return Err(Fault::timeout(self.limit, "browserTimeout").into());
        }
        Ok(())
    }

    fn loss(&self) -> Fault {
        self.chrome.knock();
        Fault::new(if !self.chrome.is_running() {
            "the browser crashed"
        } else if self.journal().has_crashed {
            "the tab crashed"
        } else {
            "the tab has closed"
        })
    }

    fn own_world(&self, frame: &str) -> Tried<String> {
        let journal = self.journal();
        let world = journal.frames.get(frame).and_then(|own| own.own.clone());
        world.ok_or_else(|| Trouble::Refused("it has no document".into()))
    }

    /// The result of an expression among our own scripts, as the protocol describes it.
    pub fn evaluate(&mut self, frame: &str, expression: &str) -> Tried<Value> {
        let call = json!({
            "expression": expression,
            "uniqueContextId": self.own_world(frame)?,
            "awaitPromise": true,
        });
        Ok(self.call("Runtime.evaluate", call)?["result"].take())
    }

    /// Calls a function of our own scripts.
    pub fn run<T: DeserializeOwned>(&mut self, frame: &str, name: &str, values: Value) -> Tried<T> {
        let result = self.evaluate(frame, &format!("mdaccept.call({name:?}, {values})"))?;
        let Some(reply) = result["value"].as_str() else {
            return Err(Trouble::Refused("its document is not ready".into()));
        };
        match serde_json::from_str(reply).map_err(failed)? {
            Reply::Value(value) => Ok(value),
            Reply::Obstacle(words) => Err(Trouble::Obstacle(words)),
            Reply::Error(words) => Err(Fault::new(words).into()),
        }
    }

    /// [`Self::run`] in the outermost frame.
    pub fn run_here<T: DeserializeOwned>(&mut self, name: &str, values: Value) -> Tried<T> {
        self.run(&self.target.clone(), name, values)
    }

    /// Calls a function of `hooks.js`, in a world of the page's own.
    pub fn hook(&mut self, world: &str, name: &str) -> Tried<Value> {
        let call = json!({
            "expression": format!("window[Symbol.for('mdaccept')].{name}()"),
            "uniqueContextId": world,
            "returnByValue": true,
            "silent": true,
        });
        Ok(self.call("Runtime.evaluate", call)?["result"]["value"].take())
    }

    /// Silences the page for good, and says whether the tab has left no cookie and has not so much
    /// as looked at any storage.
    pub fn retire(&mut self) -> bool {
        self.allow(BRIEF);
        let worlds = self.journal().frames.get(&self.target).cloned();
        let Some(world) = worlds.and_then(|worlds| worlds.page) else {
            return false;
        };
        self.hook(&world, "retire").is_ok_and(|done| done == true)
            && !self.journal().may_have_stored
            && self
                .call("Network.getAllCookies", json!({}))
                .is_ok_and(|stored| stored["cookies"].as_array().is_some_and(Vec::is_empty))
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.close();
    }
}
