//! The project's own server, from `devServer.command`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::store::Shared;
use crate::probe::http::{self, Message};
use crate::probe::process::Environment;
use crate::probe::reaper::{Group, Scratch};
use crate::probe::{Fault, FaultKind, decode};
use crate::project::url::tidy_url;
use crate::spec::config::DevServer;

const KNOCK: Duration = Duration::from_secs(2);

/// What other trials, and other processes, need to know of it.
#[derive(Clone, Deserialize, Serialize)]
pub struct Address {
    pub url: String,
    pub port: u16,
    /// Absent if we did not start it.
    log: Option<PathBuf>,
    /// How much it had logged when it first answered.
    startup_length: u64,
}

/// Stops the server when dropped.
pub struct Running {
    _group: Group,
    _log: Option<Scratch>,
}

/// What the server did instead of answering.
#[derive(Debug, thiserror::Error)]
enum StartError {
    #[error("ended before it answered ({0})")]
    Ended(ExitStatus),
    #[error("did not answer at {url} within {seconds}s")]
    Silent { url: String, seconds: u64 },
    #[error(transparent)]
    Lost(#[from] std::io::Error),
}

pub fn start(
    config: &DevServer,
    environment: &Environment,
    shared: Option<&Shared>,
) -> Result<(Address, Option<Running>), Fault> {
    let written = if config.url.is_empty() {
        "http://localhost:$PORT"
    } else {
        &config.url
    }
    .replace("${PORT}", "$PORT");
    let port = match environment.variable("PORT") {
        Some(port) if config.command.is_empty() => port,
        _ if !written.contains("$PORT") => String::new(),
        _ if config.command.is_empty() => {
            return Err(Fault::blocked(
                "`devServer.url` has `$PORT`, which only `devServer.command` can give a value",
            ));
        }
        _ => TcpListener::bind("127.0.0.1:0")?
            .local_addr()?
            .port()
            .to_string(),
    };
    let url = tidy_url(&written.replace("$PORT", &port), "`devServer.url`")
        .map_err(|error| Fault::blocked(error.to_string()))?;
    let knock = Message {
        needs_body: false,
        ..Message::get(&url, KNOCK)?
    };
    let mut address = Address {
        url,
        port: knock.url.port_or_known_default().unwrap_or_default(),
        log: None,
        startup_length: 0,
    };
    let taken = !config.command.is_empty() && http::accepts(&knock.url, KNOCK);
    if config.command.is_empty() || taken && config.reuse {
        return Ok((address, None));
    }
    if taken {
        let fault = Fault::blocked(format!(
            "something already listens at {}, and may not be the build at hand",
            address.url
        ));
        return Err(
            fault.fix("stop it, use `$PORT` in `devServer.url`, or set `devServer.reuse: true`")
        );
    }

    let scratch = shared.is_none().then(Scratch::new).transpose()?;
    let log = scratch
        .iter()
        .map(Scratch::path)
        .chain(shared.map(|shared| shared.folder.as_path()))
        .map(|folder| folder.join("server.log"))
        .next()
        .unwrap_or_default();
    let file = File::options().create(true).append(true).open(&log)?;
    let mut command = environment.command("bash");
    command
        .args(["-c", &config.command])
        .env("PORT", address.port.to_string())
        .env("BASE_URL", &address.url)
        // Python would keep its log back, since it is no terminal.
        .env("PYTHONUNBUFFERED", "1");
    let mut group = Group::spawn(
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file),
    )?;
    group.keep();
    wait_for(&mut group, &knock, config).map_err(|why| {
        let fault = Fault::blocked(format!("the server {why}")).fix(
            "check `devServer.command` and `devServer.url`, or raise `devServer.startupSeconds`",
        );
        Fault {
            command: Some(config.command.clone()),
            ..fault.output(tail(&log, 0))
        }
    })?;
    address.log = Some(log);
    address.startup_length = address.log_length();
    if let Some(shared) = shared {
        group.release_to(shared.owner);
        return Ok((address, None));
    }
    Ok((
        address,
        Some(Running {
            _group: group,
            _log: scratch,
        }),
    ))
}

fn wait_for(group: &mut Group, knock: &Message, config: &DevServer) -> Result<(), StartError> {
    let start = Instant::now();
    loop {
        // Any answer will do, and so will a root that takes its time. Whether its certificate is
        // good enough is for each request to say.
        let answers = match knock.send() {
            Ok(_) => true,
            Err(fault) => matches!(fault.kind, FaultKind::Timeout | FaultKind::Certificate),
        };
        match group.child.try_wait()? {
            // A command that ends well may have left the server running behind it.
            Some(status) if !status.success() => {
                return Err(StartError::Ended(status));
            }
            _ if answers => return Ok(()),
            _ if start.elapsed().as_secs() >= config.startup_seconds => {
                return Err(StartError::Silent {
                    url: knock.url.to_string(),
                    seconds: config.startup_seconds,
                });
            }
            _ => std::thread::sleep(
                (start.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(100)),
            ),
        }
    }
}

impl Address {
    /// The end of its log, if we started it and it no longer listens.
    pub fn last_words(&self) -> Option<String> {
        let log = self.log.as_ref()?;
        let url = reqwest::Url::parse(&self.url).ok()?;
        (!http::accepts(&url, KNOCK)).then(|| tail(log, 0))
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

/// Whole lines only: a secret that was cut in two could not be recognised.
fn tail(log: &Path, start: u64) -> String {
    const LONGEST: u64 = 1 << 16;
    let Ok(mut file) = File::open(log) else {
        return String::new();
    };
    let length = file.metadata().map_or(0, |file| file.len());
    let from = start.max(length.saturating_sub(LONGEST));
    let mut bytes = Vec::new();
    if file.seek(SeekFrom::Start(from)).is_ok() {
        let _ = file.take(LONGEST).read_to_end(&mut bytes);
    }
    let text = decode(&bytes, None);
    if from > start {
        text.split_once('\n').unwrap_or_default().1.to_owned()
    } else {
        text
    }
}
