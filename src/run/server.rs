//! One server or service, from its command until it answers.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant, SystemTime};

use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::logs::tail;
use crate::probe::http::{self, Message};
use crate::probe::process::{self, Environment};
use crate::probe::reaper::Group;
use crate::probe::{Fault, FaultKind};
use crate::project::workspace::modified;
use crate::spec::config::{Role, Server};

const KNOCK: Duration = Duration::from_secs(2);
/// What a shell exits with when a program does not exist.
const NOT_FOUND: i32 = 127;
/// Any process of the run can see from the file `$2` that the command has ended. The trap keeps
/// this shell for as long as the server takes to stop.
const WRAPPER: &str = r#"trap : TERM; bash -c "$1"; status=$?; echo $status > "$2"; exit $status"#;

/// What other trials, and other processes, need to know of it.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Address {
    pub url: String,
    /// Absent if its URL has none.
    pub port: Option<u16>,
    /// Absent if we did not start it.
    pub log: Option<PathBuf>,
    /// How much it had logged when it first answered.
    startup_length: u64,
}

/// What the server did instead of answering.
#[derive(Debug, thiserror::Error)]
enum StartError {
    #[error("ended before it answered ({0})")]
    Ended(ExitStatus),
    #[error("did not answer at {url} within {seconds}s")]
    Silent { url: String, seconds: u64 },
    #[error("was not ready within {seconds}s: `{command}` kept failing")]
    Unready {
        command: String,
        seconds: u64,
        said: String,
    },
    #[error("cannot be asked whether it is ready: `{command}` cannot be run")]
    BadReady { command: String, said: String },
    #[error(transparent)]
    Lost(#[from] std::io::Error),
}

/// A server that is about to be started.
pub struct Launch<'a> {
    pub role: Role<'a>,
    pub config: &'a Server,
    pub url: &'a Url,
    pub environment: Environment,
}

impl Launch<'_> {
    /// Whether it is there already, which is a fault unless it may be reused.
    pub fn finds_one_running(&self) -> Result<bool, Fault> {
        let is_taken = http::accepts(self.url, KNOCK);
        if !is_taken || self.config.reuse {
            return Ok(is_taken);
        }
        let key = self.role.key();
        let fault = Fault::blocked(format!(
            "something already listens at {}, and may not be the build at hand",
            self.url.as_str().trim_end_matches('/')
        ));
        Err(fault.fix(format!(
            "stop it, use `$PORT` in `{key}.url`, or set `{key}.reuse: true`"
        )))
    }

    /// The server stops when the group is dropped.
    pub fn start(&self, address: &mut Address, log: PathBuf) -> Result<Group, Fault> {
        let file = File::options().create(true).append(true).open(&log)?;
        address.log = Some(log.clone());
        let _ = std::fs::remove_file(log.with_extension("exit"));
        let mut command = self.bash(WRAPPER);
        command
            .args(["bash", &self.config.command])
            .arg(log.with_extension("exit"))
            // Python would keep its log back, since it is no terminal.
            .env("PYTHONUNBUFFERED", "1")
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file);
        let mut group = Group::spawn(&mut command)?;
        group.keep_as_server();
        if let Err(why) = self.wait_for(&mut group) {
            return Err(self.fault(why, tail(&log, 0)));
        }
        address.startup_length = address.log_length();
        Ok(group)
    }

    fn fault(&self, why: StartError, log: String) -> Fault {
        let key = self.role.key();
        let fault = Fault::blocked(format!("{} {why}", self.role));
        let wait = format!("or raise `{key}.startupSeconds`");
        let (fix, command, output) = match why {
            StartError::BadReady { command, said } => {
                (format!("check `{key}.ready`"), command, said)
            }
            StartError::Unready { command, said, .. } => {
                (format!("check `{key}.ready`, {wait}"), command, log + &said)
            }
            _ => (
                format!("check `{key}.command` and `{key}.url`, {wait}"),
                self.config.command.clone(),
                log,
            ),
        };
        Fault {
            command: Some(command),
            ..fault.fix(fix).output(output)
        }
    }

    fn bash(&self, script: &str) -> Command {
        let mut command = self.environment.command("bash");
        command.args(["-c", script]);
        command
    }

    fn wait_for(&self, group: &mut Group) -> Result<(), StartError> {
        let (start, seconds) = (Instant::now(), self.config.startup_seconds);
        loop {
            let readiness = self.readiness();
            // A command that ends well may have left the server running behind it.
            if let Some(status) = group.child.try_wait()?.filter(|status| !status.success()) {
                return Err(StartError::Ended(status));
            }
            let may_mend = matches!(
                readiness,
                Err(StartError::Silent { .. } | StartError::Unready { .. })
            );
            if !may_mend || start.elapsed().as_secs() >= seconds {
                return readiness;
            }
            std::thread::sleep(
                (start.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(100)),
            );
        }
    }

    fn answers(&self) -> bool {
        if !matches!(self.url.scheme(), "http" | "https") {
            return http::accepts(self.url, KNOCK);
        }
        let knock = Message::get(self.url.as_str(), KNOCK).map(|message| Message {
            needs_body: false,
            ..message
        });
        // A root that takes its time will do, and the project's own server may answer anything.
        // Whether a certificate is good enough is for each request to say.
        match knock.and_then(|knock| knock.send()) {
            Ok(response) => self.role == Role::DevServer || !matches!(response.status, 502..=504),
            Err(fault) => matches!(fault.kind, FaultKind::Timeout | FaultKind::Certificate),
        }
    }

    fn readiness(&self) -> Result<(), StartError> {
        let (command, seconds) = (self.config.ready.clone(), self.config.startup_seconds);
        if !self.answers() {
            let url = self.url.to_string();
            return Err(StartError::Silent { url, seconds });
        }
        if command.is_empty() {
            return Ok(());
        }
        let limit = Duration::from_secs(seconds.max(1));
        let said = match process::run(self.bash(&command), None, limit) {
            Ok(done) if done.code == 0 => return Ok(()),
            Ok(done) if done.code == NOT_FOUND => {
                return Err(StartError::BadReady {
                    command,
                    said: done.stderr,
                });
            }
            Ok(done) => done.stdout + &done.stderr,
            Err(fault) => fault.message,
        };
        Err(StartError::Unready {
            command,
            seconds,
            said,
        })
    }
}

impl Address {
    pub fn new(url: String, parsed: &Url) -> Self {
        Self {
            url,
            port: parsed.port_or_known_default(),
            ..Self::default()
        }
    }

    /// The end of its log, if we started it and it no longer listens.
    pub fn last_words(&self) -> Option<String> {
        let log = self.log.as_ref()?;
        let url = Url::parse(&self.url).ok()?;
        (!http::accepts(&url, KNOCK)).then(|| tail(log, 0))
    }

    /// Why it is gone, if it was by `time`. One that runs costs only a look at the disk.
    pub fn loss(&self, role: Role, time: SystemTime) -> Option<Fault> {
        let record = self.log.as_ref()?.with_extension("exit");
        modified(&record).filter(|ended| *ended <= time)?;
        let log = self.last_words()?;
        let status = std::fs::read_to_string(record).unwrap_or_default();
        let fault = Fault::blocked(format!(
            "{role} has stopped (exit status: {})",
            status.trim()
        ));
        Some(fault.output(log).fix("its log shows why"))
    }

    pub fn log_length(&self) -> u64 {
        self.log
            .as_ref()
            .and_then(|log| log.metadata().ok())
            .map_or(0, |file| file.len())
    }

    pub fn log_since(&self, start: u64) -> String {
        let Some(log) = &self.log else {
            return String::new();
        };
        // Many servers log a request just after they have answered it.
        std::thread::sleep(Duration::from_millis(20));
        tail(log, start.max(self.startup_length))
    }
}
