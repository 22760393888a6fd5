//! A server that sends and keeps bytes as they are, where a real one would tidy them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct RawServer {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl RawServer {
    /// `answer` is given a path. A response that has no length and is not chunked never ends.
    pub fn new(answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((answer, Arc::clone(&requests)));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || {
                    while let Some(request) = read_request(&stream) {
                        let response = shared.0(request.split(' ').nth(1).unwrap());
                        shared.1.lock().unwrap().push(request);
                        let _ = stream.write_all(&response);
                    }
                });
            }
        });
        Self { url, requests }
    }

    /// Those since the last call, each with its headers sorted.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    pub fn project(&self) -> super::Project {
        super::Project::new().env("MDACCEPT_BASE_URL", &self.url)
    }
}

fn read_request(stream: &TcpStream) -> Option<String> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let mut head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    head.get_mut(1..)?.sort();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("Content-Length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(format!(
        "{}\n\n{}",
        head.join("\n"),
        String::from_utf8_lossy(&body)
    ))
}

/// `head` is the status and any header lines.
pub fn sized(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!("HTTP/1.1 {head}\nContent-Length: {}\n\n", body.len());
    [head.replace('\n', "\r\n").as_bytes(), body].concat()
}

pub fn chunked(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!(
        "HTTP/1.1 {head}\nTransfer-Encoding: chunked\n\n{:x}\n",
        body.len()
    );
    [
        head.replace('\n', "\r\n").as_bytes(),
        body,
        b"\r\n0\r\n\r\n",
    ]
    .concat()
}
