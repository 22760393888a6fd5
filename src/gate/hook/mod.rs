//! The gate as a coding agent's stop hook.

mod agent;
mod memory;
mod projects;

pub use agent::{Agent, Stop};
pub use memory::Memory;
pub use projects::{only_project_in, project_around, projects_for};
