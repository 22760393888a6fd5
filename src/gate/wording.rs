//! What an item says, without what only names it or records its state.

use std::collections::BTreeSet;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::spec::status::take_skip;
use crate::spec::{Document, Item, Span, Use, VERIFY};

/// Words in order. IDs, titles, ticks, status lines, notes and markup are no part.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wording(Vec<String>);

impl Wording {
    pub fn of(document: &Document, item: &Item) -> Self {
        let mut words = Vec::new();
        for span in said(item) {
            words.extend(split(take_skip(&document.text[span.range()]).0));
        }
        if words.is_empty() {
            words.extend(split(&item.title));
        }
        words.extend(item.example.iter().flat_map(|cells| split(cells)));
        Self(words)
    }

    /// Its words before any `Verify:` label, if there are some.
    pub fn statement(&self) -> Option<&[String]> {
        let is_label = |word: &String| {
            VERIFY.iter().any(|label| {
                label
                    .split(' ')
                    .next()
                    .is_some_and(|first| word.eq_ignore_ascii_case(first))
            })
        };
        self.0
            .split(is_label)
            .next()
            .filter(|words| !words.is_empty())
    }

    /// The words that tell it from others.
    pub fn vocabulary(&self) -> Vocabulary {
        const FILLER: &str = "a an and are be in is it must of on should that the to with";
        let words = self.0.iter().map(|word| word.to_lowercase());
        let telling = words.filter(|word| !FILLER.split(' ').any(|filler| filler == word));
        Vocabulary(telling.collect())
    }
}

pub struct Vocabulary(BTreeSet<String>);

impl Vocabulary {
    /// From 0 to 1: the share of all their words that both have. A long sentence may be put in few
    /// words, so up to half of its own do not count.
    pub fn likeness(&self, new: &Self) -> f64 {
        let shared = self.0.intersection(&new.0).count();
        let own = self.0.len().min(new.0.len().max(self.0.len() / 2));
        2.0 * shared.min(own) as f64 / (own + new.0.len()).max(1) as f64
    }
}

/// Editors and formatters change quotation marks, emphasis and the way in which accents are stored.
fn split(text: &str) -> Vec<String> {
    let mut text = without_link_targets(text)
        .replace(['`', '*', '_', '"', '\'', '\\', '“', '”', '‘', '’'], "");
    if !text.is_ascii() {
        text = ComposingNormalizerBorrowed::new_nfkc()
            .normalize(&text)
            .into_owned();
        text = text.replace(['–', '—'], "-");
    }
    let words = text.split(|c: char| c.is_whitespace() || c == '|');
    let words = words.map(|word| word.trim_matches(['.', ',', ':', ';']));
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// A link's target changes when either file moves. One that is checked is compared as a check.
fn without_link_targets(text: &str) -> String {
    let mut parts = text.split("](");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        plain.push(']');
        plain += part.split_once(')').map_or(part, |(_, rest)| rest);
    }
    plain
}

/// The item's own stretches of its file, less its names, notes and status lines.
fn said(item: &Item) -> Vec<Span> {
    let mut cuts = Vec::new();
    for entry in &item.entries {
        if matches!(entry.usage, Use::Name | Use::Note) || entry.rule == "status line" {
            cuts.push(entry.span);
        }
    }
    cuts.sort();
    let mut owned = item.owned.clone();
    owned.sort();
    let mut spans = Vec::new();
    let mut done = 0;
    for Span { start, end } in owned {
        let mut start = start.max(done);
        for cut in cuts.iter().filter(|cut| cut.start < end) {
            let end = cut.start;
            spans.push(Span { start, end });
            start = start.max(cut.end);
        }
        spans.push(Span { start, end });
        done = done.max(end);
    }
    spans.retain(|span| !span.is_empty());
    spans
}
