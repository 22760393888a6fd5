//! Words and blocks that carry meaning are used, or keep their item from passing.

use serde_json::json;

use crate::support::server::{Server, json_reply, reply};
use crate::support::{Project, criteria, lacks, uat_test};

fn shop() -> (Server, Project) {
    let server = Server::shop_with(|request| match request.url() {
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
fn files(cases: &[(&str, &str)]) {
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
        open | GET /order returns 200⏎- `items` is an array⏎- each item has `id`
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
        pass | GET /order returns 200 and `name` is not `Cup, Jug`
        open | GET /order returns 200 and the body does not contain `"name": "<product>"`
        open | `ls absent 2>&1` fails and stderr is empty
        open | `cat prices.txt` prints `mug` and `teapot` in that order
        open | `cat prices.txt` prints a line starting with `teapot`
        open | `src/` does not contain `FIXME`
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
        open | `echo 9007199254740993` returns at most 9007199254740992
        open | curl -I $BASE_URL/order ==> The body does not contain `secret`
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
fn what_stands_above_an_item_is_part_of_it() {
    let exists = "- [ ] File `prices.txt` exists\n";
    let under = |lead: &str| format!("## Acceptance Criteria\n{lead}\n\n{exists}");
    files(&[
        ("pass", &under("All of the following must hold:")),
        ("open", &under("After a reset:")),
        ("open", &under("> None of the following may be true:")),
        ("open", &under("### Without a licence")),
        ("pass", &under("### Prices")),
        ("open", &under("**Database down:**")),
        ("open", &under("### Forbidden")),
        ("open", &under("### Scenario 2: Without a token")),
        (
            "open",
            &format!("## API\nAll paths are relative to `src/`.\n### Checks\n{exists}"),
        ),
        (
            "open",
            &format!("## API\n```sh\ncd src\n```\n### Checks\n{exists}"),
        ),
        ("open", &under("### No `a.txt` left behind")),
        (
            "open",
            &format!("## Reset\nDelete `prices.txt` before these.\n### Checks\n{exists}"),
        ),
        (
            "open",
            "## Verification Command\n**Primary**: `ls`\n**Evidence**: `a.xml` is written\n",
        ),
        ("open", &under("### Stop the server")),
        ("open", &format!("## Verification in `src/`\n{exists}")),
        (
            "open",
            &format!("# Shop\nAll commands run from `src/`.\n\n## Checks\n{exists}"),
        ),
        (
            "pass",
            &format!("# Shop\nThese checks cover the price list.\n\n## Checks\n{exists}"),
        ),
        ("open", &under("### AC1: GET /health returns 500")),
        ("open", &under("### The user is logged in")),
        (
            "open",
            &format!("## Acceptance Criteria (run from `src/`)\n{exists}"),
        ),
        (
            "pass",
            &format!("## Success Criteria (what must be TRUE)\n{exists}"),
        ),
        (
            "open",
            "## Verification Command\n**Primary** (from `src/`): `test -d src`\n",
        ),
        (
            "pass",
            "## Verification Command\n**Primary** (bash): `test -d src`\n",
        ),
        (
            "open open",
            "## Verification\n1. Stop the database\n2. GET /health returns 200\n",
        ),
        (
            "open",
            &format!(
                "## Degraded\nWith the database stopped:\n\n{}",
                uat_test("UAT-1", "test -d .", "Exit 0")
            ),
        ),
        (
            "open",
            "<verification>\nAs an admin:\n```bash\ntest -d .\n```\n</verification>\n",
        ),
        (
            "open",
            &format!("**Verification** (run in `src/`):\n{exists}"),
        ),
        (
            "pass",
            &format!("**Verification** (from the story):\n{exists}"),
        ),
    ]);
}

#[test]
fn no_demand_goes_without_a_trial() {
    let test = uat_test("UAT-1", "test -f prices.txt", "Exit 0");
    let must_haves = |yaml: &str| format!("---\nmust_haves:\n{yaml}\n---\n");
    files(&[
        (
            "blocked",
            &format!("## Prerequisites & Setup\n- File `absent.txt` exists\n\n## Tests\n{test}"),
        ),
        (
            "fail pass",
            "## ADDED Requirements\n### Requirement: A\nGET /health returns 500.\n#### Scenario: B\n- `ls` exits 0\n",
        ),
        (
            "blocked",
            &format!("## Prerequisites\n```sh\ntest -f x\n```\n## Tests\n{test}"),
        ),
        (
            "pass fail",
            "## Story\n**Acceptance Criteria:**\n- `ls` exits 0\n### Errors\n- GET /notes returns 200\n",
        ),
        (
            "fail",
            "---\ntitle: A\nacceptance_criteria:\n  - GET /notes returns 200\n---\n",
        ),
        (
            "fail",
            "## Verification & Validation\n- GET /notes returns 200\n",
        ),
        (
            "fail fail",
            "## Task 1\n- **AC-2**: `false` exits 0\n\n**Verify:** `test -f x`\n",
        ),
        (
            "open",
            &test.replace(
                "- [ ] Pass",
                "- **Priority**: High\nThen check the log.\n- [ ] Pass",
            ),
        ),
        (
            "blocked",
            &format!("## Prerequisites\n- [x] Files\n  - `absent.txt` exists\n## Tests\n{test}"),
        ),
        (
            "open",
            &test.replace(
                "- **Command",
                "- **Priority**: High | **Expected status**: 404\n- **Command",
            ),
        ),
        (
            "fail",
            "<task>\n<name>A</name><acceptance_criteria>`x.txt` exists</acceptance_criteria>\n</task>\n",
        ),
        (
            "fail",
            "## Task 2\n**Verify:**\n```bash\ntest -f x\n```\nThen commit.\n",
        ),
        (
            "fail",
            "## Task 2\n**Verify:**\n- `x.txt` exists\n\nThen commit.\n",
        ),
        (
            "fail fail",
            "## Story\n- **AC-1.2** `x.txt` exists\n\n**FR-001**: `y.txt` exists\n",
        ),
        ("fail", "## Criteria\n### Notes\n- GET /notes returns 200\n"),
        (
            "fail",
            "| ID | Acceptance Criteria |\n|-|-|\n| AC-2 | GET /notes returns 200 |\n",
        ),
        (
            "fail",
            "<details>\n<summary>Acceptance Criteria</summary>\n\n- `false` exits 0\n</details>\n\n- More\n",
        ),
        (
            "open",
            "<task>\n<behavior>\n- It rounds up\n</behavior>\n</task>\n",
        ),
        (
            "fail",
            "## Constraints\n- **NFR-001**: GET /health returns 500\n",
        ),
        (
            "open",
            "## Criteria\n| Description | Command |\n|-|-|\n| `prices.txt` contains `kettle` | `test -d .` |\n",
        ),
        (
            "pass fail",
            &format!("{test}## Postconditions\n- File `absent.txt` exists\n"),
        ),
        (
            "open pass",
            &format!("## Tests\n**Expected for all tests**: the log is quiet\n\n{test}"),
        ),
        (
            "pass fail",
            &format!(
                "{test}## More\n| ID | Command | Expected Result |\n|-|-|-|\n| T-2 | `test -f x` | Exit 0 |\n"
            ),
        ),
        (
            "pass fail",
            &format!("{test}## Cleanup\n- [ ] File `prices.txt` does not exist\n- [ ] `rm -f x`\n"),
        ),
        (
            "blocked",
            &format!(
                "## Prerequisites\n| Tool | Version |\n|-|-|\n| `kiln` | 2.0 |\n\n## Tests\n{test}"
            ),
        ),
        (
            "open",
            &test.replace("- **Command", "- **Auth-Role**: admin\n- **Command"),
        ),
        (
            "pass",
            &test.replace("- **Command", "- **Auth-Required**: false\n- **Command"),
        ),
        (
            "open",
            &must_haves("  prohibitions:\n    - File `prices.txt` exists"),
        ),
        (
            "open",
            &must_haves("  truths: It sells tea\n  artifacts: []"),
        ),
        ("fail", &must_haves("  - File `absent.txt` exists")),
        (
            "pass",
            &must_haves(
                "  key_links:\n    - from: src/lib.rs\n      to: prices.txt\n      pattern: teapot",
            ),
        ),
        (
            "open",
            &must_haves(
                "  key_links:\n    - from: src/lib.rs\n      to: absent.txt\n      pattern: total",
            ),
        ),
        (
            "fail",
            &must_haves(
                "  key_links:\n    - from: src/lib.rs\n      to: prices.txt\n      pattern: kettle",
            ),
        ),
        (
            "fail",
            "<task>\n<verify>\n<automated timeout=\"30\">test -f x</automated>\n</verify>\n</task>\n",
        ),
        (
            "open",
            "### 1. Checkout\nThe order is placed\nresult: pending\n",
        ),
    ]);
}

#[test]
fn a_source_that_yields_nothing_is_named() {
    let project = Project::new()
        .with("mdaccept.yaml", "include: [uat/*.md, specs/*.md]")
        .with("uat/a.md", criteria(&["Directory `uat` exists"]))
        .with("uat/b.md", "# Ideas\n");
    project
        .run(&["run"])
        .exits(0)
        .says(&["`specs/*.md` matches no file", "uat/b.md yields no trial"])
        .never_says(&["`uat/*.md`", "uat/a.md yields"]);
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
