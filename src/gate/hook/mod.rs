//! The gate as a coding agent's stop hook.

mod agent;
mod memory;

pub use agent::{Agent, Stop, only_project_in, project_around};
pub use memory::Memory;
