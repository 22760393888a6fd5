//! The pantry over HTTP. People log in with `PANTRY_PASSWORD`, and programs send `PANTRY_TOKEN`.
//! It is an example, and not a model of how to keep passwords or make sessions.

use std::env;
use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::http::{request, response};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use pantry_store::{Store, is_name};
use serde_json::{Value, json};
use tokio::net::TcpListener;

type Reply = hyper::Response<Full<Bytes>>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_io().build()?.block_on(listen())
}

async fn listen() -> Result<(), Box<dyn Error>> {
    let store = Arc::new(Mutex::new(Store::open()?));
    let listener = TcpListener::bind(format!("127.0.0.1:{}", env::var("PORT")?)).await?;
    loop {
        let (stream, _) = listener.accept().await?;
        let store = Arc::clone(&store);
        let service = service_fn(move |request| handle(Arc::clone(&store), request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn handle(
    store: Arc<Mutex<Store>>,
    request: hyper::Request<Incoming>,
) -> hyper::Result<Reply> {
    let (head, body) = request.into_parts();
    let body = serde_json::from_slice(&body.collect().await?.to_bytes()).unwrap_or_default();
    let mut store = store.lock().unwrap_or_else(PoisonError::into_inner);
    let answer =
        answer(&mut store, &head, &body).unwrap_or_else(|error| refusal(503, &error.to_string()));
    println!("{} {} {}", head.method, head.uri, answer.status().as_u16());
    Ok(answer)
}

fn answer(store: &mut Store, request: &request::Parts, body: &Value) -> io::Result<Reply> {
    let route = format!("{} {}", request.method, request.uri);
    let session = header(request, "Cookie").trim_start_matches("session=");
    let token = header(request, "Authorization").strip_prefix("Bearer ");
    let user = match store.user_of(session)? {
        None if is_setting("PANTRY_TOKEN", token) => Some("robot".to_owned()),
        user => user,
    };
    Ok(match (route.as_str(), user) {
        ("GET /health", _) => reply(200, json!({"status": "ok"})),
        ("POST /login", _) => log_in(store, body)?,
        (_, None) => refusal(401, "log in first"),
        ("GET /me", Some(user)) => reply(200, json!({"user": user})),
        ("POST /logout", _) => {
            store.close_session(session)?;
            reply(200, json!({}))
        }
        ("GET /stock", _) => {
            let stock = store.stock()?.into_iter();
            let items = stock.map(|(name, count)| json!({"name": name, "count": count}));
            reply(200, json!({"items": items.collect::<Vec<_>>()}))
        }
        ("POST /stock", _) => add(store, body)?,
        _ => refusal(404, "no such route"),
    })
}

fn log_in(store: &mut Store, body: &Value) -> io::Result<Reply> {
    if !is_setting("PANTRY_PASSWORD", body["password"].as_str()) {
        return Ok(refusal(401, "wrong password"));
    }
    let user = body["user"].as_str().unwrap_or("guest");
    let session = format!("{:016x}", RandomState::new().hash_one(user));
    store.open_session(&session, user)?;
    let cookie = format!("session={session}; HttpOnly");
    let head = response::Builder::new().header("Set-Cookie", cookie);
    Ok(with_body(head, json!({"user": user})))
}

fn add(store: &mut Store, body: &Value) -> io::Result<Reply> {
    let name = body["name"].as_str().filter(|name| is_name(name));
    let count = body["count"].as_u64().and_then(|own| own.try_into().ok());
    let Some((name, count)) = name.zip(count) else {
        return Ok(refusal(422, "give a name and a count"));
    };
    let count = store.add(name, count)?;
    Ok(reply(201, json!({"name": name, "count": count})))
}

fn is_setting(name: &str, given: Option<&str>) -> bool {
    env::var(name).is_ok_and(|value| Some(value.as_str()) == given)
}

fn header<'a>(request: &'a request::Parts, name: &'static str) -> &'a str {
    let value = request.headers.get(name);
    value.and_then(|own| own.to_str().ok()).unwrap_or_default()
}

fn reply(status: u16, body: Value) -> Reply {
    with_body(response::Builder::new().status(status), body)
}

fn with_body(head: response::Builder, body: Value) -> Reply {
    head.header("Content-Type", "application/json")
        .body(Full::from(body.to_string()))
        .expect("our own headers are well formed")
}

fn refusal(status: u16, why: &str) -> Reply {
    reply(status, json!({"error": why}))
}
