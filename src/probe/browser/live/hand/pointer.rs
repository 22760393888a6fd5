//! Steps with the mouse: clicks, drags, uploads and scrolling.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};

use super::{Hand, Place, found, moved, obstacle, pressed};
use crate::plan::model::locator::{Key, Locator};
use crate::plan::model::page::State;
use crate::plan::model::template::Template;
use crate::plan::model::visit::{Gesture, Reach};
use crate::probe::Fault;
use crate::probe::browser::live::tab::snapshot::Wants;
use crate::probe::browser::live::tab::{Tried, Trouble};
use crate::probe::browser::live::tree::find::{Miss, Purpose, plain};
use crate::probe::browser::live::tree::{Id, Tree};

/// A drag moves in this many strides, since some pages wait for it to get going.
const STRIDES: u8 = 6;

impl Hand<'_> {
    pub fn point(&mut self, gesture: Gesture, target: &Locator) -> Tried<()> {
        let mut may_be_early = gesture == Gesture::Click && target.is_text();
        loop {
            let (tree, (id, place)) = self.with(target, |hand, tree, id| {
                if gesture != Gesture::Hover {
                    hand.require_enabled(tree, id)?;
                    require_clickable(tree, id, target)?;
                }
                // A wide header may sort by a small button.
                let id = if tree[id].role == "columnheader" {
                    tree.control_of(id)
                } else {
                    id
                };
                let is_field = tree[id].tag == "input" && tree[id].role != "button";
                Ok((id, hand.steady_place(tree, id, is_field)?))
            })?;
            // A heading may be there before the button of the same name is.
            if std::mem::take(&mut may_be_early) && !looks_clickable(&tree, id) {
                let (start, patience) = (Instant::now(), self.patience());
                while self.tab.outlook(start, patience, patience)?.is_busy {
                    self.tab.pause()?;
                }
            } else if self.gesture(gesture, &tree, id, place)? {
                return Ok(());
            }
        }
    }

    /// Clicks, unless it is so already.
    pub fn set(&mut self, target: &Locator, state: State, wanted: bool) -> Tried<()> {
        let (tree, id) = loop {
            let (tree, ready) = self.with(target, |hand, tree, id| {
                let id = tree.control_of(id);
                let states = hand.tab.states(tree, id)?;
                let is_mixed = state == State::Checked && states.get(&State::Mixed) == Some(&true);
                match states.get(&state) {
                    None if !is_mixed => return obstacle(format!("it cannot be {state}")),
                    Some(is) if *is == wanted => return Ok(None),
                    _ => hand.require_enabled(tree, id)?,
                }
                Ok(Some((id, hand.steady_place(tree, id, true)?)))
            })?;
            let Some((id, place)) = ready else {
                return Ok(());
            };
            if self.gesture(Gesture::Click, &tree, id, place)? {
                break (tree, id);
            }
        };
        // The locator may mean another element by now, so this one is asked while it lasts.
        let mut clicked = Some((tree, id));
        self.persist(|hand| {
            let states = match clicked
                .as_ref()
                .map(|(tree, id)| hand.tab.states(tree, *id))
            {
                Some(Err(Trouble::Obstacle(_) | Trouble::Refused(_))) | None => {
                    clicked = None;
                    hand.states_of_successor(target)?
                }
                Some(states) => Some(states?),
            };
            if states.is_some_and(|states| states.get(&state) != Some(&wanted)) {
                return obstacle("the click did not change it");
            }
            Ok(())
        })
    }

    /// Of the element that has been drawn in the place of one, if a locator can tell which that is.
    fn states_of_successor(&mut self, target: &Locator) -> Tried<Option<BTreeMap<State, bool>>> {
        let is_by_place = |part: &&Locator| part.order.is_some() || part.state.is_some();
        if target.parts().iter().any(is_by_place) {
            return Ok(None);
        }
        let tree = self.tab.snapshot(&Wants::of([target]))?;
        let found = tree.one(target, Purpose::Step, Tree::ROOT).ok();
        let shown = found.filter(|id| tree.shows(*id));
        shown
            .map(|id| self.tab.states(&tree, tree.control_of(id)))
            .transpose()
    }

    pub fn drag(&mut self, from: &Locator, to: &Locator) -> Tried<()> {
        let wants = Wants::of([from, to]);
        let (start, end) = self.persist(|hand| {
            let tree = hand.tab.snapshot(&wants)?;
            let (from, to) = (hand.visible(&tree, from)?, hand.visible(&tree, to)?);
            if from == to {
                return obstacle("both are the same element");
            }
            hand.place(&tree, to, false)?;
            let start = hand.steady_place(&tree, from, false)?;
            Ok((start, hand.find_place(&tree, to, false, false)?))
        })?;
        // The system's own drag and drop would take the mouse away from us.
        self.tab.journal().drag = None;
        self.input("Input.setInterceptDrags", json!({ "enabled": true }))?;
        self.mouse(moved(start))?;
        self.mouse(pressed("mousePressed", start, "left", 1))?;
        for stride in 1..=STRIDES {
            if self.tab.journal().drag.is_none() {
                let place = between(start, end, f64::from(stride) / f64::from(STRIDES));
                self.mouse(pressed("mouseMoved", place, "left", 0))?;
                self.tab.next_frame()?;
            }
        }
        self.input("Input.setInterceptDrags", json!({ "enabled": false }))?;
        let Some(data) = self.tab.journal().drag.take() else {
            return self.mouse(pressed("mouseReleased", end, "left", 1));
        };
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({ "type": kind, "x": end.0, "y": end.1, "data": data });
            self.input("Input.dispatchDragEvent", event)?;
        }
        Ok(())
    }

    /// To a file input, which may be hidden, or through whatever asks for files when it is clicked.
    pub fn upload(&mut self, target: &Locator, paths: &[Template]) -> Tried<()> {
        let mut files = Vec::new();
        for path in paths {
            let written = self.probe.fill(path)?;
            let path = std::path::absolute(self.probe.environment.root.join(&written));
            match path.ok().filter(|path| path.is_file()) {
                Some(path) => files.push(path.to_string_lossy().into_owned()),
                None => return Err(Fault::new(format!("`{written}` is not a file")).into()),
            }
        }
        let wants = Wants::of([target]);
        let input = self.persist(|hand| {
            let tree = hand.tab.snapshot(&wants)?;
            let id = tree.control_of(found(&tree, target)?);
            if tree[id].role != "file" {
                return Ok(None);
            }
            hand.require_enabled(&tree, id)?;
            if tree[id].visible {
                hand.place(&tree, id, true)?;
            } else if tree.is_behind_a_dialog(id) {
                return obstacle("it is behind a dialog");
            } else if !tree[id].parent.is_some_and(|holder| tree[holder].visible) {
                return obstacle("it lies in a part of the page that is hidden");
            }
            hand.tab
                .run_on::<()>(&tree, id, "takesFiles", &[files.len().into()])?;
            Ok(Some(json!({ "objectId": hand.tab.handle(&tree, id)? })))
        })?;
        let mut call = match input {
            Some(input) => input,
            None => self.ask_for_files(target)?,
        };
        call["files"] = files.into();
        self.input("DOM.setFileInputFiles", call)
    }

    fn ask_for_files(&mut self, target: &Locator) -> Tried<Value> {
        self.tab.journal().file_chooser = None;
        self.point(Gesture::Click, target)?;
        self.persist(|hand| match hand.tab.journal().file_chooser.take() {
            Some(chooser) => Ok(json!({ "backendNodeId": chooser["backendNodeId"] })),
            None => obstacle("it is no file input, and a click on it asks for no file"),
        })
    }

    pub fn scroll_to(&mut self, target: &Locator) -> Tried<()> {
        let scroll = |hand: &mut Self, tree: &Tree, id: Id| {
            hand.tab
                .run_on::<()>(tree, tree[id].handle.unwrap_or(id), "scrollTo", &[])
        };
        self.with(target, scroll).map(drop)
    }

    pub fn scroll(&mut self, reach: Reach, target: Option<&Locator>) -> Tried<()> {
        let reach = Value::from(format!("{reach:?}"));
        let Some(target) = target else {
            return self.persist(|hand| {
                hand.tab.snapshot(&Wants::of([]))?;
                hand.tab.run_here("scroll", json!([null, reach]))
            });
        };
        let values = [reach];
        self.with(target, |hand, tree, id| {
            hand.tab.run_on::<()>(tree, id, "scroll", &values)
        })
        .map(drop)
    }
}

fn between(start: Place, end: Place, share: f64) -> Place {
    let part = |from: f64, to: f64| from + (to - from) * share;
    (part(start.0, end.0), part(start.1, end.1))
}

fn looks_clickable(tree: &Tree, id: Id) -> bool {
    tree[tree.control_of(id)].is_interactive() || tree[id].pointer
}

/// Words that only occur in a sentence are not what a step means by their name.
fn require_clickable(tree: &Tree, id: Id, target: &Locator) -> Tried<()> {
    if let (Key::Name(name), None) = (&target.key, target.kind)
        && !looks_clickable(tree, id)
        && tree[id].names.is_empty()
        && !tree.pieces(id).iter().any(|own| plain(own) == plain(name))
    {
        return obstacle(tree.explain(&Miss::Nothing(target), target));
    }
    Ok(())
}
