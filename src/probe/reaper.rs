//! Makes sure that no process or scratch folder outlives the run, however the run ends.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// How long a process may take to stop before it is killed.
const PATIENCE: Duration = Duration::from_millis(500);

struct Registry {
    groups: Vec<Pid>,
    folders: Vec<PathBuf>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    groups: Vec::new(),
    folders: Vec::new(),
});
/// Groups whose leader has ended and left jobs behind, which a later test may need.
static LINGERING: Mutex<Vec<Group>> = Mutex::new(Vec::new());

/// A lock that outlasts a panic in another thread: cleaning up matters most then.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn registry() -> MutexGuard<'static, Registry> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) else {
            return;
        };
        std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else {
                return;
            };
            // Held to the end, so that nothing new starts and no killed check is reported.
            let registry = lock(&REGISTRY);
            for &group in &registry.groups {
                send(group, Signal::TERM);
            }
            std::thread::sleep(PATIENCE / 2 * u32::from(!registry.groups.is_empty()));
            for &group in &registry.groups {
                send(group, Signal::KILL);
            }
            for folder in &registry.folders {
                remove(folder);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    });
    lock(&REGISTRY)
}

fn send(group: Pid, signal: Signal) {
    // It fails only if the group has ended already.
    let _ = kill_process_group(group, signal);
}

/// Tries again for a moment, since a process that was just killed may still be writing there.
fn remove(folder: &Path) {
    for _ in 0..20 {
        if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// A child in a process group of its own, all of which ends when this is dropped.
pub struct Group {
    pub child: Child,
    id: Pid,
    watchdog: Option<Child>,
    released: bool,
}

impl Group {
    pub fn spawn(command: &mut Command) -> std::io::Result<Self> {
        let mut registry = registry();
        let child = command.process_group(0).spawn()?;
        let id = Pid::from_child(&child);
        registry.groups.push(id);
        Ok(Self {
            child,
            id,
            watchdog: None,
            released: false,
        })
    }

    /// Ends the group even if this process is killed outright. The watchdog also keeps the group's
    /// ID from being reused.
    pub fn guard(&mut self) {
        self.watchdog = watchdog(
            "trap '' TERM; read -r _; kill -KILL 0",
            &[],
            self.id.as_raw_pid(),
        );
    }

    /// Ends the group when the process `owner` ends.
    pub fn guard_for(&mut self, owner: u32) {
        let script = format!("trap '' TERM; {UNTIL_GONE}; kill -TERM 0; sleep 0.2; kill -KILL 0");
        self.watchdog = watchdog(&script, &[&owner.to_string()], self.id.as_raw_pid());
    }

    /// Lets a group that has a watchdog outlive this process.
    pub fn release(mut self) {
        self.released = self.watchdog.is_some();
    }

    /// For a leader that has ended: leaves its background jobs running until [`end_lingering`].
    pub fn linger(mut self) {
        self.released = test_kill_process_group(self.id).is_err();
        if !self.released {
            self.guard();
            lock(&LINGERING).push(self);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.released {
            send(self.id, Signal::TERM);
            let start = Instant::now();
            while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(2));
            }
            send(self.id, Signal::KILL);
            if let Some(watchdog) = &mut self.watchdog {
                let _ = watchdog.wait();
            }
            let _ = self.child.wait();
        }
        registry().groups.retain(|group| *group != self.id);
    }
}

pub fn end_lingering() {
    drop(std::mem::take(&mut *lock(&LINGERING)));
}

const UNTIL_GONE: &str = r#"while kill -0 "$1"; do sleep 0.05; done"#;

/// Starts a shell in the process group `group`, or in a new one for 0. Its input closes when it is
/// dropped.
fn watchdog(script: &str, arguments: &[&str], group: i32) -> Option<Child> {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script, "mdaccept-watchdog"])
        .args(arguments)
        .current_dir("/")
        .process_group(group);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
}

/// Removes a folder once the process `owner` has ended.
pub fn remove_after(owner: u32, folder: &Path) {
    watchdog(
        &format!(r#"{UNTIL_GONE}; rm -rf "$2""#),
        &[&owner.to_string(), &folder.to_string_lossy()],
        0,
    );
}

/// A private folder that is removed when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> std::io::Result<Self> {
        let mut registry = registry();
        let folder = tempfile::Builder::new()
            .prefix("mdaccept-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir()?
            .keep();
        registry.folders.push(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.0);
        registry().folders.retain(|folder| *folder != self.0);
    }
}
