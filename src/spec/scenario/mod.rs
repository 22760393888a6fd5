//! Items that are not one trial each: the steps of a scenario are joined, and a Gherkin fence or a
//! table of examples is taken apart.
//!
//! This comes after the items have their names, so that no other item's name depends on it.

pub mod background;
mod bullets;
mod examples;
mod gherkin;
pub mod keyword;

use super::model::{Document, Item};
use super::outline::Outline;
use super::{name, status};

pub fn regroup(outline: &Outline, module: &str, document: &mut Document) {
    let items = std::mem::take(&mut document.items);
    let items = bullets::join(items, outline);
    let mut items = gherkin::split(items, document);
    background::apply(&mut items, outline);
    let mut items = examples::split(items, outline, &mut document.leads);
    if items.iter().any(|item| !item.former_names.is_empty()) {
        items.sort_by_key(|item| item.line);
        name::assign_anew(module, &mut items);
        status::attach_sign_offs(outline, &mut items);
    }
    document.items = items;
}

/// One of the trials that `whole` gives. It shares no box or status line with the others, since
/// none of them alone may tick that.
fn part_of(whole: &Item, line: usize, last_line: usize) -> Item {
    let sign_off = whole.signed().or(whole.rejection()).cloned();
    let mut former_names = whole.former_names.clone();
    former_names.extend(Some(whole.name.clone()).filter(|name| !name.is_empty()));
    Item {
        name: String::new(),
        former_names,
        is_part: true,
        line,
        last_line,
        anchor: line,
        has_checkbox: false,
        status_lines: Vec::new(),
        // What a person said of the whole holds of each part.
        short_wording: sign_off.as_ref().map(|signed| signed.wording),
        sign_off,
        ..whole.clone()
    }
}
