//! The pantry over HTTP. People log in with `PANTRY_PASSWORD`, and programs send `PANTRY_TOKEN`.
//! It is an example, and not a model of how to keep passwords or make sessions.

use std::env;
use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor};

use pantry_store::{Store, is_name};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

type Reply = Response<Cursor<Vec<u8>>>;

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut store = Store::open()?;
    let server = Server::http(format!("127.0.0.1:{}", env::var("PORT")?))?;
    for mut request in server.incoming_requests() {
        let answer = answer(&mut store, &mut request)
            .unwrap_or_else(|error| refusal(503, &error.to_string()));
        let status = answer.status_code().0;
        println!("{} {} {status}", request.method(), request.url());
        request.respond(answer)?;
    }
    Ok(())
}

fn answer(store: &mut Store, request: &mut Request) -> io::Result<Reply> {
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let route = format!("{} {}", request.method(), request.url());
    let session = header(request, "Cookie").trim_start_matches("session=");
    let token = header(request, "Authorization").strip_prefix("Bearer ");
    let user = match store.user_of(session)? {
        None if is_setting("PANTRY_TOKEN", token) => Some("robot".to_owned()),
        user => user,
    };
    Ok(match (route.as_str(), user) {
        ("GET /health", _) => reply(200, json!({"status": "ok"})),
        ("POST /login", _) => log_in(store, &body)?,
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
        ("POST /stock", _) => add(store, &body)?,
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
    let cookie = line(&format!("Set-Cookie: session={session}; HttpOnly"));
    Ok(reply(200, json!({"user": user})).with_header(cookie))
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

fn header<'a>(request: &'a Request, name: &'static str) -> &'a str {
    let found = request.headers().iter().find(|own| own.field.equiv(name));
    found.map_or("", |header| header.value.as_str())
}

fn line(text: &str) -> Header {
    text.parse().expect("our own headers are well formed")
}

fn reply(status: u16, body: Value) -> Reply {
    Response::from_string(body.to_string())
        .with_status_code(status)
        .with_header(line("Content-Type: application/json"))
}

fn refusal(status: u16, why: &str) -> Reply {
    reply(status, json!({"error": why}))
}
