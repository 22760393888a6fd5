//! One claim against one observation: tests its subject, and says what was there instead.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::content::{Content, Value, is_undecoded};
use super::element::Finding;
use super::value::{Fills, Tester, Truth};
use super::{ClaimKind, Clue, Failure, element, page, rounding, shape, transcript};
use crate::plan::model::check::{Action, Assertion, Check, Claim, Subject};
use crate::plan::model::cookie::CookiePart;
use crate::plan::model::locator::Locator;
use crate::plan::model::page::{ElementFact, Happening};
use crate::plan::model::reason::Guess;

use crate::plan::model::json::Json;
use crate::plan::model::script::{Command, CurlUse, Duty, Script};
use crate::plan::model::value::{Segment, Test};
use crate::probe::{Observation, Response};

pub fn is_status(claim: &Claim) -> bool {
    matches!(claim.assertion, Assertion::Holds(Subject::Status, _))
}

/// The text at a path of a subject, for a later test. Null and the empty string are no values.
pub fn captured(from: &Subject, path: &[Segment], seen: &Observation) -> Option<String> {
    let text = match from {
        Subject::Header(name) => seen.responses.last()?.header(name)?,
        Subject::Json => match shape::follow(&Json::parse(seen.json_text()?)?, path)?.as_slice() {
            [only] if **only != Json::Null => only
                .as_str()
                .map_or_else(|| only.to_string(), str::to_owned),
            _ => return None,
        },
        _ => seen.text()?.trim().to_owned(),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// What there was instead of what a claim says, in words.
pub struct Actual(String);

impl From<String> for Actual {
    fn from(words: String) -> Self {
        Self(words)
    }
}

impl From<&str> for Actual {
    fn from(words: &str) -> Self {
        Self(words.to_owned())
    }
}

pub struct Judge<'a> {
    pub(super) check: &'a Check,
    pub(super) script: Option<&'a Script>,
    pub(super) seen: &'a Observation,
    pub(super) tester: Tester<'a>,
    pub(super) json: Option<Content<'a>>,
    pub(super) printed: OnceCell<String>,
}

impl<'a> Judge<'a> {
    pub fn new(
        check: &'a Check,
        script: Option<&'a Script>,
        seen: &'a Observation,
        fills: &'a Fills,
    ) -> Self {
        let base = seen.responses.last().map_or("", |response| &response.url);
        Self {
            check,
            script,
            seen,
            tester: Tester {
                fills,
                base,
                denies: false,
                is_strict: false,
                is_page: seen.page.is_some(),
                is_html: seen
                    .responses
                    .last()
                    .and_then(|response| response.header("content-type"))
                    .is_some_and(|kind| kind.contains("html")),
            },
            json: seen.json_text().map(Content::new),
            printed: OnceCell::new(),
        }
    }

    pub fn claim(&self, index: usize, claim: &Claim) -> Result<(), Box<Failure>> {
        let mut failure = Failure::default();
        let actual = match &claim.assertion {
            Assertion::Holds(Subject::Status, test) => self.status(test, claim.implied).err(),
            Assertion::Holds(subject, test) => self
                .holds(subject, test, &mut failure)
                .and_then(|()| self.denied_of_headers(claim, &mut failure))
                .err(),
            Assertion::Element(target, fact) => {
                found(self.element(index, target, fact), &mut failure)
            }
            Assertion::Happening(happening) => found(self.happening(happening), &mut failure),
            Assertion::Effect(effect) => self.effect(effect, &mut failure).err(),
            Assertion::Likeness(likeness) => self.likeness(likeness, &mut failure).err(),
            Assertion::Holding(holding) => self.holding(holding, &mut failure).err(),
            Assertion::Jq(filter) => self.jq(filter, &mut failure).err(),
        };
        let Some(Actual(actual)) = actual else {
            return Ok(());
        };
        if let Assertion::Holds(Subject::Status, test) = &claim.assertion {
            failure.expected_status = test
                .as_value()
                .map(|value| self.tester.literal(&value).into_owned());
        }
        if let Some((expected, actual)) =
            failure.sides.as_ref().filter(|_| failure.clues.is_empty())
        {
            failure.clues.push(Clue::at_difference(expected, actual));
        }
        if claim.implied && is_status(claim) {
            failure.fix = Some("if that status is the right one, say so: \"HTTP 404\"".into());
        }
        failure.expected = Some(
            self.tester
                .literal(&self.check.action.describe(&claim.assertion))
                .into_owned(),
        );
        Err(Box::new(Failure {
            quote: claim.quote.clone(),
            actual: Some(actual),
            false_claim: Some(self.kind_of(claim)),
            claim: Some(index),
            guess: failure.guess.or(claim.guess).or(self.check.guess),
            ..failure
        }))
    }

    fn kind_of(&self, claim: &Claim) -> ClaimKind {
        match (&self.check.action, &claim.assertion) {
            (Action::RustTests(_), _) => ClaimKind::RustTests,
            (_, Assertion::Holds(Subject::Status, _)) => ClaimKind::Status,
            (_, Assertion::Holds(Subject::Exit, _)) => ClaimKind::ExitCode,
            _ => ClaimKind::Content,
        }
    }

    fn element(&self, index: usize, target: &Locator, fact: &ElementFact) -> Finding {
        let page = self.seen.page.as_ref();
        match page.and_then(|page| page.matches.get(index)) {
            Some(matches) => element::judge(target, fact, matches, &self.tester),
            None => element::fails("no page was open"),
        }
    }

    fn happening(&self, happening: &Happening) -> Finding {
        match &self.seen.page {
            Some(page) => page::happening(happening, page, &self.tester),
            None => element::fails("no page was open"),
        }
    }

    fn jq(&self, filter: &str, failure: &mut Failure) -> Result<(), Actual> {
        let filtered = self.seen.jq.get(filter).ok_or("no result")?;
        let results = filtered.results.trim();
        if filtered.may_be_rounded || rounding::long_number(filter).is_some() {
            failure.guess = Some(Guess::Rounded);
            return Err(results.into());
        }
        if results.is_empty() {
            return Err("no result".into());
        }
        if results.lines().any(|line| line != "true") {
            return Err(results.into());
        }
        // A filter may deny anything.
        if self.seen.json_text().is_some_and(is_undecoded) {
            failure.guess = Some(Guess::Undecoded);
            return Err(results.into());
        }
        Ok(())
    }

    /// The last response that counts must have the status. So must the others, unless they may only
    /// prepare for it.
    fn status(&self, test: &Test, is_default: bool) -> Result<(), Actual> {
        let is_left_to_script = |response: &Response| {
            is_default
                && self
                    .curl(response)
                    .is_some_and(|curl| curl.status_is_tested)
        };
        let counted: Vec<&Response> = self
            .seen
            .responses
            .iter()
            .filter(|response| self.counts(response))
            .collect();
        let last = counted
            .last()
            .copied()
            .or(self.seen.responses.last())
            .ok_or("no response")?;
        let earlier = counted
            .iter()
            .rev()
            .skip(1)
            .copied()
            .filter(|response| !self.prepares(response) || response.command == last.command);
        let wrong = [last].into_iter().chain(earlier).find(|response| {
            !is_left_to_script(response)
                && !self.tester.holds_of_number(test, response.status.into())
        });
        wrong.map_or(Ok(()), |response| Err(response.status.to_string().into()))
    }

    /// The real curl that received a response.
    fn command(&self, response: &Response) -> Option<&'a Command> {
        Some(&self.script?.commands[response.command?])
    }

    pub(super) fn curl(&self, response: &Response) -> Option<&'a CurlUse> {
        self.command(response)?.curl.as_ref()
    }

    fn counts(&self, response: &Response) -> bool {
        self.command(response)
            .is_none_or(|command| matches!(command.duty, Duty::Succeed | Duty::Stated))
    }

    fn prepares(&self, response: &Response) -> bool {
        (200..400).contains(&response.status)
            && self.curl(response).is_some_and(|curl| curl.prepares)
    }

    fn holds(&self, subject: &Subject, test: &Test, failure: &mut Failure) -> Result<(), Actual> {
        let found = match self
            .styled(subject, test)
            .or_else(|| self.shown(subject, test))
        {
            Some(found) => found,
            None => self.find(subject)?,
        };
        let value = found.value();
        let holds = self.tester.test(test, value) == Truth::Holds;
        if let Some(guess) = self.rival(subject, test, value, holds) {
            failure.guess = Some(guess);
            failure.clues = self.tester.clues(test, value);
            if let Some(line) = self.mention(subject).filter(|_| guess == Guess::Mention) {
                return Err(line.into());
            }
            let is_counted = matches!(subject, Subject::Count | Subject::Lines);
            return Err(self
                .seen
                .text()
                .filter(|_| is_counted)
                .map_or_else(|| value.show(), |text| text.trim().to_owned())
                .into());
        }
        if holds {
            return self.each_denied_header(subject, test);
        }
        failure.sides = match (test, value.json()) {
            (Test::Object { .. } | Test::Array { .. }, Some(json)) => {
                Some((pretty(&self.as_near_as(test, json)), pretty(json)))
            }
            (Test::Lines(lines), _) => Some((lines.join("\n") + "\n", value.show() + "\n")),
            (Test::Shown(lines), _) => value.string().map(|text| transcript::sides(text, lines)),
            _ => None,
        };
        failure.clues = match (test, value) {
            (Test::Equals(text) | Test::String(text), Value::Text(actual))
                if text.contains('\n') =>
            {
                vec![Clue::at_difference(text, &actual.text)]
            }
            // The subject is some of the lines, and the output has them all.
            (_, Value::Lines([first, ..])) if *subject != Subject::Lines => {
                vec![Clue::Words(first.text.to_string())]
            }
            _ if *subject == Subject::LastLine => vec![Clue::End],
            _ => self.tester.clues(test, value),
        };
        if *subject == Subject::Output
            && !test.is_negative()
            && self.tester.holds_of_text(test, &self.seen.stderr)
        {
            failure.fix =
                Some("that is on stderr: write \"prints … to stderr\", or add `2>&1`".into());
        }
        if self.seen.may_be_anothers {
            failure.guess = Some(Guess::SharedId);
        }
        Err(Actual(match (subject, self.seen.present) {
            (Subject::Presence, Some(false)) if !self.seen.detail.is_empty() => {
                self.seen.detail.clone()
            }
            (Subject::Cookie(_, CookiePart::Has(_)), _) if *test == Test::truth(true) => {
                "it lacks it".into()
            }
            (Subject::Cookie(_, CookiePart::Has(_)), _) => "it has it".into(),
            (Subject::Change, _) => "it was so before".into(),
            (Subject::Presence, Some(true)) => "it is there".into(),
            (Subject::Presence, Some(false)) => "it is not there".into(),
            (Subject::Entry, _) if self.seen.entry.as_deref() == Some("nothing") => {
                "it does not exist".into()
            }
            (Subject::Entry, _) => format!("it is a {}", value.show()),
            _ => self.tester.culprit(test, value),
        }))
    }

    /// The expected JSON with the actual values wherever they are acceptable, so that a diff shows
    /// only what is wrong.
    fn as_near_as(&self, test: &Test, actual: &Json) -> Json {
        match (test, actual) {
            _ if self.tester.test(test, Value::Json(actual)) == Truth::Holds => actual.clone(),
            (Test::Object { fields, open }, Json::Object(object)) => {
                let wanted = fields.iter().map(|(key, test)| {
                    (
                        key.clone(),
                        object
                            .get(key)
                            .map_or_else(|| test.sketch(), |field| self.as_near_as(test, field)),
                    )
                });
                let kept = if *open {
                    object.clone()
                } else {
                    BTreeMap::new()
                };
                Json::Object(kept.into_iter().chain(wanted).collect())
            }
            (Test::Array { items, .. }, Json::Array(array)) if items.len() == array.len() => {
                Json::Array(
                    items
                        .iter()
                        .zip(array)
                        .map(|(test, item)| self.as_near_as(test, item))
                        .collect(),
                )
            }
            _ => test.sketch(),
        }
    }
}

fn found(finding: Finding, failure: &mut Failure) -> Option<Actual> {
    let instead = finding.err()?;
    failure.guess = instead.guess;
    Some(instead.actual.into())
}

fn pretty(json: &Json) -> String {
    format!("{json:#}\n")
}
