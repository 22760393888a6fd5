//! Waiting for a page: until it has loaded, and until it has nothing more to do.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::network::Outlook;
use super::{Tab, Tried, Trouble};
use crate::probe::Fault;

/// How long a page has to be still.
const QUIET: Duration = Duration::from_millis(100);
/// The same before a step.
const READY: Duration = Duration::from_millis(40);
/// How long one that never stops changing is waited for.
const RESTLESS: Duration = Duration::from_secs(1);

/// The statuses with which a server shows a form again, to say what is wrong with it.
const REFUSALS: [u16; 5] = [400, 401, 403, 409, 422];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    is_loaded: bool,
    /// Tells one document from the next.
    pub document: f64,
    pub title: String,
    pub address: String,
    pub status: u16,
    /// Whether its status only says that a form was filled in wrongly.
    #[serde(skip)]
    pub is_refused_form: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Activity {
    has_timers: bool,
    has_short_timers: bool,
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
                    Ok(mut page) if page.is_loaded && !self.journal().is_loading() => {
                        if page.status != 0 {
                            self.journal().note_loaded();
                        }
                        // A page may write into a blank tab of its own.
                        if page.status == 0
                            && self.journal().confined_to.is_some()
                            && !page.address.starts_with("chrome")
                        {
                            page.status = 200;
                        } else {
                            self.require_origin(&page.address)?;
                        }
                        page.is_refused_form =
                            self.journal().is_posted && REFUSALS.contains(&page.status);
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

    /// Of all its frames together.
    fn activity(&mut self) -> Tried<Activity> {
        let frames: Vec<_> = self.journal().frames.values().cloned().collect();
        let mut all = Activity {
            has_timers: false,
            has_short_timers: false,
            quiet_for: u64::MAX,
        };
        for world in frames.into_iter().filter_map(|worlds| worlds.page) {
            let answer = match self.hook(&world, "activity") {
                Err(Trouble::Refused(_)) => continue,
                answer => answer?,
            };
            // A frame that may run no scripts has nothing to do.
            if let Ok(own) = Activity::deserialize(answer) {
                all.has_timers |= own.has_timers;
                all.has_short_timers |= own.has_short_timers;
                all.quiet_for = all.quiet_for.min(own.quiet_for);
            }
        }
        Ok(all)
    }

    /// Lets a page do what the last step asked of it, as a person would before the next.
    pub fn pace(&mut self, patience: Duration) -> Tried<()> {
        self.loaded()?;
        let start = Instant::now();
        while start.elapsed() < patience {
            self.loaded()?;
            let activity = self.activity()?;
            let journal = self.journal();
            let is_drawing =
                Duration::from_millis(activity.quiet_for) < READY && start.elapsed() < 2 * QUIET;
            let is_stirring = activity.has_short_timers
                || is_drawing
                || journal.network.quiet_for() < READY
                || journal.opened_tabs > self.adopted;
            if !(journal.network.is_waiting(patience) || is_stirring && start.elapsed() < RESTLESS)
            {
                break;
            }
            drop(journal);
            self.pause()?;
        }
        // The browser may have refused to open one.
        let opened = self.journal().opened_tabs;
        self.adopted = opened;
        Ok(())
    }

    /// Whether it is on its way to something: for a request, or for a timer that ends at once.
    pub fn is_waiting(&mut self, patience: Duration) -> Tried<bool> {
        let has_short_timers = self.activity()?.has_short_timers;
        let network = &self.journal().network;
        Ok(has_short_timers || network.is_waiting(patience) || network.quiet_for() < QUIET)
    }

    /// Timers, animations and data get `patience` from `start`, and code gets `limit`.
    pub fn outlook(
        &mut self,
        start: Instant,
        patience: Duration,
        limit: Duration,
    ) -> Tried<Outlook> {
        self.loaded()?;
        let activity = self.activity()?;
        let network = &mut self.journal().network;
        // Code that arrives may ask for more, so patience starts when the last has.
        let since = network.last_code().map_or(start, |last| last.max(start));
        let mut outlook = network.outlook(patience, since + patience);
        let quiet = Duration::from_millis(activity.quiet_for).min(since.elapsed());
        let is_changing = quiet < QUIET && since.elapsed() < RESTLESS;
        let is_active = activity.has_timers || is_changing || network.quiet_for() < QUIET;
        outlook.is_busy |= is_active && since.elapsed() < patience;
        outlook.is_busy &= start.elapsed() < limit.max(patience);
        Ok(outlook)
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
