//! `mdaccept uat`.

use std::collections::HashMap;

use super::Outcome;
use super::options::{Place, Target};
use crate::console;
use crate::record::marks::inert;
use crate::record::resolve::{Resolved, resolve};
use crate::record::tree::{Tree, lock_folder};
use crate::record::uat::{self, Row, Summary};
use crate::record::{Error, journal};
use crate::report::diagnostic;
use crate::report::text::{self, DIM, paint};
use crate::run::{Trial, Verdict};

#[derive(clap::Args)]
pub struct Arguments {
    /// A path, an ID, a number or a description [default: the lowest-numbered pending file]
    #[arg(value_name = "FILE")]
    words: Vec<String>,
    /// Exit with 1 unless every test passed, is signed off or is skipped, and with 2 if no file
    /// matches FILE
    #[arg(long)]
    check: bool,
    /// Leave recorded passes unrun; never archives
    #[arg(long)]
    pending_only: bool,
    /// Run the tests, and show the diff in place of changing any file
    #[arg(long)]
    dry_run: bool,
    /// Run the tests without probing their prerequisites; never archives
    #[arg(long)]
    skip_prerequisites: bool,
    /// Run a test even if its implementation looks like a stub
    #[arg(long)]
    no_stubs: bool,
    #[command(flatten)]
    target: Target,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.machine(|settings| {
        let skips = settings.skip_prerequisites || arguments.skip_prerequisites;
        arguments.target.apply_for_record(settings);
        settings.skip_prerequisites = skips;
        settings.project.config.auto_verify.detect_stubs &= !arguments.no_stubs;
    })?;
    let project = machine.project();
    let mut tree = Tree::new(&machine.environment, arguments.dry_run);
    let wanted = Some(arguments.words.join(" ")).filter(|words| !words.trim().is_empty());
    let resolved = resolve(project, &tree, wanted.as_deref())?;
    // A gate that was asked about one file must not answer for another.
    if arguments.check
        && matches!(resolved, Resolved::Picked(_) | Resolved::NonePending)
        && let Some(wanted) = wanted
    {
        return Err(Error::NoMatch { wanted }.into());
    }
    let path = match resolved {
        Resolved::Named(path) => path,
        Resolved::Picked(path) => {
            let unmatched = wanted
                .as_ref()
                .map(|wanted| format!("Input `{wanted}` did not match — "));
            console::println!(
                "{}No matching UAT file — running `{path}`",
                unmatched.unwrap_or_default()
            );
            path
        }
        Resolved::Archived(path) => return already_archived(&path),
        Resolved::NonePending => {
            console::println!("No pending UAT files found");
            return Ok(true);
        }
    };
    // Two runs of one file would trip over each other's data. The root's own lock is taken for each
    // write.
    let full = project.root.join(&path);
    let _turn = match full.parent() {
        Some(folder) if folder != project.root => Some(lock_folder(folder, || {
            console::eprintln!("Waiting for another `mdaccept uat` to finish");
        })?),
        _ => None,
    };
    if !full.exists() {
        return already_archived(&path);
    }
    recover(&mut tree, &path)?;
    let mut explained = HashMap::new();
    let summary = uat::run(&machine, &mut tree, &path, arguments.pending_only, |row| {
        show(row, &mut explained)
    })?;
    if arguments.dry_run {
        console::print!("{}", machine.secrets.safe(&tree.diff(), usize::MAX));
    }
    if machine.settings.skip_prerequisites {
        console::println!("\nPrerequisites were skipped, so this run archives nothing.");
    }
    console::println!("\n{}", closing(&path, &summary, arguments.dry_run));
    Ok(!arguments.check || !summary.was_edited && summary.rows.iter().all(is_done))
}

/// Records what an interrupted run left for a file, and says whether there was any.
pub fn recover(tree: &mut Tree, path: &str) -> Result<bool, Error> {
    let count = journal::recover(tree, path)?;
    if count > 0 {
        let verdicts = text::plural(count, "verdict", "verdicts");
        console::eprintln!("{path}: recorded {verdicts} from an interrupted run");
    }
    Ok(count > 0)
}

fn already_archived(path: &str) -> Outcome {
    console::println!("{path} is archived already; nothing to do");
    Ok(true)
}

fn is_done(row: &Row) -> bool {
    match &row.outcome {
        uat::Outcome::Ran(trial) => trial.is_done(),
        outcome => matches!(outcome, uat::Outcome::Trusted),
    }
}

fn aside(row: &Row, word: &str, why: &str) {
    let word = paint(DIM, &format!("{word:>8}"));
    console::println!("{word} {} {why}", row.heading);
}

/// `explained` holds, for each cause that has blocked a test, the first one's name.
fn show(row: &Row, explained: &mut HashMap<String, String>) {
    match &row.outcome {
        uat::Outcome::Ran(trial) => {
            console::print!("{}", text::line(trial));
            let blocker = trial.blocker();
            let first = blocker.map(|cause| explained.entry(cause).or_insert(trial.name.clone()));
            if trial.verdict().is_red() && first.is_none_or(|first| *first == trial.name) {
                console::println!("{}\n", diagnostic::failure(trial, true));
            }
        }
        uat::Outcome::Stub(stub) => aside(row, "STUB", &format!("— {stub}")),
        uat::Outcome::Trusted => aside(row, "KEPT", "(a recorded pass, not run)"),
        uat::Outcome::Edited => aside(
            row,
            "EDITED",
            "(edited during the run, so nothing was recorded)",
        ),
    }
}

fn count(rows: &[Row], fits: impl Fn(&Trial) -> bool) -> usize {
    rows.iter()
        .filter(|row| row.outcome.trial().is_some_and(&fits))
        .count()
}

fn section(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("\n{title}:\n  {}\n", lines.join("\n  "))
}

fn closing(path: &str, summary: &Summary, is_dry: bool) -> String {
    let rows = &summary.rows;
    let mut failures = Vec::new();
    let mut signed = Vec::new();
    let mut stubs = Vec::new();
    let mut last_blocker = None;
    for row in rows {
        let heading = &row.heading;
        let blocker = row.outcome.trial().and_then(Trial::blocker);
        if blocker.is_some() && blocker == last_blocker {
            failures.push(format!("• {heading} — blocked by the same cause"));
        } else if let Some(reason) = &row.reason {
            failures.push(format!("• {heading} — \"{}\"", inert(reason)));
            last_blocker = blocker;
        }
        if let Some(trial) = row.outcome.trial()
            && let Some(sign_off) = &trial.signed_off
        {
            signed.push(format!("• {heading} — {sign_off}"));
        }
        if let uat::Outcome::Stub(stub) = &row.outcome {
            stubs.push(format!("• {heading} — {stub}"));
        }
    }
    let done = rows.iter().filter(|row| is_done(row)).count();
    let skipped = count(rows, |trial| trial.verdict() == Verdict::Skipped);
    let uncertain = count(rows, Trial::is_open);
    let failed = uncertain + count(rows, |trial| trial.verdict().is_red());
    let stubbed = stubs.len();
    let total = rows.len();
    let results = [
        format!("✅ Passed:       {}", done - skipped),
        format!("⚠️ Skipped:      {skipped}  (pre-existing, untouched)"),
        format!("❌ Failed:       {failed}"),
        format!("  of which auto-judge-uncertain:  {uncertain}"),
        format!("❔ Pending:      {}", total - done - failed - stubbed),
        format!("🔲 Stub-detected (pending): {stubbed}  (left untouched — implement first)"),
        format!("Total:           {total}  (includes stub-detected)"),
    ];

    let rule = "━".repeat(31);
    let task = summary.task.as_deref().unwrap_or("none");
    let mode = if is_dry {
        "headless (dry run: no file was changed)"
    } else {
        "headless"
    };
    let mut text = format!(
        "{rule}\nUAT AUTO COMPLETE\n{rule}\nFile:    {path}\nSource:  {task}\nMode:    {mode}\n"
    );
    text += &section("Results", &results);
    text += &section("Failed Tests", &failures);
    text += &section("Passed on a person's word", &signed);
    text += &section("Stubs", &stubs);
    text += &match &summary.finished {
        Some(done) => section(if is_dry { "Would be done" } else { "Done" }, done),
        None if failed > 0 => section("Next action", &[format!("mdaccept walk {path}")]),
        None if summary.was_edited => section(
            "Next action",
            &[format!("mdaccept uat {path}  (it was edited meanwhile)")],
        ),
        None => section("Next action", &[format!("mdaccept uat {path}")]),
    };
    text + &rule
}
