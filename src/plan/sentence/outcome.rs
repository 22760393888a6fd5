//! The Then steps of a scenario that has a `Verify:` line. The line vouches for their words, and
//! cannot make a false one true. So this only adds claims, and changes the use of no word.

use super::own_checks::{beside, is_filtered, is_same_action, same_actions};
use super::prose::MAX_TOKENS;
use super::scenario::{Step, find_scenario};
use super::step::may_act;
use super::{Phase, Reader};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::Action;
use crate::plan::model::reason::Guess;
use crate::plan::words::Words;
use crate::spec::{Passage, Sentence, Text};

pub fn check(reader: &mut Reader, text: &Text, has_background: bool) {
    let sentence = Sentence {
        text: text.clone(),
        ..Sentence::default()
    };
    let Some(scenario) = find_scenario(&sentence) else {
        return;
    };
    let preparations = scenario.steps.iter().filter(|step| step.phase.prepares());
    // After other steps, which nobody takes, a false claim may yet be true.
    let is_alone = preparations.count() == 1 && !has_background;
    let lines = reader.drafts().len();
    let own = understood(reader, &scenario.steps);
    for draft in own.iter().filter(|draft| !draft.claims.is_empty()) {
        let checks = &reader.drafts()[..lines];
        let mut same = same_actions(checks, draft);
        same.retain(|&index| !is_filtered(&checks[index], draft));
        let is_repeated = own
            .iter()
            .any(|other| !std::ptr::eq(other, draft) && is_same_action(other, draft));
        match same[..] {
            [] if may_run(draft, is_alone) => {
                if let Some(mut further) = checks.iter().try_fold(draft.clone(), beside) {
                    further.guess = Some(Guess::Unarranged);
                    reader.sheet().open(further);
                }
            }
            [only] if !is_repeated => {
                add_claims(&mut reader.sheet().drafts_mut()[only], draft, is_alone);
            }
            _ => {}
        }
    }
}

/// The checks that the When and Then steps would be by themselves. It leaves the sheet as it was.
fn understood(reader: &mut Reader, steps: &[Step]) -> Vec<Draft> {
    let checkpoint = reader.sheet().checkpoint();
    reader.sheet().turn_to(0..0);
    for step in steps.iter().filter(|step| step.phase != Phase::Given) {
        let words = step.passages[0].text();
        // Its value may come from a step that is not taken.
        if step.phase == Phase::Then && words.contains('$') {
            continue;
        }
        if !read_head(reader, words, step.phase) && (step.phase.prepares() || may_act(words)) {
            reader.sheet().turn_to(0..0);
        }
    }
    let drafts = reader.sheet().take_drafts_since(&checkpoint);
    reader.sheet().rollback(&checkpoint);
    drafts
}

/// Reads a step up to the latest joint that it can, and says whether that is its end.
fn read_head(reader: &mut Reader, text: &Text, phase: Phase) -> bool {
    let words = Words::new(text);
    let c = words.cursor();
    for end in (1..=c.end()).rev() {
        let rest = c.moved_to(end);
        // Each try reads from the start again.
        let is_cut = end <= MAX_TOKENS && rest.sees(",|;|and|but");
        if !rest.is_done() && !is_cut {
            continue;
        }
        let checkpoint = reader.sheet().checkpoint();
        reader.read_step(&[Passage::Prose(rest.quote_from(0))], phase);
        if reader.sheet().is_whole_since(&checkpoint) {
            return rest.is_done();
        }
        reader.sheet().rollback(&checkpoint);
    }
    false
}

/// No command does: the `Verify:` line may have run it already.
fn may_run(draft: &Draft, is_alone: bool) -> bool {
    match &draft.target {
        Target::Ready(Action::File(_) | Action::Folder(_)) => true,
        Target::Ready(Action::Http(_)) => is_alone && !draft.quote.contains('$'),
        _ => false,
    }
}

fn add_claims(check: &mut Draft, own: &Draft, is_sure: bool) {
    for claim in &own.claims {
        if check
            .claims
            .iter()
            .any(|old| old.assertion == claim.assertion)
        {
            continue;
        }
        let mut claim = claim.clone();
        if !is_sure {
            claim.guess = Some(Guess::Unarranged);
        }
        check.claims.push(claim);
    }
    check.patience = check.patience.or(own.patience);
}
