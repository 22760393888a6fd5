//! Requests to one host's API. Its token goes to the API's own origin and nowhere else.

use std::time::Duration;

use serde_json::Value;

use super::retry;
use crate::probe::Response;
use crate::probe::http::Message;

const MAX_PAGES: usize = 100;
const MAX_REDIRECTS: usize = 5;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{name} must name a host, not `{value}`")]
    BadHost { name: &'static str, value: String },
    #[error("{cause}")]
    BadAddress { cause: String },
    #[error("GitHub cannot be reached at {api}: {cause}")]
    Unreachable { api: String, cause: String },
    #[error("GitHub pointed to another host, which is not followed")]
    OtherHost,
    #[error("GitHub redirects in a circle")]
    RedirectLoop,
    /// `seconds` is absent if the response did not say how long the limit lasts.
    #[error("GitHub's rate limit is reached; try again in {}s", seconds.unwrap_or(retry::MINUTE))]
    RateLimited { seconds: Option<u64> },
    #[error("GitHub refused the token (HTTP 401)")]
    Unauthorized,
    #[error("not found (HTTP 404), or the token cannot see it")]
    NotFound,
    #[error("not found (HTTP 404); a private repository needs a token: {how}")]
    NotFoundWithoutToken { how: String },
    #[error("it was deleted, or the repository has no issues (HTTP 410)")]
    Gone,
    #[error("GitHub answered with HTTP {status}: {said}")]
    Http { status: u16, said: String },
    #[error("GitHub's answer is not JSON")]
    NotJson,
    #[error("GitHub's answer is not a list")]
    NotAList,
    #[error("the list is longer than the limit of {limit} pages")]
    TooManyPages { limit: usize },
}

pub struct Api {
    pub url: String,
    pub token: Option<String>,
    /// What gives this host a token, for a message.
    pub how_to_sign_in: String,
}

impl Api {
    /// One try of one request.
    pub fn exchange(
        &self,
        method: &str,
        url: &str,
        body: Option<&Value>,
    ) -> Result<(Value, Response), ApiError> {
        let origin = get(&self.url)?.url.origin();
        let mut message = get(url)?;
        message.method = method.into();
        message.headers = self.headers();
        message.body = body.map(|json| json.to_string().into_bytes());
        for _ in 0..MAX_REDIRECTS {
            if message.url.origin() != origin {
                return Err(ApiError::OtherHost);
            }
            let response = message.send().map_err(|fault| ApiError::Unreachable {
                api: self.url.clone(),
                cause: fault.message,
            })?;
            // Unlike a browser's, a write that is redirected stays the same write.
            if matches!(response.status, 301 | 302 | 307 | 308)
                && let Some(url) = message.redirect(&response)
            {
                message.url = url;
                continue;
            }
            return Ok((self.read(&response)?, response));
        }
        Err(ApiError::RedirectLoop)
    }

    fn headers(&self) -> Vec<(String, String)> {
        let mut headers = vec![
            ("Accept".into(), "application/vnd.github+json".into()),
            ("X-GitHub-Api-Version".into(), "2022-11-28".into()),
            ("Content-Type".into(), "application/json".into()),
        ];
        if let Some(token) = &self.token {
            headers.push(("Authorization".into(), format!("Bearer {token}")));
        }
        headers
    }

    fn read(&self, response: &Response) -> Result<Value, ApiError> {
        let json: Option<Value> =
            serde_json::from_str(response.body.as_deref().unwrap_or_default()).ok();
        let said = json.as_ref().unwrap_or(&Value::Null);
        if retry::is_rate_limited(response, said) {
            let seconds = retry::stated_wait(response, std::time::SystemTime::now());
            return Err(ApiError::RateLimited { seconds });
        }
        Err(match response.status {
            200..=299 => return json.ok_or(ApiError::NotJson),
            401 => ApiError::Unauthorized,
            404 if self.token.is_some() => ApiError::NotFound,
            404 => ApiError::NotFoundWithoutToken {
                how: self.how_to_sign_in.clone(),
            },
            410 => ApiError::Gone,
            status => ApiError::Http {
                status,
                said: said["message"].as_str().unwrap_or_default().into(),
            },
        })
    }

    /// Every page of a list.
    pub fn list(&self, url: &str) -> Result<Vec<Value>, ApiError> {
        let mut all = Vec::new();
        let joint = if url.contains('?') { '&' } else { '?' };
        let mut url = format!("{url}{joint}per_page=100");
        for _ in 0..MAX_PAGES {
            let (Value::Array(page), response) = self.exchange("GET", &url, None)? else {
                return Err(ApiError::NotAList);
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
        Err(ApiError::TooManyPages { limit: MAX_PAGES })
    }
}

fn get(url: &str) -> Result<Message, ApiError> {
    Message::get(url, Duration::from_secs(30)).map_err(|fault| ApiError::BadAddress {
        cause: fault.message,
    })
}
