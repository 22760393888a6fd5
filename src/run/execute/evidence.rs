//! What a check leaves to show.

use super::Execution;
use crate::judge::Failure;
use crate::plan::model::check::{Action, Check};
use crate::plan::shell::Syntax;
use crate::spec::config::Role;
use crate::spec::text::names_variable;

impl Execution<'_> {
    pub(super) fn add_server_log(&mut self, check: &Check, failure: &mut Failure) {
        let site = self.site;
        self.evidence.needs_servers = self.needs_servers(check);
        if let Some((role, log)) = site.last_words() {
            let note = format!("{role} has stopped; the output ends with its log");
            self.evidence.notes.push(note);
            if failure.kind.is_unreachable() {
                failure.fix = Some("its log shows why".into());
            }
            if role != Role::DevServer && failure.kind.is_unreachable() {
                failure.cause = Some(format!("{role} has stopped"));
            }
            self.evidence.output = format!("{}\n{log}", self.evidence.output).trim().to_owned();
        } else if !matches!(
            check.action,
            Action::File(_)
                | Action::Folder(_)
                | Action::Write { .. }
                | Action::Link { .. }
                | Action::Variable(_)
                | Action::Tool(_)
                | Action::RustTests(_)
        ) {
            self.evidence.server_log = site.log_since(self.log_start);
        }
    }

    /// Whether the command for reproducing it reads the address of a server that we started.
    fn needs_servers(&self, check: &Check) -> bool {
        let command = self.evidence.command.as_deref().unwrap_or_default();
        let is_open = matches!(&check.action, Action::Shell(script)
            if Syntax::parse(&script.source).is_ok_and(|own| own.may_read_variables()));
        let known = self.site.servers.all_known();
        let mut started = known.filter(|(_, _, address)| address.log.is_some());
        started.any(|(role, ..)| {
            is_open && role != Role::DevServer
                || role
                    .variables()
                    .iter()
                    .any(|name| names_variable(command, name))
        })
    }

    /// Redacts what was seen or captured, before it is mixed with our own words.
    pub(super) fn redact(&self, failure: &mut Failure) {
        let secrets = &self.engine.machine.secrets;
        if let (Some(message), Some(quoted)) = (&mut failure.message, failure.quoted.take()) {
            *message += &format!(": {}", secrets.redact_seen(&quoted));
        }
        for (_, value) in self.fills.iter() {
            let hidden = secrets.redact_seen(value);
            if let Some(expected) = failure.expected.as_mut().filter(|_| hidden != *value) {
                *expected = expected.replace(value, &hidden);
            }
        }
    }

    /// An action in words. Absent for a further look at a page.
    pub(super) fn command(&self, check: &Check) -> Option<String> {
        let command = check.command();
        if let Action::Visit(visit) = &check.action
            && let Some(address) = visit.steps.first()?.address()
            && let Ok(url) = self.probe.resolve(address)
        {
            let url = self.engine.machine.secrets.redact_seen(&url);
            return Some(command.replacen(&address.to_string(), &url, 1));
        }
        Some(command)
    }
}
