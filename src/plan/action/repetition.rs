//! A request that is sent a second time.

use super::request::{self, SENDS};
use super::{Context, Mode};
use crate::plan::clause::status::code_word;
use crate::plan::draft::Draft;
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::words::{Cursor, Kind};

#[derive(Clone, Copy, PartialEq)]
pub enum Repetition {
    /// "POST /x twice".
    Twice,
    /// "A second POST /x".
    Second,
    /// "POST /x again".
    Again,
}

/// The words after a request that say so.
pub fn read(c: &mut Cursor) -> Option<Repetition> {
    c.choose(&[
        ("twice|two_times in_a_row?", Repetition::Twice),
        ("again|a_second_time", Repetition::Again),
    ])
}

impl Repetition {
    pub fn refers_back(self) -> bool {
        self != Self::Twice
    }

    /// What is sent. `follows_same` says whether the action before it went to the same place.
    pub fn drafts(self, draft: Draft, follows_same: bool, context: &Context) -> Option<Vec<Draft>> {
        let mut first = draft.clone();
        match self {
            Self::Second | Self::Again if follows_same => return Some(vec![draft]),
            // Until something is said of the first, nothing says that it has to succeed.
            Self::Twice => first.guess = Some(Guess::WhichRequest),
            Self::Second if context.current().is_none() => {
                first.guess = Some(Guess::FirstRequest);
                first.standalone = true;
                first.preparatory = true;
            }
            Self::Second | Self::Again => return None,
        }
        Some(vec![first, draft])
    }
}

/// "returns 201, then 409", "returns 201 the first time and 409 the second time".
pub fn statuses_in_turn(c: &mut Cursor, first: &mut Draft, second: &mut Draft) -> Option<()> {
    let start = c.position();
    c.need("should? returns|return|responds_with|respond_with|gives|give")?;
    let earlier = code_word(c.token(Kind::Word)?)?;
    let is_counted = c.eat("the first time ,? and");
    if !is_counted {
        c.need(",? and? then")?;
    }
    let later = code_word(c.token(Kind::Word)?)?;
    if is_counted {
        c.need("the second time?")?;
    }
    // Whatever more is said may be about either.
    if first.guess != Some(Guess::WhichRequest) || !(c.is_done() || c.sees(".")) {
        return None;
    }
    first.guess = None;
    for (draft, status) in [(first, earlier), (second, later)] {
        let assertion = Assertion::Holds(Subject::Status, status);
        draft
            .claims
            .push(Claim::stated(assertion, c.quote_from(start)));
        draft.scope.opening = false;
    }
    Some(())
}

/// The same of a request that is not said to be sent twice, where the words count the times.
pub fn counted(c: &mut Cursor, draft: &Draft) -> Option<Vec<Draft>> {
    if draft.is_spelt_out || !c.finds(c.sentence_end(), "the first time") {
        return None;
    }
    let (mut first, mut second) = (draft.clone(), draft.clone());
    first.guess = Some(Guess::WhichRequest);
    second.is_spelt_out = true;
    statuses_in_turn(c, &mut first, &mut second)?;
    Some(vec![first, second])
}

/// "repeating the request", "sending it again", "a second identical request".
pub fn same_request(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let earlier = context.current()?.request()?;
    let is_repeated = c.eat("repeat|repeats|repeating|resend|resending|retry|retrying");
    let is_sent = !is_repeated && c.eat(SENDS);
    let is_another = c.eat("a_second_identical|a_second|an_identical|a_duplicate|a_repeated")
        || context.current()?.is_first && c.eat("the second");
    let is_same = !is_another && c.eat("the same");
    if is_another || is_same || c.eat("the|this|that") {
        let names_method = c
            .attempt(|c| request::method(c.name()?).filter(|method| *method == earlier.method))
            .is_some();
        if !c.eat("request|call") && !names_method {
            return None;
        }
    } else {
        c.need("it")?;
    }
    let is_again = !is_repeated && !is_another && c.eat("sent? again|a_second_time");
    let has_same_body = c.eat("with the same body|payload");
    // With an address or parts of its own, it is another request.
    let goes_on = c.sees("to|with|without|using") || c.look(Cursor::target).is_some();
    let is_told = is_repeated || is_another || is_again || is_same && is_sent;
    if goes_on || !is_told || has_same_body && earlier.header("content-type").is_none() {
        return None;
    }
    let mut draft = context.current()?.repeated(c.quote_from(start));
    draft.standalone = context.mode() == Mode::Verify && c.at_boundary();
    Some(vec![draft])
}
