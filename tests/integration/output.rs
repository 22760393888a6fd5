//! What a long run prints, what is said once, and where long output is cut.

use crate::support::{Project, Ran, cargo, criteria, holds, lacks, uat_test};

fn repeated(count: usize, criterion: impl Fn(usize) -> String) -> String {
    let all: Vec<String> = (0..count).map(criterion).collect();
    criteria(&all.iter().map(String::as_str).collect::<Vec<_>>())
}

fn passing(count: usize) -> String {
    repeated(count, |number| {
        format!("AC-{number}: File `here.txt` exists")
    })
}

fn project() -> Project {
    Project::new().with("here.txt", "tea\n")
}

#[track_caller]
fn says_times(ran: &Ran, words: &str, times: usize) {
    assert_eq!(ran.stdout.matches(words).count(), times, "{}", ran.stdout);
}

#[test]
fn a_screenful_is_forty_trials() {
    let project = project().with("uat/a.md", passing(40));
    says_times(&project.run(&["run"]).exits(0), "PASS uat::a::", 40);
    project.write("uat/a.md", passing(41));
    assert_eq!(
        project.run(&["run"]).exits(0).stdout,
        "    PASS uat/a.md: 41 passed\n\nresult: ok. 41 passed; 0 failed\n"
    );
    says_times(&project.run(&["run", "-v"]).exits(0), "PASS uat::a::", 41);
}

#[test]
fn a_long_run_keeps_failures_flakes_and_warnings() {
    let others = criteria(&[
        "AC-1: File `gone.txt` exists",
        "AC-2: `sh second-time.sh` exits 0",
        "AC-3: The till looks friendly",
    ]);
    let cleanup = uat_test("UAT-1", "test -e here.txt", "Exits 0")
        + "## Cleanup\n```bash\nrm gone.txt\n```\n";
    let project = project()
        .with("second-time.sh", "test -e seen || { touch seen; exit 1; }")
        .with("uat/a.md", passing(50))
        .with("uat/b.md", others)
        .with("uat/c.md", cleanup);
    let ran = project.run(&["run", "--retries", "1", "-j", "1"]).exits(1);
    let mut rest = ran.stdout.as_str();
    for part in [
        "PASS uat/a.md: 50 passed\n",
        "FAIL uat/b.md: 1 passed; 1 failed; 1 manual; 1 flaky\n",
        "FLAKY uat::b::AC-2",
        "cleanup of uat/c.md failed",
        "---- uat::b::AC-1",
        "failures:\n    FAIL uat::b::AC-1",
        "(uat/b.md:3)\n         expected: the path is a file; actual: it does not exist\n",
        "result: FAILED. 52 passed; 1 failed; 1 manual; 1 flaky",
    ] {
        holds(rest, &[part]);
        rest = rest.split_once(part).unwrap().1;
    }
    lacks(&ran.stdout, &["uat::a::"]);
}

#[test]
fn hundreds_of_failures_are_capped_in_a_run_and_in_a_report() {
    let spec = repeated(300, |number| format!("File `gone-{number}.txt` exists"));
    let project = project().with("uat/a.md", spec);
    project.write("all.json", project.json(&[]).stdout);
    for command in [&["run"][..], &["report", "all.json"]] {
        let ran = project.run(command).exits(1);
        says_times(&ran, "error: criterion not met", 10);
        assert!(ran.stdout.lines().count() < 200, "{}", ran.stdout);
        ran.says(&["… and 270 more", "--verbose shows all", "300 failed"]);
        let all = project.run(&[command, &["--verbose"]].concat()).exits(1);
        says_times(&all, "error: criterion not met", 300);
    }
}

fn gated(prerequisite: &str) -> String {
    let tests =
        (1..=4).map(|number| uat_test(&format!("UAT-{number}"), "test -e here.txt", "Exits 0"));
    format!(
        "## Prerequisites\n- [ ] {prerequisite}\n\n{}",
        tests.collect::<String>()
    )
}

#[test]
fn a_prerequisite_is_explained_once_for_its_file() {
    let project = project()
        .with("uat/a.md", gated("The kettle has been descaled"))
        .with("uat/b.md", gated("The kettle has been descaled"))
        .with("uat/c.md", gated("File `kettle.txt` exists"));
    let ran = project.run(&["run"]).exits(1);
    says_times(&ran, "prerequisite not satisfied", 3);
    says_times(&ran, "stops 3 more trials", 3);
    says_times(&ran, "--skip-prerequisites", 3);
    says_times(&ran, "`Verify:` line", 3);
    says_times(&ran, "--assume-prerequisites", 2);
    ran.says(&["reproduce: ls -ld kettle.txt"]);
    for trial in project.json(&[]).trials() {
        holds(trial["reason"].as_str().unwrap(), &["kettle"]);
    }
    let recorded = project.run(&["uat", "uat/a.md"]);
    says_times(&recorded, "--skip-prerequisites", 1);
    says_times(&recorded, "blocked by the same cause", 3);
    assert_eq!(
        project
            .read("uat/a.md")
            .matches("[FAIL: auto-judge: prereq")
            .count(),
        4
    );
}

#[test]
fn cargo_test_explains_a_prerequisite_once_too() {
    let project = cargo::wired("explained-once", false)
        .with("here.txt", "")
        .with("uat/a.md", gated("The kettle has been descaled"));
    let ran = cargo::acceptance(&project, &[]).exits(101);
    says_times(&ran, "MDACCEPT_SKIP_PREREQUISITES=1", 1);
    says_times(&ran, "(explained at uat::a::", 3);
    ran.says(&["0 passed; 4 failed"]);
    let project = project.env("MDACCEPT_SKIP_PREREQUISITES", "1");
    cargo::acceptance(&project, &[])
        .exits(0)
        .says(&["and 3 more: its prerequisites were skipped"]);
}

#[test]
fn a_server_that_does_not_start_is_shown_once() {
    let routes = criteria(&["GET /a returns 200", "GET /b returns 200"]);
    let config = "devServer: {command: echo no-kettle; exit 3, url: 'http://127.0.0.1:$PORT'}";
    let project = project()
        .with("mdaccept.yaml", config)
        .with("uat/a.md", &routes)
        .with("uat/b.md", &routes);
    let ran = project.run(&["run"]).exits(1);
    says_times(&ran, "\nblocked: ", 1);
    ran.says(&["no-kettle", "stops 3 more trials, in 2 files", "4 blocked"]);
}

#[test]
fn skipping_prerequisites_probes_none_and_says_so() {
    let spec = gated("The kettle is hot\n  - Verify: `touch probed && test -e hot`");
    let project = project()
        .with("uat/a.md", spec)
        .with("uat/b.md", passing(1));
    let ran = project.json(&["--skip-prerequisites"]).exits(0);
    let noted = |trial: &serde_json::Value| trial["notes"].to_string().contains("skipped");
    let notes: Vec<bool> = ran.trials().iter().map(noted).collect();
    assert_eq!(notes, [true, true, true, true, false]);
    assert!(!project.has("probed"));
    project.run(&["run"]).exits(1);
    let project = project.env("MDACCEPT_SKIP_PREREQUISITES", "1");
    project.run(&["run"]).exits(0);
    std::fs::remove_file(project.path("here.txt")).unwrap();
    project.json(&["uat/a.md"]).verdicts("fail fail fail fail");
}

#[test]
fn passes_without_the_gate_never_finish_a_file() {
    let path = "wiki/work/uat/UAT-001-kettle.md";
    let spec = format!(
        "---\nstatus: pending\n---\n{}",
        gated("File `kettle.txt` exists")
    );
    let project = project().with(path, spec).commit("Start");
    let ungated = || project.run(&["uat", path, "--skip-prerequisites"]).exits(0);
    ungated().says(&["archives nothing"]);
    holds(
        &project.read(path),
        &[
            "status: pending",
            "[x] Pass <!-- 2",
            ", prerequisites skipped -->",
        ],
    );
    let again = ["uat", path, "--pending-only", "--check"];
    project.run(&again).exits(1).never_says(&["KEPT"]);
    lacks(&project.read(path), &["[x] Pass", "prerequisites skipped"]);

    ungated();
    project.write("kettle.txt", "");
    project.run(&again).exits(0).never_says(&["KEPT"]);
    lacks(&project.read(path), &["prerequisites skipped"]);
    project.run(&again).exits(0).says(&["KEPT"]);
    ungated();
    lacks(&project.read(path), &["prerequisites skipped"]);
    project.run(&["uat", path]).exits(0);
    assert!(!project.has(path));
}

#[test]
fn long_output_is_cut_around_what_matters() {
    let rows = |middle: &str| {
        let mut rows: Vec<String> = (0..2_000)
            .map(|row| format!("row {row} is in order"))
            .collect();
        rows[1_200] = middle.into();
        rows.join("\n") + "\n"
    };
    let mut items: Vec<String> = (0..900)
        .map(|id| format!(r#"{{"id":{id},"stock":5}}"#))
        .collect();
    items[600] = r#"{"id":600,"stock":-7,"lost":true}"#.into();
    let project = project()
        .env("TILL_TOKEN", "tk-0123456789-abcdefghij")
        .with("leak.txt", rows("debug dump tk-0123456789-abcdefghij here"))
        .with("near.txt", rows("Imported 499 teapots"))
        .with("good.txt", rows("Imported 500 teapots"))
        .with("build.txt", rows("error[E0425]: cannot find value `brew`"))
        .with(
            "items.json",
            format!(r#"{{"items":[{}]}}"#, items.join(",")),
        );
    let cases = [
        (
            "`cat leak.txt` does not print `debug dump`",
            "debug dump [redacted] here",
        ),
        (
            "`leak.txt` does not contain `debug dump`",
            "debug dump [redacted] here",
        ),
        (
            "`cat near.txt` prints `Imported 500 teapots`",
            "Imported 499 teapots",
        ),
        (
            "`near.txt` is identical to `good.txt`",
            "Imported 499 teapots",
        ),
        (
            "`sh -c 'cat build.txt; exit 1'` exits 0",
            "cannot find value",
        ),
        (
            "In `items.json`, `items[*].stock` is at least 0",
            r#""id":600,"stock":-7"#,
        ),
        ("`cat items.json` does not print `lost`", r#""lost":true"#),
    ];
    project.write("uat/a.md", criteria(&cases.map(|(criterion, _)| criterion)));
    let ran = project.json(&[]).never_says(&["tk-0123"]);
    for (trial, (criterion, place)) in ran.trials().iter().zip(cases) {
        assert_eq!(trial["verdict"], "fail", "{criterion}: {}", trial["reason"]);
        let (short, long) = (&trial["output"], &trial["diagnostic"]["output"]);
        let (short, long) = (short.as_str().unwrap(), long.as_str().unwrap());
        holds(short, &[place]);
        holds(long, &[place]);
        assert!(
            short.chars().count() <= 500 && long.lines().count() <= 30,
            "{long}"
        );
    }
    assert!(project.run(&["run"]).stdout.lines().count() < 250);
}

#[test]
fn a_path_in_another_home_is_the_cause() {
    let project = project().with("src/menu.txt", "tea\n");
    let cases = [
        "File `/Users/ada/code/till/src/menu.txt` exists",
        "The file `/home/ada-l/till/src/menu.txt` contains `tea`",
        "`grep -q tea /Users/ada/till/src/menu.txt` exits 0",
        "`test -f \"/Users/ada/till/src/menu.txt\"` succeeds",
        "`cd /Users/ada/till/src && test -f menu.txt` exits 0",
        r"`cat 'C:\Users\ada\till\src\menu.txt'` prints `tea`",
        "In `/Users/ada/till/src`, `cat menu.txt` prints `tea`",
        "`! grep -q coffee /Users/ada/till/src/menu.txt` exits 0",
    ];
    project.write("uat/a.md", criteria(&cases));
    project.write(
        "uat/b.md",
        gated("File `/Users/ada/till/src/menu.txt` exists"),
    );
    let ticked = gated("Working directory: `/Users/ada/till/src`").replacen("[ ]", "[x]", 1);
    project.write("uat/c.md", ticked.replace("here.txt", "menu.txt"));
    for trial in project.json(&[]).exits(1).trials() {
        assert!(
            matches!(trial["verdict"].as_str(), Some("fail" | "blocked")),
            "{trial}"
        );
        holds(
            trial["reason"].as_str().unwrap(),
            &["someone else's home", "try `src"],
        );
    }
    project
        .run(&["run"])
        .says(&["error: `/Users/ada/code/till/src/menu.txt` is under"]);
}

#[test]
fn a_path_in_another_home_proves_no_denial() {
    let (_server, project) = crate::support::cases::site();
    let project = project
        .with("src/menu.txt", "tea\n")
        .with_program("lookup", "test -e \"$1\"");
    project.judges(
        r#"
        partial | File `/Users/ada/till/old.txt` does not exist
        partial | `test ! -e /home/ada-l/till/old.txt` exits 0
        partial | `[ ! -f "/Users/ada/till/old.txt" ]` exits 0
        partial | `! ls /Users/ada/till/old.txt` exits 0
        partial | `lookup /Users/ada/till/bad.toml` exits 1
        partial | `touch made.txt` does not create `/Users/ada/till/old.txt`
        partial | DIR=/Users/ada/till⏎test ! -e "$DIR/old.txt" ==> Exits 0
        partial | `sh -c 'test ! -e /Users/ada/till/old.txt'` exits 0
        pass | `old.txt` does not exist
        pass | `! grep -rq /Users/ada/ src` exits 0
        pass | `! grep -r -e "/home/ada-l/till" src` exits 0
        pass | `src/menu.txt` does not contain `/Users/ada/till`
        pass | `basename /Users/ada/till/a.txt` prints `a.txt`
        pass | `lookup /home/feed` exits 1
        pass | GET /home/feed returns 404
        pass | GET /Users/42 returns 404
        pass | curl -s "$BASE_URL"/home/feed/today | cat ==> HTTP 404
        "#,
    );
    project.write(
        "routes.md",
        criteria(&[
            "GET /home/feed/today returns 200",
            "GET /Users/42 returns 200",
        ]),
    );
    project
        .run(&["run", "routes.md"])
        .exits(1)
        .never_says(&["home folder"]);
    project.write(
        "bare.md",
        criteria(&["`/Users/ada/till/old.txt` does not exist"]),
    );
    project
        .json(&["bare.md"])
        .verdicts("manual")
        .says(&["home folder"]);
}
