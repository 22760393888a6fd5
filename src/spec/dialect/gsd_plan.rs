//! GSD plans, which look like XML and are not: acceptance criteria, `<automated>` commands, and `must_haves`.

use super::{Dialect, PLAIN};
use crate::spec::front_matter::scalar;
use crate::spec::item::criterion;
use crate::spec::model::{Body, Document, Item, Passage, Sentence, Text};
use crate::spec::outline::{Kind, Outline};
use crate::spec::text::{one_line, quote_code};

pub const DIALECT: Dialect = Dialect {
    recognise,
    extract,
    ..PLAIN
};

const LISTS: &[&str] = &[
    "acceptance_criteria",
    "success_criteria",
    "verification",
    "verify",
];

fn recognise(outline: &Outline) -> bool {
    let tags = [
        "<task",
        "<acceptance_criteria>",
        "<automated>",
        "<success_criteria>",
    ];
    outline.front_matter.contains("must_haves:")
        || outline
            .blocks
            .iter()
            .any(|block| block.kind == Kind::Tag && tags.iter().any(|tag| block.text.contains(tag)))
}

fn extract(outline: &Outline, claimed: &mut [bool], document: &mut Document) {
    let first = document.items.len();
    let mut tasks = Vec::new();
    let mut list: Option<String> = None;
    let mut in_task = false;
    let mut index = 0;
    while let Some(block) = outline.blocks.get(index) {
        let mut next = index + 1;
        match &block.kind {
            Kind::Tag if block.text.starts_with("<task ") || block.text.starts_with("<task>") => {
                tasks.push(block.line..usize::MAX);
                in_task = true;
            }
            Kind::Tag if block.text.starts_with("</task>") => {
                tasks
                    .last_mut()
                    .into_iter()
                    .for_each(|task| task.end = block.line);
                (in_task, list) = (false, None);
            }
            Kind::Tag => {
                if let Some(name) = LISTS
                    .iter()
                    .find(|name| block.text.starts_with(&format!("<{name}>")))
                {
                    list = Some(format!("</{name}>"));
                    let inline = block.text[name.len() + 2..]
                        .split(&format!("</{name}>"))
                        .next()
                        .unwrap_or_default()
                        .trim();
                    if !inline.is_empty() && !inline.starts_with('<') {
                        document.items.push(Item::sentence(Text::new(
                            unescape(inline.trim_start_matches("- ")),
                            block.line,
                        )));
                    }
                }
            }
            Kind::Item { .. } if list.is_some() => {
                next = outline.item_end(index);
                let mut pending = vec![index];
                while let Some(at) = pending.pop() {
                    let (mut item, nested) = criterion(outline, at);
                    if let Body::Sentence(sentence) = &mut item.body {
                        let words = &sentence.text.text;
                        sentence.text.text = unescape(
                            words
                                .strip_suffix(list.as_deref().unwrap_or_default())
                                .unwrap_or(words),
                        );
                    }
                    document.items.push(item);
                    pending.extend(nested);
                }
            }
            Kind::Fence(language)
                if list.as_deref() == Some("</verification>")
                    && matches!(language.as_str(), "bash" | "sh") =>
            {
                document
                    .items
                    .push(command(block.line, block.passage().text().clone()));
            }
            _ => {}
        }
        // Headings and lists inside a task are instructions to its author, not criteria.
        if in_task || list.is_some() {
            claimed[index..next].fill(true);
        }
        list.take_if(|close| {
            outline.blocks[index..next]
                .iter()
                .any(|block| block.text.ends_with(close.as_str()))
        });
        index = next;
    }
    let commands = automated(outline, &document.text);
    document.items.extend(commands);
    for item in &mut document.items[first..] {
        let task = tasks.iter().rposition(|task| task.contains(&item.line));
        item.id = item.id.take().or(task.map(|task| format!("T{}", task + 1)));
    }
    must_haves(&outline.front_matter, document);
}

fn command(line: usize, content: Text) -> Item {
    let title = one_line(&content.text);
    let verify = vec![Passage::Fence {
        language: "bash".into(),
        content,
    }];
    Item::new(
        line,
        title,
        Body::Sentence(Sentence {
            text: Text::new("", line),
            verify,
            details: Vec::new(),
        }),
    )
}

/// Every `<automated>` element, which may share a line with `<verify>` or run over several.
fn automated(outline: &Outline, text: &str) -> Vec<Item> {
    let whole = Text::new(text, 1);
    let mut items = Vec::new();
    for (start, open) in text.match_indices("<automated>") {
        let start = start + open.len();
        let Some(length) = text[start..].find("</automated>") else {
            break;
        };
        let content = whole.slice(start..start + length);
        let opens_line = outline
            .blocks
            .iter()
            .any(|block| block.line == content.line && block.kind == Kind::Tag);
        let script = unescape(
            content
                .text
                .trim()
                .trim_start_matches("<![CDATA[")
                .trim_end_matches("]]>")
                .trim(),
        );
        if !opens_line || script.is_empty() {
            continue;
        }
        // The planner writes MISSING where it has no command yet.
        items.push(
            match script.starts_with("MISSING") || script.starts_with('`') {
                true => Item::sentence(Text::new(script, content.line)),
                false => command(content.line, Text::new(script, content.line)),
            },
        );
    }
    items
}

fn unescape(text: &str) -> String {
    [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&apos;", "'"),
        ("&amp;", "&"),
    ]
    .iter()
    .fold(text.to_owned(), |text, (entity, plain)| {
        text.replace(entity, plain)
    })
}

/// One entry of a list in the front matter.
struct Entry<'a> {
    list: &'a str,
    line: usize,
    head: &'a str,
    fields: Vec<(&'a str, String)>,
}

/// Reads by line, because real front matter is often not valid YAML and each entry needs its line.
fn entries(front_matter: &str) -> Vec<Entry<'_>> {
    let lists = ["truths:", "artifacts:", "key_links:", "files_modified:"];
    let mut entries: Vec<Entry> = Vec::new();
    let (mut list, mut depth) = ("", None);
    for (index, line) in front_matter.lines().enumerate() {
        let mut text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if lists.contains(&text) || indent == 0 && !text.starts_with("- ") {
            (list, depth) = (text.trim_end_matches(':'), None);
            continue;
        }
        if let Some(head) = text
            .strip_prefix("- ")
            .filter(|_| indent <= *depth.get_or_insert(indent))
        {
            entries.push(Entry {
                list,
                line: index + 1,
                head,
                fields: Vec::new(),
            });
            text = head;
        }
        let Some(entry) = entries
            .last_mut()
            .filter(|entry| entry.list == list && depth.is_some())
        else {
            continue;
        };
        match (text.strip_prefix("- "), text.split_once(':')) {
            (Some(value), _) => entry
                .fields
                .extend(entry.fields.last().map(|(key, _)| (*key, scalar(value)))),
            (None, Some((key, value))) if value.trim_start().starts_with('[') => {
                let values: Vec<String> =
                    serde_yaml::from_str(value).unwrap_or_else(|_| vec![scalar(value)]);
                entry
                    .fields
                    .extend(values.into_iter().map(|value| (key, value)));
            }
            (None, Some((key, value))) => entry.fields.push((key, scalar(value))),
            (None, None) => {}
        }
    }
    entries
}

fn must_haves(front_matter: &str, document: &mut Document) {
    for entry in entries(front_matter) {
        let get = |wanted: &str| {
            entry
                .fields
                .iter()
                .find(|(key, _)| *key == wanted)
                .map(|(_, value)| value.as_str())
        };
        let (id, words) = match (entry.list, get("path"), get("from")) {
            ("files_modified", ..) => {
                document.files.push(scalar(entry.head));
                continue;
            }
            ("artifacts", Some(path), _) => {
                let noun = if path.ends_with('/') {
                    "Directory"
                } else {
                    "Path"
                };
                let mut words = format!("{noun} {} exists", quote_code(path));
                for (key, value) in entry.fields.iter().filter(|(_, value)| !value.is_empty()) {
                    match *key {
                        "path" | "provides" => {}
                        "min_lines" => words += &format!(" and has at least {value} lines"),
                        _ => words += &format!(" and {key} {}", quote_code(value)),
                    }
                }
                ("artifact", words)
            }
            ("key_links", _, Some(from)) => match get("pattern") {
                Some(pattern) => (
                    "link",
                    format!(
                        "{} matches the regex {}",
                        quote_code(from),
                        quote_code(pattern)
                    ),
                ),
                None => (
                    "link",
                    format!(
                        "{from} links to {} via {}",
                        get("to").unwrap_or("?"),
                        get("via").unwrap_or("?")
                    ),
                ),
            },
            ("truths" | "artifacts" | "key_links", ..) => ("truth", scalar(entry.head)),
            _ => continue,
        };
        document.items.push(Item {
            id: Some(id.into()),
            ..Item::sentence(Text::new(words, entry.line))
        });
    }
}
