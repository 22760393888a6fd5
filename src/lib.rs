//! Runs the acceptance criteria and UAT tests in your Markdown as `cargo test` trials.
//!
//! ```markdown
//! ## Acceptance Criteria
//! - [ ] GET /health returns 200 and `status` is `"ok"`
//! - [ ] `shop --version` prints `shop 0.1.0`
//! - [ ] (MANUAL) The receipt prints well
//! ```
//!
//! A trial passes only when every clause of its criterion was understood, checked and found true.
//! Whatever is not understood is left to a person, and shows as ignored.
//!
//! Put criteria in `uat/**/*.md`, and add a test target with `harness = false` whose source is one
//! line:
//!
//! ```no_run
//! # #[cfg(feature = "harness")]
//! mdaccept::harness!();
//! # #[cfg(not(feature = "harness"))] fn main() {}
//! ```
//!
//! In a large suite, also call [`build::discover`] from `build.rs`. `mdaccept init` sets all of
//! this up.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`build::discover`] |
//! | `harness` | the engine, `harness!`, `Harness` and `StepContext` |
//! | `cli` (default) | the `mdaccept` binary |
//! | `browser` | checks of the live DOM |

// Each front end uses only a part of the engine, so only a build with all of them can tell what is
// dead.
#![cfg_attr(
    not(all(feature = "cli", feature = "browser")),
    allow(dead_code, unused_imports, unused_macros)
)]

mod spec;

#[cfg(feature = "harness")]
mod console;
#[cfg(feature = "harness")]
mod harness;
#[cfg(feature = "harness")]
mod judge;
#[cfg(feature = "harness")]
mod os;
#[cfg(feature = "harness")]
mod plan;
#[cfg(feature = "harness")]
mod probe;
#[cfg(feature = "harness")]
mod project;
#[cfg(feature = "harness")]
mod report;
#[cfg(feature = "harness")]
mod run;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod fix;
#[cfg(feature = "cli")]
mod gate;
#[cfg(feature = "cli")]
mod github;
#[cfg(feature = "cli")]
mod record;

/// For `build.rs`.
pub mod build {
    pub use crate::spec::index::discover;
}

#[cfg(feature = "harness")]
pub use harness::Harness;
#[cfg(feature = "harness")]
pub use run::StepContext;

/// For the `harness!` macro and the binary alone.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "cli")]
    pub use crate::cli::main as cli;
    #[cfg(feature = "harness")]
    pub use crate::harness::{Package, main as harness};
}
