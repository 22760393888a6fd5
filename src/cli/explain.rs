//! `mdaccept explain`: which words were understood as what.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Outcome;
use super::fix::Advice;
use super::options::{self, Place};
use crate::console;
use crate::fix::Desk;
use crate::plan::model::check::Check;
use crate::plan::model::reason::Why;
use crate::plan::{Approach, Plan};
use crate::report::text::{BOLD, DIM, GREEN, Style, YELLOW, paint};
use crate::run::secrets::Secrets;
use crate::run::{Entry, File, Id, Machine, Suite};
use crate::spec::sources::SourceFile;
use crate::spec::text::{clip, one_line};
use crate::spec::{self, Text, Use};

#[derive(clap::Args)]
pub struct Arguments {
    /// A trial's name or a part of it, an ID, FILE:LINE, or a sentence in quotes
    name: String,
    /// Where to look [default: the configured sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.reader()?;
    let name = arguments.name.trim();
    let file = name.rsplit_once(':').map_or(name, |(file, _)| file);
    let is_file = machine.project().root.join(file).is_file();
    let is_sentence = !is_file && name.contains(' ');
    let suite = if is_sentence {
        of_sentence(name, &machine)
    } else if is_file {
        Suite::open(&machine, &[file.into()])?
    } else {
        Suite::open(&machine, &arguments.paths)?
    };
    let desk = Desk::new(&machine, suite);
    let suite = &desk.suite;
    let entries: Vec<Entry> = if is_sentence || is_file && file == name {
        suite.entries().collect()
    } else {
        options::find(suite, name)
    };
    if entries.is_empty() {
        return Err(options::no_such(suite, name).into());
    }
    let ids: BTreeSet<Id> = entries.iter().map(|entry| entry.id).collect();
    let advice = Advice::of(&desk, |spot| ids.contains(&spot.id));
    let mut explanations = Vec::new();
    for entry in entries {
        let mut rows = Rows {
            secrets: &machine.secrets,
            plan: entry.plan,
            text: String::new(),
        };
        if !is_sentence {
            rows.heading(entry);
        }
        rows.plan(entry, suite, &advice);
        rows.account(entry);
        explanations.push(rows.text);
    }
    console::print!("{}", explanations.join("\n"));
    Ok(true)
}

fn of_sentence(sentence: &str, machine: &Machine) -> Suite {
    let text = format!(
        "## Acceptance Criteria\n- {}\n",
        sentence.trim_start_matches("- ")
    );
    let document = spec::parse(&SourceFile::new("sentence".into()), text);
    Suite {
        files: vec![File::new(document, &[], machine)],
        ..Suite::default()
    }
}

/// The explanation of one item: labels, each with its text.
struct Rows<'a> {
    secrets: &'a Secrets,
    plan: &'a Plan,
    text: String,
}

impl Rows<'_> {
    fn add(&mut self, style: Style, label: &str, words: &str) {
        let words = self
            .secrets
            .safe(&self.plan.as_written(words), 4_000)
            .replace('\n', "\n           ");
        self.text += &format!("{} {words}\n", paint(style, &format!("{label:>10}")));
    }

    fn heading(&mut self, entry: Entry) {
        let name = paint(BOLD, &entry.item.name);
        let path = entry.document.path.escape_debug();
        self.text += &format!("{name}\n  --> {path}:{}\n", entry.item.line);
    }

    fn plan(&mut self, entry: Entry, suite: &Suite, advice: &Advice) {
        let approach = &entry.plan.approach;
        match approach {
            Approach::Unreadable(cause) => self.add(YELLOW, "blocked", cause),
            Approach::Automatic(_) if entry.plan.account.has(Use::Vouched) => {
                self.add(
                    GREEN,
                    "plan",
                    "automatic: its author vouches that the check proves the prose",
                );
            }
            Approach::Automatic(_) => self.add(GREEN, "plan", "automatic: every clause is checked"),
            _ => {
                let reason = entry.reason().unwrap_or_default();
                self.add(YELLOW, "plan", &format!("{}: {reason}", approach.name()));
            }
        }
        self.prerequisites(entry, suite);
        for need in &entry.plan.needs {
            self.add(
                DIM,
                "uses",
                &format!("{} from an earlier test", need.spelling),
            );
        }
        if let Some(cells) = &entry.item.example {
            self.add(DIM, "example", cells);
        }
        for check in &entry.plan.before {
            self.add(DIM, "before", &entry.plan.as_written(&check.command()));
        }
        let mut shown = None;
        for check in approach.checks() {
            self.check(check, &mut shown);
        }
        for unread in approach.unread() {
            self.add(YELLOW, "not read", &unread.describe());
            if unread.why == Why::NoRule {
                self.add(
                    DIM,
                    "help",
                    &advice.on(entry.document, entry.item, &unread.quote),
                );
            }
        }
        if let Some((tests, own)) = entry
            .plan
            .suite_tests()
            .zip(entry.plan.without_suites.as_ref())
        {
            let (id, plan) = (&tests.id, own.approach.name());
            let words = format!("if no test of a suite names `{id}`, the plan is {plan}");
            self.add(DIM, "note", &words);
        }
        for note in &entry.plan.notes {
            self.add(DIM, "note", note);
        }
    }

    fn prerequisites(&mut self, entry: Entry, suite: &Suite) {
        for prerequisite in &suite.files[entry.id.file].plan.prerequisites {
            if !prerequisite.scope.contains(&entry.item.line) {
                continue;
            }
            let state = match prerequisite.plan.approach {
                _ if prerequisite.needs_vouching() => "blocks it until someone vouches for it",
                Approach::Automatic(_) => "probed",
                _ => "ticked",
            };
            self.add(
                DIM,
                "requires",
                &format!("{} ({state})", one_line(&prerequisite.text)),
            );
        }
    }

    /// Says in which step some words are, unless that was the last one said.
    fn step(&mut self, words: &Text, shown: &mut Option<String>) {
        let step = words.step().map(|step| {
            let line = step.defined_in.line_of(words.span().start);
            format!(
                "\"{}\", at {}:{line}",
                one_line(&step.sentence),
                step.defined_in.path
            )
        });
        if let Some(step) = step.as_ref().filter(|_| step != *shown) {
            self.add(DIM, "in step", step);
        }
        *shown = step;
    }

    fn check(&mut self, check: &Check, shown: &mut Option<String>) {
        self.step(&check.quote, shown);
        self.add(BOLD, "action", &check.command());
        for claim in &check.claims {
            self.step(&claim.quote, shown);
            let words = if claim.implied {
                "by default".into()
            } else {
                format!("\"{}\"", one_line(&claim.quote))
            };
            self.add(
                GREEN,
                "checks",
                &format!("{words} → {}", check.action.describe(&claim.assertion)),
            );
        }
        if let Some(limit) = check.patience {
            self.add(
                DIM,
                "retries",
                &format!("for up to {}s", limit.as_secs_f64()),
            );
        }
        for capture in &check.captures {
            self.add(DIM, "captures", &capture.name);
        }
        if let Some(guess) = check
            .guess
            .or(check.claims.iter().find_map(|claim| claim.guess))
        {
            self.add(DIM, "if false", &format!("partial, since {guess}"));
        }
    }

    /// The item from its first word to its last, with each word's use and rule.
    fn account(&mut self, entry: Entry) {
        let mut label = "words";
        for words in entry.account(self.secrets) {
            let style = match words.usage {
                Use::Action | Use::Claim | Use::Capture => GREEN,
                Use::Vouched | Use::Unread => YELLOW,
                Use::Joint | Use::Name | Use::Note => DIM,
            };
            let usage = paint(style, &format!("{:<7}", words.usage.name()));
            let quote = clip(&one_line(&words.words), 200);
            let rule = if words.rule.is_empty() {
                String::new()
            } else {
                paint(DIM, &format!("  [{}]", words.rule))
            };
            self.text += &format!(
                "{} {usage} {quote}{rule}\n",
                paint(DIM, &format!("{label:>10}"))
            );
            label = "";
        }
    }
}
