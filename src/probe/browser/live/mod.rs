//! What drives a browser. The `pool` lends a `window`, whose `tab`s take steps by a `hand` and are
//! looked at as a `tree`.

mod chrome;
mod hand;
mod link;
mod pool;
mod popups;
mod socket;
mod tab;
mod tree;
mod window;

pub use pool::Browser;
