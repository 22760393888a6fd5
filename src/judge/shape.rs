//! JSON paths and types, and the equality of addresses.

use std::borrow::Cow;

use reqwest::Url;

use crate::plan::model::json::Json;
use crate::plan::model::value::{Segment, Type};

fn step<'a>(json: &'a Json, segment: &Segment) -> Option<Vec<&'a Json>> {
    match segment {
        Segment::Key(key) => Some(vec![json.get(key)?]),
        Segment::Index(index) => {
            let items = json.as_array()?;
            Some(vec![
                items.get(
                    usize::try_from(if *index < 0 {
                        items.len() as i64 + index
                    } else {
                        *index
                    })
                    .ok()?,
                )?,
            ])
        }
        Segment::Every => Some(json.as_array()?.iter().collect()),
    }
}

/// Every value that a path leads to, or nothing if any branch of it leads nowhere. `items.length`
/// counts an array.
pub fn follow<'a>(json: &'a Json, path: &[Segment]) -> Option<Vec<Cow<'a, Json>>> {
    match (path, json) {
        ([], _) => Some(vec![Cow::Borrowed(json)]),
        ([Segment::Key(key)], Json::Array(items)) if key == "length" => {
            Some(vec![Cow::Owned(Json::count(items.len()))])
        }
        ([Segment::Key(key)], Json::String(text)) if key == "length" => {
            Some(vec![Cow::Owned(Json::count(text.chars().count()))])
        }
        ([first, rest @ ..], _) => Some(
            step(json, first)?
                .into_iter()
                .map(|next| follow(next, rest))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        ),
    }
}

/// Whether any branch of a path leads somewhere.
pub fn reaches(json: &Json, path: &[Segment]) -> bool {
    match (json, path) {
        (_, []) => true,
        // People write `items.secret` for a field of any element.
        (Json::Array(items), [Segment::Key(_), ..]) => items.iter().any(|item| reaches(item, path)),
        (_, [first, rest @ ..]) => step(json, first)
            .into_iter()
            .flatten()
            .any(|next| reaches(next, rest)),
    }
}
/// Whether `wanted` holds of a value or of anything nested in it.
pub fn anywhere(json: &Json, wanted: &mut dyn FnMut(&Json) -> bool) -> bool {
    wanted(json)
        || match json {
            Json::Array(items) => items.iter().any(|item| anywhere(item, wanted)),
            Json::Object(fields) => fields.values().any(|field| anywhere(field, wanted)),
            _ => false,
        }
}

pub fn has_type(kind: Type, json: Option<&Json>, text: Option<&str>) -> bool {
    let text = json
        .and_then(Json::as_str)
        .or(text)
        .unwrap_or_default()
        .trim();
    match kind {
        Type::Json => json.is_some(),
        Type::String => matches!(json, Some(Json::String(_))),
        Type::Number => matches!(json, Some(Json::Number(_))),
        Type::Integer => matches!(json, Some(Json::Number(number)) if number.is_written_whole()),
        Type::Boolean => matches!(json, Some(Json::Bool(_))),
        Type::Null => matches!(json, Some(Json::Null)),
        Type::Array => matches!(json, Some(Json::Array(_))),
        Type::Object => matches!(json, Some(Json::Object(_))),
        Type::Uuid => after_form(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") == Some(""),
        Type::Date => after_date(text) == Some("") || is_timestamp(text),
        Type::Timestamp => is_timestamp(text),
        Type::Url => {
            !text.contains(char::is_whitespace) && Url::parse(text).is_ok_and(|url| url.has_host())
        }
        Type::Email => text.split_once('@').is_some_and(|(user, host)| {
            !user.is_empty()
                && host.trim_matches('.').contains('.')
                && !host.contains('@')
                && !text.contains(char::is_whitespace)
        }),
    }
}

/// What follows a start in which `9` is any digit and `x` any hexadecimal one.
fn after_form<'a>(text: &'a str, form: &str) -> Option<&'a str> {
    let fits = text
        .bytes()
        .zip(form.bytes())
        .all(|(byte, wanted)| match wanted {
            b'9' => byte.is_ascii_digit(),
            b'x' => byte.is_ascii_hexdigit(),
            _ => byte == wanted,
        });
    if fits { text.get(form.len()..) } else { None }
}

fn after_date(text: &str) -> Option<&str> {
    let rest = after_form(text, "9999-99-99")?;
    let month = time::Month::try_from(text[5..7].parse::<u8>().ok()?).ok()?;
    time::Date::from_calendar_date(text[..4].parse().ok()?, month, text[8..10].parse().ok()?)
        .ok()?;
    Some(rest)
}

fn after_time(text: &str) -> Option<&str> {
    let rest = after_form(text, "99:99")?;
    let is_real = text < "24" && &text[3..] < "60";
    if is_real { Some(rest) } else { None }
}

fn is_offset(text: &str) -> bool {
    let mut forms = ["99:99", "9999", "99"].into_iter();
    forms.any(|form| after_form(text, form) == Some(""))
        && text < "24"
        && text[2..].trim_start_matches(':') < "60"
}

fn is_timestamp(text: &str) -> bool {
    let time = after_date(text).and_then(|rest| rest.strip_prefix(['T', 't', ' ']));
    let Some(rest) = time.and_then(after_time) else {
        return false;
    };
    // A leap second is the sixtieth.
    let rest = after_form(rest, ":99")
        .filter(|_| rest < ":61")
        .unwrap_or(rest);
    let zone = after_form(rest, ".9").map_or(rest, |fraction| {
        fraction.trim_start_matches(|c: char| c.is_ascii_digit())
    });
    matches!(zone, "" | "Z" | "z") || zone.strip_prefix(['+', '-']).is_some_and(is_offset)
}

/// Whether two addresses are one. A query or fragment counts only if the expected one has it.
pub fn same_address(actual: &str, expected: &str, base: &str) -> bool {
    // Real curl may have been given its address in a variable; then only relative addresses can be
    // compared.
    let Ok(base) = Url::parse(base).or_else(|_| Url::parse("http://unknown.invalid")) else {
        return false;
    };
    let expected = without_base(expected);
    let expected = if expected.starts_with("localhost:") || expected.starts_with("127.0.0.1:") {
        format!("http://{expected}")
    } else {
        expected.to_owned()
    };
    if actual.trim().is_empty() {
        return false;
    }
    let (Ok(actual), Ok(expected)) = (base.join(actual.trim()), base.join(&expected)) else {
        return false;
    };
    let same_place = actual.origin() == expected.origin() && actual.path() == expected.path();
    same_place
        && same_part(actual.query(), expected.query())
        && same_part(actual.fragment(), expected.fragment())
}

pub fn without_base(address: &str) -> &str {
    address
        .trim_start_matches("$BASE_URL")
        .trim_start_matches("${BASE_URL}")
}

fn same_part(actual: Option<&str>, expected: Option<&str>) -> bool {
    expected.is_none() || actual == expected
}
