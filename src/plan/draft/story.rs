//! What the steps of one item share, and which of them are defined by the project.

use super::Draft;
use crate::plan::model::check::{Action, Check};
use crate::plan::model::template::Template;
use crate::spec::Text;

#[derive(Default)]
pub struct Story {
    /// Whether its checks share captures and cookies.
    pub is_shared: bool,
    /// The steps of a scenario, as they are written.
    pub steps: Vec<Text>,
    /// The first draft that an effect in the passive is about: that of the last run of Whens.
    pub acts_from: usize,
    /// What "from now on" has added so far.
    pub headers: Vec<Template>,
    /// The definitions that were used.
    pub used: Vec<usize>,
    /// Those whose bodies are being read, outermost first.
    pub open: Vec<usize>,
}

fn name(header: &Template) -> String {
    let line = header.to_string().to_lowercase();
    line.split(':').next().unwrap_or_default().to_owned()
}

/// What a draft's requests get from the steps before it.
pub struct Session {
    headers: Vec<Template>,
    has_cookies: bool,
}

impl Session {
    pub fn of(draft: &Draft, story: &Story) -> Self {
        if draft.is_stranger {
            return Self {
                headers: Vec::new(),
                has_cookies: false,
            };
        }
        let mut headers = draft.standing_headers.clone();
        headers.retain(|header| !draft.lacks_cookies || name(header) != "cookie");
        Self {
            headers,
            has_cookies: story.is_shared && !draft.lacks_cookies,
        }
    }

    /// A curl command gets only what it states. A request's own header wins, and then the latest.
    pub fn join(&self, check: &mut Check) {
        let Action::Http(request) = &mut check.action else {
            return;
        };
        if request.curl.is_some() {
            return;
        }
        request.shares_cookies = self.has_cookies;
        for header in self.headers.iter().rev() {
            if request.headers.iter().all(|own| name(own) != name(header)) {
                request.headers.push(header.clone());
            }
        }
    }
}
