//! A stateful stand-in for GitHub's API.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::server::{Reply, Request, Server, header, json_reply, reply};

pub const TOKEN: &str = "token-for-the-stand-in";

/// Sees a request's method and path before the API does, and may answer in its place.
type Hook = Box<dyn FnMut(&str, &mut Data) -> Option<Reply> + Send>;

#[derive(Default)]
pub struct Data {
    /// By `owner/name/issues/N`.
    pub issues: BTreeMap<String, Value>,
    /// Each has the `issue` that it is on.
    pub comments: Vec<Value>,
    pub moves: Vec<Value>,
    /// The token of each request.
    pub tokens: Vec<String>,
    /// The app whose token it is, if it is no user's.
    pub app: Option<&'static str>,
    /// The next comment is stored, and yet answered with an error.
    pub loses_next_answer: bool,
}

pub struct Api {
    pub server: Server,
    state: Arc<Mutex<Data>>,
    hook: Arc<Mutex<Hook>>,
}

impl Api {
    pub fn new() -> Self {
        let state = Arc::new(Mutex::new(Data::default()));
        let hook: Arc<Mutex<Hook>> = Arc::new(Mutex::new(Box::new(|_, _| None)));
        let data = Arc::clone(&state);
        let own_hook = Arc::clone(&hook);
        let server = Server::new(move |request| {
            let mut data = data.lock().unwrap();
            let token = header(request, "Authorization").replace("Bearer ", "");
            data.tokens.push(token);
            let line = format!("{} {}", request.method, request.url);
            own_hook.lock().unwrap()(&line, &mut data).unwrap_or_else(|| answer(request, &mut data))
        });
        Self {
            server,
            state,
            hook,
        }
    }

    pub fn data(&self) -> MutexGuard<'_, Data> {
        self.state.lock().unwrap()
    }

    pub fn issue(self, key: &str, body: impl Into<Value>) -> Self {
        let (repository, number) = key.split_once('#').unwrap();
        let repository = if repository.is_empty() {
            "acme/shop"
        } else {
            repository
        };
        let issue = json!({
            "number": number.parse::<u64>().unwrap(), "title": format!("Title of {key}"),
            "body": body.into(), "node_id": format!("I_{number}"),
            "created_at": "2020-01-01T00:00:00Z",
            "repository_url": format!("{}/repos/{repository}", self.server.url), "children": [],
        });
        self.data()
            .issues
            .insert(format!("{repository}/issues/{number}"), issue);
        self
    }

    pub fn hook(self, hook: impl FnMut(&str, &mut Data) -> Option<Reply> + Send + 'static) -> Self {
        *self.hook.lock().unwrap() = Box::new(hook);
        self
    }

    pub fn body(&self, number: u64) -> String {
        self.data().issues[&format!("acme/shop/issues/{number}")]["body"]
            .as_str()
            .unwrap()
            .into()
    }

    /// Our one comment on an issue.
    #[track_caller]
    pub fn comment(&self, number: u64) -> String {
        let data = self.data();
        let ours: Vec<&Value> = data
            .comments
            .iter()
            .filter(|comment| is_ours(comment, number))
            .collect();
        assert_eq!(ours.len(), 1);
        ours[0]["body"].as_str().unwrap().into()
    }

    pub fn writes(&self) -> Vec<String> {
        self.server
            .log()
            .into_iter()
            .filter(|request| !request.starts_with("GET"))
            .collect()
    }

    pub fn project(&self) -> Project {
        let project = Project::new().with("README.md", "Shop\n").commit("Start");
        project
            .tool(
                "git",
                &[
                    "remote",
                    "add",
                    "origin",
                    "git@example.invalid:acme/shop.git",
                ],
            )
            .exits(0);
        project
            .env("GITHUB_API_URL", &self.server.url)
            .env("GITHUB_TOKEN", TOKEN)
            .with_program("ssh", "exit 1")
            .with_program("gh", "exit 1")
    }
}

impl Data {
    pub fn add_comment(&mut self, issue: &str, login: &str, body: &Value) -> Value {
        let kind = if login.ends_with("[bot]") {
            "Bot"
        } else {
            "User"
        };
        self.comments.push(json!({
            "id": self.comments.len(),
            "issue": issue,
            "user": { "login": login, "type": kind },
            "body": body,
        }));
        self.comments.last().unwrap().clone()
    }
}

/// Two to a page.
fn page(request: &Request, all: &[Value]) -> Reply {
    let (path, query) = request.url.split_once('?').unwrap();
    let from: usize = query
        .strip_prefix("from=")
        .map_or(0, |from| from.parse().unwrap());
    let next = format!(
        "<http://{}{path}?from={}>; rel=\"next\"",
        header(request, "Host"),
        from + 2
    );
    let links = [("Link", next.as_str())];
    reply(
        200,
        &links[..usize::from(from + 2 < all.len())],
        &json!(all.iter().skip(from).take(2).collect::<Vec<_>>()).to_string(),
    )
}

fn is_ours(comment: &Value, number: u64) -> bool {
    comment["issue"] == format!("acme/shop/issues/{number}")
        && comment["user"]["login"] == "verifier"
}

fn answer(request: &Request, data: &mut Data) -> Reply {
    let sent: Value = serde_json::from_slice(&request.body).unwrap_or_default();
    let method = request.method.as_str();
    let path = request
        .url
        .split('?')
        .next()
        .unwrap()
        .trim_start_matches("/api/v3")
        .trim_start_matches("/repos/");
    let (parent, last) = path.rsplit_once('/').unwrap();
    if method != "GET" && header(request, "Authorization") != format!("Bearer {TOKEN}") {
        return json_reply(401, &json!({ "message": "Bad credentials" }));
    }
    if sent["body"]
        .as_str()
        .is_some_and(|body| body.chars().count() > 65_536)
    {
        return json_reply(422, &json!({ "message": "Body is too long" }));
    }
    match (method, last) {
        ("GET", "user") if data.app.is_some() => {
            json_reply(403, &json!({ "message": "Not accessible by integration" }))
        }
        ("POST", "graphql") if sent["query"].as_str().unwrap().contains("viewer") => {
            json_reply(200, &json!({ "data": { "viewer": { "login": data.app } } }))
        }
        ("GET", "user") => json_reply(200, &json!({ "login": "verifier" })),
        ("POST", "graphql") if sent["query"].as_str().unwrap().starts_with("mutation") => {
            data.moves.push(sent["variables"].clone());
            json_reply(200, &json!({ "data": {} }))
        }
        ("POST", "graphql") => {
            let items = json!([
                { "id": "item-elsewhere", "project": { "id": "other" } },
                { "id": "item", "project": { "id": "board" } },
            ]);
            json_reply(
                200,
                &json!({ "data": { "node": { "projectItems": { "nodes": items } } } }),
            )
        }
        ("GET", "comments") => page(
            request,
            &data
                .comments
                .iter()
                .filter(|comment| comment["issue"] == parent)
                .cloned()
                .collect::<Vec<_>>(),
        ),
        ("POST", "comments") => {
            let login = data.app.unwrap_or("verifier");
            let is_lost = std::mem::take(&mut data.loses_next_answer);
            let status = if is_lost { 502 } else { 201 };
            json_reply(status, &data.add_comment(parent, login, &sent["body"]))
        }
        ("GET", "sub_issues") => {
            let children = data.issues[parent]["children"].as_array().unwrap().iter();
            page(
                request,
                &children
                    .map(|key| data.issues[key.as_str().unwrap()].clone())
                    .collect::<Vec<_>>(),
            )
        }
        _ => issue_or_comment(data, method, path, &sent),
    }
}

/// Reads or edits the one issue or comment at `path`.
fn issue_or_comment(data: &mut Data, method: &str, path: &str, sent: &Value) -> Reply {
    let (parent, last) = path.rsplit_once('/').unwrap();
    let found = if parent.ends_with("comments") {
        data.comments.get_mut(last.parse::<usize>().unwrap())
    } else {
        data.issues.get_mut(path)
    };
    let Some(found) = found else {
        return json_reply(404, &json!({ "message": "Not Found" }));
    };
    if method == "PATCH" {
        found["body"] = sent["body"].clone();
    }
    json_reply(200, found)
}
