//! Takes the tree of a page, frame by frame, and asks about its elements.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::calm::Loaded;
use super::{Tab, Tried, Trouble};
use crate::plan::model::locator::{Kind, Locator};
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
    /// The kinds of element whose states tell them apart.
    #[serde(skip)]
    states_of: Vec<Kind>,
}

impl Wants {
    pub fn of<'a>(locators: impl IntoIterator<Item = &'a Locator>) -> Self {
        let parts: Vec<&Locator> = locators.into_iter().flat_map(Locator::parts).collect();
        Self {
            selectors: parts.iter().filter_map(|own| selector(&own.key)).collect(),
            roles: !parts.is_empty(),
            places: parts.iter().any(|part| part.beside.is_some()),
            is_shown: true,
            states_of: parts
                .iter()
                .filter_map(|part| part.state.and(part.kind))
                .collect(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    states: BTreeMap<State, bool>,
    pub reading: Option<String>,
    pub is_secret: bool,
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
        let journal = self.journal();
        for (index, text) in journal.alerts.iter().enumerate() {
            let alert = tree.add_message("alert", text);
            if index >= journal.answered_alerts {
                tree.nodes[alert].styled_as = "dialog".into();
            }
        }
        drop(journal);
        tree.finish();
        for id in 0..tree.nodes.len() {
            if wants.states_of.iter().any(|kind| tree.is_of(id, *kind)) {
                tree.nodes[id].states = self.states(&tree, id)?;
            }
        }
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
                Err(Trouble::Refused(_)) if tree[id].visible => tree.has_gap = true,
                Err(Trouble::Refused(_)) => {}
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
        let address = described["node"]["contentDocument"]["documentURL"].as_str();
        // The browser draws its own error page for a frame that it could not, or may not, load.
        if address.is_some_and(|address| address.starts_with("chrome-error:")) {
            tree.nodes[owner].has_failed = tree[owner].visible;
            return Ok(());
        }
        let is_blank = address == Some("about:blank");
        tree.nodes[owner].is_pending = is_blank && tree[owner].is_lazy && tree[owner].visible;
        // No script has been run in a frame that is still blank, and none has written to it.
        if is_blank && self.own_world(frame).is_err() {
            return Ok(());
        }
        let document = Document {
            frame: frame.to_owned(),
            owner: Some(owner),
        };
        let page: Loaded = self.run(frame, "page", json!([]))?;
        tree.has_broken_frame |= page.status >= 400 && tree[owner].visible;
        let wants = Wants {
            is_shown: tree[owner].visible,
            ..wants.clone()
        };
        self.add_document(tree, document, &wants)
    }

    /// Sees to it that pictures and frames are on their way, however far off they lie.
    pub fn load(&mut self, tree: &Tree, pending: &[Id]) -> Tried<()> {
        for &id in pending {
            if tree[id].is_lazy {
                self.run_on::<()>(tree, id, "load", &[])?;
            }
        }
        Ok(())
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
            states.insert(state, holds);
            if state == State::Checked {
                states.insert(State::Mixed, *value == "mixed");
            }
        }
        if states.get(&State::Mixed) == Some(&true) {
            states.remove(&State::Checked);
            states.remove(&State::Selected);
        }
        let is_typed_into = tree.is_of(id, Kind::TextField).then_some(&false);
        if let Some(is_read_only) = states.get(&State::ReadOnly).or(is_typed_into) {
            let is_editable = !is_read_only && states.get(&State::Enabled) == Some(&true);
            states.insert(State::Editable, is_editable);
        }
        Ok(states)
    }
}

fn source(tree: &Tree, id: Id) -> Tried<(&str, usize)> {
    let no_element = || Trouble::Obstacle("it is no element of the page".into());
    tree.source(id).ok_or_else(no_element)
}
