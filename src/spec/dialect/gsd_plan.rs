//! The body of a GSD plan, which looks like XML and is not.

use std::ops::Range;

use super::{Dialect, PLAIN};
use crate::spec::ledger::Ledger;
use crate::spec::list;
use crate::spec::model::{Body, Document, Item, Lead, LeadKind, Passage, Sentence, Use};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::span::Text;
use crate::spec::text::one_line;

pub const DIALECT: Dialect = Dialect {
    recognise,
    extract,
    ..PLAIN
};

/// Elements in which every block is a criterion.
const LISTS: [&str; 7] = [
    "must_haves",
    "behavior",
    "acceptance_criteria",
    "success_criteria",
    "verification",
    "verify",
    "done",
];
/// Elements that are one criterion each. A list is one only where it follows another tag on its
/// line.
const SINGLES: [&str; 6] = [
    "acceptance_criteria",
    "automated",
    "human-check",
    "how-to-verify",
    "manual",
    "done",
];
const ENTITIES: [(&str, &str); 5] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&amp;", "&"),
];

fn recognise(outline: &Outline) -> bool {
    const TAGS: [&str; 6] = [
        "<task",
        "<must_haves>",
        "<verification>",
        "<acceptance_criteria>",
        "<automated>",
        "<success_criteria>",
    ];
    let mut tags = outline
        .blocks
        .iter()
        .filter(|block| block.kind == Kind::Tag);
    outline.front_matter.contains("must_haves:")
        || tags.any(|block| TAGS.iter().any(|tag| block.text.contains(tag)))
}

fn extract(ledger: &mut Ledger, document: &mut Document) {
    let first = ledger.items().len();
    for name in SINGLES {
        read_singles(ledger, document, name);
    }
    let tasks = read_lists(ledger, &mut document.leads);
    for item in &mut ledger.items()[first..] {
        if item.id.is_none()
            && let Some(task) = tasks.iter().rposition(|task| task.contains(&item.line))
        {
            item.id = Some(format!("T{}", task + 1));
        }
    }
}

/// Reads every element of one name. It may share a line with `<verify>`, or run over several.
fn read_singles(ledger: &mut Ledger, document: &Document, name: &str) {
    let (blocks, text) = (&ledger.outline.blocks, &document.text);
    let close = format!("</{name}>");
    for (start, open) in text.match_indices(&format!("<{name}")) {
        let rest = &text[start + open.len()..];
        let Some(attributes) = rest.find('>').filter(|_| rest.starts_with(['>', ' '])) else {
            continue;
        };
        let start = start + open.len() + attributes + 1;
        // An attribute may say where or how the command runs.
        let attributes = Text::within(text, rest[..attributes].trim());
        let Some(length) = text[start..].find(&close) else {
            break;
        };
        let (line, last_line) = (document.line_of(start), document.line_of(start + length));
        let first = blocks.partition_point(|block| block.line < line);
        let end = blocks.partition_point(|block| block.line <= last_line);
        let opens_line =
            first < end && blocks[first].line == line && blocks[first].kind == Kind::Tag;
        if !opens_line || name == "done" && blocks[first..end].iter().any(Block::is_item) {
            continue;
        }
        if name == "acceptance_criteria" && blocks[first].text.starts_with("<acceptance_criteria") {
            continue;
        }
        let inside = text[start..start + length].trim();
        let inside = inside
            .trim_start_matches("<![CDATA[")
            .trim_end_matches("]]>")
            .trim();
        for (at, block) in (first..).zip(&blocks[first..end]) {
            // The bullets of a check by hand stay criteria of their own.
            if name == "automated" || !block.is_item() {
                ledger.set_aside(at..at + 1);
            }
        }
        if !inside.is_empty() {
            let content = Text::within(text, inside).unescape(&ENTITIES);
            let mut item = single(name, line, content);
            if !attributes.starts_with("timeout=") {
                item.own(&attributes);
            }
            ledger.add(Item { last_line, ..item }, []);
        }
    }
}

fn single(name: &str, line: usize, content: Text) -> Item {
    match name {
        // The planner writes MISSING where it has no command yet.
        "automated" if content.starts_with("MISSING") || content.starts_with('`') => {
            Item::sentence(line, content)
        }
        "automated" => command(line, content),
        "done" | "acceptance_criteria" => Item {
            yields_name: true,
            ..Item::sentence(line, content)
        },
        _ => Item {
            yields_name: true,
            tag: Some("MANUAL".into()),
            ..Item::sentence(line, content)
        },
    }
}

fn command(line: usize, content: Text) -> Item {
    let (title, owned) = (one_line(&content), content.pieces());
    let verify = vec![Passage::Fence {
        language: "bash".into(),
        content,
    }];
    let sentence = Sentence {
        verify,
        ..Sentence::default()
    };
    Item {
        owned,
        ..Item::new(line, title, Body::Sentence(sentence))
    }
}

/// Reads the lists of criteria, and returns the lines of each task.
fn read_lists(ledger: &mut Ledger, leads: &mut Vec<Lead>) -> Vec<Range<usize>> {
    let blocks = &ledger.outline.blocks;
    let mut tasks: Vec<Range<usize>> = Vec::new();
    let mut open: Option<&str> = None;
    let mut index = 0;
    while let Some(block) = blocks.get(index) {
        let mut next = index + 1;
        let tag = if block.kind == Kind::Tag {
            block.text.as_str()
        } else {
            ""
        };
        if tag.starts_with("<task ") || tag.starts_with("<task>") {
            tasks.push(block.line..usize::MAX);
        } else if tag.starts_with("</task>") {
            if let Some(task) = tasks.last_mut() {
                task.end = block.line;
            }
            open = None;
        } else if let Some(name) = LISTS
            .iter()
            .find(|name| tag.starts_with(&format!("<{name}>")))
        {
            open = Some(name);
            next = read_inline(ledger, index, name);
        } else if let Some(name) = open
            && !ledger.is_owned(index)
            && tag != format!("</{name}>")
            && block.level().is_none()
            && !introduces_command(ledger, leads, index, name)
        {
            next = read_listed(ledger, index, name);
        }
        // Headings and lists elsewhere in a task are instructions to its author, not criteria.
        let is_in_task = tasks.last().is_some_and(|task| task.end >= block.line);
        if (is_in_task || open.is_some()) && !ledger.is_required(index) {
            ledger.set_aside(index..index + 1);
        }
        if let Some(name) = open
            && blocks[index..next]
                .iter()
                .any(|block| block.text.ends_with(&format!("</{name}>")))
        {
            open = None;
        }
        index = next;
    }
    tasks
}

/// Reads the words on the line of an opening tag, with the lines that they run on to.
fn read_inline(ledger: &mut Ledger, index: usize, name: &str) -> usize {
    let blocks = &ledger.outline.blocks;
    let close = format!("</{name}>");
    let rest = &blocks[index].text[name.len() + 2..];
    let words = rest
        .split(&close)
        .next()
        .unwrap_or_default()
        .trim()
        .trim_start_matches("- ");
    if words.is_empty() || words.starts_with('<') || ledger.is_owned(index) {
        return index + 1;
    }
    let mut item = Item::sentence(
        blocks[index].line,
        blocks[index].text.part(words).unescape(&ENTITIES),
    );
    let mut end = index + 1;
    if let Some(next) = blocks.get(end)
        && next.kind == Kind::Paragraph
        && next.touches(&blocks[index])
        && !rest.contains(&close)
        && let Body::Sentence(sentence) = &mut item.body
    {
        sentence.text.append("\n", &next.text);
        item.last_line = next.last_line;
        end += 1;
    }
    ledger.add(item, index + 1..end);
    if let Some(item) = ledger.items().last_mut() {
        tidy(item, name);
    }
    end
}

fn is_command(block: &Block, name: &str) -> bool {
    block.passage().is_script() && matches!(name, "verification" | "verify")
}

/// A script is named after itself, so the paragraph above it is its lead-in, or a criterion apart.
fn introduces_command(
    ledger: &mut Ledger,
    leads: &mut Vec<Lead>,
    index: usize,
    name: &str,
) -> bool {
    let blocks = &ledger.outline.blocks;
    let block = &blocks[index];
    let Some(script) = blocks.get(index + 1).filter(|next| is_command(next, name)) else {
        return false;
    };
    if block.kind != Kind::Paragraph || list::is_statement(block) {
        return false;
    }
    if block.ends_in_colon() {
        leads.push(Lead {
            kind: LeadKind::LeadIn,
            text: block.text.clone(),
            lines: script.line..script.last_line + 1,
        });
        ledger.set_aside(index..index + 1);
    } else {
        ledger.require(index);
    }
    true
}

fn read_listed(ledger: &mut Ledger, index: usize, name: &str) -> usize {
    let block = &ledger.outline.blocks[index];
    if is_command(block, name) {
        ledger.add(command(block.line, block.text.clone()), [index]);
        return index + 1;
    }
    let first = ledger.items().len();
    let next = list::read(ledger, index);
    for item in &mut ledger.items()[first..] {
        item.yields_name |= matches!(name, "done" | "behavior");
        tidy(item, name);
    }
    next
}

/// Takes entities and the closing tag out of an item's words.
fn tidy(item: &mut Item, name: &str) {
    let Body::Sentence(sentence) = &mut item.body else {
        return;
    };
    sentence.may_be_command = name == "verify";
    let close = format!("</{name}>");
    let mut tags = Vec::new();
    let passages = sentence.verify.iter_mut().chain(&mut sentence.details);
    let prose = passages
        .filter(|passage| !passage.is_fence())
        .map(Passage::text_mut);
    for text in prose.chain([&mut sentence.text]) {
        if let Some(words) = text.strip_suffix(&close) {
            tags.push(text.slice(words.len()..text.len()));
            *text = text.part(words);
        }
        if text.contains('&') {
            *text = text.unescape(&ENTITIES);
        }
    }
    for tag in tags {
        item.enter(&tag, Use::Joint, "closing tag");
    }
}
