//! A criterion's sentence, with its `Verify:` lines, its nested bullets and its bound tests.

use super::{Phase, Reader, again, prose, vouch};
use crate::plan::action::Mode;
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::{Action, Assertion, Claim};
use crate::plan::model::disk::{Files, Holding};
use crate::plan::model::page::ElementFact;
use crate::plan::model::reason::Guess;
use crate::plan::model::template::Template;
use crate::plan::shell;
use crate::plan::words::Words;
use crate::plan::words::lexicon::is_among;
use crate::spec::{Passage, Sentence, Text, Use};

/// Programs whose names are also English words.
const ENGLISH: &str =
    "test find make go just sort head which time cut paste diff command less black";
const PROSE: &str = "the that should is returns shows passes exits prints and succeeds";
const LABELS: [&str; 3] = ["Verify:", "verify:", "VERIFY:"];
const AT_THE_ROOT: [&str; 4] = ["README.md", "Cargo.toml", "LICENSE", "CHANGELOG.md"];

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
        reader.read_all(own, Mode::Expected, None);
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
    if !reader.sheet().is_whole_since(&checkpoint) {
        reader.sheet().rollback(&checkpoint);
        return false;
    }
    let own = reader.sheet().take_drafts_since(&checkpoint);
    let count = reader.drafts().len();
    let (mut merges, mut further) = (Vec::new(), Vec::new());
    for draft in own {
        let checks = &reader.drafts()[..count];
        let same: Vec<usize> = (0..count)
            .filter(|&index| is_same_action(&checks[index], &draft))
            .collect();
        if !same.is_empty() {
            merges.push((same, draft));
        } else if let Some(draft) = checks.iter().try_fold(draft, beside) {
            further.push(draft);
        } else {
            reader.sheet().rollback(&checkpoint);
            return false;
        }
    }
    for (same, draft) in merges {
        for index in same {
            let check = &mut reader.sheet().drafts_mut()[index];
            check.claims.extend(draft.claims.iter().cloned());
            check.captures.extend(draft.captures.iter().cloned());
            check.patience = check.patience.into_iter().chain(draft.patience).min();
        }
    }
    for draft in further {
        reader.sheet().open(draft);
    }
    true
}

fn is_same_route(check: &Draft, own: &Draft) -> bool {
    let Some((full, stated)) = check.route().zip(own.route()) else {
        return false;
    };
    full.method == stated.method && full.path == stated.path && full.query.contains(&stated.query)
}

fn is_same_action(check: &Draft, own: &Draft) -> bool {
    if let Some((full, stated)) = check.syntax().zip(own.syntax()) {
        return again::is_name_for(&stated.source, full)
            && (own.input.is_none() || own.input == check.input);
    }
    let is_browsed = own
        .claims
        .iter()
        .any(|claim| needs_browser(&claim.assertion));
    // A request that the sentence spells out is its own.
    let is_spelt_out = own
        .request()
        .is_some_and(|request| !request.headers.is_empty() && Some(request) != check.request());
    is_same_route(check, own)
        && !is_spelt_out
        && !own.is_spelt_out
        && (!is_browsed || matches!(check.target, Target::Page(_)))
}

/// The sentence's own check, if it can run as it is written beside a `Verify:` line's.
fn beside(mut own: Draft, check: &Draft) -> Option<Draft> {
    let stays_at_root = !check.quote.starts_with("cd ");
    let can_run = match &own.target {
        Target::Ready(Action::File(path)) if stays_at_root => {
            // A bare name is not ours to find, unless the command shows where it is.
            let name = path.to_string();
            let mut words = check.quote.split([' ', '\'', '"']);
            let shown = words.find(|word| {
                word.rsplit('/').next() == Some(&name) && !word.contains(['*', '$', '='])
            });
            if let Some(shown) = shown {
                own.target = Target::Ready(Action::File(Template::literal(shown)));
                own.guess = None;
            }
            shown.is_some() || name.contains('/') || AT_THE_ROOT.contains(&name.as_str())
        }
        // The `Verify:` line says how the text in a folder is searched.
        Target::Ready(Action::Folder(_)) => stays_at_root && own.claims.iter().all(names_an_entry),
        Target::Ready(Action::Variable(_) | Action::Phrase(..) | Action::Step(..)) => true,
        Target::Script { shared: false, .. } => {
            stays_at_root
                && !own.claims.is_empty()
                // The `Verify:` line may have done the same already.
                && !own.has_effects()
                && !again::would_repeat(&own, std::slice::from_ref(check))
        }
        // A test runner brings its own server, so a route in the sentence is not ours to fetch.
        Target::Ready(Action::Http(request)) => request.is_safe() && check.scope.has_response(),
        Target::Page(_) => check.scope.has_response(),
        _ => false,
    };
    if can_run { Some(own) } else { None }
}

fn names_an_entry(claim: &Claim) -> bool {
    matches!(
        &claim.assertion,
        Assertion::Holding(Holding { files: Files::Some, name: Some(name), .. }) if name.is_likely
    )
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
        && (shell::is_known(program) || program.starts_with("./"))
        && (!is_english || words.next().is_some_and(|word| word.starts_with('-')))
}
