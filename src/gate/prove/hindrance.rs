//! Why a criterion's verdict in a copy would say nothing of the old code.

use super::Bench;
use crate::gate::bound::{self, TestCode};
use crate::plan::model::check::{Action, Check};
use crate::plan::model::visit::Step;
use crate::plan::shell::Syntax;
use crate::plan::words::is_target;
use crate::plan::{Facts, Plan};
use crate::run::{Entry, Machine};

impl Bench<'_> {
    /// Why running it in the copy would say nothing of the old code.
    pub(super) fn hindrance(&self, entry: Entry, old: &Machine, code: &TestCode) -> Option<String> {
        if !entry.runs() {
            return Some(format!("it has no check to run: {}", entry.reason()?));
        }
        let tests = bound::tests_of(entry.plan);
        if let Some(test) = tests.iter().find(|test| code.of(test).is_empty()) {
            return Some(format!("the old code has no test `{}`", test.name));
        }
        let top = self.repository.top.to_string_lossy();
        let file = &self.change.suite.files[entry.id.file].plan.items;
        for check in entry.plan.all_checks() {
            if format!("{:?}", check.action).contains(&*top) {
                return Some("it names the working tree by its absolute path".into());
            }
            if asks_a_standing_server(check, old) && !file.iter().any(Plan::starts_background) {
                return Some("it asks a server that the run does not start from the code".into());
            }
            if let Action::Shell(script) = &check.action {
                let mut programs = script.commands.iter().map(|command| &command.program);
                let is_new = |name: &&String| self.change.machine.builds(name) && !old.builds(name);
                if let Some(name) = programs.find(is_new) {
                    return Some(format!("the old code does not build `{name}`"));
                }
            }
        }
        None
    }
}

/// Whether a request names an address that belongs to no server which the run starts.
fn asks_a_standing_server(check: &Check, machine: &Machine) -> bool {
    let mut words = Vec::new();
    match &check.action {
        Action::Http(request) => words.push(request.url.to_string()),
        Action::Health(address) | Action::Connect(address) => words.push(address.to_string()),
        Action::Visit(visit) => words.extend(
            visit
                .steps
                .iter()
                .filter_map(Step::address)
                .map(ToString::to_string),
        ),
        Action::Shell(script) if script.uses_curl() => {
            for stage in Syntax::parse(&script.source)
                .iter()
                .flat_map(Syntax::all_stages)
            {
                words.extend(stage.call().into_iter().map(str::to_owned));
            }
        }
        _ => {}
    }
    words.retain(|word| is_target(word) && !word.starts_with(['/', '$']));
    words.iter().any(|address| !is_started(address, machine))
}

fn is_started(address: &str, machine: &Machine) -> bool {
    let mut servers = machine.config().servers();
    servers.any(|(_, server)| {
        !server.command.is_empty() && authority(&server.url) == authority(address)
    })
}

fn authority(address: &str) -> String {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?']).next().unwrap_or(rest);
    authority.replace("127.0.0.1", "localhost")
}
