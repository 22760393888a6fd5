//! One DevTools connection, to the browser or to a tab.
//!
//! headless_chrome holds a connection's lock for 100 ms after each message that it receives, so
//! calls that follow each other are quick only on different connections.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use headless_chrome::browser::transport::Transport;
use headless_chrome::protocol::cdp::types::{Event, Method};
use serde_json::Value;

use crate::probe::Fault;

/// How headless_chrome words an error that the browser itself sent. Any other means that the
/// connection is gone.
const REFUSAL: &str = "Method call error";

/// Why a call has no answer, in headless_chrome's words.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Disconnected(String),
}

impl CallError {
    fn read(error: impl std::fmt::Display) -> Self {
        let words = error.to_string();
        if words.contains(REFUSAL) {
            Self::Refused(words)
        } else {
            Self::Disconnected(words)
        }
    }
}

pub struct Link(Arc<Transport>);

/// A call that is under way.
pub type Pending = Receiver<Result<Value, CallError>>;

/// Sends a DevTools method whose parameters and result are plain JSON, so that no field of a newer
/// protocol is refused.
macro_rules! send {
    ($link:expr, $name:literal, $parameters:tt) => {{
        #[derive(Debug, serde::Serialize)]
        struct Call(serde_json::Value);
        impl headless_chrome::protocol::cdp::types::Method for Call {
            const NAME: &'static str = $name;
            type ReturnObject = serde_json::Value;
        }
        $link.send(Call(serde_json::json!($parameters)))
    }};
}
pub(super) use send;

pub fn failed(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the browser failed: {cause}"))
}

impl Link {
    pub fn open(address: reqwest::Url) -> Result<Self, Fault> {
        // The transport hangs up when it has been idle this long, so calls keep deadlines of their
        // own.
        Transport::new(address, None, Duration::from_secs(7 * 86_400), None)
            .map(|transport| Self(Arc::new(transport)))
            .map_err(failed)
    }

    pub fn send<M>(&self, method: M) -> Pending
    where
        M: Method<ReturnObject = Value> + serde::Serialize + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel();
        let transport = Arc::clone(&self.0);
        std::thread::spawn(move || {
            sender.send(
                transport
                    .call_method_on_browser(method)
                    .map_err(CallError::read),
            )
        });
        receiver
    }

    pub fn listen(&self) -> Receiver<Event> {
        self.0.listen_to_browser_events()
    }
}

/// The answer to a call that the browser should answer at once.
pub fn answer(pending: &Pending) -> Result<Value, Fault> {
    pending
        .recv_timeout(Duration::from_secs(60))
        .map_err(failed)?
        .map_err(failed)
}

impl Drop for Link {
    fn drop(&mut self) {
        // Closing waits for the lock too.
        let transport = Arc::clone(&self.0);
        std::thread::spawn(move || transport.shutdown());
    }
}
