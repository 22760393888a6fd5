//! One claim against one observation: finds its subject, tests it, and says what was there instead.

use std::cell::OnceCell;

use serde_json::Value as Json;

use super::value::{Content, Fills, Tester, Truth, Value};
use super::{Failure, element, script, shape, summary};
use crate::plan::model::check::{Assertion, Check, Claim, Subject};
use crate::plan::model::page::{ElementFact, Noise};
use crate::plan::model::script::{Duty, Script};
use crate::plan::model::value::{Segment, Test};
use crate::probe::{Observation, Response};

pub fn is_status(claim: &Claim) -> bool {
    matches!(claim.assertion, Assertion::Holds(Subject::Status, _))
}

/// Whether a claim about a page could hold only because the page has not finished yet.
pub fn waits_for_calm(claim: &Claim) -> bool {
    match &claim.assertion {
        Assertion::Holds(Subject::Address, _)
        | Assertion::Element(_, ElementFact::Count { .. }) => true,
        Assertion::Holds(_, test) | Assertion::Element(_, ElementFact::Reads(_, test)) => {
            test.is_negative()
        }
        Assertion::Element(_, ElementFact::Visible(wanted) | ElementFact::Present(wanted)) => {
            !wanted
        }
        Assertion::Element(..) => true,
        Assertion::Jq(_) => false,
    }
}

/// The text at a path of a subject, for a later test. Null and the empty string are no values.
pub fn captured(from: &Subject, path: &[Segment], seen: &Observation) -> Option<String> {
    let text = match from {
        Subject::Header(name) => seen.responses.last()?.header(name)?,
        Subject::Json => {
            match shape::follow(&serde_json::from_str(seen.json_text()?).ok()?, path)?.as_slice() {
                [only] if !only.is_null() => only
                    .as_str()
                    .map_or_else(|| only.to_string(), str::to_owned),
                _ => return None,
            }
        }
        _ => seen.text()?.trim().to_owned(),
    };
    Some(text).filter(|text| !text.is_empty())
}

enum Found<'a> {
    Text(Content<'a>),
    Shared(&'a Content<'a>),
    Number(Json),
    Lines(Vec<Content<'a>>),
}

impl Found<'_> {
    fn value(&self) -> Value<'_> {
        match self {
            Self::Text(content) => Value::Text(content),
            Self::Shared(content) => Value::Text(content),
            Self::Number(number) => Value::Json(number),
            Self::Lines(lines) => Value::Lines(lines),
        }
    }
}

pub struct Judge<'a> {
    check: &'a Check,
    script: Option<&'a Script>,
    seen: &'a Observation,
    tester: Tester<'a>,
    json: Option<Content<'a>>,
    printed: OnceCell<String>,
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
                is_page: seen.page.is_some(),
            },
            json: seen.json_text().map(Content::new),
            printed: OnceCell::new(),
        }
    }

    pub fn claim(&self, index: usize, claim: &Claim) -> Result<(), Box<Failure>> {
        let mut failure = Failure::default();
        let actual = match &claim.assertion {
            Assertion::Holds(Subject::Status, test) => self.status(test).err(),
            Assertion::Holds(subject, test) => self.holds(subject, test, &mut failure).err(),
            Assertion::Element(_, fact) => match self
                .seen
                .page
                .as_ref()
                .and_then(|page| page.elements.get(index))
            {
                Some(found) => Some(element::judge(fact, found, &self.tester))
                    .filter(|(holds, _)| !holds)
                    .map(|(_, actual)| actual),
                None => Some("no page was open".into()),
            },
            Assertion::Jq(filter) => match self
                .seen
                .jq
                .get(filter)
                .map_or("", |results| results.trim())
            {
                "" => Some("no result".into()),
                results => results
                    .lines()
                    .any(|line| line != "true")
                    .then(|| results.to_owned()),
            },
        };
        let Some(actual) = actual else { return Ok(()) };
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
            ..failure
        }))
    }

    /// The last response that counts must have the status. So must the others, unless they may only prepare for it.
    fn status(&self, test: &Test) -> Result<(), String> {
        let command = |response: &Response| Some(&self.script?.commands[response.command?]);
        let counts = |response: &&Response| {
            command(response)
                .is_none_or(|command| matches!(command.duty, Duty::Succeed | Duty::Stated))
        };
        let counted: Vec<&Response> = self.seen.responses.iter().filter(counts).collect();
        let last = counted
            .last()
            .copied()
            .or(self.seen.responses.last())
            .ok_or("no response")?;
        let prepares = |response: &Response| {
            (200..400).contains(&response.status)
                && command(response)
                    .and_then(|command| command.curl)
                    .is_some_and(|curl| curl.prepares)
        };
        let earlier = counted
            .iter()
            .rev()
            .skip(1)
            .copied()
            .filter(|response| !prepares(response) || response.command == last.command);
        let wrong = [last].into_iter().chain(earlier).find(|response| {
            self.tester.test(test, Value::Json(&response.status.into())) != Truth::Holds
        });
        wrong.map_or(Ok(()), |response| Err(response.status.to_string()))
    }

    fn holds(&self, subject: &Subject, test: &Test, failure: &mut Failure) -> Result<(), String> {
        let found = self.find(subject)?;
        let value = found.value();
        if self.tester.test(test, value) == Truth::Holds {
            return Ok(());
        }
        let pretty = |json: &Json| format!("{json:#}\n");
        failure.sides = match (test, value.json()) {
            (Test::Object { .. } | Test::Array { .. }, Some(json)) => {
                Some((pretty(&self.as_near_as(test, json)), pretty(json)))
            }
            (Test::Lines(lines), _) => Some((lines.join("\n") + "\n", value.show() + "\n")),
            _ => None,
        };
        if *subject == Subject::Output
            && !test.is_negative()
            && self
                .tester
                .test(test, Value::Text(&Content::new(&self.seen.stderr)))
                == Truth::Holds
        {
            failure.fix =
                Some("that is on stderr: write \"prints … to stderr\", or add `2>&1`".into());
        }
        Err(match (subject, self.seen.present) {
            (Subject::Presence, Some(false)) if !self.seen.detail.is_empty() => {
                self.seen.detail.clone()
            }
            (Subject::Presence, Some(present)) => if present {
                "it is there"
            } else {
                "it is not there"
            }
            .into(),
            (Subject::Entry, _) if self.seen.entry.as_deref() == Some("nothing") => {
                "it does not exist".into()
            }
            (Subject::Entry, _) => format!("it is a {}", value.show()),
            _ => self.tester.culprit(test, value),
        })
    }

    /// The expected JSON with the actual values wherever they are acceptable, so that a diff shows only what is wrong.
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
                object
                    .clone()
                    .into_iter()
                    .filter(|_| *open)
                    .chain(wanted)
                    .collect()
            }
            (Test::Array { items, .. }, Json::Array(array)) if items.len() == array.len() => items
                .iter()
                .zip(array)
                .map(|(test, item)| self.as_near_as(test, item))
                .collect(),
            _ => test.sketch(),
        }
    }

    /// The subject's value, or why there is none.
    fn find(&self, subject: &Subject) -> Result<Found<'_>, String> {
        let seen = self.seen;
        let text = |text: &'a str| Found::Text(Content::new(text));
        let lines =
            |lines: Vec<&'a str>| Found::Lines(lines.into_iter().map(Content::new).collect());
        let output = || seen.text().ok_or_else(|| self.why_no_output());
        let filled =
            || output().map(|output| output.lines().filter(|line| !line.trim().is_empty()));
        // A browser tells us the status of a page, and no more of its response.
        let response = || {
            seen.responses
                .last()
                .filter(|_| seen.page.is_none())
                .ok_or("there is no response to look at")
        };
        let page = || seen.page.as_ref().ok_or("no page was open");
        Ok(match subject {
            Subject::Status => Found::Number(response()?.status.into()),
            Subject::Exit => Found::Number(
                script::exit_code(self.script, seen)
                    .ok_or("no command ran")?
                    .into(),
            ),
            Subject::Output => text(output()?),
            Subject::Stderr => text(&seen.stderr),
            Subject::Printed if seen.stderr.is_empty() => text(output()?),
            Subject::Printed => {
                Found::Text(Content::new(format!("{}\n{}", output()?, seen.stderr)))
            }
            Subject::Body => text(
                response()?
                    .body
                    .as_deref()
                    .ok_or("the body is compressed, cut short or saved to a file")?,
            ),
            Subject::Json => Found::Shared(self.json.as_ref().ok_or_else(|| self.why_no_output())?),
            Subject::FirstLine => text(filled()?.next().unwrap_or_default()),
            Subject::LastLine => text(filled()?.next_back().unwrap_or_default()),
            Subject::Header(name) => {
                Found::Text(Content::new(response()?.header(name).unwrap_or_default()))
            }
            Subject::Location => Found::Text(Content::new(
                response()?.header("location").unwrap_or_default(),
            )),
            Subject::Count => Found::Number(self.count(output()?)?.into()),
            Subject::Lines if seen.entry.is_some() => lines(output()?.lines().collect()),
            Subject::Lines => lines(filled()?.collect()),
            Subject::Bytes => Found::Number(seen.size.ok_or_else(|| self.why_no_output())?.into()),
            Subject::TestsPassed => {
                let summary = summary::tests(self.all_printed()).ok_or("no summary of tests")?;
                Found::Number(if summary.failed == 0 {
                    summary.passed.into()
                } else {
                    return Err(format!("{} failed", summary.failed));
                })
            }
            Subject::ErrorLines => Found::Lines(
                summary::diagnostics(self.all_printed(), "error")
                    .into_iter()
                    .map(Content::new)
                    .collect(),
            ),
            Subject::WarningLines => Found::Lines(
                summary::diagnostics(self.all_printed(), "warning")
                    .into_iter()
                    .map(Content::new)
                    .collect(),
            ),
            Subject::Millis if seen.page.is_some() => {
                return Err("the time of a step in a browser is not measured".into());
            }
            Subject::Millis => Found::Number(((seen.millis * 10.0).ceil() / 10.0).into()),
            Subject::Entry => text(seen.entry.as_deref().ok_or("no path was looked at")?),
            Subject::Presence => {
                Found::Number(seen.present.ok_or("nothing was looked for")?.into())
            }
            Subject::Title => text(&page()?.title),
            Subject::Address => text(&page()?.address),
            Subject::VisibleText => text(&page()?.text),
            Subject::Noise(noise) => {
                let page = page()?;
                let list = match noise {
                    Noise::Errors => &page.errors,
                    Noise::Warnings => &page.warnings,
                    Noise::Exceptions => &page.exceptions,
                    Noise::FailedRequests => &page.failed_requests,
                };
                lines(list.iter().map(String::as_str).collect())
            }
        })
    }

    fn why_no_output(&self) -> String {
        match (self.seen.entry.as_deref(), self.seen.present) {
            (Some("nothing"), _) => "the file does not exist".into(),
            (Some(kind), _) => format!("it is a {kind}"),
            (_, Some(false)) => "it is not set".into(),
            _ => format!("`{}` gave nothing to read", self.check.action),
        }
    }

    /// What the commands printed, before `| tail` or a redirection lost any of it.
    fn all_printed(&self) -> &str {
        self.printed.get_or_init(|| {
            let kept: Vec<&str> = self
                .seen
                .trace
                .iter()
                .filter_map(|ran| ran.printed.as_deref())
                .collect();
            if kept.is_empty() {
                format!(
                    "{}\n{}",
                    self.seen.stderr,
                    self.seen.text().unwrap_or_default()
                )
            } else {
                kept.join("\n")
            }
        })
    }

    /// The number from `grep -c` or `wc`. For several files it has to be the same whether each or the sum is meant.
    fn count(&self, output: &str) -> Result<u64, String> {
        let number = |line: &str| {
            line.rsplit(':')
                .next()?
                .trim()
                .parse::<u64>()
                .ok()
                .or_else(|| line.split_whitespace().next()?.parse().ok())
        };
        let mut lines: Vec<&str> = output
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        // What `; echo "exit: $?"` adds is no count.
        let echoes_status = self.script.is_some_and(|script| {
            script
                .source
                .lines()
                .last()
                .is_some_and(|line| line.contains("echo") && line.contains("$?"))
        });
        lines.truncate(lines.len().saturating_sub(usize::from(echoes_status)));
        let numbers: Vec<u64> = lines
            .iter()
            .map(|line| number(line))
            .collect::<Option<_>>()
            .ok_or_else(|| format!("no count: {output}"))?;
        let found_nothing = self.script.is_some_and(|script| {
            self.seen
                .trace
                .iter()
                .any(|ran| script.commands[ran.command].search && ran.status == 1)
        });
        let Some(&first) = numbers.first() else {
            return if found_nothing {
                Ok(0)
            } else {
                Err("no count was printed".into())
            };
        };
        // `grep -c x f || echo 0` prints its zero twice.
        if numbers.len() == 1 || numbers.iter().all(|number| *number == 0) {
            return Ok(first);
        }
        let has_total = lines.last().is_some_and(|line| line.ends_with(" total"));
        let each = &numbers[..numbers.len() - usize::from(has_total)];
        let sum = each.iter().copied().fold(0, u64::saturating_add);
        let holds = |number: &u64| {
            let counts = self.check.claims.iter().filter_map(|claim| {
                if let Assertion::Holds(Subject::Count, test) = &claim.assertion {
                    Some(test)
                } else {
                    None
                }
            });
            Truth::all(counts.map(|test| self.tester.test(test, Value::Json(&(*number).into()))))
                == Truth::Holds
        };
        if holds(&sum) && !each.iter().all(holds) {
            Err(format!(
                "several counts, of which only the sum fits: {output}"
            ))
        } else {
            Ok(sum)
        }
    }
}
