//! The files that a scenario is given.

use super::Reader;
use super::passages::words_of;
use crate::plan::action::{Mode, given};
use crate::plan::words::Words;
use crate::spec::{Passage, Text, Use};

impl Reader<'_> {
    /// Reads a Given that names a file, with the passages under it. Says whether it is one.
    pub(super) fn read_given_file(&mut self, text: &Text, below: &[Passage]) -> bool {
        let fence = below.first().filter(|passage| passage.is_fence());
        let mut words = Words::new(text);
        if let Some(fence) = fence {
            words.append(words_of(fence), None);
        }
        let mut c = words.cursor();
        let draft = self.with_context(Mode::Criterion, |context| given::file(&mut c, context));
        let Some(draft) = draft else {
            return false;
        };
        for own in [text].into_iter().chain(fence.map(Passage::text)) {
            self.enter(own, Use::Action, "given file");
        }
        self.sheet().open(draft);
        let later = &below[usize::from(fence.is_some())..];
        self.read_all(later, Mode::Expected, None);
        true
    }
}
