//! JSON as people write it, with typed wildcards, `...`, and keys that lack quotes.

use super::Scope;
use crate::plan::model::value::{Test, Type};

const MAX_DEPTH: usize = 64;

/// The test for an object or array. With `open`, objects may have further fields.
pub fn pattern(text: &str, scope: &Scope, open: bool) -> Option<Test> {
    let text = text.trim();
    text.starts_with(['{', '[']).then_some(())?;
    let straight;
    let mut parser = Parser {
        rest: text,
        scope,
        open,
    };
    if !text.contains('"') && !text.is_ascii() {
        straight = text.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
        parser.rest = &straight;
    }
    parser.value(0).filter(|_| parser.rest.trim().is_empty())
}

/// The test for `"key": value` pairs without their braces.
pub fn fragment(text: &str, scope: &Scope) -> Option<Test> {
    text.contains(':')
        .then(|| pattern(&format!("{{{text}}}"), scope, true))?
}

/// `<integer>`, `<string|null>` and the like.
pub fn wildcard(text: &str) -> Option<Test> {
    let names = text
        .strip_prefix('<')?
        .strip_suffix('>')?
        .to_lowercase()
        .replace(" or ", "|");
    Some(Test::join(
        names
            .split('|')
            .map(|name| type_named(name.trim()).map(Test::Type))
            .collect::<Option<_>>()?,
        true,
    ))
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
    open: bool,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest
            .strip_prefix(mark)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn ellipsis(&mut self) -> bool {
        self.eat("...") || self.eat("…")
    }

    /// Reads the members of an object or array, and says whether `...` stood among them.
    fn members(
        &mut self,
        close: &str,
        mut member: impl FnMut(&mut Self, bool) -> Option<()>,
    ) -> Option<bool> {
        let mut open = false;
        while !self.eat(close) {
            if self.ellipsis() {
                open = true;
            } else {
                member(self, open)?;
            }
            (self.eat(",") || self.rest.starts_with(close)).then_some(())?;
        }
        Some(open)
    }

    fn value(&mut self, depth: usize) -> Option<Test> {
        (depth < MAX_DEPTH).then_some(())?;
        if self.eat("{") {
            let (mut fields, mut names_only) = (Vec::new(), false);
            let open = self.members("}", |parser, _| {
                let key = parser.string().or_else(|| {
                    Some(parser.bare())
                        .filter(|key| is_identifier(key))
                        .map(str::to_owned)
                })?;
                let valued = parser.eat(":");
                names_only |= !valued;
                fields.push((
                    key,
                    if valued {
                        parser.value(depth + 1)?
                    } else {
                        Test::Type(Type::Json)
                    },
                ));
                Some(())
            })?;
            return Some(Test::Object {
                fields,
                open: open || self.open || names_only,
            });
        }
        if self.eat("[") {
            let mut items = Vec::new();
            let open = self.members("]", |parser, after_gap| {
                parser
                    .value(depth + 1)
                    .filter(|_| !after_gap)
                    .map(|item| items.push(item))
            })?;
            return Some(Test::Array { items, open });
        }
        if self.ellipsis() {
            return Some(Test::Type(Type::Json));
        }
        if let Some(text) = self.string() {
            return match wildcard(&text) {
                Some(test) => Some(test),
                None if text == "..." || text == "…" => Some(Test::Type(Type::String)),
                None => (!super::predicate::has_placeholder(&text, self.scope))
                    .then_some(Test::String(text)),
            };
        }
        let word = self.bare();
        let literal = serde_json::from_str::<serde_json::Value>(word).is_ok()
            || self.scope.known.iter().any(|known| known == word);
        wildcard(word)
            .or_else(|| literal.then(|| Test::Equals(word.into())))
            .or_else(|| type_named(word).map(Test::Type))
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
        self.rest.starts_with('"').then_some(())?;
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = strings.next()?.ok()?;
        self.rest = &self.rest[strings.byte_offset()..];
        Some(text)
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

fn is_identifier(word: &str) -> bool {
    !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}
