//! What became of each of an item's words in one run. The account says how they were read, and
//! words that were read count as checked only if their check ran and held.

use serde::{Deserialize, Serialize};

use crate::judge::{self, Failure};
use crate::plan::model::check::{Action, Check};
use crate::run::Entry;
use crate::spec::{self, Span, Text, Use};

/// Of several marks on some words, the greatest holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Checked,
    Vouched,
    /// Read, but the run did not get as far as a result.
    Unchecked,
    Unread,
    Failed,
}

/// The marked words of an item, in the order of the file.
pub struct Marks(pub Vec<(Span, Mark)>);

/// Words that ask for one thing to be done or judged.
struct Event {
    span: Span,
    is_claim: bool,
    has_held: bool,
}

/// How far a run got that did not reach its end.
struct Stop {
    events: Vec<Event>,
    /// The words at which it stopped.
    span: Span,
    mark: Mark,
}

impl Marks {
    /// `stopped_at` is the index of the check that did not hold, if one of the item's own did not.
    pub fn new(entry: Entry, verdict: &judge::Verdict, stopped_at: Option<usize>) -> Self {
        let checks = entry.plan.approach.checks();
        let stop = match verdict {
            judge::Verdict::Pass(_) | judge::Verdict::Partial => None,
            judge::Verdict::Fail(failure) | judge::Verdict::Undecided(_, failure) => {
                Some(Stop::new(checks, stopped_at, failure))
            }
            judge::Verdict::Manual | judge::Verdict::Skipped => Some(Stop::before_the_start()),
        };
        let unread = entry.plan.approach.unread().iter();
        let doubted: Vec<Span> = unread.map(|unread| place(&unread.quote)).collect();
        let mut marks = Vec::new();
        for words in entry.plan.account.entries() {
            let mut mark = match (words.usage, &stop) {
                (Use::Joint | Use::Name | Use::Note, _) => continue,
                (Use::Unread, _) => Mark::Unread,
                (Use::Vouched, _) => Mark::Vouched,
                (Use::Action | Use::Claim | Use::Capture, None) => Mark::Checked,
                (Use::Action | Use::Claim | Use::Capture, Some(stop)) => stop.mark(words),
            };
            if mark <= Mark::Vouched && doubted.iter().any(|span| span.overlaps(words.span)) {
                mark = Mark::Unread;
            }
            marks.push((words.span, mark));
        }
        Self(marks)
    }

    /// The one that holds for some words together.
    pub fn of(&self, words: &Text) -> Option<Mark> {
        self.within(place(words))
    }

    pub fn within(&self, span: Span) -> Option<Mark> {
        let first = self.0.partition_point(|(own, _)| own.end <= span.start);
        let within = self.0[first..].iter();
        let within = within.take_while(|(own, _)| own.start < span.end);
        within.map(|(_, mark)| *mark).max()
    }
}

fn place(words: &Text) -> Span {
    words.outermost().span()
}

impl Event {
    fn new(words: &Text, is_claim: bool, has_held: bool) -> Self {
        Self {
            span: place(words),
            is_claim,
            has_held,
        }
    }
}

/// The words of each thing that a check does, in order.
pub fn deeds(check: &Check) -> &[Text] {
    match &check.action {
        Action::Visit(visit) => &visit.quotes,
        _ => std::slice::from_ref(&check.quote),
    }
}

impl Stop {
    fn before_the_start() -> Self {
        Self {
            events: Vec::new(),
            span: Span::default(),
            mark: Mark::Unchecked,
        }
    }

    fn new(checks: &[Check], stopped_at: Option<usize>, failure: &Failure) -> Self {
        let Some(stopped_at) = stopped_at else {
            return Self::before_the_start();
        };
        let mut events = Vec::new();
        for (index, check) in checks.iter().enumerate() {
            let (is_over, is_at_hand) = (index < stopped_at, index == stopped_at);
            let deeds = deeds(check);
            let done = if is_at_hand {
                deeds_done(check, failure)
            } else {
                0
            };
            for (number, words) in deeds.iter().enumerate() {
                events.push(Event::new(words, false, is_over || number < done));
            }
            for (number, claim) in check.claims.iter().enumerate() {
                if !claim.implied {
                    let has_held = is_over || is_at_hand && failure.held.contains(&number);
                    events.push(Event::new(&claim.quote, true, has_held));
                }
            }
            for capture in &check.captures {
                events.push(Event::new(&capture.quote, true, is_over));
            }
        }
        let mark = if failure.guess.is_some() {
            Mark::Unread
        } else if failure.kind.is_blocked() {
            Mark::Unchecked
        } else {
            Mark::Failed
        };
        Self {
            events,
            span: place(&failure.quote),
            mark,
        }
    }

    fn mark(&self, words: &spec::Entry) -> Mark {
        if words.span.overlaps(self.span) {
            return self.mark;
        }
        // A defined step stands for actions and claims alike.
        let is_claim = words.usage != Use::Action;
        let mut own = Vec::new();
        for event in &self.events {
            if event.span.overlaps(words.span)
                && (event.is_claim == is_claim || words.rule == "step")
            {
                own.push(event.has_held);
            }
        }
        let has_held = if own.is_empty() {
            // Such words only shape an action, as a header does.
            let has_begun = self.events.iter().any(|event| event.has_held);
            !is_claim && has_begun && words.span.end <= self.span.start
        } else {
            !own.contains(&false)
        };
        if has_held {
            Mark::Checked
        } else {
            Mark::Unchecked
        }
    }
}

/// How many of its [`deeds`] a check did before it failed.
fn deeds_done(check: &Check, failure: &Failure) -> usize {
    let deeds = deeds(check);
    let claims = check.claims.iter().map(|claim| &claim.quote);
    let mut results = claims.chain(check.captures.iter().map(|capture| &capture.quote));
    match deeds.iter().position(|words| *words == failure.quote) {
        Some(failed) if failure.claim.is_none() => failed,
        _ if failure.claim.is_some() || results.any(|words| *words == failure.quote) => deeds.len(),
        _ => 0,
    }
}
