//! Steps on the browser itself: its address, history, dialogs, tabs, size and storage.

use super::{Context, target, typed};
use crate::plan::clause::storage::store;
use crate::plan::model::locator::{Key, Kind};
use crate::plan::model::page::State;
use crate::plan::model::visit::{Answer, Step, WhichTab};
use crate::plan::words::Cursor;

const DIALOGS: &[(&str, Option<&str>)] = &[
    ("confirmation|confirm dialog?", Some("confirm")),
    ("alert dialog?", Some("alert")),
    ("dialog|prompt", None),
];
const SIZES: std::ops::RangeInclusive<u32> = 100..=10_000;

pub fn go(c: &mut Cursor, context: &mut Context) -> Option<Vec<Step>> {
    let through_history = c.choose(&[
        ("reload|refresh the_page?", Step::Reload),
        ("go|navigate back", Step::Back),
        ("go|navigate forward", Step::Forward),
    ]);
    if let Some(step) = through_history {
        c.eat("in a|the browser");
        return Some(vec![step]);
    }
    if c.eat("click|press|use the browser's|browser") {
        let step = c.choose(&[
            ("back button", Step::Back),
            ("forward button", Step::Forward),
        ])?;
        return Some(vec![step]);
    }
    c.need("navigate_to|go_to|browse_to|open|visit|load the_page_at?")?;
    let (_, url) = context.address(c)?;
    if c.eat("in a new tab") {
        return Some(vec![Step::OpenTab(url)]);
    }
    c.eat("in a|the browser");
    Some(vec![Step::Go(url)])
}

pub fn answer(c: &mut Cursor, context: &mut Context) -> Option<Vec<Step>> {
    if c.eat("answer|accept the prompt with") {
        return Some(vec![Step::Answer(Answer {
            accepts: true,
            to: Some("prompt"),
            text: Some(typed(c, context)?),
        })]);
    }
    let accepts = c.choose(&[("accept|confirm", true), ("dismiss|cancel", false)])?;
    c.eat("the? browser's?");
    let (to, text) = (c.choose(DIALOGS)?, None);
    Some(vec![Step::Answer(Answer { accepts, to, text })])
}

pub fn tab(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    if c.eat("close the new browser? tab|window") {
        return Some(vec![Step::Switch(WhichTab::New), Step::CloseTab]);
    }
    if c.eat("close the browser? tab") {
        return Some(vec![Step::CloseTab]);
    }
    c.need("switch|go|return back? to")?;
    let which = c.choose(&[
        ("the new browser? tab|window", WhichTab::New),
        ("the other browser? tab|window", WhichTab::Other),
        ("the first|original browser? tab|window", WhichTab::First),
    ]);
    if let Some(which) = which {
        return Some(vec![Step::Switch(which)]);
    }
    let tab = target(c).filter(|tab| tab.kind == Some(Kind::Tab) && tab.key != Key::None)?;
    Some(vec![Step::Set(tab, State::Selected, true)])
}

pub fn resize(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    c.need("resize|set the? browser_window|browser|window|viewport size? to")?;
    let first = c.name()?.to_lowercase();
    let (width, height) = match first.split_once(['x', '×']) {
        Some((width, height)) if !first.ends_with("px") || !height.is_empty() => {
            (pixels(width)?, Some(pixels(height)?))
        }
        _ if c.eat("x|×|by") => (pixels(&first)?, Some(pixels(c.word()?)?)),
        _ => {
            c.need("px|pixels? wide")?;
            (pixels(&first)?, None)
        }
    };
    c.eat("px|pixels");
    Some(vec![Step::Resize(width, height)])
}

fn pixels(written: &str) -> Option<u32> {
    let number = written.trim().trim_end_matches("px").parse().ok()?;
    SIZES.contains(&number).then_some(number)
}

pub fn forget(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    c.need("clear")?;
    let list = c.list(|c| {
        if c.eat("the|all? browser's|browser? cookies") {
            return Some(Step::ForgetCookies);
        }
        store(c).map(Step::Forget)
    })?;
    list.all()
}
