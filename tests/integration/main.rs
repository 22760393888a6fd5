//! The product from outside, with real servers, processes, git, cargo, nextest and Chromium.

mod account;
#[cfg(feature = "browser")]
mod applications;
mod arriving;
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
mod defaults;
mod dialects;
mod disk;
#[cfg(feature = "browser")]
mod dom;
mod effects;
mod endings;
mod environments;
mod examples;
mod github;
mod grammar;
mod init;
mod input;
mod interruption;
mod isolation;
mod layouts;
mod links;
mod lint;
mod members;
mod nextest;
mod order;
mod output;
#[cfg(feature = "browser")]
mod pages;
mod pantry;
mod preview;
mod processes;
mod recording;
mod reports;
mod reproduce;
mod requests;
mod runners;
mod scenarios;
mod scripts;
mod secrets;
mod selecting;
mod services;
mod sessions;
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
mod windows;
mod wording;
mod workspaces;
