//! Rate limits and passing faults: how to know them, and how long to wait.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::ApiError;
use crate::console;
use crate::probe::Response;

/// What GitHub asks for when a limit comes with no time.
pub(super) const MINUTE: u64 = 60;
const TRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(2 * MINUTE);

/// Tries a whole read-then-write again, so that a retry never acts on what it read before the wait.
pub fn persist<T>(mut work: impl FnMut() -> Result<T, ApiError>) -> Result<T, ApiError> {
    let mut tries = 0;
    loop {
        let error = match work() {
            Ok(done) => return Ok(done),
            Err(error) => error,
        };
        tries += 1;
        let Some(wait) = wait(&error, tries) else {
            return Err(error);
        };
        if wait > Duration::from_secs(5) {
            let seconds = wait.as_secs();
            console::eprintln!("note: GitHub's rate limit is reached; waiting {seconds}s");
        }
        std::thread::sleep(wait);
    }
}

/// How long to wait after `tries` have failed, if there is to be another.
pub fn wait(error: &ApiError, tries: u32) -> Option<Duration> {
    let wait = match error {
        _ if tries >= TRIES => return None,
        ApiError::RateLimited { seconds } => {
            Duration::from_secs(seconds.unwrap_or(MINUTE << (tries - 1)))
        }
        ApiError::Unreachable { .. } | ApiError::Http { status: 500.., .. } => {
            Duration::from_millis(500)
        }
        _ => return None,
    };
    Some(wait).filter(|wait| *wait <= LONGEST_WAIT)
}

pub(super) fn is_rate_limited(response: &Response, json: &Value) -> bool {
    // GraphQL reports a limit among its errors, even with HTTP 200.
    let mut errors = json["errors"].as_array().into_iter().flatten();
    match response.status {
        200 => errors.any(names_a_limit),
        403 => {
            response.header("retry-after").is_some()
                || is_used_up(response)
                || names_a_limit(json)
                || errors.any(names_a_limit)
        }
        status => status == 429,
    }
}

/// Only its message tells a secondary limit from a lack of permission.
fn names_a_limit(error: &Value) -> bool {
    let said = error["message"].as_str().unwrap_or_default().to_lowercase();
    error["type"] == "RATE_LIMITED" || said.contains("rate limit") || said.contains("abuse detect")
}

fn number(response: &Response, header: &str) -> Option<u64> {
    response.header(header)?.trim().parse().ok()
}

fn is_used_up(response: &Response) -> bool {
    number(response, "x-ratelimit-remaining") == Some(0)
}

/// The seconds until the limit ends, if the response says.
pub(super) fn stated_wait(response: &Response, now: SystemTime) -> Option<u64> {
    if let Some(seconds) = number(response, "retry-after") {
        return Some(seconds);
    }
    // Every response has a reset time, which is the hourly limit's.
    if !is_used_up(response) {
        return None;
    }
    let now = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let left = number(response, "x-ratelimit-reset")?.saturating_sub(now);
    Some(left.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn response(status: u16, headers: &[(&str, &str)]) -> Response {
        let mut response = Response {
            status,
            ..Response::default()
        };
        for &(name, value) in headers {
            response.headers.push((name.into(), value.into()));
        }
        response
    }

    fn waits(error: &ApiError) -> [Option<u64>; 3] {
        [1, 2, 3].map(|tries| wait(error, tries).map(|wait| wait.as_secs()))
    }

    #[test]
    fn a_limit_with_no_time_gets_a_minute_and_then_two() {
        let limit = |seconds| ApiError::RateLimited { seconds };
        assert_eq!(waits(&limit(None)), [Some(60), Some(120), None]);
        assert_eq!(waits(&limit(Some(7))), [Some(7), Some(7), None]);
        assert_eq!(waits(&limit(Some(121))), [None; 3]);
        assert_eq!(waits(&ApiError::Unauthorized), [None; 3]);
    }

    #[test]
    fn a_limit_is_told_from_other_refusals() {
        for (status, json, wanted) in [
            (403, json!({ "message": "A secondary rate limit" }), true),
            (403, json!({ "message": "Abuse detection" }), true),
            (429, json!(null), true),
            (200, json!({ "errors": [{ "type": "RATE_LIMITED" }] }), true),
            (
                200,
                json!({ "errors": [{ "message": "Rate limit" }] }),
                true,
            ),
            (403, json!({ "message": "Not accessible" }), false),
            (200, json!({ "errors": [{ "type": "FORBIDDEN" }] }), false),
            (200, json!({ "message": "Add a rate limit" }), false),
        ] {
            let response = response(status, &[]);
            assert_eq!(is_rate_limited(&response, &json), wanted, "{json}");
        }
        let last_allowed = response(200, &[("x-ratelimit-remaining", "0")]);
        assert!(!is_rate_limited(&last_allowed, &json!({ "data": {} })));
    }

    #[test]
    fn the_reset_time_counts_only_when_nothing_remains() {
        let now = UNIX_EPOCH + Duration::from_secs(1_000);
        let reset = ("x-ratelimit-reset", "1030");
        let used_up = ("x-ratelimit-remaining", "0");
        for (headers, wanted) in [
            (&[reset, used_up][..], Some(31)),
            (&[reset, used_up, ("retry-after", "5")], Some(5)),
            (&[reset, ("x-ratelimit-remaining", "9")], None),
        ] {
            assert_eq!(stated_wait(&response(403, headers), now), wanted);
        }
    }
}
