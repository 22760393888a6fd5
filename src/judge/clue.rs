//! Where to look in a long text for the reason that a claim about it is false.

use super::content::Value;
use super::shape;
use super::value::{Tester, Truth};
use crate::plan::model::value::{Segment, Test};

#[derive(Clone, Debug)]
pub enum Clue {
    /// These words, or the nearest to them.
    Words(String),
    Regex(String),
    /// A field of JSON, with the start of its value if that is known.
    Field {
        key: String,
        value: String,
    },
    /// What follows this text.
    After(String),
    End,
}

/// What two texts start with alike.
pub fn common_start<'a>(one: &'a str, other: &str) -> &'a str {
    let same = one.chars().zip(other.chars()).take_while(|(a, b)| a == b);
    &one[..same.map(|(c, _)| c.len_utf8()).sum()]
}

impl Clue {
    pub fn at_difference(expected: &str, actual: &str) -> Self {
        Self::After(common_start(actual.trim_start(), expected.trim_start()).to_owned())
    }
}

impl Tester<'_> {
    /// For a test that does not hold of a value.
    pub fn clues(&self, test: &Test, value: Value) -> Vec<Clue> {
        if self.test(test, value) == Truth::Holds {
            return Vec::new();
        }
        match test {
            Test::Not(denied) => self.matches(denied, value),
            Test::All(tests) | Test::Any(tests) => tests
                .iter()
                .flat_map(|test| self.clues(test, value))
                .collect(),
            Test::At(path, inner) => {
                let found = value.json().and_then(|json| shape::follow(json, path));
                let mut found = found.iter().flatten().map(|field| Value::Json(field));
                let Some(wrong) = found.find(|field| self.test(inner, *field) != Truth::Holds)
                else {
                    return keys(path);
                };
                let mut clues = self.clues(inner, wrong);
                if wrong.string().is_none_or(|text| text.len() < 100) {
                    clues.retain(|clue| matches!(clue, Clue::Field { .. }));
                }
                clues.extend(field(path, wrong));
                clues
            }
            Test::Lacks(path) => keys(path),
            Test::Listed(name, test) => self.clues(test, value.list_named(name)),
            Test::Each { test, .. } => {
                let mut elements = value.elements().unwrap_or_default().into_iter();
                let wrong = elements.find(|element| self.test(test, *element) != Truth::Holds);
                wrong.map_or(Vec::new(), |element| self.clues(test, element))
            }
            Test::Object { fields, .. } => {
                let each = fields
                    .iter()
                    .map(|(key, test)| test.clone().at(vec![Segment::Key(key.clone())]));
                each.flat_map(|test| self.clues(&test, value)).collect()
            }
            Test::EndsWith(_) => vec![Clue::End],
            _ => self.words(test),
        }
    }

    /// For a test that holds, and should not.
    fn matches(&self, test: &Test, value: Value) -> Vec<Clue> {
        match test {
            _ if self.test(&test.clone().negated(), value) == Truth::Holds => Vec::new(),
            Test::All(tests) | Test::Any(tests) => tests
                .iter()
                .flat_map(|test| self.matches(test, value))
                .collect(),
            Test::At(path, inner) => self.clues(&inner.clone().negated().at(path.clone()), value),
            Test::Listed(name, test) => self.matches(test, value.list_named(name)),
            Test::Exists(test) => {
                let test = Box::new(test.clone().negated());
                self.clues(&Test::Each { test, if_any: true }, value)
            }
            Test::Regex(pattern) => vec![Clue::Regex(pattern.regex.clone())],
            Test::EndsWith(_) => vec![Clue::End],
            _ => self.words(test),
        }
    }

    fn words(&self, test: &Test) -> Vec<Clue> {
        let text = test.text().filter(|text| !text.trim().is_empty());
        Vec::from_iter(text.map(|text| Clue::Words(self.literal(text).into_owned())))
    }
}

fn key_of(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Key(key) => Some(key.clone()),
        _ => None,
    }
}

fn field(path: &[Segment], found: Value) -> Option<Clue> {
    let key = path.iter().rev().find_map(key_of)?;
    let scalar = found.json().filter(|json| !json.is_container());
    let value = scalar.map(ToString::to_string).unwrap_or_default();
    Some(Clue::Field { key, value })
}

/// The innermost first, since the path may end early.
fn keys(path: &[Segment]) -> Vec<Clue> {
    let keys = path.iter().rev().filter_map(key_of);
    keys.map(|key| Clue::Field {
        key,
        value: String::new(),
    })
    .collect()
}
