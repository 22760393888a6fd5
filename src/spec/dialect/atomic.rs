//! Atomic-Spec tasks: a Verification section with a command block, beside checklists that are only
//! bookkeeping.

use super::{Dialect, PLAIN, chain};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::role::Role;
use crate::spec::text::key;

pub const DIALECT: Dialect = Dialect {
    recognise,
    extract: |ledger, document| chain::sections(ledger, document, is_command_section),
    role,
    ..PLAIN
};

fn recognise(outline: &Outline) -> bool {
    let mut keys = outline.headings().map(|block| key(&block.text));
    keys.any(|key| key == "verification" || role(&key).is_some())
}

fn role(key: &str) -> Option<Role> {
    if key.ends_with("wiring checklist") || key.ends_with("completion log") {
        return Some(Role::Bookkeeping);
    }
    None
}

fn is_command_section(key: &str, blocks: &[Block]) -> bool {
    key == "verification" && blocks.iter().any(is_command)
}

fn is_command(block: &Block) -> bool {
    match &block.kind {
        Kind::Fence(language) => {
            block.indent == 0 && matches!(language.as_str(), "bash" | "sh" | "shell")
        }
        Kind::Paragraph => block.is_labelled(&["command", "primary"]),
        _ => false,
    }
}
