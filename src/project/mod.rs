//! Facts about a project: its platforms, tools, markers, stubs and previews.

pub mod markers;
pub mod names;
pub mod platform;
pub mod preview;
pub mod stub;
pub mod tools;
pub mod url;
