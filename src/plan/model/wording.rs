//! A test on a value, as a clause that its author would recognise.

use std::fmt::{self, Display, Formatter};

use super::describe::path_text;
use super::json::Json;
use super::value::{Path, Test, Type};

/// A verb that starts a predicate, and its negation.
const DENIALS: [(&str, &str); 7] = [
    ("is ", "is not "),
    ("has ", "does not have "),
    ("contains ", "does not contain "),
    ("matches ", "does not match "),
    ("starts ", "does not start "),
    ("ends ", "does not end "),
    ("reports ", "does not report "),
];

/// Without a subject: "contains `a`", or "`id` is 1".
impl Display for Test {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.said_of("").trim_start())
    }
}

impl Test {
    /// A whole clause. A field that it names takes the subject's place.
    pub fn said_of(&self, subject: &str) -> String {
        match self {
            Self::At(path, test) if **test == Self::Type(Type::Json) => {
                format!("{} is present", field(path))
            }
            Self::At(path, test) => match &**test {
                Self::At(inner, test) => {
                    Self::At([&path[..], inner].concat(), test.clone()).to_string()
                }
                test if test.names_a_field() => {
                    format!("in {}, {}", field(path), test.said_of("it"))
                }
                test => test.said_of(&field(path)),
            },
            Self::Lacks(path) => format!("{} is absent", field(path)),
            Self::Listed(_, test) if test.names_a_field() => test.said_of(subject),
            Self::Listed(name, test) => test.said_of(&format!("{subject} (or its `{name}`)")),
            Self::Not(test) => test.denied_of(subject),
            Self::All(tests) => all(tests, subject),
            Self::Any(tests) => any(tests, subject),
            _ => format!("{subject} {}", self.predicate()),
        }
    }

    fn denied_of(&self, subject: &str) -> String {
        match self {
            Self::Between(300.0, 399.0) => format!("{subject} is no redirect"),
            Self::Not(test) => test.said_of(subject),
            Self::Lacks(path) => format!("{} is present", field(path)),
            Self::At(path, test) if **test == Self::Type(Type::Json) => {
                format!("{} is absent", field(path))
            }
            Self::At(path, test) => test.denied_of(&field(path)),
            Self::Listed(name, test) => test.denied_of(&format!("{subject} (or its `{name}`)")),
            Self::Exists(test) if !matches!(**test, Self::Equals(_)) => {
                format!("{subject} is a list where {}", elements("no", test))
            }
            Self::Any(tests) => match (fragment(tests), values(tests)) {
                (Some(text), _) => format!("{subject} does not contain `{text}`"),
                (_, Some(values)) => format!("{subject} is not {}", one_of(&values)),
                _ => all(&negations(tests), subject),
            },
            Self::All(tests) => any(&negations(tests), subject),
            _ => format!("{subject} {}", denial(&self.predicate())),
        }
    }

    fn names_a_field(&self) -> bool {
        match self {
            Self::At(..) | Self::Lacks(_) => true,
            Self::Not(test) | Self::Listed(_, test) => test.names_a_field(),
            Self::All(tests) | Self::Any(tests) => tests.iter().any(Self::names_a_field),
            _ => false,
        }
    }

    fn predicate(&self) -> String {
        match self {
            Self::Equals(text) | Self::EqualsIgnoringCase(text) | Self::Address(text) => {
                format!("is `{text}`")
            }
            Self::String(text) => format!("is {}", Json::String(text.clone())),
            Self::Contains(text) => format!("contains `{text}`"),
            Self::Words(text) => format!("contains the words `{text}`"),
            Self::Line(line) => format!("contains the line `{line}`"),
            Self::Shown(lines) if lines.is_empty() => "is nothing".into(),
            Self::Lines(lines) | Self::Shown(lines) => {
                format!("is these lines:\n{}", lines.join("\n"))
            }
            Self::StartsWith(text) => format!("starts with `{text}`"),
            Self::EndsWith(text) => format!("ends with `{text}`"),
            Self::Regex(pattern) => match &pattern.meaning {
                Some(meaning) => meaning.clone(),
                None => format!("matches `{}`", pattern.regex),
            },
            Self::Empty => "is empty".into(),
            Self::Compare(..) | Self::CompareLong(..) | Self::Between(..) => {
                format!("is {}", self.as_value().unwrap_or_default())
            }
            Self::Type(kind) => format!("is {}", kind.noun()),
            Self::Length(test) => match test.as_value() {
                Some(number) => format!("has a length of {number}"),
                None => format!("has a length that {test}"),
            },
            Self::Characters(test) => match test.as_value() {
                Some(number) => format!("has {number} characters"),
                None => format!("has a number of characters that {test}"),
            },
            Self::Object { fields, open: true } => {
                let fields = fields.clone();
                let closed = Self::Object {
                    fields,
                    open: false,
                };
                format!("has at least {}", closed.sketch())
            }
            Self::Object { .. } | Self::Array { .. } => format!("is {}", self.sketch()),
            Self::Somewhere(test) => format!("has a part where {}", test.said_of("it")),
            Self::Each { test, if_any: true } => {
                format!("is an empty list, or one where {}", elements("each", test))
            }
            Self::Each { test, .. } => format!("is a list where {}", elements("each", test)),
            Self::Exists(test) => match &**test {
                Self::Equals(text) => format!("has `{text}` among its entries"),
                test => format!("is a list where {}", elements("some", test)),
            },
            Self::Sorted { by, descending } => {
                let order = if *descending {
                    "descending"
                } else {
                    "ascending"
                };
                if by.is_empty() {
                    return format!("is a list in {order} order");
                }
                format!("is a list in {order} order of {}", field(by))
            }
            Self::At(..)
            | Self::Lacks(_)
            | Self::Listed(..)
            | Self::Not(_)
            | Self::All(_)
            | Self::Any(_) => self.to_string(),
        }
    }
}

impl Type {
    fn noun(self) -> &'static str {
        match self {
            Self::Json => "any JSON value",
            Self::String => "a string",
            Self::Number => "a number",
            Self::Integer => "an integer",
            Self::Boolean => "a boolean",
            Self::Null => "null",
            Self::Array => "an array",
            Self::Object => "an object",
            Self::Uuid => "a UUID",
            Self::Timestamp => "a timestamp",
            Self::Date => "a date",
            Self::Url => "a URL",
            Self::Email => "an email address",
        }
    }
}

fn field(path: &Path) -> String {
    format!("`{}`", path_text(path))
}

fn denial(predicate: &str) -> String {
    for (verb, denied) in DENIALS {
        if let Some(rest) = predicate.strip_prefix(verb) {
            return format!("{denied}{rest}");
        }
    }
    format!("never {predicate}")
}

fn negations(tests: &[Test]) -> Vec<Test> {
    tests.iter().cloned().map(Test::negated).collect()
}

/// "each element is a string", "in some element `id` is 1".
fn elements(which: &str, test: &Test) -> String {
    if test.names_a_field() {
        format!("in {which} element {}", test.said_of("it"))
    } else {
        test.said_of(&format!("{which} element"))
    }
}

/// The values that some alternatives are equal to, if that is all they say.
fn values(tests: &[Test]) -> Option<Vec<String>> {
    let mut values = Vec::new();
    for test in tests {
        values.push(match test {
            Test::Equals(text) if text.is_empty() => "empty".into(),
            Test::Equals(text) => format!("`{text}`"),
            Test::Type(kind) => kind.noun().into(),
            _ => test.as_value()?,
        });
    }
    Some(values)
}

/// A piece of JSON that some alternatives look for, as a value or else as text.
fn fragment(tests: &[Test]) -> Option<&str> {
    match tests {
        [Test::Somewhere(_), Test::Words(text) | Test::Contains(text)] => Some(text),
        _ => None,
    }
}

/// "a, b or c".
fn one_of(words: &[String]) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => words.concat(),
    }
}

fn all(tests: &[Test], subject: &str) -> String {
    let mut parts: Vec<&Test> = Vec::new();
    for test in tests {
        match test {
            Test::All(inner) => parts.extend(inner),
            _ => parts.push(test),
        }
    }
    parts.dedup();
    // What has a field is JSON.
    if parts.iter().any(|part| part.names_a_field()) {
        parts.retain(|part| **part != Test::Type(Type::Json));
    }
    joined(&parts, " and ", subject)
}

fn any(tests: &[Test], subject: &str) -> String {
    if let Some(text) = fragment(tests) {
        return format!("{subject} contains `{text}`");
    }
    if let Some(values) = values(tests) {
        return format!("{subject} is {}", one_of(&values));
    }
    if let Some(Test::At(_, first)) = tests.first() {
        let fields = tests.iter().map(|test| match test {
            Test::At(path, same) if same == first => Some(field(path)),
            _ => None,
        });
        if let Some(fields) = fields.collect::<Option<Vec<_>>>() {
            return first.said_of(&one_of(&fields));
        }
    }
    let is_nested = tests.iter().any(|test| matches!(test, Test::All(_)));
    let joint = if is_nested { ", or " } else { " or " };
    joined(&tests.iter().collect::<Vec<_>>(), joint, subject)
}

/// The subject is said once, unless a field has taken its place in between.
fn joined(tests: &[&Test], joint: &str, subject: &str) -> String {
    let mut clauses = Vec::new();
    let mut is_said = false;
    for test in tests {
        clauses.push(if is_said && !test.names_a_field() {
            test.to_string()
        } else {
            test.said_of(subject)
        });
        is_said = !test.names_a_field();
    }
    clauses.join(joint)
}
