//! HTTP requests in prose: "POST /api/orders with body {…}".

use super::{Context, Mode};
use crate::plan::clause::{self, Medium};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Claim, Request};
use crate::plan::model::template::Template;
use crate::plan::words::{Cursor, Kind, is_target, lexicon};
use crate::spec::Text;

const HEADERS: [&str; 5] = [
    "Authorization:",
    "Cookie:",
    "Accept:",
    "Content-Type:",
    "X-",
];

fn method(word: &str) -> Option<String> {
    let known = lexicon::METHODS
        .iter()
        .find(|method| method.eq_ignore_ascii_case(word))?;
    Some((*known).to_owned())
}

fn draft(request: Request, quote: Text) -> Draft {
    let is_anonymous = request
        .headers
        .iter()
        .all(|line| line.to_string().starts_with("Content-Type"))
        && request.url.variables().all(|name| name == "BASE_URL");
    let mut draft = Draft::new(
        Target::Ready(Action::Http(Box::new(request))),
        Medium::Http,
        quote,
    );
    draft.scope.anonymous = is_anonymous;
    draft
}

pub fn request(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.eat("send|sending|call|calling|request|requesting? a|an|the?");
    if context.current().is_some() {
        c.eat("subsequent|follow-up");
    }
    c.eat("endpoint|http");
    let must_be_anonymous = c.eat("unauthenticated|anonymous");
    let mut request = c
        .attempt(|c| in_span(c, context))
        .or_else(|| in_words(c, context))?;
    c.eat("endpoint|request");
    if !request.is_safe() && c.peek().is_some_and(|token| token.text.starts_with('{')) {
        c.attempt(|c| part(c, &mut request, context));
    }
    while c
        .after(",? with|and", |c| part(c, &mut request, context))
        .is_some()
    {}
    let has_type = request
        .headers
        .iter()
        .any(|line| line.to_string().to_lowercase().starts_with("content-type:"));
    if !has_type && let Some(body) = &request.body {
        let is_json = body.to_string().starts_with(['{', '[']);
        let kind = if is_json {
            "application/json"
        } else {
            "application/x-www-form-urlencoded"
        };
        request
            .headers
            .push(Template::literal(format!("Content-Type: {kind}")));
    }
    let mut draft = draft(request, c.quote_from(start));
    if must_be_anonymous && !draft.scope.anonymous {
        return None;
    }
    draft.is_stranger = must_be_anonymous;
    draft.standalone = context.mode() == Mode::Verify && c.at_boundary();
    Some(vec![draft])
}

fn in_span(c: &mut Cursor, context: &mut Context) -> Option<Request> {
    let (verb, url) = c.look(Cursor::code)?.trim().split_once(' ')?;
    let span = c.placed_code()?;
    let (method, url) = (method(verb)?, url.trim());
    if !is_target(url) || url.contains([' ', '*']) {
        return None;
    }
    Some(Request {
        method,
        url: context.template(url, &span)?,
        ..Request::default()
    })
}

fn in_words(c: &mut Cursor, context: &mut Context) -> Option<Request> {
    // "Delete /tmp/x" is an instruction, not a request.
    let method = method(c.name().filter(|word| *word != "Delete")?)?;
    c.eat("request? to|on|of?");
    Some(Request {
        method,
        url: context.address(c)?.1,
        ..Request::default()
    })
}

/// Adds a header or the body.
fn part(c: &mut Cursor, request: &mut Request, context: &mut Context) -> Option<()> {
    let start = c.position();
    c.eat("the|a|an");
    let says_header = c.eat("header");
    let says_body = !says_header && (c.eat("json? body|payload") || c.eat("json"));
    let literal = c.after(":?", Cursor::literal)?;
    let text = if literal.text.contains('"') {
        literal.text
    } else {
        literal.text.replace(['“', '”'], "\"")
    };
    if says_body || !says_header && text.starts_with(['{', '[']) {
        c.eat("as? the? body");
        if text.contains("...") || text.contains('…') || request.body.is_some() {
            return None;
        }
        request.body = Some(context.template(&text, &c.quote_from(start))?);
        return Some(());
    }
    let is_header =
        c.eat("header") || says_header || HEADERS.iter().any(|name| text.starts_with(name));
    if !is_header
        || literal.kind == Kind::Json
        || text
            .split_once(": ")
            .is_none_or(|(name, _)| name.contains(' '))
    {
        return None;
    }
    request
        .headers
        .push(context.template(&text, &c.quote_from(start))?);
    Some(())
}

/// "The status code of GET /api/me is 401", "The `Location` header of /old is /new".
pub fn part_of_response(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.eat("the");
    if !c.eat("http? status_code|status|response_body|response|body|json") {
        c.name()?;
        c.need("header")?;
    }
    let noun = start..c.position();
    c.need("of|from|for")?;
    let mut draft = match c.attempt(|c| request(c, context)) {
        Some(mut drafts) => drafts.pop()?,
        None => draft(Request::get(context.address(c)?.1), c.quote_from(start)),
    };
    // With the request taken out, the rest is an ordinary clause.
    let clause = c.resuming(noun, |c| clause::read(c, &draft.scope))?;
    if clause.assertions.is_empty() || !c.at_boundary() {
        return None;
    }
    draft.scope.topic = clause.topic;
    draft.scope.opening = false;
    for assertion in clause.assertions {
        draft
            .claims
            .push(Claim::stated(assertion, c.quote_from(start)));
    }
    Some(vec![draft])
}
