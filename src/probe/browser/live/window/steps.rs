//! Takes one step: waits for the last to have its effect, and gives it to the tab that it is for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Window;
use crate::plan::model::locator::Locator;
use crate::plan::model::template::Template;
use crate::plan::model::visit::{Gesture, Step, WhichTab};
use crate::probe::browser::live::hand::{Hand, error_page, found, obstacle};
use crate::probe::browser::live::tab::snapshot::Wants;
use crate::probe::browser::live::tab::{BRIEF, TICK, Tab, Tried, Trouble};
use crate::probe::http::Message;
use crate::probe::{Fault, Probe};

/// How long a new tab may stay blank before it is taken for one that its opener writes into.
const BLANK: Duration = Duration::from_millis(500);

impl Window {
    pub fn act(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault> {
        // Starting the server is not on the browser's time.
        let address = step.address().map(|own| resolve(probe, own)).transpose()?;
        self.prepare(probe, step)?;
        let outcome = match address {
            Some(url) => self.front().go(url),
            None => self.carry_out(probe, step),
        };
        self.trial.steps += 1;
        self.trial.is_paced = false;
        self.trial.is_unjudged = step.acts();
        match outcome {
            Ok(()) => Ok(()),
            // A page may ask a question as it loads.
            Err(Trouble::Question(_)) if step.address().is_some() => Ok(()),
            Err(trouble) if step.address().is_some() => Err(trouble.into()),
            Err(trouble) => Err(Fault::from(trouble).during(step)),
        }
    }

    /// Once for each step. The time that it takes is not that of the next.
    pub(super) fn pace(&mut self, probe: &Probe) -> Tried<()> {
        let limit = Duration::from_millis(probe.limits.browser_timeout);
        self.gather_tabs();
        self.front().allow(limit);
        if !std::mem::replace(&mut self.trial.is_paced, true) && self.front().opened.is_some() {
            let patience = Duration::from_millis(probe.limits.assertion_timeout);
            let paced = self.front().pace(patience);
            // A tab that has closed itself in the meantime has done its work.
            let was_in_front = self.front;
            self.gather_tabs();
            self.front().allow(limit);
            if self.front == was_in_front {
                paced?;
            }
        }
        Ok(())
    }

    pub fn await_turn(&mut self, probe: &Probe, step: &Step) -> Tried<()> {
        // Back must not lead to the pages of an earlier trial.
        if self.trial.steps == 1 {
            self.front().send("Page.resetNavigationHistory", json!({}));
        }
        match step {
            Step::Answer(_) | Step::Resume(_) => Ok(()),
            Step::Go(_) | Step::OpenTab(_) | Step::Switch(_) | Step::CloseTab => self.leave(probe),
            Step::Reload | Step::Back | Step::Forward => self.leave(probe),
            Step::Point(Gesture::Click, target) if self.is_offered_meanwhile(target) => Ok(()),
            _ => self.pace(probe),
        }
    }

    /// Whether the last step has brought up an element while its request is under way, as it does
    /// a button to cancel that.
    fn is_offered_meanwhile(&mut self, target: &Locator) -> bool {
        let tab = self.front();
        if tab.journal().network.unanswered_for_a_step().is_none() {
            return false;
        }
        tab.allow(BRIEF);
        tab.snapshot(&Wants::of([target]))
            .is_ok_and(|tree| found(&tree, target).is_ok_and(|id| tree[id].is_new))
    }

    fn prepare(&mut self, probe: &Probe, step: &Step) -> Tried<()> {
        self.front()
            .allow(Duration::from_millis(probe.limits.browser_timeout));
        if let Step::OpenTab(_) = step {
            let mut tab = Tab::open(Arc::clone(&self.chrome), self.context.as_deref())?;
            tab.allow(Duration::from_millis(probe.limits.browser_timeout));
            self.trial.visited.push(tab.target.clone());
            self.front = self.tabs.len();
            self.tabs.push(tab);
        }
        if step.address().is_some() && self.front().journal().access.is_none() {
            self.front().intercept(probe.site.access());
        }
        if step.acts() {
            self.chrome.watch_popups()?;
            self.before_acting();
        }
        Ok(())
    }

    /// A step that leaves a page does not mind where that is, but must not hide how it fared.
    fn leave(&mut self, probe: &Probe) -> Tried<()> {
        let paced = self.pace(probe);
        let is_unjudged = self.trial.is_unjudged;
        let tab = self.front();
        if let Some(question) = tab.journal().question.clone() {
            return Err(Trouble::Question(question.text));
        }
        if paced.is_ok()
            && is_unjudged
            && let Ok(page) = tab.loaded()
            && page.status >= 500
        {
            return Err(error_page(page.status).into());
        }
        Ok(())
    }

    fn before_acting(&mut self) {
        let front = self.front().target.clone();
        let trial = &mut self.trial;
        trial.has_acted = true;
        trial
            .left
            .extend(trial.visited.extract_if(.., |tab| *tab != front));
        let asked = std::mem::take(&mut trial.asked);
        if asked.tabs {
            trial.new_tabs.clear();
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
    }

    fn carry_out(&mut self, probe: &Probe, step: &Step) -> Tried<()> {
        match step {
            Step::Switch(which) => return self.switch(probe, *which),
            Step::CloseTab => return self.close_tab(),
            Step::Resize(..) => self.trial.is_resized |= self.front == 0,
            _ => {}
        }
        let mut hand = Hand {
            tab: &mut self.tabs[self.front],
            probe,
            types_passwords: self.types_passwords,
            has_acted: false,
        };
        match hand.take(step).and_then(|()| hand.tab.next_frame()) {
            Err(Trouble::Question(_)) if hand.has_acted => Ok(()),
            // A tab may close itself when its work is done.
            Err(_) if hand.has_acted && self.front > 0 && !hand.tab.is_open() => Ok(()),
            Err(Trouble::Obstacle(words)) => Err(hand.with_page_text(Fault::new(words)).into()),
            outcome => outcome,
        }
    }

    fn switch(&mut self, probe: &Probe, which: WhichTab) -> Tried<()> {
        let start = Instant::now();
        self.front = loop {
            self.gather_tabs();
            let is_meant = |tab: &Tab| {
                tab.is_open() && (which != WhichTab::New || !self.trial.left.contains(&tab.target))
            };
            let has_arrived = |tab: &Tab| {
                let journal = tab.journal();
                let is_coming = journal.network.is_waiting(Duration::MAX);
                !journal.address.is_empty() || start.elapsed() > BLANK && !is_coming
            };
            match self.tabs.iter().rposition(is_meant) {
                _ if which == WhichTab::First && self.tabs.len() > 1 => break 0,
                Some(index @ 1..) if has_arrived(&self.tabs[index]) => break index,
                Some(1..) if !self.tabs[self.front].is_late() => {}
                _ if start.elapsed().as_millis() < probe.limits.assertion_timeout.into() => {}
                _ if self.trial.left.is_empty() => return obstacle("no other tab has opened"),
                _ => {
                    return obstacle(
                        "none has opened since the test left the last; for that one, write \
                         \"Switch to the other tab\"",
                    );
                }
            }
            std::thread::sleep(TICK);
        };
        let target = self.front().target.clone();
        self.trial.left.retain(|tab| *tab != target);
        self.trial.visited.push(target);
        self.trial.has_unvisited_tab = false;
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
            Step::Answer(answer) => self.answer(answer),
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
