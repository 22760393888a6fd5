//! Edits to Markdown: verdicts, sign-offs, the archive, and `DOM-VERIFY.md`.

mod archive;
pub mod dom;
mod error;
pub mod journal;
pub mod marks;
pub mod recorder;
pub mod resolve;
mod roadmap;
mod sweep;
pub mod tree;
pub mod uat;
mod wiki;

pub use error::Error;

/// Today in UTC, as `YYYY-MM-DD`.
pub fn today() -> String {
    time::OffsetDateTime::now_utc().date().to_string()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
