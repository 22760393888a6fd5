//! A `gherkin` fence gives one trial for each scenario, and for each row of its Examples.

mod parser;

use std::sync::Arc;

pub use parser::background;
use parser::{Part, Scenario};

use super::examples::{self, Table};
use super::part_of;
use crate::spec::item::take_id;
use crate::spec::model::{Body, Document, Item, Passage, Sentence, Use};
use crate::spec::span::Text;
use crate::spec::status::Status;
use crate::spec::text::{one_line, wording_hash};

pub fn split(items: Vec<Item>, document: &Document) -> Vec<Item> {
    let mut all = Vec::with_capacity(items.len());
    for mut item in items {
        let scenarios = take_scenarios(&mut item);
        match &scenarios[..] {
            [] => all.push(item),
            [only] if only.examples.is_empty() => {
                adopt(&mut item, &only.part);
                mark_outline(&mut item, only);
                all.push(item);
            }
            several => {
                for scenario in several {
                    all.extend(trials(&item, scenario, document));
                }
            }
        }
    }
    all
}

/// Takes an item's fences out of its words. With a `Verify:` line they are prose that it proves.
fn take_scenarios(item: &mut Item) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    let Body::Sentence(sentence) = &mut item.body else {
        return scenarios;
    };
    for passage in std::mem::take(&mut sentence.details) {
        let found = match &passage {
            _ if !sentence.verify.is_empty() || !passage.is_gherkin() => Vec::new(),
            _ => parser::parse(passage.text()),
        };
        if found.is_empty() {
            sentence.details.push(passage);
        } else {
            let fence = passage.text().span();
            item.owned
                .retain(|span| span.end <= fence.start || fence.end <= span.start);
            scenarios.extend(found);
        }
    }
    scenarios
}

fn trials(whole: &Item, scenario: &Scenario, document: &Document) -> Vec<Item> {
    let line = document.line_of(scenario.first.span().start);
    let mut item = part_of(whole, line, document.line_of(scenario.last.span().end));
    adopt(&mut item, &scenario.part);
    let steps = scenario.part.steps.iter().map(|step| step.text().as_str());
    item.wording = wording_hash([scenario.title.as_str()].into_iter().chain(steps));
    let (id, title) = take_id(&scenario.title);
    item.id = id.or(item.id);
    item.title = if title.is_empty() {
        one_line(&scenario.last)
    } else {
        title.to_owned()
    };
    let mut rows = Vec::new();
    for examples in &scenario.examples {
        let Some((header, below)) = examples.rows.split_first() else {
            continue;
        };
        let mut outline = item.clone();
        adopt(&mut outline, &examples.part);
        let lines = below.iter().map(|row| document.line_of(row.span().start));
        let rows_of_table = lines.zip(below).collect();
        let table = Table {
            header,
            rows: rows_of_table,
        };
        rows.extend(examples::rows(&outline, &table));
    }
    // An outline with no rows must not vanish.
    if rows.is_empty() {
        mark_outline(&mut item, scenario);
        rows.push(item);
    }
    rows
}

/// What looks like a blank in an outline is one, even if nothing gives it a value.
fn mark_outline(item: &mut Item, scenario: &Scenario) {
    let keyword = scenario.first.split(':').next().unwrap_or_default();
    if keyword.contains(' ') || !scenario.examples.is_empty() {
        examples::bind(&mut item.body, &Arc::default());
    }
}

/// Makes the lines of a part an item's own.
fn adopt(item: &mut Item, part: &Part) {
    own_all(item, &part.names, Use::Name, "title or tag");
    own_all(item, &part.notes, Use::Note, "description");
    for text in part.steps.iter().map(Passage::text).chain(&part.preamble) {
        item.own(text);
    }
    item.tags.extend_from_slice(&part.tags);
    for tag in &part.tags {
        match tag.as_str() {
            "manual" => item.tag = Some("MANUAL".into()),
            "skip" | "ignore" => item.status = Status::Skipped(format!("tagged @{tag}")),
            _ => {}
        }
    }
    if let Body::Sentence(Sentence { gherkin, .. }) = &mut item.body {
        gherkin.extend_from_slice(&part.steps);
    }
}

fn own_all(item: &mut Item, lines: &[Text], usage: Use, rule: &'static str) {
    for line in lines {
        item.own(line);
        item.enter(line, usage, rule);
    }
}
