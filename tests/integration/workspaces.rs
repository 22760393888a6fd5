//! Which configuration a folder of a workspace has.

use crate::builds::manifest;
use crate::members::within;
use crate::support::cargo;
use crate::support::{BINARY, CHECKOUT, Project, criteria};

fn workspace(name: &str) -> Project {
    cargo::offline(Project::new())
        .with(
            "Cargo.toml",
            "[workspace]\nmembers = [\"crates/*\"]\nresolver = \"3\"\n",
        )
        .with("crates/one/Cargo.toml", manifest(name))
        .with("crates/one/src/lib.rs", "")
        .with(
            "mdaccept.yaml",
            "env: {WHOSE: top}\nprofiles: {ci: {env: {WHOSE: ci}}}\n",
        )
        .with(
            "uat/top.md",
            criteria(&["`echo $WHOSE; ls` prints `top` and `crates`"]),
        )
}

fn files_run_from(project: &Project, folder: &str) -> String {
    let ran = within(project, folder, BINARY, &["run", "--format", "json"]);
    ran.exits(0).column("file")
}

#[test]
fn the_file_at_the_top_serves_every_folder_but_a_member_with_its_own() {
    let project = workspace("served");
    for folder in ["", "crates", "crates/one", "crates/one/src", "uat"] {
        assert_eq!(files_run_from(&project, folder), "uat/top.md");
    }
    project.write(
        "crates/one/uat/own.md",
        criteria(&["Directory `uat` exists"]),
    );
    for folder in ["crates/one", "crates/one/src"] {
        assert_eq!(files_run_from(&project, folder), "uat/own.md");
    }
    project.write("mdaccept.yaml", "include: crates/*/uat/*.md");
    assert_eq!(
        files_run_from(&project, "crates/one"),
        "crates/one/uat/own.md"
    );
    project.write("crates/one/mdaccept.yaml", "");
    assert_eq!(files_run_from(&project, "crates/one/src"), "uat/own.md");
}

#[test]
fn the_search_ends_with_the_workspace() {
    let project = workspace("outer").with("vendor/other/Cargo.toml", "[workspace]\n");
    let ran = within(&project, "vendor/other", BINARY, &["run"]);
    ran.exits(2).says(&["no criteria found"]);
}

#[test]
fn the_harness_of_a_member_finds_it_too_unless_its_code_names_sources() {
    let project = workspace("borrowing");
    project
        .run(&["init", "-p", "borrowing", "--adopt", "--path", CHECKOUT])
        .exits(0);
    assert!(!project.has("crates/one/mdaccept.yaml") && !project.has("crates/one/uat"));
    std::fs::remove_file(project.path("uat/starter.md")).unwrap();
    let test = |project: &Project| {
        within(
            project,
            "crates/one",
            "cargo",
            &["test", "--test", "acceptance"],
        )
    };
    test(&project).exits(0).says(&["uat::top::", "1 passed"]);

    let project = project.env("MDACCEPT_PROFILE", "ci");
    test(&project)
        .exits(101)
        .says(&["1 failed"])
        .never_says(&["Compiling"]);

    let project = project.env("MDACCEPT_PROFILE", "");
    project.write(
        "crates/one/specs/a.md",
        criteria(&["File `src/lib.rs` exists"]),
    );
    let harness = "mdaccept::harness!(|harness| harness.include(\"specs/*.md\"));";
    project.write("crates/one/tests/acceptance.rs", harness);
    test(&project).exits(0).says(&["specs::a::", "1 passed"]);
}
