//! The other boxes of a roadmap or a decision that a finished task settles. Only evidence ticks
//! one: its `Verify:` line passes or, if it has none, it stands for the task or its UAT file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::Error;
use super::marks::{self, boxes, with_box};
use super::roadmap::stands_for;
use super::tree::Tree;
use crate::plan::Approach;
use crate::run::store::Store;
use crate::run::{Engine, Entry, File, Id, Machine, Suite, Verdict};
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::{self, Body, Document, Item};

/// Some 0-based lines of a file.
pub struct Part {
    pub path: String,
    pub lines: Range<usize>,
}

/// The boxes whose checks passed, each with its file.
#[derive(Default)]
pub struct Proved(Vec<(String, Item)>);

/// What may tick a box.
pub struct Evidence<'a> {
    pub task: &'a str,
    pub uat: &'a str,
    pub proved: &'a Proved,
}

fn parse(path: &str, text: String) -> Document {
    let file = SourceFile {
        every_checkbox: true,
        ..SourceFile::new(path.to_owned())
    };
    spec::parse(&file, text)
}

fn has_check(item: &Item) -> bool {
    matches!(&item.body, Body::Sentence(sentence) if !sentence.verify.is_empty())
}

/// Without a `Verify:` line a box is a plan, and a command in it may be work to do. It never runs.
fn can_be_proved(entry: &Entry) -> bool {
    has_check(entry.item)
        && matches!(entry.plan.approach, Approach::Automatic(_))
        && entry.item.rejection().is_none()
}

/// Runs the `Verify:` lines of the open boxes in some parts.
pub fn prove(machine: &Arc<Machine>, tree: &Tree, parts: &[Part]) -> Result<Proved, Error> {
    let mut suite = Suite::default();
    let mut open = BTreeSet::new();
    for (file, part) in parts.iter().enumerate() {
        let text = tree.read(&part.path)?.text();
        for block in boxes(&text) {
            if block.checkbox() == Some(false) && part.lines.contains(&(block.line - 1)) {
                open.insert((file, block.line));
            }
        }
        suite
            .files
            .push(File::new(parse(&part.path, text), &[], machine.as_ref()));
    }
    let selected: Vec<Id> = suite
        .entries()
        .filter(|entry| open.contains(&(entry.id.file, entry.item.line)) && can_be_proved(entry))
        .map(|entry| entry.id)
        .collect();
    let mut proved = Proved::default();
    if selected.is_empty() {
        return Ok(proved);
    }
    let engine = Engine::new(
        Arc::clone(machine),
        suite,
        selected.clone(),
        Store::default(),
    );
    for id in selected {
        if engine.run(id).verdict() == Verdict::Pass {
            let entry = engine.suite.entry(id);
            proved
                .0
                .push((entry.document.path.clone(), entry.item.clone()));
        }
    }
    engine.finish();
    Ok(proved)
}

/// The 1-based line of each box with a check, and whether that passed as it is now worded.
fn checked_lines(path: &str, text: &str, proved: &Proved) -> BTreeMap<usize, bool> {
    let own = proved.0.iter().filter(|(own, _)| own == path);
    let passed: BTreeSet<_> = own.map(|(_, item)| marks::key(item)).collect();
    let now = parse(path, text.to_owned());
    let checked = now.items.iter().filter(|item| has_check(item));
    checked
        .map(|item| (item.line, passed.contains(&marks::key(item))))
        .collect()
}

/// Ticks what the evidence settles in a part, and returns what was done, in words.
pub fn tick(source: &mut Source, part: &Part, evidence: &Evidence) -> Option<String> {
    let text = source.text();
    let checked = checked_lines(&part.path, &text, evidence.proved);
    let mut lines = source.lines();
    let (mut ticked, mut open) = (0, 0);
    for block in boxes(&text) {
        let at = block.line - 1;
        if block.checkbox() == Some(true) || !part.lines.contains(&at) {
            continue;
        }
        let is_named = stands_for(&block, evidence.task) || stands_for(&block, evidence.uat);
        if *checked.get(&block.line).unwrap_or(&is_named) {
            lines[at] = with_box(&lines[at], true);
            ticked += 1;
        } else {
            open += 1;
        }
    }
    source.revise(&lines, &Default::default());
    if ticked + open == 0 {
        return None;
    }
    Some(format!("{}: {ticked} ticked, {open} left open", part.path))
}
