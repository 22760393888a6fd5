//! HTTP requests in prose: "POST /api/orders with body {…}".

use crate::plan::clause::{self, Medium};
use crate::plan::cursor::Cursor;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Claim, Request};
use crate::plan::model::template::Template;
use crate::plan::reader::{Mode, Reader};
use crate::plan::token::{self, Kind};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

fn template(text: &str, reader: &mut Reader) -> Option<Template> {
    reader
        .values
        .fill_prose(text)
        .map_err(|why| reader.refuse(why))
        .ok()
        .map(|filled| Template::parse(&filled))
}

/// A route or URL as written, and with its placeholders tied to values.
pub fn address(c: &mut Cursor, reader: &mut Reader) -> Option<(String, Template)> {
    let written = c.target().filter(|target| {
        !target.contains('*') && !target.contains('…') && !target.ends_with("...")
    })?;
    Some((written.to_owned(), template(written, reader)?))
}

fn method(word: &str) -> Option<String> {
    METHODS
        .iter()
        .find(|method| method.eq_ignore_ascii_case(word))
        .map(|method| (*method).to_owned())
}

pub fn request(c: &mut Cursor, reader: &mut Reader) -> Option<Draft> {
    let start = c.at;
    c.eat("send|sending|call|calling|request|requesting? a|an|the? subsequent|second|follow-up? endpoint|http?");
    let must_be_anonymous = c.eat("unauthenticated|anonymous");
    let in_span = |c: &mut Cursor| {
        let (verb, url) = c.code()?.split_once(' ')?;
        Some((
            method(verb)?,
            Some(url.trim().to_owned())
                .filter(|url| token::is_target(url) && !url.contains([' ', '*']))?,
        ))
    };
    let (method, url) = match c.attempt(in_span) {
        Some((method, url)) => (method, template(&url, reader)?),
        None => {
            // "Delete /tmp/x" is an instruction, not a request.
            let method = c
                .name()
                .filter(|word| {
                    !word.contains(char::is_lowercase)
                        || !word.eq_ignore_ascii_case("delete")
                        || *word == "delete"
                })
                .and_then(method)?;
            c.eat("request? to|on|of?");
            (method, address(c, reader)?.1)
        }
    };
    c.eat("endpoint|request");
    let mut request = Request {
        method,
        url,
        ..Request::default()
    };
    let is_bare_json = |c: &Cursor| c.peek().is_some_and(|token| token.text.starts_with('{'));
    let mut is_first = !request.is_safe();
    while let Some(part) = c.attempt(|c| {
        (std::mem::take(&mut is_first) && is_bare_json(c) || c.eat(",? with|and"))
            .then(|| part(c))?
    }) {
        match part {
            Part::Header(line) => request.headers.push(template(&line, reader)?),
            Part::Body(body) => request.body = Some(template(&body, reader)?),
        }
    }
    let typed = request
        .headers
        .iter()
        .any(|line| line.to_string().to_lowercase().starts_with("content-type:"));
    if let Some(body) = request
        .body
        .as_ref()
        .filter(|_| !typed)
        .map(Template::to_string)
    {
        let kind = if body.starts_with(['{', '[']) {
            "application/json"
        } else {
            "application/x-www-form-urlencoded"
        };
        request
            .headers
            .push(Template::literal(format!("Content-Type: {kind}")));
    }
    let anonymous = request
        .headers
        .iter()
        .all(|line| line.to_string().starts_with("Content-Type"));
    (anonymous || !must_be_anonymous).then_some(())?;
    let mut draft = Draft::new(
        Target::Ready(Action::Http(Box::new(request))),
        Medium::Http,
        c.quote_from(start),
    );
    draft.scope.anonymous = anonymous;
    draft.standalone = reader.mode == Mode::Verify && c.at_boundary();
    Some(draft)
}

/// "The status code of GET /api/me is 401", "The `Location` header of /old is /new".
pub fn part_of_response(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    c.eat("the");
    if !c.eat("http? status_code|status|response_body|response|body|json") {
        c.name().and_then(|_| c.need("header"))?;
    }
    let noun = start..c.at;
    c.need("of|from|for")?;
    let mut draft = c.attempt(|c| request(c, reader)).or_else(|| {
        let (_, url) = address(c, reader)?;
        Some(Draft::new(
            Target::Ready(Action::Http(Box::new(Request::get(url)))),
            Medium::Http,
            c.quote_from(start),
        ))
    })?;
    // With the request taken out, the rest is an ordinary clause.
    let tokens = [&c.tokens[noun.clone()], &c.tokens[c.at..]].concat();
    let mut rest = Cursor::new(c.source, &tokens);
    let clause = clause::read(&mut rest, &draft.scope)
        .filter(|clause| clause.within.is_none() && clause.captures.is_empty())?;
    (rest.at > noun.len() && rest.at_boundary()).then_some(())?;
    c.at += rest.at - noun.len();
    (draft.scope.topic, draft.scope.opening) = (clause.topic, false);
    let claim = |assertion| Claim {
        assertion,
        quote: c.quote_from(start),
        implied: false,
    };
    draft
        .claims
        .extend(clause.assertions.into_iter().map(claim));
    Some(vec![draft])
}

enum Part {
    Header(String),
    Body(String),
}

fn part(c: &mut Cursor) -> Option<Part> {
    c.eat("the|a|an");
    let header = c.eat("header");
    let body = !header && (c.eat("json? body|payload") || c.eat("json"));
    c.eat(":");
    let literal = c.literal()?;
    let text = if literal.text.contains('"') {
        literal.text
    } else {
        literal.text.replace(['“', '”'], "\"")
    };
    if body || !header && text.starts_with(['{', '[']) {
        c.eat("as? the? body");
        return (!text.contains("...") && !text.contains('…')).then_some(Part::Body(text));
    }
    let named = text
        .split_once(": ")
        .is_some_and(|(name, _)| !name.contains(' '));
    let header = c.eat("header")
        || header
        || [
            "Authorization:",
            "Cookie:",
            "Accept:",
            "Content-Type:",
            "X-",
        ]
        .iter()
        .any(|name| text.starts_with(name));
    (header && named && literal.kind != Kind::Json).then_some(Part::Header(text))
}
