//! Backlog.md: `- [x] #1 text`, where `#1` numbers the criterion and is no issue.

use super::{Dialect, PLAIN, Place};
use crate::spec::model::{Body, Item};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline
            .comments
            .iter()
            .any(|comment| comment.text == "AC:BEGIN")
            || outline.front_matter.to_lowercase().contains("\nid: task-")
    },
    id,
    ..PLAIN
};

fn id(place: &Place, item: &mut Item) -> Option<String> {
    let (number, rest) = item.title.strip_prefix('#')?.split_once(' ')?;
    let done = place
        .headings
        .last()
        .is_some_and(|heading| heading.to_lowercase().contains("definition of done"));
    let id = format!(
        "{}{}",
        if done { "DOD" } else { "AC" },
        number.parse::<u32>().ok()?
    );
    item.title = rest.to_owned();
    if let Body::Sentence(sentence) = &mut item.body {
        sentence.text.text.clone_from(&item.title);
    }
    Some(id)
}
