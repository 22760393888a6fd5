//! The errors and warnings that compilers, linters and other programs print.

/// The lines that report an error, or else a warning: `error[E0308]: …`, `a.ts(1,2): error TS2304`,
/// `3 warnings`.
pub fn lines<'a>(printed: &'a str, kind: &str) -> Vec<&'a str> {
    printed.lines().filter(|line| reports(line, kind)).collect()
}

/// Whether a line reports an error, or a test that failed.
pub fn is_bad_news(line: &str) -> bool {
    const STARTS: [&str; 7] = ["not ok ", "E   ", "✗", "✖", "✕", "●", "panic:"];
    let lower = line.to_lowercase();
    // Few lines have any of these, and the others are spared the slower tests.
    let may_report = [
        "err",
        "fatal",
        "panick",
        "traceback",
        "no such",
        "denied",
        "fault",
    ]
    .iter()
    .any(|sign| lower.contains(sign));
    line.contains("FAIL")
        || STARTS
            .iter()
            .any(|start| line.trim_start().starts_with(start))
        || lower.contains("assertion") && lower.contains("fail")
        || may_report && reports(line, "error")
}

/// A line that speaks of one in prose, and does not deny or discount it.
pub fn mention<'a>(printed: &'a str, kind: &str) -> Option<&'a str> {
    const NONE: [&str; 7] = ["0", "no", "zero", "without", "none", "null", "false"];
    printed.lines().find(|line| {
        let lower = line.to_lowercase();
        let words: Vec<&str> = lower
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| ",.:;!()[]\"'".contains(c)))
            .collect();
        !is_test_name(&lower)
            && (0..words.len()).any(|at| {
                let mut near = words[at.saturating_sub(2)..words.len().min(at + 2)].iter();
                words[at].trim_end_matches('s') == kind
                    && !near.any(|word| word.is_empty() || NONE.contains(word))
            })
    })
}

/// A passing test may have any word in its name.
fn is_test_name(line: &str) -> bool {
    [
        "test ",
        "pass ",
        "✓",
        "✔",
        "ok ",
        "# subtest",
        "--- pass",
        "=== run",
    ]
    .iter()
    .any(|start| line.trim_start().starts_with(start))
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
    if is_test_name(&lower) {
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
            assert_eq!(lines(line, "error"), [line]);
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
            assert!(lines(line, "error").is_empty(), "{line}");
        }
    }
}
