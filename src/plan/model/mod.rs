//! The data that the rest of the crate sees.

pub mod account;
pub mod boundary;
pub mod check;
pub mod command;
pub mod cookie;
pub mod defaults;
pub mod definitions;
pub mod describe;
pub mod disk;
pub mod encoding;
pub mod enumeration;
pub mod facts;
pub mod json;
pub mod locator;
pub mod number;
pub mod page;
pub mod plan;
pub mod reason;
pub mod script;
pub mod suite;
pub mod template;
pub mod value;
pub mod visit;
mod wording;
