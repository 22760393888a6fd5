//! Words for a locator that does not mean one element: what it matches, or what comes nearest.

use super::find::{Miss, has_words, plain};
use super::{Id, Tree, View};
use crate::plan::model::locator::{Kind, Locator};

/// How many elements a message names.
const LISTED: usize = 5;
const NEAREST: usize = 3;
/// The least likeness of a name to one that is asked for without a kind.
const ALIKE: f64 = 0.5;

/// Whole words only, since half a secret would not be redacted.
fn opening(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    match words.split_at_checked(8) {
        Some((first, [_, ..])) => format!("{} …", first.join(" ")),
        _ => words.join(" "),
    }
}

impl Tree {
    /// `asked` is the whole locator, of which the miss may be about a part.
    pub fn explain(&self, miss: &Miss, asked: &Locator) -> String {
        let (Miss::Nothing(part)
        | Miss::Hidden(part)
        | Miss::Several(part, _)
        | Miss::Closed(part)) = miss;
        let what = if std::ptr::eq(*part, asked) {
            String::new()
        } else {
            format!(" {part}")
        };
        match miss {
            Miss::Nothing(_) => format!("no element matches{what}{}", self.nearest(part)),
            Miss::Hidden(_) if what.is_empty() => "it is not visible".into(),
            Miss::Hidden(_) => format!("{part} is not visible"),
            Miss::Closed(_) => format!("{part} tells no options; open it first"),
            Miss::Several(_, ids) => {
                format!("{} elements match{what}: {}", ids.len(), self.list(ids))
            }
        }
    }

    pub fn still_loading(&self, id: Id) -> String {
        format!("{} is still loading", self.call(id))
    }

    pub fn not_asked_for(&self, id: Id) -> String {
        format!("the page has not asked for {}", self.call(id))
    }

    /// Each with the words around it, which tell namesakes apart.
    pub fn list(&self, ids: &[Id]) -> String {
        let mut all = Vec::new();
        for id in ids.iter().take(LISTED) {
            let own = self.text(*id, View::Written);
            let entry = self.around(*id, &["row", "listitem"]).unwrap_or(*id);
            let mut around = self.lineage(entry).map(|id| self.text(id, View::Written));
            all.push(match around.find(|text| *text != own) {
                Some(text) => format!("{} in {:?}", self.call(*id), opening(&text)),
                None => self.call(*id),
            });
        }
        if ids.len() > LISTED {
            all.push("…".into());
        }
        all.join("; ")
    }

    pub fn calls(&self, ids: &[Id]) -> String {
        let names = ids.iter().take(4 * LISTED);
        let names: Vec<String> = names.map(|id| format!("{:?}", self.name(*id))).collect();
        names.join(", ")
    }

    fn name(&self, id: Id) -> String {
        let own = self.names(id).into_iter().next();
        own.unwrap_or_else(|| self.label(id))
    }

    /// As a step could name it.
    pub(super) fn call(&self, id: Id) -> String {
        let noun = match self[id].role.as_str() {
            "textbox" | "spinbutton" | "file" => "field",
            "combobox" | "listbox" => "dropdown",
            "searchbox" => "search box",
            "listitem" => "list item",
            "menuitem" => "menu item",
            "columnheader" => "column header",
            "status" => "status message",
            "" | "generic" | "paragraph" => "text",
            role => role,
        };
        match opening(&self.name(id)) {
            name if name.is_empty() && noun == "text" => format!("a <{}>", self[id].tag),
            name if name.is_empty() => format!("a nameless {noun}"),
            name => format!("the {name:?} {noun}"),
        }
    }

    /// The end of a message: the visible things with the likest names.
    fn nearest(&self, locator: &Locator) -> String {
        let Some(wanted) = locator.words() else {
            return String::new();
        };
        let wanted = plain(wanted);
        let mut ranked = Vec::new();
        for (id, node) in self.nodes.iter().enumerate() {
            let is_of_kind = locator.kind.is_some_and(|kind| self.is_of(id, kind));
            let is_words = node.is_text() && locator.kind.is_none() && self.control_of(id) == id;
            let is_named = node.is_interactive() || self.is_of(id, Kind::Heading);
            if !self.shows(id) || !(is_of_kind || is_named || is_words) {
                continue;
            }
            let name = plain(&opening(&self.name(id)));
            let mut likeness = strsim::normalized_levenshtein(&name, &wanted);
            if !name.is_empty() && (has_words(&name, &wanted) || has_words(&wanted, &name)) {
                likeness = likeness.max(0.75);
            }
            if is_of_kind || likeness >= ALIKE {
                ranked.push((likeness, id));
            }
        }
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let mut names: Vec<String> = Vec::new();
        for (_, id) in ranked {
            let name = self.call(id);
            if names.len() < NEAREST && !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() {
            return String::new();
        }
        format!("; nearest on the page: {}", names.join(", "))
    }
}
