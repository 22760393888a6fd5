//! What the words so far have established.

use crate::plan::model::check::Subject;
use crate::plan::model::locator::Locator;
use crate::plan::model::value::Path;
use crate::plan::shell::{Search, Traits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Http,
    Shell,
    File,
    Variable,
    /// An address, which a browser visits only if a claim needs the DOM.
    Page,
    /// An action whose sentence says all there is to say.
    Closed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    Value(Subject, Path),
    Element(Locator),
    /// Each of its matches.
    Elements(Locator),
    /// The last words leave it open what "it" would be.
    Unclear,
    /// The last words were about a file or a variable, and not about this action.
    Elsewhere,
}

/// What a label has said of the bare values that follow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputLabel {
    /// They are printed.
    Prints,
    /// They are extracts of what a tool prints on either stream.
    Extract,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub medium: Medium,
    pub traits: Traits,
    pub search: Option<Search>,
    /// What a clause with no subject of its own is about.
    pub topic: Option<Topic>,
    /// Whether no clause about the action has been read yet.
    pub opening: bool,
    pub in_parenthesis: bool,
    /// Whether the sentence has said "wait".
    pub waits: bool,
    pub label: Option<OutputLabel>,
    /// Whether the request carries no credentials.
    pub anonymous: bool,
    /// The page's address as it was written.
    pub page: Option<String>,
    /// Whether the address was called a page, so that it "contains" what it shows.
    pub is_called_page: bool,
    /// Whether it is a file whose fields may be spoken of.
    pub is_json: bool,
    /// Whether a JSON file has been named since, so that a field may be that file's.
    pub has_other_json: bool,
    /// The spellings of values that earlier tests supply.
    pub known: Vec<String>,
    /// Names of captures that may also be names of fields.
    pub captured: Vec<String>,
    /// The words of the action, in lower case.
    pub action: String,
}

impl Scope {
    pub fn new(medium: Medium) -> Self {
        Self {
            medium,
            traits: Traits::default(),
            search: None,
            topic: None,
            opening: true,
            in_parenthesis: false,
            waits: false,
            label: None,
            anonymous: false,
            page: None,
            is_called_page: false,
            is_json: false,
            has_other_json: false,
            known: Vec::new(),
            captured: Vec::new(),
            action: String::new(),
        }
    }

    pub fn has_response(&self) -> bool {
        matches!(self.medium, Medium::Http | Medium::Page) || self.traits.http
    }

    /// Whether the output is source text, in which `a: 1` and `<T>` mean nothing.
    pub fn is_source(&self) -> bool {
        self.medium == Medium::File || self.traits.search && !self.traits.http
    }

    pub(super) fn is_about(&self, subject: &Subject) -> bool {
        matches!(&self.topic, Some(Topic::Value(topic, _)) if topic == subject)
    }

    /// What "the response" and a verb with no subject refer to.
    pub(super) fn main_subject(&self) -> Subject {
        if self.has_response() && !self.traits.piped {
            Subject::Body
        } else {
            Subject::Output
        }
    }

    /// Whether the action asks for things of this name, as `/api/products` does for a "product".
    pub(super) fn fetches(&self, noun: &str) -> bool {
        let noun = noun.to_lowercase();
        let mut words = self.action.split(|c: char| !c.is_alphanumeric());
        words.any(|word| {
            word.strip_suffix('s')
                .is_some_and(|one| one == noun || word == noun)
        })
    }
}
