//! Whose comment a rerun updates.

use serde_json::json;

use super::BAD;
use super::api::Api;
use crate::support::server::json_reply;

const ISSUE: &str = "acme/shop/issues/1";
const OLD: &str = "<!-- mdaccept:verification -->\nold";

fn with_comments_by(logins: &[&str]) -> Api {
    let api = Api::new().issue("#1", BAD);
    for login in logins {
        api.data().add_comment(ISSUE, login, &json!(OLD));
    }
    api
}

/// The authors of the comments that hold a result.
fn written(api: &Api) -> Vec<String> {
    let mut logins = Vec::new();
    for comment in &api.data().comments {
        if comment["body"].as_str().unwrap().contains("**Overall**") {
            logins.push(comment["user"]["login"].as_str().unwrap().into());
        }
    }
    logins
}

#[test]
fn an_apps_token_updates_its_own_comment_and_no_other_bots() {
    for own in ["github-actions[bot]", "checker[bot]"] {
        let api = with_comments_by(&[
            "other[bot]",
            "checker",
            "github-actions[bot]",
            "checker[bot]",
        ]);
        api.data().app = Some(own);
        let project = api.project().env("GITHUB_ACTIONS", "true");
        project.run(&["issue", "1"]).says(&["Updated the comment"]);
        assert_eq!(written(&api), [own]);
    }
}

#[test]
fn without_graphql_only_a_workflow_knows_its_bot() {
    for (in_workflow, done) in [("true", "Updated"), ("", "Posted")] {
        let api = with_comments_by(&["other[bot]", "github-actions[bot]"]).hook(|request, _| {
            request
                .ends_with("graphql")
                .then(|| json_reply(404, &json!({})))
        });
        api.data().app = Some("github-actions[bot]");
        let project = api.project().env("GITHUB_ACTIONS", in_workflow);
        project.run(&["issue", "1"]).says(&[done]);
        assert_eq!(written(&api), ["github-actions[bot]"]);
    }
}

#[test]
fn a_token_that_cannot_learn_its_name_edits_nothing() {
    for (status, said, authors) in [
        (200, "Posted the comment", &["verifier"][..]),
        (404, "Posted the comment", &["verifier"]),
        (500, "the comment was not posted", &[]),
    ] {
        let api = with_comments_by(&["other"]).hook(move |request, _| {
            (request == "GET /user").then(|| json_reply(status, &json!({})))
        });
        api.project().run(&["issue", "1"]).says(&[said]);
        assert_eq!(written(&api), authors);
    }
}

#[test]
fn such_a_token_still_posts_only_once() {
    let api = with_comments_by(&[])
        .hook(|request, _| (request == "GET /user").then(|| json_reply(404, &json!({}))));
    api.data().loses_next_answer = true;
    api.project()
        .run(&["issue", "1"])
        .says(&["Posted the comment"]);
    assert_eq!(written(&api), ["verifier"]);
}

#[test]
fn our_own_quotation_of_the_marker_is_left_alone() {
    let api = with_comments_by(&[]);
    let quotation = json!(format!("> {OLD}\n\nWhy?"));
    api.data().add_comment(ISSUE, "verifier", &quotation);
    api.project()
        .run(&["issue", "1"])
        .says(&["Posted the comment"]);
    assert_eq!(api.data().comments[0]["body"], quotation);
}
