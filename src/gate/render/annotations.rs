//! A judgement as GitHub's workflow commands.

use std::path::Path;

use super::sides;
use crate::gate::finding::{Judgement, Remark};
use crate::report::github;
use crate::spec::paths::portable;

impl Judgement {
    pub fn as_annotations(&self) -> String {
        let mut commands = String::new();
        for finding in &self.findings {
            let level = if finding.allowed { "warning" } else { "error" };
            commands += &self.annotation(level, finding.kind.name(), &finding.remark);
        }
        for notice in &self.summary {
            commands += &self.annotation("notice", notice.kind.name(), &notice.remark);
        }
        commands
    }

    fn annotation(&self, level: &str, label: &str, remark: &Remark) -> String {
        let path = portable(&Path::new(&self.prefix).join(&remark.file));
        let mut message = remark.reason.clone();
        for (side, lines) in sides(remark) {
            message += &format!("\n{side}: {}", lines.join("\n"));
        }
        let title = format!("{label}: {}", remark.name);
        github::annotation(level, (&path, remark.line), &title, &message)
    }
}
