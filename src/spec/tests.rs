//! The outline against pulldown-cmark, on random Markdown.

use fastrand::Rng;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::sources::SourceFile;
use super::{Document, parse};

const INDENTS: &[&str] = &[
    "", "", "", "", " ", "  ", "  ", "   ", "    ", "\t", "> ", ">",
];
/// `@` stands for a word of its own.
const LINES: &[&str] = &[
    "",
    "",
    "",
    "- [ ] @",
    "- [ ] @",
    "- [x] @",
    "* [ ] @",
    "+ @",
    "- @",
    "-   @",
    "-\t@",
    "1. @",
    "1) [ ] @",
    "12. @",
    "- - [ ] @",
    "@",
    "@ holds",
    "@ `a",
    "@ <!-- a -->",
    "@ `<!--`",
    "@ -->",
    "```",
    "```sh",
    "~~~",
    "````",
    "<!--",
    "-->",
    "<details>",
    "</details>",
    "<p>@</p>",
    "---",
    "| @ | b |",
    "|---|---|",
    "@ | b",
    "--- | ---",
];

fn markdown(rng: &mut Rng) -> String {
    let mut text = String::from("## Acceptance Criteria\n\n");
    for number in 0..rng.usize(1..8) {
        let line = rng
            .choice(LINES)
            .unwrap()
            .replace('@', &format!("word{number}"));
        text += &format!("{}{line}\n", rng.choice(INDENTS).unwrap());
    }
    text
}

/// The places of the words in the items that GitHub renders, and whether each starts an item that
/// needs a trial of its own: a box, or one that is in no other.
fn rendered(text: &str) -> Vec<(usize, bool)> {
    let mut words = Vec::new();
    let mut depth = 0;
    let mut starts_trial = false;
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Item) => {
                depth += 1;
                let line = text[..range.start].rsplit('\n').next().unwrap();
                // Two spaces are meant to nest, even where GitHub wants three.
                let is_indented = format!("{line}{}", &text[range]).starts_with("  ");
                starts_trial = depth == 1 && !is_indented;
            }
            Event::End(TagEnd::Item) => depth -= 1,
            // An underlined line is a heading, which ends the criteria.
            Event::Start(Tag::Heading { .. }) if range.start > 0 => break,
            Event::TaskListMarker(_) => starts_trial = true,
            Event::Text(_) if depth > 0 => {
                if let Some(at) = text[range.clone()].find("word") {
                    words.push((range.start + at, std::mem::take(&mut starts_trial)));
                }
            }
            _ => {}
        }
    }
    words
}

/// The index of the item that has to account for the word at a place.
fn owner(document: &Document, at: usize) -> Option<usize> {
    document
        .items
        .iter()
        .position(|item| item.owned.iter().any(|span| span.range().contains(&at)))
}

#[test]
fn whatever_github_renders_as_an_item_is_one() {
    let mut rng = Rng::with_seed(11);
    let mut lost = Vec::new();
    for _ in 0..20_000 {
        let document = parse(&SourceFile::new("spec.md".into()), markdown(&mut rng));
        let text = &document.text;
        // A file that cannot be read fails as a whole.
        if document
            .items
            .iter()
            .any(|item| matches!(item.body, super::Body::Unreadable(_)))
        {
            continue;
        }
        let mut trials = Vec::new();
        for (at, starts_trial) in rendered(text) {
            let owner = owner(&document, at);
            if owner.is_none() || starts_trial && trials.contains(&owner) {
                lost.push(format!("{} in {text:?}", &text[at..at + 5]));
            }
            if starts_trial {
                trials.push(owner);
            }
        }
    }
    lost.sort_by_key(String::len);
    assert!(
        lost.is_empty(),
        "{} have no trial:\n{}",
        lost.len(),
        lost[..lost.len().min(20)].join("\n")
    );
}
