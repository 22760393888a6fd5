//! "The server is running", "The service at URL is healthy".

use super::request::address;
use crate::plan::clause::Medium;
use crate::plan::clause::status::SUCCESS;
use crate::plan::cursor::Cursor;
use crate::plan::draft::Draft;
use crate::plan::model::check::{Action, Request, Subject};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::reader::{Mode, Reader};

const OURS: &str = "dev|development|local|web|http|api|backend|frontend|app";
const NOUN: &str = "server|service|app|application|api|backend|frontend|site|website";
const STATES: &str = "up_and_running|running|healthy|up|alive|reachable|accessible|listening|responding|available|responds";

fn place(c: &mut Cursor, reader: &mut Reader) -> Option<Template> {
    c.attempt(|c| {
        if c.eat("(") {
            return address(c, reader)
                .filter(|_| c.eat(")"))
                .map(|(_, url)| url);
        }
        c.need("at|on")?;
        if !c.eat("port|:") {
            return address(c, reader).map(|(_, url)| url);
        }
        let port = c
            .number()
            .filter(|port| port.fract() == 0.0 && (1.0..65536.0).contains(port))?;
        Some(Template::literal(format!("localhost:{port}")))
    })
}

pub fn running(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let prerequisite = reader.mode == Mode::Prerequisite;
    c.eat("the|a");
    let mut denied = c.eat("no");
    while c
        .attempt(|c| c.need(OURS).filter(|()| c.sees(NOUN) || c.sees(OURS)))
        .is_some()
    {}

    let named = c.attempt(|c| {
        let is_service = { *c }
            .target()
            .is_some_and(|written| written.contains("://"));
        is_service
            .then(|| address(c, reader))?
            .filter(|_| c.sees("is up|running|healthy|alive"))
            .map(|(_, url)| url)
    });
    // "The Redis server is running" is not about the base URL. A prerequisite that gives the address may name anything.
    let ours = named.is_some() || c.eat(NOUN);
    if !ours {
        prerequisite.then_some(())?;
        for _ in 0..3 {
            c.attempt(|c| (!c.sees(STATES) && !c.sees("is|at|on|not")).then(|| c.name())?);
        }
    }
    let early = named.or_else(|| place(c, reader));
    c.eat("is|must_be|should_be");
    denied ^= c.eat("not");
    let healthy = c.sees("healthy");
    let listening = c.sees("listening");
    c.need(STATES)?;
    c.eat("locally");
    let url = early.or_else(|| place(c, reader));
    (c.at_boundary()
        && c.at > start + 1
        && (ours || url.is_some())
        && !(denied && (healthy || url.is_none())))
    .then_some(())?;
    let (url, quote) = (url.unwrap_or(Template::literal("/")), c.quote_from(start));
    Some(vec![
        match (prerequisite || listening || denied) && !healthy {
            true => Draft::claiming(
                Action::Connect(url),
                Medium::Closed,
                Subject::Presence,
                Test::truth(!denied),
                quote,
            ),
            false => Draft::claiming(
                Action::Health(url),
                Medium::Closed,
                Subject::Status,
                SUCCESS,
                quote,
            ),
        },
    ])
}

/// "The health check passes", "The health endpoint at URL is reachable".
pub fn health_check(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let is_endpoint = c.choose(&[
        ("the? health endpoint", true),
        ("the? health_check|healthcheck", false),
    ])?;
    let url = place(c, reader);
    c.need("passes|succeeds|responds|is_reachable|is_up")
        .filter(|()| c.at_boundary())?;
    // A live root does not show that there is a health endpoint.
    let action = match is_endpoint {
        true => Action::Http(Box::new(Request::get(
            url.unwrap_or(Template::literal("/health")),
        ))),
        false => Action::Health(url.unwrap_or(Template::literal("/"))),
    };
    Some(vec![Draft::claiming(
        action,
        Medium::Closed,
        Subject::Status,
        SUCCESS,
        c.quote_from(start),
    )])
}
