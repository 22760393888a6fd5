//! Holds back each tab that a page opens, until its opener has attached to it.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::link::failed;
use super::socket::{Socket, text};
use super::tab::ADD_SCRIPT;
use crate::probe::Fault;
use crate::probe::reaper::lock;

pub struct Popup {
    pub target: String,
    opener: String,
    /// The session that holds it back.
    session: String,
}

impl Popup {
    fn of(attached: &Value) -> Self {
        Self {
            target: text(&attached["targetInfo"]["targetId"]).to_owned(),
            opener: text(&attached["targetInfo"]["openerId"]).to_owned(),
            session: text(&attached["sessionId"]).to_owned(),
        }
    }

    fn release(&self, socket: &Socket) {
        socket.tell(&self.session, "Runtime.runIfWaitingForDebugger", json!({}));
    }
}

pub struct Popups {
    socket: Arc<Socket>,
    waiting: Arc<Mutex<Vec<Popup>>>,
}

impl Popups {
    /// `address` is the browser's own.
    pub fn watch(address: &reqwest::Url) -> Result<Self, Fault> {
        let waiting = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&waiting);
        let socket = Socket::open(address, move |socket, method, event| {
            if method != "Target.attachedToTarget" || event["waitingForDebugger"] != true {
                return;
            }
            let popup = Popup::of(event);
            if popup.opener.is_empty() {
                popup.release(socket);
            } else {
                lock(&heard).push(popup);
            }
        })?;
        let call = json!({
            "autoAttach": true,
            "waitForDebuggerOnStart": true,
            "flatten": true,
            "filter": [{ "type": "page" }],
        });
        let answer = socket.send("Target.setAutoAttach", call).recv();
        answer.map_err(failed)?.map_err(failed)?;
        Ok(Self { socket, waiting })
    }

    /// A tab that this one has opened, and that waits to be released.
    pub fn take(&self, opener: &str) -> Option<Popup> {
        let mut waiting = lock(&self.waiting);
        let index = waiting.iter().position(|popup| popup.opener == opener)?;
        Some(waiting.remove(index))
    }

    /// Only the session that holds it is heard before its first document runs.
    pub fn release(&self, popup: &Popup, scripts: [Value; 2]) {
        self.socket.tell(&popup.session, "Page.enable", json!({}));
        for script in scripts {
            self.socket.tell(&popup.session, ADD_SCRIPT, script);
        }
        popup.release(&self.socket);
    }
}
