//! A claim for each value of a sentence. A sentence with a value or a denial that no claim takes
//! gets no rewording, since that would check something else.

use super::values::{Sentence, Sort, Value};
use crate::plan::words::lexicon::{FAILURE, METHODS};

/// Past this, a rewording has little to do with the sentence.
const MOST_DROPPED: usize = 8;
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
struct Claim {
    /// Follows the action: "returns 403". Empty if there is no such form.
    predicate: String,
    /// Stands by itself: "the status is 403".
    clause: String,
}

fn claim(predicate: impl Into<String>, clause: impl Into<String>) -> Option<Claim> {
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

/// A number from 100 to 599 that counts nothing.
fn status(sentence: &Sentence, value: &Value) -> Option<u16> {
    let number = value
        .text
        .parse()
        .ok()
        .filter(|number| (100..600).contains(number))?;
    let next = sentence
        .words(value.at + 1..value.at + 2)
        .next()
        .unwrap_or_default();
    let is_a_count = next.ends_with('s') && !matches!(next, "status" | "is" | "unless" | "as");
    Some(number).filter(|_| value.sort == Sort::Number && !is_a_count)
}

struct Builder<'a> {
    sentence: &'a Sentence<'a>,
    medium: Medium,
    subject: Option<&'a Value>,
    /// What goes with a request: "with body …", "without a token".
    parts: String,
    claims: Vec<Claim>,
    has_outcome: bool,
    has_denied: bool,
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
        if dropped.len() > MOST_DROPPED {
            return None;
        }
        Some(Rewording {
            words,
            dropped,
            goes_on: self.subject.is_none(),
        })
    }

    fn add_anonymity(&mut self) {
        let sentence = self.sentence;
        let lacks_credentials = sentence.all().any(|at| {
            sentence.has(at..at + 1, "without no missing")
                && !sentence.has(at..at + 1, "not non")
                && sentence.has(
                    at + 1..at + 4,
                    "token credential auth login logging signing session",
                )
        });
        let is_anonymous =
            lacks_credentials || sentence.has(sentence.all(), "anonymous unauthenticated");
        if is_anonymous && self.medium == Medium::Response && self.subject.is_some() {
            self.parts += " without a token";
            self.has_denied = true;
        }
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
            Sort::Path if self.medium == Medium::Command => self.effect(value, is_denied),
            Sort::Path => None,
            Sort::Literal => self.text(value, is_denied),
        };
        self.claims.push(found?);
        self.has_denied |= is_denied;
        Some(1)
    }

    /// In "no `a`, `b` or `c`" the denial reaches each.
    fn is_denied(&self, value: &Value) -> bool {
        let sentence = self.sentence;
        let mut between = sentence.words(sentence.before(value));
        let earlier = sentence.values.iter().rfind(|other| other.at < value.at);
        let is_listed = between.all(|word| matches!(word, "or" | "and" | "nor"));
        let clause = sentence.clause(value.at);
        sentence.denies(clause)
            || is_listed && earlier.is_some_and(|own| own.sort == value.sort && self.is_denied(own))
    }

    fn add_to_response(&mut self, value: &Value, next: Option<&Value>) -> Option<usize> {
        let sentence = self.sentence;
        let (before, after, own) = (
            sentence.before(value),
            sentence.after(value),
            &value.written,
        );
        let is_denied = sentence.denies(before.start.max(value.at.saturating_sub(4))..value.at)
            && !sentence.has(before.clone(), "without missing");
        let mut taken = 1;
        let found = if let Some(code) = status(sentence, value) {
            let mut codes = code.to_string();
            if let Some(other) = next.and_then(|next| status(sentence, next)) {
                // Two statuses are alternatives, or those of two requests.
                sentence.words(after).find(|word| *word == "or")?;
                codes += &format!(" or {other}");
                taken = 2;
            }
            self.has_outcome = true;
            match is_denied {
                true => claim(
                    format!("does not return {codes}"),
                    format!("the status is not {codes}"),
                ),
                false => claim(format!("returns {codes}"), format!("the status is {codes}")),
            }
        } else if self.is_denied(value) {
            return None;
        } else if value.sort == Sort::Route && sentence.has(before.clone(), "to") {
            self.has_outcome = true;
            claim(
                format!("redirects to {own}"),
                format!("it redirects to {own}"),
            )
        } else if value.sort != Sort::Literal {
            return None;
        } else if value.text.starts_with('{') && self.is_sent(value) {
            self.parts += &format!(" with body {own}");
            return Some(1);
        } else if sentence.has(sentence.clause(value.at), "header") {
            let (found, length) = header(value, next);
            taken = length;
            found
        } else if let Some(next) = next.filter(|next| is_its_value(sentence, value, next)) {
            taken = 2;
            claim("", format!("{own} is {}", next.written))
        } else if sentence.has(
            value.at.saturating_sub(1)..value.at + 2,
            "field propert key attribute",
        ) {
            claim("", format!("the field {own} exists"))
        } else {
            return None;
        };
        self.claims.push(found?);
        Some(taken)
    }

    /// Whether JSON is the request's body, and not the response's.
    fn is_sent(&self, value: &Value) -> bool {
        let is_early = self.claims.is_empty()
            && !self
                .sentence
                .has(0..value.at, "return respon repl answer give yield");
        is_early
            && self
                .subject
                .is_some_and(|route| self.method(route) != "GET")
    }

    fn number(&mut self, value: &Value) -> Option<Claim> {
        let (sentence, number) = (self.sentence, &value.text);
        let (before, noun) = (sentence.before(value), value.at + 1..value.at + 2);
        let bound = bound(sentence, value);
        if sentence.has(noun.clone(), "ms milli sec") || number.ends_with('s') {
            let unit = sentence
                .words(noun)
                .next()
                .filter(|_| !number.ends_with('s'));
            let time = format!("{number} {}", unit.unwrap_or_default());
            let is_a_limit = sentence.has(before, "under within less below faster quicker most");
            let words = format!("responds in under {}", time.trim_end());
            return claim(&words, format!("it {words}")).filter(|_| is_a_limit);
        }
        match self.medium {
            Medium::Command | Medium::File if sentence.has(noun.clone(), "line") => {
                let subject = if self.medium == Medium::File {
                    "the file"
                } else {
                    "the output"
                };
                let predicate = if self.medium == Medium::File {
                    format!("has {bound}{number} lines")
                } else {
                    String::new()
                };
                claim(predicate, format!("{subject} has {bound}{number} lines"))
            }
            Medium::Command
                if bound.is_empty() && sentence.has(before, "exit code status terminat quit") =>
            {
                self.has_outcome = true;
                claim(
                    format!("exits {number}"),
                    format!("the exit code is {number}"),
                )
            }
            Medium::Response if sentence.has(noun, "item element entr result record row") => {
                let words = format!("{bound}{number} elements");
                claim(
                    format!("returns a JSON array of {words}"),
                    format!("the response has {words}"),
                )
            }
            _ => None,
        }
    }

    fn effect(&self, path: &Value, is_denied: bool) -> Option<Claim> {
        let (sentence, own) = (self.sentence, &path.written);
        let clause = sentence.clause(path.at);
        let is_negated = sentence.has(clause.clone(), "not never no without doesn't");
        if sentence.has(clause.clone(), "delet remov eras") && !is_negated {
            return claim(format!("deletes {own}"), format!("{own} is deleted"));
        }
        if !sentence.has(clause, "creat generat produc writ sav emit mak leav") {
            return None;
        }
        match is_denied {
            true => claim(
                format!("does not create {own}"),
                format!("{own} is not created"),
            ),
            false => claim(format!("creates {own}"), format!("{own} is created")),
        }
    }

    fn text(&self, value: &Value, is_denied: bool) -> Option<Claim> {
        let own = &value.written;
        let [contains, prints, shows] = match is_denied {
            true => ["does not contain", "does not print", "does not show"],
            false => ["contains", "prints", "shows"],
        };
        match self.medium {
            Medium::Response => claim("", format!("the body {contains} {own}")),
            Medium::Page => claim(format!("{shows} {own}"), format!("the page {shows} {own}")),
            Medium::File => claim(
                format!("{contains} {own}"),
                format!("the file {contains} {own}"),
            ),
            Medium::Command if self.sentence.has(self.sentence.all(), "stderr") => {
                claim("", format!("stderr {contains} {own}"))
            }
            Medium::Command
                if !is_denied && self.sentence.has(self.sentence.all(), "complain error") =>
            {
                let words = format!("prints an error containing {own}");
                claim(&words, format!("it {words}"))
            }
            Medium::Command => claim(
                format!("{prints} {own}"),
                format!("the output {contains} {own}"),
            ),
        }
    }

    /// What the words say of success or failure, where no number does.
    fn add_outcome(&mut self) -> Option<()> {
        let sentence = self.sentence;
        if self.has_outcome {
            return Some(());
        }
        let denies = sentence.denies(sentence.all()) && !self.has_denied;
        let fails = sentence.has(sentence.all(), &FAILURE.replace('|', " "));
        let is_bare = self.claims.is_empty() && self.subject.is_some();
        let found = match self.medium {
            Medium::Command if fails && denies => claim("exits 0", "the exit code is 0"),
            Medium::File
                if is_bare
                    && sentence.has(sentence.all(), "exist present creat gone delet remov") =>
            {
                let is_negated =
                    sentence.has(sentence.all(), "not never no") || sentence.text.contains("n't");
                let is_gone = sentence.has(sentence.all(), "gone delet remov");
                claim(
                    if is_negated == is_gone {
                        "exists"
                    } else {
                        "does not exist"
                    },
                    "",
                )
            }
            _ if denies => return None,
            Medium::Command if fails && self.subject.is_some() => claim("fails", ""),
            Medium::Response if fails && self.subject.is_some() => {
                let is_refused =
                    sentence.has(sentence.all(), "reject refus den forbid unauthori block");
                Some(claim("returns 4xx", "").filter(|_| is_refused)?)
            }
            Medium::Command | Medium::Response
                if is_bare
                    && sentence.has(sentence.all(), "work succe pass clean reachable availab") =>
            {
                claim("succeeds", "")
            }
            _ => return Some(()),
        };
        self.claims.insert(0, found?);
        Some(())
    }

    fn method(&self, route: &Value) -> &'static str {
        const STEMS: [(&str, &str); 4] = [
            ("POST", "post submit"),
            ("PUT", "put"),
            ("PATCH", "patch"),
            ("DELETE", "delet"),
        ];
        let text = self.sentence.text;
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        let stated = words.find_map(|word| METHODS.into_iter().find(|own| *own == word));
        let implied = STEMS
            .iter()
            .find(|(_, stems)| self.sentence.has(0..route.at, stems));
        stated
            .or(implied.map(|(method, _)| *method))
            .unwrap_or("GET")
    }

    fn words(&self) -> Option<String> {
        let (first, others) = self.claims.split_first()?;
        let mut words = match self.subject {
            None => first.clause.clone(),
            Some(subject) => {
                let route = subject.text.rsplit(' ').next().unwrap_or_default();
                let action = match self.medium {
                    Medium::Response => format!("{} {route}{}", self.method(subject), self.parts),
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

fn header(name: &Value, next: Option<&Value>) -> (Option<Claim>, usize) {
    let own = &name.written;
    match next.filter(|next| next.sort == Sort::Literal && !name.text.contains(':')) {
        Some(value) => (
            claim("", format!("the {own} header is {}", value.written)),
            2,
        ),
        None => (claim("", format!("the response has a {own} header")), 1),
    }
}

/// As in "`total` comes to 24".
fn is_its_value(sentence: &Sentence, field: &Value, next: &Value) -> bool {
    let is_a_name = field.written.starts_with('`')
        && field
            .text
            .chars()
            .all(|c| c.is_alphanumeric() || "_.[]".contains(c));
    is_a_name
        && matches!(next.sort, Sort::Literal | Sort::Number)
        && sentence.clause(field.at).contains(&next.at)
        && bound(sentence, next).is_empty()
        && !sentence.has(sentence.after(field), "or contain includ start end match")
}

/// The words that make a limit of a number.
fn bound(sentence: &Sentence, number: &Value) -> &'static str {
    const BOUNDS: [(&str, &str); 4] = [
        ("at least ", "least minimum"),
        ("at most ", "most maximum up"),
        ("more than ", "more over above greater exceed"),
        ("less than ", "less fewer under below"),
    ];
    let near = number.at.saturating_sub(2)..number.at + 1;
    let found = BOUNDS
        .iter()
        .find(|(_, stems)| sentence.has(near.clone(), stems));
    found.map_or("", |(words, _)| words)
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
