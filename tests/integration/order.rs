//! UAT files: order, captured values, prerequisites and cleanup.

use crate::support::server::Server;
use crate::support::{Project, criteria, uat_test};

const CREATE: &str = r#"curl -sS -d '{"product":2,"quantity":3}' "$BASE_URL/api/orders""#;

fn orders(status: u16) -> String {
    [
        uat_test("UAT-API-001", "curl -sS $BASE_URL/health", "HTTP 200"),
        uat_test(
            "UAT-API-002",
            CREATE,
            &format!("HTTP {status}. Record the `id`."),
        ),
        uat_test("UAT-API-003", "curl -sS $BASE_URL/api/products", "HTTP 200"),
        uat_test(
            "UAT-API-004",
            "curl -sS $BASE_URL/api/orders/<id-from-UAT-API-002>",
            "`total` is `24`",
        ),
    ]
    .concat()
}

#[test]
fn tests_run_in_order_and_pass_values_on() {
    let server = Server::shop();
    server
        .project()
        .with("uat/orders.md", orders(201))
        .json(&["-j", "8"])
        .exits(0)
        .verdicts("pass pass pass pass");
    assert_eq!(
        server.log(),
        [
            "GET /health",
            "POST /api/orders",
            "GET /api/products",
            "GET /api/orders/1"
        ]
    );
}

#[test]
fn a_value_from_a_failed_test_blocks() {
    Server::shop()
        .project()
        .with("uat/orders.md", orders(200))
        .json(&[])
        .exits(1)
        .verdicts("pass fail pass blocked");
}

#[test]
fn a_filter_first_runs_what_the_test_refers_to() {
    let server = Server::shop();
    let project = server.project().with("uat/orders.md", orders(201));
    project
        .json(&["UAT-API-004"])
        .verdicts("pass")
        .says(&["ran first", "UAT-API-002, UAT-API-003"]);
    project.json(&["UAT-API-003"]).verdicts("pass");
    assert_eq!(
        server.log(),
        [
            "POST /api/orders",
            "GET /api/products",
            "GET /api/orders/1",
            "GET /api/products"
        ]
    );
    project
        .run(&["run", "UAT-API-009"])
        .exits(2)
        .says(&["no file or trial matches"]);
}

#[test]
fn the_set_up_file_serves_every_file_and_its_token_stays_secret() {
    let login = uat_test(
        "UAT-SETUP-001",
        r#"curl -sS -d '{"password":"oolong"}' $BASE_URL/api/login"#,
        "HTTP 200\n- **Capture**: `TOKEN` from `.token`",
    );
    let me = uat_test(
        "UAT-API-001",
        r#"curl -sS -H "Authorization: Bearer $TOKEN" $BASE_URL/api/me"#,
        "HTTP 200",
    );
    let server = Server::shop();
    let project = server.project().with("uat/setup.md", login).with(
        "uat/a.md",
        me + &uat_test("UAT-API-002", "echo $TOKEN", "Prints `x`"),
    );
    project
        .json(&[])
        .verdicts("pass fail pass")
        .never_says(&["shop-session"]);
    project
        .json(&["uat/a.md"])
        .verdicts("pass fail")
        .never_says(&["shop-session"]);
}

#[test]
fn the_set_up_file_runs_before_any_selection() {
    let seeded = criteria(&["File `seeded` exists"]);
    let project = Project::new()
        .with("uat/setup.md", uat_test("UAT-1", "touch seeded", "Exit 0"))
        .with("uat/a.md", &seeded)
        .with("uat/b.md", &seeded);
    for selection in ["uat::a", "uat/b.md", "--shard=1/3", "--shard=2/3"] {
        project.json(&[selection]).verdicts("pass");
        std::fs::remove_file(project.path("seeded")).unwrap();
    }
    project.write("uat/setup.md", uat_test("UAT-1", "false", "Exit 0"));
    project
        .json(&["uat::a"])
        .verdicts("fail")
        .says(&["it sets the run up: UAT-1 (which failed)"]);
}

#[test]
fn a_captured_value_is_never_shell_syntax() {
    let first = uat_test(
        "UAT-1",
        r#"echo '{"id":"$(touch hit); x"}'"#,
        "Exit 0. Record the `id`.",
    );
    let project = Project::new().with(
        "uat/a.md",
        first
            + &uat_test(
                "UAT-2",
                "echo <id-from-UAT-1> '<id-from-UAT-1>'",
                "Prints `touch`",
            ),
    );
    project.json(&[]).verdicts("pass pass");
    assert!(!project.has("hit"));
}

fn gated(prerequisite: &str, flags: &[&str], verdict: &str) {
    let text = format!(
        "## Prerequisites\n- {prerequisite}\n\n## Tests\n{}",
        uat_test("UAT-1", "touch ran", "Exit 0")
    );
    let project = Project::new().with("uat/a.md", text);
    project.json(flags).verdicts(verdict);
    assert_eq!(
        (project.has("ran"), project.has("seeded")),
        (verdict == "pass", false),
        "{prerequisite}"
    );
}

#[test]
fn prerequisites_are_a_hard_gate_and_their_code_is_never_run() {
    gated("[ ] Test data is loaded: `touch seeded`", &[], "blocked");
    gated("[x] Test data is loaded: `touch seeded`", &[], "pass");
    gated(
        "[ ] Test data is loaded",
        &["--assume-prerequisites"],
        "pass",
    );
    gated(
        "[ ] Test data is loaded\n  - Verify: `test -d uat`",
        &[],
        "pass",
    );
    gated(
        "[x] `NEVER_SET` is set",
        &["--assume-prerequisites"],
        "blocked",
    );
    gated("[ ] `NEVER_SET` is **not** set", &[], "pass");
    gated("[ ] Node.js is installed", &[], "pass");
    gated("[ ] Node.js is installed (v99 or later)", &[], "blocked");
}

fn steps_expecting(word: &str) -> String {
    format!(
        "### UAT-{word}: A\n- **Steps**:\n  1. Run `echo one`\n  \
         2. Verify the output is `{word}`\n  3. Run `echo two`\n- **Expected**: Exit 0\n"
    )
}

#[test]
fn a_step_is_about_the_command_before_it() {
    Project::new()
        .with("uat/a.md", steps_expecting("one") + &steps_expecting("two"))
        .json(&[])
        .verdicts("pass fail");
}

#[test]
fn cleanup_runs_after_a_failure() {
    let text = uat_test("UAT-1", "touch scratch; false", "Exit 0")
        + "## Cleanup\n```bash\nmv scratch cleaned\n```\n";
    let project = Project::new().with("uat/a.md", text);
    project.json(&[]).verdicts("fail");
    assert!(project.has("cleaned"));
}

#[test]
fn manual_criteria_can_be_denied_and_automation_turned_off() {
    let project = Project::new().with(
        "uat/a.md",
        criteria(&["`touch ran` exits 0", "(MANUAL) It looks right"]),
    );
    project.write("mdaccept.yaml", "autoVerify:\n  enabled: false\n");
    project.json(&[]).exits(0).verdicts("manual manual");
    assert!(!project.has("ran"));
    project.write("mdaccept.yaml", "");
    project
        .run(&["run"])
        .exits(0)
        .says(&["1 criterion still needs a person"]);
    project
        .json(&["--deny-manual"])
        .exits(1)
        .verdicts("pass fail");
    project
        .env("MDACCEPT_DENY_MANUAL", "1")
        .json(&[])
        .verdicts("pass fail");
}

#[test]
fn a_ticked_box_is_checked_again() {
    let text = criteria(&["File `absent` exists"]) + &uat_test("UAT-1", "false", "Exit 0");
    Project::new()
        .with("uat/a.md", text.replace("[ ]", "[x]"))
        .json(&[])
        .verdicts("fail fail");
}

#[test]
fn a_prerequisite_in_prose_gates_too() {
    for (head, verdict) in [
        (
            "## Prerequisites\nThe catalogue has been loaded.",
            "blocked",
        ),
        (
            "**Prerequisites**: The catalogue has been loaded",
            "blocked",
        ),
        (
            "## Before you begin\n- [ ] The catalogue is loaded",
            "blocked",
        ),
        ("## Prerequisites\nNone required.", "pass"),
        (
            "## Prerequisites\nCheck these first.\n\n- [x] The catalogue is loaded",
            "pass",
        ),
    ] {
        let text = format!(
            "{head}\n\n## Tests\n{}",
            uat_test("UAT-1", "test -d uat", "Exit 0")
        );
        Project::new()
            .with("uat/a.md", text)
            .json(&[])
            .verdicts(verdict);
    }
}

#[test]
fn none_with_an_exception_still_gates() {
    let text = format!(
        "## Prerequisites\n- None, except a loaded catalogue\n\n## Tests\n{}",
        uat_test("UAT-1", "test -d uat", "Exit 0")
    );
    Project::new()
        .with("uat/a.md", text)
        .json(&[])
        .verdicts("blocked");
}

#[test]
fn a_captured_value_is_filled_in_where_it_names_a_key() {
    let stock = r#"echo '{"stock": {"mug": 3}}'"#;
    let tests = uat_test("UAT-1", r#"echo '{"id": "mug"}'"#, "Record the `id`.")
        + &uat_test("UAT-2", stock, "`stock` contains `<id-from-UAT-1>`")
        + &uat_test("UAT-3", stock, "`stock` does not contain `<id-from-UAT-1>`");
    let project = Project::new().with("uat/a.md", tests);
    project.json(&[]).verdicts("pass pass fail");
}
