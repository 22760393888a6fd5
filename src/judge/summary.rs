//! What test runners, compilers and linters say of their own work.

/// The totals of every summary in some output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub passed: u64,
    pub failed: u64,
}

/// The number before one of `words` in a line such as `3 passed, 1 failed`.
fn count(line: &str, words: &[&str]) -> Option<u64> {
    let parts: Vec<&str> = line
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty())
        .collect();
    parts
        .windows(2)
        .filter(|pair| words.contains(&pair[1]))
        .filter_map(|pair| pair[0].parse::<u64>().ok())
        .reduce(u64::saturating_add)
}

/// The number in a line of node's, such as `# pass 3`.
fn node_count(line: &str, label: &str) -> Option<u64> {
    line.strip_prefix(['#', 'ℹ'])?
        .trim()
        .strip_prefix(label)?
        .trim()
        .parse()
        .ok()
}

/// Reads cargo test, nextest, pytest, jest, vitest, Playwright, mocha, go test, node and unittest.
pub fn tests(printed: &str) -> Option<Summary> {
    const NONE_RAN: [&str; 6] = [
        "no tests ran",
        "no tests found",
        "no test files found",
        "no tests to run",
        "[no test files]",
        "no tests were found",
    ];
    let mut total: Option<Summary> = None;
    let mut go_tests = None;
    let mut unittest_ran = 0;
    // Under nextest each test that fails also shows libtest's summary of that one test.
    let is_nextest = printed.contains("Summary [");
    for line in printed.lines().map(str::trim) {
        let bare = line.trim_matches(['=', ' ']);
        let leads_with_count = bare.starts_with(|c: char| c.is_ascii_digit())
            && bare.split(' ').nth(1).is_some_and(|word| {
                [
                    "passed",
                    "failed",
                    "skipped",
                    "deselected",
                    "passing",
                    "failing",
                    "xfailed",
                ]
                .contains(&word.trim_end_matches(','))
            });
        let found = if line.starts_with("test result:") && !is_nextest
            || ["Summary [", "Tests:", "Tests  "]
                .iter()
                .any(|start| line.starts_with(start))
            || leads_with_count
        {
            Summary {
                passed: count(line, &["passed", "passing"]).unwrap_or(0),
                failed: count(line, &["failed", "failing"]).unwrap_or(0),
            }
        } else if let Some(passed) = node_count(line, "pass") {
            Summary { passed, failed: 0 }
        } else if let Some(failed) = node_count(line, "fail") {
            Summary { passed: 0, failed }
        } else if line.contains(" in ")
            && let Some(ran) = line
                .strip_prefix("Ran ")
                .and_then(|rest| count(rest, &["test", "tests"]))
        {
            unittest_ran = ran;
            Summary::default()
        } else if unittest_ran > 0
            && (line == "OK" || line.starts_with("OK (") || line.starts_with("FAILED ("))
        {
            let skipped = line
                .split_once("skipped=")
                .and_then(|(_, rest)| rest.split([',', ')']).next()?.parse().ok())
                .unwrap_or(0);
            let ran = std::mem::take(&mut unittest_ran).saturating_sub(skipped);
            if line.starts_with("OK") {
                Summary {
                    passed: ran,
                    failed: 0,
                }
            } else {
                Summary {
                    passed: 0,
                    failed: 1,
                }
            }
        } else if line.starts_with("--- PASS: ") || line.starts_with("--- SKIP: ") {
            *go_tests.get_or_insert(0) += u64::from(line.starts_with("--- PASS"));
            continue;
        } else if line.starts_with("ok  \t") {
            // Without `-v`, go names only the package.
            Summary {
                passed: go_tests
                    .take()
                    .unwrap_or(u64::from(!line.contains("[no tests to run]"))),
                failed: 0,
            }
        } else if line.starts_with("FAIL\t") {
            Summary {
                passed: 0,
                failed: 1,
            }
        } else if line.len() < 200
            && NONE_RAN
                .iter()
                .any(|words| line.to_ascii_lowercase().contains(words))
        {
            Summary::default()
        } else {
            continue;
        };
        let sum = total.get_or_insert_default();
        *sum = Summary {
            passed: sum.passed.saturating_add(found.passed),
            failed: sum.failed.saturating_add(found.failed),
        };
    }
    total
}

/// The lines that report an error, or else a warning: `error[E0308]: …`, `a.ts(1,2): error TS2304`,
/// `3 warnings`.
pub fn diagnostics<'a>(printed: &'a str, kind: &str) -> Vec<&'a str> {
    printed.lines().filter(|line| reports(line, kind)).collect()
}

/// "Errors: 3", "errors=3", "compiled with warnings", `"level":"error"`.
fn states_some(line: &str, kind: &str) -> bool {
    let is_counted = line.split(&format!("{kind}s")).skip(1).any(|rest| {
        let value = rest
            .trim_start_matches('"')
            .strip_prefix([':', '='])
            .unwrap_or_default()
            .trim_start();
        value.starts_with(|c: char| ('1'..='9').contains(&c))
            || value.starts_with("[\"")
            || value.starts_with("[{")
    });
    let compact: String = line.split_whitespace().collect();
    is_counted
        || line.contains(&format!(" with {kind}s"))
        || compact.contains(&format!("\"level\":\"{kind:.4}"))
}

fn reports(line: &str, kind: &str) -> bool {
    const CRASHES: [&str; 6] = [
        "traceback (most recent",
        "fatal:",
        "panicked at",
        ": no such file or",
        ": permission denied",
        "segmentation fault",
    ];
    let lower = line.to_lowercase();
    // A passing test may have the word in its name.
    if ["test ", "pass ", "✓", "✔", "ok "]
        .iter()
        .any(|start| lower.trim_start().starts_with(start))
    {
        return false;
    }
    let has_field = lower
        .split("\"error\":")
        .nth(1)
        .is_some_and(|rest| rest.trim_start().starts_with(['"', '{']));
    if kind == "error" && (has_field || CRASHES.iter().any(|sign| lower.contains(sign)))
        || lower.contains(&format!("level={kind:.4}"))
    {
        return true;
    }
    if states_some(&lower, kind) {
        return true;
    }
    let short = if kind == "error" { "err!" } else { "warn" };
    let words: Vec<&str> = lower.split_whitespace().collect();
    words.iter().enumerate().any(|(at, word)| {
        let before = at
            .checked_sub(1)
            .map_or("", |before| words[before])
            .trim_start_matches('(');
        let name = word
            .trim_start_matches('[')
            .split([':', '[', ']', ',', '.', ')', '('])
            .next()
            .unwrap_or_default();
        let counted =
            name.strip_suffix('s').unwrap_or(name) == kind && before.parse::<u64>().is_ok();
        let zero = words
            .get(at + 1)
            .is_some_and(|next| next.trim_end_matches([',', '.']) == "0")
            || before == "no";
        let labels = word.ends_with(':') && !word.contains("::") || word.starts_with('[');
        let leads = at == 0
            || before.ends_with(|c: char| c == ':' || c == '-' || c.is_ascii_digit())
            || before == "npm";
        if counted {
            return before != "0";
        }
        !zero
            && (name.ends_with(kind) && labels
                || (name == kind || name == short) && (leads || labels))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries() {
        let cases = [
            (
                "test result: ok. 2 passed; 0 failed; 1 ignored\n\
                 test result: ok. 1 passed; 0 failed",
                3,
                0,
            ),
            (
                "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out",
                0,
                0,
            ),
            (
                "     Summary [   0.01s] 3 tests run: 2 passed, 1 failed, 5 skipped\n\
                 test result: FAILED. 0 passed; 1 failed",
                2,
                1,
            ),
            ("===== 4 passed, 1 skipped in 0.12s =====", 4, 0),
            ("3 skipped in 0.01s", 0, 0),
            ("===== no tests ran in 0.01s =====", 0, 0),
            (
                "Test Suites: 1 passed, 1 total\nTests:       2 skipped, 2 total",
                0,
                0,
            ),
            (
                " Test Files  1 passed (1)\n      Tests  1 failed | 5 passed (6)",
                5,
                1,
            ),
            ("  1 skipped\n  7 passed (2.1s)", 7, 0),
            ("  0 passing (1ms)", 0, 0),
            (
                "ok  \tshop/cart\t0.002s [no tests to run]\n?   \tshop\t[no test files]",
                0,
                0,
            ),
            (
                "--- PASS: TestA (0.00s)\n\
                 --- PASS: TestB (0.00s)\n\
                 PASS\n\
                 ok  \tshop\t0.1s\n\
                 ok  \tshop/b\t(cached)",
                3,
                0,
            ),
            ("--- SKIP: TestA (0.00s)\nPASS\nok  \tshop\t0.1s", 0, 0),
            ("# tests 2\n# pass 2\n# fail 0", 2, 0),
            ("Ran 3 tests in 0.001s\n\nOK (skipped=1)", 2, 0),
        ];
        for (printed, passed, failed) in cases {
            assert_eq!(
                tests(printed),
                Some(Summary { passed, failed }),
                "{printed}"
            );
        }
        assert_eq!(
            tests("Finished `test` profile\nExecutable unittests src/lib.rs"),
            None
        );
    }

    #[test]
    fn errors_and_their_look_alikes() {
        for line in [
            "error[E0308]: mismatch",
            "a.ts(1,2): error TS2304: x",
            "  3:1  error  no-undef",
            "TypeError: x",
            "Found 2 errors.",
            "npm ERR! code 1",
            "[ERROR] x",
            "ERROR x",
            "Failures: 0, Errors: 2",
            "errors=3",
            "Completed with errors",
            r#"{"level": "error"}"#,
        ] {
            assert_eq!(diagnostics(line, "error"), [line]);
        }
        for line in [
            "Compiling thiserror v2.0.0",
            "Found 0 errors.",
            "test error::tests::a ... ok",
            "No errors",
            "errors: 0",
            r#"{"errors": []}"#,
            "src/error.rs",
        ] {
            assert!(diagnostics(line, "error").is_empty(), "{line}");
        }
    }
}
