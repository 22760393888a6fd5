//! How the elements of a page are named.

use crate::plan::model::page::Locator;
use crate::plan::words::Cursor;

pub(super) const ROLES: &[(&str, &str)] = &[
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
    ("dropdown|select", "combobox"),
    ("text_field|text_input|text_box|textbox", "textbox"),
    ("textarea", "textarea"),
];
/// Any form control.
const CONTROL: &str = "input_field|field|input|box";
const TAGS: &str = "a article aside body button canvas dialog div footer form h1 h2 h3 h4 h5 h6 \
    header iframe img input label li main nav ol option p pre section select span svg table tbody \
    td textarea th thead tr ul video";

fn is_tag(name: &str) -> bool {
    TAGS.split(' ').any(|tag| tag == name)
}

/// Whether a code span is CSS rather than words on the page.
pub fn is_selector(span: &str) -> bool {
    let (head, rest) = span.split_at(
        span.find(['#', '.', '[', ':', ' ', '>'])
            .unwrap_or(span.len()),
    );
    match rest.chars().next() {
        Some(' ' | '>') => {
            let inner = rest.trim_start_matches([' ', '>', '+', '~']);
            is_tag(head) && !inner.is_empty() && is_selector(inner)
        }
        Some(_) => {
            (head.is_empty() || is_tag(head))
                && rest[1..]
                    .starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '-'))
        }
        None => is_tag(head),
    }
}

pub(super) fn sees_selector(c: &Cursor) -> bool {
    c.look(Cursor::code).is_some_and(is_selector)
}

fn is_bold(c: &Cursor) -> bool {
    c.peek().is_some_and(|token| token.bold)
}

/// "`#save`", "the "Greet" button", "the field labelled "Name"", "test ID `total`", ""Saved"".
pub fn locator(c: &mut Cursor) -> Option<Locator> {
    c.attempt(|c| {
        if !is_bold(c) {
            c.eat("the|a|an");
        }
        if c.eat("element_with? test_id|testid|test-id|data-testid =?") {
            return Some(Locator::TestId(c.literal()?.text));
        }
        c.attempt(by_selector).or_else(|| by_name(c))
    })
}

fn by_selector(c: &mut Cursor) -> Option<Locator> {
    let is_announced = c.eat("element|selector matching?");
    let span = c.code()?;
    if c.sees("button|link|heading|text") && !span.starts_with(['#', '.', '[']) {
        return None;
    }
    let bare_tag = span.strip_prefix('<').and_then(|tag| tag.strip_suffix('>'));
    let span = bare_tag.filter(|tag| is_tag(tag)).unwrap_or(span);
    if !(c.eat("elements|element") || is_announced || is_selector(span)) {
        return None;
    }
    let is_attribute = span.starts_with("data-") && span.contains('=');
    let selector = if is_attribute {
        format!("[{span}]")
    } else {
        span.to_owned()
    };
    Some(
        match c.choose(ROLES).or_else(|| c.choose(&[(CONTROL, "field")])) {
            Some(role) => Locator::RoleAndCss(role.into(), selector),
            None => Locator::Css(selector),
        },
    )
}

/// What sort of element a noun means, as a locator that still lacks its name.
fn noun(c: &mut Cursor) -> Option<Locator> {
    if is_bold(c) {
        return None;
    }
    if let Some(role) = c.choose(ROLES) {
        return Some(Locator::Role(role.into(), String::new()));
    }
    c.choose(&[
        (CONTROL, Locator::Label(String::new())),
        ("text|message", Locator::Text(String::new())),
    ])
}

fn by_name(c: &mut Cursor) -> Option<Locator> {
    let before = noun(c);
    // "The heading reads…" needs no name to tell it by.
    if c.follows("heading") && c.sees("reads|says|shows|is|on") {
        return before;
    }
    if before.is_some() {
        c.eat("labelled|labeled|named|called|reading|with_text|with_the_text|with_label");
    }
    let name = caption(c)?;
    Some(match before.or_else(|| noun(c)) {
        Some(Locator::Role(role, _)) => Locator::Role(role, name),
        Some(Locator::Label(_)) => Locator::Label(name),
        _ => Locator::Text(name),
    })
}

/// Words in quotes, in backticks, in bold, or capitalised before a noun.
fn caption(c: &mut Cursor) -> Option<String> {
    let start = c.position();
    if let Some(literal) = c.literal() {
        return Some(literal.text).filter(|text| !text.trim().is_empty());
    }
    while is_bold(c) {
        c.take(Some);
    }
    if c.position() == start {
        // "the Save button": the noun shows where a name without quotes ends.
        if !c.follows("the") {
            return None;
        }
        capitalised(c)?;
        c.attempt(capitalised);
        if !c.sees("button|link|checkbox|tab|field|dropdown") {
            return None;
        }
    }
    Some(c.quote_from(start).to_string())
}

pub fn capitalised<'a>(c: &mut Cursor<'a>) -> Option<&'a str> {
    c.word().filter(|word| word.starts_with(char::is_uppercase))
}
