//! How to run one trial again, where no other command can show what it saw.

use super::{Entry, Machine};
use crate::plan::model::script::quote;

/// `action` is in words, or lacks a secret or some state. It stays, as a comment.
pub fn in_place_of(action: &str, entry: Entry, machine: &Machine) -> String {
    let settings = &machine.settings;
    let mut words = Vec::new();
    if let Some(file) = &settings.choice.file {
        words.push(format!(
            "MDACCEPT_CONFIG={}",
            quote(&file.to_string_lossy())
        ));
    }
    if let Some(name) = &settings.choice.profile {
        words.push(format!("MDACCEPT_PROFILE={}", quote(name)));
    }
    if let Some(url) = &settings.base_url {
        words.push(format!("MDACCEPT_BASE_URL={}", quote(url)));
    }
    if settings.skip_prerequisites {
        words.push("MDACCEPT_SKIP_PREREQUISITES=1".into());
    } else if settings.assume_prerequisites {
        words.push("MDACCEPT_ASSUME_PREREQUISITES=1".into());
    }
    words.push(match &settings.build.tested {
        Some(package) => format!("cargo test -p {package} --tests --"),
        None => format!("mdaccept run {}", quote(&entry.document.path)),
    });
    words.push(format!("--exact {}", quote(&entry.item.name)));
    let command = machine.secrets.safe(&words.join(" "), usize::MAX);
    format!("{command}  # {}", action.replace('\n', "\n# "))
}
