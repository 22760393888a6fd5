//! The commands of a Cleanup section: fences, and code spans that stand alone or follow a colon or
//! "run".

use crate::plan::action::Setting;
use crate::plan::model::plan::{Plan, Supplier};
use crate::plan::sentence::Reader;
use crate::plan::shell;
use crate::spec::text::code_spans;
use crate::spec::{Item, Passage, Text};

const HEDGES: [&str; 7] = [
    "if ", "optional", "not ", "never", "don't", "only ", "to keep",
];

pub fn read(setting: Setting, suppliers: &[Supplier]) -> Vec<Plan> {
    let mut plans = Vec::new();
    for command in setting.document.cleanup.iter().filter_map(command) {
        let item = Item::sentence(
            setting.document.line_of(command.span().start),
            command.clone(),
        );
        let mut reader = Reader::new(setting, &item, suppliers);
        reader.run(&command);
        plans.push(reader.finish());
    }
    plans
}

fn command(passage: &Passage) -> Option<Text> {
    let text = passage.text();
    if passage.is_fence() {
        return Some(text.clone()).filter(|_| passage.may_be_script());
    }
    let lead = text.split('`').next()?.trim_end().to_lowercase();
    let span = *code_spans(text).first()?;
    let program = span.split(' ').next()?;
    let is_chore = matches!(
        program,
        "rm" | "rmdir" | "kill" | "pkill" | "touch" | "mv" | "tmux"
    );
    let is_command = span.contains(' ') && (shell::is_known(program) || is_chore)
        || span.starts_with("./") && lead.ends_with("run");
    let is_announced = lead.is_empty() || lead.ends_with(':') || lead.ends_with("run");
    if is_command && is_announced && !HEDGES.iter().any(|word| lead.contains(word)) {
        Some(text.part(span))
    } else {
        None
    }
}
