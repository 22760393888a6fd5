//! Child processes: their environment, their own process group, and limits on their time and
//! output.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::reaper::{Group, lock};
use super::{Fault, decode, without_escapes};
use crate::os::{self, is_executable};
use crate::plan::model::template::Template;

/// The most that a command may print, a response may hold, or a file may be read.
pub const MAX_BYTES: usize = 16 << 20;
/// Holds the root of every run that this process is nested in, one to a line.
pub const NESTED: &str = "MDACCEPT_NESTED";

const TICK: Duration = Duration::from_millis(20);
/// How long output may still arrive from a command's children after it has ended.
const GRACE: Duration = Duration::from_millis(200);

/// What commands run in.
pub struct Environment {
    pub root: PathBuf,
    /// The folders of the build at hand, which come before the inherited `PATH`.
    binaries: Mutex<Vec<PathBuf>>,
    variables: Vec<(String, String)>,
    /// Those whose values depend on the run's own, such as a service's port.
    pub late: Vec<(String, Template)>,
    pub mirror: Option<Mirror>,
}

/// A scratch copy of a repository. Commands in it must not reach the original through `PATH` or
/// through git's variables.
#[derive(Clone)]
pub struct Mirror {
    pub original: PathBuf,
    pub copy: PathBuf,
}

impl Mirror {
    /// The same place in the copy. A path outside the repository stays as it is.
    pub fn of(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.original) {
            Ok(inside) => self.copy.iter().chain(inside).collect(),
            Err(_) => path.to_owned(),
        }
    }
}

impl Environment {
    pub fn new(root: &Path, binaries: PathBuf, variables: Vec<(String, String)>) -> Self {
        Self {
            root: root.to_owned(),
            binaries: Mutex::new(vec![binaries]),
            variables,
            late: Vec::new(),
            mirror: None,
        }
    }

    /// The same with more variables, for one command.
    pub fn with(&self, more: Vec<(String, String)>) -> Self {
        Self {
            root: self.root.clone(),
            binaries: Mutex::new(lock(&self.binaries).clone()),
            variables: [self.variables.clone(), more].concat(),
            late: Vec::new(),
            mirror: self.mirror.clone(),
        }
    }

    /// Puts a folder first on `PATH`.
    pub fn prefer(&self, folder: PathBuf) {
        let mut binaries = lock(&self.binaries);
        if !binaries.contains(&folder) {
            binaries.insert(0, folder);
        }
    }

    pub fn binaries(&self) -> Vec<PathBuf> {
        lock(&self.binaries).clone()
    }

    fn path(&self) -> OsString {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = self.binaries();
        for folder in std::env::split_paths(&inherited) {
            folders.push(match &self.mirror {
                Some(mirror) => mirror.of(&folder),
                None => folder,
            });
        }
        std::env::join_paths(folders).unwrap_or(inherited)
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        let own = self
            .variables
            .iter()
            .rfind(|(own, _)| own == name)
            .map(|(_, value)| value.clone());
        own.or_else(|| std::env::var(name).ok())
            .filter(|value| !value.is_empty())
    }

    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        inherited.chain(self.variables.iter().cloned())
    }

    /// Those that are not inherited.
    pub fn own_variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// An executable, by name or by its path from the root.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        if program.contains('/') {
            return Some(self.root.join(program)).filter(|path| is_executable(path));
        }
        std::env::split_paths(&self.path())
            .map(|folder| self.root.join(folder).join(program))
            .find(|path| is_executable(path))
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        // With cargo's variables both levels would rebuild each time; with ours, a nested run would
        // take this one's place.
        const OWN: [&str; 7] = [
            "CARGO_MANIFEST_",
            "CARGO_PKG_",
            "OUT_DIR",
            "NEXTEST",
            "__NEXTEST",
            "MDACCEPT_",
            "GITHUB_STEP_SUMMARY",
        ];
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if name
                .to_str()
                .is_some_and(|name| OWN.iter().any(|prefix| name.starts_with(prefix)))
            {
                command.env_remove(name);
            }
        }
        if self.mirror.is_some() {
            forget_repository(&mut command);
        }
        let outer = std::env::var(NESTED).unwrap_or_default();
        command
            .current_dir(&self.root)
            .env("PWD", &self.root)
            .env("PATH", self.path());
        command
            .env(NESTED, format!("{outer}{}\n", self.root.display()))
            .envs(self.variables.iter().cloned());
        command
    }

    /// What a helper such as git prints, if it succeeds.
    pub fn ask(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let mut command = self.command(program);
        command.args(arguments);
        let done = run(command, None, Duration::from_secs(60))
            .ok()
            .filter(|done| done.code == 0)?;
        Some(done.stdout.trim_end().to_owned())
    }
}

/// Inside one of its hooks, git names the repository in variables, which beat the current folder.
pub fn forget_repository(command: &mut Command) {
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
    ] {
        command.env_remove(name);
    }
}

pub struct Finished<T = String> {
    /// 128 plus the signal's number if it was killed, as a shell would say.
    pub code: i32,
    pub stdout: T,
    pub stderr: T,
}

pub fn run(command: Command, input: Option<&str>, limit: Duration) -> Result<Finished, Fault> {
    let done = run_watched(command, input.map(str::as_bytes), limit, &|| false)?;
    Ok(Finished {
        code: done.code,
        stdout: as_text(&done.stdout),
        stderr: as_text(&done.stderr),
    })
}

fn as_text(printed: &[u8]) -> String {
    without_escapes(decode(printed, None))
}

/// Runs a command to its end. `overflowing` says whether it has written too much somewhere else.
pub fn run_watched(
    mut command: Command,
    input: Option<&[u8]>,
    limit: Duration,
    overflowing: &dyn Fn() -> bool,
) -> Result<Finished<Vec<u8>>, Fault> {
    let mut group = spawn(&mut command, input)?;
    let mut streams = os::take_pipes(&mut group.child).map(|pipe| Stream {
        pipe,
        bytes: Vec::new(),
    });
    let deadline = Instant::now() + limit;
    let mut ended = None;
    let mut pause = Duration::from_micros(50);
    let status = loop {
        let open = read_some(&mut streams)?;
        if ended.is_none() {
            ended = group
                .child
                .try_wait()?
                .map(|status| (status, Instant::now()));
        }
        if streams.iter().any(|stream| stream.bytes.len() > MAX_BYTES) || overflowing() {
            break Err(Fault::new(format!(
                "it printed more than the limit of {} MiB",
                MAX_BYTES >> 20
            ))
            .fix("make it print less"));
        }
        match ended {
            Some((status, at)) if !open || at.elapsed() > GRACE => break Ok(status),
            None if Instant::now() > deadline => {
                break Err(Fault::timeout(limit, "commandTimeout"));
            }
            _ if open => {}
            _ => {
                std::thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
        }
    };
    if status.is_ok() {
        group.linger();
    } else {
        group.abandon();
    }
    let [stdout, stderr] = streams.map(Stream::finish);
    match status {
        Ok(status) => Ok(Finished {
            code: os::exit_code(status),
            stdout,
            stderr,
        }),
        Err(fault) if stdout.len() + stderr.len() > MAX_BYTES => Err(fault),
        Err(fault) => Err(fault.output(as_text(&stderr) + &as_text(&stdout))),
    }
}

fn spawn(command: &mut Command, input: Option<&[u8]>) -> Result<Group, Fault> {
    command
        .stdin(input.map_or(Ok(Stdio::null()), as_file)?)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Group::spawn(command).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Fault::no_tool(&command.get_program().to_string_lossy()),
        _ => Fault::new(format!("the command cannot be started: {error}")),
    })
}

/// Input goes through a file, so that a command which never reads it cannot block us.
fn as_file(input: &[u8]) -> std::io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file.into())
}

struct Stream {
    pipe: Option<std::fs::File>,
    bytes: Vec<u8>,
}

impl Stream {
    fn finish(self) -> Vec<u8> {
        // A background job that still holds the pipe would die on its next write if we closed it.
        if let Some(mut pipe) = self.pipe {
            std::thread::spawn(move || std::io::copy(&mut pipe, &mut std::io::sink()));
        }
        self.bytes
    }
}

/// Waits briefly for output, and says whether a stream is still open.
fn read_some(streams: &mut [Stream]) -> std::io::Result<bool> {
    let waiting: Vec<_> = streams.iter().flat_map(|stream| &stream.pipe).collect();
    if waiting.is_empty() {
        return Ok(false);
    }
    let ready = os::readable(&waiting, TICK)?;
    let mut buffer = [0; 1 << 16];
    for (stream, _) in streams
        .iter_mut()
        .filter(|stream| stream.pipe.is_some())
        .zip(ready)
        .filter(|(_, ready)| *ready)
    {
        match stream
            .pipe
            .as_mut()
            .map_or(Ok(0), |pipe| pipe.read(&mut buffer))?
        {
            0 => stream.pipe = None,
            length => stream.bytes.extend(&buffer[..length]),
        }
    }
    Ok(streams.iter().any(|stream| stream.pipe.is_some()))
}
