//! What a person does in a browser, as a step. Each is a check of its own, so that a failure can
//! point at it.

use super::Phase;
use crate::plan::action::{Mode, browser};
use crate::plan::clause::Medium;
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::Action;
use crate::plan::model::page::{Step, Visit};
use crate::plan::sentence::Reader;
use crate::plan::words::Words;
use crate::spec::{Passage, Text, Use};

impl Reader<'_> {
    /// The address that was last opened in the browser, as it was written.
    pub fn open_page(&self) -> Option<String> {
        let visited = self.drafts().iter().rfind(|draft| match &draft.target {
            Target::Ready(Action::Visit(_)) => true,
            Target::Page(_) => draft.claims.iter().any(|c| needs_browser(&c.assertion)),
            _ => false,
        });
        visited?.scope.page.clone()
    }

    /// Reads words that start with such a step, and says whether they do.
    pub(super) fn read_in_browser(&mut self, text: &Text, phase: Phase) -> bool {
        let words = Words::new(text);
        let mut c = words.cursor();
        let found = self.with_context(Mode::Expected, |context| browser::read(&mut c, context));
        let Some((rule, step)) = found else {
            return false;
        };
        let usage = match step {
            Some(step) if self.take_in_browser(step.clone(), c.quote_from(0)) => Use::Action,
            None if self.open_page().is_some() => Use::Joint,
            _ => return false,
        };
        self.enter_from(&c, 0, usage, rule);
        let rest = c.moved_to(c.end()).quote_from(c.position());
        self.read_step(&[Passage::Prose(rest)], phase);
        true
    }

    fn take_in_browser(&mut self, step: Step, quote: Text) -> bool {
        let page = match &step {
            Step::Go(url) => Some(url.to_string()),
            Step::Answer(_) => return self.answer_dialog(step),
            _ => self.open_page(),
        };
        if page.is_none() {
            return false;
        }
        let action = Action::Visit(Visit { steps: vec![step] });
        let mut draft = Draft::new(Target::Ready(action), Medium::Page, quote);
        draft.scope.page = page;
        draft.scope.is_called_page = true;
        self.sheet().open(draft);
        true
    }

    /// A dialog stops the page, so its answer has to be ready before the step that opens it.
    fn answer_dialog(&mut self, answer: Step) -> bool {
        let Some(last) = self.sheet().drafts_mut().last_mut() else {
            return false;
        };
        match &mut last.target {
            Target::Ready(Action::Visit(Visit { steps }))
                if last.claims.is_empty()
                    && matches!(steps[..], [Step::Click(_) | Step::Press(..)]) =>
            {
                steps.insert(0, answer);
                true
            }
            _ => false,
        }
    }
}
