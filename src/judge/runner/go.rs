//! What `go test` prints, plainly, with `-v` or with `-json`.

use super::Summary;
use super::summary::sum;

pub fn summary(printed: &str) -> Option<Summary> {
    let mut packages = Vec::new();
    let mut results: Vec<(String, bool)> = Vec::new();
    for line in printed.lines() {
        let event = line
            .contains("\"Action\":\"output\"")
            .then(|| serde_json::from_str::<serde_json::Value>(line).ok())
            .flatten();
        let line = event
            .as_ref()
            .and_then(|event| event["Output"].as_str())
            .unwrap_or(line)
            .trim_start();
        if let Some(result) = line
            .strip_prefix("--- PASS: ")
            .or(line.strip_prefix("--- SKIP: "))
        {
            let name = result.split(' ').next().unwrap_or_default();
            results.push((name.to_owned(), line.starts_with("--- PASS")));
        } else if line.starts_with("ok  \t") {
            // Without `-v`, go names only the package.
            let named = std::mem::take(&mut results);
            let passed = match named.is_empty() {
                _ if line.contains("[no tests to run]") => 0,
                true => 1,
                false => passed(named),
            };
            packages.push(Some(Summary { passed, failed: 0 }));
        } else if line.starts_with("FAIL\t") {
            results.clear();
            packages.push(Some(Summary {
                passed: 0,
                failed: 1,
            }));
        }
    }
    sum(packages)
}

/// The tests at the top that passed. One with subtests passes even if all of them were skipped.
fn passed(mut results: Vec<(String, bool)>) -> u64 {
    results.sort_by(|a, b| a.0.split('/').cmp(b.0.split('/')));
    let mut tops = Vec::new();
    for (index, (name, has_passed)) in results.iter().enumerate() {
        let next = results.get(index + 1).map_or("", |(next, _)| next);
        let has_subtests = next
            .strip_prefix(name.as_str())
            .is_some_and(|rest| rest.starts_with('/'));
        if *has_passed && !has_subtests {
            tops.push(name.split('/').next());
        }
    }
    tops.dedup();
    tops.len() as u64
}
