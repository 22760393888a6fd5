//! Pages: named first ("/app shows…"), named later ("… on /app"), or given as `route=` and
//! `selector=`.

use super::{Context, Mode};
use crate::plan::clause::status::SUCCESS;
use crate::plan::clause::{self, Medium, Scope};
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::locator::{Key, Locator};
use crate::plan::model::page::{ElementFact, Noise, Property, State};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind, lexicon};
use crate::spec::Text;

const SYSTEM_FOLDERS: [&str; 6] = ["/etc/", "/tmp/", "/usr/", "/var/", "/home/", "/Users/"];

fn draft((written, url): (String, Template), is_called_page: bool, quote: Text) -> Draft {
    let mut draft = Draft::new(Target::Page(url), Medium::Page, quote);
    draft.scope.page = Some(written);
    draft.scope.is_called_page = is_called_page;
    draft
}

/// Up to two words before "page", which are its name.
fn name(c: &mut Cursor) -> Option<Text> {
    let start = c.position();
    for _ in 0..2 {
        let is_name = !(c.sees("page|only|every|each")
            || c.sees(lexicon::DENIAL)
            || c.sees(lexicon::CONDITION));
        if is_name && (!c.sees("dashboard") || c.sees("dashboard page")) {
            c.word();
        }
    }
    let name = c.quote_from(start);
    c.need("page|dashboard")?;
    Some(name)
}

/// "/old", "The page at /app", "Dashboard page loads at /app", "On /app,".
pub fn named_first(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let is_errand = start == 0 && c.sees("visit|navigate_to") && context.mode() == Mode::Criterion;
    let is_visited = c.eat("on|at|visiting|opening|navigating_to|visit|navigate_to");
    c.eat("the");
    let name = c.attempt(name);
    let loads = name.is_some()
        && (c.eat("loads successfully? at|on") || c.eat("is accessible|reachable|available at"));
    c.eat(if name.is_some() {
        "at?"
    } else {
        "api_endpoint|api_route|endpoint|route|url|requesting|fetching|curl?"
    });
    let page = context.address(c)?;
    if name.is_none()
        && SYSTEM_FOLDERS
            .iter()
            .any(|folder| page.0.starts_with(folder))
    {
        return None;
    }
    let is_called_page = c.eat("page") || name.is_some() || is_visited;
    c.eat("endpoint|route");
    let mut draft = draft(page, is_called_page, c.quote_from(start));
    draft.names.extend(name);
    if loads {
        draft.claim(Assertion::Holds(Subject::Status, SUCCESS));
    }
    draft.standalone = (context.mode() == Mode::Verify && !is_visited || is_errand) && c.is_done();
    Some(vec![draft])
}

/// "`#save` is disabled on /app". Consumes nothing: the clauses read the address where it stands.
pub fn named_later(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    const PLACE: &str = "on|at|of|from the? page_at?";
    let (mut ahead, written) = c.find_in_sentence(|c| c.after(PLACE, Cursor::target))?;
    let scope = Scope {
        page: Some(written.to_owned()),
        is_called_page: true,
        ..Scope::new(Medium::Page)
    };
    let first = c.look(|c| clause::read(c, &scope))?;
    // Without this the reader would open the same page for ever.
    let is_open = context
        .current()
        .is_some_and(|draft| draft.scope.page == scope.page && draft.scope.is_called_page);
    if is_open || !first.assertions.iter().any(needs_browser) {
        return None;
    }
    let start = ahead.position();
    let page = ahead.after(PLACE, |c| context.address(c))?;
    Some(vec![draft(page, true, ahead.quote_from(start))])
}

/// route=`/app`, selector=`h1`, expect=`Orders`
pub fn fields(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let (mut page, mut selector, mut expected) = (None, None, None);
    loop {
        if page.is_none() && c.eat(",? route|url =") {
            page = Some(context.address(c)?);
        } else if selector.is_none() && c.eat(",? selector =") {
            selector = Some(field_value(c)?);
        } else if expected.is_none() && c.eat(",? expect =") {
            expected = Some(field_value(c)?);
        } else {
            break;
        }
    }
    let mut draft = draft(page?, true, c.quote_from(start));
    draft.claim(match (selector, expected) {
        (Some(css), expected) => {
            let fact = expected.map_or(ElementFact::Visible(true), element_fact);
            let target = Locator {
                // A selector that is only to be there does not say how often.
                is_any: fact == ElementFact::Visible(true),
                ..Locator::by(Key::Css(css))
            };
            Assertion::Element(target, fact)
        }
        (None, Some(text))
            if matches!(&*text.to_lowercase(), "no errors" | "no console errors") =>
        {
            Assertion::Holds(Subject::Noise(Noise::Errors), Test::Empty)
        }
        (None, Some(text)) => Assertion::Holds(Subject::VisibleText, Test::Words(text)),
        (None, None) => {
            draft.standalone = true;
            return Some(vec![draft]);
        }
    });
    Some(vec![draft])
}

/// What is quoted, or else everything up to a comma or a space.
fn field_value(c: &mut Cursor) -> Option<String> {
    if let Some(quoted) = c.code().or_else(|| c.token(Kind::Quote)) {
        return Some(quoted.to_owned());
    }
    let start = c.position();
    c.take(Some)?;
    while c.is_touching() && !c.sees(",|;|)") && !(c.sees(".") && c.position() + 1 == c.end()) {
        c.take(Some);
    }
    Some(c.quote_from(start).to_string())
}

/// `expect=` names a state, or else text.
fn element_fact(expected: String) -> ElementFact {
    match expected.as_str() {
        "visible" => ElementFact::Visible(true),
        "hidden" | "not visible" => ElementFact::Visible(false),
        "exists" | "present" => ElementFact::Present(true),
        "absent" => ElementFact::Present(false),
        "enabled" | "disabled" => ElementFact::Is(State::Enabled, expected == "enabled"),
        "checked" | "unchecked" => ElementFact::Is(State::Checked, expected == "checked"),
        _ => ElementFact::Reads(Property::Text, Test::Words(expected)),
    }
}
