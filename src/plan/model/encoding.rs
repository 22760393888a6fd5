//! How values are written into a request, so that none is ever taken for syntax.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::json::Json;

pub const JSON: &str = "application/json";
pub const FORM: &str = "application/x-www-form-urlencoded";
pub const MULTIPART: &str = "multipart/form-data";
const BYTES: &str = "application/octet-stream";

/// What a browser encodes in a form.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'*')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');

/// For a form or a query. Not every server reads `+` in a query as a space.
pub fn percent(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A value that follows `before` in a form. One that follows no `=` stands for whole pairs.
pub fn in_form(before: &str, value: String) -> String {
    let pair = before.rsplit('&').next().unwrap_or_default();
    if pair.contains('=') {
        percent(&value)
    } else {
        value
    }
}

/// A value that follows `before` in a URL. Before the query, it may be a whole path.
pub fn in_url(before: &str, value: String) -> String {
    match before.split_once('?') {
        Some((_, query)) => in_form(query, value),
        None => value,
    }
}

/// A value that follows `before` in JSON. Outside a string it is one JSON value, or becomes one.
pub fn in_json(before: &str, value: String) -> String {
    let quoted = serde_json::Value::from(value.as_str()).to_string();
    if ends_in_string(before) {
        quoted[1..quoted.len() - 1].to_owned()
    } else if before.is_empty() || Json::parse(&value).is_some() {
        value
    } else {
        quoted
    }
}

/// A value that follows `before` among cookies. One that follows no `=` stands for whole pairs.
pub fn in_cookie(before: &str, value: String) -> String {
    let pair = before.rsplit(';').next().unwrap_or_default();
    if pair.contains('=') {
        value.replace(';', "%3B")
    } else {
        value
    }
}

/// A value that follows `before` in XML. At the start it is the whole document.
pub fn in_xml(before: &str, value: String) -> String {
    if before.is_empty() {
        value
    } else {
        quick_xml::escape::escape(value).into_owned()
    }
}

/// What a fence holds, to judge by its language.
pub fn of_language(language: &str) -> Option<&'static str> {
    match language {
        "text" | "plain" | "plaintext" => Some(media_type("txt")),
        "markdown" => Some(media_type("md")),
        _ => Some(media_type(language)).filter(|kind| *kind != BYTES),
    }
}

/// Each character of some JSON, and whether a string is open after it.
pub fn string_states(json: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut is_open, mut is_escaped) = (false, false);
    json.chars().map(move |c| {
        is_open ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        (c, is_open)
    })
}

fn ends_in_string(json: &str) -> bool {
    string_states(json)
        .last()
        .is_some_and(|(_, is_open)| is_open)
}

/// What a file holds, to judge by its name.
pub fn media_type(path: &str) -> &'static str {
    let extension = path.rsplit('.').next().unwrap_or_default();
    match extension.to_lowercase().as_str() {
        "json" => JSON,
        "xml" => "application/xml",
        "yaml" | "yml" => "application/yaml",
        "pdf" => "application/pdf",
        "zip" => "application/zip",
        "txt" => "text/plain",
        "csv" => "text/csv",
        "md" => "text/markdown",
        "html" => "text/html",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        _ => BYTES,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_json_syntax() {
        let value = r#"x", "admin": true"#;
        for (before, written) in [
            (r#"{"a": ""#, r#"x\", \"admin\": true"#),
            (r#"{"a": "\""#, r#"x\", \"admin\": true"#),
            (r#"{"a": "\\", "b": "#, r#""x\", \"admin\": true""#),
        ] {
            assert_eq!(in_json(before, value.into()), written);
        }
        assert_eq!(in_json("[", "7".into()), "7");
        assert_eq!(in_json("[", "7, 8".into()), r#""7, 8""#);
    }

    #[test]
    fn only_the_values_of_a_query_are_encoded() {
        assert_eq!(in_url("/a?b=", "c &d#".into()), "c%20%26d%23");
        assert_eq!(in_url("/a?b=1&", "c=2".into()), "c=2");
        assert_eq!(in_url("", "http://a/b".into()), "http://a/b");
    }
}
