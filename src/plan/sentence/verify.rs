//! A criterion's sentence, with its `Verify:` lines, its nested bullets and its bound tests.

use super::step::starts_with_program;
use super::{Phase, Reader, outcome, own_checks, prose, vouch};
use crate::plan::action::Mode;
use crate::plan::model::check::{Action, Assertion};
use crate::plan::model::page::ElementFact;
use crate::plan::model::reason::Guess;
use crate::plan::model::script::Strength;
use crate::plan::words::lexicon::is_among;
use crate::plan::words::{Words, read_whole};
use crate::spec::{Passage, Sentence, Text, Use};

/// Programs whose names are also English words.
const ENGLISH: &str =
    "test find make go just sort head which time cut paste diff command less black";
const PROSE: &str = "the that should is returns shows passes exits prints and succeeds";
const LABELS: [&str; 3] = ["Verify:", "verify:", "VERIFY:"];

pub fn read(reader: &mut Reader, sentence: &Sentence, bound: Vec<Action>, mode: Mode) {
    let (text, inline) = split_inline_verify(reader, &sentence.text);
    let lines: Vec<&Passage> = inline.iter().chain(&sentence.verify).collect();
    if lines.is_empty() && bound.is_empty() {
        return read_alone(reader, sentence, mode);
    }
    let is_bound = !bound.is_empty();
    // A nested bullet is about the `Verify:` line above it. One above them all is about the last.
    let first_start = lines.first().map_or(0, |line| line.text().span().start);
    let details = if is_bound { &[] } else { &sentence.details[..] };
    let (before, mut rest) = details
        .split_at(details.partition_point(|detail| detail.text().span().start < first_start));
    for (index, line) in lines.iter().enumerate() {
        read_line(reader, line);
        let next_start = lines
            .get(index + 1)
            .map_or(usize::MAX, |next| next.text().span().start);
        let own;
        (own, rest) =
            rest.split_at(rest.partition_point(|detail| detail.text().span().start < next_start));
        read_below_line(reader, own, sentence.lists_checks);
    }
    reader.read_all(before, Mode::Expected, None);
    if reader.drafts().is_empty() && !is_bound {
        return reader.read(&text, mode);
    }
    let strengths: Vec<_> = reader.drafts().iter().map(vouch::strength).collect();
    let words = Words::new(&text);
    let is_read = read_whole_beside(reader, &words, mode);
    if !is_read {
        let gaps = prose::read(reader, &words);
        if !is_bound {
            vouch::judge(reader, &words, &gaps, &strengths);
        }
        outcome::check(reader, &text, !sentence.background.is_empty());
    }
    drop_denied_defaults(reader);
    if is_bound {
        if lines.is_empty() {
            reader.read_beside_tests(&text, is_read, &sentence.details);
        }
        // The marker says that its tests prove the rest, nested bullets too.
        reader.vouch_by_tests(bound, &sentence.text);
    }
}

/// In a list, a command after a check that needs no expected output is the next check.
fn read_below_line(reader: &mut Reader, below: &[Passage], lists_checks: bool) {
    let strength = reader.sheet().current().map(vouch::strength);
    let goes_on = lists_checks && strength > Some(Strength::Shows);
    let is_check = |own: &Passage| {
        goes_on
            && !own.is_fence()
            && read_whole(own.text(), |c| c.code().map(starts_with_program)) == Some(true)
    };
    for run in below.chunk_by(|_, next| !is_check(next)) {
        if is_check(&run[0]) {
            read_line(reader, &run[0]);
            reader.read_all(&run[1..], Mode::Expected, None);
        } else {
            reader.read_all(run, Mode::Expected, None);
        }
    }
}

fn read_alone(reader: &mut Reader, sentence: &Sentence, mode: Mode) {
    let Sentence { text, details, .. } = sentence;
    if mode == Mode::Prerequisite {
        return read_or_call(reader, text, mode);
    }
    if reader.names_a_step(text) {
        let line = [&[Passage::Prose(text.clone())], &details[..]].concat();
        return reader.read_step(&line, Phase::Then);
    }
    if !details.is_empty() && reader.setting().facts.phrase(text).is_none() {
        let passages = [&[Passage::Prose(text.clone())], &details[..]].concat();
        if reader.read_request(&passages, mode) {
            return;
        }
    }
    // In "`cmd` prints:" the fence below completes the sentence.
    if text.ends_with(':') && details.first().is_some_and(Passage::is_fence) {
        return reader.read_all(
            &[&[Passage::Prose(text.clone())], &details[..]].concat(),
            mode,
            None,
        );
    }
    if sentence.may_be_command && is_bare_command(text) {
        reader.run(text);
    } else if !reader.read_command_above_input(text, details) {
        read_or_call(reader, text, mode);
    }
    let mode = if reader.sheet().current().is_some() {
        Mode::Expected
    } else {
        mode
    };
    // Under words that were not read, a bullet may be an example as well as a demand.
    reader.read_all(details, mode, None);
    if mode != Mode::Expected && !details.is_empty() {
        reader.sheet().guess(Guess::Unarranged);
    }
}

/// Reads words, which may be a step or a phrase that the project defines.
fn read_or_call(reader: &mut Reader, words: &Text, mode: Mode) {
    if reader.names_a_step(words) {
        reader.read_step(&[Passage::Prose(words.clone())], Phase::Then);
    } else if !reader.read_phrase(words) {
        reader.read(words, mode);
    }
}

fn read_line(reader: &mut Reader, line: &Passage) {
    reader.sheet().turn_to(0..0);
    match line {
        Passage::Fence { .. } if reader.read_fence(line) => {}
        Passage::Fence { content, .. } if line.may_be_script() => reader.run(content),
        Passage::Prose(words) if is_bare_command(words) => reader.run(words),
        Passage::Prose(words) => read_or_call(reader, words, Mode::Verify),
        Passage::Fence { .. } | Passage::OutputLabel(_) => {}
    }
}

/// Reads a sentence that needs no vouching: every word is read, and every action can be taken.
fn read_whole_beside(reader: &mut Reader, words: &Words, mode: Mode) -> bool {
    let checkpoint = reader.sheet().checkpoint();
    reader.sheet().turn_to(0..0);
    read_or_call(reader, words.text(), mode);
    let is_read =
        reader.sheet().is_whole_since(&checkpoint) && own_checks::join(reader, &checkpoint);
    if !is_read {
        reader.sheet().rollback(&checkpoint);
    }
    is_read
}

/// A selector alone means "visible" only where the sentence does not say otherwise.
fn drop_denied_defaults(reader: &mut Reader) {
    for draft in reader.sheet().drafts_mut() {
        if let [first, others @ ..] = &draft.claims[..]
            && let Assertion::Element(given, ElementFact::Visible(true)) = &first.assertion
            && first.quote == draft.quote
            && !draft.quote.contains("expect")
            && others.iter().any(|claim| matches!(&claim.assertion, Assertion::Element(named, fact) if named.key == given.key && fact.is_absence()))
        {
            draft.claims.remove(0);
        }
    }
}

/// Whether a `Verify:` line follows a sentence, on the same line or below it.
pub fn has_line(sentence: &Sentence) -> bool {
    !sentence.verify.is_empty() || inline_label(&sentence.text).is_some()
}

/// Where the label starts, outside a code span.
fn inline_label(text: &str) -> Option<usize> {
    let mut found = LABELS.iter().filter_map(|label| text.find(label));
    found.find(|&at| text[..at].matches('`').count().is_multiple_of(2))
}

/// "Totals are summed. Verify: `cmd`" on one line.
fn split_inline_verify(reader: &mut Reader, text: &Text) -> (Text, Option<Passage>) {
    let Some(at) = inline_label(text) else {
        return (text.clone(), None);
    };
    let end = at + LABELS[0].len();
    reader.enter(&text.slice(at..end), Use::Joint, "label");
    let head = text[..at].trim_end_matches([' ', '\n', '*', '—', '-']);
    let mut line = text[end..].trim_start_matches(['*', ' ']);
    if head.ends_with('(') {
        line = line.trim_end_matches('.').strip_suffix(')').unwrap_or(line);
    }
    (
        text.part(head.trim_end_matches('(')),
        Some(Passage::Prose(text.part(line))),
    )
}

/// `cargo test refunds`, written without backticks.
pub fn is_bare_command(text: &str) -> bool {
    let mut words = text.split(' ');
    let program = words.next().unwrap_or_default();
    let is_english = is_among(ENGLISH, program);
    !text.contains('`')
        && !text.split(' ').any(|word| is_among(PROSE, word))
        && starts_with_program(program)
        && (!is_english || words.next().is_some_and(|word| word.starts_with('-')))
}
