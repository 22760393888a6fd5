//! Carries plans out: order, prerequisites, captured values, and the lives of the server and the
//! browser.

mod binaries;
mod closing;
mod defaults;
mod definitions;
mod engine;
mod execute;
pub mod failed;
mod focus;
mod logs;
mod machine;
mod needs;
mod offer;
pub mod outputs;
pub mod parallel;
mod perform;
mod provenance;
mod queue;
pub mod quotation;
mod rerun;
pub mod screenshot;
pub mod secrets;
mod server;
mod servers;
mod serving;
mod settings;
mod site;
mod step;
pub mod store;
mod suite;
mod tags;
pub mod trace;
mod trial;
mod turn;
mod variables;
mod workers;

pub use engine::Engine;
pub use machine::{Machine, MachineError};
pub use outputs::Outputs;
pub use provenance::Provenance;
pub use serving::Serving;
pub use settings::{Detail, Phrase, Settings, SettingsError};
pub use step::{RustStep, StepContext};
pub use suite::{Entry, File, Filter, Id, Suite, SuiteError};
pub use tags::Tags;
pub use trial::{Mark, Step, StepKind, Stretch, Trial, Verdict};
