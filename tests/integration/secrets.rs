//! What was seen is redacted in every form, and nothing else is.

use serde_json::json;

use crate::support::server::{Server, json_reply, reply};
use crate::support::{Project, criteria, lacks, uat_test};

#[test]
fn a_secret_is_hidden_however_it_is_quoted() {
    let items = [
        "GET /x?p=$DB_PASSWORD returns 201",
        "`printf %q \"$DB_PASSWORD\"` prints `ok`",
        "`jq -an env.DB_PASSWORD` prints `ok`",
        "`jq -rn 'env.DB_PASSWORD | @uri, @html, @sh'` prints `ok`",
        "`echo $SIGNING_KEYS $API_KEY2 $KEYSTORE_PW` prints `ok`",
    ];
    let server = Server::shop();
    let project = server
        .project()
        .with("uat/a.md", criteria(&items))
        .env("DB_PASSWORD", "Zq9x'é \"<pLm2")
        .env("SIGNING_KEYS", "Zq9xa")
        .env("API_KEY2", "Zq9xb")
        .env("KEYSTORE_PW", "Zq9xc");
    let ran = project
        .run(&["run", "--junit", "r.xml", "--html", "r.html"])
        .exits(1);
    for text in [ran.all(), project.read("r.xml"), project.read("r.html")] {
        lacks(&text, &["Zq9x", "pLm2"]);
    }
}

#[test]
fn secret_fields_of_a_shown_body_are_hidden() {
    let body =
        json!({"user": {"accessToken": "t0k-9f8e7d6c", "password": "short"}, "key": "status"});
    let server = Server::new(move |_| json_reply(200, &body));
    let tests = [
        uat_test("UAT-1", "curl -s $BASE_URL/", "HTTP 404"),
        uat_test(
            "UAT-2",
            "curl -s $BASE_URL/",
            "`user.password` is `\"other\"`",
        ),
        uat_test(
            "UAT-3",
            "curl -s $BASE_URL/ | jq -r .user.accessToken",
            "Prints `other`",
        ),
        uat_test(
            "UAT-4",
            "curl -s $BASE_URL/",
            "The body is `{\"key\": \"other\"}`",
        ),
    ];
    server
        .project()
        .with("uat/a.md", tests.concat())
        .json(&[])
        .verdicts("fail fail fail fail")
        .never_says(&["9f8e7d6c", "short"])
        .says(&[r#"\"key\":\"status\""#]);
}

#[test]
fn a_secret_header_is_hidden_without_its_name() {
    let server = Server::new(|_| reply(200, &[("X-Api-Key", "issued")], ""));
    let item = criteria(&["GET / returns 200 and the `X-Api-Key` header is `x`"]);
    server
        .project()
        .with("uat/a.md", item)
        .json(&[])
        .verdicts("fail")
        .never_says(&["issued"]);
}

#[test]
fn a_weak_password_garbles_none_of_our_words() {
    let items = [
        "`echo using $DB_PASSWORD` prints `ok`",
        "`no-such-tool` exits 0",
    ];
    let project = Project::new()
        .with("uat/available.md", criteria(&items))
        .env("DB_PASSWORD", "available");
    project.run(&["run", "--format", "github"]).says(&[
        "file=uat/available.md",
        "using [redacted]",
        "tool not available",
    ]);
}
