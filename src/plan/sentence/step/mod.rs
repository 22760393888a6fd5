//! One step of a scenario or of a definition: other steps, requests, commands, what a person does
//! in a browser, or claims.

mod browser;
mod call;
mod matching;
mod returned;
mod session;
mod table;
mod values;
mod voice;

use super::Reader;
use crate::plan::action::Mode;
use crate::plan::draft::Target;
use crate::plan::model::check::Action;
use crate::plan::model::reason::{Guess, Refusal};
use crate::plan::shell;
use crate::plan::words::{Cursor, Words, lexicon, read_whole};
use crate::spec::{Passage, Text, Use};

/// What may stand between two steps on one line.
const JOINT: &str = ",|;|.|and|but";
/// Verbs that open an action, which needs no claim.
const ACTS: &str = "send|run|call|request|make|fetch|upload|repeat|resend|retry|perform|issue|\
    get|post|put|patch|delete|head|options";

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Given,
    When,
    Then,
    /// A line of a definition, which may prepare, act or check.
    Body,
}

impl Phase {
    pub fn prepares(self) -> bool {
        matches!(self, Self::Given | Self::When)
    }

    fn mode(self) -> Mode {
        match self {
            Self::When => Mode::Verify,
            Self::Then => Mode::Expected,
            Self::Given | Self::Body => Mode::Criterion,
        }
    }
}

/// Whether words may tell of something that is done, on which what follows could depend.
pub fn may_act(text: &Text) -> bool {
    let words = Words::new(text);
    let mut c = words.cursor();
    let perceives = "should|can|cannot|can't|will|do|does|don't|see|sees|get|gets|receive|\
        receives|am|is|are|have|has";
    if c.eat(voice::ACTOR) {
        return !c.sees(perceives);
    }
    c.sees(lexicon::SETUP) || c.sees("run|send|submit") || c.sees(lexicon::GESTURE)
}

impl Reader<'_> {
    /// Whether a step that the project defines is among some words.
    pub fn names_a_step(&self, text: &Text) -> bool {
        let definitions = self.setting().facts.definitions();
        if definitions.all.is_empty() {
            return false;
        }
        let words = Words::new(text);
        let c = words.cursor();
        let mut starts = (0..c.end()).map(|at| c.moved_to(at));
        starts.any(|c| (c.position() == 0 || c.follows(JOINT)) && definitions.longest(&c).is_some())
    }

    /// Reads a step's words, and the passages under them.
    pub fn read_step(&mut self, line: &[Passage], phase: Phase) {
        let [first, rest @ ..] = line else {
            return;
        };
        self.sheet().note_recorded();
        match first {
            Passage::Prose(text) => self.read_line(text, rest, phase),
            _ if self.read_fence(first) => self.read_all(rest, Mode::Expected, None),
            Passage::Fence { content, .. } if first.may_be_script() && !may_be_output(first) => {
                self.run(content);
                self.read_all(rest, Mode::Expected, None);
            }
            _ => self.read_all(line, Mode::Expected, None),
        }
    }

    fn read_line(&mut self, text: &Text, rest: &[Passage], phase: Phase) {
        if self.read_call_with_fence(text, rest, phase) {
            return;
        }
        let definitions = self.setting().facts.definitions();
        let words = Words::new(text);
        let mut c = words.cursor();
        let (start, mut unsure) = (self.sheet().checkpoint(), usize::MAX);
        let mut below = rest;
        loop {
            let at = c.position();
            while c.eat(JOINT) || c.position() > at && c.eat("then") {}
            if phase == Phase::Body && at == 0 {
                c.eat("given|when|then :?");
            }
            self.enter_from(&c, at, Use::Joint, "joint");
            if c.is_done() {
                break;
            }
            if !self.sheet().is_whole_since(&start) {
                unsure = unsure.min(self.drafts().len());
            }
            self.sheet().note_recorded();
            if let Some(found) = definitions.longest(&c) {
                let is_last = c.moved_to(found.end).look(is_at_end).is_some();
                let must_check = is_last && rest.is_empty();
                self.read_call(&mut c, &found, phase, must_check);
                continue;
            }
            let (from, end) = (c.position(), self.end_of_part(&c));
            c = c.moved_to(end);
            let own = if c.is_done() {
                std::mem::take(&mut below)
            } else {
                &[]
            };
            self.read_plain(&c.quote_from(from), own, phase);
        }
        self.read_all(below, Mode::Expected, None);
        for draft in self.sheet().drafts_mut().iter_mut().skip(unsure) {
            draft.guess = Some(Guess::Unarranged);
        }
    }

    /// A fence under a step's words fills its last blank.
    fn read_call_with_fence(&mut self, text: &Text, rest: &[Passage], phase: Phase) -> bool {
        let [Passage::Fence { content, .. }, later @ ..] = rest else {
            return false;
        };
        let mut words = Words::new(text);
        words.append(Words::fence(content), None);
        let mut c = words.cursor();
        let found = self.setting().facts.definitions().longest(&c);
        let Some(found) = found.filter(|found| found.end == c.end()) else {
            return false;
        };
        self.read_call(&mut c, &found, phase, later.is_empty());
        self.read_all(later, Mode::Expected, None);
        true
    }

    /// A step that stands as a check has to be one, and leaves the claims after it to the action
    /// before it.
    fn read_call(
        &mut self,
        c: &mut Cursor,
        found: &matching::Match,
        phase: Phase,
        must_check: bool,
    ) {
        let (checkpoint, focus) = (self.sheet().checkpoint(), self.sheet().focus());
        let defined = self.call(c, found, phase);
        if phase != Phase::Then || !must_check {
            return;
        }
        if self.sheet().is_whole_since(&checkpoint) && !self.decides_since(&checkpoint) {
            let mistake = call::checks_nothing(defined);
            self.sheet().refuse(Refusal::BadStep(mistake));
        }
        if !focus.is_empty() {
            self.sheet().turn_to(focus);
        }
    }

    /// Where the next step on the same line begins.
    fn end_of_part(&self, c: &Cursor) -> usize {
        let definitions = self.setting().facts.definitions();
        for at in c.position() + 1..c.end() {
            let mut next = c.moved_to(at);
            if !next.eat(JOINT) {
                continue;
            }
            // Wherever `names_a_step` finds one, the line must end, or the two would take turns
            // for ever.
            let is_named = definitions.longest(&next).is_some();
            next.eat("and? then?");
            if is_named || next.sees(voice::ACTOR) || definitions.longest(&next).is_some() {
                return at;
            }
        }
        c.end()
    }

    /// Words of the grammar's own.
    fn read_plain(&mut self, text: &Text, below: &[Passage], phase: Phase) {
        if self.read_phrase(text) {
            return self.read_all(below, Mode::Expected, None);
        }
        if self.read_table(text, below) {
            return;
        }
        if self.read_stranger(text, phase) {
            return self.read_all(below, Mode::Expected, None);
        }
        if let Some(purpose) = session::purpose(text).filter(|_| phase != Phase::Then) {
            let first = self.drafts().len();
            self.enter(&purpose.words, Use::Action, "purpose");
            self.read_plain(&purpose.request, below, phase);
            if let Some(draft) = self.sheet().drafts_mut().get_mut(first)
                && let Target::Ready(Action::Http(request)) = &mut draft.target
            {
                request.logs_in = purpose.logs_in;
            }
            return;
        }
        let medium = self.sheet().current().map(|draft| draft.scope.medium);
        let mut told = voice::retell(text, !phase.prepares(), medium);
        for filler in &told.filler {
            self.enter(filler, Use::Joint, "who acts");
        }
        if phase == Phase::Given && self.read_given_file(&told.words, below) {
            return;
        }
        if let Some(request) = self.with_returned(&told.words) {
            told.words = request;
        }
        let is_read = self.read_standing_header(&told.words, phase)
            || self.read_returned_token(&told.words)
            || self.read_location(&told.words)
            || self.read_script(&told.words, below)
            || self.read_in_browser(&told.words, phase);
        if is_read {
            let skipped = usize::from(below.first().is_some_and(Passage::is_script));
            return self.read_all(&below[skipped..], Mode::Expected, None);
        }
        let words = Words::new(&told.words);
        let mut c = words.cursor();
        let asserts = c.eat(lexicon::ASSERTS);
        self.enter_from(&c, 0, Use::Joint, "expectation");
        // "I get 404" tells of a response, and "I get /orders" of a request.
        let receives = c.sees("get") && c.moved_to(1).look(Cursor::target).is_none();
        let acts = c.sees(ACTS) && !receives && (told.has_actor || phase != Phase::Then)
            || phase == Phase::Body && c.look(Cursor::code).is_some_and(is_request);
        let mode = if acts {
            Mode::Verify
        } else if asserts && phase.prepares() {
            Mode::Criterion
        } else {
            phase.mode()
        };
        let mut words = c.moved_to(c.end()).quote_from(c.position());
        let has_fence = below.first().is_some_and(Passage::is_fence);
        if has_fence && !words.ends_with(':') {
            words = words.replace_range(words.len()..words.len(), ":");
        }
        let is_completed = has_fence || !words.ends_with(':');
        let line = [&[Passage::Prose(words)], below].concat();
        if self.read_request(&line, mode) {
            return;
        }
        let (own, later) = line.split_at(if is_completed {
            1 + usize::from(has_fence)
        } else {
            line.len()
        });
        self.read_all(own, mode, None);
        self.read_all(later, Mode::Expected, None);
    }

    /// "Run:" above a script.
    fn read_script(&mut self, text: &Text, below: &[Passage]) -> bool {
        let Some(script) = below.first().filter(|fence| fence.is_script()) else {
            return false;
        };
        let pattern = "run the_following|this|these|the? commands|command|script?";
        if read_whole(text, |c| c.need(pattern)).is_none() {
            return false;
        }
        self.enter(text, Use::Joint, "run");
        self.run(script.text());
        true
    }
}

/// A fence with no language, after an action, may be what that shows.
fn may_be_output(fence: &Passage) -> bool {
    !fence.is_script() && !starts_with_program(fence.text())
}

pub(super) fn starts_with_program(text: &str) -> bool {
    let program = text.split([' ', '\n']).next().unwrap_or_default();
    shell::is_known(program) || program.starts_with("./")
}

fn is_at_end(c: &mut Cursor) -> Option<()> {
    c.eat(".");
    Some(()).filter(|()| c.is_done())
}

fn is_request(span: &str) -> bool {
    span.split_once(' ')
        .is_some_and(|(first, _)| lexicon::METHODS.contains(&first))
}
