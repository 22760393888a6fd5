//! A scenario whose steps are bullets or paragraphs in a row.

use super::keyword::{self, Keyword};
use crate::spec::model::{Body, Item, Passage, Sentence};
use crate::spec::outline::Outline;
use crate::spec::status::Status;
use crate::spec::text::wording_hash;

pub fn join(items: Vec<Item>, outline: &Outline) -> Vec<Item> {
    let mut joined = Vec::with_capacity(items.len());
    let mut steps: Vec<Item> = Vec::new();
    let mut items = items.into_iter().peekable();
    while let Some(item) = items.next() {
        // A line between two steps may be a mistyped one.
        let is_between = keyword_of(&item).is_none()
            && items.peek().is_some_and(|next| {
                matches!(keyword_of(next), Some(Keyword::Then | Keyword::And))
                    && is_adjacent(&item, next, outline)
            });
        let is_step = sentence(&item).is_some() && (is_between || continues(&steps, &item));
        if !is_step
            || !steps
                .last()
                .is_some_and(|last| is_adjacent(last, &item, outline))
        {
            flush(&mut steps, &mut joined);
        }
        if steps.is_empty() && !opens(&item) {
            joined.push(item);
        } else {
            steps.push(item);
        }
    }
    flush(&mut steps, &mut joined);
    joined
}

/// Whether nothing but notes stands between two items.
fn is_adjacent(first: &Item, second: &Item, outline: &Outline) -> bool {
    let start = outline
        .blocks
        .partition_point(|block| block.line <= first.last_line);
    let mut between = outline.blocks[start..]
        .iter()
        .take_while(|block| block.line < second.line);
    between.all(|block| {
        block
            .label()
            .is_some_and(|label| label.key.starts_with("note"))
    })
}

fn sentence(item: &Item) -> Option<&Sentence> {
    match &item.body {
        Body::Sentence(sentence) => Some(sentence),
        _ => None,
    }
}

fn keyword_of(item: &Item) -> Option<Keyword> {
    keyword::opening(keyword::steps(&sentence(item)?.text))
}

fn opens(item: &Item) -> bool {
    matches!(keyword_of(item), Some(Keyword::Given | Keyword::When))
}

/// Whether an item goes on to say what is expected, as a scenario on one line does.
fn concludes(item: &Item) -> bool {
    sentence(item).is_some_and(|sentence| {
        let mut nested = sentence.details.iter().filter(|detail| !detail.is_fence());
        keyword::has_then(&sentence.text)
            || sentence.text.contains(" then ")
            || !sentence.verify.is_empty()
            || nested.any(|detail| keyword::has_then(detail.text()))
    })
}

fn continues(steps: &[Item], next: &Item) -> bool {
    let (Some(last), Some(keyword)) = (steps.last(), keyword_of(next)) else {
        return false;
    };

    let starts_anew = match keyword {
        Keyword::Given => steps.iter().any(concludes),
        // After a Then, a When goes on in the same list, unless it is a scenario by itself.
        Keyword::When => {
            steps.iter().any(concludes)
                && (concludes(next) || concludes(&steps[0]) || next.line > last.last_line + 1)
        }
        Keyword::Then | Keyword::And => false,
    };
    let is_titled =
        sentence(next).is_some_and(|sentence| keyword::opening(&sentence.text).is_none());
    !starts_anew && !is_titled
}

fn flush(steps: &mut Vec<Item>, joined: &mut Vec<Item>) {
    // What a person wrote beside one step was about that step alone.
    let is_marked = steps.iter().skip(1).any(|step| {
        step.sign_off.is_some() || step.tag.is_some() || matches!(step.status, Status::Skipped(_))
    }) || steps.first().is_some_and(|first| first.signed().is_some());
    if steps.len() < 2 || is_marked || !steps.iter().any(concludes) {
        return joined.append(steps);
    }
    let mut scenario = steps.remove(0);
    scenario
        .former_names
        .push(std::mem::take(&mut scenario.name));
    scenario.short_wording = None;
    for step in steps.drain(..) {
        absorb(&mut scenario, step);
    }
    joined.push(scenario);
}

fn absorb(scenario: &mut Item, step: Item) {
    let hashes = [scenario.wording, step.wording].map(|hash| format!("{hash:x}"));
    scenario.wording = wording_hash(hashes.iter().map(String::as_str));
    scenario.title = format!("{} {}", scenario.title, step.title);
    scenario.last_line = step.last_line;
    scenario.former_names.push(step.name);
    scenario.owned.extend(step.owned);
    scenario.entries.extend(step.entries);
    if let (Body::Sentence(whole), Body::Sentence(part)) = (&mut scenario.body, step.body) {
        whole.details.push(Passage::Prose(part.text));
        whole.details.extend(part.details);
        whole.verify.extend(part.verify);
    }
}
