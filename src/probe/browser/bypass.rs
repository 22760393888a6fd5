//! Adds a preview's bypass header to a tab's requests. The browser's own setting for extra headers
//! would send it to every origin.

use std::sync::Arc;

use headless_chrome::protocol::cdp::types::Event;
use serde_json::{Value, json};

use super::chrome::Chrome;
use super::link::{Link, answer, send};
use crate::probe::{Access, Fault};

/// Works until it is dropped.
pub struct Bypass {
    _link: Arc<Link>,
}

impl Bypass {
    pub fn start(chrome: &Chrome, target: &str, access: Access) -> Result<Option<Self>, Fault> {
        let Some((name, value)) = access.bypass else {
            return Ok(None);
        };
        let link = Arc::new(chrome.link_to(target)?);
        let events = link.listen();
        let pattern = json!({ "urlPattern": format!("{}/*", access.origin) });
        answer(&send!(link, "Fetch.enable", { "patterns": [pattern] }))?;
        let weak = Arc::downgrade(&link);
        std::thread::spawn(move || {
            for event in events {
                let (Event::FetchRequestPaused(paused), Some(link)) = (event, weak.upgrade())
                else {
                    continue;
                };
                let mut headers = vec![json!({ "name": name, "value": value })];
                if let Value::Object(own) = json!(paused.params.request.headers) {
                    for (name, value) in own {
                        headers.push(json!({ "name": name, "value": value }));
                    }
                }
                // Headers that are set here do not follow a redirect.
                send!(link, "Fetch.continueRequest", {
                    "requestId": paused.params.request_id,
                    "headers": headers,
                });
            }
        });
        Ok(Some(Self { _link: link }))
    }
}
