//! Steps with the mouse: clicks, choices, drags, uploads and scrolling.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Hand, Place, found, moved, obstacle, pressed};
use crate::plan::model::locator::{Key, Kind, Locator};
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

/// What a dropdown needs before an option can be clicked.
#[derive(PartialEq)]
enum Opening {
    /// It is the browser's own, and the option is chosen.
    Done,
    Nothing,
    Click,
    Typing,
}

impl Hand<'_> {
    pub fn point(&mut self, gesture: Gesture, target: &Locator) -> Tried<()> {
        let mut may_be_early = gesture == Gesture::Click && target.is_text();
        loop {
            let (tree, (id, place)) = self.with(target, |hand, tree, id| {
                if gesture != Gesture::Hover {
                    hand.require_enabled(tree, id)?;
                    require_clickable(tree, id, target)?;
                }
                let is_toggle = tree[id].tag == "input" && tree[id].role != "textbox";
                Ok((id, hand.steady_place(tree, id, is_toggle)?))
            })?;
            // A heading may be there before the button of the same name is.
            if std::mem::take(&mut may_be_early) && !looks_clickable(&tree, id) {
                let limit = Duration::from_millis(self.probe.limits.browser_timeout);
                self.tab.settle(self.patience(), limit)?;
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
                let can_be_mixed = state == State::Checked && tree.is_of(id, Kind::Checkbox);
                match states.get(&state) {
                    None if !can_be_mixed => return obstacle(format!("it cannot be {state}")),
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
        // The locator may mean another element by now, so this one is asked.
        self.persist(|hand| match hand.tab.states(&tree, id) {
            Ok(states) if states.get(&state) == Some(&wanted) => Ok(()),
            Ok(_) => obstacle("the click did not change it"),
            // It has made way for another.
            Err(Trouble::Obstacle(_) | Trouble::Refused(_)) => Ok(()),
            Err(trouble) => Err(trouble),
        })
    }

    pub fn select(&mut self, dropdown: &Locator, option: &str) -> Tried<()> {
        let (_, opening) = self.with(dropdown, |hand, tree, id| {
            let id = tree.control_of(id);
            if !tree.is_of(id, Kind::Dropdown) {
                return obstacle("it is no dropdown");
            }
            hand.require_enabled(tree, id)?;
            hand.place(tree, id, true)?;
            if tree[id].tag == "select" {
                hand.has_acted = true;
                hand.tab
                    .run_on::<()>(tree, id, "select", &[option.into()])?;
                return Ok(Opening::Done);
            }
            let states = hand.tab.states(tree, id)?;
            let is_open = states.get(&State::Expanded) == Some(&true);
            Ok(
                if tree[id].tag == "input" && states.get(&State::ReadOnly) != Some(&true) {
                    Opening::Typing
                } else if is_open || tree[id].role == "listbox" {
                    Opening::Nothing
                } else {
                    Opening::Click
                },
            )
        })?;
        match opening {
            Opening::Done => return Ok(()),
            Opening::Nothing => {}
            Opening::Click => self.point(Gesture::Click, dropdown)?,
            Opening::Typing => self.fill(dropdown, option)?,
        }
        self.choose(dropdown, option)
    }

    /// Clicks an option of a dropdown that is open.
    fn choose(&mut self, dropdown: &Locator, option: &str) -> Tried<()> {
        let wants = Wants::of([dropdown]);
        loop {
            let (tree, id, place) = self.persist(|hand| {
                let tree = hand.tab.snapshot(&wants)?;
                let id = offered(&tree, dropdown, option)?;
                hand.require_enabled(&tree, id)?;
                let place = hand.steady_place(&tree, id, false)?;
                Ok((tree, id, place))
            })?;
            if self.gesture(Gesture::Click, &tree, id, place)? {
                return Ok(());
            }
        }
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
            }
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

/// The option of that name in the dropdown's list or, where it names none, in any that is open.
fn offered(tree: &Tree, dropdown: &Locator, name: &str) -> Tried<Id> {
    let own = tree.one(dropdown, Purpose::Step, Tree::ROOT).ok();
    let own = own.map(|id| tree.control_of(id));
    let list = own.and_then(|id| {
        tree[id]
            .list
            .or(Some(id).filter(|_| tree[id].role == "listbox"))
    });
    let mut options = tree.descendants(list.unwrap_or(Tree::ROOT));
    options.retain(|id| {
        let is_option = tree.is_of(*id, Kind::Option) || tree.is_of(*id, Kind::MenuItem);
        is_option && tree[*id].visible && tree[*id].tag != "option"
    });
    let mut named = options.clone();
    named.retain(|id| tree.names(*id).iter().any(|own| plain(own) == plain(name)));
    match named[..] {
        [only] => Ok(only),
        [] if options.is_empty() => obstacle("it shows no options"),
        [] => obstacle(format!(
            "it has no such option, only {}",
            tree.calls(&options)
        )),
        _ => obstacle(format!(
            "{} options match: {}",
            named.len(),
            tree.list(&named)
        )),
    }
}
