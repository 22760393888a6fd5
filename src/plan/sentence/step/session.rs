//! Who the later steps are: a stranger, someone who has logged in, or the bearer of a header.

use super::Phase;
use super::voice::ACTOR;
use crate::plan::action::Mode;
use crate::plan::draft::Draft;
use crate::plan::model::check::Action;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Words, mentions, read_whole};
use crate::spec::{Text, Use};

/// What a request is said to be for, before the words that name it.
pub struct Purpose {
    pub words: Text,
    pub request: Text,
    pub logs_in: bool,
}

/// "I am logged in via POST /login…", "I have created an order by posting … to /orders".
pub fn purpose(text: &Text) -> Option<Purpose> {
    let words = Words::new(text);
    let mut c = words.cursor();
    if !c.eat("i'm|i've") {
        c.need(ACTOR)?;
        c.eat("am|is|are|have|has");
    }
    let logs_in = c.eat("logged_in|log_in|logs_in|signed_in|sign_in|signs_in|login");
    let made = c.after(
        "create|creates|created|add|adds|added a|an new?",
        Cursor::word,
    );
    c.need("via|with|by|using|through sending?")?;
    let start = c.position();
    let request = c.moved_to(c.end()).quote_from(start);
    let is_post = c.sees("a? post|posting") || c.look(Cursor::name)?.starts_with("POST ");
    let route = c.find_in_sentence(|c| {
        let spanned = c.attempt(|c| c.name()?.strip_prefix("POST "));
        spanned.or_else(|| c.target())
    });
    let last = route?.1.rsplit('/').next()?;
    // Any other noun would say more than the route does.
    let is_named = made.is_some_and(|noun| last.strip_suffix('s') == Some(noun));
    Some(Purpose {
        words: c.moved_to(start).quote_from(0),
        request: request.replace_range(0..0, "I send "),
        logs_in,
    })
    .filter(|_| is_post && (logs_in || is_named))
}

impl Reader<'_> {
    /// "I am not logged in", which holds for as long as no step can have changed it.
    pub(super) fn read_stranger(&mut self, text: &Text, phase: Phase) -> bool {
        let is_given =
            phase == Phase::Given || phase == Phase::Body && !self.sheet().story().only_prepares;
        let is_first = is_given && self.drafts().iter().all(Draft::starts_no_session);
        let story = self.sheet().story();
        // What a browser keeps of a login cannot be taken back.
        let mut earlier = story.before.iter().map(|check| &check.action);
        let is_new = is_first
            && story.headers.len() == story.inherited_headers
            && !earlier.any(|action| matches!(action, Action::Visit(_)));
        if !is_new || read_whole(text, stranger).is_none() {
            return false;
        }
        story.is_stranger = true;
        story.headers.clear();
        story.inherited_headers = 0;
        self.enter(text, Use::Action, "new session");
        true
    }

    /// "Send the header `Authorization: Bearer $TOKEN` from now on".
    pub(super) fn read_standing_header(&mut self, text: &Text, phase: Phase) -> bool {
        let stated = read_whole(text, |c| standing_header(c, false));
        let is_stated = stated.is_some();
        let line = match stated {
            None if phase == Phase::Given => read_whole(text, |c| standing_header(c, true)),
            stated => stated,
        };
        let Some(line) = line else {
            return false;
        };
        // After a request, a header that is only named may be one of its response.
        let follows_request = self.drafts().iter().any(|draft| draft.scope.has_response());
        if is_stated || !follows_request || line.starts_with("Authorization:") {
            self.send_from_now_on(&line, text);
        } else if mentions(text, "is") {
            return false;
        } else {
            self.leave(text.clone(), Why::Guess(Guess::RequestPart));
        }
        true
    }

    pub(super) fn send_from_now_on(&mut self, line: &str, text: &Text) {
        let header = self.with_context(Mode::Verify, |context| context.template(line, text));
        self.enter(text, Use::Action, "standing header");
        let story = self.sheet().story();
        story.is_shared = true;
        story.headers.extend(header);
    }
}

fn stranger(c: &mut Cursor) -> Option<()> {
    if c.eat("an? anonymous|unauthenticated|logged-out user|visitor|client|caller") {
        return Some(());
    }
    if !c.eat("i'm") {
        c.need(ACTOR)?;
        if c.eat("with|have|has no session|token|credentials") {
            return Some(());
        }
        c.need("who? am|is|are")?;
    }
    c.need(
        "not_logged_in|not_signed_in|not_authenticated|logged_out|signed_out|unauthenticated|\
         anonymous",
    )
}

/// With `is_given`, to name a header is to send it.
fn standing_header(c: &mut Cursor, is_given: bool) -> Option<String> {
    const ALWAYS: &str = "from_now_on|with_every_request|on_every_request|with_each_request";
    let mut is_lasting = c.eat(ALWAYS) && c.eat(",? i?");
    let lasts = c.choose(&[
        ("send", false),
        ("set|sets|use|uses|am_using", true),
        (
            "am|is|are? authenticated|authenticate|authenticates with|using",
            true,
        ),
    ]);
    if lasts.is_none() && !is_given {
        return None;
    }
    c.eat("have|has");
    c.eat("the|a|an|my");
    let line = if c.eat("bearer token is|to?") || lasts.is_some() && c.eat("auth|access? token") {
        let token = c.literal()?.text;
        format!(
            "Authorization: Bearer {}",
            token.trim_start_matches("Bearer ")
        )
    } else {
        header_line(c, is_given)?
    };
    is_lasting |= c.eat(ALWAYS) || lasts.unwrap_or(true);
    Some(line).filter(|_| is_lasting)
}

fn header_line(c: &mut Cursor, is_given: bool) -> Option<String> {
    let says_header = c.eat("request? header");
    let first = match c.literal() {
        Some(literal) => literal.text,
        None => {
            let is_name = |word: &&str| word.starts_with(char::is_uppercase);
            c.word().filter(is_name)?.to_owned()
        }
    };
    if !says_header {
        c.need("request? header")?;
    }
    let verb = if is_given {
        "is_set_to|set_to|is|to"
    } else {
        "to"
    };
    match c.after(verb, Cursor::literal) {
        Some(value) if !first.contains(':') => Some(format!("{first}: {}", value.text)),
        None if first.contains(": ") => Some(first),
        _ => None,
    }
}
