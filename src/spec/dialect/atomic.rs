//! Atomic-Spec tasks: a Verification section with a command block, beside checklists that are only bookkeeping.

use super::{Dialect, PLAIN, chain};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::Role;
use crate::spec::text::{key, label};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| {
        outline
            .headings()
            .map(|block| key(&block.text))
            .any(|key| key == "verification" || is_bookkeeping(&key))
    },
    extract: |outline, claimed, document| {
        chain::sections(outline, claimed, document, is_command_section)
    },
    role: |key| is_bookkeeping(key).then_some(Role::Bookkeeping),
    ..PLAIN
};

fn is_bookkeeping(key: &str) -> bool {
    key.ends_with("wiring checklist") || key.ends_with("completion log")
}

fn is_command_section(key: &str, blocks: &[Block]) -> bool {
    let is_script = |block: &Block| {
        block.indent == 0
            && matches!(&block.kind, Kind::Fence(language) if ["bash", "sh", "shell"].contains(&language.as_str()))
    };
    let is_label = |block: &Block| {
        block.kind == Kind::Paragraph
            && label(&block.text)
                .is_some_and(|label| ["command", "primary"].contains(&label.key.as_str()))
    };
    key == "verification"
        && blocks
            .iter()
            .any(|block| is_script(block) || is_label(block))
}
