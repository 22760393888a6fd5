//! Servers on loopback.

#[path = "../../../examples/shop/http.rs"]
mod http;
#[path = "../../../examples/shop/shop.rs"]
mod shop;

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub use http::{Reply, Request, reply};
pub use shop::json_reply;

/// A project's own server, which notes each start in `server.pids`.
pub const DEV_SERVER: &str = "devServer:\n  url: http://127.0.0.1:$PORT\n  command: >-\n    \
    echo $$ >> server.pids; exec python3 -m http.server --bind 127.0.0.1 $PORT\n";

pub struct Server {
    pub url: String,
    address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
    log: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let log = Arc::new(Mutex::new(Vec::new()));
        let (seen, answer) = (Arc::clone(&log), Arc::new(answer));
        let is_stopped = Arc::new(AtomicBool::new(false));
        let stop = Arc::clone(&is_stopped);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if stop.load(Ordering::SeqCst) {
                    break;
                }
                let (seen, answer) = (Arc::clone(&seen), Arc::clone(&answer));
                std::thread::spawn(move || {
                    let _ = http::serve(stream, |request| {
                        let line = format!("{} {}", request.method, request.url);
                        seen.lock().unwrap().push(line);
                        answer(request)
                    });
                });
            }
        });
        Self {
            url: format!("http://{address}"),
            address,
            is_stopped,
            log,
        }
    }

    pub fn shop() -> Self {
        Self::shop_with(|_| None)
    }

    pub fn shop_with(more: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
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
        self.is_stopped.store(true, Ordering::SeqCst);
        // This wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}

pub fn header(request: &Request, name: &'static str) -> String {
    let value = request.headers.get(name).map(|value| value.as_bytes());
    String::from_utf8_lossy(value.unwrap_or_default()).into_owned()
}

/// An address that refuses connections: its port is the near end of a connection that we hold.
pub fn closed_url() -> String {
    static HELD: std::sync::LazyLock<(TcpListener, TcpStream)> = std::sync::LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        (listener, stream)
    });
    format!("http://{}", HELD.1.local_addr().unwrap())
}
