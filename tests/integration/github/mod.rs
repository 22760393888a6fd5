//! `mdaccept issue`, with a real git repository and a stand-in for the API.

mod api;
mod comments;
mod hosts;
mod limits;

use api::{Api, TOKEN};
use serde_json::json;

use crate::support::server::{Server, json_reply, reply};
use crate::support::{Project, cargo, holds, lacks};

const GOOD: &str = "- [ ] File `README.md` exists";
const BAD: &str = "- [ ] File `ABSENT.md` exists";

fn on_board(project: Project) -> Project {
    project
        .env("CC_PROJECT_ID", "board")
        .env("CC_STATUS_FIELD_ID", "field")
        .env("CC_STATUS_DONE_ID", "done")
}

#[test]
fn only_passes_are_ticked_and_evidence_gives_partial_at_most() {
    let body = "## Acceptance Criteria\r\n- [ ] File `README.md` exists and contains `Shop`  \r\n\
        - [ ] File `README.md` exists and contains `Store`\r\n\
        * [x] Parcels get tracking numbers\r\n- [ ] ~~Faxes are sent~~\r\n\
        - [ ] Refunds are idempotent | ask @team\r\n```\r\n- [ ] an example\r\n```";
    let api = Api::new()
        .issue("#1", body)
        .issue("#12", "- [ ] Vouchers expire");
    let project = api
        .project()
        .with("src/refund.rs", "\n#[test]\nfn refund_is_idempotent() {}\n")
        .commit("Tidy up (#12), unlike other/repo#1");
    project
        .run(&["issue", "1"])
        .exits(1)
        .says(&["It must stay open", "although its box is ticked"]);
    assert_eq!(api.body(1), body.replacen("[ ]", "[x]", 1));
    let comment = api.comment(1);
    holds(
        &comment,
        &[
            "## Acceptance Criteria Verification",
            "**Verified by**: mdaccept",
            "**Passed**: 1 / **Partial**: 1 / **Failed**: 2 / **N/A**: 1",
        ],
    );
    holds(&comment, &["src/refund.rs:3", "Keep this issue open"]);
    lacks(&comment, &["Tidy up", "@team", "Done"]);
    assert!(
        comment
            .lines()
            .filter(|line| line.starts_with('|'))
            .all(|row| row.matches('|').count() == 5)
    );
    project
        .run(&["issue", "https://example.invalid/acme/shop/issues/12"])
        .exits(1);
    holds(
        &api.comment(12),
        &[
            "PARTIAL",
            project
                .tool("git", &["rev-parse", "--short", "HEAD"])
                .stdout
                .trim(),
            "Tidy up",
        ],
    );
}

#[test]
fn a_drawn_box_is_ticked_and_no_other_bracket() {
    let api = Api::new().issue("#1", "- ☐ `README.md` does not contain `[draft]`");
    api.project().run(&["issue", "1"]).exits(0);
    assert_eq!(api.body(1), "- ☑ `README.md` does not contain `[draft]`");
}

#[test]
fn a_rerun_updates_our_own_comment_on_any_page() {
    let api = Api::new().issue("#1", BAD);
    let forged = json!("<!-- mdaccept:verification -->\nsomeone else's");
    for _ in 0..3 {
        api.data()
            .add_comment("acme/shop/issues/1", "other", &forged);
    }
    let project = api.project();
    project.run(&["issue", "1"]).exits(1);
    project
        .with("ABSENT.md", "")
        .run(&["issue", "1"])
        .exits(0)
        .says(&["Updated the comment"]);
    holds(&api.comment(1), &["**Overall**: PASS"]);
    assert_eq!(api.data().comments[0]["body"], forged);
}

#[test]
fn an_edit_during_the_run_survives_and_a_new_criterion_is_a_gap() {
    let api = Api::new().issue("#1", GOOD).hook(|request, data| {
        if request.contains("sub_issues") {
            data.issues.get_mut("acme/shop/issues/1").unwrap()["body"] =
                format!("New words\n- [ ] Added\n{GOOD}").into();
        }
        None
    });
    api.project()
        .run(&["issue", "1"])
        .exits(1)
        .says(&["edited during the run"]);
    assert_eq!(
        api.body(1),
        "New words\n- [ ] Added\n- [x] File `README.md` exists"
    );
}

#[test]
fn the_board_moves_only_for_a_pass_and_only_when_told() {
    let api = Api::new()
        .issue("#1", GOOD)
        .issue("#2", format!("{GOOD}\n- [ ] (deferred) Faxes"))
        .issue("#3", "It must be fast. Thanks.");
    let project = on_board(api.project());
    project
        .run(&["issue", "1", "--dry-run", "--yes"])
        .exits(0)
        .says(&["Would tick: 1", "### Results"]);
    assert_eq!(api.writes(), [""; 0]);
    project
        .run(&["issue", "1"])
        .exits(0)
        .says(&["--yes moves it"]);
    project
        .run(&["issue", "1", "--strict", "--yes"])
        .exits(0)
        .never_says(&["Done"]);
    project
        .run(&["issue", "2", "3", "--yes"])
        .exits(1)
        .says(&["no criteria is no pass", "Candidate: It must be fast."]);
    assert!(api.data().moves.is_empty());
    project
        .run(&["issue", "1", "--yes", "--quiet"])
        .exits(0)
        .never_says(&["comment"]);
    assert_eq!(
        api.data().moves,
        [json!({ "project": "board", "item": "item", "field": "field", "option": "done" })]
    );
}

#[test]
fn no_open_box_is_lost() {
    for more in [
        "## Cleanup\n- [ ] Remove `flag`",
        "- [ ] Pass (all browsers)",
        "- [ ] #2 is reverted",
        "- [ ] ~~Old~~ `ABSENT.md` exists",
    ] {
        Api::new()
            .issue("#1", format!("{GOOD}\n{more}"))
            .issue("#2", GOOD)
            .project()
            .run(&["issue", "1"])
            .exits(1)
            .never_says(&["N/A"]);
    }
}

#[test]
fn an_epic_needs_every_child() {
    let api = Api::new()
        .issue("#1", format!("- [ ] #2 Search\n- [ ] acme/web#3\n{GOOD}"))
        .issue("#2", GOOD)
        .issue("acme/web#3", GOOD);
    let api = api
        .issue("#4", GOOD)
        .issue("#5", GOOD)
        .issue("#6", BAD)
        .issue("#7", "- [ ] #8")
        .issue("#8", format!("{GOOD}\n- [ ] #7"))
        .issue("#9", "- [ ] #404\n- [ ] #2");
    api.data().issues.get_mut("acme/shop/issues/4").unwrap()["children"] = json!([
        "acme/shop/issues/2",
        "acme/shop/issues/5",
        "acme/shop/issues/6"
    ]);
    let project = api.project();
    project.run(&["issue", "1"]).exits(0);
    assert_eq!(api.body(1).matches("[x]").count(), 3);
    lacks(
        &(api.comment(1) + &api.writes().concat()),
        &["Title of acme/web", "/acme/web/"],
    );
    project.run(&["issue", "4"]).exits(1).says(&["#6 is FAIL"]);
    project
        .run(&["issue", "7"])
        .exits(1)
        .says(&["a cycle cannot pass"]);
    project
        .run(&["issue", "9"])
        .exits(1)
        .says(&["It cannot be read: not found"]);
    assert_eq!(api.body(9), "- [ ] #404\n- [x] #2");
}

#[test]
fn a_pull_request_is_a_finished_child_once_it_is_merged() {
    let mut api = Api::new()
        .issue(
            "#1",
            "- [ ] #10 Search\n- [ ] https://example.invalid/acme/shop/pull/10",
        )
        .issue("#2", "- [ ] #10\n- [ ] #11\n- [ ] #12\n- [ ] #13")
        .issue("#3", "- [ ] File `ABSENT.md` exists #10")
        .issue("#13", BAD);
    for (number, state, merged_at) in [
        (10, "closed", Some("2020-01-02T00:00:00Z")),
        (11, "closed", None),
        (12, "open", None),
    ] {
        api = api.issue(&format!("#{number}"), GOOD);
        let mut data = api.data();
        let pull = data
            .issues
            .get_mut(&format!("acme/shop/issues/{number}"))
            .unwrap();
        pull["state"] = state.into();
        pull["pull_request"] = json!({ "merged_at": merged_at });
    }
    api.data().issues.get_mut("acme/shop/issues/13").unwrap()["state"] = "closed".into();
    let project = api.project();
    project
        .run(&["issue", "1"])
        .exits(0)
        .says(&["It is merged"]);
    project
        .run(&["issue", "2"])
        .exits(1)
        .says(&["It is not merged"]);
    assert_eq!(api.body(2), "- [x] #10\n- [ ] #11\n- [ ] #12\n- [ ] #13");
    project.run(&["issue", "3"]).exits(1);
    lacks(&api.body(3), &["[x]"]);
    project
        .run(&["issue", "10"])
        .exits(1)
        .says(&["not an issue"]);
    lacks(&api.writes().concat(), &["/10", "/11", "/12"]);
}

#[test]
fn one_issues_error_does_not_stop_the_others() {
    let api = Api::new()
        .issue("#2", GOOD)
        .issue("#3", json!(null))
        .issue("#6", GOOD)
        .issue("#7", GOOD)
        .hook(|request, _| match request.rsplit('/').next() {
            Some("4") => Some(json_reply(410, &json!({}))),
            Some("5") => Some(reply(301, &[("Location", "/repos/acme/shop/issues/6")], "")),
            Some("8") => Some(reply(
                301,
                &[("Location", &crate::support::server::closed_url())],
                "",
            )),
            Some("9") => Some(reply(
                403,
                &[
                    ("x-ratelimit-remaining", "0"),
                    ("x-ratelimit-reset", "9999999999"),
                ],
                "{}",
            )),
            _ => None,
        });
    api.data().issues.get_mut("acme/shop/issues/2").unwrap()["pull_request"] = json!({});
    let ran = api
        .project()
        .run(&["issue", "1", "2", "3", "4", "5", "8", "9", "7"])
        .exits(1)
        .never_says(&[TOKEN]);
    ran.says(&[
        "#1: not found",
        "#2: it is a pull request",
        "no criteria",
        "#4: it was deleted",
        "moved to #6",
        "another host",
        "rate limit",
    ]);
    holds(&(api.body(6) + &api.body(7)), &["exists- [x]"]);
    api.project()
        .env("GITHUB_TOKEN", "")
        .run(&["issue", "7"])
        .exits(1)
        .says(&["no GitHub token"]);
    api.project()
        .env("GITHUB_TOKEN", "")
        .with_program("gh", &format!("echo {TOKEN}"))
        .run(&["issue", "7"])
        .exits(0);
}

#[test]
fn a_retry_never_posts_twice() {
    let mut was_limited = false;
    let mut has_landed = false;
    let api = Api::new().issue("#1", GOOD).hook(move |request, data| {
        if !std::mem::replace(&mut was_limited, true) {
            return Some(reply(429, &[("Retry-After", "0")], "{}"));
        }
        if !request.starts_with("POST") || std::mem::replace(&mut has_landed, true) {
            return None;
        }
        data.add_comment(
            "acme/shop/issues/1",
            "verifier",
            &json!("<!-- mdaccept:verification -->"),
        );
        Some(reply(502, &[], ""))
    });
    api.project().run(&["issue", "1"]).exits(0);
    holds(&api.comment(1), &["PASS"]);
}

#[test]
fn a_long_comment_fits() {
    let api = Api::new().issue(
        "#1",
        (0..400)
            .map(|number| format!("- [ ] {number} {}\n", "<&> ".repeat(35)))
            .collect::<String>(),
    );
    api.project().run(&["issue", "1"]).exits(1);
    holds(
        &api.comment(1),
        &[
            "**Total criteria**: 400",
            "left out for the size limit",
            "Keep this issue open",
        ],
    );
}

#[test]
fn a_hostile_issue_gets_nothing() {
    let shop = Server::shop();
    let other = Server::shop();
    let outside = Project::new().with("private.txt", "outside-words");
    let private = outside.path("private.txt").display().to_string();
    let port = other.url.rsplit(':').next().unwrap();
    let attempts = [
        "`touch ran` exits 0".to_owned(),
        "It works\n  - Verify: `touch ran`".into(),
        "`curl $BASE_URL/health | jq env` exits 0".into(),
        "GET /health returns 200 and jq `env.PRIVATE == \"variable-words\"`".into(),
        format!("File `{private}` contains `outside`"),
        format!("File `uat/../..{private}` does not exist"),
        "File `link/private.txt` contains `outside`".into(),
        "File `ignored.txt` contains `ignored`".into(),
        "`./` contains the text `ignored`".into(),
        "`link/` contains the text `outside`".into(),
        "In `link/private.json`, `a` is 1".into(),
        "`README.md` differs from `ignored.txt`".into(),
        "GET /health returns 200 and the body differs from `ignored.txt`".into(),
        "GET /health returns 200 and `ignored.txt` is unchanged".into(),
        "File `.git/config` contains `acme`".into(),
        "Environment variable `PRIVATE` is `x`".into(),
        "GET /health?leak=$PRIVATE returns 200".into(),
        "GET /health with header `X-Leak: $PRIVATE` returns 200".into(),
        "DELETE /api/orders/1 returns 404".into(),
        format!("GET {}/health returns 200", other.url),
        format!("GET $BASE_URL@127.0.0.1:{port}/health returns 200"),
        format!("`curl localhost:{port}/health` returns 200"),
        format!("The server is listening on port {port}"),
        format!("The page at {} shows \"Tea Shop\"", other.url),
        "GET /api/products/1 returns `{\"name\": \"x\"}`".into(),
        "File `README.md` contains `x`".into(),
    ];
    let body: String = attempts
        .iter()
        .map(|attempt| format!("- [ ] {attempt}\n"))
        .collect();
    let api = Api::new().issue(
        "#1",
        format!(
            "## Prerequisites\n- [x] Ready\n  - Verify: `touch ran`\n\
             ## Acceptance Criteria\n{body}## Cleanup\n```bash\ntouch ran\n```"
        ),
    );
    let project = api
        .project()
        .with(".gitignore", "ignored.txt")
        .with("ignored.txt", "ignored-words")
        .with("README.md", "readme-words");
    let project = project
        .env("PRIVATE", "variable-words")
        .env("MDACCEPT_BASE_URL", &shop.url);
    std::os::unix::fs::symlink(outside.path(""), project.path("link")).unwrap();
    let said = project.run(&["issue", "1"]).exits(1).all() + &api.comment(1);
    holds(&said, &["**Passed**: 0", "--allow-commands"]);
    lacks(
        &said,
        &["outside-words", "ignored-words", "readme-words", "Teapot"],
    );
    assert_eq!(
        (project.has("ran"), other.log(), shop.log()),
        (false, vec![], vec!["GET /api/products/1".into()])
    );
}

#[test]
fn offline_it_runs_gates_bound_tests_and_allowed_commands() {
    let project = cargo::bare("issue-bound")
        .with("src/lib.rs", "// verifies: #19/2\n#[test] fn refunds() {}");
    let project = project.with(
        "body.md",
        "## Requirements\n1. All tests pass\n2. Refunds are idempotent\n3. `test -d src` exits 0\n",
    );
    project
        .run(&["issue", "19", "--body-file", "body.md"])
        .exits(1)
        .says(&["1  PASS", "2  PASS", "--allow-commands"]);
    project
        .run(&["issue", "19", "--body-file", "body.md", "--allow-commands"])
        .exits(0);
    project
        .run(&["issue", "1", "--body-file", "body.md", "--allow-commands"])
        .exits(1);
}
