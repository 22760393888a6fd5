//! A criterion: its sentence, its `Verify:` lines, its nested bullets, and the Rust tests bound to it.

use super::clause::Medium;
use super::draft::{Draft, Target, needs_browser};
use super::model::check::{Action, RustTest, Subject};
use super::model::value::Test;
use super::placeholder::Values;
use super::reader::{Mode, Reader, is_shell};
use super::{shell, verify};
use crate::spec::{Item, Passage, Sentence, Text};

pub fn read(reader: &mut Reader, item: &Item, sentence: &Sentence, bound: Vec<RustTest>) {
    let is_bound = !bound.is_empty();
    // In "`cmd` prints:" the fence below completes the sentence.
    let is_open = sentence.text.text.ends_with(':')
        && matches!(sentence.details.first(), Some(Passage::Fence { .. }));
    let is_joined = is_open && !is_bound && sentence.verify.is_empty();
    if is_joined {
        reader.read_all(
            &[
                &[Passage::Prose(sentence.text.clone())],
                &sentence.details[..],
            ]
            .concat(),
        );
    } else if is_bound {
        read_sentence(reader, sentence, true);
        // The marker says that its tests prove the whole criterion, nested bullets too.
        reader.open(rust_tests(bound, sentence.text.clone()));
    } else {
        read_sentence(reader, sentence, false);
        reader.mode = if reader.current.is_some() {
            Mode::Expected
        } else {
            Mode::Criterion
        };
        reader.read_all(&sentence.details);
        let (text, inline) = split_inline_verify(&sentence.text);
        if reader.drafts.len() == 1 && (inline.is_some() || !sentence.verify.is_empty()) {
            verify::doubt_inversion(reader, &text);
        }
    }
    let is_bare_route = |draft: &Draft| {
        matches!(draft.target, Target::Page(_))
            && draft
                .claims
                .iter()
                .all(|claim| claim.quote == draft.quote && !needs_browser(&claim.assertion))
    };
    let only_loads = !reader.drafts.is_empty() && reader.drafts.iter().all(is_bare_route);
    let beyond_the_dom = match item
        .tag
        .as_deref()
        .and_then(|tag| tag.strip_prefix("BROWSER:"))
    {
        Some("CONSOLE")
            if !reader.drafts.is_empty() && !reader.drafts.iter().any(Draft::listens) =>
        {
            "a look at the console"
        }
        Some("NETWORK") if only_loads => "a look at the page's requests",
        Some("VISUAL") => "comparing screenshots",
        Some("ACCESSIBILITY" | "A11Y") => "an accessibility audit",
        Some("PERFORMANCE" | "PERF") => "a performance trace",
        _ => return,
    };
    let is_own_check = |draft: &Draft| {
        draft.syntax().is_some()
            || matches!(
                draft.target,
                Target::Ready(Action::RustTests(_) | Action::Phrase(..))
            )
    };
    if !is_bound && !reader.drafts.iter().any(is_own_check) {
        reader.leave(
            sentence.text.clone(),
            Some(format!(
                "it calls for {beyond_the_dom}, which is left to a person"
            )),
        );
    }
}

pub fn rust_tests(tests: Vec<RustTest>, quote: Text) -> Draft {
    Draft::claiming(
        Action::RustTests(tests),
        Medium::Closed,
        Subject::Presence,
        Test::truth(true),
        quote,
    )
}

/// Reads a sentence and its `Verify:` lines. With `excused`, prose that cannot be read is proved some other way.
pub fn read_sentence(reader: &mut Reader, sentence: &Sentence, excused: bool) {
    let (text, inline) = split_inline_verify(&sentence.text);
    let outer = reader.mode;
    for passage in inline.iter().chain(&sentence.verify) {
        (reader.mode, reader.current) = (Mode::Verify, None);
        match passage {
            Passage::Fence { language, content } if is_shell(language) || language.is_empty() => {
                reader.run(content)
            }
            Passage::Fence { content, .. } => reader.leave(content.clone(), None),
            Passage::Prose(words) if is_bare_command(&words.text) => reader.run(words),
            Passage::Prose(words) => read_words(reader, words),
        }
    }
    reader.mode = outer;
    if reader.drafts.is_empty() && !excused {
        reader.current = None;
        return read_words(reader, &text);
    }
    let mut own = Reader::new(
        reader.document,
        reader.facts,
        Values::new(&[]),
        reader.folder,
    );
    read_words(&mut own, &text);
    verify::combine(reader, own, &text);
}

fn read_words(reader: &mut Reader, words: &Text) {
    match reader.facts.phrase(&words.text) {
        Some((index, blanks)) => reader.open(Draft::claiming(
            Action::Phrase(index, blanks),
            Medium::Closed,
            Subject::Presence,
            Test::truth(true),
            words.clone(),
        )),
        None => reader.read(words),
    }
}

/// "Totals are summed. Verify: `cmd`" on one line.
fn split_inline_verify(text: &Text) -> (Text, Option<Passage>) {
    let outside_code = |at: &usize| text.text[..*at].matches('`').count().is_multiple_of(2);
    let found = ["Verify:", "verify:", "VERIFY:"]
        .iter()
        .find_map(|label| text.text.find(label).filter(outside_code));
    let Some(at) = found else {
        return (text.clone(), None);
    };
    let head = text.text[..at].trim_end_matches([' ', '\n', '*', '—', '-']);
    let mut tail = text.slice(at + "verify:".len()..text.text.len());
    let words = tail.text.trim_start_matches(['*', ' ']);
    tail.text = if head.ends_with('(') {
        words
            .trim_end_matches('.')
            .strip_suffix(')')
            .unwrap_or(words)
    } else {
        words
    }
    .to_owned();
    (
        Text::new(head.trim_end_matches('('), text.line),
        Some(Passage::Prose(tail)),
    )
}

/// `cargo test refunds`, written without backticks.
fn is_bare_command(text: &str) -> bool {
    let mut words = text.split(' ');
    let program = words.next().unwrap_or_default();
    let is_english = matches!(
        program,
        "test"
            | "find"
            | "make"
            | "go"
            | "just"
            | "sort"
            | "head"
            | "which"
            | "time"
            | "cut"
            | "paste"
            | "diff"
            | "command"
            | "less"
            | "black"
    );
    let prose = text.split(' ').any(|word| {
        matches!(
            word,
            "the"
                | "that"
                | "should"
                | "is"
                | "returns"
                | "shows"
                | "passes"
                | "exits"
                | "prints"
                | "and"
                | "succeeds"
        )
    });
    !text.contains('`')
        && !prose
        && (shell::is_known(program) || program.starts_with("./"))
        && (!is_english || words.next().is_some_and(|word| word.starts_with('-')))
}
