//! What the checks of one scenario share: recorded values, cookies, and the state of steps in Rust.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{Execution, Judged, run_code};
use crate::judge;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Capture, Check, Recall};
use crate::plan::model::plan::normal;
use crate::plan::model::template::Template;
use crate::probe::cookies::{Cookie, Jar};
use crate::probe::{Fault, Observation, Site, is_cookie};
use crate::run::Id;
use crate::run::step::{State, StepContext};

#[derive(Default)]
pub struct Session<'a> {
    pub recalls: &'a [Recall],
    pub jar: Jar,
    /// Whether the jar is the file's, which is for the base URL alone.
    is_files: bool,
    is_stranger: bool,
    /// Whether earlier trials may have left cookies in the browser.
    pub is_browser_unknown: bool,
    /// The cookies that the browser was last seen to have.
    pub in_browser: Vec<Cookie>,
    /// What the steps have recorded, the latest first.
    recorded: Vec<(String, String)>,
    last_response: Option<Observation>,
    last_command: Option<Observation>,
    state: State,
}

impl Session<'_> {
    pub fn become_stranger(&mut self) {
        self.jar.0.clear();
        self.is_stranger = true;
    }
}

fn own_capture<'c>(check: &'c Check, spelling: &str) -> Option<&'c Capture> {
    let mut captures = check.captures.iter();
    captures.rfind(|own| own.is_needed_at_once && normal(&own.name) == normal(spelling))
}

fn set(fills: &mut Vec<(String, String)>, spelling: &str, value: String) {
    fills.retain(|(old, _)| old != spelling);
    fills.push((spelling.to_owned(), value));
    // `$ID` must not be taken for the start of `$ID_2`.
    fills.sort_by_key(|(spelling, _)| Reverse(spelling.len()));
}

impl Execution<'_> {
    /// Gives a recorded value to the checks that follow.
    pub(super) fn record(&mut self, name: &str, value: &str) {
        let Some(session) = &mut self.session else {
            return;
        };
        self.engine.machine.secrets.note(name, value);
        session.recorded.insert(0, (name.into(), value.into()));
        let recalls = session.recalls.iter();
        let named = recalls.filter(|recall| normal(&recall.spelling) == normal(name));
        let mut variables: Vec<&str> = named.map(|recall| recall.variable.as_str()).collect();
        // A script that a step calls may read it too.
        variables.extend(Some(name).filter(|name| !name.contains(char::is_lowercase)));
        let values = &mut self.probe.values;
        for variable in variables {
            values.retain(|(old, _)| old != variable);
            values.push((variable.into(), value.into()));
        }
    }

    /// Puts the values in that a check's claims name. One that has none fails the check.
    pub(super) fn recall(&mut self, check: &Check) -> Result<(), Fault> {
        let recalls = self.session.as_ref().map_or(&[][..], |own| own.recalls);
        for Recall { spelling, variable } in recalls {
            let mut claims = check.claims.iter();
            if claims.any(|claim| claim.names(spelling)) && own_capture(check, spelling).is_none() {
                let value = self.probe.required(variable)?;
                set(self.fills.to_mut(), spelling, value);
            }
        }
        Ok(())
    }

    /// The values for a check's claims, with those that it has itself just recorded.
    pub(super) fn fills_for(
        &self,
        check: &Check,
        seen: &Observation,
    ) -> Cow<'_, [(String, String)]> {
        let mut fills = Cow::Borrowed(&*self.fills);
        for recall in self.session.iter().flat_map(|own| own.recalls) {
            if let Some(capture) = own_capture(check, &recall.spelling)
                && let Some(value) = judge::captured(&capture.from, &capture.path, seen)
            {
                set(fills.to_mut(), &recall.spelling, value);
            }
        }
        fills
    }

    /// Starts from the cookies of the file.
    pub fn use_jar(&mut self, jar: &Jar, shares_browser: bool) {
        let session = self.session.get_or_insert_default();
        session.jar.clone_from(jar);
        session.is_files = true;
        session.is_browser_unknown = shares_browser;
    }

    /// One who started as a stranger adds to the file's cookies, and takes none away.
    pub fn leave_cookies(&mut self, jar: &mut Jar) {
        let Some(session) = self.session.take() else {
            return;
        };
        if !session.is_stranger {
            jar.0.clear();
        }
        jar.add(session.jar);
    }

    /// A check with the cookies and the default headers that its request is to carry.
    pub(super) fn with_session<'c>(&mut self, check: &'c Check) -> Result<Cow<'c, Check>, Fault> {
        let mut check = self.with_cookies(check)?;
        for line in check.defaults.clone() {
            if let Some(name) = line.variables().find(|name| self.is_awaited(name)) {
                let header = line.to_string();
                let header = header.split(':').next().unwrap_or_default();
                let note = format!("sent without `{header}`, since `${name}` is not recorded yet");
                self.evidence.notes.push(note);
                check.to_mut().defaults.retain(|own| *own != line);
            }
        }
        Ok(check)
    }

    /// Whether a variable has no value only because the login that records it is still to come.
    fn is_awaited(&self, name: &str) -> bool {
        if !matches!(self.probe.variable(name), Ok(None)) {
            return false;
        }
        let suite = &self.engine.suite;
        let plans = &suite.files[self.file].plan.items;
        let to_come = match self.item {
            Some(item)
                if self.engine.is_queued(Id {
                    file: self.file,
                    item,
                }) =>
            {
                &plans[item..]
            }
            Some(item) => &plans[item..=item],
            None => plans,
        };
        // A prerequisite or a step of cleaning up draws on no other file.
        let setup = suite.setup.filter(|_| self.item.is_none());
        let others = setup.iter().flat_map(|file| &suite.files[*file].plan.items);
        let checks = to_come.iter().chain(others).flat_map(Plan::all_checks);
        let mut captures = checks.flat_map(|check| &check.captures);
        captures.any(|capture| normal(&capture.name) == normal(name))
    }

    /// The cookies that the request names itself win.
    fn with_cookies<'c>(&self, check: &'c Check) -> Result<Cow<'c, Check>, Fault> {
        let (Some(session), Action::Http(request)) = (&self.session, &check.action) else {
            return Ok(Cow::Borrowed(check));
        };
        if !request.shares_cookies {
            return Ok(Cow::Borrowed(check));
        }
        let url = self.probe.resolve(&request.url)?;
        if session.is_files && !self.site.is_base(&url) {
            return Ok(Cow::Borrowed(check));
        }
        let mut request = request.clone();
        let own = request.headers.iter().position(is_cookie);
        let stated = own.map_or(Ok(String::new()), |at| {
            self.probe.fill(&request.headers[at])
        })?;
        let pairs = session.jar.pairs(&url, &stated);
        match own {
            _ if pairs.is_empty() => {}
            Some(at) => request.headers[at].push_str(&format!("; {pairs}")),
            None => request
                .headers
                .push(Template::literal(format!("Cookie: {pairs}"))),
        }
        Ok(Cow::Owned(Check {
            action: Action::Http(request),
            ..check.clone()
        }))
    }

    /// Keeps what later steps may ask about.
    pub(super) fn remember(&mut self, check: &Check, seen: Observation) {
        let Some(session) = &mut self.session else {
            return;
        };
        if let Action::Http(request) = &check.action
            && request.curl.is_none()
            && (request.shares_cookies || session.is_files)
        {
            // A stranger may log in, and takes nobody's session away.
            let held = if request.shares_cookies {
                Jar::default()
            } else {
                session.jar.clone()
            };
            for response in &seen.responses {
                if !session.is_files || self.site.is_base(&response.url) {
                    session.jar.keep(response);
                }
            }
            session.jar.add(held);
        }
        if seen.exit.is_some() {
            session.last_command = Some(seen.clone());
        }
        if !seen.responses.is_empty() {
            session.last_response = Some(seen);
        }
    }

    pub(super) fn rust_step(
        &mut self,
        check: &Check,
        index: usize,
        blanks: &[(String, Template)],
    ) -> Result<Judged, Fault> {
        let filled = blanks.iter().map(|(_, value)| self.probe.fill(value));
        let filled = filled.collect::<Result<_, _>>()?;
        let session = self.session.get_or_insert_default();
        let values = [&session.recorded[..], &self.probe.values].concat();
        let mut context = StepContext {
            probe: &self.probe,
            names: blanks.iter().map(|(name, _)| name.as_str()).collect(),
            blanks: filled,
            values: &values,
            captures: Vec::new(),
            response: session.last_response.as_ref(),
            command: session.last_command.as_ref(),
            state: &mut session.state,
        };
        let step = &self.engine.machine.settings.steps[index];
        let seen = run_code(|| (step.body)(&mut context));
        // Even a step that fails may have recorded a secret, and quoted it.
        for (name, value) in context.captures {
            self.record(&name, &value);
        }
        Ok(self.judge(check, seen?))
    }
}
