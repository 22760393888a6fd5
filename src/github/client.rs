//! Issues, comments and GraphQL on one host, with writes spaced out.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Error, Reference};
use crate::probe::github::retry::{self, persist};
use crate::probe::github::{Api, ApiError, Host, Repo};
use crate::run::Machine;

/// GitHub asks for this between writes, to stay under its secondary rate limits.
const WRITE_GAP: Duration = Duration::from_secs(1);
const WORKFLOW_BOT: &str = "github-actions";

pub struct Client {
    pub api: Api,
    pub host: Host,
    is_in_workflow: bool,
    author: OnceCell<Author>,
    last_write: Cell<Option<Instant>>,
}

#[derive(Clone, Default)]
pub struct Issue {
    /// Where it is now. It may have moved since it was named.
    pub reference: Option<Reference>,
    /// Its address in the API.
    pub url: String,
    /// The host of its page. A remote may know that host by another name.
    pub web_host: Option<Host>,
    pub title: String,
    pub body: String,
    pub created_at: String,
    pub node_id: String,
}

impl Issue {
    /// The address of one of its comments.
    pub fn comment_url(&self, id: &Value) -> String {
        let (issues, _) = self.url.rsplit_once('/').unwrap_or_default();
        format!("{issues}/comments/{id}")
    }
}

/// Whose comments the token writes.
enum Author {
    User(String),
    /// Its login, without `[bot]`.
    App(String),
    Unknown,
}

fn text(json: &Value, key: &str) -> String {
    json[key].as_str().unwrap_or_default().to_owned()
}

fn pause_before_write(since_last: Option<Duration>) -> Duration {
    since_last.map_or(Duration::ZERO, |since| WRITE_GAP.saturating_sub(since))
}

/// Whether a later try could get an answer.
fn is_temporary(error: &ApiError) -> bool {
    matches!(error, ApiError::RateLimited { .. }) || retry::wait(error, 1).is_some()
}

impl Client {
    pub fn new(machine: &Machine, host: Host, api: Api) -> Self {
        if let Some(token) = &api.token {
            machine.secrets.add(token);
        }
        let actions = machine.environment.variable("GITHUB_ACTIONS");
        Self {
            api,
            host,
            is_in_workflow: actions.as_deref() == Some("true"),
            author: OnceCell::new(),
            last_write: Cell::new(None),
        }
    }

    /// Waits until a write is due.
    pub fn pace(&self) {
        let since_last = self.last_write.get().map(|last| last.elapsed());
        std::thread::sleep(pause_before_write(since_last));
    }

    pub fn write(&self, method: &str, url: &str, body: &Value) -> Result<Value, ApiError> {
        self.pace();
        let answer = self.api.exchange(method, url, Some(body));
        self.last_write.set(Some(Instant::now()));
        Ok(answer?.0)
    }

    pub fn issue(&self, reference: &Reference) -> Result<Issue, Error> {
        let Repo { host, name } = &reference.repository;
        if *host != self.host {
            return Err(Error::OnAnotherHost { host: host.clone() });
        }
        let url = format!("{}/repos/{name}/issues/{}", self.api.url, reference.number);
        let (json, response) = persist(|| self.api.exchange("GET", &url, None))?;
        if json["pull_request"].is_object() {
            let is_merged = json["pull_request"]["merged_at"].is_string();
            return Err(Error::PullRequest { is_merged });
        }
        Ok(Issue {
            reference: Reference::of_json(&json, &reference.repository),
            url: response.url,
            web_host: json["html_url"].as_str().and_then(Host::read),
            title: text(&json, "title"),
            body: text(&json, "body"),
            created_at: text(&json, "created_at"),
            node_id: text(&json, "node_id"),
        })
    }

    /// The issue's text as it is now.
    pub fn body(&self, issue: &Issue) -> Result<String, ApiError> {
        let (json, _) = self.api.exchange("GET", &issue.url, None)?;
        Ok(text(&json, "body"))
    }

    /// Whether the token's owner is known to have written a comment.
    pub fn wrote(&self, comment: &Value) -> Result<bool, ApiError> {
        let author = match self.author.get() {
            Some(author) => author,
            None => {
                let author = self.ask_author()?;
                self.author.get_or_init(|| author)
            }
        };
        let login = text(&comment["user"], "login");
        Ok(match author {
            Author::User(own) => login == *own,
            Author::App(own) => login.strip_suffix("[bot]") == Some(own),
            Author::Unknown => false,
        })
    }

    fn ask_author(&self) -> Result<Author, ApiError> {
        let url = format!("{}/user", self.api.url);
        match self.api.exchange("GET", &url, None) {
            Ok((user, _)) if user["login"].is_string() => Ok(Author::User(text(&user, "login"))),
            Err(error) if is_temporary(&error) => Err(error),
            Err(ApiError::Http { status: 403, .. }) => self.ask_app(),
            _ => Ok(Author::Unknown),
        }
    }

    /// REST does not tell a workflow's or an app's token who it is. GraphQL does.
    fn ask_app(&self) -> Result<Author, ApiError> {
        let request = json!({ "query": "query { viewer { login } }" });
        let url = self.graphql_url();
        let answer = match self.api.exchange("POST", &url, Some(&request)) {
            Ok((answer, _)) => answer,
            Err(error) if is_temporary(&error) => return Err(error),
            Err(_) => Value::Null,
        };
        Ok(match answer["data"]["viewer"]["login"].as_str() {
            Some(login) => Author::App(login.trim_end_matches("[bot]").into()),
            None if self.is_in_workflow => Author::App(WORKFLOW_BOT.into()),
            None => Author::Unknown,
        })
    }

    fn graphql_url(&self) -> String {
        let api = &self.api.url;
        format!("{}/graphql", api.strip_suffix("/v3").unwrap_or(api))
    }

    pub fn query(&self, query: &str, variables: Value) -> Result<Value, Error> {
        let request = json!({ "query": query, "variables": variables });
        let url = self.graphql_url();
        data(persist(|| self.api.exchange("POST", &url, Some(&request)))?.0)
    }

    pub fn mutate(&self, mutation: &str, variables: Value) -> Result<Value, Error> {
        let request = json!({ "query": mutation, "variables": variables });
        let url = self.graphql_url();
        data(persist(|| self.write("POST", &url, &request))?)
    }
}

fn data(mut answer: Value) -> Result<Value, Error> {
    if let Some(error) = answer["errors"].get(0) {
        let said = error["message"].as_str();
        return Err(Error::GraphQl {
            said: said.map_or_else(|| error.to_string(), str::to_owned),
        });
    }
    Ok(answer.get_mut("data").map(Value::take).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::{Duration, pause_before_write};

    #[test]
    fn writes_are_a_second_apart() {
        for (since_last, pause) in [
            (None, 0),
            (Some(0), 1_000),
            (Some(300), 700),
            (Some(5_000), 0),
        ] {
            let since_last = since_last.map(Duration::from_millis);
            assert_eq!(pause_before_write(since_last).as_millis(), pause);
        }
    }
}
