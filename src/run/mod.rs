//! Carries plans out: order, prerequisites, captured values, and the lives of the server and the
//! browser.

mod binaries;
mod definitions;
mod engine;
mod execute;
mod machine;
mod needs;
mod offer;
pub mod outputs;
mod perform;
mod queue;
pub mod quotation;
pub mod secrets;
mod server;
mod settings;
mod site;
mod step;
pub mod store;
mod suite;
pub mod trace;
mod trial;

pub use engine::Engine;
pub use machine::Machine;
pub use outputs::Outputs;
pub use settings::{Phrase, Settings};
pub use step::{RustStep, StepContext};
pub use suite::{Entry, File, Filter, Id, Suite, SuiteError};
pub use trial::{Trial, Verdict};
