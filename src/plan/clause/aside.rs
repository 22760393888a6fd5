//! References to requirements.

use super::{Clause, Scope};
use crate::plan::words::{Cursor, lexicon};
use crate::spec::Use;

/// "(FR-012)", "(see D-3, D-4)", "Depends on UAT-API-001".
pub fn reference(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !c.eat("depends on") {
        c.need("see|per?").filter(|()| scope.in_parenthesis)?;
    }
    c.list(|c| c.word().filter(|word| lexicon::is_id(word)))?;
    Some(Clause::of(Use::Name))
}
