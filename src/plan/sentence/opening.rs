//! What may stand before a sentence's action: a label that only names it, or a time limit.

use std::time::Duration;

use super::Reader;
use super::reader::Sentence;
use crate::plan::action::Mode;
use crate::plan::clause::{self, Medium};
use crate::plan::draft::Draft;
use crate::plan::model::check::Assertion;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind, lexicon};
use crate::spec::{Text, Use};

const MAX_LABEL_WORDS: usize = 3;
/// Nouns that say what a criterion is about, and nothing of when it holds.
const TOPICS: &str = "happy_path|smoke|sanity|health|healthcheck|liveness|readiness|api|cli|http|\
    endpoint|route|command|file|page|check|test|tests|version|help|usage|build|lint|formatting|\
    docs|documentation|readme|changelog|license|licence|manifest|config|configuration|homepage|\
    listing|search|sorting|filtering|pagination|validation|routing|headers|security|performance|\
    regression";
/// Words that may say who asks or where, even if the action has them too.
const CIRCUMSTANCES: &str = "admin|admins|administrator|user|guest|owner|member|staff|root|\
    anonymous|public|private|internal|local|remote|offline|online|production|prod|staging|dev|\
    debug|release|legacy|old|slow|stale|broken|bad|wrong|maintenance|optional|todo|skip|manual|\
    pending|draft|future|later|up|down|on|off";

impl Reader<'_> {
    /// Reads "Health:" before an action. Any words could set a condition, as "Database down:" does.
    /// So each must be a topic from a closed list, or say again what the action says.
    pub(super) fn label(&mut self, c: &mut Cursor, mode: Mode) {
        if mode != Mode::Criterion || c.position() > 0 {
            return;
        }
        let Some(colon) = (1..=MAX_LABEL_WORDS).find(|&at| c.moved_to(at).sees(":")) else {
            return;
        };
        let checkpoint = self.sheet().checkpoint();
        let is_name = self.action(&mut c.moved_to(colon + 1), mode)
            && self
                .sheet()
                .current()
                .is_some_and(|draft| only_names(*c, colon, draft));
        self.sheet().rollback(&checkpoint);
        if is_name {
            *c = c.moved_to(colon + 1);
            self.enter_from(c, 0, Use::Name, "label");
        }
    }

    /// Gives the time limit before a sentence to the one action of which that claims something.
    pub(super) fn apply_time_limit(
        &mut self,
        (limit, quote): TimeLimit,
        c: &Cursor,
        sentence: &Sentence,
    ) {
        let words = c.span_from(sentence.start).range();
        let mut timed = self.sheet().drafts_mut().iter_mut().filter(|draft| {
            let mut claims = draft.claims.iter();
            claims.any(|claim| words.contains(&claim.quote.span().start))
        });
        if let (Some(draft), None) = (timed.next(), timed.next())
            && (can_wait(draft) || super::disk::can_await(draft))
        {
            draft.patience = Some(limit);
            return self.enter(&quote, Use::Claim, "time limit");
        }
        for draft in &mut self.sheet().drafts_mut()[sentence.checkpoint.drafts()..] {
            draft.guess = Some(Guess::TimeLimits);
        }
        self.leave(quote, Why::NoRule);
    }
}

pub(super) type TimeLimit = (Duration, Text);

/// "Within 2 seconds," before the rest of a sentence.
pub(super) fn time_limit(c: &mut Cursor) -> Option<TimeLimit> {
    let limit = within(c)?;
    c.eat(",");
    if c.at_boundary() || c.sees(lexicon::PREPOSITION) {
        return None;
    }
    Some(limit)
}

pub(super) fn within(c: &mut Cursor) -> Option<TimeLimit> {
    let start = c.position();
    let millis = c.after("within", clause::duration)?;
    Some((Duration::from_secs_f64(millis / 1e3), c.quote_from(start)))
}

/// "Within 5 s, it does not appear" asks for a watch, not for a retry.
fn can_wait(draft: &Draft) -> bool {
    let last = draft.claims.last().map(|claim| &claim.assertion);
    draft.patience.is_none()
        && matches!(
            draft.scope.medium,
            Medium::Http | Medium::Shell | Medium::Page
        )
        && !matches!(last, Some(Assertion::Holds(_, Test::Not(_))))
}

fn only_names(mut c: Cursor, end: usize, draft: &Draft) -> bool {
    while c.position() < end {
        let is_named = c.eat(TOPICS)
            || c.attempt(|c| method_in_words(c, draft)).is_some()
            || c.position() > 0 && c.position() + 1 < end && c.eat("a|an|the")
            || c.attempt(|c| echo(c, draft)).is_some();
        if !is_named {
            return false;
        }
    }
    true
}

/// "Create", before a POST.
fn method_in_words(c: &mut Cursor, draft: &Draft) -> Option<()> {
    c.need(match draft.request()?.method.as_str() {
        "GET" => "get|list|read|fetch|show|view",
        "POST" => "create|add",
        "PUT" | "PATCH" => "update|edit",
        "DELETE" => "delete|remove",
        _ => return None,
    })
}

/// A word of the route, the command or the path, which is no more than a name.
fn echo(c: &mut Cursor, draft: &Draft) -> Option<()> {
    let says_more = [
        CIRCUMSTANCES,
        lexicon::CONDITION,
        lexicon::CONJUNCTION,
        lexicon::DENIAL,
        lexicon::DETERMINER,
        lexicon::FAILURE,
        lexicon::MODAL,
        lexicon::PREPOSITION,
        lexicon::VERB,
    ];
    if says_more.iter().any(|words| c.sees(words)) {
        return None;
    }
    let word = c.token(Kind::Word)?;
    if !word.chars().all(char::is_alphabetic) || word.ends_with("ed") {
        return None;
    }
    let action = match (draft.request(), draft.route()) {
        (Some(_), Some(route)) => route.path.to_lowercase(),
        _ => draft.scope.action.clone(),
    };
    let mut own = action.split(|c: char| !c.is_alphanumeric());
    own.find(|own| own.trim_end_matches('s') == word.trim_end_matches('s'))?;
    Some(())
}
