//! Finds the steps of a project. A filtered run needs them all, whichever files it reads.

use std::sync::Arc;

use super::Settings;
use crate::plan::model::definitions::Definitions;
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::{self, may_define};

/// A file that cannot be read is left to fail as a trial of its own.
pub fn load(settings: &Settings, files: &[SourceFile]) -> Definitions {
    let mut definitions = Definitions::default();
    for file in files {
        let source = Source::read(&settings.project.root.join(&file.path));
        let text = source.map(|source| source.text()).unwrap_or_default();
        if may_define(&text) {
            definitions.add_markdown(&Arc::new(spec::parse(file, text)));
        }
    }
    for (index, step) in settings.steps.iter().enumerate() {
        let line = step.place.line() as usize;
        definitions.add_rust(&step.sentence, index, step.place.file(), line);
    }
    definitions
}
