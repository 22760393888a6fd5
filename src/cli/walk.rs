//! `mdaccept walk`: a person's word on what no check could decide.

use std::io::Write;
use std::sync::Arc;

use super::options::{self, Place, Selection, Target};
use super::{Outcome, UsageError, uat};
use crate::console;
use crate::plan::Approach;
use crate::record::marks::{Mark, inert};
use crate::record::recorder::{self, Submit};
use crate::record::tree::Tree;
use crate::record::{self, today};
use crate::report::diagnostic;
use crate::report::text::{BOLD, DIM, GREEN, YELLOW, paint, plural};
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Trial, Verdict};
use crate::spec::status::{Decision, SignOff, Status};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("choice").multiple(false))]
pub struct Arguments {
    /// Files or folders [default: the configured sources]. Any other word is a name filter
    #[arg(value_name = "PATH|FILTER")]
    words: Vec<String>,
    /// Sign one item off: a trial's name or a part of it, an ID, or FILE:LINE
    #[arg(long, value_name = "NAME", group = "choice")]
    pass: Option<String>,
    /// Record that one item does not hold
    #[arg(long, value_name = "NAME", group = "choice", requires = "note")]
    fail: Option<String>,
    /// Mark one item `[SKIP: …]`
    #[arg(long, value_name = "NAME", group = "choice", requires = "note")]
    skip: Option<String>,
    /// Count one item as done although its check fails
    #[arg(
        long = "override",
        value_name = "NAME",
        group = "choice",
        requires = "note"
    )]
    overridden: Option<String>,
    /// What was seen, or why
    #[arg(
        long,
        visible_alias = "reason",
        value_name = "TEXT",
        requires = "choice"
    )]
    note: Option<String>,
    /// Who signs [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Pass,
    Fail,
    Skip,
    Override,
}

/// Why a person's word was not recorded.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("who signs is not known: pass --by NAME")]
    NoSigner,
    #[error("--note must say why")]
    NoNote,
    #[error("{name}: {cause}")]
    Unreadable { name: String, cause: String },
    #[error("{name} is skipped; remove its `[SKIP: …]` first")]
    Skipped { name: String },
    #[error("{name} is decided by its check; to count it as done anyway, use --override")]
    Automatic { name: String },
    #[error("{path}:{line}: the item was reworded meanwhile, so nothing was recorded")]
    Reworded { path: String, line: usize },
    #[error(transparent)]
    Record(#[from] record::Error),
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.machine(|settings| arguments.target.apply_for_record(settings))?;
    let (mut suite, filter) = Selection::of(&arguments.words).open(&machine)?;
    let mut tree = Tree::new(&machine.environment, false);
    let mut is_outdated = false;
    for file in &suite.files {
        is_outdated |= uat::recover(&mut tree, &file.document.path)?;
    }
    if is_outdated {
        suite = Selection::of(&arguments.words).open(&machine)?.0;
    }
    let flags = [
        (Choice::Pass, &arguments.pass),
        (Choice::Fail, &arguments.fail),
        (Choice::Skip, &arguments.skip),
        (Choice::Override, &arguments.overridden),
    ];
    let named = flags
        .into_iter()
        .find_map(|(choice, name)| Some((choice, name.as_deref()?)));
    let mut entries: Vec<Entry> = match named {
        Some((_, name)) => options::find(&suite, name),
        None => suite.entries().filter(is_left).collect(),
    };
    entries.retain(|entry| filter.selects(entry.item));
    match (named, entries.len()) {
        (Some((_, name)), 0) => return Err(options::no_such(&suite, name).into()),
        (Some((_, name)), 2..) => {
            let word = name.to_owned();
            let names = entries
                .iter()
                .map(|entry| entry.item.name.clone())
                .collect();
            return Err(UsageError::Ambiguous { word, names }.into());
        }
        _ => {}
    }
    let ids: Vec<Id> = entries.iter().map(|entry| entry.id).collect();
    let by = arguments
        .by
        .clone()
        .or_else(|| signer(&machine))
        .filter(|name| !name.trim().is_empty());
    let by = by.ok_or(Error::NoSigner)?;
    let walk = Walk {
        engine: Engine::new(Arc::clone(&machine), suite, ids.clone(), Store::default()),
        by,
    };
    let outcome = match named {
        Some((choice, _)) => walk.decide(
            ids[0],
            choice,
            arguments.note.as_deref().unwrap_or_default(),
        ),
        None => walk.ask_all(&ids),
    };
    walk.engine.finish();
    Ok(outcome?)
}

fn is_left(entry: &Entry) -> bool {
    // Only a run shows whether a suite's test stands in for the person.
    let plan = entry.plan.without_suites.as_deref().unwrap_or(entry.plan);
    Entry { plan, ..*entry }.is_open()
        || entry.runs() && matches!(entry.item.status, Status::Failed(_))
}

fn signer(machine: &Machine) -> Option<String> {
    let environment = &machine.environment;
    (environment.ask("git", &["config", "user.name"]))
        .or_else(|| environment.variable("USER"))
        .or_else(|| environment.ask("id", &["-un"]))
}

/// A line from the person, or nothing at the end of the input.
pub fn prompt(question: &str) -> Option<String> {
    console::print!("{} ", paint(BOLD, question));
    let _ = std::io::stdout().flush();
    let answer = std::io::stdin().lines().next().and_then(Result::ok);
    if answer.is_none() || !std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        console::println!();
    }
    answer.map(|answer| answer.trim().to_owned())
}

struct Walk {
    engine: Engine,
    by: String,
}

/// What is said once an answer is in its file.
struct Receipt {
    line: usize,
    words: String,
}

impl Walk {
    fn decide(&self, id: Id, choice: Choice, note: &str) -> Result<bool, Error> {
        let entry = self.engine.suite.entry(id);
        let name = entry.item.name.clone();
        match (choice, &entry.plan.approach) {
            (_, Approach::Unreadable(cause)) => {
                let cause = cause.to_string();
                return Err(Error::Unreadable { name, cause });
            }
            (_, Approach::Skipped(_)) => return Err(Error::Skipped { name }),
            (Choice::Pass, approach) => {
                let trial = self.engine.run(id);
                // Only a run can show that an automatic check decides nothing.
                let is_decided =
                    matches!(approach, Approach::Automatic(_)) && !trial.is_for_a_person();
                if is_decided && entry.item.rejection().is_none() {
                    return Err(Error::Automatic { name });
                }
                if trial.verdict().is_red() {
                    console::println!("{}\n", diagnostic::failure(&trial, true));
                    console::println!(
                        "Not signed off: its checked part fails. \
                         --override counts it as done anyway."
                    );
                    return Ok(false);
                }
            }
            _ if note.trim().is_empty() => return Err(Error::NoNote),
            _ => {}
        }
        self.recording(id.file, |submit| self.record(submit, entry, choice, note))?;
        Ok(true)
    }

    /// Does `work`, which records answers in one file.
    fn recording<R>(
        &self,
        file: usize,
        work: impl FnOnce(Submit<Receipt, Error>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let path = &self.engine.suite.files[file].document.path;
        let mut tree = Tree::new(&self.engine.machine.environment, false);
        let mut tell = |Receipt { line, words }, was_edited| {
            if was_edited {
                let path = path.clone();
                return Err(Error::Reworded { path, line });
            }
            console::println!("{words}");
            Ok(())
        };
        recorder::record(&mut tree, path, &mut tell, work)
    }

    fn record(
        &self,
        submit: Submit<Receipt, Error>,
        entry: Entry,
        choice: Choice,
        note: &str,
    ) -> Result<(), Error> {
        let machine = &self.engine.machine;
        let note = inert(&machine.secrets.safe(note, 1_000));
        let (status, decision) = match choice {
            Choice::Pass => (Status::Passed, Some(Decision::Accepted)),
            Choice::Override => (Status::Passed, Some(Decision::Overridden)),
            Choice::Fail => (Status::Failed(note.clone()), Some(Decision::Rejected)),
            Choice::Skip => (Status::Skipped(note.clone()), None),
        };
        let sign_off = decision.map(|decision| SignOff {
            decision,
            by: inert(&self.by).replace(',', ""),
            date: today(),
            wording: entry.item.wording,
            note,
        });
        let said = sign_off
            .as_ref()
            .map_or("skipped".into(), SignOff::describe);
        let receipt = Receipt {
            line: entry.item.line,
            words: format!("{}: {said}", entry.item.name),
        };
        submit(receipt, Some(Mark::new(entry.item, status, sign_off)))
    }

    fn ask_all(&self, ids: &[Id]) -> Result<bool, Error> {
        let mut tally = Tally {
            asked: 0,
            total: ids.len(),
            left: ids.len(),
        };
        for own in ids.chunk_by(|one, next| one.file == next.file) {
            if !self.recording(own[0].file, |submit| self.ask_each(submit, own, &mut tally))? {
                break;
            }
        }
        console::println!(
            "\n{} a person.",
            plural(tally.left, "item still needs", "items still need")
        );
        Ok(true)
    }

    /// Returns false if the person quit.
    fn ask_each(
        &self,
        submit: Submit<Receipt, Error>,
        ids: &[Id],
        tally: &mut Tally,
    ) -> Result<bool, Error> {
        for &id in ids {
            let entry = self.engine.suite.entry(id);
            let trial = self.engine.run(id);
            tally.asked += 1;
            console::println!(
                "\n{} {}",
                paint(DIM, &format!("[{}/{}]", tally.asked, tally.total)),
                paint(BOLD, &trial.name)
            );
            if trial.verdict() == Verdict::Pass && entry.item.rejection().is_none() {
                console::println!("Its check passes now; `mdaccept uat` records that.");
                tally.left -= 1;
                continue;
            }
            self.show(entry, &trial);
            match ask(trial.verdict().is_red()) {
                Answer::Quit => return Ok(false),
                Answer::Next => {}
                Answer::Chosen(choice, note) => {
                    self.record(submit, entry, choice, &note)?;
                    tally.left -= usize::from(choice != Choice::Fail);
                }
            }
        }
        Ok(true)
    }

    fn show(&self, entry: Entry, trial: &Trial) {
        let Entry { item, document, .. } = entry;
        let lines = (item.line..=item.last_line)
            .map(|number| &document.text[document.line(number).range()]);
        let source = self
            .engine
            .machine
            .secrets
            .safe(&lines.collect::<Vec<_>>().join("\n  | "), 20_000);
        console::println!("  --> {}:{}\n  | {source}\n", trial.file, trial.line);
        for claim in &trial.checked {
            console::println!("{} {claim}", paint(GREEN, "checked:"));
        }
        if trial.verdict().is_red() {
            console::println!("{}", diagnostic::failure(trial, true));
        } else {
            let reason = trial.reason.replace('\n', "\n         ");
            console::println!("{} {reason}", paint(YELLOW, "    why:"));
        }
    }
}

struct Tally {
    asked: usize,
    total: usize,
    /// How many items still need a person.
    left: usize,
}

enum Answer {
    Chosen(Choice, String),
    Next,
    Quit,
}

/// A note may follow the letter on its line. A failure cannot be passed, only overridden.
fn ask(is_red: bool) -> Answer {
    let question = format!(
        "{}, [f]ail, [s]kip, [n]ext or [q]uit?",
        if is_red { "[o]verride" } else { "[p]ass" }
    );
    loop {
        let Some(answer) = prompt(&question) else {
            return Answer::Quit;
        };
        let (word, note) = answer.split_once(' ').unwrap_or((&answer, ""));
        let (choice, question) = match word.to_lowercase().as_str() {
            "p" | "pass" if !is_red => return Answer::Chosen(Choice::Pass, note.into()),
            "o" | "override" if is_red => (Choice::Override, "Why does it count as done?"),
            "f" | "fail" => (Choice::Fail, "What went wrong?"),
            "s" | "skip" => (
                Choice::Skip,
                "Why is it skipped for good? (Nothing leaves it open.)",
            ),
            "n" | "next" => return Answer::Next,
            "q" | "quit" => return Answer::Quit,
            _ => continue,
        };
        let note = if note.is_empty() {
            prompt(question)
        } else {
            Some(note.into())
        };
        match note {
            None => return Answer::Quit,
            Some(note) if !note.is_empty() => return Answer::Chosen(choice, note),
            Some(_) if choice == Choice::Skip => return Answer::Next,
            Some(_) => {}
        }
    }
}
