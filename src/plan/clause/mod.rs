//! The clause grammar: small named rules over tokens, shared by criteria and Expected Results.
//!
//! A rule reads one clause, or refuses it. What no rule reads is left for a person.

mod aside;
mod bound;
pub mod capture;
mod count;
pub mod element;
mod exit;
mod field;
mod header;
mod json;
mod output;
mod page;
mod predicate;
mod remark;
mod search;
pub mod status;
mod time;

use std::time::Duration;

use super::cursor::Cursor;
use super::model::check::{Assertion, Capture, Subject};
use super::model::page::Locator;
use super::model::value::{Path, Test};
use super::shell::Traits;

pub use exit::exit_code;
pub use header::WELL_KNOWN as WELL_KNOWN_HEADERS;

type Rule = fn(&mut Cursor, &Scope) -> Option<Clause>;

/// In order of preference, each with the media to which it applies.
const RULES: &[(&[Medium], Rule)] = {
    use Medium::{File, Http, Page, Shell, Variable};
    &[
        (&[Http, Shell], aside::converse),
        (&[Page], page::location),
        (&[Http, Shell, Page], status::status),
        (&[Http, Shell, Page], status::redirect),
        (&[Http, Shell, Page], status::success),
        (&[Page], page::noise),
        (&[Page], page::title_or_address),
        (&[Page], element::count),
        (&[Page], page::shows),
        (&[Page], element::fact),
        (&[Http, Shell], field::comparison),
        (&[Shell], exit::exit_code),
        (&[Shell], exit::message),
        (&[Shell], exit::outcome),
        (&[Shell], exit::tests),
        (&[Shell], exit::no_errors),
        (&[Shell, File], count::lines),
        (&[Shell], count::number),
        (&[Shell], count::found),
        (&[Shell], search::matches_for),
        (&[Shell], search::occurrences),
        (&[Shell], search::none_in_file),
        (&[Shell], search::passing_rule),
        (&[File], output::entry),
        (&[Http, Shell], output::nothing),
        (&[Http, Shell, Page], header::header),
        (&[Http, Shell], field::listing),
        (&[Http, Shell], output::prints),
        (&[Http, Shell], output::returns),
        (&[Http, Shell, Page, File], output::subject_and_predicate),
        (&[Shell], output::appears),
        (&[Shell], output::no_lines),
        (&[Shell], output::unordered_lines),
        (&[Http, Shell], field::quantified),
        (&[Http, Shell, File], field::jq),
        (&[Http, Shell, Page], time::limit),
        (&[Http, Shell], capture::record),
        (
            &[Http, Shell, Page, File, Variable],
            output::predicate_alone,
        ),
        (&[Http, Shell], output::bare_literal),
        (&[Http, Shell, Page, File, Variable], aside::aside),
        (&[Http, Shell], remark::remark),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Http,
    Shell,
    File,
    Variable,
    /// An address, which a browser visits only if a claim needs the DOM.
    Page,
    /// An action whose sentence says all there is to say.
    Closed,
}

/// What the words so far have established.
#[derive(Clone, Debug)]
pub struct Scope {
    pub medium: Medium,
    pub traits: Traits,
    /// What a clause with no subject of its own is about.
    pub topic: Option<Topic>,
    /// Whether no clause of this passage has been read yet.
    pub opening: bool,
    pub in_parenthesis: bool,
    /// Whether the request carries no credentials.
    pub anonymous: bool,
    /// The page's address, and whether it was called a page.
    pub page: Option<(String, bool)>,
    /// The spellings of values that earlier tests supply.
    pub known: Vec<String>,
    /// How many matches the last claim on them asked for.
    pub matches: Option<Test>,
    /// Whether a claim has given the whole body.
    pub is_exact: bool,
    /// The command, in lower case and without its backslashes.
    pub command: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    Value(Subject, Path),
    Element(Locator),
}

impl Scope {
    pub fn new(medium: Medium) -> Self {
        let traits = Traits::default();
        Self {
            medium,
            traits,
            topic: None,
            opening: true,
            in_parenthesis: false,
            anonymous: false,
            page: None,
            known: Vec::new(),
            matches: None,
            is_exact: false,
            command: String::new(),
        }
    }

    pub fn note(&mut self, assertion: &Assertion) {
        match assertion {
            Assertion::Holds(Subject::Body, Test::Object { open: false, .. } | Test::Equals(_)) => {
                self.is_exact = true
            }
            Assertion::Holds(Subject::Lines, Test::Length(count)) => {
                self.matches = Some((**count).clone())
            }
            Assertion::Holds(Subject::Count, count) => self.matches = Some(count.clone()),
            _ => {}
        }
    }

    pub fn has_response(&self) -> bool {
        matches!(self.medium, Medium::Http | Medium::Page) || self.traits.http
    }

    /// The command, if it does nothing but search.
    fn search(&self) -> Option<&str> {
        self.traits.only_searches.then_some(&self.command)
    }

    /// Whether the output is source text, in which `a: 1` and `<T>` mean nothing.
    fn is_source(&self) -> bool {
        self.medium == Medium::File || self.traits.search
    }

    fn is_about(&self, subject: &Subject) -> bool {
        matches!(&self.topic, Some(Topic::Value(topic, _)) if topic == subject)
    }
}

/// What one clause means.
#[derive(Debug, Default)]
pub struct Clause {
    pub assertions: Vec<Assertion>,
    pub topic: Option<Topic>,
    pub captures: Vec<Capture>,
    pub within: Option<Duration>,
    /// The command is only said to build.
    pub compiles: bool,
}

impl Clause {
    pub fn holds(subject: Subject, test: Test) -> Self {
        Self::about(subject, Path::new(), test)
    }

    fn about(subject: Subject, path: Path, test: Test) -> Self {
        let topic = Some(Topic::Value(subject.clone(), path.clone()));
        // What must not be printed must not be on stderr either.
        let absent = matches!(&test, Test::Not(inner) if inner.involves(&mut |test| matches!(test, Test::Contains(_) | Test::Words(_) | Test::Regex(_))));
        let subject = if subject == Subject::Output && path.is_empty() && absent {
            Subject::Printed
        } else {
            subject
        };
        Self {
            assertions: vec![Assertion::Holds(subject, test.at(path))],
            topic,
            ..Self::default()
        }
    }

    fn and(mut self, subject: Subject, test: Test) -> Self {
        self.assertions.push(Assertion::Holds(subject, test));
        self
    }
}

/// Reads one clause. A reading that ends at a boundary beats one that leaves a qualifier hanging.
pub fn read(cursor: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let mut best: Option<(Clause, usize)> = None;
    for (media, rule) in RULES {
        let mut trial = *cursor;
        let Some(clause) = media
            .contains(&scope.medium)
            .then(|| rule(&mut trial, scope))
            .flatten()
        else {
            continue;
        };
        if trial.at_boundary() && trial.at > cursor.at {
            *cursor = trial;
            return Some(clause);
        }
        if trial.at > best.as_ref().map_or(cursor.at, |(_, end)| *end) {
            best = Some((clause, trial.at));
        }
    }
    let (clause, end) = best?;
    cursor.at = end;
    Some(clause)
}

/// Reads the words that soften or negate a verb, and says whether they negate it.
fn negation(c: &mut Cursor) -> bool {
    let negated = c.eat("does_not|do_not|doesn't|don't|must_not|should_not|shouldn't|shall_not|will_not|must_never|should_never|never|no_longer");
    if !negated {
        c.eat("must|should|shall|will? still|also|now?");
    }
    negated
}

/// Reads `is`, `is not`, `must be` and the like, and says whether they negate.
fn copula(c: &mut Cursor) -> Option<bool> {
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
