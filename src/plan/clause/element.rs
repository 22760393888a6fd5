//! What can be said of the elements of a page.

use super::bound::amount;
use super::locator::{ROLES, locator, sees_selector};
use super::page::skip_location;
use super::predicate::{Nature, has_placeholder, predicate, text};
use super::{Clause, Scope, Topic, copula, negate_if, negation};
use crate::plan::model::check::Assertion;
use crate::plan::model::page::{ElementFact, Locator, Property};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind};
use crate::spec::Use;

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
const PLURALS: &str = "elements|buttons|links|headings|checkboxes|tabs|images|options|items";

fn clause(target: Locator, fact: ElementFact) -> Clause {
    Clause {
        assertions: vec![Assertion::Element(target.clone(), fact)],
        topic: Some(Topic::Element(target)),
        ..Clause::of(Use::Claim)
    }
}

/// "has 3 `li` elements", "shows a "Save" button", "there are no `.error` elements".
pub fn count(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let names_page = c.eat("the? page");
    let negated = negation(c);
    let mut is_seen = c.eat("shows|show|displays|display|renders|lists");
    let has_verb = is_seen || c.eat("has|have|contains|contain");
    // After an element, such a verb is about that element.
    if has_verb && !names_page && matches!(scope.topic, Some(Topic::Element(_))) {
        return None;
    }
    let has_verb = has_verb || c.eat("there_are|there_is");
    let test = amount(c);
    is_seen |= c.eat("visible");
    let target = match locator(c) {
        Some(Locator::Text(_)) | None if test.is_none() => return None,
        Some(target) => target,
        None => Locator::Role(c.choose(ROLES)?.into(), String::new()),
    };
    let said_seen = c.eat("is|are? visible|shown|displayed|appear|appears");
    if !has_verb {
        let is_whole =
            said_seen || c.eat("is|are? present|exist|exists") || c.at_boundary() || c.sees("on");
        if test.is_none() || !is_whole {
            return None;
        }
    }
    is_seen |= said_seen;
    let is_css = matches!(target, Locator::Css(_) | Locator::RoleAndCss(..));
    let fact = match test {
        Some(test) => ElementFact::Count {
            test: negate_if(negated, test),
            visible: is_seen || !is_css,
        },
        None if is_seen || !negated && !is_css => ElementFact::Visible(!negated),
        None => ElementFact::Present(!negated),
    };
    Some(Clause {
        topic: None,
        ..clause(target, fact)
    })
}

/// "`#save` is disabled", "the "Name" field has the value "Ada"", "`#out` shows "Hello"".
pub fn fact(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let owned = c.after("the", |c| property(c).filter(|_| c.eat("of")));
    let named = locator(c);
    let is_continued = named.is_none();
    let is_plural = !is_continued && c.follows(PLURALS);
    let target = match (named, &scope.topic) {
        (Some(target), _) => target,
        (None, Some(Topic::Element(target))) => target.clone(),
        _ => return None,
    };
    if !is_plural && let Some(clause) = c.attempt(|c| descendants(c, &target)) {
        return Some(clause);
    }
    skip_location(c, scope);
    let fact = match owned {
        Some(property) => reads(property, predicate(c, scope, Nature::Text)?)?,
        None => c
            .attempt(|c| state(c, is_continued))
            .or_else(|| content(c, scope))?,
    };
    Some(clause(
        target,
        if is_plural {
            ElementFact::Every(Box::new(fact))
        } else {
            fact
        },
    ))
}

/// What follows `#list` in "`#list` has 3 `li` elements".
fn descendants(c: &mut Cursor, parent: &Locator) -> Option<Clause> {
    let test = c.after("has|contains", amount)?;
    let (Locator::Css(outer), Locator::Css(inner)) = (parent, locator(c)?) else {
        return None;
    };
    let inside = Locator::Css(format!(":is({outer}) :is({inner})"));
    let mut both = clause(parent.clone(), ElementFact::Present(true));
    both.assertions.push(Assertion::Element(
        inside,
        ElementFact::Count {
            test,
            visible: false,
        },
    ));
    Some(both)
}

fn state(c: &mut Cursor, is_continued: bool) -> Option<ElementFact> {
    let negated = match copula(c) {
        Some(negated) => negated,
        None if is_continued
            && !c.sees("does|appears|appear|disappears|disappear|exists|exist") =>
        {
            c.eat("not")
        }
        None => return existence(c),
    };
    c.choose(&[
        ("visible|shown|displayed", ElementFact::Visible(!negated)),
        ("hidden|invisible", ElementFact::Visible(negated)),
        (
            "present_in_the_dom|present|in_the_dom",
            ElementFact::Present(!negated),
        ),
        (
            "absent|gone|removed from_the_dom?",
            ElementFact::Present(negated),
        ),
        ("enabled", ElementFact::Enabled(!negated)),
        ("disabled", ElementFact::Enabled(negated)),
        ("checked|ticked", ElementFact::Checked(!negated)),
        ("unchecked|unticked", ElementFact::Checked(negated)),
        (
            "empty",
            ElementFact::Reads(Property::Value, negate_if(negated, Test::Empty)),
        ),
    ])
}

fn existence(c: &mut Cursor) -> Option<ElementFact> {
    let holds = !negation(c);
    c.choose(&[
        ("exists|exist in_the_dom?", ElementFact::Present(holds)),
        ("appears|appear in the dom", ElementFact::Present(holds)),
        ("appears|appear", ElementFact::Visible(holds)),
        ("disappears|disappear", ElementFact::Visible(!holds)),
    ])
}

fn property(c: &mut Cursor) -> Option<Property> {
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

fn reads(property: Property, test: Test) -> Option<ElementFact> {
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

fn content(c: &mut Cursor, scope: &Scope) -> Option<ElementFact> {
    let negated = negation(c);
    let is_quoted = c
        .look(|c| c.after("is", |c| c.token(Kind::Quote)))
        .is_some();
    let (property, test) = if c.eat("shows|show|displays|display the_text?") {
        let words = text(c, scope)?;
        (
            Property::Text,
            if negated {
                Test::Contains(words)
            } else {
                Test::Words(words)
            },
        )
    } else if c.eat("contains|contain|includes|include the? text?") {
        if sees_selector(c) {
            return None;
        }
        (Property::Text, Test::Contains(text(c, scope)?))
    } else if c.eat("reads|read|says|say") || is_quoted && c.eat("is") {
        (Property::Text, Test::String(text(c, scope)?))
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
