//! HTTP requests in prose: "POST /api/orders with body {…}".

use super::repetition::{self, Repetition};
use super::request_part::{self, Part};
use super::{Context, Mode, likeness, request_assembly};
use crate::plan::clause::{self, Medium};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion, Claim, Request, Subject, header_name};
use crate::plan::model::defaults::UNIQUE;
use crate::plan::model::reason::{Guess, Unread, Why};
use crate::plan::model::template::Template;
use crate::plan::words::{Cursor, Kind, is_target, lexicon};
use crate::spec::Text;

pub(super) const SENDS: &str = "the_client|a_client? send|sends|sending|make|makes|making|\
    perform|performs|performing|issue|issues|issuing|call|calls|calling";

pub(super) fn method(word: &str) -> Option<String> {
    let known = lexicon::METHODS
        .iter()
        .find(|method| method.eq_ignore_ascii_case(word))?;
    Some((*known).to_owned())
}

pub fn draft(request: Request, quote: Text) -> Draft {
    let is_anonymous = request.headers.iter().all(|line| {
        let line = line.to_string();
        line.starts_with("Content-Type") || line.starts_with("Content-Length")
    }) && request
        .url
        .variables()
        .all(|name| name.ends_with("_URL") || name == UNIQUE);
    let mut draft = Draft::new(
        Target::Ready(Action::Http(Box::new(request))),
        Medium::Http,
        quote,
    );
    draft.scope.anonymous = is_anonymous;
    draft
}

/// A request as far as it has been read. Further passages may add parts to it.
pub struct Outline {
    /// The method and the address.
    line: Request,
    parts: Vec<Part>,
    repetition: Option<Repetition>,
    must_be_anonymous: bool,
    opens_as_stranger: bool,
    /// Whether it is called "the first".
    is_first: bool,
}

impl Outline {
    pub fn read(c: &mut Cursor, context: &mut Context) -> Option<Self> {
        if c.position() == 0 && c.look(is_topic).is_some() {
            c.eat("in|for");
        }
        let opens_as_stranger = c.position() == 0 && c.attempt(stranger_first).is_some();
        let is_sent = c.eat(SENDS);
        let is_first = context.current().is_none() && c.eat("the|a first");
        let is_second = c.eat("a second|duplicate")
            || context.current().is_some_and(|draft| draft.is_first) && c.eat("the second");
        let is_fetched = !is_sent && c.sees("the_client|a_client? request|requests|fetch|fetches");
        c.eat("the_client|a_client? request|requests|requesting|fetch|fetches|fetching");
        c.eat("a|an|the");
        if context.current().is_some() {
            c.eat("subsequent|follow-up|following|later");
        }
        c.eat("endpoint|http");
        let must_be_anonymous = c.eat("unauthenticated|anonymous") || opens_as_stranger;
        let is_get = is_fetched || c.eat("request to|for");
        let (line, parts) = match c.attempt(|c| request_line(c, context)) {
            Some(line) => (line, Vec::new()),
            None if is_get => (Request::get(context.address(c)?.1), Vec::new()),
            None => c
                .attempt(|c| upload_first(c, context))
                .or_else(|| body_first(c, context, is_sent))?,
        };
        let is_method_assumed = is_get && line.method == "GET";
        let mut outline = Self {
            line,
            parts,
            repetition: is_second.then_some(Repetition::Second),
            must_be_anonymous,
            opens_as_stranger,
            is_first,
        };
        c.eat("endpoint|request");
        outline.read_unannounced_body(c, context);
        outline.read_parts(c, context);
        if c.sees("with no") && c.attempt(clause::status::no_credentials).is_some() {
            outline.must_be_anonymous = true;
            outline.read_parts(c, context);
        }
        if !is_second {
            outline.repetition = repetition::read(c);
            outline.read_parts(c, context);
        }
        if is_method_assumed && outline.parts.iter().any(Part::is_content) {
            return None;
        }
        Some(outline)
    }

    /// "POST /x {…}", and the doc string of a step.
    fn read_unannounced_body(&mut self, c: &mut Cursor, context: &mut Context) {
        let is_json = c.peek().is_some_and(|token| token.text.starts_with('{'));
        // In a criterion, the fence under "POST /x:" may be the response.
        let is_doc_string = context.mode() == Mode::Verify
            && c.sees(":")
            && c.moved_to(c.position() + 1).sees_kind(Kind::Fence);
        if !self.line.is_safe() && (is_json || is_doc_string) {
            self.parts
                .extend(c.attempt(|c| request_part::read(c, context, &self.line)));
        }
    }

    fn read_parts(&mut self, c: &mut Cursor, context: &mut Context) {
        while let Some(part) = c.attempt(|c| {
            let is_joined = c.eat(",? and_with|with|and|using")
                || c.sees("uploading|without")
                || !self.parts.is_empty() && c.eat(",");
            if is_joined {
                request_part::read(c, context, &self.line)
            } else {
                None
            }
        }) {
            self.parts.push(part);
        }
        // No request in prose follows one.
        c.eat(",? without following any|the? redirects|redirect");
    }

    /// Reads the parts with which a passage of its own starts: "with header …", "Body: …".
    pub fn read_further(&mut self, c: &mut Cursor, context: &mut Context) -> Option<()> {
        let is_sent = c.eat("and? with|using|send|sending|request");
        c.eat("and");
        let part = request_part::read(c, context, &self.line)?;
        // Under a GET, "Body: …" and "Content-Type: …" are the response's.
        let is_type = matches!(&part, Part::Headers(lines) if lines.iter().any(is_content_type));
        if !is_sent
            && (part.is_content() || is_type)
            && (self.line.is_safe() || self.line.method == "DELETE")
        {
            return None;
        }
        self.parts.push(part);
        self.read_parts(c, context);
        Some(())
    }

    pub fn into_drafts(self, quote: &Text, context: &Context) -> Option<Vec<Draft>> {
        let earlier = context.current().and_then(Draft::request);
        let denies_body = self.parts.iter().any(|part| matches!(part, Part::NoBody));

        let is_same_line =
            |other: &&Request| other.method == self.line.method && other.url == self.line.url;
        let same = earlier.filter(is_same_line);
        let request = match (same, &self.parts[..]) {
            (Some(same), [Part::SameBody]) => same.clone(),
            (Some(same), []) if self.repetition.is_some_and(Repetition::refers_back) => {
                same.clone()
            }
            _ => request_assembly::assemble(self.line.clone(), self.parts, earlier)?,
        };

        let repeated = same.filter(|_| self.repetition.is_some_and(Repetition::refers_back));
        let may_inherit = repeated.is_some_and(|same| drops_a_part(same, &request, denies_body));
        let repeats_stranger =
            repeated.is_some() && context.current().is_some_and(|first| first.is_stranger);
        let mut draft = draft(request, quote.clone());
        if may_inherit {
            draft.guess = Some(Guess::InheritedParts);
            draft.doubts.push(Unread {
                quote: quote.clone(),
                why: Why::Guess(Guess::InheritedParts),
            });
        }

        draft.is_first = self.is_first;
        draft.opens_as_stranger = self.opens_as_stranger;
        if self.must_be_anonymous && !draft.scope.anonymous {
            return None;
        }
        draft.is_stranger = self.must_be_anonymous || repeats_stranger && draft.scope.anonymous;
        draft.is_spelt_out = denies_body || self.repetition.is_some();
        draft.standalone = context.mode() == Mode::Verify;
        match self.repetition {
            None => Some(vec![draft]),
            Some(repetition) => repetition.drafts(draft, same.is_some(), context),
        }
    }
}

/// Whether the first request has a header or a body of which the second says nothing.
fn drops_a_part(first: &Request, second: &Request, denies_body: bool) -> bool {
    let has_body = |request: &Request| request.body.is_some() || request.upload.is_some();
    let is_unsaid = |name: &str| !second.omits(name) && second.header(name).is_none();
    let drops_header = first
        .headers
        .iter()
        .map(header_name)
        .any(|name| !name.starts_with("content-") && is_unsaid(&name));
    let restores_header = first.omitted.iter().any(|name| is_unsaid(name));
    drops_header || restores_header || has_body(first) && !has_body(second) && !denies_body
}

/// "In `GET /x`, …".
fn is_topic(c: &mut Cursor) -> Option<()> {
    let first = c.after("in|for", Cursor::name)?;
    if !first.starts_with("GET ") {
        c.target().filter(|_| first == "GET")?;
    }
    c.need(",")
}

/// "Without a token, …".
fn stranger_first(c: &mut Cursor) -> Option<()> {
    clause::status::no_credentials(c)?;
    c.need(",")
}

fn is_content_type(line: &Template) -> bool {
    line.to_string().to_lowercase().starts_with("content-type")
}

pub fn request(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let mut drafts = Outline::read(c, context)?.into_drafts(&c.quote_from(start), context)?;
    drafts.last_mut()?.standalone &= c.at_boundary();
    if let [first, second] = &mut drafts[..] {
        c.attempt(|c| repetition::statuses_in_turn(c, first, second));
    } else if let Some(both) = c.attempt(|c| repetition::counted(c, &drafts[0])) {
        return Some(both);
    }
    Some(drafts)
}

/// A request with the credentials that follow its status, which no response would have.
pub fn with_credentials(c: &mut Cursor, context: &mut Context) -> Option<Request> {
    let request = context.current()?.request()?;
    // A login may answer with a bearer token.
    let is_named = c.sees("a|the? basic") || request.is_safe() && c.sees("a|the? bearer");
    let line = c.look(|c| c.after("the|a|an? header?", Cursor::code));
    let is_line =
        line.is_some_and(|line| line.starts_with("Authorization:") || line.starts_with("Cookie:"));
    if !is_named && !is_line {
        return None;
    }
    let part = request_part::read(c, context, request)?;
    c.need_boundary()?;
    request_assembly::assemble(request.clone(), vec![part], None)
}

fn request_line(c: &mut Cursor, context: &mut Context) -> Option<Request> {
    c.attempt(|c| in_span(c, context))
        .or_else(|| in_words(c, context))
}

fn in_span(c: &mut Cursor, context: &mut Context) -> Option<Request> {
    let start = c.position();
    let span = c.code().or_else(|| c.token(Kind::Quote))?;
    let (verb, url) = span.trim().split_once(' ')?;
    let (method, url) = (method(verb)?, url.trim());
    if !is_target(url) || url.contains([' ', '*']) {
        return None;
    }
    Some(Request {
        method,
        url: context.template(url, &c.quote_from(start))?,
        ..Request::default()
    })
}

fn in_words(c: &mut Cursor, context: &mut Context) -> Option<Request> {
    // "Delete /tmp/x" is an instruction, not a request.
    let method = method(c.name().filter(|word| *word != "Delete")?)?;
    if !c.eat("request is sent|made to") {
        c.eat("request? to|on|of|for?");
    }
    to_address(c, context, method)
}

fn to_address(c: &mut Cursor, context: &mut Context, method: String) -> Option<Request> {
    Some(Request {
        method,
        url: context.address(c)?.1,
        ..Request::default()
    })
}

/// "POST `{…}` to /x", "send `{…}` to `POST /x`", "PUT the following to /x:" before a fence.
fn body_first(
    c: &mut Cursor,
    context: &mut Context,
    is_sent: bool,
) -> Option<(Request, Vec<Part>)> {
    let verb = c.choose(&[
        ("post|posts|posting", "POST"),
        ("put", "PUT"),
        ("patch", "PATCH"),
    ]);
    if verb.is_none() && !is_sent {
        return None;
    }
    // The fence is then read as a part, at the colon.
    let is_below = c.eat("the_following|following|this json? body|payload?");
    let mut parts = Vec::new();
    if !is_below {
        c.eat("request with");
        let file = c.after("the contents|content of the? file?", |c| {
            request_part::path(c, context).filter(|_| c.sees("to"))
        });
        parts.push(
            file.map(Part::BodyFromFile)
                .or_else(|| request_part::content(c, context))?,
        );
    }
    c.need("to")?;
    let line = match verb {
        Some(verb) => to_address(c, context, verb.into())?,
        None => request_line(c, context)?,
    };
    if is_below {
        parts.push(request_part::content(c, context)?);
    }
    Some((line, parts))
}

/// "Upload `logo.png` as `file` to /x", "uploading `logo.png` to `PUT /x` as `file`".
fn upload_first(c: &mut Cursor, context: &mut Context) -> Option<(Request, Vec<Part>)> {
    c.need("upload|uploads|uploading the? file?")?;
    let path = request_part::path(c, context)?;
    let field = c.attempt(|c| request_part::field_of_file(c, context));
    c.need("to")?;
    let line = c
        .attempt(|c| request_line(c, context))
        .or_else(|| to_address(c, context, "POST".into()))?;
    let field = field.or_else(|| request_part::field_of_file(c, context))?;
    Some((line, vec![Part::File { field, path }]))
}

/// "`version` field", "every item in `items`".
fn part_of_json(c: &mut Cursor) -> Option<()> {
    if c.eat("every|each|all|first|last") {
        c.word()?;
        c.after("in|of", |c| c.code().filter(|span| !span.contains(' ')));
        return Some(());
    }
    c.code()?;
    c.need("field")
}

/// "The status code of GET /api/me is 401", "The `Location` header of /old is /new".
pub fn part_of_response(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.eat("the");
    let is_part = c.eat("http? status_code|status|response_body|response|body|json")
        || c.attempt(|c| c.name().and_then(|_| c.need("header")))
            .is_some();
    if !is_part {
        part_of_json(c)?;
    }
    let noun = start..c.position();
    c.need("of|from|for|to|returned_by|in_the_response_to|in_the_response_of|in")?;
    let needs_method = !is_part || !c.follows("of|from|for");
    let mut draft = match c.attempt(|c| request(c, context)) {
        Some(mut drafts) if drafts.len() == 1 || !needs_method => drafts.pop()?,
        _ if needs_method => return None,
        _ => draft(Request::get(context.address(c)?.1), c.quote_from(start)),
    };
    let is_body = c.moved_to(noun.end - 1).sees("body|response");
    if is_body && let Some(likeness) = c.attempt(|c| likeness::of(c, context, Subject::Body)) {
        let claim = Claim::stated(Assertion::Likeness(likeness), c.quote_from(start));
        draft.claims.push(claim);
        return Some(vec![draft]);
    }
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
