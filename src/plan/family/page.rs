//! Pages: named first ("/app shows…"), named later ("… on /app"), or given as `route=` and `selector=`.

use super::request::address;
use crate::plan::clause::status::SUCCESS;
use crate::plan::clause::{self, Medium};
use crate::plan::cursor::Cursor;
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::page::{ElementFact, Locator, Noise, Property};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::reader::{Mode, Reader};
use crate::plan::token::Kind;
use crate::spec::Text;

fn draft((written, url): (String, Template), called_page: bool, quote: Text) -> Draft {
    let mut draft = Draft::new(Target::Page(url), Medium::Page, quote);
    draft.scope.page = Some((written, called_page));
    draft
}

/// "/old", "The page at /app", "Dashboard page loads at /app", "On /app,".
pub fn named_first(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let visited = c.eat("on|at|visiting|opening|navigating_to|visit|navigate_to");
    c.eat("the");
    // Up to two words may name the page.
    let name = |c: &mut Cursor| {
        for _ in 0..2 {
            c.attempt(|c| {
                (!c.sees("page|dashboard|no|not|only|every|each|never")).then(|| c.word())?
            });
        }
        c.need("page|dashboard_page|dashboard")
    };
    let mut called_page = c.attempt(name).is_some();
    let loads = c.eat("loads successfully? at|on") || c.eat("is accessible|reachable|available at");
    (!loads || called_page).then_some(())?;
    c.eat(if called_page {
        "at?"
    } else {
        "api_endpoint|api_route|endpoint|route|url|requesting|fetching|curl?"
    });
    // `/etc/app.conf` is a file.
    let page = address(c, reader).filter(|(written, _)| {
        called_page
            || !["/etc/", "/tmp/", "/usr/", "/var/", "/home/", "/Users/"]
                .iter()
                .any(|root| written.starts_with(root))
    })?;
    called_page |= c.eat("page") || visited;
    c.eat("endpoint|route");
    let mut draft = draft(page, called_page, c.quote_from(start));
    if loads {
        draft.claim(Assertion::Holds(Subject::Status, SUCCESS));
    }
    let is_errand =
        start == 0 && c.moved_to(0).sees("visit|navigate_to") && reader.mode == Mode::Criterion;
    draft.standalone = (reader.mode == Mode::Verify && !visited || is_errand) && c.is_done();
    Some(vec![draft])
}

/// "`#save` is disabled on /app". Consumes nothing: the clauses read the address where it stands.
pub fn named_later(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let mut ahead = *c;
    let end = c.sentence_end();
    while ahead.at < end {
        let start = ahead.at;
        if !(ahead.eat("on|at|of|from the? page_at?") && { ahead }.target().is_some()) {
            ahead.at = start + 1;
            continue;
        }
        let written = { ahead }.target()?;
        let mut scope = clause::Scope::new(Medium::Page);
        scope.page = Some((written.to_owned(), true));
        let first = clause::read(&mut { *c }, &scope)?;
        // Without this the reader would open the same page for ever.
        let is_open = reader
            .draft()
            .is_some_and(|draft| draft.scope.page == scope.page);
        (first.assertions.iter().any(needs_browser) && !is_open).then_some(())?;
        return Some(vec![draft(
            address(&mut ahead, reader)?,
            true,
            ahead.quote_from(start),
        )]);
    }
    None
}

/// route=`/app`, selector=`h1`, expect=`Orders`
pub fn fields(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let (mut page, mut selector, mut expected) = (None, None, None);
    loop {
        let mut next = *c;
        next.eat(",");
        match next.choose(&[("route|url =", 0), ("selector =", 1), ("expect =", 2)]) {
            Some(0) if page.is_none() => page = Some(address(&mut next, reader)?),
            Some(1) if selector.is_none() => selector = Some(field_value(&mut next)?),
            Some(2) if expected.is_none() => expected = Some(field_value(&mut next)?),
            _ => break,
        }
        *c = next;
    }
    let page = page?;
    let mut draft = draft(page, true, c.quote_from(start));
    let assertion = match (selector.map(Locator::Css), expected) {
        (Some(target), expected) => Assertion::Element(
            target,
            expected.map_or(ElementFact::Visible(true), element_fact),
        ),
        (None, Some(text))
            if matches!(&*text.to_lowercase(), "no errors" | "no console errors") =>
        {
            Assertion::Holds(Subject::Noise(Noise::Errors), Test::Empty)
        }
        (None, Some(text)) => Assertion::Holds(Subject::VisibleText, Test::Words(text)),
        (None, None) => Assertion::Holds(Subject::Status, SUCCESS),
    };
    draft.claim(assertion);
    Some(vec![draft])
}

/// What is quoted, or else everything up to a comma or a space.
fn field_value(c: &mut Cursor) -> Option<String> {
    let (start, first) = (c.at, c.peek()?);
    c.at += 1;
    if matches!(first.kind, Kind::Code | Kind::Quote) {
        return Some(first.text.clone());
    }
    while c
        .peek()
        .is_some_and(|next| next.range.start == c.tokens[c.at - 1].range.end)
        && !c.sees(",|;|)")
        && !(c.sees(".") && c.at + 1 == c.tokens.len())
    {
        c.at += 1;
    }
    Some(c.quote_from(start).text)
}

/// `expect=` names a state, or else text.
fn element_fact(expected: String) -> ElementFact {
    match expected.as_str() {
        "visible" => ElementFact::Visible(true),
        "hidden" | "not visible" => ElementFact::Visible(false),
        "exists" | "present" => ElementFact::Present(true),
        "absent" => ElementFact::Present(false),
        "enabled" | "disabled" => ElementFact::Enabled(expected == "enabled"),
        "checked" | "unchecked" => ElementFact::Checked(expected == "checked"),
        _ => ElementFact::Reads(Property::Text, Test::Words(expected)),
    }
}
