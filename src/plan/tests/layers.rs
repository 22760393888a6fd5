//! No import points against the flow of data.

use regex::Regex;

const CRATE: [&str; 15] = [
    "spec", "os", "console", "plan", "probe", "judge", "project", "run", "report", "record",
    "github", "gate", "fix", "harness", "cli",
];
const PLAN: [&str; 8] = [
    "model", "words", "shell", "clause", "draft", "action", "sentence", "item",
];

/// The paths that a file names from outside its own module, each from the crate's root.
fn references(path: &str, text: &str) -> Vec<Vec<String>> {
    let own = path.trim_end_matches(".rs").trim_end_matches("/mod");
    let mut found = Vec::new();
    let reference = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
    for parts in reference.captures_iter(text) {
        let mut base: Vec<&str> = own.split('/').collect();
        let steps = parts[1].matches("super").count();
        base.truncate(if steps == 0 { 0 } else { base.len() - steps });
        let prefix = format!("{}::{}", base.join("::"), &parts[2]);
        for name in parts[3].trim_matches(['{', '}']).split(',').map(str::trim) {
            let full = format!("{prefix}{name}");
            let segments = full.split("::").filter(|segment| !segment.is_empty());
            found.extend(Some(segments.map(str::to_owned).collect()).filter(|_| !name.is_empty()));
        }
    }
    found
}

/// The references that go from one of `layers`, which lie at `depth`, to anything but it or an
/// earlier one.
fn wrong(layers: &[&str], depth: usize, path: &str, text: &str) -> Vec<String> {
    let folders: Vec<&str> = path.split('/').collect();
    let Some(own) = layers
        .iter()
        .position(|layer| folders.get(depth) == Some(layer))
    else {
        assert_eq!(folders.len(), depth + 1, "{path} is in no layer");
        return Vec::new();
    };
    let mut wrong = Vec::new();
    for reference in references(path, text) {
        if reference.len() > depth
            && reference[0] != "__private"
            && reference[..depth] == folders[..depth]
            && !layers[..=own].contains(&reference[depth].as_str())
        {
            wrong.push(format!("{path} imports {}", reference.join("::")));
        }
    }
    wrong
}

#[test]
fn each_layer_imports_only_those_before_it() {
    let mut found = Vec::new();
    for (path, text) in super::sources() {
        found.extend(wrong(&CRATE, 0, &path, &text));
        if path.starts_with("plan/") {
            found.extend(wrong(&PLAN, 1, &path, &text));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn only_one_module_knows_the_system() {
    let system = Regex::new(concat!(
        r"\bos::(\{[^;]*)?\b(unix|fd|linux|macos|windows)\b|\b(rustix|signal_hook|libc)(::|;)",
        r"|cfg(_attr|!)?\([^;\]]*\b(unix|windows|target_(os|family))\b",
    ))
    .unwrap();
    let mut found = Vec::new();
    for (path, text) in super::sources() {
        if system.is_match(&text) {
            found.push(path);
        }
    }
    found.sort();
    assert_eq!(found, ["os/mod.rs", "os/unix.rs"]);
}

#[test]
fn an_import_against_the_order_is_found_however_it_is_spelt() {
    for (path, text) in [
        ("plan/clause/a.rs", "use crate::plan::draft::Draft;"),
        ("plan/clause/a.rs", "use crate::plan::{words, draft};"),
        ("plan/clause/a.rs", "use super::super::item;"),
        ("plan/clause/a.rs", "crate::plan::document()"),
        ("plan/clause/mod.rs", "use super::action::Mode;"),
    ] {
        assert_eq!(wrong(&PLAN, 1, path, text).len(), 1, "{text}");
    }
}
