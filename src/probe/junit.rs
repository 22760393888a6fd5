//! The test cases in a JUnit report.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Case {
    pub name: String,
    pub class: String,
    pub file: String,
    /// The names of the `testsuite` elements around it.
    pub groups: String,
    pub outcome: Outcome,
    /// Why it failed or was skipped, in its own words.
    pub message: String,
    /// Its stack trace, or the like.
    pub detail: String,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, Serialize)]
pub enum Outcome {
    #[default]
    Passed,
    Skipped,
    Failed,
    /// It is no test, but stands for some that could not be loaded.
    Broken,
}

#[derive(Debug, thiserror::Error)]
pub enum JunitError {
    #[error("{0}")]
    Xml(#[from] quick_xml::Error),
    #[error("it ends before its elements do")]
    CutShort,
    #[error("it has no `testsuite` or `testsuites` at its top")]
    NotJunit,
}

#[derive(Default)]
struct Parser {
    cases: Vec<Case>,
    /// The elements that are open, each with its `name` and `file`.
    open: Vec<Element>,
    /// The case that is being read.
    case: Option<Case>,
    has_root: bool,
    /// The most failures that a suite says it holds.
    stated_failures: u64,
}

struct Element {
    tag: String,
    name: String,
    file: String,
}

pub fn read(xml: &str) -> Result<Vec<Case>, JunitError> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser::default();
    loop {
        match reader.read_event()? {
            Event::Start(tag) => parser.start(&tag)?,
            Event::End(_) => parser.end(),
            Event::Text(text) => parser.text(&String::from_utf8_lossy(&text)),
            Event::CData(text) => parser.text(&String::from_utf8_lossy(&text)),
            Event::GeneralRef(name) => parser.text(&unescape(&[b"&", &*name, b";"].concat())),
            Event::Eof => return parser.finish(),
            _ => {}
        }
    }
}

fn unescape(bytes: &[u8]) -> String {
    html_escape::decode_html_entities(&String::from_utf8_lossy(bytes)).into_owned()
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String, quick_xml::Error> {
    let found = tag.try_get_attribute(name)?;
    Ok(found.map_or_else(String::new, |found| unescape(&found.value)))
}

impl Parser {
    fn start(&mut self, start: &BytesStart) -> Result<(), JunitError> {
        let element = Element {
            tag: String::from_utf8_lossy(start.local_name().as_ref()).into_owned(),
            name: attribute(start, "name")?,
            file: attribute(start, "file")?,
        };
        match element.tag.as_str() {
            "testsuites" | "testsuite" => {
                self.has_root = true;
                for count in ["failures", "errors"] {
                    let stated = attribute(start, count)?.parse().unwrap_or(0);
                    self.stated_failures = self.stated_failures.max(stated);
                }
            }
            _ if self.open.is_empty() => return Err(JunitError::NotJunit),
            "testcase" => self.start_case(start, &element)?,
            "failure" | "error" => self.note(Outcome::Failed, attribute(start, "message")?),
            "skipped" => self.note(Outcome::Skipped, attribute(start, "message")?),
            _ => {}
        }
        self.open.push(element);
        Ok(())
    }

    fn start_case(&mut self, start: &BytesStart, element: &Element) -> Result<(), JunitError> {
        let mut files = self.open.iter().chain([element]).map(|open| &open.file);
        let outcome = match attribute(start, "status")?.to_lowercase().as_str() {
            "fail" | "failed" | "failure" | "error" => Outcome::Failed,
            "notrun" | "skipped" | "disabled" | "ignored" | "pending" => Outcome::Skipped,
            _ => Outcome::Passed,
        };
        let suites = self.open.iter().filter(|open| open.tag == "testsuite");
        let groups: Vec<&str> = suites.map(|suite| suite.name.as_str()).collect();
        let case = Case {
            groups: groups.join(" > "),
            name: element.name.clone(),
            class: attribute(start, "classname")?,
            file: files
                .rfind(|file| !file.is_empty())
                .cloned()
                .unwrap_or_default(),
            outcome,
            ..Case::default()
        };
        self.cases.extend(self.case.replace(case));
        Ok(())
    }

    fn note(&mut self, outcome: Outcome, message: String) {
        let suite = self.open.iter().rfind(|open| open.tag == "testsuite");
        let suite = suite.map_or("", |suite| &suite.name);
        match &mut self.case {
            Some(case)
                if outcome > case.outcome || outcome == case.outcome && case.message.is_empty() =>
            {
                (case.outcome, case.message) = (outcome, message);
            }
            None if outcome == Outcome::Failed => self.cases.push(Case {
                name: suite.to_owned(),
                outcome: Outcome::Broken,
                message,
                ..Case::default()
            }),
            _ => {}
        }
        if let Some(case) = &mut self.case
            && case.outcome == Outcome::Failed
            && stands_for_a_file(case, suite)
        {
            case.outcome = Outcome::Broken;
        }
    }

    fn text(&mut self, text: &str) {
        let tag = self.open.last().map_or("", |open| &open.tag);
        if let Some(case) = &mut self.case
            && matches!(tag, "failure" | "error" | "skipped")
        {
            case.detail += text;
        }
    }

    fn end(&mut self) {
        if self.open.pop().is_some_and(|open| open.tag == "testcase") {
            self.cases.extend(self.case.take());
        }
    }

    fn finish(mut self) -> Result<Vec<Case>, JunitError> {
        if !self.open.is_empty() {
            return Err(JunitError::CutShort);
        }
        if !self.has_root {
            return Err(JunitError::NotJunit);
        }
        let has_failure = self
            .cases
            .iter()
            .any(|case| case.outcome >= Outcome::Failed);
        if self.stated_failures > 0 && !has_failure {
            self.cases.push(Case {
                name: "the report".into(),
                outcome: Outcome::Broken,
                message: "it counts failures, and names none".into(),
                ..Case::default()
            });
        }
        fail_groups(&mut self.cases);
        Ok(self.cases)
    }
}

/// vitest reports a failed hook as a case with the name of its `describe`.
fn fail_groups(cases: &mut [Case]) {
    let failed = cases.iter().filter(|case| case.outcome == Outcome::Failed);
    for hook in failed.cloned().collect::<Vec<_>>() {
        for case in cases.iter_mut() {
            let rest = case.name.strip_prefix(&hook.name);
            if case.outcome == Outcome::Passed
                && rest.is_some_and(|rest| rest.starts_with(" > "))
                && case.class == hook.class
            {
                case.outcome = Outcome::Failed;
                case.message = format!("a hook of `{}` failed: {}", hook.name, hook.message);
            }
        }
    }
}

/// How pytest, vitest and Go's reporters tell of a file that does not load.
fn stands_for_a_file(case: &Case, suite: &str) -> bool {
    case.message == "collection failure"
        || case.name == case.class && case.name == suite && case.name.contains('.')
        || case.name.contains("[build failed]")
        || case.name == "TestMain"
}

#[cfg(test)]
mod tests {
    use super::{Outcome, read};

    fn outcomes(cases: &str) -> Vec<Outcome> {
        let cases = read(&format!("<testsuite name='a.js'>{cases}</testsuite>")).unwrap();
        cases.iter().map(|case| case.outcome).collect()
    }

    #[test]
    fn each_way_not_to_pass_is_seen() {
        for (case, outcome) in [
            ("<testcase name='a'/>", Outcome::Passed),
            (
                "<testcase><system-out>error</system-out></testcase>",
                Outcome::Passed,
            ),
            ("<testcase status='notrun'/>", Outcome::Skipped),
            ("<testcase><skipped/></testcase>", Outcome::Skipped),
            ("<testcase><error/><skipped/></testcase>", Outcome::Failed),
            (
                "<testcase><skipped message='a'/><failure/></testcase>",
                Outcome::Failed,
            ),
            ("<error message='no database'/>", Outcome::Broken),
            (
                "<testcase name='a.js' classname='a.js'><failure/></testcase>",
                Outcome::Broken,
            ),
        ] {
            assert_eq!(outcomes(case), [outcome], "{case}");
        }
    }

    #[test]
    fn only_whole_junit_is_read() {
        for xml in [
            "",
            "ok",
            "<html/>",
            "<testsuite><testcase/>",
            "<testsuite></a>",
        ] {
            assert!(read(xml).is_err(), "{xml}");
        }
    }
}
