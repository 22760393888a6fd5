//! Whether a value passes a test. There are three answers, so that negating a check that broke
//! never gives a pass.

use std::borrow::Cow;

use super::content::{Content, Value, is_undecoded};
use super::{denial, escapes, order, shape, transcript, words};
use crate::plan::model::describe::path_text;
use crate::plan::model::json::Json;
use crate::plan::model::number::Number;
use crate::plan::model::value::{Order, Segment, Test, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    Holds,
    False,
    /// The test does not apply to this value, for this reason.
    Broken(String),
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::False }
    }
}

impl Truth {
    pub fn all(truths: impl IntoIterator<Item = Self>) -> Self {
        truths
            .into_iter()
            .find(|truth| *truth != Self::Holds)
            .unwrap_or(Self::Holds)
    }

    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        let mut worst = Self::False;
        for truth in truths {
            match truth {
                Self::Holds => return truth,
                Self::Broken(_) => worst = truth,
                Self::False => {}
            }
        }
        worst
    }
}

/// Placeholders as they are spelt, and the values that earlier tests gave them.
pub type Fills = [(String, String)];

#[derive(Clone, Copy)]
pub struct Tester<'a> {
    pub fills: &'a Fills,
    /// What relative addresses are resolved against.
    pub base: &'a str,
    /// Whether the test is negated, so that a match is what fails.
    pub denies: bool,
    /// Whether to take the strictest reading of a literal, which is harder to meet and to deny.
    pub is_strict: bool,
    /// On a page, style decides the letter case.
    pub is_page: bool,
    pub is_html: bool,
}

impl Tester<'_> {
    pub fn literal<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let used = self
            .fills
            .iter()
            .filter(|(spelling, _)| text.contains(spelling));
        used.fold(text.into(), |text, (spelling, value)| {
            text.replace(spelling, value).into()
        })
    }

    /// A value stands for itself in a regex, whoever wrote that.
    fn regex(&self, written: &str) -> String {
        let mut regex = written.to_owned();
        for (spelling, value) in self.fills {
            for form in [regex::escape(spelling), spelling.clone()] {
                regex = regex.replace(&form, &regex::escape(value));
            }
        }
        regex
    }

    pub fn holds_of_text(&self, test: &Test, text: &str) -> bool {
        self.test(test, Value::Text(&Content::new(text))) == Truth::Holds
    }

    pub fn holds_of_number(&self, test: &Test, number: usize) -> bool {
        self.test(test, Value::Json(&Json::count(number))) == Truth::Holds
    }

    pub fn test(&self, test: &Test, value: Value) -> Truth {
        match self.test_as_written(test, value) {
            Truth::False if self.holds_unescaped(test, value) => Truth::Holds,
            // What is denied may be among the bytes that were lost.
            Truth::False
                if self.denies
                    && self.is_strict
                    && sought(test).is_some()
                    && is_undecoded(&value.show()) =>
            {
                Truth::Holds
            }
            truth => truth,
        }
    }

    /// A denial looks behind any escapes, and a claim only behind those of JSON and of a page.
    fn holds_unescaped(&self, test: &Test, value: Value) -> bool {
        let Some(sought) = sought(test) else {
            return false;
        };
        let plain = match value {
            _ if self.denies => escapes::resolve(&value.show(), sought),
            Value::Text(content) if self.is_html => escapes::resolve(&content.text, sought),
            Value::Text(content) if content.json().is_some() => Some(escapes::json(&content.text)),
            _ => None,
        };
        let plain = match plain.as_deref().or(value.string()) {
            Some(text)
                if !sought.is_ascii() && (self.denies || matches!(value, Value::Text(_))) =>
            {
                Some(escapes::accented_like(text, sought))
            }
            _ => plain,
        };
        plain.is_some_and(|plain| {
            self.test_as_written(test, Value::Text(&Content::new(plain))) == Truth::Holds
        })
    }

    fn test_as_written(&self, test: &Test, value: Value) -> Truth {
        match test {
            Test::Equals(text) | Test::String(text) | Test::Contains(text) | Test::Words(text)
                if self.denies && self.is_strict && denial::may_stand_for(value, text) =>
            {
                Truth::Holds
            }
            Test::StartsWith(_) | Test::EndsWith(_)
                if self.denies
                    && self.is_strict
                    && value
                        .string()
                        .is_some_and(|text| denial::is_edged_by_member(text, test)) =>
            {
                Truth::Holds
            }
            Test::Equals(text) | Test::String(text)
                if self.denies && denial::may_equal(value, &self.literal(text)) =>
            {
                Truth::Holds
            }
            Test::Words(part) if self.denies && value.string().is_some() => {
                on_text(value, |text| {
                    words::mentions(text, &self.literal(part), self.is_page)
                })
            }
            Test::Contains(part) | Test::Words(part)
                if self.denies && denial::may_contain(value, &self.literal(part), self.is_page) =>
            {
                Truth::Holds
            }
            Test::Words(part)
                if self.is_strict
                    && !self.denies
                    && value
                        .string()
                        .is_some_and(|text| words::is_half_true(text, part)) =>
            {
                Truth::False
            }
            // A shape before `...` may be that of every element.
            Test::Array { items, open: true }
                if self.is_strict && items.len() == 1 && is_shape(&items[0]) =>
            {
                let test = Box::new(items[0].clone());
                self.test(
                    &Test::Each {
                        test,
                        if_any: false,
                    },
                    value,
                )
            }
            Test::Equals(expected) => self.equals(expected, value).into(),
            Test::String(expected) => {
                let expected = self.literal(expected);
                let decoded = value.json().and_then(Json::as_str);
                (matches!(value, Value::Text(content) if content.text.trim() == expected)
                    || decoded == Some(&expected))
                .into()
            }
            Test::EqualsIgnoringCase(expected) => {
                let expected = self.literal(expected);
                on_text(value, |text| text.trim().eq_ignore_ascii_case(&expected))
            }
            Test::Contains(part) | Test::Words(part) => match value {
                Value::Json(Json::Array(items)) => items
                    .iter()
                    .any(|item| self.equals(part, Value::Json(item)))
                    .into(),
                Value::Json(Json::Object(fields)) => fields
                    .contains_key(self.literal(part).trim_matches('"'))
                    .into(),
                _ => on_text(value, |text| {
                    // A captured 7 is not in 17.
                    let filled = self.literal(part);
                    words::contains(
                        text,
                        &filled,
                        matches!(test, Test::Words(_)) || filled != *part,
                    )
                }),
            },
            Test::Line(wanted) => on_text(value, |text| {
                let wanted = self.literal(wanted);
                text.lines().any(|line| line.trim() == wanted.trim())
            }),
            Test::Lines(pattern) => on_text(value, |text| {
                words::lines_match(
                    text,
                    &pattern
                        .iter()
                        .map(|line| self.literal(line))
                        .collect::<Vec<_>>(),
                )
            }),
            Test::Shown(lines) => on_text(value, |text| {
                let lines: Vec<_> = lines.iter().map(|line| self.literal(line)).collect();
                transcript::matches(text, &lines)
            }),
            Test::StartsWith(start) => on_text(value, |text| {
                text.trim_start()
                    .starts_with(self.literal(start).trim_start())
            }),
            Test::EndsWith(end) => on_text(value, |text| {
                text.trim_end().ends_with(self.literal(end).trim_end())
            }),
            Test::Regex(pattern) => {
                match regex::RegexBuilder::new(&self.regex(&pattern.regex))
                    .multi_line(matches!(value, Value::Text(_)))
                    .crlf(true)
                    .build()
                {
                    Ok(regex) => on_text(value, |text| {
                        regex.is_match(text.trim_end_matches(['\n', '\r']))
                    }),
                    Err(error) => Truth::Broken(error.to_string()),
                }
            }
            Test::Address(expected) => on_text(value, |text| {
                shape::same_address(text, &self.literal(expected), self.base)
            }),
            Test::Empty => is_empty(value),
            Test::Compare(order, bound) => compare(value, *order, Number::of_float(*bound)),
            Test::CompareLong(order, bound) => compare(value, *order, Some(bound.clone())),
            Test::Between(low, high) => Truth::all([
                compare(value, Order::AtLeast, Number::of_float(*low)),
                compare(value, Order::AtMost, Number::of_float(*high)),
            ]),
            Test::Type(kind) => shape::has_type(*kind, value.json(), value.string()).into(),
            Test::Length(test) => value
                .length()
                .map_or(Truth::Broken("it has no length".into()), |length| {
                    self.test(test, Value::Json(&Json::count(length)))
                }),
            Test::Characters(test) => match value.string() {
                Some(text) => self.test(test, Value::Json(&Json::count(characters(text)))),
                None => Truth::Broken(NO_TEXT.into()),
            },
            Test::Object { fields, open } => {
                value
                    .json()
                    .and_then(Json::as_object)
                    .map_or(Truth::False, |object| {
                        let each = fields.iter().map(|(key, test)| {
                            object
                                .get(key)
                                .map_or(Truth::False, |field| self.test(test, Value::Json(field)))
                        });
                        Truth::all(each.chain([(*open || object.len() == fields.len()).into()]))
                    })
            }
            Test::Array { items, open } => {
                value
                    .json()
                    .and_then(Json::as_array)
                    .map_or(Truth::False, |array| {
                        let sized =
                            array.len() == items.len() || *open && array.len() > items.len();
                        Truth::all(
                            [sized.into()].into_iter().chain(
                                items
                                    .iter()
                                    .zip(array)
                                    .map(|(test, item)| self.test(test, Value::Json(item))),
                            ),
                        )
                    })
            }
            Test::At(path, test)
                if value
                    .json()
                    .is_some_and(|json| denial::equals_other_field(json, path, test)) =>
            {
                Truth::False
            }
            Test::At(path, test) => match value.json().map(|json| shape::follow(json, path)) {
                None => Truth::Broken("it is not JSON".into()),
                Some(Some(found)) if !found.is_empty() => Truth::all(
                    found
                        .iter()
                        .map(|field| self.test(test, Value::Json(field))),
                ),
                Some(None)
                    if **test == Test::Type(Type::Json) && !path.contains(&Segment::Every) =>
                {
                    Truth::False
                }
                Some(Some(_)) => Truth::Broken(EMPTY_LIST.into()),
                Some(None) => Truth::Broken(format!("it has no `{}`", path_text(path))),
            },
            Test::Lacks(path) => match value.json().filter(|json| json.is_container()) {
                Some(json) => {
                    let path = denial::past_the_response(path);
                    (!shape::anywhere(json, &mut |inner| shape::reaches(inner, path))).into()
                }
                None => Truth::Broken("it is not a JSON object".into()),
            },
            Test::Somewhere(test) => value
                .json()
                .is_some_and(|json| {
                    shape::anywhere(json, &mut |inner| {
                        self.test(test, Value::Json(inner)) == Truth::Holds
                    })
                })
                .into(),
            Test::Each { test, if_any } => match value.elements() {
                None => Truth::Broken(NO_LIST.into()),
                Some(elements) if elements.is_empty() && !if_any => {
                    Truth::Broken(EMPTY_LIST.into())
                }
                Some(elements) => {
                    Truth::all(elements.into_iter().map(|element| self.test(test, element)))
                }
            },
            Test::Listed(name, test) => self.test(test, value.list_named(name)),
            Test::Sorted { by, descending } => {
                order::is_sorted(value, by, *descending, self.is_strict)
            }
            Test::Exists(test) => value
                .elements()
                .map_or(Truth::Broken(NO_LIST.into()), |all| {
                    Truth::any(all.into_iter().map(|element| self.test(test, element)))
                }),
            Test::Not(test) => match (Self {
                denies: !self.denies,
                ..*self
            })
            .test(test, value)
            {
                Truth::Holds => Truth::False,
                Truth::False => Truth::Holds,
                broken => broken,
            },
            Test::All(tests) => Truth::all(
                tests
                    .iter()
                    .map(|test| self.test(test, as_described(tests, value))),
            ),
            Test::Any(tests) => Truth::any(tests.iter().map(|test| self.test(test, value))),
        }
    }

    fn equals(&self, written: &str, value: Value) -> bool {
        let expected = self.literal(written);
        match value {
            // As text, version 1.10 is not 1.1.
            Value::Text(content) => {
                content.text.trim() == expected.trim()
                    || Json::parse(&expected)
                        .filter(|json| json.is_container())
                        .zip(content.json())
                        .is_some_and(|(a, b)| a == *b)
            }
            // A captured value has lost its type.
            Value::Json(Json::String(text)) if expected != written && *text == expected => true,
            Value::Json(json) => Json::parse(&expected)
                .map_or(json.as_str() == Some(&expected), |expected| {
                    expected == *json
                }),
            Value::Lines(_) => false,
        }
    }
}

const NO_TEXT: &str = "it is not text";
const NO_LIST: &str = "it is not a list";
const EMPTY_LIST: &str = "the list is empty, which proves nothing about its elements";

/// The line ending that closes a program's output is not one of its characters.
pub(super) fn characters(text: &str) -> usize {
    text.trim_end_matches(['\n', '\r']).chars().count()
}

/// Whether a pattern names types and no values.
fn is_shape(test: &Test) -> bool {
    match test {
        Test::Type(_) => true,
        Test::Any(tests) | Test::Array { items: tests, .. } => tests.iter().all(is_shape),
        Test::Object { fields, .. } => fields.iter().all(|(_, test)| is_shape(test)),
        _ => false,
    }
}

fn on_text(value: Value, rule: impl Fn(&str) -> bool) -> Truth {
    match value.string() {
        Some(text) => rule(text).into(),
        None => Truth::Broken(NO_TEXT.into()),
    }
}

fn compare(value: Value, order: Order, bound: Option<Number>) -> Truth {
    let number = value.json().and_then(Json::as_number);
    let Some((number, bound)) = number.zip(bound) else {
        return Truth::Broken("it is not a number".into());
    };
    Truth::from(match order {
        Order::Less => *number < bound,
        Order::AtMost => *number <= bound,
        Order::Equal => *number == bound,
        Order::AtLeast => *number >= bound,
        Order::More => *number > bound,
    })
}

/// The text or pattern that a test looks for.
pub(super) fn sought(test: &Test) -> Option<&str> {
    match test {
        Test::Regex(pattern) => Some(&pattern.regex),
        Test::EndsWith(text) | Test::EqualsIgnoringCase(text) => Some(text),
        _ => test.text(),
    }
}

/// In "an empty array", it is the array that is empty and not its text.
pub(super) fn as_described<'a>(tests: &[Test], value: Value<'a>) -> Value<'a> {
    let typed = matches!(
        tests.first(),
        Some(Test::Type(
            Type::Json | Type::Array | Type::Object | Type::String
        ))
    );
    if typed && let Some(json) = value.json() {
        return Value::Json(json);
    }
    value
}

fn is_empty(value: Value) -> Truth {
    match value {
        Value::Text(content) if matches!(content.text.trim(), "[]" | "{}" | "null" | "\"\"") => {
            Truth::Broken("it is neither empty text nor a value".into())
        }
        Value::Json(Json::Null) => Truth::Broken("it is null".into()),
        Value::Text(content) => content.text.trim().is_empty().into(),
        _ => (value.length() == Some(0)).into(),
    }
}
