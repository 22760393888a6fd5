//! One lazy launch for the run, a private context for each file, and tabs that are used again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::chrome::Chrome;
use super::link::{answer, send};
use super::window::Window;
use crate::plan::model::check::Claim;
use crate::plan::model::visit::Step;
use crate::probe::browser::{Moment, Page, Settings, locate};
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
    idle: Vec<Window>,
    /// The window on which a test ended, with that test.
    kept: Option<(usize, Window)>,
    /// Whether a tab is gone, and with it the knowledge of what it stored.
    has_lost_tab: bool,
}

impl Context {
    /// A new context takes a new renderer, which costs more than ten checks. One that holds nothing
    /// is as good.
    fn is_as_new(&mut self) -> bool {
        self.idle.extend(self.kept.take().map(|(_, window)| window));
        self.id.is_some()
            && !self.has_lost_tab
            && !self.idle.is_empty()
            && self.idle.iter_mut().all(Window::retire)
    }
}

impl Browser {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            state: Mutex::default(),
        }
    }

    /// A window that shares cookies and storage with the other trials of `file`, and with no
    /// others. With `resumes`, it is the one on which that test ended.
    pub fn page(
        &self,
        environment: &Environment,
        file: &str,
        resumes: Option<usize>,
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
        if let Some(test) = resumes {
            let kept = context.kept.take_if(|(own, _)| *own == test);
            let (_, mut window) = kept.ok_or_else(|| {
                Fault::blocked("the page on which the test before it ended is gone")
            })?;
            window.resume_trial();
            drop(context);
            return Ok(Lease::of(window, home));
        }
        // A configured profile is wanted for its cookies, which a private context would not have.
        if context.id.is_none() && self.settings.profile.is_empty() {
            context.id =
                answer(&send!(chrome.link, "Target.createBrowserContext", {}))?["browserContextId"]
                    .as_str()
                    .map(str::to_owned);
        }
        context.has_lost_tab |= context.idle.extract_if(.., |own| !own.is_usable()).count() > 0;
        let id = context.id.clone();
        let idle = context.idle.pop();
        drop(context);
        let mut window = match idle {
            Some(window) => window,
            None => Window::open(chrome, id, self.settings.types_passwords)?,
        };
        window.begin_trial();
        Ok(Lease::of(window, home))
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
    window: Option<Window>,
    home: Arc<Mutex<Context>>,
    /// The test for whose successor it is kept.
    kept_for: Option<usize>,
}

impl Lease {
    fn of(window: Window, home: Arc<Mutex<Context>>) -> Box<Self> {
        Box::new(Self {
            window: Some(window),
            home,
            kept_for: None,
        })
    }

    fn window(&mut self) -> &mut Window {
        self.window
            .as_mut()
            .expect("a lease holds its window until it is dropped")
    }
}

impl Page for Lease {
    fn await_turn(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault> {
        let awaited = self.window().await_turn(probe, step);
        awaited.map_err(|trouble| Fault::from(trouble).during(step))
    }

    fn act(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault> {
        self.window().act(probe, step)
    }

    fn look(
        &mut self,
        probe: &Probe,
        claims: &[Claim],
        moment: Moment,
    ) -> Result<Observation, Fault> {
        self.window().look(probe, claims, moment)
    }

    fn note_cookies(&mut self) -> Result<(), Fault> {
        let window = self.window();
        for cookie in window.cookies()? {
            window.trial.cookies.insert(cookie.name);
        }
        Ok(())
    }

    fn note_judged(&mut self, claims: &[Claim]) {
        self.window().note_judged(claims);
    }

    fn forget_events(&mut self, probe: &Probe) {
        self.window().forget_events(probe);
    }

    fn stored(&mut self) -> Vec<(String, String)> {
        self.window().stored()
    }

    fn keep(&mut self, test: usize) {
        self.kept_for = Some(test);
    }

    fn cookies(&mut self) -> Result<Vec<Cookie>, Fault> {
        self.window().cookies()
    }

    fn change_cookies(&mut self, old: &[Cookie], new: &[Cookie]) -> Result<(), Fault> {
        self.window().change_cookies(old, new)
    }

    fn screenshot(&mut self, is_secret: &dyn Fn(&str) -> bool) -> Option<Vec<u8>> {
        self.window().screenshot(is_secret)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut context = lock(&self.home);
        let mut window = self.window.take();
        if let Some(test) = self.kept_for {
            let kept = window.map(|window| (test, window));
            window = std::mem::replace(&mut context.kept, kept).map(|(_, earlier)| earlier);
        }
        context.idle.extend(window);
    }
}
