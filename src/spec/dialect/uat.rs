//! UAT files: `### UAT-API-001: title`, and the older `### TC-001` and `### Test 1:`.

use super::{Dialect, PLAIN, after, fields, number_after};
use crate::spec::ledger::Ledger;
use crate::spec::model::Document;
use crate::spec::outline::Block;
use crate::spec::role::Role;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.headings().any(|block| heading(block).is_some()),
    extract,
    role,
    ..PLAIN
};

/// What is expected outside any one test is a criterion of its own.
fn role(key: &str) -> Option<Role> {
    let is_demand = key.starts_with("expected ")
        || matches!(key, "expected" | "postconditions" | "post conditions");
    Some(Role::Criteria).filter(|_| is_demand)
}

/// A test heading's ID and title.
fn heading(block: &Block) -> Option<(String, &str)> {
    block.level()?;
    let text = block
        .text
        .trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let (id, rest) = if after(text, "UAT-").or_else(|| after(text, "TC-")).is_some() {
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.'));
        let id = text[..end.unwrap_or(text.len())].trim_end_matches(['.', '-']);
        (id.to_uppercase(), &text[id.len()..])
    } else {
        let number = number_after(text, "Test ").or_else(|| number_after(text, "Test Case "))?;
        (format!("Test-{number}"), text.split_once(number)?.1)
    };
    let title = rest.trim_start_matches([':', ' ', '—', '–', '-', '.', '*', ']', '`']);
    Some((id, title.trim_end_matches('*')))
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    for (index, block) in outline.blocks.iter().enumerate() {
        let Some((id, title)) = heading(block) else {
            continue;
        };
        let section_end = outline.section_end(index);
        let end = outline
            .end_where(index, |block| heading(block).is_some())
            .min(section_end);
        // `# UAT-007 — Orders` names the file or a group, unless it has a test's fields itself.
        let own_end = outline.next_heading(index);
        let is_top = block.level() == Some(1);
        if (is_top || end < section_end)
            && !fields::look_like_a_test(&outline.blocks[index + 1..own_end])
        {
            continue;
        }
        let end = if is_top { own_end } else { end };
        ledger.add(
            fields::test(Some(id), title, &outline.blocks[index..end]),
            index..end,
        );
    }
}
