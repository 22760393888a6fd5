//! What `lint` looks for.

use std::collections::HashMap;

use super::Finding;
use super::Severity::{self, Error, Warning};
use crate::cli::fix::Advice;
use crate::plan::model::check::{Action, Assertion, Check, Subject};
use crate::plan::model::reason::{Refusal, Unread, Why};
use crate::plan::model::script::Script;
use crate::plan::shell::Syntax;
use crate::plan::{Approach, Plan};
use crate::run::quotation::Excerpt;
use crate::run::secrets::Secrets;
use crate::run::{File, Machine};
use crate::spec::sources::SourceFile;
use crate::spec::{Document, Item, Text};

pub struct Findings<'a> {
    document: &'a Document,
    secrets: &'a Secrets,
    /// The line of a finding that has no words of its own in the file.
    line: usize,
    pub all: Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub fn new(document: &'a Document, secrets: &'a Secrets) -> Self {
        Self {
            document,
            secrets,
            line: 1,
            all: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        severity: Severity,
        rule: &'static str,
        quote: &Text,
        message: &str,
        help: &str,
    ) {
        let document = quote.step().map_or(self.document, |step| &step.defined_in);
        let [file, words, message, help] = [&document.path, quote.as_str(), message, help]
            .map(|text| self.secrets.safe(text, 4_000));
        let excerpt = Excerpt::of(document, quote.span(), self.line, self.secrets);
        self.all.push(Finding {
            severity,
            rule,
            file,
            line: excerpt.line,
            words,
            message,
            help,
            excerpt,
        });
    }

    pub fn add_at(
        &mut self,
        severity: Severity,
        rule: &'static str,
        line: usize,
        message: &str,
        help: &str,
    ) {
        let outer = std::mem::replace(&mut self.line, line);
        self.add(severity, rule, &Text::default(), message, help);
        self.line = outer;
    }

    fn line(&self, number: usize) -> Text {
        self.document.quote(self.document.line(number))
    }
}

pub fn file(file: &File, advice: &Advice, secrets: &Secrets) -> Vec<Finding> {
    let document = &file.document;
    let mut found = Findings::new(document, secrets);
    if document.is_idle() {
        let help = "put its criteria in a list under \"## Acceptance Criteria\", or name the file \
                    in `exclude`";
        found.add_at(Error, "no-trial", 1, "this file yields no trial", help);
    }
    for &line in &document.stray_checkboxes {
        let message = "this checkbox gets no trial";
        let help = "if it is a criterion, move it under a heading such as \"Acceptance Criteria\"";
        found.add_at(Warning, "stray-checkbox", line, message, help);
    }
    for prerequisite in &file.plan.prerequisites {
        if prerequisite.needs_vouching() {
            let message = "this prerequisite cannot be probed, so it blocks the tests";
            let help = "tick its box, or give it a `Verify:` line";
            found.add(Warning, "prerequisite", &prerequisite.text, message, help);
        }
    }
    duplicate_ids(&document.items, &mut found);
    for (item, plan) in document.items.iter().zip(&file.plan.items) {
        found.line = item.line;
        wording(item, plan, advice, &mut found);
        absolute_paths(item, &mut found);
        for check in plan.approach.checks() {
            if let Action::Shell(script) = &check.action
                && !script.shared
            {
                shell(check, script, &mut found);
            }
        }
    }
    found.all
}

fn duplicate_ids(items: &[Item], found: &mut Findings) {
    let mut first: HashMap<&str, usize> = HashMap::new();
    for item in items {
        let Some(id) = item.id.as_deref() else {
            continue;
        };
        let line = found.line(item.line);
        if !is_written(id, item, &line) {
            continue;
        }
        let earlier = *first.entry(id).or_insert(item.line);
        if earlier != item.line {
            let message = format!("duplicate ID `{id}`, first used on line {earlier}");
            found.line = item.line;
            found.add(
                Error,
                "duplicate-id",
                &word_in(&line, id),
                &message,
                "give each its own ID",
            );
        }
    }
}

/// The criteria of one task share the task's ID, which nobody wrote beside them.
pub fn is_written(id: &str, item: &Item, line: &str) -> bool {
    let first_word = item.title.split(' ').next().unwrap_or_default();
    let before_title = line.split(first_word).next().unwrap_or(line);
    item.as_test().is_some() || id.contains(char::is_alphabetic) && before_title.contains(id)
}

fn word_in(line: &Text, word: &str) -> Text {
    match line.find(word) {
        Some(at) => line.slice(at..at + word.len()),
        None => Text::unplaced(word),
    }
}

fn wording(item: &Item, plan: &Plan, advice: &Advice, found: &mut Findings) {
    if item.stale_sign_off().is_some() {
        let message = "the wording has changed since this was signed";
        let help = "sign it again with `mdaccept walk`";
        found.add_at(Warning, "stale-sign-off", item.anchor, message, help);
    }
    match &plan.approach {
        Approach::Unreadable(cause) => {
            return found.add_at(Error, "unreadable", item.line, cause, "");
        }
        Approach::Manual {
            refusal: refusal @ Refusal::Placeholder(words),
            ..
        } => {
            let help = "write the value, or add a `Capture:` field to the test that produces it";
            return found.add(Error, "placeholder", words, &refusal.to_string(), help);
        }
        _ if item.signed().is_some() => return,
        Approach::Manual { refusal, unread }
            if unread.is_empty() && item.is_ordered() && item.tag.is_none() =>
        {
            let message = format!("it is left to a person: {refusal}");
            found.add_at(Warning, "manual", item.line, &message, "");
        }
        _ => {}
    }
    for Unread { quote, why } in plan.approach.unread() {
        match why {
            Why::NoRule => found.add(
                Warning,
                "unread",
                quote,
                "this is not understood",
                &advice.on(found.document, item, quote),
            ),
            Why::CannotFail(doubt) => found.add(
                Error,
                "cannot-fail",
                quote,
                "this check cannot fail",
                &doubt.to_string(),
            ),
            _ => found.add(
                Warning,
                "unread",
                quote,
                "this is left to a person",
                &why.to_string(),
            ),
        }
    }
}

fn absolute_paths(item: &Item, found: &mut Findings) {
    for number in item.line..=item.last_line {
        let line = found.line(number);
        let mut words = line.split([' ', '`', '"', '\'', '=', '(']);
        if let Some(path) = words.find(|word| is_in_a_home(word)) {
            let message = "this absolute path exists only on its author's machine";
            let help = "write it from the project's root; `mdaccept fix` does that where it can";
            found.add(Warning, "absolute-path", &line.part(path), message, help);
        }
    }
}

fn is_in_a_home(path: &str) -> bool {
    ["/Users/", "/home/", "C:/Users/", "C:\\Users\\"]
        .iter()
        .filter_map(|homes| path.strip_prefix(homes))
        .any(|rest| rest.contains(['/', '\\']))
}

fn shell(check: &Check, script: &Script, found: &mut Findings) {
    let Ok(syntax) = Syntax::parse(&script.source) else {
        return;
    };
    let quote = &check.quote;
    let only_exits = check
        .claims
        .iter()
        .all(|claim| matches!(claim.assertion, Assertion::Holds(Subject::Exit, _)));
    let has_substance = script.commands.iter().any(|command| command.substance);
    if ends_in_or_true(&syntax) && only_exits && has_substance {
        let message = "as written, this check cannot fail";
        let help = "remove the `||`: mdaccept judges the command before it, but whoever runs this \
                    by hand sees success";
        found.add(Error, "cannot-fail", quote, message, help);
    } else if !has_substance && !script.source.contains('$') {
        let message = "this check cannot fail: it looks at nothing";
        found.add(Warning, "cannot-fail", quote, message, "");
    }
    if chains_curl(&syntax) {
        let message = "curl is chained or redirected";
        let help =
            "one curl, with at most a `| jq`, runs in process and shows its failure more clearly";
        found.add(Warning, "curl-chain", quote, message, help);
    }
}

fn ends_in_or_true(syntax: &Syntax) -> bool {
    let Some(last) = syntax.block.last().and_then(|last| last.pipelines.last()) else {
        return false;
    };
    last.after_or
        && matches!(
            last.stages[0].call().as_slice(),
            ["true" | ":"] | ["exit", "0"]
        )
}

fn chains_curl(syntax: &Syntax) -> bool {
    let stages = syntax.all_stages();
    let is_chained = stages
        .iter()
        .any(|stage| !matches!(stage.program(), "curl" | "jq") || !stage.redirects.is_empty());
    let curls = stages
        .iter()
        .filter(|stage| stage.program() == "curl")
        .count();
    curls > 1 || curls == 1 && is_chained
}

pub fn markers(machine: &Machine) -> Vec<Finding> {
    let markers = machine.markers();
    let mut all = Vec::new();
    for marker in &markers.all {
        if !markers.is_ours(machine.project(), marker) {
            continue;
        }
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
        let document = Document::new(&SourceFile::new(marker.file.clone()), text);
        let mut found = Findings::new(&document, &machine.secrets);
        found.line = marker.line;
        found.add(
            Error,
            "marker",
            &word_in(&found.line(marker.line), target),
            &message,
            &help,
        );
        all.append(&mut found.all);
    }
    all
}
