//! Steps with the mouse.

use super::{Context, control, target, typed};
use crate::plan::clause::locator::{capitalised, place};
use crate::plan::model::locator::{Key, Kind, Locator};
use crate::plan::model::page::State;
use crate::plan::model::visit::{Gesture, Reach, Step};
use crate::plan::words::Cursor;

const GESTURES: &[(&str, Gesture)] = &[
    ("click|tap on?", Gesture::Click),
    ("double-click|double_click on?", Gesture::DoubleClick),
    ("right-click|right_click on?", Gesture::RightClick),
    ("shift-click|shift_+_click on?", Gesture::ClickWith("Shift")),
    (
        "ctrl-click|ctrl_+_click|control-click on?",
        Gesture::ClickWith("Control"),
    ),
    ("hover over|on?", Gesture::Hover),
];

pub fn click(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    // A menu is opened by the control that has its name.
    if c.eat("open") {
        let menu = target(c).filter(|own| own.kind == Some(Kind::Menu) && own.key != Key::None)?;
        return Some(vec![Step::Point(
            Gesture::Click,
            Locator { kind: None, ..menu },
        )]);
    }
    let gesture = c.choose(GESTURES)?;
    let element = match target(c) {
        Some(element) => element,
        None => Locator {
            key: Key::Name(capitalised(c)?.into()),
            within: place(c).map(Box::new),
            ..Locator::default()
        },
    };
    Some(vec![Step::Point(gesture, element)])
}

pub fn select(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    c.need("select|choose|pick")?;
    let from_dropdown = c.attempt(|c| {
        c.eat("the? option?");
        let mut options = vec![c.literal()?.text];
        while let Some(next) = c.after(",_and|,|and", Cursor::literal) {
            options.push(next.text);
        }
        c.eat("option");
        let holder = c.after("from|in", control)?;
        let choose = |option| match holder.kind {
            Some(Kind::Menu) => {
                let item = Locator::by(Key::Name(option)).within(holder.clone());
                Step::Point(Gesture::Click, item)
            }
            _ => Step::Select(holder.clone(), option),
        };
        Some(options.into_iter().map(choose).collect())
    });
    if from_dropdown.is_some() {
        return from_dropdown;
    }
    let element = target(c)?;
    let state = match element.kind? {
        Kind::Radio | Kind::Checkbox => State::Checked,
        Kind::Tab | Kind::Option | Kind::TreeItem => State::Selected,
        Kind::MenuItem => return Some(vec![Step::Point(Gesture::Click, element)]),
        _ => return None,
    };
    Some(vec![Step::Set(element, state, true)])
}

pub fn tick(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    if let Some(is_open) = c.choose(&[("expand", true), ("collapse", false)]) {
        return Some(vec![Step::Set(target(c)?, State::Expanded, is_open)]);
    }
    let is_on = c.choose(&[
        ("check|tick|turn_on|switch_on", true),
        ("uncheck|untick|turn_off|switch_off", false),
    ])?;
    // "Check the table" is a look at it.
    let element = control(c).filter(|element| {
        matches!(
            element.kind,
            None | Some(Kind::Checkbox | Kind::Radio | Kind::Switch | Kind::Field | Kind::MenuItem)
        )
    })?;
    Some(vec![Step::Set(element, State::Checked, is_on)])
}

pub fn drag(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    let from = c.after("drag_and_drop|drag", target)?;
    let to = c.after("to|onto|into", target)?;
    Some(vec![Step::Drag(from, to)])
}

pub fn upload(c: &mut Cursor, context: &mut Context) -> Option<Vec<Step>> {
    c.need("upload|attach the_files|the_file?")?;
    let mut paths = vec![typed(c, context)?];
    while let Some(path) = c.after(",_and|,|and", |c| typed(c, context)) {
        paths.push(path);
    }
    // "To `/api/files`" is a request.
    c.need("to|into|in|with|using|through")?;
    if c.look(Cursor::target).is_some() {
        return None;
    }
    Some(vec![Step::Upload(target(c)?, paths)])
}

pub fn scroll(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    c.need("scroll")?;
    let element = if c.eat("the page") { None } else { target(c) };
    if c.eat("into view") {
        return Some(vec![Step::ScrollTo(element?)]);
    }
    let way = c.choose(&[("up", Reach::Up), ("down", Reach::Down)]);
    let end = c.choose(&[
        ("to the? top", Reach::Top),
        ("to the? bottom|end", Reach::Bottom),
    ]);
    let step = match (end, element) {
        (Some(end), None) if c.eat("of the page") => Step::Scroll(end, None),
        (Some(end), None) => Step::Scroll(end, c.after("of", target)),
        (None, None) if c.eat("to") => Step::ScrollTo(target(c)?),
        (end, element) => Step::Scroll(end.or(way)?, element),
    };
    Some(vec![step])
}
