//! Makes sure that no process or scratch folder outlives the run. A watchdog in another process
//! does the last of the work, so that it is done even if this one is killed outright.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use crate::os;
use crate::spec::text::wording_hash;

/// How long a process may take to stop before it is killed.
const PATIENCE: Duration = Duration::from_millis(500);
/// The same for a server: a database that is killed leaves its shared memory behind. `watchdog.sh`
/// has both figures too.
const SERVER_PATIENCE: Duration = Duration::from_secs(3);

struct Registry {
    watchdog: Option<Watchdog>,
    /// The mark of a run that is spread over processes, and has a watchdog of its own.
    shared_mark: Option<String>,
    /// Numbers the groups and the folders.
    count: u64,
}

struct Watchdog {
    child: Child,
    /// Holds every scratch folder.
    folder: PathBuf,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    watchdog: None,
    shared_mark: None,
    count: 0,
});
/// Groups whose leader has ended and left jobs behind, which a later test may need.
static LINGERING: Mutex<Vec<Group>> = Mutex::new(Vec::new());

/// A lock that outlasts a panic in another thread: cleaning up matters most then.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn registry() -> MutexGuard<'static, Registry> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| os::on_interrupt(interrupt));
    lock(&REGISTRY)
}

/// The lock is held to the end, so that nothing new starts and no killed check is reported.
pub fn interrupt() -> impl Sized {
    let mut registry = lock(&REGISTRY);
    registry.end();
    registry
}

impl Registry {
    fn watchdog(&mut self) -> io::Result<&mut Watchdog> {
        let watchdog = match self.watchdog.take() {
            Some(watchdog) => watchdog,
            None => {
                let folder = private_folder()?;
                let mark = match self.shared_mark {
                    Some(_) => String::new(),
                    None => mark_of(&folder) + "=",
                };
                let child = start_watchdog(&mark, &folder, None)?;
                Watchdog { child, folder }
            }
        };
        Ok(self.watchdog.insert(watchdog))
    }

    fn tell(&mut self, sign: char, group: u32) {
        let watchdog = self.watchdog.as_mut();
        if let Some(input) = watchdog.and_then(|watchdog| watchdog.child.stdin.as_mut()) {
            let _ = input.write_all(format!("{sign} {group}\n").as_bytes());
        }
    }

    fn end(&mut self) {
        if let Some(mut watchdog) = self.watchdog.take() {
            // Waiting closes its input.
            let _ = watchdog.child.wait();
        }
    }
}

fn private_folder() -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    let made = builder
        .prefix("mdaccept-")
        .make(os::create_private_folder)?;
    Ok(made.keep()?.1)
}

/// The name of the variable by which a run's processes are known.
fn mark_of(folder: &Path) -> String {
    format!("__MDA_{:X}", wording_hash([&*folder.to_string_lossy()]))
}

fn start_watchdog(mark: &str, folder: &Path, owner: Option<u32>) -> io::Result<Child> {
    let mut watchdog = shell(concat!(
        include_str!("await.sh"),
        include_str!("watchdog.sh")
    ));
    watchdog
        .arg(mark)
        .arg(folder)
        .args(owner.map(|owner| owner.to_string()));
    os::spawn_in_group(&mut watchdog, None)
}

/// A shell that bears no run's mark, and whose input closes when this process ends.
fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script, "mdaccept-watchdog"])
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// Joins a run that is spread over processes, and keeps its state in `folder`. The first to join
/// has all of it ended, and the folder removed, when the process `owner` ends.
pub fn share(owner: u32, folder: &Path, is_first: bool) -> io::Result<()> {
    let mark = mark_of(folder);
    if is_first {
        start_watchdog(&format!("{mark}="), folder, Some(owner))?;
    }
    let mut registry = registry();
    registry.end();
    registry.shared_mark = Some(mark);
    Ok(())
}

/// Starts a process for which a shared run's servers are kept, until it calls [`leave_last`].
pub fn start_last(command: &mut Command, folder: &Path) -> io::Result<()> {
    // nextest would wait for whoever holds a test's output open.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let child = os::spawn_in_group(command, None)?;
    std::fs::write(folder.join(format!("last.{}", child.id())), "")
}

pub fn leave_last(folder: &Path) {
    let _ = std::fs::remove_file(folder.join(format!("last.{}", std::process::id())));
}

/// Never returns once the run has been interrupted, which may be why a check has just failed.
pub fn halt_if_interrupted() {
    drop(lock(&REGISTRY));
}

/// Ends all that the run has left running.
pub fn finish() {
    drop(std::mem::take(&mut *lock(&LINGERING)));
    lock(&REGISTRY).end();
}

/// A child in a process group of its own, all of which ends when this is dropped.
pub struct Group {
    pub child: Child,
    id: u32,
    /// The entry that its processes have in their environment.
    mark: String,
    keeper: Option<Child>,
    is_server: bool,
    released: bool,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut registry = registry();
        let own_mark = mark_of(&registry.watchdog()?.folder);
        let name = registry.shared_mark.clone().unwrap_or(own_mark);
        registry.count += 1;
        let value = format!("{}-{}", std::process::id(), registry.count);
        let child = os::spawn_in_group(command.env(&name, &value), None)?;
        let id = child.id();
        registry.tell('+', id);
        Ok(Self {
            child,
            id,
            mark: format!("{name}={value}"),
            keeper: None,
            is_server: false,
            released: false,
        })
    }

    /// For a group that may outlast its leader: keeps its ID from being given to another.
    pub fn keep(&mut self) {
        self.keep_with(shell("read -r _"));
    }

    /// As [`Self::keep`], and each of its processes gets time to stop.
    pub fn keep_as_server(&mut self) {
        self.keep();
        self.is_server = true;
        registry().tell('s', self.id);
    }

    /// Lets the group outlive this process, and ends it with the run that [`share`] has joined.
    pub fn release_to(mut self, owner: u32, folder: &Path) {
        let mut keeper = shell(concat!(
            include_str!("await.sh"),
            // In case the watchdog has been killed.
            r#"await_run "$@"; sleep 5; kill -KILL 0"#,
        ));
        keeper.arg(folder).arg(owner.to_string());
        self.keep_with(keeper);
        let record = folder.join(format!("server.{}", self.id));
        self.released = self.keeper.is_some() && std::fs::write(record, "").is_ok();
    }

    fn keep_with(&mut self, mut keeper: Command) {
        self.keeper = os::spawn_in_group(&mut keeper, Some(self.id)).ok();
    }

    /// For a leader that has ended: leaves its background jobs running until [`finish`].
    pub fn linger(mut self) {
        self.released = !os::group_exists(self.id);
        if !self.released {
            self.keep();
            lock(&LINGERING).push(self);
        }
    }

    /// Ends it now, with any process that has left the group, as `timeout` and `setsid` do.
    pub fn abandon(self) {
        let mark = format!("{}$", self.mark);
        drop(self);
        if let Ok(mut sweep) = start_watchdog(&mark, Path::new(""), None) {
            let _ = sweep.wait();
        }
    }

    fn await_end(&mut self) {
        let start = Instant::now();
        let patience = if self.is_server {
            SERVER_PATIENCE
        } else {
            PATIENCE
        };
        while start.elapsed() < patience
            && (matches!(self.child.try_wait(), Ok(None))
                || self.is_server && os::group_is_alive(self.id))
        {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.released {
            os::stop_group(self.id);
            self.await_end();
            os::kill_group(self.id);
            if let Some(keeper) = &mut self.keeper {
                let _ = keeper.wait();
            }
            let _ = self.child.wait();
        }
        registry().tell('-', self.id);
    }
}

/// A private folder that is removed when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut registry = registry();
        registry.count += 1;
        let name = registry.count.to_string();
        let folder = registry.watchdog()?.folder.join(name);
        std::fs::create_dir(&folder)?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What a dying process still writes there is left to the watchdog.
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

/// A private folder that outlasts [`finish`], for work that takes several runs. It has a watchdog
/// of its own.
pub struct Workshop(Watchdog);

impl Workshop {
    pub fn new() -> io::Result<Self> {
        let folder = private_folder()?.canonicalize()?;
        let child = start_watchdog("", &folder, None)?;
        Ok(Self(Watchdog { child, folder }))
    }

    pub fn path(&self) -> &Path {
        &self.0.folder
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.child.wait();
    }
}
