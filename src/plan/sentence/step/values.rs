//! Doubts about the blanks and the recorded values in a step's words.

use crate::plan::clause;
use crate::plan::model::check::Claim;
use crate::plan::model::plan::normal;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::Reader;
use crate::plan::words::lexicon::is_among;
use crate::plan::words::placeholder::angles;
use crate::spec::Text;

/// Markup that a step may well look for.
const ELEMENTS: &str = "b body br div em form h1 h2 h3 head html i iframe img input li p script \
    span strong svg table ul";

impl Reader<'_> {
    /// Among words that have blanks, a `<name>` with no value is probably a mistyped one, and a
    /// value such as `<string>` may be meant as a wildcard. Says whether a value is lacking.
    pub(in crate::plan::sentence) fn doubt_blanks(
        &mut self,
        text: &Text,
        known: &[String],
    ) -> bool {
        let Some(call) = text.call() else {
            return false;
        };
        let mut lacks_value = false;
        for range in angles(text) {
            let written = text.slice(range);
            let name = written.trim_matches(['<', '>']);
            let is_meant = known.iter().any(|own| own == written.as_str())
                || clause::wildcard(&written).is_some()
                || is_among(ELEMENTS, name);
            match call.blank_at(&written) {
                None if !is_meant => {
                    self.doubt(&written, Why::NoValue);
                    lacks_value = true;
                }
                Some((blank, _)) if is_wildcard(&blank.value) => {
                    self.doubt(&written, Why::Wildcard)
                }
                _ => {}
            }
        }
        lacks_value
    }

    /// A claim may name what its own action has just recorded. One before the recording would mean
    /// an older value.
    pub(in crate::plan::sentence) fn note_own_captures(&mut self, index: usize, first: usize) {
        let draft = &mut self.sheet().drafts_mut()[index];
        let mut doubts = Vec::new();
        for capture in &mut draft.captures {
            let known = draft.scope.known.iter();
            let mut spellings = known.filter(|own| normal(own) == normal(&capture.name));
            let Some(spelling) =
                spellings.find(|own| draft.claims[first..].iter().any(|claim| claim.names(own)))
            else {
                continue;
            };
            let names_it = |claim: &Claim| claim.names(spelling);
            if !capture.is_needed_at_once && draft.claims[..first].iter().any(names_it) {
                doubts.push(capture.quote.clone());
                draft.guess = Some(Guess::Recorded);
            }
            capture.is_needed_at_once = true;
        }
        for quote in doubts {
            self.doubt(&quote, Why::Guess(Guess::Recorded));
        }
    }
}

fn is_wildcard(value: &str) -> bool {
    value == "..." || value.contains("[..]") || clause::wildcard(value).is_some()
}
