//! What planning needs to know of the project and the machine.

use std::error::Error;
use std::sync::Arc;

use super::check::RustTest;
use super::defaults::Defaults;
use super::definitions::Definitions;
use super::suite::SuiteTests;
use crate::spec::{Chain, Document, Item};

/// Why the project cannot give what was asked of it.
pub type Cause = Arc<dyn Error + Send + Sync>;

/// A stock criterion, which stands for one of the project's own commands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    Test,
    Lint,
    Format,
    Typecheck,
    Build,
}

pub trait Facts {
    fn automation_enabled(&self) -> bool;
    fn http_first(&self) -> bool;
    /// A program, or a launcher with its subcommand: `cargo clippy`, `npx eslint`.
    fn has_tool(&self, tool: &str) -> bool;
    /// Whether the project itself builds a program of this name.
    fn builds(&self, program: &str) -> bool;
    /// Whether something of this name lies in some folder of the project, but not at its root.
    fn is_elsewhere(&self, name: &str) -> bool;
    /// Whether a path from the root leads to a folder.
    fn has_folder(&self, path: &str) -> bool;
    fn has_file(&self, path: &str) -> bool;
    fn browser(&self) -> Result<(), Cause>;
    /// A stock gate's commands: one chain for each platform of the project.
    fn gate(&self, gate: Gate) -> Result<Vec<Chain>, Cause>;
    /// The Rust tests whose markers name this item.
    fn bound_tests(&self, document: &Document, item: &Item) -> Result<Vec<RustTest>, Cause>;
    fn definitions(&self) -> &Definitions;
    fn defaults(&self) -> &Defaults;
    /// Whether the environment or the configuration gives a variable a value.
    fn has_variable(&self, name: &str) -> bool;
    /// The suites in which a test may name this item.
    fn suite_tests(&self, document: &Document, item: &Item) -> Option<SuiteTests>;
    /// False if the item has to be listed now as one that no such test names.
    fn expects_test(&self, tests: &SuiteTests) -> bool;
    /// The registered phrase that a whole sentence matches, and the words in its blanks.
    fn phrase(&self, sentence: &str) -> Option<(usize, Vec<String>)>;
}
