//! Which part of a value fails a test.

use super::content::Value;
use super::shape;
use super::value::{Tester, Truth, as_described, characters};
use crate::plan::model::describe::path_text;
use crate::plan::model::value::Test;

impl Tester<'_> {
    fn fails(&self, test: &Test, value: Value) -> bool {
        self.test(test, value) != Truth::Holds
    }

    /// The part of a value that fails a test, in words.
    pub fn culprit(&self, test: &Test, value: Value) -> String {
        let narrowed = match test {
            Test::Not(denied) => match &**denied {
                Test::At(path, inner) => {
                    Some(self.culprit(&Test::Not(inner.clone()).at(path.clone()), value))
                }
                _ => None,
            },
            Test::At(path, test) => value
                .json()
                .and_then(|json| shape::follow(json, path))
                .and_then(|found| {
                    let field = found
                        .iter()
                        .find(|field| self.fails(test, Value::Json(field)))?;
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
                    .find(|test| self.fails(test, value))
                    .map(|test| self.culprit(test, value))
            }
            Test::Each { test, .. } => value.elements().and_then(|elements| {
                let index = elements
                    .iter()
                    .position(|element| self.fails(test, *element))?;
                Some(format!(
                    "element {index}: {}",
                    self.culprit(test, elements[index])
                ))
            }),
            Test::Listed(name, test) => Some(self.culprit(test, value.list_named(name))),
            Test::Characters(_) => value.string().map(|text| characters(text).to_string()),
            Test::Length(_) => value.length().map(|length| length.to_string()),
            _ => None,
        };
        narrowed.unwrap_or_else(|| match self.test(test, value) {
            Truth::Broken(why) => format!("{why}: {}", value.show()),
            _ => value.show(),
        })
    }
}
