//! A request that is spread over passages, and words that say which of two requests is meant.

use std::ops::Range;

use super::Reader;
use super::passages::{is_data, words_of};
use super::reader::Sentence;
use crate::plan::action::{self, Mode, Outline};
use crate::plan::clause;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::Action;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::words::{Cursor, Words};
use crate::spec::{Passage, Text, Use};

const ANSWERS: &str = "it|the_request|the_first_request|the_first? should|must? returns|return|\
    responds|respond|gives|succeeds|succeed|fails|fail|is_rejected|be_rejected|redirects|redirect|\
    sets|set|response_:|→";

/// What the passages after a request's parts begin with.
struct Rest {
    passages: Vec<Passage>,
    /// Whether a part had only a label, such as "Body:", which a response has too.
    follows_label: bool,
}

/// The words of the first passage with the fence that completes them, and the passages after those.
fn next_words(passages: &[Passage]) -> Option<(Words, &[Passage])> {
    let [first @ Passage::Prose(text), rest @ ..] = passages else {
        return None;
    };
    let mut words = words_of(first);
    match rest {
        [fence, later @ ..] if text.trim_end_matches('*').ends_with(':') && is_data(fence) => {
            words.append(words_of(fence), None);
            Some((words, later))
        }
        _ => Some((words, rest)),
    }
}

impl Reader<'_> {
    /// Reads a request of which the first passage claims nothing, the parts under it, and then what
    /// is claimed of it. Reads nothing if the passages are no such thing.
    pub fn read_request(&mut self, passages: &[Passage], mode: Mode) -> bool {
        if passages.len() < 2 || !matches!(mode, Mode::Criterion | Mode::Verify) {
            return false;
        }
        let checkpoint = self.sheet().checkpoint();
        if let Some(mut rest) = self.open_request(passages, mode) {
            // A placeholder among the parts has refused the item, and says why.
            if !self.sheet().is_whole_since(&checkpoint) {
                return true;
            }
            if is_header_before_answer(&rest.passages) {
                let header = rest.passages.remove(0);
                self.leave(header.text().clone(), Why::Guess(Guess::RequestPart));
                for draft in self.sheet().focused() {
                    draft.guess = Some(Guess::RequestPart);
                }
            }
            self.read_all(&rest.passages, Mode::Expected, None);
            let opened = &self.drafts()[checkpoint.drafts()..];
            if mode == Mode::Verify && rest.passages.is_empty() || is_answered(opened, &rest) {
                return true;
            }
        }
        self.sheet().rollback(&checkpoint);
        false
    }

    fn open_request(&mut self, passages: &[Passage], mode: Mode) -> Option<Rest> {
        let (words, later) = next_words(passages)?;
        let mut c = words.cursor();
        self.label(&mut c, mode);
        let start = c.position();
        let mut outline = self.with_context(mode, |context| Outline::read(&mut c, context))?;
        let quote = c.quote_from(start);
        c.eat("with? :|.|,");
        if !c.is_done() {
            return None;
        }
        self.enter_pieces(&c.quote_from(start));
        let rest = self.read_parts(&mut outline, later, mode);
        for draft in self.with_context(mode, |context| outline.into_drafts(&quote, context))? {
            self.sheet().open(draft);
        }
        Some(rest)
    }

    fn read_parts(&mut self, outline: &mut Outline, mut passages: &[Passage], mode: Mode) -> Rest {
        let mut rest = Rest {
            passages: Vec::new(),
            follows_label: false,
        };
        while let Some((words, later)) = next_words(passages) {
            let mut c = words.cursor();
            let is_labelled = !c.sees("and? with|using|send|sending|request|uploading");
            let part = self.with_context(mode, |context| outline.read_further(&mut c, context));
            if part.is_none() {
                break;
            }
            rest.follows_label |= is_labelled;
            self.enter_pieces(&c.quote_from(0));
            c.eat(".|,|;");
            if c.is_done() {
                passages = later;
                continue;
            }
            // The words go on to what is claimed.
            let own = passages[0].text();
            let start = c.peek().map_or(0, |next| next.range.start).min(own.len());
            let claims = own.slice(start..own.len());
            rest.passages.push(Passage::Prose(claims));
            passages = &passages[1..];
            break;
        }
        rest.passages.extend_from_slice(passages);
        rest
    }

    /// Whatever stands between a passage and its fence is no part of them.
    fn enter_pieces(&mut self, words: &Text) {
        for span in words.pieces() {
            self.sheet().ledger().enter(span, Use::Action, "request");
        }
    }

    /// "GET /me returns 200 with bearer token `$T`".
    pub(super) fn add_credentials(&mut self, c: &mut Cursor, sentence: &Sentence) -> bool {
        let start = c.position();
        let is_own = self.drafts().len() == sentence.checkpoint.drafts() + 1;
        if !is_own || !c.follows("with") {
            return false;
        }
        let before = c.moved_to(sentence.start);
        if before.finds(start, "without|with_no|unauthenticated|anonymous") {
            return false;
        }
        let amended = self.with_context(Mode::Criterion, |context| {
            c.attempt(|c| action::with_credentials(c, context))
        });
        let (Some(request), [draft]) = (amended, self.sheet().focused()) else {
            return false;
        };
        draft.target = Target::Ready(Action::Http(Box::new(request)));
        draft.scope.anonymous = false;
        self.enter_from(c, start, Use::Action, "request");
        true
    }

    /// Reads "the first", "the second request" or "both requests", and turns to them.
    pub(super) fn turn_to_request(&mut self, c: &mut Cursor) -> bool {
        let (start, mut after) = (c.position(), *c);
        let Some(which) = ordinal(&mut after) else {
            return false;
        };
        let Some(last) = self.drafts().last().filter(|last| last.request().is_some()) else {
            return false;
        };
        if after.look(|c| clause::read(c, &last.scope)).is_none() {
            return false;
        }
        let is_one_more = after.follows("request|call") || last.is_first;
        // After a single request, "the second request" is that one again.
        if which == (1..2) && self.drafts().len() == 1 && is_one_more {
            let second = last.repeated(after.quote_from(start));
            self.sheet().open(second);
        }
        let Some(first) = pair(self.drafts()) else {
            return false;
        };
        let earlier = &mut self.sheet().drafts_mut()[first];
        earlier.standalone = true;
        if which.start == 0 && earlier.guess == Some(Guess::WhichRequest) {
            earlier.guess = None;
        }
        self.sheet().turn_to(first + which.start..first + which.end);
        *c = after;
        self.enter_from(c, start, Use::Action, "which request");
        true
    }
}

/// "Header: `Content-Type: …`" under a GET stands where a part does, and says what a response has.
fn is_header_before_answer(passages: &[Passage]) -> bool {
    let [header, next, ..] = passages else {
        return false;
    };
    words_of(header).cursor().sees("header|headers :") && words_of(next).cursor().sees(ANSWERS)
}

/// Whether a claim comes right after the parts. Words between them could be a part that was not
/// read. Without a verb after it, "Body: …" may be the start of a description of the response.
fn is_answered(drafts: &[Draft], rest: &Rest) -> bool {
    let Some(next) = rest.passages.first() else {
        return false;
    };
    let words = words_of(next);
    if rest.follows_label && !words.cursor().sees(ANSWERS) {
        return false;
    }
    // Under "GET /x twice", a claim may be about either or both.
    if drafts
        .iter()
        .any(|draft| draft.claims.is_empty() && !draft.standalone)
    {
        return false;
    }
    let span = next.text().span().range();
    let mut claims = drafts.iter().flat_map(|draft| &draft.claims);
    claims.any(|claim| span.contains(&claim.quote.span().start))
}

fn ordinal(c: &mut Cursor) -> Option<Range<usize>> {
    let which = c.choose(&[("the first", 0..1), ("the second", 1..2), ("both", 0..2)])?;
    let is_named = c.eat("request|requests|call|calls|attempt|attempts|response|responses");
    c.eat("one|time it?");
    // "The first is…" may be about an element.
    if is_named || c.sees("should? returns|return|responds|respond|succeeds|succeed|fails|gets") {
        Some(which)
    } else {
        None
    }
}

/// The index of the first of two requests, where no others can be meant.
fn pair(drafts: &[Draft]) -> Option<usize> {
    let [earlier @ .., first, second] = drafts else {
        return None;
    };
    let (first, second) = (first.request()?, second.request()?);
    let mut others = earlier.iter().filter(|draft| draft.scope.has_response());
    let is_clear = if first == second {
        others.all(|draft| draft.request() != Some(first))
    } else {
        others.next().is_none()
    };
    if is_clear { Some(earlier.len()) } else { None }
}
