//! A criterion, test, chain or prerequisite to its plan.

mod bearing;
mod before_each;
mod chain;
mod circumstances;
mod cleanup;
mod credentials;
mod criterion;
pub mod definition;
mod illustration;
mod lead;
mod must_have;
mod pair;
mod past;
mod prerequisite;
mod printout;
mod row;
mod scenario;
mod sequel;
pub mod steps;
mod strangers;
mod suite;
mod test;
mod title;
mod ui;

use std::collections::BTreeSet;
use std::sync::Arc;

use before_each::BeforeEach;
use circumstances::Circumstances;
use lead::Leads;
use strangers::Strangers;

use super::action::Setting;
use super::draft::{Inheritance, Sheet};
use super::model::check::Action;
use super::model::facts::Facts;
use super::model::plan::{Approach, Earlier, FilePlan, Plan, Supplier};
use super::model::reason::{Refusal, Why};
use super::sentence::Reader;
use super::words::lexicon;
use crate::spec::status::Status;
use crate::spec::text::{clip, one_line};
use crate::spec::{Body, Document, Item, Span};

/// Plans a file. `setup` is what the set-up file offers.
pub fn document(document: &Document, setup: &[Supplier], facts: &dyn Facts) -> FilePlan {
    let mut suppliers = setup.to_vec();
    suppliers.push(Supplier::default());
    let (prerequisites, folder) = prerequisite::read(Setting {
        document,
        facts,
        folder: "",
    });
    let setting = Setting {
        document,
        facts,
        folder: &folder,
    };
    let mut leads = Leads::new(document);
    let mut before_each = BeforeEach::default();
    let mut strangers = Strangers::default();
    let mut circumstances = Circumstances::default();
    let may_ask = may_ask_for_person(document);
    let mut items = Vec::with_capacity(document.items.len());
    for (index, item) in document.items.iter().enumerate() {
        // Plain criteria are independent, so only the set-up file can supply them.
        let offered = if item.is_ordered() {
            &suppliers[..]
        } else {
            &suppliers[..setup.len()]
        };
        circumstances.advance(document, index);
        let inheritance = before_each.of(item, setting, setup);
        let mut plan_with =
            |suites| match read(item, open(setting, item, offered, inheritance), suites) {
                Ok(mut reader) => {
                    leads.apply(item, &mut reader);
                    circumstances.apply(item, &mut reader);
                    strangers.apply(item, &mut reader);
                    if may_ask {
                        heed_request_for_person(item, &mut reader);
                    }
                    reader.finish()
                }
                Err(approach) => Sheet::new(document, item, &[]).dismiss(approach),
            };
        let own = plan_with(None);
        let plan = suite::plan(own, document, item, facts, |tests| plan_with(Some(tests)));
        leads.note(item, &plan);
        strangers.note(item, &plan);
        if item.is_ordered() {
            Arc::make_mut(&mut suppliers[setup.len()].tests).push(earlier(index, item, &plan));
        }
        items.push(plan);
    }
    let cleanup = cleanup::read(setting, &suppliers);
    FilePlan {
        items,
        prerequisites,
        cleanup,
        suppliers: vec![Supplier {
            is_setup: true,
            ..suppliers.swap_remove(setup.len())
        }],
    }
}

fn open<'a>(
    setting: Setting<'a>,
    item: &'a Item,
    suppliers: &'a [Supplier],
    inheritance: Option<&Inheritance>,
) -> Reader<'a> {
    let mut reader = Reader::new(setting, item, suppliers);
    if let Some(inheritance) = inheritance {
        reader.sheet().inherit(inheritance);
    }
    reader
}

/// Reads an item, unless it is to be left alone. `suites` are to vouch for it.
fn read<'a>(
    item: &Item,
    mut reader: Reader<'a>,
    suites: Option<Action>,
) -> Result<Reader<'a>, Approach> {
    let Setting {
        document, facts, ..
    } = reader.setting();
    match (&item.body, &item.status) {
        (Body::Unreadable(cause), _) => return Err(Approach::Unreadable(cause.clone())),
        (_, Status::Skipped(reason)) if reason.is_empty() => {
            return Err(Approach::Skipped("skipped".into()));
        }
        (_, Status::Skipped(reason)) => return Err(Approach::Skipped(reason.clone())),
        _ if !facts.automation_enabled() => return Err(Approach::manual(Refusal::Disabled)),
        _ => {}
    }
    if let Some(tag) = manual_tag(item) {
        let note = item.note.as_ref().map(|note| clip(&one_line(note), 200));
        return Err(Approach::manual(Refusal::Tagged {
            tag: tag.into(),
            note,
        }));
    }
    let mut bound = Vec::new();
    if item.id.is_some() {
        let tests = facts
            .bound_tests(document, item)
            .map_err(|cause| Approach::Unreadable(cause.to_string()))?;
        if !tests.is_empty() {
            bound.push(Action::RustTests(tests));
        }
    }
    bound.extend(suites);
    if !bound.is_empty() {
        suite::doubt_open_question(&mut reader, item);
    }
    match &item.body {
        Body::Sentence(sentence) => criterion::read(&mut reader, item, sentence, bound),
        Body::Test(test) => test::read(&mut reader, item, test, bound),
        Body::Chain(chain) => chain::read(&mut reader, chain),
        Body::Pair(found) => pair::read(&mut reader, item, found, bound),
        Body::Artifact(fields) => must_have::artifact(&mut reader, fields),
        Body::Link(fields) => must_have::link(&mut reader, fields),
        Body::Unreadable(_) => {}
    }
    Ok(reader)
}

fn manual_tag(item: &Item) -> Option<&str> {
    const MARKS: [&str; 5] = [
        "(manual)",
        "[manual]",
        "(manual:",
        "(manual only)",
        "(manual check)",
    ];
    let (tag, title) = (item.tag.as_deref().unwrap_or_default(), &item.title);
    if tag.starts_with("MANUAL") {
        return Some(tag);
    }
    let is_labelled = title
        .trim_start_matches('*')
        .get(..7)
        .is_some_and(|start| start.eq_ignore_ascii_case("manual:"));
    let is_marked =
        title.contains(['(', '[']) && MARKS.iter().any(|mark| title.to_lowercase().contains(mark));
    if tag == "HUMAN" || is_labelled || is_marked {
        Some("MANUAL")
    } else {
        None
    }
}

/// Most files have none of these words, and their lines need not be searched one by one.
fn may_ask_for_person(document: &Document) -> bool {
    const STEMS: [&str; 2] = ["verif", "review"];
    let has_stem = |text: &str| STEMS.iter().any(|stem| text.contains(stem));
    debug_assert!(lexicon::ASKS_FOR_PERSON.into_iter().all(has_stem));
    has_stem(&document.text.to_ascii_lowercase())
}

/// "Requires human verification" counts wherever it stands, even in a note or a comment.
fn heed_request_for_person(item: &Item, reader: &mut Reader) {
    let document = reader.setting().document;
    let mut before = String::new();
    // A row of examples stands below the words that it fills in.
    let owned = item.owned.iter().map(|span| document.line_of(span.start));
    let lines: BTreeSet<usize> = owned
        .filter(|_| item.is_part)
        .chain(item.line..=item.last_line)
        .collect();
    for number in lines
        .into_iter()
        .filter(|number| !item.status_lines.contains(number))
    {
        let line = &document.text[document.line(number).range()];
        // The phrase may be wrapped, so each line is read with the one above it.
        let words = one_line(&line.to_lowercase().replace(['*', '_'], ""));
        let joined = format!("{before} {words}");
        let asks = lexicon::ASKS_FOR_PERSON
            .iter()
            .any(|phrase| joined.contains(phrase) && !joined.contains(&format!("no {phrase}")));
        // In a chain those words head the checklist for when no tier can run.
        let heads_checklist =
            matches!(item.body, Body::Chain(_)) && joined.contains("manual verification required");
        if asks && !heads_checklist {
            let Span { start, end } = document.line(number);
            let start = start + line.len() - line.trim_start_matches([' ', '-']).len();
            return reader.doubt(&document.quote(Span { start, end }), Why::AsksForPerson);
        }
        before = words;
    }
}

fn earlier(index: usize, item: &Item, plan: &Plan) -> Earlier {
    let rounds = item.as_test().into_iter().flat_map(|test| &test.rounds);
    let commands = rounds.flat_map(|round| &round.commands);
    let words: String = commands
        .map(|command| command.text().as_str())
        .chain([item.title.as_str()])
        .collect();
    let captures = plan
        .approach
        .checks()
        .iter()
        .flat_map(|check| &check.captures);
    Earlier {
        item: index,
        id: item.id.clone().unwrap_or_default(),
        captures: captures.map(|capture| capture.name.clone()).collect(),
        words: words.to_lowercase(),
        ending: ui::ending(item, plan),
    }
}
