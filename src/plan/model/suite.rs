//! Tests in other languages, as evidence for one item.

/// The tests that name an ID, in the suites that speak for its file. Only a run shows which they
/// are.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteTests {
    pub id: String,
    /// The item's file.
    pub document: String,
    /// The command of each suite, by its name.
    pub suites: Vec<(String, String)>,
}
