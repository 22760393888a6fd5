//! The product from outside, with real servers, processes, git, cargo, nextest and Chromium.

mod account;
mod blocks;
mod bound;
#[cfg(feature = "browser")]
mod browser;
mod chains;
mod connections;
mod crates;
mod dialects;
#[cfg(feature = "browser")]
mod dom;
mod github;
mod grammar;
mod init;
mod input;
mod interruption;
mod links;
mod lint;
mod nextest;
mod order;
mod preview;
mod processes;
mod recording;
mod reports;
mod shell;
mod snapshots;
mod stubs;
mod support;
mod sweeps;
mod walk;
