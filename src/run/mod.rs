//! Carries plans out: order, prerequisites, captured values, and the lives of the server and the
//! browser.

mod binaries;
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
pub mod store;
mod suite;
mod trial;

pub use engine::Engine;
pub use machine::Machine;
pub use outputs::Outputs;
pub use settings::{Phrase, Settings};
pub use suite::{Entry, File, Filter, Id, Suite, SuiteError};
pub use trial::{Trial, Verdict};
