//! Given, When and Then: one trial, whose steps run in order.

use super::bearing::{self, Bearing};
use crate::plan::draft::Draft;
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::sentence::scenario::Scenario;
use crate::plan::sentence::step::may_act;
use crate::plan::sentence::{Phase, Reader};
use crate::plan::words::{Words, read_whole};
use crate::spec::scenario::keyword;
use crate::spec::{Text, Use};

pub fn read(reader: &mut Reader, scenario: &Scenario) {
    reader.sheet().story().is_shared = true;
    let mut is_checked = false;
    let mut doubted = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        let checkpoint = reader.sheet().checkpoint();
        reader.sheet().story().steps.push(step.written.clone());
        for filler in &step.filler {
            reader.enter(filler, Use::Joint, "keyword");
        }
        let before = scenario.steps[..index].last().map(|step| step.phase);
        reader.begin_phase(step.phase, before);
        reader.read_step(&step.passages, step.phase);
        reader.sheet().leave_gaps(&step.passages);
        let words = step.passages[0].text();
        let heads_list = scenario
            .steps
            .get(index + 1)
            .is_some_and(|next| next.filler.is_empty());
        if words.is_empty() && !heads_list {
            reader.sheet().refuse(Refusal::Step(step.written.clone()));
        }
        let is_whole = reader.sheet().is_whole_since(&checkpoint);
        if !is_whole && (step.phase.prepares() || may_act(words)) {
            reader.sheet().refuse(Refusal::Step(step.written.clone()));
        } else if !is_whole {
            doubted.extend(reader.sheet().focus());
        }
        reader.mark_preparations(checkpoint.drafts(), step.phase);
        let is_last_star =
            index + 1 == scenario.steps.len() && step.filler.iter().all(|words| words.is_empty());
        is_checked |= (step.phase == Phase::Then || is_last_star)
            && (!is_whole || reader.decides_since(&checkpoint));
    }
    for draft in reader.sheet().drafts_mut() {
        draft.preparatory &= draft.claims.is_empty();
    }
    for index in doubted {
        doubt_defaults(&mut reader.sheet().drafts_mut()[index]);
    }
    if let Some(last) = scenario.steps.last().filter(|_| !is_checked) {
        reader.doubt(&last.written, Why::NoThen);
    }
    for text in &scenario.preamble {
        read_preamble(reader, text);
    }
}

/// A Then that was not read may say that the action fails. The action is still taken.
fn doubt_defaults(draft: &mut Draft) {
    draft.default_guess = Some(Guess::Unarranged);
    if draft.claims.is_empty() {
        draft.guess = Some(Guess::Unarranged);
        draft.standalone = true;
        draft.preparatory = false;
        draft.status_in_doubt = false;
        draft.exit_in_doubt = false;
    }
}

/// Above the steps, only a title asserts nothing.
fn read_preamble(reader: &mut Reader, text: &Text) {
    let is_bold = read_whole(text, |c| {
        while c.take(|token| Some(()).filter(|()| token.bold)).is_some() {}
        c.eat("—");
        Some(())
    });
    let words = Words::new(text);
    let sets_circumstances = bearing::of_heading(&words.cursor()) != Bearing::None
        || bearing::states_something(&words.cursor());
    if keyword::is_title(text) || is_bold.is_some() && !sets_circumstances {
        reader.enter(text, Use::Name, "title");
    }
}
