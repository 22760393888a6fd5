//! Everyday wording for requests and responses, beside the near misses that must not pass.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde_json::json;

use crate::support::server::{Reply, Request, Server, header, json_reply, reply};
use crate::support::{Project, criteria};

const HOSTILE: &str = r#"a", "admin": "b&c=d #"#;

fn echo(request: &Request) -> Reply {
    let text = String::from_utf8_lossy(&request.body);
    let seen = json!({
        "method": request.method.as_str(),
        "url": request.url,
        "type": header(request, "Content-Type"),
        "length": header(request, "Content-Length"),
        "who": header(request, "Authorization"),
        "jar": header(request, "Cookie"),
        "extra": header(request, "X-Extra"),
        "size": request.body.len(),
        "sent": text.replace("\r\n", "~"),
        "parsed": serde_json::from_str::<serde_json::Value>(&text).ok(),
    });
    json_reply(200, &seen)
}

fn cookies(lines: &[&str]) -> Reply {
    let headers: Vec<_> = lines.iter().map(|line| ("Set-Cookie", *line)).collect();
    reply(200, &headers, "{}")
}

fn service() -> (Server, Project) {
    let taken = Mutex::new(BTreeSet::new());
    let server = Server::new(move |request| {
        let url = request.url.clone();
        let body = match url.split('?').next().unwrap() {
            "/echo" => return echo(request),
            "/names" => {
                let name = String::from_utf8_lossy(&request.body);
                let is_new = taken.lock().unwrap().insert(name.into_owned());
                return reply(if is_new { 201 } else { 409 }, &[], "{}");
            }
            "/in" => {
                return cookies(&[
                    "sid=Secure; HttpOnly; samesite=lax; Path=/; \
                     Expires=Fri, 01 Jan 2100 00:00:00 GMT",
                    "theme=dark; Secure",
                ]);
            }
            "/out" => {
                return cookies(&[
                    "sid=x; Expires=Thu, 01-Jan-1970 00:00:01 GMT; HttpOnly",
                    "age=x; Max-Age=0",
                    "blank=",
                ]);
            }
            "/twins" => return cookies(&["sid=1; Path=/a", "sid=2; Path=/b; Secure"]),
            "/pens" => json!([
                { "id": 2, "cost": 9, "name": "ash", "code": "Z", "mixed": 1, "rare": 1 },
                { "id": 10, "cost": 3, "name": "Birch", "code": "a", "mixed": "2" },
            ]),
            "/v2/pens" => json!({ "pens": [{ "id": 3 }, { "id": 1 }], "next": null }),
            "/one" => json!([{ "id": 1 }]),
            "/none" => json!([]),
            "/sum" => json!({ "total": 2, "gap": null, "tags": ["a", "b"] }),
            _ => return json_reply(404, &json!({ "error": { "message": "no such pen" } })),
        };
        json_reply(200, &body)
    });
    let project = server
        .project()
        .env("WORD", "plum")
        .env("COUNT", "7")
        .env("HOSTILE", HOSTILE)
        .with("data/pen.json", r#"{"n": 1}"#)
        .with("logo.png", b"\x89PNG\xff");
    (server, project)
}

#[test]
fn credentials_cookies_and_queries_are_sent() {
    service().1.judges(
        r#"
        pass | GET /echo with bearer token `$WORD` returns 200 and `who` is "Bearer plum"
        pass | GET /echo with token "Bearer x" returns 200 and `who` is "Bearer x"
        pass | GET /echo returns 200 with bearer token `x` and `who` is "Bearer x"
        pass | GET /echo returns 200 with header `Cookie: a=1` and `jar` is "a=1"
        open | GET /echo returns 200 without a token with bearer token `x`
        open | POST /echo returns 200 with bearer token `x`
        open | GET /echo returns 200 with cookie `a=1`
        fail | GET /echo with bearer token `$UNSET_WORD` returns 200
        open | GET /echo with bearer token `<token>` returns 200
        open | GET /echo with an expired token `x` returns 200
        open | GET /echo with token `x` returns 200 without a token
        pass | GET /echo with basic auth `ada:$WORD` returns 200 and `who` is "Basic YWRhOnBsdW0="
        pass | GET /echo with basic auth as user "ada" and password "plum" returns 200 and `who` is "Basic YWRhOnBsdW0="
        pass | GET /echo with header `Authorization: Basic a:b` returns 200 and `who` is "Basic a:b"
        open | GET /echo with basic auth `ada` returns 200
        pass | GET /echo with cookie `a=1` and the `b` cookie set to `2` returns 200 and `jar` is "a=1; b=2"
        open | GET /echo with cookie `a` returns 200
        open | GET /echo with the session cookie `x` returns 200
        pass | GET /echo?a=1 with query parameters `q` = "x & y" and `n` = 2 returns 200 and `url` is `/echo?a=1&q=x%20%26%20y&n=2`
        pass | GET /echo with query `a=1&b=2` returns 200 and `url` is `/echo?a=1&b=2`
        open | GET /echo with query "tea" returns 200
        open | POST /echo with parameters `a=1` returns 200
        pass | GET /echo with headers `X-Extra: 1` and `Cookie: a=1` returns 200 and `extra` is "1" and `jar` is "a=1"
        pass | GET /echo with the `X-Extra` header set to `1` returns 200 and `extra` is "1"
        "#,
    );
}

#[test]
fn bodies_forms_and_files_are_sent() {
    service().1.judges(
        r#"
        pass | POST /echo with form `a=1&b=2` returns 200 and `sent` is `a=1&b=2` and `type` contains `urlencoded`
        pass | POST /echo with form fields `a` = "x&y" and `b` = "z" returns 200 and `sent` is `a=x%26y&b=z`
        open | GET /echo with form `a=1` returns 200
        open | POST /echo with form `a=1` and body `{}` returns 200
        pass | POST /echo with the body from `data/pen.json` returns 200 and `parsed.n` is 1 and `type` is "application/json"
        pass | PUT /echo with the body from `logo.png` returns 200 and `size` is 5 and `type` is "image/png"
        fail | POST /echo with the body from `data/gone.json` returns 200
        fail | POST /echo with the body from `data` returns 200
        pass | POST /echo uploading `data/pen.json` as `doc` with form field `a` = "x y" returns 200⏎- `type` is "multipart/form-data; boundary=mdaccept-boundary-0"⏎- `sent` starts with `--mdaccept-boundary-0~Content-Disposition: form-data; name="a"~~x y~--`⏎- `sent` ends with `name="doc"; filename="pen.json"~Content-Type: application/json~~{"n": 1}~--mdaccept-boundary-0--~`
        pass | Upload `logo.png` to /echo as `pic` returns 200 and `sent` contains `filename="logo.png"`
        open | POST /echo with file `logo.png` returns 200
        pass | POST /echo with no body returns 200 and `size` is 0 and `type` is empty
        pass | POST /echo with an empty body returns 200 and `length` is "0"
        pass | POST `{"n": 1}` to `/echo` returns 200 and `parsed.n` is 1
        pass | Sending `{"n": 1}` to `PUT /echo` returns 200 and `method` is "PUT" and `parsed.n` is 1
        open | Sending `{"n": 1}` to `/echo` returns 200
        open | Sending a request to `/echo` with `{"n": 1}` returns 200
        pass | Send a PATCH request to "/echo" with `{"n": 1}` returns 200 and `method` is "PATCH"
        pass | Make a GET request to /echo returns 200
        pass | Fetch `/echo` returns 200 and `method` is "GET"
        "#,
    );
}

#[test]
fn a_value_is_never_syntax() {
    service().1.judges(
        r#"
        pass | POST /echo with `{"a": "$HOSTILE", "b": $HOSTILE, "n": $COUNT}` returns 200 and `parsed.a` ends with `#` and `parsed.b` ends with `#` and `parsed.n` is 7 and `parsed.admin` is absent
        pass | POST /echo with form `a=$HOSTILE` returns 200 and `sent` ends with `b%26c%3Dd%20%23`
        pass | GET /echo?a=$HOSTILE returns 200 and `url` ends with `b%26c%3Dd%20%23`
        pass | POST /echo with form `a=$HOSTILE` and file `logo.png` as `f` returns 200 and `sent` contains `b&c=d #~--`
        "#,
    );
}

#[test]
fn parts_may_stand_under_a_request() {
    let (server, project) = service();
    project.judges(
        r#"
        pass | POST /echo⏎- with header `X-Extra: 1`⏎- with body `{"n": 1}`⏎- returns 200⏎- `parsed.n` is 1⏎- `extra` is "1"
        fail | POST /echo⏎- with body `{"n": 1}`⏎- returns 201
        pass | POST /echo:⏎- Header: `Content-Type: text/plain`⏎- Body: `{"n": 1}`⏎- returns 200 and `type` is "text/plain"
        pass | GET /echo⏎- returns 200
        pass | POST /echo with body:⏎```json⏎{"n": 1}⏎```⏎- returns 200⏎- `parsed.n` is 1
        pass | POST /echo with body:⏎```json⏎{"n": 1}⏎```⏎returns 200 and `parsed.n` is 1
        pass | POST /echo with body:⏎```json⏎{"n": 1}⏎```⏎and header `X-Extra: 1` returns 200 and `extra` is "1"
        pass | POST the following JSON to /echo:⏎```⏎{"n": 1}⏎```⏎- returns 200 and `parsed.n` is 1
        pass | POST /echo⏎- Body:⏎  ```json⏎  {"n": 1}⏎  ```⏎- returns 200 and `parsed.n` is 1
        open | POST /unsent⏎- with body `{"n": 1}`
        open | POST /unsent⏎- with body `{"n": 1}`⏎- as an admin⏎- returns 200
        open | POST /unsent⏎- with body `{"n": 1}` as an admin⏎- returns 200
        open | POST /unsent⏎- Body: `{"n": 1}`⏎- Status: 200
        open | POST /unsent⏎- with body `{"n": "<order-id>"}`⏎- returns 200
        open | POST /unsent⏎- body `{"n": 1}`⏎- is JSON
        open | POST /unsent⏎- `X-Extra: 1`⏎- `n` is 1
        fail | GET /echo⏎- `Content-Type: text/html`⏎- returns 200
        open | POST /unsent twice⏎- returns 200
        open | POST /unsent returns 200⏎- with body `{"n": 1}`
        "#,
    );
    assert!(!server.log().contains(&"POST /unsent".to_owned()));
}

#[test]
fn a_request_can_be_repeated() {
    service().1.judges(
        r#"
        pass | POST /names with `{"n": 1}` twice: the first returns 201 and the second returns 409
        fail | POST /names with `{"n": 2}` twice: the first returns 201 and the second returns 201
        fail | POST /names with `{"n": 3}` twice: the first returns 409 and the second returns 409
        pass | POST /names twice with `{"n": 4}`⏎- the first request returns 201⏎- the second request returns 409
        pass | POST /names with `{"n": 5}` twice returns 201, then 409
        open | POST /names with `{"n": 6}` twice returns 409
        pass | POST /names with `{"n": 7}` returns 201, and a second POST /names with the same body returns 409
        pass | POST /names with `{"n": 8}` returns 201 and repeating the request returns 409
        pass | POST /names with `{"n": 9}` returns 201; the second request returns 409
        pass | POST /names with `{"n": 10}` returns 201 and a second POST /names with `{"n": 11}` returns 201
        pass | A second POST /names with `{"n": 12}` returns 409
        fail | A second POST /names with `{"n": 13}` returns 201
        open | A second POST /names with the same body returns 201
        open | Repeating the request returns 201
        fail | POST /names with `{"n": 14}` twice: both return 201
        pass | GET /sum twice: both requests return 200
        pass | POST /names with `{"n": 15}` returns 201 and PUT /echo with the same body returns 200 and `parsed.n` is 15
        "#,
    );
}

#[test]
fn a_cookie_has_only_its_own_attributes() {
    service().1.judges(
        r#"
        pass | POST /in sets an HttpOnly `sid` cookie
        fail | POST /in sets a Secure `sid` cookie
        fail | POST /in sets an HttpOnly `theme` cookie
        fail | POST /in sets the `id` cookie
        pass | POST /in sets the `sid` cookie with `SameSite=Lax` and `Path=/`
        fail | POST /in sets the `sid` cookie with `SameSite=Strict`
        fail | POST /in sets the `theme` cookie with SameSite=Lax
        pass | POST /in returns 200 and the `theme` cookie is Secure and it is not HttpOnly
        fail | POST /in returns 200 and the `gone` cookie is not HttpOnly
        pass | POST /in sets the `theme` cookie to "dark"
        fail | POST /in sets cookie `theme=light`
        open | POST /in sets the `sid` cookie and does not contain `{`
        open | POST /in sets a signed `sid` cookie
        fail | POST /in sets the `sid` cookie with HttpOnly and `path` = "/"
        open | POST /in sets the session cookie
        pass | `curl -s "$BASE_URL/in" | cat` sets an HttpOnly `sid` cookie
        pass | GET /sum does not set a cookie
        fail | POST /in does not set a cookie
        pass | POST /in does not set the `gone` cookie
        open | POST /out does not set the `sid` cookie
        pass | POST /out clears the `sid` cookie and deletes the `age` cookie and clears the `blank` cookie
        fail | POST /out deletes the `blank` cookie
        fail | POST /out sets an HttpOnly `sid` cookie
        fail | POST /in clears the `sid` cookie
        fail | GET /sum clears the `sid` cookie
        fail | POST /twins sets a Secure `sid` cookie
        "#,
    );
}

#[test]
fn lists_are_judged_by_their_elements() {
    service().1.judges(
        r#"
        pass | GET /pens returns an array sorted by `id`
        fail | GET /pens returns an array sorted by `cost`
        pass | GET /pens returns pens sorted by `cost` in descending order
        fail | GET /pens returns 200 and the items are ordered by `id`, highest first
        open | GET /pens returns an array sorted by `id`, cheapest first
        pass | GET /pens returns a list of 2 items sorted by `name`
        open | GET /pens returns an array sorted by `code`
        fail | GET /pens returns an array sorted by `mixed`
        fail | GET /pens returns an array sorted by `rare`
        fail | GET /one returns an array sorted by `id`
        fail | GET /one returns 200 and the response is not sorted by `id`
        pass | GET /pens returns 200 with items sorted by `id`
        pass | GET /v2/pens returns pens sorted by `id` descending
        pass | GET /sum returns 200 and `tags` is in ascending order
        pass | GET /pens returns only items where `cost` is at least 3
        fail | GET /pens returns only items where `cost` is at least 4
        fail | GET /pens returns only pens with `cost` above 1 and `id` below 5
        fail | GET /pens returns only items where `rare` is not 2
        fail | GET /none returns only items where `cost` is at least 3
        open | GET /pens returns only items where `cost` is 9 or `id` is 10
        pass | GET /v2/pens returns 200 and `pens` contains only entries whose `id` is positive
        pass | GET /v2/pens returns 2 pens
        fail | GET /pens returns 200 with 3 items
        open | GET /sum returns 200 with 3 items
        fail | GET /lost returns 404 with 1 item
        open | GET /pens returns 2 pencils
        "#,
    );
}

#[test]
fn a_response_is_described_in_everyday_words() {
    service().1.judges(
        r#"
        pass | GET /sum returns 200 and a `total`
        fail | GET /sum returns 200 and a `gap`
        pass | GET /sum responds with `Content-Type: application/json`
        pass | GET /sum returns 200 and has no `Content-Encoding: gzip`
        fail | GET /sum responds with content type "text/html"
        pass | GET /sum⏎- the response should have a status code of 200⏎- the response field "total" should equal 2
        fail | GET /sum⏎- the response should be 404
        fail | GET /sum returns 200 and the response is 200
        open | GET /sum returns 200 and `tags` is an array and has status 200
        fail | GET /sum⏎- "total" should be 3
        pass | GET /lost returns 404 with an error message that mentions "such pen"
        fail | GET /lost returns 404 with an error containing "message"
        open | GET /lost returns 404 and the error message does not contain "pen"
        pass | Within 5 seconds, GET /sum returns 200
        fail | Within 1 second, GET /lost returns 200
        open | Within 5 seconds, GET /sum returns 200 and GET /one returns 200
        open | Within 5 seconds of a restart, GET /sum returns 200
        "#,
    );
}

#[test]
fn a_label_is_a_name_only_if_it_can_be_nothing_else() {
    service().1.judges(
        r#"
        pass | Smoke test: GET /sum returns 200
        pass | **List pens**: GET /pens returns 200
        fail | Health: GET /lost returns 200
        pass | Logo: `logo.png` exists
        pass | Sort: `sort data/pen.json` exits 0
        open | Without a token: GET /sum returns 200
        open | Admin only: GET /sum returns 200
        open | Admin: GET /echo?admin returns 200
        open | Not allowed: GET /sum returns 200
        open | Database down: GET /sum returns 200
        open | Must fail: GET /sum returns 200
        open | Sorted pens: GET /pens returns 200
        open | 3 pens: GET /pens returns 200
        open | Delete pens: GET /pens returns 200
        open | Fails: `echo fails` exits 0
        "#,
    );
}

#[test]
fn an_issue_sends_no_file_and_no_credentials() {
    let (server, project) = service();
    let body = criteria(&[
        "GET /echo with the body from `data/pen.json` returns 200",
        "POST /echo uploading `logo.png` as `file` returns 200",
        "GET /echo with basic auth `a:b` returns 200",
        "GET /echo with cookie `a=1` returns 200",
        "GET /echo with query `a=$WORD` returns 200",
        "GET /sum with query `a=1` returns 200",
    ]);
    project.write("body.md", body);
    project
        .run(&["issue", "1", "--body-file", "body.md", "--allow-commands"])
        .says(&["send no files", "6  PASS"]);
    assert!(!server.log().iter().any(|line| line.contains("/echo")));
}
