//! Choosing an option: of the browser's own dropdown, or of one that a page draws.

use super::{Hand, obstacle};
use crate::plan::model::locator::{Kind, Locator};
use crate::plan::model::page::State;
use crate::plan::model::visit::Gesture;
use crate::probe::browser::live::tab::Tried;
use crate::probe::browser::live::tab::snapshot::Wants;
use crate::probe::browser::live::tree::find::{Purpose, plain};
use crate::probe::browser::live::tree::{Id, Tree};

/// A dropdown that a page draws, before the step.
struct Drawn {
    is_open: bool,
    takes_text: bool,
    /// The names of the options that show though it is closed, and so are another's.
    foreign: Vec<String>,
}

impl Hand<'_> {
    pub fn select(&mut self, dropdown: &Locator, option: &str) -> Tried<()> {
        let (_, drawn) = self.with(dropdown, |hand, tree, id| {
            hand.select_natively(tree, tree.control_of(id), option)
        })?;
        let Some(drawn) = drawn else {
            return Ok(());
        };
        if !drawn.is_open {
            self.point(Gesture::Click, dropdown)?;
            self.tab.pace(self.patience())?;
        }
        let wants = Wants::of([dropdown]);
        if drawn.takes_text
            && drawn
                .offered(&self.tab.snapshot(&wants)?, dropdown, option)
                .is_err()
        {
            self.fill(dropdown, option)?;
        }
        loop {
            let (tree, id, place) = self.persist(|hand| {
                let tree = hand.tab.snapshot(&wants)?;
                let id = drawn.offered(&tree, dropdown, option)?;
                hand.require_enabled(&tree, id)?;
                let place = hand.steady_place(&tree, id, false)?;
                Ok((tree, id, place))
            })?;
            if self.gesture(Gesture::Click, &tree, id, place)? {
                return Ok(());
            }
        }
    }

    /// Returns the dropdown if it is not the browser's own, and the choice is still to be made.
    fn select_natively(&mut self, tree: &Tree, id: Id, option: &str) -> Tried<Option<Drawn>> {
        if !tree.is_of(id, Kind::Dropdown) {
            return obstacle("it is no dropdown");
        }
        self.require_enabled(tree, id)?;
        self.place(tree, id, true)?;
        let node = &tree[id];
        if node.tag == "select" || node.list.is_some_and(|list| tree[list].tag == "datalist") {
            self.has_acted = true;
            self.tab
                .run_on::<()>(tree, id, "select", &[option.into()])?;
            return Ok(None);
        }
        let states = self.tab.states(tree, id)?;
        let is_open = states.get(&State::Expanded) == Some(&true) || node.role == "listbox";
        let mut foreign = Vec::new();
        if !is_open && node.list.is_none() {
            foreign.extend(
                options(tree, Tree::ROOT)
                    .into_iter()
                    .map(|id| tree.label(id)),
            );
        }
        Ok(Some(Drawn {
            is_open,
            takes_text: node.tag == "input" && states.get(&State::Editable) == Some(&true),
            foreign,
        }))
    }
}

fn options(tree: &Tree, list: Id) -> Vec<Id> {
    let mut options = tree.descendants(list);
    options.retain(|id| {
        let is_option = tree.is_of(*id, Kind::Option) || tree.is_of(*id, Kind::MenuItem);
        is_option && tree[*id].visible && tree[*id].tag != "option"
    });
    options
}

impl Drawn {
    /// The option of that name in its list or, where it names none, among those that have come.
    fn offered(&self, tree: &Tree, dropdown: &Locator, name: &str) -> Tried<Id> {
        let own = tree.one(dropdown, Purpose::Step, Tree::ROOT).ok();
        let list = own.map(|id| tree.control_of(id)).and_then(|id| {
            let is_its_own_list = tree[id].role == "listbox";
            tree[id].list.or(is_its_own_list.then_some(id))
        });
        let mut options = options(tree, list.unwrap_or(Tree::ROOT));
        if list.is_none() {
            options.retain(|id| !self.foreign.contains(&tree.label(*id)));
        }
        let mut named = options.clone();
        named.retain(|id| tree.names(*id).iter().any(|own| plain(own) == plain(name)));
        match named[..] {
            [only] => Ok(only),
            [] if options.is_empty() => obstacle("it shows no options"),
            [] => obstacle(format!(
                "it has no such option, only {}",
                tree.calls(&options)
            )),
            _ => obstacle(format!(
                "{} options match: {}",
                named.len(),
                tree.list(&named)
            )),
        }
    }
}
