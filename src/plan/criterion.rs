//! A criterion: its sentence, its `Verify:` lines, its nested bullets, and the Rust tests bound to it.

use super::check::{Action, Assertion, RustTest, Subject};
use super::clause::{self, Medium};
use super::cursor::Cursor;
use super::draft::{Draft, Target};
use super::placeholder::Values;
use super::reader::{Mode, Reader, is_shell};
use super::value::Test;
use super::{shell, token};
use crate::spec::{Item, Passage, Sentence, Text};

const NEGATIONS: &str = "no|not|never|without|removed|gone|absent|free_of|none|zero|doesn't|isn't|aren't";

pub fn read(reader: &mut Reader, item: &Item, sentence: &Sentence, bound: Vec<RustTest>) {
    let is_bound = !bound.is_empty();
    // In "`cmd` prints:" the fence below completes the sentence.
    let is_open = sentence.text.text.ends_with(':') && matches!(sentence.details.first(), Some(Passage::Fence { .. }));
    let is_joined = is_open && !is_bound && sentence.verify.is_empty();
    if !is_joined {
        read_sentence(reader, sentence, is_bound);
    }
    if is_joined {
        reader.read_all(&[&[Passage::Prose(sentence.text.clone())], &sentence.details[..]].concat());
    } else if is_bound {
        // The marker says that its tests prove the whole criterion, nested bullets too.
        reader.open(rust_tests(bound, sentence.text.clone()));
    } else {
        reader.mode = if reader.current.is_some() { Mode::Expected } else { Mode::Criterion };
        reader.read_all(&sentence.details);
    }
    let beyond_the_dom = match item.tag.as_deref().and_then(|tag| tag.strip_prefix("BROWSER:")) {
        Some("VISUAL") => "comparing screenshots",
        Some("ACCESSIBILITY" | "A11Y") => "an accessibility audit",
        Some("PERFORMANCE" | "PERF") => "a performance trace",
        _ => return,
    };
    if !is_bound && !reader.drafts.iter().any(|draft| draft.syntax().is_some()) {
        reader.leave(sentence.text.clone(), Some(format!("it calls for {beyond_the_dom}, which is left to a person")));
    }
}

pub fn rust_tests(tests: Vec<RustTest>, quote: Text) -> Draft {
    Draft::claiming(Action::RustTests(tests), Medium::Closed, Subject::Presence, Test::truth(true), quote)
}

/// Reads a sentence and its `Verify:` lines. With `excused`, prose that cannot be read is proved some other way.
pub fn read_sentence(reader: &mut Reader, sentence: &Sentence, excused: bool) {
    let (text, inline) = split_inline_verify(&sentence.text);
    let outer = reader.mode;
    for passage in inline.iter().chain(&sentence.verify) {
        (reader.mode, reader.current) = (Mode::Verify, None);
        match passage {
            Passage::Fence { language, content } if is_shell(language) || language.is_empty() => reader.run(content),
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
    let mut own = Reader::new(reader.document, reader.facts, Values::new(&[]), reader.folder);
    read_words(&mut own, &text);
    let whole = own.unread.is_empty();
    let mut merged = false;
    for draft in own.drafts.into_iter().filter(|_| own.refusal.is_none()) {
        if let Some(same) = reader.drafts.iter_mut().find(|other| same_action(other, &draft)) {
            same.claims.extend(draft.claims);
            same.patience = same.patience.or(draft.patience);
            merged = true;
        } else if whole && is_harmless(&draft) && reader.drafts.iter().all(|other| is_compatible(other, &draft)) {
            reader.drafts.push(draft);
        }
    }
    if reader.drafts.len() == 1 {
        if !merged || !whole {
            apply_loose_claims(reader, &text);
        }
        doubt_inverted_search(reader, &text);
    }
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
    let found = ["Verify:", "verify:", "VERIFY:"].iter().find_map(|label| text.text.find(label).filter(outside_code));
    let Some(at) = found else { return (text.clone(), None) };
    let head = text.text[..at].trim_end_matches([' ', '\n', '*', '—', '-']);
    let mut tail = text.slice(at + "verify:".len()..text.text.len());
    let words = tail.text.trim_start_matches(['*', ' ']);
    tail.text =
        if head.ends_with('(') { words.trim_end_matches('.').strip_suffix(')').unwrap_or(words) } else { words }
            .to_owned();
    (Text::new(head.trim_end_matches('('), text.line), Some(Passage::Prose(tail)))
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
            "the" | "that" | "should" | "is" | "returns" | "shows" | "passes" | "exits" | "prints" | "and" | "succeeds"
        )
    });
    !text.contains('`')
        && !prose
        && (shell::is_known(program) || program.starts_with("./"))
        && (!is_english || words.next().is_some_and(|word| word.starts_with('-')))
}

/// The path of an HTTP action, without its host or query.
fn route(draft: &Draft) -> Option<(String, String)> {
    let (method, url) = match &draft.target {
        Target::Page(url) => ("GET".to_owned(), url.to_string()),
        Target::Ready(Action::Http(request)) => (request.method.clone(), request.url.to_string()),
        Target::Script { syntax, .. } => shell::curl::request(syntax, &shell::Wants::default())
            .map(|request| (request.method, request.url.to_string()))?,
        Target::Ready(_) => return None,
    };
    let local = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
    Some((method, local[local.find('/').unwrap_or(local.len())..].split('?').next()?.to_owned()))
}

fn same_action(verify: &Draft, own: &Draft) -> bool {
    let browsed = own.claims.iter().any(|claim| super::draft::needs_browser(&claim.assertion));
    match (verify.syntax(), own.syntax()) {
        (Some(a), Some(b)) => a.source == b.source,
        _ => {
            route(verify).is_some_and(|route_of_verify| Some(route_of_verify) == route(own))
                && (!browsed || matches!(verify.target, Target::Page(_)))
        }
    }
}

/// Whether checking the sentence as well as its `Verify:` line changes nothing and needs nothing more.
fn is_harmless(draft: &Draft) -> bool {
    matches!(draft.target, Target::Ready(Action::File(_) | Action::Variable(_)))
        || draft.request().is_some_and(|request| request.is_safe())
}

/// A test runner brings its own server, so a route in the sentence is not ours to fetch; and a bare file name is
/// not ours to find.
fn is_compatible(verify: &Draft, own: &Draft) -> bool {
    match &own.target {
        Target::Ready(Action::File(path)) => path.to_string().contains('/') && !verify.quote.text.starts_with("cd "),
        _ => own.request().is_none() || verify.scope.has_response(),
    }
}

/// "Unknown orders return 404" is about the request in its `Verify:` line, whatever else the sentence says.
fn apply_loose_claims(reader: &mut Reader, text: &Text) {
    let Some(draft) = reader.drafts.first_mut() else { return };
    let traits = draft.scope.traits;
    // A test or a script checks the claim; only the program itself has the exit code that the sentence states.
    let is_program = draft.syntax().is_some_and(|syntax| matches!(syntax.all_stages().as_slice(), [only] if !only.is_predicate() && !only.program().ends_with(".sh")));
    let tokens = token::tokenize(&text.text);
    let mut c = Cursor::new(text, &tokens);
    let mut found: Vec<super::check::Claim> = Vec::new();
    draft.scope.opening = false;
    while !c.is_done() && tokens.len() < 500 {
        let start = c.at;
        let clause = c.attempt(|c| match draft.scope.has_response() {
            true if c.sees("response|body|json|header|headers") => {
                clause::read(c, &draft.scope).filter(|_| c.at_boundary())
            }
            true => clause::status::status(c, &draft.scope).or_else(|| clause::status::redirect(c, &draft.scope)),
            false if is_program && !traits.runner => clause::exit_code(c, &draft.scope),
            false => None,
        });
        let Some(clause) = clause.filter(|_| c.at > start) else {
            c.at = start + 1;
            continue;
        };
        let fresh = clause.assertions.into_iter().filter(|new| !draft.claims.iter().any(|old| old.assertion == *new));
        found.extend(fresh.map(|assertion| super::check::Claim {
            assertion,
            quote: c.quote_from(start),
            implied: false,
        }));
    }
    let outcomes = |claims: &[super::check::Claim]| {
        claims.iter().filter(|claim| matches!(&claim.assertion, Assertion::Holds(Subject::Status | Subject::Exit, test) if !matches!(test, Test::Not(_)))).map(|claim| claim.quote.text.clone()).collect::<std::collections::BTreeSet<_>>().len()
    };
    if outcomes(&found) > 1 {
        draft.status_in_doubt = true;
        return reader.leave(text.clone(), Some("it states several outcomes, and its `Verify:` line shows one".into()));
    }
    draft.claims.append(&mut found);
}

/// "No unsafe code" with `grep unsafe src` would pass exactly when it is false.
fn doubt_inverted_search(reader: &mut Reader, text: &Text) {
    let Some(draft) = reader.drafts.first().filter(|draft| draft.claims.is_empty() && draft.scope.traits.search) else {
        return;
    };
    let Some(syntax) = draft.syntax().filter(|syntax| {
        !syntax.source.contains("! ") && !syntax.source.contains("||") && !syntax.source.contains("exit")
    }) else {
        return;
    };
    let Some(search) = syntax.last_pipeline().iter().find(|stage| stage.is_search() && !stage.has_flag("L", &[]))
    else {
        return;
    };
    let call = search.call();
    let pattern = call
        .iter()
        .skip(1)
        .find(|word| !word.starts_with('-') && **word != "grep")
        .map_or(String::new(), |word| word.to_lowercase());
    let tokens = token::tokenize(&text.text);
    let sentence = text.text.to_lowercase();
    let named = pattern.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() > 2 && sentence.contains(word));
    let c = Cursor::new(text, &tokens);
    if c.sees("no|zero") || named && c.finds(tokens.len(), NEGATIONS) {
        reader.refuse(
            "the sentence denies what the search looks for; put `!` before the search, or say what it should find"
                .into(),
        );
    }
}
