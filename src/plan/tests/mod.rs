//! The reader as a whole, on a machine that has every tool.

mod layers;
mod patterns;
mod plainness;
mod properties;
mod readings;
mod requests;

use std::sync::Arc;

use super::model::check::RustTest;
use super::model::defaults::Defaults;
use super::model::definitions::Definitions;
use super::model::facts::Cause;
use super::model::suite::SuiteTests;
use super::{Facts, FilePlan, Gate};
use crate::spec::sources::SourceFile;
use crate::spec::{self, Chain, Document, Item, Rank, Text, Tier};

#[derive(Default)]
struct Equipped(Definitions, Defaults);

impl Facts for Equipped {
    fn automation_enabled(&self) -> bool {
        true
    }

    fn defaults(&self) -> &Defaults {
        &self.1
    }

    fn has_variable(&self, _: &str) -> bool {
        false
    }

    fn http_first(&self) -> bool {
        true
    }

    fn has_tool(&self, tool: &str) -> bool {
        super::shell::is_known(tool.split(' ').next().unwrap())
    }

    fn builds(&self, program: &str) -> bool {
        program == "shop"
    }

    fn is_elsewhere(&self, _: &str) -> bool {
        false
    }

    fn has_folder(&self, path: &str) -> bool {
        path == "src"
    }

    fn has_file(&self, path: &str) -> bool {
        path == "kept.json"
    }

    fn browser(&self) -> Result<(), Cause> {
        Ok(())
    }

    fn gate(&self, gate: Gate) -> Result<Vec<Chain>, Cause> {
        let tier = Tier {
            rank: Rank::Primary,
            command: Text::unplaced(format!("make {gate:?}").to_lowercase()),
            expected: Vec::new(),
            tool: None,
        };
        Ok(vec![Chain {
            tiers: vec![tier],
            ..Chain::default()
        }])
    }

    fn bound_tests(&self, _: &Document, _: &Item) -> Result<Vec<RustTest>, Cause> {
        Ok(Vec::new())
    }

    fn definitions(&self) -> &Definitions {
        &self.0
    }

    fn suite_tests(&self, _: &Document, _: &Item) -> Option<SuiteTests> {
        None
    }

    fn expects_test(&self, _: &SuiteTests) -> bool {
        true
    }

    fn phrase(&self, _: &str) -> Option<(usize, Vec<String>)> {
        None
    }
}

/// Plans Markdown that stands under a criteria heading, or is a UAT test.
fn plan(markdown: &str) -> (Document, FilePlan) {
    let heading = if markdown.starts_with('#') {
        ""
    } else {
        "## Acceptance Criteria\n\n"
    };
    let file = SourceFile::new("uat/case.md".into());
    let document = spec::parse(&file, format!("{heading}{markdown}\n"));
    let mut definitions = Definitions::default();
    definitions.add_markdown(&Arc::new(document.clone()));
    let plan = super::document(&document, &[], &Equipped(definitions, Defaults::default()));
    (document, plan)
}

/// The path below `src` and the text of each Rust file, but for tests.
fn sources() -> Vec<(String, String)> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut paths = Vec::new();
    spec::sources::walk(
        &root,
        "",
        &|name| name == "tests",
        &mut Vec::new(),
        &mut paths,
    );
    let mut sources = Vec::new();
    for path in paths.into_iter().filter(|path| path.ends_with(".rs")) {
        let text = std::fs::read_to_string(root.join(&path)).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = code
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        sources.push((path, lines.collect::<Vec<_>>().join("\n")));
    }
    sources
}
