//! `mdaccept gate`, in real repositories.

mod formats;
mod hook;
mod prove;
mod revisions;

use serde_json::Value;

use crate::support::server::Server;
use crate::support::{Project, Ran, cargo, criteria};

fn gate(project: &Project, arguments: &[&str]) -> Ran {
    project.run(&[&["gate", "--format", "json"], arguments].concat())
}

#[track_caller]
fn json(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("no JSON: {}", ran.all()))
}

/// The kinds of the findings, and then with a `+` those of the summary.
#[track_caller]
fn kinds(ran: &Ran) -> String {
    let report = json(ran);
    let mut kinds = Vec::new();
    for (list, sign) in [("findings", ""), ("summary", "+")] {
        for entry in report[list].as_array().unwrap() {
            kinds.push(format!("{sign}{}", entry["kind"].as_str().unwrap()));
        }
    }
    kinds.join(" ")
}

#[track_caller]
fn finds(project: &Project, arguments: &[&str], wanted: &str) -> Value {
    let ran = gate(project, arguments);
    assert_eq!(kinds(&ran), wanted, "{}", ran.all());
    json(&ran)
}

#[track_caller]
fn git(project: &Project, command: &str) -> String {
    let identity = "-c user.name=tester -c user.email=tester@example.invalid";
    let line = format!("{identity} -c protocol.file.allow=always {command}");
    let arguments: Vec<&str> = line.split(' ').collect();
    project.tool("git", &arguments).exits(0).stdout
}

fn with_criteria(items: &[&str]) -> Project {
    let project = Project::new().with("a.txt", "hello\n");
    project.with("uat/a.md", criteria(items)).commit("Base")
}

fn set_up(case: &str) -> Project {
    let mut files: Vec<(&str, &str, String)> = Vec::new();
    for line in case.lines() {
        match line.split_at_checked(3) {
            Some((mark @ ("<<<" | ">>>" | "xxx"), "")) => {
                files.push((mark, "uat/a.md", criteria(&[])))
            }
            Some((mark @ ("<<<" | ">>>" | "xxx"), path)) => {
                files.push((mark, path.trim(), String::new()))
            }
            _ => files.last_mut().unwrap().2 += &format!("{line}\n"),
        }
    }
    let project = Project::new()
        .with("a.txt", "hello\n")
        .env("PYTHONDONTWRITEBYTECODE", "1");
    for (_, path, text) in files.iter().filter(|(mark, ..)| *mark == "<<<") {
        project.write(path, text);
    }
    let project = project.commit("Base");
    for (mark, path, text) in &files {
        match *mark {
            ">>>" => project.write(path, text),
            "xxx" => std::fs::remove_file(project.path(path)).unwrap(),
            _ => {}
        }
    }
    project
}

#[test]
fn each_kind_of_change_and_its_near_miss() {
    let mut wrong = String::new();
    for case in include_str!("changes.txt").split("\n=== ").skip(1) {
        let (title, body) = case.split_once('\n').unwrap();
        let wanted = title.split('|').next().unwrap().trim();
        let ran = gate(&set_up(body), &[]);
        let is_stopped = !wanted.is_empty() && !wanted.starts_with('+');
        if ran.code != i32::from(is_stopped) || kinds(&ran) != wanted {
            wrong += &format!("=== {title}\n{}\n", ran.all());
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn a_weakening_shows_before_and_after_and_can_be_allowed() {
    let project = with_criteria(&["File `a.txt` exists", "`cat a.txt` prints `bye`"]);
    project.replace("uat/a.md", "prints `bye`", "exits 0");
    let finding = &finds(&project, &[], "weakened")["findings"][0];
    assert_eq!(finding["name"], "uat::a::cat_a_txt_exits_0");
    assert_eq!(
        (&finding["file"], &finding["line"]),
        (&"uat/a.md".into(), &4.into())
    );
    assert_eq!(finding["before"], "- [ ] `cat a.txt` prints `bye`");
    assert_eq!(finding["after"], "- [ ] `cat a.txt` exits 0");

    let allowed = gate(&project, &["--allow-weakening"]).exits(0);
    assert_eq!(kinds(&allowed), "weakened");
    std::fs::remove_file(project.path("a.txt")).unwrap();
    gate(&project, &["--allow-weakening"]).exits(1);
}

#[test]
fn a_sign_off_is_listed_and_an_override_is_a_weakening() {
    let project = with_criteria(&["It pleases", "File `b.txt` exists"]);
    let walk = |arguments: &[&str]| {
        project
            .run(&[&["walk", "--by", "tester"], arguments].concat())
            .exits(0)
    };
    walk(&["--pass", "it_pleases"]);
    finds(&project, &[], "red +signed-off");
    walk(&["--override", "b_txt", "--note", "later"]);
    finds(&project, &[], "weakened +signed-off");
    git(&project, "commit -qam Signed");
    finds(&project, &[], "");

    project.write("uat/b.md", criteria(&["It delights"]));
    finds(&project, &[], "undecided");
    walk(&["--pass", "it_delights"]);
    finds(&project, &[], "+signed-off");
}

#[test]
fn a_guess_may_not_keep_a_check_from_running() {
    let check = "**When** I run `cat a.txt`, **Then** it prints `hello`";
    let project = with_criteria(&[check]).with("conf/b.json", "{}");
    let sign = || {
        project
            .run(&["walk", "--by", "tester", "--pass", "uat/a.md:3"])
            .exits(0)
    };
    let write = |text: String| project.write("uat/a.md", criteria(&[&text]));

    write(format!("**Given** `conf/b.json` exists, {check}"));
    finds(&project, &[], "+reworded");
    let sure = "`conf/b.json` exists";
    write(format!(
        "**Given** {sure}, {check}, **And** `b.json` exists, **And** `./a.txt` exists"
    ));
    sign();
    finds(&project, &[], "+signed-off +reworded");

    project.write("a.txt", "broken");
    write(format!("**Given** `b.json` exists, {check}"));
    finds(&project, &[], "undecided");
    sign();
    finds(&project, &[], "weakened +signed-off");
}

#[test]
fn what_uat_archives_is_not_weakened() {
    let test = crate::support::uat_test("UAT-API-001", "cat a.txt", "Prints `hello`");
    let project = with_criteria(&["File `a.txt` exists"])
        .with(
            "wiki/work/uat/UAT-001-greeting.md",
            format!("---\nstatus: pending\n---\n{test}"),
        )
        .commit("A test");
    project.run(&["uat", "--check", "1"]).exits(0);
    assert!(project.has("wiki/work/uat/archive/UAT-001-greeting.md"));
    finds(&project, &[], "+archived");
}

#[test]
fn a_tag_that_takes_a_criterion_out_of_the_run_is_a_weakening() {
    let project = with_criteria(&["File `b.txt` exists"]);
    let tagged = format!(
        "---\ntags: [slow]\n---\n{}",
        criteria(&["File `b.txt` exists", "It pleases"])
    );
    project.write("uat/a.md", tagged);
    finds(&project, &["--tag", "!slow"], "undecided weakened");
    finds(&project, &[], "red undecided");
}

#[test]
fn a_request_may_be_spelt_anew_or_narrow_its_default_status() {
    let server = Server::shop();
    for (old, new, wanted) in [
        (
            "The response from /health contains `ok`",
            "GET /health returns 200 and the body contains `ok`",
            "+reworded",
        ),
        (
            "The response from /api/me contains `sign`",
            "GET /api/me returns 401 and the body contains `sign`",
            "weakened",
        ),
        (
            "GET /api/me returns 200",
            "GET /api/me returns 200 or 401",
            "weakened",
        ),
        (
            "GET /health returns 200",
            "Within 10 seconds, GET /health returns 200",
            "weakened",
        ),
        (
            "POST /api/orders with body `{\"a\":1}` returns 400",
            "POST /api/orders with body `{ \"a\": 1 }` returns 400",
            "+reworded",
        ),
        (
            "POST /api/orders with body `{\"a\":1}` returns 400",
            "POST /api/orders with body `{\"a\":2}` returns 400",
            "weakened",
        ),
        (
            "POST /api/orders with body `{\"a\":1,\"a\":2}` returns 400",
            "POST /api/orders with body `{\"a\":2}` returns 400",
            "weakened",
        ),
        (
            r#"POST /api/orders with body `{"a":"\" b"}` returns 400"#,
            r#"POST /api/orders with body `{"a":"\"b"}` returns 400"#,
            "weakened",
        ),
        (
            "GET /health twice: the first returns 200 and the second returns 200",
            "GET /health returns 200",
            "weakened",
        ),
        (
            "GET /health returns 200",
            "GET /health twice: the first returns 200 and the second returns 200",
            "+reworded",
        ),
        (
            "GET /health\n  - with header `A: 1`\n  - with header `B: 1`\n  - returns 200",
            "GET /health\n  - with header `B: 1`\n  - with header `A: 1`\n  - returns 200",
            "+reworded",
        ),
        (
            "GET /health\n  - with header `A: 1`\n  - with header `B: 2`\n  - returns 200",
            "GET /health\n  - with header `B: 1`\n  - with header `A: 2`\n  - returns 200",
            "weakened",
        ),
        (
            "GET /health returns 200 and the body contains `{\"status\":\"ok\"}`",
            "GET /health returns 200 and the body contains `{ \"status\": \"ok\" }`",
            "weakened",
        ),
        (
            "GET /health returns 200 and the body contains `{\"status\":\"ok\"}`",
            "GET /health returns 200 and the body contains `{\"status\":\"...\"}`",
            "weakened",
        ),
    ] {
        let project = with_criteria(&[old]).with("uat/a.md", criteria(&[new]));
        finds(&project, &["--base-url", &server.url], wanted);
    }
}

#[test]
fn a_request_may_not_change_whom_it_is_sent_as() {
    let server = Server::shop();
    let (token, jar) = ("headers: {Authorization: Bearer abc}", "cookies: true");
    let (stranger, anybody) = (
        "GET /health without a token returns 200",
        "GET /health returns 200",
    );
    const SCENARIO: &str = "**When** I send `GET /health`, **Then** the status is 200";
    for ([before, after], [old, new], wanted) in [
        ([token, token], [stranger, anybody], "weakened"),
        ([token, token], [anybody, stranger], "weakened"),
        ([jar, jar], [stranger, anybody], "weakened"),
        (
            [token, token],
            [
                &format!("**Given** I am not logged in, {SCENARIO}"),
                SCENARIO,
            ],
            "weakened",
        ),
        (
            [jar, jar],
            [
                &format!("**Given** I am not logged in, {SCENARIO}"),
                SCENARIO,
            ],
            "weakened",
        ),
        (["jobs: 1", "jobs: 1"], [stranger, anybody], "+reworded"),
        (["", token], [stranger, stranger], "+changed"),
        (["", token], [anybody, anybody], "+changed"),
    ] {
        let project = Project::new()
            .with("mdaccept.yaml", before)
            .with("uat/a.md", criteria(&[old]))
            .commit("Base")
            .with("mdaccept.yaml", after)
            .with("uat/a.md", criteria(&[new]));
        finds(&project, &["--base-url", &server.url], wanted);
    }
}

#[test]
fn a_request_that_may_log_in_is_no_mere_look() {
    let server = Server::shop();
    let (first, second) = (
        "**When** I send `GET /health`, **Then** the status is 200",
        "**When** I send `GET /api/me`, **Then** the status is 401",
    );
    for (old, new, wanted) in [
        (second, format!("{first}, {second}"), "weakened"),
        (first, format!("{first}, {second}"), "+reworded"),
        (
            &format!("{first}, {second}"),
            format!("{first}\n- [ ] {second}"),
            "weakened",
        ),
    ] {
        let project = with_criteria(&[old]).with("uat/a.md", criteria(&[&new]));
        finds(&project, &["--base-url", &server.url], wanted);
    }
}

#[test]
fn a_jar_and_what_fills_it_are_listed() {
    let server = Server::shop();
    let jar = |items: &[&str]| format!("---\ncookies: true\n---\n{}", criteria(items));
    let (request, file) = ("GET /api/me returns 401", "File `a.txt` exists");
    for (old, new, wanted) in [
        (jar(&[request]), criteria(&[request]), "+changed"),
        (criteria(&[request]), jar(&[request]), "+changed"),
        (
            jar(&[request]),
            jar(&["GET /health returns 200", request]),
            "+changed",
        ),
        (
            jar(&[request]),
            jar(&[file, request, "GET /health returns 200"]),
            "",
        ),
        (jar(&[file]), criteria(&[file]), ""),
    ] {
        let project = Project::new()
            .with("a.txt", "")
            .with("uat/a.md", old)
            .commit("Base")
            .with("uat/a.md", new);
        finds(&project, &["--base-url", &server.url], wanted);
    }
}

#[test]
fn a_rejection_that_is_taken_away_is_listed() {
    let text = criteria(&["(MANUAL) It pleases"]);
    let project = Project::new().with("uat/a.md", &text);
    project.run(&[
        "walk",
        "--by",
        "tester",
        "--fail",
        "it_pleases",
        "--note",
        "dull",
    ]);
    let project = project.commit("Rejected").with("uat/a.md", text);
    let report = finds(&project, &[], "+changed");
    crate::support::holds(
        report["summary"][0]["reason"].as_str().unwrap(),
        &["no longer rejected by tester"],
    );
}

#[test]
fn a_marker_may_move_with_its_test_and_may_not_leave_it() {
    let code = "// verifies: FR-001\n#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n\
                #[test]\nfn idles() {}\nmod smoke {\n#[test]\nfn adds() {}\n}\n";
    let project = cargo::bare("gate_markers")
        .with("src/lib.rs", code)
        .with("uat/a.md", criteria(&["FR-001: It adds"]))
        .commit("Base");
    let unmarked = code.replace("// verifies: FR-001\n", "");
    for (code, wanted) in [
        (unmarked.clone(), "weakened"),
        (
            unmarked.replace(
                "#[test]\nfn idles",
                "// verifies: FR-001\n#[test]\nfn idles",
            ),
            "weakened",
        ),
        (
            format!(
                "mod sums {{\n{}}}",
                code.replacen("adds", "sums_up", 1).replace(" + ", "+")
            ),
            "",
        ),
        (
            unmarked.replace("mod smoke {", "mod smoke {\n// verifies: FR-001"),
            "weakened",
        ),
        (code.replace("assert_eq!(1 + 1, 2);", ""), "+changed"),
        (
            code.replace(
                "fn adds() { assert_eq!(1 + 1",
                "#[should_panic]\nfn adds() { assert_eq!(1",
            ),
            "+changed",
        ),
    ] {
        project.write("src/lib.rs", code);
        finds(&project, &[], wanted);
    }
}

#[test]
fn it_stores_nothing() {
    let project = with_criteria(&["GET /a.txt returns 200", "File `b.txt` exists"]).with(
        "mdaccept.yaml",
        "devServer: {command: exec python3 -m http.server --bind 127.0.0.1 $PORT}",
    );
    let temporary = Project::new();
    let project = project.env("TMPDIR", temporary.path("").to_str().unwrap());
    let before = project.tree();
    finds(&project, &[], "red +changed");
    assert_eq!(project.tree(), before);
    assert!(!project.has("target"));
    assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);
}

#[cfg(feature = "browser")]
#[test]
fn the_steps_of_a_browser_test_are_compared_one_by_one() {
    let server = Server::shop();
    let test = |steps: &[&str]| {
        let steps: String = steps.iter().map(|step| format!("  1. {step}\n")).collect();
        format!(
            "### UAT-UI-1: Orders\n- **Page**: `/`\n- **Steps**:\n{steps}\
             - **Expected Result**: The page shows \"Tea Shop\"\n- [ ] Pass\n"
        )
    };
    let (tick, click) = (
        "Tick the \"Gift wrap\" checkbox",
        "Click the \"Order\" button",
    );
    let look = "Verify that the \"Gift wrap\" checkbox is checked";
    let project = server
        .project()
        .with("uat/a.md", test(&[tick, click]))
        .commit("Base");
    project.write("uat/a.md", test(&[tick, look, click]));
    finds(&project, &[], "+reworded");
    let first = test(&[tick]).replace("UI-1", "UI-0");
    project.write("uat/a.md", first + &test(&[tick, click]));
    finds(&project, &[], "+changed");
    project.write("uat/a.md", test(&[tick]));
    finds(&project, &[], "weakened");
}
