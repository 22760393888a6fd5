//! A UAT test: steps, commands and Expected Results.

use std::ops::Range;

use super::steps::{self, Step};
use super::{credentials, past, ui};
use crate::plan::action::Mode;
use crate::plan::clause::capture;
use crate::plan::clause::status::code_word;
use crate::plan::draft::Draft;
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::model::value;
use crate::plan::sentence::{Phase, Reader};
use crate::plan::shell;
use crate::plan::words::{Cursor, Words, lexicon, mentions, read_whole};
use crate::spec::text::code_spans;
use crate::spec::{Item, Passage, Round, Test, Text, Use};

pub fn read(reader: &mut Reader, item: &Item, test: &Test, bound: Vec<Action>) {
    let has_command = test.rounds.iter().any(|round| !round.commands.is_empty());
    if !bound.is_empty() {
        for tests in bound {
            reader
                .sheet()
                .open(Draft::closed(tests, true, test.title.clone()));
        }
        if !has_command {
            return reader.sheet().ledger().vouch_for_the_rest("bound test");
        }
        reader.sheet().turn_to(0..0);
    }
    for field in test.endpoint.iter().chain(&test.components) {
        if read_whole(field, |c| c.list(place)).is_some() {
            reader.enter(field, Use::Name, "place in the code");
        }
    }
    for passage in test
        .steps
        .iter()
        .chain(test.rounds.iter().flat_map(|round| &round.commands))
    {
        let text = passage.text();
        reader.sheet().values().note_mentions(text);
        if !passage.is_fence() && (text.contains("eplace") || text.contains("ubstitute")) {
            for span in code_spans(text) {
                reader.sheet().values().announce(span);
            }
        }
    }
    if !has_command && !test.steps.iter().any(Passage::is_fence) && ui::applies(reader, item, test)
    {
        ui::read(reader, test);
    } else {
        read_commands(reader, test, has_command);
    }
    credentials::read_auth(reader, test);
    for field in &test.captures {
        if let Some(captures) = read_whole(field, capture::field)
            && let Some(draft) = reader.sheet().focused().last_mut()
        {
            draft.captures.extend(captures);
            reader.enter(field, Use::Capture, "capture field");
        }
    }
    if reader.drafts().iter().all(|draft| draft.claims.is_empty())
        && test.rounds.iter().all(|round| round.expected.is_empty())
    {
        reader.doubt(&test.title, Why::NoExpectation);
        let title = Words::new(&test.title);
        for draft in reader.sheet().focused() {
            draft.heed(&title.cursor(), title.count());
        }
    }
}

/// A route or a component, which says where to look for a stub.
fn place(c: &mut Cursor) -> Option<()> {
    c.attempt(|c| c.word().filter(|word| lexicon::METHODS.contains(word)));
    c.target().or_else(|| c.name()).map(drop)
}

fn read_commands(reader: &mut Reader, test: &Test, has_command: bool) {
    let start = reader.sheet().checkpoint();
    let mut walk = Walk::new(test, has_command);
    for index in 0..test.steps.len() {
        walk.read(reader, index);
    }
    if !has_command && reader.drafts().len() == start.drafts() {
        if !reader.sheet().is_whole_since(&start) {
            return reader.sheet().refuse(Refusal::NoCommand);
        }
        if let Some(endpoint) = test
            .endpoint
            .as_ref()
            .filter(|text| text.trim_start_matches('`').starts_with("GET "))
        {
            action(reader, &Passage::Prose(endpoint.clone()));
        }
    }
    let mut first = start.drafts();
    for round in &test.rounds {
        read_round(reader, round, first);
        first = reader.drafts().len();
    }
    let last = reader.sheet().focus();
    for text in &walk.deferred {
        expect(reader, text, last.clone());
    }
    for (step, first) in &walk.headers {
        // A command sends only the headers that it states.
        let later = &reader.drafts()[*first..];
        if later.is_empty() || later.iter().any(|draft| draft.syntax().is_some()) {
            reader.leave(step.clone(), Why::Condition);
            walk.needs_arranging = true;
        }
    }
    if walk.needs_arranging {
        reader.sheet().guess(Guess::Unarranged);
    }
}

/// The drafts from `first` on belong to this round.
pub fn read_round(reader: &mut Reader, round: &Round, first: usize) {
    for command in &round.commands {
        action(reader, command);
    }
    if let Some((last, before)) = reader.sheet().drafts_mut()[first..].split_last_mut() {
        for draft in before.iter_mut().filter(|draft| draft.claims.is_empty()) {
            draft.preparatory = true;
        }
        last.standalone = true;
    }
    let main = reader.sheet().focus();
    let checkpoint = reader.sheet().checkpoint();
    let expected = match &round.expected[..] {
        [first, rest @ ..] if reader.read_output(first) => rest,
        all => all,
    };
    reader.read_all(
        expected,
        if main.is_empty() {
            Mode::Criterion
        } else {
            Mode::Expected
        },
        None,
    );
    let is_whole = reader.sheet().is_whole_since(&checkpoint);
    past::refuse(reader, expected);
    deny_printed_failure(reader, expected);
    let is_numbered = round
        .expected
        .iter()
        .filter(|passage| reader.is_numbered(passage))
        .count()
        > 1;
    doubt_earlier_commands(reader, first..main.start, is_numbered);
    let Some(draft) = reader.sheet().drafts_mut()[main.clone()]
        .last_mut()
        .filter(|draft| draft.claims.is_empty())
    else {
        return;
    };
    for passage in round.expected.iter().filter(|passage| !passage.is_fence()) {
        // "No `x` in `file`" is checked in the file, and leaves the search free to find nothing.
        draft.may_find_nothing |= is_whole && mentions(passage.text(), lexicon::DENIAL);
    }
    reader.sheet().turn_to(main);
}

/// Of anything but a test runner, "PASS" may be the word that it prints, whatever it exits with.
fn deny_printed_failure(reader: &mut Reader, expected: &[Passage]) {
    let Some(words) = expected.first().map(Passage::text) else {
        return;
    };
    if let Some(draft) = reader.sheet().focused().last_mut()
        && words.starts_with("PASS")
        && draft.syntax().is_some()
        && !draft.scope.traits.runner
    {
        let test = value::Test::pattern(r"\bFAIL", "contains `FAIL`").negated();
        let assertion = Assertion::Holds(Subject::Printed, test);
        draft.claims.push(Claim::stated(assertion, words.clone()));
    }
}

/// An Expected Result is checked on the last command. It may be meant for an earlier one too, if
/// that only shows something, if it says what must not be printed, or if it is numbered like steps.
fn doubt_earlier_commands(reader: &mut Reader, earlier: Range<usize>, is_numbered: bool) {
    let Some(last) = reader.drafts().get(earlier.end) else {
        return;
    };
    let denies_output = last.tests_of(is_noise).any(|test| test.is_negative());
    let mut quotes = Vec::new();
    for draft in reader.drafts().get(earlier).unwrap_or_default() {
        let traits = draft.scope.traits;
        let shows = (traits.only_shows || traits.search || traits.counts) && !traits.silent;
        if draft.claims.is_empty()
            && draft.captures.is_empty()
            && (shows || denies_output || is_numbered)
        {
            quotes.push(draft.quote.clone());
        }
    }
    for quote in quotes {
        reader.doubt(&quote, Why::Guess(Guess::WhichCommand));
        reader.sheet().guess(Guess::WhichCommand);
    }
}

fn is_noise(subject: &Subject) -> bool {
    matches!(
        subject,
        Subject::Printed | Subject::Stderr | Subject::ErrorLines | Subject::WarningLines
    )
}

/// Reads the rest of a step such as "Verify that…".
fn expect(reader: &mut Reader, text: &Text, about: Range<usize>) {
    reader.sheet().turn_to(about.clone());
    // "Confirm `x` is present" may be about the files as much as about the output.
    for draft in reader.sheet().focused() {
        draft.scope.opening = code_word_leads(text);
    }
    reader.read(
        text,
        if about.is_empty() {
            Mode::Criterion
        } else {
            Mode::Expected
        },
    );
    reader.sheet().turn_to(about);
}

/// "The 401", of "Observe the 401".
fn code_word_leads(text: &Text) -> bool {
    read_whole(text, |c| code_word(c.after("the", Cursor::word)?)).is_some()
}

/// A way through the steps of a test.
struct Walk<'t> {
    steps: &'t [Passage],
    has_command: bool,
    /// The test's own command, in lower case.
    command: String,
    /// Once the steps have reached the test's own command, a further one would run out of order.
    is_past_command: bool,
    /// Expectations of the test's own command.
    deferred: Vec<Text>,
    /// Steps that set a header, each with the first draft after it.
    headers: Vec<(Text, usize)>,
    /// Whether a step that was not read may set something up.
    needs_arranging: bool,
}

impl<'t> Walk<'t> {
    fn new(test: &'t Test, has_command: bool) -> Self {
        let own = test.rounds.first().and_then(|round| round.commands.last());
        let own = own
            .or(test.steps.iter().rfind(|step| step.is_fence()))
            .filter(|_| !test.steps.is_empty());
        let command =
            own.map(|command| shell::tidy(command.text().trim_matches('`')).to_lowercase());
        Self {
            steps: &test.steps,
            has_command,
            command: command.unwrap_or_default(),
            is_past_command: false,
            deferred: Vec::new(),
            headers: Vec::new(),
            needs_arranging: false,
        }
    }

    fn read(&mut self, reader: &mut Reader, index: usize) {
        let passage = &self.steps[index];
        if passage.is_fence() {
            if !self.is_past_command {
                action(reader, passage);
            }
            return;
        }
        if !self.is_past_command && reader.names_a_step(passage.text()) {
            let checkpoint = reader.sheet().checkpoint();
            reader.read_step(std::slice::from_ref(passage), Phase::When);
            self.needs_arranging |= !reader.sheet().is_whole_since(&checkpoint);
            return;
        }
        let introduces = self.steps.get(index + 1).is_some_and(Passage::is_fence);
        let words = Words::new(passage.text());
        let mut c = words.cursor();
        while !c.is_done() && !reader.note(&mut c) {
            let (start, mut after) = (c.position(), c);
            after.eat(",? and? then?");
            let mut context = steps::Context {
                command: &self.command,
                values: reader.sheet().values(),
            };
            let Some((rule, step)) = steps::read(&mut after, &mut context) else {
                break;
            };
            match step {
                Step::Command(_) if self.is_past_command => break,
                Step::Expectation if introduces => {
                    self.is_past_command |= self.has_command;
                    break;
                }
                Step::Command(command) => {
                    reader.enter_from(&after, start, Use::Action, rule);
                    action(
                        reader,
                        &Passage::Fence {
                            language: String::new(),
                            content: command,
                        },
                    );
                }
                Step::RunIt if self.is_past_command => break,
                Step::RunIt => {
                    reader.enter_from(&after, start, Use::Joint, rule);
                    self.is_past_command |= self.has_command && !introduces;
                }
                Step::Direction => reader.enter_from(&after, start, Use::Joint, rule),
                Step::Expectation => {
                    reader.enter_from(&after, start, Use::Joint, rule);
                    return self.expect(
                        reader,
                        after.moved_to(after.end()).quote_from(after.position()),
                        index,
                    );
                }
            }
            c = after;
            c.eat(".|:|;");
        }
        c.eat(".");
        if !c.is_done()
            && !self.read_request(reader, &c, passage)
            && !self.read_header(reader, &c, passage)
        {
            self.leave(reader, c);
        }
    }

    /// An expectation is judged where it stands if a command has run, or is still to be named.
    fn expect(&mut self, reader: &mut Reader, text: Text, index: usize) {
        let about = reader.sheet().focus();
        let mut later = self.steps[index + 1..].iter();
        let comes_first = later.any(|step| {
            step.is_fence() || Words::new(step.text()).cursor().sees("run|execute|send")
        });
        if !self.is_past_command && (!about.is_empty() || comes_first) {
            expect(reader, &text, about);
        } else {
            self.deferred.push(text);
        }
    }

    /// In a test with no Command, a step may be a request in prose.
    fn read_request(&self, reader: &mut Reader, c: &Cursor, passage: &Passage) -> bool {
        if self.has_command || c.position() > 0 {
            return false;
        }
        let checkpoint = reader.sheet().checkpoint();
        reader.sheet().turn_to(0..0);
        reader.read(passage.text(), Mode::Verify);
        let opened = &reader.drafts()[checkpoint.drafts()..];
        let is_request = matches!(opened, [only] if only.request().is_some());
        if is_request && reader.sheet().is_whole_since(&checkpoint) {
            return true;
        }
        reader.sheet().rollback(&checkpoint);
        false
    }

    /// "Set the header `a: b`", for the requests in prose after it.
    fn read_header(&mut self, reader: &mut Reader, c: &Cursor, passage: &Passage) -> bool {
        if self.has_command || c.position() > 0 || !c.finds(c.end(), "header|headers") {
            return false;
        }
        let (checkpoint, known) = (
            reader.sheet().checkpoint(),
            reader.sheet().story().headers.len(),
        );
        reader.read_step(std::slice::from_ref(passage), Phase::Given);
        if reader.sheet().is_whole_since(&checkpoint)
            && reader.drafts().len() == checkpoint.drafts()
            && reader.sheet().story().headers.len() > known
        {
            self.headers
                .push((passage.text().clone(), checkpoint.drafts()));
            return true;
        }
        reader.sheet().rollback(&checkpoint);
        false
    }

    fn leave(&mut self, reader: &mut Reader, mut c: Cursor) {
        let (start, end) = (c.position(), c.end());
        c.eat("and? then?");
        self.needs_arranging |= c.sees(lexicon::SETUP)
            || c.sees(lexicon::CONDITION)
            || c.finds(end, lexicon::REPETITION);
        reader.leave(c.moved_to(end).quote_from(start), Why::NoRule);
    }
}

/// Opens the action in a Command field or a fence.
pub fn action(reader: &mut Reader, passage: &Passage) {
    let text = passage.text();
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_request = lexicon::METHODS.contains(&first_word) && !text.contains('\n');
    match passage {
        Passage::Fence { .. } if reader.read_fence(passage) => {}
        Passage::Fence { .. } if !is_request && passage.may_be_script() => reader.run(text),
        Passage::Fence { language, .. } if !is_request => {
            reader.sheet().refuse(Refusal::NotShell(language.clone()))
        }
        _ if !text.contains('`') && shell::is_known(first_word) => reader.run(text),
        _ => {
            let outer = reader.sheet().focus();
            reader.sheet().turn_to(0..0);
            reader.read(text, Mode::Verify);
            if reader.sheet().current().is_none() {
                reader.sheet().turn_to(outer);
            }
        }
    }
}
