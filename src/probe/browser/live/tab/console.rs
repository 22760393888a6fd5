//! What a page's console shows: messages, exceptions and failed requests.

use serde_json::Value;

use crate::probe::Console;

/// The most messages of one kind that are kept.
const MAX_NOISE: usize = 100;

impl Console {
    pub(super) fn hear_call(&mut self, call: &Value) {
        let values = call["args"].as_array().into_iter().flatten();
        let text = values.map(words).collect::<Vec<_>>().join(" ");
        self.note_at(&call["type"], &text);
    }

    /// Returns its words.
    pub(super) fn hear_exception(&mut self, details: &Value) -> String {
        let mut text = details["text"].as_str().unwrap_or_default().to_owned();
        if let Some(thrown) = details.get("exception") {
            text += &format!(" {}", words(thrown));
        }
        note(&mut self.exceptions, &text);
        note(&mut self.errors, &text);
        text
    }

    /// What the browser logs about the page.
    pub(super) fn hear_entry(&mut self, entry: &Value) {
        let url = entry["url"].as_str().unwrap_or_default();
        // The browser asks for it by itself.
        if url.ends_with("/favicon.ico") {
            return;
        }
        let text = format!("{} {url}", entry["text"].as_str().unwrap_or_default());
        if entry["source"] == "network" && entry["level"] == "error" {
            note(&mut self.failed_requests, &text);
        }
        self.note_at(&entry["level"], &text);
    }

    fn note_at(&mut self, level: &Value, text: &str) {
        match level.as_str() {
            Some("error" | "assert") => note(&mut self.errors, text),
            Some("warning") => note(&mut self.warnings, text),
            _ => {}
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
