//! Whether a list is sorted.

use super::content::Value;
use super::shape;
use super::value::Truth;
use crate::plan::model::describe::path_text;
use crate::plan::model::json::Json;
use crate::plan::model::number::Number;
use crate::plan::model::value::Path;

/// Text may be in order for a person, who ignores case and reads digits as numbers, or only by its
/// code points. `is_strict` takes the first alone.
pub fn is_sorted(value: Value, by: &Path, descending: bool, is_strict: bool) -> Truth {
    let Some(elements) = value.json().and_then(Json::as_array) else {
        return Truth::Broken("it is not a list".into());
    };
    if elements.len() < 2 {
        return Truth::Broken("fewer than two elements prove nothing about their order".into());
    }
    let mut keys = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        match shape::follow(element, by).as_deref() {
            Some([key]) => keys.push(key.clone().into_owned()),
            _ => return Truth::Broken(format!("element {index} has no `{}`", path_text(by))),
        }
    }
    if descending {
        keys.reverse();
    }
    if let Some(numbers) = keys.iter().map(Json::as_number).collect::<Option<Vec<_>>>() {
        return numbers.is_sorted().into();
    }
    let Some(texts) = keys.iter().map(Json::as_str).collect::<Option<Vec<_>>>() else {
        return Truth::Broken("the values are neither all numbers nor all strings".into());
    };
    let numbers: Option<Vec<Number>> = texts.iter().map(|text| Number::parse(text)).collect();
    let is_sorted_for_a_person = match numbers {
        Some(numbers) => numbers.is_sorted(),
        None => texts.is_sorted_by_key(|text| text.to_lowercase()),
    };
    (is_sorted_for_a_person || !is_strict && texts.is_sorted()).into()
}
