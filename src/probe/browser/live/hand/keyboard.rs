//! Steps at the keyboard.

use serde::Deserialize;
use serde_json::json;

use super::{Hand, obstacle};
use crate::plan::model::locator::Locator;
use crate::plan::model::visit::Chord;
use crate::probe::browser::live::tab::{Tried, Trouble};
use crate::probe::browser::live::tree::{Id, Tree};
use crate::probe::{Fault, FaultKind};

/// What is left to do for a field that is ready.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Entry {
    Keys,
    /// It takes no keys, and has been given its value.
    Done,
    /// It is for a password, and this run types none.
    Refused,
}

impl Hand<'_> {
    /// The control that is meant, if a person could get at it.
    fn reachable(&mut self, tree: &Tree, id: Id) -> Tried<Id> {
        let id = tree.control_of(id);
        self.require_enabled(tree, id)?;
        self.place(tree, id, true)?;
        Ok(id)
    }

    pub fn fill(&mut self, field: &Locator, text: &str) -> Tried<()> {
        let values = [text.into(), self.types_passwords.into()];
        let (_, (frame, entry)) = self.with(field, |hand, tree, id| {
            let id = hand.reachable(tree, id)?;
            hand.has_acted = true;
            let entry = hand.tab.run_on(tree, id, "fill", &values)?;
            Ok((tree.source(id).unwrap_or_default().0.to_owned(), entry))
        })?;
        self.enter(&frame, entry, text)
    }

    /// Into whatever has the focus.
    pub fn type_here(&mut self, text: &str) -> Tried<()> {
        let values = json!([self.types_passwords]);
        let (frame, entry) = self.persist(|hand| {
            let frames: Vec<String> = hand.tab.journal().frames.keys().cloned().collect();
            for frame in frames {
                match hand.tab.run(&frame, "typeHere", values.clone()) {
                    Ok(Some(entry)) => return Ok((frame, entry)),
                    Ok(None) | Err(Trouble::Refused(_)) => {}
                    Err(trouble) => return Err(trouble),
                }
            }
            obstacle("no field has the focus")
        })?;
        self.enter(&frame, entry, text)
    }

    fn enter(&mut self, frame: &str, entry: Entry, text: &str) -> Tried<()> {
        match entry {
            Entry::Keys => {}
            Entry::Done => return Ok(()),
            Entry::Refused => {
                let fault = Fault::new("credentials are never entered here");
                return Err(fault.kind(FaultKind::CredentialsRefused).into());
            }
        }
        // The last key may well end the entry, or empty the field, as that of a code or a tag does.
        match text.char_indices().next_back() {
            Some((last, _)) => {
                self.type_text(&text[..last])?;
                if self.asks(frame, "hasLostFocus")? == Some(true) {
                    return obstacle("it lost the focus before the text was typed");
                }
                self.asks(frame, "hasChanged")?;
                self.type_text(&text[last..])?;
            }
            None => self.press_key("Delete")?,
        }
        self.tab.next_frame()?;
        if self.asks(frame, "hasChanged")? == Some(false) {
            let fault = Fault::new("it took none of the keys");
            return Err(fault.kind(FaultKind::KeysRefused).into());
        }
        Ok(())
    }

    /// Absent if the keys have led to another page.
    fn asks(&mut self, frame: &str, question: &str) -> Tried<Option<bool>> {
        match self.tab.run(frame, question, json!([])) {
            Err(Trouble::Refused(_)) => Ok(None),
            answer => answer,
        }
    }

    pub fn focus(&mut self, target: &Locator) -> Tried<()> {
        let focus = |hand: &mut Self, tree: &Tree, id: Id| {
            let id = hand.reachable(tree, id)?;
            hand.tab.run_on::<()>(tree, id, "focus", &[])
        };
        self.with(target, focus).map(drop)
    }

    pub fn press_in(&mut self, chord: &Chord, target: Option<&Locator>) -> Tried<()> {
        match target {
            Some(target) => self.focus(target)?,
            None => self.persist(|_| Ok(()))?,
        }
        self.press(chord)
    }
}
