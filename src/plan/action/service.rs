//! "The server is running", "The service at URL is healthy".

use super::{Context, Mode};
use crate::plan::clause::Medium;
use crate::plan::clause::locator::capitalised;
use crate::plan::clause::status::SUCCESS;
use crate::plan::draft::Draft;
use crate::plan::model::check::{Action, Request, Subject};
use crate::plan::model::template::Template;
use crate::plan::words::{Cursor, lexicon};
use crate::spec::Text;

const OURS: &str = "dev|development|local|web|http|api|backend|frontend|app";
const NOUN: &str = "server|service|app|application|api|backend|frontend|site|website";
const STATES: &str = "up_and_running|running|healthy|up|alive|reachable|accessible|listening|\
    responding|available|responds";

fn place(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    if let Some((_, url)) = c.after("(", |c| context.address(c).filter(|_| c.eat(")"))) {
        return Some(url);
    }
    if let Some(port) = c.after("at|on port|:", |c| c.word()?.parse::<u16>().ok()) {
        return Some(Template::literal(format!("localhost:{port}")));
    }
    c.after("at|on", |c| context.address(c)).map(|(_, url)| url)
}

/// "server", "the local dev server".
fn our_service(c: &mut Cursor) -> Option<()> {
    while c
        .after(OURS, |c| {
            if c.sees(NOUN) || c.sees(OURS) {
                Some(())
            } else {
                None
            }
        })
        .is_some()
    {}
    c.need(NOUN)
}

/// "Redis", "`worker` service": a name for what listens at an address that is given.
fn other_service(c: &mut Cursor) -> Option<Text> {
    let start = c.position();
    if c.sees(lexicon::DENIAL) {
        return None;
    }
    c.code().or_else(|| capitalised(c))?;
    let name = c.quote_from(start);
    c.attempt(our_service);
    Some(name)
}

fn url_as_subject(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    c.look(Cursor::target)
        .filter(|written| written.contains("://"))?;
    let (_, url) = context.address(c)?;
    if c.sees("is up|running|healthy|alive") {
        Some(url)
    } else {
        None
    }
}

pub fn running(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let is_prerequisite = context.mode() == Mode::Prerequisite;
    c.eat("the|a");
    let mut is_denied = c.eat("no");
    let mut url = c.attempt(|c| url_as_subject(c, context));
    let mut name = None;
    // "The Redis server is running" is not about the base URL.
    if url.is_none() && c.attempt(our_service).is_none() {
        name = Some(other_service(c).filter(|_| is_prerequisite)?);
    }
    url = url.or_else(|| place(c, context));
    c.eat("is|must_be|should_be");
    is_denied ^= c.eat("not");
    let (is_healthy, is_listening) = (c.sees("healthy"), c.sees("listening"));
    c.need(STATES)?;
    c.eat("locally");
    url = url.or_else(|| place(c, context));
    let needs_address = name.is_some() || is_denied;
    if !c.at_boundary() || needs_address && url.is_none() || is_denied && is_healthy {
        return None;
    }
    let (url, quote) = (url.unwrap_or(Template::literal("/")), c.quote_from(start));
    let mut draft = if (is_prerequisite || is_listening || is_denied) && !is_healthy {
        Draft::closed(Action::Connect(url), !is_denied, quote)
    } else {
        Draft::claiming(
            Action::Health(url),
            Medium::Closed,
            Subject::Status,
            SUCCESS,
            quote,
        )
    };
    draft.names.extend(name);
    Some(vec![draft])
}

/// "The health check passes", "The health endpoint at URL is reachable".
pub fn health_check(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let is_endpoint = c.choose(&[
        ("the? health endpoint", true),
        ("the? health_check|healthcheck", false),
    ])?;
    let url = place(c, context);
    c.need("passes|succeeds|responds|is_reachable|is_up")?;
    c.need_boundary()?;
    // A live root does not show that there is a health endpoint.
    let action = if is_endpoint {
        Action::Http(Box::new(Request::get(
            url.unwrap_or(Template::literal("/health")),
        )))
    } else {
        Action::Health(url.unwrap_or(Template::literal("/")))
    };
    Some(vec![Draft::claiming(
        action,
        Medium::Closed,
        Subject::Status,
        SUCCESS,
        c.quote_from(start),
    )])
}
