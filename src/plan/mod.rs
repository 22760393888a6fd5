//! Items to plans: actions, their claims, and the use of every word. Pure: what it must know of
//! the machine, it asks of [`Facts`].
//!
//! The folders are layers, and each imports only those before it: `model`, `words`, `shell`,
//! `clause`, `draft`, `action`, `sentence`, `item`.

mod action;
mod clause;
mod draft;
mod item;
pub mod model;
mod sentence;
pub mod shell;
#[cfg(test)]
mod tests;
pub mod words;

pub use item::definition::mistake;
pub use item::document;
pub use model::facts::{Facts, Gate};
pub use model::plan::{Approach, FilePlan, Plan};
