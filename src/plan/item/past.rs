//! "Expected: FAIL" in a plan is about the time before its code was written.

use crate::plan::model::check::Subject;
use crate::plan::model::reason::Refusal;
use crate::plan::sentence::Reader;
use crate::plan::words::{Words, lexicon, mentions};
use crate::spec::{Passage, Text};

const FAILS: &str = "the|all|both|it|they? new? test|tests? should|will|must? \
    fail|fails|failing|failure|failures|red";
const DOES_NOT_BUILD: &str = "a? compile|compilation|build|import error|errors|failure|fails";
const TOO_EARLY: &str = "yet|not_implemented|unimplemented|before_implementation|\
    before_the_implementation|before_the_fix|before_the_change|before_the_code|red_phase";

const NOT_WRITTEN: [&str; 8] = [
    "not defined",
    "undefined",
    "annot find",
    "unresolved",
    "No module named",
    "ModuleNotFound",
    "ImportError",
    "is not a function",
];

fn runs_tests(reader: &Reader) -> bool {
    let mut drafts = reader.drafts().iter();
    drafts.any(|draft| draft.scope.traits.runner)
}

/// Runs nothing if the expectation is of a past state.
pub fn refuse(reader: &mut Reader, expected: &[Passage]) {
    let first = expected.iter().find_map(|passage| match passage {
        Passage::Prose(text) => Some(text),
        _ => None,
    });
    let Some(text) = first.filter(|_| reader.drafts().iter().any(|draft| draft.syntax().is_some()))
    else {
        return;
    };
    let bare = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`' && c != '"');
    let words = Words::new(text);
    let c = words.cursor();
    let is_verdict = matches!(
        bare.split(|c: char| !c.is_alphabetic()).next(),
        Some("FAIL" | "FAILS")
    );
    let fails = c.sees(FAILS) || c.sees(DOES_NOT_BUILD);
    let lacks_code = NOT_WRITTEN.iter().any(|sign| text.contains(sign));
    // "Fails with `x`" demands a failure, unless `x` is that something is not written yet.
    let is_demand = c.finds(c.end(), "exit|exits|fails_with|fail_with") && !lacks_code;
    let is_early = c.finds(c.end(), TOO_EARLY) && (fails || c.finds(c.end(), lexicon::FAILURE));
    let is_red = fails && !is_demand || opens_with_error(text) && !c.finds(c.end(), "exit|exits");
    if is_verdict || is_early || is_red && runs_tests(reader) {
        reader.sheet().refuse(Refusal::PastState);
    }
}

/// "`NameError`", "Cannot find module".
fn opens_with_error(text: &str) -> bool {
    let words = text.trim_start_matches(['`', '"', '*']);
    let first = words
        .split(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default();
    first.ends_with("Error")
        || first.ends_with("Exception")
        || ["error[E", "Cannot find", "No module named", "undefined: "]
            .iter()
            .any(|start| words.starts_with(start))
}

/// The same under "RED" or "Run the failing test", unless the tests are said to pass by now.
pub fn refuse_title(reader: &mut Reader, title: &Text) {
    let words = Words::new(title);
    let c = words.cursor();
    let is_red = title
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| word == "RED")
        || c.sees("red") && c.end() == 1
        || c.finds(c.end(), "red_phase|failing_test|failing_tests");
    let has_outcome = reader
        .drafts()
        .iter()
        .any(|draft| draft.states(&Subject::Exit) || draft.states(&Subject::TestsPassed));
    if is_red && runs_tests(reader) && !has_outcome && !c.finds(c.end(), "green|fix|pass|passes") {
        reader.sheet().refuse(Refusal::PastState);
    }
}

/// The same for a step such as "Run the test to verify it fails".
pub fn refuse_step(reader: &mut Reader, step: &Text) {
    let watches = mentions(
        step,
        "verify|confirm|check|see|watch|ensure|make_sure that? it|they|them|test|tests|the_test|\
         the_tests fail|fails",
    );
    if watches && (runs_tests(reader) || mentions(step, "test|tests")) {
        reader.sheet().refuse(Refusal::PastState);
    }
}
