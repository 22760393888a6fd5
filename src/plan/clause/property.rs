//! What an element shows and holds: its text, value, attributes and style.

use super::locator::sees_selector;
use super::page::shown_texts;
use super::predicate::{Nature, has_placeholder, predicate, text};
use super::{Scope, negate_if, negation};
use crate::plan::model::page::{ElementFact, Property};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind};

const STYLES: [&str; 9] = [
    "color",
    "display",
    "opacity",
    "visibility",
    "position",
    "cursor",
    "overflow",
    "margin",
    "padding",
];
const STYLE_PREFIXES: [&str; 7] = [
    "background",
    "font-",
    "text-",
    "border",
    "margin-",
    "padding-",
    "z-index",
];
const ATTRIBUTES: [&str; 10] = [
    "href",
    "src",
    "alt",
    "class",
    "placeholder",
    "type",
    "role",
    "title",
    "target",
    "name",
];

pub fn property(c: &mut Cursor) -> Option<Property> {
    if let Some(property) = c.choose(&[("text", Property::Text), ("value", Property::Value)]) {
        return Some(property);
    }
    let is_style = c.eat("computed? css? style|property") || c.eat("computed|css");
    let is_attribute = c.eat("attribute");
    let name = c.name()?.to_lowercase();
    if is_attribute || c.eat("attribute") {
        return Some(Property::Attribute(name));
    }
    let is_known_style = STYLES.contains(&name.as_str())
        || STYLE_PREFIXES.iter().any(|start| name.starts_with(start));
    if c.eat("style") || is_style || is_known_style {
        return Some(Property::Style(name, String::new()));
    }
    if name == "value" {
        return Some(Property::Value);
    }
    let is_known = ATTRIBUTES.contains(&name.as_str())
        || name.starts_with("aria-")
        || name.starts_with("data-");
    if is_known {
        Some(Property::Attribute(name))
    } else {
        None
    }
}

pub fn reads(property: Property, test: Test) -> Option<ElementFact> {
    let Property::Style(name, _) = property else {
        return Some(ElementFact::Reads(property, test));
    };
    let mut written = None;
    for part in test.parts() {
        // The browser puts one written value into computed form.
        if let Test::Equals(value) | Test::String(value) = part
            && written.replace(value.clone()).is_some()
        {
            return None;
        }
    }
    Some(ElementFact::Reads(
        Property::Style(name, written.unwrap_or_default()),
        test,
    ))
}

pub fn content(c: &mut Cursor, scope: &Scope) -> Option<ElementFact> {
    let negated = negation(c);
    let is_quoted = c
        .look(|c| c.after("is", |c| c.token(Kind::Quote)))
        .is_some();
    let (property, test) = if c.eat("shows|show|displays|display|lists") {
        (Property::Text, shown_texts(c, scope, negated)?)
    } else if c.eat("contains|contain|includes|include") {
        let list = c.list(|c| {
            c.eat("the? text?");
            if sees_selector(c) {
                return None;
            }
            text(c, scope).map(Test::Contains)
        })?;
        let test = Test::join(list.items, list.is_choice || negated);
        (Property::Text, test)
    } else if c.eat("reads|read|says|say") || is_quoted && c.eat("is") {
        (Property::Text, Test::String(text(c, scope)?))
    } else if c.sees("matches|match the? regex") || c.sees("starts|start|ends|end with") {
        (Property::Text, predicate(c, scope, Nature::Text)?)
    } else if c.eat("links|link|points to") {
        (
            Property::Attribute("href".into()),
            Test::Address(c.target()?.into()),
        )
    } else if c.eat("has|have the|a|an?") {
        c.attempt(|c| declaration(c, scope))
            .or_else(|| possession(c, scope))?
    } else if negated {
        return None;
    } else {
        (property(c)?, predicate(c, scope, Nature::Text)?)
    };
    reads(property, negate_if(negated, test))
}

/// `href="/new"` or `color: red`.
fn declaration(c: &mut Cursor, scope: &Scope) -> Option<(Property, Test)> {
    let span = c.after("computed? attribute|style?", Cursor::code)?;
    let (name, rest) = span.split_at(span.find(['=', ':'])?);
    let (name, value) = (
        name.trim().to_owned(),
        rest[1..].trim().trim_matches(['"', '\'', ';']),
    );
    if has_placeholder(value, scope) {
        return None;
    }
    let property = if rest.starts_with('=') {
        Property::Attribute(name)
    } else {
        Property::Style(name, String::new())
    };
    Some((property, Test::String(value.into())))
}

/// What follows "has": the value "Ada", attribute `open`.
fn possession(c: &mut Cursor, scope: &Scope) -> Option<(Property, Test)> {
    let property = property(c)?;
    let promises_value = c.eat("=|of|equal_to|set_to|with_value");
    let value = text(c, scope).or_else(|| c.target().map(str::to_owned));
    let test = match (&property, value) {
        (Property::Attribute(name), Some(class)) if name == "class" => {
            let regex = format!(r"(^|\s){}(\s|$)", regex::escape(&class));
            Test::pattern(regex, format!("has the class `{class}`"))
        }
        (_, Some(value)) => Test::String(value),
        (Property::Attribute(_), None) if !promises_value => Test::pattern("", "is present"),
        _ => return None,
    };
    Some((property, test))
}
