//! One list item or table row as a criterion, with its tag, its ID and what is nested in it.

use super::model::{Body, Item, Passage, Sentence, Text};
use super::outline::{Block, Outline};
use super::role::is_commentary;
use super::status::{self, Status};
use super::text::{label, wording_hash};

/// The criterion at a list item, and the boxes nested in it, which are criteria of their own.
pub fn criterion(outline: &Outline, index: usize) -> (Item, Vec<usize>) {
    let block = &outline.blocks[index];
    let mut words = block.text.clone();
    let skip = status::take_skip(&mut words);
    let (tag, rest) = take_tag(&words);
    let (id, rest) = take_id(rest);
    let (tag, rest) = if tag.is_some() {
        (tag, rest)
    } else {
        take_tag(rest)
    };

    let mut sentence = Sentence {
        text: Text::new(rest, block.line),
        ..Sentence::default()
    };
    let (mut nested, mut commentary, mut wording) = (Vec::new(), Vec::new(), vec![words.as_str()]);
    let end = outline.item_end(index);
    let mut awaits_command = false;
    let mut at = index + 1;
    while at < end {
        let child = &outline.blocks[at];
        let labelled = label(&child.text).filter(|_| !child.is_fence());
        at += 1;
        if child.checkbox().is_some() && labelled.as_ref().is_none_or(|label| label.key != "verify")
        {
            nested.push(at - 1);
            at = outline.item_end(at - 1);
            continue;
        }
        wording.push(&child.text);
        match labelled {
            Some(label)
                if matches!(
                    label.key.as_str(),
                    "verify" | "verification" | "verify with" | "verified by"
                ) =>
            {
                awaits_command = label.value.is_empty();
                sentence
                    .verify
                    .extend((!awaits_command).then(|| Passage::Prose(child.tail(label.value))));
            }
            Some(label) if is_commentary(&label.key) => commentary.push(child.tail(label.value)),
            Some(label) if label.key.starts_with("expect") && !label.value.is_empty() => {
                sentence
                    .details
                    .push(Passage::Prose(child.tail(label.value)));
            }
            _ if std::mem::take(&mut awaits_command) => sentence.verify.push(child.passage()),
            _ => sentence.details.push(child.passage()),
        }
    }
    let ticked = if block.checkbox() == Some(true) {
        Status::Passed
    } else {
        Status::Pending
    };
    let item = Item {
        id,
        tag,
        commentary,
        status: skip.map_or(ticked, Status::Skipped),
        has_checkbox: block.checkbox().is_some(),
        wording: wording_hash(wording),
        anchor: block.last_line,
        last_line: outline.blocks[end - 1].last_line,
        ..Item::new(block.line, rest, Body::Sentence(sentence))
    };
    (item, nested)
}

pub fn row(block: &Block) -> Item {
    let inner = block.text.trim_matches('|').replace("\\|", "\0");
    let mut cells: Vec<String> = inner
        .split('|')
        .map(|cell| cell.trim().replace('\0', "|"))
        .collect();
    let id = Some(cells[0].trim_matches('*').to_owned())
        .filter(|first| cells.len() > 1 && (is_id(first) || first.parse::<u32>().is_ok()));
    cells.drain(..usize::from(id.is_some()));
    cells.retain(|cell| !matches!(cell.as_str(), "" | "[ ]" | "[x]"));
    Item {
        id,
        ..Item::sentence(Text::new(cells.join(" — "), block.line))
    }
}

/// A leading `(TEST)` or `(BROWSER:DOM)`.
pub fn take_tag(text: &str) -> (Option<String>, &str) {
    const KNOWN: &[&str] = &[
        "TEST", "CODE", "TYPE", "BUILD", "LINT", "SECURITY", "BROWSER", "MANUAL",
    ];
    let inner = text.trim_start_matches(['*', '`']);
    let Some((tag, rest)) = inner
        .strip_prefix(['(', '['])
        .and_then(|rest| rest.split_once([')', ']']))
    else {
        return (None, text);
    };
    let upper = tag.to_uppercase().replace(' ', "");
    let known = KNOWN.contains(&upper.split(':').next().unwrap_or_default());
    let shaped = inner.starts_with('(')
        && tag.len() > 1
        && tag
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || b":_-".contains(&byte));
    match rest.strip_prefix(&text[..text.len() - inner.len()]) {
        Some(rest) if known || shaped => (Some(upper), rest.trim_start_matches([':', ' '])),
        _ => (None, text),
    }
}

/// A leading `**FR-001**:`, `AC1:` or `[REQ-2]`.
pub fn take_id(text: &str) -> (Option<String>, &str) {
    let inner = text.trim_start_matches(['*', '[']);
    let end = inner
        .find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.'))
        .unwrap_or(inner.len());
    let id = inner[..end].trim_end_matches('.');
    let rest = inner[id.len()..].trim_start_matches(['*', ']', ':', '.', ' ', '—', '–']);
    let set_off =
        inner.len() < text.len() || inner[id.len()..].trim_start().starts_with([':', '—', '–']);
    if is_id(id) && (set_off || id.contains("-0")) && !rest.is_empty() {
        (Some(id.to_owned()), rest)
    } else {
        (None, text)
    }
}

fn is_id(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.contains(|c: char| c.is_ascii_digit())
        && word
            .trim_end_matches(|c: char| c.is_ascii_lowercase())
            .bytes()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.'))
}
