//! JSON as people write it, with typed wildcards, `...`, and keys that lack quotes.

use super::Scope;
use super::predicate::has_placeholder;
use crate::plan::model::value::{Test, Type};

const MAX_DEPTH: usize = 64;

/// How closely a pattern has to fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// Objects may have further fields.
    Part,
    /// They may not. One of bare keys, `{ a, b }`, may be meant either way and is not read.
    Whole,
    Exactly,
    /// Only an object of bare keys may have further fields.
    Shape,
}

/// The test for an object or array.
pub fn pattern(text: &str, scope: &Scope, fit: Fit) -> Option<Test> {
    let text = text.trim();
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let straight;
    let mut parser = Parser {
        rest: text,
        scope,
        fit,
    };
    if !text.contains('"') && !text.is_ascii() {
        straight = text.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
        parser.rest = &straight;
    }
    let test = parser.value(0)?;
    if parser.rest.trim().is_empty() {
        Some(test)
    } else {
        None
    }
}

/// The test for `"key": value` pairs without their braces.
pub fn fragment(text: &str, scope: &Scope) -> Option<Test> {
    if text.contains(':') {
        pattern(&format!("{{{text}}}"), scope, Fit::Part)
    } else {
        None
    }
}

/// `<integer>`, `<string|null>` and the like.
pub fn wildcard(text: &str) -> Option<Test> {
    let names = text
        .strip_prefix('<')?
        .strip_suffix('>')?
        .to_lowercase()
        .replace(" or ", "|");
    let types = names
        .split('|')
        .map(|name| type_named(name.trim()).map(Test::Type));
    Some(Test::join(types.collect::<Option<_>>()?, true))
}

pub fn type_named(name: &str) -> Option<Type> {
    Some(match name {
        "any" | "anything" => Type::Json,
        "string" | "str" => Type::String,
        "number" | "numeric" | "float" => Type::Number,
        "integer" | "int" => Type::Integer,
        "boolean" | "bool" => Type::Boolean,
        "null" => Type::Null,
        "array" | "list" => Type::Array,
        "object" => Type::Object,
        "uuid" => Type::Uuid,
        "timestamp" | "datetime" | "iso" | "iso-8601" | "iso8601" | "iso timestamp"
        | "iso-timestamp" => Type::Timestamp,
        "date" => Type::Date,
        "url" => Type::Url,
        "email" => Type::Email,
        _ => return None,
    })
}

struct Parser<'a> {
    rest: &'a str,
    scope: &'a Scope,
    fit: Fit,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest = self.rest.trim_start();
        let Some(rest) = self.rest.strip_prefix(mark) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn ellipsis(&mut self) -> bool {
        self.eat("...") || self.eat("…")
    }

    fn separator(&mut self, close: char) -> Option<()> {
        if self.eat(",") || self.rest.starts_with(close) {
            Some(())
        } else {
            None
        }
    }

    fn value(&mut self, depth: usize) -> Option<Test> {
        if depth >= MAX_DEPTH {
            return None;
        }
        if self.eat("{") {
            return self.object(depth);
        }
        if self.eat("[") {
            return self.array(depth);
        }
        if self.ellipsis() {
            return Some(Test::Type(Type::Json));
        }
        if let Some(text) = self.string() {
            return match wildcard(&text) {
                Some(test) => Some(test),
                None if text == "..." || text == "…" => Some(Test::Type(Type::String)),
                None if has_placeholder(&text, self.scope) => None,
                // A wildcard that we do not know.
                None if text.starts_with('<')
                    && text.ends_with('>')
                    && !text.contains('/')
                    && !self.scope.known.contains(&text) =>
                {
                    None
                }
                None => Some(Test::String(text)),
            };
        }
        let word = self.bare();
        if serde_json::from_str::<serde_json::Value>(word).is_ok()
            || self.scope.known.iter().any(|known| known == word)
        {
            return Some(Test::Equals(word.into()));
        }
        wildcard(word).or_else(|| type_named(word).map(Test::Type))
    }

    fn object(&mut self, depth: usize) -> Option<Test> {
        // Other objects may have further fields, but `{}` says that there are none.
        if self.eat("}") {
            return Some(Test::Object {
                fields: Vec::new(),
                open: false,
            });
        }
        let (mut fields, mut open, mut has_bare_key) = (Vec::new(), self.fit == Fit::Part, false);
        while !self.eat("}") {
            if self.ellipsis() {
                open = true;
            } else {
                let key = self.string().or_else(|| self.identifier())?;
                let has_value = self.eat(":");
                has_bare_key |= !has_value;
                fields.push((
                    key,
                    if has_value {
                        self.value(depth + 1)?
                    } else {
                        Test::Type(Type::Json)
                    },
                ));
            }
            self.separator('}')?;
        }
        if has_bare_key && !open && self.fit == Fit::Whole {
            return None;
        }
        Some(Test::Object {
            fields,
            open: open || has_bare_key && self.fit == Fit::Shape,
        })
    }

    fn array(&mut self, depth: usize) -> Option<Test> {
        let (mut items, mut open) = (Vec::new(), false);
        while !self.eat("]") {
            if self.ellipsis() {
                open = true;
            } else if open {
                return None;
            } else {
                items.push(self.value(depth + 1)?);
            }
            self.separator(']')?;
        }
        Some(Test::Array { items, open })
    }

    fn string(&mut self) -> Option<String> {
        self.rest = self.rest.trim_start();
        if let Some((text, rest)) = self
            .rest
            .strip_prefix('\'')
            .and_then(|rest| rest.split_once('\''))
        {
            self.rest = rest;
            return Some(text.to_owned());
        }
        if !self.rest.starts_with('"') {
            return None;
        }
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = strings.next()?.ok()?;
        self.rest = &self.rest[strings.byte_offset()..];
        Some(text)
    }

    fn identifier(&mut self) -> Option<String> {
        let word = self.bare();
        let is_one = !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
        if is_one { Some(word.to_owned()) } else { None }
    }

    fn bare(&mut self) -> &'a str {
        let end = if self.rest.starts_with('<') {
            self.rest.find('>').map(|at| at + 1)
        } else {
            self.rest.find([',', ':', '}', ']'])
        };
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word.trim()
    }
}
