//! The steps of a project, in Markdown and in Rust, indexed by their words.

use std::collections::HashMap;
use std::sync::Arc;

use crate::spec::{Definition, Document};

/// One word of a step's sentence.
pub enum Slot {
    /// In lower case.
    Word(String),
    Blank(String),
}

pub struct Defined {
    pub sentence: String,
    /// The names of its blanks, in order.
    pub blanks: Vec<String>,
    pub file: String,
    pub line: usize,
    pub body: StepBody,
}

pub enum StepBody {
    /// By its index among the file's definitions.
    Markdown(Arc<Document>, usize),
    /// By its index among those that the harness was given.
    Rust(usize),
}

impl Defined {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    pub fn markdown(&self) -> Option<(&Arc<Document>, &Definition)> {
        match &self.body {
            StepBody::Markdown(document, index) => Some((document, &document.definitions[*index])),
            StepBody::Rust(_) => None,
        }
    }
}

/// The sentences that start with the same words.
#[derive(Default)]
pub struct Branch {
    pub words: HashMap<String, Branch>,
    pub blank: Option<Box<Branch>>,
    /// The steps whose sentence ends here.
    pub ends: Vec<usize>,
}

#[derive(Default)]
pub struct Definitions {
    pub all: Vec<Defined>,
    /// So that the time to match a sentence does not grow with the number of steps.
    pub root: Branch,
}

impl Definitions {
    pub fn add(&mut self, slots: Vec<Slot>, mut defined: Defined) {
        let mut branch = &mut self.root;
        for slot in slots {
            branch = match slot {
                Slot::Word(word) => branch.words.entry(word).or_default(),
                Slot::Blank(name) => {
                    defined.blanks.push(name);
                    branch.blank.get_or_insert_default()
                }
            };
        }
        branch.ends.push(self.all.len());
        self.all.push(defined);
    }
}

/// A mistake in the steps themselves. Every trial that meets one is blocked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StepError {
    #[error("\"{sentence}\" matches more than one step: {}", .places.join(" and "))]
    Ambiguous {
        sentence: String,
        places: Vec<String>,
    },
    #[error("the step \"{sentence}\" uses itself: {}", .places.join(" → "))]
    Cycle {
        sentence: String,
        places: Vec<String>,
    },
    #[error("the step \"{sentence}\" at {place} checks nothing")]
    ChecksNothing { sentence: String, place: String },
    #[error("its steps use other steps more than {0} times")]
    TooMany(usize),
}
