//! One trial's tabs: the one that it starts in, and those that its pages open.

mod observe;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use serde_json::json;

use super::chrome::Chrome;
use super::hand::{Hand, moved, obstacle};
use super::tab::snapshot::Wants;
use super::tab::{BRIEF, Tab, Tried, Trouble};
use super::tree::{Tree, View};
use crate::plan::model::template::Template;
use crate::plan::model::visit::{Step, WhichTab};
use crate::probe::cookies::Cookie;
use crate::probe::http::Message;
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
    /// Whether a step has acted on the page since it loaded.
    is_warm: bool,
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
    }

    pub fn act(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault> {
        // Starting the server is not on the browser's time.
        let address = step.address().map(|own| resolve(probe, own)).transpose()?;
        if matches!(step, Step::OpenTab(_)) {
            let tab = Tab::open(Arc::clone(&self.chrome), self.context.as_deref())?;
            self.front = self.tabs.len();
            self.tabs.push(tab);
        }
        let limit = Duration::from_millis(probe.limits.browser_timeout);
        self.front().allow(limit);
        let outcome = self.prepare(probe, step).and_then(|()| match address {
            Some(url) => self.front().go(url),
            None => self.carry_out(probe, step),
        });
        self.trial.steps += 1;
        match outcome {
            Ok(()) => Ok(()),
            // A page may ask a question as it loads.
            Err(Trouble::Question(_)) if step.address().is_some() => Ok(()),
            Err(trouble) if step.address().is_some() => Err(trouble.into()),
            Err(trouble) => Err(Fault::from(trouble).during(step)),
        }
    }

    fn prepare(&mut self, probe: &Probe, step: &Step) -> Tried<()> {
        if step.address().is_some() {
            let tab = self.front();
            if let Some(question) = tab.journal().question.clone() {
                return Err(Fault::from(Trouble::Question(question.text)).into());
            }
            if tab.journal().access.is_none() {
                tab.intercept(probe.site.access());
            }
            self.trial.is_warm = false;
        }
        // Back must not lead to the pages of an earlier trial.
        if self.trial.steps == 1 {
            self.front().send("Page.resetNavigationHistory", json!({}));
        }
        if !step.acts() {
            return Ok(());
        }
        self.chrome.watch_popups()?;
        if !std::mem::replace(&mut self.trial.is_warm, true) {
            self.front().warm_up()?;
            let limit = Duration::from_millis(probe.limits.browser_timeout);
            self.front().allow(limit);
        }
        self.trial.has_acted = true;
        let asked = std::mem::take(&mut self.trial.asked);
        if asked.tabs {
            self.trial.new_tabs.clear();
        }
        for tab in &self.tabs {
            let mut journal = tab.journal();
            journal.clear_alerts();
            journal.network.before_acting();
            if asked.requests {
                journal.network.forget();
            }
            if asked.downloads {
                journal.downloads.clear();
            }
        }
        Ok(())
    }

    fn carry_out(&mut self, probe: &Probe, step: &Step) -> Tried<()> {
        match step {
            Step::Switch(which) => return self.switch(probe, *which),
            Step::CloseTab => return self.close_tab(),
            Step::Resize(..) => self.trial.is_resized |= self.front == 0,
            Step::Reload | Step::Back | Step::Forward => self.trial.is_warm = false,
            _ => {}
        }
        let mut hand = Hand {
            tab: &mut self.tabs[self.front],
            probe,
            types_passwords: self.types_passwords,
            has_acted: false,
        };
        let outcome = hand.take(step).and_then(|()| hand.tab.next_frame());
        let has_closed = !hand.tab.is_open() && self.front > 0;
        match outcome {
            Err(Trouble::Question(_)) if hand.has_acted => Ok(()),
            // A tab may close itself when its work is done.
            Err(_) | Ok(()) if has_closed && hand.has_acted => {
                self.front = 0;
                Ok(())
            }
            Err(Trouble::Obstacle(words)) => Err(hand.with_page_text(Fault::new(words)).into()),
            outcome => outcome,
        }
    }

    fn switch(&mut self, probe: &Probe, which: WhichTab) -> Tried<()> {
        let start = std::time::Instant::now();
        let patience = Duration::from_millis(probe.limits.assertion_timeout);
        let newest = loop {
            self.gather_tabs();
            let shows = |tab: &Tab| tab.is_open() && !tab.journal().address.is_empty();
            match self.tabs.iter().rposition(shows) {
                Some(index @ 1..) => break index,
                // The first is in front again once the other has closed.
                _ if which == WhichTab::First && self.tabs.len() > 1 => break 0,
                _ if start.elapsed() >= patience => return obstacle("no other tab has opened"),
                _ => std::thread::sleep(super::tab::TICK),
            }
        };
        self.front = if which == WhichTab::New { newest } else { 0 };
        self.trial.has_unvisited_tab = false;
        self.trial.is_warm = false;
        self.front().send("Page.bringToFront", json!({}));
        Ok(())
    }

    fn close_tab(&mut self) -> Tried<()> {
        if self.front == 0 {
            return obstacle("it is the tab in which the test began; switch to the new tab first");
        }
        self.front().close();
        self.front = 0;
        Ok(())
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
        if tree.has_gap || is_secret(&tree.text(Tree::ROOT, View::Readable)) {
            return None;
        }
        let picture = tab.call("Page.captureScreenshot", json!({ "format": "png" }));
        base64::prelude::BASE64_STANDARD
            .decode(picture.ok()?["data"].as_str()?)
            .ok()
    }
}

fn resolve(probe: &Probe, address: &Template) -> Result<reqwest::Url, Fault> {
    Ok(Message::get(&probe.resolve(address)?, BRIEF)?.url)
}

impl Hand<'_> {
    fn take(&mut self, step: &Step) -> Tried<()> {
        match step {
            Step::Reload => self.reload(),
            Step::Back => self.go_through_history(-1),
            Step::Forward => self.go_through_history(1),
            Step::Answer(accepts, text) => {
                let text = text.as_ref().map(|text| self.probe.fill(text));
                self.answer(*accepts, text.transpose()?)
            }
            Step::Point(gesture, target) => self.point(*gesture, target),
            Step::Drag(from, to) => self.drag(from, to),
            Step::Fill(field, text) => self.fill(field, &self.probe.fill(text)?),
            Step::Type(text) => self.type_here(&self.probe.fill(text)?),
            Step::Press(chord, target) => self.press_in(chord, target.as_ref()),
            Step::Focus(target) => self.focus(target),
            Step::Select(dropdown, option) => self.select(dropdown, option),
            Step::Set(target, state, wanted) => self.set(target, *state, *wanted),
            Step::Upload(target, paths) => self.upload(target, paths),
            Step::ScrollTo(target) => self.scroll_to(target),
            Step::Scroll(reach, target) => self.scroll(*reach, target.as_ref()),
            Step::Resize(width, height) => self.resize(*width, *height),
            Step::Forget(store) => self.forget(*store),
            Step::ForgetCookies => self.forget_cookies(),
            // These are the window's.
            Step::Go(_) | Step::Resume(_) | Step::OpenTab(_) | Step::Switch(_) | Step::CloseTab => {
                Ok(())
            }
        }
    }
}
