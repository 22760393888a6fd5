//! What a person does in a browser: one rule for each kind of step.

mod keyboard;
mod pointer;
mod window;

use super::Context;
use crate::plan::clause::locator::{locator, place};
use crate::plan::model::locator::{Key, Kind, Locator};
use crate::plan::model::template::Template;
use crate::plan::model::visit::Step;
use crate::plan::words::Cursor;

/// No step at all means that nothing needs doing.
type Read = fn(&mut Cursor, &mut Context) -> Option<Vec<Step>>;

pub struct Rule {
    pub name: &'static str,
    read: Read,
}

const fn rule(name: &'static str, read: Read) -> Rule {
    Rule { name, read }
}

pub const RULES: &[Rule] = &[
    rule("answer", window::answer),
    rule("forget", window::forget),
    rule("fill", keyboard::fill),
    rule("select", pointer::select),
    rule("click", pointer::click),
    rule("tick", pointer::tick),
    rule("press", keyboard::press),
    rule("focus", keyboard::focus),
    rule("drag", pointer::drag),
    rule("upload", pointer::upload),
    rule("scroll", pointer::scroll),
    rule("resize", window::resize),
    rule("tab", window::tab),
    rule("go", window::go),
    rule("idle", idle),
];

/// Reads one step up to a boundary, and gives the name of the rule that did.
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<(&'static str, Vec<Step>)> {
    let mut start = *c;
    let scope = start.attempt(|c| place(c).filter(|_| c.eat(",")));
    for rule in RULES {
        let mut after = start;
        let Some(mut steps) = (rule.read)(&mut after, context) else {
            continue;
        };
        if !after.at_boundary() || after.sees("(|—") {
            continue;
        }
        if let Some(scope) = &scope {
            // It would hold for a second step of the sentence too.
            if after.position() < after.sentence_end() {
                return None;
            }
            put_within(&mut steps, scope)?;
        }
        *c = after;
        return Some((rule.name, steps));
    }
    None
}

/// Applies "In the dialog, …" to a step's element.
fn put_within(steps: &mut [Step], scope: &Locator) -> Option<()> {
    let mut targets: Vec<_> = steps.iter_mut().flat_map(Step::targets).collect();
    for target in &mut targets {
        if target.within.replace(Box::new(scope.clone())).is_some() {
            return None;
        }
    }
    (!targets.is_empty()).then_some(())
}

/// The element of a step. "A row" leaves the choice to a person.
fn target(c: &mut Cursor) -> Option<Locator> {
    locator(c).filter(|found| !found.is_any || found.key != Key::None)
}

/// A form control, which a name alone finds by its label.
fn control(c: &mut Cursor) -> Option<Locator> {
    let mut found = target(c)?;
    if found.is_text() {
        found.kind = Some(Kind::Field);
    }
    Some(found)
}

fn typed(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    // A number needs no quotes.
    let is_digits = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    let text = match c.attempt(|c| c.word().filter(is_digits)) {
        Some(number) => number.to_owned(),
        None => c.literal()?.text,
    };
    context.template(&text, &c.quote_from(start))
}

/// What happens anyway.
fn idle(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    let is_idle = c.eat("wait for the? page to load|finish_loading|reload")
        || c.eat("wait until the page has_loaded|is_loaded|loads")
        || c.eat("navigate_to|go_to|open|visit|load the page")
        || c.eat("observe|look_at the page|result|results|screen|outcome")
        || c.after("observe|look_at", locator)
            .is_some_and(|looked_at| looked_at.is_bare());
    is_idle.then(Vec::new)
}
