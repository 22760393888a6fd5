//! Second readings of a claim, which only the observation can show to matter.

use super::claim::{Actual, Judge};
use super::content::{Content, Value};
use super::value::{Tester, Truth};
use crate::plan::model::check::Subject;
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
            _ if !holds => None,
            Subject::Header(name) if self.needs_several(name, test) => Some(Guess::SeveralHeaders),
            _ if test.involves(|part| self.is_untrue_at_the_root(part, value)) => {
                Some(Guess::Depth)
            }
            _ if strict.test(test, value) == Truth::Holds => None,
            _ if test.is_negative() => Some(Guess::StandIn),
            _ => Some(Guess::Whole),
        }
    }

    /// What is denied of a header that came several times is denied of each.
    pub fn each_denied_header(&self, subject: &Subject, test: &Test) -> Result<(), Actual> {
        let (Subject::Header(name), Test::Not(_)) = (subject, test) else {
            return Ok(());
        };
        match self
            .headers(name)
            .into_iter()
            .find(|value| !self.holds_of(test, value))
        {
            Some(value) if test.is_negative() => Err(value.into()),
            _ => Ok(()),
        }
    }

    fn headers(&self, name: &str) -> Vec<&str> {
        let all = self
            .seen
            .responses
            .last()
            .into_iter()
            .flat_map(|response| &response.headers);
        all.filter(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
            .collect()
    }

    fn holds_of(&self, test: &Test, text: &str) -> bool {
        self.tester.test(test, Value::Text(&Content::new(text))) == Truth::Holds
    }

    /// Whether the parts of a claim hold only of different headers of one name.
    fn needs_several(&self, name: &str, test: &Test) -> bool {
        let values = self.headers(name);
        matches!(test, Test::All(_))
            && values.len() > 1
            && !values.iter().any(|value| self.holds_of(test, value))
    }

    /// Whether a count of a command's lines holds if blank ones count too.
    fn holds_with_blank_lines(&self, test: &Test) -> Option<bool> {
        let Test::Length(count) = test else {
            return None;
        };
        let output = self.seen.text().filter(|_| self.seen.entry.is_none())?;
        let lines = output.trim().lines().count();
        Some(self.tester.test(count, Value::Json(&lines.into())) == Truth::Holds)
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
