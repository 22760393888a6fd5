//! Connections that a server closes.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::support::{Project, uat_test};

/// A server that offers to keep each connection, and closes it after one request. It leaves `/drop`
/// unanswered.
fn closing_server() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let log = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&log);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let request = head[0].trim_end_matches(" HTTP/1.1").to_owned();
            seen.lock().unwrap().push(request.clone());
            if !request.ends_with("/drop") {
                stream
                    .write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
                    .unwrap();
            }
        }
    });
    (url, log)
}

#[test]
fn a_closed_connection_loses_no_request_and_repeats_none() {
    let (url, log) = closing_server();
    let tests = [
        uat_test("UAT-1", "curl $BASE_URL/a", "HTTP 200"),
        uat_test("UAT-2", "sleep 0.3; test -d uat", "Exit 0"),
        uat_test("UAT-3", "curl $BASE_URL/b", "HTTP 200"),
        uat_test("UAT-4", "curl -X POST $BASE_URL/c", "HTTP 200"),
        uat_test("UAT-5", "curl -X POST $BASE_URL/d", "HTTP 200"),
        uat_test("UAT-6", "curl -X POST $BASE_URL/drop", "HTTP 200"),
    ];
    let project = Project::new()
        .env("MDACCEPT_BASE_URL", &url)
        .with("uat/a.md", tests.concat());
    project.json(&[]).verdicts("pass pass pass pass pass fail");
    assert_eq!(
        *log.lock().unwrap(),
        ["GET /a", "GET /b", "POST /c", "POST /d", "POST /drop"]
    );
}
