//! Linux, macOS and the like. A process group is known by the ID of its leader.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, Signal};
use signal_hook::consts::{SIGINT, SIGTERM};

/// Whether checks can be carried out here.
pub const RUNS_CHECKS: bool = true;

/// Starts a process in `group` or, with none, as the leader of a new one.
pub fn spawn_in_group(command: &mut Command, group: Option<u32>) -> io::Result<Child> {
    command.process_group(group.unwrap_or(0) as i32).spawn()
}

/// Asks a group's processes to stop.
pub fn stop_group(group: u32) {
    send(group, Signal::TERM);
}

pub fn kill_group(group: u32) {
    send(group, Signal::KILL);
}

fn send(group: u32, signal: Signal) {
    if let Some(group) = pid(group) {
        // It fails only if the group has ended already.
        let _ = process::kill_process_group(group, signal);
    }
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

pub fn group_exists(group: u32) -> bool {
    pid(group).is_some_and(|group| process::test_kill_process_group(group).is_ok())
}

/// Whether a group has a process that is no zombie. In a container, nobody may ever reap those.
pub fn group_is_alive(group: u32) -> bool {
    let Ok(processes) = std::fs::read_dir("/proc") else {
        return group_exists(group);
    };
    let group = group.to_string();
    processes.flatten().any(|process| {
        let stat = std::fs::read_to_string(process.path().join("stat")).unwrap_or_default();
        let after_name = stat.rsplit(") ").next().unwrap_or_default();
        let fields: Vec<&str> = after_name.splitn(4, ' ').collect();
        matches!(fields[..], [state, _parent, own, _] if state != "Z" && own == group)
    })
}

/// Whether it is certain that no process has this ID.
pub fn has_ended(id: u32) -> bool {
    pid(id).is_some_and(|id| process::test_kill_process(id) == Err(rustix::io::Errno::SRCH))
}

pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

pub fn is_root() -> bool {
    process::geteuid().is_root()
}

/// Calls `clean_up` when this process is told to stop, and holds its result until the process has.
pub fn on_interrupt<T: 'static>(clean_up: fn() -> T) {
    // SIGHUP is left as it was, since `nohup` has it ignored.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
        return;
    };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _held = clean_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// 128 plus the signal's number if it was killed, as a shell would say.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(128 + status.signal().unwrap_or(0))
}

/// A child's stdout and stderr, for [`readable`].
pub fn take_pipes(child: &mut Child) -> [Option<File>; 2] {
    let pipes = [
        child.stdout.take().map(OwnedFd::from),
        child.stderr.take().map(OwnedFd::from),
    ];
    pipes.map(|pipe| pipe.map(File::from))
}

/// Says of each pipe whether a read would return at once. Waits up to `limit` for one that would.
pub fn readable(pipes: &[&File], limit: Duration) -> io::Result<Vec<bool>> {
    let mut waiting: Vec<PollFd> = pipes
        .iter()
        .map(|pipe| PollFd::new(pipe, PollFlags::IN))
        .collect();
    rustix::io::retry_on_intr(|| poll(&mut waiting, Timespec::try_from(limit).ok().as_ref()))?;
    Ok(waiting
        .iter()
        .map(|pipe| !pipe.revents().is_empty())
        .collect())
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// A number that changes with a file's permissions.
pub fn mode(file: &Metadata) -> u32 {
    file.mode()
}

/// When a file or its attributes last changed, from the Unix epoch.
pub fn changed(file: &Metadata) -> Duration {
    Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

/// Creates a folder that only this user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Gives a new file the owner of the one that it replaces.
pub fn copy_owner(old: &Metadata, new: &File) {
    // Only root can give a file away, and only root needs to.
    let _ = std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()));
}

/// What to lock, to keep other runs out of a folder. The folder itself leaves no file behind.
pub fn open_folder_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}
