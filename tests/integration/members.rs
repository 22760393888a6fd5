//! Workspaces under real cargo: the `acceptance` member, and tests in other members as evidence.

use crate::support::cargo::{self, acceptance};
use crate::support::{BINARY, CHECKOUT, Project, Ran, criteria, holds, lacks};

const INIT: [&str; 3] = ["init", "--path", CHECKOUT];

/// `top` is what stands under `[workspace]`. Each package is named `PREFIX-FOLDER`.
fn workspace(prefix: &str, top: &str, folders: &[&str]) -> Project {
    let manifest = format!("[workspace]\nresolver = \"2\"\n{top}\n");
    let project = cargo::offline(Project::new()).with("Cargo.toml", manifest);
    for folder in folders {
        add_package(&project, prefix, folder, "");
    }
    project
}

fn add_package(project: &Project, prefix: &str, folder: &str, more: &str) {
    let name = folder.rsplit('/').next().unwrap();
    project.write(
        &format!("{folder}/Cargo.toml"),
        format!("[package]\nname = \"{prefix}-{name}\"\nedition = \"2021\"\n{more}"),
    );
    project.write(&format!("{folder}/src/lib.rs"), "");
}

/// Every `acceptance` member has the same name and path, so in a shared target folder cargo would
/// take one for another. A version of its own tells them apart.
fn set_version(project: &Project, folder: &str, patch: u32) {
    let manifest = format!("{folder}/Cargo.toml");
    project.replace(&manifest, "\"0.0.0\"", &format!("\"0.0.{patch}\""));
}

pub fn within(project: &Project, folder: &str, program: &str, arguments: &[&str]) -> Ran {
    let mut command = project.command(program, arguments);
    command.current_dir(project.path(folder));
    command.output().unwrap().into()
}

fn verdicts_in(project: &Project, folder: &str) -> String {
    within(project, folder, BINARY, &["run", "--format", "json"]).column("verdict")
}

fn default_members(project: &Project) -> String {
    let ran = project.tool("cargo", &["metadata", "--no-deps", "--format-version=1"]);
    let metadata: serde_json::Value = serde_json::from_str(&ran.exits(0).stdout).unwrap();
    metadata["workspace_default_members"].to_string()
}

/// The criteria FR-1 to FR-`count`.
pub fn requirements(count: usize) -> String {
    let items: Vec<String> = (1..=count)
        .map(|id| format!("**FR-{id}**: It is right"))
        .collect();
    criteria(&items.iter().map(String::as_str).collect::<Vec<_>>())
}

fn bound(target: &str, name: &str, body: &str) -> String {
    format!("// verifies: {target}\n#[test] fn {name}() {{ {body} }}\n")
}

#[test]
fn a_new_member_holds_the_harness_and_a_markdown_edit_recompiles_no_other() {
    let top = "members = [\"crates/*\"]\ndefault-members = [\"crates/till\"]";
    let project = workspace("spared", top, &["crates/till", "crates/stock"]);
    let before = project.tree();
    project.run(&INIT).exits(0).says(&[
        "Created mdaccept.yaml",
        "Created uat/starter.md",
        "Created acceptance/build.rs",
        "Next: cargo test --test acceptance",
    ]);
    let after = project.tree();
    for (path, text) in before.iter().filter(|(path, _)| *path != "Cargo.toml") {
        assert_eq!(&after[path], text);
    }
    assert!(!project.has("acceptance/mdaccept.yaml") && !project.has("acceptance/uat"));
    let manifest = project.read("acceptance/Cargo.toml");
    holds(&manifest, &["publish = false", "path = \"../", "2021"]);
    set_version(&project, "acceptance", 1);
    let plain = project.tool("cargo", &["build"]).exits(0);
    plain.never_says(&["mdaccept v", "acceptance v"]);
    let all = project.tool("cargo", &["test"]).exits(0);
    all.says(&["2 passed"]).never_says(&["warning"]);

    project.write("crates/till/src/lib.rs", bound("FR-1", "works", ""));
    project.write("crates/stock/src/lib.rs", bound("FR-2", "works", ""));
    project.write("uat/rules.md", requirements(2));
    let everything = ["test", "--workspace"];
    let ran = project.tool("cargo", &everything).exits(0);
    ran.says(&["4 passed"]);
    project.write("uat/rules.md", requirements(3));
    let ran = project.tool("cargo", &everything).exits(0);
    ran.says(&["4 passed; 0 failed; 1 ignored", "Compiling acceptance"])
        .never_says(&["Compiling spared"]);

    project.write(
        "crates/stock/src/lib.rs",
        bound("FR-2", "works", "panic!()"),
    );
    acceptance(&project, &[])
        .exits(101)
        .says(&["3 passed; 1 failed", "uat/rules.md:4"]);
}

#[test]
fn a_repeat_from_anywhere_changes_only_what_its_flags_ask_for() {
    let project = workspace("again", "members = [\"a\", \"b\"]", &["a", "b"])
        .with("specs/pay/spec.md", criteria(&["`touch ran` exits 0"]));
    let first = project.run(&[&INIT[..], &["--no-build-script"]].concat());
    first.exits(0).says(&["touch ran", "specs/pay"]);
    let before = project.tree();
    for folder in ["", "a", "b/src", "acceptance", "uat"] {
        let ran = within(&project, folder, BINARY, &["init"]).exits(0);
        ran.says(&["acceptance is wired up already"]);
    }
    project.run(&["init", "-p", "acceptance"]).exits(0);
    assert_eq!(project.tree(), before);
    lacks(&project.read("acceptance/Cargo.toml"), &["build-dep"]);
    assert!(!project.has("acceptance/build.rs"));

    within(&project, "a", BINARY, &["init", "--adopt", "--browser"])
        .exits(0)
        .says(&["Updated ../mdaccept.yaml", "-p acceptance"]);
    holds(&project.read("acceptance/Cargo.toml"), &["\"browser\""]);
    let listed = project.list(&[]).never_says(&["warning"]);
    holds(
        &listed.column("file"),
        &["specs/pay/spec.md uat/starter.md"],
    );
    assert!(project.tree().keys().eq(before.keys()));

    project
        .run(&[&INIT[..], &["-p", "again-b"]].concat())
        .exits(0)
        .says(&["Created b/mdaccept.yaml", "does not use ../mdaccept.yaml"]);
}

#[test]
fn the_top_manifest_keeps_its_words_and_cargo_takes_the_member() {
    let commented = "members = [\r\n  \"a\", # first\r\n  # \"b\",\r\n]";
    for (top, wanted, member) in [
        ("members = [\"a\"]", "[\"a\", \"acceptance\"]", "acceptance"),
        (
            commented,
            "# first\r\n  # \"b\",\r\n  \"acceptance\",\r\n]",
            "acceptance",
        ),
        (
            "members = [\"*\"]\nexclude = [\"target\"]",
            "[\"*\"]\nexclude = [\"target\", \"uat\"]",
            "acceptance",
        ),
        (
            "members = [\"a*\"]\nexclude = [\"acceptance\"]",
            "members = [\"a*\"]",
            "acceptance-tests",
        ),
    ] {
        let project = workspace("kept", top, &["a"]);
        project.run(&INIT).exits(0);
        holds(&project.read("Cargo.toml"), &[wanted]);
        holds(&default_members(&project), &[&format!("/{member}#")]);
        project.run(&INIT).exits(0).says(&["nothing changed"]);
    }
}

#[test]
fn a_name_that_is_taken_is_passed_over() {
    let folder = workspace("taken", "members = [\"a\"]", &["a"]).with("acceptance/notes.txt", "");
    let package = workspace("taken", "members = [\"a\"]", &["a"]);
    package.replace("a/Cargo.toml", "taken-a", "acceptance");
    for project in [folder, package] {
        project.run(&INIT).exits(0);
        assert!(!project.has("acceptance/Cargo.toml") && !project.has("a/build.rs"));
        holds(&default_members(&project), &["/acceptance-tests#"]);
        project.run(&INIT).exits(0).says(&["nothing changed"]);
    }
}

#[test]
fn what_the_workspace_declares_is_inherited_and_a_sole_wired_member_stays() {
    let top = format!(
        "members = [\"a\"]\n[workspace.package]\nedition = \"2021\"\n[workspace.dependencies]\n\
         mdaccept = {{ path = \"{CHECKOUT}\", default-features = false }}"
    );
    let project = workspace("inherits", &top, &["a"]);
    project.run(&["init"]).exits(0);
    holds(
        &project.read("acceptance/Cargo.toml"),
        &["edition.workspace", "{ workspace = true, features"],
    );
    holds(&default_members(&project), &["/acceptance#"]);

    let project = workspace("sole", "members = [\"a\"]", &["a"]);
    within(&project, "a", BINARY, &INIT).exits(0);
    let before = project.tree();
    project.run(&INIT).says(&["sole-a is wired up already"]);
    assert_eq!(project.tree(), before);
}

#[test]
fn an_error_leaves_the_workspace_as_it_was() {
    let project = workspace("undone", "members = [\"a\"]", &["a"]).with("uat", "a file");
    let before = project.tree();
    project.run(&["init", "--path", "absent"]).exits(2);
    project.run(&INIT).exits(2).never_says(&["Created"]);
    assert_eq!(project.tree(), before);
    assert!(!project.has("acceptance"));
}

#[test]
fn the_dependency_is_a_relative_path_or_a_url() {
    let project = workspace("inside", "members = [\"a\"]", &["a"]);
    project.write("tools/md/Cargo.toml", "[package]\nname = \"mdaccept\"\n");
    project.write("tools/md/src/lib.rs", "");
    let ran = project.run(&["init", "--path", "tools/md"]).exits(0);
    ran.never_says(&["colleagues"]);
    holds(&project.read("acceptance/Cargo.toml"), &["\"../tools/md\""]);
    lacks(&default_members(&project), &["tools/md"]);

    let project = cargo::bare("outside");
    project.run(&INIT).says(&["outside this repository"]);
    lacks(&project.read("Cargo.toml"), &["path = \"/"]);

    let home = Project::new()
        .with("git/checkouts/md-0f/abc1234/Cargo.toml", "")
        .with("git/db/md-0f/FETCH_HEAD", "abc1234f\t\tfile:///srv/md\n");
    let checkout = home.path("git/checkouts/md-0f/abc1234");
    let project = cargo::bare("checked-out");
    project.run(&["init", "--path", checkout.to_str().unwrap()]);
    let source = "git = \"file:///srv/md\", rev = \"abc1234\"";
    holds(&project.read("Cargo.toml"), &[source]);
}

#[test]
fn a_binary_installed_from_a_temporary_clone_points_to_its_remote() {
    let clone = Project::new().with("Cargo.toml", "").commit("Start");
    let remote = ["remote", "add", "origin", "file:///srv/md"];
    clone.tool("git", &remote).exits(0);
    let record = format!(
        "[v1]\n\"mdaccept 0.1.0 (path+file://{})\" = [\"mdaccept\"]\n",
        clone.path("").display()
    );
    let tools = Project::new()
        .with(".crates.toml", record)
        .with("bin/other", "");
    let program = tools.path("bin/mdaccept");
    let copy = tools.tool("cp", &[BINARY, program.to_str().unwrap()]);
    copy.exits(0);
    let project = cargo::bare("from-a-clone");
    project.tool(program.to_str().unwrap(), &["init"]).exits(0);
    holds(&project.read("Cargo.toml"), &["git = \"file:///srv/md\""]);
}

#[test]
fn tests_count_in_members_outside_the_root_and_in_hidden_folders() {
    let project = cargo::offline(Project::new());
    let top = "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \".tools/b\", \"../c\"]\n";
    project.write("top/Cargo.toml", top);
    add_package(&project, "far", "top/a", "");
    add_package(&project, "far", "top/.tools/b", "");
    add_package(&project, "far", "c", "workspace = \"../top\"\n");
    let named = ["works", "far_a::works", "far_c::works", "far_d::works"]
        .map(|name| format!("It is right\n  - Verify: test `{name}`"));
    let named = criteria(&named.each_ref().map(String::as_str));
    let project = project
        .with("top/uat/a.md", requirements(3))
        .with("top/uat/b.md", named)
        .with("top/a/src/lib.rs", bound("FR-1", "works", ""))
        .with("top/.tools/b/src/lib.rs", bound("FR-2", "works", ""))
        .with("c/src/lib.rs", bound("FR-3", "works", ""));
    let green = "pass pass pass pass pass pass fail";
    assert_eq!(verdicts_in(&project, "top"), green);
    project.write("c/src/lib.rs", bound("FR-3, FR-9", "works", "panic!()"));
    within(&project, "top", BINARY, &["run", "--format", "json"])
        .verdicts("pass pass fail fail pass fail fail")
        .says(&["`works` failed in `far_c`"]);
    within(&project, "top", BINARY, &["lint"])
        .exits(1)
        .says(&["dangling", "../c/src/lib.rs:1"]);
}

#[test]
fn a_member_with_its_own_criteria_takes_only_the_markers_that_are_meant_for_it() {
    let folders = ["ours", "helper", "rival"];
    let project = workspace("own", "members = [\"*\"]\nexclude = [\"specs\"]", &folders);
    let helper = bound("FR-1", "good", "")
        + &bound("FR-2", "bad", "panic!()")
        + &bound("FR-3", "for_the_top", "")
        + &bound("FR-77", "for_nothing", "");
    let rival = bound("FR-4", "its_own", "")
        + &bound("FR-5", "stale", "")
        + &bound("ours/uat/a.md#FR-6", "lent", "")
        + &bound("FR-7", "red", "panic!()");
    let project = project
        .with("ours/mdaccept.yaml", "retries: 0\n")
        .with("ours/uat/a.md", requirements(7))
        .with("ours/src/lib.rs", bound("FR-7", "green", ""))
        .with("helper/src/lib.rs", helper)
        .with("specs/top.md", criteria(&["**FR-3**: It is other"]))
        .with("rival/uat/a.md", criteria(&["**FR-4**: A", "**FR-7**: B"]))
        .with("rival/src/lib.rs", rival);
    let wanted = "pass fail manual manual manual pass pass";
    assert_eq!(verdicts_in(&project, "ours"), wanted);
    within(&project, "ours", BINARY, &["lint"]).exits(0);
    assert_eq!(verdicts_in(&project, "rival"), "pass fail");
}

#[test]
fn a_marker_for_a_members_own_criterion_is_no_evidence_at_the_top() {
    let code = bound("FR-1", "its_own", "") + &bound("FR-2", "lent", "");
    let project = workspace("nearest", "members = [\"a\"]", &["a"])
        .with("uat/top.md", requirements(2))
        .with("a/uat/own.md", requirements(1))
        .with("a/src/lib.rs", code);
    project.json(&[]).verdicts("manual pass");
    project.run(&["lint"]).exits(0);
    project.write("mdaccept.yaml", "include: [a/uat]\n");
    project.json(&[]).verdicts("pass");
}
