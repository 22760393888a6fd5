//! Elements of a page: how they are named, and what can be said of them.

use super::bound::amount;
use super::page::skip_location;
use super::predicate::{Nature, predicate, text};
use super::{Clause, Scope, Topic, copula, negate_if, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Assertion;
use crate::plan::model::page::{ElementFact, Locator, Property};
use crate::plan::model::value::Test;
use crate::plan::token::Kind;

const ROLES: &[(&str, &str)] = &[
    ("button|buttons", "button"),
    ("link|links", "link"),
    ("heading|headings", "heading"),
    ("checkbox|checkboxes", "checkbox"),
    ("radio_button|radio", "radio"),
    ("tab|tabs", "tab"),
    ("dialog|modal", "dialog"),
    ("alert", "alert"),
    ("image|images", "img"),
    ("menu_item", "menuitem"),
    ("option|options", "option"),
    ("list_items|list_item", "listitem"),
];
const CONTROLS: &str =
    "input_field|text_field|text_input|text_box|field|input|textbox|textarea|dropdown|select|box";
const TAGS: &[&str] = &[
    "a", "article", "aside", "body", "button", "canvas", "dialog", "div", "footer", "form", "h1",
    "h2", "h3", "h4", "h5", "h6", "header", "iframe", "img", "input", "label", "li", "main", "nav",
    "ol", "option", "p", "pre", "section", "select", "span", "svg", "table", "tbody", "td",
    "textarea", "th", "thead", "tr", "ul", "video",
];
const STYLES: &[&str] = &[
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

/// Whether a code span is CSS rather than words on the page.
pub fn is_selector(span: &str) -> bool {
    let head = &span[..span
        .find(['#', '.', '[', ':', ' ', '>'])
        .unwrap_or(span.len())];
    let named =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '-'));
    match span[head.len()..].chars().next() {
        Some(' ' | '>') => {
            TAGS.contains(&head) && {
                let rest = span[head.len()..].trim_start_matches([' ', '>', '+', '~']);
                !rest.is_empty() && is_selector(rest)
            }
        }
        Some(_) => (head.is_empty() || TAGS.contains(&head)) && named(&span[head.len() + 1..]),
        None => TAGS.contains(&head),
    }
}

/// Words in quotes, in backticks, in bold, or capitalised before a noun.
fn caption(c: &mut Cursor) -> Option<String> {
    let start = c.at;
    if let Some(literal) = c.literal() {
        return Some(literal.text).filter(|text| !text.trim().is_empty());
    }
    while c.take(|token| token.bold.then_some(())).is_some() {}
    // "the Save button": the noun shows where a name without quotes ends.
    let bare = |c: &mut Cursor| {
        c.word()
            .filter(|word| word.starts_with(char::is_uppercase))?;
        c.attempt(|c| c.word().filter(|word| word.starts_with(char::is_uppercase)));
        c.sees("button|link|checkbox|tab|field|dropdown")
            .then_some(())
    };
    (c.at > start || c.follows("the") && c.attempt(bare).is_some())
        .then(|| c.quote_from(start).text)
}

/// "`#save`", "the "Greet" button", "the field labelled "Name"", "test ID `total`", ""Saved"".
pub fn locator(c: &mut Cursor) -> Option<Locator> {
    c.attempt(|c| {
        c.take(|token| {
            (!token.bold
                && token.kind == Kind::Word
                && matches!(token.text.as_str(), "the" | "a" | "an"))
            .then_some(())
        });
        if c.eat("element_with? test_id|testid|test-id|data-testid =?") {
            return Some(Locator::TestId(c.literal()?.text));
        }
        let announced = c.eat("element|selector matching?");
        let css = |c: &mut Cursor| {
            let span = c.code().filter(|_| {
                !c.sees("button|link|heading|text")
                    || c.tokens[c.at - 1].text.starts_with(['#', '.', '['])
            })?;
            let span = span
                .strip_prefix('<')
                .and_then(|tag| tag.strip_suffix('>'))
                .filter(|tag| TAGS.contains(tag))
                .unwrap_or(span);
            let sure = c.eat("elements|element") || announced || is_selector(span);
            sure.then(|| {
                if span.starts_with("data-") && span.contains('=') {
                    format!("[{span}]")
                } else {
                    span.to_owned()
                }
            })
        };
        if let Some(selector) = c.attempt(css) {
            let _ = c.choose(ROLES).is_some() || c.eat(CONTROLS);
            return Some(Locator::Css(selector));
        }
        let noun = |c: &mut Cursor| {
            if c.peek().is_some_and(|token| token.bold) {
                return None;
            }
            let role = c
                .choose(ROLES)
                .map(|role| Locator::Role(role.into(), String::new()));
            role.or_else(|| {
                c.choose(&[
                    (CONTROLS, Locator::Label(String::new())),
                    ("text|message", Locator::Text(String::new())),
                ])
            })
        };
        let before = noun(c);
        if before.is_some() {
            c.eat("labelled|labeled|named|called|reading|with_text|with_the_text|with_label");
        }
        // "The heading reads…" needs no name to tell it by.
        if matches!(&before, Some(Locator::Role(role, _)) if role == "heading")
            && c.follows("heading")
            && c.sees("reads|says|shows|is|on")
        {
            return before;
        }
        let name = caption(c)?;
        Some(match before.or_else(|| noun(c)) {
            Some(Locator::Role(role, _)) => Locator::Role(role, name),
            Some(Locator::Label(_)) => Locator::Label(name),
            _ => Locator::Text(name),
        })
    })
}

fn clause(target: Locator, fact: ElementFact) -> Clause {
    Clause {
        assertions: vec![Assertion::Element(target.clone(), fact)],
        topic: Some(Topic::Element(target)),
        ..Clause::default()
    }
}

/// "has 3 `li` elements", "shows a "Save" button", "there are no `.error` elements", "2 buttons are visible".
pub fn count(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    c.eat("the? page");
    let negated = negation(c);
    let mut visible = c.eat("shows|show|displays|display|renders|lists");
    let verb = visible || c.eat("has|have|contains|contain|there_are|there_is");
    let test = amount(c);
    visible |= c.eat("visible");
    let plural = |c: &mut Cursor| {
        c.choose(ROLES)
            .filter(|_| test.is_some())
            .map(|role| Locator::Role(role.into(), String::new()))
    };
    let target = locator(c)
        .or_else(|| plural(c))
        .filter(|target| test.is_some() || !matches!(target, Locator::Text(_)))?;
    let seen = c.eat("is|are? visible|shown|displayed|appear|appears");
    (verb
        || test.is_some()
            && (seen || c.eat("is|are? present|exist|exists") || c.at_boundary() || c.sees("on")))
    .then_some(())?;
    let fact = match test {
        Some(test) => ElementFact::Count {
            test: negate_if(negated, test),
            visible: visible || seen || !matches!(target, Locator::Css(_)),
        },
        None if visible || seen || !negated && !matches!(target, Locator::Css(_)) => {
            ElementFact::Visible(!negated)
        }
        None => ElementFact::Present(!negated),
    };
    Some(Clause {
        topic: None,
        ..clause(target, fact)
    })
}

/// "`#save` is disabled", "the "Name" field has the value "Ada"", "`#out` shows "Hello"".
pub fn fact(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let inherited = if let Some(Topic::Element(target)) = &scope.topic {
        Some(target.clone())
    } else {
        None
    };
    let owned = c.attempt(|c| {
        c.need("the")
            .and_then(|()| property(c))
            .filter(|_| c.eat("of"))
    });
    let named = locator(c);
    let continued = named.is_none();
    let is_plural = !continued
        && c.follows("elements|buttons|links|headings|checkboxes|tabs|images|options|items");
    if let Some(clause) = c.attempt(|c| descendants(c, named.as_ref()?)) {
        return Some(clause);
    }
    let target = named.or(inherited)?;
    skip_location(c, scope);
    let fact = match owned {
        Some(property) => reads(property, predicate(c, scope, Nature::Text)?)?,
        None => c
            .attempt(|c| state(c, continued))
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
    c.need("has|contains")?;
    let (test, Locator::Css(parent), Some(Locator::Css(child))) = (amount(c)?, parent, locator(c))
    else {
        return None;
    };
    let (exists, inside) = (
        Locator::Css(parent.clone()),
        Locator::Css(format!(":is({parent}) :is({child})")),
    );
    let mut both = clause(exists, ElementFact::Present(true));
    both.assertions.push(Assertion::Element(
        inside,
        ElementFact::Count {
            test,
            visible: false,
        },
    ));
    Some(both)
}

fn state(c: &mut Cursor, continued: bool) -> Option<ElementFact> {
    let Some(negated) = copula(c).or_else(|| {
        continued
            .then(|| c.eat("not"))
            .filter(|_| !c.sees("does|appears|appear|disappears|disappear|exists|exist"))
    }) else {
        let yes = !negation(c);
        let fact = c.choose(&[
            ("appears|appear", ElementFact::Visible(yes)),
            ("disappears|disappear", ElementFact::Visible(!yes)),
            ("exists|exist", ElementFact::Present(yes)),
        ]);
        c.eat("in the dom");
        return fact;
    };
    let fact = c.choose(&[
        ("visible|shown|displayed", ElementFact::Visible(!negated)),
        ("hidden|invisible", ElementFact::Visible(negated)),
        ("present|in_the_dom", ElementFact::Present(!negated)),
        ("absent|gone|removed", ElementFact::Present(negated)),
        ("enabled", ElementFact::Enabled(!negated)),
        ("disabled", ElementFact::Enabled(negated)),
        ("checked|ticked", ElementFact::Checked(!negated)),
        ("unchecked|unticked", ElementFact::Checked(negated)),
        (
            "empty",
            ElementFact::Reads(Property::Value, negate_if(negated, Test::Empty)),
        ),
    ]);
    c.eat("in|from the dom");
    fact
}

fn property(c: &mut Cursor) -> Option<Property> {
    if let Some(property) = c.choose(&[("text", Property::Text), ("value", Property::Value)]) {
        return Some(property);
    }
    let style = c.eat("computed? css? style|property") || c.eat("computed|css");
    let attribute = c.eat("attribute");
    let name = c.name()?.to_lowercase();
    let styled = STYLES.contains(&name.as_str())
        || [
            "background",
            "font-",
            "text-",
            "border",
            "margin-",
            "padding-",
            "z-index",
        ]
        .iter()
        .any(|start| name.starts_with(start));
    let known = [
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
    ]
    .contains(&name.as_str())
        || name.starts_with("aria-")
        || name.starts_with("data-");
    match () {
        () if c.eat("attribute") || attribute => Some(Property::Attribute(name)),
        () if c.eat("style") || style || styled => Some(Property::Style(name, String::new())),
        () if name == "value" => Some(Property::Value),
        () => known.then_some(Property::Attribute(name)),
    }
}

fn reads(property: Property, test: Test) -> Option<ElementFact> {
    let Property::Style(name, _) = property else {
        return Some(ElementFact::Reads(property, test));
    };
    let mut values = Vec::new();
    test.involves(&mut |test| {
        if let Test::Equals(value) | Test::String(value) = test {
            values.push(value.clone());
        }
        false
    });
    // The browser puts one written value into computed form.
    (values.len() < 2).then_some(())?;
    let written = values.pop();
    Some(ElementFact::Reads(
        Property::Style(name, written.unwrap_or_default()),
        test,
    ))
}

fn content(c: &mut Cursor, scope: &Scope) -> Option<ElementFact> {
    let negated = negation(c);
    let (property, test) = if c.eat("shows|show|displays|display the_text?") {
        (
            Property::Text,
            if negated { Test::Contains } else { Test::Words }(text(c, scope)?),
        )
    } else if c.eat("contains|contain|includes|include the? text?") {
        (
            Property::Text,
            Test::Contains(
                c.peek()
                    .filter(|token| token.kind != Kind::Code || !is_selector(&token.text))
                    .and_then(|_| text(c, scope))?,
            ),
        )
    } else if c.eat("reads|read|says|say")
        || c.sees("is")
            && c.tokens
                .get(c.at + 1)
                .is_some_and(|token| token.kind == Kind::Quote)
            && c.eat("is")
    {
        (Property::Text, Test::String(text(c, scope)?))
    } else if c.eat("links|link|points to") {
        (
            Property::Attribute("href".into()),
            Test::Address(c.target()?.into()),
        )
    } else if c.eat("has|have the|a|an?") {
        possession(c, scope)?
    } else {
        (!negated).then_some(())?;
        let property = property(c)?;
        return reads(property, predicate(c, scope, Nature::Text)?);
    };
    reads(property, negate_if(negated, test))
}

/// What follows "has": `href="/new"`, `color: red`, the value "Ada", attribute `open`.
fn possession(c: &mut Cursor, scope: &Scope) -> Option<(Property, Test)> {
    let in_span = |c: &mut Cursor| {
        c.eat("computed? attribute|style");
        let span = c.code()?;
        let at = span.find(['=', ':'])?;
        let (name, value) = (
            span[..at].trim().to_owned(),
            span[at + 1..]
                .trim()
                .trim_matches(['"', '\'', ';'])
                .to_owned(),
        );
        let property = if span[at..].starts_with('=') {
            Property::Attribute(name)
        } else {
            Property::Style(name, String::new())
        };
        (!super::predicate::has_placeholder(&value, scope))
            .then_some((property, Test::String(value)))
    };
    c.attempt(in_span).or_else(|| {
        let property = property(c)?;
        let linked = c.eat("=|of|equal_to|set_to|with_value");
        let value = text(c, scope).or_else(|| c.target().map(str::to_owned));
        let test = match (&property, value) {
            (Property::Attribute(name), Some(class)) if name == "class" => {
                Test::Regex(format!(r"(^|\s){}(\s|$)", regex::escape(&class)))
            }
            (_, Some(value)) => Test::String(value),
            (Property::Attribute(_), None) if !linked => Test::Regex(String::new()),
            _ => return None,
        };
        Some((property, test))
    })
}
