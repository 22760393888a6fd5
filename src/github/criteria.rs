//! An issue's text as criteria and references to children.

use super::Reference;
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::status::Status;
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
    };
    let mut document = spec::parse(&file, Source::from_text(body).text());
    // An issue's Cleanup section is work to do, not commands to run.
    let boxes: Vec<Block> = Outline::scan(&document.text)
        .blocks
        .into_iter()
        .filter(|block| block.checkbox().is_some())
        .collect();
    for passage in std::mem::take(&mut document.cleanup) {
        let is_box = boxes.iter().any(|block| block.line == passage.text().line);
        let chore = Item::new(
            passage.text().line,
            &passage.text().text,
            Body::Sentence(Sentence::default()),
        );
        document.items.extend(is_box.then_some(Item {
            has_checkbox: true,
            ..chore
        }));
    }
    document.items.sort_by_key(|item| item.line);
    document
}

pub fn read(reference: &Reference, home: &str, body: &str) -> Criteria {
    let mut document = parse(&reference.label(home), body);
    let (written, mut children) = (document.items.clone(), Vec::new());
    document.items.retain(|item| {
        let (named, stands_alone) = references(item, &reference.repository);
        children.extend(
            named
                .into_iter()
                .map(|child| (child, stands_alone.then(|| item.clone()))),
        );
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
fn references(item: &Item, home: &str) -> (Vec<Reference>, bool) {
    if !item.has_checkbox || is_not_applicable(item) {
        return (Vec::new(), false);
    }
    let title = item.title.trim_matches(['*', '.', ' ']);
    let read = |word: &str| {
        Reference::read(
            word.trim_matches(['(', ')', '[', ']', '<', '>', '*', ',', '.', ':']),
            home,
        )
    };
    let link = title
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("]("))
        .and_then(|(_, rest)| read(rest.split(')').next()?));
    let prose: String = title.split('`').step_by(2).collect();
    let words: Vec<&str> = prose.split_whitespace().collect();
    if link.is_none()
        && (title.starts_with('`') || words.first().and_then(|word| read(word)).is_none())
    {
        return (
            words
                .last()
                .filter(|_| !title.ends_with('`'))
                .and_then(|word| read(word))
                .into_iter()
                .collect(),
            false,
        );
    }
    let says_more = matches!(&item.body, Body::Sentence(sentence) if !sentence.verify.is_empty() || !sentence.details.is_empty());
    // What follows a reference is its title, unless it goes on to say something of it.
    let verbs = [
        "is", "are", "was", "has", "does", "must", "should", "no", "not", "and", "but", "still",
    ];
    let goes_on = link.is_none()
        && words
            .iter()
            .rposition(|word| read(word).is_some())
            .and_then(|at| words.get(at + 1))
            .is_some_and(|word| verbs.contains(word));
    (
        link.into_iter()
            .chain(words.into_iter().filter_map(read))
            .collect(),
        !says_more && !goes_on,
    )
}

/// Struck through, deferred or skipped.
pub fn is_not_applicable(item: &Item) -> bool {
    let title = item.title.to_lowercase().replace('*', "");
    let is_marked = |word: &str| {
        let leads = title
            .strip_prefix(word)
            .is_some_and(|rest| rest.trim_start().starts_with([':', '—', '-']));
        let closes = title
            .trim_end_matches('.')
            .strip_suffix(word)
            .is_some_and(|rest| rest.trim_end().ends_with(['—', '-']));
        let is_set_off = |open: char| {
            title.split(&format!("{open}{word}")).skip(1).any(|rest| {
                [")", "]", ":", ",", " to ", " until ", " —"]
                    .iter()
                    .any(|next| rest.starts_with(next))
            })
        };
        leads || closes || is_set_off('(') || is_set_off('[')
    };
    let is_struck = |(open, close): &(&str, &str)| {
        let rest = title
            .strip_prefix(open)
            .and_then(|inside| inside.rsplit_once(close))
            .map(|(_, rest)| rest.trim_start());
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '`'))
    };
    [("~~", "~~"), ("<del>", "</del>"), ("<s>", "</s>")]
        .iter()
        .any(is_struck)
        || ["deferred", "n/a", "not applicable"]
            .into_iter()
            .any(is_marked)
        || item.tag.as_ref().is_some_and(|tag| tag.contains("DEFER"))
        || matches!(item.status, Status::Skipped(_))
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
    let demands = |sentence: &String| {
        sentence
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .any(|word| matches!(word, "must" | "should"))
    };
    sentences.filter(demands).take(20).collect()
}
