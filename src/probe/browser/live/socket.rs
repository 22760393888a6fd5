//! A DevTools connection that hears events: a tab's own, or the one that watches for new tabs.
//!
//! A step takes dozens of calls, and a denial needs every event. headless_chrome's transport holds
//! each message for up to 100 ms, and drops an event with a value that it does not know.

use std::collections::HashMap;
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Mutex};

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::protocol::{Role, WebSocketConfig};

use super::link::failed;
use crate::probe::Fault;
use crate::probe::reaper::lock;

/// A call's result, or the browser's reason for refusing it.
pub type Answer = Result<Value, String>;

pub struct Socket(Mutex<Calls>);

struct Calls {
    writer: WebSocket<TcpStream>,
    count: u64,
    /// Absent once the connection has ended.
    waiting: Option<HashMap<u64, Sender<Answer>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    method: String,
    params: Value,
}

impl Socket {
    /// `hear` gets each event before any later answer is delivered.
    pub fn open(
        address: &reqwest::Url,
        mut hear: impl FnMut(&Self, &str, &Value) + Send + 'static,
    ) -> Result<Arc<Self>, Fault> {
        let stream = TcpStream::connect(&*address.socket_addrs(|| None)?).map_err(failed)?;
        stream.set_nodelay(true)?;
        let writer = WebSocket::from_raw_socket(stream.try_clone()?, Role::Client, None);
        let unlimited = WebSocketConfig::default()
            .max_frame_size(None)
            .max_message_size(None);
        let (mut reader, _) =
            tungstenite::client::client_with_config(address.as_str(), stream, Some(unlimited))
                .map_err(failed)?;
        let socket = Arc::new(Self(Mutex::new(Calls {
            writer,
            count: 0,
            waiting: Some(HashMap::new()),
        })));
        let own = Arc::clone(&socket);
        std::thread::spawn(move || {
            while let Ok(frame) = reader.read() {
                let Some(message) = frame.to_text().ok().and_then(parse) else {
                    continue;
                };
                match message.id {
                    Some(id) => own.deliver(id, message),
                    None => hear(&own, &message.method, &message.params),
                }
            }
            lock(&own.0).waiting = None;
        });
        Ok(socket)
    }

    /// The receiver hangs up if the connection ends first.
    pub fn send(&self, method: &str, parameters: Value) -> Receiver<Answer> {
        self.write(json!({ "method": method, "params": parameters }))
    }

    /// Calls a method of another target, to which this connection has attached.
    pub fn tell(&self, session: &str, method: &str, parameters: Value) {
        self.write(json!({ "method": method, "params": parameters, "sessionId": session }));
    }

    fn write(&self, mut call: Value) -> Receiver<Answer> {
        let (sender, receiver) = mpsc::channel();
        let calls = &mut *lock(&self.0);
        calls.count += 1;
        call["id"] = calls.count.into();
        if let Some(waiting) = &mut calls.waiting
            && calls.writer.send(call.to_string().into()).is_ok()
        {
            waiting.insert(calls.count, sender);
        }
        receiver
    }

    fn deliver(&self, id: u64, message: Message) {
        let mut calls = lock(&self.0);
        let Some(caller) = calls.waiting.as_mut().and_then(|all| all.remove(&id)) else {
            return;
        };
        let answer = match message.error {
            Some(error) => Err(text(&error["message"]).to_owned()),
            None => Ok(message.result),
        };
        // Not every caller waits.
        let _ = caller.send(answer);
    }

    pub fn is_open(&self) -> bool {
        lock(&self.0).waiting.is_some()
    }

    pub fn close(&self) {
        let mut calls = lock(&self.0);
        calls.waiting = None;
        let _ = calls.writer.get_ref().shutdown(Shutdown::Both);
    }
}

/// A string of the protocol, which is empty if it was left out.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A page may log half a surrogate pair, which no Rust string holds.
fn parse(text: &str) -> Option<Message> {
    static SURROGATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\u[dD][89a-fA-F][[:xdigit:]]{2}").expect("it is valid"));
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&SURROGATE.replace_all(text, r"\ufffd")))
        .ok()
}
