//! What the steps of one item share, and which of them are defined by the project.

use crate::plan::model::check::Check;
use crate::plan::model::template::Template;
use crate::spec::Text;

#[derive(Default)]
pub struct Story {
    /// Whether its checks share captures and cookies.
    pub is_shared: bool,
    /// The steps of a scenario, as they are written.
    pub steps: Vec<Text>,
    /// The first draft that an effect in the passive is about: that of the last run of Whens.
    pub acts_from: usize,
    /// What "from now on" has added so far.
    pub headers: Vec<Template>,
    /// How many of those come from `Before each`.
    pub inherited_headers: usize,
    /// The checks of `Before each`.
    pub before: Vec<Check>,
    /// Whether it is `Before each` itself, whose steps run even if they claim nothing.
    pub only_prepares: bool,
    /// Whether it is said to start with no credentials.
    pub is_stranger: bool,
    /// The definitions that were used.
    pub used: Vec<usize>,
    /// Those whose bodies are being read, outermost first.
    pub open: Vec<usize>,
}
