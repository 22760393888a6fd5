//! A tab's requests: those that it has sent, and those that it is still waiting for.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::probe::browser::live::socket::text;
use crate::probe::{Data, SentRequest};

const MOMENT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Load {
    /// A script, a style sheet or a frame, without which the page is not all there.
    Code,
    Data,
    Picture,
}

struct Open {
    /// Its place among those that were sent.
    index: usize,
    load: Load,
    since: Instant,
    /// The document that made it.
    loader: String,
    cause: Cause,
}

impl Open {
    fn is_for_new_data(&self) -> bool {
        self.load == Load::Data && self.cause != Cause::Repeat
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Loading,
    Step,
    /// A GET that is asked again once it has been answered, as a poll is.
    Repeat,
}

#[derive(Default)]
pub struct Network {
    sent: Vec<SentRequest>,
    /// How many of those no claim is about any more.
    forgotten: usize,
    /// How many had been sent when a page was last opened, unless a step has acted since.
    loading_from: Option<usize>,
    open: HashMap<String, Open>,
    /// The routes that have held a request open, and so are taken for long polls.
    polls: HashSet<String>,
    /// The routes that have answered a GET since the last step.
    answered: HashSet<String>,
    last_end: Option<Instant>,
    last_code: Option<Instant>,
    /// When data last came, other than for a poll.
    last_data: Option<Instant>,
}

/// What a page is still waiting for.
#[derive(Default)]
pub struct Outlook {
    pub is_busy: bool,
    /// A request without whose answer the page may not be all there.
    pub unanswered: Option<String>,
}

fn route(request: &SentRequest) -> String {
    let path = request.url.split(['?', '#']).next().unwrap_or_default();
    format!("{} {path}", request.method)
}

impl Network {
    pub fn hear_request(&mut self, event: &Value) {
        let (id, request) = (text(&event["requestId"]), &event["request"]);
        // A redirect goes on under the same ID.
        self.hear_response(id, &event["redirectResponse"]);
        let kind = text(&event["type"]);
        let url = text(&request["url"]).to_owned();
        if !url.starts_with("http") || kind == "Preflight" {
            return;
        }
        let load = match kind {
            "Document" | "Script" | "Stylesheet" => Some(Load::Code),
            "Fetch" | "XHR" => Some(Load::Data),
            "Image" => Some(Load::Picture),
            _ => None,
        };
        let sent = SentRequest {
            method: text(&request["method"]).to_owned(),
            url,
            body: text(&request["postData"]).to_owned(),
            is_asset: !matches!(kind, "Document" | "Fetch" | "XHR" | "Ping" | "EventSource"),
            ..SentRequest::default()
        };
        let cause = match self.loading_from {
            _ if self.answered.contains(&route(&sent)) => Cause::Repeat,
            Some(_) => Cause::Loading,
            None => Cause::Step,
        };
        // The end of a worker's script is told to the worker alone.
        let loader = text(&event["loaderId"]).to_owned();
        if let Some(load) = load.filter(|_| !loader.is_empty()) {
            let open = Open {
                index: self.sent.len(),
                load,
                since: Instant::now(),
                loader,
                cause,
            };
            self.open.insert(id.to_owned(), open);
        }
        self.sent.push(sent);
    }

    pub fn hear_response(&mut self, id: &str, response: &Value) {
        let (Some(open), Some(status)) = (self.open.get(id), response["status"].as_u64()) else {
            return;
        };
        self.sent[open.index].status = Some(status as u16);
        if open.is_for_new_data() {
            self.last_data = Some(Instant::now());
        }
        if response["mimeType"] == "text/event-stream" {
            self.open.remove(id);
        }
    }

    pub fn hear_end(&mut self, id: &str, has_failed: bool) {
        if let Some(open) = self.open.remove(id) {
            let request = &mut self.sent[open.index];
            request.has_failed = has_failed && request.status.is_none();
            if open.load == Load::Data && request.method == "GET" {
                self.answered.insert(route(request));
            }
            self.last_end = Some(Instant::now());
            if open.load == Load::Code {
                self.last_code = self.last_end;
            }
            if open.is_for_new_data() {
                self.last_data = self.last_end;
            }
        }
    }

    /// The requests of the documents before it end without a word.
    pub fn hear_document(&mut self, loader: &str) {
        self.open.retain(|_, open| open.loader == loader);
        self.answered.clear();
    }

    pub fn before_loading(&mut self) {
        self.loading_from.get_or_insert(self.sent.len());
    }

    pub fn before_acting(&mut self) {
        if let Some(first) = self.loading_from.take() {
            for request in &mut self.sent[first..] {
                request.is_of_loading = true;
            }
        }
        self.answered.clear();
    }

    pub fn forget(&mut self) {
        self.forgotten = self.sent.len();
    }

    /// Keeps only those with which the page has loaded, if no step has acted on it.
    pub fn forget_steps(&mut self) {
        self.forgotten = self
            .forgotten
            .max(self.loading_from.unwrap_or(self.sent.len()));
    }

    /// Keeps only the request for the document that is coming in.
    pub fn start_afresh(&mut self) {
        let documents = self.open.values().filter(|open| open.load == Load::Code);
        let own = documents.map(|open| open.index).max();
        self.forgotten = own.unwrap_or(self.sent.len());
        self.polls.clear();
    }

    pub fn sent(&self) -> &[SentRequest] {
        &self.sent[self.forgotten..]
    }

    /// When code was last on its way.
    pub fn last_code(&self) -> Option<Instant> {
        if self.open.values().any(|open| open.load == Load::Code) {
            return Some(Instant::now());
        }
        self.last_code
    }

    /// Whether code or data is on its way. A step's own requests get `patience`, and those that may
    /// be long polls get a moment.
    pub fn is_waiting(&self, patience: Duration) -> bool {
        self.open.values().any(|open| {
            let limit = match open.load {
                Load::Picture => Duration::ZERO,
                Load::Data if open.cause == Cause::Repeat => Duration::ZERO,
                Load::Data if self.may_be_poll(open) => MOMENT.min(patience),
                Load::Code | Load::Data => patience,
            };
            open.since.elapsed() < limit
        })
    }

    /// A request whose body the page never reads does not end, so its status is answer enough.
    pub fn data(&self) -> Data {
        let mut asked = self.open.values().filter(|open| open.is_for_new_data());
        Data {
            is_unanswered: asked.any(|open| self.sent[open.index].status.is_none()),
            last: self.last_data,
        }
    }

    /// One that the page began by itself is a long poll, if the server holds it.
    fn may_be_poll(&self, open: &Open) -> bool {
        self.sent[open.index].method == "GET" && open.cause != Cause::Step
    }

    /// A request that a step led to, and that has had no answer yet.
    pub fn unanswered_for_a_step(&self) -> Option<String> {
        let asked = self
            .open
            .values()
            .filter(|open| open.load == Load::Data && open.cause == Cause::Step);
        let mut requests = asked.map(|open| &self.sent[open.index]);
        requests.find(|request| request.status.is_none()).map(route)
    }

    pub fn quiet_for(&self) -> Duration {
        self.last_end.map_or(Duration::MAX, |end| end.elapsed())
    }

    /// Of the requests that began before `until`. Data gets `patience` to arrive.
    pub fn outlook(&mut self, patience: Duration, until: Instant) -> Outlook {
        let mut outlook = Outlook::default();
        for open in self.open.values().filter(|open| open.since < until) {
            let request = &self.sent[open.index];
            let route = route(request);
            let is_overdue = open.since.elapsed() >= patience;
            if open.load == Load::Data && is_overdue && self.may_be_poll(open) {
                self.polls.insert(route.clone());
            }
            if self.polls.contains(&route) && open.cause != Cause::Step {
                continue;
            }
            outlook.is_busy |= open.load == Load::Code || !is_overdue;
            if open.load == Load::Code || open.load == Load::Data && request.status.is_none() {
                outlook.unanswered = Some(route);
            }
        }
        outlook
    }
}
