//! What follows when every test of a UAT file is done.
//!
//! Each step can be repeated, and the UAT file itself goes last. So a run that is killed is
//! finished by the next.

use std::ops::Range;

use super::sweep::{self, Evidence, Part, Proved};
use super::tree::Tree;
use super::wiki::{self, Page, first_id};
use super::{Error, file_name, roadmap, today};
use crate::spec::front_matter;
use crate::spec::outline::Outline;
use crate::spec::source::Source;

pub const UAT: &str = "wiki/work/uat";
const TASKS: &str = "wiki/work/tasks";
const DECISIONS: [&str; 3] = [
    "wiki/work/decisions",
    "wiki/decisions",
    "wiki/work/decisions/archive",
];

pub fn is_in_wiki(path: &str) -> bool {
    path.rsplit_once('/')
        .is_some_and(|(folder, _)| folder == UAT)
}

/// Whether archiving this file began and did not end.
pub fn was_cut_short(tree: &Tree, path: &str) -> bool {
    is_in_wiki(path)
        && Page::read(tree, path, UAT, "UAT").is_ok_and(|page| page.has_archive_row(tree))
}

/// The path of the task that a UAT file names by ID or by path.
pub fn task_path(tree: &Tree, uat_text: &str) -> Option<String> {
    let named = front_matter::value(uat_text, "task")?;
    ["", "/completed", "/archive"]
        .iter()
        .flat_map(|folder| tree.list(&format!("{TASKS}{folder}")))
        .find(|path| is_same_task(file_name(path), file_name(&named)))
}

fn is_same_task(file: &str, named: &str) -> bool {
    file == named
        || first_id(named, "TASK").is_some_and(|(_, id)| first_id(file, "TASK") == Some((0, id)))
}

/// A file that says `passed` must not hold a failed test.
pub fn reopen(tree: &mut Tree, path: &str) -> Result<(), Error> {
    if wiki::status(&tree.read(path)?.text()).as_deref() == Some("passed") {
        wiki::flip(tree, path, "pending")?;
    }
    Ok(())
}

/// Why a task stays open although this file has passed.
fn objection(tree: &Tree, path: &str, task: &str) -> Option<String> {
    if tree
        .read(task)
        .is_ok_and(|source| wiki::is_trashed(&source.text()))
    {
        return Some("it is trashed".to_owned());
    }
    tree.list(UAT)
        .into_iter()
        .find(|other| other != path && holds_open(tree, other, task))
        .map(|other| format!("{other} has not passed"))
}

/// Whether a UAT file is for this task and is not over.
fn holds_open(tree: &Tree, path: &str, task: &str) -> bool {
    let text = tree
        .read(path)
        .map(|source| source.text())
        .unwrap_or_default();
    let is_over = matches!(
        wiki::status(&text).as_deref(),
        Some("passed" | "skipped" | "trashed")
    );
    !is_over && task_path(tree, &text).as_deref() == Some(task)
}

/// The roadmaps and decisions whose boxes finishing this file may tick.
pub fn parts_to_sweep(tree: &Tree, path: &str) -> Result<Vec<Part>, Error> {
    let task = task_path(tree, &tree.read(path)?.text())
        .filter(|task| is_in_wiki(path) && objection(tree, path, task).is_none());
    let Some(task) = task else {
        return Ok(Vec::new());
    };
    let task = Page::read(tree, &task, TASKS, "TASK")?;
    let mut parts = roadmap::holding(tree, &task.id)?;
    for (path, word) in decisions(tree, &task)? {
        if let Some(lines) = section(&tree.read(&path)?, &word) {
            parts.push(Part { path, lines });
        }
    }
    Ok(parts)
}

/// Returns what was done, in words.
pub fn finish(tree: &mut Tree, path: &str, proved: &Proved) -> Result<Vec<String>, Error> {
    if !is_in_wiki(path) {
        wiki::flip(tree, path, "passed")?;
        return Ok(vec![format!("{path}: passed")]);
    }
    let uat = Page::read(tree, path, UAT, "UAT")?;
    let text = tree.read(path)?.text();
    let found = task_path(tree, &text);
    let objection = found.as_ref().and_then(|task| objection(tree, path, task));
    let task = match found {
        Some(found) if objection.is_none() => Some(Page::read(tree, &found, TASKS, "TASK")?),
        _ => None,
    };
    if let Some(task) = &task {
        task.check_room(tree)?;
    }
    uat.check_room(tree)?;

    let mut done = vec![format!("{}: passed", uat.id)];
    let named = front_matter::value(&text, "task");
    if let Some(task) = &task {
        done.push(format!("{}: done", task.id));
        if named.is_some_and(|named| named.matches("TASK-").count() > 1) {
            done.push("The other tasks that it names were not changed.".into());
        }
        let evidence = Evidence {
            task: &task.id,
            uat: &uat.id,
            proved,
        };
        done.extend(annotate_decisions(tree, task, &evidence)?);
        task.archive(tree, "done")?;
        done.extend(roadmap::tick(tree, &evidence)?);
    } else if let Some(named) = named {
        let why = objection.unwrap_or(format!("it is not in {TASKS}"));
        done.push(format!("{named}: not changed, since {why}"));
    }
    log(tree, &uat, task.as_ref())?;
    uat.archive(tree, "passed")?;
    done.push("Archived tests leave `cargo test` unless `include` names the archive.".into());
    Ok(done)
}

/// For each `implements::[[DEC-0003#D2]]` in a task, the decision's file and `D2`.
fn decisions(tree: &Tree, task: &Page) -> Result<Vec<(String, String)>, Error> {
    let text = tree.read(&task.path)?.text();
    let mut found = Vec::new();
    for link in text.split("implements::").skip(1).filter_map(link_target) {
        let (id, word) = link.split_once('#').unwrap_or((link, ""));
        let decision = DECISIONS
            .iter()
            .flat_map(|folder| tree.list(folder))
            .find(|path| first_id(file_name(path), "DEC").is_some_and(|(_, own)| own == id));
        found.extend(decision.map(|path| (path, word.to_owned())));
    }
    Ok(found)
}

/// Dates the "Source task(s):" line of each decision that a task implements, and sweeps its boxes.
fn annotate_decisions(
    tree: &mut Tree,
    task: &Page,
    evidence: &Evidence,
) -> Result<Vec<String>, Error> {
    let mut done = Vec::new();
    for (path, word) in decisions(tree, task)? {
        let mut swept = None;
        tree.edit(&path, "", |source| {
            let lines = section(source, &word);
            mark_implemented(source, lines.clone(), &task.id);
            swept = lines.and_then(|lines| {
                let path = path.clone();
                sweep::tick(source, &Part { path, lines }, evidence)
            });
            Ok(())
        })?;
        done.extend(swept);
    }
    Ok(done)
}

/// The target of the `[[link]]` that a text starts with.
fn link_target(text: &str) -> Option<&str> {
    text.trim_start()
        .strip_prefix("[[")?
        .split([']', '|'])
        .next()
}

fn mark_implemented(decision: &mut Source, section: Option<Range<usize>>, task: &str) {
    let lines = decision.lines();
    for at in section.unwrap_or(0..lines.len()) {
        let line = &lines[at];
        if line.contains("Source task") && names_task(line, task) && !line.contains("— implemented")
        {
            decision.rewrite(
                at,
                &format!("{} — implemented {}", line.trim_end(), today()),
            );
        }
    }
}

/// The 0-based lines under the heading that has this word. With no word, all of them.
fn section(source: &Source, word: &str) -> Option<Range<usize>> {
    let outline = Outline::scan(&source.text());
    let length = source.lines().len();
    if word.is_empty() {
        return Some(0..length);
    }
    let at = outline.blocks.iter().position(|block| {
        let mut words = block.text.split(|c: char| !c.is_alphanumeric());
        block.level().is_some() && words.any(|own| own == word)
    })?;
    let next = outline.blocks.get(outline.section_end(at));
    Some(outline.blocks[at].line..next.map_or(length, |next| next.line - 1))
}

fn names_task(line: &str, task: &str) -> bool {
    line.match_indices("TASK")
        .any(|(at, _)| first_id(&line[at..], "TASK") == Some((0, task)))
}

fn log(tree: &mut Tree, uat: &Page, task: Option<&Page>) -> Result<(), Error> {
    let event = format!("uat | {} passed (auto)", uat.id);
    let mut heading = format!("## [{}] {event}", today());
    let mut moves = format!("{} → uat/archive/", uat.id);
    if let Some(task) = task {
        heading += &format!(" · {} done", task.id);
        moves += &format!(" and {} → tasks/archive/", task.id);
    }
    tree.edit("wiki/log.md", "# Log\n", |log| {
        let lines = log.lines();
        if lines.iter().any(|line| line.contains(&event)) {
            return Ok(());
        }
        let mut entry = vec![heading.clone(), format!("Archived {moves}.")];
        if lines.last().is_some_and(|last| !last.trim().is_empty()) {
            entry.insert(0, String::new());
        }
        log.splice(lines.len(), 0, &entry);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use super::*;
    use crate::probe::process::Environment;

    const FILE: &str = "wiki/work/uat/UAT-002-cart.md";

    fn wiki() -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [
            (FILE, "---\nstatus: pending\ntask: TASK-002\n---\n# Cart\n"),
            (
                "wiki/work/uat/index.md",
                "- [UAT-002 — Cart](UAT-002-cart.md)\n",
            ),
            (
                "wiki/work/tasks/TASK-002-cart.md",
                "---\nstatus: todo\n---\n# Cart\nimplements::[[DEC-0001#D1]]\n",
            ),
            (
                "wiki/work/tasks/index.md",
                "- [TASK-002 — Cart](TASK-002-cart.md)\n",
            ),
            (
                "wiki/work/roadmaps/ROADMAP-001-shop.md",
                "---\nstatus: active\n---\n# Shop\n- [ ] [[TASK-002: Cart]]\n",
            ),
            (
                "wiki/work/roadmaps/index.md",
                "- [ROADMAP-001 — Shop](ROADMAP-001-shop.md)\n",
            ),
            (
                "wiki/work/decisions/DEC-0001-store.md",
                "## D1\nSource task(s): TASK-002\n",
            ),
        ] {
            std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(path), text).unwrap();
        }
        root
    }

    fn attempt(root: &Path, budget: usize) -> bool {
        let environment = Environment::new(root, root.to_owned(), Vec::new());
        let mut tree = Tree::new(&environment, false);
        tree.budget = budget;
        finish(&mut tree, FILE, &Proved::default()).is_ok()
    }

    fn contents(root: &Path) -> BTreeMap<String, String> {
        let mut paths = Vec::new();
        crate::spec::sources::walk(root, "", &|_| false, &mut Vec::new(), &mut paths);
        paths
            .into_iter()
            .map(|path| {
                (
                    path.clone(),
                    std::fs::read_to_string(root.join(path)).unwrap(),
                )
            })
            .collect()
    }

    #[test]
    fn a_failure_at_any_step_is_mended_by_the_next_run() {
        let whole = wiki();
        assert!(attempt(whole.path(), usize::MAX));
        let interrupted = (0..)
            .map(|budget| (budget, wiki()))
            .take_while(|(budget, root)| !attempt(root.path(), *budget));
        let steps = interrupted.inspect(|(budget, root)| {
            assert!(attempt(root.path(), usize::MAX), "after step {budget}");
            assert_eq!(
                contents(root.path()),
                contents(whole.path()),
                "after step {budget}"
            );
        });
        assert_eq!(steps.count(), 15);
    }
}
