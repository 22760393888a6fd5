//! One list item or paragraph as a criterion, with its tag, its ID and what is nested in it.

use super::model::{Body, Item, Passage, Sentence, Use};
use super::outline::{Block, Kind, Outline};
use super::role::{self, EXPECTED, VERIFY};
use super::status::{self, Status};
use super::text::{Label, clip, one_line, wording_hash};

const TAGS: &[&str] = &[
    "TEST", "CODE", "TYPE", "BUILD", "LINT", "SECURITY", "BROWSER", "MANUAL",
];
/// Other tags that only say what sort of criterion it is. One such as `(OFFLINE)` may say more.
const SORTS: &[&str] = &[
    "API", "AUTO", "CLI", "DB", "DOC", "DOCS", "FILE", "HTTP", "HUMAN", "PERF", "UI", "UNIT",
];

/// A criterion, the blocks that it is made of, and the boxes in it that are criteria of their own.
pub struct Criterion {
    pub item: Item,
    pub blocks: Vec<usize>,
    pub nested: Vec<usize>,
}

/// The index just past everything that belongs to the list item or paragraph at `index`.
pub fn end(outline: &Outline, index: usize) -> usize {
    let mut end = index + 1;
    while let Some(block) = outline.blocks.get(end)
        && belongs(block, &outline.blocks[end - 1], &outline.blocks[index])
    {
        end += 1;
    }
    end
}

fn belongs(block: &Block, before: &Block, item: &Block) -> bool {
    if block.is_inside(item) {
        // An element that the item stands in may close at any depth.
        return !(block.kind == Kind::Tag && block.text.starts_with("</") && block.has_words());
    }
    match &block.kind {
        Kind::Fence(language) => {
            block.touches(before)
                || before.ends_in_colon()
                || language == "json"
                || language == "text"
        }
        Kind::Paragraph => block.label().is_some_and(|label| match label.key.as_str() {
            "verify" => block.touches(before),
            key if EXPECTED.contains(&key) => true,
            // GitHub shows a line that touches an item as part of it.
            key => {
                block.touches(before)
                    && item.is_item()
                    && !label.value.is_empty()
                    && role::role(key).is_none()
                    && !role::is_task_field(key)
                    && take_id(&block.text).0.is_none()
            }
        }),
        _ => false,
    }
}

/// The criterion made of the blocks from `index` up to `end`.
pub fn criterion(outline: &Outline, index: usize, end: usize) -> Criterion {
    let block = &outline.blocks[index];
    let (words, skip) = status::take_skip(&block.text);
    let (tag, rest) = take_tag(words);
    let (id, rest) = take_id(rest);
    let (tag, rest) = if tag.is_some() {
        (tag, rest)
    } else {
        take_tag(rest)
    };
    let ticked = if block.checkbox() == Some(true) {
        Status::Passed
    } else {
        Status::Pending
    };
    let mut item = Item {
        status: skip.map_or(ticked, Status::Skipped),
        has_checkbox: block.checkbox().is_some(),
        anchor: block.last_line,
        last_line: outline.blocks[end - 1].last_line,
        ..Item::new(block.line, rest, Body::Sentence(Sentence::default()))
    };
    if tag.as_deref().is_none_or(is_sort) {
        item.enter(&block.text.before(rest), Use::Name, "ID or tag");
    }
    item.id = id;
    item.tag = tag;

    let (mut blocks, mut nested) = (vec![index], Vec::new());
    let mut at = index + 1;
    while at < end {
        let child = &outline.blocks[at];
        if child.checkbox().is_some() && !child.is_labelled(&["verify"]) {
            nested.push(at);
            at = self::end(outline, at);
        } else {
            blocks.push(at);
            at += 1;
        }
    }
    let mut children: Vec<&Block> = blocks[1..].iter().map(|&at| &outline.blocks[at]).collect();
    item.wording = hash(words, &children);
    if let Some(first_added) = children.iter().position(|child| is_addition(child, block)) {
        item.short_wording = Some(hash(words, &children[..first_added]));
    }
    // A bullet beside it keeps a trial of its own, and still says what this one must show.
    if let Some(next) = outline.blocks.get(end)
        && next.is_item()
        && next.indent == block.indent
        && next.is_labelled(EXPECTED)
    {
        item.own(&next.text);
        children.push(next);
    }
    let mut sentence = Sentence {
        text: block.text.part(rest),
        ..Sentence::default()
    };
    read_children(&children, &mut item, &mut sentence);
    item.body = Body::Sentence(sentence);
    Criterion {
        item,
        blocks,
        nested,
    }
}

fn hash(words: &str, children: &[&Block]) -> u64 {
    let counted = children
        .iter()
        .filter(|child| child.kind != Kind::TableHeader);
    wording_hash(
        [words]
            .into_iter()
            .chain(counted.map(|child| child.text.as_str())),
    )
}

/// Whether format version 1 ended the item before this block.
fn is_addition(child: &Block, item: &Block) -> bool {
    let is_unindented = child.kind == Kind::Paragraph && !child.is_inside(item);
    child.kind == Kind::Tag || is_unindented && !child.is_labelled(&["verify"])
}

/// Sorts the blocks under a sentence into `Verify:` lines, notes and further clauses.
pub fn read_children(children: &[&Block], item: &mut Item, sentence: &mut Sentence) {
    let mut awaits_command = false;
    let mut open_note: Option<&Block> = None;
    for &child in children.iter().filter(|child| child.has_words()) {
        open_note = open_note.filter(|note| child.is_inside(note));
        match child.label() {
            Some(label) if VERIFY.contains(&label.key.as_str()) => {
                enter_label(item, child, &label);
                awaits_command = label.value.is_empty();
                if awaits_command {
                    sentence.lists_checks |= heads_flat_list(child, children);
                } else {
                    sentence
                        .verify
                        .push(Passage::Prose(child.text.part(label.value)));
                }
            }
            Some(label) if EXPECTED.contains(&label.key.as_str()) => {
                enter_label(item, child, &label);
                sentence.details.extend(expectation(child, &label));
            }
            Some(label) if role::is_note(&label) => {
                item.enter(&child.text, Use::Note, "note");
                item.note.get_or_insert(child.text.part(label.value));
                open_note = Some(child).filter(|_| label.value.is_empty());
            }
            _ if open_note.is_some() => item.enter(&child.text, Use::Note, "note"),
            _ if std::mem::take(&mut awaits_command) => sentence.verify.push(child.passage()),
            _ => sentence.details.push(child.passage()),
        }
    }
}

fn heads_flat_list(label: &Block, blocks: &[&Block]) -> bool {
    let mut below = blocks.iter().filter(|block| block.line > label.line);
    let Some(first) = below.next() else {
        return false;
    };
    first.is_item() && below.all(|next| next.is_item() && next.indent == first.indent)
}

/// Accounts for a label's own words. A parenthesis after them may be a condition, and is left.
pub fn enter_label(item: &mut Item, block: &Block, label: &Label) {
    let length = block.text.before(label.name).len() + label.name.len();
    item.enter(&block.text.slice(0..length), Use::Joint, "label");
}

/// What follows one of the [`EXPECTED`] labels in its block.
pub fn expectation(block: &Block, label: &Label) -> Vec<Passage> {
    let mut passages = Vec::new();
    if label.key == "expected output" {
        passages.push(Passage::OutputLabel(block.text.part(label.name)));
    }
    if !label.value.is_empty() {
        passages.push(Passage::Prose(block.text.part(label.value)));
    }
    passages
}

/// A block among criteria that no rule makes anything of. All its words are left to a person.
pub fn stray(block: &Block) -> Item {
    let title = clip(&one_line(&block.text), 200);
    Item {
        yields_name: true,
        wording: wording_hash([block.text.as_str()]),
        last_line: block.last_line,
        ..Item::new(block.line, title, Body::Sentence(Sentence::default()))
    }
}

fn is_sort(tag: &str) -> bool {
    let head = tag.split(':').next().unwrap_or(tag);
    TAGS.contains(&head) || SORTS.contains(&head)
}

/// A leading `(TEST)` or `(BROWSER:DOM)`.
pub fn take_tag(text: &str) -> (Option<String>, &str) {
    let inner = text.trim_start_matches(['*', '`']);
    let bracketed = inner
        .strip_prefix(['(', '['])
        .and_then(|rest| rest.split_once([')', ']']));
    let Some((tag, rest)) = bracketed else {
        return (None, text);
    };
    let upper = tag.to_uppercase().replace(' ', "");
    let is_known = TAGS.contains(&upper.split(':').next().unwrap_or_default());
    let is_shaped = inner.starts_with('(')
        && tag.len() > 1
        && tag
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || b":_-".contains(&byte));
    match rest.strip_prefix(&text[..text.len() - inner.len()]) {
        Some(rest) if is_known || is_shaped => (Some(upper), rest.trim_start_matches([':', ' '])),
        _ => (None, text),
    }
}

/// A leading `**FR-001**:`, `AC1:` or `[REQ-2]`.
pub fn take_id(text: &str) -> (Option<String>, &str) {
    let inner = text.trim_start_matches(['*', '[']);
    let end = inner.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.'));
    let id = inner[..end.unwrap_or(inner.len())].trim_end_matches('.');
    let after = &inner[id.len()..];
    let rest = after.trim_start_matches(['*', ']', ':', '.', ' ', '—', '–']);
    let is_set_off = inner.len() < text.len() || after.trim_start().starts_with([':', '—', '–']);
    if is_id(id) && (is_set_off || id.contains("-0")) && !rest.is_empty() {
        (Some(id.to_owned()), rest)
    } else {
        (None, text)
    }
}

pub fn is_id(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_lowercase());
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.contains(|c: char| c.is_ascii_digit())
        && stem
            .bytes()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.'))
}
