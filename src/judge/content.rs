//! What a test is applied to: text, JSON or lines.

use crate::plan::model::json::Json;
use std::borrow::Cow;
use std::cell::OnceCell;

/// Whether some of it stands for bytes that were no text.
pub fn is_undecoded(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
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
        self.json.get_or_init(|| Json::parse(&self.text)).as_ref()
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

    pub fn string(self) -> Option<&'a str> {
        match self {
            Self::Text(content) => Some(&content.text),
            Self::Json(json) => json.as_str(),
            Self::Lines(_) => None,
        }
    }

    pub fn elements(self) -> Option<Vec<Self>> {
        match self {
            Self::Lines(lines) => Some(lines.iter().map(Self::Text).collect()),
            _ => Some(self.json()?.as_array()?.iter().map(Self::Json).collect()),
        }
    }

    /// Its field of this name, if it is an object that has one, and otherwise itself.
    pub fn list_named(self, name: &str) -> Self {
        let field = self.json().and_then(|json| json.get(name));
        field.map_or(self, Self::Json)
    }

    pub fn length(self) -> Option<usize> {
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
