//! Verifies GitHub issues with the same reader and engine. An issue's text is data: see [`trust`].

mod board;
mod client;
pub mod comment;
mod criteria;
mod error;
mod evidence;
mod family;
mod reference;
mod result;
mod tick;
mod trust;

use std::sync::Arc;

pub use board::Board;
pub use client::Client;
pub use error::Error;
use evidence::Repository;
pub use family::Family;
pub use reference::Reference;
use result::Row;
pub use result::{Status, Verification};

use crate::run::store::Store;
use crate::run::{Engine, File, Id, Machine, Suite};

/// Verifies every member of a family, children first. With a `writer`, boxes are ticked and
/// comments posted.
pub fn verify(
    machine: &Arc<Machine>,
    family: Family,
    allows_commands: bool,
    writer: Option<&Client>,
    mut show: impl FnMut(&Verification),
) {
    let mut files = Vec::new();
    for member in &family.members {
        let mut file = File::new(member.criteria.document.clone(), &[], machine.as_ref());
        trust::restrict(&mut file.plan, machine, allows_commands);
        files.push(file);
    }
    // One run for all, so that the server starts once and a stock gate runs once.
    let suite = Suite {
        files,
        ..Suite::default()
    };
    let ids: Vec<Id> = suite
        .entries()
        .filter(|entry| !criteria::is_not_applicable(entry.item))
        .map(|entry| entry.id)
        .collect();
    let engine = Engine::new(Arc::clone(machine), suite, ids, Store::default());
    let repository = Repository::new(&machine.environment);

    let mut finished: Vec<Verification> = Vec::new();
    for (file, member) in family.members.iter().enumerate() {
        let mut verification = Verification::new(member, &family.home);
        if let Ok(issue) = &member.issue {
            for item in 0..member.criteria.document.items.len() {
                let row = Row::of_criterion(&engine, Id { file, item }, |item| {
                    repository.gather(issue, &family.home, item)
                });
                verification.rows.push(row);
            }
            for child in &member.children {
                let result = finished
                    .iter()
                    .find(|other| other.reference == child.reference);
                verification
                    .rows
                    .push(Row::of_child(child, result, &member.reference, &family));
            }
            if let Some(client) = writer
                && member.is_writable
            {
                publish(machine, client, issue, member, &mut verification);
            }
        }
        show(&verification);
        finished.push(verification);
    }
    engine.finish();
}

fn publish(
    machine: &Machine,
    client: &Client,
    issue: &client::Issue,
    member: &family::Member,
    verification: &mut Verification,
) {
    let label = verification.label.clone();
    match tick::tick(client, issue, &member.criteria, &verification.rows) {
        Ok(ticked) => {
            if ticked.count > 0 {
                let boxes = crate::report::text::plural(ticked.count, "box", "boxes");
                verification.done.push(format!("Ticked {boxes}."));
            }
            if ticked.was_edited {
                let gap = "the criteria were edited during the run; verify it again";
                verification.other_gaps.push(gap.into());
            }
        }
        Err(cause) => verification
            .errors
            .push(format!("{label}: its boxes were not ticked: {cause}")),
    }
    match comment::post(client, issue, &comment::render(machine, verification)) {
        Ok(done) => verification.done.push(done.into()),
        Err(cause) => verification
            .errors
            .push(format!("{label}: the comment was not posted: {cause}")),
    }
}
