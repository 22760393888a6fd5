//! The members of a list, table, column, menu or dropdown, and the order of things on a page.

use super::element::{clause, unclear};
use super::list::direction;
use super::locator::{locator, noun, place};
use super::predicate::text;
use super::{Clause, Scope, Topic, affirmation, copula, negation};
use crate::plan::model::check::Assertion;
use crate::plan::model::locator::{Key, Kind, Locator};
use crate::plan::model::page::{ElementFact, Listing};
use crate::plan::model::reason::Guess;
use crate::plan::words::Cursor;

const IN_ORDER: &str = ",? in that|this? order";

/// What follows a dropdown, a list or the like: "has the options "S" and "M"", "is sorted A to Z".
pub fn of_holder(c: &mut Cursor, scope: &Scope, holder: &Locator) -> Option<Clause> {
    let own = holder.kind.and_then(Kind::member);
    if own == Some(Kind::Row) {
        if let Some(clause) = c.attempt(|c| sorted_by_column(c, scope, holder)) {
            return Some(clause);
        }
    } else if let Some(listing) = c.attempt(sorted) {
        return Some(clause(holder.clone(), ElementFact::Lists(own?, listing)));
    }
    let mut negated = negation(c);
    // In a row, a column is one cell.
    let is_in_a_row = holder
        .within
        .as_ref()
        .is_some_and(|own| own.kind == Some(Kind::Row));
    let is_reading = holder.kind == Some(Kind::Column) && !is_in_a_row && c.eat("reads|read");
    let is_having = c.eat("has|have");
    let is_offer = c.eat("offers|offer")
        || own == Some(Kind::Option) && c.eat("contains|contain|includes|include|lists");
    if !(is_reading || is_having || is_offer) {
        c.need("lists|contains|contain|includes|include|shows|show")?;
    }
    let is_whole = is_reading || c.eat("exactly|only|just");
    negated ^= c.eat("no");
    c.eat("the|a|an");
    let (kind, is_plural) = match c.attempt(|c| member(c, own)) {
        Some(named) => named,
        None if is_reading || is_offer || is_whole => (own?, false),
        None => return None,
    };
    let list = c.after(":?", |c| c.list(|c| text(c, scope)))?;
    let is_ordered = c.eat(IN_ORDER) || is_reading;
    let fact = |listing| ElementFact::Lists(kind, listing);
    if negated {
        let is_plain = !is_whole && !is_ordered;
        return is_plain.then(|| clause(holder.clone(), fact(Listing::Lacks(list.items))));
    }
    let names = list.all()?;
    let members = |is_whole| {
        fact(Listing::Members {
            names: names.clone(),
            is_whole,
            is_ordered,
        })
    };
    let mut clause = clause(holder.clone(), members(is_whole));
    if is_having && is_plural && !is_whole {
        let all = Assertion::Element(holder.clone(), members(true));
        clause.guessed = Some((all, Guess::OtherMembers));
    }
    Some(clause)
}

/// The noun for members, and whether it is a plural.
fn member(c: &mut Cursor, own: Option<Kind>) -> Option<(Kind, bool)> {
    let named = noun(c)?;
    let kind = match named.locator.kind? {
        Kind::ListItem => own.unwrap_or(Kind::ListItem),
        Kind::Column => Kind::ColumnHeader,
        kind @ (Kind::Option | Kind::Row | Kind::Cell | Kind::ColumnHeader | Kind::MenuItem) => {
            kind
        }
        kind if named.is_plural => kind,
        _ => return None,
    };
    Some((kind, named.is_plural))
}

/// What follows "the items of the list" in "… are "a" and "b", in that order".
pub fn of_members(c: &mut Cursor, scope: &Scope, members: &Locator) -> Option<Clause> {
    if members.key != Key::None || members.beside.is_some() {
        return None;
    }
    let holder = match &members.within {
        Some(holder) => (**holder).clone(),
        None => Locator::of(Kind::Page),
    };
    let kind = match members.kind? {
        Kind::Column => Kind::ColumnHeader,
        Kind::ListItem => holder.kind.and_then(Kind::member)?,
        kind => kind,
    };
    if kind != Kind::Row
        && let Some(listing) = c.attempt(sorted)
    {
        return Some(unclear(holder, ElementFact::Lists(kind, listing)));
    }
    affirmation(c)?;
    c.need("are|be exactly? :?")?;
    let listing = Listing::Members {
        names: c.list(|c| text(c, scope))?.all()?,
        is_whole: true,
        is_ordered: c.eat(IN_ORDER),
    };
    Some(unclear(holder, ElementFact::Lists(kind, listing)))
}

/// What follows "the table" in "… is sorted by "Price" in descending order".
fn sorted_by_column(c: &mut Cursor, scope: &Scope, table: &Locator) -> Option<Clause> {
    copula(c).filter(|negated| !negated)?;
    let name = c.after("sorted|ordered by the?", |c| text(c, scope))?;
    c.eat("column");
    let column = Locator {
        key: Key::Name(name),
        ..Locator::of(Kind::Column)
    };
    let fact = ElementFact::Lists(Kind::Cell, sorting(c)?);
    Some(Clause {
        topic: Some(Topic::Element(table.clone())),
        ..clause(column.within(table.clone()), fact)
    })
}

fn sorted(c: &mut Cursor) -> Option<Listing> {
    copula(c).filter(|negated| !negated)?;
    c.eat("sorted|ordered");
    sorting(c)
}

fn sorting(c: &mut Cursor) -> Option<Listing> {
    let descending = if c.eat("alphabetically|in_alphabetical_order") {
        false
    } else if c.finds(c.sentence_end(), "oldest|earliest|newest|latest") {
        // The age of a thing is not in its text.
        return None;
    } else {
        direction(c)?
    };
    Some(Listing::Sorted { descending })
}

/// ""Bolt" comes before "Nut"", "the list shows "a", "b" and "c" in that order".
pub fn order(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if let Some(texts) = c.attempt(|c| pair(c, scope)) {
        let holder = place(c).unwrap_or(Locator::of(Kind::Page));
        return Some(unclear(holder, ElementFact::Order(texts)));
    }
    let holder = match (c.eat("the? page"), &scope.topic) {
        (true, _) => Locator::of(Kind::Page),
        (false, topic) => match (locator(c), topic) {
            (Some(named), _) => named,
            (None, Some(Topic::Element(earlier))) => earlier.clone(),
            (None, None) => Locator::of(Kind::Page),
            _ => return None,
        },
    };
    affirmation(c)?;
    c.need("shows|show|displays|display|lists")?;
    let first = text(c, scope)?;
    let mut texts = vec![first];
    if c.eat("before") {
        texts.push(text(c, scope)?);
    } else {
        while let Some(next) = c.after(",_and|,|and", |c| text(c, scope)) {
            texts.push(next);
        }
        c.need(IN_ORDER)?;
    }
    (texts.len() > 1).then(|| clause(holder, ElementFact::Order(texts)))
}

fn pair(c: &mut Cursor, scope: &Scope) -> Option<Vec<String>> {
    let one = text(c, scope)?;
    affirmation(c)?;
    c.need("comes|come|is_listed|be_listed|is_shown|be_shown")?;
    let is_before = c.choose(&[("before", true), ("after", false)])?;
    let other = text(c, scope)?;
    Some(if is_before {
        vec![one, other]
    } else {
        vec![other, one]
    })
}
