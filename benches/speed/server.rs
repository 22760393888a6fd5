//! A server that costs next to nothing, so that the clients are what is measured.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

/// Returns its URL.
pub fn start() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || serve(&stream));
        }
    });
    url
}

fn serve(mut stream: &TcpStream) -> Option<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    loop {
        let request = lines.next()?;
        lines.find(String::is_empty)?;
        let (folder, id) = request.split(' ').nth(1)?.rsplit_once('/')?;
        let (kind, body) = match folder {
            "/items" => (
                "application/json",
                format!(r#"{{"id":{id},"name":"item-{id}","tags":["a","b"]}}"#),
            ),
            _ => (
                "text/html",
                format!(
                    "<body><script>document.body.innerHTML = '<h1>Page ' + {id} + '</h1>'</script>"
                ),
            ),
        };
        let response = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(response.as_bytes()).ok()?;
    }
}
