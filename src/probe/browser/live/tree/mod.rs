//! A page at one moment, through its shadow roots and frames, as `snapshot.js` lists it.

mod beside;
mod doubt;
pub mod find;
mod kind;
mod miss;
mod pending;
mod showing;
mod table;

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::plan::model::page::State;
use crate::spec::text::one_line;

/// A place in a [`Tree`].
pub type Id = usize;

const INTERACTIVE: [&str; 18] = [
    "button",
    "checkbox",
    "combobox",
    "file",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
];

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    #[default]
    Markup,
    /// By a style sheet.
    Generated,
    /// A field's value or placeholder.
    Typed,
}

/// An element or, without a tag, a run of text.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub parent: Option<Id>,
    pub tag: String,
    pub role: String,
    /// The browser's name for it, then its placeholder and the like.
    pub names: Vec<String>,
    pub text: String,
    /// The text in the letter case that its style gives it, if that differs.
    pub drawn: Option<String>,
    /// What is drawn in place of a picture that has not loaded.
    pub alt: Option<String>,
    pub origin: Origin,
    pub visible: bool,
    /// Whether only its opacity hides it.
    pub faded: bool,
    /// Whether it has come to show since the last click or key.
    pub is_new: bool,
    /// Whether it is a picture or a frame that loads only once a person scrolls near it.
    pub is_lazy: bool,
    /// Whether it is a picture that has neither loaded nor failed, or a lazy frame that is blank.
    pub is_pending: bool,
    /// Whether it is a picture or a frame whose real address a script has yet to put in place.
    pub is_deferred: bool,
    /// Whether it is a frame that shows the browser's own error page.
    #[serde(skip)]
    pub has_failed: bool,
    pub block: bool,
    /// Whether it is inline, and drawn with room beside it.
    pub padded: bool,
    /// The selectors that match it.
    pub marks: Vec<String>,
    /// Whether it has a shadow root.
    pub host: bool,
    /// Whether the mouse turns into a hand over it.
    pub pointer: bool,
    pub modal: bool,
    /// Whether it is a button that opens a list or a menu.
    pub popup: bool,
    /// Whether it is the option that only asks for a choice.
    pub prompt: bool,
    pub level: u8,
    /// The columns and rows that a cell takes up.
    pub span: Option<(usize, usize)>,
    /// The top and bottom of its box, and of its own first text.
    pub line: Option<(f64, f64)>,
    pub text_line: Option<(f64, f64)>,
    pub class: String,
    /// The last word of a class or an ID such as `confirm-modal`.
    pub styled_as: String,
    /// The control that a label is for.
    pub control: Option<Id>,
    /// The list that a combobox opens.
    pub list: Option<Id>,
    /// What is clicked in its place.
    pub handle: Option<Id>,
    /// How many rows a table says that it has, or -1 if it does not know.
    pub row_count: i64,
    /// Only if a locator asks for one.
    #[serde(skip)]
    pub states: BTreeMap<State, bool>,
    #[serde(skip)]
    pub children: Vec<Id>,
    /// Its document and its index there. Absent for what is no part of the DOM.
    #[serde(skip)]
    pub source: Option<(usize, usize)>,
}

pub struct Document {
    pub frame: String,
    /// The element that holds it.
    pub owner: Option<Id>,
}

/// Which of an element's text to take.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// What is shown, as the markup has it.
    Written,
    /// The same with the letter case and the gaps of its style.
    Drawn,
    /// The same with generated content.
    Decorated,
    /// All that a person could read, with what fields hold.
    Readable,
    /// What is hidden too.
    Markup,
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub documents: Vec<Document>,
    /// Whether a frame that shows could not be looked into.
    pub has_gap: bool,
    /// Whether one has an error status.
    pub has_broken_frame: bool,
    /// The dialog that shuts out the rest.
    modal: Option<Id>,
}

impl std::ops::Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Node {
    pub fn is_interactive(&self) -> bool {
        INTERACTIVE.contains(&self.role.as_str())
    }

    pub fn is_text(&self) -> bool {
        self.tag.is_empty()
    }

    fn words(&self, view: View) -> &str {
        let is_taken = match (view, self.origin) {
            (View::Markup, origin) => origin == Origin::Markup,
            (View::Readable, _) | (_, Origin::Markup) | (View::Decorated, Origin::Generated) => {
                self.visible
            }
            _ => false,
        };
        match &self.drawn {
            _ if !is_taken => "",
            Some(drawn) if matches!(view, View::Drawn | View::Decorated) => drawn,
            _ => &self.text,
        }
    }
}

impl Tree {
    pub const ROOT: Id = 0;

    pub fn new() -> Self {
        let mut tree = Self::default();
        tree.add(None, "page");
        tree
    }

    /// Adds a visible element that the DOM does not have.
    pub fn add(&mut self, parent: Option<Id>, role: &str) -> Id {
        let id = self.nodes.len();
        self.nodes.push(Node {
            parent,
            tag: role.into(),
            role: role.into(),
            visible: true,
            block: true,
            ..Node::default()
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        id
    }

    /// Adds one of the browser's own dialogs.
    pub fn add_message(&mut self, role: &str, text: &str) -> Id {
        let dialog = self.add(Some(Self::ROOT), role);
        let words = self.add(Some(dialog), "");
        self.nodes[words].text = text.into();
        dialog
    }

    /// To be called once it has all its documents.
    pub fn finish(&mut self) {
        self.modal = self
            .nodes
            .iter()
            .rposition(|node| node.modal && node.visible);
        self.add_columns();
    }

    /// Adds the nodes of a document, and returns their places.
    pub fn graft(&mut self, document: Document, nodes: Vec<Node>) -> std::ops::Range<Id> {
        let first = self.nodes.len();
        for (index, mut node) in nodes.into_iter().enumerate() {
            let links = [
                &mut node.parent,
                &mut node.control,
                &mut node.list,
                &mut node.handle,
            ];
            for id in links.into_iter().flatten() {
                *id += first;
            }
            let parent = node.parent.or(document.owner).unwrap_or(Self::ROOT);
            node.parent = Some(parent);
            node.source = Some((self.documents.len(), index));
            self.nodes[parent].children.push(first + index);
            self.nodes.push(node);
        }
        self.documents.push(document);
        first..self.nodes.len()
    }

    /// The ID of its frame, and its index in that frame's snapshot.
    pub fn source(&self, id: Id) -> Option<(&str, usize)> {
        let (document, index) = self[id].source?;
        Some((&self.documents[document].frame, index))
    }

    /// The element that holds its document.
    pub fn frame_around(&self, id: Id) -> Option<Id> {
        self.documents[self[id].source?.0].owner
    }

    /// The node itself, then each that it lies in.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| self[*id].parent)
    }

    pub fn holds(&self, outer: Id, inner: Id) -> bool {
        self.lineage(inner).any(|id| id == outer)
    }

    /// All that lies in it, in the order of the page.
    pub fn descendants(&self, id: Id) -> Vec<Id> {
        let mut all = Vec::new();
        let mut left: Vec<Id> = self[id].children.iter().rev().copied().collect();
        while let Some(next) = left.pop() {
            all.push(next);
            left.extend(self[next].children.iter().rev());
        }
        all
    }

    pub fn text(&self, id: Id, view: View) -> String {
        let mut text = String::new();
        self.write(id, view, &mut text);
        one_line(&text)
    }

    fn write(&self, id: Id, view: View, text: &mut String) {
        let node = &self[id];
        // What is not drawn takes no room between the words around it.
        let is_apart = node.block && (node.visible || node.tag == "br" || view == View::Markup);
        let is_padded = node.padded && matches!(view, View::Drawn | View::Decorated);
        if is_apart || is_padded && text.ends_with(char::is_alphanumeric) {
            text.push(' ');
        }
        text.push_str(node.words(view));
        for child in &node.children {
            self.write(*child, view, text);
        }
        if is_apart || is_padded {
            text.push(' ');
        }
    }

    /// The words by which a person knows it: those that it shows, or else those that it would.
    pub fn label(&self, id: Id) -> String {
        let shown = self.text(id, View::Written);
        if shown.is_empty() && (!self[id].visible || self[id].tag == "option") {
            return self.text(id, View::Markup);
        }
        shown
    }

    /// The ways to read its text, the plainest first.
    pub fn readings(&self, id: Id) -> Vec<String> {
        let views = [View::Written, View::Drawn, View::Decorated];
        let mut readings = views.map(|view| self.text(id, view)).to_vec();
        readings.dedup();
        readings
    }

    /// The control that a step or a claim about this element means: the button that a text is in,
    /// the field of a label, or the one control in a custom element or a heading.
    pub fn control_of(&self, id: Id) -> Id {
        let node = &self[id];
        if node.is_interactive() {
            return id;
        }
        let mut inner = Vec::new();
        if node.host || node.tag == "details" || ["columnheader", "heading"].contains(&&*node.role)
        {
            inner = self.descendants(id);
            inner.retain(|id| self[*id].is_interactive() && self[*id].visible);
        }
        match inner[..] {
            [only] => return only,
            [first, ..] if self[first].tag == "summary" || self[first].role == "combobox" => {
                return first;
            }
            _ => {}
        }
        for outer in self.lineage(id) {
            if self[outer].is_interactive() {
                return outer;
            }
            if let Some(control) = self[outer].control {
                return control;
            }
        }
        id
    }

    pub fn is_behind_a_dialog(&self, id: Id) -> bool {
        self.modal.is_some_and(|modal| !self.holds(modal, id))
    }
}
