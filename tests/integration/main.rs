//! The product from outside, with real servers, processes, git, cargo, nextest and Chromium.

mod account;
mod blocks;
mod bound;
#[cfg(feature = "browser")]
mod browser;
mod builds;
mod bytes;
mod chains;
mod connections;
mod crates;
mod curl;
mod dialects;
mod disk;
#[cfg(feature = "browser")]
mod dom;
mod endings;
mod examples;
mod github;
mod grammar;
mod init;
mod input;
mod interruption;
mod layouts;
mod links;
mod lint;
mod nextest;
mod order;
mod preview;
mod processes;
mod recording;
mod reports;
mod requests;
mod runners;
mod scenarios;
mod scripts;
mod secrets;
mod shell;
mod snapshots;
mod steps;
mod stubs;
mod suites;
mod support;
mod sweeps;
mod tls;
mod walk;
mod wall;
