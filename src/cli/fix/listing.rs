//! `mdaccept fix --format json`. Fields may be added; none is ever removed or renamed.

use serde::Serialize;
use serde_json::{Value, json};

use crate::fix::offer::{Kind, Offer};
use crate::fix::{COMMAND, Desk, SAMPLE_COMMAND, Spot};
use crate::report::VERSION;
use crate::run::secrets::printable;
use crate::spec::{Document, Span};

/// Lines and columns count from 1, columns in characters. The end is just past the last character.
#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct ListedEdit {
    span: Position,
    replacement: String,
}

#[derive(Serialize)]
struct ListedOffer<'a> {
    kind: Kind,
    name: &'a str,
    file: String,
    line: usize,
    span: Position,
    words: String,
    why: String,
    edits: Vec<ListedEdit>,
    keeps_meaning: bool,
    /// Whether an edit holds a stand-in for a command or for a step's body.
    needs_answer: bool,
    plan: Option<&'static str>,
    checks: Vec<String>,
    leaves_out: Vec<String>,
    new_name: Option<String>,
    voids_sign_off: bool,
    weakens: bool,
}

pub fn json(desk: &Desk) -> Value {
    let mut all = Vec::new();
    for file in desk.listed_files() {
        let spots = desk.spots(file);
        for (spot, offers) in spots.iter().zip(desk.offers(&spots, &Kind::ALL)) {
            all.extend(offers.iter().map(|offer| listed(desk, spot, offer)));
        }
    }
    json!({ "version": VERSION, "offers": all })
}

fn listed<'a>(desk: &'a Desk, spot: &Spot, offer: &Offer) -> ListedOffer<'a> {
    let safe = |text: &str| desk.machine.secrets.safe(text, usize::MAX);
    let all_safe = |texts: &[String]| texts.iter().map(|text| safe(text)).collect();
    let (document, proposal) = (desk.document(&spot.path), &offer.proposal);
    let name = &desk.suite.entry(spot.id).item.name;
    let mut edits = Vec::new();
    for edit in &proposal.edits {
        let mut replacement = safe(&edit.words);
        if proposal.kind == Kind::Verify {
            replacement = replacement.replace(SAMPLE_COMMAND, COMMAND);
        }
        let span = position(document, edit.span);
        edits.push(ListedEdit { span, replacement });
    }
    let outcome = offer.outcome.as_ref();
    let known = outcome.filter(|_| !proposal.needs_answer);
    ListedOffer {
        kind: proposal.kind,
        name,
        file: printable(&spot.path),
        line: document.line_of(spot.span.start),
        span: position(document, spot.span),
        words: safe(&document.text[spot.span.range()]),
        why: safe(&spot.why),
        edits,
        keeps_meaning: proposal.keeps_meaning,
        needs_answer: proposal.needs_answer,
        plan: known.map(|outcome| outcome.plan),
        checks: known
            .map(|outcome| all_safe(&outcome.checks))
            .unwrap_or_default(),
        leaves_out: all_safe(&proposal.dropped),
        new_name: outcome
            .map(|outcome| outcome.name.clone())
            .filter(|new| new != name),
        voids_sign_off: offer.voids_sign_off,
        weakens: offer.weakens,
    }
}

fn position(document: &Document, span: Span) -> Position {
    let [(line, column), (end_line, end_column)] = [span.start, span.end].map(|offset| {
        let line = document.line_of(offset);
        let before = &document.text[document.line(line).start..offset];
        (line, before.chars().count() + 1)
    });
    Position {
        line,
        column,
        end_line,
        end_column,
    }
}
