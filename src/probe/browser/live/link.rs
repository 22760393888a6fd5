//! The DevTools connection to the browser itself, for its contexts and tabs.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use headless_chrome::browser::transport::Transport;
use headless_chrome::protocol::cdp::types::Method;
use serde_json::Value;

use crate::probe::Fault;

pub struct Link(Arc<Transport>);

/// A call that is under way.
pub type Pending = Receiver<Result<Value, Fault>>;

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
            sender.send(transport.call_method_on_browser(method).map_err(failed))
        });
        receiver
    }
}

/// The answer to a call that the browser should answer at once.
pub fn answer(pending: &Pending) -> Result<Value, Fault> {
    pending
        .recv_timeout(Duration::from_secs(60))
        .map_err(failed)?
}

impl Drop for Link {
    fn drop(&mut self) {
        // Closing waits for the lock too.
        let transport = Arc::clone(&self.0);
        std::thread::spawn(move || transport.shutdown());
    }
}
