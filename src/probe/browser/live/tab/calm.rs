//! Waiting for a page: until it has loaded, and until it has nothing more to do.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::{Tab, Tried, Trouble};
use crate::probe::Fault;

/// How long a page has to be still.
const QUIET: Duration = Duration::from_millis(100);
/// The same before the first step, for a page that starts itself once it has loaded.
const READY: Duration = Duration::from_millis(40);
/// How long one that never stops changing is waited for.
const RESTLESS: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    is_loaded: bool,
    pub title: String,
    pub address: String,
    pub status: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Activity {
    has_timers: bool,
    /// Since the DOM last changed, in milliseconds.
    quiet_for: u64,
}

impl Tab {
    /// Waits for the document's load event, and fails if the tab is not where it may be.
    pub fn loaded(&mut self) -> Tried<Loaded> {
        loop {
            self.look_up()?;
            if let Some(origin) = &self.journal().refused {
                let message = format!("the page tried to leave for another origin, {origin}");
                return Err(Fault::new(message).into());
            }
            if !self.journal().is_loading() {
                match self.run_here::<Loaded>("page", json!([])) {
                    Ok(page) if page.is_loaded && !self.journal().is_loading() => {
                        self.require_origin(&page.address)?;
                        return Ok(page);
                    }
                    Ok(_) | Err(Trouble::Refused(_)) => {}
                    Err(trouble) => return Err(trouble),
                }
            }
            self.pause()?;
        }
    }

    fn require_origin(&self, address: &str) -> Result<(), Fault> {
        let address = reqwest::Url::parse(address).ok();
        let Some((address, opened)) = address
            .filter(|address| address.origin().is_tuple())
            .zip(self.opened.as_ref())
        else {
            return Err(Fault::new("the page did not load"));
        };
        let is_upgraded = address.host() == opened.host()
            && address.scheme() == "https"
            && address.port().is_none();
        if address.origin() == opened.origin() || is_upgraded {
            return Ok(());
        }
        Err(Fault::new(format!(
            "the page left for another origin, {}",
            address.origin().ascii_serialization()
        )))
    }

    /// Whether any frame has timers, and how long all have been still.
    fn activity(&mut self) -> Tried<(bool, Duration)> {
        let frames: Vec<_> = self.journal().frames.values().cloned().collect();
        let (mut has_timers, mut quiet) = (false, self.journal().network.quiet_for());
        for world in frames.into_iter().filter_map(|worlds| worlds.page) {
            let answer = match self.hook(&world, "activity") {
                Err(Trouble::Refused(_)) => continue,
                answer => answer?,
            };
            // A frame that may run no scripts has nothing to do.
            if let Ok(activity) = Activity::deserialize(answer) {
                has_timers |= activity.has_timers;
                quiet = quiet.min(Duration::from_millis(activity.quiet_for));
            }
        }
        Ok((has_timers, quiet))
    }

    /// Gives a page that has just loaded the time to attach its handlers.
    pub fn warm_up(&mut self) -> Tried<()> {
        self.loaded()?;
        let start = Instant::now();
        while start.elapsed() < RESTLESS {
            let (_, quiet) = self.activity()?;
            if quiet.min(start.elapsed()) >= READY && !self.journal().network.is_loading_code() {
                break;
            }
            self.pause()?;
        }
        Ok(())
    }

    /// Waits for timers, animations and data for up to `patience`, and for code up to `limit`.
    /// Returns a request that is still unanswered then, and is no long poll.
    pub fn settle(&mut self, patience: Duration, limit: Duration) -> Tried<Option<String>> {
        let start = Instant::now();
        // Code that arrives may ask for more, so patience starts when the last has.
        let mut since = start;
        loop {
            self.allow(limit);
            self.loaded()?;
            let (has_timers, quiet) = self.activity()?;
            let mut journal = self.journal();
            if journal.network.is_loading_code() {
                since = Instant::now();
            }
            let outlook = journal.network.outlook(patience, since + patience);
            let is_changing = quiet.min(since.elapsed()) < QUIET && since.elapsed() < RESTLESS;
            let has_news = journal.network.quiet_for() < QUIET;
            let is_active = (has_timers || is_changing || has_news) && since.elapsed() < patience;
            if !(outlook.is_busy || is_active) || start.elapsed() >= limit.max(patience) {
                return Ok(outlook.unanswered);
            }
            drop(journal);
            self.pause()?;
        }
    }

    /// Lets the page draw what the last input brought about.
    pub fn next_frame(&mut self) -> Tried<()> {
        let script = "new Promise((done) => (requestAnimationFrame(() => setTimeout(done)), \
            setTimeout(done, 250)))";
        match self.evaluate(&self.target.clone(), script) {
            Ok(_) | Err(Trouble::Refused(_)) => Ok(()),
            Err(trouble) => Err(trouble),
        }
    }
}
