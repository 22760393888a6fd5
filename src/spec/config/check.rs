//! Holds a file's values against the schema, and names the first key that is unknown or has the
//! wrong type.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Config, FileError, Server, Suite};
use crate::spec::sources;
use crate::spec::text::nearest;

pub type Section = Map<String, Value>;

/// Another tool's file may have keys of these names, with meanings of its own.
const ONLY_IN_OURS: [&str; 8] = [
    "cookies",
    "denyManual",
    "env",
    "envFile",
    "headers",
    "jobs",
    "profiles",
    "services",
];

pub struct Checker {
    /// Whether the file is our own, which may hold no unknown key.
    pub is_ours: bool,
}

impl Checker {
    /// A whole file or, with its key as `path`, a profile.
    pub fn settings(&self, value: Value, path: &str) -> Result<Section, FileError> {
        let mut schema = serde_json::to_value(Config::default())?;
        schema["profiles"] = Value::Null;
        let mut kept = Section::new();
        for (name, value) in entries(value, path)? {
            if value.is_null() || !self.is_ours && ONLY_IN_OURS.contains(&name.as_str()) {
                continue;
            }
            let key = join(path, &name);
            let checked = match name.as_str() {
                "root" | "profiles" if !path.is_empty() => {
                    return Err(FileError::NotForProfiles { key });
                }
                "profiles" => each(value, &key, |own, key| self.profile(own, key))?,
                "suites" => each(value, &key, |own, key| self.suite(own, key))?,
                "services" => named(value, &key, "-_", |own, key| self.service(own, key))?,
                "env" => named(value, &key, "_.", text)?,
                "cookies" if value.is_boolean() => value,
                "headers" | "cookies" => named(value, &key, "-_.", text)?,
                _ => match self.field(&name, value, &schema, path)? {
                    Some(checked) => checked,
                    None => continue,
                },
            };
            kept.insert(name, checked);
        }
        Ok(kept)
    }

    fn profile(&self, value: Value, key: &str) -> Result<Value, FileError> {
        self.settings(value, key).map(Value::Object)
    }

    /// Null takes a service out of a profile.
    fn service(&self, value: Value, key: &str) -> Result<Value, FileError> {
        if value.is_null() && key.starts_with("profiles.") {
            return Ok(value);
        }
        let mut schema = entries(serde_json::to_value(Server::default())?, key)?;
        schema.remove("caFile");
        self.section(value, &Value::Object(schema), key)
    }

    fn suite(&self, value: Value, key: &str) -> Result<Value, FileError> {
        let checked = self.section(value, &serde_json::to_value(Suite::default())?, key)?;
        let suite = Suite::deserialize(&checked)?;
        let (name, wanted) = if suite.command.trim().is_empty() {
            ("command", "a command")
        } else if sources::any_of(&suite.specs).is_err() {
            ("specs", "paths or patterns")
        } else {
            return Ok(checked);
        };
        Err(FileError::WrongType {
            key: join(key, name),
            wanted,
            value: checked[name].clone(),
        })
    }

    fn section(&self, value: Value, schema: &Value, path: &str) -> Result<Value, FileError> {
        let mut kept = Section::new();
        for (name, value) in entries(value, path)? {
            if let Some(checked) = self.field(&name, value, schema, path)? {
                kept.insert(name, checked);
            }
        }
        Ok(Value::Object(kept))
    }

    /// Absent if it is to be ignored.
    fn field(
        &self,
        name: &str,
        value: Value,
        schema: &Value,
        path: &str,
    ) -> Result<Option<Value>, FileError> {
        let key = join(path, name);
        let Some(default) = schema.get(name) else {
            if self.is_ours {
                return Err(unknown(name, schema, path));
            }
            return Ok(None);
        };
        let is_list = value
            .as_array()
            .is_some_and(|list| list.iter().all(Value::is_string));
        let is_whole = value.as_u64().is_some_and(|own| own <= u32::MAX.into());
        let wanted = match default {
            _ if value.is_null() => return Ok(None),
            Value::Object(_) => return self.section(value, default, &key).map(Some),
            Value::Array(_) if value.is_string() => return Ok(Some(vec![value].into())),
            Value::Array(_) if !is_list => "a list of text",
            Value::Bool(_) if !value.is_boolean() => "true or false",
            Value::Number(_) if !is_whole => "a whole number",
            Value::Number(_) if value == 0 && (name.ends_with("Timeout") || name == "jobs") => {
                "more than 0"
            }
            Value::String(_) | Value::Null if !value.is_string() => "text in quotes",
            _ => return Ok(Some(value)),
        };
        Err(FileError::WrongType { key, wanted, value })
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}

fn entries(value: Value, path: &str) -> Result<Section, FileError> {
    match value {
        Value::Object(entries) => Ok(entries),
        Value::Null => Ok(Section::new()),
        _ if path.is_empty() => Err(FileError::NotAMap),
        _ => Err(FileError::NotASection { key: path.into() }),
    }
}

/// A section whose keys are the user's own names.
fn each(
    value: Value,
    path: &str,
    check: impl Fn(Value, &str) -> Result<Value, FileError>,
) -> Result<Value, FileError> {
    let mut kept = Section::new();
    for (name, value) in entries(value, path)? {
        let checked = check(value, &join(path, &name))?;
        kept.insert(name, checked);
    }
    Ok(Value::Object(kept))
}

/// The same, where a name holds only letters, digits and `marks`.
fn named(
    value: Value,
    path: &str,
    marks: &'static str,
    check: impl Fn(Value, &str) -> Result<Value, FileError>,
) -> Result<Value, FileError> {
    for name in value.as_object().into_iter().flat_map(Map::keys) {
        let is_valid = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
        if !is_valid {
            let key = join(path, name);
            return Err(FileError::BadName { key, marks });
        }
    }
    each(value, path, check)
}

/// The error leaves the value out, which may be a secret. YAML has made `1.1` of `1.10` already, so
/// a fraction is refused.
fn text(value: Value, key: &str) -> Result<Value, FileError> {
    match &value {
        Value::String(_) | Value::Null => Ok(value),
        Value::Bool(_) => Ok(value.to_string().into()),
        Value::Number(number) if !number.is_f64() => Ok(value.to_string().into()),
        _ => Err(FileError::NotText { key: key.into() }),
    }
}

fn unknown(name: &str, schema: &Value, path: &str) -> FileError {
    let known: Vec<&str> = schema
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    let key = join(path, name);
    match nearest(name, known.iter().copied()) {
        Some(near) => FileError::Misspelt {
            key,
            near: join(path, near),
        },
        None => FileError::Unknown {
            key,
            known: known.into_iter().map(str::to_owned).collect(),
        },
    }
}
