//! Windows: the twin of `unix.rs`, which documents each item. Files can be read and written, and
//! no process group can be started, so there is none to signal or to read from.
//!
//! It uses only the portable part of `std`, so that a test can build it on Linux.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, UNIX_EPOCH};

pub const RUNS_CHECKS: bool = false;

fn unsupported() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, super::NEEDS_UNIX)
}

pub fn spawn_in_group(_: &mut Command, _: Option<u32>) -> io::Result<Child> {
    Err(unsupported())
}

pub fn stop_group(_: u32) {}

pub fn kill_group(_: u32) {}

pub fn group_exists(_: u32) -> bool {
    false
}

pub fn group_is_alive(_: u32) -> bool {
    false
}

pub fn has_ended(_: u32) -> bool {
    false
}

/// No run is spread over processes here, so each owns its own.
pub fn parent_id() -> u32 {
    std::process::id()
}

pub fn is_root() -> bool {
    false
}

pub fn on_interrupt<T: 'static>(_: fn() -> T) {}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(128)
}

pub fn take_pipes(_: &mut Child) -> [Option<File>; 2] {
    [None, None]
}

pub fn readable(_: &[&File], _: Duration) -> io::Result<Vec<bool>> {
    Err(unsupported())
}

/// A program is named without its extension.
pub fn is_executable(path: &Path) -> bool {
    ["", ".exe", ".cmd", ".bat"].iter().any(|extension| {
        let mut name = path.as_os_str().to_owned();
        name.push(extension);
        Path::new(&name).is_file()
    })
}

pub fn mode(file: &Metadata) -> u32 {
    file.permissions().readonly().into()
}

pub fn changed(file: &Metadata) -> Duration {
    let modified = file.modified().unwrap_or(UNIX_EPOCH);
    modified.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// Such folders hold only what checks need.
pub fn create_private_folder(_: &Path) -> io::Result<()> {
    Err(unsupported())
}

pub fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(unsupported())
}

/// A new file takes its rights from its folder.
pub fn copy_owner(_: &Metadata, _: &File) {}

/// A folder cannot be locked here, so one file stands for them all.
pub fn open_folder_lock(_: &Path) -> io::Result<File> {
    File::create(std::env::temp_dir().join("mdaccept.lock"))
}
