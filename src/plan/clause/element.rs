//! What can be said of the elements of a page: how many there are, and their state.

use super::bound::amount;
use super::locator::{Named, STATES, locator, named, place};
use super::page::skip_location;
use super::predicate::{Nature, has_placeholder, predicate};
use super::property::{content, property, reads};
use super::{Clause, Scope, Topic, copula, listing, negate_if, negation};
use crate::plan::model::check::Assertion;
use crate::plan::model::locator::{Key, Kind, Locator};
use crate::plan::model::page::{ElementFact, Property, State};
use crate::plan::model::value::Test;
use crate::plan::words::Cursor;
use crate::spec::Use;

const FOCUS_IS_ON: &str = "the? focus is_on|is_in|moves_to|returns_to|stays_on|stays_in";

pub fn clause(target: Locator, fact: ElementFact) -> Clause {
    Clause {
        assertions: vec![Assertion::Element(target.clone(), fact)],
        topic: Some(Topic::Element(target)),
        ..Clause::of(Use::Claim)
    }
}

/// A clause after which "it" may be the element or the page.
pub fn unclear(target: Locator, fact: ElementFact) -> Clause {
    Clause {
        topic: Some(Topic::Unclear),
        ..clause(target, fact)
    }
}

/// "The list" and "the `id` column" may as well be in JSON, unless the address was called a page.
/// A name with a blank in it is on no page.
fn is_on_a_page(target: &Locator, scope: &Scope) -> bool {
    let mut names = target.parts().into_iter().filter_map(Locator::words);
    if names.any(|name| has_placeholder(name.trim_end_matches('…'), scope)) {
        return false;
    }
    let is_data = matches!(
        target.kind,
        Some(Kind::List | Kind::Table | Kind::Row | Kind::Column | Kind::Section | Kind::Header)
    );
    scope.is_called_page || !is_data
}

/// "Wait for the dialog", "wait for "Saving" to disappear", "wait until…", "observe "Saved"".
/// Every claim about a page waits anyway.
pub fn awaited(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if c.eat("wait until") {
        return (!c.at_boundary()).then(|| Clause {
            waits: true,
            ..Clause::of(Use::Joint)
        });
    }
    let is_waiting = c.choose(&[("wait for", true), ("observe|look_at", false)])?;
    let target = locator(c).filter(|target| is_on_a_page(target, scope))?;
    let mut clause = if is_waiting && c.eat("to") {
        Some(Clause::of(Use::Claim)).filter(|_| !c.at_boundary())?
    } else {
        c.need_boundary()?;
        let some = Locator {
            is_any: true,
            ..target.clone()
        };
        clause(some, ElementFact::Visible(true))
    };
    clause.waits = is_waiting;
    clause.topic = Some(Topic::Element(target));
    Some(clause)
}

/// How many there are of something, as far as the words go that name it.
struct Counted {
    target: Locator,
    test: Option<Test>,
    is_seen: bool,
}

impl Counted {
    fn read(c: &mut Cursor) -> Option<Self> {
        let test = amount(c);
        let is_seen = c.eat("visible");
        // A page cannot tell whether it has them all.
        if c.sees("every|each|all") {
            return None;
        }
        let Named { locator, is_plural } = named(c, test.is_some())?;
        // "Shows the rows" does not say which.
        if test.is_none() && (locator.is_text() || is_plural && locator.key == Key::None) {
            return None;
        }
        let target = Locator {
            is_any: locator.is_any || is_plural && test.is_none(),
            ..locator
        };
        Some(Self {
            target,
            test,
            is_seen,
        })
    }

    fn fact(&self, negated: bool) -> ElementFact {
        let is_css = self.target.is_css();
        match self.test.clone() {
            Some(test) => ElementFact::Count {
                test: negate_if(negated, test),
                // A closed dropdown has its options all the same.
                visible: self.is_seen || !is_css && self.target.kind != Some(Kind::Option),
            },
            None if self.is_seen || !negated && !is_css => ElementFact::Visible(!negated),
            None => ElementFact::Present(!negated),
        }
    }
}

/// "has 3 `li` elements", "shows a "Save" button", "there are no `.error` elements".
pub fn count(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let is_joined = c.follows("and|,|with|but");
    let names_page = c.eat("the? page");
    let negated = negation(c);
    let is_seen = c.eat("shows|show|displays|display|renders|lists");
    let has_verb = is_seen || c.eat("has|have|contains|contain");
    // After an element, such a verb is about that element.
    let has_other_subject = matches!(
        scope.topic,
        Some(Topic::Element(_) | Topic::Elements(_) | Topic::Unclear)
    );
    if has_verb && !names_page && has_other_subject {
        return None;
    }
    let has_verb = has_verb || c.eat("there_are|there_is");
    let mut counted = Counted::read(c).filter(|counted| is_on_a_page(&counted.target, scope))?;
    // The "items" of a page may be cards, rows or its navigation.
    if c.follows("items|item") && !c.moved_to(c.position() - 1).follows("list|menu") {
        return None;
    }
    let said_seen = c.eat("is|are? visible|shown|displayed|appear|appears");
    if !has_verb {
        // In "the dialog has a button and 2 links", they are the dialog's.
        let is_whole = said_seen
            || c.eat("is|are? present|exist|exists")
            || (c.at_boundary() || c.sees("on")) && !(has_other_subject && is_joined);
        if counted.test.is_none() || !is_whole {
            return None;
        }
    }
    counted.is_seen |= is_seen || said_seen;
    add_place(c, &mut counted.target);
    let fact = counted.fact(negated);
    Some(Clause {
        topic: None,
        ..clause(counted.target, fact)
    })
}

/// The end of ""Saved" is shown in the dialog".
fn add_place(c: &mut Cursor, target: &mut Locator) {
    if target.within.is_none() {
        target.within = place(c).map(Box::new);
    }
}

/// "`#save` is disabled", "the "Name" field has the value "Ada"", "the table has 2 rows".
pub fn fact(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if c.eat(FOCUS_IS_ON) {
        let target = locator(c).filter(|own| is_on_a_page(own, scope))?;
        return Some(clause(target, ElementFact::Is(State::Focused, true)));
    }
    let owned = c.after("the", |c| property(c).filter(|_| c.eat("of")));
    let subject = named(c, false);
    let is_continued = subject.is_none();
    let (mut target, is_plural) = match (subject, &scope.topic) {
        (Some(named), _) => (named.locator, named.is_plural),
        (None, Some(Topic::Element(target))) => (target.clone(), false),
        (None, Some(Topic::Elements(target))) => (target.clone(), true),
        _ => return None,
    };
    if !is_on_a_page(&target, scope) {
        return None;
    }
    if is_continued {
        c.eat("it");
    }
    skip_location(c, scope);
    if owned.is_none()
        && let Some(clause) = c.attempt(|c| whole(c, scope, &target, is_plural))
    {
        return Some(clause);
    }
    let fact = match owned {
        Some(property) => reads(property, predicate(c, scope, Nature::Text)?)?,
        None => c
            .attempt(|c| state(c, &target, is_continued))
            .or_else(|| content(c, scope))?,
    };
    if !is_continued {
        add_place(c, &mut target);
    }
    // What is said next of "a row" could hold of another.
    if target.is_any && !matches!(fact, ElementFact::Visible(_) | ElementFact::Present(_)) {
        return Some(unclear(target, fact));
    }
    if !is_plural {
        return Some(clause(target, fact));
    }
    Some(Clause {
        topic: Some(Topic::Elements(target.clone())),
        ..clause(target, ElementFact::Every(Box::new(fact)))
    })
}

/// A claim about what lies in an element, or about several as one list.
fn whole(c: &mut Cursor, scope: &Scope, target: &Locator, is_plural: bool) -> Option<Clause> {
    if is_plural {
        return listing::of_members(c, scope, target);
    }
    c.attempt(|c| listing::of_holder(c, scope, target))
        .or_else(|| descendants(c, scope, target))
}

/// What follows "the table" in "the table has 3 rows" or "the table shows a "Remove" button".
fn descendants(c: &mut Cursor, scope: &Scope, parent: &Locator) -> Option<Clause> {
    let (mut counted, negated) = if let Some(member) = parent.kind.and_then(Kind::member)
        && matches!(member, Kind::Row | Kind::ListItem)
        && let Some(negated) = c.attempt(|c| copula(c).filter(|_| c.eat("empty")))
    {
        let counted = Counted {
            target: Locator::of(member),
            test: Some(Test::is(0)),
            is_seen: true,
        };
        (counted, negated)
    } else {
        let negated = negation(c);
        let is_seen = c.eat("shows|show|displays|display|lists");
        if !is_seen {
            c.need("has|have|contains|contain")?;
        }
        let mut counted = Counted::read(c)?;
        counted.is_seen |= is_seen;
        (counted, negated)
    };
    let is_placed = counted.target.within.is_some() || parent.is_any || parent.is_text();
    if is_placed || !is_on_a_page(&counted.target, scope) {
        return None;
    }
    // The "items" of a menu or a table are its own kind of member.
    if c.follows("items|item") && counted.target.kind == Some(Kind::ListItem) {
        counted.target.kind = parent.kind.and_then(Kind::member).or(counted.target.kind);
    }
    let fact = counted.fact(negated);
    Some(Clause {
        topic: Some(Topic::Element(parent.clone())),
        ..clause(counted.target.within(parent.clone()), fact)
    })
}

fn state(c: &mut Cursor, target: &Locator, is_continued: bool) -> Option<ElementFact> {
    let negated = match copula(c) {
        Some(negated) => negated,
        None if is_continued
            && !c.sees(
                "does|has|have|appears|appear|disappears|disappear|exists|exist|opens|closes|close",
            ) =>
        {
            c.eat("not")
        }
        None => return happens(c, target),
    };
    if let Some((state, holds)) = c.choose(STATES) {
        return Some(ElementFact::Is(state, holds != negated));
    }
    if target.kind == Some(Kind::Switch) && c.eat("on") {
        return Some(ElementFact::Is(State::Checked, !negated));
    }
    if let Some(is_open) = c.choose(&[("open", true), ("closed", false)]) {
        return opened(target, is_open != negated);
    }
    c.choose(&[
        ("visible|shown|displayed", ElementFact::Visible(!negated)),
        ("hidden|invisible", ElementFact::Visible(negated)),
        (
            "present_in_the_dom|present|in_the_dom",
            ElementFact::Present(!negated),
        ),
        (
            "absent|gone|removed from_the_dom?",
            ElementFact::Present(negated),
        ),
        (
            "empty",
            ElementFact::Reads(Property::Value, negate_if(negated, Test::Empty)),
        ),
    ])
}

/// What it is for this kind of element to be open.
fn opened(target: &Locator, is_open: bool) -> Option<ElementFact> {
    match target.kind? {
        Kind::Dialog | Kind::Menu => Some(ElementFact::Visible(is_open)),
        Kind::Dropdown => Some(ElementFact::Is(State::Expanded, is_open)),
        _ => None,
    }
}

/// A state that a verb of its own tells.
fn happens(c: &mut Cursor, target: &Locator) -> Option<ElementFact> {
    let holds = !negation(c);
    if let Some(is_open) = c.choose(&[("opens|open", true), ("closes|close", false)]) {
        // What "does not close" was open, and what "does not open" was not.
        return opened(target, is_open == holds);
    }
    c.choose(&[
        ("exists|exist in_the_dom?", ElementFact::Present(holds)),
        ("appears|appear in the dom", ElementFact::Present(holds)),
        ("appears|appear", ElementFact::Visible(holds)),
        ("disappears|disappear", ElementFact::Visible(!holds)),
        (
            "has|have the? focus",
            ElementFact::Is(State::Focused, holds),
        ),
    ])
}
