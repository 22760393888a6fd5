//! What the sources of tests say of their names. It only decides how a trial is listed, and is
//! never evidence.

use crate::probe::code;
use crate::probe::junit::Case;
use crate::spec::config::Project;
use crate::spec::sources;

const MAX_BYTES: u64 = 1 << 20;

pub struct TestFile {
    /// Each line that may hold an ID, as if it were a test's name.
    pub lines: Vec<Case>,
}

/// The files whose path has `test` or `spec` in it, and those that a suite's command names.
pub fn read(project: &Project) -> Vec<TestFile> {
    let mut paths = Vec::new();
    let is_foreign = |name: &str| code::is_foreign(name) || name == "build";
    sources::walk(&project.root, "", &is_foreign, &mut Vec::new(), &mut paths);
    let mut files = Vec::new();
    for path in paths {
        let lower = path.to_lowercase();
        let mut suites = project.config.suites.values();
        let may_hold_tests = lower.contains("test")
            || lower.contains("spec")
            || suites.any(|suite| suite.command.contains(&path));
        let full = project.root.join(&path);
        if may_hold_tests
            && !lower.ends_with(".md")
            && full
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES)
            && let Ok(text) = std::fs::read_to_string(full)
        {
            files.push(outline(path, &text));
        }
    }
    files
}

fn outline(path: String, text: &str) -> TestFile {
    let mut lines = vec![Case {
        class: path.clone(),
        ..Case::default()
    }];
    let mut group = "";
    for line in text.lines().map(str::trim) {
        if ["//", "# ", "/*", "* ", "\"\"\""]
            .iter()
            .any(|mark| line.starts_with(mark))
        {
            continue;
        }
        if line.starts_with("describe") || line.starts_with("class ") {
            group = line.split(['"', '\'']).nth(1).unwrap_or(line);
        }
        if line.contains(|c: char| c.is_ascii_digit()) {
            lines.push(Case {
                name: line.to_owned(),
                class: group.replace(' ', "_"),
                file: path.clone(),
                ..Case::default()
            });
        }
    }
    TestFile { lines }
}
