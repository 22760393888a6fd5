//! Among criteria, each paragraph or bullet is an item. Those that a pair has read are its parts.

use crate::spec::model::{Body, Item};
use crate::spec::status::Status;

/// The items are named by now, so that a part's name goes on selecting its pair.
pub fn join(items: Vec<Item>) -> Vec<Item> {
    let mut joined: Vec<Item> = Vec::with_capacity(items.len());
    for item in items {
        match joined.last_mut() {
            Some(pair) if is_part_of(&item, pair) => absorb(pair, item),
            _ => joined.push(item),
        }
    }
    joined
}

fn is_part_of(part: &Item, whole: &Item) -> bool {
    let Body::Pair(pair) = &whole.body else {
        return false;
    };
    // What a person wrote beside one part was about that part alone.
    let is_marked = part.has_checkbox
        || part.id.is_some()
        || part.tag.is_some()
        || matches!(part.status, Status::Skipped(_))
        || part.signed().or(part.rejection()).is_some()
        || whole
            .signed()
            .is_some_and(|own| own.wording != whole.wording);
    matches!(part.body, Body::Sentence(_)) && part.last_line <= pair.last_line && !is_marked
}

fn absorb(pair: &mut Item, part: Item) {
    pair.former_names.push(part.name);
    pair.last_line = pair.last_line.max(part.last_line);
    pair.sign_off = pair.sign_off.take().or(part.sign_off);
}
