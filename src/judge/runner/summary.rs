//! How many tests a runner says that it ran.

use std::sync::OnceLock;

use regex::{Captures, Regex};

/// The totals of every summary in some output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub passed: u64,
    pub failed: u64,
}

/// What a task runner puts before each line of a task.
const LINE_START: &str = r"^(?:[!-~]+ +\| |[!-~]+:[!-~]+: |[!-~]+ test: )?[ \t]*";

/// Text that a summary holds, and a pattern for its whole line, so that what a test logs is not
/// taken for one. A group holds a number or counts once; `counts` holds pairs such as `3 passed`.
const FORMATS: &[(&str, &str)] = &[
    // cargo test, then nextest, jest and vitest
    ("test result:", r"test result: \w+\. (?<counts>.*)"),
    ("Summary [", r"Summary \[.*\] .* run: (?<counts>.*)"),
    ("Tests: ", r"Tests: +(?<counts>(?:\d+ \w+, )*)\d+ total$"),
    ("Tests  ", r"Tests  +(?<counts>\d+ .*) \(\d+\)$"),
    // pytest, mocha, Playwright and bun
    (
        "",
        concat!(
            r"=* *(?<counts>(?:\d+ (?:pass|passed|passing|flaky|fail|failed|failing|skipped|",
            r"deselected|xfailed|xpassed|rerun|subtests \w+|errors?|warnings?)[,;]? *)+)(?:in ",
            r"[\d.]+m?s.*|\(.*\))?\.? *=*$"
        ),
    ),
    // node and tape
    (
        " pass ",
        r"(?:#|ℹ) (?:pass +(?<passed>\d+)|fail +(?<failed>\d+))$",
    ),
    // unittest
    (
        "Ran ",
        r"Ran (?<all>\d+) tests? in .*\s+(?:OK|(?<failed>FAILED))(?:.*skipped=(?<skipped>\d+))?",
    ),
    // XCTest sums up each suite and then the run, so only its last line counts.
    (
        "Executed ",
        concat!(
            r"Executed (?<all>\d+) tests?, with (?:(?<skipped>\d+) tests? skipped and ",
            r")?(?<failed>\d+) failures?"
        ),
    ),
    // Swift Testing
    (
        "Test run with",
        concat!(
            r"(?:.* )?Test run with (?<all>\d+) tests?(?: in \d+ suites?)? (?:passed|",
            r"(?<failed>failed))"
        ),
    ),
    (
        "Test run with",
        r"[^ \nA-Za-z]+ Test .* (?<skipped>skipped)[.:]",
    ),
    // RSpec and ExUnit, then Maven, dotnet, deno, CTest and PHPUnit
    (
        " failure",
        concat!(
            r"(?<all>\d+) (?:example|test)s?, (?<failed>\d+) failures?",
            r"(?:, (?<skipped>\d+) (?:pending|skipped))?$"
        ),
    ),
    (
        "Tests run:",
        concat!(
            r"(?:\[\w+\] )?Tests run: (?<all>\d+), Failures: (?<failed>\d+), ",
            r"Errors: \d+, Skipped: (?<skipped>\d+)$"
        ),
    ),
    (
        "- Failed:",
        r"\w+! +- Failed: +(?<failed>\d+), Passed: +(?<passed>\d+)",
    ),
    (" | ", r"(?:ok|FAILED) \| (?<counts>\d+ passed.*)"),
    (
        "% tests",
        r"\d+% tests passed, (?<failed>\d+) tests failed out of (?<all>\d+)",
    ),
    ("OK (", r"OK \((?<passed>\d+) tests?,"),
];

/// The same for reports that are meant for programs, which count where no summary does.
const REPORTS: &[(&str, &str)] = &[
    ("numPassedTests", r#".*"numPassedTests": ?(?<passed>\d+)"#),
    ("numFailedTests", r#".*"numFailedTests": ?(?<failed>\d+)"#),
    (
        "\"passes\"",
        r#".*"passes": ?(?<passed>\d+),\s*"pending": ?\d+,\s*"failures": ?(?<failed>\d+)"#,
    ),
    (
        "\"unexpected\"",
        concat!(
            r#""expected": ?(?<passed>\d+),\s*"skipped": ?\d+,\s*"#,
            r#""unexpected": ?(?<failed>\d+),\s*"flaky": ?(?<all>\d+)"#
        ),
    ),
    (
        "\"suite\"",
        r#"\{ ?"type": ?"suite",.*"passed": ?(?<passed>\d+), ?"failed": ?(?<failed>\d+)"#,
    ),
    // TAP, in which a line that ends with a brace opens a group
    (
        "1..",
        concat!(
            r"(?:ok \d+ (?:.*# (?i:skip|todo).*|(?<passed>.*[^{\n]))|",
            r"not ok \d+ (?:.*# (?i:todo).*|(?<failed>.*[^{\n])))$"
        ),
    ),
];

const NONE_RAN: [&str; 10] = [
    "no tests ran",
    "no tests found",
    "no test files found",
    "no tests to run",
    "[no test files]",
    "no tests were found",
    "no tests executed",
    "no test matches",
    "no matching test cases were run",
    "executable unittests",
];

/// Absent if it has no sign of a test runner.
pub fn read(printed: &str) -> Option<Summary> {
    static FORMAT_PATTERNS: [OnceLock<Regex>; FORMATS.len()] = [const { OnceLock::new() }; _];
    static REPORT_PATTERNS: [OnceLock<Regex>; REPORTS.len()] = [const { OnceLock::new() }; _];
    let lower = printed.to_ascii_lowercase();
    if !["test", "pass", "fail", "skip", "deselected", "ok", "%]"]
        .iter()
        .any(|sign| lower.contains(sign))
    {
        return None;
    }
    let mut total = sum([
        by_patterns(printed, FORMATS, &FORMAT_PATTERNS),
        super::go::summary(printed),
    ]);
    if total.is_none() {
        total = junit(printed)
            .or_else(|| by_patterns(printed, REPORTS, &REPORT_PATTERNS))
            .or_else(|| progress(printed));
    }
    if let Some(total) = &mut total {
        total.passed = total.passed.saturating_sub(files_without_tests(printed));
    }
    let says_none = lower
        .lines()
        .any(|line| line.len() < 200 && NONE_RAN.iter().any(|words| line.contains(words)));
    total.or(says_none.then(Summary::default))
}

pub fn sum(summaries: impl IntoIterator<Item = Option<Summary>>) -> Option<Summary> {
    summaries.into_iter().flatten().reduce(|a, b| Summary {
        passed: a.passed.saturating_add(b.passed),
        failed: a.failed.saturating_add(b.failed),
    })
}

fn by_patterns(
    printed: &str,
    formats: &[(&str, &str)],
    compiled: &[OnceLock<Regex>],
) -> Option<Summary> {
    let mut found = Vec::new();
    for ((sign, pattern), compiled) in formats.iter().zip(compiled) {
        // Under nextest each test that fails also shows libtest's summary of that one test.
        if !printed.contains(sign) || *sign == "test result:" && printed.contains("Summary [") {
            continue;
        }
        let regex = compiled.get_or_init(|| {
            let ascii = pattern.replace(r"\d", "[0-9]").replace(r"\w", "[A-Za-z]");
            Regex::new(&format!("(?mR){LINE_START}{ascii}")).expect("it is valid")
        });
        if *sign == "Executed " {
            found.extend(regex.captures_iter(printed).last());
        } else {
            found.extend(regex.captures_iter(printed));
        }
    }
    let total = |name: &str, words: &[&str]| {
        found
            .iter()
            .map(|line| number(line, name, words))
            .fold(0, u64::saturating_add)
    };
    let failed = total("failed", &["fail", "failed", "failing"]);
    let others = total("all", &[])
        .saturating_sub(total("skipped", &[]).saturating_add(total("failed", &[])));
    let passed = total("passed", &["pass", "passed", "passing", "flaky"]).saturating_add(others);
    found.first().map(|_| Summary { passed, failed })
}

/// The group `name`, and the numbers before any of `words` among the counts.
fn number(line: &Captures, name: &str, words: &[&str]) -> u64 {
    let own = line
        .name(name)
        .map_or(0, |group| group.as_str().parse().unwrap_or(1));
    let counts = line.name("counts").map_or("", |group| group.as_str());
    // nextest counts its flaky tests twice: `3 passed (1 flaky)`.
    let parts: Vec<&str> = counts
        .split([' ', ',', ';', '|'])
        .filter(|part| !part.is_empty())
        .collect();
    let pairs = parts.windows(2).filter(|pair| words.contains(&pair[1]));
    pairs
        .filter_map(|pair| pair[0].parse().ok())
        .fold(own, u64::saturating_add)
}

fn junit(printed: &str) -> Option<Summary> {
    let (_, cases) = printed.split_once("<testsuite")?;
    let mut summary = Summary::default();
    for case in cases.split("<testcase ").skip(1) {
        let own = case.split("<system-").next().unwrap_or_default();
        if own.contains("<failure") || own.contains("<error") {
            summary.failed += 1;
        } else if !case.contains("<skipped") {
            summary.passed += 1;
        }
    }
    Some(summary)
}

/// All that `pytest -qq` prints: `..s.   [100%]`.
fn progress(printed: &str) -> Option<Summary> {
    sum(printed
        .lines()
        .filter(|line| line.ends_with("%]"))
        .map(|line| {
            let marks = line.split(' ').next().filter(|marks| {
                !marks.is_empty() && marks.chars().all(|mark| ".sFExX".contains(mark))
            })?;
            Some(Summary {
                passed: marks.matches('.').count() as u64,
                failed: marks.matches(['F', 'E']).count() as u64,
            })
        }))
}

/// `node --test` counts a file that holds no test as one that passed, under the file's name.
pub fn files_without_tests(printed: &str) -> u64 {
    if !printed.contains(" duration_ms ") {
        return 0;
    }
    let names = printed.lines().filter_map(|line| {
        let tap = line
            .strip_prefix("ok ")
            .and_then(|rest| Some(rest.split_once(" - ")?.1));
        let spec = line
            .strip_prefix("✔ ")
            .and_then(|rest| Some(rest.rsplit_once(" (")?.0));
        let xml = line
            .trim()
            .strip_prefix("<testcase name=\"")
            .and_then(|rest| rest.split('"').next());
        tap.or(spec).or(xml)
    });
    let is_file = |name: &&str| {
        (name.starts_with('/') || !name.contains(' '))
            && name
                .rsplit_once('.')
                .is_some_and(|(_, end)| matches!(end, "js" | "mjs" | "cjs" | "ts" | "mts"))
    };
    names.filter(is_file).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries() {
        for case in include_str!("summaries.txt").split("\n== ").skip(1) {
            let (head, printed) = case.split_once('\n').unwrap();
            let words: Vec<&str> = head.split(' ').collect();
            let wanted = words[0].parse().ok().map(|passed| Summary {
                passed,
                failed: words[2].parse().unwrap(),
            });
            assert_eq!(read(&printed.replace("\\t", "\t")), wanted, "{head}");
        }
    }
}
