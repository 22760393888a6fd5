//! Connections that are kept alive, and the runtimes that drive them.
//!
//! Each thread has its own for plain HTTP, where handing a request to another thread costs more
//! than the request. All share one for HTTPS, whose root certificates are slow to load.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::Client;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::runtime::Runtime;

use super::{Message, describe, is_loopback, localhost, tls};
use crate::probe::Fault;

/// Shorter than the time after which common servers close an idle connection.
const LONGEST_IDLE: Duration = Duration::from_secs(1);

struct Line {
    client: Client,
    runtime: Runtime,
}

/// A line for each choice of loopback and keep-alive.
type Lines = [OnceLock<Result<Line, Fault>>; 4];

/// Calls `send` with the client that suits a message.
pub fn with<R>(
    message: &Message,
    send: impl FnOnce(&Client, &Runtime) -> Result<R, Fault>,
) -> Result<R, Fault> {
    thread_local!(static PLAIN: Lines = const { [const { OnceLock::new() }; 4] });
    static SECURE: Lines = [const { OnceLock::new() }; 4];
    static PRIVATE: Lines = [const { OnceLock::new() }; 4];
    let ca_file = message
        .own_access()
        .and_then(|access| access.ca_file.as_deref());
    // A server may close a kept connection just as a request leaves. One that changes something
    // cannot be sent again, so it gets a connection of its own.
    let keeps_alive = matches!(message.method.as_str(), "GET" | "HEAD");
    let is_local = is_loopback(&message.url);
    let over = |lines: &Lines| {
        let line = lines[usize::from(is_local) + 2 * usize::from(keeps_alive)]
            .get_or_init(|| Line::open(message.is_secure(), ca_file, is_local, keeps_alive));
        let Line { client, runtime } = line.as_ref().map_err(Fault::clone)?;
        send(client, runtime)
    };
    match (message.is_secure(), ca_file) {
        (false, _) => PLAIN.with(over),
        (true, None) => over(&SECURE),
        (true, Some(_)) => over(&PRIVATE),
    }
}

impl Line {
    fn open(
        is_secure: bool,
        ca_file: Option<&Path>,
        is_local: bool,
        keeps_alive: bool,
    ) -> Result<Self, Fault> {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds in half the time"
        )]
        let provider = rustls::crypto::ring::default_provider();
        // It fails only if the program has chosen a provider already.
        let _ = provider.clone().install_default();
        let builder = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .http1_title_case_headers()
            .user_agent(concat!("mdaccept/", env!("CARGO_PKG_VERSION")));
        let mut builder = if keeps_alive {
            builder.pool_idle_timeout(LONGEST_IDLE)
        } else {
            builder.pool_max_idle_per_host(0)
        };
        if !is_secure {
            builder = builder.tls_certs_only([]);
        } else if let Some(path) = ca_file {
            builder = builder.tls_backend_preconfigured(tls::trusting(path, provider.into())?);
        }
        if is_local {
            builder = builder.no_proxy().dns_resolver(Localhost);
        }
        let client = builder
            .build()
            .map_err(|error| Fault::new(describe(&error).message))?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| Fault::new(format!("the HTTP client cannot start: {error}")))?;
        Ok(Self { client, runtime })
    }
}

struct Localhost;

impl Resolve for Localhost {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses: Addrs = Box::new(localhost(0).into_iter());
        Box::pin(std::future::ready(Ok(addresses)))
    }
}
