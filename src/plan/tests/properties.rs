//! Nothing can be added to an item, or changed in it, without the plan noticing. The items are
//! those of the phrase book and of the rules' tables.

use std::ops::Range;

use fastrand::Rng;
use regex::Regex;

use super::readings;
use crate::plan::{Approach, Plan};
use crate::spec::Use;

const SEED: u64 = 11;
const CONTENT_WORDS: &[&str] = &[
    "purple",
    "twice",
    "admin",
    "slowly",
    "encrypted",
    "first",
    "not",
    "only",
    "both",
    "then",
    "dropdown",
    "array",
    "word",
    "sorted",
    "offline",
    "42",
    "every",
    "never",
    "again",
    "empty",
];
const BLOCKS: &[&str] = &[
    "The totals are rounded down.",
    "- the totals are rounded down",
    "1. Rotate the keys",
    "\nThe totals are rounded down.\n",
    "\n> The totals are rounded down.\n",
    "**Audit**: the totals are logged",
    "- **Audit**: the totals are logged",
    "Expected: the totals are rounded down",
    "\n```\nthe totals are rounded down\n```",
    "\n| Role | Sees |\n|---|---|\n| guest | nothing |\n",
    "\n<p>The totals are rounded down.</p>\n",
];

/// The Markdown of items that are read whole.
pub fn items() -> Vec<String> {
    let book = include_str!("../../../docs/phrase-book.md");
    let mut items: Vec<String> = Vec::new();
    for piece in book.split("\n- [ ] ").skip(1) {
        let mut lines = piece.lines();
        let first = lines.next().unwrap();
        let below = lines.take_while(|line| line.is_empty() || line.starts_with("  "));
        let item = below.fold(format!("- [ ] {first}"), |item, line| item + "\n" + line);
        items.push(with_its_steps(item.trim_end(), book));
    }
    assert!(items.len() > 50);
    let rows = readings::all_rows()
        .into_iter()
        .filter(|row| row.reading.is_some());
    items.extend(rows.map(|row| row.markdown));
    for item in &items {
        assert!(checks_of_file(item).iter().all(Option::is_some), "{item}");
    }
    items
}

/// An item, followed by the definitions that it uses.
fn with_its_steps(item: &str, book: &str) -> String {
    let mut markdown = item.to_owned();
    for step in book
        .split("\n## ")
        .filter(|part| part.starts_with("Step: "))
    {
        let opening = step["Step: ".len()..].split('<').next().unwrap();
        if item.to_lowercase().contains(&opening.to_lowercase()) {
            markdown += &format!("\n\n## {}", step.trim_end());
        }
    }
    markdown
}

/// All that decides a verdict, or nothing if the item cannot pass.
fn checks(plan: &Plan) -> Option<String> {
    let Approach::Automatic(complete) = &plan.approach else {
        return None;
    };
    let mut text = format!("{:?}", plan.needs);
    for check in complete.checks() {
        text += &format!("{:?} {:?}", check.action, check.patience);
        for claim in &check.claims {
            text += &format!("{:?}", claim.assertion);
        }
        for capture in &check.captures {
            text += &format!("{} {:?}", capture.name, capture.path);
        }
    }
    Some(text)
}

fn checks_of_file(markdown: &str) -> Vec<Option<String>> {
    super::plan(markdown).1.items.iter().map(checks).collect()
}

/// Whether a change leaves every trial as it was, although its words are no name or note, and
/// nobody vouched for them.
fn goes_unnoticed(original: &[Option<String>], changed: &str, at: usize) -> bool {
    let (document, plans) = super::plan(changed);
    if plans.items.iter().map(checks).ne(original.iter().cloned()) {
        return false;
    }
    let at = at + document.text.len() - changed.len() - 1;
    let mut entries = plans.items.iter().flat_map(|plan| plan.account.entries());
    !entries.any(|entry| {
        entry.span.range().contains(&at)
            && matches!(entry.usage, Use::Name | Use::Note | Use::Vouched)
    })
}

fn splice(item: &str, range: Range<usize>, words: &str) -> String {
    format!("{}{words}{}", &item[..range.start], &item[range.end..])
}

#[track_caller]
fn assert_none(unnoticed: &[String]) {
    assert!(
        unnoticed.is_empty(),
        "these changed nothing:\n{}",
        unnoticed.join("\n")
    );
}

#[test]
fn no_word_can_be_slipped_in() {
    let mut rng = Rng::with_seed(SEED);
    let mut unnoticed = Vec::new();
    for item in items() {
        let original = checks_of_file(&item);
        let gaps = item
            .match_indices([' ', '\n'])
            .map(|(at, _)| at)
            .chain([item.len()]);
        for at in gaps.filter(|at| !is_before_words(&item[..*at])) {
            for _ in 0..2 {
                let word = rng.choice(CONTENT_WORDS).unwrap();
                let changed = splice(&item, at..at, &format!(" {word}"));
                if !restates(word, &item[..at], &item[at..])
                    && goes_unnoticed(&original, &changed, at + 1)
                {
                    unnoticed.push(format!("{word}: {changed:?}"));
                }
            }
        }
    }
    assert_none(&unnoticed);
}

/// Whether a word says what holds there anyway: a number is exact, and steps come in order.
fn restates(word: &str, before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '`']);
    word == "only" && (next.starts_with(|c: char| c.is_ascii_digit()) || next.starts_with("zero"))
        || word == "array" && before.contains("entries in") && before.ends_with('`')
        || word == "twice" && after.contains("the second time")
        || word == "both" && before.ends_with("for") && after.contains(" and ")
        || word == "both" && before.contains("` and `") && before.ends_with('`')
        || word == "then"
            && (before.ends_with("1.")
                || before.ends_with(", and")
                || next.starts_with("repeating")
                || ["Given", "**When**", "After"]
                    .iter()
                    .any(|start| before.contains(start)))
}

/// Whether the last line holds only indentation and markers so far.
fn is_before_words(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap().trim_start();
    matches!(line, "" | "-" | "- [" | "###") || line.starts_with("```")
}

#[test]
fn no_block_can_be_slipped_in() {
    let mut rng = Rng::with_seed(SEED);
    let mut unnoticed = Vec::new();
    for item in items() {
        let original = checks_of_file(&item);
        for at in item
            .match_indices('\n')
            .map(|(at, _)| at)
            .chain([item.len()])
        {
            for _ in 0..4 {
                let indent = rng.choice(["", "  ", "    "]).unwrap();
                let block = format!("\n{}", rng.choice(BLOCKS).unwrap())
                    .replace('\n', &format!("\n{indent}"));
                let changed = splice(&item, at..at, &block);
                let word = at + block.rfind(char::is_alphabetic).unwrap() - 4;
                if goes_unnoticed(&original, &changed, word) {
                    unnoticed.push(format!("{changed:?}"));
                }
            }
        }
    }
    assert_none(&unnoticed);
}

#[test]
fn every_stated_value_is_part_of_the_plan() {
    let value = Regex::new(r#"`[^`\n]*\w[^`\n]*`|"[^"\n]*\w[^"\n]*"|/[\w/]+|\b\d+\b"#).unwrap();
    let mut rng = Rng::with_seed(SEED);
    let mut unnoticed = Vec::new();
    for item in items() {
        let original = checks_of_file(&item);
        for found in value.find_iter(&item) {
            // The number of a step says nothing.
            if item[found.end()..].starts_with(". ") && is_before_words(&item[..found.start()]) {
                continue;
            }
            let characters: Vec<(usize, char)> = found
                .as_str()
                .char_indices()
                .filter(|(_, c)| c.is_ascii_alphanumeric())
                .collect();
            let (offset, old) = rng.choice(characters).unwrap();
            let new = match old {
                '7' => "3",
                '0'..='9' => "7",
                'q' | 'Q' => "z",
                _ => "q",
            };
            let at = found.start() + offset;
            let changed = splice(&item, at..at + 1, new);
            if goes_unnoticed(&original, &changed, at) {
                unnoticed.push(format!("{}: {changed:?}", found.as_str()));
            }
        }
    }
    assert_none(&unnoticed);
}
