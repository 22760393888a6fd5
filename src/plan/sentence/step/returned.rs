//! Steps that use what the last response gave, with no step to record it.

use crate::plan::action::{Mode, request_draft};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Assertion, Capture, Claim, Request, Subject};
use crate::plan::model::plan::normal;
use crate::plan::model::reason::Guess;
use crate::plan::model::value::{self, Path, Segment, Test, Type};
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Words, read_whole};
use crate::spec::{Text, Use};

const AS_TOKEN: &str = "as a|the|my|our? bearer token";
/// A path from the root, or an address on this machine. Another host must not get our headers.
const OWN_ADDRESS: &str = r"\A(/\z|/[^/\\]|https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?/)";

/// "the returned `token`", "the `id` from the response".
fn field(c: &mut Cursor) -> Option<(String, Path)> {
    let is_returned = c.eat("the returned|response's");
    c.eat("the");
    let path = value::path(c.name()?)?;
    c.eat("field|value");
    if !is_returned {
        c.need("from|in|of the|that previous|last? response")?;
    }
    match path.last()? {
        Segment::Key(name) => Some((name.clone(), path)),
        _ => None,
    }
}

/// "follow the Location header", "GET the URL in the `Location` header".
fn location(c: &mut Cursor) -> Option<()> {
    c.need("follow|follows|get|gets|request|requests|fetch|fetches the")?;
    c.eat("url|address|path in|from|of the");
    c.eat("returned|response's");
    c.name().filter(|name| *name == "Location")?;
    c.eat("header|url");
    Some(())
}

/// Gives the end of words that only name the token which is sent anyway.
fn same_token(c: &mut Cursor) -> Option<usize> {
    c.need("with|using the_same|that bearer? token")?;
    Some(c.position())
}

impl Reader<'_> {
    pub(super) fn read_location(&mut self, text: &Text) -> bool {
        let name = read_whole(text, location).and_then(|()| self.record_location(text));
        let url = name.and_then(|name| {
            self.with_context(Mode::Verify, |context| {
                context.template(&format!("${name}"), text)
            })
        });
        let Some(url) = url else {
            return false;
        };
        self.enter(text, Use::Action, "request");
        self.sheet().open(Draft {
            standalone: true,
            ..request_draft(Request::get(url), text.clone())
        });
        true
    }

    /// "I use the returned `token` as my bearer token".
    pub(super) fn read_returned_token(&mut self, text: &Text) -> bool {
        let found = read_whole(text, |c| {
            c.after("use|uses", field).filter(|_| c.eat(AS_TOKEN))
        });
        let Some(name) = found.and_then(|(_, path)| self.record_token(path, text)) else {
            return false;
        };
        self.send_from_now_on(&format!("Authorization: Bearer ${name}"), text);
        true
    }

    /// The words of a request, with a variable for what they take from the last response.
    pub(super) fn with_returned(&mut self, text: &Text) -> Option<Text> {
        let words = Words::new(text);
        if let Some((start, end)) = words.cursor().find_in_sentence(same_token)
            && !words.cursor().sees("run")
            && self.has_one_token()
        {
            let aside = start.moved_to(end).quote_from(start.position());
            self.enter(&aside, Use::Action, "standing header");
            let from = start.quote_from(0).len();
            return Some(text.replace_range(from..start.moved_to(end).quote_from(0).len(), ""));
        }
        let (start, ((name, path), is_token)) = words.cursor().find_in_sentence(|c| {
            let field = c.after(",? using|with", field)?;
            let is_token = c.eat(AS_TOKEN);
            c.eat(".");
            Some((field, is_token)).filter(|_| c.is_done())
        })?;
        let (request, aside) = (start.quote_from(0), start.moved_to(start.end()));
        let aside = aside.quote_from(start.position());
        if is_token {
            let part = format!(" with bearer token `${}`", self.record_token(path, &aside)?);
            return Some(text.replace_range(request.len()..text.len(), &part));
        }
        if !request.contains(&format!("{{{name}}}")) && !request.contains(&format!("<{name}>")) {
            return None;
        }
        let mut recorded = self.drafts().iter().flat_map(|draft| &draft.captures);
        if recorded.any(|own| normal(&own.name) == normal(&name)) {
            return None;
        }
        self.record_earlier(name, Subject::Json, path, &aside)?;
        self.enter(&aside, Use::Capture, "returned value");
        Some(request)
    }

    /// Whether a standing bearer token is the only one that has been sent.
    fn has_one_token(&mut self) -> bool {
        let mut requests = self.drafts().iter().filter_map(Draft::request);
        let has_other = requests.any(|request| request.header("authorization").is_some());
        let lines = self.sheet().story().headers.iter().map(ToString::to_string);
        let tokens: Vec<String> = lines
            .filter(|line| line.starts_with("Authorization:"))
            .collect();
        !has_other && matches!(&tokens[..], [only] if only.starts_with("Authorization: Bearer"))
    }

    fn record_token(&mut self, path: Path, quote: &Text) -> Option<String> {
        let name = format!("RETURNED_TOKEN_{}", self.drafts().len());
        self.record_earlier(name.clone(), Subject::Json, path.clone(), quote)?;
        let is_text = Assertion::Holds(Subject::Json, Test::Type(Type::String).at(path));
        let last = self.sheet().drafts_mut().last_mut()?;
        last.claims.push(Claim::stated(is_text, quote.clone()));
        Some(name)
    }

    fn record_location(&mut self, quote: &Text) -> Option<String> {
        let header = Subject::Header("location".into());
        let name = format!("RETURNED_URL_{}", self.drafts().len());
        self.record_earlier(name.clone(), header.clone(), Path::new(), quote)?;
        let own = Test::pattern(OWN_ADDRESS, "is a path, or an address on this machine");
        let last = self.sheet().drafts_mut().last_mut()?;
        for (test, guess) in [(Test::Empty.negated(), None), (own, Some(Guess::OtherHost))] {
            last.claims.push(Claim {
                guess,
                ..Claim::stated(Assertion::Holds(header.clone(), test), quote.clone())
            });
        }
        Some(name)
    }

    fn record_earlier(
        &mut self,
        name: String,
        from: Subject,
        path: Path,
        quote: &Text,
    ) -> Option<()> {
        let is_shared = self.sheet().story().is_shared;
        let last = self.sheet().drafts_mut().last_mut()?;
        last.request().filter(|_| is_shared)?;
        last.captures.push(Capture {
            name,
            from,
            path,
            is_needed_at_once: false,
            quote: quote.clone(),
        });
        self.sheet().note_recorded();
        Some(())
    }
}
