//! What a person does in a browser, as a step of a scenario or a definition.

use super::Phase;
use crate::plan::action::{Mode, browser};
use crate::plan::draft::{Draft, Target, needs_browser};
use crate::plan::model::check::Action;
use crate::plan::model::visit::{Step, Visit};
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
        if let Some(draft) = visited {
            return draft.scope.page.clone();
        }
        self.before()
            .iter()
            .rev()
            .find_map(|check| match &check.action {
                Action::Visit(visit) => visit.last_address(),
                _ => None,
            })
    }

    /// Reads words that start with such a step, and says whether they do.
    pub(super) fn read_in_browser(&mut self, text: &Text, phase: Phase) -> bool {
        let words = Words::new(text);
        let mut c = words.cursor();
        let found = self.with_context(Mode::Expected, |context| browser::read(&mut c, context));
        let Some((rule, steps)) = found else {
            return false;
        };
        let page = self.open_page();
        if page.is_none() && !matches!(steps[..], [Step::Go(_)]) {
            return false;
        }
        if steps.is_empty() {
            self.enter_from(&c, 0, Use::Joint, rule);
        } else {
            self.enter_from(&c, 0, Use::Action, rule);
            // A name may hold a value that was recorded.
            self.sheet().values().known_in(&c.quote_from(0));
            let acts_from = self.sheet().story().acts_from;
            let mut visit = Visit {
                starts_anew: acts_from > 0 && acts_from == self.drafts().len(),
                ..Visit::default()
            };
            for step in steps {
                visit.push(step, c.quote_from(0));
            }
            let page = visit.last_address().or(page);
            self.sheet()
                .open(Draft::visiting(visit, page, c.quote_from(0)));
        }
        let rest = c.moved_to(c.end()).quote_from(c.position());
        self.read_step(&[Passage::Prose(rest)], phase);
        true
    }
}
