//! The pictures and frames that have yet to load, and that a step or a claim depends on.

use super::find::Purpose;
use super::{Id, Node, Tree};
use crate::plan::model::locator::Locator;
use crate::plan::model::reason::Guess;

impl Tree {
    pub fn pending_for(&self, locator: &Locator, purpose: Purpose) -> Vec<Id> {
        self.unloaded(locator, purpose, |node| node.is_pending)
    }

    pub fn deferred_frames(&self, locator: &Locator, purpose: Purpose) -> Vec<Id> {
        self.unloaded(locator, purpose, |node| {
            node.is_deferred && node.tag == "iframe"
        })
    }

    /// Whether a person who scrolls on would come to a frame that a script has yet to load.
    pub fn has_deferred_frame(&self) -> bool {
        let mut nodes = self.nodes.iter();
        nodes.any(|node| node.is_deferred && node.tag == "iframe" && node.visible)
    }

    /// Why it is open whether an element counts as showing.
    pub fn unsure(&self, id: Id) -> Option<Guess> {
        if self[id].has_failed {
            Some(Guess::FailedFrame)
        } else if self.is_deferred(id) {
            Some(Guess::Deferred)
        } else {
            None
        }
    }

    fn is_deferred(&self, id: Id) -> bool {
        let is_only_a_wrapper = self[id].tag == "picture" || !self.shows(id);
        self[id].is_deferred
            || is_only_a_wrapper && self.descendants(id).iter().any(|id| self[*id].is_deferred)
    }

    /// Those that a locator may mean, or that may give a size to something that it means.
    fn unloaded(&self, locator: &Locator, purpose: Purpose, is_one: fn(&Node) -> bool) -> Vec<Id> {
        let mut pending = Vec::new();
        if !self.nodes.iter().any(is_one) {
            return pending;
        }
        for part in locator.parts() {
            // What has not loaded has no place yet among the others.
            let anywhere = Locator {
                order: None,
                beside: None,
                ..part.clone()
            };
            for id in self.find(&anywhere, purpose).unwrap_or_default() {
                pending.push(id);
                if !self.shows(id) {
                    pending.extend(self.descendants(id));
                }
            }
        }
        pending.retain(|id| is_one(&self[*id]));
        pending
    }

    /// The frames in the one element that a locator means, or else in the whole page.
    pub fn pending_frames(&self, holder: Option<&Locator>) -> Vec<Id> {
        let scope = holder.and_then(|own| self.one(own, Purpose::Claim, Self::ROOT).ok());
        let mut frames = self.descendants(scope.unwrap_or(Self::ROOT));
        frames.retain(|id| self[*id].is_pending && self[*id].tag == "iframe");
        frames
    }
}
