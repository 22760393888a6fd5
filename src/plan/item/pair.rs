//! A command with its expectation, outside any test.

use super::bearing::{Bearing, bearing, of_heading};
use super::circumstances::sets_conditions;
use super::lead::is_vouched_by_tests;
use super::{criterion, illustration, past, printout, row, sequel, test, title};
use crate::plan::action::Mode;
use crate::plan::clause::Medium;
use crate::plan::clause::status::code_word;
use crate::plan::draft::{Draft, reads_as_complaint};
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::model::value::Test;
use crate::plan::sentence::Reader;
use crate::plan::shell;
use crate::plan::words::{Cursor, Words, mentions, read_whole};
use crate::spec::layout::{Caption, CaptionKind, Form, Pair};
use crate::spec::{Body, Item, Lead, LeadKind, Passage, Round, Sentence, Text, Use};

/// Lead-ins that say no more than "run this".
const FILLERS: [&str; 4] = [
    "now|then|next|finally? ,? run|execute|try|test|verify|check|send it|this|the_following|the? \
     command|commands|request|tests|test|check|checks? again? with?",
    "run the? tests|test to|and verify|confirm|make_sure that? it|they passes|pass",
    "for? example|examples|usage",
    "to verify|check|test|confirm it|this? ,? run?",
];
/// What a server says once it is up, and from then on it does not end.
const SERVES: &str = "listening|server_starts|server_started|server_running|serving";

pub fn read(reader: &mut Reader, item: &Item, pair: &Pair, bound: Vec<Action>) {
    let start = reader.sheet().checkpoint();
    match &pair.form {
        Form::Sentence { sentence, is_case } => {
            let is_bound = !bound.is_empty();
            criterion::read(reader, item, sentence, bound);
            if !is_bound && !pair.is_announced() {
                doubt_sentence(reader, sentence, *is_case);
                sequel::read(reader, pair);
            }
            illustration::refuse(reader, pair);
            return refuse_errands(reader, pair);
        }
        Form::Cells(cells) => row::read(reader, cells, pair),
        Form::Rounds(rounds) => {
            for round in rounds {
                read_round(reader, round, pair.is_demanded);
            }
        }
    }
    refuse_errands(reader, pair);
    illustration::refuse(reader, pair);
    if let Some(heading) = pair.headings.last() {
        past::refuse_title(reader, heading);
    }
    // "Output: a list of orders" describes a command, and is no reason to run it.
    let is_check = pair.is_demanded || pair.is_criterion;
    if !is_check && reader.drafts().iter().all(|draft| draft.claims.is_empty()) {
        reader.sheet().refuse(Refusal::NotUnderstood);
    }
    for caption in &pair.captions {
        past::refuse_step(reader, &caption.text);
        past::refuse_title(reader, &caption.text);
        read_caption(reader, item, caption);
    }
    for text in &pair.between {
        // After "Open the shop and order a mug", the expectation is not the command's.
        if sets_conditions(text)
            || mentions(text, "then|click|type|press|visit|go_to|navigate")
            || may_be_sent(text)
        {
            reader.sheet().refuse(Refusal::Step(text.clone()));
        }
        reader.leave(text.clone(), Why::NoRule);
    }
    sequel::read(reader, pair);
    for draft in reader.sheet().drafts_mut() {
        printout::doubt_samples(draft);
    }
    if bound.is_empty() {
        return;
    }
    // A command that is read whole is run beside the tests that vouch for its criterion.
    if !reader.sheet().is_whole_since(&start) {
        reader.sheet().rollback(&start);
    }
    reader.vouch_by_tests(bound, &Text::unplaced(&item.title));
}

/// Outside criteria, a row's command vouches for no circumstances, as none of its cells does.
fn doubt_sentence(reader: &mut Reader, sentence: &Sentence, is_case: bool) {
    let words = Words::new(&sentence.text);
    let c = words.cursor();
    let is_condition =
        of_heading(&c) == Bearing::Condition || is_case && title::names_circumstances(&c);
    if is_condition && !is_vouched_by_tests(reader) {
        reader.leave_condition(&sentence.text);
    }
    doubt_lone_values(reader, &sentence.details);
}

fn doubt_lone_values(reader: &mut Reader, expected: &[Passage]) {
    for passages in expected.windows(2) {
        if let [Passage::OutputLabel(_), Passage::Prose(value)] = passages
            && let Some(draft) = reader
                .sheet()
                .drafts_mut()
                .iter_mut()
                .rfind(|own| own.syntax().is_some())
        {
            printout::doubt_the_rest(draft, value);
        }
    }
}

/// Whether words between a command and its expectation may be its input.
fn may_be_sent(text: &Text) -> bool {
    text.starts_with(['{', '['])
        || Words::new(text)
            .cursor()
            .sees("request? body|headers|header|payload|input|stdin :")
}

/// Whether a lead stands in the section of a pair, which has its own rules for those.
pub fn reads_itself(item: &Item, lead: &Lead) -> bool {
    matches!(&item.body, Body::Pair(pair)
        if matches!(pair.form, Form::Rounds(_))
            && lead.lines.start > pair.section + 1
            && lead.kind != LeadKind::Announcement)
}

fn read_round(reader: &mut Reader, round: &Round, is_demanded: bool) {
    let first = reader.drafts().len();
    reader.sheet().turn_to(0..0);
    if round
        .commands
        .iter()
        .any(|command| may_be_data(reader, command))
    {
        return reader.sheet().refuse(Refusal::NotShell("plain".into()));
    }
    let mut round = round.clone();
    if let [.., Passage::Fence { language, content }] = &mut round.expected[..]
        && !matches!(language.as_str(), "json" | "http")
        && (content.contains("[..]") || reads_as_complaint(content))
        && !content.trim_start().starts_with(['{', '['])
        && !content.starts_with("HTTP/")
    {
        // An error goes to stderr, and only a transcript compares that too.
        *language = "output".into();
        if matches!(round.expected[..], [Passage::OutputLabel(_), _]) {
            round.expected.remove(0);
        }
    }
    let plain = match &round.expected[..] {
        [Passage::OutputLabel(_), Passage::Prose(text)] => Some(text),
        _ => None,
    };
    let start = reader.sheet().checkpoint();
    if let Some(text) = plain.filter(|text| is_plain_output(text, is_demanded)) {
        for command in &round.commands {
            test::action(reader, command);
        }
        read_output(reader, text);
    } else {
        read_expected(reader, &round, first);
    }
    let mut labels = round
        .expected
        .iter()
        .filter(|own| matches!(own, Passage::OutputLabel(_)));
    let names_stdout = labels.any(|label| mentions(label.text(), "stdout"));
    doubt_lone_values(reader, &round.expected);
    if !names_stdout && let Some(draft) = reader.sheet().focused().last_mut() {
        printout::allow_stderr(draft);
    }
    let mut texts = round
        .expected
        .iter()
        .chain(&round.commands)
        .map(Passage::text);
    if let Some(draft) = reader
        .drafts()
        .get(first)
        .filter(|draft| draft.syntax().is_some())
        && !draft.scope.traits.http
        && !draft.scope.traits.search
        && texts.any(|text| mentions(text, SERVES))
    {
        let command = draft.quote.to_string();
        reader.sheet().refuse(Refusal::Errand(command));
    }
    // "Output (roughly):" and "something like this:" make a sample of the fence.
    if let [Passage::Prose(_), .., fence @ Passage::Fence { .. }] = &round.expected[..]
        && !reader.sheet().is_whole_since(&start)
    {
        let drafts = &mut reader.sheet().drafts_mut()[first..];
        for claim in drafts.iter_mut().flat_map(|draft| &mut draft.claims) {
            if claim.quote.span().end >= fence.text().span().start {
                claim.guess = Some(Guess::Sample);
            }
        }
    }
}

/// Reads a round, whose expectation may be as terse as a cell: "15", "non-zero", "200 `{…}`".
pub fn read_expected(reader: &mut Reader, round: &Round, first: usize) {
    let mut round = round.clone();
    if let Some(Passage::Prose(text)) = round.expected.first().cloned()
        && let Some(at) = text.find(" `")
        && read_whole(&text.slice(0..at), status_line).is_some()
        && text[at..]
            .trim_start_matches([' ', '`'])
            .starts_with(['{', '['])
    {
        let parts = [text.slice(0..at), text.slice(at + 1..text.len())];
        round.expected.splice(..1, parts.map(Passage::Prose));
    }
    for command in std::mem::take(&mut round.commands) {
        test::action(reader, &command);
    }
    let terse = match (&round.expected[..], reader.sheet().current()) {
        ([Passage::Prose(text)], Some(draft)) => terse_claim(text, draft),
        _ => None,
    };
    if let Some(claim) = terse {
        reader.enter(&claim.quote, Use::Claim, "terse value");
        for draft in reader.sheet().focused() {
            draft.claims.push(claim.clone());
        }
        round.expected.clear();
    }
    test::read_round(reader, &round, first);
}

fn status_line(c: &mut Cursor) -> Option<()> {
    code_word(c.word()?)?;
    c.need("ok|created|accepted|bad_request|unauthorized|forbidden|not_found|conflict?")
}

fn terse_claim(text: &Text, draft: &Draft) -> Option<Claim> {
    let traits = draft.scope.traits;
    if draft.syntax().is_none() || traits.http || traits.runner || traits.counts {
        return None;
    }
    let number = text.trim_end_matches('.');
    // These may be exit codes.
    let is_code = matches!(number.parse::<u8>(), Ok(0..=2 | 64..=78 | 101 | 124..));
    let assertion = if number.starts_with(|c: char| c.is_ascii_digit())
        && number.parse::<f64>().is_ok()
        && !is_code
        && !traits.silent
    {
        Assertion::Holds(Subject::Output, Test::Equals(number.into()))
    } else {
        read_whole(text, |c| c.need("non-zero|nonzero")).filter(|()| !traits.only_shows)?;
        Assertion::Holds(Subject::Exit, Test::is(0).negated())
    };
    Some(Claim::stated(assertion, text.clone()))
}

/// A fence with no language and no label may hold the input of some program.
fn may_be_data(reader: &Reader, passage: &Passage) -> bool {
    let program = passage.text().split_whitespace().next().unwrap_or_default();
    let is_command = shell::is_known(program)
        || program == "$"
        || program.starts_with("./")
        || passage.is_request()
        || passage.is_transcript();
    let is_plain = passage.may_be_script() && !passage.is_script();
    is_plain && !is_command && !reader.setting().facts.builds(program)
}

/// Whether words after "Output" may be the output itself, without backticks.
pub fn is_plain_output(text: &str, is_demanded: bool) -> bool {
    !text.contains(['`', '"', '\n']) && (is_demanded || !text.contains(' '))
}

/// Reads such words as a clause if they are one, and otherwise as all that is printed.
pub fn read_output(reader: &mut Reader, text: &Text) {
    let checkpoint = reader.sheet().checkpoint();
    reader.read(text, Mode::Expected);
    let is_read = reader.sheet().is_whole_since(&checkpoint);
    let current = reader.sheet().current();
    if is_read || current.is_none_or(|draft| draft.scope.medium != Medium::Shell) {
        return;
    }
    reader.sheet().rollback(&checkpoint);
    let is_empty = read_whole(text, |c| c.need("(? empty|none|nothing )?")).is_some();
    let test = if is_empty {
        Test::Empty
    } else {
        Test::Equals(text.to_string())
    };
    let is_sure = is_empty || text.parse::<f64>().is_ok();
    reader.enter(text, Use::Claim, "plain output");
    for draft in reader.sheet().focused() {
        let assertion = Assertion::Holds(Subject::Output, test.clone());
        draft.claims.push(Claim {
            guess: Some(Guess::Sample).filter(|_| !is_sure),
            ..Claim::stated(assertion, text.clone())
        });
    }
}

fn refuse_errands(reader: &mut Reader, pair: &Pair) {
    if pair.is_criterion {
        return;
    }
    let mut scripts = reader.drafts().iter().filter_map(Draft::syntax);
    if let Some(command) = scripts.find_map(|syntax| syntax.errand()) {
        let refusal = Refusal::Errand(command.to_owned());
        reader.sheet().refuse(refusal);
    }
}

pub fn bearing_of(caption: &Caption) -> Bearing {
    let text = &caption.text;
    if FILLERS
        .iter()
        .any(|filler| read_whole(text, |c| c.need(filler)).is_some())
    {
        return Bearing::Filler;
    }
    if caption.kind == CaptionKind::Title {
        return of_heading(&Words::new(text).cursor());
    }
    bearing(&Lead {
        kind: LeadKind::LeadIn,
        text: text.clone(),
        lines: 0..0,
    })
}

fn read_caption(reader: &mut Reader, item: &Item, caption: &Caption) {
    let text = &caption.text;
    match bearing_of(caption) {
        Bearing::None => {
            let document = reader.setting().document;
            match title::unchecked(text, || title::words_of(document, [item], text.span().end)) {
                Some(value) if !is_vouched_by_tests(reader) => {
                    reader.leave(text.clone(), Why::UncheckedTitle(format!("`{value}`")))
                }
                _ => reader.enter(text, Use::Name, "title"),
            }
        }
        Bearing::Filler => reader.enter(text, Use::Joint, "lead-in"),
        _ if caption.kind != CaptionKind::Criterion && is_vouched_by_tests(reader) => {
            reader.enter(text, Use::Vouched, "test run")
        }
        Bearing::Unread => reader.leave(text.clone(), Why::Lead),
        Bearing::Condition => reader.leave_condition(text),
    }
}
