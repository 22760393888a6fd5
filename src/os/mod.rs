//! All that differs between systems. No other module names a Unix call or asks which system it is
//! built for, so Linux compiles and tests the code that Windows runs.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod system;

pub use system::*;

/// What a user is told where [`RUNS_CHECKS`] is false.
pub const NEEDS_UNIX: &str =
    "mdaccept runs checks through bash and process groups, so it needs Linux, macOS or WSL";
