//! GitHub's REST and GraphQL APIs. The token goes to the API's own origin and nowhere else.

use std::cell::OnceCell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::{Error, Reference};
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
    user: OnceCell<Result<Value, Error>>,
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

/// Tries a whole read-then-write again, so that a retry never acts on what it read before the wait.
pub fn persist<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    for _ in 1..TRIES {
        let outcome = work();
        match outcome.as_ref().err().and_then(Error::wait) {
            Some(wait) if wait <= LONGEST_WAIT => std::thread::sleep(wait),
            _ => return outcome,
        }
    }
    work()
}

fn get(url: &str) -> Result<Message, Error> {
    Message::get(url, Duration::from_secs(30)).map_err(|fault| Error::BadAddress {
        cause: fault.message,
    })
}

fn number(response: &Response, header: &str) -> Option<u64> {
    response.header(header)?.trim().parse().ok()
}

/// The seconds until the rate limit ends, if the response says.
fn stated_wait(response: &Response) -> Option<u64> {
    if let Some(seconds) = number(response, "retry-after") {
        return Some(seconds);
    }
    if number(response, "x-ratelimit-remaining") != Some(0) {
        return None;
    }
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Some(number(response, "x-ratelimit-reset")?.saturating_sub(now.as_secs()) + 1)
}

fn text(json: &Value, key: &str) -> String {
    json[key].as_str().unwrap_or_default().to_owned()
}

impl Client {
    pub fn new(machine: &Machine) -> Self {
        let token = git::token(&machine.environment).inspect(|token| machine.secrets.add(token));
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
    ) -> Result<(Value, Response), Error> {
        let origin = get(&self.api)?.url.origin();
        let mut message = Message {
            method: method.into(),
            headers: git::api_headers(self.token.as_deref()),
            body: body.map(Value::to_string),
            ..get(url)?
        };
        for _ in 0..MAX_REDIRECTS {
            if message.url.origin() != origin {
                return Err(Error::OtherHost);
            }
            let response = message.send().map_err(|fault| Error::Unreachable {
                api: self.api.clone(),
                cause: fault.message,
            })?;
            // Unlike a browser's, a write that is redirected stays the same write.
            if matches!(response.status, 301 | 302 | 307 | 308)
                && let Some(location) = response.header("location")
                && let Ok(url) = message.url.join(&location)
            {
                message.url = url;
                continue;
            }
            let json = serde_json::from_str::<Value>(response.body.as_deref().unwrap_or_default());
            return match (response.status, json) {
                (200..=299, Ok(json)) => Ok((json, response)),
                (200..=299, Err(_)) => Err(Error::NotJson),
                (_, json) => {
                    Err(self.refusal(&response, text(&json.unwrap_or_default(), "message")))
                }
            };
        }
        Err(Error::RedirectLoop)
    }

    fn refusal(&self, response: &Response, said: String) -> Error {
        let status = response.status;
        let stated = stated_wait(response);
        let is_limited = status == 429
            || status == 403 && (stated.is_some() || said.to_lowercase().contains("rate limit"));
        match status {
            _ if is_limited => Error::RateLimited {
                seconds: stated.unwrap_or(LONGEST_WAIT.as_secs() + 1),
            },
            401 => Error::Unauthorized,
            404 if self.has_token() => Error::NotFound,
            404 => Error::NotFoundWithoutToken,
            410 => Error::Gone,
            _ => Error::Http { status, said },
        }
    }

    pub fn send(&self, method: &str, url: &str, body: &Value) -> Result<Value, Error> {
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

    pub fn issue(&self, url: &str) -> Result<Issue, Error> {
        let (json, response) = self.exchange("GET", url, None)?;
        if json["pull_request"].is_object() {
            return Err(Error::PullRequest);
        }
        Ok(Issue {
            reference: Reference::of_json(&json),
            url: response.url,
            title: text(&json, "title"),
            body: text(&json, "body"),
            created_at: text(&json, "created_at"),
            node_id: text(&json, "node_id"),
        })
    }

    /// Every page of a list.
    pub fn list(&self, url: &str) -> Result<Vec<Value>, Error> {
        let mut all = Vec::new();
        let mut url = format!("{url}?per_page=100");
        for _ in 0..MAX_PAGES {
            let (Value::Array(page), response) = self.exchange("GET", &url, None)? else {
                return Err(Error::NotAList);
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
        Err(Error::TooManyPages { limit: MAX_PAGES })
    }

    /// Whether the token's owner wrote a comment. A workflow's or an app's token may not ask who it
    /// is.
    pub fn wrote(&self, comment: &Value) -> Result<bool, Error> {
        if self.user.get().is_none() {
            let user = match self.exchange("GET", &format!("{}/user", self.api), None) {
                Err(error) if error.wait().is_some() => return Err(error),
                answer => answer.map(|(user, _)| user),
            };
            self.user.get_or_init(|| user);
        }
        Ok(match self.user.get() {
            Some(Ok(user)) => user["login"] == comment["user"]["login"],
            Some(Err(Error::Http { status: 403, .. })) => comment["user"]["type"] == "Bot",
            _ => true,
        })
    }

    pub fn graphql(&self, query: &str, variables: Value) -> Result<Value, Error> {
        let url = format!(
            "{}/graphql",
            self.api.strip_suffix("/v3").unwrap_or(&self.api)
        );
        let request = serde_json::json!({ "query": query, "variables": variables });
        let mut answer = persist(|| self.send("POST", &url, &request))?;
        match answer["errors"][0]["message"].as_str() {
            Some(said) => Err(Error::GraphQl { said: said.into() }),
            None => Ok(answer["data"].take()),
        }
    }
}
