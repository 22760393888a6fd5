//! Claims about a number, a text, a file that is made, and success or failure.

use super::builder::{Builder, Claim, Medium, claim};
use super::values::{Sentence, Value};
use crate::plan::words::lexicon::FAILURE;

/// The stems of words that have a text for their object.
const SHOWS: &str = "contain includ hold mention print show say output list display report emit \
    spit greet defin declar export omit document leak expos complain";
/// The same for words that have it for their subject.
const IS_SHOWN: &str = "appear present listed printed shown displayed gone removed absent";

impl Builder<'_> {
    pub(super) fn number(&mut self, value: &Value) -> Option<Claim> {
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
            Medium::File if sentence.has(noun.clone(), "line") => {
                let words = format!("has {bound}{number} lines");
                claim(&words, format!("the file {words}"))
            }
            Medium::Command if sentence.has(noun.clone(), "line") => {
                claim("", format!("the output has {bound}{number} lines"))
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

    pub(super) fn effect(&self, path: &Value, is_denied: bool) -> Option<Claim> {
        let (sentence, own) = (self.sentence, &path.written);
        let clause = sentence.clause(path.at);
        let is_negated = sentence.has_one_of(clause.clone(), "not never no without doesn't");
        // In "refuses to delete" and "skips writing", another verb says what happens.
        let says = |finite: &str| {
            sentence.has_one_of(clause.clone(), finite)
                || is_negated
                    && finite
                        .split(' ')
                        .any(|verb| sentence.has_one_of(clause.clone(), verb.trim_end_matches('s')))
        };
        if says("deletes removes erases") && !is_negated {
            return claim(format!("deletes {own}"), format!("{own} is deleted"));
        }
        if !says("creates generates produces writes saves emits makes behind") {
            return None;
        }
        if is_denied {
            return claim(
                format!("does not create {own}"),
                format!("{own} is not created"),
            );
        }
        claim(format!("creates {own}"), format!("{own} is created"))
    }

    pub(super) fn text(&self, value: &Value, is_denied: bool) -> Option<Claim> {
        let own = &value.written;
        let [contains, prints, shows] = if is_denied {
            ["does not contain", "does not print", "does not show"]
        } else {
            ["contains", "prints", "shows"]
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
    pub(super) fn add_outcome(&mut self) -> Option<()> {
        let sentence = self.sentence;
        let denies = sentence.denies(sentence.all()) && !self.has_denied;
        if self.has_outcome {
            // "Guests cannot open it, and get 403" says one thing twice.
            return Some(()).filter(|_| !denies || self.medium == Medium::Response);
        }
        let speaks_of_failure = sentence.has(sentence.all(), &FAILURE.replace('|', " "));
        let after = self.subject.map_or(0, |subject| subject.at + 1);
        let fails = sentence.has_one_of(after..after + 1, "crashes aborts errors refuses rejects");
        let is_bare = self.claims.is_empty() && self.subject.is_some();
        let found = match self.medium {
            Medium::Command if speaks_of_failure && denies && is_bare => {
                claim("exits 0", "the exit code is 0")
            }
            Medium::File
                if is_bare
                    && self.is_about_its_subject()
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
            Medium::Command if speaks_of_failure && self.subject.is_some() => {
                Some(claim("fails", "").filter(|_| fails)?)
            }
            Medium::Response if speaks_of_failure && self.subject.is_some() => {
                let is_refused = sentence.has_one_of(
                    sentence.all(),
                    "rejects rejected refuses refused denied forbidden",
                );
                Some(claim("returns 4xx", "").filter(|_| is_refused)?)
            }
            Medium::Command | Medium::Response
                if is_bare
                    && sentence.has_one_of(
                        sentence.all(),
                        "works succeeds successfully passes cleanly reachable available",
                    ) =>
            {
                claim("succeeds", "")
            }
            _ => return Some(()),
        };
        self.claims.insert(0, found?);
        Some(())
    }

    /// Whether the sentence opens with it, and goes on with a verb.
    fn is_about_its_subject(&self) -> bool {
        let sentence = self.sentence;
        let at = self.subject.map_or(0, |subject| subject.at);
        let mut before = sentence.words(0..at);
        before.all(|word| matches!(word, "a" | "the" | "no" | "new" | "old" | "file"))
            && sentence.has_one_of(
                at + 1..at + 2,
                "is was has gets exists does no should must file",
            )
    }
}

/// Whether a text is said to be shown or held, by itself or in a list.
pub(super) fn is_shown(sentence: &Sentence, value: &Value) -> bool {
    let before = sentence.before(value);
    let near = before.start.max(value.at.saturating_sub(3))..value.at;
    sentence.has(near, SHOWS)
        || value.text.starts_with('{')
            && sentence
                .words(before)
                .all(|word| matches!(word, "and" | "with"))
        || sentence.has(
            value.at + 1..sentence.after(value).end.min(value.at + 5),
            IS_SHOWN,
        )
        || sentence
            .listed_after(value)
            .is_some_and(|earlier| is_shown(sentence, earlier))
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
