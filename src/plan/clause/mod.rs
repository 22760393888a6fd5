//! Words to claims: small named rules over tokens, shared by criteria and Expected Results.
//!
//! A rule reads one clause, or refuses it. Every word that it consumes is named in a closed
//! pattern or ends up in what is checked.

mod aside;
mod bound;
pub mod capture;
mod containment;
mod cookie;
mod count;
mod document;
mod element;
mod exit;
mod field;
mod field_list;
mod happening;
mod header;
mod json;
mod list;
mod listing;
pub mod locator;
mod output;
mod page;
mod predicate;
mod printed;
mod property;
mod quantifier;
pub mod response;
mod response_field;
mod scope;
pub mod status;
pub mod storage;
mod time;

use std::time::Duration;

use Medium::{File, Http, Page, Shell, Variable};
pub use json::wildcard;
pub use predicate::regex;
pub use scope::{Medium, OutputLabel, Scope, Topic};
pub use time::duration;

use super::model::check::{Assertion, Capture, Subject};
use super::model::reason::Guess;
use super::model::value::{Path, Test};
use super::words::Cursor;
use crate::spec::Use;

pub struct Rule {
    pub name: &'static str,
    media: &'static [Medium],
    read: fn(&mut Cursor, &Scope) -> Option<Clause>,
}

const fn rule(
    name: &'static str,
    media: &'static [Medium],
    read: fn(&mut Cursor, &Scope) -> Option<Clause>,
) -> Rule {
    Rule { name, media, read }
}

const ANY: &[Medium] = &[Http, Shell, Page, File, Variable];

/// In order of preference.
pub const RULES: &[Rule] = &[
    rule("location", &[Page], page::location),
    rule("status", &[Http, Shell, Page], status::status),
    rule("redirect", &[Http, Shell, Page], status::redirect),
    rule("success", &[Http, Shell, Page], status::success),
    rule("anonymous", &[Http], status::anonymous),
    rule("console", &[Page], page::noise),
    rule("title", &[Page], page::title),
    rule("address", &[Page], page::address),
    rule("wait", &[Page], element::awaited),
    rule("new tab", &[Page], happening::new_tab),
    rule("download", &[Page], happening::download),
    rule("sent request", &[Page], happening::request),
    rule("storage", &[Page], storage::storage),
    rule("order on a page", &[Page], listing::order),
    rule("element count", &[Page], element::count),
    rule("page text", &[Page], page::shows),
    rule("element", &[Page], element::fact),
    rule("field", &[Http, Shell, Page], field::comparison),
    rule("exit code", &[Shell], exit::exit_code),
    rule("error message", &[Shell], exit::message),
    rule("outcome", &[Shell], exit::outcome),
    rule("every command", &[Shell], exit::every_command),
    rule("tests", &[Shell], exit::tests),
    rule("no errors", &[Shell], exit::no_errors),
    rule("JSON file", &[File], document::json),
    rule("lines", &[Shell, File], count::lines),
    rule("number", &[Shell], count::number),
    rule("found", &[Shell], count::found),
    rule("matches for", &[Shell], count::matches_for),
    rule("entry", &[File], output::entry),
    rule("nothing", &[Http, Shell], printed::nothing),
    rule("cookie", &[Http, Shell, Page], cookie::cookie),
    rule("header", &[Http, Shell, Page], header::header),
    rule("fields", &[Http, Shell], field::listing),
    rule("prints", &[Shell], printed::prints),
    rule("stream", &[Shell], printed::stream),
    rule("returns", &[Http, Shell], output::returns),
    rule(
        "subject",
        &[Http, Shell, Page, File],
        output::subject_and_predicate,
    ),
    rule("appears", &[Shell], printed::appears),
    rule("no lines", &[Shell], printed::no_lines),
    rule("unordered lines", &[Shell], printed::unordered_lines),
    rule("quantifier", &[Http, Shell], quantifier::quantified),
    rule("order", &[Http, Shell], list::order),
    rule("size", &[Http, Shell], list::size),
    rule("only", &[Http, Shell], list::only),
    rule("jq", &[Http, Shell, File], field::jq),
    rule("time limit", &[Http, Shell, Page], time::limit),
    rule("record", &[Http, Shell], capture::record),
    rule("predicate", ANY, output::predicate_alone),
    rule("bare value", &[Http, Shell], printed::bare_value),
    rule("reference", ANY, aside::reference),
];

/// What one clause means.
#[derive(Debug)]
pub struct Clause {
    pub rule: &'static str,
    pub usage: Use,
    pub assertions: Vec<Assertion>,
    /// What the words suggest besides, and why it decides nothing if it is false.
    pub guessed: Option<(Assertion, Guess)>,
    pub topic: Option<Topic>,
    pub captures: Vec<Capture>,
    pub within: Option<Duration>,
    /// The command is only said to build.
    pub compiles: bool,
    /// The request is said to carry no credentials.
    pub is_anonymous: bool,
    /// The rest of the sentence is only waited for.
    pub waits: bool,
}

impl Clause {
    /// Words that make no assertion.
    fn of(usage: Use) -> Self {
        Self {
            rule: "",
            usage,
            assertions: Vec::new(),
            guessed: None,
            topic: None,
            captures: Vec::new(),
            within: None,
            compiles: false,
            is_anonymous: false,
            waits: false,
        }
    }

    pub fn holds(subject: Subject, test: Test) -> Self {
        Self::about(subject, Path::new(), test)
    }

    fn about(subject: Subject, path: Path, test: Test) -> Self {
        let topic = Some(Topic::Value(subject.clone(), path.clone()));
        // What must not be printed must not be on stderr either.
        let denies_text = matches!(&test, Test::Not(inner) if inner.involves(is_textual));
        let is_output = subject == Subject::Output && path.is_empty();
        let subject = if is_output && denies_text {
            Subject::Printed
        } else {
            subject
        };
        Self {
            topic,
            ..Self::of(Use::Claim)
        }
        .and(subject, test.at(path))
    }

    fn and(mut self, subject: Subject, test: Test) -> Self {
        self.assertions.push(Assertion::Holds(subject, test));
        self
    }

    /// Whether it says how the action ends, and no more.
    pub fn is_outcome(&self) -> bool {
        matches!(
            self.assertions[..],
            [Assertion::Holds(Subject::Exit | Subject::Status, _)]
        )
    }
}

pub fn is_textual(test: &Test) -> bool {
    matches!(
        test,
        Test::Contains(_) | Test::Words(_) | Test::Line(_) | Test::Regex(_)
    )
}

/// Reads one clause. A reading that ends at a boundary beats one that leaves words hanging.
pub fn read(cursor: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let mut best: Option<(Clause, Cursor)> = None;
    for rule in RULES {
        if !rule.media.contains(&scope.medium) {
            continue;
        }
        let mut after = *cursor;
        let Some(mut clause) = (rule.read)(&mut after, scope) else {
            continue;
        };
        if after.position() == cursor.position()
            || takes_match_for_number(&clause, scope)
            || misses_stderr(&clause, scope)
        {
            continue;
        }
        clause.rule = rule.name;
        if after.at_boundary() {
            *cursor = after;
            return Some(clause);
        }
        if best
            .as_ref()
            .is_none_or(|(_, end)| after.position() > end.position())
        {
            best = Some((clause, after));
        }
    }
    let (clause, after) = best?;
    *cursor = after;
    Some(clause)
}

/// Said of a search that prints its matches, a number may be their count or the exit code.
fn takes_match_for_number(clause: &Clause, scope: &Scope) -> bool {
    scope.traits.lists_matches
        && clause.assertions.iter().any(|assertion| {
            matches!(assertion, Assertion::Holds(Subject::Output, test) if test.involves(is_numeric))
        })
}

fn misses_stderr(clause: &Clause, scope: &Scope) -> bool {
    scope.traits.moves_stderr
        && clause
            .assertions
            .iter()
            .any(|assertion| matches!(assertion, Assertion::Holds(Subject::Stderr, _)))
}

fn is_numeric(test: &Test) -> bool {
    match test {
        Test::Compare(..) | Test::CompareLong(..) | Test::Between(..) => true,
        Test::Equals(text) => text.parse::<u32>().is_ok(),
        _ => false,
    }
}

/// Reads the words that soften or negate a verb, and says whether they negate it.
pub fn negation(c: &mut Cursor) -> bool {
    let negated = c.eat(
        "does_not|do_not|doesn't|don't|must_not|should_not|shouldn't|shall_not|will_not|\
         must_never|should_never|never|no_longer",
    );
    if !negated {
        c.eat("must|should|shall|will? still|also|now?");
    }
    negated
}

/// [`negation`] for a rule that reads no denial.
fn affirmation(c: &mut Cursor) -> Option<()> {
    if negation(c) { None } else { Some(()) }
}

/// Reads `is`, `is not`, `must be` and the like, and says whether they negate.
pub fn copula(c: &mut Cursor) -> Option<bool> {
    c.attempt(|c| {
        if c.eat("isn't|aren't") {
            return Some(true);
        }
        let negated = negation(c);
        c.need("is|are|be|becomes|become|remains|remain|stays|stay")?;
        c.eat("still|now|also");
        Some(negated != c.eat("not|no_longer|never"))
    })
}

fn negate_if(negated: bool, test: Test) -> Test {
    if negated { test.negated() } else { test }
}
