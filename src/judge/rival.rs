//! Second readings of a claim, which only the observation can show to matter.

use super::Failure;
use super::claim::{Actual, Judge};
use super::content::{Value, is_undecoded};
use super::diagnostics;
use super::value::{Tester, Truth};
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::cookie::{ABSENT, CookiePart, SET};
use crate::plan::model::enumeration;
use crate::plan::model::json::Json;
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;

impl Judge<'_> {
    /// The other reading under which a claim comes out differently, if there is one.
    pub fn rival(
        &self,
        subject: &Subject,
        test: &Test,
        value: Value,
        holds: bool,
    ) -> Option<Guess> {
        let strict = Tester {
            is_strict: true,
            ..self.tester
        };
        match subject {
            Subject::Count if self.counts_disagree() => Some(Guess::SeveralCounts),
            Subject::Lines if self.holds_with_blank_lines(test) == Some(!holds) => {
                Some(Guess::BlankLines)
            }
            _ if !holds
                && !test.is_negative()
                && test.involves(|part| part.text().is_some_and(|text| !text.is_ascii()))
                && is_undecoded(&value.show()) =>
            {
                Some(Guess::Undecoded)
            }
            Subject::Cookie(_, CookiePart::State | CookiePart::Held)
                if !holds && test.text() == Some(ABSENT) && value.string() != Some(SET) =>
            {
                Some(Guess::ClearedCookie)
            }
            Subject::Cookie(name, CookiePart::Held) if holds && self.is_held(name.as_ref()) => {
                Some(Guess::HeldCookie)
            }
            Subject::Header(name) if !holds && self.is_among_values(name, test) => {
                Some(Guess::PartOfHeader)
            }
            _ if !holds && may_mean_another_list(test, value) => Some(Guess::WhichList),
            _ if !holds => None,
            Subject::ErrorLines | Subject::WarningLines
                if test.is_negative() && is_undecoded(self.all_printed()) =>
            {
                Some(Guess::Undecoded)
            }
            _ if test.is_negative() && self.mention(subject).is_some() => Some(Guess::Mention),
            Subject::Header(name) if *test == Test::Empty && !self.headers(name).is_empty() => {
                Some(Guess::EmptyHeader)
            }
            Subject::Output | Subject::Printed
                if matches!(test, Test::Not(_)) && test.is_negative() && self.hides_body() =>
            {
                Some(Guess::UnseenBody)
            }
            Subject::Header(name) if self.needs_several(name, test) => Some(Guess::SeveralHeaders),
            _ if test.involves(|part| self.is_untrue_at_the_root(part, value)) => {
                Some(Guess::Depth)
            }
            _ if strict.test(test, value) == Truth::Holds => None,
            _ if test.involves(|part| matches!(part, Test::Sorted { .. })) => {
                Some(Guess::Collation)
            }
            _ if is_undecoded(&value.show()) => Some(Guess::Undecoded),
            _ if test.is_negative() => Some(Guess::StandIn),
            _ => Some(Guess::Whole),
        }
    }

    /// "The response" may take in the headers, where curl prints them or a list names one.
    pub fn denied_of_headers(&self, claim: &Claim, failure: &mut Failure) -> Result<(), Actual> {
        let Assertion::Holds(Subject::Body, test @ Test::Not(denied)) = &claim.assertion else {
            return Ok(());
        };
        let printed = self
            .seen
            .output
            .as_deref()
            .filter(|output| output.starts_with("HTTP/"));
        let is_open = denied.text().is_some() && !claim.quote.to_lowercase().contains("body");
        let is_printed = printed.is_some_and(|printed| !self.tester.holds_of_text(test, printed));
        if is_open && (is_printed || self.lists_a_header(denied)) {
            failure.guess = Some(Guess::Headers);
            return Err("the headers do".into());
        }
        Ok(())
    }

    /// In lower case, `date` or `server` is more likely a field.
    fn lists_a_header(&self, test: &Test) -> bool {
        let names = enumeration::members(test.text().unwrap_or_default());
        names.iter().any(|name| {
            (name.contains('-') || name.starts_with(char::is_uppercase))
                && !self.headers(&name.to_lowercase()).is_empty()
        })
    }

    /// A line that may report an error or a warning, though it has no form that we know.
    pub fn mention(&self, subject: &Subject) -> Option<&str> {
        match subject {
            Subject::ErrorLines => diagnostics::mention(self.all_printed(), "error"),
            Subject::WarningLines => diagnostics::mention(self.all_printed(), "warning"),
            _ => None,
        }
    }

    /// Whether `curl -f` kept a body back, so that nothing can be denied of it.
    fn hides_body(&self) -> bool {
        self.seen.responses.last().is_some_and(|response| {
            response.status >= 400
                && self
                    .curl(response)
                    .is_some_and(|curl| curl.drops_error_body)
        })
    }

    /// What is denied of a header that came several times is denied of each.
    pub fn each_denied_header(&self, subject: &Subject, test: &Test) -> Result<(), Actual> {
        let (Subject::Header(name), Test::Not(_)) = (subject, test) else {
            return Ok(());
        };
        match self
            .headers(name)
            .into_iter()
            .find(|value| !self.tester.holds_of_text(test, value))
        {
            Some(value) if test.is_negative() => Err(value.into()),
            _ => Ok(()),
        }
    }

    fn headers(&self, name: &str) -> Vec<&str> {
        let last = self.seen.responses.last();
        last.map_or_else(Vec::new, |response| response.values(name))
    }

    /// Whether the scenario holds the cookie of some name, or any.
    fn is_held(&self, name: Option<&String>) -> bool {
        let mut held = self.seen.held_cookies.iter();
        held.any(|own| name.is_none_or(|name| name == own))
    }

    /// Whether a header has what it is said to be among its values, in one line or in several.
    fn is_among_values(&self, name: &str, test: &Test) -> bool {
        let Test::Equals(expected) = test else {
            return false;
        };
        let lines = self.headers(name);
        let values: Vec<&str> = lines
            .iter()
            .flat_map(|line| line.split([',', ';']))
            .collect();
        let expected = self.tester.literal(expected);
        let mut wanted = expected.split([',', ';']);
        wanted.all(|part| values.iter().any(|value| value.trim() == part.trim()))
    }

    /// Whether the parts of a claim hold only of different headers of one name.
    fn needs_several(&self, name: &str, test: &Test) -> bool {
        let values = self.headers(name);
        matches!(test, Test::All(_))
            && values.len() > 1
            && !values
                .iter()
                .any(|value| self.tester.holds_of_text(test, value))
    }

    /// Whether a count of a command's lines holds if blank ones count too.
    fn holds_with_blank_lines(&self, test: &Test) -> Option<bool> {
        let Test::Length(count) = test else {
            return None;
        };
        let output = self.seen.text().filter(|_| self.seen.entry.is_none())?;
        let lines = output.trim().lines().count();
        Some(self.tester.holds_of_number(count, lines))
    }

    /// Whether fields that were found somewhere are at the root too, with other values.
    fn is_untrue_at_the_root(&self, test: &Test, value: Value) -> bool {
        let Test::Somewhere(inner) = test else {
            return false;
        };
        let (Test::Object { fields, .. }, Some(root)) = (&**inner, value.json()) else {
            return false;
        };
        fields.iter().all(|(key, _)| root.get(key).is_some())
            && self.tester.test(test, value) == Truth::Holds
            && self.tester.test(inner, value) != Truth::Holds
    }
}

/// Whether "the items" are not there under that name, beside a list that has another.
fn may_mean_another_list(test: &Test, value: Value) -> bool {
    let (Test::Listed(name, _), Some(Json::Object(fields))) = (test, value.json()) else {
        return false;
    };
    !fields.contains_key(name) && fields.values().any(|field| field.as_array().is_some())
}
