//! What a tab says by itself: console messages, exceptions, failed requests, and its own end.

use std::sync::mpsc::Receiver;

use headless_chrome::protocol::cdp::types::Event;
use serde_json::{Value, json};

use crate::probe::PageView;

/// The most messages of one kind that are kept.
const MAX_NOISE: usize = 100;

pub struct Console {
    events: Receiver<Event>,
    /// Only its lists of noise are used.
    pub noise: PageView,
    /// Whether the next document is a trial's first, so that what came before it does not count.
    pub starts_afresh: bool,
    pub is_broken: bool,
    /// Whether any page has used storage, or held a frame that could have.
    pub may_have_stored: bool,
}

impl Console {
    pub fn new(events: Receiver<Event>) -> Self {
        Self {
            events,
            noise: PageView::default(),
            starts_afresh: false,
            is_broken: false,
            may_have_stored: false,
        }
    }

    pub fn read(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            let noise = &mut self.noise;
            let (level, text) = match event {
                Event::InspectorTargetCrashed(_) | Event::InspectorDetached(_) => {
                    self.is_broken = true;
                    continue;
                }
                Event::PageFrameAttached(_) => {
                    self.may_have_stored = true;
                    continue;
                }
                Event::RuntimeExecutionContextsCleared(_) if self.starts_afresh => {
                    (*noise, self.starts_afresh) = (PageView::default(), false);
                    continue;
                }
                Event::RuntimeConsoleAPICalled(call) => (
                    json!(call.params.Type),
                    call.params
                        .args
                        .iter()
                        .map(|value| words(&json!(value)))
                        .collect::<Vec<_>>()
                        .join(" "),
                ),
                Event::RuntimeExceptionThrown(thrown) => {
                    let details = thrown.params.exception_details;
                    let text = format!(
                        "{} {}",
                        details.text,
                        details
                            .exception
                            .map(|value| words(&json!(value)))
                            .unwrap_or_default()
                    );
                    note(&mut noise.exceptions, &text);
                    (json!("error"), text)
                }
                Event::LogEntryAdded(added) => {
                    let entry = added.params.entry;
                    let url = entry.url.unwrap_or_default();
                    // The browser asks for it by itself.
                    if url.ends_with("/favicon.ico") {
                        continue;
                    }
                    let text = format!("{} {url}", entry.text);
                    if json!(entry.source) == "network" && json!(entry.level) == "error" {
                        note(&mut noise.failed_requests, &text);
                    }
                    (json!(entry.level), text)
                }
                _ => continue,
            };
            match level.as_str() {
                Some("error" | "assert") => note(&mut noise.errors, &text),
                Some("debug") => self.may_have_stored |= text == "mdaccept: storage",
                Some("warning") => note(&mut noise.warnings, &text),
                _ => {}
            }
        }
    }
}

fn note(list: &mut Vec<String>, text: &str) {
    if list.len() < MAX_NOISE {
        list.push(text.to_owned());
    }
}

/// A logged value as the console would show it.
fn words(value: &Value) -> String {
    value["description"]
        .as_str()
        .or(value["value"].as_str())
        .map_or_else(|| value["value"].to_string(), str::to_owned)
}
