//! What the checks of one scenario share: recorded values, cookies, and the state of steps in Rust.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{Execution, Judged, run_code};
use crate::judge;
use crate::plan::model::check::{Action, Capture, Check, Recall};
use crate::plan::model::plan::normal;
use crate::plan::model::template::Template;
use crate::probe::cookies::{Cookie, Jar};
use crate::probe::{Fault, Observation};
use crate::run::step::{State, StepContext};

#[derive(Default)]
pub struct Session<'a> {
    pub recalls: &'a [Recall],
    pub jar: Jar,
    /// The cookies that the browser was last seen to have.
    pub in_browser: Vec<Cookie>,
    /// What the steps have recorded, the latest first.
    recorded: Vec<(String, String)>,
    last_response: Option<Observation>,
    last_command: Option<Observation>,
    state: State,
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
        let values = self.probe.values.to_mut();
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

    /// A check with the cookies that its request is to carry. Those that it names itself win.
    pub(super) fn with_cookies<'c>(&self, check: &'c Check) -> Result<Cow<'c, Check>, Fault> {
        let (Some(session), Action::Http(request)) = (&self.session, &check.action) else {
            return Ok(Cow::Borrowed(check));
        };
        if !request.shares_cookies {
            return Ok(Cow::Borrowed(check));
        }
        let mut request = request.clone();
        let is_cookie = |line: &Template| line.to_string().to_lowercase().starts_with("cookie:");
        let own = request.headers.iter().position(is_cookie);
        let stated = own.map_or(Ok(String::new()), |at| {
            self.probe.fill(&request.headers[at])
        })?;
        let pairs = session
            .jar
            .pairs(&self.probe.resolve(&request.url)?, &stated);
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
        if matches!(&check.action, Action::Http(request) if request.shares_cookies) {
            for response in &seen.responses {
                session.jar.keep(response);
            }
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
            engine: self.engine,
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
