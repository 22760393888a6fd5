//! `mdaccept init`.

use crate::support::cargo::{self, acceptance};
use crate::support::{CHECKOUT, Project, criteria, holds};

const INIT: [&str; 3] = ["init", "--path", CHECKOUT];

#[test]
fn the_starter_passes_the_manifest_keeps_its_words_and_a_repeat_changes_nothing() {
    let manifest = "# Ours\n[package]\nname = \"fresh\"   # aligned\nversion = \"0.1.0\"\n\
        edition = \"2021\"\n\n[dependencies]\n";
    let project = cargo::bare("fresh").with("Cargo.toml", manifest);
    project
        .run(&INIT)
        .exits(0)
        .says(&["Created uat/starter.md", "cargo test --test acceptance"]);
    assert!(project.read("Cargo.toml").starts_with(manifest));
    acceptance(&project, &[])
        .exits(0)
        .says(&["2 passed; 0 failed; 0 ignored"]);
    project.write("uat/own.md", criteria(&["Directory `src` exists"]));
    let before = project.tree();
    project.run(&INIT).exits(0).says(&["nothing changed"]);
    assert_eq!(project.tree(), before);
}

#[test]
fn only_its_own_profile_is_set_and_only_where_the_user_has_not() {
    let ours = "[profile.dev.package.mdaccept]\ndebug = false\ndebug-assertions = false\nincremental = false\n";
    for (theirs, is_added) in [
        ("", true),
        (
            "[profile.dev]\nopt-level = 1\n[profile.dev.package.\"*\"]\ndebug = 1\n",
            true,
        ),
        ("[profile.dev.package.mdaccept]\nopt-level = 1\n", false),
        ("[profile]\ndev = { debug = 1 }\n", false),
        ("[profile]\ndev.debug = 1\n", false),
    ] {
        let project = cargo::bare("profiled");
        project.write("Cargo.toml", project.read("Cargo.toml") + theirs);
        project.run(&INIT).exits(0);
        let manifest = project.read("Cargo.toml");
        holds(&manifest, &[theirs]);
        assert_eq!(manifest.contains(ours), is_added, "{manifest}");
        project
            .tool("cargo", &["metadata", "--no-deps", "--format-version=1"])
            .exits(0)
            .never_says(&["warning"]);
        // A user who takes it out does not get it back.
        project.write("Cargo.toml", manifest.replace(ours, ""));
        project.run(&INIT).exits(0);
        assert!(!project.read("Cargo.toml").contains(ours));
    }
}

#[test]
fn old_criteria_are_shown_and_run_only_once_adopted() {
    let project = cargo::bare("old")
        .with("uat/old [1].md", criteria(&["`rm -rf precious` exits 0"]))
        .with("precious/file", "");
    let project = project.with("specs/plan.md", criteria(&["`touch planned` exits 0"]));
    project.write(
        ".claude/verification-config.json",
        r#"{"commands": {"lint": "make lint"}}"#,
    );
    project
        .run(&INIT)
        .exits(0)
        .says(&["rm -rf precious", "touch planned", "--adopt"]);
    holds(&project.read("mdaccept.yaml"), &["make lint"]);
    project.write("uat/new.md", criteria(&["Directory `precious` exists"]));
    project.json(&[]).verdicts("pass pass pass");
    assert!(project.has("precious") && !project.has("planned"));
    project.run(&["init", "--adopt"]).exits(0);
    assert_eq!(
        project.list(&[]).column("file"),
        "specs/plan.md uat/new.md uat/old [1].md uat/starter.md uat/starter.md"
    );
}

#[test]
fn files_that_are_there_are_left_alone() {
    let project = cargo::bare("own")
        .with("build.rs", "fn main() {}\n")
        .with("tests/acceptance.rs", "#[test] fn own() {}\n");
    let before = project.tree();
    project
        .run(&INIT)
        .exits(2)
        .says(&["is not an mdaccept harness"]);
    assert_eq!(project.tree(), before);
    std::fs::remove_file(project.path("tests/acceptance.rs")).unwrap();
    project
        .run(&INIT)
        .exits(0)
        .says(&["mdaccept::build::discover();"]);
    assert_eq!(project.read("build.rs"), "fn main() {}\n");
    Project::new().run(&INIT).exits(2).says(&["no Cargo.toml"]);
}

fn member_manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n")
}

#[test]
fn a_workspace_member_is_wired_up() {
    let project = cargo::offline(Project::new()).with(
        "Cargo.toml",
        "[workspace]\nresolver = \"3\"\nmembers = [\"a\", \"b\"]\n",
    );
    let project = project
        .with("a/Cargo.toml", member_manifest("member-a"))
        .with("a/src/lib.rs", "")
        .with("b/Cargo.toml", member_manifest("member-b"))
        .with("b/src/lib.rs", "");
    project
        .run(&["init", "-p", "member-c"])
        .exits(2)
        .says(&["member-a, member-b"]);
    project
        .run(&["init", "--path", CHECKOUT, "-p", "member-b"])
        .exits(0)
        .says(&["cargo test -p member-b"]);
    project
        .tool("cargo", &["test"])
        .exits(0)
        .says(&["2 passed"]);
    project.write("uat/top.md", criteria(&["Directory `a` exists"]));
    project.write("b/mdaccept.yaml", "root: ..\n");
    project
        .tool("cargo", &["test"])
        .exits(0)
        .says(&["uat::top::directory_a_exists ... ok"]);
}

#[test]
fn completions_are_valid_bash() {
    let project = Project::new();
    project.write(
        "completions",
        project
            .run(&["completions", "bash"])
            .says(&["--deny-manual"])
            .stdout,
    );
    project.tool("bash", &["-n", "completions"]).exits(0);
}
