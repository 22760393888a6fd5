//! What a probe saw.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::disk::Snapshot;
use super::jq::Filtered;
use super::page_view::PageView;

/// Each kind of action fills the fields that apply to it. Nothing can be proved about a field that
/// is absent.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Observation {
    /// A command that reproduces it, where the action's own words do not.
    pub command: Option<String>,
    pub millis: f64,
    /// When it was made, which says whether a cookie has expired.
    pub time: Option<SystemTime>,
    /// Standard output, a file's content or a variable's value.
    pub output: Option<String>,
    pub stderr: String,
    /// Standard output or a file's content, as it came.
    #[serde(skip)]
    pub bytes: Option<Vec<u8>>,
    #[serde(skip)]
    pub stderr_bytes: Option<Vec<u8>>,
    /// For each likeness, the bytes of its file.
    #[serde(skip)]
    pub compared: Vec<Vec<u8>>,
    /// For each effect, its path before and after the action.
    #[serde(skip)]
    pub snapshots: Vec<(Snapshot, Snapshot)>,
    /// The names of the cookies that its scenario held before it.
    #[serde(skip)]
    pub held_cookies: Vec<String>,
    /// What lies below a folder, with the text of each file.
    #[serde(skip)]
    pub folder: Vec<(PathBuf, Option<String>)>,
    /// Standard output and error with their terminal escapes, if they had any.
    pub styled: Option<[String; 2]>,
    pub exit: Option<i32>,
    pub responses: Vec<Response>,
    /// Whether the output is what a later stage made of the response.
    pub piped: bool,
    /// Whether a curl was not given the bypass header, because it could have passed it on.
    pub lacked_bypass: bool,
    /// The commands of a script, in the order in which they ended.
    pub trace: Vec<Ran>,
    /// For a transcript, what each command printed and its exit code.
    pub turns: Vec<(String, i32)>,
    /// What the shell itself complained of, such as a redirection from a missing file.
    pub complaints: Vec<String>,
    /// `file`, `directory`, `special file` or `nothing`.
    pub entry: Option<String>,
    /// Whether the path, or the nearest folder above it, has changed since the trial began.
    pub has_changed: bool,
    pub size: Option<u64>,
    pub present: Option<bool>,
    /// Why it is not present.
    pub detail: String,
    /// Whether the tests that did not pass may be those of another criterion with the same ID.
    pub may_be_anothers: bool,
    /// The results of each jq filter.
    pub jq: BTreeMap<String, Filtered>,
    #[serde(skip)]
    pub page: Option<PageView>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Response {
    pub url: String,
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// The body, unpacked and not decoded.
    #[serde(skip)]
    pub bytes: Option<Vec<u8>>,
    /// For real curl, the index of its command in the script.
    pub command: Option<usize>,
}

/// One run of one command in a script.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Ran {
    pub command: usize,
    pub status: i32,
    /// Both streams, if the command is one whose output is kept.
    pub printed: Option<String>,
    /// For a test runner, the reports that it wrote to files.
    pub reports: Vec<String>,
}

impl Response {
    /// The value of each header of a name, which is in lower case.
    pub fn values(&self, name: &str) -> Vec<&str> {
        let named = self.headers.iter().filter(|(own, _)| own == name);
        named.map(|(_, value)| value.as_str()).collect()
    }

    /// All values of a header, joined as HTTP joins them.
    pub fn header(&self, name: &str) -> Option<String> {
        let values = self.values(name);
        if values.is_empty() {
            return None;
        }
        Some(values.join(", "))
    }
}

impl Observation {
    pub fn body(&self) -> Option<&str> {
        self.responses.last()?.body.as_deref()
    }

    /// What was printed or, where nothing prints, the body.
    pub fn text(&self) -> Option<&str> {
        self.output.as_deref().or_else(|| self.body())
    }

    /// The JSON in which fields are looked up.
    pub fn json_text(&self) -> Option<&str> {
        let reshaped = self
            .output
            .as_deref()
            .filter(|output| self.piped && output.trim_start().starts_with(['{', '[']));
        reshaped.or_else(|| self.body()).or(self.output.as_deref())
    }

    /// What to show a person.
    pub fn evidence(&self) -> String {
        if let Some(page) = &self.page {
            return page.readings.first().to_owned();
        }
        let text = self
            .output
            .as_deref()
            .filter(|output| !output.is_empty())
            .or_else(|| self.body())
            .unwrap_or_default();
        let status = self
            .responses
            .last()
            .map(|response| format!("HTTP {}", response.status))
            .unwrap_or_default();
        let parts = [status.as_str(), self.stderr.trim_end(), text.trim_end()];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }
}
