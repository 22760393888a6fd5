//! A JSON file that is named before, within or after a clause about its fields.

use super::{Context, file, path};
use crate::plan::clause::{self, Clause};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::value::{Test, Type};
use crate::plan::words::{Cursor, Kind};

/// "In `a.json`, `port` is 80", "`port` in `a.json` is 80", "`port` is 80 in `a.json`".
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    // Elsewhere "in" goes on with the words before it.
    if c.position() > 0 && !c.follows(".|;|,|and|but|then|(|—") {
        return None;
    }
    let start = c.position();
    let mut draft = match c.attempt(|c| named_first(c, context)) {
        Some(draft) => draft,
        None => named_later(c, context)?,
    };
    for claim in &mut draft.claims {
        claim.quote = c.quote_from(start);
    }
    Some(vec![draft])
}

fn place(c: &mut Cursor, context: &mut Context) -> Option<Draft> {
    let start = c.position();
    c.need("in|of")?;
    let is_announced = c.eat("the json");
    let named = path::one(c, context)?;
    if !is_announced && !file::is_json(named.written) {
        return None;
    }
    let mut draft = file::draft(named.written, c.quote_from(start), context)?;
    draft.scope.is_json = true;
    Some(draft)
}

fn named_first(c: &mut Cursor, context: &mut Context) -> Option<Draft> {
    if !c.sees("in") {
        return None;
    }
    let mut draft = place(c, context)?;
    c.eat(",|:");
    // The bullets below say the rest. Under another action they would be about that one.
    if c.is_done() && c.follows(":") && context.current().is_none() {
        draft.claim(Assertion::Holds(Subject::Json, Test::Type(Type::Json)));
    }
    Some(draft)
}

fn named_later(c: &mut Cursor, context: &mut Context) -> Option<Draft> {
    let start = c.position();
    if !c.sees_kind(Kind::Code) && !c.sees("the") {
        return None;
    }
    let (mut after, ()) = c.find_in_sentence(|c| {
        c.need("in")
            .or_else(|| c.need("of").filter(|()| c.sees_kind(Kind::Code)))
    })?;
    let before = start..after.position();
    let mut draft = place(&mut after, context)?;
    let clause = if after.at_boundary() {
        clause::read(c, &draft.scope).filter(|_| c.position() == before.end)?
    } else {
        after.resuming(before, |c| clause::read(c, &draft.scope))?
    };
    if !is_about_fields(&clause) || !after.at_boundary() {
        return None;
    }
    *c = after;
    for assertion in clause.assertions {
        draft.claim(assertion);
    }
    draft.scope.topic = clause.topic;
    Some(draft)
}

/// "`a` is present in `b.json`" may be about any text in the file.
fn is_about_fields(clause: &Clause) -> bool {
    match &clause.assertions[..] {
        [Assertion::Holds(Subject::Json, Test::At(_, test))] => **test != Test::Type(Type::Json),
        _ => false,
    }
}
