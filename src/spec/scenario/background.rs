//! A Background outside a scenario's own fence: its steps come first in each scenario after it.

use std::ops::Range;

use super::{gherkin, keyword};
use crate::spec::model::{Body, Item, Passage, Sentence};
use crate::spec::outline::{Block, Outline};
use crate::spec::text::key;

/// The blocks of the Background that starts at `index`: a title and the Givens below it, or a fence.
pub fn at(outline: &Outline, index: usize) -> Option<Range<usize>> {
    let title = &outline.blocks[index];
    if title.is_fence() {
        let is_background = title.passage().is_gherkin() && !steps(title).is_empty();
        return Some(index..index + 1).filter(|_| is_background);
    }
    if !key(title.text.lines().next()?).starts_with("background") {
        return None;
    }
    let end = outline.end_where(index, |block| {
        let is_step = keyword::opening(&block.text).is_some() && !keyword::has_then(&block.text);
        // Prose that starts with "Given" tells a history.
        let is_marked =
            block.is_item() || block.text.starts_with('*') || !block.text.contains(". ");
        !is_step || !is_marked || title.is_item() && !block.is_inside(title)
    });
    // A Given with its own When and Then below it is a scenario.
    let goes_on = outline
        .blocks
        .get(end)
        .is_some_and(|next| keyword::opening(&next.text) == Some(keyword::Keyword::Then));
    let has_steps = end > index + 1 || !steps(title).is_empty();
    Some(index..end).filter(|_| has_steps && !goes_on)
}

fn steps(block: &Block) -> Vec<Passage> {
    if block.is_fence() {
        return gherkin::background(&block.text);
    }
    let words = keyword::steps(&block.text);
    if keyword::opening(words).is_some() && !keyword::has_then(words) {
        vec![Passage::Prose(block.text.part(words))]
    } else {
        Vec::new()
    }
}

fn is_scenario(sentence: &Sentence) -> bool {
    let mut texts = sentence
        .details
        .iter()
        .map(Passage::text)
        .chain([&sentence.text]);
    !sentence.gherkin.is_empty() || texts.any(|text| keyword::opens(keyword::steps(text)))
}

pub fn apply(items: &mut Vec<Item>, outline: &Outline) {
    // The headings that are open, by their index.
    let mut headings: Vec<usize> = Vec::new();
    for (index, block) in outline.blocks.iter().enumerate() {
        if let Some(level) = block.level() {
            headings.retain(|open| outline.blocks[*open].level() < Some(level));
        }
        let parent = headings.last().copied();
        headings.extend(block.level().map(|_| index));
        let Some(blocks) = at(outline, index) else {
            continue;
        };
        let end = parent.map_or(usize::MAX, |parent| {
            outline.line_at(outline.section_end(parent))
        });
        let all: Vec<Passage> = outline.blocks[blocks].iter().flat_map(steps).collect();
        let is_ruled = |item: &Item| {
            (block.last_line + 1..end).contains(&item.line)
                && matches!(&item.body, Body::Sentence(sentence) if is_scenario(sentence))
        };
        if block.is_fence() && items.iter().any(is_ruled) {
            items.retain(|item| item.line != block.line);
        }
        for item in items.iter_mut().filter(|item| is_ruled(item)) {
            for step in &all {
                item.own(step.text());
            }
            if let Body::Sentence(sentence) = &mut item.body {
                sentence.background.extend_from_slice(&all);
            }
        }
    }
}
