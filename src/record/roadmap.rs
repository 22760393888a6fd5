//! Ticks a finished task in the roadmaps, and archives a roadmap that has nothing left.

use super::marks::set_box;
use super::tree::Tree;
use super::wiki::{Page, first_id};
use crate::spec::front_matter;
use crate::spec::outline::{Block, Outline};

const FOLDER: &str = "wiki/work/roadmaps";

/// Whether a box stands for the task, rather than for work that comes after it.
fn stands_for(block: &Block, task: &str) -> bool {
    let Some((at, id)) = first_id(&block.text, "TASK") else {
        return false;
    };
    let (before, after) = (
        block.text[..at].trim_end_matches(['[', '*', '`', ' ']),
        &block.text[at + id.len()..],
    );
    let closes = before.ends_with(['(', '—', '→', ':'])
        && after
            .trim_start_matches([']', ')', '`', '*', ' '])
            .is_empty();
    let depends = |words: &str| {
        [
            "depend", "after", "block", "needs", "requires", "once", "when", "follow",
        ]
        .iter()
        .any(|word| words.to_lowercase().contains(word))
    };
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
    // In "TASK-001 and TASK-002" the box is for both, and in "TASK-001, after TASK-002" for the first.
    let is_shared = first_id(outside, "TASK").is_some_and(|(other, _)| !depends(&outside[..other]));
    let is_part = after
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || after.trim_start().starts_with("follow");
    id == task && !is_shared && !is_part && (before.is_empty() || closes && !depends(before))
}

/// Returns the IDs of the roadmaps that were archived.
pub fn tick(tree: &mut Tree, task: &str) -> Result<Vec<String>, String> {
    let boxes = |text: &str| {
        Outline::scan(text)
            .blocks
            .into_iter()
            .filter(|block| block.checkbox().is_some())
            .collect::<Vec<_>>()
    };
    let mut archived = Vec::new();
    for path in tree.list(FOLDER) {
        let text = tree.read(&path)?.text();
        // `done` is one whose archiving was cut short.
        let is_live = front_matter::value(&text, "status")
            .is_some_and(|status| matches!(status.split(' ').next(), Some("active" | "done")));
        if !is_live || !boxes(&text).iter().any(|block| stands_for(block, task)) {
            continue;
        }
        tree.edit(&path, "", |source| {
            boxes(&source.text())
                .iter()
                .filter(|block| stands_for(block, task))
                .for_each(|block| set_box(source, block.line, true));
            Ok(())
        })?;
        let (all, page) = (
            boxes(&tree.read(&path)?.text()),
            Page::read(tree, &path, FOLDER, "ROADMAP")?,
        );
        let ticked = all
            .iter()
            .filter(|block| block.checkbox() == Some(true))
            .count();
        if ticked == all.len() {
            page.archive(tree, "done")?;
            archived.push(page.id);
        } else {
            update_count(tree, &page, ticked, all.len())?;
        }
    }
    Ok(archived)
}

/// The index may say "3/7 items checked".
fn update_count(
    tree: &mut Tree,
    roadmap: &Page,
    ticked: usize,
    total: usize,
) -> Result<(), String> {
    const WORDS: &str = " items checked";
    tree.edit(&format!("{FOLDER}/index.md"), "", |index| {
        for (at, line) in index
            .lines()
            .iter()
            .enumerate()
            .filter(|(_, line)| roadmap.is_row(line))
        {
            let Some((before, after)) = line
                .split_once(WORDS)
                .filter(|(before, _)| before.ends_with(|c: char| c.is_ascii_digit()))
            else {
                continue;
            };
            index.rewrite(
                at,
                &format!(
                    "{}{ticked}/{total}{WORDS}{after}",
                    before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '/')
                ),
            );
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_stands_for_a_task_only_if_it_is_about_no_more() {
        let stands =
            |text: &str| stands_for(&Outline::scan(&format!("- [ ] {text}")).blocks[0], "TASK-1");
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
            "TASK-1 follow-up",
            "Load test once it lands (TASK-1)",
        ];
        for text in others {
            assert!(!stands(text), "{text}");
        }
    }
}
