//! One trial's tabs: the one that it starts in, and those that its pages open.

mod observe;
mod steps;

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::Engine;
use serde_json::json;

use super::chrome::Chrome;
use super::hand::moved;
use super::tab::snapshot::Wants;
use super::tab::{BRIEF, Tab};
use super::tree::{Tree, View};
use crate::plan::model::page::Store;
use crate::probe::cookies::Cookie;
use crate::probe::{Fault, Probe};

pub struct Window {
    pub chrome: Arc<Chrome>,
    context: Option<String>,
    /// The first is never closed.
    pub tabs: Vec<Tab>,
    front: usize,
    types_passwords: bool,
    pub trial: Trial,
}

/// What the trial at hand has done to the window.
#[derive(Default)]
pub struct Trial {
    steps: usize,
    has_acted: bool,
    is_resized: bool,
    /// Whether the page has had its time since the last step.
    is_paced: bool,
    /// Whether the last step acted, and no claim has been judged since.
    is_unjudged: bool,
    /// The tabs that steps have switched to, until one acts in another.
    visited: Vec<String>,
    /// Those tabs after that, which are no longer new.
    left: Vec<String>,
    /// The tabs that pages have opened, and that no claim has been judged on before the last step.
    pub new_tabs: Vec<String>,
    /// Whether a tab has opened, and no step has said since which one is meant.
    pub has_unvisited_tab: bool,
    pub asked: Asked,
    /// The names of the cookies that it has had.
    pub cookies: BTreeSet<String>,
}

/// What claims have been about since the last step. The next one starts those anew.
#[derive(Default)]
pub struct Asked {
    pub requests: bool,
    pub downloads: bool,
    pub tabs: bool,
}

impl Window {
    pub fn open(
        chrome: Arc<Chrome>,
        context: Option<String>,
        types_passwords: bool,
    ) -> Result<Self, Fault> {
        let downloads = chrome.keep_downloads(context.as_deref());
        let tab = Tab::open(Arc::clone(&chrome), context.as_deref())?;
        super::link::answer(&downloads)?;
        Ok(Self {
            chrome,
            context,
            tabs: vec![tab],
            front: 0,
            types_passwords,
            trial: Trial::default(),
        })
    }

    pub fn front(&mut self) -> &mut Tab {
        &mut self.tabs[self.front]
    }

    /// Undoes what the last trial did to the window itself.
    pub fn begin_trial(&mut self) {
        self.gather_tabs();
        if self.tabs.len() > 1 {
            self.tabs[0].journal().may_have_stored = true;
        }
        self.tabs.truncate(1);
        self.front = 0;
        let last = std::mem::take(&mut self.trial);
        let tab = self.front();
        tab.opened = None;
        if tab.journal().question.take().is_some() {
            tab.send("Page.handleJavaScriptDialog", json!({ "accept": false }));
        }
        if last.is_resized {
            tab.send("Emulation.clearDeviceMetricsOverride", json!({}));
        }
        if last.has_acted {
            tab.send("Input.dispatchMouseEvent", moved((-1.0, -1.0)));
        }
    }

    /// Keeps the page as it is, and forgets what it has done.
    pub fn resume_trial(&mut self) {
        self.trial.new_tabs.clear();
        for tab in &self.tabs {
            tab.journal().clear();
            tab.journal().network.forget();
        }
    }

    pub fn is_usable(&self) -> bool {
        self.tabs[0].is_usable()
    }

    /// Whether it can serve another file.
    pub fn retire(&mut self) -> bool {
        self.begin_trial();
        self.front().retire()
    }

    /// Takes in the tabs that pages have opened.
    pub fn gather_tabs(&mut self) {
        let mut index = 0;
        while let Some(tab) = self.tabs.get_mut(index) {
            tab.adopt_popups();
            for popup in std::mem::take(&mut tab.popups) {
                self.trial.new_tabs.push(popup.target.clone());
                self.trial.has_unvisited_tab = true;
                self.tabs.push(popup);
            }
            index += 1;
        }
        // A tab may close itself when its work is done.
        if !self.front().is_open() {
            self.front = 0;
        }
    }

    pub fn forget_events(&mut self, probe: &Probe) {
        // What keeps it from that is for the next step to report.
        let _ = self.pace(probe);
        self.trial.new_tabs.clear();
        for tab in &self.tabs {
            tab.journal().downloads.clear();
            tab.journal().network.forget_steps();
        }
    }

    pub fn stored(&mut self) -> Vec<(String, String)> {
        let tab = self.front();
        let mut entries = Vec::new();
        for store in [Store::Local, Store::Session] {
            if tab.is_usable() {
                tab.allow(BRIEF);
                entries.extend(
                    tab.run_here::<Vec<_>>("storage", json!([store]))
                        .unwrap_or_default(),
                );
            }
        }
        entries
    }

    pub fn cookies(&mut self) -> Result<Vec<Cookie>, Fault> {
        let tab = &mut self.tabs[0];
        tab.allow(BRIEF);
        let mut stored = tab.call("Network.getAllCookies", json!({}))?;
        serde_json::from_value(stored["cookies"].take())
            .map_err(|error| Fault::new(format!("the browser's cookies cannot be read: {error}")))
    }

    pub fn change_cookies(&mut self, old: &[Cookie], new: &[Cookie]) -> Result<(), Fault> {
        let tab = &mut self.tabs[0];
        tab.allow(BRIEF);
        for cookie in old.iter().filter(|cookie| !new.contains(cookie)) {
            tab.call("Network.deleteCookies", json!(cookie))?;
        }
        for cookie in new.iter().filter(|cookie| !old.contains(cookie)) {
            tab.call("Network.setCookie", json!(cookie))?;
        }
        Ok(())
    }

    pub fn screenshot(&mut self, is_secret: &dyn Fn(&str) -> bool) -> Option<Vec<u8>> {
        let tab = self.front();
        tab.allow(BRIEF);
        if !tab.is_usable() {
            return None;
        }
        let tree = tab.snapshot(&Wants::of([])).ok()?;
        let mut alts = tree
            .descendants(Tree::ROOT)
            .into_iter()
            .filter_map(|id| tree[id].alt.as_deref());
        if tree.has_gap || is_secret(&tree.text(Tree::ROOT, View::Readable)) || alts.any(is_secret)
        {
            return None;
        }
        let picture = tab.call("Page.captureScreenshot", json!({ "format": "png" }));
        base64::prelude::BASE64_STANDARD
            .decode(picture.ok()?["data"].as_str()?)
            .ok()
    }
}
