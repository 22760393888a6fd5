//! What a browser saw of a page at one moment.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::plan::model::page::{State, Store};
use crate::plan::model::reason::Guess;

#[derive(Clone, Debug, Default)]
pub struct PageView {
    pub title: String,
    pub address: String,
    pub readings: Readings,
    /// For each claim, the elements that it is about.
    pub matches: Vec<Matches>,
    pub console: Console,
    pub storage: BTreeMap<Store, Vec<(String, String)>>,
    pub requests: Vec<SentRequest>,
    pub downloads: Vec<DownloadedFile>,
    /// Their addresses.
    pub new_tabs: Vec<String>,
    /// The first that the document did not catch.
    pub exception: Option<String>,
    /// A request that it was still waiting for when it should have settled.
    pub unanswered: Option<String>,
    /// Whether it is waiting for something that it has asked for.
    pub is_waiting: bool,
    pub data: Data,
    /// Whether a picture or a frame that a claim depends on has yet to load.
    pub is_pending: bool,
    /// Whether it was to settle, and has not yet.
    pub is_settling: bool,
    /// Whether its error status only answers a form that was filled in wrongly.
    pub is_refused_form: bool,
    /// Why this is not all that a person would see.
    pub incomplete: Option<String>,
}

/// What a page has asked for, other than by polling.
#[derive(Clone, Copy, Debug, Default)]
pub struct Data {
    pub is_unanswered: bool,
    /// When some last came.
    pub last: Option<Instant>,
}

impl Data {
    /// Whether a look that began then may lack some that has come.
    pub fn is_newer_than(&self, look: Instant) -> bool {
        const DRAWING: Duration = Duration::from_millis(100);
        self.last.is_some_and(|last| last + DRAWING > look)
    }
}

/// The ways in which a text or a value can be read.
#[derive(Clone, Debug, Default)]
pub struct Readings {
    /// As the markup has it, then as it is drawn.
    pub plain: Vec<String>,
    /// With what fields hold and with straight quotes, which only a denial has to mind.
    pub readable: Option<String>,
}

impl Readings {
    pub fn first(&self) -> &str {
        self.plain.first().map_or("", String::as_str)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub elements: Vec<Element>,
    /// Whether they cannot be told: one is still loading, or what places them is not one element.
    pub is_unknown: bool,
    /// Whether that is because a frame waits for a script to load it.
    pub is_deferred: bool,
    /// Unless there is just one: what matches, or what comes nearest.
    pub summary: String,
    /// Why these may not be all that the claim is about.
    pub doubt: Option<String>,
}

impl Matches {
    pub fn unknown(reason: String) -> Self {
        Self {
            is_unknown: true,
            summary: reason,
            ..Self::default()
        }
    }
}

/// Only what its claim asks about is filled in.
#[derive(Clone, Debug, Default)]
pub struct Element {
    pub visible: bool,
    /// Why it is open whether it counts as showing.
    pub unsure: Option<Guess>,
    /// Those that apply to it.
    pub states: BTreeMap<State, bool>,
    /// Of its text, value, attribute or style.
    pub readings: Readings,
    pub members: Vec<Member>,
    pub html: String,
    /// Whether it is a field for a password.
    pub is_secret: bool,
}

/// A row, item, cell or option.
#[derive(Clone, Debug)]
pub struct Member {
    pub text: String,
    /// Its text, and the whole text of each thing in it.
    pub names: Vec<String>,
    /// Whether it is the option that only asks for a choice.
    pub is_prompt: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Console {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub exceptions: Vec<String>,
    pub failed_requests: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct SentRequest {
    pub method: String,
    pub url: String,
    pub body: String,
    pub status: Option<u16>,
    pub has_failed: bool,
    /// Whether it is for a script, a style sheet, a picture or the like.
    pub is_asset: bool,
    /// Whether it was a part of loading the page, before a step acted on that.
    pub is_of_loading: bool,
}

#[derive(Clone, Debug)]
pub struct DownloadedFile {
    pub name: String,
    pub is_complete: bool,
    /// Absent until it is complete, and if it is too large.
    pub text: Option<String>,
}
