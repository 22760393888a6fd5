//! The events of a US keyboard.

use serde_json::{Value, json};

use crate::plan::model::visit::Chord;

/// Each with its legacy key code, which many pages still read.
const NAMED: [(&str, u32); 17] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Shift", 16),
    ("Control", 17),
    ("Alt", 18),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Delete", 46),
    ("Meta", 91),
];
/// What a key gives without Shift and with it, its name and its code.
const MARKS: [(char, char, &str, u32); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const ABOVE_DIGITS: &str = ")!@#$%^&*(";
/// The protocol has a bit for each, in this order.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
const SHIFT: u32 = 8;
const EDITING: [(&str, &str); 5] = [
    ("a", "selectAll"),
    ("c", "copy"),
    ("v", "paste"),
    ("x", "cut"),
    ("z", "undo"),
];

/// The name and the code of the key that gives a character, and whether it takes Shift.
fn key_for(character: char) -> (String, u32, bool) {
    let upper = character.to_ascii_uppercase();
    if character.is_ascii_alphabetic() {
        return (format!("Key{upper}"), upper.into(), character == upper);
    }
    let shifted = ABOVE_DIGITS.find(character).map(|digit| digit as u32);
    if let Some(digit) = character.to_digit(10).or(shifted) {
        return (format!("Digit{digit}"), 48 + digit, shifted.is_some());
    }
    for (plain, above, name, code) in MARKS {
        if character == plain || character == above {
            return (name.into(), code, character != plain);
        }
    }
    (String::new(), 0, false)
}

fn event(kind: &str, key: &str, mut modifiers: u32) -> Value {
    let mut characters = key.chars();
    let (name, code, mut text) = match (characters.next(), characters.next()) {
        (Some(only), None) => {
            let (name, code, is_shifted) = key_for(only);
            modifiers |= if is_shifted { SHIFT } else { 0 };
            (name, code, key)
        }
        _ => {
            let function = key.strip_prefix('F').and_then(|n| n.parse::<u32>().ok());
            let named = NAMED.iter().find(|(name, _)| *name == key);
            let code = named.map(|(_, code)| *code).or(function.map(|n| 111 + n));
            let side = if MODIFIERS.contains(&key) { "Left" } else { "" };
            let text = if key == "Enter" { "\r" } else { "" };
            (format!("{key}{side}"), code.unwrap_or(0), text)
        }
    };
    if modifiers & !SHIFT != 0 {
        text = "";
    }
    json!({
        "type": kind,
        "key": key,
        "code": name,
        "text": text,
        "windowsVirtualKeyCode": code,
        "modifiers": modifiers,
    })
}

/// The protocol's bit for a key that is held, or 0 for any other.
pub fn modifier(key: &str) -> u32 {
    let position = MODIFIERS.iter().position(|name| *name == key);
    position.map_or(0, |bit| 1 << bit)
}

/// The parameters of `Input.dispatchKeyEvent`, in order.
pub fn events(chord: &Chord) -> Vec<Value> {
    let (mut downs, mut ups) = (Vec::new(), Vec::new());
    let mut modifiers = 0;
    for key in chord.held.iter().copied().chain([chord.key.as_str()]) {
        ups.push(event("keyUp", key, modifiers));
        modifiers |= modifier(key);
        downs.push(event("keyDown", key, modifiers));
    }
    // Only the system's own menu gives Command these meanings.
    let command = EDITING
        .iter()
        .find(|(key, _)| chord.held == ["Meta"] && *key == chord.key);
    if let (Some((_, command)), Some(last)) = (command, downs.last_mut()) {
        last["commands"] = json!([command]);
    }
    downs.extend(ups.into_iter().rev());
    downs
}
