//! Takes the tree of a page, frame by frame, and asks about its elements.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Tab, Tried, Trouble};
use crate::plan::model::locator::Locator;
use crate::plan::model::page::{Property, State};
use crate::probe::browser::live::tree::find::selector;
use crate::probe::browser::live::tree::{Document, Id, Tree};

const FRAMES: [&str; 4] = ["iframe", "frame", "object", "embed"];

/// What a snapshot has to find out, beyond what shows.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Wants {
    selectors: Vec<String>,
    roles: bool,
    places: bool,
    /// Whether the document's frame shows.
    is_shown: bool,
}

impl Wants {
    pub fn of<'a>(locators: impl IntoIterator<Item = &'a Locator>) -> Self {
        let parts: Vec<&Locator> = locators.into_iter().flat_map(Locator::parts).collect();
        Self {
            selectors: parts.iter().filter_map(|own| selector(&own.key)).collect(),
            roles: !parts.is_empty(),
            places: parts.iter().any(|part| part.beside.is_some()),
            is_shown: true,
        }
    }
}

#[derive(Default, Deserialize)]
pub struct Inspection {
    states: BTreeMap<State, bool>,
    pub reading: Option<String>,
    pub html: String,
}

impl Tab {
    pub fn snapshot(&mut self, wants: &Wants) -> Tried<Tree> {
        let mut tree = Tree::new();
        let document = Document {
            frame: self.target.clone(),
            owner: None,
        };
        if wants.roles {
            self.send("Accessibility.enable", json!({}));
        }
        self.add_document(&mut tree, document, wants)?;
        for alert in &self.journal().alerts {
            tree.add_message("alert", alert);
        }
        tree.finish();
        Ok(tree)
    }

    fn add_document(&mut self, tree: &mut Tree, document: Document, wants: &Wants) -> Tried<()> {
        if wants.roles {
            // This keeps the document's accessibility tree, which each role would else build anew.
            let root = json!({ "frameId": document.frame });
            self.call("Accessibility.getRootAXNode", root)?;
        }
        let nodes = self.run(&document.frame, "snapshot", json!([wants]))?;
        for id in tree.graft(document, nodes) {
            if !FRAMES.contains(&tree[id].tag.as_str()) {
                continue;
            }
            match self.add_frame(tree, id, wants) {
                Err(Trouble::Refused(_)) => tree.has_gap |= tree[id].visible,
                added => added?,
            }
        }
        Ok(())
    }

    fn add_frame(&mut self, tree: &mut Tree, owner: Id, wants: &Wants) -> Tried<()> {
        let element = json!({ "objectId": self.handle(tree, owner)? });
        let described = self.call("DOM.describeNode", element)?;
        let Some(frame) = described["node"]["frameId"].as_str() else {
            return Ok(());
        };
        // No script has been run in a frame that is still blank, and none has written to it.
        let address = &described["node"]["contentDocument"]["documentURL"];
        if *address == "about:blank" && self.own_world(frame).is_err() {
            return Ok(());
        }
        let document = Document {
            frame: frame.to_owned(),
            owner: Some(owner),
        };
        let wants = Wants {
            is_shown: tree[owner].visible,
            ..wants.clone()
        };
        self.add_document(tree, document, &wants)
    }

    /// What the protocol knows an element by.
    pub fn handle(&mut self, tree: &Tree, id: Id) -> Tried<Value> {
        let (frame, index) = source(tree, id)?;
        let mut element = self.evaluate(frame, &format!("mdaccept.elements[{index}]"))?;
        Ok(element["objectId"].take())
    }

    /// Calls a function of our own scripts on an element. `values` follow its index.
    pub fn run_on<T: DeserializeOwned>(
        &mut self,
        tree: &Tree,
        id: Id,
        name: &str,
        values: &[Value],
    ) -> Tried<T> {
        let (frame, index) = source(tree, id)?;
        self.run(frame, name, [&[index.into()], values].concat().into())
    }

    pub fn inspect(&mut self, tree: &Tree, id: Id, asked: Option<&Property>) -> Tried<Inspection> {
        if tree[id].source.is_none() {
            return Ok(Inspection {
                html: tree.label(id),
                ..Inspection::default()
            });
        }
        self.run_on(tree, id, "inspect", &[json!(asked)])
    }

    /// Those that apply to it, by the browser's accessibility tree.
    pub fn states(&mut self, tree: &Tree, id: Id) -> Tried<BTreeMap<State, bool>> {
        let mut states = self.inspect(tree, id, None)?.states;
        if tree[id].source.is_none() {
            return Ok(states);
        }
        let element = json!({ "objectId": self.handle(tree, id)?, "fetchRelatives": false });
        let partial = self.call("Accessibility.getPartialAXTree", element)?;
        let properties = partial["nodes"][0]["properties"].as_array();
        for property in properties.into_iter().flatten() {
            let value = &property["value"]["value"];
            let is_on = *value != false && *value != "false";
            let (state, holds) = match property["name"].as_str().unwrap_or_default() {
                "disabled" if is_on => (State::Enabled, false),
                "focused" if is_on => (State::Focused, true),
                "checked" => (State::Checked, is_on),
                "expanded" => (State::Expanded, is_on),
                "pressed" => (State::Pressed, is_on),
                "selected" => (State::Selected, is_on),
                "invalid" if is_on => (State::Invalid, true),
                "required" if is_on => (State::Required, true),
                "readonly" if is_on => (State::ReadOnly, true),
                _ => continue,
            };
            if *value == "mixed" {
                states.remove(&state);
            } else {
                states.insert(state, holds);
            }
        }
        Ok(states)
    }
}

fn source(tree: &Tree, id: Id) -> Tried<(&str, usize)> {
    let no_element = || Trouble::Obstacle("it is no element of the page".into());
    tree.source(id).ok_or_else(no_element)
}
