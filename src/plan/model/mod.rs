//! The data that the rest of the crate sees.

pub mod check;
pub mod describe;
pub mod page;
pub mod script;
pub mod template;
pub mod value;
