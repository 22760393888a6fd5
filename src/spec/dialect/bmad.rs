//! BMAD. Criterion N of a story file has the ID `ACN`. In a file of epics each story has
//! paragraphs of Given, When and Then, and the Nth of story 1.2 is `1.2-ACN`.

use super::{Dialect, number_after};
use crate::spec::ledger::Ledger;
use crate::spec::model::{Document, Item};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::Role;
use crate::spec::text::key;

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.headings().any(|block| story(block).is_some()),
    extract,
    role,
    id: |place, _| Some(format!("AC{}", place.number?)),
};

fn story(block: &Block) -> Option<&str> {
    block.level().and(number_after(&block.text, "Story "))
}

fn role(key: &str) -> Option<Role> {
    match key {
        "tasks subtasks" | "dev notes" | "dev agent record" => Some(Role::Bookkeeping),
        _ => None,
    }
}

fn opens_with(block: &Block, words: &[&str]) -> bool {
    let key = key(&block.text);
    block.kind == Kind::Paragraph && words.contains(&key.split(' ').next().unwrap_or_default())
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    for (index, heading) in outline.blocks.iter().enumerate() {
        let Some(story) = story(heading) else {
            continue;
        };
        let mut count = 0;
        for at in index + 1..outline.next_heading(index) {
            if !opens_with(&outline.blocks[at], &["given"]) || ledger.is_owned(at) {
                continue;
            }
            let end = outline.end_where(at, |next| {
                !opens_with(next, &["when", "then", "and", "but"])
            });
            let mut text = outline.blocks[at].text.clone();
            for step in &outline.blocks[at + 1..end] {
                text.append("\n", &step.text);
            }
            count += 1;
            let last_line = outline.blocks[end - 1].last_line;
            let item = Item {
                id: Some(format!("{story}-AC{count}")),
                last_line,
                anchor: last_line,
                ..Item::sentence(outline.blocks[at].line, text)
            };
            ledger.add(item, at..end);
        }
    }
}
