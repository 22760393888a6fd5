//! "The server is running", "The service at URL is healthy".

use super::request::address;
use crate::plan::check::{Action, Subject};
use crate::plan::clause::Medium;
use crate::plan::clause::status::SUCCESS;
use crate::plan::cursor::Cursor;
use crate::plan::draft::Draft;
use crate::plan::reader::{Mode, Reader};
use crate::plan::template::Template;
use crate::plan::value::Test;

const OURS: &str = "dev|development|local|web|http|api|backend|frontend|app";
const NOUN: &str = "server|service|app|application|api|backend|frontend|site|website";
const STATES: &str = "up_and_running|running|healthy|up|alive|reachable|accessible|listening|responding|available";

fn place(c: &mut Cursor, reader: &mut Reader) -> Option<Template> {
    c.attempt(|c| {
        c.need("at|on")?;
        if !c.eat("port|:") {
            return address(c, reader).map(|(_, url)| url);
        }
        let port = c.number().filter(|port| port.fract() == 0.0 && (1.0..65536.0).contains(port))?;
        Some(Template::literal(format!("localhost:{port}")))
    })
}

pub fn running(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let prerequisite = reader.mode == Mode::Prerequisite;
    c.eat("the|a");
    let mut denied = c.eat("no");
    while c.attempt(|c| c.need(OURS).filter(|()| c.sees(NOUN) || c.sees(OURS))).is_some() {}
    // "The Redis server is running" is not about the base URL. A prerequisite that gives the address may name anything.
    let ours = c.eat(NOUN);
    if !ours {
        prerequisite.then_some(())?;
        for _ in 0..3 {
            c.attempt(|c| (!c.sees(STATES) && !c.sees("is|at|on|not")).then(|| c.name())?);
        }
    }
    let early = place(c, reader);
    c.eat("is|must_be|should_be");
    denied ^= c.eat("not");
    let healthy = c.sees("healthy");
    let listening = c.sees("listening");
    c.need(STATES)?;
    c.eat("locally");
    let url = early.or_else(|| place(c, reader));
    (c.at_boundary() && c.at > start + 1 && (ours || url.is_some()) && !(denied && (healthy || url.is_none())))
        .then_some(())?;
    let (url, quote) = (url.unwrap_or(Template::literal("/")), c.quote_from(start));
    Some(vec![match (prerequisite || listening || denied) && !healthy {
        true => Draft::claiming(Action::Connect(url), Medium::Closed, Subject::Presence, Test::truth(!denied), quote),
        false => Draft::claiming(Action::Health(url), Medium::Closed, Subject::Status, SUCCESS, quote),
    }])
}
