//! Words that carry meaning are used, or keep their item from passing.

use serde_json::json;

use crate::support::server::{Server, json_reply, reply};
use crate::support::{Project, criteria, lacks, uat_test};

fn shop() -> (Server, Project) {
    let server = Server::shop_with(|request| match request.url.as_str() {
        "/order" => Some(json_reply(
            200,
            &json!({
                "id": 1, "name": "Mug", "note": null, "country": "PT", "made": 5, "sent": 5, "paid": 6,
                "items": [{"id": 1}, {"id": 2, "secret": "x"}],
            }),
        )),
        "/cookies" => Some(reply(
            200,
            &[("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")],
            "",
        )),
        "/away" => Some(reply(302, &[("Location", "/login?next=1")], "")),
        _ => None,
    });
    let project = server
        .project()
        .with("prices.txt", "mug 8\nteapot 24\n")
        .with("package.json", "{}")
        .with("src/lib.rs", "fn total() {}\n");
    (server, project)
}

/// Runs files, each given with the verdicts of its trials. `open` is `manual` or `partial`.
#[track_caller]
pub fn files(cases: &[(&str, &str)]) {
    let (_server, project) = shop();
    for (wanted, text) in cases {
        project.write("uat/case.md", text);
        let ran = project.json(&[]);
        let verdicts = ran
            .column("verdict")
            .replace("manual", "open")
            .replace("partial", "open");
        assert_eq!(verdicts, *wanted, "{text}\n{}", ran.column("reason"));
    }
}

#[test]
fn a_word_is_about_all_that_it_may_be_about() {
    shop().1.judges(
        r#"
        pass | `prices.txt` has 2 lines and contains `mug`
        open | `prices.txt` has 2 lines containing `mug`
        open | `prices.txt` has 1 line containing `mug`
        open | `cat prices.txt` prints 2 lines, starting with `mug`
        open | GET /api/products returns an array of 2 objects containing `Mug`
        pass | GET /order returns 200 with a numeric `id` and a `name` field
        open | GET /order returns 200 with numeric `id` and `name` fields
        open | GET /order returns 200 with `note` and `id` not null
        open | GET /order returns 200⏎- no element of `items` has `token`, `secret`
        fail | GET /order returns 200⏎- `items.secret` is absent
        open | GET /order returns 200⏎- the response has no sensitive field
        fail | GET /order returns 200⏎- the response includes a `count`
        pass | GET /order returns 200⏎- the response includes a `country`
        fail | GET /order returns 200 and `sent` is not `made`
        pass | GET /order returns 200 and `paid` is not `made`
        fail | GET /cookies returns 200⏎- the `Set-Cookie` header is not `a=1`
        pass | GET /cookies returns 200⏎- the `Set-Cookie` header is not `c=3`
        pass | `wc -l < prices.txt` returns 2 lines
        open | `wc -c < prices.txt` returns 16 lines
        fail | `cat prices.txt` prints the line `mug`
        pass | `cat prices.txt` does not print the word `tea`
        fail | `cat prices.txt` does not print the word `teapot`
        pass | cat prices.txt ==> Prints:⏎1. `mug`⏎2. `teapot`
        fail | cat prices.txt ==> Prints:⏎1. `teapot`⏎2. `mug`
        open | The deploy script is defined⏎- Verify: `npm run`
        open | `ls` succeeds⏎- `prices.txt` exists⏎  - has 3 lines
        open | ls ==> `prices.txt` exists. It does not contain `mug`.
        pass | ls ==> `prices.txt` exists. The output contains `src`.
        open | GET /order returns 200⏎- `items` is an array⏎  - `name` (string)
        pass | GET /order returns 200⏎- `items` is an array⏎- `name` (string)
        pass | GET /order returns 200⏎- `items` is an array⏎- each item has `id`
        open | GET /order returns 200⏎- `items` is an array⏎- each element has `id`
        open | GET /order returns 200⏎- each element of `items` has `id` and `name` is not empty
        open | GET /cookies returns 200⏎- the `Set-Cookie` header contains `a=1` and `b=2`
        fail | GET /away returns 302⏎- the `Location` header is `/login`
        pass | GET /away redirects to /login
        open | GET /order returns 200 and jq `.id != "<order-id>"`
        open | GET /order returns 200 and `id` is not `{ORDER_ID}`
        open | Run `grep mug prices.txt` :: grep kettle prices.txt ==> No matches
        open | Run `ls` :: true ==> No warnings
        pass | Run `touch made` :: ls ==> Prints `made`
        open | File `prices.txt` exists⏎- Evidence: `report.txt` must exist
        pass | ls ==> Exit 0⏎- **Actual Result**: exit 2 on the first run
        pass | GET /order: `name` is `"Mug"`
        fail | GET /cookies returns 200 and the response does not contain `Set-Cookie: a=`
        open | GET /cookies returns 200 and the `Set-Cookie` headers do not contain `a=1`
        open | GET /cookies returns 200 and the response headers do not contain `tiny`
        fail | GET /cookies returns 200 and the response does not include `Date`
        fail | GET /order returns 200 and `name` is not `Cup, Mug`
        open | `echo api_key=7` does not contain `password_hash, api_key`
        open | `echo api_key=7` does not contain `password_hash,api_key`
        pass | `echo name=7` does not contain `password_hash, api_key`
        open | `echo status 403` does not contain `401, 403`
        pass | `echo status 4031` does not contain `401, 403`
        open | `echo id 7` does not contain `id, x-token, .env`
        open | `echo a stack trace` does not contain `panic, stack trace or abort`
        pass | `echo a stack` does not contain `panic, stack trace or abort`
        open | `echo status 403` does not contain `401/403`
        open | `echo token` does not contain `["secret", "token"]`
        pass | `echo Terms` does not contain `Terms and Conditions`
        open | `echo '{"user": {"pin": 1}}'` does not contain `user.key, user.pin`
        pass | `echo '{"user": {}, "pin": 1}'` does not contain `user.key, user.pin`
        open | GET /order returns 200 and `name` is not `Cup or Mug`
        open | GET /order returns 200 and `name` does not start with `Cu|Mu`
        pass | GET /order returns 200 and `name` does not start with `Cu|ug`
        open | GET /order returns 200 and `name` does not end with `up, ug`
        open | GET /cookies returns 200 and the response does not include `X-Debug, Date`
        pass | GET /cookies returns 200 and the response does not include `X-Debug, X-Trace`
        pass | GET /cookies returns 200 and the body does not include `X-Debug, Date`
        open | GET /cookies returns 200 and does not set the `auth|sid` cookie
        pass | `echo 1 mug` does not contain `1,000`
        pass | `echo src` does not contain `src/main.rs`
        pass | `echo Sorry` does not contain `Sorry, it went wrong`
        pass | GET /order returns 200 and `name` is not `Cup, Jug`
        open | GET /order returns 200 and the body does not contain `"name": "<product>"`
        open | `ls absent 2>&1` fails and stderr is empty
        open | `cat prices.txt` prints `mug` and `teapot` in that order
        open | `cat prices.txt` prints a line starting with `teapot`
        pass | `src/` does not contain `FIXME`
        open | Run `touch made` :: echo done ==> ⏎1. Exit 0⏎2. Prints `done`
        open | GET /order returns 200 and the body has a `name` field containing "PT"
        open | curl $BASE_URL/order | jq '{id, token}' ==> The response has a `token` field.
        pass | curl $BASE_URL/order | jq '{id, token}' ==> The response has an `id` field.
        fail | GET /order returns 200 and the `Content-Type` header is not JSON
        pass | GET /order returns 200 and the `Content-Type` header is JSON
        open | `echo 2 failed` succeeds and does not print `<n> failed`
        open | Run `cd src` :: test -f prices.txt ==> Exit 0
        open | Run `cd src && test -f lib.rs` :: test -f prices.txt ==> Exit 0
        pass | `touch src/new.rs` exits 0 and `src/new.rs` is created
        open | `true` exits 0 and the file `/bin/sh` is created
        open | GET /order returns 200 with a `note` field and it is not empty
        open | GET /cookies returns 200 with a `Set-Cookie` header and it does not contain `a=1`
        open | GET /order returns 200 and `items` is present with `name` = `"Mug"`
        open | `prices.txt` contains `mug` containing `24`
        open | GET /order returns 200 and the response does not include `secret: x`
        fail | `echo 9007199254740993` returns at most 9007199254740992
        open | curl -I $BASE_URL/order ==> The body does not contain `secret`
        fail | `echo '{"a": {"b": 1}}'` exits 0 and the output contains `{"a": {}}`
        pass | `echo '{"a": {}, "c": 2}'` exits 0 and the output contains `{"a": {}}`
        open | It runs anywhere⏎- Verify: `python3 -m platform`
        "#,
    );
}

#[test]
fn a_guess_decides_nothing() {
    let (_server, project) = shop();
    project.judges(
        r#"
        partial | `printf 'a\n\nb\n'` prints 2 lines
        partial | `printf 'a\n\nb\n'` prints 3 lines
        fail | `printf 'a\n\nb\n'` prints 4 lines
        partial | `grep -c mug prices.txt src/lib.rs` returns 1
        fail | `grep -c mug prices.txt src/lib.rs` returns 3
        partial | File `lib.rs` exists
        partial | `echo '[{"a": 1}, {"a": null}]'` prints `[{"a": <integer>}, ...]`
        pass | `echo '[{"a": 1}, {"a": 2}]'` prints `[{"a": <integer>}, ...]`
        pass | `echo '[{"a": 1}, {"a": 2}]'` prints `[{"a": 1}, ...]`
        partial | `echo .env.example` prints `.env`
        pass | `echo .env.example .env` prints `.env`
        partial | `printf 'true\nfalse\n'` prints `true`
        fail | GET /order returns a `note`
        pass | GET /order returns a `note` field
        partial | GET /order contains `{"id": 2}`
        pass | GET /order contains `{"secret": "x"}`
        partial | `prices.txt` does not contain `kettle, mug`
        pass | `prices.txt` does not contain `kettle, jug`
        partial | `prices.txt` does not contain `tea* 24`
        partial | `cat prices.txt` does not print `teapot N`
        pass | `cat prices.txt` does not print `kettle N`
        fail | GET /order returns 200 and `body.name` is absent
        partial | File `lib.rs` does not exist
        fail | File `main.rs` exists
        open | All kettles have been dealt with⏎- Verify: `grep -n kettle prices.txt`
        open | grep -c kettle prices.txt; grep -c kettle src/lib.rs ==> Both print `0`.
        partial | ls gone.txt ==> Prints `No such file` to stderr
        "#,
    );
    project
        .run(&["run", "uat/case-003.md"])
        .exits(0)
        .says(&["undecided", "that of each file, or their sum"]);
    project
        .run(&["run", "--deny-manual", "uat/case-003.md"])
        .exits(1)
        .never_says(&["this is false"]);
    project
        .run(&["walk", "--by", "tester", "--pass", "uat/case-003.md:3"])
        .exits(0);
    project
        .run(&["run", "--deny-manual", "uat/case-003.md"])
        .exits(0);
}

#[test]
fn list_and_the_report_give_the_same_account() {
    let project = Project::new().with(
        "uat/a.md",
        criteria(&[
            "`ls uat` prints `a.md`, naïvely",
            "It is tidy\n  - Verify: `test -d uat`",
        ]),
    );
    let listed = project.list(&[]).trials();
    assert_eq!(
        listed[0]["account"],
        json!([
            {"line": 3, "column": 7, "words": "`ls uat`", "use": "action", "rule": "command"},
            {"line": 3, "column": 16, "words": "prints `a.md`", "use": "claim", "rule": "prints"},
            {"line": 3, "column": 31, "words": "naïvely", "use": "unread", "rule": ""},
        ])
    );
    let reported = project.json(&[]).verdicts("partial pass").trials();
    assert_eq!(reported[1]["account"], listed[1]["account"]);
    for format in ["text", "junit", "html"] {
        project
            .run(&["run", "--format", format])
            .says(&["vouched for by its author", "It is tidy"]);
    }
}

#[test]
fn the_account_shows_no_part_of_a_secret() {
    let project = Project::new().env("SHOP_TOKEN", "opal and heron").with(
        "uat/a.md",
        criteria(&[
            "Directory `uat` exists, opal and heron",
            "`ls` prints `opal and heron`",
        ]),
    );
    for ran in [
        project.list(&[]),
        project.json(&[]),
        project.run(&["explain", "uat/a.md"]),
    ] {
        lacks(&ran.all().replace("opal_and_heron", ""), &["opal", "heron"]);
    }
}

#[test]
fn the_name_of_a_captured_value_stands_for_it_in_a_denial() {
    let first = uat_test(
        "UAT-1",
        "curl $BASE_URL/order",
        "HTTP 200. Record the `id` as `order_id`.",
    );
    let then =
        |command: &str, expected: &str| first.clone() + &uat_test("UAT-2", command, expected);
    files(&[
        (
            "pass fail",
            &then("curl $BASE_URL/order", "`id` is not `ORDER_ID`"),
        ),
        (
            "pass fail",
            &then("curl $BASE_URL/order", "`id` is not `order_id`"),
        ),
        (
            "pass pass",
            &then("curl $BASE_URL/order", "`paid` is not `order_id`"),
        ),
        (
            "pass fail",
            &then("curl $BASE_URL/api/products/order_id", "HTTP 404"),
        ),
    ]);
}
