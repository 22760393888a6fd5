//! A claim for each value of a sentence. A sentence with a value or a denial that no claim takes
//! gets no rewording, since that would check something else.

use super::claims::is_shown;
use super::response::status;
use super::values::{Sentence, Sort, Value};

/// Past this, a rewording has little to do with the sentence.
const MOST_DROPPED: usize = 6;
const MOST_CLAIMS: usize = 3;
/// With one of these, a value is not simply there or absent.
pub(super) const QUALIFIERS: &str = "if unless except every each same unchanged e.g example only \
    where before after instead than since because matching pattern";
const FILLER: &str = "a an the and is are be it its of to from in on at with as that which must \
    should shall will gets get has have does not never no or";

/// What the claims are about.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Response,
    Page,
    Command,
    File,
}

pub struct Rewording {
    pub words: String,
    pub dropped: Vec<String>,
    /// Whether it is about an action that stands before it.
    pub goes_on: bool,
}

/// A claim in two forms.
pub(super) struct Claim {
    /// Follows the action: "returns 403". Empty if there is no such form.
    predicate: String,
    /// Stands by itself: "the status is 403".
    clause: String,
}

pub(super) fn claim(predicate: impl Into<String>, clause: impl Into<String>) -> Option<Claim> {
    Some(Claim {
        predicate: predicate.into(),
        clause: clause.into(),
    })
}

/// With an action of its own, and about the one before it, in the likelier order.
pub fn rewordings(sentence: &Sentence, inherited: Option<Medium>) -> Vec<Rewording> {
    let own = [Sort::Command, Sort::Route, Sort::Path]
        .into_iter()
        .find_map(|sort| sentence.values.iter().find(|value| value.sort == sort));
    let mut all = Vec::new();
    if sentence.has_comparison() || sentence.has_remark() {
        return all;
    }
    all.extend(inherited.and_then(|medium| Builder::new(sentence, medium, None).build()));
    if let Some(subject) = own {
        let medium = match subject.sort {
            Sort::Command => Medium::Command,
            Sort::Path => Medium::File,
            _ if is_about_a_page(sentence) => Medium::Page,
            _ => Medium::Response,
        };
        all.extend(Builder::new(sentence, medium, Some(subject)).build());
    }
    all
}

fn is_about_a_page(sentence: &Sentence) -> bool {
    let has_status = sentence
        .values
        .iter()
        .any(|value| status(sentence, value).is_some());
    !has_status
        && sentence.has(sentence.all(), "page screen visible")
        && !sentence.has(sentence.all(), "redirect")
}

pub(super) struct Builder<'a> {
    pub sentence: &'a Sentence<'a>,
    pub medium: Medium,
    pub subject: Option<&'a Value>,
    /// What goes with a request: "with body …", "without a token".
    pub parts: String,
    pub claims: Vec<Claim>,
    pub has_outcome: bool,
    pub has_denied: bool,
}

impl<'a> Builder<'a> {
    fn new(sentence: &'a Sentence<'a>, medium: Medium, subject: Option<&'a Value>) -> Self {
        Self {
            sentence,
            medium,
            subject,
            parts: String::new(),
            claims: Vec::new(),
            has_outcome: false,
            has_denied: false,
        }
    }

    fn build(mut self) -> Option<Rewording> {
        let sentence = self.sentence;
        self.add_anonymity();
        let is_subject = |value: &&Value| self.subject.is_some_and(|own| own.at == value.at);
        let values: Vec<&Value> = sentence
            .values
            .iter()
            .filter(|value| !is_subject(value))
            .collect();
        let mut rest = &values[..];
        while !rest.is_empty() {
            rest = &rest[self.add(rest)?..];
        }
        self.add_outcome()?;
        let words = self.words()?;
        let dropped = dropped(sentence, &words);
        if dropped.len() > MOST_DROPPED || self.claims.len() > MOST_CLAIMS {
            return None;
        }
        Some(Rewording {
            words,
            dropped,
            goes_on: self.subject.is_none(),
        })
    }

    /// Takes one value or two, and says how many.
    fn add(&mut self, values: &[&Value]) -> Option<usize> {
        let (sentence, value) = (self.sentence, values[0]);
        let next = values.get(1).copied();
        if self.medium == Medium::Response
            && let Some(taken) = self.add_to_response(value, next)
        {
            return Some(taken);
        }
        // One of two texts is not each of them.
        let is_denied = self.is_denied(value);
        if !is_denied && sentence.words(sentence.all()).any(|word| word == "or") {
            return None;
        }
        let found = match value.sort {
            Sort::Number if !is_denied => self.number(value),
            Sort::Number | Sort::Route | Sort::Command => None,
            _ if sentence.has_one_of(sentence.all(), QUALIFIERS) => None,
            Sort::Path if self.medium == Medium::Command => self.effect(value, is_denied),
            Sort::Literal if is_shown(sentence, value) => self.text(value, is_denied),
            Sort::Path | Sort::Literal => None,
        };
        self.claims.push(found?);
        self.has_denied |= is_denied;
        Some(1)
    }

    /// In "no `a`, `b` or `c`" the denial reaches each.
    pub(super) fn is_denied(&self, value: &Value) -> bool {
        let sentence = self.sentence;
        sentence.denies(sentence.clause(value.at))
            || sentence
                .listed_after(value)
                .is_some_and(|earlier| self.is_denied(earlier))
    }

    fn words(&self) -> Option<String> {
        let (first, others) = self.claims.split_first()?;
        let mut words = match self.subject {
            None => first.clause.clone(),
            Some(subject) => {
                let route = subject.text.rsplit(' ').next().unwrap_or_default();
                let action = match self.medium {
                    Medium::Response => format!("{} {route}{}", self.method(subject)?, self.parts),
                    Medium::Page => format!("The page at {route}"),
                    Medium::Command | Medium::File => subject.written.clone(),
                };
                match first.predicate.as_str() {
                    "" => format!("{action} succeeds and {}", first.clause),
                    predicate => format!("{action} {predicate}"),
                }
            }
        };
        for claim in others {
            words += &format!(" and {}", claim.clause);
        }
        Some(words)
    }
}

/// The plain words of a sentence that its rewording lacks.
fn dropped(sentence: &Sentence, rewording: &str) -> Vec<String> {
    let kept = rewording.to_lowercase();
    let kept: Vec<&str> = kept
        .split([' ', '`'])
        .chain(FILLER.split_ascii_whitespace())
        .collect();
    let words = sentence
        .words(sentence.all())
        .filter(|word| !kept.contains(word));
    let mut dropped: Vec<String> = Vec::new();
    for word in words {
        if !dropped.iter().any(|own| own == word) {
            dropped.push(word.to_owned());
        }
    }
    dropped
}
