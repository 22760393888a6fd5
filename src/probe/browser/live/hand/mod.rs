//! Finds the element of a step, waits until it is ready, and sends real input to it.

mod dropdown;
mod keyboard;
mod keys;
mod navigation;
mod pointer;

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::tab::snapshot::Wants;
use super::tab::{Tab, Tried, Trouble};
use super::tree::find::{Miss, Purpose};
use super::tree::{Id, Tree, View};
use crate::plan::model::locator::Locator;
use crate::plan::model::page::State;
use crate::plan::model::visit::{Chord, Gesture};
use crate::probe::{Fault, Probe};

/// Of a longer text, only this many characters at the end are typed key by key.
const MAX_KEYS: usize = 200;

/// In the window, from its top left corner.
pub type Place = (f64, f64);

/// What became of a click.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    Hit,
    Missed,
    Slipped,
}

/// Carries out one step.
pub struct Hand<'a> {
    pub tab: &'a mut Tab,
    pub probe: &'a Probe<'a>,
    pub types_passwords: bool,
    /// Whether the page has been given input, so that a dialog may be this step's doing.
    pub has_acted: bool,
}

pub fn error_page(status: u16) -> Fault {
    Fault::new(format!("the page has HTTP status {status}"))
}

pub fn obstacle<T>(words: impl Into<String>) -> Tried<T> {
    Err(Trouble::Obstacle(words.into()))
}

impl Hand<'_> {
    pub fn patience(&self) -> Duration {
        Duration::from_millis(self.probe.limits.assertion_timeout)
    }

    /// Tries until nothing is in the way. The time that a page takes to load does not count.
    pub fn persist<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Tried<T>) -> Tried<T> {
        let mut spent = Duration::ZERO;
        loop {
            let page = self.tab.loaded()?;
            if page.status >= 400 && !page.is_refused_form {
                return Err(error_page(page.status).into());
            }
            let start = Instant::now();
            match attempt(self) {
                Err(Trouble::Obstacle(_) | Trouble::Refused(_)) if spent < self.patience() => {}
                outcome => return outcome,
            }
            for _ in 0..3 {
                self.tab.pause()?;
            }
            spent += start.elapsed();
        }
    }

    /// [`Self::persist`] with the one visible element that a locator means.
    pub fn with<T>(
        &mut self,
        target: &Locator,
        mut attempt: impl FnMut(&mut Self, &Tree, Id) -> Tried<T>,
    ) -> Tried<(Tree, T)> {
        let wants = Wants::of([target]);
        self.persist(|hand| {
            let tree = hand.tab.snapshot(&wants)?;
            let id = hand.visible(&tree, target)?;
            let value = attempt(hand, &tree, id)?;
            Ok((tree, value))
        })
    }

    pub fn visible(&mut self, tree: &Tree, target: &Locator) -> Tried<Id> {
        let pending = tree.pending_for(target, Purpose::Claim);
        if let Some(id) = pending.first() {
            self.tab.load(tree, &pending)?;
            return obstacle(tree.still_loading(*id));
        }
        let id = found(tree, target)?;
        if tree.shows(id) {
            return Ok(id);
        }
        // It may show once the mouse is over it.
        if tree[id].faded {
            let place = self.place(tree, id, false)?;
            self.tab.call("Input.dispatchMouseEvent", moved(place))?;
        }
        obstacle(tree.explain(&Miss::Hidden(target), target))
    }

    pub fn require_enabled(&mut self, tree: &Tree, id: Id) -> Tried<()> {
        let states = self.tab.states(tree, tree.control_of(id))?;
        if states.get(&State::Enabled) == Some(&false) {
            return obstacle("it is disabled");
        }
        Ok(())
    }

    /// Where the mouse can reach it, after scrolling if need be.
    pub fn place(&mut self, tree: &Tree, id: Id, allows_decoration: bool) -> Tried<Place> {
        match self.find_place(tree, id, allows_decoration, true) {
            // It may be in view in its frame, and that part of the frame may not be.
            Err(Trouble::Obstacle(_)) if tree.frame_around(id).is_some() => {
                self.tab
                    .run_on::<()>(tree, tree[id].handle.unwrap_or(id), "scrollTo", &[])?;
                self.find_place(tree, id, allows_decoration, false)
            }
            found => found,
        }
    }

    pub fn find_place(
        &mut self,
        tree: &Tree,
        id: Id,
        allows_decoration: bool,
        may_scroll: bool,
    ) -> Tried<Place> {
        let mut id = tree[id].handle.unwrap_or(id);
        let values = [allows_decoration.into(), may_scroll.into()];
        let mut place: Place = self.tab.run_on(tree, id, "place", &values)?;
        while let Some(frame) = tree.frame_around(id) {
            place = self.tab.run_on(tree, frame, "through", &[json!(place)])?;
            id = frame;
        }
        Ok(place)
    }

    /// The same, once it has stopped moving.
    pub fn steady_place(&mut self, tree: &Tree, id: Id, allows_decoration: bool) -> Tried<Place> {
        let place = self.place(tree, id, allows_decoration)?;
        self.tab.next_frame()?;
        if self.find_place(tree, id, allows_decoration, false)? != place {
            return obstacle("it keeps moving");
        }
        Ok(place)
    }

    pub fn input(&mut self, method: &str, parameters: Value) -> Tried<()> {
        self.has_acted = true;
        self.tab.call(method, parameters).map(drop)
    }

    pub fn mouse(&mut self, event: Value) -> Tried<()> {
        self.input("Input.dispatchMouseEvent", event)
    }

    /// Says whether it hit the element whose place was last asked for. A miss has no effect.
    pub fn gesture(&mut self, gesture: Gesture, tree: &Tree, id: Id, at: Place) -> Tried<bool> {
        self.mouse(moved(at))?;
        let (button, clicks) = match gesture {
            Gesture::Hover => return Ok(true),
            Gesture::Click | Gesture::ClickWith(_) => ("left", 1),
            Gesture::DoubleClick => ("left", 2),
            Gesture::RightClick => ("right", 1),
        };
        let id = tree[id].handle.unwrap_or(id);
        match self.tab.run_on::<()>(tree, id, "aim", &[]) {
            Err(Trouble::Refused(_)) => return Ok(false),
            aimed => aimed?,
        }
        for count in 1..=clicks {
            for kind in ["mousePressed", "mouseReleased"] {
                let mut event = pressed(kind, at, button, count);
                if let Gesture::ClickWith(key) = gesture {
                    event["modifiers"] = keys::modifier(key).into();
                }
                self.mouse(event)?;
            }
        }
        match self.tab.run_on(tree, id, "outcome", &[]) {
            // The click may have led to another page.
            Ok(Outcome::Hit) | Err(Trouble::Refused(_)) => Ok(true),
            Ok(Outcome::Missed) => Ok(false),
            Ok(Outcome::Slipped) => {
                obstacle("it moved away while it was pressed, and got no click")
            }
            Err(trouble) => Err(trouble),
        }
    }

    pub fn press(&mut self, chord: &Chord) -> Tried<()> {
        for event in keys::events(chord) {
            self.input("Input.dispatchKeyEvent", event)?;
        }
        Ok(())
    }

    pub fn press_key(&mut self, key: &str) -> Tried<()> {
        self.press(&Chord {
            held: Vec::new(),
            key: key.into(),
        })
    }

    pub fn type_text(&mut self, text: &str) -> Tried<()> {
        let first_key = text.char_indices().rev().nth(MAX_KEYS);
        let (pasted, typed) = text.split_at(first_key.map_or(0, |(at, _)| at));
        if !pasted.is_empty() {
            self.input("Input.insertText", json!({ "text": pasted }))?;
        }
        for character in typed.chars() {
            // The keys for a new line and a tab would submit a form, or leave the field.
            if character.is_control() || character.len_utf16() > 1 {
                self.input("Input.insertText", json!({ "text": character }))?;
            } else {
                self.press_key(&character.to_string())?;
            }
        }
        Ok(())
    }

    /// Adds what the page shows to a failure.
    pub fn with_page_text(&mut self, fault: Fault) -> Fault {
        match self.tab.snapshot(&Wants::of([])) {
            Ok(tree) => fault.output(tree.text(Tree::ROOT, View::Written)),
            Err(_) => fault,
        }
    }
}

/// The one element that a step means, which may be hidden.
pub fn found(tree: &Tree, target: &Locator) -> Tried<Id> {
    match tree.one(target, Purpose::Step, Tree::ROOT) {
        Ok(id) => Ok(id),
        Err(miss) => obstacle(tree.explain(&miss, target)),
    }
}

pub fn moved((x, y): Place) -> Value {
    json!({ "type": "mouseMoved", "x": x, "y": y })
}

pub fn pressed(kind: &str, (x, y): Place, button: &str, count: u8) -> Value {
    json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": count })
}
