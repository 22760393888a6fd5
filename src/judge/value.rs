//! Whether a value passes a test. There are three answers, so that negating a check that broke never gives a pass.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::Value as Json;

use super::{denial, shape, words};
use crate::plan::model::describe::path_text;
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

/// Text that may turn out to be JSON, which is parsed at most once.
#[derive(Debug, Default)]
pub struct Content<'a> {
    pub text: Cow<'a, str>,
    json: OnceCell<Option<Json>>,
}

impl<'a> Content<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            json: OnceCell::new(),
        }
    }

    pub fn json(&self) -> Option<&Json> {
        self.json
            .get_or_init(|| serde_json::from_str(&self.text).ok())
            .as_ref()
    }
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a Content<'a>),
    Json(&'a Json),
    Lines(&'a [Content<'a>]),
}

impl<'a> Value<'a> {
    pub fn json(self) -> Option<&'a Json> {
        match self {
            Self::Text(content) => content.json(),
            Self::Json(json) => Some(json),
            Self::Lines(_) => None,
        }
    }

    fn string(self) -> Option<&'a str> {
        match self {
            Self::Text(content) => Some(&content.text),
            Self::Json(json) => json.as_str(),
            Self::Lines(_) => None,
        }
    }

    fn elements(self) -> Option<Vec<Self>> {
        match self {
            Self::Lines(lines) => Some(lines.iter().map(Self::Text).collect()),
            _ => Some(self.json()?.as_array()?.iter().map(Self::Json).collect()),
        }
    }

    fn length(self) -> Option<usize> {
        match (self, self.json()) {
            (Self::Lines(lines), _) => Some(lines.len()),
            (_, Some(Json::Array(items))) => Some(items.len()),
            (_, Some(Json::Object(fields))) => Some(fields.len()),
            (Self::Text(content), _) => Some(content.text.trim().chars().count()),
            (_, json) => Some(json?.as_str()?.chars().count()),
        }
    }

    pub fn show(self) -> String {
        match self {
            Self::Text(content) if content.text.trim().is_empty() => "nothing".into(),
            Self::Text(content) => content.text.trim().to_owned(),
            Self::Json(json) => json.to_string(),
            Self::Lines([]) => "nothing".into(),
            Self::Lines(lines) => lines
                .iter()
                .map(|line| &*line.text)
                .collect::<Vec<_>>()
                .join("\n"),
        }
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
    /// On a page, style decides the letter case.
    pub is_page: bool,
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

    pub fn test(&self, test: &Test, value: Value) -> Truth {
        let on_text = |rule: &dyn Fn(&str) -> bool| {
            value.string().map_or_else(
                || Truth::Broken("it is not text".into()),
                |text| rule(text).into(),
            )
        };
        let number = || {
            value
                .json()
                .and_then(Json::as_f64)
                .filter(|_| !matches!(value, Value::Json(Json::String(_))))
        };
        let on_number = |rule: &dyn Fn(f64) -> bool| {
            number().map_or_else(
                || Truth::Broken("it is not a number".into()),
                |number| rule(number).into(),
            )
        };
        match test {
            Test::Equals(text) | Test::String(text)
                if self.denies && denial::may_equal(value, &self.literal(text)) =>
            {
                Truth::Holds
            }
            Test::Contains(part) | Test::Words(part)
                if self.denies && denial::may_contain(value, &self.literal(part), self.is_page) =>
            {
                Truth::Holds
            }
            Test::Equals(expected) => self.equals(expected, value).into(),
            Test::String(expected) => {
                let (expected, decoded) =
                    (self.literal(expected), value.json().and_then(Json::as_str));
                (matches!(value, Value::Text(content) if content.text.trim() == expected)
                    || decoded == Some(&expected))
                .into()
            }
            Test::EqualsIgnoringCase(expected) => {
                on_text(&|text| text.trim().eq_ignore_ascii_case(expected))
            }
            Test::Contains(part) | Test::Words(part) => match value {
                Value::Json(Json::Array(items)) => items
                    .iter()
                    .any(|item| self.equals(part, Value::Json(item)))
                    .into(),
                Value::Json(Json::Object(fields)) => {
                    fields.contains_key(part.trim_matches('"')).into()
                }
                _ => on_text(&|text| {
                    words::contains(text, &self.literal(part), matches!(test, Test::Words(_)))
                }),
            },
            Test::Lines(pattern) => on_text(&|text| {
                words::lines_match(
                    text,
                    &pattern
                        .iter()
                        .map(|line| self.literal(line))
                        .collect::<Vec<_>>(),
                )
            }),
            Test::StartsWith(start) => on_text(&|text| {
                text.trim_start()
                    .starts_with(self.literal(start).trim_start())
            }),
            Test::EndsWith(end) => {
                on_text(&|text| text.trim_end().ends_with(self.literal(end).trim_end()))
            }
            Test::Regex(pattern) => {
                match regex::RegexBuilder::new(pattern)
                    .multi_line(matches!(value, Value::Text(_)))
                    .crlf(true)
                    .build()
                {
                    Ok(regex) => {
                        on_text(&|text| regex.is_match(text.trim_end_matches(['\n', '\r'])))
                    }
                    Err(error) => Truth::Broken(error.to_string()),
                }
            }
            Test::Address(expected) => {
                on_text(&|text| shape::same_address(text, &self.literal(expected), self.base))
            }
            Test::Empty => is_empty(value),
            Test::Compare(order, bound) => on_number(&|number| match order {
                Order::Less => number < *bound,
                Order::AtMost => number <= *bound,
                Order::Equal => number == *bound,
                Order::AtLeast => number >= *bound,
                Order::More => number > *bound,
            }),
            Test::Between(low, high) => on_number(&|number| (*low..=*high).contains(&number)),
            Test::Type(kind) => shape::has_type(*kind, value.json(), value.string()).into(),
            Test::Length(test) => value
                .length()
                .map_or(Truth::Broken("it has no length".into()), |length| {
                    self.test(test, Value::Json(&length.into()))
                }),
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
            Test::Lacks(path) => match value
                .json()
                .filter(|json| json.is_object() || json.is_array())
            {
                Some(json) => {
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
        let as_json = || serde_json::from_str::<Json>(&expected).ok();
        match value {
            // As text, version 1.10 is not 1.1.
            Value::Text(content) => {
                let structured = || as_json().filter(|json| json.is_object() || json.is_array());
                content.text.trim() == expected.trim()
                    || structured()
                        .zip(content.json())
                        .is_some_and(|(a, b)| shape::same(&a, b))
            }
            // A captured value has lost its type.
            Value::Json(Json::String(text)) if expected != written && *text == expected => true,
            Value::Json(json) => as_json().map_or(json.as_str() == Some(&expected), |expected| {
                shape::same(&expected, json)
            }),
            Value::Lines(_) => false,
        }
    }

    /// The part of a value that fails a test, in words.
    pub fn culprit(&self, test: &Test, value: Value) -> String {
        let fails = |test: &Test, value: Value| self.test(test, value) != Truth::Holds;
        let narrowed = match test {
            Test::Not(inner) if matches!(**inner, Test::At(..)) => {
                let Test::At(path, inner) = &**inner else {
                    return value.show();
                };
                Some(self.culprit(&Test::Not(inner.clone()).at(path.clone()), value))
            }
            Test::At(path, test) => value
                .json()
                .and_then(|json| shape::follow(json, path))
                .and_then(|found| {
                    let field = found.iter().find(|field| fails(test, Value::Json(field)))?;
                    Some(format!(
                        "`{}`: {}",
                        path_text(path),
                        self.culprit(test, Value::Json(field))
                    ))
                }),
            Test::All(tests) => {
                let value = as_described(tests, value);
                tests
                    .iter()
                    .find(|test| fails(test, value))
                    .map(|test| self.culprit(test, value))
            }
            Test::Each { test, .. } => value.elements().and_then(|elements| {
                let index = elements.iter().position(|element| fails(test, *element))?;
                Some(format!(
                    "element {index}: {}",
                    self.culprit(test, elements[index])
                ))
            }),
            Test::Length(_) => value.length().map(|length| length.to_string()),
            _ => None,
        };
        narrowed.unwrap_or_else(|| match self.test(test, value) {
            Truth::Broken(why) => format!("{why}: {}", value.show()),
            _ => value.show(),
        })
    }
}

const NO_LIST: &str = "it is not a list";
const EMPTY_LIST: &str = "the list is empty, which proves nothing about its elements";

/// In "an empty array", it is the array that is empty and not its text.
fn as_described<'a>(tests: &[Test], value: Value<'a>) -> Value<'a> {
    let typed = matches!(
        tests.first(),
        Some(Test::Type(
            Type::Json | Type::Array | Type::Object | Type::String
        ))
    );
    value.json().filter(|_| typed).map_or(value, Value::Json)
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
