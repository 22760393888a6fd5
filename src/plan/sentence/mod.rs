//! The reading loop, its recovery from words that no rule reads, and `Verify:` lines.

mod after;
mod again;
mod beside;
mod disk;
mod fence;
mod given;
mod opening;
mod outcome;
mod own_checks;
mod passages;
mod prose;
mod reader;
mod reading;
mod recovery;
mod request;
pub mod scenario;
pub mod step;
pub mod verify;
mod vouch;

pub use reader::Reader;
pub use step::Phase;
