//! What a page keeps in local or session storage.

use super::predicate::{Nature, predicate, text};
use super::{Clause, Scope, Topic, copula, negate_if, negation};
use crate::plan::model::check::Subject;
use crate::plan::model::page::{Store, StorePart};
use crate::plan::model::value::Test;
use crate::plan::words::Cursor;

pub fn store(c: &mut Cursor) -> Option<Store> {
    const STORES: &[(&str, Store)] = &[
        ("the? local_storage|localstorage", Store::Local),
        ("the? session_storage|sessionstorage", Store::Session),
    ];
    c.choose(STORES).or_else(|| c.inside(|c| c.choose(STORES)))
}

/// "Local storage `theme` is "dark"", "session storage has no key `token`".
pub fn storage(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if let Some((store, key)) = c.attempt(|c| entry(c, scope)) {
        if let Some(negated) = c.attempt(|c| copula(c).filter(|_| c.eat("set") && !c.sees("to"))) {
            return Some(has_key(store, key, negated));
        }
        let test = predicate(c, scope, Nature::Either)?;
        return Some(Clause::holds(
            Subject::Storage(store, StorePart::Value(key)),
            test,
        ));
    }
    let store = store(c)?;
    if let Some(negated) = copula(c) {
        c.need("empty")?;
        let test = negate_if(negated, Test::Empty);
        return Some(Clause::holds(
            Subject::Storage(store, StorePart::Text),
            test,
        ));
    }
    let mut negated = negation(c);
    let is_key = c.choose(&[("has|have", true), ("contains|contain", false)])?;
    negated ^= c.eat("no");
    // What it "has no" may be a value too.
    let is_key = c.eat("the|a? key") || is_key && !negated;
    let words = text(c, scope)?;
    if is_key {
        return Some(has_key(store, words, negated));
    }
    let test = negate_if(negated, Test::Contains(words));
    Some(Clause::holds(
        Subject::Storage(store, StorePart::Text),
        test,
    ))
}

/// "local storage `theme`", "`theme` in local storage".
fn entry(c: &mut Cursor, scope: &Scope) -> Option<(Store, String)> {
    if let Some(store) = store(c) {
        c.eat("key|item|entry");
        return Some((store, text(c, scope)?));
    }
    c.eat("the? key?");
    let key = text(c, scope)?;
    c.eat("key|item|entry");
    Some((c.after("in", store)?, key))
}

fn has_key(store: Store, key: String, negated: bool) -> Clause {
    let test = negate_if(negated, Test::Line(key));
    Clause {
        topic: Some(Topic::Elsewhere),
        ..Clause::holds(Subject::Storage(store, StorePart::Keys), test)
    }
}
