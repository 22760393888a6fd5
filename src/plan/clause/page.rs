//! A page as a whole: its text, title, address and console.

use super::predicate::{Nature, predicate, text};
use super::{Clause, Scope, Topic, negate_if, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::page::Noise;
use crate::plan::model::value::Test;
use crate::plan::token::Kind;

/// "on /app", which names the page that is already being looked at.
pub fn location(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.need("on|at|of|in|from the? page_at?")?;
    if !c.eat("page_load|page|load") {
        c.target()
            .filter(|target| scope.page.as_ref().is_some_and(|(page, _)| page == target))?;
        c.eat("page");
    }
    Some(Clause {
        topic: scope.topic.clone(),
        ..Clause::default()
    })
}

/// Skips a "on /app" in the middle of a clause.
pub fn skip_location(c: &mut Cursor, scope: &Scope) {
    c.attempt(|c| location(c, scope));
}

/// "No console errors", "the console has no warnings", "no uncaught exceptions or failed requests".
pub fn noise(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    let mut console = c.eat("the? browser|devtools? console");
    if console && c.eat("is clean|empty|quiet") {
        return Some(
            Clause::holds(Subject::Noise(Noise::Errors), Test::Empty)
                .and(Subject::Noise(Noise::Warnings), Test::Empty),
        );
    }
    c.eat("the_page|page|it? has|shows|logs|reports|produces|throws|makes|there_are");
    c.need("no|zero|0|without any?")?;
    let (kinds, _) = c.list(|c| {
        c.eat("no");
        console |= c.eat("browser? console|javascript|js");
        c.choose(&[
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
        ])
    })?;
    c.eat("are|is? appear|appears|logged|shown|thrown|reported|occur");
    console |= c.eat("in|on|to the? browser|devtools? console");
    // "No errors" alone may be about what the page shows.
    (console
        || !kinds
            .iter()
            .any(|kind| matches!(kind, Noise::Errors | Noise::Warnings)))
    .then_some(())?;
    Some(kinds.into_iter().fold(Clause::default(), |clause, kind| {
        clause.and(Subject::Noise(kind), Test::Empty)
    }))
}

/// "The title is "Shop"", "the URL changes to /orders".
pub fn title_or_address(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if c.eat("has the? title") || c.eat("is titled") {
        return Some(Clause::holds(Subject::Title, Test::String(text(c, scope)?)));
    }
    if c.eat("the|its? page's|page|document|tab? title") {
        skip_location(c, scope);
        return Some(Clause::holds(
            Subject::Title,
            predicate(c, scope, Nature::Text)?,
        ));
    }
    let named = c.eat("the|its? page's|page|browser|current? url|address");
    let moves = match named {
        true => {
            c.sees("is|becomes|changes|stays|remains")
                && c.eat("is|becomes|changes_to|stays|remains now|still?")
        }
        false => {
            c.eat("the? browser|user|page|app? navigates|goes|lands|is_taken|is_sent to|on|at")
                || c.eat("the? browser|user is_redirected|redirects to")
        }
    };
    let test = if moves {
        Test::Address(
            c.target()
                .filter(|target| !target.contains(['<', '{']) && !target.contains("/:"))?
                .into(),
        )
    } else {
        predicate(c, scope, Nature::Text).filter(|_| named)?
    };
    // Only a test that resolves the address can compare it whole.
    let whole = test.involves(&mut |test| matches!(test, Test::Equals(_) | Test::String(_)));
    (!whole).then(|| Clause::holds(Subject::Address, test))
}

/// "shows "Orders" and "Help"", "does not display "Error"".
pub fn shows(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let sees = c.eat("the? user|you sees|see");
    let named = sees || c.eat("the? page|screen");
    skip_location(c, scope);
    (named
        || !matches!(
            scope.topic,
            Some(
                Topic::Element(_)
                    | Topic::Value(Subject::Title | Subject::Address | Subject::Body, _)
            )
        ))
    .then_some(())?;
    let negated = negation(c);
    let called_page = named
        || scope
            .page
            .as_ref()
            .is_some_and(|(_, called_page)| *called_page);
    (sees
        || c.eat("shows|show|displays|display|renders|render|says|reads")
        || called_page && c.eat("contains|contain|includes|include|has"))
    .then_some(())?;
    let (words, alternatives) = c.list(|c| {
        let announced = c.eat("the? text|message|words|word");
        // `#total` in backticks is an element.
        let selector = c.peek().is_some_and(|token| {
            token.kind == Kind::Code && super::element::is_selector(&token.text)
        });
        text(c, scope).filter(|_| announced || !selector)
    })?;
    let tests = words
        .into_iter()
        .map(if negated { Test::Contains } else { Test::Words })
        .collect();
    Some(Clause::holds(
        Subject::VisibleText,
        negate_if(negated, Test::join(tests, alternatives || negated)),
    ))
}
