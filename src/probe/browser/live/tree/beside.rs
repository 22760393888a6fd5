//! What lies next to an element.

use super::{Id, Origin, Tree};

/// What is next to something does not lie outside the one of these that holds it.
const ENTRIES: [&str; 5] = ["row", "listitem", "article", "dialog", "alertdialog"];

impl Tree {
    /// Those of `found` that share the smallest part of the page with `anchor`. Unless `is_loose`,
    /// one must also share its row or its line, or follow it with no words between.
    pub fn beside(&self, anchor: Id, mut found: Vec<Id>, is_loose: bool) -> Vec<Id> {
        let control = self.control_of(anchor);
        if control != anchor && found.contains(&control) {
            return vec![control];
        }
        found.retain(|id| !self.holds(*id, anchor));
        let entry = self.entry(anchor);
        let is_in_a_row = entry.is_some_and(|id| ["row", "listitem"].contains(&&*self[id].role));
        let mut hidden = Vec::new();
        for outer in self.lineage(anchor) {
            let mut near = found.clone();
            near.retain(|id| {
                self.holds(outer, *id)
                    && self.entry(*id) == entry
                    && !self.is_in_a_twin(*id, anchor, outer)
                    && (is_loose || is_in_a_row || self.is_close(*id, anchor, outer))
            });
            if near.iter().any(|id| self[*id].visible) {
                return near;
            }
            if hidden.is_empty() {
                hidden = near;
            }
        }
        hidden
    }

    fn entry(&self, id: Id) -> Option<Id> {
        self.lineage(id)
            .find(|id| ENTRIES.contains(&self[*id].role.as_str()))
    }

    /// The child of `outer` that holds a node.
    fn branch(&self, id: Id, outer: Id) -> Option<Id> {
        self.lineage(id).find(|id| self[*id].parent == Some(outer))
    }

    /// Words that are on no control.
    pub(super) fn is_prose(&self, id: Id) -> bool {
        let node = &self[id];
        node.is_text()
            && node.visible
            && node.origin == Origin::Markup
            && node.text.contains(char::is_alphanumeric)
            && !self.lineage(id).any(|id| self[id].is_interactive())
    }

    /// Whether it lies in another card or line like the anchor's, which has words of its own.
    fn is_in_a_twin(&self, id: Id, anchor: Id, outer: Id) -> bool {
        let Some(shared) = self.lineage(id).find(|own| self.holds(*own, anchor)) else {
            return false;
        };
        let (Some(own), Some(other)) = (self.branch(id, shared), self.branch(anchor, shared))
        else {
            return false;
        };
        let is_cell = self[outer].role == "row" || self[shared].role == "row";
        !is_cell
            && own != id
            && (&self[own].tag, &self[own].class) == (&self[other].tag, &self[other].class)
            && self
                .descendants(own)
                .into_iter()
                .any(|id| self.is_prose(id))
    }

    fn is_close(&self, id: Id, anchor: Id, outer: Id) -> bool {
        let shown = self[id].handle.unwrap_or(id);
        let anchor_line = self[anchor].text_line.or(self[anchor].line);
        if let (Some((top, bottom)), Some((upper, lower))) = (self[shown].line, anchor_line)
            && top < lower - 1.0
            && upper < bottom - 1.0
        {
            return true;
        }
        let Some(branch) = self.branch(id, outer) else {
            return false;
        };
        let all = self.descendants(outer);
        let after = all.iter().skip_while(|own| **own != anchor);
        let mut between = after.filter(|own| !self.holds(anchor, **own));
        between.find(|own| **own == id || self.is_prose(**own)) == Some(&id)
            && !self
                .descendants(branch)
                .into_iter()
                .any(|id| self.is_prose(id))
    }
}
