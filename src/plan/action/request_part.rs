//! What a request is sent with: headers, credentials, cookies, a query, a body, a form or files.

use super::Context;
use super::path::looks_like_one;
use crate::plan::model::check::Request;
use crate::plan::model::encoding::{self, FORM, JSON};
use crate::plan::model::json::Json;
use crate::plan::model::reason::Refusal;
use crate::plan::model::template::Template;
use crate::plan::words::{Cursor, Kind};

/// Lines that are headers even if nothing says so.
const HEADERS: [&str; 5] = [
    "Authorization:",
    "Cookie:",
    "Accept:",
    "Content-Type:",
    "X-",
];
const IS: &str = "=|:|set_to|equal_to|with_value|with_the_value|of";

pub enum Part {
    /// `Name: value` lines.
    Headers(Vec<Template>),
    /// `user:password`.
    BasicAuth(Template),
    /// `name=value` pairs, as they are sent. So are those of a query and of a form.
    Cookies(Vec<Template>),
    Query(Vec<Template>),
    Form(Vec<Template>),
    Body {
        text: Template,
        media: &'static str,
    },
    BodyFromFile(Template),
    File {
        field: Template,
        path: Template,
    },
    SameBody,
    EmptyBody,
    NoBody,
    /// A header that it would otherwise be given, in lower case.
    Without(String),
}

impl Part {
    /// Whether it is the body, or a piece of it.
    pub fn is_content(&self) -> bool {
        !matches!(
            self,
            Self::Headers(_)
                | Self::BasicAuth(_)
                | Self::Cookies(_)
                | Self::Without(_)
                | Self::Query(_)
        )
    }
}

type Rule = fn(&mut Cursor, &mut Context) -> Option<Part>;

/// Reads what follows "with".
pub fn read(c: &mut Cursor, context: &mut Context, line: &Request) -> Option<Part> {
    const RULES: [Rule; 7] = [content, bearer, basic_auth, cookies, query, file, headers];
    // Of any other request, "parameters" may be in the body.
    if line.is_safe() && c.eat("the? parameters|parameter|params|param :?") {
        return Some(Part::Query(encoded_pairs(c, context)?));
    }
    RULES
        .iter()
        .find_map(|rule| c.attempt(|c| rule(c, context)))
}

/// A literal or `$NAME`, as it is written.
fn text(c: &mut Cursor) -> Option<String> {
    if c.sees_kind(Kind::Word) {
        return c.attempt(|c| Some(c.word().filter(|word| word.starts_with('$'))?.to_owned()));
    }
    let literal = c.literal()?;
    if literal.text.contains("...") || literal.text.contains('…') {
        return None;
    }
    Some(match literal.kind {
        Kind::Fence => literal.text.trim().to_owned(),
        _ if literal.text.contains('"') => literal.text,
        _ => literal.text.replace(['“', '”'], "\""),
    })
}

/// The value of a pair. In `"x"` between backticks, the quotation marks only say that it is text.
fn value(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    let is_plain = c.sees("true|false") || c.look(|c| c.word()?.parse::<f64>().ok()).is_some();
    let written = if is_plain {
        c.word()?.to_owned()
    } else {
        text(c)?
    };
    let unquoted = written
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    context.template(unquoted.unwrap_or(&written), &c.quote_from(start))
}

fn name(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    let name = c
        .name()
        .filter(|name| !name.is_empty() && !name.contains([' ', '=', ':', ';', '&', '"']))?;
    context.template(name, &c.quote_from(start))
}

/// "`a` = "x"", "`a` set to 1".
fn pair(c: &mut Cursor, context: &mut Context) -> Option<(Template, Template)> {
    // In "and body: …", the word names the next part.
    if c.sees("body|payload|json|header|headers|cookie|cookies|form|query|token :") {
        return None;
    }
    let name = name(c, context)?;
    Some((name, c.after(IS, |c| value(c, context))?))
}

/// "the `sid` cookie set to `x`".
fn pair_around(
    c: &mut Cursor,
    context: &mut Context,
    noun: &'static str,
) -> Option<(Template, Template)> {
    c.attempt(|c| {
        c.eat("the|a|an");
        // In "a session cookie `x`", the word only says what kind it is.
        if c.sees_kind(Kind::Word) && !c.look(Cursor::word)?.contains(['-', '_']) {
            return None;
        }
        let name = name(c, context)?;
        c.need(noun)?;
        c.eat(IS);
        Some((name, value(c, context)?))
    })
}

/// `a=1`, or several in one span.
fn written_pairs(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    let pairs = text(c)?;
    let pairs = pairs.trim_start_matches('?');
    let (name, _) = pairs.split_once('=')?;
    if name.is_empty() || name.contains([' ', ':', '{']) || pairs.contains('\n') {
        return None;
    }
    context.template(pairs, &c.quote_from(start))
}

/// Unlike a list of claims, one of parts may be followed by a verb.
fn several<T>(c: &mut Cursor, mut item: impl FnMut(&mut Cursor) -> Option<T>) -> Option<Vec<T>> {
    let mut items = vec![c.attempt(&mut item)?];
    while let Some(next) = c.after(",_and|and|,", &mut item) {
        items.push(next);
    }
    Some(items)
}

fn encoded((name, value): (Template, Template)) -> Template {
    let both = [name, value].map(|side| side.map_literals(encoding::percent));
    Template::join(&both, "=")
}

fn encoded_pairs(c: &mut Cursor, context: &mut Context) -> Option<Vec<Template>> {
    several(c, |c| {
        c.attempt(|c| pair(c, context).map(encoded))
            .or_else(|| written_pairs(c, context))
    })
}

/// A body of any kind but an upload.
pub fn content(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    if c.eat("no request? body|payload") {
        return Some(Part::NoBody);
    }
    if c.eat("the same request? body|payload") {
        return Some(Part::SameBody);
    }
    if c.eat("an? empty request? body|payload") {
        return Some(Part::EmptyBody);
    }
    if c.eat("an? empty json object") {
        let text = Template::literal("{}");
        return Some(Part::Body { text, media: JSON });
    }
    if let Some(field) = pair_around(c, context, "form field") {
        return Some(Part::Form(vec![encoded(field)]));
    }
    c.eat("the_following|this|the|a|an");
    if c.eat("form|form-encoded|form-data data|body|fields|field|values|parameters? :?") {
        return Some(Part::Form(encoded_pairs(c, context)?));
    }
    if c.eat("contents|content of the? file?") {
        let path = path(c, context)?;
        c.need("as the? request? body|payload")?;
        return Some(Part::BodyFromFile(path));
    }
    body(c, context)
}

fn body(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    let start = c.position();
    let is_malformed = c.eat("malformed|truncated");
    let says_json = c.eat("json");
    let is_announced = c.eat("request? body|payload") || says_json;
    if is_announced && c.eat("read|loaded|taken? from|in the? file?") {
        return Some(Part::BodyFromFile(path(c, context)?));
    }
    c.eat(":|of");
    let is_fence = c.sees_kind(Kind::Fence);
    let (is_quote, fenced) = (c.sees_kind(Kind::Quote), c.peek()?.media);
    let written = text(c)?;
    let is_json = says_json || written.starts_with(['{', '[']);
    if is_malformed && (!is_json || Json::parse(&written).is_some() || written.contains('$')) {
        return None;
    }
    if !(c.eat("as? the? body") || is_announced || is_json || is_fence) {
        return None;
    }
    let quote = c.quote_from(start);
    let name = written.strip_prefix('@').unwrap_or(&written);
    let path = context.locate(name);
    let is_file = !is_fence && context.facts().has_file(&path);
    // A blank's value is never syntax, so its `@` names no file.
    if name != written && quote.contains('@') && !is_quote && (is_file || looks_like_one(name)) {
        return Some(Part::BodyFromFile(context.template(&path, &quote)?));
    }
    if is_file {
        return context.require(Err(Refusal::BodyOrFile(written)));
    }
    let media = if is_json {
        JSON
    } else {
        fenced.unwrap_or(FORM)
    };
    let text = context.template(&written, &quote)?;
    Some(Part::Body { text, media })
}

/// "bearer token `$T`", "token `$T`", "`$T` as the bearer token".
fn bearer(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    let start = c.position();
    let is_announced = c.eat("the|a? bearer_token|bearer|auth_token|access_token|token :|of?");
    let written = text(c)?;
    let token = written.strip_prefix("Bearer ").unwrap_or(&written);
    if !is_announced && !c.eat("as the|a? bearer token") || token.trim().is_empty() {
        return None;
    }
    let line = format!("Authorization: Bearer {token}");
    let line = context.template(&line, &c.quote_from(start))?;
    Some(Part::Headers(vec![line]))
}

/// "basic auth `ada:secret`", "basic auth as user `ada` and password `secret`".
fn basic_auth(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    c.need("http? basic auth|authentication|credentials credentials? :|as|for?")?;
    c.eat("user|username");
    let user = value(c, context)?;
    let credentials = if c.eat(",? and|with? password") || c.eat(":") {
        Template::join(&[user, value(c, context)?], ":")
    } else if user.to_string().contains(':') || user.variables().next().is_some() {
        user
    } else {
        return None;
    };
    Some(Part::BasicAuth(credentials))
}

/// "cookie `sid=x`", "cookies `a` = "1" and `b` = "2"", "the `sid` cookie set to `x`".
fn cookies(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    if c.eat("no|without any|a? session? cookies|cookie") {
        return Some(Part::Without("cookie".into()));
    }
    if let Some(pair) = pair_around(c, context, "cookie") {
        return Some(Part::Cookies(vec![one_cookie(pair)]));
    }
    c.need("the|a? cookie|cookies :?")?;
    let cookies = several(c, |c| match c.attempt(|c| pair(c, context)) {
        Some(pair) => Some(one_cookie(pair)),
        None => c
            .attempt(|c| written_pairs(c, context))
            .or_else(|| value(c, context).filter(Template::is_one_variable)),
    })?;
    Some(Part::Cookies(cookies))
}

fn one_cookie((name, value): (Template, Template)) -> Template {
    let value = value.map_literals(|text| encoding::in_cookie("=", text.to_owned()));
    Template::join(&[name, value], "=")
}

/// "query `a=1&b=2`", "query parameter `q` = "green tea"", "`?page=2`".
fn query(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    if let Some(parameter) = pair_around(c, context, "query parameter|param") {
        return Some(Part::Query(vec![encoded(parameter)]));
    }
    if !c.eat("the|a? query string|parameters|parameter|params|param? :?") {
        c.peek().filter(|token| token.text.starts_with('?'))?;
    }
    Some(Part::Query(encoded_pairs(c, context)?))
}

/// "uploading `logo.png` as `file`", "file `logo.png` in the `avatar` field".
fn file(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    let is_announced = c.eat("uploading|upload the? file? :?") || c.eat("the|a? file :?");
    let path = path(c, context)?;
    if !c.eat("uploaded|attached") && !is_announced {
        return None;
    }
    let field = field_of_file(c, context)?;
    Some(Part::File { field, path })
}

pub fn path(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    let path = c.code().or_else(|| c.token(Kind::Quote))?;
    context.template(&context.locate(path), &c.quote_from(start))
}

pub fn field_of_file(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    c.need("as|in the? form? field?")?;
    if c.sees_kind(Kind::Word) {
        return None;
    }
    let is_announced = c.follows("field");
    let field = name(c, context)?;
    // "As `image/png`" gives a media type, and "as `photo.png`" a name for the file.
    let is_plain = !field.to_string().contains(['/', '.']);
    Some(field).filter(|_| c.eat("form? field") || is_announced || is_plain)
}

/// "header `A: b`", "headers `A: b` and `C: d`", "the `A` header set to `b`", "content type `a/b`".
fn headers(c: &mut Cursor, context: &mut Context) -> Option<Part> {
    if let Some(name) = c.after("no|without the|a|an|any?", omitted_header) {
        return Some(Part::Without(name));
    }
    if let Some(kind) = c.after("the|a? content_type|content-type :|of?", |c| {
        value(c, context)
    }) {
        let line = Template::join(&[Template::literal("Content-Type"), kind], ": ");
        return Some(Part::Headers(vec![line]));
    }
    if let Some((name, value)) = pair_around(c, context, "header") {
        return Some(Part::Headers(vec![Template::join(&[name, value], ": ")]));
    }
    c.eat("the_following|these|the|a|an");
    if c.eat("headers :?") {
        let lists = several(c, |c| header_lines(c, context, true))?;
        return Some(Part::Headers(lists.concat()));
    }
    let is_announced = c.eat("header :?");
    Some(Part::Headers(header_lines(c, context, is_announced)?))
}

fn omitted_header(c: &mut Cursor) -> Option<String> {
    // Every request has these, whatever is asked for.
    const ALWAYS: [&str; 3] = ["accept", "host", "content-length"];
    let is_announced = c.eat("header");
    let is_word = c.sees_kind(Kind::Word);
    let name = c.name()?.to_lowercase();
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        && (!is_word || name.contains('-'))
        && !ALWAYS.contains(&name.as_str());
    Some(name).filter(|_| is_name && (is_announced || c.eat("header")))
}

/// One header, or a fence of them.
fn header_lines(
    c: &mut Cursor,
    context: &mut Context,
    is_announced: bool,
) -> Option<Vec<Template>> {
    if is_announced && let Some((name, value)) = c.attempt(|c| pair(c, context)) {
        return Some(vec![Template::join(&[name, value], ": ")]);
    }
    let start = c.position();
    let written = text(c)?;
    let is_known = HEADERS.iter().any(|name| written.starts_with(name));
    if !(c.eat("header") || is_announced || is_known) || written.is_empty() {
        return None;
    }
    let mut lines = Vec::new();
    for line in written.lines().map(str::trim) {
        let (name, _) = line.split_once(": ")?;
        if name.contains([' ', '"']) || name.starts_with(['{', '[']) {
            return None;
        }
        lines.push(context.template(line, &c.quote_from(start))?);
    }
    Some(lines)
}
