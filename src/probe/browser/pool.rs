//! One lazy launch for the run, a private context for each file, and tabs that are used again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::chrome::Chrome;
use super::link::{answer, send};
use super::tab::Tab;
use super::{Moment, Page, Settings, locate};
use crate::plan::model::check::Claim;
use crate::plan::model::page::Step;
use crate::probe::cookies::Cookie;
use crate::probe::process::Environment;
use crate::probe::reaper::lock;
use crate::probe::{Fault, Observation, Probe};

pub struct Browser {
    settings: Settings,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// A launch that failed is not tried again.
    chrome: Option<Result<Arc<Chrome>, Fault>>,
    files: HashMap<String, Arc<Mutex<Context>>>,
    /// Those of finished files.
    spare: Vec<Context>,
}

#[derive(Default)]
struct Context {
    id: Option<String>,
    idle: Vec<Tab>,
    /// Whether a tab is gone, and with it the knowledge of what it stored.
    has_lost_tab: bool,
}

impl Context {
    /// A new context takes a new renderer, which costs more than ten checks. One that holds nothing
    /// is as good.
    fn is_as_new(&mut self) -> bool {
        self.id.is_some()
            && !self.has_lost_tab
            && !self.idle.is_empty()
            && self.idle.iter_mut().all(Tab::retire)
    }
}

impl Browser {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            state: Mutex::default(),
        }
    }

    /// A tab that shares cookies and storage with the other trials of `file`, and with no others.
    pub fn page(
        &self,
        environment: &Environment,
        file: &str,
        listens: bool,
    ) -> Result<Box<dyn Page + '_>, Fault> {
        let mut state = lock(&self.state);
        if matches!(&state.chrome, Some(Ok(chrome)) if !chrome.is_running()) {
            *state = State::default();
        }
        let chrome = state
            .chrome
            .get_or_insert_with(|| {
                let program = locate(environment, &self.settings.path)?;
                Chrome::launch(environment, &program, &self.settings).map(Arc::new)
            })
            .clone()?;
        let State { files, spare, .. } = &mut *state;
        let home = Arc::clone(
            files
                .entry(file.to_owned())
                .or_insert_with(|| Arc::new(spare.pop().unwrap_or_default().into())),
        );
        drop(state);

        let mut context = lock(&home);
        // A configured profile is wanted for its cookies, which a private context would not have.
        if context.id.is_none() && self.settings.profile.is_empty() {
            context.id =
                answer(&send!(chrome.link, "Target.createBrowserContext", {}))?["browserContextId"]
                    .as_str()
                    .map(str::to_owned);
        }
        context.has_lost_tab |= context.idle.extract_if(.., |tab| !tab.is_usable()).count() > 0;
        let id = context.id.clone();
        let idle = context.idle.pop();
        drop(context);
        let mut tab = idle.map_or_else(
            || Tab::open(chrome, id.as_deref(), self.settings.types_passwords),
            Ok,
        )?;
        tab.begin_trial(listens);
        Ok(Box::new(Lease {
            tab: Some(tab),
            home,
        }))
    }

    /// Takes a file's context back.
    pub fn release(&self, file: &str) {
        let mut state = lock(&self.state);
        let (Some(home), Some(Ok(chrome))) = (state.files.remove(file), state.chrome.clone())
        else {
            return;
        };
        drop(state);
        let mut context = std::mem::take(&mut *lock(&home));
        if context.is_as_new() {
            let mut state = lock(&self.state);
            let is_current =
                matches!(&state.chrome, Some(Ok(current)) if Arc::ptr_eq(current, &chrome));
            if is_current {
                state.spare.push(context);
            }
        } else if let Some(id) = context.id {
            send!(chrome.link, "Target.disposeBrowserContext", { "browserContextId": id });
        }
    }

    pub fn stop(&self) {
        *lock(&self.state) = State::default();
    }
}

struct Lease {
    tab: Option<Tab>,
    home: Arc<Mutex<Context>>,
}

impl Lease {
    fn tab(&mut self) -> &mut Tab {
        self.tab
            .as_mut()
            .expect("a lease holds its tab until it is dropped")
    }
}

impl Page for Lease {
    fn act(&mut self, probe: &Probe, steps: &[Step]) -> Result<(), Fault> {
        self.tab().act(probe, steps)
    }

    fn look(
        &mut self,
        probe: &Probe,
        claims: &[Claim],
        moment: Moment,
    ) -> Result<Observation, Fault> {
        self.tab().look(probe, claims, moment)
    }

    fn cookies(&mut self) -> Result<Vec<Cookie>, Fault> {
        self.tab().cookies()
    }

    fn change_cookies(&mut self, old: &[Cookie], new: &[Cookie]) -> Result<(), Fault> {
        self.tab().change_cookies(old, new)
    }

    fn screenshot(&mut self, is_secret: &dyn Fn(&str) -> bool) -> Option<Vec<u8>> {
        self.tab().screenshot(is_secret)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.home).idle.extend(self.tab.take());
    }
}
