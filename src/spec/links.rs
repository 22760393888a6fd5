//! Lines such as `[label]: target`, which Markdown does not show.

use std::collections::HashSet;

use super::outline::{Block, Kind, Outline};

/// The indices of the paragraphs that only give links their targets. One with a label that nothing
/// uses may be meant as a criterion, and is left out.
pub fn definitions(outline: &Outline) -> HashSet<usize> {
    let mut candidates = Vec::new();
    for (index, block) in outline.blocks.iter().enumerate() {
        candidates.extend(defined_labels(block).map(|labels| (index, labels)));
    }
    if candidates.is_empty() {
        return HashSet::new();
    }
    let used = used_labels(outline);
    candidates.retain(|(_, labels)| labels.iter().all(|label| used.contains(label)));
    candidates.into_iter().map(|(index, _)| index).collect()
}

/// In lower case. Absent unless each of its lines defines one.
fn defined_labels(block: &Block) -> Option<Vec<String>> {
    if block.kind != Kind::Paragraph {
        return None;
    }
    block.text.lines().map(defined_label).collect()
}

fn defined_label(line: &str) -> Option<String> {
    let (label, rest) = line.strip_prefix('[')?.split_once("]:")?;
    let rest = rest.trim();
    let (target, title) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
    let has_only_a_title = matches!(
        title.trim().as_bytes(),
        [] | [b'"', .., b'"'] | [b'\'', .., b'\''] | [b'(', .., b')']
    );
    let is_a_footnote = label.starts_with('^');
    if is_a_footnote || !has_only_a_title || !target.contains(['/', '.', '#']) {
        return None;
    }
    Some(label.to_lowercase())
}

fn used_labels(outline: &Outline) -> HashSet<String> {
    let mut labels = HashSet::new();
    for block in &outline.blocks {
        if block.is_fence() || defined_labels(block).is_some() {
            continue;
        }
        for after in block.text.split('[').skip(1) {
            labels.extend(after.split_once(']').map(|(label, _)| label.to_lowercase()));
        }
    }
    labels
}
