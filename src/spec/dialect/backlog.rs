//! Backlog.md: `- [x] #1 text`, where `#1` numbers the criterion and is no issue.

use super::{Dialect, PLAIN, Place};
use crate::spec::model::{Body, Item, Use};
use crate::spec::outline::Outline;

pub const DIALECT: Dialect = Dialect {
    recognise,
    id,
    ..PLAIN
};

fn recognise(outline: &Outline) -> bool {
    outline
        .comments
        .iter()
        .any(|comment| comment.text.as_str() == "AC:BEGIN")
        || outline.front_matter.to_lowercase().contains("\nid: task-")
}

fn id(place: &Place, item: &mut Item) -> Option<String> {
    let Body::Sentence(sentence) = &mut item.body else {
        return None;
    };
    let whole = sentence.text.clone();
    let (number, rest) = whole.strip_prefix('#')?.split_once(' ')?;
    let number: u32 = number.parse().ok()?;
    sentence.text = whole.part(rest);
    item.title = rest.to_owned();
    item.enter(&whole.before(rest), Use::Name, "ID or tag");
    let heading = place.headings.last().unwrap_or(&"").to_lowercase();
    let prefix = if heading.contains("definition of done") {
        "DOD"
    } else {
        "AC"
    };
    Some(format!("{prefix}{number}"))
}
