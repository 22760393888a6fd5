//! Tries proposals on a copy of their file in memory.
//!
//! Reading a file again for each proposal would be quadratic. So each round tries one proposal for
//! each criterion, all in one copy.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::offer::{Edit, Kind, Offer, Outcome, Proposal, shift};
use super::spot::path_of;
use super::{Desk, Spot};
use crate::gate::demands::{self, Loss};
use crate::plan::model::defaults::Defaults;
use crate::plan::model::reason::Refusal;
use crate::plan::{Approach, Facts};
use crate::run::{Entry, File};
use crate::spec::{Span, Use};

/// `spots` are of one file, and each has its proposals, best first.
pub fn first_that_works(
    desk: &Desk,
    spots: &[Spot],
    proposals: Vec<Vec<Proposal>>,
) -> Vec<Option<Offer>> {
    let mut offers: Vec<Option<Offer>> = spots.iter().map(|_| None).collect();
    let mut waiting: BTreeMap<usize, VecDeque<Proposal>> = BTreeMap::new();
    for (index, own) in proposals
        .into_iter()
        .enumerate()
        .filter(|(_, own)| !own.is_empty())
    {
        waiting.insert(index, own.into());
    }
    while let Some(&first) = waiting.keys().next() {
        let Spot { id, path, .. } = &spots[first];
        let mut round = Round::default();
        for (&index, own) in waiting
            .iter_mut()
            .filter(|(index, _)| spots[**index].path == *path)
        {
            if round.admits(desk, &spots[index], &own[0]) {
                round
                    .proposals
                    .extend(own.pop_front().map(|proposal| (index, proposal)));
            }
        }
        let mut edits: Vec<Edit> = round
            .proposals
            .iter()
            .flat_map(|(_, own)| own.edits.clone())
            .collect();
        edits.sort();
        edits.dedup();
        let file = desk.with_edits(id.file, path, &edits);
        for (index, proposal) in round.proposals {
            let trial = Rehearsal {
                spot: &spots[index],
                is_in_a_step: desk.place(&spots[index]).is_in_a_step(),
                old: desk.suite.entry(spots[index].id),
                file: &file,
                defaults: desk.machine.defaults(),
                edits: &edits,
            };
            offers[index] = trial.offer(proposal);
        }
        waiting.retain(|index, own| !own.is_empty() && offers[*index].is_none());
    }
    offers
}

#[derive(Default)]
struct Round {
    proposals: Vec<(usize, Proposal)>,
    items: HashSet<usize>,
    lines: HashSet<usize>,
}

impl Round {
    /// Takes a proposal in, unless another is for the same criterion or the same lines.
    fn admits(&mut self, desk: &Desk, spot: &Spot, proposal: &Proposal) -> bool {
        if self.items.contains(&spot.id.item) {
            return false;
        }
        let document = desk.place(spot).document;
        let mut lines = Vec::new();
        // Any number of steps can be added at the end.
        for Edit { span, .. } in proposal
            .edits
            .iter()
            .filter(|edit| edit.span.start < document.text.len())
        {
            lines.extend(document.line_of(span.start)..=document.line_of(span.end));
        }
        if lines.iter().any(|line| self.lines.contains(line)) {
            return false;
        }
        self.items.insert(spot.id.item);
        self.lines.extend(lines);
        true
    }
}

struct Rehearsal<'a> {
    spot: &'a Spot,
    is_in_a_step: bool,
    old: Entry<'a>,
    file: &'a File,
    defaults: &'a Defaults,
    /// Those of the whole round.
    edits: &'a [Edit],
}

/// What an edit does to the checks of its criterion.
#[derive(Default)]
struct Difference {
    adds_a_check: bool,
    /// The stated claims that are gone, in words.
    lost: Vec<String>,
    weakens: bool,
}

impl Difference {
    fn between(old: Entry, new: Entry, defaults: &Defaults) -> Self {
        let [before, after] = [old, new].map(|entry| demands::of(entry, defaults));
        let gained = demands::lost(&after, &before);
        let mut difference = Self {
            adds_a_check: new.plan.approach.checks().len() > old.plan.approach.checks().len()
                || gained.iter().any(|(_, loss)| *loss == Loss::Gone),
            ..Self::default()
        };
        for (demand, loss) in demands::lost(&before, &after) {
            difference.weakens |= loss != Loss::Softened;
            if demand.is_stated && loss == Loss::Gone {
                difference.lost.push(demand.words.clone());
            }
        }
        difference
    }
}

impl<'a> Rehearsal<'a> {
    fn offer(&self, proposal: Proposal) -> Option<Offer> {
        let was_signed = self.old.item.signed().is_some();
        let Some(new) = self.new_entry() else {
            if proposal.kind != Kind::Note || self.old.runs() {
                return None;
            }
            return Some(Offer {
                proposal,
                outcome: None,
                voids_sign_off: was_signed,
                weakens: true,
            });
        };
        let difference = Difference::between(self.old, new, self.defaults);
        if !self.works(&proposal, new, &difference) {
            return None;
        }
        Some(Offer {
            proposal,
            voids_sign_off: was_signed && new.item.signed().is_none(),
            weakens: self.is_in_a_step || difference.weakens,
            outcome: Some(outcome(new, difference.lost)),
        })
    }

    fn new_entry(&self) -> Option<Entry<'a>> {
        let Entry {
            document, item, id, ..
        } = self.old;
        let new = &self.file.document;
        let mut line = item.line;
        if document.path == self.spot.path {
            line = new.line_of(shift(document.line(line).start, self.edits));
        }
        // Several criteria may start on one line.
        let earlier = id.item
            - document
                .items
                .partition_point(|other| other.line < item.line)
                .min(id.item);
        let index = new.items.partition_point(|other| other.line < line) + earlier;
        let found = new.items.get(index).filter(|found| found.line == line)?;
        Some(Entry {
            id,
            document: new,
            item: found,
            plan: &self.file.plan.items[index],
        })
    }

    fn works(&self, proposal: &Proposal, new: Entry, difference: &Difference) -> bool {
        let (before, after) = (&self.old.plan.approach, &new.plan.approach);
        let has_less_unread = after.unread().len() < before.unread().len();
        match (proposal.kind, after) {
            (_, Approach::Unreadable(_)) => false,
            (Kind::Manual, Approach::Manual { refusal, .. }) => {
                matches!(refusal, Refusal::Tagged { .. })
            }
            (Kind::Manual, _) => false,
            (Kind::Path, _) => after.name() == before.name() || has_less_unread,
            (Kind::Verify, _) => {
                difference.adds_a_check
                    && (!proposal.needs_answer || !self.is_unread(self.spot.span, new))
            }
            _ if self.old.runs() && !new.runs() || !difference.lost.is_empty() => false,
            (Kind::Backticks | Kind::Rewording, _) => {
                let span = self.new_span(&proposal.edits[0]);
                has_less_unread && self.is_read(span, new) && difference.adds_a_check
            }
            (Kind::Note, _) => {
                // An item with nothing but notes in it could never be decided.
                has_less_unread && (new.runs() || !after.unread().is_empty())
            }
            (Kind::Step, _) => new.plan.definitions.len() > self.old.plan.definitions.len(),
        }
    }

    fn new_span(&self, edit: &Edit) -> Span {
        let start = shift(edit.span.start, self.edits);
        let end = start + edit.words.len();
        Span { start, end }
    }

    /// `span` is one of the old text.
    fn is_unread(&self, span: Span, new: Entry) -> bool {
        let [start, end] = [span.start, span.end].map(|offset| shift(offset, self.edits));
        self.has_unread(Span { start, end }, new)
    }

    fn has_unread(&self, span: Span, new: Entry) -> bool {
        let mut unread = new.plan.approach.unread().iter();
        unread.any(|own| {
            path_of(&own.quote, new.document) == self.spot.path && overlap(own.quote.span(), span)
        })
    }

    /// Whether every word decides something. A note, a name and vouched prose do not.
    fn is_read(&self, span: Span, new: Entry) -> bool {
        let entries = new.plan.account.entries().iter();
        let mut own = entries
            .filter(|entry| new.document.path == self.spot.path && overlap(entry.span, span));
        !self.has_unread(span, new)
            && own.all(|entry| !matches!(entry.usage, Use::Note | Use::Vouched | Use::Unread))
    }
}

fn overlap(one: Span, other: Span) -> bool {
    one.start < other.end && other.start < one.end
}

fn outcome(new: Entry, lost: Vec<String>) -> Outcome {
    let mut checks = Vec::new();
    for check in new.plan.approach.checks() {
        for claim in &check.claims {
            checks.push(demands::describe(new.plan, check, claim, &claim.assertion));
        }
    }
    Outcome {
        name: new.item.name.clone(),
        plan: new.plan.approach.name(),
        reason: new.plan.approach.reason(),
        checks,
        lost,
    }
}
