//! Ticks a finished task in the roadmaps, and archives a roadmap that has nothing left.

use super::marks::set_box;
use super::tree::Tree;
use super::wiki::{Page, first_id};
use crate::spec::front_matter;
use crate::spec::outline::{Block, Outline};

const FOLDER: &str = "wiki/work/roadmaps";

/// Whether a box stands for the task, rather than for work that comes after it.
fn stands_for(block: &Block, task: &str) -> bool {
    let Some((at, id)) = first_id(&block.text, "TASK") else { return false };
    let (before, after) = (block.text[..at].trim_end_matches(['[', '*', '`', ' ']), &block.text[at + id.len()..]);
    let closes =
        before.ends_with(['(', '—', '→', ':']) && after.trim_start_matches([']', ')', '`', '*', ' ']).is_empty();
    let depends =
        ["depend", "after", "block", "needs", "requires"].iter().any(|word| before.to_lowercase().contains(word));
    // In "TASK-001 and TASK-002" the box is for both.
    let shared = [" and ", ", ", " + ", " & "].iter().any(|joint| {
        after
            .trim_start_matches(']')
            .strip_prefix(joint)
            .is_some_and(|rest| rest.trim_start_matches('[').starts_with("TASK-"))
    });
    id == task && !shared && (before.is_empty() || closes && !depends)
}

/// Returns the IDs of the roadmaps that were archived.
pub fn tick(tree: &mut Tree, task: &str) -> Result<Vec<String>, String> {
    let boxes = |text: &str| {
        Outline::scan(text).blocks.into_iter().filter(|block| block.checkbox().is_some()).collect::<Vec<_>>()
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
        let (all, page) = (boxes(&tree.read(&path)?.text()), Page::read(tree, &path, FOLDER, "ROADMAP")?);
        let ticked = all.iter().filter(|block| block.checkbox() == Some(true)).count();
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
fn update_count(tree: &mut Tree, roadmap: &Page, ticked: usize, total: usize) -> Result<(), String> {
    const WORDS: &str = " items checked";
    tree.edit(&format!("{FOLDER}/index.md"), "", |index| {
        for (at, line) in index.lines().iter().enumerate().filter(|(_, line)| roadmap.is_row(line)) {
            let Some((before, after)) =
                line.split_once(WORDS).filter(|(before, _)| before.ends_with(|c: char| c.is_ascii_digit()))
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
