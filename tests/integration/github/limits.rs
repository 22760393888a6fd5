//! Rate limits. Each here says that it is over at once; unit tests hold the waits.

use serde_json::{Value, json};

use super::api::Api;
use super::{GOOD, on_board};
use crate::support::server::reply;

/// Refuses the first `times` requests that start with `start`.
fn refusing(
    start: &'static str,
    times: usize,
    status: u16,
    wait: Option<&'static str>,
    body: Value,
) -> Api {
    let mut refused = 0;
    Api::new().issue("#1", GOOD).hook(move |request, _| {
        if !request.starts_with(start) || refused == times {
            return None;
        }
        refused += 1;
        let header = wait.map(|wait| ("Retry-After", wait));
        Some(reply(status, header.as_slice(), &body.to_string()))
    })
}

fn count(api: &Api, start: &str) -> usize {
    let log = api.server.log();
    log.iter().filter(|line| line.starts_with(start)).count()
}

#[test]
fn a_secondary_limit_is_tried_again_and_a_lack_of_permission_is_not() {
    let limit = json!({ "message": "Over a secondary rate limit" });
    for (times, wait, body, tries, code) in [
        (2, Some("0"), limit.clone(), 3, 0),
        (3, Some("0"), limit.clone(), 3, 1),
        (1, Some("3600"), limit, 1, 1),
        (1, None, json!({ "message": "Not accessible" }), 1, 1),
    ] {
        let api = refusing("PATCH", times, 403, wait, body);
        api.project().run(&["issue", "1"]).exits(code);
        assert_eq!(count(&api, "PATCH"), tries);
        assert_eq!(api.body(1).contains("[x]"), code == 0);
    }
}

#[test]
fn a_limit_in_a_graphql_answer_is_tried_again_and_other_errors_are_not() {
    for (kind, times, requests, moves, said) in [
        ("RATE_LIMITED", 1, 3, 1, "Moved #1"),
        ("RATE_LIMITED", 3, 3, 0, "rate limit is reached"),
        ("FORBIDDEN", 1, 1, 0, "FORBIDDEN"),
    ] {
        let body = json!({ "errors": [{ "type": kind }] });
        let api = refusing("POST /graphql", times, 200, Some("0"), body);
        on_board(api.project())
            .run(&["issue", "1", "--yes"])
            .exits(i32::from(moves == 0))
            .says(&[said]);
        assert_eq!(count(&api, "POST /graphql"), requests);
        assert_eq!(api.data().moves.len(), moves);
    }
}
