//! Finds the subject of a claim in an observation.

use super::claim::{Actual, Judge};
use super::content::{Content, Value};
use super::runner::summary;
use super::value::{Truth, sought};
use super::{cookie, diagnostics, escapes, page, script};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::json::Json;
use crate::plan::model::number::Number;
use crate::plan::model::page::{Noise, StorePart};
use crate::plan::model::value::Test;
use crate::probe::{PageView, Response};

pub enum Found<'a> {
    Text(Content<'a>),
    Shared(&'a Content<'a>),
    Json(Json),
    Lines(Vec<Content<'a>>),
}

impl Found<'_> {
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Text(content) => Value::Text(content),
            Self::Shared(content) => Value::Text(content),
            Self::Json(json) => Value::Json(json),
            Self::Lines(lines) => Value::Lines(lines),
        }
    }
}

impl<'a> Judge<'a> {
    /// The subject's value, or why there is none.
    pub fn find(&self, subject: &Subject) -> Result<Found<'_>, Actual> {
        let seen = self.seen;
        Ok(match subject {
            Subject::Status => number(self.response()?.status.into()),
            Subject::Exit => number(
                script::exit_code(self.script, seen)
                    .ok_or("no command ran")?
                    .unsigned_abs()
                    .into(),
            ),
            Subject::Output => text(self.output()?),
            Subject::Stderr => text(&seen.stderr),
            Subject::TurnOutput(turn) => text(&seen.turns.get(*turn).ok_or("it never ran")?.0),
            Subject::TurnExit(turn) => {
                let (_, code) = seen.turns.get(*turn).ok_or("it never ran")?;
                number(code.unsigned_abs().into())
            }
            Subject::Printed if seen.stderr.is_empty() => text(self.output()?),
            Subject::Printed => {
                Found::Text(Content::new(format!("{}\n{}", self.output()?, seen.stderr)))
            }
            Subject::Body => text(
                self.response()?
                    .body
                    .as_deref()
                    .ok_or("the body was not printed whole, or cannot be unpacked")?,
            ),
            Subject::Json => Found::Shared(self.json.as_ref().ok_or_else(|| self.why_no_output())?),
            Subject::ServedTitle => {
                let title = self
                    .response()?
                    .body
                    .as_deref()
                    .and_then(super::html::title);
                Found::Text(Content::new(title.ok_or("it has no title")?))
            }
            Subject::FirstLine => text(self.filled_lines()?.next().unwrap_or_default()),
            Subject::LastLine => text(self.filled_lines()?.next_back().unwrap_or_default()),
            Subject::Header(name) => Found::Text(Content::new(
                self.response()?.header(name).unwrap_or_default(),
            )),
            Subject::Cookie(name, part) => {
                let now = seen.time.ok_or("no time was measured")?;
                // For a page, the browser's own cookies stand in the place of those that were set.
                let response = seen
                    .responses
                    .last()
                    .ok_or("there is no response to look at")?;
                let found = cookie::find(response, name.as_deref(), part, now);
                text(found.map_err(|missing| missing.to_string())?)
            }
            Subject::Location => Found::Text(Content::new(
                self.response()?.header("location").unwrap_or_default(),
            )),
            Subject::Count => number(sum(&self.each_count()?)),
            Subject::Lines if seen.entry.is_some() => lines(self.output()?.lines().collect()),
            Subject::Lines => lines(self.filled_lines()?.collect()),
            Subject::Bytes => number(seen.size.ok_or_else(|| self.why_no_output())?),
            Subject::TestsPassed => {
                let summary = summary::read(self.all_printed()).ok_or("no summary of tests")?;
                if summary.failed != 0 {
                    return Err(format!("{} failed", summary.failed).into());
                }
                number(summary.passed)
            }
            Subject::ErrorLines => lines(diagnostics::lines(self.all_printed(), "error")),
            Subject::WarningLines => lines(diagnostics::lines(self.all_printed(), "warning")),
            Subject::Millis if seen.page.is_some() => {
                return Err("the time of a step in a browser is not measured".into());
            }
            Subject::Millis => {
                let millis = Number::of_float((seen.millis * 10.0).ceil() / 10.0);
                Found::Json(Json::Number(millis.ok_or("no time was measured")?))
            }
            Subject::Entry => text(seen.entry.as_deref().ok_or("no path was looked at")?),
            Subject::Change => Found::Json(Json::Bool(seen.has_changed)),
            Subject::Presence => {
                Found::Json(Json::Bool(seen.present.ok_or("nothing was looked for")?))
            }
            Subject::Title => text(&self.page()?.title),
            Subject::Address => text(&self.page()?.address),
            Subject::VisibleText => text(self.page()?.readings.first()),
            Subject::Storage(store, part) => {
                let entries = self.page()?.storage.get(store).ok_or("it was not read")?;
                stored(entries, part)?
            }
            Subject::Noise(noise) => {
                let page = &self.page()?.console;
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

    /// The reading of a page's text that decides a test. Its parts may need different ones.
    pub fn shown(&self, subject: &Subject, test: &Test) -> Option<Found<'_>> {
        let page = self.seen.page.as_ref();
        let readings = &page.filter(|_| *subject == Subject::VisibleText)?.readings;
        let together = readings.plain.join("\n");
        if matches!(test, Test::All(_)) && self.tester.holds_of_text(test, &together) {
            return Some(Found::Text(Content::new(together)));
        }
        page::decisive(readings, test, &self.tester).map(text)
    }

    /// What was printed with its terminal escapes, for a test that is about them or that denies
    /// what a link may hide.
    pub fn styled(&self, subject: &Subject, test: &Test) -> Option<Found<'_>> {
        let [stdout, stderr] = self.seen.styled.as_ref()?;
        let printed = match subject {
            Subject::Output => stdout.clone(),
            Subject::Stderr => stderr.clone(),
            Subject::Printed => format!("{stdout}\n{stderr}"),
            _ => return None,
        };
        let is_asked = test.involves(|part| sought(part).is_some_and(escapes::names_a_sequence));
        let hidden: Vec<&str> = printed
            .split("\x1b]")
            .skip(1)
            .filter_map(|rest| rest.split(['\x07', '\x1b']).next())
            .collect();
        let denied = match test {
            Test::Not(denied) => denied.text(),
            _ => None,
        };
        let hides_it = denied.is_some_and(|text| hidden.iter().any(|part| part.contains(text)));
        if is_asked || hides_it {
            Some(Found::Text(Content::new(printed)))
        } else {
            None
        }
    }

    fn output(&self) -> Result<&'a str, Actual> {
        self.seen.text().ok_or_else(|| self.why_no_output().into())
    }

    fn filled_lines(&self) -> Result<impl DoubleEndedIterator<Item = &'a str> + use<'a>, Actual> {
        Ok(self
            .output()?
            .lines()
            .filter(|line| !line.trim().is_empty()))
    }

    /// A browser tells us the status of a page, and no more of its response.
    fn response(&self) -> Result<&'a Response, Actual> {
        match self.seen.responses.last() {
            Some(response) if self.seen.page.is_none() => Ok(response),
            _ => Err("there is no response to look at".into()),
        }
    }

    fn page(&self) -> Result<&'a PageView, Actual> {
        self.seen
            .page
            .as_ref()
            .ok_or_else(|| "no page was open".into())
    }

    fn why_no_output(&self) -> String {
        match (self.seen.entry.as_deref(), self.seen.present) {
            (Some("nothing"), _) => "the file does not exist".into(),
            (Some(kind), _) => format!("it is a {kind}"),
            (_, Some(false)) if !self.seen.detail.is_empty() => self.seen.detail.clone(),
            (_, Some(false)) => "it is not set".into(),
            _ => format!("`{}` gave nothing to read", self.check.action),
        }
    }

    /// What the commands printed, before `| tail` or a redirection lost any of it.
    pub(super) fn all_printed(&self) -> &str {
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

    /// The numbers from `grep -c` or `wc`: one for each file.
    fn each_count(&self) -> Result<Vec<u64>, Actual> {
        let output = self.output()?;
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
        let mut numbers: Vec<u64> = lines
            .iter()
            .map(|line| count_in(line))
            .collect::<Option<_>>()
            .ok_or_else(|| format!("no count: {output}"))?;
        let found_nothing = self.script.is_some_and(|script| {
            self.seen
                .trace
                .iter()
                .any(|ran| script.commands[ran.command].search && ran.status == 1)
        });
        if numbers.is_empty() && !found_nothing {
            return Err("no count was printed".into());
        }
        if numbers.len() > 1 && lines.last().is_some_and(|line| line.ends_with(" total")) {
            numbers.pop();
        }
        Ok(numbers)
    }

    /// Whether it matters if each file's count is meant, or their sum.
    pub fn counts_disagree(&self) -> bool {
        let each = self.each_count().unwrap_or_default();
        each.len() > 1
            && self.count_fits(sum(&each)) != each.iter().all(|count| self.count_fits(*count))
    }

    /// Whether every claim about the count would hold of this number.
    fn count_fits(&self, number: u64) -> bool {
        self.check
            .claims
            .iter()
            .all(|claim| match &claim.assertion {
                Assertion::Holds(Subject::Count, test) => {
                    self.tester
                        .test(test, Value::Json(&Json::Number(number.into())))
                        == Truth::Holds
                }
                _ => true,
            })
    }
}

fn number(number: u64) -> Found<'static> {
    Found::Json(Json::Number(number.into()))
}

fn text(text: &str) -> Found<'_> {
    Found::Text(Content::new(text))
}

fn lines(lines: Vec<&str>) -> Found<'_> {
    Found::Lines(lines.into_iter().map(Content::new).collect())
}

/// `grep -c` puts the number after a file's name, and `wc` before it.
fn count_in(line: &str) -> Option<u64> {
    line.rsplit(':')
        .next()?
        .trim()
        .parse()
        .ok()
        .or_else(|| line.split_whitespace().next()?.parse().ok())
}

fn sum(counts: &[u64]) -> u64 {
    counts.iter().copied().fold(0, u64::saturating_add)
}

fn stored<'a>(entries: &'a [(String, String)], part: &StorePart) -> Result<Found<'a>, Actual> {
    let lines: Vec<String> = match part {
        StorePart::Value(wanted) => {
            let entry = entries.iter().find(|(key, _)| key == wanted);
            return Ok(text(&entry.ok_or("it has no such key")?.1));
        }
        StorePart::Keys => entries.iter().map(|(key, _)| key.clone()).collect(),
        StorePart::Text => entries
            .iter()
            .map(|(key, value)| format!("{key}: {value}"))
            .collect(),
    };
    Ok(Found::Text(Content::new(lines.join("\n"))))
}
