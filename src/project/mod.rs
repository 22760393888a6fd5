//! Facts about a project: its build, platforms, tools, markers, stubs and previews.

pub mod build;
pub mod home;
pub mod markers;
pub mod names;
pub mod platform;
pub mod preview;
pub mod stub;
pub mod suites;
pub mod survey;
pub mod tools;
pub mod url;
pub mod wall;
pub mod workspace;
