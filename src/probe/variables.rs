//! The variables of a trial: its own, the run's, the configuration's and the inherited ones.

use super::{Fault, Probe};
use crate::plan::model::defaults::{SCRATCH, UNIQUE};
use crate::plan::model::template::Template;
use crate::plan::shell::Syntax;

impl Probe<'_> {
    /// A variable's value. An empty one counts as unset. Asking for it may start a server.
    pub fn variable(&self, name: &str) -> Result<Option<String>, Fault> {
        if let Some((_, value)) = self.values.iter().find(|(variable, _)| variable == name) {
            return Ok(Some(value.clone()));
        }
        if let Some(value) = self.site.variable(name, self.start)? {
            return Ok(Some(value));
        }
        let late = self.environment.late.iter().find(|(own, _)| own == name);
        let inherited = match late {
            Some((_, value)) => Some(value.fill(|inner| self.needed_by(name, inner))?),
            None => self.environment.variable(name),
        };
        Ok(match name {
            "BASE_URL" if inherited.is_none() || self.site.is_configured() => {
                Some(self.base_url()?)
            }
            "PORT" => self.site.port()?.or(inherited),
            _ => inherited,
        })
    }

    fn needed_by(&self, outer: &str, name: &str) -> Result<String, Fault> {
        self.variable(name)?
            .ok_or_else(|| Fault::unset_in(&format!("env.{outer}"), name))
    }

    pub fn base_url(&self) -> Result<String, Fault> {
        let url = self.site.base_url()?;
        self.site.require_services(self.start)?;
        Ok(url)
    }

    /// The run's own variables for a script: those that it names, and all of them if a program in
    /// it may read them unseen.
    pub fn variables_for(&self, script: &str) -> Result<Vec<(String, String)>, Fault> {
        let mut names = self.late_names();
        if !names.is_empty() && Syntax::parse(script).is_ok_and(|own| !own.may_read_variables()) {
            let words = script.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            names.retain(|name| words.clone().any(|word| word == name));
        }
        self.values_of(names)
    }

    /// The same for tests, which may read any.
    pub fn all_variables(&self) -> Result<Vec<(String, String)>, Fault> {
        self.values_of(self.late_names())
    }

    fn late_names(&self) -> Vec<String> {
        let mut names = self.site.service_variables();
        names.extend(self.environment.late.iter().map(|(name, _)| name.clone()));
        names
    }

    fn values_of(&self, names: Vec<String>) -> Result<Vec<(String, String)>, Fault> {
        let mut values = Vec::new();
        for name in names.into_iter().chain([SCRATCH.into(), UNIQUE.into()]) {
            values.extend(self.variable(&name)?.map(|value| (name, value)));
        }
        Ok(values)
    }

    pub(super) fn is_empty(&self, name: &str) -> bool {
        let own = self.environment.variables().filter(|(own, _)| own == name);
        own.last().is_some_and(|(_, value)| value.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<String, Fault> {
        self.variable(name)?.ok_or_else(|| {
            let what = if name == "UAT_AUTH_TOKEN" {
                "auth token missing: "
            } else {
                ""
            };
            let state = if self.is_empty(name) {
                "empty"
            } else {
                "not set"
            };
            Fault::new(format!("{what}`${name}` is {state}"))
                .fix(format!("export {name}, or capture it in an earlier test"))
        })
    }

    pub fn fill(&self, template: &Template) -> Result<String, Fault> {
        template.fill(|name| self.required(name))
    }

    pub(super) fn fill_escaped(
        &self,
        template: &Template,
        escape: fn(&str, String) -> String,
    ) -> Result<String, Fault> {
        template.fill_escaped(|name| self.required(name), escape)
    }
}
