//! Settings and sections that look as if they shaped a run, and do not.

use super::Finding;
use super::Severity::Warning;
use super::rules::Findings;
use crate::run::secrets::Secrets;
use crate::spec::Document;
use crate::spec::options::Slip;
use crate::spec::outline::Outline;
use crate::spec::text::key;

pub fn findings(document: &Document, secrets: &Secrets) -> Vec<Finding> {
    let mut found = Findings::new(document, secrets);
    for Slip { line, key, why } in &document.options.slips {
        let message = format!("`{key}` is ignored");
        found.add_at(Warning, "front-matter", *line, &message, &why.to_string());
    }
    let outline = Outline::scan(&document.text);
    for (index, heading) in outline.blocks.iter().enumerate() {
        let Some(help) = heading.level().and_then(|_| instead_of(&heading.text)) else {
            continue;
        };
        let end = outline.section_end(index);
        let mut blocks = outline.blocks[index..end].iter();
        let lines = heading.line..outline.line_at(end);
        // Within a test, such a heading is a part of that test.
        let mut items = document.items.iter();
        let is_read = items.any(|item| item.line < lines.end && item.last_line >= lines.start);
        if !is_read && blocks.any(|block| block.is_item() || block.is_fence()) {
            let message = "the steps of this section never run";
            found.add_at(Warning, "idle-section", heading.line, message, help);
        }
    }
    found.all
}

/// For a heading that other test tools would act on.
fn instead_of(heading: &str) -> Option<&'static str> {
    let words = key(heading).replace(' ', "");
    if ["setup", "testsetup", "beforeall"].contains(&words.as_str()) {
        Some("make them the file's first test, or put them in `## Before each` or in setup.md")
    } else if ["beforeeachrequest", "beforeeachstep"].contains(&words.as_str()) {
        Some("call it `Before each` if they are to run before each trial")
    } else if words.starts_with("aftereach") || words.starts_with("afterall") {
        Some("put commands in `## Cleanup`, or start afresh in `## Before each`")
    } else {
        None
    }
}
