//! `explain` and `lint`.

use crate::support::{Project, criteria, uat_test};

fn severity_and_rule(finding: &serde_json::Value) -> String {
    format!(
        "{}:{}",
        finding["severity"].as_str().unwrap(),
        finding["rule"].as_str().unwrap()
    )
}

pub fn findings(project: &Project) -> Vec<serde_json::Value> {
    let ran = project.run(&["lint", "--format", "json"]);
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    report["findings"].as_array().unwrap().clone()
}

fn rules(project: &Project) -> String {
    let all: Vec<String> = findings(project).iter().map(severity_and_rule).collect();
    all.join(" ")
}

#[test]
fn explain_shows_the_reading_and_runs_nothing() {
    let project = Project::new().with(
        "uat/a.md",
        criteria(&[
            "`touch ran` exits 0",
            "GET /old returns 301 and bounces people over to /new",
        ]),
    );
    project.run(&["explain", "touch_ran"]).exits(0).says(&[
        "automatic",
        "touch ran",
        "\"exits 0\" → the exit code is 0",
    ]);
    project.run(&["explain", "uat/a.md:4"]).says(&[
        "partial",
        "not read \"bounces people",
        "redirects to",
    ]);
    project
        .run(&["explain", "File `a` exists"])
        .says(&["the path is a file"]);
    project.run(&["explain", "nothing_like_it"]).exits(2);
    project
        .run(&["lint"])
        .exits(0)
        .says(&["uat/a.md:4", "^^^", "redirects to"]);
    project.run(&["lint", "--deny-warnings"]).exits(1);
    project.list(&[]).exits(0);
    assert!(!project.has("ran") && !project.has("target"));
}

fn exits_0(command: &str) -> String {
    uat_test("UAT-1", command, "Exit 0")
}

#[test]
fn each_rule_finds_its_fault() {
    for (text, wanted) in [
        (
            criteria(&["`make check` exits 0", "(MANUAL) It looks right"]),
            "",
        ),
        (exits_0("make check || true"), "error:cannot-fail"),
        (
            criteria(&["Tidy\n  - Verify: `git status`"]),
            "warning:unread error:cannot-fail",
        ),
        (exits_0("true"), "warning:cannot-fail"),
        (
            exits_0("curl localhost:1/orders/<order-id>"),
            "error:placeholder",
        ),
        (
            exits_0("cd /Users/someone/shop && make"),
            "warning:absolute-path",
        ),
        (
            exits_0("curl localhost:1/a > out && curl localhost:1/b"),
            "warning:curl-chain",
        ),
        (exits_0("make a") + &exits_0("make b"), "error:duplicate-id"),
        (
            criteria(&[
                "**FR-001**: `make a` exits 0",
                "**FR-001**: `make b` exits 0",
            ]),
            "error:duplicate-id",
        ),
        ("# Notes\nNothing to check.\n".into(), "error:no-trial"),
        ("```\n".into(), "error:unreadable"),
    ] {
        let project = Project::new().with("uat/a.md", &text);
        assert_eq!(rules(&project), wanted, "{text}");
        project
            .run(&["lint"])
            .exits(wanted.contains("error").into());
    }
}

#[test]
fn dangling_and_ambiguous_markers_are_errors() {
    let spec = criteria(&["**FR-001**: (MANUAL) It pays"]);
    let project = Project::new()
        .with("Cargo.toml", "")
        .with("uat/a.md", &spec)
        .with("uat/b.md", &spec);
    for (code, message) in [
        ("// verifies: FR-009\n#[test]\nfn a() {}", "dangling"),
        ("// verifies: FR-001\n#[test]\nfn a() {}", "ambiguous"),
        (
            "// verifies: uat/a.md#FR-001\nfn a() {}",
            "not above a test",
        ),
    ] {
        project.write("src/lib.rs", code);
        project
            .run(&["lint"])
            .exits(1)
            .says(&[message, "src/lib.rs:1"]);
    }
    project.write(
        "src/lib.rs",
        "// verifies: uat/a.md#FR-001, #19/2\n#[test]\nfn a() {}",
    );
    assert_eq!(rules(&project), "");
}
