//! An item's lines as its author wrote them, cut where their marks change.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::marks::{Mark, Marks};
use crate::run::Entry;
use crate::run::secrets::{Secrets, without};
use crate::spec::text::fence_for;
use crate::spec::{Body, Item, Span};

/// Far more than a person writes in one piece.
const LONGEST: usize = 20_000;

/// One element of `wording` in JSON. Fields may be added; none is ever removed or renamed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Stretch {
    pub words: String,
    /// Absent for layout, names, notes and filler.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
}

pub fn of(entry: Entry, marks: &Marks, secrets: &Secrets) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    let is_fenced = is_gherkin(entry.item);
    for passage in passages(entry, marks) {
        let text = &entry.document.text[passage.range()];
        let hidden = secrets.places(text);
        if !stretches.is_empty() {
            append(&mut stretches, if is_fenced { "\n" } else { "\n\n" }, None);
        }
        for (part, mark) in parts(passage, marks) {
            append(&mut stretches, &without(text, part, &hidden), mark);
        }
    }
    if is_fenced {
        let text: String = stretches.iter().map(|own| own.words.as_str()).collect();
        let fence = fence_for(&text);
        stretches.insert(
            0,
            Stretch {
                words: format!("{fence}gherkin\n"),
                mark: None,
            },
        );
        append(&mut stretches, &format!("\n{fence}"), None);
    }
    for stretch in &mut stretches {
        stretch.words = secrets.safe(&stretch.words, LONGEST);
    }
    stretches
}

fn is_gherkin(item: &Item) -> bool {
    matches!(&item.body, Body::Sentence(sentence) if !sentence.gherkin.is_empty())
}

fn append(stretches: &mut Vec<Stretch>, words: &str, mark: Option<Mark>) {
    // One mark goes on over the space between its words.
    if let [.., before, space] = &stretches[..]
        && mark.is_some()
        && (before.mark, space.mark, space.words.as_str()) == (mark, None, " ")
    {
        stretches.pop();
        return append(stretches, &format!(" {words}"), mark);
    }
    match stretches.last_mut() {
        Some(last) if last.mark == mark => last.words += words,
        _ if words.is_empty() => {}
        _ => stretches.push(Stretch {
            words: words.to_owned(),
            mark,
        }),
    }
}

/// The runs of whole lines that the item has words in. A test's `[x] Pass` is not among them,
/// since it is the verdict of an earlier run.
fn passages(entry: Entry, marks: &Marks) -> Vec<Span> {
    let Entry { document, item, .. } = entry;
    let mut lines = BTreeSet::from([item.line]);
    for words in entry.plan.account.entries() {
        lines.extend(document.line_of(words.span.start)..=document.line_of(words.span.end - 1));
    }
    lines.extend(item.header.map(|header| document.line_of(header.start)));
    // The marks around a fence or a doc string are nobody's words.
    let marks_of_blocks: &[&str] = if is_gherkin(item) {
        &["\"\"\""]
    } else {
        &["```", "~~~"]
    };
    let mut near: Vec<usize> = (item.line..=item.last_line).collect();
    if item.is_part {
        near.extend(lines.iter().flat_map(|line| [line - 1, line + 1]));
    }
    for line in near {
        let text = document.text[document.line(line).range()].trim_start_matches([' ', '\t', '>']);
        if marks_of_blocks.iter().any(|mark| text.starts_with(mark)) {
            lines.insert(line);
        }
    }
    if item.as_test().is_some() {
        lines.retain(|line| {
            !item.status_lines.contains(line) || marks.within(document.line(*line)).is_some()
        });
    }
    let mut passages: Vec<Span> = Vec::new();
    for line in lines {
        let span = document.line(line);
        match passages.last_mut() {
            Some(last) if document.text[last.end..span.start].trim().is_empty() => {
                last.end = span.end;
            }
            _ => passages.push(span),
        }
    }
    passages
}

/// All of a passage in pieces of one mark each, by their bytes within it.
fn parts(passage: Span, marks: &Marks) -> Vec<(Range<usize>, Option<Mark>)> {
    let mut parts = Vec::new();
    let mut at = 0;
    for (span, mark) in &marks.0 {
        if span.overlaps(passage) {
            let start = span.start.max(passage.start) - passage.start;
            let end = span.end.min(passage.end) - passage.start;
            parts.extend([(at..start, None), (start..end, Some(*mark))]);
            at = end;
        }
    }
    parts.push((at..passage.end - passage.start, None));
    parts.retain(|(part, _)| !part.is_empty());
    parts
}
