//! Criteria that would share a name. The suffix of each comes and goes with the other.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::Finding;
use super::Severity::Warning;
use super::rules::{self, Findings};
use crate::run::{Machine, Suite};
use crate::spec::sources::SourceFile;
use crate::spec::{self, Body, Document, Item, name};

/// What stands before a criterion's words: a heading's or list's marks, a box, Gherkin's keyword.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^[\s>]*(?:#+\s+|(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?|(?:Scenario[ \w]*|Example):\s*)?",
    )
    .expect("the pattern is valid")
});

/// A criterion whose name has a suffix.
struct Clash<'a> {
    item: &'a Item,
    /// The line of another with its slug.
    other: usize,
    id: String,
}

pub fn findings(suite: &Suite, machine: &Machine) -> Vec<Finding> {
    let mut ids = None;
    let mut all = Vec::new();
    for file in suite.files.iter().filter(|file| file.listed) {
        let document = &file.document;
        let mut clashes = Vec::new();
        for (item, other) in suffixed(document) {
            let ids = ids.get_or_insert_with(|| free_ids(suite, machine));
            let id = ids.next().unwrap_or_default();
            clashes.push(Clash { item, other, id });
        }
        let edits = edits(document, &clashes);
        let mut found = Findings::new(document, &machine.secrets);
        for Clash { item, other, .. } in clashes {
            let message = format!(
                "this has the same slug as line {other}, so its name has a suffix that lasts only \
                 while both stay"
            );
            let help = match edits.get(&item.line) {
                Some(line) => format!("give it an ID, so that the line reads:\n{line}"),
                None => "no ID fits on this line: make the first words of the two differ".into(),
            };
            found.add_at(Warning, "same-slug", item.line, &message, &help);
        }
        all.append(&mut found.all);
    }
    all
}

/// Each with the line of a namesake. A row of examples is named by its cells, and takes no ID.
fn suffixed(document: &Document) -> Vec<(&Item, usize)> {
    let mut items: Vec<(&Item, String)> = Vec::new();
    let mut lines: HashMap<String, Vec<usize>> = HashMap::new();
    for item in &document.items {
        if item.example.is_none() && !matches!(item.body, Body::Unreadable(_)) {
            let leaf = name::leaf(item);
            lines.entry(leaf.clone()).or_default().push(item.line);
            items.push((item, leaf));
        }
    }
    let mut found = Vec::new();
    for (item, leaf) in items {
        if !item.name.ends_with(&format!("::{leaf}"))
            && !has_written_id(document, item)
            && let Some(other) = lines[&leaf].iter().find(|line| **line != item.line)
        {
            found.push((item, *other));
        }
    }
    found
}

/// Such a clash is a `duplicate-id`.
fn has_written_id(document: &Document, item: &Item) -> bool {
    let line = document.quote(document.line(item.line));
    let id = item.id.as_deref();
    id.is_some_and(|id| rules::is_written(id, item, &line))
}

/// An ID that a marker names would bind that test to the criterion.
fn free_ids(suite: &Suite, machine: &Machine) -> impl Iterator<Item = String> + use<> {
    let written = suite.entries().filter_map(|entry| entry.item.id.as_deref());
    let marked = machine.markers().all.iter().map(|own| own.id.as_str());
    let used: HashSet<String> = written.chain(marked).map(str::to_uppercase).collect();
    let all = (1..).map(|number: usize| format!("AC-{number}"));
    all.filter(move |id| !used.contains(id))
}

/// By its number, each line with an ID in it, if the file is then read as before but for that ID.
fn edits(document: &Document, clashes: &[Clash]) -> HashMap<usize, String> {
    let mut edits = HashMap::new();
    if clashes.is_empty() {
        return edits;
    }
    let mut lines: Vec<String> = document.text.split('\n').map(str::to_owned).collect();
    for clash in clashes {
        let line = &mut lines[clash.item.line - 1];
        let end = OPENING.find(line).map_or(0, |opening| opening.end());
        line.insert_str(end, &format!("{}: ", clash.id));
    }
    let edited = spec::parse(&SourceFile::new(document.path.clone()), lines.join("\n"));
    let by_id: HashMap<&str, &Item> = (edited.items.iter())
        .filter_map(|item| Some((item.id.as_deref()?, item)))
        .collect();
    for Clash { item, id, .. } in clashes {
        if by_id.get(id.as_str()).is_some_and(|new| is_same(item, new)) {
            edits.insert(item.line, lines[item.line - 1].clone());
        }
    }
    edits
}

fn is_same(old: &Item, new: &Item) -> bool {
    (old.line, old.last_line, &old.title, &old.tag)
        == (new.line, new.last_line, &new.title, &new.tag)
        && std::mem::discriminant(&old.body) == std::mem::discriminant(&new.body)
}
