//! The use of every word of an item. Only a ledger with nothing unread yields a [`Complete`] plan.

use std::sync::Arc;

use super::check::Check;
use super::reason::{Unread, Why};
use crate::spec::call::Call;
use crate::spec::{Document, Entry, Item, Span, Text, Use};

/// The rule of a sentence that stands for a defined step, with its actions and claims alike.
pub const STEP: &str = "step";
/// The rule of a chain's words that were read, and that another tier runs in place of.
pub const OTHER_TIER: &str = "other tier";
/// The rule of what a transcript shows below a command.
pub const TRANSCRIPT: &str = "transcript";

/// Checks that account for every word of an item. Nothing else can lead to a pass.
#[derive(Clone, Debug)]
pub struct Complete(Vec<Check>);

impl Complete {
    pub fn checks(&self) -> &[Check] {
        &self.0
    }

    /// One more check can only make a pass harder.
    pub fn add(&mut self, check: Check) {
        self.0.push(check);
    }
}

/// An item's words in the order of the file, each with one use.
#[derive(Clone, Debug, Default)]
pub struct Account(Vec<Entry>);

impl Account {
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn has(&self, usage: Use) -> bool {
        self.0.iter().any(|entry| entry.usage == usage)
    }

    /// Where entries overlap, the later one holds.
    fn of(entries: &[Entry]) -> Self {
        let mut account: Vec<Entry> = Vec::with_capacity(entries.len());
        for &entry in entries {
            let first = account.partition_point(|old| old.span.end <= entry.span.start);
            let end = account.partition_point(|old| old.span.start < entry.span.end);
            if first == end {
                account.insert(first, entry);
                continue;
            }
            let (mut before, mut after) = (account[first], account[end - 1]);
            before.span.end = entry.span.start;
            after.span.start = entry.span.end;
            let pieces = [before, entry, after]
                .into_iter()
                .filter(|piece| !piece.span.is_empty());
            account.splice(first..end, pieces);
        }
        Self(account)
    }

    /// The parts of a span that have no use.
    fn gaps(&self, span: Span) -> Vec<Span> {
        let mut gaps = Vec::new();
        let mut start = span.start;
        let first = self.0.partition_point(|entry| entry.span.end <= span.start);
        for entry in self.0[first..]
            .iter()
            .take_while(|entry| entry.span.start < span.end)
        {
            if start < entry.span.start {
                gaps.push(Span {
                    start,
                    end: entry.span.start,
                });
            }
            start = entry.span.end;
        }
        if start < span.end {
            gaps.push(Span {
                start,
                end: span.end,
            });
        }
        gaps
    }
}

/// What a ledger comes to.
pub enum Balance {
    Complete(Complete),
    Open {
        checks: Vec<Check>,
        unread: Vec<Unread>,
    },
}

pub struct Ledger<'a> {
    document: &'a Document,
    item: &'a Item,
    entries: Vec<Entry>,
    unread: Vec<Unread>,
    /// Whether the item is the body of a step.
    is_of_step: bool,
}

/// How much a ledger held.
#[derive(Clone, Copy)]
pub struct Length {
    entries: usize,
    unread: usize,
}

impl<'a> Ledger<'a> {
    pub fn open(document: &'a Document, item: &'a Item) -> Self {
        let mut ledger = Self {
            document,
            item,
            entries: Vec::new(),
            unread: Vec::new(),
            is_of_step: false,
        };
        for entry in &item.entries {
            ledger.enter(entry.span, entry.usage, entry.rule);
        }
        ledger
    }

    /// For one use of a step.
    pub fn of_step(document: &'a Document, body: &'a Item) -> Self {
        Self {
            is_of_step: true,
            ..Self::open(document, body)
        }
    }

    /// Whether a text's span is one of this ledger's file. The checks of a step outlive its ledger.
    pub fn holds(&self, text: &Text) -> bool {
        self.is_of_step || text.step().is_none()
    }

    /// What is unread in a step's body is unread where it is used.
    pub fn adopt(&mut self, mut body: Self, call: &Arc<Call>) {
        for gap in body.gaps(&Account::of(&body.entries), &body.item.owned) {
            let mut quote = body.document.quote(gap);
            quote.bind(call);
            body.doubt(quote, Why::NoRule);
        }
        if let Some(step) = call.step.as_ref().filter(|_| !body.unread.is_empty()) {
            self.mark_unread(&step.sentence);
        }
        self.unread.append(&mut body.unread);
    }

    /// Leaves to a person whatever has no use yet among some words.
    pub fn leave_gaps(&mut self, text: &Text) {
        let pieces = text.pieces();
        let mut near = self.entries.clone();
        near.retain(|entry| entry.span.end > text.span().start);
        for gap in self.gaps(&Account::of(&near), &pieces) {
            self.leave(self.document.quote(gap), Why::NoRule);
        }
    }

    pub fn enter(&mut self, span: Span, usage: Use, rule: &'static str) {
        debug_assert!(usage != Use::Unread, "unread words need a reason");
        if !span.is_empty() {
            self.entries.push(Entry { span, usage, rule });
        }
    }

    /// Leaves words to a person.
    pub fn leave(&mut self, quote: Text, why: Why) {
        self.mark_unread(&quote);
        self.doubt(quote, why);
    }

    fn mark_unread(&mut self, quote: &Text) {
        if !quote.span().is_empty() && self.holds(quote) {
            self.entries.push(Entry {
                span: quote.span(),
                usage: Use::Unread,
                rule: "",
            });
        }
    }

    /// Keeps the item from passing, although these words keep their use.
    pub fn doubt(&mut self, quote: Text, why: Why) {
        self.unread.push(Unread { quote, why });
    }

    /// Enters as vouched all of the item's words that have no use yet.
    pub fn vouch_for_the_rest(&mut self, rule: &'static str) {
        for gap in self.gaps(&Account::of(&self.entries), &self.item.owned) {
            self.enter(gap, Use::Vouched, rule);
        }
    }

    pub fn length(&self) -> Length {
        Length {
            entries: self.entries.len(),
            unread: self.unread.len(),
        }
    }

    pub fn has_left_since(&self, length: Length) -> bool {
        self.unread.len() > length.unread
    }

    pub fn truncate(&mut self, length: Length) {
        self.entries.truncate(length.entries);
        self.unread.truncate(length.unread);
    }

    /// Those of some words that nothing has entered.
    fn gaps(&self, account: &Account, owned: &[Span]) -> Vec<Span> {
        let text = &self.document.text;
        let mut owned = owned.to_vec();
        owned.sort();
        let mut gaps: Vec<Span> = Vec::new();
        for gap in owned.into_iter().flat_map(|span| account.gaps(span)) {
            let words = &text[gap.range()];
            if words.chars().all(is_layout) {
                continue;
            }
            let start = gap.end - words.trim_start_matches(is_edge).len();
            let end = gap.start + words.trim_end_matches(is_edge).len();
            match gaps.last_mut() {
                Some(last) if start <= last.end || text[last.end..start].trim().is_empty() => {
                    last.end = last.end.max(end)
                }
                _ => gaps.push(Span { start, end }),
            }
        }
        gaps
    }

    /// The item's words that no check rests on: names, notes, vouched and unread words, and the
    /// sentences of defined steps.
    pub fn prose(&self) -> Vec<Text> {
        let mut read = self.entries.clone();
        read.retain(|entry| {
            matches!(entry.usage, Use::Action | Use::Claim | Use::Capture) && entry.rule != STEP
        });
        let gaps = self.gaps(&Account::of(&read), &self.item.owned);
        gaps.into_iter()
            .map(|gap| self.document.quote(gap))
            .collect()
    }

    /// A word with no entry is unread.
    pub fn close(mut self, checks: Vec<Check>) -> (Balance, Account) {
        let mut account = Account::of(&self.entries);
        let gaps = self.gaps(&account, &self.item.owned);
        if !gaps.is_empty() {
            for gap in gaps {
                self.leave(self.document.quote(gap), Why::NoRule);
            }
            account = Account::of(&self.entries);
        }
        let claims_something = checks.iter().any(|check| !check.claims.is_empty());
        if self.unread.is_empty() && claims_something {
            return (Balance::Complete(Complete(checks)), account);
        }
        self.unread
            .sort_by_key(|unread| unread.quote.outermost().span());
        (
            Balance::Open {
                checks,
                unread: self.unread,
            },
            account,
        )
    }
}

/// Characters that say nothing where they stand alone.
fn is_layout(c: char) -> bool {
    is_edge(c)
        || matches!(
            c,
            '*' | '_' | '-' | '(' | ')' | '✅' | '✓' | '✔' | '\u{FE0F}'
        )
}

fn is_edge(c: char) -> bool {
    c.is_whitespace() || matches!(c, ':' | '|' | '.' | ',' | ';' | '—' | '–')
}
