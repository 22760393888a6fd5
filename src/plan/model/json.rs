//! JSON whose numbers keep all their digits. serde_json's feature for that would also change how
//! our users' own code reads JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::number::Number;

const MAX_DEPTH: usize = 128;

/// Two are equal if their values are: 1 is 1.0.
#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

impl Json {
    pub fn parse(text: &str) -> Option<Self> {
        Self::read(serde_json::from_str(text).ok()?, 0)
    }

    fn read(raw: &RawValue, depth: usize) -> Option<Self> {
        let text = raw.get();
        Some(match text.as_bytes().first()? {
            _ if depth > MAX_DEPTH => return None,
            b'n' => Self::Null,
            b't' => Self::Bool(true),
            b'f' => Self::Bool(false),
            b'"' => Self::String(serde_json::from_str(text).ok()?),
            b'[' => {
                let mut items = Vec::new();
                for item in serde_json::from_str::<Vec<&RawValue>>(text).ok()? {
                    items.push(Self::read(item, depth + 1)?);
                }
                Self::Array(items)
            }
            b'{' => {
                let mut fields = BTreeMap::new();
                for (key, field) in serde_json::from_str::<BTreeMap<_, &RawValue>>(text).ok()? {
                    fields.insert(key, Self::read(field, depth + 1)?);
                }
                Self::Object(fields)
            }
            _ => Self::Number(Number::parse(text)?),
        })
    }

    pub fn count(count: usize) -> Self {
        Self::Number((count as u64).into())
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.get(key)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&Vec<Self>> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&BTreeMap<String, Self>> {
        match self {
            Self::Object(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    /// A copy with a stand-in for each number that a float would round.
    pub fn without_long_numbers(&self, stand_in: &dyn Fn(&Number) -> Self) -> Self {
        match self {
            Self::Number(number) if number.as_float().is_none() => stand_in(number),
            Self::Array(items) => {
                let items = items.iter().map(|item| item.without_long_numbers(stand_in));
                Self::Array(items.collect())
            }
            Self::Object(fields) => {
                let fields = fields
                    .iter()
                    .map(|(key, field)| (key.clone(), field.without_long_numbers(stand_in)));
                Self::Object(fields.collect())
            }
            other => other.clone(),
        }
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(truth) => truth.serialize(out),
            Self::Number(number) => RawValue::from_string(number.to_string())
                .map_err(S::Error::custom)?
                .serialize(out),
            Self::String(text) => text.serialize(out),
            Self::Array(items) => items.serialize(out),
            Self::Object(fields) => fields.serialize(out),
        }
    }
}

/// Compact or, with `#`, indented.
impl Display for Json {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let text = if out.alternate() {
            serde_json::to_string_pretty(self)
        } else {
            serde_json::to_string(self)
        };
        out.write_str(&text.map_err(|_| fmt::Error)?)
    }
}
