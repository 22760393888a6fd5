//! Steps on a tab itself: its address, history, dialogs, size and storage.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Hand, obstacle};
use crate::plan::model::page::Store;
use crate::plan::model::visit::Answer;
use crate::probe::browser::live::tab::{Tab, Tried, Trouble};
use crate::probe::cookies::Cookie;
use crate::probe::{Fault, FaultKind};

impl Tab {
    /// Returns once the document has begun to arrive.
    pub fn go(&mut self, url: reqwest::Url) -> Tried<()> {
        // An address that differs only after `#` would not load the document again.
        if url.fragment().is_some() {
            self.navigate("about:blank")?;
        }
        let mut journal = self.journal();
        journal.starts_afresh |= self.opened.is_none();
        journal.refused = None;
        journal.network.before_loading();
        journal.clear_alerts();
        if journal.confined_to.is_some() {
            journal.confined_to = Some(url.origin().ascii_serialization());
        }
        drop(journal);
        self.opened = Some(url.clone());
        self.navigate(url.as_str())
    }

    fn navigate(&mut self, url: &str) -> Tried<()> {
        let before = self.journal().navigations;
        let answer = self.call("Page.navigate", json!({ "url": url }))?;
        let fault = match answer["errorText"].as_str() {
            None | Some("") => return self.await_navigation(before),
            // The page stays as it is, and the file arrives beside it.
            Some(_) if answer["isDownload"] == true && !self.journal().starts_afresh => {
                return Ok(());
            }
            Some("net::ERR_CONNECTION_REFUSED") => Fault::refused(),
            Some(error) if error.contains("ERR_CERT_") => Fault::certificate(error),
            Some(error) if error.contains("NAME_NOT") || error.contains("UNREACHABLE") => {
                Fault::new(format!("cannot connect: {error}")).kind(FaultKind::Unreachable)
            }
            Some(error) => Fault::new(format!("the page did not load: {error}")),
        };
        Err(fault.into())
    }

    /// Those of the page's host. A configured profile has those of other sites too.
    pub fn own_cookies(&mut self) -> Tried<Vec<Value>> {
        let stored = self.call("Network.getAllCookies", json!({}))?;
        let host = self.opened.as_ref().and_then(|url| url.host_str());
        let mut cookies = stored["cookies"].as_array().cloned().unwrap_or_default();
        cookies.retain(|cookie| {
            Cookie::deserialize(cookie).is_ok_and(|own| own.covers(host.unwrap_or_default()))
        });
        Ok(cookies)
    }

    fn await_navigation(&mut self, before: u64) -> Tried<()> {
        while self.journal().navigations == before {
            self.pause()?;
        }
        Ok(())
    }
}

impl Hand<'_> {
    pub fn forget_cookies(&mut self) -> Tried<()> {
        for cookie in self.tab.own_cookies()? {
            self.input("Network.deleteCookies", cookie)?;
        }
        Ok(())
    }

    pub fn reload(&mut self) -> Tried<()> {
        self.tab.loaded()?;
        self.load_by("Page.reload", json!({}))
    }

    /// `offset` is -1 for Back, and 1 for Forward.
    pub fn go_through_history(&mut self, offset: i64) -> Tried<()> {
        self.tab.loaded()?;
        let history = self.tab.call("Page.getNavigationHistory", json!({}))?;
        let index = history["currentIndex"].as_i64().unwrap_or(0) + offset;
        let entry = usize::try_from(index).map(|index| &history["entries"][index]);
        match entry.ok().filter(|entry| entry.is_object()) {
            // That is only the way to an address with a `#`.
            Some(entry) if entry["url"] == "about:blank" => {
                self.go_through_history(offset + offset.signum())
            }
            Some(entry) => self.load_by(
                "Page.navigateToHistoryEntry",
                json!({ "entryId": entry["id"] }),
            ),
            None => obstacle("the history has no such page"),
        }
    }

    fn load_by(&mut self, method: &str, parameters: Value) -> Tried<()> {
        let before = self.tab.journal().navigations;
        self.tab.journal().network.before_loading();
        self.input(method, parameters)?;
        self.tab.await_navigation(before)
    }

    /// Waits for a dialog of the browser's own. An alert has been closed already.
    pub fn answer(&mut self, answer: &Answer) -> Tried<()> {
        let alerted = self.persist(|hand| {
            let mut journal = hand.tab.journal();
            if journal.answered_alerts == journal.alerts.len() {
                return obstacle(
                    "no alert, confirmation or prompt came; for a dialog that is a part of the \
                     page, click its button",
                );
            }
            require_kind(answer, "alert")?;
            journal.answered_alerts += 1;
            Ok(())
        });
        if !matches!(alerted, Err(Trouble::Question(_))) {
            return alerted;
        }
        let Some(question) = self.tab.journal().question.clone() else {
            return obstacle("the dialog has closed by itself");
        };
        require_kind(answer, &question.kind)?;
        let text = answer.text.as_ref().map(|text| self.probe.fill(text));
        let text = text.transpose()?.unwrap_or(question.offer);
        self.tab.journal().question = None;
        let reply = json!({ "accept": answer.accepts, "promptText": text });
        self.input("Page.handleJavaScriptDialog", reply)
    }

    pub fn resize(&mut self, width: u32, height: Option<u32>) -> Tried<()> {
        self.tab.loaded()?;
        let target = self.tab.target.clone();
        let height = match height {
            Some(height) => height.into(),
            None => self.tab.evaluate(&target, "innerHeight")?["value"].take(),
        };
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
        self.input("Emulation.setDeviceMetricsOverride", size)?;
        // The page hears of it with its next frame.
        self.tab.next_frame()
    }

    pub fn forget(&mut self, store: Store) -> Tried<()> {
        self.persist(|hand| hand.tab.run_here("forget", json!([store])))
    }
}

/// A person may call a confirmation an alert, but not the other way round.
fn require_kind(answer: &Answer, kind: &str) -> Tried<()> {
    match answer.to {
        Some(wanted) if wanted != kind && wanted != "alert" => {
            obstacle(format!("the page called `{kind}()`, not `{wanted}()`"))
        }
        _ => Ok(()),
    }
}
