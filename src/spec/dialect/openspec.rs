//! OpenSpec: each `#### Scenario:` is one criterion, whose WHEN and THEN bullets make its sentence.

use super::{Dialect, PLAIN, after};
use crate::spec::model::{Body, Document, Item, Passage, Sentence, Text};
use crate::spec::name::slug;
use crate::spec::outline::Outline;
use crate::spec::text::{label, wording_hash};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline
            .headings()
            .any(|block| after(&block.text, "Scenario:").is_some())
    },
    extract,
    ..PLAIN
};

fn extract(outline: &Outline, claimed: &mut [bool], document: &mut Document) {
    for (index, block) in outline.blocks.iter().enumerate() {
        let Some(title) = block
            .level()
            .and(after(&block.text, "Scenario:"))
            .filter(|_| !claimed[index])
        else {
            continue;
        };
        // A scenario that holds boxes only groups them.
        let end = outline.end_where(index, |block| {
            block.level().is_some() || block.checkbox().is_some()
        });
        if end == index + 1
            && outline
                .blocks
                .get(end)
                .is_some_and(|next| next.level().is_none())
        {
            continue;
        }
        let mut sentence = Sentence {
            text: Text::new(&block.text, block.line),
            ..Sentence::default()
        };
        for child in &outline.blocks[index + 1..end] {
            match label(&child.text).filter(|label| label.key == "verify") {
                Some(verify) => sentence
                    .verify
                    .push(Passage::Prose(child.tail(verify.value))),
                None => sentence.text.text += &format!(", {}", child.text.replace('\n', " ")),
            }
        }
        document.items.push(Item {
            id: Some(slug(title).replace('_', "-")),
            last_line: outline.blocks[end - 1].last_line,
            wording: wording_hash(
                outline.blocks[index..end]
                    .iter()
                    .map(|block| block.text.as_str()),
            ),
            ..Item::new(block.line, title.trim(), Body::Sentence(sentence))
        });
        claimed[index..end].fill(true);
    }
}
