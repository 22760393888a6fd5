//! What became of each of an item's words in one run. The account says how they were read, and
//! words that were read count as checked only if their check ran and held.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::headway::{Event, Headway};
use crate::judge::{self, Failure};
use crate::plan::model::account::{OTHER_TIER, STEP, TRANSCRIPT};
use crate::plan::model::check::Check;
use crate::run::Entry;
use crate::spec::{self, EXAMPLE, Span, Text, Use};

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

/// How far a run got that did not reach its end.
struct Stop<'a> {
    events: Vec<Event<'a>>,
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
            judge::Verdict::Manual => Some(Stop::before_the_start()),
            // Its words were not even read.
            judge::Verdict::Skipped => return Self(Vec::new()),
        };
        let unread = entry.plan.approach.unread().iter();
        let doubted: Vec<Span> = unread.map(|unread| place(&unread.quote)).collect();
        let mut marks: Vec<(Span, Mark)> = Vec::new();
        for whole in entry.plan.account.entries() {
            for span in cut(whole.span, stop.as_ref().map(|stop| stop.span)) {
                let words = spec::Entry { span, ..*whole };
                let mut mark = match (words.usage, &stop, marks.last()) {
                    (Use::Joint | Use::Name | Use::Note, ..) => continue,
                    (Use::Unread, ..) => Mark::Unread,
                    _ if words.rule == OTHER_TIER => Mark::Unchecked,
                    // A cell may fill blanks that fare differently.
                    (_, Some(_), _) if words.rule == EXAMPLE => continue,
                    // Output fares as the command above it does.
                    (_, Some(_), Some((_, above))) if words.rule == TRANSCRIPT => *above,
                    (_, Some(stop), _) => stop.mark(&words),
                    (Use::Vouched, None, _) => Mark::Vouched,
                    (Use::Action | Use::Claim | Use::Capture, None, _) => Mark::Checked,
                };
                if mark <= Mark::Vouched && doubted.iter().any(|own| own.overlaps(span)) {
                    mark = Mark::Unread;
                }
                marks.push((span, mark));
            }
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

/// The parts of a span before, within and after another.
fn cut(span: Span, other: Option<Span>) -> Vec<Span> {
    let Some(other) = other.filter(|other| other.overlaps(span)) else {
        return vec![span];
    };
    let edges = [
        span.start,
        other.start.max(span.start),
        other.end.min(span.end),
        span.end,
    ];
    let parts = edges.windows(2).map(|pair| Span {
        start: pair[0],
        end: pair[1],
    });
    parts.filter(|part| !part.is_empty()).collect()
}

fn place(words: &Text) -> Span {
    words.outermost().span()
}

impl<'a> Stop<'a> {
    fn before_the_start() -> Self {
        Self {
            events: Vec::new(),
            span: Span::default(),
            mark: Mark::Unchecked,
        }
    }

    fn new(checks: &'a [Check], stopped_at: Option<usize>, failure: &Failure) -> Self {
        let Some(stopped_at) = stopped_at else {
            return Self::before_the_start();
        };
        let mut events = Vec::new();
        for (index, check) in checks.iter().enumerate() {
            let headway = match index.cmp(&stopped_at) {
                Ordering::Less => Headway::whole(check),
                Ordering::Equal => Headway::until(check, failure),
                Ordering::Greater => Headway::default(),
            };
            events.extend(headway.events(check));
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
        if words.usage == Use::Vouched {
            return Mark::Unchecked;
        }
        let is_claim = words.usage != Use::Action;
        let mut own = Vec::new();
        for event in &self.events {
            if place(event.words).overlaps(words.span)
                && (event.is_claim == is_claim || words.rule == STEP)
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
