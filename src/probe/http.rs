//! HTTP in process, with curl's manners: no redirect is followed and no header is added unless the
//! author asks.

use std::error::Error;
use std::net::{IpAddr, TcpStream};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reqwest::{Client, Method, Url};
use tokio::runtime::Runtime;

use super::process::MAX_BYTES;
use super::{Fault, FaultKind, Observation, Probe, Response, lossy, millis_since, shell};
use crate::plan::model::check::{Curl, Request};
use crate::plan::model::template::Template;

const MAX_REDIRECTS: usize = 20;
/// Shorter than the time after which common servers close an idle connection.
const LONGEST_IDLE: Duration = Duration::from_secs(1);
/// The only headers that follow a redirect to another origin: any other may hold a credential.
const HARMLESS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];

/// A request with nothing left to fill in.
#[derive(Clone)]
pub struct Message {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    pub limit: Duration,
}

impl Message {
    pub fn get(url: &str, limit: Duration) -> Result<Self, Fault> {
        let url = Url::parse(url)
            .map_err(|error| Fault::new(format!("`{url}` is not a URL: {error}")))?;
        Ok(Self {
            method: "GET".into(),
            url,
            headers: Vec::new(),
            body: None,
            limit,
        })
    }

    pub fn send(&self) -> Result<Response, Fault> {
        thread_local!(static PLAIN: Lines = const { [const { OnceLock::new() }; 4] });
        static SECURE: Lines = [const { OnceLock::new() }; 4];
        if self.is_secure() {
            self.send_over(&SECURE)
        } else {
            PLAIN.with(|lines| self.send_over(lines))
        }
    }

    fn is_secure(&self) -> bool {
        self.url.scheme() == "https"
    }

    fn send_over(&self, lines: &Lines) -> Result<Response, Fault> {
        // A server may close a kept connection just as a request leaves. One that changes something
        // cannot be sent again, so it gets a connection of its own.
        let keeps_alive = matches!(self.method.as_str(), "GET" | "HEAD");
        let is_local = is_loopback(&self.url);
        let line = lines[usize::from(is_local) + 2 * usize::from(keeps_alive)]
            .get_or_init(|| Line::open(self.is_secure(), is_local, keeps_alive));
        let Line { client, runtime } = line.as_ref().map_err(Fault::clone)?;
        let limited = async {
            // The runtime sleeps between requests. A turn of it lets the pool see which connections
            // were closed.
            tokio::task::yield_now().await;
            tokio::time::timeout(self.limit, self.exchange(client)).await
        };
        runtime
            .block_on(limited)
            .map_err(|_| Fault::timeout(self.limit, "httpTimeout"))?
    }

    async fn exchange(&self, client: &Client) -> Result<Response, Fault> {
        let method = Method::from_bytes(self.method.as_bytes())
            .map_err(|_| Fault::new(format!("`{}` is not a method", self.method)))?;
        let mut request = client.request(method, self.url.clone());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        }
        let mut reply = request.send().await.map_err(|error| describe(&error))?;
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(|error| describe(&error))? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BYTES {
                return Err(Fault::new(format!(
                    "the response is larger than the limit of {} MiB",
                    MAX_BYTES >> 20
                )));
            }
        }
        let headers = reply
            .headers()
            .iter()
            .map(|(name, value)| (name.as_str().to_owned(), lossy(value.as_bytes().to_vec())));
        let mut response = Response {
            url: self.url.to_string(),
            status: reply.status().as_u16(),
            headers: headers.collect(),
            ..Response::default()
        };
        // Compressed bytes would seem to contain nothing.
        if response
            .header("content-encoding")
            .is_none_or(|encoding| encoding == "identity")
        {
            response.body = Some(lossy(body));
        }
        Ok(response)
    }

    /// Becomes the request that a redirect asks for. Returns false if the response is no redirect.
    pub fn follow(&mut self, response: &Response, keeps_method: bool) -> bool {
        if !matches!(response.status, 301..=303 | 307 | 308) {
            return false;
        }
        let location = response.header("location");
        let Some(url) = location.and_then(|location| self.url.join(&location).ok()) else {
            return false;
        };
        if url.origin() != self.url.origin() {
            self.headers.retain(|(name, _)| {
                HARMLESS
                    .iter()
                    .any(|harmless| name.eq_ignore_ascii_case(harmless))
            });
        }
        if response.status < 307 {
            self.body = None;
            if !keeps_method && self.method != "HEAD" {
                self.method = "GET".into();
            }
        }
        self.url = url;
        true
    }
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost"
        || host.ends_with(".localhost")
        || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// Connections that are kept alive, and the runtime that drives them.
///
/// Each thread has its own for plain HTTP, where handing a request to another thread costs more
/// than the request. All share one for HTTPS, whose root certificates are slow to load. Loopback
/// has its own, which no proxy captures.
struct Line {
    client: Client,
    runtime: Runtime,
}

/// A line for each choice of loopback and keep-alive.
type Lines = [OnceLock<Result<Line, Fault>>; 4];

impl Line {
    fn open(is_secure: bool, is_local: bool, keeps_alive: bool) -> Result<Self, Fault> {
        // It fails only if the program has chosen a provider already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds in half the time"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let agent = concat!("mdaccept/", env!("CARGO_PKG_VERSION"));
        let builder = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(agent);
        let mut builder = if keeps_alive {
            builder.pool_idle_timeout(LONGEST_IDLE)
        } else {
            builder.pool_max_idle_per_host(0)
        };
        if !is_secure {
            builder = builder.tls_certs_only([]);
        }
        if is_local {
            builder = builder.no_proxy();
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

fn describe(error: &reqwest::Error) -> Fault {
    let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    let last = causes.last().unwrap_or(error);
    match last
        .downcast_ref::<std::io::Error>()
        .map(std::io::Error::kind)
    {
        Some(std::io::ErrorKind::ConnectionRefused) => Fault::refused(),
        _ if error.is_connect() => {
            Fault::new(format!("cannot connect: {last}")).kind(FaultKind::Unreachable)
        }
        _ => Fault::new(format!("the request failed: {last}")),
    }
}

pub fn request(probe: &Probe, request: &Request) -> Result<Observation, Fault> {
    let url = probe.resolve(&request.url)?;
    let command = if request.curl.is_none() {
        Some(request.as_curl(&url))
    } else {
        None
    };
    match perform(probe, request, &url) {
        Ok(seen) => Ok(Observation { command, ..seen }),
        Err(fault) => Err(Fault { command, ..fault }),
    }
}

fn perform(probe: &Probe, request: &Request, url: &str) -> Result<Observation, Fault> {
    let mut message = Message::get(
        url,
        request
            .timeout
            .unwrap_or(Duration::from_millis(probe.limits.http_timeout)),
    )?;
    message.method.clone_from(&request.method);
    message.body = request
        .body
        .as_ref()
        .map(|body| probe.fill(body))
        .transpose()?;
    for line in &request.headers {
        let line = probe.fill(line)?;
        if let Some((name, value)) = line.split_once(':') {
            message
                .headers
                .push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }
    let start = Instant::now();
    let mut hops = vec![message.send()?];
    let keeps_method = request.curl.as_ref().is_some_and(|curl| curl.keeps_method);
    while request.follow && message.follow(&hops[hops.len() - 1], keeps_method) {
        if hops.len() > MAX_REDIRECTS {
            return Err(Fault::new(format!(
                "it redirects more than {MAX_REDIRECTS} times"
            )));
        }
        hops.push(message.send()?);
    }
    let millis = millis_since(start);
    let mut seen = Observation::default();
    if let Some(curl) = &request.curl {
        seen = Observation {
            exit: Some(0),
            output: printed(curl, &hops),
            ..seen
        };
        if let Some(then) = &curl.then {
            let input = seen
                .output
                .as_deref()
                .or(hops[hops.len() - 1].body.as_deref());
            seen = Observation {
                piped: true,
                ..shell::run(probe, then, Some(input.unwrap_or_default()))?
            };
        }
    }
    Ok(Observation {
        millis,
        responses: hops.split_off(hops.len() - 1),
        ..seen
    })
}

/// What curl would have printed, where that is not just the body.
fn printed(curl: &Curl, hops: &[Response]) -> Option<String> {
    if !curl.prints_headers && !curl.discards_body && curl.write_out.is_empty() {
        return None;
    }
    let last = hops.last()?;
    let mut text = String::new();
    if !curl.discards_body {
        if curl.prints_headers {
            for hop in hops {
                text += &head(hop)?;
            }
        }
        text += last.body.as_deref()?;
    }
    Some(
        text + &curl
            .write_out
            .replace("%{http_code}", &last.status.to_string()),
    )
}

fn head(response: &Response) -> Option<String> {
    let status = reqwest::StatusCode::from_u16(response.status).ok()?;
    let mut text = format!("HTTP/1.1 {status}\r\n");
    for (name, value) in &response.headers {
        text += &format!("{name}: {value}\r\n");
    }
    Some(text + "\r\n")
}

pub fn health(probe: &Probe, address: &Template) -> Result<Observation, Fault> {
    let url = probe.resolve(address)?;
    if url
        .rsplit('/')
        .next()
        .is_some_and(|last| last.starts_with("health"))
        && url.matches('/').count() > 2
    {
        return get(probe, &url);
    }
    let seen = get(probe, &format!("{}/health", url.trim_end_matches('/')))?;
    if seen
        .responses
        .iter()
        .any(|response| matches!(response.status, 404 | 405))
    {
        get(probe, &url)
    } else {
        Ok(seen)
    }
}

fn get(probe: &Probe, url: &str) -> Result<Observation, Fault> {
    request(probe, &Request::get(Template::literal(url)))
}

pub fn connect(probe: &Probe, address: &Template) -> Result<Observation, Fault> {
    let message = Message::get(
        &probe.resolve(address)?,
        Duration::from_millis(probe.limits.http_timeout),
    )?;
    let present = accepts(&message.url, message.limit);
    let command = Some(format!("curl -i {}", message.url));
    Ok(Observation {
        command,
        present: Some(present),
        detail: Fault::refused().message,
        ..Observation::default()
    })
}

/// Whether anything accepts connections at a URL's host and port.
pub fn accepts(url: &Url, limit: Duration) -> bool {
    url.socket_addrs(|| None)
        .unwrap_or_default()
        .iter()
        .any(|address| TcpStream::connect_timeout(address, limit).is_ok())
}
