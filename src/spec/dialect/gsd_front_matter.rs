//! The criteria in GSD's front matter: `must_haves` and `human_verification`.

use super::{Dialect, PLAIN};
use crate::spec::front_matter::scalar;
use crate::spec::ledger::Ledger;
use crate::spec::model::{Body, Document, Field, Item, Use};
use crate::spec::span::Text;
use crate::spec::text::quote_code;

const LISTS: [&str; 6] = [
    "acceptance_criteria:",
    "truths:",
    "artifacts:",
    "key_links:",
    "files_modified:",
    "human_verification:",
];

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        [
            "must_haves:",
            "files_modified:",
            "\nhuman_verification:",
            "\nacceptance_criteria:",
        ]
        .iter()
        .any(|key| outline.front_matter.contains(key))
    },
    extract,
    ..PLAIN
};

/// One element of a list.
struct Element<'a> {
    list: &'a str,
    /// Whether it stands under `must_haves`.
    is_demanded: bool,
    line: usize,
    last_line: usize,
    /// Its first line, past the dash.
    head: Text,
    /// All of its lines.
    text: Text,
    fields: Vec<Field>,
}

impl<'a> Element<'a> {
    fn new(list: &'a str, is_demanded: bool, line: usize, head: Text) -> Self {
        Self {
            list,
            is_demanded,
            line,
            last_line: line,
            head,
            text: Text::default(),
            fields: Vec::new(),
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.fields
            .iter()
            .find(|field| field.key == key)
            .map(|field| field.value.as_str())
    }

    fn add_line(&mut self, line: Text) {
        let last_key = self.fields.last().map(|field| field.key.clone());
        let pair = line.split_once(':').filter(|(key, _)| !key.contains(' '));
        let (key, values) = match (line.strip_prefix("- "), pair, last_key) {
            (Some(value), _, Some(key)) => (key, vec![scalar(value)]),
            (None, Some((key, value)), _) if value.trim_start().starts_with('[') => (
                key.to_owned(),
                serde_yaml::from_str(value).unwrap_or_else(|_| vec![scalar(value)]),
            ),
            (None, Some((key, value)), _) => (key.to_owned(), vec![scalar(value)]),
            // A description may run on. Any other value that does is left to a person.
            (None, None, Some(key)) if key == "provides" || key == "via" => {
                (key, vec![String::new()])
            }
            _ => return,
        };
        for value in values {
            self.fields.push(Field {
                key: key.clone(),
                value,
                text: line.clone(),
            });
        }
    }
}

/// Reads by line, because real front matter is often not valid YAML.
fn elements(front_matter: &str) -> Vec<Element<'_>> {
    let mut elements: Vec<Element> = Vec::new();
    let mut list = "";
    let mut depth = None;
    let mut is_demanded = false;
    for (index, line) in front_matter.lines().enumerate() {
        let mut words = line.trim();
        let indent = line.len() - line.trim_start().len();
        if words.is_empty() || words.starts_with('#') {
            continue;
        }
        let is_outer = indent == 0 || depth.is_some_and(|depth| indent < depth);
        let is_listed = words.starts_with("- ");
        if indent == 0 && !is_listed {
            is_demanded = words.starts_with("must_haves:");
        }
        if LISTS.contains(&words)
            || !is_listed && (is_outer || depth.is_none_or(|depth| indent == depth))
        {
            list = words.trim_end_matches(':');
            depth = None;
            // A demand that is in no list, such as `truths: It works`.
            if is_demanded
                && !words.ends_with(':')
                && !words.ends_with("[]")
                && !words.ends_with("{}")
            {
                let mut element =
                    Element::new("", true, index + 1, Text::within(front_matter, words));
                element.text = element.head.clone();
                elements.push(element);
            }
            continue;
        }
        if let Some(rest) = words.strip_prefix("- ")
            && indent <= *depth.get_or_insert(indent)
        {
            words = rest;
            elements.push(Element::new(
                list,
                is_demanded,
                index + 1,
                Text::within(front_matter, rest),
            ));
        }
        if let Some(element) = elements.last_mut().filter(|_| depth.is_some()) {
            let text = Text::within(front_matter, words);
            element
                .text
                .append(if element.text.is_empty() { "" } else { "\n" }, &text);
            element.last_line = index + 1;
            element.add_line(text);
        }
    }
    elements
}

fn extract(ledger: &mut Ledger, document: &mut Document) {
    for element in elements(&ledger.outline.front_matter) {
        let (id, mut item) = match (element.list, element.get("path"), element.get("from")) {
            ("files_modified", ..) => {
                document.files.push(scalar(&element.head));
                continue;
            }
            ("artifacts", Some(path), _) => {
                let title = artifact_title(&element, path);
                (
                    "artifact",
                    Item::new(element.line, title, Body::Artifact(element.fields.clone())),
                )
            }
            ("key_links", _, Some(from)) => {
                let title = link_title(&element, from);
                (
                    "link",
                    Item::new(element.line, title, Body::Link(element.fields.clone())),
                )
            }
            ("must_haves" | "truths" | "artifacts" | "key_links", ..) => ("truth", truth(&element)),
            ("acceptance_criteria", ..) => ("criterion", truth(&element)),
            ("human_verification", ..) => ("human", by_hand(&element)),
            // What a key that we do not know asks of its elements is for a person to say.
            _ if element.is_demanded => (
                "must_have",
                Item::new(
                    element.line,
                    scalar(&element.head),
                    Body::Sentence(Default::default()),
                ),
            ),
            _ => continue,
        };
        item.own(&element.text);
        ledger.add(
            Item {
                id: Some(id.into()),
                last_line: element.last_line,
                ..item
            },
            [],
        );
    }
}

fn truth(element: &Element) -> Item {
    let head = &element.head;
    let mut item = Item::new(
        element.line,
        scalar(head),
        Body::Sentence(Default::default()),
    );
    let (mark, escapes): (char, &[_]) = match head.chars().next() {
        Some('\'') => ('\'', &[("''", "'")]),
        _ => ('"', &[("\\\"", "\""), ("\\\\", "\\")]),
    };
    let words = match head
        .strip_prefix(mark)
        .and_then(|rest| rest.strip_suffix(mark))
    {
        Some(inside) => {
            item.enter(&head.slice(0..1), Use::Joint, "quotation mark");
            item.enter(
                &head.slice(head.len() - 1..head.len()),
                Use::Joint,
                "quotation mark",
            );
            head.part(inside).unescape(escapes)
        }
        None => head.clone(),
    };
    item.body = Item::sentence(element.line, words).body;
    item
}

fn by_hand(element: &Element) -> Item {
    let title = element
        .get("test")
        .map_or_else(|| scalar(&element.head), str::to_owned);
    let expected = element.fields.iter().find(|field| field.key == "expected");
    Item {
        tag: Some("MANUAL".into()),
        note: expected.map(|field| field.text.clone()),
        ..Item::new(element.line, title, Body::Sentence(Default::default()))
    }
}

/// Trial names are made from these titles, so their words must not change.
fn artifact_title(element: &Element, path: &str) -> String {
    let noun = if path.ends_with('/') {
        "Directory"
    } else {
        "Path"
    };
    let mut title = format!("{noun} {} exists", quote_code(path));
    for Field { key, value, .. } in element
        .fields
        .iter()
        .filter(|field| !field.value.is_empty())
    {
        match key.as_str() {
            "path" | "provides" => {}
            "min_lines" => title += &format!(" and has at least {value} lines"),
            _ => title += &format!(" and {key} {}", quote_code(value)),
        }
    }
    title
}

fn link_title(element: &Element, from: &str) -> String {
    if let Some(pattern) = element.get("pattern") {
        return format!(
            "{} matches the regex {}",
            quote_code(from),
            quote_code(pattern)
        );
    }
    let (to, via) = (
        element.get("to").unwrap_or("?"),
        element.get("via").unwrap_or("?"),
    );
    format!("{from} links to {to} via {via}")
}
