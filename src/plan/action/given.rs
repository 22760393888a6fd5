//! A file that a scenario starts with.

use super::{Context, file, input, path};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Action, Assertion, Subject};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::words::Cursor;

/// "A file `a` containing `b`" and "an empty file `a`" are written. "The file `a`" has to exist.
pub fn file(c: &mut Cursor, context: &mut Context) -> Option<Draft> {
    let is_known = c.sees("the");
    c.eat("there is");
    let is_empty = c.eat("an empty");
    let named = path::one(c, context)?;
    let kind = named.kind?;
    if is_known && ends(c) {
        let mut draft = file::draft(named.written, c.quote_from(0), context)?;
        draft.claim(Assertion::Holds(Subject::Entry, Test::Equals(kind.into())));
        return Some(file::closed(draft));
    }
    let text = if is_empty {
        Template::default()
    } else {
        if !c.eat("containing|that_contains the_following?") {
            c.need("with the_following|this|the? content|contents|text")?;
        }
        c.eat(":");
        input::text(c, context)?
    };
    if kind != "file" || !ends(c) {
        return None;
    }
    let path = named.path;
    Some(Draft::closed(
        Action::Write { path, text },
        true,
        c.quote_from(0),
    ))
}

fn ends(c: &mut Cursor) -> bool {
    c.eat(".");
    c.is_done()
}
