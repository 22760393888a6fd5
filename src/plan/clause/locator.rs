//! How the elements of a page are named.

use crate::plan::model::locator::{Key, Kind, Locator};
use crate::plan::model::page::State;
use crate::plan::words::Cursor;
use crate::plan::words::lexicon::is_among;

/// The singular, the plural and the kind. A longer noun stands before one that it starts with.
const NOUNS: &[(&str, &str, Kind)] = &[
    ("button", "buttons", Kind::Button),
    ("link", "links", Kind::Link),
    (
        "main_heading|page_heading",
        "main_headings",
        Kind::HeadingOfLevel(1),
    ),
    ("main_content", "main_contents", Kind::Main),
    ("tree_item", "tree_items", Kind::TreeItem),
    ("tree", "trees", Kind::Tree),
    ("toolbar", "toolbars", Kind::Toolbar),
    ("radio_group", "radio_groups", Kind::Section),
    ("heading", "headings", Kind::Heading),
    ("checkbox|check_box", "checkboxes", Kind::Checkbox),
    ("radio_button|radio", "radio_buttons", Kind::Radio),
    ("toggle_switch|switch", "switches", Kind::Switch),
    ("tab_panel", "tab_panels", Kind::TabPanel),
    ("tab", "tabs", Kind::Tab),
    (
        "confirmation_dialog|modal_dialog|dialog_box|dialog|modal",
        "dialogs",
        Kind::Dialog,
    ),
    ("alert_message|alert", "alerts", Kind::Alert),
    ("status_message", "status_messages", Kind::Status),
    ("notification|toast", "notifications", Kind::Notification),
    ("tooltip", "tooltips", Kind::Tooltip),
    ("image", "images", Kind::Image),
    ("menu_item", "menu_items", Kind::MenuItem),
    ("context_menu|menu", "menus", Kind::Menu),
    ("option", "options", Kind::Option),
    ("list_item|item", "list_items|items", Kind::ListItem),
    (
        "dropdown|drop-down|select|combobox|combo_box|listbox|list_box",
        "dropdowns",
        Kind::Dropdown,
    ),
    ("list", "lists", Kind::List),
    ("table_row|row", "table_rows|rows", Kind::Row),
    ("table|grid", "tables", Kind::Table),
    (
        "column_header|column_heading",
        "column_headers|column_headings",
        Kind::ColumnHeader,
    ),
    ("column", "columns", Kind::Column),
    ("cell", "cells", Kind::Cell),
    (
        "search_box|search_field|search_input|search_bar|searchbox",
        "search_boxes",
        Kind::SearchBox,
    ),
    (
        "text_field|text_input|text_box|textbox",
        "text_fields|text_boxes",
        Kind::TextField,
    ),
    ("textarea|text_area", "text_areas", Kind::TextArea),
    ("slider", "sliders", Kind::Slider),
    ("progress_bar|spinner", "progress_bars", Kind::ProgressBar),
    (
        "input_field|number_field|field|input|box",
        "fields|inputs",
        Kind::Field,
    ),
    (
        "navigation_bar|navigation|navbar|nav_bar|nav",
        "navigation_bars",
        Kind::Navigation,
    ),
    ("form", "forms", Kind::Form),
    ("section|region|group|card|panel", "sections", Kind::Section),
    ("frame|iframe", "frames", Kind::Frame),
    ("sidebar", "sidebars", Kind::Sidebar),
    ("page_header|header", "page_headers", Kind::Header),
    ("page_footer|footer", "page_footers", Kind::Footer),
];
const ORDINALS: &[(&str, isize)] = &[
    ("first", 0),
    ("second", 1),
    ("third", 2),
    ("fourth", 3),
    ("fifth", 4),
    ("sixth", 5),
    ("seventh", 6),
    ("eighth", 7),
    ("ninth", 8),
    ("tenth", 9),
    ("last", -1),
];
/// Each with whether the words say that the state holds.
pub(super) const STATES: &[(&str, (State, bool))] = &[
    ("enabled", (State::Enabled, true)),
    ("disabled", (State::Enabled, false)),
    (
        "checked|ticked|turned_on|switched_on",
        (State::Checked, true),
    ),
    (
        "unchecked|unticked|turned_off|switched_off|off",
        (State::Checked, false),
    ),
    (
        "partly_checked|partially_checked|indeterminate",
        (State::Mixed, true),
    ),
    ("focused|in_focus", (State::Focused, true)),
    ("selected|the_current_page", (State::Selected, true)),
    ("expanded", (State::Expanded, true)),
    ("collapsed", (State::Expanded, false)),
    ("pressed", (State::Pressed, true)),
    (
        "marked_as_invalid|marked_invalid|invalid",
        (State::Invalid, true),
    ),
    ("valid", (State::Invalid, false)),
    ("required", (State::Required, true)),
    ("read-only|readonly", (State::ReadOnly, true)),
    ("editable", (State::Editable, true)),
    ("in_view|in_the_viewport", (State::InView, true)),
];
const CALLED: &str =
    "labelled|labeled|named|called|titled|reading|with_text|with_the_text|with_label?";
const TAGS: &str = "a article aside body button canvas dialog div footer form h1 h2 h3 h4 h5 h6 \
    header iframe img input label li main nav ol option p pre section select span svg table tbody \
    td textarea th thead tr ul video";

/// An element as words name it.
pub struct Named {
    pub locator: Locator,
    pub is_plural: bool,
}

fn is_tag(name: &str) -> bool {
    is_among(TAGS, name)
}

/// Whether a code span is CSS rather than words on the page.
fn is_selector(span: &str) -> bool {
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

/// One element: "`#save`", "the first "Remove" button in the table", "the row for "Nut"".
pub fn locator(c: &mut Cursor) -> Option<Locator> {
    c.attempt(|c| named(c, false).filter(|named| !named.is_plural))
        .map(|named| named.locator)
}

/// One element or several. `is_counted` says that a number stands in place of an article.
pub fn named(c: &mut Cursor, is_counted: bool) -> Option<Named> {
    c.attempt(|c| {
        let mut named = unplaced(c, is_counted)?;
        let locator = &mut named.locator;
        locator.beside = c.after("next_to|beside|for", anchor).map(Box::new);
        locator.within = place(c).map(Box::new);
        Some(named)
    })
}

/// "in the dialog", "of the first row".
pub fn place(c: &mut Cursor) -> Option<Locator> {
    c.after("in|inside|within|on|of|from", |c| {
        locator(c).filter(|scope| !scope.is_text() && !scope.is_any)
    })
}

fn anchor(c: &mut Cursor) -> Option<Locator> {
    let named = unplaced(c, false).filter(|named| !named.is_plural && !named.locator.is_any)?;
    Some(named.locator)
}

fn unplaced(c: &mut Cursor, is_counted: bool) -> Option<Named> {
    let start = c.position();
    let is_plain = !is_bold(c) && !is_counted;
    let is_each = is_plain && c.eat("every|each|all_of|all");
    let is_any = is_plain && !is_each && c.eat("a|an");
    if is_plain && !is_any {
        c.eat("the");
    }
    let has_article = is_counted || c.position() > start;
    let order = c.attempt(ordinal);
    let state = c.attempt(|c| adjective(c).filter(|_| has_article));
    let mut named = c
        .attempt(by_test_id)
        .or_else(|| c.attempt(by_selector))
        .or_else(|| c.attempt(name_first))
        .or_else(|| noun_first(c, has_article))?;
    named.is_plural |= is_each;
    if order.is_some() && (named.is_plural || is_any || is_counted) {
        return None;
    }
    if state.is_some() && named.locator.kind.is_none() {
        return None;
    }
    named.locator.state = state;
    named.locator.order = order;
    named.locator.is_any = is_any;
    Some(named)
}

/// With a capital a word is a part of a name, as in "the First Name field".
fn starts_a_name(c: &Cursor) -> bool {
    is_bold(c) || c.look(capitalised).is_some()
}

fn ordinal(c: &mut Cursor) -> Option<isize> {
    if starts_a_name(c) {
        return None;
    }
    c.choose(ORDINALS).or_else(|| {
        let word = c.word()?;
        let endings = ["st", "nd", "rd", "th"];
        let digits = endings.iter().find_map(|end| word.strip_suffix(end))?;
        isize::try_from(digits.parse::<usize>().ok()?.checked_sub(1)?).ok()
    })
}

/// The state in "the selected tab".
fn adjective(c: &mut Cursor) -> Option<(State, bool)> {
    if starts_a_name(c) {
        None
    } else {
        c.choose(STATES)
    }
}

fn one(locator: Locator) -> Named {
    Named {
        locator,
        is_plural: false,
    }
}

fn by_test_id(c: &mut Cursor) -> Option<Named> {
    c.need("element_with? test_id|testid|test-id|data-testid =?")?;
    Some(one(Locator::by(Key::TestId(c.literal()?.text))))
}

fn by_selector(c: &mut Cursor) -> Option<Named> {
    let is_announced = c.eat("element|selector matching?");
    let span = c.code()?;
    if c.sees("button|link|heading|text|column") && !span.starts_with(['#', '.', '[']) {
        return None;
    }
    let bare_tag = span.strip_prefix('<').and_then(|tag| tag.strip_suffix('>'));
    let span = bare_tag.filter(|tag| is_tag(tag)).unwrap_or(span);
    let is_plural = c.eat("elements");
    if !(is_plural || c.eat("element") || is_announced || is_selector(span)) {
        return None;
    }
    let is_attribute = span.starts_with("data-") && span.contains('=');
    let selector = if is_attribute {
        format!("[{span}]")
    } else {
        span.to_owned()
    };
    let mut named = c.attempt(noun).unwrap_or_else(|| one(Locator::default()));
    named.locator.key = Key::Css(selector);
    named.is_plural |= is_plural;
    Some(named)
}

/// What sort of element a noun means, still without a name.
pub fn noun(c: &mut Cursor) -> Option<Named> {
    if is_bold(c) {
        return None;
    }
    if let Some(level) = c.attempt(|c| c.after("level", Cursor::number)) {
        let is_plural = c.choose(&[("heading", false), ("headings", true)])?;
        let level = (1..=6).find(|own| f64::from(*own) == level)?;
        let locator = Locator::of(Kind::HeadingOfLevel(level));
        return Some(Named { locator, is_plural });
    }
    for (singular, plural, kind) in NOUNS {
        let is_plural = c.eat(plural);
        if is_plural || c.eat(singular) {
            return Some(Named {
                locator: Locator::of(*kind),
                is_plural,
            });
        }
    }
    None
}

/// "the "Greet" button", ""Saved"", "the Save button".
fn name_first(c: &mut Cursor) -> Option<Named> {
    let is_text = !is_bold(c) && c.eat("text|message");
    if is_text {
        c.eat(CALLED);
    }
    let name = caption(c)?;
    let stated = if is_text { None } else { c.attempt(noun) };
    if !is_text && stated.is_none() {
        c.eat("text|message");
    }
    let mut named = stated.unwrap_or_else(|| one(Locator::default()));
    // "The `ETag` header" is one of a response.
    if named.locator.kind == Some(Kind::Header) {
        return None;
    }
    named.locator.key = Key::Name(name);
    Some(named)
}

/// "the field labelled "Name"", "the row for "Nut"", "the table".
fn noun_first(c: &mut Cursor, has_article: bool) -> Option<Named> {
    let mut named = noun(c)?;
    let holds_things = named.locator.kind.is_some_and(Kind::holds_things);
    named.locator.key = if holds_things && let Some(text) = c.after("for", caption) {
        Key::For(text)
    } else if holds_things && let Some(text) = c.after("with", caption) {
        Key::Containing(text)
    } else if let Some(text) = c.after("containing|that_contains", caption) {
        Key::Containing(text)
    } else if let Some(name) = c.after(CALLED, caption) {
        Key::Name(name)
    } else if has_article || c.follows("heading") {
        Key::None
    } else {
        return None;
    };
    Some(named)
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
        if !c.follows("the|first|second|third|last") {
            return None;
        }
        capitalised(c)?;
        c.attempt(capitalised);
        if !c.sees("button|link|checkbox|tab|field|dropdown|switch|column|table|menu|slider|radio")
        {
            return None;
        }
    }
    Some(c.quote_from(start).to_string())
}

pub fn capitalised<'a>(c: &mut Cursor<'a>) -> Option<&'a str> {
    c.word().filter(|word| word.starts_with(char::is_uppercase))
}
