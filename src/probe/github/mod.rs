//! GitHub's hosts and their APIs, as both issues and previews reach them.

mod api;
mod host;
mod hosts;
pub mod retry;

pub use api::{Api, ApiError};
pub use host::{Host, Repo};
pub use hosts::Hosts;
