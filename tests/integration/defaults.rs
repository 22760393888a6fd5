//! Default headers and cookies, a file's jar, and the words that take them away.

use crate::support::cases::cases;
use crate::support::server::{Server, header, reply};
use crate::support::{Project, criteria, uat_test};

const SETTINGS: &str = "env: {TOKEN: tk-1-zebra}\nheaders:\n  Authorization: Bearer $TOKEN\n  \
    X-Api-Key: k-20931-heron\n  X-Tenant: acme\ncookies: {sid: sd-1, theme: dark}\n";

#[test]
fn a_request_in_prose_gets_them_unless_it_says_otherwise() {
    Project::new().with_app(SETTINGS).judges(
        r#"
        pass | GET /me returns 200
        pass | /me loads
        pass | GET /echo returns 200 and `xtenant` is "acme" and `cookie` is "sid=sd-1; theme=dark"
        pass | GET /echo with header `x-tenant: other` returns 200 and `xtenant` is "other"
        pass | GET /echo with cookie `theme=light` returns 200 and `cookie` is "theme=light; sid=sd-1"
        pass | GET /me returns 401 without a token
        fail | GET /me returns 200 without a token
        pass | GET /me without an API key returns 401
        pass | GET /me returns 401 when signed out
        pass | GET /me with no token returns 401
        fail | GET /me with no token returns 200
        pass | Without a token, GET /me returns 401
        fail | When logged out, `GET /me` returns 200
        open | Without a token, GET /echo returns 200 and GET /me returns 200
        open | Without a token, `GET /echo` returns 200. `GET /me` returns 200
        open | Without a token, GET /echo returns 200⏎- GET /me returns 200
        pass | Without a token, GET /me returns 401, and GET /me with token `zebra` returns 200
        open | Without a token, GET /me with token `zebra` returns 200
        open | GET /me with token `zebra` with no token returns 200
        pass | An unauthenticated GET /me returns 401
        pass | GET /echo without credentials returns 200 and `xapikey` is absent and `xtenant` is "acme"
        pass | GET /echo without cookies returns 200 and `cookie` is absent and `authorization` is present
        pass | GET /echo without the `X-Tenant` header returns 200 and `xtenant` is absent
        pass | **Given** I am not logged in, **When** I send GET /me, **Then** the status is 401
        fail | **Given** I am not logged in, **When** I send GET /me, **Then** the status is 200
        open | GET /me returns 200 without the `Authorization` header
        open | GET /me returns 200 without cookies
        open | GET /me returns 401 for a guest
        pass | GET /me without a token returns 401, and a second GET /me returns 401
        pass | GET /me with token `bad` returns 401
        open | GET /me with header `X-Api-Key: bad` returns 401
        open | GET /me returns 401 (no token)
        open | The profile is open to anonymous users⏎- Verify: GET /me returns 200
        open | A request without a token is rejected⏎- Verify: GET /me returns 401
        pass | GET /me returns 200 and the body does not contain "no token"
        pass | curl -s $BASE_URL/me ==> HTTP 401
        pass | curl -s $BASE_URL/echo | jq -r .xtenant ==> prints `null`
        "#,
    );
}

#[test]
fn they_go_to_no_other_origin_and_appear_in_no_output() {
    let other = Server::new(|request| {
        let sent =
            ["Authorization", "X-Api-Key", "X-Tenant", "Cookie"].map(|name| header(request, name));
        reply(200, &[], &format!("[{}]", sent.concat()))
    });
    let items = [
        "POST /login returns 200",
        &format!("GET {}/ returns 200 and the body is `[]`", other.url),
        "GET /echo returns 404",
    ];
    let project = Project::new().with_app(SETTINGS);
    project.write(
        "uat/a.md",
        format!("---\ncookies: true\n---\n{}", criteria(&items)),
    );
    let ran = project.json(&["--verbose"]).verdicts("pass pass fail");
    ran.never_says(&["zebra", "heron", "ibis"]);
}

#[test]
fn an_issues_requests_get_none() {
    let body = criteria(&["GET /me returns 401"]);
    let project = Project::new().with_app(SETTINGS).with("issue.txt", body);
    let arguments = ["issue", "--body-file", "issue.txt"];
    project.run(&arguments).exits(0).says(&["PASS"]);
}

#[test]
fn a_header_waits_for_the_login_that_records_its_value() {
    let login = uat_test(
        "UAT-1",
        "POST /login",
        "HTTP 200. Record `token` as `TOKEN`.",
    );
    let project = Project::new()
        .with_app("headers: {Authorization: Bearer $TOKEN}\n")
        .with("uat/a.md", criteria(&["GET /me returns 200"]));
    project
        .json(&[])
        .verdicts("fail")
        .says(&["`$TOKEN` is not set"]);

    project.write("uat/setup.md", &login);
    let ran = project.json(&[]).verdicts("pass pass");
    ran.says(&["sent without `Authorization`"]);

    // With the login red, a refusal would prove nothing.
    project.replace("uat/setup.md", "HTTP 200", "HTTP 201");
    project.write("uat/a.md", criteria(&["GET /me returns 401"]));
    project.json(&[]).verdicts("blocked fail");
}

#[test]
fn a_files_jar_is_its_own_and_is_filled_even_under_a_filter() {
    let items = [
        "GET /me returns 401",
        "POST /login without a token returns 200",
        "WHO-1: GET /me returns 200",
        "GET /me without cookies returns 401",
        "`curl -s $BASE_URL/me` returns 401",
        "**Given** I am not logged in, **When** I send GET /me, **Then** the status is 401",
        "GET /me returns 2xx",
        "POST /logout returns 200",
        "GET /me returns 4xx",
    ];
    let project = Project::new()
        .with_app("")
        .with(
            "uat/a.md",
            format!("---\ncookies: true\n---\n{}", criteria(&items)),
        )
        .with(
            "uat/b.md",
            criteria(&["POST /login returns 200", "GET /me returns 401"]),
        );
    project
        .json(&["--jobs", "4"])
        .verdicts(&["pass"; 11].join(" "));
    project
        .json(&["WHO-1"])
        .verdicts("pass")
        .says(&["ran first"]);

    let project = project.with_app("cookies: true\n");
    project.json(&["uat/b.md"]).verdicts("pass fail");
    project.replace("uat/a.md", "cookies: true", "cookies: false");
    project.json(&["WHO-1"]).verdicts("fail");
}

#[test]
fn a_test_that_needs_no_login_is_sent_without_one() {
    cases(
        &Project::new().with_app(SETTINGS),
        "
=== fail
### UAT-1: Open to all
- **Auth-Required**: false
- **Command**: GET /me
- **Expected Result**: HTTP 200
- [ ] Pass
=== pass
### UAT-1: Members only
- **Auth-Required**: true
- **Command**: GET /me
- **Expected Result**: HTTP 200
- [ ] Pass
",
    );
}

#[test]
fn words_around_a_request_that_speak_of_a_stranger_keep_it_from_passing_as_a_member() {
    cases(
        &Project::new().with_app(SETTINGS),
        "
=== partial partial pass pass pass
## Acceptance Criteria
### Guest access
- [ ] GET /me returns 200
- [ ] GET /me returns 401
- [ ] GET /me returns 401 without a token
- [ ] GET /me with header `Authorization: Bearer zebra` returns 200
### Profiles
- [ ] GET /me returns 200
=== partial
### UAT-1: Works with no API key
- **Command**: GET /me
- **Expected Result**: HTTP 200
- [ ] Pass
=== partial pass
## Acceptance Criteria

| Method | Path | Headers | Status |
|---|---|---|---|
| GET | /me | - | 200 |
| GET | /me | `Accept: text/plain` | 200 |
=== partial
# Non-authenticated users
## Acceptance Criteria
- [ ] GET /me returns 200
=== partial pass
# Profiles
## User story
As a visitor, I want to see the profile.
## Acceptance Criteria
- [ ] GET /me returns 200
## User story
As a member, I want to see it too.
## Acceptance Criteria
- [ ] GET /me returns 2xx
=== partial
## Acceptance Criteria
- [ ] Users can see the profile before they sign in
  - Verify: GET /me returns 200
=== partial
## Acceptance Criteria
### Guest access (401 on writes)
- [ ] GET /me returns 200
=== partial partial
# Profiles
Requests without a token get 401.
## Acceptance Criteria
- [ ] GET /me returns 200
- [ ] GET /me returns 401
=== pass pass
## Acceptance Criteria
1. GET /me without a token returns 401
2. GET /me returns 200
=== manual partial
## Acceptance Criteria
1. Come to the site as a guest
2. GET /me returns 200
=== pass fail
## Step: I come as a guest
1. I am not logged in
## Acceptance Criteria
- [ ] **Given** I come as a guest, **When** I send GET /me, **Then** the status is 401
- [ ] **Given** I come as a guest, **When** I send GET /me, **Then** the status is 200
=== manual
## Before each
1. I am not logged in
## Acceptance Criteria
- [ ] GET /me returns 200
=== partial
## Prerequisites
- [x] You are not logged in
## Acceptance Criteria
- [ ] GET /me returns 200
",
    );
    for (front, verdict) in [
        ("title: Routes exempt from authentication", "partial"),
        ("tags: [anonymous]", "partial"),
        ("title: Authentication", "pass"),
    ] {
        let text = format!("---\n{front}\n---\n{}", criteria(&["GET /me returns 200"]));
        let project = Project::new().with_app(SETTINGS).with("uat/a.md", text);
        project.json(&[]).verdicts(verdict);
    }
    let guests = format!("# Guests\n{}", criteria(&["GET /me returns 401"]));
    let project = Project::new().with_app("").with("uat/a.md", guests);
    project.json(&[]).verdicts("pass");
}

#[test]
fn the_default_token_does_not_stand_in_for_a_login_or_a_key_under_test() {
    let settings = "env: {TOKEN: tk-1-zebra}\nheaders: {Authorization: Bearer $TOKEN}\n";
    Project::new().with_app(settings).judges(
        r#"
        open | GET /me with header `X-Api-Key: wrong` returns 200
        fail | GET /me without the `Authorization` header and with header `X-Api-Key: wrong` returns 200
        pass | GET /me with header `Idempotency-Key: 7` returns 200
        open | **Given** I log in via POST /login, **When** I send GET /me, **Then** the status is 200
        open | **Given** I log in via POST /login/staff, **When** I send GET /me, **Then** the status is 200
        pass | **Given** I log in via POST /login, **When** I send GET /me without the `Authorization` header, **Then** the status is 200
        pass | **Given** POST /login returns 200. Record `token` as `TOKEN`, **When** I send GET /me, **Then** the status is 200
        open | **Given** POST /logout returns 200, **When** I send GET /me, **Then** the status is 200
        open | **Given** POST /logout returns 200, **When** I send GET /me, **Then** the status is 401
        pass | **Given** POST /items returns 200, **When** I send GET /me, **Then** the status is 200
        "#,
    );
}

#[test]
fn a_credential_is_a_secret_whatever_its_variable_is_called() {
    let settings = "env: {WHO: ab-17-otter, DSN: 'pg://app:cd-28-stoat@h:1/x'}\n\
        headers: {Authorization: Bearer $WHO, X-Session: ef-39-marten}\n";
    let items = ["GET /echo returns 404", "`echo $DSN` exits 1"];
    let project = Project::new()
        .with_app(settings)
        .with("uat/a.md", criteria(&items));
    let ran = project.json(&["--verbose"]).verdicts("fail fail");
    ran.never_says(&["otter", "stoat", "marten"]);
}
