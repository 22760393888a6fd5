//! Reads a passage clause by clause, and enters each word's use in the ledger.

use super::reading::Reading;
use super::{again, opening};
use crate::plan::action::{self, Context, Mode, Setting};
use crate::plan::clause::{Clause, Medium, Topic};
use crate::plan::draft::{Checkpoint, Draft, Sheet};
use crate::plan::model::check::{Action, Check};
use crate::plan::model::plan::{Plan, Supplier};
use crate::plan::model::reason::{Guess, Why};

use crate::plan::words::{Cursor, Words, lexicon};
use crate::spec::{Document, Item, Text, Use};

/// A longer passage is data, not a criterion.
const MAX_TOKENS: usize = 2_000;

pub struct Reader<'a> {
    setting: Setting<'a>,
    sheet: Sheet<'a>,
    is_test: bool,
}

/// Where a sentence began.
pub(super) struct Sentence {
    pub start: usize,
    pub checkpoint: Checkpoint,
}

/// What was read last.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    /// Actions of which nothing has been said yet.
    Subject,
    Clause,
}

impl<'a> Reader<'a> {
    pub fn new(setting: Setting<'a>, item: &'a Item, suppliers: &'a [Supplier]) -> Self {
        Self {
            setting,
            sheet: Sheet::new(setting.document, item, suppliers),
            is_test: item.as_test().is_some(),
        }
    }

    pub fn setting(&self) -> Setting<'a> {
        self.setting
    }

    /// Turns to the file in which a step is defined, or back. Returns the one that it leaves.
    pub(super) fn move_to(&mut self, document: &'a Document) -> &'a Document {
        std::mem::replace(&mut self.setting.document, document)
    }

    pub(super) fn is_test(&self) -> bool {
        self.is_test
    }

    pub fn sheet(&mut self) -> &mut Sheet<'a> {
        &mut self.sheet
    }

    pub fn into_sheet(self) -> Sheet<'a> {
        self.sheet
    }

    pub fn drafts(&self) -> &[Draft] {
        self.sheet.drafts()
    }

    /// The checks of `Before each`.
    pub(super) fn before(&self) -> &[Check] {
        self.sheet.before()
    }

    pub fn enter(&mut self, text: &Text, usage: Use, rule: &'static str) {
        self.sheet.ledger().enter(text.span(), usage, rule);
    }

    /// Enters the words from token `start` up to the cursor.
    pub fn enter_from(&mut self, c: &Cursor, start: usize, usage: Use, rule: &'static str) {
        self.sheet.ledger().enter(c.span_from(start), usage, rule);
    }

    pub fn leave(&mut self, quote: Text, why: Why) {
        self.sheet.ledger().leave(quote, why);
    }

    /// Leaves words that set circumstances, for want of which any check so far may fail.
    pub fn leave_condition(&mut self, quote: &Text) {
        self.leave(quote.clone(), Why::Condition);
        self.sheet.guess(Guess::Unarranged);
    }

    /// Opens the tests that are bound to the item, which prove all its words that have no use yet.
    pub fn vouch_by_tests(&mut self, bound: Vec<Action>, quote: &Text) {
        for tests in bound {
            self.sheet.open(Draft::closed(tests, true, quote.clone()));
        }
        self.sheet.ledger().vouch_for_the_rest("bound test");
    }

    pub fn doubt(&mut self, quote: &Text, why: Why) {
        self.sheet.ledger().doubt(quote.clone(), why);
    }

    /// Runs a rule that needs to know where the item stands.
    pub fn with_context<T>(&mut self, mode: Mode, rule: impl FnOnce(&mut Context) -> T) -> T {
        let focus = self.sheet.focus();
        let (drafts, values) = self.sheet.drafts_and_values();
        let mut context = Context::new(self.setting, mode, drafts[focus].last(), values);
        let value = rule(&mut context);
        if let Some(refusal) = context.into_refusal() {
            self.sheet.refuse(refusal);
        }
        value
    }

    /// Opens a command that needs no claim. One that cannot be run leaves the whole item to a
    /// person.
    pub fn run(&mut self, command: &Text) {
        match self.with_context(Mode::Verify, |context| context.command(command)) {
            Ok(draft) => {
                self.enter(command, Use::Action, "command");
                self.sheet.open(Draft {
                    standalone: true,
                    ..draft
                });
            }
            Err(refusal) => self.sheet.refuse(refusal),
        }
    }

    pub fn finish(self) -> Plan {
        self.sheet.finish(self.setting.facts)
    }

    pub fn read(&mut self, text: &Text, mode: Mode) {
        self.read_words(&Words::new(text), mode);
    }

    pub(super) fn read_words(&mut self, words: &Words, mode: Mode) {
        if words.count() > MAX_TOKENS {
            return self.leave(words.text().clone(), Why::TooLong(MAX_TOKENS));
        }
        self.sheet.note_recorded();
        self.sheet.values().note_mentions(words.text());
        let known = self.sheet.values().known_in(words.text());
        let captured = self.sheet.values().captured_in(words.text());
        for draft in self.sheet.focused() {
            draft.scope.captured.clone_from(&captured);
        }
        let main = self.sheet.focus();
        let mut c = words.cursor();
        self.label(&mut c, mode);
        while !c.is_done() {
            let limit = c.attempt(opening::time_limit);
            let sentence = Sentence {
                start: c.position(),
                checkpoint: self.sheet.checkpoint(),
            };
            if !self.read_after_command(&mut c, &sentence, mode, &known) {
                self.read_sentence(&mut c, &sentence, mode, &known);
            }
            // "Without a token" is a part of the request, and no claim.
            for draft in self.sheet.focused() {
                draft.standalone |= mode == Mode::Verify && draft.is_stranger;
            }
            // An action of which nothing was said is only being talked about.
            let opened = &self.drafts()[sentence.checkpoint.drafts()..];
            if opened.iter().any(|draft| {
                draft.claims.is_empty() && draft.captures.is_empty() && !draft.standalone
            }) {
                self.retract(&c, &sentence, Why::NoRule);
            }
            if let Some(limit) = limit {
                self.apply_time_limit(limit, &c, &sentence);
            }
            c.eat(".|;");
            self.end_sentence(&main);
        }
        if self.doubt_blanks(words.text(), &known) {
            for draft in self.sheet.focused() {
                draft.guess = Some(Guess::Unarranged);
            }
        }
    }

    pub(super) fn read_sentence(
        &mut self,
        c: &mut Cursor,
        sentence: &Sentence,
        mode: Mode,
        known: &[String],
    ) {
        let (mut depth, mut last) = (0_usize, Last::Nothing);
        while !c.is_done() && !c.sees(".|;") {
            let start = c.position();
            if c.eat("(|)|,|—") {
                depth += usize::from(c.follows("("));
                depth = depth.saturating_sub(usize::from(c.follows(")")));
                continue;
            }
            if self.input(c, sentence, mode) {
                continue;
            }
            if c.eat(lexicon::JOINT) || last != Last::Nothing && c.eat("with") {
                self.enter_from(c, start, Use::Joint, "joint");
                continue;
            }
            // "Run `x` and confirm that it prints `y`".
            if last == Last::Subject
                && c.follows("and")
                && (c.eat(lexicon::ASSERTS) || c.eat("check|ensure"))
            {
                self.enter_from(c, start, Use::Joint, "joint");
                continue;
            }
            // In "GET /health: `status` is `ok`", the colon is no verb.
            if last == Last::Subject && c.sees(":") && !c.moved_to(start + 2).at_boundary() {
                c.eat(":");
                continue;
            }
            if self.note(c) || self.add_credentials(c, sentence) {
                continue;
            }
            let is_joined = last == Last::Subject && c.follows(",|and");
            let earlier = self.sheet.focus();
            for draft in self.sheet.focused() {
                draft.scope.in_parenthesis = depth > 0;
                known.clone_into(&mut draft.scope.known);
            }
            last = if mode == Mode::Expected && self.turn_back(c) || self.turn_to_request(c) {
                Last::Subject
            } else if self.disk(c, mode) || self.clause(c, |_| true) {
                Last::Clause
            } else if self.action(c, mode) {
                if self
                    .sheet
                    .current()
                    .is_some_and(|draft| !draft.claims.is_empty())
                {
                    Last::Clause
                } else {
                    // In "`a` and `b` exit 0" the claim is about both.
                    let end = self.sheet.focus().end;
                    if is_joined && earlier.end + 1 == end {
                        self.sheet.turn_to(earlier.start..end);
                    }
                    Last::Subject
                }
            } else {
                self.skip(c, sentence, mode);
                Last::Nothing
            };
        }
    }

    fn end_sentence(&mut self, main: &std::ops::Range<usize>) {
        // After a look at a file, the words return to the test's own command.
        let medium = self.sheet.current().map(|draft| draft.scope.medium);
        if !main.is_empty()
            && matches!(
                medium,
                Some(Medium::File | Medium::Variable | Medium::Closed)
            )
        {
            let has_left = self.sheet.focus() != *main;
            let is_json = self.sheet.focused().iter().any(|draft| draft.scope.is_json);
            self.sheet.turn_to(main.clone());
            for draft in self.sheet.focused().iter_mut().filter(|_| has_left) {
                draft.scope.topic = Some(Topic::Elsewhere);
                draft.scope.has_other_json |= is_json;
            }
        }
        // A new sentence names its own subject, or means the response or the output.
        for draft in self.sheet.focused() {
            draft.scope.waits = false;
            if matches!(&draft.scope.topic, Some(Topic::Value(_, path)) if !path.is_empty()) {
                draft.scope.topic = Some(Topic::Unclear);
            }
        }
    }

    /// "Note: …", to the end of its sentence. Before a bare value it is a field's name.
    pub fn note(&mut self, c: &mut Cursor) -> bool {
        let mut rest = *c;
        if !rest.eat("note :") || rest.position() + 1 >= rest.sentence_end() {
            return false;
        }
        let start = c.position();
        *c = c.moved_to(rest.sentence_end());
        self.enter_from(c, start, Use::Note, "note");
        true
    }

    /// The first draft that words can name again. In a scenario a later step may have changed what an
    /// earlier action would show, so naming that one takes it anew.
    fn first_in_reach(&mut self, c: &Cursor) -> usize {
        if self.sheet.story().is_shared && !c.sees("the? first|second|third") {
            self.drafts().len().saturating_sub(1)
        } else {
            0
        }
    }

    /// Reads words that refer to an action which is open already, and turns to it.
    pub(super) fn turn_back(&mut self, c: &mut Cursor) -> bool {
        let start = c.position();
        let first = self.first_in_reach(c);
        let Some(index) = c.attempt(|c| Some(first + again::read(c, &self.drafts()[first..])?))
        else {
            return false;
        };
        self.sheet.turn_to(index..index + 1);
        self.enter_from(c, start, Use::Action, "same action");
        true
    }

    pub(super) fn action(&mut self, c: &mut Cursor, mode: Mode) -> bool {
        let (start, mut after) = (c.position(), *c);
        // Actions run in the order in which they are named.
        if self.sheet.current().is_some() {
            after.eat("then");
        }
        let Some((rule, drafts)) =
            self.with_context(mode, |context| action::read(&mut after, context))
        else {
            return false;
        };
        let first = self.first_in_reach(c);
        if mode == Mode::Expected
            && drafts
                .iter()
                .any(|draft| again::would_repeat(draft, &self.drafts()[first..]))
        {
            return false;
        }
        *c = after;
        self.enter_from(c, start, Use::Action, rule);
        for draft in drafts {
            self.sheet.open(draft);
        }
        true
    }

    /// Reads one clause about every action in focus, if `accept` agrees.
    pub(super) fn clause(&mut self, c: &mut Cursor, accept: impl Fn(&Clause) -> bool) -> bool {
        let drafts = &self.drafts()[self.sheet.focus()];
        // "`a` and `b` prints…" may be about either or both.
        if drafts.len() > 1
            && drafts[0].claims.is_empty()
            && c.peek()
                .is_some_and(|verb| verb.text.ends_with('s') && verb.text != "pass")
        {
            return false;
        }
        let mut readings: Vec<Reading> = Vec::new();
        for draft in drafts {
            match Reading::of(*c, draft, self.setting.document)
                .filter(|reading| accept(&reading.clause))
            {
                Some(reading)
                    if readings
                        .first()
                        .is_none_or(|first| first.end == reading.end) =>
                {
                    readings.push(reading)
                }
                _ => return false,
            }
        }
        let Some(first) = readings.first() else {
            return false;
        };
        let (start, usage, rule) = (c.position(), first.clause.usage, first.clause.rule);
        *c = c.moved_to(first.end);
        let quote = c.quote_from(start);
        self.enter(&quote, usage, rule);
        for (index, reading) in self.sheet.focus().zip(readings) {
            let draft = &mut self.sheet.drafts_mut()[index];
            if reading.clause.within.is_some() && draft.patience.is_some() {
                draft.guess = Some(Guess::TimeLimits);
                self.leave(quote.clone(), Why::Guess(Guess::TimeLimits));
            } else {
                let first = draft.claims.len();
                reading.add_to(draft, &quote);
                self.note_own_captures(index, first);
            }
        }
        true
    }
}
