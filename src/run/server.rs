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
use crate::probe::{Fault, FaultKind, lossy};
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
    let knock = Message::get(&url, KNOCK)?;
    let mut address = Address {
        url,
        port: knock.url.port_or_known_default().unwrap_or_default(),
        log: None,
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
        .env("BASE_URL", &address.url);
    let mut group = Group::spawn(
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file),
    )?;
    match shared {
        Some(shared) => group.guard_for(shared.owner),
        None => group.guard(),
    }
    wait_for(&mut group, &knock, config).map_err(|why| {
        let fault = Fault::blocked(format!("the server {why}")).fix(
            "check `devServer.command` and `devServer.url`, or raise `devServer.startupSeconds`",
        );
        Fault {
            command: Some(config.command.clone()),
            ..fault.output(tail(&log))
        }
    })?;
    address.log = Some(log);
    if shared.is_some() {
        group.release();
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
        // Any answer will do, and so will a root that takes its time.
        let answers = match knock.send() {
            Ok(_) => true,
            Err(fault) => fault.kind == FaultKind::Timeout,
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
        (!http::accepts(&url, KNOCK)).then(|| tail(log))
    }
}

/// Whole lines only: a secret that was cut in two could not be recognised.
fn tail(log: &Path) -> String {
    let mut bytes = Vec::new();
    let mut is_cut = false;
    if let Ok(mut file) = File::open(log) {
        let is_long = file.seek(SeekFrom::End(-(1 << 16))).is_ok();
        is_cut = file.take(1 << 16).read_to_end(&mut bytes).is_ok() && is_long;
    }
    let text = lossy(bytes);
    if is_cut {
        text.split_once('\n').unwrap_or_default().1.to_owned()
    } else {
        text
    }
}
