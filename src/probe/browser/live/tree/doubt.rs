//! Why the elements that a locator finds may not be all that a person would count.

use super::find::{Purpose, plain, selector};
use super::table::TABLES;
use super::{Id, Tree, View};
use crate::plan::model::enumeration;
use crate::plan::model::locator::{Key, Kind, Locator};
use crate::plan::model::page::{ElementFact, Listing};

impl Tree {
    pub fn doubt(&self, locator: &Locator, fact: &ElementFact) -> Option<String> {
        let is_of_the_whole = fact.is_denial()
            || match fact {
                ElementFact::Lists(kind, Listing::Members { is_whole, .. }) => {
                    *is_whole && *kind != Kind::ColumnHeader
                }
                ElementFact::Count { .. } => locator.kind != Some(Kind::Column),
                fact => matches!(fact, ElementFact::Lists(..)),
            };
        if is_of_the_whole && self.is_in_a_window_of_rows(locator) {
            return Some("the table has only some of its rows in the DOM".into());
        }
        if !fact.is_absence() {
            return None;
        }
        self.lookalike(locator)
            .or_else(|| self.listed_name(locator))
            .or_else(|| self.hidden_holder(locator, fact))
    }

    /// Whether it is about a table that says that it has more rows than it draws.
    fn is_in_a_window_of_rows(&self, locator: &Locator) -> bool {
        let mut partial: Vec<Id> = (0..self.nodes.len())
            .filter(|id| self[*id].row_count != 0)
            .collect();
        partial.retain(|table| {
            let rows = self.descendants(*table).into_iter();
            let drawn = rows.filter(|id| self[*id].role == "row").count();
            usize::try_from(self[*table].row_count)
                .ok()
                .is_none_or(|count| count > drawn)
        });
        let holder = locator.within.as_deref().unwrap_or(locator);
        match (holder.kind, self.one(holder, Purpose::Claim, Self::ROOT)) {
            (Some(Kind::Table), Ok(table)) => partial.contains(&table),
            (Some(Kind::Column), Ok(id)) => self
                .around(id, &TABLES)
                .is_some_and(|own| partial.contains(&own)),
            (Some(Kind::Row), _) => locator.within.is_none() && !partial.is_empty(),
            _ => false,
        }
    }

    /// A list that is hidden with its items is not empty.
    fn hidden_holder(&self, locator: &Locator, fact: &ElementFact) -> Option<String> {
        let outer = locator.within.as_deref()?;
        let holder = self.one(outer, Purpose::Claim, Self::ROOT).ok()?;
        let is_count = matches!(fact, ElementFact::Count { .. }) && locator.key == Key::None;
        let has_members = self.descendants(holder).into_iter().any(|id| {
            locator.kind.is_some_and(|kind| self.is_of(id, kind))
                && (self[id].role != "row" || self.is_data_row(id))
                && !self.text(id, View::Markup).is_empty()
        });
        (is_count && !self[holder].visible && has_members).then(|| format!("{outer} is hidden"))
    }

    /// What is shown that a denial of some element may be about all the same.
    fn lookalike(&self, locator: &Locator) -> Option<String> {
        let noun = locator.kind.filter(|_| locator.order.is_none())?.noun();
        let id = *self.find(locator, Purpose::Lookalike).ok()?.first()?;
        Some(format!(
            "{} is shown, and may be meant though it is no {noun}",
            self.call(id)
        ))
    }

    /// What is shown under one of the names that "Edit/Delete" may list.
    fn listed_name(&self, locator: &Locator) -> Option<String> {
        let (Key::Name(words) | Key::For(words) | Key::Containing(words)) = &locator.key else {
            return None;
        };
        for name in enumeration::members(words) {
            let key = match locator.key {
                Key::Name(_) => Key::Name(name.into()),
                _ => Key::Containing(name.into()),
            };
            let one = Locator {
                key,
                ..locator.clone()
            };
            let found = self.find(&one, Purpose::Denial).unwrap_or_default();
            if let Some(id) = found.into_iter().find(|id| self.shows(*id)) {
                let shown = self.call(id);
                return Some(format!("{shown} is shown, and {words:?} may be a list"));
            }
        }
        None
    }

    pub(super) fn lookalikes(&self, scope: Id, key: &Key, kind: Kind) -> Vec<Id> {
        let mut found = match key {
            Key::None => self.descendants(scope),
            Key::Css(_) | Key::TestId(_) => self.matching(scope, key, None, Purpose::Claim),
            Key::Name(words) | Key::For(words) | Key::Containing(words) => {
                let mut showing = self.showing(scope, words, Purpose::Denial);
                for id in &mut showing {
                    *id = self.control_of(*id);
                }
                showing.retain(|id| {
                    let mut names = self.names(*id).into_iter().chain([self.label(*id)]);
                    names.any(|own| plain(&own) == plain(words))
                });
                showing
            }
        };
        found.retain(|id| {
            self.shows(*id)
                && (selector(key).is_some() || self.looks_like(*id, kind, *key != Key::None))
        });
        found
    }

    /// Whether it is a part or the wrapper of something that says what it is.
    fn is_a_known_popup(&self, id: Id) -> bool {
        let mut near = self.lineage(id).chain(self.descendants(id));
        near.any(|id| self[id].visible && ["tooltip", "menu", "listbox"].contains(&&*self[id].role))
    }

    /// Whether a person could take it for one of a kind, whatever its role.
    fn looks_like(&self, id: Id, kind: Kind, is_named: bool) -> bool {
        let node = &self[id];
        let styles: &[&str] = match kind {
            Kind::Dialog => &["modal", "dialog", "popup"],
            Kind::Alert | Kind::Notification | Kind::Status => {
                &["alert", "error", "toast", "snackbar", "notification"]
            }
            Kind::Tooltip => &["tooltip"],
            Kind::Menu => &["menu"],
            Kind::Sidebar => &["sidebar"],
            Kind::ProgressBar => &["spinner", "loader"],
            _ => &[],
        };
        let is_passive = !self[self.control_of(id)].is_interactive();
        match kind {
            Kind::Button | Kind::Link | Kind::Tab | Kind::MenuItem | Kind::Option if is_named => {
                ["button", "link", "menuitem"].contains(&&*node.role) || node.pointer && is_passive
            }
            Kind::Checkbox
            | Kind::Switch
            | Kind::Radio
            | Kind::Dropdown
            | Kind::TextField
            | Kind::TextArea
            | Kind::SearchBox
            | Kind::Slider => is_named && self.is_of(id, Kind::Field),
            Kind::ListItem if !is_named => {
                node.parent.is_some_and(|list| self[list].role == "list") && node.is_interactive()
            }
            // Where there is a real table, that is the one meant.
            Kind::Row if self.nodes.iter().any(|own| own.role == "row") => false,
            _ if is_named => {
                is_passive
                    && self.stands_alone(id)
                    && (kind.holds_things() || kind == Kind::Heading)
            }
            _ => {
                styles.contains(&node.styled_as.as_str())
                    && is_passive
                    && !self.is_a_known_popup(id)
                    && (kind == Kind::ProgressBar || !self.label(id).is_empty())
            }
        }
    }
}
