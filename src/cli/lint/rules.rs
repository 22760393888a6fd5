//! What `lint` looks for.

use std::collections::HashMap;

use super::Finding;
use super::Severity::{self, Error, Warning};
use crate::cli::suggest;
use crate::plan::model::check::{Action, Assertion, Check, Subject};
use crate::plan::model::script::Script;
use crate::plan::shell::Syntax;
use crate::plan::{Approach, Plan, placeholder};
use crate::run::{File, Machine};
use crate::spec::{Item, Text};

struct Findings<'a> {
    path: &'a str,
    lines: Vec<&'a str>,
    all: Vec<Finding>,
}

impl Findings<'_> {
    fn add(
        &mut self,
        severity: Severity,
        rule: &'static str,
        quote: &Text,
        message: &str,
        help: &str,
    ) {
        let line = quote.line.max(1);
        let source: Vec<&str> = self
            .lines
            .iter()
            .copied()
            .skip(line - 1)
            .take(quote.text.lines().count().clamp(1, 8))
            .collect();
        let (file, words, source) = (self.path.into(), quote.text.clone(), source.join("\n"));
        self.all.push(Finding {
            severity,
            rule,
            file,
            line,
            words,
            message: message.into(),
            help: help.into(),
            source,
        });
    }
}

fn at(line: usize) -> Text {
    Text::new("", line)
}

pub fn file(file: &File) -> Vec<Finding> {
    let document = &file.document;
    let mut found = Findings {
        path: &document.path,
        lines: document.text.lines().collect(),
        all: Vec::new(),
    };
    if document.items.is_empty() {
        let help = "put its criteria in a list under \"## Acceptance Criteria\", or name the file in `exclude`";
        found.add(Error, "no-trial", &at(1), "this file yields no trial", help);
    }
    for &line in &document.stray_checkboxes {
        let help = "if it is a criterion, move it under a heading such as \"Acceptance Criteria\"";
        found.add(
            Warning,
            "stray-checkbox",
            &at(line),
            "this checkbox gets no trial",
            help,
        );
    }
    for prerequisite in file
        .plan
        .prerequisites
        .iter()
        .filter(|prerequisite| prerequisite.needs_vouching())
    {
        let message = "this prerequisite cannot be probed, so it blocks the tests";
        found.add(
            Warning,
            "prerequisite",
            &prerequisite.text,
            message,
            "tick its box, or give it a `Verify:` line",
        );
    }
    duplicate_ids(&document.items, &mut found);
    for (item, plan) in document.items.iter().zip(&file.plan.items) {
        wording(item, plan, &mut found);
        absolute_paths(item, &mut found);
        for check in plan.approach.checks() {
            if let Action::Shell(script) = &check.action {
                (!script.shared).then(|| shell(check, script, &mut found));
            }
        }
    }
    found.all
}

fn duplicate_ids(items: &[Item], found: &mut Findings) {
    let mut first: HashMap<&str, usize> = HashMap::new();
    for item in items {
        // The criteria of one task share the task's ID, which nobody wrote beside them.
        let line = found.lines.get(item.line - 1).copied().unwrap_or_default();
        let lead = line
            .split(item.title.split(' ').next().unwrap_or_default())
            .next()
            .unwrap_or(line);
        let is_written = |id: &&str| {
            item.as_test().is_some() || id.contains(char::is_alphabetic) && lead.contains(id)
        };
        let Some(id) = item.id.as_deref().filter(is_written) else {
            continue;
        };
        let earlier = *first.entry(id).or_insert(item.line);
        if earlier != item.line {
            let message = format!("duplicate ID `{id}`, first used on line {earlier}");
            found.add(
                Error,
                "duplicate-id",
                &Text::new(id, item.line),
                &message,
                "give each its own ID",
            );
        }
    }
}

fn wording(item: &Item, plan: &Plan, found: &mut Findings) {
    if item.stale_sign_off().is_some() {
        let message = "the wording has changed since this was signed";
        found.add(
            Warning,
            "stale-sign-off",
            &at(item.anchor),
            message,
            "sign it again with `mdaccept walk`",
        );
    }
    match &plan.approach {
        Approach::Unreadable(cause) => {
            return found.add(Error, "unreadable", &at(item.line), cause, "");
        }
        Approach::Manual { reason, .. } if reason.ends_with(placeholder::NO_VALUE) => {
            let words = reason.split('`').nth(1).unwrap_or_default();
            let line =
                (item.line..=item.last_line).find(|line| found.lines[line - 1].contains(words));
            let help = "write the value, or add a `Capture:` field to the test that produces it";
            return found.add(
                Error,
                "placeholder",
                &Text::new(words, line.unwrap_or(item.line)),
                reason,
                help,
            );
        }
        _ if item.signed().is_some() => return,
        Approach::Manual { reason, unread }
            if unread.is_empty() && item.as_test().is_some() && item.tag.is_none() =>
        {
            found.add(
                Warning,
                "manual",
                &at(item.line),
                &format!("it is left to a person: {reason}"),
                "",
            );
        }
        _ => {}
    }
    for unread in plan.approach.unread() {
        let quote = Text::new(
            &unread.quote.text,
            if unread.quote.line == 0 {
                item.line
            } else {
                unread.quote.line
            },
        );
        match &unread.why {
            Some(why)
                if plan
                    .approach
                    .checks()
                    .iter()
                    .any(|check| check.quote == unread.quote) =>
            {
                found.add(Error, "cannot-fail", &quote, "this check cannot fail", why);
            }
            Some(why) => found.add(Warning, "unread", &quote, "this is left to a person", why),
            None => found.add(
                Warning,
                "unread",
                &quote,
                "this is not understood",
                &suggest::advice(&quote.text),
            ),
        }
    }
}

fn absolute_paths(item: &Item, found: &mut Findings) {
    let is_home = |word: &&str| {
        let below = ["/Users/", "/home/", "C:/Users/", "C:\\Users\\"]
            .iter()
            .find_map(|home| word.strip_prefix(home));
        below.is_some_and(|rest| rest.contains(['/', '\\']))
    };
    for line in item.line..=item.last_line.min(found.lines.len()) {
        if let Some(path) = found.lines[line - 1]
            .split([' ', '`', '"', '\'', '=', '('])
            .find(is_home)
        {
            let message = "this absolute path exists only on its author's machine";
            found.add(
                Warning,
                "absolute-path",
                &Text::new(path, line),
                message,
                "write it from the project's root",
            );
        }
    }
}

fn shell(check: &Check, script: &Script, found: &mut Findings) {
    let Ok(syntax) = Syntax::parse(&script.source) else {
        return;
    };
    let only_exits = check
        .claims
        .iter()
        .all(|claim| matches!(claim.assertion, Assertion::Holds(Subject::Exit, _)));
    let has_substance = script.commands.iter().any(|command| command.substance);
    let ends_in_true = syntax
        .block
        .last()
        .and_then(|last| last.pipelines.last())
        .is_some_and(|last| {
            last.after_or
                && matches!(
                    last.stages[0].call().as_slice(),
                    ["true" | ":"] | ["exit", "0"]
                )
        });
    if ends_in_true && only_exits && has_substance {
        let help = "remove the `||`: mdaccept judges the command before it, but whoever runs this by hand sees success";
        found.add(
            Error,
            "cannot-fail",
            &check.quote,
            "as written, this check cannot fail",
            help,
        );
    } else if !has_substance && !script.source.contains('$') {
        found.add(
            Warning,
            "cannot-fail",
            &check.quote,
            "this check cannot fail: it looks at nothing",
            "",
        );
    }
    let stages = syntax.all_stages();
    let is_chained = stages
        .iter()
        .any(|stage| !matches!(stage.program(), "curl" | "jq") || !stage.redirects.is_empty());
    let curls = stages
        .iter()
        .filter(|stage| stage.program() == "curl")
        .count();
    if curls > 1 || curls == 1 && is_chained {
        let help =
            "one curl, with at most a `| jq`, runs in process and shows its failure more clearly";
        found.add(
            Warning,
            "curl-chain",
            &check.quote,
            "curl is chained or redirected",
            help,
        );
    }
}

pub fn markers(machine: &Machine) -> Vec<Finding> {
    let (markers, mut all) = (machine.markers(), Vec::new());
    for marker in &markers.all {
        let target = &marker.target;
        let (message, help) = match markers.candidates(machine.project(), marker).as_slice() {
            _ if marker.test.is_none() => (
                format!("the marker `{target}` is not above a test"),
                String::new(),
            ),
            _ if marker.names_issue() => continue,
            [] => (
                format!("dangling marker: no criterion has the ID `{target}`"),
                "correct it or remove it".into(),
            ),
            [_] => continue,
            several => (
                format!(
                    "ambiguous marker: `{target}` fits criteria in {}",
                    several.join(", ")
                ),
                format!("name the file, as in `{}#{target}`", several[0]),
            ),
        };
        let text =
            std::fs::read_to_string(machine.project().root.join(&marker.file)).unwrap_or_default();
        let mut found = Findings {
            path: &marker.file,
            lines: text.lines().collect(),
            all: Vec::new(),
        };
        found.add(
            Error,
            "marker",
            &Text::new(target, marker.line),
            &message,
            &help,
        );
        all.append(&mut found.all);
    }
    all
}
