//! What `Before each` leaves to the item after it. Its checks stay apart from the item's drafts, so
//! that no rule can take one for evidence.

use super::Sheet;
use crate::plan::model::check::{Check, Need, Recall};
use crate::plan::model::facts::Facts;
use crate::plan::model::plan::Approach;
use crate::plan::model::reason::Refusal;
use crate::plan::model::template::Template;

#[derive(Clone, Default)]
pub struct Inheritance {
    checks: Vec<Check>,
    headers: Vec<Template>,
    recorded: Vec<String>,
    needs: Vec<Need>,
    recalls: Vec<Recall>,
    has_rust_step: bool,
    definitions: Vec<usize>,
    /// Why it cannot be run, so that nothing after it may be.
    refusal: Option<Refusal>,
}

impl Sheet<'_> {
    pub fn inherit(&mut self, from: &Inheritance) {
        let story = self.story();
        story.is_shared = true;
        story.before.clone_from(&from.checks);
        story.headers.clone_from(&from.headers);
        story.inherited_headers = from.headers.len();
        story.used.clone_from(&from.definitions);
        let values = self.values();
        values.inherited.clone_from(&from.recorded);
        values.needs.clone_from(&from.needs);
        values.recalls.clone_from(&from.recalls);
        values.has_rust_step = from.has_rust_step;
        self.note_recorded();
        if let Some(refusal) = &from.refusal {
            self.refuse(refusal.clone());
        }
    }

    /// In place of `finish`, for a sheet that holds `Before each`.
    pub fn bequeath(mut self, facts: &dyn Facts) -> Inheritance {
        self.note_recorded();
        for draft in self.drafts_mut() {
            (draft.standalone, draft.preparatory) = (true, false);
        }
        if let Some(last) = self.drafts().last()
            && last
                .syntax()
                .is_some_and(|own| own.stages().iter().all(|stage| stage.is_setting()))
        {
            self.refuse(Refusal::LostSetting(last.quote.clone()));
        }
        let is_empty = self.drafts().is_empty();
        let mistake = self.mistake().cloned();
        let mut left = Inheritance {
            checks: self.story().before.clone(),
            headers: self.story().headers.clone(),
            recorded: self.values().recorded.clone(),
            needs: self.values().needs.clone(),
            recalls: self.values().recalls.clone(),
            has_rust_step: self.values().has_rust_step,
            ..Inheritance::default()
        };
        let plan = self.finish(facts);
        match &plan.approach {
            approach if !approach.checks().is_empty() && approach.unread().is_empty() => {
                left.checks.extend_from_slice(approach.checks());
                (left.needs, left.recalls) = (plan.needs, plan.recalls);
            }
            // It may only name a header.
            Approach::Manual {
                refusal: Refusal::NothingStated,
                ..
            } if is_empty => {}
            Approach::Manual {
                refusal: refusal @ Refusal::BeforeEach(_),
                ..
            } => left.refusal = Some(refusal.clone()),
            other => {
                let why = Refusal::BeforeEach(other.reason().unwrap_or_default());
                left.refusal = Some(mistake.map_or(why, Refusal::BadStep));
            }
        }
        left.definitions = plan.definitions;
        left
    }
}
