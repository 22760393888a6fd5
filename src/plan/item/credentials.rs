//! Who a request is sent as, where that is said outside the request's own words.

use std::ops::Range;

use super::steps;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Check, Request};
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Kind, Words, mentions, read_whole};
use crate::spec::{Document, Item, Test, Text, Use};

const CREDENTIAL: &str = "token|tokens|auth|authentication|authenticated|authenticating|\
    authorization|authorisation|credential|credentials|login|logged|logging|logged-in|signed|\
    signing|signed-in|sign-in|session|cookie|cookies|key|header|headers|bearer|jwt|account";

/// "Auth-Required: true" is a circumstance, which a command arranges only by sending credentials.
pub fn read_auth(reader: &mut Reader, test: &Test) {
    let mut quotes = reader
        .drafts()
        .iter()
        .map(|draft| draft.quote.to_lowercase());
    let is_arranged = quotes.any(|quote| steps::may_send_credentials(&quote))
        || reader.drafts().iter().any(is_in_prose) && has_credential_header(reader);
    for field in &test.auth {
        let value = field.part(field.trim_matches('`'));
        let is_absent = read_whole(&value, |c| {
            c.need("false|no|none|n/a|guest|anonymous|public")
        })
        .is_some();
        if is_absent {
            let story = reader.sheet().story();
            story.is_stranger = true;
            let inherited = story.inherited_headers;
            for draft in reader.sheet().drafts_mut() {
                let headers = &mut draft.standing_headers;
                headers.drain(..inherited.min(headers.len()));
            }
        }
        if is_absent || is_arranged {
            reader.enter(field, Use::Note, "auth field");
        } else {
            reader.leave(field.clone(), Why::NoCredentials);
        }
    }
}

fn is_in_prose(draft: &Draft) -> bool {
    matches!(draft.target, Target::Page(_)) || draft.request().is_some_and(|own| own.curl.is_none())
}

/// Whether the configuration or `Before each` gives requests one.
fn has_credential_header(reader: &mut Reader) -> bool {
    let setting = reader.setting();
    let mut defaults = setting.facts.defaults().headers.iter();
    let story = reader.sheet().story();
    let mut inherited = story.headers.iter().take(story.inherited_headers);
    !setting.document.is_issue && defaults.any(|header| header.is_credential)
        || inherited.any(|line| steps::may_send_credentials(&line.to_string().to_lowercase()))
}

/// A title such as "Guest access" asserts nothing, until requests carry credentials that their own
/// words do not give. Then it may say that they should not.
#[derive(Default)]
pub struct Strangers {
    /// Such words above items, with the lines that they bear on.
    above: Option<Vec<(Text, Range<usize>)>>,
}

impl Strangers {
    pub fn apply(&mut self, item: &Item, reader: &mut Reader) {
        if !inherits_credentials(reader) {
            return;
        }
        let document = reader.setting().document;
        let above = self.above.get_or_insert_with(|| above(document)).iter();
        let mut above = above.filter(|(_, lines)| lines.contains(&item.line));
        let own = reader
            .sheet()
            .ledger()
            .prose()
            .into_iter()
            .find(speaks_of_stranger);
        let words = own
            .or_else(|| above.next().map(|(words, _)| words.clone()))
            .or_else(|| blank_credential(document, item.line));
        if let Some(words) = words {
            reader.doubt(&words, Why::Guess(Guess::Stranger));
            reader.sheet().guess(Guess::Stranger);
        }
    }
}

/// Whether an item's requests may carry credentials, and say nothing of them.
fn inherits_credentials(reader: &mut Reader) -> bool {
    let setting = reader.setting();
    let has_session = setting.facts.defaults().gives_jar_to(setting.document)
        || reader.sheet().story().before.iter().any(may_log_in);
    if !has_session && !has_credential_header(reader) || reader.sheet().story().is_stranger {
        return false;
    }
    let visits = |draft: &Draft| matches!(draft.target, Target::Ready(Action::Visit(_)));
    let is_told = |draft: &Draft| {
        draft.is_stranger || draft.request().is_some_and(Request::picks_credentials)
    };
    let drafts = reader.drafts();
    drafts
        .iter()
        .any(|draft| is_in_prose(draft) || has_session && visits(draft))
        && !drafts.iter().any(is_told)
}

fn may_log_in(check: &Check) -> bool {
    const SIGNS: [&str; 6] = ["login", "log-in", "sign", "session", "auth", "regist"];
    match &check.action {
        Action::Visit(_) => true,
        Action::Http(request) => {
            let url = request.url.to_string().to_lowercase();
            request.curl.is_none() && SIGNS.iter().any(|sign| url.contains(sign))
        }
        _ => false,
    }
}

fn above(document: &Document) -> Vec<(Text, Range<usize>)> {
    let mut found = Vec::new();
    for lead in &document.leads {
        found.push((lead.text.clone(), lead.lines.clone()));
    }
    for own in &document.prerequisites {
        let line = document.quote(document.line(own.item.line));
        found.push((line, own.scope.clone()));
    }
    found.retain(|(words, _)| speaks_of_stranger(words));
    found
}

/// It can only make a verdict more careful, so its lists are open.
fn speaks_of_stranger(text: &Text) -> bool {
    const ALONE: &str = "unauthenticated|unauthorized|unauthorised|anonymous|anonymously|anon|\
        guest|guests|stranger|strangers|logged-out|signed-out|logged_out|signed_out|tokenless|\
        no-auth|publicly|is_public|are_public";
    let words = Words::new(text);
    let c = words.cursor();
    mentions(text, ALONE)
        || mentions(
            text,
            "public endpoint|endpoints|route|routes|page|pages|access",
        )
        || (0..c.end()).any(|at| c.moved_to(at).look(denies_credential).is_some())
}

/// "No bearer token", "missing `Authorization` header", "Auth: none".
fn denies_credential(c: &mut Cursor) -> Option<()> {
    if c.eat(CREDENTIAL) {
        c.eat("required? :|is|are?");
        return c.need("none|no|false|n/a|missing|absent|omitted|not");
    }
    c.need("no|not|without|missing|absent|lacking|lacks|omit|omits|omitting|never|before")?;
    let near = (c.position()..c.end()).take(4).map(|at| c.moved_to(at));
    let mut near = near.take_while(|c| !c.sees_kind(Kind::Mark));
    near.find(|c| c.sees(CREDENTIAL)).map(drop)
}

/// A row of a table that leaves its column for credentials empty.
fn blank_credential(document: &Document, line: usize) -> Option<Text> {
    let text = |line: usize| &document.text[document.line(line).range()];
    let rows = (1..=line)
        .rev()
        .take_while(|line| text(*line).contains('|'));
    let header = rows.last().filter(|header| *header + 1 < line)?;
    let mut cells = text(header).split('|').zip(text(line).split('|'));
    cells.find(|(name, cell)| {
        let cell = cell.trim_matches([' ', '(', ')', '`', '-', '—', '–']);
        matches!(cell.to_lowercase().as_str(), "" | "none" | "no" | "n/a")
            && mentions(name, CREDENTIAL)
    })?;
    Some(document.quote(document.line(line)))
}
