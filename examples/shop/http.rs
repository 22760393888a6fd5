//! HTTP over one connection, for a handler that may block.

use std::error::Error;
use std::net::TcpStream;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Response};
use hyper_util::rt::TokioIo;

pub type Reply = Response<Full<Bytes>>;

pub struct Request {
    pub method: String,
    /// The path and the query.
    pub url: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: &str) -> Reply {
    let mut response = Response::builder().status(status);
    for (name, value) in headers {
        response = response.header(*name, *value);
    }
    let body = Full::from(body.to_owned());
    response
        .body(body)
        .expect("our own headers are well formed")
}

/// Answers until the client leaves. Give each connection a thread, so that an idle one holds up no
/// other.
pub fn serve(stream: TcpStream, answer: impl Fn(&Request) -> Reply) -> Result<(), Box<dyn Error>> {
    let answer = &answer;
    let service = service_fn(|request| async move { read(request).await.map(|own| answer(&own)) });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    stream.set_nonblocking(true)?;
    runtime.block_on(async {
        let stream = TokioIo::new(tokio::net::TcpStream::from_std(stream)?);
        let mut http = http1::Builder::new();
        http.title_case_headers(true);
        Ok(http.serve_connection(stream, service).await?)
    })
}

async fn read(request: hyper::Request<Incoming>) -> hyper::Result<Request> {
    let (head, body) = request.into_parts();
    Ok(Request {
        method: head.method.to_string(),
        url: head.uri.to_string(),
        headers: head.headers,
        body: body.collect().await?.to_bytes(),
    })
}
