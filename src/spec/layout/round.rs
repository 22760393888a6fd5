//! Finds commands and the expectation after them in a row of blocks.

use super::labels::{
    DEMANDS_OUTPUT, OUTPUTS, PARTS, RUN, claim_in, heads_session, is_demand, is_label, key_of,
    label_in, opens_expectation, subject_of,
};
use super::model::is_status_line;
use crate::spec::model::{Entry, Passage, Round, Use};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::is_note;
use crate::spec::span::Text;
use crate::spec::status::{self, is_record};
use crate::spec::text::{Label, code_spans};

/// One round, and the blocks that it is made of.
#[derive(Default)]
pub struct Found {
    pub round: Round,
    pub is_demanded: bool,
    /// Whether a criterion that holds these blocks reads them as well.
    pub is_sentence: bool,
    pub between: Vec<Text>,
    pub entries: Vec<Entry>,
    /// The reason in a `[SKIP: …]`.
    pub skip: Option<String>,
    /// What the author wrote to be checked: no records and no skip.
    pub wording: Vec<Text>,
    /// How many blocks it takes, or to pass over if it has no expectation.
    pub length: usize,
}

impl Found {
    pub fn is_pair(&self) -> bool {
        !self.round.commands.is_empty()
            && (!self.round.expected.is_empty() || self.round.commands.iter().any(is_whole))
    }

    fn enter(&mut self, text: &Text, usage: Use, rule: &'static str) {
        let span = text.span();
        self.entries.push(Entry { span, usage, rule });
    }

    /// A block's words without its `[SKIP: …]`.
    fn take(&mut self, block: &Block) -> Text {
        self.length += 1;
        let (words, skip) = match block.kind {
            Kind::Fence(_) => (block.text.as_str(), None),
            _ => status::take_skip(&block.text),
        };
        self.skip = self.skip.take().or(skip);
        let words = block.text.part(words);
        if !words.is_empty() {
            self.wording.push(words.clone());
        }
        words
    }

    fn passage(&mut self, block: &Block) -> Passage {
        let words = self.take(block);
        if block.is_fence() {
            block.passage()
        } else {
            Passage::Prose(words)
        }
    }

    /// Enters a label, and returns any parenthesis after it.
    fn enter_label(&mut self, words: &Text, label: &Label) -> Option<Text> {
        let end = words.before(label.name).len() + label.name.len();
        self.enter(&words.slice(0..end), Use::Joint, "label");
        let rest = &words[end..words.before(label.value).len().max(end)];
        let inside = rest.split_once('(')?.1.rsplit_once(')')?.0;
        Some(words.part(inside))
    }
}

/// Whether a fence holds its own expectation.
fn is_whole(passage: &Passage) -> bool {
    passage.is_transcript() || passage.is_request() && passage.text().lines().any(is_status_line)
}

fn is_command_fence(block: &Block) -> bool {
    block.is_fence() && {
        let passage = block.passage();
        passage.is_request()
            || passage.is_transcript()
            || passage.may_be_script() && !passage.is_response()
    }
}

/// "Run `make`", or the code span alone.
fn is_bare_command(block: &Block) -> bool {
    let is_prose = block.is_item() || block.kind == Kind::Paragraph;
    let words = block.text.trim_end_matches('.');
    is_prose
        && (words.starts_with("Run `")
            || words.starts_with('`') && words.ends_with('`') && code_spans(words).len() == 1)
}

/// Reads the round that starts with the first of `blocks`, if one does.
pub fn find(blocks: &[Block]) -> Found {
    let mut found = Found::default();
    read_commands(blocks, &mut found);
    if found.round.commands.is_empty() {
        return Found::default();
    }
    let commands = found.length;
    if !found.is_pair() && !read_unlabelled(blocks, &mut found) {
        read_between(blocks, &mut found);
    }
    while let Some(block) = blocks.get(found.length)
        && read_expectation(block, blocks, &mut found)
    {}
    // "`total`", then "Returns: `11`", documents a function.
    if blocks[0].text.starts_with('`') && found.is_sentence && !found.is_demanded {
        found.round.expected.clear();
    }
    if !found.is_pair() {
        found.length = commands;
    }
    found
}

/// Takes an expectation that needs no label: a sentence, or the JSON that answers a request.
fn read_unlabelled(blocks: &[Block], found: &mut Found) -> bool {
    let Some(block) = blocks.get(found.length) else {
        return false;
    };
    if block.passage().is_json() && found.round.commands.last().is_some_and(needs_no_body) {
        let answer = found.passage(block);
        found.round.expected.push(answer);
        return true;
    }
    let is_sentence = block.kind == Kind::Paragraph && !is_label(block);
    let Some(start) = claim_in(&block.text).filter(|_| is_sentence) else {
        return false;
    };
    let words = found.take(block);
    found.enter(&words.slice(0..start), Use::Joint, "label");
    let claim = words.slice(start..words.len());
    found.is_demanded |= block.text.contains("hould ");
    found.round.expected.push(Passage::Prose(claim));
    read_below(block, &block.text, blocks, found);
    true
}

/// Whether a fence is a request that takes no body, or has one.
fn needs_no_body(command: &Passage) -> bool {
    let text = command.text().trim();
    command.is_request()
        && (text.starts_with("GET ") || text.ends_with(['}', ']']) && text.contains("\n\n"))
}

/// Takes a paragraph or two that keep a command from its expectation.
fn read_between(blocks: &[Block], found: &mut Found) {
    let rest = &blocks[found.length..];
    let count = rest
        .iter()
        .take(2)
        .take_while(|block| is_remark(block))
        .count();
    if rest.get(count).is_some_and(|next| is_demand(&key_of(next))) {
        for block in &rest[..count] {
            let words = found.take(block);
            found.between.push(words);
        }
    }
}

fn is_remark(block: &Block) -> bool {
    (block.kind == Kind::Paragraph || block.passage().is_json())
        && !is_label(block)
        && !is_bare_command(block)
        && !block.is_labelled(&["note", "status"])
}

fn read_commands(blocks: &[Block], found: &mut Found) {
    let first = &blocks[0];
    if is_command_fence(first) {
        let fence = found.passage(first);
        return found.round.commands.push(fence);
    }
    if is_bare_command(first) {
        found.is_sentence = true;
        let words = found.take(first);
        return add_command(words, found);
    }
    while let Some(block) = blocks.get(found.length)
        && block.level().is_none()
        && RUN.contains(&key_of(block).as_str())
        && found.round.expected.is_empty()
        && (found.length == 0 || block.checkbox().is_none())
    {
        let words = found.take(block);
        let Some(label) = label_in(block, &words) else {
            return;
        };
        let parenthesis = found.enter_label(&words, &label);
        found.between.extend(parenthesis);
        if !label.value.is_empty() {
            add_command(words.part(label.value), found);
            continue;
        }
        while let Some(next) = blocks.get(found.length)
            && (is_command_fence(next) || is_listed(next, block) && next.text.starts_with('`'))
        {
            let mut command = found.passage(next);
            // Under such a label, a fence with no language is a script.
            if !command.is_request()
                && let Passage::Fence { language, .. } = &mut command
                && language.is_empty()
            {
                language.push_str("sh");
            }
            found.round.commands.push(command);
        }
    }
}

/// Adds a command in prose, and an expectation that follows it on its line.
fn add_command(words: Text, found: &mut Found) {
    let mut labels = words.match_indices("xpected").map(|(at, _)| at).take(8);
    let inline = labels.find_map(|at| {
        let before = words[..at].strip_suffix(['E', 'e'])?.trim_end_matches('*');
        let rest = words.part(&words[before.len()..]);
        let label = crate::spec::text::label(&rest)?;
        let is_outside = before.contains('`') && before.matches('`').count().is_multiple_of(2);
        Some(before.len()).filter(|_| is_outside && is_demand(&label.key))
    });
    let Some(at) = inline else {
        return found.round.commands.push(Passage::Prose(words));
    };
    let command = words[..at].trim_end_matches(|c| " \n—–->→,;.".contains(c));
    found.enter(&words.slice(command.len()..at), Use::Joint, "label");
    found
        .round
        .commands
        .push(Passage::Prose(words.part(command)));
    let rest = words.part(&words[at..]);
    if let Some(label) = crate::spec::text::label(&rest) {
        add_expectation(&rest, &label, found);
    }
}

/// Whether a block is an element of the list below a label.
fn is_listed(block: &Block, label: &Block) -> bool {
    block.is_item()
        && block.checkbox().is_none()
        && (block.is_inside(label) || !label.is_item() && block.indent >= label.indent)
}

/// Reads one more part of the expectation, and says whether there was any.
fn read_expectation(block: &Block, blocks: &[Block], found: &mut Found) -> bool {
    let passage = block.passage();
    let has_begun = found.is_pair();
    if passage.is_output() || passage.is_response() {
        let shown = found.passage(block);
        found.round.expected.push(shown);
        found.is_demanded = true;
        return true;
    }
    let is_skip = block.kind == Kind::Paragraph && status::take_skip(&block.text).0.is_empty();
    if has_begun && is_skip {
        found.take(block);
        return true;
    }
    // `<details>`, on a line above its summary.
    let next = blocks.get(found.length + 1);
    if block.kind == Kind::Tag
        && !block.has_words()
        && next.is_some_and(|next| next.kind == Kind::Tag && opens_expectation(&key_of(next)))
    {
        found.length += 1;
        return true;
    }
    let Some(label) = label_in(block, &block.text) else {
        return false;
    };
    let is_heading = block.level().is_some();
    let is_recorded = label.key.starts_with("actual") && !label.value.is_empty()
        || matches!(label.key.as_str(), "status" | "result") && is_record(label.value);
    if is_recorded && (has_begun || label.key == "status") {
        found.length += 1;
        found.enter(&block.text, Use::Note, "record");
        return true;
    }
    if is_note(&label) && label.key.starts_with("note") && !label.value.is_empty() {
        let words = found.take(block);
        found.enter(&words, Use::Note, "note");
        return true;
    }
    let is_status = label.key == "status" && label.value.contains(|c: char| c.is_ascii_digit());
    let is_title = is_heading && !is_demand(&label.key) && (has_begun || label.key == "results");
    let is_part = has_begun && PARTS.contains(&label.key.as_str());
    if !opens_expectation(&label.key) && !is_status && !is_part
        || is_title
        || heads_session(&blocks[found.length..])
    {
        return false;
    }
    let words = found.take(block);
    if let Some(label) = label_in(block, &words) {
        if block.kind == Kind::Tag && !words.contains('(') {
            found.enter(&words, Use::Joint, "label");
        }
        add_expectation(&words, &label, found);
        read_below(block, label.value, blocks, found);
    }
    true
}

fn add_expectation(words: &Text, label: &Label, found: &mut Found) {
    let key = label.key.as_str();
    found.is_demanded |= is_demand(key);
    if subject_of(key).is_some() || key == "status" || PARTS.contains(&key) {
        let skipped = if is_demand(key) { "expected".len() } else { 0 };
        let name = label.name.trim_start();
        let start = words.before(name).len() + skipped;
        found.enter(&words.slice(0..start), Use::Joint, "label");
        let clause = words.slice(start..words.len());
        return found.round.expected.push(Passage::Prose(clause));
    }
    let parenthesis = found.enter_label(words, label);
    let expected = &mut found.round.expected;
    expected.extend(parenthesis.map(Passage::Prose));
    if DEMANDS_OUTPUT.contains(&key) || OUTPUTS.contains(&key) {
        expected.push(Passage::OutputLabel(words.part(label.name)));
    }
    if !label.value.is_empty() {
        expected.push(Passage::Prose(words.part(label.value)));
    }
}

/// Takes the lists, fences and tables that go on with a label's value.
fn read_below(label: &Block, value: &str, blocks: &[Block], found: &mut Found) {
    let mut is_awaited = value.is_empty() || label.ends_in_colon();
    while let Some(block) = blocks.get(found.length) {
        let mut passage = block.passage();
        let belongs = match block.kind {
            Kind::Fence(_) if passage.is_transcript() || passage.is_request() => false,
            Kind::Fence(_) if is_awaited => true,
            Kind::Fence(_) => {
                let is_next_command =
                    passage.may_be_script() && blocks.get(found.length + 1).is_some_and(is_label);
                !passage.is_script() && !passage.is_source() && !is_next_command
            }
            Kind::Item { .. } | Kind::Paragraph if is_label(block) => false,
            Kind::Item { .. } if block.is_labelled(&["status"]) => false,
            Kind::Item { .. } if block.is_labelled(PARTS) && !is_listed(block, label) => false,
            Kind::Item { number, .. } => {
                is_listed(block, label) && (number.is_none() || value.is_empty())
                    || block.is_inside(label)
                    || is_awaited && !label.is_item() && !block.text.starts_with("**Step")
                    || block.checkbox().is_some() && is_more_boxes(&blocks[found.length - 1], block)
            }
            Kind::Paragraph | Kind::TableHeader => is_awaited || block.is_inside(label),
            Kind::Row(_) => true,
            Kind::Heading(_) | Kind::Tag | Kind::Rule => false,
        };
        if !belongs {
            return;
        }
        is_awaited = block.ends_in_colon();
        let words = found.take(block);
        match &mut passage {
            // Output in a `console` fence is no script.
            Passage::Fence { language, .. } if language == "console" => language.clear(),
            Passage::Fence { .. } => {}
            _ => passage = Passage::Prose(words),
        }
        found.round.expected.push(passage);
    }
}

fn is_more_boxes(before: &Block, block: &Block) -> bool {
    before.checkbox().is_some() && block.touches(before) && !is_label(before)
}
