//! From a locator to the elements that it means.

use super::{Id, Tree, View};
use crate::plan::model::boundary;
use crate::plan::model::locator::{Key, Kind, Locator};
use crate::spec::text::{one_line, straighten};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Claim,
    /// What must be absent is matched in any letter case, and by part of its name.
    Denial,
    Step,
    /// What has the name, and looks like the kind without having its role.
    Lookalike,
}

/// Why there is not just one element.
pub enum Miss<'a> {
    Nothing(&'a Locator),
    Hidden(&'a Locator),
    Several(&'a Locator, Vec<Id>),
    /// A dropdown that has no options in the DOM while it is closed.
    Closed(&'a Locator),
}

/// The selector that stands for a key.
pub fn selector(key: &Key) -> Option<String> {
    match key {
        Key::Css(css) => Some(css.clone()),
        Key::TestId(id) => {
            let id = id.replace('\\', r"\\").replace('"', "\\\"");
            Some(format!(r#"[data-testid="{id}"], [data-test-id="{id}"]"#))
        }
        _ => None,
    }
}

/// Words as anybody would type them: with straight quotes and no unseen marks.
pub fn as_typed(text: &str) -> String {
    one_line(&straighten(text).replace(['\u{ad}', '\u{200b}'], ""))
}

pub fn folded(text: &str) -> String {
    as_typed(text).to_lowercase()
}

/// A name without its letter case, its icons, or the colon and star of a label.
pub fn plain(name: &str) -> String {
    let is_icon = |c: char| !c.is_ascii() && !c.is_alphanumeric() || c.is_whitespace();
    let bare = name
        .trim_start_matches(is_icon)
        .trim_end_matches(|c| is_icon(c) || c == ':' || c == '*');
    folded(if bare.is_empty() { name } else { bare })
}

pub fn has_words(text: &str, words: &str) -> bool {
    boundary::place(text, words).is_some()
}

impl Purpose {
    pub(super) fn fits(self, own: &str, wanted: &str) -> bool {
        let whole = folded(own);
        if self == Self::Denial {
            return has_words(&whole, &plain(wanted));
        }
        // An icon that is asked for has to be there: "←" and "→" may be all that differs.
        let asked = folded(wanted);
        plain(own) == plain(wanted) && whole.contains(asked.trim_end_matches([':', '*', ' ']))
    }
}

/// Keeps those that are wanted, if there are any.
pub(super) fn prefer(ids: &mut Vec<Id>, is_wanted: impl Fn(Id) -> bool) {
    if ids.iter().any(|id| is_wanted(*id)) {
        ids.retain(|id| is_wanted(*id));
    }
}

impl Tree {
    /// All matches, hidden ones too. It fails if what places them is not just one element.
    pub fn find<'a>(&self, locator: &'a Locator, purpose: Purpose) -> Result<Vec<Id>, Miss<'a>> {
        let scope = match &locator.within {
            Some(outer) => self.one(outer, Purpose::Claim, Self::ROOT)?,
            None => Self::ROOT,
        };
        if let Some(outer) = &locator.within
            && (self[scope].role == "combobox" || self[scope].popup)
            && self[scope].tag != "select"
            && self[scope].list.is_none()
        {
            return Err(Miss::Closed(outer));
        }
        self.find_in(scope, locator, purpose)
    }

    fn find_in<'a>(
        &self,
        scope: Id,
        locator: &'a Locator,
        purpose: Purpose,
    ) -> Result<Vec<Id>, Miss<'a>> {
        // A near namesake would shift the count.
        let purpose = match purpose {
            Purpose::Denial if locator.order.is_some() => Purpose::Claim,
            other => other,
        };
        let mut found = match (&locator.key, locator.kind) {
            (key, Some(kind)) if purpose == Purpose::Lookalike => self.lookalikes(scope, key, kind),
            (Key::Name(words), None) => self.showing(scope, words, purpose),
            (key, kind) => self.matching(scope, key, kind, purpose),
        };
        if let Some((state, wanted)) = locator.state {
            found.retain(|id| self[*id].states.get(&state) == Some(&wanted));
        }
        if let Some(anchor) = &locator.beside {
            let anchor = self.one(anchor, Purpose::Claim, scope)?;
            found = self.beside(
                anchor,
                found,
                matches!(purpose, Purpose::Denial | Purpose::Lookalike),
            );
        }
        if purpose == Purpose::Step {
            prefer(&mut found, |id| {
                self.shows(id) && !self.is_behind_a_dialog(id)
            });
        }
        let Some(order) = locator.order else {
            return Ok(found);
        };
        found.retain(|id| self.shows(*id));
        let index = usize::try_from(order).ok().or(found.len().checked_sub(1));
        Ok(Vec::from_iter(index.and_then(|at| found.get(at).copied())))
    }

    /// The one match, which is hidden only if all are. `outer` is where to look by default.
    pub fn one<'a>(
        &self,
        locator: &'a Locator,
        purpose: Purpose,
        outer: Id,
    ) -> Result<Id, Miss<'a>> {
        let mut found = match locator.within {
            Some(_) => self.find(locator, purpose)?,
            None => self.find_in(outer, locator, purpose)?,
        };
        prefer(&mut found, |id| self.shows(id));
        match found[..] {
            [] => Err(Miss::Nothing(locator)),
            [only] => Ok(only),
            [first, ..] if !self.shows(first) => Err(Miss::Hidden(locator)),
            _ => Err(Miss::Several(locator, found)),
        }
    }

    pub(super) fn matching(
        &self,
        scope: Id,
        key: &Key,
        kind: Option<Kind>,
        purpose: Purpose,
    ) -> Vec<Id> {
        let mut found = match kind {
            Some(Kind::Page) => return vec![Self::ROOT],
            Some(Kind::Column) => return self.columns(scope, key, purpose),
            Some(kind @ (Kind::Option | Kind::Row)) if *key == Key::None => {
                let mut members = self.members(scope, kind);
                members.retain(|id| !self[*id].prompt);
                return members;
            }
            _ => self.descendants(self[scope].list.unwrap_or(scope)),
        };
        let selector = selector(key);
        found.retain(|id| {
            let node = &self[*id];
            // A custom element is of the kind of the control that it is made of.
            let is_of = |kind| {
                self.is_of(*id, kind)
                    || node.host && selector.is_some() && self.is_of(self.control_of(*id), kind)
            };
            !node.is_text()
                && selector.as_ref().is_none_or(|own| node.marks.contains(own))
                && kind.is_none_or(is_of)
                && (selector.is_some() || self.has_key(*id, key, kind, purpose))
        });
        match (kind, key) {
            // One that is closed is not there, and holds nothing.
            (Some(Kind::Dialog), _) if selector.is_none() => found.retain(|id| self[*id].visible),
            (Some(Kind::Section), Key::Name(_)) if found.is_empty() => {
                let headings = self.matching(scope, key, Some(Kind::Heading), purpose);
                found.extend(headings.into_iter().filter_map(|id| self.section_under(id)));
            }
            (Some(Kind::Cell), Key::Name(_)) if found.is_empty() && self[scope].role == "row" => {
                return self.columns(scope, key, purpose);
            }
            (Some(Kind::Row), _) if selector.is_none() => {
                found.retain(|id| !self.is_heading_row(*id))
            }
            (_, Key::None) => found.retain(|id| self.is_member(*id, scope)),
            _ => {}
        }
        if selector.is_none() && *key != Key::None {
            self.keep_innermost(&mut found);
        }
        found
    }

    pub(super) fn keep_innermost(&self, found: &mut Vec<Id>) {
        let mut outer = std::collections::HashSet::new();
        for id in found.iter().filter(|id| self[**id].visible) {
            outer.extend(self.lineage(*id).skip(1));
        }
        found.retain(|id| !outer.contains(id));
    }

    /// In a row, a column is the cell that they share.
    fn columns(&self, scope: Id, key: &Key, purpose: Purpose) -> Vec<Id> {
        let is_row = self[scope].role == "row";
        let table = self.around(scope, &super::table::TABLES).filter(|_| is_row);
        let mut columns = self.columns_in(table.unwrap_or(scope));
        columns.retain(|id| self.has_key(*id, key, None, purpose));
        if !is_row {
            return columns;
        }
        let cells = columns.iter().flat_map(|id| &self[*id].children);
        cells.copied().filter(|id| self.holds(scope, *id)).collect()
    }

    fn has_key(&self, id: Id, key: &Key, kind: Option<Kind>, purpose: Purpose) -> bool {
        let contains = |words: &str| {
            let mut readings = self.readings(id);
            readings.push(self.label(id));
            readings.extend_from_slice(&self[id].names);
            readings
                .iter()
                .any(|text| has_words(text, &one_line(words)))
                || purpose == Purpose::Denial && purpose.fits(&self.text(id, View::Readable), words)
        };
        let has_piece = |words: &str| match purpose {
            Purpose::Denial => contains(words),
            _ => self.pieces(id).iter().any(|own| purpose.fits(own, words)),
        };
        match key {
            Key::Name(name) if self.names(id).iter().any(|own| purpose.fits(own, name)) => true,
            Key::Name(name) => match kind {
                Some(Kind::Row | Kind::ListItem | Kind::Cell | Kind::Dialog) => has_piece(name),
                Some(Kind::Section) => self[id].styled_as == "card" && has_piece(name),
                Some(Kind::Alert | Kind::Status | Kind::Notification) => contains(name),
                _ => false,
            },
            Key::For(words) => has_piece(words),
            Key::Containing(words) => contains(words),
            Key::None | Key::Css(_) | Key::TestId(_) => true,
        }
    }
}
