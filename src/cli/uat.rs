//! `mdaccept uat`.

use super::Outcome;
use super::options::{Place, Target};
use crate::record::resolve::{Resolved, resolve};
use crate::record::tree::{Tree, lock_folder};
use crate::record::uat::{self, Outcome as Fate, Row, Summary};
use crate::report::diagnostic;
use crate::report::text::{self, DIM, paint};
use crate::run::Verdict;

#[derive(clap::Args)]
pub struct Arguments {
    /// A path, an ID, a number or a description [default: the lowest-numbered pending file]
    #[arg(value_name = "FILE")]
    words: Vec<String>,
    /// Exit with 1 unless every test passed, is signed off or is skipped
    #[arg(long)]
    check: bool,
    /// Leave recorded passes unrun; never archives
    #[arg(long)]
    pending_only: bool,
    /// Run the tests, and show the diff in place of changing any file
    #[arg(long)]
    dry_run: bool,
    /// Run a test even if its implementation looks like a stub
    #[arg(long)]
    no_stubs: bool,
    #[command(flatten)]
    target: Target,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.machine(|settings| {
        arguments.target.apply_for_record(settings);
        settings.project.config.auto_verify.detect_stubs &= !arguments.no_stubs;
    })?;
    let (project, mut tree) = (
        machine.project(),
        Tree::new(&machine.environment, arguments.dry_run),
    );
    let wanted = Some(arguments.words.join(" ")).filter(|words| !words.trim().is_empty());
    let already = |path: &str| {
        anstream::println!("{path} is archived already; nothing to do");
        Ok(true)
    };
    let path = match resolve(project, &tree, wanted.as_deref())? {
        Resolved::Named(path) => path,
        Resolved::Picked(path) => {
            let unmatched = wanted
                .as_ref()
                .map(|wanted| format!("Input `{wanted}` did not match — "));
            anstream::println!(
                "{}No matching UAT file — running `{path}`",
                unmatched.unwrap_or_default()
            );
            path
        }
        Resolved::Archived(path) => return already(&path),
        Resolved::NonePending => {
            anstream::println!("No pending UAT files found");
            return Ok(wanted.is_none() || !arguments.check);
        }
    };
    // Two runs of one file would trip over each other's data. The root's own lock is taken for each write.
    let full = project.root.join(&path);
    let wait = || anstream::eprintln!("Waiting for another `mdaccept uat` to finish");
    let _turn = full
        .parent()
        .filter(|folder| *folder != project.root)
        .map(|folder| lock_folder(folder, wait))
        .transpose()?;
    if !full.exists() {
        return already(&path);
    }
    let summary = uat::run(&machine, &mut tree, &path, arguments.pending_only, show)?;
    if arguments.dry_run {
        anstream::print!("{}", machine.secrets.safe(&tree.diff(), usize::MAX));
    }
    anstream::println!("\n{}", closing(&path, &summary, arguments.dry_run));
    let is_done = |row: &Row| match &row.outcome {
        Fate::Ran(trial) => trial.is_done(),
        outcome => matches!(outcome, Fate::Trusted),
    };
    Ok(!arguments.check || !summary.was_edited && summary.rows.iter().all(is_done))
}

fn show(row: &Row) {
    let aside = |word: &str, why: &str| {
        anstream::println!(
            "{} {} {why}",
            paint(DIM, &format!("{word:>8}")),
            row.heading
        )
    };
    match &row.outcome {
        Fate::Ran(trial) => {
            anstream::print!("{}", text::line(trial));
            if trial.verdict.is_red() {
                anstream::println!("{}\n", diagnostic::failure(trial, true));
            }
        }
        Fate::Stub(stub) => aside("STUB", &format!("— {stub}")),
        Fate::Trusted => aside("KEPT", "(a recorded pass, not run)"),
        Fate::Edited => aside("EDITED", "(edited during the run, so nothing was recorded)"),
    }
}

fn closing(path: &str, summary: &Summary, is_dry: bool) -> String {
    let (rule, rows) = ("━".repeat(31), &summary.rows);
    let count = |fits: &dyn Fn(&Fate) -> bool| rows.iter().filter(|row| fits(&row.outcome)).count();
    let skipped =
        count(&|outcome| matches!(outcome, Fate::Ran(trial) if trial.verdict == Verdict::Skipped));
    let done = count(&|outcome| {
        matches!(outcome, Fate::Ran(trial) if trial.is_done()) || matches!(outcome, Fate::Trusted)
    });
    let uncertain = count(&|outcome| matches!(outcome, Fate::Ran(trial) if trial.is_open()));
    let failed =
        uncertain + count(&|outcome| matches!(outcome, Fate::Ran(trial) if trial.verdict.is_red()));
    let stubs = count(&|outcome| matches!(outcome, Fate::Stub(_)));
    let mut text = format!(
        "{rule}\nUAT AUTO COMPLETE\n{rule}\nFile:    {path}\nSource:  {}\nMode:    headless{}\n\nResults:\n",
        summary.task.as_deref().unwrap_or("none"),
        if is_dry {
            " (dry run: no file was changed)"
        } else {
            ""
        },
    );
    let lines = [
        format!("  ✅ Passed:       {}", done - skipped),
        format!("  ⚠️ Skipped:      {skipped}  (pre-existing, untouched)"),
        format!("  ❌ Failed:       {failed}"),
        format!("    of which auto-judge-uncertain:  {uncertain}"),
        format!("  ❔ Pending:      {}", rows.len() - done - failed - stubs),
        format!("  🔲 Stub-detected (pending): {stubs}  (left untouched — implement first)"),
        format!(
            "  Total:           {}  (includes stub-detected)",
            rows.len()
        ),
    ];
    text += &(lines.join("\n") + "\n");
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n{title}:\n  {}\n", lines.join("\n  "));
        }
    };
    let failure = |row: &Row| {
        Some(format!(
            "• {} — \"{}\"",
            row.heading,
            crate::record::marks::inert(row.reason.as_ref()?)
        ))
    };
    let stub = |row: &Row| {
        if let Fate::Stub(stub) = &row.outcome {
            Some(format!("• {} — {stub}", row.heading))
        } else {
            None
        }
    };
    section("Failed Tests", rows.iter().filter_map(failure).collect());
    let signed = |row: &Row| {
        if let Fate::Ran(trial) = &row.outcome {
            Some(format!(
                "• {} — {}",
                row.heading,
                trial.signed_off.as_ref()?
            ))
        } else {
            None
        }
    };
    section(
        "Passed on a person's word",
        rows.iter().filter_map(signed).collect(),
    );
    section("Stubs", rows.iter().filter_map(stub).collect());
    match &summary.finished {
        Some(done) => section(if is_dry { "Would be done" } else { "Done" }, done.clone()),
        None if failed > 0 => section("Next action", vec![format!("mdaccept walk {path}")]),
        None if summary.was_edited => section(
            "Next action",
            vec![format!("mdaccept uat {path}  (it was edited meanwhile)")],
        ),
        None => section("Next action", vec![format!("mdaccept uat {path}")]),
    }
    text + &rule
}
