//! What a tab says by itself, kept up to date by the thread that reads its socket.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::network::Network;
use crate::probe::browser::live::socket::{Socket, text};
use crate::probe::{Access, Console};

/// The name of the world in which our scripts run apart from the page's.
pub const WORLD: &str = "mdaccept";
/// How long a page may take from asking to leave to starting to.
const LEAVING: Duration = Duration::from_secs(1);

/// Where scripts run in one frame, by their unique IDs.
#[derive(Clone, Default)]
pub struct Worlds {
    pub page: Option<String>,
    pub own: Option<String>,
}

#[derive(Clone)]
pub struct Download {
    /// The name of its file in the browser's folder.
    pub id: String,
    pub name: String,
}

#[derive(Default)]
pub struct Journal {
    /// The ID of the tab, and of its outermost frame.
    pub target: String,
    pub console: Console,
    pub network: Network,
    pub frames: HashMap<String, Worlds>,
    pub downloads: Vec<Download>,
    /// The first that the present document did not catch.
    pub exception: Option<String>,
    /// What the alerts since the last step said. They are closed at once.
    pub alerts: Vec<String>,
    /// How many of those a step has answered.
    pub answered_alerts: usize,
    /// A confirmation or a prompt, which holds the page until it is answered.
    pub question: Option<Question>,
    /// The input that asked for files.
    pub file_chooser: Option<Value>,
    /// What is being dragged.
    pub drag: Option<Value>,
    /// How often its address has been entered anew.
    pub navigations: u64,
    /// Whether its document is the answer to a form.
    pub is_posted: bool,
    /// How many tabs its pages have asked for.
    pub opened_tabs: usize,
    /// The address that it last went to, or tried to.
    pub address: String,
    /// The other origin that the page tried to leave for.
    pub refused: Option<String>,
    /// The only origin from which a tab that a page opened may load.
    pub confined_to: Option<String>,
    pub access: Option<Access>,
    /// Whether the next document is a trial's first, so that what came before it does not count.
    pub starts_afresh: bool,
    pub has_crashed: bool,
    /// Whether any page has used storage, or held a frame that could have.
    pub may_have_stored: bool,
    /// The ID of the request for a new tab's first document.
    first_request: Option<String>,
    is_loading: bool,
    asked_to_leave: Option<Instant>,
}

#[derive(Clone)]
pub struct Question {
    /// `confirm` or `prompt`.
    pub kind: String,
    pub text: String,
    /// What a prompt offers.
    pub offer: String,
}

impl Journal {
    pub fn of(target: &str) -> Self {
        Self {
            target: target.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_loading(&self) -> bool {
        self.is_loading || self.asked_to_leave.is_some_and(|at| at.elapsed() < LEAVING)
    }

    /// A new tab's first document may load before the tab tells of its requests' ends.
    pub fn note_loaded(&mut self) {
        if let Some(id) = &self.first_request {
            self.network.hear_end(id, false);
        }
    }

    /// Forgets what happened for the trials before this one.
    pub fn clear(&mut self) {
        self.console = Console::default();
        self.downloads.clear();
        self.clear_alerts();
        self.refused = None;
    }

    pub fn clear_alerts(&mut self) {
        self.alerts.clear();
        self.answered_alerts = 0;
    }

    pub fn hear(&mut self, socket: &Socket, method: &str, event: &Value) {
        match method.split_once('.') {
            Some(("Runtime", name)) => self.hear_runtime(name, event),
            Some(("Page", name)) => self.hear_page(socket, name, event),
            Some(("Network", name)) => self.hear_network(name, event),
            Some(("Log", "entryAdded")) => self.console.hear_entry(&event["entry"]),
            Some(("Fetch", "requestPaused")) => self.let_through(socket, event),
            Some(("Input", "dragIntercepted")) => self.drag = Some(event["data"].clone()),
            Some(("Inspector", "targetCrashed")) => self.has_crashed = true,
            _ => {}
        }
    }

    fn hear_runtime(&mut self, name: &str, event: &Value) {
        match name {
            "executionContextCreated" => {
                let context = &event["context"];
                let frame = text(&context["auxData"]["frameId"]).to_owned();
                let id = Some(text(&context["uniqueId"]).to_owned());
                let worlds = self.frames.entry(frame).or_default();
                if context["auxData"]["isDefault"] == true {
                    worlds.page = id;
                } else if context["name"] == WORLD {
                    worlds.own = id;
                }
            }
            "executionContextsCleared" => {
                self.frames.clear();
                self.exception = None;
                if std::mem::take(&mut self.starts_afresh) {
                    self.clear();
                    self.network.start_afresh();
                }
            }
            "consoleAPICalled" => match text(&event["args"][0]["value"]) {
                "mdaccept: storage" => self.may_have_stored = true,
                "mdaccept: refused" => self.refused = Some(text(&event["args"][1]["value"]).into()),
                _ => self.console.hear_call(event),
            },
            "exceptionThrown" => {
                let words = self.console.hear_exception(&event["exceptionDetails"]);
                self.exception.get_or_insert(words);
            }
            _ => {}
        }
    }

    fn hear_page(&mut self, socket: &Socket, name: &str, event: &Value) {
        let is_outermost = event["frameId"] == self.target || event["frame"]["id"] == self.target;
        match name {
            "frameAttached" => self.may_have_stored = true,
            "frameDetached" => drop(self.frames.remove(text(&event["frameId"]))),
            "frameRequestedNavigation" if is_outermost && event["disposition"] == "currentTab" => {
                self.asked_to_leave = Some(Instant::now());
            }
            "frameStartedLoading" | "frameStoppedLoading" if is_outermost => {
                self.is_loading = name == "frameStartedLoading";
                self.asked_to_leave = None;
            }
            "frameNavigated" if is_outermost => {
                self.navigations += 1;
                let frame = &event["frame"];
                self.address = [text(&frame["url"]), text(&frame["urlFragment"])].concat();
                self.network.hear_document(text(&frame["loaderId"]));
            }
            "navigatedWithinDocument" if is_outermost => {
                self.navigations += 1;
                self.address = text(&event["url"]).to_owned();
            }
            "javascriptDialogOpening" => self.hear_dialog(socket, event),
            "javascriptDialogClosed" => self.question = None,
            "windowOpen" => self.opened_tabs += 1,
            "fileChooserOpened" => self.file_chooser = Some(event.clone()),
            "downloadWillBegin" => {
                if event["url"] == self.address && self.navigations == 0 {
                    self.address.clear();
                }
                self.downloads.push(Download {
                    id: text(&event["guid"]).to_owned(),
                    name: text(&event["suggestedFilename"]).to_owned(),
                });
            }
            _ => {}
        }
    }

    fn hear_dialog(&mut self, socket: &Socket, event: &Value) {
        let (kind, words) = (text(&event["type"]), text(&event["message"]).to_owned());
        if kind == "confirm" || kind == "prompt" {
            self.question = Some(Question {
                kind: kind.to_owned(),
                text: words,
                offer: text(&event["defaultPrompt"]).to_owned(),
            });
            return;
        }
        if kind == "alert" {
            self.alerts.push(words);
        }
        socket.send("Page.handleJavaScriptDialog", json!({ "accept": true }));
    }

    fn hear_network(&mut self, name: &str, event: &Value) {
        let id = text(&event["requestId"]);
        let is_the_page = event["type"] == "Document" && event["frameId"] == self.target;
        match name {
            "requestWillBeSent" => {
                if is_the_page {
                    self.is_posted = event["request"]["method"] == "POST";
                }
                if is_the_page && self.confined_to.is_some() {
                    self.first_request.get_or_insert_with(|| id.to_owned());
                }
                self.network.hear_request(event);
            }
            "responseReceived" => {
                // A new tab's first document may come in before the tab tells of navigations.
                let is_first = self.confined_to.is_some() && self.navigations == 0;
                if is_first && is_the_page {
                    self.address = text(&event["response"]["url"]).to_owned();
                }
                self.network.hear_response(id, &event["response"]);
            }
            "loadingFinished" => self.network.hear_end(id, false),
            "loadingFailed" => self.network.hear_end(id, event["canceled"] != true),
            _ => {}
        }
    }

    /// Keeps a new tab on its origin, and adds a preview's bypass header. The browser's own setting
    /// for extra headers would send that to every origin.
    fn let_through(&mut self, socket: &Socket, event: &Value) {
        let request = &event["request"];
        let url = reqwest::Url::parse(text(&request["url"])).ok();
        let origin = url.as_ref().map(|url| url.origin().ascii_serialization());
        let mut reply = json!({ "requestId": event["requestId"] });
        let is_the_page = event["resourceType"] == "Document" && event["frameId"] == self.target;
        if is_the_page && self.confined_to.is_some() && self.confined_to != origin {
            self.refused = origin;
            self.address = [text(&request["url"]), text(&request["urlFragment"])].concat();
            reply["errorReason"] = "Aborted".into();
            socket.send("Fetch.failRequest", reply);
            return;
        }
        if let (Some(access), Some(url)) = (&self.access, &url)
            && let Some((name, value)) = access.bypass.as_ref().filter(|_| access.covers(url))
        {
            let mut headers = vec![json!({ "name": name, "value": value })];
            for (name, value) in request["headers"].as_object().into_iter().flatten() {
                headers.push(json!({ "name": name, "value": value }));
            }
            // Headers that are set here do not follow a redirect.
            reply["headers"] = headers.into();
        }
        socket.send("Fetch.continueRequest", reply);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loaded_new_tab_awaits_only_the_documents_after_its_first() {
        let mut journal = Journal::of("tab");
        journal.confined_to = Some("http://127.0.0.1".into());
        for (id, is_awaited) in [("first", false), ("second", true)] {
            let event = json!({
                "requestId": id, "loaderId": id, "frameId": "tab", "type": "Document",
                "request": { "method": "GET", "url": "http://127.0.0.1/help" },
            });
            journal.hear_network("requestWillBeSent", &event);
            journal.note_loaded();
            assert_eq!(journal.network.is_waiting(Duration::MAX), is_awaited);
        }
    }
}
