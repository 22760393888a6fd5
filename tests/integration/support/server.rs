//! Servers on loopback.

#[path = "../../../examples/shop/shop.rs"]
mod shop;

use std::sync::{Arc, Mutex};

pub use shop::{Reply, json_reply, reply};
use tiny_http::Request;

/// A project's own server, which notes each start in `server.pids`.
pub const DEV_SERVER: &str = "devServer:\n  url: http://127.0.0.1:$PORT\n  command: >-\n    \
    echo $$ >> server.pids; exec python3 -m http.server --bind 127.0.0.1 $PORT\n";

pub struct Server {
    pub url: String,
    inner: Arc<tiny_http::Server>,
    log: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn new(answer: impl Fn(&mut Request) -> Reply + Send + Sync + 'static) -> Self {
        let inner = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Arc::clone(&inner);
        let answer = Arc::new(answer);
        let log = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&log);
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                seen.lock()
                    .unwrap()
                    .push(format!("{} {}", request.method(), request.url()));
                let answer = Arc::clone(&answer);
                std::thread::spawn(move || {
                    let response = answer(&mut request);
                    let _ = request.respond(response);
                });
            }
        });
        Self {
            url: format!("http://{}", inner.server_addr()),
            inner,
            log,
        }
    }

    pub fn shop() -> Self {
        Self::shop_with(|_| None)
    }

    pub fn shop_with(more: impl Fn(&mut Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let shop = shop::Shop::default();
        Self::new(move |request| more(request).unwrap_or_else(|| shop.answer(request)))
    }

    /// Each request's method and path.
    pub fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }

    pub fn project(&self) -> super::Project {
        super::Project::new().env("MDACCEPT_BASE_URL", &self.url)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.inner.unblock();
    }
}

pub fn header(request: &Request, name: &'static str) -> String {
    request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name))
        .map(|header| header.value.to_string())
        .unwrap_or_default()
}

/// An address that refuses connections: its port is the near end of a connection that we hold.
pub fn closed_url() -> String {
    use std::net::{TcpListener, TcpStream};
    static HELD: std::sync::LazyLock<(TcpListener, TcpStream)> = std::sync::LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        (listener, stream)
    });
    format!("http://{}", HELD.1.local_addr().unwrap())
}
