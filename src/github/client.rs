//! GitHub's REST and GraphQL APIs. The token goes to the API's own origin and nowhere else.

use std::cell::OnceCell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::Reference;
use crate::probe::http::Message;
use crate::probe::{Response, git};
use crate::run::Machine;

const TRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 100;
const MAX_REDIRECTS: usize = 5;

pub struct Client {
    api: String,
    token: Option<String>,
    user: OnceCell<Result<Value, u16>>,
}

#[derive(Clone, Default)]
pub struct Issue {
    /// Where it is now, if it has moved.
    pub reference: Option<Reference>,
    /// Its address in the API.
    pub url: String,
    pub title: String,
    pub body: String,
    pub created_at: String,
    pub node_id: String,
}

/// Why one try failed.
pub struct Trouble {
    pub message: String,
    /// 0 if no answer came.
    pub status: u16,
    /// How long to wait, if another try may succeed.
    wait: Option<Duration>,
}

impl From<String> for Trouble {
    fn from(message: String) -> Self {
        Self {
            message,
            status: 0,
            wait: None,
        }
    }
}

/// Tries a whole read-then-write again, so that a retry never acts on what it read before the wait.
pub fn persist<T>(mut work: impl FnMut() -> Result<T, Trouble>) -> Result<T, String> {
    for tried in 1.. {
        match work() {
            Err(Trouble {
                wait: Some(wait), ..
            }) if tried < TRIES && wait <= LONGEST_WAIT => std::thread::sleep(wait),
            outcome => return outcome.map_err(|trouble| trouble.message),
        }
    }
    unreachable!("the last try returns")
}

impl Client {
    pub fn new(machine: &Machine) -> Self {
        let token = machine.github_token();
        Self {
            api: git::api_url(&machine.environment),
            token,
            user: OnceCell::new(),
        }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    fn exchange(
        &self,
        method: &str,
        url: &str,
        body: Option<&Value>,
    ) -> Result<(Value, Response), Trouble> {
        let address =
            |url: &str| Message::get(url, Duration::from_secs(30)).map_err(|fault| fault.message);
        let (origin, headers) = (
            address(&self.api)?.url.origin(),
            git::api_headers(self.token.as_deref()),
        );
        let mut message = Message {
            method: method.into(),
            headers,
            body: body.map(Value::to_string),
            ..address(url)?
        };
        for _ in 0..MAX_REDIRECTS {
            if message.url.origin() != origin {
                return Err(
                    String::from("GitHub pointed to another host, which is not followed").into(),
                );
            }
            let response = message.send().map_err(|fault| Trouble {
                wait: Some(Duration::from_millis(500)),
                ..format!(
                    "GitHub cannot be reached at {}: {}",
                    self.api, fault.message
                )
                .into()
            })?;
            // Unlike a browser's, a write that is redirected stays the same write.
            let location = response
                .header("location")
                .filter(|_| matches!(response.status, 301 | 302 | 307 | 308));
            if let Some(url) = location.and_then(|location| message.url.join(&location).ok()) {
                message.url = url;
                continue;
            }
            let json = serde_json::from_str::<Value>(response.body.as_deref().unwrap_or_default());
            return match (response.status, json) {
                (200..=299, Ok(json)) => Ok((json, response)),
                (200..=299, Err(_)) => Err(String::from("GitHub's answer is not JSON").into()),
                (_, json) => Err(self.trouble(
                    &response,
                    json.unwrap_or_default()["message"]
                        .as_str()
                        .unwrap_or_default(),
                )),
            };
        }
        Err(String::from("GitHub redirects in a circle").into())
    }

    fn trouble(&self, response: &Response, said: &str) -> Trouble {
        let (status, number) = (response.status, |name: &str| {
            response.header(name)?.trim().parse::<u64>().ok()
        });
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let reset =
            number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
        let stated = number("retry-after").or(reset.map(|reset| reset.saturating_sub(now) + 1));
        let is_limited = status == 429
            || status == 403 && (stated.is_some() || said.to_lowercase().contains("rate limit"));
        let (message, wait) = match status {
            _ if is_limited => {
                let seconds = stated.unwrap_or(LONGEST_WAIT.as_secs() + 1);
                (
                    format!("GitHub's rate limit is reached; try again in {seconds}s"),
                    Some(Duration::from_secs(seconds)),
                )
            }
            401 => ("GitHub refused the token (HTTP 401)".into(), None),
            404 if !self.has_token() => (
                "not found (HTTP 404); a private repository needs a token".into(),
                None,
            ),
            404 => (
                "not found (HTTP 404), or the token cannot see it".into(),
                None,
            ),
            410 => (
                "it was deleted, or the repository has no issues (HTTP 410)".into(),
                None,
            ),
            _ => (
                format!("GitHub answered with HTTP {status}: {said}"),
                (status >= 500).then_some(Duration::from_millis(500)),
            ),
        };
        Trouble {
            message,
            status,
            wait,
        }
    }

    pub fn send(&self, method: &str, url: &str, body: &Value) -> Result<Value, Trouble> {
        self.exchange(method, url, Some(body)).map(|(json, _)| json)
    }

    pub fn url(&self, reference: &Reference) -> String {
        format!(
            "{}/repos/{}/issues/{}",
            self.api, reference.repository, reference.number
        )
    }

    /// The address of a comment on the issue at `url`.
    pub fn comment_url(issue: &Issue, id: &Value) -> String {
        format!(
            "{}/comments/{id}",
            issue.url.rsplit_once('/').unwrap_or_default().0
        )
    }

    pub fn issue(&self, url: &str) -> Result<Issue, Trouble> {
        let (json, response) = self.exchange("GET", url, None)?;
        if json["pull_request"].is_object() {
            return Err(String::from("it is a pull request, not an issue").into());
        }
        let text = |key: &str| json[key].as_str().unwrap_or_default().to_owned();
        let (title, body, created_at, node_id) = (
            text("title"),
            text("body"),
            text("created_at"),
            text("node_id"),
        );
        Ok(Issue {
            reference: Reference::of_json(&json),
            url: response.url,
            title,
            body,
            created_at,
            node_id,
        })
    }

    /// Every page of a list.
    pub fn list(&self, url: &str) -> Result<Vec<Value>, Trouble> {
        let (mut all, mut url) = (Vec::new(), format!("{url}?per_page=100"));
        for _ in 0..MAX_PAGES {
            let (Value::Array(page), response) = self.exchange("GET", &url, None)? else {
                return Err(String::from("GitHub's answer is not a list").into());
            };
            all.extend(page);
            let links = response.header("link").unwrap_or_default();
            let next = links
                .split('<')
                .filter_map(|link| link.split_once('>'))
                .find(|(_, rest)| rest.contains("rel=\"next\""));
            let Some((next, _)) = next else {
                return Ok(all);
            };
            url = next.to_owned();
        }
        Err(format!("the list is longer than the limit of {MAX_PAGES} pages").into())
    }

    /// Whether the token's owner wrote a comment. A workflow's or an app's token may not ask who it is.
    pub fn wrote(&self, comment: &Value) -> Result<bool, Trouble> {
        if self.user.get().is_none() {
            let user = match self.exchange("GET", &format!("{}/user", self.api), None) {
                Err(trouble) if trouble.wait.is_some() => return Err(trouble),
                answer => answer
                    .map(|(user, _)| user)
                    .map_err(|trouble| trouble.status),
            };
            self.user.get_or_init(|| user);
        }
        Ok(match self.user.get() {
            Some(Ok(user)) => user["login"] == comment["user"]["login"],
            Some(Err(403)) => comment["user"]["type"] == "Bot",
            _ => true,
        })
    }

    pub fn graphql(&self, query: &str, variables: Value) -> Result<Value, String> {
        let url = format!(
            "{}/graphql",
            self.api.strip_suffix("/v3").unwrap_or(&self.api)
        );
        let request = serde_json::json!({ "query": query, "variables": variables });
        let mut answer = persist(|| self.send("POST", &url, &request))?;
        match answer["errors"][0]["message"].as_str() {
            Some(error) => Err(format!(
                "{error} (a workflow's own GITHUB_TOKEN cannot reach Projects)"
            )),
            None => Ok(answer["data"].take()),
        }
    }
}
