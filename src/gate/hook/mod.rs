//! The gate as a coding agent's stop hook.

mod agent;
mod memory;

pub use agent::{Agent, Stop};
pub use memory::Memory;
