//! HTTP in process, with curl's manners: no redirect is followed and no header is added unless the
//! author asks.

mod line;
mod tls;

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use reqwest::{Client, Method, Url};
use tokio::time::{Instant, timeout, timeout_at};

use super::process::MAX_BYTES;
use super::{Access, Fault, FaultKind, Response, decode};

/// How long a body that no claim needs may take. It is still worth showing.
const GLANCE: Duration = Duration::from_millis(500);

/// A request with nothing left to fill in.
#[derive(Clone)]
pub struct Message {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
    pub limit: Duration,
    /// If not, a body that is endless, huge or unreadable is left out of the response.
    pub needs_body: bool,
    pub access: Option<Access>,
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
            needs_body: true,
            access: None,
        })
    }

    pub fn send(&self) -> Result<Response, Fault> {
        line::with(self, |client, runtime| {
            let limited = async {
                // The runtime sleeps between requests. A turn of it lets the pool see which
                // connections were closed.
                tokio::task::yield_now().await;
                timeout(self.limit, self.exchange(client)).await
            };
            runtime
                .block_on(limited)
                .map_err(|_| Fault::timeout(self.limit, "httpTimeout"))?
        })
    }

    pub fn is_secure(&self) -> bool {
        self.url.scheme() == "https"
    }

    /// Asked anew for each redirect, so that it never leaves its origin.
    fn own_access(&self) -> Option<&Access> {
        self.access
            .as_ref()
            .filter(|access| access.covers(&self.url))
    }

    async fn exchange(&self, client: &Client) -> Result<Response, Fault> {
        let start = Instant::now();
        let method = Method::from_bytes(self.method.as_bytes())
            .map_err(|_| Fault::new(format!("`{}` is not a method", self.method)))?;
        let mut request = client.request(method, self.url.clone());
        let bypass = self.own_access().and_then(|access| access.bypass.as_ref());
        for (name, value) in self.headers.iter().chain(bypass) {
            request = request.header(name, value);
        }
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        }
        let mut reply = request.send().await.map_err(|error| describe(&error))?;
        let headers = reply
            .headers()
            .iter()
            .map(|(name, value)| (name.as_str().to_owned(), decode(value.as_bytes(), None)));
        let mut response = Response {
            url: self.url.to_string(),
            status: reply.status().as_u16(),
            headers: headers.collect(),
            ..Response::default()
        };
        let is_stream = response
            .header("content-type")
            .is_some_and(|kind| kind.contains("event-stream"));
        let deadline = match (self.needs_body, is_stream) {
            (true, _) => start + self.limit,
            (false, true) => return Ok(response),
            (false, false) => (Instant::now() + GLANCE).min(start + self.limit * 9 / 10),
        };
        let mut bytes = Vec::new();
        while bytes.len() <= MAX_BYTES {
            match timeout_at(deadline, reply.chunk()).await {
                Ok(Ok(Some(chunk))) => bytes.extend_from_slice(&chunk),
                Ok(Ok(None)) => break,
                Ok(Err(error)) => return Err(describe(&error)),
                Err(_) if self.needs_body => return Err(Fault::timeout(self.limit, "httpTimeout")),
                Err(_) => return Ok(response),
            }
        }
        let unpacked = if bytes.len() > MAX_BYTES {
            Err(Fault::too_large("the response"))
        } else {
            response.unpack(bytes)
        };
        match unpacked {
            Ok(bytes) => {
                response.body = Some(response.decode(&bytes));
                response.bytes = Some(bytes);
            }
            Err(fault) if self.needs_body => return Err(fault),
            Err(_) => {}
        }
        Ok(response)
    }

    /// Where a response redirects to, if it does.
    pub fn redirect(&self, response: &Response) -> Option<Url> {
        let location = response.header("location")?;
        self.url
            .join(&location)
            .ok()
            .filter(|_| (300..400).contains(&response.status))
    }
}

fn is_localhost(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.ends_with(".localhost")
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    is_localhost(url)
        || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// As curl and browsers have it, whatever the hosts file says.
fn localhost(port: u16) -> Vec<SocketAddr> {
    vec![
        (Ipv4Addr::LOCALHOST, port).into(),
        (Ipv6Addr::LOCALHOST, port).into(),
    ]
}

/// Whether anything accepts connections at a URL's host and port.
pub fn accepts(url: &Url, limit: Duration) -> bool {
    let addresses = match url.port_or_known_default() {
        Some(port) if is_localhost(url) => localhost(port),
        _ => url.socket_addrs(|| None).unwrap_or_default(),
    };
    addresses
        .iter()
        .any(|address| TcpStream::connect_timeout(address, limit).is_ok())
}

fn describe(error: &reqwest::Error) -> Fault {
    let mut last: &dyn Error = error;
    // An I/O error's `source` skips the error that it wraps.
    while let Some(cause) = wrapped(last).or(last.source()) {
        last = cause;
    }
    if let Some(rustls::Error::InvalidCertificate(problem)) = last.downcast_ref() {
        return Fault::certificate(tls::describe(problem));
    }
    match last.downcast_ref().map(std::io::Error::kind) {
        Some(std::io::ErrorKind::ConnectionRefused) => Fault::refused(),
        _ if error.is_connect() => {
            Fault::new(format!("cannot connect: {last}")).kind(FaultKind::Unreachable)
        }
        _ => Fault::new(format!("the request failed: {last}")),
    }
}

fn wrapped<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    Some(error.downcast_ref::<std::io::Error>()?.get_ref()?)
}
