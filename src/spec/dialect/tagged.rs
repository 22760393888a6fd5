//! Tagged execution plans: `- [ ] (TEST) text` under tasks, with set-up and a checkpoint for each
//! phase.

use super::{Dialect, PLAIN, number_after};
use crate::spec::item::take_tag;
use crate::spec::outline::Outline;
use crate::spec::role::Role;
use crate::spec::text::key;

pub const DIALECT: Dialect = Dialect {
    recognise,
    role,
    id: |place, _| place.numbered("Task ").map(str::to_owned),
    ..PLAIN
};

fn recognise(outline: &Outline) -> bool {
    outline.blocks.iter().any(|block| match block.level() {
        Some(_) => {
            role(&key(&block.text)).is_some() || number_after(&block.text, "Task ").is_some()
        }
        None => block.checkbox().is_some() && take_tag(&block.text).0.is_some(),
    })
}

fn role(key: &str) -> Option<Role> {
    if key.ends_with("pre phase setup") {
        return Some(Role::Prerequisites);
    }
    if key.starts_with("phase ") && key.contains(" checkpoint") {
        return Some(Role::Criteria);
    }
    None
}
