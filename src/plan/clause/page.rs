//! A page as a whole: its text, title, address and console.

use super::element;
use super::locator::{place, sees_selector};
use super::predicate::{Nature, predicate, text};
use super::{Clause, Scope, Topic, negate_if, negation};
use crate::plan::model::check::Subject;
use crate::plan::model::page::{ElementFact, Noise, Property};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind};
use crate::spec::Use;

/// "on /app", which names the page that is already being looked at.
pub fn location(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.need("on|at|of|in|from the? page_at?")?;
    if !c.eat("page_load|page|load") {
        c.target()
            .filter(|target| scope.page.as_deref() == Some(target))?;
        c.eat("page");
    }
    Some(Clause {
        topic: scope.topic.clone(),
        ..Clause::of(Use::Action)
    })
}

/// Skips an "on /app" in the middle of a clause.
pub fn skip_location(c: &mut Cursor, scope: &Scope) {
    c.attempt(|c| location(c, scope));
}

const NOISES: &[(&str, Noise)] = &[
    (
        "uncaught|unhandled javascript|js? exceptions|exception|errors|error",
        Noise::Exceptions,
    ),
    ("exceptions", Noise::Exceptions),
    (
        "failed|failing network? requests|request",
        Noise::FailedRequests,
    ),
    ("network errors|failures", Noise::FailedRequests),
    ("errors|error", Noise::Errors),
    ("warnings|warning", Noise::Warnings),
];

/// "No console errors", "the console has no warnings", "no uncaught exceptions or failed requests".
pub fn noise(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    let mut names_console = c.eat("the? browser|devtools? console");
    let kinds = if names_console && c.eat("is clean|quiet") {
        vec![Noise::Errors, Noise::Warnings]
    } else {
        c.eat("the_page|page|it? has|shows|logs|reports|produces|throws|makes|there_are");
        c.need("no|zero|0|without any?")?;
        let list = c.list(|c| {
            c.eat("no");
            names_console |= c.eat("browser? console|javascript|js");
            c.choose(NOISES)
        })?;
        c.eat("are|is? appear|appears|logged|shown|thrown|reported|occur");
        names_console |= c.eat("in|on|to the? browser|devtools? console");
        list.items
    };
    let mut clause = Clause::of(Use::Claim);
    for kind in kinds {
        // "No errors" alone may be about what the page shows.
        if !names_console && matches!(kind, Noise::Errors | Noise::Warnings) {
            return None;
        }
        clause = clause.and(Subject::Noise(kind), Test::Empty);
    }
    Some(clause)
}

/// "The title is "Shop"", "is titled "Shop"".
pub fn title(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !matches!(scope.topic, Some(Topic::Element(_))) && c.eat("has_the_title|has_title|is_titled")
    {
        return Some(Clause::holds(Subject::Title, Test::String(text(c, scope)?)));
    }
    c.need("the|its? page's|page|document|tab? title")?;
    skip_location(c, scope);
    Some(Clause::holds(
        Subject::Title,
        predicate(c, scope, Nature::Text)?,
    ))
}

/// "The URL changes to /orders", "the user lands on /orders", "the URL contains `?page=2`".
pub fn address(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let test = if c.eat("the|its? page's|page|browser|current? url|address") {
        match c.after(
            "is|becomes|changes_to|stays|remains now|still?",
            destination,
        ) {
            Some(test) => test,
            None => c
                .attempt(bare_part)
                .or_else(|| predicate(c, scope, Nature::Text))?,
        }
    } else if c.eat("the? browser|user is_redirected|redirects to") {
        destination(c)?
    } else {
        c.after(
            "the? browser|user|page|app? navigates|goes|lands|is_taken|is_sent to|on|at",
            destination,
        )?
    };
    // Only a test that resolves the address can compare it whole.
    if test.involves(|test| matches!(test, Test::Equals(_) | Test::String(_))) {
        return None;
    }
    Some(Clause::holds(Subject::Address, test))
}

/// "ends with /login", where a route needs no quotes.
fn bare_part(c: &mut Cursor) -> Option<Test> {
    let negated = negation(c);
    let is_end = c.choose(&[("ends|end with|in", true), ("contains|contain", false)])?;
    let route = c
        .token(Kind::Target)
        .filter(|own| !own.contains(['<', '{', ':', '*', '$']))?;
    let test = if is_end {
        Test::EndsWith(route.into())
    } else {
        Test::Contains(route.into())
    };
    Some(negate_if(negated, test))
}

fn destination(c: &mut Cursor) -> Option<Test> {
    let target = c
        .target()
        .filter(|target| !target.contains(['<', '{']) && !target.contains("/:"))?;
    Some(Test::Address(target.into()))
}

/// "shows "Orders" and "Help"", "does not display "Error"".
pub fn shows(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let is_seen = c.eat("the? user|you sees|see");
    let names_page = is_seen || c.eat("the? page|screen");
    skip_location(c, scope);
    c.eat("it");
    let has_other_subject = matches!(
        scope.topic,
        Some(
            Topic::Element(_)
                | Topic::Elements(_)
                | Topic::Unclear
                | Topic::Value(
                    Subject::Title | Subject::Address | Subject::Body | Subject::Storage(..),
                    _
                )
        )
    );
    if has_other_subject && !names_page {
        return None;
    }
    let negated = negation(c);
    let has_verb = is_seen
        || c.eat("shows|show|displays|display|renders|render|says|reads")
        || (names_page || scope.is_called_page) && c.eat("contains|contain|includes|include|has");
    if !has_verb {
        return None;
    }
    let test = negate_if(negated, shown_texts(c, scope, negated)?);
    Some(match place(c) {
        Some(part) => element::unclear(part, ElementFact::Reads(Property::Text, test)),
        None => Clause::holds(Subject::VisibleText, test),
    })
}

/// What follows "shows". The caller negates it, if it is `negated`.
pub fn shown_texts(c: &mut Cursor, scope: &Scope, negated: bool) -> Option<Test> {
    let list = c.list(|c| shown(c, scope, negated))?;
    Some(Test::join(list.items, list.is_choice || negated))
}

fn shown(c: &mut Cursor, scope: &Scope, negated: bool) -> Option<Test> {
    let is_word = c.eat("the words|word");
    // `#total` in backticks is an element.
    if !is_word && !c.eat("the? text|message") && sees_selector(c) {
        return None;
    }
    let is_code = c.sees_kind(Kind::Code);
    let words = text(c, scope)?;
    // An entity in backticks is probably meant of the source, which nobody sees.
    if is_code
        && ["&amp;", "&lt;", "&gt;", "&quot;", "&nbsp;", "&#"]
            .iter()
            .any(|entity| words.contains(entity))
    {
        return None;
    }
    Some(if negated && !is_word {
        Test::Contains(words)
    } else {
        Test::Words(words)
    })
}
