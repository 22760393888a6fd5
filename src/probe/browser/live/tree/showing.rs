//! What quoted words mean where no noun says what they are on.

use super::find::{Purpose, folded, has_words, plain, prefer};
use super::{Id, Tree, View};
use crate::plan::model::locator::Kind;
use crate::spec::text::one_line;

impl Tree {
    /// What shows some words, or is a control or picture of that name.
    pub(super) fn showing(&self, scope: Id, words: &str, purpose: Purpose) -> Vec<Id> {
        let is_dropdown = self.is_of(scope, Kind::Dropdown);
        let scope = self[scope].list.unwrap_or(scope);
        let mut named = self.called(scope, words, purpose);
        if is_dropdown && !named.is_empty() {
            return named;
        }
        let is_ready = |id: &Id| self[*id].visible && self[*id].is_interactive();
        if purpose == Purpose::Step && named.iter().any(is_ready) {
            named.retain(is_ready);
            return named;
        }
        let mut found = self.holders(scope, &one_line(words), purpose);
        // The words of a button or of a field's label stand for that control.
        named.retain(|id| {
            let stands_for_it = |own: &Id| self.holds(*id, *own) || self.control_of(*own) == *id;
            !found.iter().any(stands_for_it)
        });
        found.extend(named);
        found
    }

    /// The controls and pictures of a name.
    fn called(&self, scope: Id, name: &str, purpose: Purpose) -> Vec<Id> {
        let has_name = |id: Id| self.names(id).iter().any(|own| purpose.fits(own, name));
        let mut named = self.descendants(scope);
        named.retain(|id| {
            if self[*id].is_interactive() {
                return has_name(*id);
            }
            // A picture in a link of the same name is that link.
            let control = || Some(self.control_of(*id)).filter(|control| control != id);
            self.is_of(*id, Kind::Image) && has_name(*id) && !control().is_some_and(has_name)
        });
        self.keep_innermost(&mut named);
        named
    }

    /// The elements that show some words or, if none does, those that hide them.
    fn holders(&self, scope: Id, words: &str, purpose: Purpose) -> Vec<Id> {
        let mut found = Vec::new();
        if purpose == Purpose::Denial {
            let texts = |id| vec![folded(&self.text(id, View::Readable))];
            self.gather(scope, &plain(words), &texts, &mut found);
        }
        if found.is_empty() {
            self.gather(scope, words, &|id| self.readings(id), &mut found);
        }
        if found.is_empty() {
            let texts = |id| vec![self.text(id, View::Markup)];
            self.gather(scope, words, &texts, &mut found);
            // It may show, and its words may not.
            found.retain(|id| !self[*id].visible);
        }
        if purpose != Purpose::Denial {
            prefer(&mut found, |id| {
                self.pieces(id).iter().any(|own| purpose.fits(own, words))
            });
        }
        found
    }

    /// Adds the innermost elements that have some words in one of their texts.
    fn gather(&self, id: Id, words: &str, texts: &dyn Fn(Id) -> Vec<String>, found: &mut Vec<Id>) {
        let own = texts(id);
        // In the text of a parent, they may run into those of the next element.
        if self[id].is_text() || !own.iter().any(|text| text.contains(words)) {
            return;
        }
        let before = found.len();
        for child in &self[id].children {
            self.gather(*child, words, texts, found);
        }
        if found.len() == before && own.iter().any(|text| has_words(text, words)) {
            found.push(id);
        }
    }
}
