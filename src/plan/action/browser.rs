//! What a person does in a browser: one rule for each kind of step.

use super::Context;
use crate::plan::clause::locator::{capitalised, locator};
use crate::plan::model::page::{Locator, Step};
use crate::plan::model::template::Template;
use crate::plan::words::Cursor;

const DIALOG: &str = "the? confirmation_dialog|confirm_dialog|confirmation|dialog|prompt";
const KEYS: &[(&str, &str)] = &[
    ("enter|return", "Enter"),
    ("tab", "Tab"),
    ("escape|esc", "Escape"),
    ("backspace", "Backspace"),
    ("delete", "Delete"),
    ("space|spacebar", " "),
    ("arrowdown|down_arrow|arrow_down|down", "ArrowDown"),
    ("arrowup|up_arrow|arrow_up|up", "ArrowUp"),
    ("arrowleft|left_arrow|arrow_left", "ArrowLeft"),
    ("arrowright|right_arrow|arrow_right", "ArrowRight"),
];

pub struct Rule {
    pub name: &'static str,
    /// `None` inside means that nothing needs doing.
    read: fn(&mut Cursor, &mut Context) -> Option<Option<Step>>,
}

pub const RULES: &[Rule] = &[
    Rule {
        name: "fill",
        read: fill,
    },
    Rule {
        name: "select",
        read: select,
    },
    Rule {
        name: "click",
        read: click,
    },
    Rule {
        name: "tick",
        read: tick,
    },
    Rule {
        name: "press",
        read: press,
    },
    Rule {
        name: "answer",
        read: answer,
    },
    Rule {
        name: "go",
        read: go,
    },
    Rule {
        name: "idle",
        read: idle,
    },
];

/// Reads one step up to a boundary, and gives the name of the rule that did.
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<(&'static str, Option<Step>)> {
    for rule in RULES {
        let mut after = *c;
        if let Some(step) = (rule.read)(&mut after, context)
            && after.at_boundary()
            && !after.sees("(|—")
        {
            *c = after;
            return Some((rule.name, step));
        }
    }
    None
}

/// A form control, which a name alone finds by its label.
fn control(c: &mut Cursor) -> Option<Locator> {
    locator(c).map(|found| {
        if let Locator::Text(label) = found {
            Locator::Label(label)
        } else {
            found
        }
    })
}

fn typed(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    context.template(&c.literal()?.text, &c.quote_from(start))
}

fn fill(c: &mut Cursor, context: &mut Context) -> Option<Option<Step>> {
    Some(Some(if c.eat("type|enter|input") {
        let text = typed(c, context)?;
        Step::Fill(c.after("into|in", control)?, text)
    } else if c.eat("clear") {
        Step::Fill(control(c)?, Template::default())
    } else {
        Step::Fill(
            c.after("fill in?", control)?,
            c.after("with", |c| typed(c, context))?,
        )
    }))
}

fn select(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let option = c.after("select|choose|pick", Cursor::literal)?.text;
    Some(Some(Step::Select(c.after("from|in", control)?, option)))
}

fn click(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    c.need("click|tap on?")?;
    let target = locator(c).or_else(|| Some(Locator::Text(capitalised(c)?.into())))?;
    Some(Some(Step::Click(target)))
}

fn tick(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let is_on = c.choose(&[("check|tick", true), ("uncheck|untick", false)])?;
    Some(Some(Step::Tick(control(c)?, is_on)))
}

fn key(c: &mut Cursor) -> Option<&'static str> {
    let key = c.choose(KEYS).or_else(|| c.inside(|c| c.choose(KEYS)))?;
    if c.sees("button") { None } else { Some(key) }
}

fn press(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    c.need("press|hit the?")?;
    let Some(key) = c.attempt(key) else {
        return Some(Some(Step::Click(
            locator(c).filter(|target| !matches!(target, Locator::Text(_)))?,
        )));
    };
    c.eat("key");
    Some(Some(Step::Press(key.into(), c.after("in|on", control))))
}

fn answer(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let accepts = c.choose(&[("accept|confirm", true), ("dismiss|cancel", false)])?;
    c.need(DIALOG)?;
    Some(Some(Step::Answer(accepts)))
}

fn go(c: &mut Cursor, context: &mut Context) -> Option<Option<Step>> {
    if c.eat("reload|refresh the_page?") {
        return Some(Some(Step::Reload));
    }
    c.need("navigate_to|go_to|browse_to|open|visit|load the_page_at?")?;
    let (_, url) = context.address(c)?;
    c.eat("in a|the browser");
    Some(Some(Step::Go(url)))
}

/// What happens anyway.
fn idle(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let is_idle = c.eat("wait for the? page to load")
        || c.eat("observe|look_at the page|result")
        || c.eat("navigate_to|go_to|open|visit|load the page");
    if is_idle { Some(None) } else { None }
}
