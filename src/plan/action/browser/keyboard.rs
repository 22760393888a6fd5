//! Steps at the keyboard.

use super::{Context, control, target, typed};
use crate::plan::model::template::Template;
use crate::plan::model::visit::{Chord, Gesture, Step};
use crate::plan::words::{Cursor, Kind, read_whole};
use crate::spec::Text;

const KEYS: &[(&str, &str)] = &[
    ("enter|return", "Enter"),
    ("tab", "Tab"),
    ("escape|esc", "Escape"),
    ("backspace", "Backspace"),
    ("delete|del", "Delete"),
    ("space_bar|space|spacebar", " "),
    ("arrowdown|down_arrow|arrow_down|down|↓", "ArrowDown"),
    ("arrowup|up_arrow|arrow_up|up|↑", "ArrowUp"),
    ("arrowleft|left_arrow|arrow_left|left", "ArrowLeft"),
    ("arrowright|right_arrow|arrow_right|right", "ArrowRight"),
    ("home", "Home"),
    ("end", "End"),
    ("pageup|page_up", "PageUp"),
    ("pagedown|page_down", "PageDown"),
];
const MODIFIERS: &[(&str, &str)] = &[
    ("ctrl|control", "Control"),
    ("shift", "Shift"),
    ("alt|option", "Alt"),
    ("cmd|command|meta|⌘", "Meta"),
];
const MAX_PRESSES: f64 = 50.0;

pub fn fill(c: &mut Cursor, context: &mut Context) -> Option<Vec<Step>> {
    let is_typing = c.sees("type");
    let step = if c.eat("type|enter|input") {
        let text = typed(c, context)?;
        match c.after("into|in", control) {
            Some(field) => Step::Fill(field, text),
            None if is_typing => Step::Type(text),
            None => return None,
        }
    } else if c.eat("clear") {
        Step::Fill(control(c)?, Template::default())
    } else if c.eat("set") {
        // "Set `MODE` to `x`" is no field.
        let field = target(c).filter(|field| field.kind.is_some())?;
        Step::Fill(field, c.after("to", |c| typed(c, context))?)
    } else {
        c.need("fill in?")?;
        // The value is no part of "the row with…".
        let value = |c: &mut Cursor| {
            c.after("with", |c| c.take(Some))
                .filter(|_| c.at_boundary())
                .map(drop)
        };
        let (with, ()) = c.find_in_sentence(value)?;
        let mut before = c.until(with.position());
        let field = control(&mut before).filter(|_| before.is_done())?;
        *c = with;
        Step::Fill(field, c.after("with", |c| typed(c, context))?)
    };
    Some(vec![step])
}

pub fn focus(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    Some(vec![Step::Focus(c.after("focus on?", target)?)])
}

pub fn press(c: &mut Cursor, _: &mut Context) -> Option<Vec<Step>> {
    c.need("press|hit the?")?;
    let Some(chord) = c.attempt(|c| written_chord(c).filter(|_| !c.sees("button|link"))) else {
        let button = target(c).filter(|button| !button.is_text())?;
        return Some(vec![Step::Point(Gesture::Click, button)]);
    };
    c.eat("key");
    let times = if c.eat("twice") {
        2.0
    } else {
        c.attempt(|c| c.number().filter(|_| c.eat("times")))
            .unwrap_or(1.0)
    };
    if !(1.0..=MAX_PRESSES).contains(&times) || times.fract() != 0.0 {
        return None;
    }
    // The first press may move the focus, and the others follow it.
    let mut steps = vec![Step::Press(chord.clone(), c.after("in|on", control))];
    steps.resize(times as usize, Step::Press(chord, None));
    Some(steps)
}

fn written_chord(c: &mut Cursor) -> Option<Chord> {
    let Some(quoted) = c.attempt(Cursor::literal) else {
        return chord(c);
    };
    let mut characters = quoted.text.chars();
    if let (Some(key), None) = (characters.next(), characters.next())
        && key.is_ascii_graphic()
    {
        return Some(Chord {
            held: Vec::new(),
            key: key.into(),
        });
    }
    // In quotation marks, "Delete" and "Home" may be buttons.
    let is_key = quoted.kind == Kind::Code || c.sees("key");
    read_whole(&Text::unplaced(&quoted.text), chord).filter(|chord| {
        is_key || !chord.held.is_empty() || ["Enter", "Escape", "Tab"].contains(&&*chord.key)
    })
}

/// "Enter", "Ctrl+Shift+K".
fn chord(c: &mut Cursor) -> Option<Chord> {
    let mut held = Vec::new();
    while let Some(modifier) = c.attempt(|c| c.choose(MODIFIERS).filter(|_| c.eat("+"))) {
        held.push(modifier);
    }
    if let Some(key) = c.choose(KEYS) {
        let key = key.into();
        return Some(Chord { held, key });
    }
    let word = c.word()?;
    let number = word.strip_prefix('F').and_then(|rest| rest.parse().ok());
    let key = match number {
        Some(1..=12_u8) => word.to_owned(),
        _ if word.len() > 1 => return None,
        // A key is labelled with its capital, which only Shift gives.
        _ if held.contains(&"Shift") => word.to_uppercase(),
        _ => word.to_lowercase(),
    };
    Some(Chord { held, key })
}
