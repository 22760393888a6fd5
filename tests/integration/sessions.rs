//! Who a scenario's requests are, and what they take from the response before them.

use serde_json::json;

use crate::support::Project;
use crate::support::cases::cases;
use crate::support::server::{Server, header, json_reply, reply};

/// A club with two kinds of login. It points those who ask at `elsewhere`.
fn club(elsewhere: &str) -> (Server, Project) {
    let elsewhere = elsewhere.to_owned();
    let server = Server::new(move |request| {
        let is_member = header(request, "Cookie") == "club=c-1234567"
            || header(request, "Authorization") == "Bearer t-1234567";
        match request.url.as_str() {
            "/cookie" => reply(200, &[("Set-Cookie", "club=c-1234567")], ""),
            "/token" => json_reply(200, &json!({"token": "t-1234567", "other": "o-1234567"})),
            "/cleared" => reply(
                200,
                &[("Set-Cookie", "club=; Max-Age=0")],
                r#"{"token": false}"#,
            ),
            "/locked" => reply(401, &[("Set-Cookie", "club=c-1234567")], ""),
            "/notes" => reply(201, &[("Location", "/notes/4")], r#"{"id": 4}"#),
            "/notes/4" => json_reply(200, &json!({"text": "Hello", "by": {"id": 7}})),
            "/away" => reply(302, &[("Location", &elsewhere)], ""),
            "/me" if is_member => json_reply(200, &json!({"name": "Ida"})),
            "/me" => reply(401, &[], ""),
            _ => reply(404, &[], ""),
        }
    });
    let project = server.project().with("notes.txt", "Hello\n");
    (server, project)
}

#[test]
fn a_login_has_to_leave_something_for_the_next_request() {
    let (_server, project) = club("/");
    cases(
        &project,
        r#"
=== pass fail partial
- [ ] Given I am logged in via POST /cookie with `{}`, when I GET /me, then my `name` is "Ida"
- [ ] Given I am logged in via POST /locked with `{}`, when I GET /me, then the status is 200
- [ ] Given I have logged in by posting `{}` to /token, when I GET /me, then the status is 401
=== pass fail
- [ ] Given I log in with POST /token, when I GET /me using the returned `token` as a bearer token, then the status is 200
- [ ] Given I log in with POST /token, when I GET /me using the returned `other` as a bearer token, then the status is 200
=== pass
- Given I POST /token
- And I use the "token" from the response as my bearer token
- When I GET /me
- Then the status is 200
- And GET /me with the same token returns 200
=== partial fail
- [ ] Given I am logged in via POST /cleared, when I GET /me, then the status is 401
- [ ] Given I POST /cleared, when I GET /me using the returned `token` as a bearer token, then the status is 401
=== manual
- Given the bearer token `stale`
- And I POST /token
- When I GET /me using the returned `token` as a bearer token
- And I GET /me with the same token
- Then the status is 401
=== pass
- Given the bearer token `t-1234567`
- When I GET /me without a session cookie
- Then the status is 200
=== manual manual
- [ ] Given I am logged in as an admin via POST /cookie, when I GET /me, then the status is 200
- [ ] Given I have created a draft with POST /notes, when I GET /notes/4, then the status is 200
"#,
    );
}

#[test]
fn a_given_may_name_a_header_or_a_stranger() {
    let (_server, project) = club("/");
    cases(
        &project,
        r#"
=== pass pass fail pass pass
- [ ] Given I am authenticated with the token `t-1234567`, when I GET /me, then the status is 200
- [ ] Given the bearer token `t-1234567`, when I GET /me, then the status is 200
- [ ] Given I am authenticated with the bearer token "t-7654321", when I GET /me, then the status is 200
- [ ] Given the header `Authorization: Bearer t-1234567`, when I GET /me, then the status is 200
- [ ] Given the Authorization header is "Bearer t-1234567", when I GET /me, then the status is 200
=== fail
- Given I POST /notes
- And the Location header is "/notes/5"
- When I GET /notes/4
- Then the status is 200
=== manual
- Given I POST /notes
- And the header `Location: /notes/4`
- When I GET /notes/4
- Then the status is 200
=== pass fail
- [ ] When I run "cat notes.txt", then the output is "Hello"
- [ ] When I run "cat absent.txt", then the output is "Hello"
=== pass fail
- [ ] Given I am not logged in, when I GET /me, then I get a 401
- [ ] Given a visitor with no session, when they request /me, then they get a 200
=== manual
- Given I POST /cookie
- And I am not logged in
- When I GET /me
- Then the status is 200
=== pass fail
- [ ] Given the file `notes.txt`, when I run `true`, then it exits 0
- [ ] Given the file `absent.txt`, when I run `true`, then it exits 0
"#,
    );
}

#[test]
fn a_step_takes_an_address_or_a_value_from_the_last_response() {
    let other = Server::new(|_| reply(200, &[], ""));
    let (_server, project) = club(&other.url.replace("http://", "//"));
    cases(
        &project,
        r#"
=== pass fail
- [ ] Given I have created a note with POST /notes, when I follow the Location header, then `text` is "Hello"
- [ ] Given I POST /token, when I GET the URL in the `Location` header, then the status is 200
=== partial
- [ ] Given I GET /away, when I follow the Location header, then the status is 200
=== pass fail
- [ ] Given I POST /notes, when I GET /notes/{id} using the id from the response, then `text` is "Hello"
- [ ] Given I POST /token, when I GET /notes/{id} using the id from the response, then the status is 404
=== partial
- When I POST /notes
- Then the note is created with status 201
=== pass
- When I POST /notes
- Then the status is 201
- And I remember the "id" of the response as "id"
- And GET /notes/{id} returns 200
=== partial fail
- [ ] Given I GET /away, when I GET /notes/4, then the status is 200
- [ ] Given I GET /me, when I GET /notes/4, then the status is 200
"#,
    );
    assert_eq!(other.log(), Vec::<String>::new());
}

#[test]
fn a_data_table_gives_fields_and_their_values() {
    let (_server, project) = club("/");
    let mut text = String::new();
    for (verdict, header, row) in [
        ("pass", "field | value", "by.id | 7"),
        ("fail", "field | value", "by.id | 8"),
        ("fail", "field | value", "absent | 7"),
        ("partial", "field | value", "by.id | "),
        ("partial", "field | value", "by.id | number"),
        ("pass", "by.id | 7", "by.id | 7"),
        ("partial", "by.id | 8", "by.id | 7"),
        ("partial", "field | type", "by.id | 7"),
    ] {
        text += &format!(
            "=== {verdict}\n```gherkin\nScenario: A note\n  When I GET /notes/4\n  \
             Then the response has these fields:\n    | {header} |\n    | text | Hello |\n    \
             | {row} |\n```\n"
        );
    }
    cases(&project, &text);
}
