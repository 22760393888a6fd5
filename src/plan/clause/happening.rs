//! What a page does besides showing things: requests, downloads and new tabs.

use super::bound::{AT_LEAST_ONE, amount};
use super::json::{self, Fit};
use super::predicate::{Nature, predicate, text};
use super::status::code_word;
use super::{Clause, Scope, Topic, copula, negation};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::page::{Event, Happening};
use crate::plan::model::value::{Path, Test};
use crate::plan::words::{Cursor, lexicon};
use crate::spec::Use;

fn clause(event: Event, count: Test) -> Clause {
    Clause {
        assertions: vec![Assertion::Happening(Happening { event, count })],
        topic: Some(Topic::Elsewhere),
        ..Clause::of(Use::Claim)
    }
}

/// "a", "no" or "exactly 2", which a negated verb turns into none.
fn how_many(stated: Option<Test>, negated: bool) -> Option<Test> {
    match (stated, negated) {
        (Some(_), true) => None,
        (None, true) => Some(Test::is(0)),
        (stated, false) => Some(stated.unwrap_or(AT_LEAST_ONE)),
    }
}

fn article_or_amount(c: &mut Cursor) -> Option<Test> {
    let stated = amount(c);
    if stated.is_none() {
        c.eat("a|an|the|any");
    }
    stated
}

/// An address with no part that stands for something else.
fn address(c: &mut Cursor) -> Option<String> {
    let written = c.target()?;
    let is_pattern = written.contains(['<', '{', '*', '…']) || written.contains("/:");
    (!is_pattern).then(|| written.to_owned())
}

/// "A new tab opens at /help", "/help opens in a new tab", "no new tab opens".
pub fn new_tab(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    if let Some(address) = c.attempt(|c| address(c).filter(|_| c.eat("opens in a new tab"))) {
        return Some(opened(Some(address), AT_LEAST_ONE));
    }
    let stated = c.choose(&[("no", Some(Test::is(0))), ("a", None)])?;
    c.need("new browser? tab|window")?;
    let negated = match copula(c) {
        Some(negated) => negated,
        None => negation(c),
    };
    c.need("opens|opened|open")?;
    let address = c.after("at|on|with|to", address);
    Some(opened(address, how_many(stated, negated)?))
}

/// The words after it are about the tab that is then in front.
fn opened(address: Option<String>, count: Test) -> Clause {
    of_the_page(clause(Event::NewTab { address }, count))
}

/// Lets "and shows…" follow.
fn of_the_page(clause: Clause) -> Clause {
    Clause {
        topic: Some(Topic::Value(Subject::VisibleText, Path::new())),
        ..clause
    }
}

/// "A file named `a.csv` is downloaded and contains "id"", "the downloaded file contains "id"".
pub fn download(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if c.eat("the downloaded file") {
        let content = Some(predicate(c, scope, Nature::Text)?);
        return Some(clause(
            Event::Download {
                name: None,
                content,
            },
            Test::is(1),
        ));
    }
    let stated = c.choose(&[("nothing", Test::is(0))]);
    let is_bare = stated.is_some();
    let stated = stated.or_else(|| article_or_amount(c));
    let is_file = is_bare || c.eat("file|files named|called?");
    let name = text(c, scope);
    if !is_file && name.is_none() {
        return None;
    }
    let negated = copula(c)?;
    c.need("downloaded")?;
    let count = how_many(stated, negated)?;
    let mut content = None;
    if count == AT_LEAST_ONE {
        content = c.after(",? and it?", |c| predicate(c, scope, Nature::Text));
    }
    Some(clause(Event::Download { name, content }, count))
}

fn method(c: &mut Cursor) -> Option<String> {
    let word = c.word().or_else(|| c.code())?;
    lexicon::METHODS.contains(&word).then(|| word.to_owned())
}

/// The method and the address, as far as they are stated.
fn request_line(c: &mut Cursor) -> Option<(Option<String>, Option<String>)> {
    let line = |c: &mut Cursor| Some((Some(method(c)?), Some(address(c)?)));
    if let Some(line) = c.inside(line).or_else(|| c.attempt(line)) {
        c.eat("request|requests");
        return Some(line);
    }
    let method = c.attempt(method);
    c.need("network? request|requests")?;
    Some((method, c.after("to|for", address)))
}

/// "A POST request is sent to /api/orders with `{"n": 2}` and returns 201", "no request is made".
pub fn request(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.is_called_page {
        return None;
    }
    let active = c.attempt(|c| {
        c.eat("the? page|browser");
        let negated = negation(c);
        c.need("sends|send|makes|make").map(|()| negated)
    });
    // "I send POST /x" reaches here as an order, which no page carries out.
    if active.is_some() && c.position() == 1 && c.follows("send|make") {
        return None;
    }
    let stated = article_or_amount(c);
    let (method, mut to) = request_line(c)?;
    let negated = match active {
        Some(negated) => negated,
        None => copula(c).filter(|_| c.eat("sent|made"))?,
    };
    to = to.or_else(|| c.after("to", address));
    let count = how_many(stated, negated)?;
    let (mut body, mut status) = (None, None);
    // A denial of so much would hold for any small difference.
    if count == AT_LEAST_ONE {
        body = c.attempt(|c| request_body(c, scope));
        status = c.after(",? and it? returns|gets|answers status|http?", |c| {
            code_word(c.name()?)
        });
    }
    let event = Event::Request {
        method,
        address: to,
        body,
        status,
    };
    let clause = clause(event, count);
    Some(match active {
        Some(_) => of_the_page(clause),
        None => clause,
    })
}

fn request_body(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    if c.eat("with a body containing") {
        return text(c, scope).map(Test::Contains);
    }
    c.need("with the? json? body?")?;
    json::pattern(&c.literal()?.text, scope, Fit::Whole)
}
