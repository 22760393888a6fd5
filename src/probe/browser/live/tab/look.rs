//! What a page shows, as far as some claims ask.

use serde_json::json;

use super::snapshot::Wants;
use super::{Tab, Tried};
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::locator::{Kind, Locator};
use crate::plan::model::page::{ElementFact, Property, State};
use crate::plan::model::value::Test;
use crate::probe::browser::live::tree::find::{Miss, Purpose, as_typed, plain};
use crate::probe::browser::live::tree::{Id, Tree, View};
use crate::probe::{Element, Matches, Member, PageView, Readings};

fn element_claim(claim: &Claim) -> Option<(&Locator, &ElementFact)> {
    match &claim.assertion {
        Assertion::Element(locator, fact) => Some((locator, fact)),
        _ => None,
    }
}

/// Whether claims only say what a dialog shows, which the browser's own can answer too.
pub fn are_about_a_dialog(claims: &[Claim]) -> bool {
    claims.iter().filter(|claim| !claim.implied).all(|claim| {
        element_claim(claim).is_some_and(|(locator, fact)| {
            let mut parts = locator.parts().into_iter();
            !fact.is_denial() && parts.any(|part| part.kind == Some(Kind::Dialog))
        })
    })
}

fn purpose_of(fact: &ElementFact) -> Purpose {
    if fact.is_absence() {
        Purpose::Denial
    } else {
        Purpose::Claim
    }
}

/// The frames that have yet to load, if one thing more could make a claim false.
fn unseen_frames(tree: &Tree, claim: &Claim) -> Vec<Id> {
    match &claim.assertion {
        Assertion::Holds(Subject::VisibleText, test) if test.is_negative() => {
            tree.pending_frames(None)
        }
        Assertion::Element(locator, fact)
            if fact.is_denial()
                || matches!(fact, ElementFact::Count { .. } | ElementFact::Every(_)) =>
        {
            tree.pending_frames(locator.within.as_deref())
        }
        _ => Vec::new(),
    }
}

/// One that a script has yet to load, if a claim is about how that shows or what is in it.
fn deferred_frame(tree: &Tree, locator: &Locator, fact: &ElementFact) -> Option<Id> {
    let is_of_markup = matches!(
        fact.of_one(),
        ElementFact::Reads(Property::Attribute(_), _)
            | ElementFact::Present(_)
            | ElementFact::Count { visible: false, .. }
    );
    let minded = if is_of_markup {
        locator.within.as_deref()?
    } else {
        locator
    };
    tree.deferred_frames(minded, purpose_of(fact))
        .first()
        .copied()
}

impl Tab {
    /// Fills in what the DOM and the storage hold.
    pub fn view(&mut self, claims: &[Claim]) -> Tried<PageView> {
        let locators = claims.iter().filter_map(element_claim);
        let tree = self.snapshot(&Wants::of(locators.map(|(locator, _)| locator)))?;
        let mut page = self.view_of(&tree, claims)?;
        for claim in claims {
            if let Assertion::Holds(Subject::Storage(store, _), _) = &claim.assertion {
                let entries = self.run_here("storage", json!([store]))?;
                page.storage.insert(*store, entries);
            }
        }
        Ok(page)
    }

    /// A page that is held by a question shows only that.
    pub fn view_of_question(&mut self, question: &str, claims: &[Claim]) -> Tried<PageView> {
        let mut tree = Tree::new();
        tree.add_message("dialog", question);
        self.view_of(&tree, claims)
    }

    fn view_of(&mut self, tree: &Tree, claims: &[Claim]) -> Tried<PageView> {
        let mut matches = Vec::new();
        let mut pending = Vec::new();
        for claim in claims {
            pending.extend(unseen_frames(tree, claim));
            let Some((locator, fact)) = element_claim(claim) else {
                matches.push(Matches::default());
                continue;
            };
            let awaited = tree.pending_for(locator, purpose_of(fact));
            matches.push(
                match (awaited.first(), deferred_frame(tree, locator, fact)) {
                    (Some(id), _) => Matches::unknown(tree.still_loading(*id)),
                    (None, Some(id)) => Matches {
                        is_deferred: true,
                        ..Matches::unknown(tree.not_asked_for(id))
                    },
                    (None, None) => self.matches(tree, locator, fact.of_one())?,
                },
            );
            pending.extend(awaited);
        }
        self.load(tree, &pending)?;
        let gap = if tree.has_gap {
            Some("a frame cannot be looked into")
        } else if tree.has_deferred_frame() {
            Some("a script has yet to load a frame; write a step that scrolls to it")
        } else {
            None
        };
        let error = tree
            .has_broken_frame
            .then_some("a frame has an error status");
        Ok(PageView {
            readings: all_readings(tree, Tree::ROOT),
            matches,
            is_pending: !pending.is_empty(),
            incomplete: gap.or(error).map(str::to_owned),
            ..PageView::default()
        })
    }

    fn matches(&mut self, tree: &Tree, locator: &Locator, fact: &ElementFact) -> Tried<Matches> {
        let found = match tree.find(locator, purpose_of(fact)) {
            Ok(found) => found,
            Err(Miss::Closed(dropdown)) if matches!(fact, ElementFact::Is(State::Selected, _)) => {
                return self.choice(tree, dropdown, locator);
            }
            Err(miss) => return Ok(Matches::unknown(tree.explain(&miss, locator))),
        };
        // A hidden twin, such as a menu for small screens, is not the one that is meant.
        let mut meant = found.clone();
        if found.iter().any(|id| tree.shows(*id)) {
            meant.retain(|id| tree.shows(*id));
        }
        let mut elements = Vec::new();
        for &id in &found {
            let mut element = Element {
                visible: tree.shows(id),
                unsure: tree.unsure(id),
                ..Element::default()
            };
            if meant.first() == Some(&id) || matches!(fact, ElementFact::Is(..)) {
                let inspection = self.inspect(tree, id, None)?;
                (element.html, element.is_secret) = (inspection.html, inspection.is_secret);
            }
            if element.visible || meant.len() == found.len() {
                self.add_details(&mut element, tree, id, (locator, fact))?;
            }
            elements.push(element);
        }
        let miss = match meant.len() {
            0 => Some(Miss::Nothing(locator)),
            1 => None,
            _ => Some(Miss::Several(locator, meant)),
        };
        Ok(Matches {
            is_unknown: false,
            is_deferred: false,
            summary: miss.map_or(String::new(), |miss| tree.explain(&miss, locator)),
            doubt: tree.doubt(locator, fact),
            elements,
        })
    }

    /// A closed dropdown may have no options, and still shows which one is chosen.
    fn choice(&mut self, tree: &Tree, dropdown: &Locator, option: &Locator) -> Tried<Matches> {
        let mut matches = self.matches(
            tree,
            dropdown,
            &ElementFact::Reads(Property::Value, Test::Empty),
        )?;
        for element in &mut matches.elements {
            let mut values = element
                .readings
                .plain
                .iter()
                .flat_map(|own| own.split(", ").chain([own.as_str()]));
            let is_chosen = values.any(|value| Some(plain(value)) == option.words().map(plain));
            element.states.insert(State::Selected, is_chosen);
        }
        Ok(matches)
    }

    fn add_details(
        &mut self,
        element: &mut Element,
        tree: &Tree,
        id: Id,
        (locator, fact): (&Locator, &ElementFact),
    ) -> Tried<()> {
        match fact {
            ElementFact::Is(..) => element.states = self.states(tree, tree.control_of(id))?,
            ElementFact::Reads(property, _) => {
                let is_of_control = *property == Property::Value
                    || locator.is_text() && matches!(property, Property::Attribute(_));
                let id = if is_of_control {
                    tree.control_of(id)
                } else {
                    id
                };
                element.readings = self.readings(tree, id, property)?;
            }
            ElementFact::Order(_) => element.readings = all_readings(tree, id),
            ElementFact::Lists(kind, _) => {
                let holder = if tree[id].host {
                    tree.control_of(id)
                } else {
                    id
                };
                let members = tree.members(holder, *kind).into_iter();
                element.members = members.map(|id| member(tree, id)).collect();
            }
            _ => {}
        }
        Ok(())
    }

    fn readings(&mut self, tree: &Tree, id: Id, property: &Property) -> Tried<Readings> {
        let node = &tree[id];
        let is_field = node.visible && ["input", "textarea"].contains(&node.tag.as_str());
        if *property == Property::Text && !is_field {
            return Ok(all_readings(tree, id));
        }
        let inspection = self.inspect(tree, id, Some(property))?;
        let mut values = Vec::from_iter(inspection.reading);
        let is_one_choice = node.tag == "select" && node.role == "combobox";
        let is_content = matches!(property, Property::Text | Property::Value);
        if is_content && (values.is_empty() || is_one_choice && !values[0].is_empty()) {
            values.extend(tree.readings(id));
        }
        // Something that holds only a picture, or only hidden things, is not empty.
        if *property == Property::Value && values == [""] && !node.is_interactive() {
            let mut inner = node.children.iter().map(|id| &tree[*id]);
            values[0].extend(
                inner
                    .find(|own| !own.is_text())
                    .map(|own| format!("<{}>", own.tag)),
            );
        }
        // A password is not shown, but a field that holds one does contain it.
        let mut readable = None;
        if *property == Property::Text && inspection.is_secret {
            readable = self.inspect(tree, id, Some(&Property::Value))?.reading;
        }
        Ok(Readings {
            plain: values,
            readable,
        })
    }
}

fn all_readings(tree: &Tree, id: Id) -> Readings {
    Readings {
        plain: tree.readings(id),
        readable: Some(as_typed(&tree.text(id, View::Readable))),
    }
}

fn member(tree: &Tree, id: Id) -> Member {
    let mut names = tree[id].names.clone();
    names.extend(tree.pieces(id));
    Member {
        text: tree.label(id),
        names,
        is_prompt: tree[id].prompt,
    }
}
