//! What the configuration gives to every request in prose.

use super::template::Template;
use crate::spec::Document;

/// The variables that a run sets itself: a folder for each file, and a word for each trial.
pub const SCRATCH: &str = "SCRATCH";
pub const UNIQUE: &str = "UNIQUE";

#[derive(Default)]
pub struct Defaults {
    /// Each cookie is a header of its own.
    pub headers: Vec<DefaultHeader>,
    /// Whether a file has a jar of cookies, unless it says otherwise.
    pub has_jar: bool,
}

pub struct DefaultHeader {
    /// In lower case.
    pub name: String,
    /// `Name: value`.
    pub line: Template,
    pub is_credential: bool,
}

impl Defaults {
    pub fn gives_jar_to(&self, document: &Document) -> bool {
        !document.is_issue && document.options.cookies.unwrap_or(self.has_jar)
    }
}
