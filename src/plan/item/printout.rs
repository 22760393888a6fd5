//! What a pair shows of its output may be all of it or some, on either stream, or only a sample.

use crate::plan::draft::{Draft, reads_as_complaint};
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::{Order, Test};
use crate::plan::words::placeholder::angles;
use crate::plan::words::{mentions, read_whole};
use crate::spec::Text;

/// A lone value after "Output" may be all that is printed, as a fence there is.
pub fn doubt_the_rest(draft: &mut Draft, value: &Text) {
    let Some(literal) = read_whole(value, |c| c.literal()) else {
        return;
    };
    let some = Assertion::Holds(Subject::Output, Test::Words(literal.text.clone()));
    if !draft.scope.traits.runner && draft.claims.iter().any(|claim| claim.assertion == some) {
        let all = Assertion::Holds(Subject::Output, Test::Equals(literal.text));
        draft.claims.push(Claim {
            guess: Some(Guess::Whole),
            ..Claim::stated(all, value.clone())
        });
    }
}

/// The "output" of a command that has to fail is its message, on whichever stream.
pub fn allow_stderr(draft: &mut Draft) {
    let has_to_fail = draft
        .tests_of(|subject| *subject == Subject::Exit)
        .any(is_failure);
    if !has_to_fail || draft.states(&Subject::Stderr) {
        return;
    }
    for claim in &mut draft.claims {
        if let Assertion::Holds(subject @ Subject::Output, test) = &mut claim.assertion
            && !mentions(&claim.quote, "stdout|standard_output|prints|print")
            && match test {
                Test::Words(_) | Test::Contains(_) => true,
                Test::Equals(text) => claim.guess.is_some() || reads_as_complaint(text),
                Test::Lines(lines) => reads_as_complaint(&lines.join("\n")),
                _ => false,
            }
        {
            *subject = Subject::Printed;
        }
    }
}

fn is_failure(exit: &Test) -> bool {
    matches!(exit, Test::Compare(Order::Equal, code) if *code != 0.0)
        || *exit == Test::is(0).negated()
}

/// Output that differs from a sample is no failure.
pub fn doubt_samples(draft: &mut Draft) {
    let is_runner = draft.scope.traits.runner;
    for claim in &mut draft.claims {
        let Assertion::Holds(Subject::Output | Subject::Printed | Subject::TurnOutput(_), test) =
            &claim.assertion
        else {
            continue;
        };
        let is_sample = match test {
            Test::Lines(lines) | Test::Shown(lines) => {
                is_runner || lines.iter().any(|line| varies(line))
            }
            Test::Words(text) | Test::Equals(text) | Test::Contains(text) => varies(text),
            _ => false,
        };
        if is_sample {
            claim.guess = claim.guess.or(Some(Guess::Sample));
        }
    }
}

/// Whether a line has a stand-in or a timing in it.
fn varies(line: &str) -> bool {
    let words: Vec<&str> = line
        .split([' ', '(', ')', ','])
        .filter(|word| !word.is_empty())
        .collect();
    let is_stand_in = |word: &&str| {
        matches!(
            word.trim_start_matches('v'),
            "X.Y.Z" | "x.y.z" | "X.X.X" | "x.x.x"
        ) || word.starts_with("YYYY-")
            || matches!(*word, "..." | "…") && words.len() > 1
    };
    !angles(line).is_empty()
        || words.iter().any(is_stand_in)
        || words.iter().any(|word| is_timing(word))
}

/// `0.03s` or `12ms`.
fn is_timing(word: &str) -> bool {
    let number = word
        .strip_suffix("ms")
        .or(word.strip_suffix('s').filter(|number| number.contains('.')));
    number.is_some_and(|number| number.parse::<f64>().is_ok())
}
