//! An issue's text as criteria and references to children.

use super::Reference;
use crate::probe::github::Repo;
use crate::record::marks;
use crate::spec::outline::{Kind, Outline};
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::text::{clip, one_line, plain};
use crate::spec::{self, Body, Document, Item, Sentence};

pub struct Criteria {
    /// Holds the items that are criteria, each with an ID: its own, or else its position.
    pub document: Document,
    /// Each child in a task list, with its item if that says nothing else.
    pub children: Vec<(Reference, Option<Item>)>,
    /// Every item, as a fresh reading of the same text gives it.
    pub written: Vec<Item>,
}

pub fn parse(label: &str, body: &str) -> Document {
    let file = SourceFile {
        path: label.into(),
        module: "issue".into(),
        every_checkbox: true,
        is_issue: true,
    };
    let mut document = spec::parse(&file, Source::from_text(body).text());
    // An issue's Cleanup section is work to do, not commands to run.
    let boxes = marks::boxes(&document.text);
    for passage in std::mem::take(&mut document.cleanup) {
        let text = passage.text();
        let line = document.line_of(text.span().start);
        if boxes.iter().any(|block| block.line == line) {
            let chore = Item::new(line, text.as_str(), Body::Sentence(Sentence::default()));
            document.items.push(Item {
                has_checkbox: true,
                ..chore
            });
        }
    }
    document.items.sort_by_key(|item| item.line);
    document
}

pub fn read(reference: &Reference, home: &Repo, body: &str) -> Criteria {
    let mut document = parse(&reference.label(home), body);
    let written = document.items.clone();
    let mut children = Vec::new();
    document.items.retain(|item| {
        let (named, stands_alone) = references(item, &reference.repository);
        for child in named {
            children.push((child, stands_alone.then(|| item.clone())));
        }
        !stands_alone
    });
    for (position, item) in (1..).zip(&mut document.items) {
        item.id.get_or_insert(format!("{position}"));
        // Anyone can write the comment that a sign-off is.
        item.sign_off = None;
    }
    Criteria {
        document,
        children,
        written,
    }
}

/// The issues that a box stands for, and whether it is nothing but a pointer to them.
fn references(item: &Item, home: &Repo) -> (Vec<Reference>, bool) {
    if !item.has_checkbox || is_not_applicable(item) {
        return (Vec::new(), false);
    }
    let title = item.title.trim_matches(['*', '.', ' ']);
    let link = title
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("]("))
        .and_then(|(_, rest)| reference_in(rest.split(')').next()?, home));
    let prose: String = title.split('`').step_by(2).collect();
    let words: Vec<&str> = prose.split_whitespace().collect();
    let named: Vec<Option<Reference>> = words.iter().map(|word| reference_in(word, home)).collect();
    let leads = !title.starts_with('`') && named.first().is_some_and(Option::is_some);
    if link.is_none() && !leads {
        return match named.last() {
            Some(Some(last)) if !title.ends_with('`') => (vec![last.clone()], false),
            _ => (Vec::new(), false),
        };
    }
    let says_more = match &item.body {
        Body::Sentence(sentence) => !sentence.verify.is_empty() || !sentence.details.is_empty(),
        _ => false,
    };
    // What follows a reference is its title, unless it goes on to say something of it.
    let verbs = [
        "is", "are", "was", "has", "does", "must", "should", "no", "not", "and", "but", "still",
    ];
    let goes_on = link.is_none()
        && named
            .iter()
            .rposition(Option::is_some)
            .and_then(|at| words.get(at + 1))
            .is_some_and(|word| verbs.contains(word));
    let all = link.into_iter().chain(named.into_iter().flatten());
    (all.collect(), !says_more && !goes_on)
}

fn reference_in(word: &str, home: &Repo) -> Option<Reference> {
    let bare = word.trim_matches(['(', ')', '[', ']', '<', '>', '*', ',', '.', ':']);
    Reference::read(bare, home)
}

/// Struck through, deferred or skipped.
pub fn is_not_applicable(item: &Item) -> bool {
    let title = item.title.to_lowercase().replace('*', "");
    is_struck(&title)
        || ["deferred", "n/a", "not applicable"]
            .iter()
            .any(|word| is_marked(&title, word))
        || item.tag.as_ref().is_some_and(|tag| tag.contains("DEFER"))
        || marks::is_skipped(item)
}

fn is_struck(title: &str) -> bool {
    for (open, close) in [("~~", "~~"), ("<del>", "</del>"), ("<s>", "</s>")] {
        if let Some(inside) = title.strip_prefix(open)
            && let Some((_, rest)) = inside.rsplit_once(close)
        {
            return !rest
                .trim_start()
                .starts_with(|c: char| c.is_alphanumeric() || c == '`');
        }
    }
    false
}

/// Whether a word labels the title, rather than being a part of its sentence.
fn is_marked(title: &str, word: &str) -> bool {
    let leads = title
        .strip_prefix(word)
        .is_some_and(|rest| rest.trim_start().starts_with([':', '—', '-']));
    let closes = title
        .trim_end_matches('.')
        .strip_suffix(word)
        .is_some_and(|rest| rest.trim_end().ends_with(['—', '-']));
    leads || closes || is_set_off(title, '(', word) || is_set_off(title, '[', word)
}

fn is_set_off(title: &str, open: char, word: &str) -> bool {
    let ends = [")", "]", ":", ",", " to ", " until ", " —"];
    title
        .split(&format!("{open}{word}"))
        .skip(1)
        .any(|rest| ends.iter().any(|end| rest.starts_with(end)))
}

/// Sentences that might be made into criteria.
pub fn candidates(text: &str) -> Vec<String> {
    let blocks = Outline::scan(text)
        .blocks
        .into_iter()
        .filter(|block| block.is_item() || block.kind == Kind::Paragraph);
    let sentences = blocks.flat_map(|block| {
        one_line(&plain(&block.text))
            .split_inclusive(". ")
            .map(|sentence| clip(sentence.trim(), 200))
            .collect::<Vec<_>>()
    });
    sentences
        .filter(|sentence| demands(sentence))
        .take(20)
        .collect()
}

fn demands(sentence: &str) -> bool {
    sentence
        .to_lowercase()
        .split(|c: char| !c.is_alphabetic())
        .any(|word| matches!(word, "must" | "should"))
}
