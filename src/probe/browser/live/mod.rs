//! What drives a browser. `pool` lends a `window`, whose `tab`s take steps by a `hand` and are
//! looked at as a `tree`.

mod beside;
mod calm;
mod chrome;
mod console;
mod find;
mod hand;
mod journal;
mod keyboard;
mod keys;
mod kind;
mod link;
mod look;
mod miss;
mod navigation;
mod network;
mod observe;
mod pointer;
mod pool;
mod popups;
mod snapshot;
mod socket;
mod tab;
mod table;
mod tree;
mod window;

pub use pool::Browser;
