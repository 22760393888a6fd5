//! Everyday ways to speak of a response, each beside a near miss.

use serde_json::json;

use crate::support::Project;
use crate::support::cases::cases;
use crate::support::server::{Server, json_reply, reply};

const PAGE: &str = "<!-- <title>Old</title> --><svg><title>Logo</title></svg>\
    <title>\n  The Pottery</title><p>Clay &amp; fire";

fn pottery() -> (Server, Project) {
    let server = Server::new(|request| {
        let jug = json!({"name": "Jug", "litres": 1.5, "glazed": false, "maker": {"id": 7}});
        let cup = json!({"name": "Cup", "litres": 0.2, "glazed": true});
        match request.url.as_str() {
            "/pots/1" => json_reply(200, &jug),
            "/pots" => json_reply(200, &json!({"items": [cup, jug], "total": 2, "tags": []})),
            "/pots?one" => json_reply(200, &json!({"pots": [jug], "name": "Cup"})),
            "/wrapped" => json_reply(200, &json!({"data": [cup, jug]})),
            "/both" => json_reply(400, &json!({"error": "cracked", "message": "sorry"})),
            "/nested" => json_reply(400, &json!({"error": {"message": "cracked"}})),
            "/old" => reply(302, &[("Location", "/pots/1"), ("X-Count", "5")], ""),
            "/" => reply(200, &[("Content-Type", "text/html")], PAGE),
            _ => json_reply(404, &json!({"error": "no such pot"})),
        }
    });
    let project = server.project();
    (server, project)
}

/// Each line is a verdict and a criterion.
fn check(lines: &str) {
    let (_server, project) = pottery();
    let mut text = String::new();
    for line in lines.trim().lines() {
        let (verdict, criterion) = line.split_once(' ').unwrap();
        text += &format!("=== {verdict}\n- [ ] {criterion}\n");
    }
    cases(&project, &text);
}

#[test]
fn a_value_needs_no_verb() {
    check(
        r#"
pass GET /pots/1 returns 200 with `name` "Jug" and `litres` 1.5
fail GET /pots/1 returns 200 with `name` "Jug" and `litres` 1
fail GET /pots/1 returns 200 with `name` "Ju"
pass GET /pots/1 shows `glazed` as false
fail GET /pots/1 shows `glazed` as true
pass GET /pots/1 returns a `litres` less than 2
fail GET /pots/1 returns a `litres` less than 1.5
pass GET /pots/1 reports a `maker.id` of 7
fail GET /pots/1 reports a `maker.id` of 8
partial GET /pots/1 returns 200 with `name` and `litres` 1.5
partial GET /pots/1 returns 200 with `maker.id` 7 times
partial GET /pots/1 returns 200 with a `maker.id` and `litres` less than 2
pass In GET /pots/1, `maker.id` is 7
fail In GET /pots/1, `maker.id` is 8
pass Requesting /pots/9 gives a 404 with the error "no such pot"
fail Requesting /pots/9 gives a 404 with the error "no such cup"
pass POST /both with the malformed body `{"name":` returns 400
manual POST /both with the malformed body `{"name": 1}` returns 400
pass `echo use --all` mentions the `--all` option
fail `echo use --all-files` mentions the `--all` option
"#,
    );
}

#[test]
fn whose_and_where_speak_of_the_thing_before_them() {
    check(
        r#"
pass GET /pots/1 returns a pot whose `name` is "Jug" and whose `litres` is 1.5
fail GET /pots/1 returns a pot whose `name` is "Jug" and whose `litres` is 2
manual GET /pots/1 returns a bargain whose `name` is "Jug"
pass GET /pots/1 returns JSON where `litres` is a number
fail GET /pots/1 returns JSON where `name` is a number
pass GET /pots?one returns one pot, whose `name` is "Jug"
fail GET /pots?one returns one pot, whose `name` is "Cup"
partial GET /pots returns 200 with `tags` "a" and "b"
partial GET /pots returns one item whose `name` is "Jug"
manual GET /pots?one returns one pot, whose `litres` is 1.5 and `name` is "Cup"
pass GET /pots/9 gives a 404 whose body mentions "no such pot"
fail GET /pots/9 gives a 404 whose body mentions "no such cup"
pass GET /pots/1 returns 200 and its `name` is "Jug"
partial GET /pots returns 200, `items` is an array and its `total` is 2
"#,
    );
}

#[test]
fn a_list_may_stand_in_a_field_of_its_name() {
    check(
        r#"
pass GET /pots returns 2 items
fail GET /pots returns 3 items
partial GET /wrapped returns 2 items
pass GET /wrapped returns 2 entries in `data`
fail GET /wrapped returns 1 entry in `data`
pass GET /pots returns `items` sorted by `litres`
fail GET /pots returns `items` in descending order of `litres`
pass GET /pots returns 200 and the first item's `name` is "Cup"
fail GET /pots returns 200 and the first item's `name` is "Jug"
fail GET /pots returns 200 and no item has `name` = "Jug"
partial GET /pots returns 200 and every item has `name`, and `total` is 2
pass GET /pots returns 200 and no item has a `password`
fail GET /pots returns 200 and no item has a `maker`
pass GET /pots returns 200 and `total` is 2 and every item has a `name`
partial GET /pots returns 200 and `tags` is an array and no item has `name` "Jug"
partial GET /pots?one returns 200 and the first pot has `litres` = 1.5 and `name` is "Cup"
partial GET /pots?one returns 1 pot and its `name` is "Cup"
pass GET /pots?one returns 1 pot, and every one has `name` "Jug"
pass GET /pots returns 2 items while `total` is still 2
fail GET /pots returns 2 items while `total` is still 3
pass The response to GET /pots has 2 items
fail GET /pots returns 200 and the list is empty
pass Every item returned by GET /pots has a `name`
fail Every entry in `data` from GET /wrapped has `glazed` equal to true
"#,
    );
}

#[test]
fn headers_messages_and_redirects() {
    check(
        r#"
pass GET /old redirects to /pots/1 with a 302
fail GET /old redirects to /pots/1 with a 301
pass GET /old without following redirects returns 302 and sets the `X-Count` header to 5
fail GET /old returns 302 and sets the `X-Count` header to 55
pass GET /old returns 302 and a `Location` header starting with `/pots/`
fail GET /old returns 302 and a `Location` header starting with `/cups/`
pass GET / returns an HTML page containing "Clay"
fail GET / returns an HTML page containing "Glass"
fail GET /pots/1 returns an HTML page containing "Jug"
pass GET / serves an HTML page titled "The Pottery"
fail GET / serves an HTML page titled "Pottery"
fail GET / serves an HTML page titled "Old"
fail GET / serves an HTML page titled "Logo"
pass GET /old returns a `Location` header that starts with `/pots/`
fail GET /old returns a `Location` header that starts with `/cups/`
pass GET /pots/9 returns 404 and the error says "no such pot"
fail GET /pots/9 returns 404 and the error says "no such po"
pass `printf 'a,b\n1,2'` succeeds and the output starts with the line `a,b`
fail `printf 'a,b,c\n1,2'` succeeds and the output starts with the line `a,b`
pass Every entry of `items` in GET /pots has a `name`
manual The page at / contains `Clay &amp; fire`
pass GET /pots/9 returns 404 with the message "no such pot"
pass GET /nested returns 400 with the message "cracked"
fail GET /both returns 400 with the message "cracked"
pass The response to GET /pots/1 has no `password` field
fail The response to GET /pots/1 has no `maker` field
fail The response to GET /pots/9 has no `password` field
pass The `name` field returned by GET /pots/1 is "Jug"
fail The `name` field returned by GET /pots/1 is "Cup"
"#,
    );
}

#[test]
fn bare_words_in_a_column_of_excerpts_pass_only_if_they_are_there() {
    let (_server, project) = pottery();
    cases(
        &project,
        "=== pass partial partial
| Request | Status | Body contains |
|---|---|---|
| `GET /pots/9` | 404 | no such pot |
| `GET /pots/9` | 404 | no such po |
| `GET /pots/9` | 404 | an apology |
",
    );
}
