//! The criteria in `uat/`.

mdaccept::harness!();
