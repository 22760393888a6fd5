//! What follows when every test of a UAT file is done.
//!
//! Each step can be repeated, and the UAT file itself goes last. So a run that is killed is finished by the next.

use super::tree::Tree;
use super::wiki::{self, Page, first_id};
use super::{roadmap, today};
use crate::spec::front_matter;
use crate::spec::outline::Outline;

pub const UAT: &str = "wiki/work/uat";
const TASKS: &str = "wiki/work/tasks";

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
    let name = named.rsplit('/').next()?;
    let fits = |path: &String| {
        let own = path.rsplit('/').next().unwrap_or_default();
        own == name
            || first_id(name, "TASK").is_some_and(|(_, id)| first_id(own, "TASK") == Some((0, id)))
    };
    ["", "/completed", "/archive"]
        .iter()
        .flat_map(|folder| tree.list(&format!("{TASKS}{folder}")))
        .find(fits)
}

/// A file that says `passed` must not hold a failed test.
pub fn reopen(tree: &mut Tree, path: &str) -> Result<(), String> {
    let says_passed =
        wiki::status(&tree.read(path)?.text()).is_some_and(|status| status == "passed");
    if says_passed {
        wiki::flip(tree, path, "pending")
    } else {
        Ok(())
    }
}

/// Why a task stays open although this file has passed.
fn objection(tree: &Tree, path: &str, task: &str) -> Option<String> {
    let text = |path: &str| {
        tree.read(path)
            .map(|source| source.text())
            .unwrap_or_default()
    };
    let is_open = |other: &String| {
        let is_over = wiki::status(&text(other))
            .is_some_and(|status| matches!(&*status, "passed" | "skipped" | "trashed"));
        other != path && !is_over && task_path(tree, &text(other)).as_deref() == Some(task)
    };
    let trashed = wiki::is_trashed(&text(task)).then(|| "it is trashed".to_owned());
    trashed.or_else(|| {
        tree.list(UAT)
            .into_iter()
            .find(is_open)
            .map(|other| format!("{other} has not passed"))
    })
}

/// Returns what was done, in words.
pub fn finish(tree: &mut Tree, path: &str) -> Result<Vec<String>, String> {
    if !is_in_wiki(path) {
        wiki::flip(tree, path, "passed")?;
        return Ok(vec![format!("{path}: passed")]);
    }
    let (uat, text) = (Page::read(tree, path, UAT, "UAT")?, tree.read(path)?.text());
    let named = task_path(tree, &text);
    let objection = named.as_ref().and_then(|task| objection(tree, path, task));
    let task = named
        .filter(|_| objection.is_none())
        .map(|path| Page::read(tree, &path, TASKS, "TASK"))
        .transpose()?;
    task.iter()
        .chain([&uat])
        .try_for_each(|page| page.check_room(tree))?;
    let mut done = vec![format!("{}: passed", uat.id)];
    match &task {
        Some(task) => {
            done.push(format!("{}: done", task.id));
            let names_several = front_matter::value(&text, "task")
                .is_some_and(|named| named.matches("TASK-").count() > 1);
            done.extend(
                names_several.then(|| "The other tasks that it names were not changed.".into()),
            );
            annotate_decisions(tree, task)?;
            task.archive(tree, "done")?;
            done.extend(
                roadmap::tick(tree, &task.id)?
                    .into_iter()
                    .map(|id| format!("{id}: done")),
            );
        }
        None => done.extend(front_matter::value(&text, "task").map(|named| {
            format!(
                "{named}: not changed, since {}",
                objection.unwrap_or(format!("it is not in {TASKS}"))
            )
        })),
    }
    log(tree, &uat, task.as_ref())?;
    uat.archive(tree, "passed")?;
    done.push("Archived tests leave `cargo test` unless `include` names the archive.".into());
    Ok(done)
}

/// For `implements::[[DEC-0003#D2]]`, dates the "Source task(s):" line of that decision.
fn annotate_decisions(tree: &mut Tree, task: &Page) -> Result<(), String> {
    let text = tree.read(&task.path)?.text();
    for link in text.split("implements::").skip(1).filter_map(|rest| {
        rest.trim_start()
            .strip_prefix("[[")?
            .split([']', '|'])
            .next()
    }) {
        let (id, part) = link.split_once('#').unwrap_or((link, ""));
        let is_it = |path: &String| {
            first_id(path.rsplit('/').next().unwrap_or_default(), "DEC")
                .is_some_and(|(_, own)| own == id)
        };
        let folders = [
            "wiki/work/decisions",
            "wiki/decisions",
            "wiki/work/decisions/archive",
        ];
        let Some(path) = folders
            .iter()
            .flat_map(|folder| tree.list(folder))
            .find(is_it)
        else {
            continue;
        };
        tree.edit(&path, "", |source| {
            let (outline, lines) = (Outline::scan(&source.text()), source.lines());
            let names_part = |title: &str| {
                title
                    .split(|c: char| !c.is_alphanumeric())
                    .any(|word| word == part)
            };
            let heading = outline
                .blocks
                .iter()
                .position(|block| block.level().is_some() && names_part(&block.text));
            let range = heading.map_or(0..lines.len(), |at| {
                outline.blocks[at].line
                    ..outline
                        .blocks
                        .get(outline.section_end(at))
                        .map_or(lines.len(), |next| next.line - 1)
            });
            let names_task = |line: &str| {
                line.match_indices("TASK")
                    .any(|(at, _)| first_id(&line[at..], "TASK") == Some((0, &task.id)))
            };
            for at in range.filter(|at| {
                lines[*at].contains("Source task")
                    && names_task(&lines[*at])
                    && !lines[*at].contains("— implemented")
            }) {
                source.rewrite(
                    at,
                    &format!("{} — implemented {}", lines[at].trim_end(), today()),
                );
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn log(tree: &mut Tree, uat: &Page, task: Option<&Page>) -> Result<(), String> {
    let event = format!("uat | {} passed (auto)", uat.id);
    let (done, moved) = task
        .map(|task| {
            (
                format!(" · {} done", task.id),
                format!(" and {} → tasks/archive/", task.id),
            )
        })
        .unwrap_or_default();
    tree.edit("wiki/log.md", "# Log\n", |log| {
        let lines = log.lines();
        if !lines.iter().any(|line| line.contains(&event)) {
            let gap = lines
                .last()
                .filter(|last| !last.trim().is_empty())
                .map(|_| String::new());
            let entry = [
                format!("## [{}] {event}{done}", today()),
                format!("Archived {} → uat/archive/{moved}.", uat.id),
            ];
            log.splice(
                lines.len(),
                0,
                &gap.into_iter().chain(entry).collect::<Vec<_>>(),
            );
        }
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
        let environment = Environment::new(root, root, Vec::new());
        let mut tree = Tree::new(&environment, false);
        tree.budget = budget;
        finish(&mut tree, FILE).is_ok()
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
