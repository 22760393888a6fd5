//! Claims that take a look at the disk, and what a command is given to read.

use std::fmt::{self, Display, Formatter};

use super::check::{Assertion, Check, Subject};
use super::template::Template;
use super::value::Test;

/// The test of [`Subject::Entry`] for a path at which there is nothing.
pub fn no_entry() -> Test {
    Test::Equals("nothing".into())
}

/// A command's standard input.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Text(Template),
    File(Template),
}

/// What an action does to a path, as a look before it and a look after it show.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub path: Template,
    /// `file` or `directory`, if the words say which.
    pub kind: Option<&'static str>,
    pub change: Change,
    /// Whether the words leave open who did it, as "`a` is created" does.
    pub is_passive: bool,
    /// How many actions before its own are watched too.
    pub earlier: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Created,
    NotCreated,
    Deleted,
    NotDeleted,
    Modified,
    NotModified,
    /// Created or modified.
    Written,
}

impl Change {
    pub fn negated(self) -> Self {
        match self {
            Self::Created | Self::Written => Self::NotCreated,
            Self::NotCreated => Self::Created,
            Self::Deleted => Self::NotDeleted,
            Self::NotDeleted => Self::Deleted,
            Self::Modified => Self::NotModified,
            Self::NotModified => Self::Modified,
        }
    }

    pub fn is_denial(self) -> bool {
        matches!(
            self,
            Self::NotCreated | Self::NotDeleted | Self::NotModified
        )
    }

    pub fn needs_content(self) -> bool {
        matches!(self, Self::Modified | Self::NotModified | Self::Written)
    }

    /// Whether it leaves new content, of which more may be said.
    pub fn fills(self) -> bool {
        matches!(self, Self::Created | Self::Modified | Self::Written)
    }
}

/// The bytes of a subject are those of a file, or are not.
#[derive(Clone, Debug, PartialEq)]
pub struct Likeness {
    pub subject: Subject,
    pub file: Template,
    pub is_identical: bool,
    /// False for "prints the contents of", which may allow more around them.
    pub is_exact: bool,
}

/// What the files in a folder hold, at any depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Holding {
    pub files: Files,
    pub test: Test,
    /// Set if the text may be the name of a file or folder instead.
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Files {
    Some,
    Every,
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    /// Whether it looks like a path, and not just like a word.
    pub is_likely: bool,
}

impl Check {
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.claims
            .iter()
            .filter_map(|claim| match &claim.assertion {
                Assertion::Effect(effect) => Some(effect),
                _ => None,
            })
    }

    pub fn likenesses(&self) -> impl Iterator<Item = &Likeness> {
        self.claims
            .iter()
            .filter_map(|claim| match &claim.assertion {
                Assertion::Likeness(likeness) => Some(likeness),
                _ => None,
            })
    }
}

impl Display for Effect {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let words = match self.change {
            Change::Created => "is created",
            Change::NotCreated => "is not created",
            Change::Deleted => "is deleted",
            Change::NotDeleted => "is not deleted",
            Change::Modified => "is changed",
            Change::NotModified => "is unchanged",
            Change::Written => "is written",
        };
        if let Some(kind) = self.kind {
            write!(out, "the {kind} ")?;
        }
        write!(out, "`{}` {words}", self.path)
    }
}

/// Without its subject.
impl Display for Likeness {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let not = if self.is_identical { "" } else { "not " };
        write!(out, "is {not}identical to `{}`", self.file)
    }
}

impl Display for Holding {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let files = match self.files {
            Files::Some => "some",
            Files::Every => "every",
            Files::None => "no",
        };
        match &self.name {
            Some(name) if self.files == Files::Some => {
                write!(out, "the folder has an entry `{}`", name.text)
            }
            Some(_) => write!(out, "no file {}, or has that name", self.test),
            None => write!(out, "{files} file {}", self.test),
        }
    }
}
