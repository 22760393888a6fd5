//! Edits by which an author says what unread words are: a note, vouched prose, a step, or a matter
//! for a person.

use super::offer::{Edit, Kind, Proposal};
use super::spot::Place;
use crate::plan::words::{self, tokenize};
use crate::spec::outline::{Block, Kind as BlockKind};
use crate::spec::text::quote_code;
use crate::spec::{Body, Span};

/// Stands in for the author's command. It is a placeholder, so it is never run.
pub const COMMAND: &str = "<command>";
/// Is tried in its place, since a test run can vouch for any prose.
pub const SAMPLE_COMMAND: &str = "cargo test sample";
/// No rule reads it, so the step passes nothing until it is written.
const STEP_BODY: &str = "TODO: say what to run, and what to expect";
const KEYWORDS: [&str; 5] = ["given", "when", "then", "and", "but"];
const LONGEST_STEP: usize = 25;

pub fn notes(place: &Place) -> Vec<Proposal> {
    let prose = place.prose();
    let Some((span, block)) = prose.filter(|(_, own)| own.level().is_none() && !own.is_fence())
    else {
        return Vec::new();
    };
    let note = format!("Note: {}", place.words(span));
    let own = block.text.span();
    let value = block
        .label()
        .map_or(own, |label| block.text.part(label.value).span());
    let outside = [value.start.min(span.start)..span.start, span.end..own.end];
    if outside
        .iter()
        .all(|range| !place.document.text[range.clone()].contains(char::is_alphanumeric))
    {
        // A box would stay a trial, and one that nothing could decide.
        let line = place.document.line(block.line).start;
        let opening = &place.document.text[line..own.start];
        let start = opening.rfind('[').map_or(own.start, |at| line + at);
        let edit = Edit::replace(
            Span {
                start,
                end: own.start,
            },
            "Note: ",
        );
        return vec![Proposal::new(Kind::Note, note, vec![edit])];
    }
    let moves = moves(place, span, block, &note).into_iter();
    moves
        .map(|edits| Proposal::new(Kind::Note, &note, edits))
        .collect()
}

pub fn verify_lines(place: &Place, command: Option<&str>) -> Vec<Proposal> {
    let item = place.entry.item;
    let block = place.block_at(item.line).filter(|_| !place.is_in_a_step());
    let (Some(block), Body::Sentence(_)) = (block, &item.body) else {
        return Vec::new();
    };
    let words = match command.unwrap_or(SAMPLE_COMMAND) {
        sentence if sentence.starts_with('`') => format!("Verify: {sentence}"),
        command => format!("Verify: {}", quote_code(command)),
    };
    let mut proposals = Vec::new();
    for line in [item.last_line, block.last_line] {
        proposals.extend(below(place, block, line, &words).map(|edit| Proposal {
            needs_answer: command.is_none(),
            ..Proposal::new(Kind::Verify, &words, vec![edit])
        }));
    }
    proposals
}

pub fn steps(place: &Place, body: Option<&str>) -> Vec<Proposal> {
    let Some((span, block)) = place.prose().filter(|_| !place.is_in_a_step()) else {
        return Vec::new();
    };
    let words = place.words(span);
    let Some(sentence) = with_blanks(words) else {
        return Vec::new();
    };
    let text = &place.document.text;
    let gap = "\n".repeat(
        2 - text
            .bytes()
            .rev()
            .take(2)
            .take_while(|byte| *byte == b'\n')
            .count(),
    );
    let heading = format!("## Step: {sentence}");
    let skeleton = format!("{gap}{heading}\n\n1. {}\n", body.unwrap_or(STEP_BODY));
    let definition = Edit::insert(text.len(), skeleton);
    let mut choices = vec![vec![definition.clone()]];
    // A step is a whole sentence, so words from the middle of one need a line of their own.
    for mut edits in moves(place, span, block, words) {
        edits.push(definition.clone());
        choices.push(edits);
    }
    let proposals = choices.into_iter().map(|edits| Proposal {
        needs_answer: body.is_none(),
        ..Proposal::new(Kind::Step, &heading, edits)
    });
    proposals.collect()
}

pub fn manual_tags(place: &Place) -> Vec<Proposal> {
    let item = place.entry.item;
    let Some(block) = place.block_at(item.line).filter(|_| !place.is_in_a_step()) else {
        return Vec::new();
    };
    if let Some(edit) = gherkin_tag(place) {
        return vec![Proposal::new(Kind::Manual, "@manual", vec![edit])];
    }
    let title = match &item.body {
        Body::Test(test) => test.title.span(),
        Body::Sentence(sentence) => sentence.text.span(),
        _ => Span::default(),
    };
    let mut edits = Vec::new();
    if !title.is_empty() {
        edits.push(Edit::insert(title.start, "(MANUAL) "));
    }
    if block.level().is_some() {
        edits.push(Edit::insert(block.text.span().end, " (MANUAL)"));
    }
    let proposals = edits.into_iter();
    proposals
        .map(|edit| Proposal::new(Kind::Manual, "(MANUAL)", vec![edit]))
        .collect()
}

/// A tag above the title of the scenario, if the words are in a fence of Gherkin.
fn gherkin_tag(place: &Place) -> Option<Edit> {
    let number = place.document.line_of(place.spot.span.start);
    let fence = place
        .block_at(number)
        .filter(|block| block.passage().is_gherkin())?;
    let mut lines = (fence.line..=number).map(|number| place.document.line(number));
    let title = lines.rfind(|line| place.text(*line).trim_start().starts_with("Scenario"))?;
    let text = place.text(title);
    let margin = &text[..text.len() - text.trim_start().len()];
    // It goes after the line above, so that the scenario's own line only moves.
    Some(Edit::insert(title.start - 1, format!("\n{margin}@manual")))
}

/// A step's sentence, with a blank for each quotation and code span.
fn with_blanks(words: &str) -> Option<String> {
    let tokens = tokenize(words);
    if tokens.len() > LONGEST_STEP || tokens.iter().all(|token| token.kind != words::Kind::Word) {
        return None;
    }
    let is_value = |kind| matches!(kind, words::Kind::Code | words::Kind::Quote);
    let mut sentence = String::new();
    let mut done = 0;
    for (index, token) in tokens
        .iter()
        .filter(|token| is_value(token.kind))
        .enumerate()
    {
        let number = if index == 0 {
            String::new()
        } else {
            (index + 1).to_string()
        };
        sentence += &format!("{}<value{number}>", &words[done..token.range.start]);
        done = token.range.end;
    }
    Some((sentence + &words[done..]).replace("**", ""))
}

/// The ways to take a span out of its sentence, and to put `words` on a line of their own.
fn moves(place: &Place, span: Span, block: &Block, words: &str) -> Vec<Vec<Edit>> {
    let Some(cut) = with_joints(place, span, block.text.span()).filter(|_| place.owns(block))
    else {
        return Vec::new();
    };
    let mut additions: Vec<Edit> = below(place, block, block.last_line, words)
        .into_iter()
        .collect();
    let item = place.entry.item;
    if !place.is_in_a_step()
        && item.last_line > block.last_line
        && let Some(first) = place.block_at(item.line)
    {
        additions.extend(below(place, first, item.last_line, words));
    }
    let additions = additions.into_iter();
    additions
        .map(|addition| vec![Edit::replace(cut, ""), addition])
        .collect()
}

/// A span with the brackets, commas and joints that tie it to the rest of its block. Absent if a
/// keyword or a label would be left with nothing after it.
fn with_joints(place: &Place, span: Span, block: Span) -> Option<Span> {
    let text = &place.document.text;
    let (mut before, mut after) = (&text[block.start..span.start], &text[span.end..block.end]);
    if let Some(outside) = before.strip_suffix('(').zip(after.strip_prefix(')')) {
        (before, after) = outside;
    }
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '—' | '–');
    let mut head = before.trim_end_matches(is_gap);
    for joint in [" and", " but", " then", " -"] {
        head = head
            .strip_suffix(joint)
            .unwrap_or(head)
            .trim_end_matches(is_gap);
    }
    let last = head
        .rsplit(' ')
        .next()
        .unwrap_or(head)
        .trim_matches(['*', '_']);
    if KEYWORDS
        .iter()
        .any(|keyword| last.eq_ignore_ascii_case(keyword))
    {
        return None;
    }
    if head.is_empty() || last.ends_with([':', '.', '(']) {
        // It opens a sentence, so what follows takes its place.
        after = after.trim_start_matches(|c: char| is_gap(c) || c == '.');
        after = after.strip_prefix("and ").unwrap_or(after);
        if !after.is_empty() {
            head = before;
        } else if !last.ends_with('.') {
            return None;
        }
    }
    Some(Span {
        start: block.start + head.len(),
        end: block.end - after.len(),
    })
}

/// A new line after the line `number`: a bullet inside a list item, or else a paragraph.
fn below(place: &Place, parent: &Block, number: usize, words: &str) -> Option<Edit> {
    let first = place.text(place.document.line(parent.line));
    let rest = first.trim_start_matches([' ', '\t', '>']);
    let margin = &first[..first.len() - rest.len()];
    let lines = match parent.kind {
        BlockKind::Item { .. } => {
            let marker = rest.split([' ', '\t']).next().unwrap_or_default();
            format!("\n{margin}{} - {words}", " ".repeat(marker.chars().count()))
        }
        BlockKind::Paragraph if words.starts_with("Verify:") => format!("\n{margin}{words}"),
        BlockKind::Paragraph | BlockKind::Heading(_) => {
            format!("\n{}\n{margin}{words}", margin.trim_end())
        }
        _ => return None,
    };
    Some(Edit::insert(place.document.line(number).end, lines))
}
