//! Ticks a finished task in the roadmaps, and archives a roadmap that has nothing left.

use super::Error;
use super::marks::boxes;
use super::sweep::{self, Evidence, Part};
use super::tree::Tree;
use super::wiki::{Page, first_id};
use crate::spec::front_matter;
use crate::spec::outline::Block;

const FOLDER: &str = "wiki/work/roadmaps";

fn speaks_of_order(words: &str) -> bool {
    let words = words.to_lowercase();
    [
        "depend", "after", "block", "needs", "requires", "once", "when", "follow",
    ]
    .iter()
    .any(|word| words.contains(word))
}

/// Whether a box stands for a task or a UAT file, rather than for work that comes after it.
pub fn stands_for(block: &Block, wanted: &str) -> bool {
    let family = wanted.split('-').next().unwrap_or(wanted);
    let Some((at, id)) = first_id(&block.text, family) else {
        return false;
    };
    let before = block.text[..at].trim_end_matches(['[', '*', '`', ' ']);
    let after = &block.text[at + id.len()..];
    let closes = before.ends_with(['(', '—', '→', ':'])
        && after
            .trim_start_matches([']', ')', '`', '*', ' '])
            .is_empty();
    // What is inside the task's own link is its title.
    let is_linked = block.text[..at].ends_with('[');
    let outside = if is_linked {
        after.split_once(']').map_or(after, |(_, rest)| rest)
    } else {
        after
    };
    let outside = outside
        .strip_prefix('(')
        .and_then(|target| target.split_once(')'))
        .map_or(outside, |(_, rest)| rest);
    // In "TASK-001 and TASK-002" the box is for both, and in "TASK-001, after TASK-002" for the
    // first.
    let is_shared =
        first_id(outside, family).is_some_and(|(other, _)| !speaks_of_order(&outside[..other]));
    let is_part = after
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || after.trim_start().starts_with("follow");

    // "UAT-011 on Safari" asks for more than the file has shown.
    let says_more =
        family != "TASK" && (before.to_owned() + outside).contains(char::is_alphanumeric);
    id == wanted
        && !block.text.contains("(MANUAL")
        && !says_more
        && !is_shared
        && !is_part
        && (before.is_empty() || closes && !speaks_of_order(before))
}

/// The roadmaps that have a box for the task.
pub fn holding(tree: &Tree, task: &str) -> Result<Vec<Part>, Error> {
    let mut parts = Vec::new();
    for path in tree.list(FOLDER) {
        let text = tree.read(&path)?.text();
        // `done` is one whose archiving was cut short.
        let is_live = front_matter::value(&text, "status")
            .map(|status| status.to_lowercase())
            .is_some_and(|status| matches!(status.split(' ').next(), Some("active" | "done")));
        if is_live && boxes(&text).iter().any(|block| stands_for(block, task)) {
            parts.push(Part {
                path,
                lines: 0..usize::MAX,
            });
        }
    }
    Ok(parts)
}

/// Returns what was done, in words.
pub fn tick(tree: &mut Tree, evidence: &Evidence) -> Result<Vec<String>, Error> {
    let mut done = Vec::new();
    for part in holding(tree, evidence.task)? {
        let path = &part.path;
        let mut swept = None;
        tree.edit(path, "", |source| {
            swept = sweep::tick(source, &part, evidence);
            Ok(())
        })?;
        done.extend(swept);
        let all = boxes(&tree.read(path)?.text());
        let page = Page::read(tree, path, FOLDER, "ROADMAP")?;
        let ticked = all
            .iter()
            .filter(|block| block.checkbox() == Some(true))
            .count();
        if ticked == all.len() {
            page.archive(tree, "done")?;
            done.push(format!("{}: done", page.id));
        } else {
            update_count(tree, &page, ticked, all.len())?;
        }
    }
    Ok(done)
}

/// The index may say "3/7 items checked".
fn update_count(tree: &mut Tree, roadmap: &Page, ticked: usize, total: usize) -> Result<(), Error> {
    const WORDS: &str = " items checked";
    tree.edit(&format!("{FOLDER}/index.md"), "", |index| {
        for (at, line) in index.lines().iter().enumerate() {
            if roadmap.is_row(line)
                && let Some((before, after)) = line.split_once(WORDS)
                && before.ends_with(|c: char| c.is_ascii_digit())
            {
                let before = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '/');
                index.rewrite(at, &format!("{before}{ticked}/{total}{WORDS}{after}"));
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::outline::Outline;

    fn stands(text: &str) -> bool {
        stands_for(&Outline::scan(&format!("- [ ] {text}")).blocks[0], "TASK-1")
    }

    #[test]
    fn a_box_stands_for_a_task_only_if_it_is_about_no_more() {
        for text in [
            "TASK-1",
            "[[TASK-1: Undo TASK-2]]",
            "[TASK-1: A](TASK-1-a.md), after TASK-2",
            "Carts (TASK-1)",
        ] {
            assert!(stands(text), "{text}");
        }
        let others = [
            "TASK-11",
            "[[TASK-1: A]] and [[TASK-2: B]]",
            "TASK-1 – TASK-5",
            "TASK-1.2",
            "(MANUAL) Carts (TASK-1)",
            "TASK-1 follow-up",
            "Load test once it lands (TASK-1)",
        ];
        for text in others {
            assert!(!stands(text), "{text}");
        }
    }
}
