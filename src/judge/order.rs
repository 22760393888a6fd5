//! Whether a list is sorted.

use icu_normalizer::DecomposingNormalizerBorrowed;
use time::OffsetDateTime;
use time::format_description::well_known::{Iso8601, Rfc2822, Rfc3339};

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
    let moments: Vec<OffsetDateTime> = texts.iter().filter_map(|text| moment(text)).collect();
    if moments.len() == texts.len() {
        return moments.is_sorted().into();
    }
    let numbers: Option<Vec<Number>> = texts.iter().map(|text| Number::parse(text)).collect();
    let is_sorted_for_a_person = match numbers {
        Some(numbers) => numbers.is_sorted(),
        None => texts.is_sorted_by_key(|text| without_accents(text)),
    };
    let may_be_sorted = texts.is_sorted() || texts.is_sorted_by(|a, b| may_precede(a, b));
    (is_sorted_for_a_person || !is_strict && may_be_sorted).into()
}

fn moment(text: &str) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(text, &Rfc3339)
        .or_else(|_| OffsetDateTime::parse(text, &Iso8601::DEFAULT))
        .or_else(|_| OffsetDateTime::parse(text, &Rfc2822))
        .ok()
}

fn without_accents(text: &str) -> String {
    let parts = DecomposingNormalizerBorrowed::new_nfd().normalize(text);
    parts
        .to_lowercase()
        .replace(|c| matches!(c, '\u{300}'..='\u{36f}'), "")
}

/// Each language has its own place for the Latin letters beyond ASCII.
fn may_precede(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    let differing = one.chars().zip(other.chars()).find(|(a, b)| a != b);
    one <= other || differing.is_some_and(|(a, b)| matches!(a.max(b), 'ß'..='ɏ'))
}
