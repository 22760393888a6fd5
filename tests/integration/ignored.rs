//! What git ignores is no code of the project's, and its criteria still count.

use std::process::Stdio;

use crate::support::{BINARY, Project, criteria, eventually};

#[test]
fn an_ignored_marker_binds_nothing_and_an_ignored_criterion_keeps_its_trial() {
    let marked = |id: &str| format!("// verifies: {id}\n#[test]\nfn works() {{}}\n");
    let items = ["FR-1: It adds", "FR-2: It sorts", "FR-3: It prints"];
    let project = Project::new()
        .with("Cargo.toml", "[package]\nname = \"a\"\n[workspace]\n")
        .with("src/lib.rs", "mod kept;\nmod made;\nmod new;\n")
        .with("src/kept.rs", marked("FR-1"))
        .commit("Start")
        .with(".gitignore", "kept.rs\nmade.rs\n/uat\n")
        .with("src/made.rs", marked("FR-2"))
        .with("src/new.rs", marked("FR-3"))
        .with("uat/a.md", criteria(&items));
    assert_eq!(
        project.list(&[]).column("plan"),
        "automatic manual automatic"
    );
    project.write(".gitignore", "");
    assert_eq!(
        project.list(&[]).column("plan"),
        "automatic automatic automatic"
    );
}

#[test]
fn watching_passes_over_ignored_files_but_not_over_ignored_criteria_or_permissions() {
    let item = "`ls src/deep > target/seen` exits 0";
    let project = Project::new()
        .with(".gitignore", "out\nuat\ntarget\n")
        .commit("Start")
        .with("uat/a.md", criteria(&[item]))
        .with("out/old.js", "")
        .with("target/keep", "");
    let log = std::fs::File::create(project.path("target/log")).unwrap();
    let mut watch = project.command(BINARY, &["run", "--watch"]);
    let mut watch = watch.stdout(Stdio::null()).stderr(log).spawn().unwrap();
    let waits = |times: usize| {
        eventually("it waited", || {
            project.read("target/log").matches("Watching").count() >= times
        });
    };
    waits(1);
    project.write("out/new.js", "");
    std::fs::create_dir_all(project.path("src/deep")).unwrap();
    // Long enough for a run that either of these set off to begin without the next file.
    std::thread::sleep(std::time::Duration::from_secs(2));
    project.write("src/deep/a.rs", "");
    waits(2);
    let seen = project.read("target/seen");
    project.write("uat/b.md", criteria(&["`touch target/third` exits 0"]));
    waits(3);
    std::fs::create_dir_all(project.path("uat/new/deep")).unwrap();
    // Long enough for the folder to be seen while it is empty.
    std::thread::sleep(std::time::Duration::from_secs(2));
    project.write(
        "uat/new/deep/c.md",
        criteria(&["`touch target/fourth` exits 0"]),
    );
    waits(4);
    let has_fourth = project.has("target/fourth");
    project.tool("chmod", &["+x", "src/deep/a.rs"]).exits(0);
    waits(5);
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert!(
        seen.contains("a.rs") && project.has("target/third") && has_fourth,
        "{seen}"
    );
}
