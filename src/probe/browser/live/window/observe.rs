//! All that a window has to show for some claims: its page, and what that has done.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::Window;
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::cookie::ABSENT;
use crate::plan::model::page::Event;
use crate::probe::browser::Moment;
use crate::probe::browser::live::tab::look::are_about_a_dialog;
use crate::probe::browser::live::tab::network::Outlook;
use crate::probe::browser::live::tab::{TICK, Tried, Trouble};
use crate::probe::process::MAX_BYTES;
use crate::probe::{DownloadedFile, Fault, Observation, PageView, Probe, Response, decode};

impl Window {
    pub fn look(
        &mut self,
        probe: &Probe,
        claims: &[Claim],
        moment: Moment,
    ) -> Result<Observation, Fault> {
        let limit = Duration::from_millis(probe.limits.browser_timeout);
        self.front().allow(limit);
        loop {
            let question = match self.observe(probe, claims, moment) {
                // The page has moved on in the meantime.
                Err(Trouble::Refused(_) | Trouble::Obstacle(_)) if !self.front().is_late() => {
                    std::thread::sleep(TICK);
                    continue;
                }
                Err(Trouble::Question(words)) if are_about_a_dialog(claims) => words,
                Err(_) if claims.is_empty() && self.is_outside() => return Ok(Default::default()),
                Err(_) if self.front > 0 && !self.front().is_open() => {
                    self.gather_tabs();
                    self.front().allow(limit);
                    continue;
                }
                seen => return Ok(seen?),
            };
            let mut page = self.front().view_of_question(&question, claims)?;
            page.address = self.front().journal().address.clone();
            return Ok(Observation {
                page: Some(page),
                ..Observation::default()
            });
        }
    }

    /// Whether the tab in front was opened for another origin, and so has loaded nothing.
    fn is_outside(&mut self) -> bool {
        let journal = self.front().journal();
        journal.confined_to.is_some() && journal.refused.is_some()
    }

    fn observe(&mut self, probe: &Probe, claims: &[Claim], moment: Moment) -> Tried<Observation> {
        let limit = Duration::from_millis(probe.limits.browser_timeout);
        let patience = Duration::from_millis(probe.limits.assertion_timeout);
        let mut outlook = Outlook::default();
        match moment {
            Moment::Loaded => {}
            Moment::Ready => {
                self.pace(probe)?;
                outlook.unanswered = self.front().journal().network.unanswered_for_a_step();
            }
            Moment::Settling(start) => outlook = self.front().outlook(start, patience, limit)?,
        }
        let tab = self.front();
        // Asked before the look, since what an answer brings may not be drawn yet.
        let was_waiting = tab.is_waiting(patience)?;
        let loaded = tab.loaded()?;
        let mut page = tab.view(claims)?;
        if tab.loaded()?.document != loaded.document {
            return Err(Trouble::Refused("the page keeps loading anew".into()));
        }
        page.is_waiting = was_waiting || page.is_pending || tab.is_waiting(patience)?;
        let journal = tab.journal();
        (page.title, page.address) = (loaded.title, loaded.address);
        page.console = journal.console.clone();
        page.data = journal.network.data();
        (page.is_settling, page.unanswered) = (outlook.is_busy, outlook.unanswered);
        // Its request may not have been heard yet.
        if let Moment::Settling(start) = moment {
            page.is_settling |= page.is_pending && start.elapsed() < patience;
        }
        if loaded.is_refused_form {
            page.is_refused_form = true;
            page.incomplete = Some(format!("the form was answered with HTTP {}", loaded.status));
        }
        page.exception.clone_from(&journal.exception);
        drop(journal);

        self.gather_tabs();
        for claim in claims {
            if let Assertion::Happening(happening) = &claim.assertion {
                self.add_events(&happening.event, &mut page);
            }
        }
        let is_told = !page.new_tabs.is_empty();
        if self.trial.has_unvisited_tab && !is_told && !self.new_tabs().is_empty() {
            page.incomplete = Some("a new tab has opened, and no step switches to it".into());
        }
        let mut response = Response {
            url: page.address.clone(),
            status: loaded.status,
            ..Response::default()
        };
        if claims.iter().any(Claim::is_about_cookies) {
            response.headers = self.cookie_headers(claims)?;
        }
        Ok(Observation {
            responses: vec![response],
            time: Some(SystemTime::now()),
            page: Some(page),
            ..Observation::default()
        })
    }

    /// What these claims were about starts anew with the next step.
    pub fn note_judged(&mut self, claims: &[Claim]) {
        self.trial.is_unjudged &= claims.is_empty();
        for claim in claims {
            let Assertion::Happening(happening) = &claim.assertion else {
                continue;
            };
            match happening.event {
                Event::Request { .. } => self.trial.asked.requests = true,
                Event::Download { .. } => self.trial.asked.downloads = true,
                Event::NewTab { .. } => self.trial.asked.tabs = true,
            }
        }
    }

    fn add_events(&self, like: &Event, page: &mut PageView) {
        match like {
            Event::Request { .. } => {
                page.requests.clear();
                for tab in &self.tabs {
                    page.requests
                        .extend_from_slice(tab.journal().network.sent());
                }
            }
            Event::Download { .. } => {
                page.downloads = self.downloads();
            }
            Event::NewTab { .. } => {
                page.new_tabs = self.new_tabs();
            }
        }
    }

    fn downloads(&self) -> Vec<DownloadedFile> {
        let mut files = Vec::new();
        for tab in &self.tabs {
            for download in &tab.journal().downloads {
                let path = self.chrome.downloads().join(&download.id);
                // It gets this name once it is whole.
                let size = path.metadata().ok().map(|own| own.len());
                let fits = size.is_some_and(|size| size <= MAX_BYTES as u64);
                let bytes = fits.then(|| std::fs::read(path).ok());
                files.push(DownloadedFile {
                    name: download.name.clone(),
                    is_complete: size.is_some(),
                    text: bytes.flatten().map(|bytes| decode(&bytes, None)),
                });
            }
        }
        files
    }

    /// The address of each. One that only starts a download is gone at once, and is none.
    fn new_tabs(&self) -> Vec<String> {
        let mut addresses = Vec::new();
        for tab in &self.tabs {
            let journal = tab.journal();
            let is_real = journal.downloads.is_empty() || !journal.address.is_empty();
            if self.trial.new_tabs.contains(&tab.target) && is_real {
                addresses.push(journal.address.clone());
            }
        }
        addresses
    }

    /// The page's cookies as a response would set them, and as it would clear those that have gone.
    fn cookie_headers(&mut self, claims: &[Claim]) -> Tried<Vec<(String, String)>> {
        let mut lines = Vec::new();
        let mut gone = self.trial.cookies.clone();
        // To a claim that it is not set, one that has gone is simply absent.
        gone.retain(|name| {
            claims
                .iter()
                .any(|claim| is_about_a_present_cookie(claim, name))
        });
        for cookie in &self.front().own_cookies()? {
            gone.retain(|name| cookie["name"] != *name);
            lines.push(set_cookie(cookie));
        }
        lines.extend(gone.iter().map(|name| format!("{name}=; Max-Age=0")));
        Ok(lines
            .into_iter()
            .map(|line| ("set-cookie".into(), line))
            .collect())
    }
}

fn is_about_a_present_cookie(claim: &Claim, name: &str) -> bool {
    matches!(&claim.assertion, Assertion::Holds(Subject::Cookie(Some(own), _), test)
        if own == name && test.text() != Some(ABSENT))
}

fn set_cookie(cookie: &Value) -> String {
    let text = |field: &str| cookie[field].as_str().unwrap_or_default();
    let mut line = format!("{}={}; Path={}", text("name"), text("value"), text("path"));
    for (field, flag) in [("httpOnly", "HttpOnly"), ("secure", "Secure")] {
        if cookie[field] == true {
            line += &format!("; {flag}");
        }
    }
    if !text("sameSite").is_empty() {
        line += &format!("; SameSite={}", text("sameSite"));
    }
    if let Some(domain) = text("domain").strip_prefix('.') {
        line += &format!("; Domain={domain}");
    }
    line
}
