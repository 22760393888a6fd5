//! Each rule's table: sentences with their reading, and near misses.
//!
//! In a table, `[name]` starts a rule, and `in:` gives the Markdown around the rows below it, with
//! `___` for the row and `⏎` for a new line. A row is `words ⇒ reading`, or `✗ words` for words
//! that must not be read whole.

use crate::plan::{Approach, Plan, action, clause, item};

const CLAUSES: &str = include_str!("readings/clauses.txt");
const ACTIONS: &str = include_str!("readings/actions.txt");
const STEPS: &str = include_str!("readings/steps.txt");
const BROWSER_STEPS: &str = include_str!("readings/browser-steps.txt");

pub struct Row {
    rule: &'static str,
    words: &'static str,
    pub markdown: String,
    /// Absent for a near miss.
    pub reading: Option<&'static str>,
}

fn rows(table: &'static str) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut rule = "";
    let mut around = "- ___";
    for line in table.lines().filter(|line| !line.is_empty()) {
        if let Some(name) = line.strip_prefix('[') {
            rule = name.trim_end_matches(']');
        } else if let Some(markdown) = line.strip_prefix("in: ") {
            around = markdown;
        } else {
            let (words, reading) = match line.split_once(" ⇒ ") {
                Some((words, reading)) => (words, Some(reading)),
                None => (line.strip_prefix("✗ ").expect(line), None),
            };
            let markdown = around.replace("___", words).replace('⏎', "\n");
            rows.push(Row {
                rule,
                words,
                markdown,
                reading,
            });
        }
    }
    rows
}

pub fn all_rows() -> Vec<Row> {
    [CLAUSES, ACTIONS, STEPS, BROWSER_STEPS]
        .into_iter()
        .flat_map(rows)
        .collect()
}

/// What is checked, in words.
fn reading(plan: &Plan, with_actions: bool) -> String {
    let mut parts = Vec::new();
    for check in plan.approach.checks() {
        if with_actions {
            parts.push(format!("«{}»", check.action));
        }
        for claim in check.claims.iter().filter(|claim| !claim.implied) {
            parts.push(check.action.describe(&claim.assertion));
        }
        parts.extend(check.patience.map(|limit| format!("retries for {limit:?}")));
        parts.extend(
            check
                .captures
                .iter()
                .map(|capture| format!("captures {}", capture.name)),
        );
    }
    parts.join("; ").replace('\n', "⏎")
}

fn check(table: &'static str, rules: &[&str], with_actions: bool) {
    let rows = rows(table);
    let mut faults = Vec::new();
    for rule in rules {
        let own: Vec<&Row> = rows.iter().filter(|row| row.rule == *rule).collect();
        if own.iter().all(|row| row.reading.is_some())
            || own.iter().all(|row| row.reading.is_none())
        {
            faults.push(format!("[{rule}] needs a sentence and a near miss"));
        }
    }
    for Row {
        rule,
        words,
        markdown,
        reading: wanted,
    } in &rows
    {
        assert!(rules.contains(rule), "there is no rule `{rule}`");
        let (_, plans) = super::plan(markdown);
        let plan = plans.items.last().expect(markdown);
        let is_whole = matches!(plan.approach, Approach::Automatic(_));
        // One rule consumes no words, and so has no entry.
        let is_used = *rule == "page named later"
            || plan
                .account
                .entries()
                .iter()
                .any(|entry| entry.rule == *rule);
        let got = reading(plan, with_actions);
        match wanted {
            None if is_whole => faults.push(format!("[{rule}] ✗ {words} is read whole: {got}")),
            Some(_) if !is_whole => faults.push(format!(
                "[{rule}] {words}: {}",
                plan.approach.reason().unwrap()
            )),
            Some(_) if !is_used => {
                faults.push(format!("[{rule}] {words} is read by another rule: {got}"))
            }
            Some(wanted) if *wanted != got => faults.push(format!("[{rule}] {words} ⇒ {got}")),
            _ => {}
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn clauses() {
    let rules: Vec<&str> = clause::RULES.iter().map(|rule| rule.name).collect();
    check(CLAUSES, &rules, false);
}

#[test]
fn actions() {
    let rules: Vec<&str> = action::RULES.iter().map(|rule| rule.name).collect();
    check(ACTIONS, &rules, true);
}

#[test]
fn steps() {
    let rules: Vec<&str> = item::steps::RULES.iter().map(|rule| rule.name).collect();
    check(STEPS, &rules, true);
}

#[test]
fn browser_steps() {
    let rules: Vec<&str> = action::browser::RULES
        .iter()
        .map(|rule| rule.name)
        .collect();
    check(BROWSER_STEPS, &rules, true);
}

#[test]
fn the_phrase_book_has_every_browser_step() {
    let (_, plans) = super::plan(include_str!("../../../docs/phrase-book-steps.md"));
    for rule in action::browser::RULES {
        let mut entries = plans.items.iter().flat_map(|plan| plan.account.entries());
        assert!(
            entries.any(|entry| entry.rule == rule.name),
            "{}",
            rule.name
        );
    }
}
